"""A page of a sheet that may be half typed, with each fault told where it stands."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from markupsafe import Markup

from .. import document as model
from ..errors import Fault, InputError, Location
from ..formats.web import PageMarkup, render
from ..pipeline.findings import Tally
from ..pipeline.jobs import finding
from ..settings import Settings
from ..sheet import Sheet, realise


@dataclass(frozen=True)
class View:
    has_solutions: bool
    variant: int | None  # None is the sheet as a build without --variants makes it

    @property
    def address(self) -> str:
        path = "/" if self.has_solutions else "/students"
        return f"{path}?variant={self.variant}" if self.variant else path


@dataclass(frozen=True)
class Notice:
    kind: Literal["error", "warning"]
    location: Location | None
    message: str


def page(
    sheet: Sheet, faults: Sequence[Fault], seed: str, view: View, edition: str
) -> tuple[bytes, dict[str, bytes]]:
    """And its pictures, by their names."""
    recipient = model.Recipient(str(view.variant)) if view.variant else None
    variant = realise(sheet, seed, recipient, is_preview=True)
    document = variant.solutions if view.has_solutions else variant.student
    tally = Tally.of([finding(step, None) for step in variant.checks], ())
    notices = [Notice("error", each.location, each.message) for each in (*faults, *variant.faults)]
    for step in tally.doubts:
        if step.status != "assumed":
            kind: Literal["error", "warning"] = "error" if step.status == "refuted" else "warning"
            place = Location(Path(step.file), step.line)
            notices.append(Notice(kind, place, f"{step.claim}\nis {step.message}"))
    notices += [Notice("warning", each.location, each.words) for each in variant.warnings]
    return _rendered(document, list(dict.fromkeys(notices)), view, edition, tally)


def page_of_faults(
    title: str, faults: Iterable[Fault], view: View, edition: str
) -> tuple[bytes, dict[str, bytes]]:
    """For a sheet of which nothing can be shown."""
    empty = model.Document(title, title, Settings(), (), (), view.has_solutions)
    notices = [Notice("error", each.location, each.message) for each in faults]
    return _rendered(empty, notices, view, edition, Tally())


def _rendered(
    document: model.Document, notices: list[Notice], view: View, edition: str, tally: Tally
) -> tuple[bytes, dict[str, bytes]]:
    write = _MarkedUp(document, notices)
    values = {"document": document, "write": write, "view": view, "View": View}
    html = render(
        "preview/page.html", document.settings, edition=edition, counts=tally.counts, **values
    )
    return html, write.pictures


class _MarkedUp(PageMarkup):
    macro_files = ("html/blocks.html", "preview/blocks.html")

    def __init__(self, document: model.Document, notices: list[Notice]) -> None:
        super().__init__(document.settings, "figures")
        self.notices = notices
        anchors = {*_anchors(document.introduction), *_in_problems(document.problems)}
        self._waiting: dict[Location | None, list[Notice]] = {}
        # Any of them may quote a solution, so the students' page only counts them.
        for notice in notices if document.has_solutions else ():
            self._waiting.setdefault(_nearest(notice.location, anchors), []).append(notice)

    def notices_at(self, location: Location | None) -> list[Notice]:
        """Each is told once. Those with no place on the page are at None."""
        return self._waiting.pop(location, [])

    def under_step(self, line: model.Line) -> Markup:
        return self._macros["under_step"](line, self)

    def latex(self, tex: model.Tex, display: bool = False) -> Markup:
        try:
            return super().latex(tex, display)
        except InputError as error:
            found = [Notice("error", fault.location, fault.message) for fault in error.faults]
            self.notices += found
            return Markup('<span class="notice error">{}</span>').format(found[0].message)


def _nearest(place: Location | None, anchors: Iterable[Location]) -> Location | None:
    """The last that starts at its line or above."""
    if not (place and place.line):
        return None
    above = [x for x in anchors if x.file == place.file and (x.line or 0) <= place.line]
    return max(above, key=lambda each: each.line or 0, default=None)


def _in_problems(problems: Iterable[model.Problem]) -> Iterator[Location]:
    for problem in problems:
        yield from _anchors(problem.blocks)
        yield from _in_problems(problem.parts)


def _anchors(blocks: model.Blocks) -> Iterator[Location]:
    for block in model.flattened(blocks):
        match block:
            case model.Anchor(location):
                yield location
            case model.Aside(_, inner):
                yield from _anchors(inner)
            case model.Chain(_, lines):
                yield from (line.location for line in lines if line.location)
