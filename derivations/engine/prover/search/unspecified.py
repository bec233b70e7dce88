"""The concrete functions that are tried in the place of `f in functions`."""

from ...semantics import terms
from ...semantics.terms import ARGUMENT, ONE, ZERO, Term, add, mul
from ..evaluator import Assigned

_SQUARE, _CUBE = (terms.power(ARGUMENT, terms.number(n)) for n in (2, 3))
_NOUGHT = mul(ZERO, ARGUMENT)  # a function mentions its argument, which tells it from a number
_SINE, _EXPONENTIAL = terms.call("sin", ARGUMENT), terms.exp(ARGUMENT)

SIMPLE_FUNCTIONS = (
    *(ARGUMENT, _SQUARE, _CUBE, add(ARGUMENT, ONE), terms.negative(ARGUMENT), _EXPONENTIAL),
    *(add(_NOUGHT, ONE), _NOUGHT, terms.negative(_SQUARE), mul(terms.number(2), ARGUMENT), _SINE),
)
# No derivative of these vanishes, and they have no symmetry.
GENERIC_FUNCTIONS = (
    add(_SQUARE, _SINE, ONE),
    add(_CUBE, terms.call("cos", ARGUMENT), ARGUMENT),
    add(ARGUMENT, terms.exp(terms.negative(_SQUARE))),
)


def is_function(value: Assigned) -> bool:
    return isinstance(value, Term) and ARGUMENT.name in value.free
