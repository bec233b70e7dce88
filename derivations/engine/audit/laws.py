"""Named distributions: moments from `sympy.stats`, and all else from the density."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import sympy
import sympy.stats
from sympy import Expr, S

from ..functions import DISTRIBUTIONS, Distribution
from ..syntax.parser import parse
from ..syntax.tree import Call, Definition, Name, Node
from .arrays import MAX_ENTRIES, Unreadable
from .expressions import (
    UNDEFINED,
    BySign,
    Comparison,
    add,
    choose,
    floor,
    literally,
    multiply,
    ordinary,
    put,
)
from .scope import Scope


@dataclass(frozen=True)
class Law:
    record: Distribution
    arguments: tuple[Expr, ...]
    scope: Scope

    def at(self, text: str, x: Expr = UNDEFINED) -> Expr:
        here = dict(zip(self.record.parameters, self.arguments, strict=True))
        here |= {"x": x, "pi": sympy.pi, "oo": sympy.oo}
        inside = type(self.scope)(self.scope.unknowns, here, depth=self.scope.depth, in_record=True)
        return inside.number(parse(text))

    @property
    def ends(self) -> list[Expr]:
        return [self.at(text) for text in self.record.support]

    def density(self, x: Expr) -> Expr:
        value, (low, high) = self.at(self.record.density, x), self.ends
        tests = [Comparison(x, "=", floor(x))] if self.record.is_discrete else []
        tests += [Comparison(x, ">=", low)] if low.is_finite is not False else []
        tests += [Comparison(x, "<=", high)] if high.is_finite is not False else []
        for test in tests:
            value = choose(test, value, S.Zero)
        return value

    def mean(self, formula: Expr, x: Expr) -> Expr:
        low, high = self.ends
        if self.record.is_discrete and high != sympy.oo:
            first, last = (self.scope.whole(end) for end in (low, high))
            if first is None or last is None or last - first > MAX_ENTRIES:
                raise Unreadable
            values = {k: literally(formula, {x: S(k)}) for k in range(first, last + 1)}
            return add(*(weighted(self._chance_of(k), value) for k, value in values.items()))
        plain = ordinary(formula)
        if self.record.sympy and plain.is_polynomial(x):
            powers = sympy.Poly(plain, x).terms()
            return add(*(multiply(scale, self._moment(k)) for (k,), scale in powers))
        outcome = sympy.Dummy("x", real=True, integer=self.record.is_discrete or None)
        body = multiply(literally(formula, {x: outcome}), self.at(self.record.density, outcome))
        kind = sympy.Sum if self.record.is_discrete else sympy.Integral
        return kind(body, (outcome, low, high))

    def _chance_of(self, k: int) -> Expr:
        settled = (self.scope.unknowns.settled(x) if x.is_integer else x for x in self.arguments)
        return ordinary(Law(self.record, tuple(settled), self.scope).at(self.record.density, S(k)))

    def _moment(self, k: int) -> Expr:
        """For positive parameters, and so for all, as it is a quotient of polynomials in them."""
        marks = [sympy.Symbol(f"({name})", positive=True) for name in self.record.parameters]
        general = Law(self.record, tuple(marks), self.scope)
        name, _, listed = self.record.sympy.removesuffix(")").partition("(")
        arguments = tuple(ordinary(general.at(text)) for text in listed.split(", "))
        return put(_moment(name, arguments, k), dict(zip(marks, self.arguments, strict=True)))

    def log_density(self, x: Expr) -> Expr:
        """On the support, where each factor is positive."""
        marks = [sympy.Dummy(positive=True) for _ in self.arguments]
        general = ordinary(Law(self.record, tuple(marks), self.scope).at(self.record.density, x))
        if general.has(BySign):
            return sympy.log(self.at(self.record.density, x), evaluate=False)
        logs = sympy.expand_log(sympy.log(general), force=True)
        return put(logs, dict(zip(marks, self.arguments, strict=True)))


@cache
def _moment(name: str, arguments: tuple[Expr, ...], k: int) -> Expr:
    moment = sympy.stats.E(getattr(sympy.stats, name)("X", *arguments) ** k) if k else S.One
    usual = moment.args[0].expr if isinstance(moment, sympy.Piecewise) else moment
    return sympy.cancel(sympy.gammasimp(sympy.expand_func(usual)))


def weighted(weight: Expr, value: Expr) -> Expr:
    """What has no value at an outcome may be left out if that outcome has no probability."""
    product = multiply(weight, value)
    powers = (each.exp for each in value.atoms(sympy.Pow))
    is_safe = not value.has(UNDEFINED, sympy.log) and all(x.is_Integer and x >= 0 for x in powers)
    return product if is_safe else choose(Comparison(weight, "!=", S.Zero), product, S.Zero)


def law_of(node: Node, scope: Scope) -> Law | None:
    """Of `Normal(0, 1)`, or of a name that is defined as it."""
    lines = scope.unknowns.lines
    match lines.defining.get(node.name) if isinstance(node, Name) else None:
        case [Definition(Name(), body)]:
            node, scope = body, scope.outside
    if not isinstance(node, Call) or node.function in lines.defining:
        return None
    record = DISTRIBUTIONS.get(node.function)
    return Law(record, tuple(map(scope.number, node.arguments)), scope) if record else None
