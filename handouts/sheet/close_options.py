"""Options that a draw has left so close that the choice between them is one of rounding."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import combinations

from derivations.engine import literal, names_in, places, to_text

from ..errors import Fault, Location
from .scope import Quantity, Scope

Pair = tuple[Quantity, Quantity]

_MESSAGE = (
    "Two options of this problem differ only in their last digit, so a student who rounds along "
    "the way may choose the wrong one. Keep them apart with a condition in the `draw` block."
)


def close_pairs(options: Sequence[Quantity], scope: Scope) -> Iterator[Pair]:
    """Typed numbers are as the author meant them, so one of a pair must be computed."""
    decimals = [each for each in options if scope.is_drawn and _printed(each) is not None]
    for pair in combinations(decimals, 2):
        one, other = pair
        is_computed = names_in(one.meant) or names_in(other.meant)
        is_a_choice = one.unit == other.unit and not (one.is_right and other.is_right)
        if is_computed and is_a_choice and _are_close(pair, scope):
            yield pair


def warning_of(pair: Pair, problem: Location) -> Fault:
    one, other = (f"{to_text(each.shown)} on line {each.location.line}" for each in pair)
    return Fault(problem, _MESSAGE, example=f"{one}, and {other}")


def _printed(option: Quantity) -> Decimal | None:
    """None for a fraction, a matrix or a formula."""
    if literal(option.shown) is None or "/" in (text := to_text(option.shown)):
        return None
    return Decimal(text)


def _are_close(pair: Pair, scope: Scope) -> bool:
    """As 0.731 is to 0.736, or 0.73 to 0.74. Short exact values, as 12.1 and 12.2, are not."""
    numbers = [_printed(each) or Decimal(0) for each in pair]
    decimals = max(map(places, numbers))
    low, high = sorted(int(number.scaleb(decimals)) for number in numbers)
    digits = len(str(max(abs(low), abs(high))))
    share_the_rest = digits >= 3 and str(low)[:-1] == str(high)[:-1]
    if not (share_the_rest or (digits >= 2 and high - low == 1)):
        return False
    is_rounded = (literal(scope.fine_value(each.meant)) != literal(each.shown) for each in pair)
    return min(digits, decimals) >= 3 or any(is_rounded)
