"""The `given` and `draw` blocks: what the names are, and which differ from paper to paper."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Self

from derivations import FormulaError
from derivations.engine import Definition, Membership, Name, Node, Range, Relation, Set, parse_given
from derivations.topics import LIBRARY

from ...document import Blocks, Conditions
from ..markup import Fence, FencedBlock, flag, library_name
from ..scope import Scope


@dataclass(frozen=True)
class GivenBlock(FencedBlock):
    name = "given"
    options: ClassVar = {"show": flag, "from": library_name}
    holds_prose = False
    declares_names = True

    lines: tuple[Node, ...]

    @classmethod
    def read(cls, fence: Fence) -> Self | None:
        theirs = LIBRARY[fence.options["from"]].given.lines if "from" in fence.options else ()
        lines = (*theirs, *_statements(fence, parse_given))
        fence.passage.given += lines
        return cls(lines) if "show" in fence.options and lines else None

    def fill(self, scope: Scope) -> Blocks:
        return (Conditions(scope.for_print(*map(scope.as_drawn, self.lines))),)


class DrawBlock(FencedBlock):
    name = "draw"
    holds_prose = False
    declares_names = is_for_questions = True

    @classmethod
    def read(cls, fence: Fence) -> None:
        fence.passage.draws += _statements(fence, _read_draw)


def _statements(fence: Fence, read: Callable[[str, int | None], Node]) -> list[Node]:
    statements = []
    for text, location in fence.lines():
        with fence.faults.catching(location):
            statements.append(read(text.partition("#")[0], location.line))
    return statements


def _read_draw(text: str, line: int | None) -> Node:
    match tree := parse_given(text, line):
        case Membership(members, Range() | Set()) if all(isinstance(m, Name) for m in members):
            return tree
        case Relation() | Definition():
            return tree
    raise FormulaError(
        "A value is drawn from a range, `n in 20..60`, or a set, `p in {0.1, 0.2}`. "
        "Move this line to a `given` block.",
        tree.place,
    )
