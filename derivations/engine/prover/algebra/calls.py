"""The normal form of a primitive's call, by its record's parity, values and recurrence."""

import math

from ...functions import Function
from ...functions.rounding import FLOOR
from ...functions.special import GAMMA
from ...functions.trigonometry import COS, SIN
from ...semantics import builtins
from ..signs import POSITIVE
from .atoms import called, inverse
from .case import Case
from .factors import cancelled
from .floors import floor
from .poly import Poly, constant
from .waves import wave

MAX_FACTORIAL = 5000
MAX_STEPS = 100  # of a recurrence
MAX_STEPS_TO_POSITIVE = 4


def call(case: Case, function: Function, argument: Poly) -> Poly:
    """The argument must lie in the function's domain."""
    argument = cancelled(argument)
    if function is FLOOR:
        return floor(case, argument)
    if function in (SIN, COS):
        return wave(case, function, argument)
    if function is GAMMA and (n := argument.number or 0) in range(1, MAX_FACTORIAL):
        return constant(math.factorial(int(n) - 1))
    if function.parity and argument.primitive[0] < 0:
        return call(case, function, -argument) * function.parity
    if function.recurrence:
        return _stepped(case, function, argument)
    return called(case, function, argument)


def _stepped(case: Case, function: Function, argument: Poly) -> Poly:
    """Calls whose arguments differ by a whole number are all written in one of them."""
    assert function.recurrence
    place = _anchor(case, argument)
    value, steps = called(case, function, place), (argument - place).number or 0
    for step in range(int(steps)) if steps > 0 else range(-1, int(steps) - 1, -1):
        x = (place + step).term
        a, b = (case.known(builtins.at(function, text, x)) for text in function.recurrence)
        value = value * a + b if steps > 0 else (value - b) * inverse(a)
    return value


def _anchor(case: Case, argument: Poly) -> Poly:
    """The first positive number from the argument's variable part up, or else the argument."""
    offset = math.floor(argument.coefficients.get((), 0))
    near = (offset + MAX_STEPS) % (2 * MAX_STEPS) - MAX_STEPS
    for step in range(-near, max(-near, 0) + MAX_STEPS_TO_POSITIVE):
        if case.has(argument + step, POSITIVE):
            return argument + step
    return argument
