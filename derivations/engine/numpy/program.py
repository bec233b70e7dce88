"""A term as a SymPy expression over arrays, and that as straight-line code, made by `lambdify`.

Users' names are replaced by numbered symbols.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from copy import copy
from functools import cache, cached_property, lru_cache, partial
from itertools import count
from math import prod
from typing import Any

import numpy as np
from sympy import Add, Function, Mul, Pow, Rational, S, Symbol, lambdify, ordered, sift
from sympy.printing.str import StrPrinter

from .. import functions
from ..semantics import builtins, deltas, terms
from ..semantics.given import Given
from ..semantics.terms import Head, Term, TooLarge
from ..semantics.vectors import Span
from ..syntax.errors import FormulaError
from . import error_bounds, primitives
from .error_bounds import Estimate
from .primitives import (
    UNDEFINED,
    Array,
    At,
    Choice,
    Delta,
    Either,
    Expr,
    Index,
    Product,
    Sign,
    mp,
    of_record,
)
from .rewrites import Stabiliser, add, exp, is_distribution, log, multiply, power
from .signature import Signature

MAX_CASES = 8
MAX_SLOT = 28  # NumPy broadcasts at most 32 axes

_OPERATIONS: dict[Head, Callable[..., Expr]] = {
    Head.ADD: add,
    Head.MUL: multiply,
    Head.POWER: power,
    Head.EXP: exp,
    Head.LOG: log,
    Head.ABS: primitives.Abs,
    Head.MAX: primitives.Max,
    Head.MIN: primitives.Min,
}

MAX_NUMBER_BITS = 10_000


class Translation:
    """The lowest slots hold the vectors' own axes, then come the result's, then the sums'."""

    def __init__(self, signature: Signature, axes: tuple[str, ...]) -> None:
        self.signature = signature
        self.values: dict[str, Expr] = dict(signature.symbols)
        self.first_sum_slot = signature.rank + len(axes)
        self.of = cache(self.translated)
        for slot, name in enumerate(reversed(axes), signature.rank):
            self.values[name] = Index(slot, *map(self.of, signature.indices[name]))
        self.spans: dict[Term, Span] = {  # of the indices in scope
            terms.variable(name): span for name, span in signature.indices.items()
        }
        self.distributions = {self.values[name] for name in signature.distributions}

    def by_cases(self, term: Term, cases: int = 1) -> Expr:
        """A label inside a logarithm or a power hides its form: take each value in turn."""
        for name, choices in self.signature.domain.choices.items():
            if cases * len(choices) <= MAX_CASES and _hides(term, name, choices):
                *others, result = (
                    self.by_cases(terms.substitute(term, {name: choice}), cases * len(choices))
                    for choice in choices
                )
                for choice, value in zip(choices, others, strict=False):
                    result = Choice(Delta(self.values[name], self.of(choice)), value, result)
                return result
        return self.of(term)

    def translated(self, term: Term) -> Expr:
        match term:
            case Term(Head.NUMBER):
                return Rational(term.value.numerator, term.value.denominator)
            case Term(Head.VARIABLE):
                return self.values[term.name]
            case Term(Head.ENTRY, subscripts):
                return self.entry(term.name, subscripts)
            case Term(Head.GUARD | Head.WITHIN, (value, *_)) | Term(Head.SLOPE, (_, _, value)):
                return self.of(value)
            case Term(Head.SLOPE, (_, _, away_from_kinks, right, left)):
                at_kink = terms.choice(terms.delta(right, left), right, terms.KINK)
                return Either(self.of(away_from_kinks), self.of(at_kink))
            case Term(Head.TEST, (subject,)):
                return _test(self.of(subject), term.name)
            case Term(Head.CHOICE, (test, patch, usual)) if term.name == terms.PATCH:
                return Either(self.of(usual), self.of(terms.choice(test, patch, terms.GAP)))
            case Term(Head.CHOICE, (test, value, otherwise)):
                if self.of(test).is_Number:
                    return self.of(value if self.of(test) else otherwise)
                return Choice(*map(self.of, term.parts))
            case Term(Head.MAX, (terms.ZERO, other) | (other, terms.ZERO)):
                return primitives.Relu(self.of(other))
            case Term(Head.CALL, (argument,), function=record) if record:
                value = Function(f"call_{term.name}")(self.of(argument))
                if not record.domain:
                    return value
                is_inside = self.of(builtins.at(record, record.domain, argument))
                return Choice(is_inside, value, UNDEFINED)
            case Term(Head.SUM | Head.PRODUCT):
                return self.repeated(term)
            case Term(Head.PI):
                return primitives.PI
            case Term(Head.GAP | Head.KINK | Head.UNKNOWN):
                return UNDEFINED
            case Term(Head.INTEGRAL | Head.LIMIT | Head.INFINITY):
                raise FormulaError(
                    "`Integral`, `Limit` and `oo` cannot be compiled. "
                    "Derive the closed form and compile that."
                )
        return _OPERATIONS[term.head](*map(self.of, term.parts))

    def entry(self, name: str, subscripts: tuple[Term, ...]) -> Expr:
        value, sizes = self.values[name], self.signature.vectors[name].sizes
        for slot, (size, subscript) in enumerate(zip(sizes[::-1], subscripts[::-1], strict=True)):
            value = At(value, Index(slot, 1, self.of(size)), self.of(subscript))
        return value

    def repeated(self, term: Term) -> Expr:
        body, bound, first, last = term.parts
        # Numbered from the inside out, so that equal sums are spelt alike wherever they stand.
        # The slot above is kept free, for a rule that nests a sum in another.
        slot = self.first_sum_slot + 2 * _nesting(body)
        if slot > MAX_SLOT:
            raise TooLarge("These sums are nested too deeply to compile.")
        index = Index(slot, self.of(first), self.of(last))
        inner = copy(self)
        inner.of = cache(inner.translated)
        inner.values = self.values | {bound.name: index}
        inner.spans = self.spans | {bound: (first, last)}
        if not (first.free | last.free) <= self.signature.sizes:
            # The index covers the widest range in the batch; each sum takes its own part of it.
            inside = terms.mul(terms.subtract(bound, first), terms.subtract(last, bound))
            empty = terms.ZERO if term.head == Head.SUM else terms.ONE
            body = terms.choice(terms.test(inside, "+0"), body, empty)
            body = terms.choice(terms.test(terms.subtract(last, first), "+0"), body, empty)
        if term.head == Head.PRODUCT:
            return Product(inner.of(body), index)
        return inner.total(inner.of(body), bound)

    def total(self, body: Expr, bound: Term) -> Expr:
        """With deltas contracted: the sum of `a + delta(i, j)*b` is that of `a`, plus `b` at j."""
        if body == 0:
            return body
        index = self.of(bound)
        for delta in ordered(body.atoms(Delta)):
            if (place := self.place_of(delta, bound)) and (parts := _linear(body, delta)):
                without, coefficient = parts
                return add(self.total(without, bound), _rebuilt(coefficient, index, self.of(place)))
        varying, constant = sift(Mul.make_args(body), lambda f: f.has(index), binary=True)
        summand = Mul(*varying)
        if summand == 1:
            _, first, last = index.args
            return multiply(*constant, primitives.Relu(last - first + 1))
        if is_distribution(summand, index, self.distributions):
            return Mul(*constant)
        return multiply(*constant, primitives.Total(summand, index))

    def place_of(self, delta: Expr, bound: Term) -> Term | None:
        """The other index of a delta, if the sum surely has a term there."""
        indices = {self.values.get(index.name): index for index in self.spans}
        sides = (indices.get(side, terms.UNKNOWN) for side in delta.args)
        place = deltas.place_of(terms.delta(*sides), bound)
        if place is None or place not in self.spans:
            return None
        known = set(map(self.of, deltas.margins(place, *self.spans[place])))
        is_inside = deltas.lies_within(
            place,
            *self.spans[bound],
            is_whole=self.spans.__contains__,
            is_nonnegative=lambda margin: self.of(margin) in known,
        )
        return place if is_inside else None


