"""Probabilities and means, as sums over a small table of outcomes or integrals against a density.

A random variable is a symbol until its mean is taken. Events and variables of any distribution
share one table. A named variable, or an entry of a sample, is averaged by itself.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import combinations, product
from typing import Any

import sympy
from sympy import Expr, S

from ..syntax.tree import Call, Conditional, Distributed, Name, Node, Relation
from .arrays import Unreadable, Value, Vector, entries, entrywise, filled
from .expressions import (
    UNDEFINED,
    Comparison,
    add,
    choose,
    divide,
    multiply,
    negate,
    ordinary,
    subtract,
    symbols_in,
)
from .laws import Law, law_of, weighted
from .lines import name_of
from .scope import Scope
from .statements import All, chosen, truth
from .tables import Independence, Table, general_table, table_of_pairs

FEWEST_VALUES, MOST_VALUES = 2, 3


def parts_of(arguments: Sequence[Node]) -> tuple[Sequence[Node], Sequence[Node]]:
    first = arguments[0]
    return (first.subjects, first.conditions) if isinstance(first, Conditional) else (arguments, ())


def _names(nodes: Sequence[Node]) -> list[str]:
    return [getattr(node, "name", "") for node in nodes]


class Chance:
    """`source` is the `Unknowns` that it belongs to."""

    def __init__(self, source: Any) -> None:
        self.source, self.lines = source, source.lines
        self.names: dict[Expr, str] = {}  # of the variable that each symbol is, or is an entry of
        self.tables: dict[str, Table] = {}
        self.kinds = {x: self.kind_of(x) for x in self.lines.chance if not self.is_table(x)}
        self.statements = [parts_of(x.arguments) for x in self.lines.facts if isinstance(x, Call)]
        self.families = [
            _names(members)
            for members, given in self.statements
            if not given and set(_names(members)) <= self.kinds.keys()
        ]

    def is_table(self, name: str) -> bool:
        return name in self.lines.chance and getattr(self.kind_of(name), "function", "") == "joint"

    def kind_of(self, name: str) -> Any:
        return self.lines.chance[name].domain

    def value(self, name: str, scope: Scope) -> Value:
        def symbol(*place: int) -> Expr:
            self.names[own := sympy.Symbol(f"({name}{list(place)})", real=True)] = name
            return own

        size = self._size(name)
        return filled([scope.outside.subscript(size) or 0], symbol) if size else symbol()

    def _size(self, name: str) -> Node | None:
        kind = self.kinds[name]
        return kind.arguments[0] if getattr(kind, "function", "") == "iid" else None

    def law(self, name: str, scope: Scope) -> Law | None:
        kind = self.kinds[name]
        if self._size(name):
            return law_of(kind.arguments[1], scope.outside) if kind.arguments[1:] else None
        is_named = isinstance(self.lines.chance[name], Distributed)
        return law_of(kind, scope.outside) if is_named else None

    @cached_property
    def tabled(self) -> list[str]:
        """A Bernoulli variable is among them only if it may depend on another."""
        scalars = [name for name in self.kinds if not self._size(name)]
        laws = {name: self.law(name, self.source.scope) for name in scalars}
        finite = [x for x, law in laws.items() if not law or law.record.name == "Bernoulli"]
        return [x for x in finite if not laws[x] or not self._are_independent(set(finite))]

    def _is_coin(self, name: str) -> bool:
        return self.kinds[name] != Name("random")

    def _are_independent(self, names: set[str]) -> bool:
        return len(names) < 2 or any(names <= set(family) for family in self.families)

    @cached_property
    def table(self) -> Table:
        names = self.tabled
        # With two values, what is uncorrelated is independent. So one variable has three.
        first = next((name for name in names if not self._is_coin(name)), None)
        axes = {name: range(MOST_VALUES if name == first else FEWEST_VALUES) for name in names}
        own = ([name for name in family if name in names] for family in self.families)
        statements = sorted(((x, ()) for x in own if len(x) > 1), key=lambda x: -len(x[0]))
        are_coins = all(map(self._is_coin, names))
        if statements[1:]:
            table = table_of_pairs(self.source, names, [members for members, _ in statements])
        else:
            table = general_table(self.source, "P", axes, statements, may_vanish=are_coins)
        self.source.values[f"P({', '.join(names)})"] = Vector.of(list(table.weights.values()))
        for name in names:
            if law := self.law(name, self.source.scope):
                self.source.require(Comparison(table.marginal({name: 1}), "=", law.arguments[0]))
        return table

    def _outcome(self, name: str, k: int) -> Expr:
        if name in self.tabled and self._is_coin(name):
            return S(k)
        symbols = [self.source.symbol(f"{name}[{n}]") for n in range(MOST_VALUES)]
        self.source.values[f"the values of {name}"] = Vector.of(symbols)
        return symbols[k]

    def mean(self, formula: Expr, scope: Scope) -> Expr:
        symbols = sorted(symbols_in(formula) & self.names.keys(), key=str)
        names = {self.names[symbol] for symbol in symbols}
        if not (names <= set(self.tabled) or self._are_independent(names)):
            addends = sympy.Add.make_args(sympy.expand(ordinary(formula)))
            if len(addends) == 1 and symbols_in(addends[0]) >= set(symbols):
                raise Unreadable
            return add(*(self.mean(each, scope) for each in addends))
        laws = {name: self.law(name, scope) for name in names}
        shared = [x for x in symbols if self.names[x] in self.tabled]
        shared = [] if len(shared) == 1 and laws[self.names[shared[0]]] else shared
        if shared and scope.varied and any(laws[self.names[x]] for x in shared):
            raise Unreadable  # the table would not follow a parameter
        if shared:
            formula = self._over(self.table, formula, {self.names[x]: x for x in shared})
        for symbol in (symbol for symbol in symbols if symbol not in shared):
            name = self.names[symbol]
            if law := laws[name]:
                formula = law.mean(formula, symbol)
            else:
                own = general_table(self.source, name, {name: range(FEWEST_VALUES)}, [])
                formula = self._over(own, formula, {name: symbol})
        return formula

    def _over(self, table: Table, formula: Expr, symbols: dict[str, Expr]) -> Expr:
        def at(place: dict[str, int]) -> Expr:
            values = {symbols[name]: self._outcome(name, k) for name, k in place.items()}
            return weighted(table.marginal(place), formula, values)

        return add(*map(at, table.places(symbols)))

    def conditions(self, line: Call, scope: Scope) -> Iterator[Comparison]:
        """Those of a line of independence that no table has built in."""
        members, given = parts_of(line.arguments)
        names = _names(members)
        if (names in self.families and not given) or any(map(self.source.ends_of, names)):
            return
        ways = [
            [happens] if not self.law_named(each, scope) else [happens, subtract(S.One, happens)]
            for each in given
            for happens in [truth(scope.statement(each))]
        ]
        events = [truth(scope.statement(member)) for member in members]
        for way in product(*ways):
            whole = self.mean(multiply(*way), scope)
            yield Comparison(whole, ">", S.Zero)
            for group in (x for n in range(2, len(events) + 1) for x in combinations(events, n)):
                left = multiply(self.mean(multiply(*group, *way), scope), *[whole] * len(group[1:]))
                each = (self.mean(multiply(event, *way), scope) for event in group)
                yield Comparison(left, "=", multiply(*each))

    def law_named(self, node: Node, scope: Scope) -> Law | None:
        name = getattr(node, "name", "")
        return self.law(name, scope) if name in self.kinds else None

    def joint(self, name: str) -> Table:
        if name not in self.tables:
            scope, indices = self.source.scope, map(name_of, self.kind_of(name).children())
            axes = {index: scope.span(*self.source.ends_of(index)) for index in indices}
            if not all(axes.values()):
                raise Unreadable
            named = ((_names(members), _names(given)) for members, given in self.statements)
            own: list[Independence] = [(a, b) for a, b in named if {*a, *b} <= axes.keys()]
            if name in self.lines.defining:
                cells = product(*axes.values())
                table = Table(axes, dict(zip(cells, entries(scope.named(name)), strict=True)))
            else:
                table = general_table(self.source, name, axes, own)
                self.source.values[name] = Vector.of(list(table.weights.values()))
            self.tables[name] = table
        return self.tables[name]


def in_table(scope: Scope, call: Call) -> Expr:
    table, (subjects, given) = scope.unknowns.chance.joint(call.function), parts_of(call.arguments)

    def marginal(arguments: Sequence[Node]) -> Expr:
        pairs = (x.operands if isinstance(x, Relation) else (x, x) for x in arguments)
        place = {name_of(index): scope.subscript(value) for index, value in pairs}
        is_inside = all(value in table.axes[index] for index, value in place.items())
        return table.marginal(place) if is_inside else UNDEFINED

    whole = marginal([*subjects, *given])
    return divide(whole, marginal(given)) if given else whole


def _average(form: str, scope: Scope, *arguments: Node) -> Value:
    (subjects, given), chance = parts_of(arguments), scope.unknowns.chance
    condition = All(tuple(map(scope.statement, given)))

    def mean(formula: Expr) -> Expr:
        part = chance.mean(chosen(condition, formula, S.Zero), scope)
        return divide(part, chance.mean(truth(condition), scope)) if given else part

    if form == "P":
        return mean(truth(All(tuple(map(scope.statement, subjects)))))
    if form == "E":
        return entrywise(mean, scope.value(subjects[0]))
    a, b = (scope.number(each) for each in (subjects[0], subjects[-1]))
    return mean(multiply(subtract(a, mean(a)), subtract(b, mean(b))))


def _density(scope: Scope, subject: Node, point: Node) -> Value:
    if law := law_of(subject, scope):
        return entrywise(law.density, scope.value(point))
    chance, formula = scope.unknowns.chance, ordinary(scope.number(subject))
    [symbol] = symbols_in(formula) & chance.names.keys()
    own = chance.law(chance.names[symbol], scope)
    slope, offset = formula.diff(symbol), formula.subs(symbol, 0)
    size = choose(Comparison(slope, "<", S.Zero), negate(slope), slope)

    def density(y: Expr) -> Expr:
        value = own.density(divide(subtract(y, offset), slope))
        return value if own.record.is_discrete else divide(value, size)

    return entrywise(density, scope.value(point))


def information(scope: Scope, call: Call) -> Expr | None:
    """`H` or `KL`, if it is of named distributions that are no vectors."""
    laws = [law for each in call.arguments if (law := law_of(each, scope))]
    if all(law.record.name == "Bernoulli" for law in laws):
        return None
    x, own = sympy.Dummy("x", real=True), laws[0]
    cross = negate(laws[-1].log_density(x))
    value = own.mean(add(cross, own.log_density(x)) if call.function == "KL" else cross, x)
    for a, b, operator in zip(own.ends, laws[-1].ends, (">=", "<="), strict=True):
        if a != b and b.is_finite is not False:
            value = choose(Comparison(a, operator, b), value, UNDEFINED)
    return value


FORMS: dict[str, Callable[..., Value]] = {
    **{form: partial(_average, form) for form in ("P", "E", "Var", "Cov")},
    "pdf": _density,
}
