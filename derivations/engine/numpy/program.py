"""A term as straight-line code, made by `lambdify`, in each of the arithmetics."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property, partial
from itertools import count
from math import prod
from typing import Any

import numpy as np
from sympy import Function, Mul, Pow, S, Symbol, lambdify, sift
from sympy.printing.str import StrPrinter

from .. import functions
from ..semantics import builtins
from ..semantics.given import Given
from ..semantics.terms import Term, TooLarge
from . import error_bounds, linear, primitives
from .error_bounds import Estimate
from .primitives import Array, Expr, Index, Product, Sign, axes_of, mp, of_record
from .products import Moved, by_products
from .rewrites import Stabiliser
from .sequences import earlier, stepper
from .signature import Signature
from .translation import Translation

MAX_NUMBER_BITS = 10_000


class Program:
    def __init__(self, term: Term, signature: Signature, axes: tuple[str, ...] = ()) -> None:
        self.signature = signature
        translation = Translation(signature, axes)
        self._translated = translation.by_cases(term)
        self._sequences, self._distributions = translation.sequences, translation.distributions
        self._stable = Stabiliser(self._distributions).of
        self.expression = self._stable(self._translated)
        self.names = self._names_in(self.expression)

    def estimate(self, arrays: Mapping[str, Array]) -> Estimate:
        if self.signature.is_large(arrays):
            return Estimate(self.by_products(arrays))
        whole = self.signature.domain.whole
        return self._over_floats(*(Estimate(arrays[n], is_whole=n in whole) for n in self.names))

    def by_products(self, arrays: Mapping[str, Array]) -> Array:
        return self._by_products(*(arrays[name] for name in self.names))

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
        return {axes_of(each.args[0]) for each in self.expression.atoms(primitives.Total, Product)}

    @cached_property
    def _in_limits(self) -> set[str]:
        return {n for indices in self._summed_over for i in indices for n in self._names_in(i)}

    @property
    def source(self) -> str:
        legend = (f"# {self.signature.symbols[name]} is {name}\n" for name in self.names)
        code = self._by_products if self.signature.is_linear_algebra else self._over_floats
        return "".join(legend) + inspect.getsource(code)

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
        return self.compiled(_ESTIMATES, _sloped)

    @cached_property
    def _over_many_digits(self) -> Callable[..., Array]:
        return self.compiled(primitives.OVER_MANY_DIGITS | linear.OVER_MANY_DIGITS, _called)

    @cached_property
    def _by_products(self) -> Callable[..., Array]:
        stable = Stabiliser(self._distributions, blends=False).of
        arithmetic = primitives.OVER_FLOATS | linear.OVER_FLOATS
        return self.compiled(arithmetic, _called, lambda each: by_products(stable(each)))

    def compiled(
        self,
        arithmetic: dict[str, Any],
        call: Callable[..., Any],
        arranged: Callable[[Expr], Expr] | None = None,
    ) -> Any:
        """In one arithmetic, where `call(record, x)` is the value of a primitive function."""
        calls = {f"call_{f.name}": partial(call, f) for f in functions.FUNCTIONS.values()}
        operations = arithmetic | calls | {"earlier": earlier}
        arranged = arranged or self._stable
        for name, rules in self._sequences.items():  # each after those that it uses
            bodies = map(arranged, rules.bodies)
            steps = [_lambdified(rules.parameters, body, operations) for body in bodies]
            operations[name] = stepper(steps, arithmetic)
        parameters = [self.signature.symbols[name] for name in self.names]
        return _lambdified(parameters, arranged(self._translated), operations)


_ESTIMATES = error_bounds.FUNCTIONS | linear.ESTIMATES


def _called(record: functions.Function, x: Array) -> Array:
    return of_record(record)(x)


def _sloped(record: functions.Function, x: Estimate) -> Estimate:
    function = of_record(record)
    if record.breaks or not record.derivative:
        return error_bounds.stepwise(function, x)
    return error_bounds.sloped(function, _slope_of(record), x)


def _lambdified(parameters: Sequence[Expr], expression: Expr, operations: dict[str, Any]) -> Any:
    steps = _Steps()
    result = steps.of(expression)
    return lambdify(
        parameters,
        result,
        modules=[operations],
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
    run = program.compiled(primitives.OVER_FLOATS, _called)
    return lambda x: run(*(x for _ in program.names))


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
        if isinstance(e, Sign | Moved):
            return self.call(e.name, self.of(e.args[0]), *e.args[1:])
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
