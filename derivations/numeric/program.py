"""A term as straight-line code, made by SymPy's `lambdify`."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from functools import cache, cached_property, lru_cache, partial
from math import prod
from typing import Any

import numpy as np
import sympy
from sympy import Function, S, sift
from sympy.printing.str import StrPrinter

from ..engine import functions
from ..formula.builtins import tree_of
from ..formula.given import Given
from ..formula.terms import Term, TooLarge
from . import heads, precise, rounding
from .heads import Expr
from .lowering import Lowering
from .primitives import Array, of_record
from .rounding import Estimate
from .signature import Signature
from .stabilising import Stabiliser

MAX_NUMBER_BITS = 10_000


class Program:
    def __init__(self, term: Term, signature: Signature, axes: tuple[str, ...]) -> None:
        self.signature = signature
        lowering = Lowering(signature, axes)
        self.expression = Stabiliser(lowering.distributions).of(lowering.by_cases(term))
        self.names = self._names_in(self.expression)

    def estimate(self, arrays: Mapping[str, Array]) -> Estimate:
        whole = self.signature.domain.whole
        return self._over_floats(*(Estimate(arrays[n], is_whole=n in whole) for n in self.names))

    def precisely(self, arrays: Mapping[str, Array]) -> Array:
        def run(values: Mapping[str, Array]) -> Array:
            return self._over_many_digits(*(values[name] for name in self.names))

        return precise.evaluate(run, {name: arrays[name] for name in self.names}, self._singular)

    def width(self, arrays: Mapping[str, Array]) -> int:
        """Roughly the most terms that nested sums hold at once, for one row of a batch."""
        used = [name for name in self.names if self.signature.symbols[name] in self._limit_symbols]
        values = {
            self.signature.symbols[name]: S(int(np.nan_to_num(arrays[name].max()))) for name in used
        }

        def length(index: Expr) -> int:
            extent = (index.args[2] - index.args[1]).xreplace(values)
            return max(1, int(extent) + 1) if extent.is_Number else 1

        return max((prod(map(length, indices)) for indices in self._summed_over), default=1)

    @cached_property
    def _summed_over(self) -> set[frozenset[Expr]]:
        return {_axes(each.args[0]) for each in self.expression.atoms(heads.Total, heads.Product)}

    @cached_property
    def _limit_symbols(self) -> set[Expr]:
        return {s for indices in self._summed_over for each in indices for s in each.free_symbols}

    @property
    def source(self) -> str:
        legend = (f"# {self.signature.symbols[name]} is {name}\n" for name in self.names)
        return "".join(legend) + inspect.getsource(self._over_floats)

    @cached_property
    def _singular(self) -> set[str]:
        """The bounded names in a logarithm or a power. The others are weights: 0/p stays 0."""
        risky = self.expression.atoms(heads.Log, heads.Log1p, heads.Power, sympy.Pow)
        names = {name for each in risky for name in self._names_in(each.args[0])}
        return names & self.signature.bounded

    def _names_in(self, expression: Expr) -> list[str]:
        used = expression.free_symbols
        return [name for name, symbol in self.signature.symbols.items() if symbol in used]

    @cached_property
    def _over_floats(self) -> Callable[..., Estimate]:
        return self.lambdified(
            rounding.FUNCTIONS, lambda f, x: rounding.sloped(of_record(f), _slope_of(f), x)
        )

    @cached_property
    def _over_many_digits(self) -> Callable[..., Array]:
        return self.lambdified(precise.FUNCTIONS, lambda f, x: of_record(f)(x))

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


@cache
def _slope_of(record: functions.Function) -> Callable[[Array], Array]:
    signature = Signature(tree_of(record.derivative), Given.read(None))
    program = Program(signature.term, signature, ())
    run = program.lambdified(rounding.FUNCTIONS, lambda f, x: rounding.smooth(of_record(f), x))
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
        self.done: dict[Expr, Expr] = {}

    def call(self, name: str, *arguments: Expr) -> Expr:
        call = Function(name)(*arguments)
        return self.calls.setdefault(call, sympy.Symbol(f"t{len(self.calls)}"))

    def of(self, expression: Expr) -> Expr:
        if expression not in self.done:
            self.done[expression] = expression if expression.is_Symbol else self.step(expression)
        return self.done[expression]

    def step(self, e: Expr) -> Expr:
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
