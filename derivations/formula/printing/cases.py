"""A `Piecewise`. The first case that holds counts, but a reader takes each case by itself."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise, product
from typing import TYPE_CHECKING

from ..operators import SIGNS_OF
from ..tree import Name, Negation, Node, Number, Relation
from .printed import Height, Level, Printed

if TYPE_CHECKING:
    from .printer import Printer

# Two sides, and the signs that their difference may have.
Link = tuple[Node, Node, str]

_OPPOSITE = str.maketrans("+-", "-+")


def print_cases(printer: Printer, cases: Sequence[Node]) -> Printed:
    setter = printer.setter
    rows: list[Printed] = []
    earlier: list[Node] = []
    for value, condition in (case.children() for case in cases):
        printed = printer.inside_fraction(value)
        if condition in (Name("True"), Name("otherwise")):
            rows.append(setter.form("last case", printed, printer.signs["otherwise"]))
            break  # no case after it is ever reached
        is_apart = all(_exclude_each_other(condition, other) for other in earlier)
        form = "case" if is_apart else "later case"
        rows.append(setter.form(form, printed, printer.inside_fraction(condition)))
        earlier.append(condition)
    whole = setter.form("cases", setter.listed(rows, "next case"))
    return whole.but(level=Level.STATEMENT, height=Height.STACK)


def _exclude_each_other(one: Node, other: Node) -> bool:
    """Whether it is plain to see, as for `a < b` and `a >= b`, or `x = 0` and `x > 1`."""
    return any(_contradict(*pair) for pair in product(_links(one), _links(other)))


def _links(condition: Node) -> Iterator[Link]:
    """Each from either side."""
    if isinstance(condition, Relation):
        sides = pairwise(condition.operands)
        for (left, right), operator in zip(sides, condition.operators, strict=True):
            signs = SIGNS_OF.get(operator, "+0-")
            yield from ((left, right, signs), (right, left, signs.translate(_OPPOSITE)))


def _contradict(one: Link, other: Link) -> bool:
    (subject, bound, signs), (other_subject, other_bound, other_signs) = one, other
    if subject != other_subject:
        return False
    if bound == other_bound:
        return set(signs).isdisjoint(other_signs)
    low, high = _value(bound), _value(other_bound)
    if low is None or high is None or low == high:
        return False
    below, above = (signs, other_signs) if low < high else (other_signs, signs)
    return "+" not in below and "-" not in above


def _value(node: Node) -> Fraction | None:
    match node:
        case Number():
            return node.value
        case Negation(Number() as size):
            return -size.value
    return None
