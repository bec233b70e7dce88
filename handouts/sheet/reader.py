"""From a file to a `Sheet`: its front matter, its headings and the problems that it borrows."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from functools import cache, partial
from itertools import pairwise
from pathlib import Path
from string import ascii_lowercase
from typing import Any

import yaml
from markdown_it.tree import SyntaxTreeNode

from ..built_in import built_in_sheets
from ..document import Text
from ..errors import Complaint, Fault, Faults, InputError, Location, unknown
from ..inputs.text_files import read_text
from ..settings import (
    SETTINGS_FILE,
    Settings,
    one_of,
    overridden,
    read_decimals,
    read_settings,
    read_space,
)
from .banks import offered_by, with_borrowed_problems
from .body import NEVER_CLOSED, BlockReader
from .markup import flag, read_options
from .prose import MARKDOWN, Phrase, phrase_of
from .scope import Passage
from .screen import Screen, blanked, lines_of
from .variant import Section, Sheet, realise

MAX_PARTS = len(ascii_lowercase)
MAX_BANK_DEPTH = 4

_FRONT_MATTER = re.compile(
    r"\A(\s*---[ \t]*\n)(.*?)^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE
)
_ASIDES: dict[str, Any] = {"Solution": "solution", "Hint": "hint", "Marking": "marking"}
_ENDED_AT_ONCE = (
    "The next heading ends this before it has begun, and students would see what follows. "
    "Put each solution straight after its own question or part, or remove this heading."
)
_WITH_OPTIONS = re.compile(r"(.*?)(?:(?<!\\)\{([^{}`$]*)\})?", re.DOTALL)


def read_sheet(
    path: Path, settings_folder: Path | None = None, *, text: str | None = None
) -> Sheet:
    """Raises InputError with all the faults. With `text`, the path only names and places it."""
    faults = Faults()
    sheet = _read(path, settings_folder or path.parent, text, faults)
    if faults:
        # Some faults, such as a name with no value, show only once the sheet is filled in.
        try:
            realise(sheet, seed="")
        except InputError as error:
            faults += error.faults
    faults.raise_any()
    return replace(sheet, warnings=tuple(faults.warnings))


def read_unfinished(path: Path) -> tuple[Sheet, list[Fault]]:
    """As much as can be read of a sheet that is being typed, and its faults."""
    lines, unclosed = read_text(path).split("\n"), Faults()
    while True:
        faults = Faults()
        sheet = _read(path, path.parent, "\n".join(lines), faults)
        # An open block would swallow the headings below it, so it is ended at its first blank line.
        place = next((each.location for each in faults if NEVER_CLOSED in each.message), None)
        start = place.line if place and place.file == path else None
        if not (place and start and "" in lines[start:]) or place in (x.location for x in unclosed):
            return replace(sheet, warnings=(*faults.warnings,)), [*dict.fromkeys(unclosed + faults)]
        unclosed += [each for each in faults if each.location == place]
        lines[lines.index("", start)] = re.split(r"[^`~\s]", lines[start - 1])[0]


def lecture_problems() -> dict[str, tuple[Section, Sheet]]:
    """Each problem that a sheet can take with `from=`, and its own sheet, by its id."""
    faults = Faults()
    lecture = [_read(path, None, None, faults) for path in built_in_sheets(course=True)]
    faults.raise_any()
    return {offer[0].id: offer for home in lecture for offer in offered_by(home)}


def _read(
    path: Path,
    settings_folder: Path | None,
    text: str | None,
    faults: Faults,
    borrowers: tuple[Path, ...] = (),
) -> Sheet:
    inputs = [path] if text is None else []

    def find(name: str) -> Path:
        inputs.append(path.parent / name.replace("\\", "/"))
        with suppress(OSError):
            if inputs[-1].is_file():
                return inputs[-1]
        raise Complaint(f"There is no file `{name}`. Give its path from the sheet's folder.")

    text = _normalised(read_text(path, faults) if text is None else text)
    settings = Settings()
    if settings_folder:
        inputs.append(settings_folder / SETTINGS_FILE)
        try:
            settings = read_settings(settings_folder, faults)
        except InputError as error:
            faults += error.faults
    entries, body = _split_front_matter(text, path, faults)
    title = next((v for key, v, _ in entries if key == "title" and isinstance(v, str)), None)
    others = [(key, value, at) for key, value, at in entries if (key, value) != ("title", title)]
    settings = overridden(settings, others, faults)
    outline = _Outline(body, path, faults, find)
    if title is None:
        title = outline.title or path.stem
    place = next((at for key, _, at in entries if key == "title"), outline.title_place)
    heading = _with_mathematics(title, place, faults)
    sheet = Sheet(
        path, title, settings, outline.introduction, (*outline.problems,), (), (), heading
    )
    if not (sheet.problems or sheet.introduction.pieces or faults):
        faults.add(sheet.introduction.location, "The sheet is empty. Start a problem: `## Title`.")
    _total_points(sheet, faults)

    def read_bank(name: str) -> Sheet:
        bank = Path(os.path.normpath(find(name)))
        if bank.resolve() in (chain := (*borrowers, path.resolve())):
            raise Complaint(f"`{name}` takes problems from this sheet, or is this sheet.")
        if len(chain) > MAX_BANK_DEPTH:
            raise Complaint(f"Sheets take from one another at most {MAX_BANK_DEPTH} deep.")
        return _read(bank, bank.parent, None, faults, chain)

    sheet = with_borrowed_problems(sheet, cache(read_bank), cache(lecture_problems), faults)
    sheet = replace(sheet, inputs=(*dict.fromkeys((*inputs, *sheet.inputs)),))
    _require_distinct_ids(sheet, faults)
    return sheet


def _with_mathematics(title: str, location: Location, faults: Faults) -> Phrase:
    """Nothing for a title that has none: it is printed as it was typed."""
    phrase = phrase_of(title, location, faults) if re.search(r"\$.+\$|\}`", title) else ()
    return () if all(isinstance(item, Text) for item in phrase) else phrase


def _normalised(text: str) -> str:
    """The text without what editors add unseen."""
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", re.sub(r"(?m)(?<=#)\u00a0|^\u00a0+$", " ", text))


def _split_front_matter(
    text: str, path: Path, faults: Faults
) -> tuple[list[tuple[str, Any, Location]], str]:
    """Each (key, value, place) of the front matter, and the text with blank lines in its place."""
    match = _FRONT_MATTER.match(text)
    if not match:
        if text.lstrip().startswith("---"):
            faults.add(Location(path, 1), "The front matter is never closed. End it with `---`.")
        return [], text
    source = blanked(match[1]) + match[2]
    return _entries(source, path, faults), blanked(match[0]) + text[match.end() :]


def _entries(source: str, path: Path, faults: Faults) -> list[tuple[str, Any, Location]]:
    advice = "Write `key: value`, with a value that holds `:` or `\\` in single quotes."
    try:
        # Composing keeps every value as typed: `term: 01` is not a number, nor `title: No` false.
        root = yaml.compose(source, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        place = Location(path, mark.line + 1 if mark else 1)
        faults.add(place, f"The front matter cannot be read here. {advice}")
        return []
    if not isinstance(root, yaml.MappingNode):
        if root is not None:
            faults.add(Location(path, root.start_mark.line + 1), f"This is no setting. {advice}")
        return []
    entries: list[tuple[str, Any, Location]] = []
    for key, value in root.value:
        place = Location(path, key.start_mark.line + 1)
        if any(key.value == earlier for earlier, _, _ in entries):
            faults.add(place, f"`{key.value}` is set twice. Remove one.")
        if re.match(r"[ \t]*#\w", source[value.end_mark.index :]):
            faults.add(place, "`#` starts a comment here. Put the value in quotes.")
        entries.append((str(key.value), _plain(value), place))
    return entries


def _plain(node: yaml.Node) -> Any:
    """Text, or a list or table of texts: no setting goes deeper."""
    if isinstance(node, yaml.MappingNode):
        return {str(key.value): value.value for key, value in node.value}
    return (
        [item.value for item in node.value] if isinstance(node, yaml.SequenceNode) else node.value
    )


def _total_points(sheet: Sheet, faults: Faults) -> None:
    for problem in sheet.problems:
        points = [part.points for part in problem.parts if part.points is not None]
        total = sum(points, Decimal(0))
        if points and problem.points not in (None, total):
            faults.add(
                problem.question.location,
                f"The parts' points add up to {total}, not {problem.points}. "
                "Correct them, or leave the total out.",
            )
        elif points:
            problem.points = total


def _require_distinct_ids(sheet: Sheet, faults: Faults) -> None:
    first_with: dict[str, Section] = {}
    for problem in sheet.problems:
        draws = problem.varies or any(each.shuffle for each in (problem, *problem.parts))
        if draws and (first := first_with.setdefault(problem.id, problem)) is not problem:
            faults.add(
                problem.question.location,
                f"This problem would be drawn and shuffled like the one on line "
                f"{first.question.location.line}. Change its title, or add `{{id=NAME}}`.",
            )


def _points(text: str) -> Decimal:
    if not re.fullmatch(r"[0-9]{1,4}(\.[0-9]{1,2})?", text):
        raise Complaint("Points are a number, as in `points=2` or `points=1.5`.")
    return Decimal(text)


def _count(text: str) -> int:
    if not re.fullmatch(r"[1-9][0-9]?", text):
        raise Complaint("Say how many problems each paper gets, as in `choose=2`.")
    return int(text)


def _word(text: str) -> str:
    if not text:
        raise Complaint("This option needs a name, as in `from=NAME`.")
    return text


_PART_OPTIONS = {
    "points": _points,
    "space": read_space,
    "decimals": read_decimals,
    "shuffle": flag,
    "beyond": flag,
    "new-page": flag,
    "grade": partial(one_of, ("number", "essay")),
    "id": _word,
}
_PROBLEM_OPTIONS = {**_PART_OPTIONS, "unnumbered": flag, "from": _word, "choose": _count}


def _split_heading(text: str) -> tuple[str, str]:
    """The title and the options."""
    match = _WITH_OPTIONS.fullmatch(text)
    assert match
    if re.search(r"\{\s*\w+\s*=", re.sub(r"\$.*?\$|`.*?`", "", match[1])):
        raise Complaint("Options go in one pair of braces, at the end: `## Title {points=2}`.")
    return match[1].strip(), match[2] or ""


class _Outline:
    """The problems, parts and solutions that the headings open."""

    def __init__(self, text: str, path: Path, faults: Faults, find: Callable[[str], Path]) -> None:
        self.path, self.faults = path, faults
        self.screen = Screen(text, path, faults)
        self.title, self.title_place = "", Location(path, 1)
        self.introduction = Passage(Location(path, 1))
        self.problems: list[Section] = []
        nodes = SyntaxTreeNode(MARKDOWN.parse(self.screen.text)).children
        headings = [position for position, node in enumerate(nodes) if node.type == "heading"]
        empty: Location | None = None  # a solution's heading with nothing under it
        for start, end in pairwise([-1, *headings, len(nodes)]):
            first = lines_of(nodes[start]).stop if start >= 0 else 0
            last = lines_of(nodes[end]).start if end < len(nodes) else len(self.screen.lines)
            passage = self._opened_by(nodes[start]) if start >= 0 else self.introduction
            blocks = nodes[start + 1 : end]
            self.screen.passage(range(first, last), blocks, passage.is_secret, self._has_asked)
            passage.pieces += BlockReader(passage, faults, find).read(blocks)
            if empty and not passage.is_secret:
                faults.add(empty, _ENDED_AT_ONCE)
            is_read = all(fault.location != passage.location for fault in faults)
            empty = passage.location if passage.is_secret and is_read and not blocks else None

    @property
    def _has_asked(self) -> bool:
        return not all(problem.unnumbered for problem in self.problems)

    def _opened_by(self, heading: SyntaxTreeNode) -> Passage:
        location = Location(self.path, lines_of(heading).start + 1)
        with self.faults.catching(location):
            return self._passage(heading, location)
        # What follows a bad heading is still read for its own faults, and then dropped.
        return Passage(location, "solution")

    def _passage(self, heading: SyntaxTreeNode, location: Location) -> Passage:
        text = heading.children[0].content
        title, options = _split_heading(text)
        if not heading.markup.startswith("#"):
            raise Complaint(
                f"The `{heading.markup * 3}` below makes this a heading. Put a blank line "
                "above it, or write `## Title` or `### Solution`."
            )
        if heading.tag == "h3":
            return self._within_problem(title, options, location)
        self.screen.title(title, (each.id for each in self.problems), location, self._has_asked)
        if heading.tag == "h2":
            self.problems.append(self._section(title, options, _PROBLEM_OPTIONS, location))
            return self.problems[-1].question
        if heading.tag == "h1" and not (self.title or self.problems):
            self.title, self.title_place = text, location
            return self.introduction
        raise Complaint("Use `##` for a problem, and `###` for a part, a hint or a solution.")

    def _within_problem(self, title: str, options: str, location: Location) -> Passage:
        name, _, subtitle = (part.strip() for part in title.partition(":"))
        name = name.capitalize()
        if lettered := re.fullmatch(r"Part \(?(\w)\)?", name):
            name, count = "Part", len(self.problems[-1].parts) if self.problems else 0
            if lettered[1] != ascii_lowercase[count : count + 1]:
                raise Complaint(f"This would not be part ({lettered[1]}). Write `### Part` alone.")
        if name != "Part" and name not in _ASIDES:
            raise Complaint(unknown("heading", title, ["Part", *_ASIDES]))
        if not self.problems:
            raise Complaint(f"`### {name}` belongs to a problem. Put `## Title` above it.")
        problem = self.problems[-1]
        if name == "Part":
            ids = [earlier.id for earlier in problem.parts]
            self.screen.title(subtitle, ids, location, self._has_asked)
            if len(problem.parts) == MAX_PARTS:
                raise Complaint(f"A problem has at most {MAX_PARTS} parts. Start another.")
            part = self._section(subtitle, options, _PART_OPTIONS, location)
            if part.id and part.id in ids:
                raise Complaint(
                    "There is such a part already, and students would see this one too. "
                    "Put each part's `### Solution` straight after it, or retitle this one."
                )
            problem.parts.append(part)
            return part.question
        if subtitle or options:
            raise Complaint(f"Write `### {name}` alone, with its text on the lines below.")
        aside = Passage(location, _ASIDES[name])
        (problem.parts or [problem])[-1].asides.append(aside)
        return aside

    def _section(self, title: str, text: str, readers: Any, location: Location) -> Section:
        options = read_options(text, readers, location, self.faults)
        options.setdefault("id", "-".join(re.findall(r"\w+", title.lower())))
        renamed = {"new-page": "new_page", "from": "borrowed"}
        return Section(
            Passage(location),
            phrase_of(title, location, self.faults),
            **{renamed.get(key, key): value for key, value in options.items()},
        )