def _linear(expression: Expr, delta: Expr) -> tuple[Expr, Expr] | None:
    """The `a` and `b` of `a + delta*b`."""
    if expression == delta:
        return S.Zero, S.One
    holding, others = sift(expression.args, lambda part: part.has(delta), binary=True)
    if not holding:
        return expression, S.Zero
    if not (expression.is_Add or (expression.is_Mul and len(holding) == 1)):
        return None
    parts = [pair for part in holding if (pair := _linear(part, delta))]
    if len(parts) < len(holding):
        return None
    without, coefficients = zip(*parts, strict=True)
    if expression.is_Add:
        return add(*others, *without), add(*coefficients)
    return multiply(*others, *without), multiply(*others, *coefficients)


def _rebuilt(expression: Expr, index: Expr, subscript: Expr) -> Expr:
    """The expression at one subscript, where more of it may cancel."""
    if expression == index:
        return subscript
    if not expression.has(index):
        return expression
    parts = [_rebuilt(part, index, subscript) for part in expression.args]
    return {Add: add, Mul: multiply}.get(expression.func, expression.func)(*parts)


def _hides(term: Term, name: str, choices: tuple[Term, ...]) -> bool:
    if name not in term.free or any(choice.head != Head.NUMBER for choice in choices):
        return False
    return any(part.head in (Head.LOG, Head.POWER) and name in part.free for part in term.walk())


