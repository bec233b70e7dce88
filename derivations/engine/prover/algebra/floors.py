"""The floor: its normal form, and its bounds. Ceilings and remainders are written in it."""

import math
from collections.abc import Iterator
from contextlib import suppress

from ...functions.rounding import FLOOR
from ...semantics import terms
from ..evaluator import Evaluator
from ..obstacles import Obstacle
from ..signs import NEGATIVE, NIL, NONNEGATIVE, POSITIVE
from .atoms import called, inverse
from .case import Bound, Case
from .factors import cleared, factored
from .poly import ONE, ZERO, Poly, constant, product, total

MAX_BANDS = 32


def floor(case: Case, argument: Poly) -> Poly:
    whole, rest = _parted(case, argument)
    if (band := band_of(case, rest, ONE)) is not None:
        return whole + band
    mirrored_whole, mirrored_rest = _parted(case, -argument)
    mirrored = mirrored_whole + called(case, FLOOR, mirrored_rest)
    if case.plain_signs(cleared(argument + mirrored)[0]) == NIL:
        return -mirrored  # a fact says that the argument is whole
    return whole + called(case, FLOOR, rest)


def _parted(case: Case, argument: Poly) -> tuple[Poly, Poly]:
    """A whole part that may leave the floor, and the rest."""
    whole = total(
        Poly({powers: 1}) * math.floor(coefficient)
        for powers, coefficient in argument.coefficients.items()
        if case.is_whole(Poly({powers: 1}))
    )
    return whole, argument - whole


def band_of(case: Case, value: Poly, width: Poly) -> int | None:
    """The m such that m*width <= value < (m + 1)*width throughout, for a positive width."""
    if not value.free:
        with suppress(Obstacle):
            ratio = terms.divide(value.term, width.term)
            return Evaluator({}).whole(terms.call(FLOOR.name, ratio), "")
        return None
    rising = case.has(value, NONNEGATIVE)
    for band in range(MAX_BANDS) if rising else range(-1, -MAX_BANDS, -1):
        is_above = case.has(value - width * band, NONNEGATIVE)
        is_below = case.has(value - width * (band + 1), NEGATIVE)
        if is_above and is_below:
            return band
        if not (is_above if rising else is_below):
            break
    return None


def floor_bounds(case: Case, argument: Poly) -> Iterator[Bound]:
    for level in (ONE, ZERO):
        if case.has(argument - level, NONNEGATIVE):
            yield Bound(1, level)
            break
    if case.has(argument, NEGATIVE):
        yield Bound(-1, -ONE)
    yield Bound(-1, argument)
    if divisor := denominator(case, argument):
        yield Bound(1, argument - 1 + inverse(divisor))
    else:
        yield Bound(1, argument - 1, is_strict=True)


def denominator(case: Case, value: Poly) -> Poly | None:
    """A positive whole d that makes d*value whole."""
    parts = factored(value, thorough=False)
    if any(e.denominator > 1 or not case.is_whole(f) for f, e in parts.factors.items()):
        return None
    below = (factor ** -int(e) for factor, e in parts.factors.items() if e < 0)
    divisor = product([constant(parts.scale.denominator), *below])
    return next((d for d in (divisor, -divisor) if case.has(d, POSITIVE)), None)
