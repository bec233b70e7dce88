"""Where in a sheet a character stands, for when no font has it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import fields, is_dataclass
from typing import Any

from derivations.engine import Call, Name, Node

from ... import document as model
from ...errors import Fault, InputError, Location
from .text import beyond_pdflatex, tidied

_QUOTED = 30


def contents(part: Any) -> Iterator[Any]:
    """Everything in a document that is printed, in reading order."""
    if isinstance(part, tuple):
        for item in part:
            yield from contents(item)
    elif isinstance(part, model.Picture):
        yield from contents(part.caption)
    elif isinstance(part, model.Text | model.Tex | model.Code | model.Listing | Node):
        yield part
    elif is_dataclass(part):
        yield from contents(tuple(getattr(part, field.name) for field in fields(part)))


def texts(document: model.Document) -> Iterator[tuple[str, str, Location | None]]:
    """Each piece of text, with what it is and where it stands."""
    yield document.title, "the title", None
    yield document.settings.course, "the `course` setting", None
    yield document.settings.term, "the `term` setting", None
    yield " ".join(document.settings.notation.values()), "the `notation` setting", None
    if recipient := document.recipient:
        yield f"{recipient.name} {recipient.student_id}".strip(), "the class list", None
    location = None  # code and formulas are placed by the text before them
    for part in contents((document.introduction, document.problems)):
        location = getattr(part, "location", None) or location
        match part:
            case model.Text(text) | model.Tex(text) | model.Code(text) | model.Listing(text):
                yield text, "the text", location
            case Node():
                names = [node.name for node in part.walk() if isinstance(node, Name)]
                names += [node.function for node in part.walk() if isinstance(node, Call)]
                line = part.place.line if part.place else None
                place = Location(location.file, line) if location and line else location
                yield " ".join(names), "a formula", place


def lacking_in_pdflatex(document: model.Document) -> list[str]:
    """Characters that pdflatex cannot set and that the user's preamble does not declare."""
    everything = "".join(text for text, _, _ in texts(document) if not text.isascii())
    preamble = document.settings.preamble
    return [
        character
        for character in beyond_pdflatex(tidied(everything))
        if character not in preamble and f"{{{ord(character):04X}}}" not in preamble.upper()
    ]


def require_pdflatex_can_set(document: model.Document, remedy: str) -> None:
    if lacking := lacking_in_pdflatex(document):
        advice = f"{remedy}, or add a `\\DeclareUnicodeCharacter` to the `preamble` setting."
        raise glyph_error(document, lacking, "pdflatex cannot set", advice)


def glyph_error(
    document: model.Document, characters: Iterable[str], problem: str, advice: str
) -> InputError:
    characters = list(characters)
    faults = []
    for text, what, location in texts(document):
        text = tidied(text)
        if found := [character for character in characters if character in text]:
            start = max(0, min(map(text.index, found)) - _QUOTED // 2)
            where = f"{what} of {document.name}" if location is None else what
            listed = ", ".join(f"{c} (U+{ord(c[0]):04X})" for c in found[:5])
            quoted = text[start : start + _QUOTED].strip()
            faults.append(Fault(location, f'{problem} {listed}, in {where}: "{quoted}". {advice}'))
    unplaced = Fault(None, f"{problem} {', '.join(characters)}, in {document.name}. {advice}")
    return InputError(*dict.fromkeys(faults or [unplaced]))
