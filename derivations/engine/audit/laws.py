"""Named distributions: moments from `sympy.stats`, and all else from the density."""

from __future__ import annotations

from collections.abc import Mapping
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
    parts,
    put,
    subtract,
    symbols_in,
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
            return self._total(formula, x, range(first, last + 1))
        if self.record.is_discrete and (found := _in_the_end(formula, x)):
            start, tail = found
            early = self._total(subtract(formula, tail), x, range(int(low), start))
            return add(early, self.mean(tail, x))
        plain = ordinary(formula)
        if self.record.sympy and plain.is_polynomial(x):
            powers = sympy.Poly(plain, x).terms()
            return add(*(multiply(scale, self._moment(k)) for (k,), scale in powers))
        outcome = sympy.Dummy("x", real=True, integer=self.record.is_discrete or None)
        body = multiply(literally(formula, {x: outcome}), self.at(self.record.density, outcome))
        kind = sympy.Sum if self.record.is_discrete else sympy.Integral
        return kind(body, (outcome, low, high))

    def _total(self, formula: Expr, x: Expr, outcomes: range) -> Expr:
        return add(*(weighted(self._chance_of(k), formula, {x: S(k)}) for k in outcomes))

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


def _in_the_end(formula: Expr, x: Expr) -> tuple[int, Expr] | None:
    """If it has cases that numbers part: a place past them all, and the polynomial from there."""
    subjects = [ordinary(each.args[0]) for each in formula.atoms(BySign) if each.args[0].has(x)]
    if not subjects or any(s.free_symbols != {x} or not s.is_polynomial(x) for s in subjects):
        return None
    roots = [root for subject in subjects for root in sympy.real_roots(subject, x)]
    start = max([0, *map(int, roots)]) + 1
    tail = formula.replace(
        lambda part: isinstance(part, BySign) and part.args[0].has(x),
        lambda part: part.args[2 + int(sympy.sign(ordinary(part.args[0]).subs(x, start)))],
    )
    return (start, tail) if start <= MAX_ENTRIES and ordinary(tail).is_polynomial(x) else None


@cache
def _moment(name: str, arguments: tuple[Expr, ...], k: int) -> Expr:
    moment = sympy.stats.E(getattr(sympy.stats, name)("X", *arguments) ** k) if k else S.One
    usual = moment.args[0].expr if isinstance(moment, sympy.Piecewise) else moment
    return sympy.cancel(sympy.gammasimp(sympy.expand_func(usual)))


def weighted(weight: Expr, formula: Expr, outcome: Mapping[Expr, Expr]) -> Expr:
    """What has no value at an outcome may be left out if that outcome has no probability."""
    product = multiply(weight, literally(formula, outcome))
    varying = [part for part in parts(formula) if not symbols_in(part).isdisjoint(outcome)]
    if any(_may_fail(part) for part in varying):
        return choose(Comparison(weight, "!=", S.Zero), product, S.Zero)
    return product


def _may_fail(part: Expr) -> bool:
    is_root_or_quotient = part.is_Pow and not (part.exp.is_Integer and part.exp >= 0)
    return is_root_or_quotient or isinstance(part, sympy.log) or UNDEFINED in part.args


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
