"""Solving conditions that are equations, so that points can be drawn where they hold."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

import sympy
from sympy import Expr, S

from .algebra import fraction, vanishes, variables_of
from .expressions import Comparison, ordinary, put, symbols_in


class Solution(NamedTuple):
    formulas: dict[Expr, Expr]  # for some symbols, in the others
    unsolved: list[Expr]  # these must still be made 0


def solved(conditions: Sequence[Comparison], random: Random) -> Solution:
    """Each equation in turn is solved for a symbol in which it is linear, if there is one.

    That gives one branch of the solutions, which depends on the symbols that are drawn.
    """
    gaps = [ordinary(each.gap) for each in conditions if each.operator == "="]
    unequal = [ordinary(each.gap) for each in conditions if 0 not in each.signs]
    uses = Counter(x for gap in gaps for x in symbols_in(gap))
    symbols = list(sympy.ordered(x for x in uses if not x.is_integer))
    random.shuffle(symbols)
    symbols.sort(key=lambda x: (bool(x.is_positive), uses[x]))
    formulas: dict[Expr, Expr] = {}
    unsolved = []
    for gap in gaps:
        for step in _linear_solutions(put(gap, formulas), symbols):
            wider = {x: put(formula, step) for x, formula in formulas.items()} | step
            if not any(vanishes(put(each, wider)) for each in unequal):
                formulas = wider
                break
        else:
            unsolved.append(gap)
    left = (fraction(put(gap, formulas))[0] for gap in unsolved)
    return Solution(formulas, sorted(filter(symbols_in, left), key=lambda x: len(symbols_in(x))))


def _linear_solutions(gap: Expr, symbols: Sequence[Expr]) -> Iterator[dict[Expr, Expr]]:
    top, _ = fraction(gap)
    variables = variables_of(top)
    buried = frozenset().union(*(symbols_in(each) for each in variables if not each.is_Symbol))
    for x in symbols:
        if x in variables and x not in buried:
            rest, terms = top.as_independent(x, as_Add=True)
            if x not in symbols_in(
                slope := sympy.Add(*(t / x for t in sympy.Add.make_args(terms)))
            ):
                above, below = fraction(-rest / slope)
                yield {x: above / below}


def plain_zero(expression: Expr, symbols: Sequence[Expr]) -> dict[Expr, Expr]:
    """A unit vector at which it is 0, or else the origin. A line through a rational point of a
    sphere meets it in another."""
    units = ({x: S(int(x == hot)) for x in symbols} for hot in symbols)
    found = (unit for unit in units if put(expression, unit) == 0)
    return next(found, dict.fromkeys(symbols, S.Zero))
