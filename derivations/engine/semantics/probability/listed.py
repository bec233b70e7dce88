"""The distribution of a variable whose facts list all its outcomes."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache

from ...functions import Distribution
from ...syntax.errors import FormulaError
from ...syntax.tree import Node
from ..scope import Scope
from ..terms import MINUS_ONE, add
from .laws import Law
from .polynomials import Expansion, value_of


def listed_law(weights: Mapping[Node, Node], scope: Scope) -> Law | None:
    """If the values are different whole numbers, and their probabilities plainly add up to 1."""
    with suppress(FormulaError):  # a probability may be written in others
        values = [value_of(scope.number(each)) for each in weights]
        arguments = tuple(map(scope.number, weights.values()))
        whole = {int(x): None for x in values if x is not None and x.denominator == 1}
        rest = add(*arguments, MINUS_ONE)
        if len(whole) == len(values) and not Expansion(rest.free).coefficients(rest):
            return Law(_record(tuple(whole)), arguments)
    return None


@lru_cache(maxsize=256)
def _record(values: tuple[int, ...]) -> Distribution:
    weights = {f"w{n}": value for n, value in enumerate(values)}
    return Distribution(
        f"Listed({', '.join(weights)})",
        ranges=tuple(f"{weight} >= 0" for weight in weights),
        support=(str(min(values)), str(max(values))),
        density=" + ".join(f"{w}*indicator(x = {value})" for w, value in weights.items()),
        is_discrete=True,
        moment=lambda k: " + ".join(f"{w}*({value**k})" for w, value in weights.items()),
    )