@lru_cache(maxsize=4096)
def _nesting(term: Term) -> int:
    if term.heads.isdisjoint((Head.SUM, Head.PRODUCT)):
        return 0
    return max(map(_nesting, term.parts)) + (term.head in (Head.SUM, Head.PRODUCT))


def _test(subject: Expr, signs: str) -> Expr:
    if subject.is_Number:
        return S(int(("+" if subject > 0 else "-" if subject < 0 else "0") in signs))
    if signs == "0" and subject.is_Add and len(subject.args) == 2:
        left, right = sorted(subject.args, key=lambda side: side.could_extract_minus_sign())
        return Delta(left, -right)
    return Sign(subject, *(int(sign in signs) for sign in "-0+"))


class Program:
    def __init__(self, term: Term, signature: Signature, axes: tuple[str, ...] = ()) -> None:
        self.signature = signature
        translation = Translation(signature, axes)
        self.expression = Stabiliser(translation.distributions).of(translation.by_cases(term))
        self.names = self._names_in(self.expression)

    def estimate(self, arrays: Mapping[str, Array]) -> Estimate:
        whole = self.signature.domain.whole
        return self._over_floats(*(Estimate(arrays[n], is_whole=n in whole) for n in self.names))

    def values(self, arrays: Mapping[str, Array]) -> Array:
        return self.estimate(arrays).value

    def precisely(self, arrays: Mapping[str, Array]) -> Array:
        """Floats. Where the formula is undefined at a 0 or 1 of a bounded name, its limit there."""
        exact = {name: np.frompyfunc(mp.mpf, 1, 1)(arrays[name]) for name in self.names}
        run = self._over_many_digits
        values = run(*exact.values()).astype(float)
        ends = [name for name in self._singular if np.isin(arrays[name], (0, 1)).any()]
        if not ends or not np.isnan(values).any():
            return values
        near, nearer = (run(*(exact | _inside(exact, ends, n)).values()) for n in (1000, 2000))
        limits = np.frompyfunc(_limit, 2, 1)(near, nearer).astype(float)
        return np.where(np.isnan(values), limits, values)

    def width(self, arrays: Mapping[str, Array]) -> int:
        """Roughly the most terms that nested sums hold at once, for one row of a batch."""
        symbols = self.signature.symbols
        tops = {symbols[n]: S(int(np.nan_to_num(arrays[n].max()))) for n in self._in_limits}

        def length(index: Expr) -> int:
            extent = (index.args[2] - index.args[1]).xreplace(tops)
            return max(1, int(extent) + 1) if extent.is_Number else 1

        return max((prod(map(length, indices)) for indices in self._summed_over), default=1)

    @cached_property
    def _summed_over(self) -> set[frozenset[Expr]]:
        return {_axes(each.args[0]) for each in self.expression.atoms(primitives.Total, Product)}

    @cached_property
    def _in_limits(self) -> set[str]:
        return {n for indices in self._summed_over for i in indices for n in self._names_in(i)}

    @property
    def source(self) -> str:
        legend = (f"# {self.signature.symbols[name]} is {name}\n" for name in self.names)
        return "".join(legend) + inspect.getsource(self._over_floats)

    @cached_property
    def _singular(self) -> list[str]:
        """The bounded names in a logarithm or a power. The others are weights: 0/p stays 0."""
        risky = self.expression.atoms(primitives.Log, primitives.Log1p, primitives.Power, Pow)
        names = {name for each in risky for name in self._names_in(each.args[0])}
        return sorted(names & self.signature.bounded)

    def _names_in(self, expression: Expr) -> list[str]:
        used = expression.free_symbols
        return [name for name, symbol in self.signature.symbols.items() if symbol in used]

    @cached_property
    def _over_floats(self) -> Callable[..., Estimate]:
        return self.lambdified(
            error_bounds.FUNCTIONS, lambda f, x: error_bounds.sloped(of_record(f), _slope_of(f), x)
        )

    @cached_property
    def _over_many_digits(self) -> Callable[..., Array]:
        return self.lambdified(primitives.OVER_MANY_DIGITS, lambda f, x: of_record(f)(x))

    def lambdified(self, operations: dict[str, Any], call: Callable[..., Any]) -> Any:
        """In one arithmetic, where `call(record, x)` is the value of a primitive function."""
        calls = {f"call_{f.name}": partial(call, f) for f in functions.FUNCTIONS.values()}
        steps = _Steps()
        result = steps.of(self.expression)
        return lambdify(
            [self.signature.symbols[name] for name in self.names],
            result,
            modules=[operations | calls],
            printer=StrPrinter,
            use_imps=False,
            cse=lambda _: ([(symbol, call) for call, symbol in steps.calls.items()], result),
            docstring_limit=0,
        )


