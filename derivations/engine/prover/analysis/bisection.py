"""The sign of a function of one variable on a closed interval, by halving it again and again."""

from contextlib import suppress
from fractions import Fraction

from ...semantics.slopes import derivative
from ...semantics.terms import Rational, Term
from ..evaluator import Evaluator
from ..intervals import Arithmetic, Real, signs_of
from ..obstacles import Obstacle
from ..signs import NIL, Signs

DIGITS = 15
MAX_PIECES = 1000


def has_signs_between(
    function: Term, x: Term, low: Rational, high: Rational, wanted: Signs
) -> bool:
    slope = derivative(function, x)
    numbers = Arithmetic(DIGITS)

    def at(term: Term, value: Real) -> Real:
        return Evaluator({x.name: value}, DIGITS)(term)

    # A claim that is tight is out of reach, and is most often so at one of these.
    for point in (low, high, 0, Fraction(1, 2), 1):
        if low <= point <= high and not signs_of(at(function, point)) <= wanted - NIL:
            return False
    pieces = [(low, high)]
    for _ in range(MAX_PIECES):
        if not pieces:
            return True
        low, high = pieces.pop(0)
        middle, whole = Fraction(low + high, 2), numbers.hull(low, high)
        with suppress(Obstacle):
            if signs_of(at(function, whole)) <= wanted:
                continue
            if not signs_of(value := at(function, middle)) <= wanted:
                return False
            # The mean value theorem gives a bound that is much closer on a short piece.
            change = numbers.multiply(at(slope, whole), numbers.subtract(whole, middle))
            if signs_of(numbers.add(value, change)) <= wanted:
                continue
        pieces += [(low, middle), (middle, high)]
    return False
