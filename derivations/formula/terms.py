"""What a formula means: definitions unfolded, derivatives taken, every bound name distinct.

Unlike a SymPy expression a term is never simplified, so `x/x` still divides by `x`.

head       parts
---------  -----------------------------------------------------------------------------------
number     none; `value` is a Fraction
variable   none; `name` is the user's, or holds a `'` if it is bound
entry      subscripts; `name` is the vector's
pi, oo     none
add, mul   any number of terms
power      base, exponent; a quotient is a power of -1
exp, log, abs   the argument
max, min   two terms
sum, product, integral   body, bound variable, lower limit, upper limit
limit      body, bound variable, point; `name` is the side: "+", "-" or ""
test       u; 1 if u has one of the signs in `name` ("+", "0", "-"), else 0
choice     test, value if it holds, value otherwise; only the chosen value need be defined.
           If `name` is PATCH, the two values agree wherever the second is defined
guard      value, then terms that must be defined as well
within     subscript, first, last; the subscript, if it is whole and in that range
slope      function, it nudged (or 0), its derivative away from kinks, from the right, from the left
nudged     body, bound variable; a function after a step of that size, for when the rules fail
gap        none; undefined, as a Piecewise is where no case holds
kink       none; undefined, as a derivative is where its function jumps
unknown    none; a value that cannot be told
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from itertools import count

from .errors import FormulaError

MAX_SIZE = 50_000
MAX_HEIGHT = 100
BINDERS = ("sum", "product", "integral", "limit", "nudged")
PATCH = "patch"
# The signs of `left - right` for which each relation holds.
SIGNS_OF = {"=": "0", "!=": "+-", "<": "-", "<=": "0-", ">": "+", ">=": "+0"}

Rational = Fraction | int

_serial = count()


class TooLarge(FormulaError):
    """A term past the limits of size or height."""


class Term(str):
    """A term is its own spelling, so that hashing, comparing and sorting run at native speed."""

    __match_args__ = ("head", "parts")
    head: str
    parts: tuple[Term, ...]
    name: str
    free: frozenset[str]  # the names of its free variables and vectors
    heads: frozenset[str]  # every head that occurs in it
    size: int
    height: int
    value: Rational

    def __new__(cls, head: str, parts: tuple[Term, ...] = (), name: str = "") -> Term:
        size = 1 + sum(part.size for part in parts)
        height = 1 + max((part.height for part in parts), default=0)
        if size > MAX_SIZE or height > MAX_HEIGHT:
            raise TooLarge(
                "This formula is too large with its definitions and derivatives written out: "
                f"the limits are {MAX_SIZE} operations and a depth of {MAX_HEIGHT}."
            )
        term = super().__new__(cls, f"{head}:{name}({','.join(parts)})")
        term.head, term.parts, term.name, term.size, term.height = head, parts, name, size, height
        term.heads = frozenset([head]).union(*(part.heads for part in parts))
        if head in BINDERS:
            body, bound, *limits = parts
            term.free = (body.free - {bound.name}).union(*(limit.free for limit in limits))
        else:
            own = [name] if head in ("variable", "entry") else []
            term.free = frozenset(own).union(*(part.free for part in parts))
        return term

    def __getnewargs__(self) -> tuple[str, tuple[Term, ...], str]:  # type: ignore[override]
        return self.head, self.parts, self.name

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
        if self.head in ("add", "mul"):
            return add(*parts) if self.head == "add" else mul(*parts)
        return Term(self.head, parts, self.name) if parts else self


def number(value: Rational) -> Term:
    # Hexadecimal, as Python refuses to write very long integers in decimal.
    spelling = f"{value.numerator:x}" + (f"/{value.denominator:x}" if value.denominator > 1 else "")
    term = Term("number", name=spelling)
    term.value = value.numerator if value.denominator == 1 else value
    return term


ZERO, ONE, MINUS_ONE, HALF = number(0), number(1), number(-1), number(Fraction(1, 2))
PI, INFINITY = Term("pi"), Term("oo")
GAP, KINK, UNKNOWN = Term("gap"), Term("kink"), Term("unknown")


def variable(name: str) -> Term:
    return Term("variable", name=name)


def entry(name: str, *subscripts: Term) -> Term:
    return Term("entry", subscripts, name)


def fresh(name: str) -> Term:
    """A variable that occurs nowhere else. Later ones sort later, whatever came before."""
    return variable(f"{written(name)}'{next(_serial):012}")


def written(name: str) -> str:
    """The name that the user gave to a bound variable."""
    return name.partition("'")[0]


def add(*terms: Term) -> Term:
    parts = tuple(part for term in terms for part in _spread(term, "add") if part != ZERO)
    return Term("add", parts) if len(parts) > 1 else parts[0] if parts else ZERO


def mul(*terms: Term) -> Term:
    parts = tuple(part for term in terms for part in _spread(term, "mul") if part != ONE)
    return Term("mul", parts) if len(parts) > 1 else parts[0] if parts else ONE


def _spread(term: Term, head: str) -> tuple[Term, ...]:
    return term.parts if term.head == head else (term,)


def negative(term: Term) -> Term:
    return number(-term.value) if term.head == "number" else mul(MINUS_ONE, term)


def subtract(left: Term, right: Term) -> Term:
    return add(left, negative(right))


def power(base: Term, exponent: Term) -> Term:
    if exponent == MINUS_ONE and base.head == "number" and base.value:
        return number(1 / Fraction(base.value))
    return base if exponent == ONE else Term("power", (base, exponent))


def divide(top: Term, bottom: Term) -> Term:
    inverse = power(bottom, MINUS_ONE)
    if top.head == inverse.head == "number":
        return number(top.value * inverse.value)
    return mul(top, inverse)


def exp(argument: Term) -> Term:
    return Term("exp", (argument,))


def log(argument: Term) -> Term:
    return Term("log", (argument,))


def absolute(argument: Term) -> Term:
    return Term("abs", (argument,))


def test(subject: Term, signs: str) -> Term:
    return Term("test", (subject,), signs)


def delta(left: Term, right: Term) -> Term:
    return test(subtract(left, right), "0")


def choice(condition: Term, value: Term, otherwise: Term) -> Term:
    return Term("choice", (condition, value, otherwise))


def patched(usual: Term, condition: Term, patch: Term) -> Term:
    """A formula, and what it comes to in a case where it may be undefined as written."""
    return Term("choice", (condition, patch, usual), PATCH)


def guard(value: Term, *needed: Term) -> Term:
    doubtful = [term for term in needed if term.head not in ("number", "variable")]
    return Term("guard", (value, *doubtful)) if doubtful else value


def substitute(term: Term, values: Mapping[str, Term | Callable[..., Term]]) -> Term:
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
            body = substitute(body, {**values, bound.name: renamed})
            return term.over((body, renamed, *map(visit, limits)))
        parts = tuple(map(visit, term.parts))
        if term.head in ("variable", "entry") and term.name in values:
            value = values[term.name]
            return value if isinstance(value, Term) else value(*parts)
        return term.over(parts)

    return visit(term)


def infinite_sign(term: Term) -> int:
    """1 for `oo`, -1 for `-oo`, else 0."""
    return {INFINITY: 1, negative(INFINITY): -1}.get(term, 0) if "oo" in term.heads else 0
