"""The value of a formula whose names are all fixed: exact, or rounded."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

from ..semantics.given import Given
from ..semantics.terms import Rational, Term, TooLarge, comparisons
from ..syntax.decimals import decimal_text, rounded_units
from ..syntax.errors import FormulaError
from ..syntax.source import to_text
from ..syntax.tree import Negation, Node, Number, Relation, number
from . import checker, obstacles
from .algebra.closed_form import tree_of
from .algebra.factors import cancelled
from .budget import allowance
from .claims import MAX_DIGITS, read_side
from .evaluator import Evaluator
from .intervals import Arithmetic, Interval, Real
from .search.enclosures import Estimator
from .search.trials import exactly, meets

Rounding = Callable[[Fraction, int], str]

_meaning = lru_cache(maxsize=4096)(read_side)


class Undefined(FormulaError):
    """The formula has no value, as 0/0 has none."""


def exact(formula: Node, given: Given) -> Node:
    """The value in its simplest closed form: `4/5`, `2*log(2) - 3*log(3)/4`."""
    term = _closed(formula, given)
    with _evaluating(formula):
        with suppress(obstacles.Stuck):
            if not isinstance(value := Evaluator({})(term), Interval):
                return number(value)
        return tree_of(exactly(term, {})[1])


def rounded(formula: Node, given: Given, decimals: int, write: Rounding = decimal_text) -> Node:
    """The value as `write` rounds it: every digit is certain."""
    term = _closed(formula, given)
    with _evaluating(formula):
        vanishes = False
        for value in _enclosures(term):
            ends = (value.low, value.high) if isinstance(value, Interval) else (value,)
            low, high = _fraction(ends[0]), _fraction(ends[-1])
            if (text := write(low, decimals)) == write(high, decimals):
                return signed_number(text)
            vanishes = low <= 0 <= high and not rounded_units(max(-low, high), decimals)
        if vanishes:  # a value that cannot be told from 0 has no significant digits to keep
            return signed_number(write(Fraction(0), decimals))
        raise obstacles.Stuck


def signed_number(text: str) -> Node:
    size = Number(text.removeprefix("-"))
    return Negation(size) if text.startswith("-") else size


def fingerprint(formula: Node, given: Given, values: Mapping[str, Node]) -> str | None:
    """The leading digits at these values, to compare many quickly. None if it is no number."""
    with suppress(FormulaError, obstacles.Obstacle), allowance(checker.PROOF_WORK):
        term = _meaning(formula, given)
        point = {name: _meaning(value, given) for name, value in values.items()}
        if not term.free - point.keys() and not any(each.free for each in point.values()):
            value = Arithmetic(20).enclosed(Evaluator(point, digits=20)(term))
            return "0" if value.low <= 0 <= value.high else f"{value.high:.11e}"
    return None


def holds(relation: Node, given: Given) -> bool:
    """False also where a side is undefined."""
    if not isinstance(relation, Relation) or "~=" in relation.operators:
        raise FormulaError("A condition compares values, as in `a < b`.", relation.place)
    sides = [_closed(side, given) for side in relation.operands]
    with allowance(checker.PROOF_WORK, checker.SECONDS):
        return meets(comparisons(sides, relation.operators), {})
    return False


def _closed(formula: Node, given: Given) -> Term:
    term = read_side(formula, given)
    if term.free:
        names = ", ".join(f"`{name}`" for name in sorted(term.free))
        message = f"`{to_text(formula)}` is not a number, as it depends on {names}."
        raise FormulaError(message, formula.place)
    return term


@contextmanager
def _evaluating(formula: Node) -> Iterator[None]:
    with allowance(checker.PROOF_WORK, checker.SECONDS), suppress(obstacles.Stuck):
        try:
            yield
        except obstacles.Undefined as undefined:
            reason = f"`{to_text(formula)}` is undefined: {undefined.reason}."
            raise Undefined(reason, formula.place) from None
        return
    raise FormulaError(f"The value of `{to_text(formula)}` could not be found.", formula.place)


def _enclosures(term: Term) -> Iterator[Real]:
    """Ever better values; algebra settles a value that lies exactly on a half."""
    with suppress(obstacles.Stuck):
        yield Evaluator({})(term)
    with suppress(obstacles.Stuck):
        yield Evaluator({}, digits=500)(cancelled(exactly(term, {})[1]).term)
    yield Estimator({})(term)


def _fraction(value: Rational | Decimal) -> Fraction:
    if isinstance(value, Decimal) and value and abs(value.adjusted()) > MAX_DIGITS:
        raise TooLarge(f"This value has more than {MAX_DIGITS} digits, the limit.")
    return Fraction(value)
