"""The `given` and `draw` blocks: what the names are, and which differ from paper to paper."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Self

from derivations.engine import Node, parse_draw, parse_given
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
        fence.passage.draws += _statements(fence, parse_draw)


def _statements(fence: Fence, read: Callable[[str, int | None], Node]) -> list[Node]:
    statements = []
    for text, location in fence.lines():
        with fence.faults.catching(location):
            statements.append(read(text.partition("#")[0], location.line))
    return statements
