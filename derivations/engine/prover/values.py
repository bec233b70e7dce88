"""The value of a formula whose names are all fixed, exact or rounded, as an author writes it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache, partial, reduce

from ..semantics.averages import is_unknown_mean
from ..semantics.given import Given
from ..semantics.meaning import scope_of
from ..semantics.shapes import Shapes
from ..semantics.space import average_in, is_about_chance
from ..semantics.statements import truth
from ..semantics.terms import Head, Rational, Term, TooLarge
from ..semantics.vectors import Vector
from ..syntax.decimals import decimal_text, places, rounded_units, to_decimals
from ..syntax.errors import FormulaError
from ..syntax.operators import subscripted
from ..syntax.source import to_text
from ..syntax.tree import (
    Binary,
    Call,
    Name,
    Negation,
    Node,
    Number,
    Statement,
    Transpose,
    Tuple,
    number,
)
from . import checker, obstacles
from .algebra.factors import cancelled, factored
from .algebra.poly import ZERO, Poly, bracket, inside_of
from .budget import allowance
from .claims import MAX_DIGITS, read_side, refuse_enormous_numbers
from .evaluator import Evaluator
from .intervals import Arithmetic, Interval, Real
from .search.enclosures import Estimator
from .search.trials import exactly, meets
from .settling import settled

Rounding = Callable[[Fraction, int], str]

MAX_ENTRIES_SHOWN = 100
_MAX_DECIMALS_SHOWN = 6
_MAX_ZEROS_SHOWN = 15

_meaning = lru_cache(maxsize=4096)(read_side)
_times = partial(reduce, partial(Binary, "*"))


class Undefined(FormulaError):
    """The formula has no value, as 0/0 has none."""


def exact(formula: Node, given: Given) -> Node:
    """The value in its simplest closed form: `4/5`, `2*log(2) - 3*log(3)/4`."""
    term = _closed(formula, given)
    with _evaluating(formula):
        with suppress(obstacles.Stuck):
            if not isinstance(value := Evaluator({})(term), Interval):
                return number(value)
        return _closed_form(exactly(term, {})[1])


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
    if not isinstance(relation, Statement) or "~=" in getattr(relation, "operators", ()):
        raise FormulaError("A condition compares values, as in `a < b`.", relation.place)
    scope = scope_of(given)
    test = settled(truth(relation, scope), scope)
    refuse_enormous_numbers(test, relation.place)
    _closed(relation, given, test)
    with allowance(checker.PROOF_WORK, checker.SECONDS):
        return meets([test], {})
    return False


@lru_cache(maxsize=4096)
def entries_of(formula: Node, given: Given) -> tuple[Node, ...]:
    """A formula for each entry of a vector, or each row of a matrix. A number has none."""
    if not Shapes(given).of(formula) or not isinstance(
        array := scope_of(given).value(formula), Vector
    ):
        return ()
    ends = array.spans[0]
    if not ends or any(end.free for end in ends):
        return ()
    first, last = (Evaluator({}).whole(end, obstacles.BAD_LIMITS) for end in ends)
    if last - first >= MAX_ENTRIES_SHOWN:
        raise FormulaError(f"At most {MAX_ENTRIES_SHOWN} entries are written out.", formula.place)
    return tuple(
        replace(subscripted(formula, number(n)), place=formula.place)
        for n in range(first, last + 1)
    )


def _closed(formula: Node, given: Given, term: Term | None = None) -> Term:
    term = term or read_side(formula, given)
    if any(map(is_unknown_mean, term.free)):
        message = f"The given lines do not settle the value of `{to_text(formula)}`."
        raise FormulaError(message, formula.place)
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


def literal(formula: Node) -> Fraction | None:
    """The value of a number written out, as `3`, `-0.25` or `1/3`."""
    match formula:
        case Number():
            return formula.value
        case Negation(operand) if (value := literal(operand)) is not None:
            return -value
        case Binary("/", Number() | Negation() as top, Number() as bottom) if bottom.value:
            value = literal(top)
            return None if value is None else value / bottom.value
    return None


def is_written_out(formula: Node) -> bool:
    """Whether it is a literal number or a vector or a matrix of them."""
    if isinstance(formula, Transpose) and isinstance(row := formula.operand, Tuple):
        return None not in map(literal, row.items)
    if isinstance(formula, Tuple):
        return all(map(is_written_out, formula.items))
    return literal(formula) is not None


def from_python(value: Fraction | float, decimals: int | None = None) -> Node:
    """A float stands for the decimal that it prints as."""
    if not isinstance(value, float):
        return number(value)
    if value == float("inf"):
        return Name("oo")
    typed = Decimal(repr(float(value) + 0))  # adding 0 drops the sign of -0.0
    if abs(typed.adjusted()) > _MAX_ZEROS_SHOWN:
        return signed_number(f"{typed:e}".replace("+", ""))
    return signed_number(f"{typed:f}" if decimals is None else f"{typed:.{decimals}f}")


def places_shown(value: float) -> int:
    """The decimals that it needs. One that is written with an exponent needs none."""
    typed = Decimal(repr(float(value))).normalize()
    return max(places(typed), 0) if typed.adjusted() >= -_MAX_ZEROS_SHOWN else 0


@lru_cache(maxsize=4096)
def value_of(formula: Node, given: Given, decimals: int | None, write: Rounding) -> Node:
    """Remembered, since a paper and its key, and often many papers, ask for the same values."""
    if decimals is not None:
        return rounded(formula, given, decimals, write)
    return _in_authors_style(exact(formula, given), formula, given)


def _in_authors_style(value: Node, formula: Node, given: Given) -> Node:
    """A fraction as a decimal, if it is a short one and was computed from decimals."""
    fraction = literal(value)
    if fraction is None or 10**_MAX_DECIMALS_SHOWN % fraction.denominator:
        return value
    if not any("." in digits for digits in _digits_used(formula, given, set())):
        return value
    return signed_number(f"{to_decimals(fraction, _MAX_DECIMALS_SHOWN):f}".rstrip("0").rstrip("."))


def _digits_used(formula: Node, given: Given, seen: set[str]) -> Iterator[str]:
    for node in formula.walk():
        name = getattr(node, "name", getattr(node, "function", ""))
        if isinstance(node, Number):
            yield node.digits
        elif average_in(node, given) and "P" not in seen:
            seen.add("P")
            for line in given.lines:
                if is_about_chance(line) or any(average_in(part, given) for part in line.walk()):
                    yield from _digits_used(line, given, seen)
        elif name in given.definitions and name not in seen:
            seen.add(name)
            yield from _digits_used(given.definitions[name].body, given, seen)
        elif name in given.sequences and name not in seen:
            seen.add(name)
            for line in given.sequences[name]:
                yield from _digits_used(line.body, given, seen)


def _closed_form(poly: Poly) -> Node:
    """A constant in normal form, written as a person would write it."""
    if poly.number is not None:
        return number(poly.number)
    denominators = (base for term in poly.coefficients for base, e in term if e < 0)
    if len(poly) > 1 and any(base.head == Head.GUARD for base in denominators):
        parts = factored(poly, thorough=False)
        powers = ((f.lone_atom or bracket(f), e) for f, e in parts.factors.items())
        return _quotient(powers, parts.scale)
    first, *others = sorted(poly.coefficients.items(), key=lambda item: (item[1] < 0, item[0]))
    result = _quotient(*first)
    for term, scale in others:
        result = Binary("-" if scale < 0 else "+", result, _quotient(term, max(scale, -scale)))
    return result


def _quotient(powers: Iterable[tuple[Term, Rational]], scale: Rational) -> Node:
    top: list[Node] = [number(abs(scale.numerator))] if abs(scale.numerator) != 1 else []
    bottom: list[Node] = [number(scale.denominator)] if scale.denominator != 1 else []
    exponent = ZERO
    for base, power in powers:
        if base.head == Head.EXP:
            exponent += inside_of(base) * power
        else:
            (top if power > 0 else bottom).append(_power(base, max(power, -power)))
    top = [*top, Call("exp", (_closed_form(exponent),))] if exponent else top or [Number("1")]
    if scale < 0:
        top[0] = Negation(top[0])
    return Binary("/", _times(top), _times(bottom)) if bottom else _times(top)


def _power(base: Term, exponent: Rational) -> Node:
    tree: Node
    if base.head == Head.PI:
        tree = Name("pi")
    elif base.function:
        tree = Call(base.function.name, (_closed_form(inside_of(base)),))
    elif base.head == Head.GUARD:
        tree = _closed_form(inside_of(base))
    else:
        raise obstacles.Stuck
    if exponent * 2 == 1:
        return Call("sqrt", (tree,))
    return tree if exponent == 1 else Binary("^", tree, number(exponent))
