"""Which columns of a class list hold names and IDs, by their headings."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Headings:
    """Each kind of heading, the preferred first."""

    full_name: tuple[str, ...]
    first_name: tuple[str, ...]
    last_name: tuple[str, ...]
    student_id: tuple[str, ...]


@dataclass(frozen=True)
class Columns:
    name: tuple[int, ...]
    ids: tuple[int, ...] = ()  # a student's ID is the first of these that is filled


# The heading that is chosen decides a student's drawn values. So the order of these, which version
# 0.1 knew, is fixed, and every other heading comes after them.
ORIGINAL = Headings(
    ("name", "full name", "student name", "student", "display name", "names", "students"),
    ("first name", "first", "given name", "given names", "forename", "preferred name"),
    ("last name", "last", "surname", "family name"),
    (
        *("student ID", "student number", "student no", "SIS user ID", "ID number", "OrgDefinedId"),
        *("ID", "SID", "user ID", "username", "login", "email", "email address"),
    ),
)
ALL = Headings(
    (
        *ORIGINAL.full_name,
        *("vollständiger Name", "nom complet", "nombre completo", "nome completo", "ФИО"),
        *("nom", "nombre", "nome", "naam"),
    ),
    (*ORIGINAL.first_name, "Vorname", "prénom", "nombres", "voornaam", "имя"),
    (
        *ORIGINAL.last_name,
        *("Nachname", "Familienname", "nom de famille", "apellidos", "apellido", "cognome"),
        *("sobrenome", "achternaam", "фамилия"),
    ),
    (
        *ORIGINAL.student_id,
        *("student ID number", "matriculation number", "registration number", "roll number"),
        *("roll no", "Matrikelnummer", "Matrikelnr", "Matr.-Nr.", "Mtknr", "ID-Nummer"),
        *("numéro étudiant", "numéro d'étudiant", "numéro d'identification", "matricule"),
        *("número de ID", "matrícula", "matricola", "studentnummer"),
        *("SIS login ID", "login ID", "NetID", "Benutzername", "Anmeldename"),
        *("E-Mail-Adresse", "adresse de courriel", "courriel", "dirección de correo", "correo"),
    ),
)


def headed_columns(header: Sequence[str], known: Headings = ALL) -> Columns | None:
    firsts, fulls, lasts, ids = (
        find_columns(header, kind)
        for kind in (known.first_name, known.full_name, known.last_name, known.student_id)
    )
    # Beside "Surname" or "First name" alone, "Name" is the other half.
    name = firsts[:1] + (() if firsts and lasts else fulls[:1]) + lasts[:1]
    return Columns(name, ids) if name or ids else None


def find_columns(header: Sequence[str], wanted: Sequence[str]) -> tuple[int, ...]:
    """In the order of `wanted`. Case, accents, spaces and signs do not matter."""
    headings = list(map(_letters, header))
    return tuple(headings.index(word) for word in map(_letters, wanted) if word in headings)


def _letters(heading: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFD", heading.casefold()))
