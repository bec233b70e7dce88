"""Why a term has no value, or no normal form as yet."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..semantics.terms import Head, Term
from .signs import NEGATIVE, NIL, POSITIVE, Signs

DIVISION_BY_ZERO = "division by 0"
BAD_LOG = "the log of 0 or less"
BAD_ROOT = "a fractional power of a negative number"
BAD_SUBSCRIPT = "a subscript out of range"
BAD_LIMITS = "the limits of a sum are not whole numbers"
NO_DERIVATIVE = "a derivative at a kink"
SINGULAR = "the inverse of a singular matrix"
BAD_EXPONENT = "a matrix power whose exponent is not a count"
TIE = "a tie for the greatest or least entry"
NO_ENTRIES = "a vector with no entries"
WITHOUT_VALUE = {
    Head.GAP: "no case applies",
    Head.KINK: NO_DERIVATIVE,
    Head.INFINITY: "`oo` is not a number",
}


class Obstacle(Exception):
    pass


class Undefined(Obstacle):
    """The term certainly has no value, at this point or anywhere in this case."""

    def __init__(self, reason: str) -> None:
        self.reason = reason


class Stuck(Obstacle):
    """Nothing can be told. The subject, if any, is a term whose sign would have helped."""

    def __init__(self, subject: Term | None = None) -> None:
        self.subject = subject


class Split(Obstacle):
    """The answer depends on which of these sets holds the subject's sign."""

    def __init__(self, subject: Term, parts: tuple[Signs, ...] = (POSITIVE, NIL, NEGATIVE)) -> None:
        self.subject = subject
        self.parts = parts


class Impossible(Exception):
    """The assumptions of a case contradict each other."""


@contextmanager
def inconclusive(*errors: type[Exception]) -> Iterator[None]:
    """For a side calculation, where these errors say nothing about the term that was asked for."""
    try:
        yield
    except errors:
        raise Stuck from None