def _inside(exact: Mapping[str, Array], names: list[str], bits: int) -> dict[str, Array]:
    """Each name moves at its own pace, so that a limit that depends on the path is found out."""
    paces = (1 + mp.mpf(100) / (bits + 100 * n) for n in count())
    steps = {name: mp.ldexp(next(paces), -bits) for name in names}
    return {
        name: exact[name] + ((exact[name] == 0) * 1 - (exact[name] == 1)).astype(object) * step
        for name, step in steps.items()
    }


def _limit(near: Any, nearer: Any) -> Any:
    if near == nearer or abs(nearer - near) < 1e-15 * abs(nearer):
        return nearer
    if abs(nearer) < abs(near) / 2:
        return 0
    return nearer * mp.inf if abs(nearer) > 1.2 * abs(near) else mp.nan


@cache
def _slope_of(record: functions.Function) -> Callable[[Array], Array]:
    signature = Signature(builtins.tree_of(record.derivative), Given.read(None))
    program = Program(signature.term, signature)
    run = program.lambdified(
        error_bounds.FUNCTIONS, lambda f, x: error_bounds.smooth(of_record(f), x)
    )
    return lambda x: run(*(Estimate(x) for _ in program.names)).value


@lru_cache(maxsize=4096)
def _axes(expression: Expr) -> frozenset[Expr]:
    """The indices along which its values vary."""
    if isinstance(expression, Index):
        return frozenset([expression])
    if isinstance(expression, At | primitives.Total | Product | primitives.LogSumExp):
        values, index, *subscript = expression.args
        return (_axes(values) - {index}).union(*map(_axes, subscript))
    return frozenset().union(*map(_axes, expression.args))


class _Steps:
    """One call a line, each made once. Operators are calls too, so that either arithmetic fits."""

    def __init__(self) -> None:
        self.calls: dict[Expr, Expr] = {}
        self.of = cache(self.step)

    def call(self, name: str, *arguments: Expr) -> Expr:
        call = Function(name)(*arguments)
        return self.calls.setdefault(call, Symbol(f"t{len(self.calls)}"))

    def step(self, e: Expr) -> Expr:
        if e.is_Symbol:
            return e
        if e.is_Rational:
            if max(abs(e.p), e.q).bit_length() > MAX_NUMBER_BITS:
                raise TooLarge(f"A number here is too large: over {MAX_NUMBER_BITS} binary digits.")
            return self.call("number", e.p, *([e.q] if e.q > 1 else []))
        if e.is_Add:
            return self.sum(e.args)
        if e.is_Mul or (e.is_Pow and e.exp < 0):
            return self.quotient(e)
        if e.is_Pow and e.exp == 2:
            return self.call("multiply", self.of(e.base), self.of(e.base))
        if isinstance(e, Index):
            return self.call("index", e.args[0], *map(self.of, e.args[1:]))
        if isinstance(e, Sign):
            return self.call("has_sign", self.of(e.args[0]), *e.args[1:])
        return self.call("power" if e.is_Pow else e.name, *map(self.of, e.args))

    def sum(self, terms: tuple[Expr, ...]) -> Expr:
        """Plain terms come first: they are likeliest to cancel exactly."""
        ordered = sorted(
            terms, key=lambda t: (t.has(primitives.Softplus, primitives.Log1p), _is_negative(t))
        )
        result = self.of(ordered[0])
        for term in ordered[1:]:
            name, size = ("subtract", -term) if _is_negative(term) else ("add", term)
            result = self.call(name, result, self.of(size))
        return result

    def quotient(self, product: Expr) -> Expr:
        if _is_negative(product):
            return self.call("negative", self.of(-product))
        factors = Mul.make_args(product)
        below, above = sift(factors, lambda f: bool(f.is_Pow and f.exp < 0), binary=True)
        result = self.of(above[0] if above else S.One)
        for factor in above[1:]:
            result = self.call("multiply", result, self.of(factor))
        for factor in below:
            result = self.call("divide", result, self.of(factor.base**-factor.exp))
        return result


def _is_negative(term: Expr) -> bool:
    return bool(term.as_coeff_Mul()[0] < 0)
