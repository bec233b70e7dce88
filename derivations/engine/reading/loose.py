"""A loose tree: a formula in which nothing is yet known to be a matrix, an index or a number.

In it `*` is any product, a bold name starts with `BOLD`, and every subscript is an `Index`. What
has no meaning for us, such as `g(x | y)`, is a `Call` of `OPAQUE`.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial, reduce

from ..syntax.errors import FormulaError
from ..syntax.tree import Binary, Call, Index, Name, Node, Number

BOLD, OPAQUE, HADAMARD, DOT, ROWS, CHANCE = "*", "?", "⊙", "⋅", "rows", "chance "
OVER_ALL = Name("all")  # the limits of a bare sum
BINDERS = ("Sum", "Product", "Integral")
MEANS = ("E", "Var", "Cov")
DERIVATIVES = ("Derivative", "grad", "hessian")


class Unclear(FormulaError):
    """It has no reading, or none that we could be sure of. The reason is a phrase."""


@dataclass
class Doubts:
    """The places where a formula has a second reading. The one named `turned` gets that."""

    turned: str = ""
    met: list[str] = field(default_factory=list)
    open: list[str] = field(default_factory=list)  # those whose first reading is no safe bet
    guesses: list[str] = field(default_factory=list)  # readings that may confirm, but never refute

    def takes_second(self, place: str, is_open: bool = True) -> bool:
        self.met.append(place)
        self.open += [place] * is_open
        return place == self.turned


def flattened(symbol: Node) -> str:
    """The name of `x[t+1]`, where that is a symbol of its own and no entry."""

    def label(node: Node) -> str:
        match node:
            case Binary(operator, left, right):
                return label(left) + {"+": "plus", "-": "minus"}[operator] + label(right)
            case Number(digits):
                return digits.replace(".", "")
        return flattened(node).lstrip(BOLD).replace("_", "")

    if isinstance(symbol, Index):
        return "_".join([flattened(symbol.base), *map(label, symbol.indices)])
    if not isinstance(symbol, Name):
        raise Unclear("a name is not read")
    return symbol.name


def is_bold(name: str) -> bool:
    return name.startswith(BOLD)


def is_symbol(node: Node | None) -> bool:
    return isinstance(node.base if isinstance(node, Index) else node, Name)


def is_sealed(node: Node) -> bool:
    """Whether its arguments are no formulas, as those of a probability are not."""
    return isinstance(node, Call) and node.function.startswith((CHANCE, OPAQUE))


def index_of(binder: Call) -> str:
    """The `i` of a sum over `i`."""
    return flattened(next(binder.arguments[1].children()))


def bound_in(tree: Node) -> set[str]:
    return {index_of(x) for x in tree.walk() if isinstance(x, Call) and x.function in BINDERS}


def product(factors: Sequence[Node]) -> Node:
    return reduce(partial(Binary, "*"), factors)
