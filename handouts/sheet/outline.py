"""A sheet's problems, parts and solutions, and the headings that they are read from."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal
from functools import partial
from itertools import pairwise
from pathlib import Path
from string import ascii_lowercase
from typing import Any, Literal

from markdown_it.tree import SyntaxTreeNode

from ..errors import Complaint, Fault, Faults, Location, unknown
from ..settings import Settings, one_of, read_decimals, read_space
from .body import BlockReader
from .markup import flag, read_options
from .prose import MARKDOWN, Phrase, phrase_of
from .scope import Passage
from .screen import Screen, lines_of

MAX_PARTS = len(ascii_lowercase)

_ASIDES: dict[str, Any] = {"Solution": "solution", "Hint": "hint", "Marking": "marking"}
_ENDED_AT_ONCE = (
    "The next heading ends this before it has begun, and students would see what follows. "
    "Put each solution straight after its own question or part, or remove this heading."
)
_WITH_OPTIONS = re.compile(r"(.*?)(?:(?<!\\)\{([^{}`$]*)\})?", re.DOTALL)


@dataclass
class Section:
    """A problem or a part."""

    question: Passage
    title: Phrase = ()
    id: str = ""
    asides: list[Passage] = field(default_factory=list)
    parts: list[Section] = field(default_factory=list)
    points: Decimal | None = None
    space: float | None = None
    decimals: int | None = None
    grade: Literal["number", "essay"] | None = None
    shuffle: bool = False
    beyond: bool = False
    new_page: bool = False
    unnumbered: bool = False
    borrowed: str = ""  # the id of the lecture problem that it stands for
    home: Passage | None = None  # the introduction of the lecture sheet that it came from

    @property
    def varies(self) -> bool:
        return any(section.question.varies for section in (self, *self.parts))


@dataclass(frozen=True)
class Sheet:
    """As it was read: nothing is drawn, computed or checked yet."""

    path: Path
    title: str
    settings: Settings
    introduction: Passage
    problems: tuple[Section, ...]
    inputs: tuple[Path, ...]  # every file that it depends on
    warnings: tuple[Fault, ...] = ()  # of its text; each paper may add more

    @property
    def name(self) -> str:
        return self.path.stem


def _points(text: str) -> Decimal:
    if not re.fullmatch(r"[0-9]{1,4}(\.[0-9]{1,2})?", text):
        raise Complaint("Points are a number, as in `points=2` or `points=1.5`.")
    return Decimal(text)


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
    "grade": partial(one_of, {"number": "number", "essay": "essay"}),
    "id": _word,
}
_PROBLEM_OPTIONS = {**_PART_OPTIONS, "unnumbered": flag, "from": _word}


def _split_heading(text: str) -> tuple[str, str]:
    """The title and the options."""
    match = _WITH_OPTIONS.fullmatch(text)
    assert match
    if re.search(r"\{\s*\w+\s*=", re.sub(r"\$.*?\$|`.*?`", "", match[1])):
        raise Complaint("Options go in one pair of braces, at the end: `## Title {points=2}`.")
    return match[1].strip(), match[2] or ""


class Outline:
    def __init__(self, text: str, path: Path, faults: Faults, find: Callable[[str], Path]) -> None:
        self.path, self.faults = path, faults
        self.screen = Screen(text, path, faults)
        self.title = ""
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
            self.title = text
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
