"""The `given` lines at one choice of sizes and indices: a value or a symbol for each free name,
and conditions."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import sympy
from sympy import Expr, S

from ..syntax.tree import Call, ForAll, Index, Logic, Membership, Name, Node, Range, Relation, Set
from .arrays import Unreadable, Value, as_number, entries, filled
from .calls import CallingScope
from .chance import Chance
from .declarations import is_of_chance
from .expressions import (
    UNDEFINED,
    Comparison,
    Unspecified,
    floor,
    multiply,
    ordinary,
    subtract,
    symbols_in,
)
from .kinds import SQUARE_KINDS, general, requirements
from .lines import Lines, mentions, name_of, names_in
from .scope import Scope
from .statements import Statement, demands, ways

CONSTANTS = {"pi": sympy.pi, "oo": sympy.oo}
FUNCTIONS, OPTIMA = Name("functions"), {"argmin", "argmax", "minimum", "maximum"}


@dataclass
class Undecided(Exception):
    """Reading goes on once this name has one of these values, or any whole number if None."""

    name: str
    options: Sequence[int] | None


class OutsideDomain(Exception):
    """The values chosen so far break a `given` line."""


class Unknowns:
    """Indices and members of finite sets take their values from `chosen`. Other whole numbers,
    such as sizes, stay symbols until a sum or a subscript needs them."""

    def __init__(self, lines: Lines, chosen: Mapping[str, int]) -> None:
        self.lines, self.chosen, self.domains = lines, chosen, lines.domains
        self.scope = CallingScope(self)
        self.values: dict[str, Value] = {}
        self.symbols: dict[Expr, None] = {}
        self.conditions: list[Comparison] = []
        self._whole = self._whole_names()
        self._forks = 0
        self.chance = Chance(self)

    def _whole_names(self) -> set[str]:
        """The counts, and every name in the ends of a range or in the size of a vector."""
        whole = {name for name, domains in self.domains.items() if Name("counts") in domains}
        for domains in self.domains.values():
            whole.update(*(names_in(d) for d in domains if isinstance(d, Range | Call)))
        return self.lines.unfolded(whole)

    def is_whole(self, name: str) -> bool:
        return name in self._whole or self.ends_of(name) is not None

    def ends_of(self, index: str) -> tuple[Node, Node] | None:
        ranges = (d for d in self.domains.get(index, ()) if isinstance(d, Range))
        return next(((each.first, each.last) for each in ranges), None)

    def settled(self, expression: Expr) -> Expr:
        """Worked out, with a value for each whole number in it."""
        if expression.is_Number:
            return expression
        if whole := [x.name for x in symbols_in(expression) if x.is_integer and x in self.symbols]:
            raise Undecided(min(whole), None)
        return ordinary(expression)

    def value(self, name: str) -> Value:
        if name not in self.values:
            self.values[name] = self._new(name)
            for domain in self.domains.get(name, ()):
                if domain not in (self._kind_of(name), FUNCTIONS):
                    self._require_all(self._membership(self.values[name], domain, self.scope))
        return self.values[name]

    def _kind_of(self, name: str) -> Call | None:
        """Of several, the one that says most."""
        kinds = [domain for domain in self.domains.get(name, ()) if isinstance(domain, Call)]
        return min(kinds, key=lambda kind: kind.function in ("reals", "invertible"), default=None)

    def _new(self, name: str) -> Value:
        if name in CONSTANTS and name not in self.domains:
            return CONSTANTS[name]
        if kind := self._kind_of(name):
            sizes = [self.scope.subscript(size) or 0 for size in _sizes(kind)]
            return self._array(name, kind.function, sizes)
        for domain in self.domains.get(name, ()):
            match domain:
                case Name("functions"):
                    return Unspecified.general(lambda k: self.symbol(f"{name}[{k}]"))
                case Set():
                    return self._one_of(name, domain, self.scope)
                case Range(first, last):
                    return S(self.choice(name, self.scope.span(first, last)))
        if name in self.chosen:
            return S(self.chosen[name])
        return self.symbol(name, integer=name in self._whole or None)

    def choice(self, name: str, options: range) -> int:
        if name not in self.chosen:
            raise Undecided(name, options)
        return self.chosen[name]

    def symbol(self, name: str, **assumptions: bool | None) -> Expr:
        symbol = sympy.Symbol(name, real=True, **assumptions)
        self.symbols[symbol] = None
        return symbol

    def _one_of(self, name: str, options: Set, scope: Scope) -> Expr:
        member = scope.number(options.items[self.choice(name, range(len(options.items)))])
        if member.args:  # It must have a value.
            self.require(Comparison(member, "=", member))
        return member

    def _array(self, name: str, kind: str, sizes: list[int]) -> Value:
        if min(sizes) < 1:
            raise OutsideDomain
        if kind == "reals" and self._has_counts(name):
            return filled(sizes, lambda *place: self.symbol(f"{name}{list(place)}", integer=True))
        if kind not in ("reals", "positives") or not (listed := self._entry_set(name)):
            return general(self, name, kind, sizes)
        indices, options = listed

        def entry(*place: int) -> Expr:
            return self._one_of(f"{name}{list(place)}", options, _at(self.scope, indices, place))

        self._require_all(requirements(array := filled(sizes, entry), kind))
        return array

    def _has_counts(self, name: str) -> bool:
        """Whether a line says `x[i] in counts for all i`."""
        lines = (line for line in self.lines.facts if isinstance(line, ForAll))
        counts = ((x, Membership((Index(Name(name), x.indices),), Name("counts"))) for x in lines)
        return any(line.statement == wanted for line, wanted in counts)

    def _entry_set(self, name: str) -> tuple[Sequence[Node], Set] | None:
        """The `i` and the `{0, 1}` of `y[i] in {0, 1} for all i`."""
        for line in self.lines.facts:
            match line:
                case ForAll(Membership(members, Set() as options), indices):
                    is_entire = len(set(indices)) == len(indices) and name not in names_in(options)
                    if is_entire and Index(Name(name), indices) in members:
                        return indices, options
        return None

    def read_conditions(self) -> None:
        for line in self.lines.facts:
            if not isinstance(line, Membership):
                self._require_all(self._stated(line, self.scope))
        for name, domains in self.domains.items():
            for domain in domains if name in self.lines.defining else ():
                self._require_all(self._membership(self.scope.named(name), domain, self.scope))

    def read_declarations(self) -> None:
        """Even a name that is not used must have some value, but it need not be chosen."""
        for name, domains in self.domains.items():
            match domains:
                case _ if name in self.lines.defining or name in self.values:
                    pass
                case [Range(first, last)]:
                    self._require_in_order(*map(self.scope.number, (first, last)))
                case [Call(_, sizes)]:
                    for size in sizes:
                        self._require_in_order(S.One, self.scope.number(size))
                case [Name("functions")]:
                    pass
                case _:
                    self.value(name)

    def _require_in_order(self, first: Expr, last: Expr) -> None:
        self._require_all((*_wholeness(first), *_wholeness(last)))
        self.require(Comparison(first, "<=", last))

    def range_of(self, name: str, inside: Scope) -> list[Statement]:
        """What the lines say of the variable of an optimum."""
        found: list[Statement] = []
        for line in self.lines.facts:
            names = self.lines.unfolded(mentions(line))
            if name not in names:
                continue
            if is_of_chance(line):
                continue
            is_a_size = isinstance(line, Membership) and name in names_in(line.domain)
            if is_a_size or names & OPTIMA or name in self.lines.defining:
                raise Unreadable
            found += self._stated(line, inside.outside)
        own = frozenset(entries(inside.named(name)))
        return [
            each
            for each in found
            if not isinstance(each, Comparison)
            or (own & symbols_in(each.gap) and not _infinite_gap(each))
        ]

    def _stated(self, line: Node, scope: Scope) -> Iterator[Statement]:
        match line:
            case _ if is_of_chance(line):
                pass
            case Call("independent"):
                yield from self.chance.conditions(line, scope)
            case Relation() | Logic():
                yield from demands(scope.statement(line))
            case Membership(members, domain):
                for member in members:
                    yield from self._membership(scope.value(member), domain, scope)
            case ForAll(statement, indices):
                for place in product(*(self._span(index, statement) for index in indices)):
                    yield from self._stated(statement, _at(scope, indices, place))
            case _:
                raise Unreadable

    def _span(self, index: Node, statement: Node) -> range:
        """As declared, or else that of the vector which it subscripts."""
        if ends := self.ends_of(name_of(index)):
            return self.scope.span(*ends)
        for node in statement.walk():
            if isinstance(node, Index) and index in node.indices:
                vector = self.scope.value(node.base)
                for _ in range(node.indices.index(index)):
                    vector = vector[1]
                if vector.subscripts is not None:
                    return vector.subscripts
        raise Unreadable

    def _membership(self, value: Value, domain: Node, scope: Scope) -> Iterator[Comparison]:
        if isinstance(domain, Call):
            size = multiply(*map(scope.number, _sizes(domain)))
            yield Comparison(S(len(entries(value))), "=", size)
            yield from requirements(value, domain.function)
            return
        number = as_number(value)
        match domain:
            case Set(items) if number not in (options := [scope.number(item) for item in items]):
                yield Comparison(multiply(*(subtract(number, x) for x in options)), "=", S.Zero)
            case Range(first, last):
                yield from _wholeness(number)
                yield Comparison(scope.number(first), "<=", number)
                yield Comparison(number, "<=", scope.number(last))
            case Name("counts"):
                yield from _wholeness(number)
                yield Comparison(number, ">=", S.Zero)
            case Name(word) if word != "reals":
                raise Unreadable

    def _require_all(self, statements: Iterable[Statement]) -> None:
        """Each way in which one of them can hold is a case."""
        for options in map(ways, statements):
            self._forks += len(options) > 1
            taken = self.choice(f"(or {self._forks})", range(len(options))) if options[1:] else 0
            for condition in options[taken]:
                self.require(condition)

    def require(self, condition: Comparison) -> None:
        gap = _infinite_gap(condition) or condition.gap
        if not gap.is_Number and UNDEFINED not in (condition.left, condition.right):
            self.conditions.append(condition)
        elif not gap.is_Number or sympy.sign(gap) not in condition.signs:
            raise OutsideDomain


def _sizes(kind: Call) -> Sequence[Node]:
    is_square = kind.function in SQUARE_KINDS and len(kind.arguments) == 1
    return kind.arguments * 2 if is_square else kind.arguments


def _infinite_gap(condition: Comparison) -> Expr | None:
    """As in `0 < x < oo`."""
    terms = sympy.Add.make_args(condition.gap)
    return next((term for term in terms if term in (sympy.oo, -sympy.oo)), None)


def _wholeness(value: Expr) -> list[Comparison]:
    return [] if ordinary(value).is_integer else [Comparison(floor(value), "=", value)]


def _at(scope: Scope, indices: Sequence[Node], place: Sequence[int]) -> Scope:
    for index, i in zip(indices, place, strict=True):
        scope = scope.naming(name_of(index), S(i))
    return scope
