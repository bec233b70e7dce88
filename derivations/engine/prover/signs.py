"""Sets of signs, and their arithmetic."""

from collections.abc import Iterable
from functools import cache, reduce

from ..semantics.terms import Rational

Signs = frozenset[int]

POSITIVE, NIL, NEGATIVE = Signs({1}), Signs({0}), Signs({-1})
NONNEGATIVE, NONPOSITIVE, NONZERO = POSITIVE | NIL, NEGATIVE | NIL, POSITIVE | NEGATIVE
ANY = NONZERO | NIL


def sign_of(value: Rational) -> int:
    return (value > 0) - (value < 0)


@cache
def spelt(text: str) -> Signs:
    """The signs in a test's name, such as "+0"."""
    return Signs("-0+".index(sign) - 1 for sign in text)


@cache
def times(a: Signs, b: Signs) -> Signs:
    return Signs(x * y for x in a for y in b)


@cache
def plus(a: Signs, b: Signs) -> Signs:
    return ANY if -1 in times(a, b) else Signs(x or y for x in a for y in b)


def scaled(signs: Signs, factor: Rational) -> Signs:
    return signs if factor > 0 else times(signs, NEGATIVE if factor else NIL)


def raised(signs: Signs, exponent: Rational) -> Signs:
    """The signs of a power that is known to be defined."""
    if exponent == 0:
        return POSITIVE
    if exponent < 0:
        signs -= NIL
    if exponent.denominator > 1:
        return signs - NEGATIVE
    return signs if exponent % 2 else Signs(map(abs, signs))


def of_product(factors: Iterable[Signs]) -> Signs:
    return reduce(times, factors, POSITIVE)


def of_sum(addends: Iterable[Signs]) -> Signs:
    total = NIL
    for addend in addends:
        if (total := plus(total, addend)) == ANY:
            break
    return total


def is_strict(signs: Signs) -> bool:
    return signs in (POSITIVE, NEGATIVE)


def is_one_sided(signs: Signs) -> bool:
    return not signs >= NONZERO
