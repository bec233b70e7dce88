"""A term as straight-line code, made by SymPy's `lambdify`."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from functools import cache, cached_property, lru_cache, partial
from itertools import count
from math import prod
from typing import Any

import numpy as np
import sympy
from sympy import Function, S, sift
from sympy.printing.str import StrPrinter

from .. import functions
from ..semantics.builtins import tree_of
from ..semantics.given import Given
from ..semantics.terms import Term, TooLarge
from . import error_bounds, heads, primitives
from .error_bounds import Estimate
from .heads import Expr
from .primitives import Array, mp, of_record
from .rewrites import Stabiliser
from .signature import Signature
from .translation import Translation

MAX_NUMBER_BITS = 10_000

_MANY_DIGITS: dict[str, Any] = {
    **vars(primitives),
    "number": lambda numerator, denominator=1: np.array([mp.mpf(numerator) / denominator]),
    "pi": lambda: np.array([+mp.pi]),
    "undefined": lambda: np.array([mp.nan]),
}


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

        def length(index: Expr) -> int:
            tops = {n: int(np.nan_to_num(arrays[n].max())) for n in self._names_in(index)}
            values = {self.signature.symbols[name]: S(top) for name, top in tops.items()}
            extent = (index.args[2] - index.args[1]).xreplace(values)
            return max(1, int(extent) + 1) if extent.is_Number else 1

        return max((prod(map(length, indices)) for indices in self._summed_over), default=1)

    @cached_property
    def _summed_over(self) -> set[frozenset[Expr]]:
        return {_axes(each.args[0]) for each in self.expression.atoms(heads.Total, heads.Product)}

    @property
    def source(self) -> str:
        legend = (f"# {self.signature.symbols[name]} is {name}\n" for name in self.names)
        return "".join(legend) + inspect.getsource(self._over_floats)

    @cached_property
    def _singular(self) -> list[str]:
        """The bounded names in a logarithm or a power. The others are weights: 0/p stays 0."""
        risky = self.expression.atoms(heads.Log, heads.Log1p, heads.Power, sympy.Pow)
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
        return self.lambdified(_MANY_DIGITS, lambda f, x: of_record(f)(x))

    def lambdified(self, operations: dict[str, Any], call: Callable[..., Any]) -> Any:
        """In one arithmetic, where `call(record, x)` is the value of a primitive function."""
        calls = {heads.call_name(f.name): partial(call, f) for f in functions.FUNCTIONS.values()}
        steps = _Steps()
        result = steps.of(self.expression)
        return sympy.lambdify(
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
    signature = Signature(tree_of(record.derivative), Given.read(None))
    program = Program(signature.term, signature)
    run = program.lambdified(
        error_bounds.FUNCTIONS, lambda f, x: error_bounds.smooth(of_record(f), x)
    )
    return lambda x: run(*(Estimate(x) for _ in program.names)).value


@lru_cache(maxsize=4096)
def _axes(expression: Expr) -> frozenset[Expr]:
    """The indices along which its values vary."""
    if isinstance(expression, heads.Index):
        return frozenset([expression])
    if isinstance(expression, heads.At | heads.Total | heads.Product | heads.LogSumExp):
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
        return self.calls.setdefault(call, sympy.Symbol(f"t{len(self.calls)}"))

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
        if isinstance(e, heads.Index):
            return self.call("index", e.args[0], *map(self.of, e.args[1:]))
        if isinstance(e, heads.Sign):
            return self.call("has_sign", self.of(e.args[0]), *e.args[1:])
        return self.call("power" if e.is_Pow else e.name, *map(self.of, e.args))

    def sum(self, terms: tuple[Expr, ...]) -> Expr:
        """Plain terms come first: they are likeliest to cancel exactly."""
        ordered = sorted(terms, key=lambda t: (t.has(heads.Softplus, heads.Log1p), _is_negative(t)))
        result = self.of(ordered[0])
        for term in ordered[1:]:
            name, size = ("subtract", -term) if _is_negative(term) else ("add", term)
            result = self.call(name, result, self.of(size))
        return result

    def quotient(self, product: Expr) -> Expr:
        if _is_negative(product):
            return self.call("negative", self.of(-product))
        factors = sympy.Mul.make_args(product)
        below, above = sift(factors, lambda f: bool(f.is_Pow and f.exp < 0), binary=True)
        result = self.of(above[0] if above else S.One)
        for factor in above[1:]:
            result = self.call("multiply", result, self.of(factor))
        for factor in below:
            result = self.call("divide", result, self.of(factor.base**-factor.exp))
        return result


def _is_negative(term: Expr) -> bool:
    return bool(term.as_coeff_Mul()[0] < 0)
