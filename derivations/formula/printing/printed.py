"""Printed mathematics, with what its neighbours need to know to stand beside it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import Enum, IntEnum, auto


class Level(IntEnum):
    """How well it holds together without brackets."""

    STATEMENT = auto()
    SUM = auto()
    EVALUATED = auto()  # `f|_{x=0}` and `a/b`, which would take in a factor beside them
    PRODUCT = auto()
    FRACTION = auto()
    POWER = auto()
    CLOSED = auto()
    SYMBOL = auto()


class Height(IntEnum):
    LINE = auto()
    BRACKETS = auto()
    OPERATOR = auto()
    FRACTION = auto()
    STACK = auto()


class Edge(Enum):
    """What it begins or ends with."""

    LETTER = auto()
    FUNCTION_LETTER = auto()  # before a bracket, it would read as a function
    PREFIX = auto()  # `d`, which makes `d x` a differential
    WORD = auto()
    INITIALS = auto()  # `TP`, which a number can stand against
    DIGIT = auto()
    MINUS = auto()
    BRACKET = auto()
    FRACTION = auto()
    DERIVATIVE = auto()
    OPERATOR = auto()  # `log`, `max`, a summation sign
    ARGUMENT = auto()  # the end of `log(1 - p)`
    OPEN = auto()  # the end of `log p` or of a summand, which would swallow the next factor


@dataclass(frozen=True)
class Break:
    """Where a line may break. A new line would begin with `opening` in place of `glue`."""

    glue: str
    opening: str
    cost: int


@dataclass(frozen=True)
class Piece:
    before: Break
    text: str


@dataclass(frozen=True)
class Printed:
    parts: tuple[str | Break, ...]
    level: Level = Level.CLOSED
    height: Height = Height.LINE
    first: Edge = Edge.LETTER
    last: Edge = Edge.LETTER

    @property
    def text(self) -> str:
        return "".join(part if isinstance(part, str) else part.glue for part in self.parts)

    def but(self, **changes: Level | Height | Edge) -> Printed:
        return replace(self, **changes)  # type: ignore[arg-type]

    def nested(self) -> Printed:
        """Inside brackets, where a break is less welcome than any outside them."""
        parts = (p if isinstance(p, str) else replace(p, cost=p.cost + 3) for p in self.parts)
        return replace(self, parts=tuple(parts))

    def pieces(self) -> list[Piece]:
        pieces = [Piece(Break("", "", 0), "")]
        for part in self.parts:
            if isinstance(part, Break):
                pieces.append(Piece(part, ""))
            else:
                pieces[-1] = Piece(pieces[-1].before, pieces[-1].text + part)
        return pieces


def row(level: Level, *items: Printed | Break | str) -> Printed:
    """The items side by side."""
    parts: list[str | Break] = []
    for item in items:
        parts += item.parts if isinstance(item, Printed) else [item]
    printed = [item for item in items if isinstance(item, Printed)]
    height = max(item.height for item in printed)
    return Printed(tuple(parts), level, height, printed[0].first, printed[-1].last)
