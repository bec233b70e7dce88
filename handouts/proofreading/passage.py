"""A stretch of notes, read from top to bottom: each display is checked, and then taken in."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from derivations import FormulaError
from derivations.engine import Node, parse_given
from derivations.engine.reading import (
    Atoms,
    display_of,
)
from derivations.engine.tex import Macro, Macros

from ..errors import Fault, Location
from ..pipeline.findings import Finding
from .context import Context
from .declarations import take_in
from .displays import COMMON_MACROS, atoms_in
from .given import take_given
from .leads import Lead, continuation
from .links import CHECKED, Links
from .prose import learn
from .rulings import Ruling, skipped
from .sources import Piece

MAX_LINKS = 60  # of one display
SKIP = "skip"

_OPENING = re.compile(r"(\s|\\(begin|label)\{[^}]*\})*")

Reader = Callable[[str], Atoms]


@dataclass(frozen=True)
class Remark(Finding):
    """A step of some notes. Its status may also be "skipped", and its message then says why."""

    cell: int | None = None
    given: tuple[str, ...] = ()  # how we read the symbols
    mend: str = ""

    @property
    def reason(self) -> str:
        return self.message if self.status == "skipped" else ""

    def __str__(self) -> str:
        cell = f" (cell {self.cell})" if self.cell else ""
        lines = [f"{self.file}:{self.line}: {self.status}{cell}: {self.claim}"]
        lines += [f"given {'; '.join(self.given)}"] if self.given else []
        lines += [self.message] if self.message else []
        lines += [f"It is proved with a change of {self.mend}"] if self.mend else []
        return "\n    ".join(lines)


@dataclass
class Read:
    """The remarks on each display, by its position among the pieces."""

    remarks: dict[int, list[Remark]] = field(default_factory=dict)
    faults: list[Fault] = field(default_factory=list)


def macros_with(own: Mapping[str, Macro]) -> Macros:
    macros = Macros(COMMON_MACROS)
    macros.define(own)
    return macros


def read(pieces: Sequence[Piece], own: Mapping[str, Macro], given: Sequence[Node]) -> Read:
    macros, context, found = macros_with(own), Context(), Read()
    atoms_of = partial(atoms_in, macros=macros, words=context.words)
    take_given(given, context)
    is_silenced, before = False, ""
    for position, piece in enumerate(pieces):
        rulings = []
        try:
            if piece.macro:
                macros.define({piece.text: piece.macro})
            elif piece.kind == "heading":
                context.next_section()
                before = ""
            elif piece.kind == "prose":
                learn(before := piece.text, context, atoms_of)
            elif piece.kind == "comment":
                is_silenced |= piece.text == SKIP
                found.faults += _obey(piece, context)
            else:
                following = pieces[position + 1 : position + 2]
                after = "".join(each.text for each in following if each.kind == "prose")
                learn(continuation(after), context, atoms_of)
                lead = replace(Lead.of(before, after), is_silenced=is_silenced)
                rulings = [*_of_display(piece, atoms_of, context, lead)]
        except RecursionError:
            rulings = [skipped("it is too long")]
        except Exception as error:  # one formula must not stop the rest
            rulings = [skipped(f"a fault of this program stopped its check: {error!r}")]
        if rulings:
            found.remarks[position] = [_remark(piece, ruling) for ruling in rulings]
        if piece.kind == "display":
            context.display += 1
            is_silenced = False
    return found


def _obey(comment: Piece, context: Context) -> Iterator[Fault]:
    try:
        if comment.text.startswith("given "):
            lines = comment.text.removeprefix("given ").split(";")
            take_given([parse_given(line.strip()) for line in lines], context)
        elif comment.text != SKIP:
            raise FormulaError("Write `proofread: skip` or `proofread: given x > 0`.")
    except FormulaError as error:
        yield Fault(Location(comment.file, comment.lines[0]), str(error))


def _of_display(piece: Piece, atoms: Reader, context: Context, lead: Lead) -> Iterator[Ruling]:
    """Each has its line."""
    try:
        display = display_of(atoms(piece.text))
    except FormulaError as error:
        yield skipped(f"it is not read: {error.reason}")
        return
    learn(display.remarks, context, atoms)
    chains = [chain for chain in display.chains if chain.relations]
    if not 0 < sum(len(chain.relations) for chain in chains) <= MAX_LINKS:
        yield skipped(f"it has over {MAX_LINKS} steps" if chains else "no relation")
        return
    lead = lead.within(display)
    for chain in chains:
        yield from Links(chain, context, lead).rulings()
    # An inequality mostly is a claim, but may set a range.
    told = (x for x in display.chains if lead.may_be_solved or not {*x.relations[:1]} & {*CHECKED})
    take_in([*told], context, is_inline=False)


def _remark(piece: Piece, ruling: Ruling) -> Remark:
    source, start = piece.text.split("\n"), ruling.line or 0
    # The lines that only open the display are passed over.
    offset = next(
        (n for n in range(start, len(source)) if not _OPENING.fullmatch(source[n])), start
    )
    claim = ruling.claim or "".join(source[offset : offset + 1]).strip()
    line = piece.lines[min(offset, len(piece.lines) - 1)]
    return Remark(
        str(piece.file),
        line,
        claim,
        ruling.status,
        ruling.reason,
        ruling.counterexample,
        cell=piece.cell,
        given=ruling.given,
        mend=ruling.mend,
    )
