"""The one term of a sum that a Kronecker delta lets through: Σ δ(i, j) f(i) = f(j).

The rule needs three things, and without each it would give a false result:

    the delta is δ(±i + c, 0), with c free of i    Σ δ(i², 1) over -1..1 is 2, not 1
    the place is a whole number                    Σ δ(i, 3/2) over 1..2 is 0, not 1
    the place lies in the range of the sum         Σ δ(i, 3) over 1..2 is 0, not 1

`place_of` sees to the first. The others rest on what the caller knows: see `lies_within`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from math import prod

from .terms import Head, Rational, Term, add, mul, number, subtract


def slope_in(delta: Term, index: Term) -> int:
    """The ±1 for which `left - right` is `±index + c`; 0 if the term is no such δ(left, right).

    The place is then `index - slope*(left - right)`, in whichever form the caller calculates.
    """
    if delta.head != Head.TEST or delta.name != "0":
        return 0
    varying = [(n, term) for n, term in _summands(delta.parts[0]) if index.name in term.free]
    slope = sum(n for n, _ in varying)
    return int(slope) if slope in (1, -1) and all(term == index for _, term in varying) else 0


def place_of(delta: Term, index: Term) -> Term | None:
    """The one real value of the index at which the term is not 0, if it is such a delta."""
    if not (slope := slope_in(delta, index)):
        return None
    others = ((n, term) for n, term in _summands(delta.parts[0]) if term != index)
    return add(*(mul(number(-slope * n), term) for n, term in others))


def lies_within(
    place: Term,
    first: Term,
    last: Term,
    *,
    is_whole: Callable[[Term], bool],
    is_nonnegative: Callable[[Term], bool],
) -> bool:
    """Whether a sum from `first` to `last` surely has a term at the place."""
    return all(map(is_nonnegative, margins(place, first, last))) and is_whole(place)


def margins(place: Term, first: Term, last: Term) -> tuple[Term, Term]:
    """How far the place is inside each end of a range."""
    return subtract(place, first), subtract(last, place)


def _summands(term: Term, scale: Rational = 1) -> Iterator[tuple[Rational, Term]]:
    """The term as a sum of multiples, with numbers multiplied into brackets."""
    factors = term.parts if term.head == Head.MUL else (term,)
    scale *= prod(factor.value for factor in factors if factor.head == Head.NUMBER)
    rest = mul(*(factor for factor in factors if factor.head != Head.NUMBER))
    if rest.head == Head.ADD:
        for part in rest.parts:
            yield from _summands(part, scale)
    else:
        yield scale, rest
