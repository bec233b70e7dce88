"""The students of a class list, as people type one or as an LMS exports it."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ..errors import Faults, Location, refusal
from ..phrases import counted, row_numbers, series
from .tables import Row, Table, read_table
from .text_files import is_guess

MAX_MEGABYTES = 20
LONGEST_CELL = 200

_MOST_OTHER_ROWS = 100  # that are no student's
_MOST_FAULTS = 20
_MOST_LISTED = 6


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


@dataclass(frozen=True)
class Student:
    row: int
    cells: tuple[str, ...]
    name: str
    student_id: str
    id_column: int | None

    @property
    def identity(self) -> str:
        """What decides the drawn values."""
        return self.student_id or self.name

    def text_in(self, columns: Iterable[int]) -> str:
        return _cleaned(" ".join(self.cells[k] for k in columns))


def read_class_list(path: Path, most: int) -> tuple[list[Student], list[str]]:
    """The students, and sentences that tell the user how the list was read."""
    table = read_table(path, MAX_MEGABYTES)
    rows = list(islice(table.rows(), most + _MOST_OTHER_ROWS))
    columns = headed_columns(table.header)
    is_headed = columns is not None
    if columns is None:
        rows, columns = _unheaded(table, rows)

    students, skipped = [], []
    for number, cells in rows:
        student = _student(number, cells, columns)
        if _is_test_student(student, table):
            skipped.append(f"Row {number}, `{student.name}`, is a test student and gets no paper.")
        elif not _is_part_of_the_header(student, table.header if is_headed else ()):
            students.append(student)
    if not 0 < len(students) <= most or len(rows) >= most + _MOST_OTHER_ROWS:
        count = f"over {most:,}" if students else 0
        raise refusal(path, f"It lists {count} students. List from 1 to {most:,}.")
    _refuse_unclear_rows(path, students)

    used = _columns_used(table, columns, students) if is_headed else _unheaded_use(columns)
    return students, [
        f"{counted(len(students), 'student')}, {used}.",
        *skipped,
        *_doubts(table, students, is_headed),
        *_changed_draws(table, students),
    ]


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


def _unheaded(table: Table, rows: list[Row]) -> tuple[list[Row], Columns]:
    if table.width == 1:
        first = [(table.first_row - 1, list(table.header))] if table.header else []
        return first + rows, Columns((0,))
    numbers = [k for k in range(table.width) if all(cells[k].isdigit() for _, cells in rows)]
    if not table.header and table.width == 2 and len(numbers) == 1:
        return rows, Columns((1 - numbers[0],), (numbers[0],))
    advice = "Head them `name` and `id`, and put quotes round a name that holds a comma."
    raise refusal(table.path, f"Which columns hold names and IDs? {advice}")


def _student(number: int, cells: list[str], columns: Columns) -> Student:
    name = _cleaned(" ".join(cells[column] for column in columns.name))
    # Brightspace puts # before every ID, even an empty one.
    column = next((k for k in columns.ids if _cleaned(cells[k]) not in ("", "#")), None)
    student_id = "" if column is None else _cleaned(cells[column])
    student_id = re.sub(r"^(\d+)\.0+$", r"\1", student_id)  # as pandas saves whole numbers
    return Student(number, tuple(cells), name, student_id, column)


def _is_test_student(student: Student, table: Table) -> bool:
    """The account with which a teacher sees the course as a student, in Blackboard or Canvas."""
    if student.name in ("Student, Test", "Test Student"):
        is_canvas = find_columns(table.header, ["SIS Login ID"])
        return bool(is_canvas) and not student.text_in(find_columns(table.header, ["SIS User ID"]))
    return any(
        text.casefold().endswith("_previewuser") for text in (student.name, student.identity)
    )


def _is_part_of_the_header(student: Student, header: tuple[str, ...]) -> bool:
    """The header again, where two lists were joined, or a row that Canvas puts under it."""
    if student.identity:
        return student.cells == header or student.identity == "Points Possible"
    return any("Manual Posting" in cell or cell == "Muted" for cell in student.cells)


def _refuse_unclear_rows(path: Path, students: list[Student]) -> None:
    faults = Faults()
    seen: dict[str, int] = {}
    for student in students:
        if problem := _problem(student, seen.setdefault(student.identity.casefold(), student.row)):
            faults.add(Location(path, student.row), problem)
        if len(faults) == _MOST_FAULTS:
            faults.add(Location(path, student.row), "The rows below this one were not checked.")
            break
    faults.raise_any()


def _problem(student: Student, first_row: int) -> str | None:
    name, student_id = student.name, student.student_id
    if not re.search(r"\w", name + student_id):
        return "This row has neither a name nor an ID. Fill one in, or delete the row."
    if re.fullmatch(r"\d([.,]\d+)?[eE]\+\d+", student_id):
        return f"A spreadsheet has rounded the ID `{student_id}`. Format the column as text."
    if max(len(name), len(student_id)) > LONGEST_CELL:
        return f"A name or an ID has at most {LONGEST_CELL} characters. Shorten it."
    if first_row != student.row:
        return (
            f"`{student.identity}` is in row {first_row} too, so both would get the same paper. "
            "Delete one row, or give each student their own ID in a column headed `id`."
        )
    return None


def _columns_used(table: Table, columns: Columns, students: list[Student]) -> str:
    used = [f"names from {_headings(table, columns.name)}"] if columns.name else []
    rows_of = {k: [s.row for s in students if s.id_column == k] for k in (*columns.ids, None)}
    groups = sorted(filter(lambda k: rows_of[k], rows_of), key=lambda k: -len(rows_of[k]))
    for column in groups:
        where = "" if column == groups[0] else f" in {row_numbers(rows_of[column], _MOST_LISTED)}"
        used.append(("no ID" if column is None else f"IDs from `{table.header[column]}`") + where)
    unused = [k for k, heading in enumerate(table.header) if heading and k not in columns.name]
    if unused and not columns.ids:
        return f"{', '.join(used)}. To use {_headings(table, unused)}, head one `id`"
    return ", ".join(used)


def _unheaded_use(columns: Columns) -> str:
    if columns.ids:
        return "from a column of names and one of IDs"
    return "one for each row, as there is no heading such as `name`"


def _doubts(table: Table, students: list[Student], is_headed: bool) -> Iterator[str]:
    """What had to be guessed, and could lose a student or misspell a name."""
    if table.source.worksheet:
        yield f"Only the worksheet `{table.source.worksheet}` is read."
    if table.title and not is_headed:
        for number, cells in table.title:
            yield f"Row {number}, `{_cleaned(' '.join(cells))}`, is taken for a title."
    encoding = table.source.encoding
    accented = [f"`{student.name}`" for student in students if not student.name.isascii()]
    if accented and encoding and is_guess(encoding):
        yield (
            f"It seems to be in {encoding}. Check the spelling of {series(accented, 3)}; "
            "if it is wrong, save the list as UTF-8."
        )


def _changed_draws(table: Table, students: list[Student]) -> Iterator[str]:
    """Papers that were handed out must not meet keys with other values."""
    if not (original := headed_columns(table.header, ORIGINAL)):
        return
    ids = original.ids[:1]
    before = {s: s.text_in(ids) or s.text_in(original.name) for s in students}
    changed = [s.row for s in students if s.id_column not in ids and s.identity != before[s]]
    was_built = len({old.casefold() for old in before.values() if old}) == len(students)
    if changed and was_built:
        yield (
            f"Version 0.1 drew other values for {row_numbers(changed, _MOST_LISTED)}. To rebuild "
            f"papers that it made, delete every column but {_headings(table, original.name + ids)}."
        )


def _headings(table: Table, columns: Iterable[int]) -> str:
    return series([f"`{_cleaned(table.header[column])}`" for column in columns], _MOST_LISTED)


def _cleaned(text: str) -> str:
    """One line, without pasted control characters. Joiners stay: names in Persian need them."""
    words = unicodedata.normalize("NFC", text).split()
    return re.sub(r"[\x00-\x1f\x7f\xad\u200b\u200e\u200f\ufeff]", "", " ".join(words)).strip()
