"""What a formula means: definitions unfolded, derivatives taken, every bound name distinct.

Unlike a SymPy expression a term is never simplified, so `x/x` still divides by `x`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from enum import Enum, auto
from fractions import Fraction
from functools import lru_cache
from itertools import count

from ..functions import FUNCTIONS, Function
from ..syntax.errors import FormulaError
from ..syntax.operators import SIGNS_OF

MAX_SIZE = 50_000
MAX_HEIGHT = 100


class Head(Enum):
    """What a term is. The comments list its parts."""

    NUMBER = auto()  # `value` is a Fraction
    VARIABLE = auto()  # `name` is the user's, or holds a `'` if it is bound
    ENTRY = auto()  # subscripts; `name` is the vector's
    PI = auto()
    INFINITY = auto()
    ADD = auto()  # any number of terms
    MUL = auto()
    POWER = auto()  # base, exponent; a quotient is a power of -1

    # Functions. Those whose laws the algebra knows have a head to themselves.
    CALL = auto()  # the argument; `name` is the function's
    EXP = auto()
    LOG = auto()
    ABS = auto()
    MAX = auto()  # two terms
    MIN = auto()

    SUM = auto()  # body, bound variable, lower limit, upper limit
    PRODUCT = auto()
    INTEGRAL = auto()
    LIMIT = auto()  # body, bound variable, point; `name` is the side: "+", "-" or ""

    UNSPECIFIED = auto()  # argument, order of the derivative; `name` is any smooth function's

    # An array is no number, and stands only under the five heads after it.
    ARRAY = auto()  # entry, bound variable, first, last; a matrix is an array of its rows
    DET = auto()  # array
    INVERSE = auto()  # array, row, column
    MATRIX_POWER = auto()  # array, whole exponent from 0 up, row, column
    GREATEST = auto()  # array
    PLACE = auto()  # array; the subscript of the greatest entry, undefined at a tie

    # Body, bound variable, its sizes if it is a vector. The body is `oo` outside the range.
    # `name` is "whole", a kind of vector, or "".
    MINIMUM = auto()
    MINIMISER = auto()  # the same, then a subscript for each size

    # See recurrences.py. Its direction, then the first place and the body of each sequence.
    RECURRENCE = auto()  # `name` lists what it binds: a place, and the sequences
    TERM = auto()  # recurrence, place, subscripts; `name` is the sequence's

    TEST = auto()  # u; 1 if u has one of the signs in `name` ("+", "0", "-"), else 0
    # Test, value if it holds, value otherwise. Only the chosen value need be defined.
    # If `name` is PATCH, the two values agree wherever the second is defined.
    CHOICE = auto()
    GUARD = auto()  # value, then terms that must be defined as well
    WITHIN = auto()  # subscript, first, last; the subscript, if it is whole and in that range
    # Function, it nudged (or 0), its derivative away from kinks, from the right, from the left.
    SLOPE = auto()
    NUDGED = auto()  # body, bound variable; a function after a step, for when the rules fail

    GAP = auto()  # undefined, as a Piecewise is where no case holds
    KINK = auto()  # undefined, as a derivative is where its function jumps
    UNKNOWN = auto()  # a value that cannot be told

    __hash__ = object.__hash__  # Enum's own is written in Python, and terms hash heads all the time


OPTIMA = (Head.MINIMUM, Head.MINIMISER)
BINDERS = frozenset(
    {Head.SUM, Head.PRODUCT, Head.INTEGRAL, Head.LIMIT, Head.NUDGED, Head.ARRAY, *OPTIMA}
)
NAMED = (Head.VARIABLE, Head.ENTRY, Head.UNSPECIFIED)
PATCH = "patch"
HEAD_OF = {"exp": Head.EXP, "log": Head.LOG, "Abs": Head.ABS, "Max": Head.MAX, "Min": Head.MIN}
_FUNCTION_OF = {head: FUNCTIONS[name] for name, head in HEAD_OF.items()}

Rational = Fraction | int
Substitute = Callable[..., "Term"]  # the value of a vector at some subscripts

_serial = count()


class TooLarge(FormulaError):
    """A term past the limits of size or height."""


class Term(str):
    """A term is its own spelling, so that hashing, comparing and sorting run at native speed."""

    __match_args__ = ("head", "parts")
    head: Head
    parts: tuple[Term, ...]
    name: str
    free: frozenset[str]  # the names of its free variables, vectors and functions
    heads: frozenset[Head]  # every head that occurs in it
    size: int
    height: int
    value: Rational

    def __new__(cls, head: Head, parts: tuple[Term, ...] = (), name: str = "") -> Term:
        size = 1 + sum(part.size for part in parts)
        height = 1 + max((part.height for part in parts), default=0)
        if size > MAX_SIZE or height > MAX_HEIGHT:
            raise TooLarge(
                "This formula is too large with its definitions and derivatives written out: "
                f"the limits are {MAX_SIZE} operations and a depth of {MAX_HEIGHT}."
            )
        term = super().__new__(cls, f"{head._name_}:{name}({','.join(parts)})")
        term.head, term.parts, term.name, term.size, term.height = head, parts, name, size, height
        term.heads = frozenset([head]).union(*(part.heads for part in parts))
        if head in BINDERS:
            body, bound, *limits = parts
            term.free = (body.free - {bound.name}).union(*(limit.free for limit in limits))
        else:
            own = [name] if head in NAMED else []
            term.free = frozenset(own).union(*(part.free for part in parts))
            if head is Head.RECURRENCE:
                term.free -= frozenset(name.split())
        return term

    def __getnewargs__(self) -> tuple[Head, tuple[Term, ...], str]:  # type: ignore[override]
        return self.head, self.parts, self.name

    @property
    def function(self) -> Function | None:
        """The record of the primitive function that it applies, if it does."""
        return FUNCTIONS[self.name] if self.head is Head.CALL else _FUNCTION_OF.get(self.head)

    def walk(self) -> Iterator[Term]:
        """Each distinct subterm once, parents first."""
        seen, waiting = set(), [self]
        while waiting:
            term = waiting.pop()
            if term not in seen:
                seen.add(term)
                yield term
                waiting.extend(reversed(term.parts))

    def over(self, parts: tuple[Term, ...]) -> Term:
        """The same operation on other parts."""
        if self.head in (Head.ADD, Head.MUL):
            return add(*parts) if self.head == Head.ADD else mul(*parts)
        return Term(self.head, parts, self.name) if parts else self


@lru_cache(maxsize=1024, typed=True)  # a few coefficients and exponents make up most
def number(value: Rational) -> Term:
    # Hexadecimal, as Python refuses to write very long integers in decimal.
    spelling = f"{value.numerator:x}" + (f"/{value.denominator:x}" if value.denominator > 1 else "")
    term = Term(Head.NUMBER, name=spelling)
    term.value = value.numerator if value.denominator == 1 else value
    return term


ZERO, ONE, MINUS_ONE, HALF = number(0), number(1), number(-1), number(Fraction(1, 2))
PI, INFINITY = Term(Head.PI), Term(Head.INFINITY)
CONSTANTS = {"pi": PI, "oo": INFINITY}
GAP, KINK, UNKNOWN = Term(Head.GAP), Term(Head.KINK), Term(Head.UNKNOWN)


def variable(name: str) -> Term:
    return Term(Head.VARIABLE, name=name)


def entry(name: str, *subscripts: Term) -> Term:
    return Term(Head.ENTRY, subscripts, name)


def called(name: str) -> Substitute:
    """What renames a variable or a vector, in `substitute`."""
    return lambda *subscripts: entry(name, *subscripts) if subscripts else variable(name)


ARGUMENT = variable("'x")  # of a function that is given as a term


def fresh(name: str) -> Term:
    """A variable that occurs nowhere else. Later ones sort later, whatever came before."""
    return variable(f"{written(name)}'{next(_serial):012}")


def written(name: str) -> str:
    """The name that the user gave to a bound variable."""
    return name.partition("'")[0]


def add(*terms: Term) -> Term:
    parts = tuple(part for term in terms for part in _spread(term, Head.ADD) if part != ZERO)
    return Term(Head.ADD, parts) if len(parts) > 1 else parts[0] if parts else ZERO


def mul(*terms: Term) -> Term:
    parts = tuple(part for term in terms for part in _spread(term, Head.MUL) if part != ONE)
    return Term(Head.MUL, parts) if len(parts) > 1 else parts[0] if parts else ONE


def _spread(term: Term, head: Head) -> tuple[Term, ...]:
    return term.parts if term.head == head else (term,)


def negative(term: Term) -> Term:
    return number(-term.value) if term.head == Head.NUMBER else mul(MINUS_ONE, term)


def subtract(left: Term, right: Term) -> Term:
    return add(left, negative(right))


def power(base: Term, exponent: Term) -> Term:
    if exponent == MINUS_ONE and base.head == Head.NUMBER and base.value:
        return number(1 / Fraction(base.value))
    return base if exponent == ONE else Term(Head.POWER, (base, exponent))


def divide(top: Term, bottom: Term) -> Term:
    inverse = power(bottom, MINUS_ONE)
    if top.head == inverse.head == Head.NUMBER:
        return number(top.value * inverse.value)
    return mul(top, inverse)


def call(function: str, *arguments: Term) -> Term:
    """A primitive function at its arguments."""
    if function == "delta":
        return delta(*arguments)
    if len(arguments) > 2:
        arguments = arguments[0], call(function, *arguments[1:])
    if function in HEAD_OF:
        return Term(HEAD_OF[function], arguments)
    return Term(Head.CALL, arguments, function)


def exp(argument: Term) -> Term:
    return Term(Head.EXP, (argument,))


def log(argument: Term) -> Term:
    return Term(Head.LOG, (argument,))


def absolute(argument: Term) -> Term:
    return Term(Head.ABS, (argument,))


def test(subject: Term, signs: str) -> Term:
    return Term(Head.TEST, (subject,), signs)


def compared(left: Term, relation: str, right: Term) -> Term:
    return test(subtract(left, right), SIGNS_OF[relation])


def comparisons(sides: list[Term], operators: tuple[str, ...]) -> list[Term]:
    """A test for each link of a chain such as `0 < p <= 1`."""
    links = zip(sides, operators, sides[1:], strict=False)
    return [compared(*link) for link in links]


def delta(left: Term, right: Term) -> Term:
    return compared(left, "=", right)


def choice(condition: Term, value: Term, otherwise: Term) -> Term:
    return Term(Head.CHOICE, (condition, value, otherwise))


def patched(usual: Term, condition: Term, patch: Term) -> Term:
    """A formula, and what it comes to in a case where it may be undefined as written."""
    return Term(Head.CHOICE, (condition, patch, usual), PATCH)


def guard(value: Term, *needed: Term) -> Term:
    doubtful = [term for term in needed if term.head not in (Head.NUMBER, Head.VARIABLE)]
    return Term(Head.GUARD, (value, *doubtful)) if doubtful else value


def substitute(term: Term, values: Mapping[str, Term | Substitute]) -> Term:
    """Put values for variables, and functions of the subscripts for vectors, capturing nothing."""
    done: dict[Term, Term] = {}

    def visit(term: Term) -> Term:
        if term.free.isdisjoint(values):
            return term
        if term not in done:
            done[term] = rebuilt(term)
        return done[term]

    def rebuilt(term: Term) -> Term:
        if term.head in BINDERS:
            body, bound, *limits = term.parts
            renamed = fresh(bound.name)
            body = substitute(body, {**values, bound.name: called(renamed.name)})
            return term.over((body, renamed, *map(visit, limits)))
        if term.head is Head.RECURRENCE:
            outer = {name: values[name] for name in term.free & values.keys()}
            return term.over(tuple(substitute(part, outer) for part in term.parts))
        parts = tuple(map(visit, term.parts))
        if term.head in NAMED and term.name in values:
            value = values[term.name]
            return value if isinstance(value, Term) else value(*parts)
        return term.over(parts)

    return visit(term)


def replaced(term: Term, old: Term, new: Term) -> Term:
    """With a part replaced wherever it stands. Nothing is renamed."""
    if term == old:
        return new
    if old not in term:  # as a piece of its spelling
        return term
    return term.over(tuple(replaced(part, old, new) for part in term.parts))


def infinite_sign(term: Term) -> int:
    """1 for `oo`, -1 for `-oo`, else 0."""
    return {INFINITY: 1, negative(INFINITY): -1}.get(term, 0) if Head.INFINITY in term.heads else 0
