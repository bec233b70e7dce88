"""A sheet's headings: which problem, part or solution each block belongs to."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from functools import partial
from itertools import pairwise
from pathlib import Path
from string import ascii_lowercase
from typing import Any

from markdown_it.tree import SyntaxTreeNode

from ..errors import Complaint, Faults, Location, unknown
from ..settings import one_of, read_decimals, read_space
from .blocks import BlockReader
from .labels import is_on_marking
from .leaks import SOLUTION, Leak, leaks_in_prose, leaks_in_title
from .model import Passage, Section
from .options import flag, read_options, word
from .prose import MARKDOWN, phrase_of
from .remarks import remarks_in_prose
from .screening import leaking_lines, lines_of, misread_lines
from .source import leaking_comments, shown_lines, without_comments

MAX_PARTS = len(ascii_lowercase)

_ASIDES: dict[str, Any] = {"Solution": "solution", "Hint": "hint", "Marking": "marking"}
_ENDED_AT_ONCE = (
    "The next heading ends this before it has begun, and students would see what follows. "
    "Put each solution straight after its own question or part, or remove this heading."
)
_ON_MARKING = re.compile(r"\W*(Grading|Marking|Scoring|Assessment|Partial credit|Mark scheme)\b")
_WITH_OPTIONS = re.compile(r"(.*?)(?:(?<!\\)\{([^{}`$]*)\})?", re.DOTALL)


def _points(text: str) -> Decimal:
    if not re.fullmatch(r"[0-9]{1,4}(\.[0-9]{1,2})?", text):
        raise Complaint("Points are a number, as in `points=2` or `points=1.5`.")
    return Decimal(text)


_PART_OPTIONS = {
    "points": _points,
    "space": read_space,
    "decimals": read_decimals,
    "shuffle": flag,
    "beyond": flag,
    "new-page": flag,
    "grade": partial(one_of, {"number": "number", "essay": "essay"}),
    "id": word,
}
_PROBLEM_OPTIONS = {**_PART_OPTIONS, "unnumbered": flag, "from": word}


def _split_heading(text: str) -> tuple[str, str]:
    """The title and the options."""
    match = _WITH_OPTIONS.fullmatch(text)
    assert match
    if re.search(r"\{\s*\w+\s*=", re.sub(r"\$.*?\$|`.*?`", "", match[1])):
        raise Complaint("Options go in one pair of braces, at the end: `## Title {points=2}`.")
    return match[1].strip(), match[2] or ""


def _id_of(title: str) -> str:
    return "-".join(re.findall(r"\w+", title.lower()))


class Outline:
    def __init__(self, text: str, path: Path, faults: Faults, find: Callable[[str], Path]) -> None:
        self.path, self.faults = path, faults
        self.shown = shown_lines(text)
        for number, refusal in self._refusals(leaking_comments(text)).items():
            faults.add(Location(path, number + 1), refusal)
        text = without_comments(text, path, faults)
        self.lines = text.split("\n")
        self.title = ""
        self.introduction = Passage(Location(path, 1))
        self.problems: list[Section] = []
        nodes = SyntaxTreeNode(MARKDOWN.parse(text)).children
        headings = [position for position, node in enumerate(nodes) if node.type == "heading"]
        empty: Location | None = None  # a solution's heading with nothing under it
        for start, end in pairwise([-1, *headings, len(nodes)]):
            first = lines_of(nodes[start]).stop if start >= 0 else 0
            last = lines_of(nodes[end]).start if end < len(nodes) else len(self.lines)
            passage = self._opened_by(nodes[start]) if start >= 0 else self.introduction
            blocks = nodes[start + 1 : end]
            self._screen(passage, range(first, last), blocks)
            passage.pieces += BlockReader(passage, faults, find).read(blocks)
            if empty and not passage.is_secret:
                faults.add(empty, _ENDED_AT_ONCE)
            is_read = all(fault.location != passage.location for fault in faults)
            empty = passage.location if passage.is_secret and is_read and not blocks else None

    def _screen(self, passage: Passage, span: range, blocks: list[SyntaxTreeNode]) -> None:
        found = dict(misread_lines(self.lines, span, blocks))
        if not passage.is_secret:
            leaks = leaking_lines(self.lines, span, blocks)
            found |= self._refusals(each for each in leaks if not self._states_rules(*each))
        for number, message in found.items():
            self.faults.add(Location(self.path, number + 1), message)

    @property
    def _has_asked(self) -> bool:
        return not all(problem.unnumbered for problem in self.problems)

    def _states_rules(self, number: int, leak: Leak) -> bool:
        """An exam's instructions may say how it is marked."""
        is_label = leak in (SOLUTION, SOLUTION.doubted)
        return is_label and not self._has_asked and bool(_ON_MARKING.match(self.lines[number]))

    def _refusals(self, leaks: Iterable[tuple[int, Leak]]) -> dict[int, str]:
        """Why each line is refused. One that is only doubted gets a warning."""
        worst: dict[int, Leak] = {}
        for number, leak in leaks:
            if number not in self.shown and (number not in worst or not worst[number].is_plain):
                worst[number] = leak
        for number, leak in worst.items():
            if not leak.is_plain:
                self.faults.warn(Location(self.path, number + 1), str(leak))
        return {number: str(leak) for number, leak in worst.items() if leak.is_plain}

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
        self._screen_title(title, self.problems, location)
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
            self._screen_title(subtitle, problem.parts, location)
            if len(problem.parts) == MAX_PARTS:
                raise Complaint(f"A problem has at most {MAX_PARTS} parts. Start another.")
            part = self._section(subtitle, options, _PART_OPTIONS, location)
            if part.id and any(part.id == earlier.id for earlier in problem.parts):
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

    def _screen_title(self, title: str, earlier: list[Section], location: Location) -> None:
        leaks = [*leaks_in_title(title, (section.id for section in earlier))]
        if is_on_marking(title) and not self._has_asked:
            leaks = [leak.doubted for leak in leaks]  # before any question, it may be the rules
        leaks += [*leaks_in_prose(title), *remarks_in_prose(f"Title {title}")]
        assert location.line
        for refusal in self._refusals((location.line - 1, leak) for leak in leaks).values():
            raise Complaint(refusal)

    def _section(self, title: str, text: str, readers: Any, location: Location) -> Section:
        options = read_options(text, readers, location, self.faults)
        options.setdefault("id", _id_of(title))
        renamed = {"new-page": "new_page", "from": "borrowed"}
        return Section(
            Passage(location),
            phrase_of(title, location, self.faults),
            **{renamed.get(key, key): value for key, value in options.items()},
        )
