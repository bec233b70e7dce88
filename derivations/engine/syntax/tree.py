"""A formula as it was typed: an immutable tree that remembers its place in the text."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from typing import Self

from .errors import Place

# The range of each subscript, or None where it is not known. A number has none.
Shape = tuple["Range | None", ...]


@dataclass(frozen=True)
class Sense:
    """What a node's print must show that its text does not. `printing.in_context` finds it."""

    shape: Shape = ()
    by_entry: bool = False  # a function of numbers, given a vector or a matrix
    is_defined: bool = False  # a function of the author's, whatever its name
    clashes: bool = False  # its usual notation stands for something else here
    ranges: tuple[Range | None, ...] = ()  # to show, for each index of a sum or size of an `eye`
    over: Node | None = None  # the condition to show under an `argmax`
    in_matrix_notation: bool = False  # so a vector that is written out stands upright
    chance: str = ""  # the sign of `P(A)`, `E[X]` or a density, where it is one
    is_known: bool = False


@dataclass(frozen=True)
class Node:
    """Trees are equal when they say the same thing, wherever and however they were typed."""

    place: Place | None = field(default=None, compare=False, repr=False, kw_only=True)
    bracketed: bool = field(default=False, compare=False, repr=False, kw_only=True)
    sense: Sense = field(default=Sense(), compare=False, repr=False, kw_only=True)

    def children(self) -> Iterator[Node]:
        return iter(self._children())

    def walk(self) -> Iterator[Node]:
        """This node and all below it, parents first."""
        waiting = [self]
        while waiting:
            node = waiting.pop()
            yield node
            waiting += reversed(node._children())

    def map(self, change: Callable[[Node], Node]) -> Node:
        """A copy with `change` applied to each child."""
        copy = self.with_sense(self.sense)
        parts = vars(copy)
        for name in self._part_names:
            if isinstance(part := parts[name], Node):
                parts[name] = change(part)
            elif isinstance(part, tuple):
                parts[name] = tuple([change(x) if isinstance(x, Node) else x for x in part])
        return copy

    def with_sense(self, sense: Sense) -> Self:
        """Trees are copied so often that `dataclasses.replace` would show in a build's time."""
        copy = object.__new__(type(self))
        vars(copy).update(vars(self), sense=sense)
        return copy

    @property
    def _part_names(self) -> tuple[str, ...]:
        return self.__match_args__

    def _children(self) -> list[Node]:
        found: list[Node] = []
        for name in self._part_names:
            if isinstance(part := getattr(self, name), Node):
                found.append(part)
            elif isinstance(part, tuple):
                found += [item for item in part if isinstance(item, Node)]
        return found


@dataclass(frozen=True)
class Number(Node):
    """An unsigned decimal with the digits that were typed: `3`, `0.10`, `1e-8`."""

    digits: str

    @property
    def value(self) -> Fraction:
        return Fraction(Decimal(self.digits))


@dataclass(frozen=True)
class Name(Node):
    """`p`, `phat`, `lambda`, `TP`; also `pi` and `oo`. Greek letters are spelt out."""

    name: str


@dataclass(frozen=True)
class Index(Node):
    """`z[i]`, `W[i, j]`, `softmax(z)[i]`"""

    base: Node
    indices: tuple[Node, ...]


@dataclass(frozen=True)
class Call(Node):
    """`log(x, 2)`, `H(p)`, `Sum(f, (i, 1, K))`, `Derivative(f, x, 2)`"""

    function: str
    arguments: tuple[Node, ...]

    @property
    def unprimed(self) -> str:
        """The `f` of `f'(x)`."""
        return self.function.rstrip("'")

    @property
    def primes(self) -> int:
        return self.function.count("'")


@dataclass(frozen=True)
class Negation(Node):
    """`-x`. It binds tighter than `*` and looser than `^`: `-p*q^2` is `(-p)*(q^2)`."""

    operand: Node


@dataclass(frozen=True)
class Transpose(Node):
    """`A.T`. The row `[[1, 2]]` is that of the vector `(1, 2)`."""

    operand: Node


@dataclass(frozen=True)
class Binary(Node):
    """The operator is one of `+ - * / @ ^`."""

    operator: str
    left: Node
    right: Node


@dataclass(frozen=True)
class Tuple(Node):
    """`(i, 1, K)`, a case `(p, x = 1)`, or a vector written out, `(1/2, 1/4, 1/4)`."""

    items: tuple[Node, ...]


@dataclass(frozen=True)
class Side(Node):
    """The `'+'` or `'-'` of a one-sided limit."""

    sign: str


@dataclass(frozen=True)
class Relation(Node):
    """`a = b` or a chain `0 < p <= 1`.

    `= != < <= > >= ~=` join formulas. `<=>` and `=>` join statements: relations, and their Logic.
    """

    operands: tuple[Node, ...]
    operators: tuple[str, ...]


@dataclass(frozen=True)
class Logic(Node):
    """Statements or events joined by `and` or by `or`, or one after `not`."""

    operator: str
    operands: tuple[Node, ...]


Statement = Relation | Logic


@dataclass(frozen=True)
class Conditional(Node):
    """The `A, B | C` of `P(A, B | C)`. It is the only argument of its call."""

    subjects: tuple[Node, ...]
    conditions: tuple[Node, ...]


# The nodes below occur in `given` lines only.


@dataclass(frozen=True)
class Names(Node):
    """The `p, q` of `0 < p, q < 1`."""

    items: tuple[Node, ...]


@dataclass(frozen=True)
class Range(Node):
    """`1..K`"""

    first: Node
    last: Node


@dataclass(frozen=True)
class Across(Range):
    """In a shape, the range of a row's one subscript."""


@dataclass(frozen=True)
class Set(Node):
    """`{0, 1}`"""

    items: tuple[Node, ...]


@dataclass(frozen=True)
class Membership(Node):
    """`i, j in 1..K`; the domain is a Range, a Set, `counts`, `reals(K)`, `simplex(K)`, ..."""

    members: tuple[Node, ...]
    domain: Node


@dataclass(frozen=True)
class Distributed(Membership):
    """`X, Y ~ Normal(0, 1)`"""


@dataclass(frozen=True)
class ForAll(Node):
    """`0 < p[i] < 1 for all i`"""

    statement: Node
    indices: tuple[Node, ...]


@dataclass(frozen=True)
class Definition(Node):
    """`L := ...`, `H(p) := ...` or `phat[i] := ...`; the target is a Name, Call or Index."""

    target: Node
    body: Node


def number(value: Fraction | int) -> Node:
    """The tree of an exact number: `3`, `-3`, `-3/4`."""
    # Decimal converts any length, where `str` and `int` refuse more than 4300 digits.
    above, below = (Number(str(Decimal(abs(n)))) for n in (value.numerator, value.denominator))
    top = Negation(above) if value < 0 else above
    return top if value.denominator == 1 else Binary("/", top, below)
