"""A claim written out at each small size, for each value of its indices and finite sets.

In each case, the `given` lines yield a value or a symbol for each free name, and conditions.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice, product
from math import prod
from random import Random
from typing import NamedTuple

import sympy
from sympy import Expr, S

from ..syntax.tree import (
    Call,
    Definition,
    ForAll,
    Index,
    Membership,
    Name,
    Negation,
    Node,
    Number,
    Range,
    Relation,
    Set,
)
from .expressions import (
    UNDEFINED,
    Comparison,
    add,
    divide,
    multiply,
    ordinary,
    parts,
    subtract,
    symbols_in,
)
from .scope import MAX_TERMS, Scope, Unreadable, Value, Vector, entries, name_of

# One size takes its 3 least values. Two take (1, 1), (1, 2), (1, 3), (2, 1), (2, 2) and (3, 1).
GROWTH = 2
MAX_OPTIONS = 12
MAX_CASES = 200
MIDDLE_SIZE, LARGE_SIZE, MAX_TYPED_SIZE = 4, 101, 300

Order = Callable[[Sequence[int]], Sequence[int]]  # which of some options to try

CONSTANTS = {"pi": sympy.pi, "oo": sympy.oo}


@dataclass(frozen=True, eq=False)
class Case:
    """The claim holds if all its `tests` do, wherever the `conditions` hold."""

    left: Expr
    right: Expr
    tests: tuple[Comparison, ...]
    conditions: tuple[Comparison, ...]
    symbols: tuple[Expr, ...]
    spare: tuple[Expr, ...]  # the symbols that none of these hold
    values: Mapping[str, Value]  # by the author's names

    def has(self, *kinds: type) -> bool:
        return any(isinstance(x, kinds) for side in (self.left, self.right) for x in parts(side))


class _Large(NamedTuple):
    size: int  # for the first size that is met; the others are 3
    order: Order


class Claim:
    def __init__(self, left: Node, operator: str, right: Node, lines: Sequence[Node]) -> None:
        self.left, self.operator, self.right = left, operator, right
        self.lines = _bearing_on(_mentions(left) | _mentions(right), lines)
        self.is_exhaustive = True  # whether `small_cases` left nothing out
        self._random = Random(0)
        self._has_size = False
        nodes = (node for tree in (left, right, *self.lines) for node in tree.walk())
        typed = {node.value for node in nodes if isinstance(node, Number)}
        self._typed = sorted(set(map(int, typed)))
        self._has_bound = operator != "=" and not typed <= {0, 1}  # as in `H(P) <= 4`

    def small_cases(self) -> list[Case]:
        cases = list(islice(self._cases({}, GROWTH, None), MAX_CASES + 1))
        self.is_exhaustive &= len(cases) <= MAX_CASES
        return cases

    @property
    def large_sizes(self) -> list[int]:
        """Once `small_cases` has run. A number that was typed may be where a pattern breaks."""
        typed = [n + k for n in self._typed[::-1] if 2 < n <= MAX_TYPED_SIZE for k in (0, 1)]
        sizes = {MIDDLE_SIZE, *typed[:4], *([LARGE_SIZE] if self._has_bound else [])}
        return sorted(sizes) if self._has_size else []

    def large_cases(self, size: int) -> list[Case]:
        """With indices and members of sets drawn, and for an inequality also at either end."""
        orders: list[Order] = [lambda options: self._random.sample(options, min(len(options), 3))]
        if self.operator != "=" and size < LARGE_SIZE:
            orders += [lambda options: options[:3], lambda options: options[:-4:-1]]
        found = (next(self._cases({}, 0, _Large(size, order)), None) for order in orders)
        return list({(case.tests, case.conditions): case for case in found if case}.values())

    def _cases(self, chosen: dict[str, int], growth: int, large: _Large | None) -> Iterator[Case]:
        unknowns = Unknowns(self.lines, chosen)
        try:
            unknowns.read_conditions()
            left, right = map(unknowns.scope.number, (self.left, self.right))
            unknowns.read_declarations()
        except OutsideDomain:
            return
        except Unreadable:
            self.is_exhaustive &= large is not None
            return
        except Undecided as undecided:
            name, options = undecided.name, undecided.options
        else:
            tests, conditions = self._tests(left, right), tuple(dict.fromkeys(unknowns.conditions))
            used = [left, right, *(condition.gap for condition in conditions)]
            found = frozenset().union(*map(symbols_in, used))
            symbols = tuple(symbol for symbol in unknowns.symbols if symbol in found)
            spare = tuple(symbol for symbol in unknowns.symbols if symbol not in found)
            yield Case(left, right, tests, conditions, symbols, spare, unknowns.values)
            return
        is_size, fruitful = options is None, 0
        self._has_size |= is_size
        for option in self._in_order(options, large):
            spent = fruitful if is_size else 0
            later = large._replace(size=3) if large and is_size else large
            cases = self._cases({**chosen, name: option}, growth - spent, later)
            if first := next(cases, None):
                yield first
                yield from cases
                fruitful += 1
                if is_size and fruitful > growth:
                    return

    def _in_order(self, options: Sequence[int] | None, large: _Large | None) -> Sequence[int]:
        if options is None:
            near_typed = (n + k for n in self._typed for k in range(4))
            return [large.size] if large else sorted({*range(13), *near_typed})
        if large:
            return large.order(options)
        if len(options) <= MAX_OPTIONS:
            return list(options)
        self.is_exhaustive = False
        typed = (n for n in self._typed if n in options)
        return sorted({*options[:2], options[len(options) // 2], *options[-2:], *typed})

    def _tests(self, left: Expr, right: Expr) -> tuple[Comparison, ...]:
        if self.operator != "~=":
            return (Comparison(left, self.operator, right),)
        shown = self.right.operand if isinstance(self.right, Negation) else self.right
        if not isinstance(shown, Number):
            raise Unreadable
        half = sympy.S(10) ** Decimal(shown.digits).as_tuple().exponent / 2
        return (  # Halves round away from zero.
            Comparison(left, ">=" if right > 0 else ">", right - half),
            Comparison(left, "<=" if right < 0 else "<", right + half),
        )


def _mentions(tree: Node) -> set[str]:
    return _names_in(tree) | {node.function for node in tree.walk() if isinstance(node, Call)}


def _bearing_on(names: set[str], lines: Sequence[Node]) -> list[Node]:
    """The lines that these names lead to. A definition that is not used imposes nothing."""
    definitions = {_defined_name(line): line for line in lines if isinstance(line, Definition)}

    def unfolded(found: set[str]) -> set[str]:
        more = found.union(*(_mentions(definitions[name]) for name in found & definitions.keys()))
        return found if more == found else unfolded(more)

    facts = {line: unfolded(_subjects(line)) for line in lines if not isinstance(line, Definition)}
    names = unfolded(names)
    while not (tied := set().union(*(each for each in facts.values() if each & names))) <= names:
        names |= tied
    facts |= {line: {_defined_name(line)} for line in lines if isinstance(line, Definition)}
    return [line for line in lines if facts[line] & names]


def _subjects(line: Node) -> set[str]:
    words = {"counts", "reals", "positives", "simplex", "onehot"}
    return _mentions(line) - (words if isinstance(line, Membership) else set())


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

    def __init__(self, lines: Sequence[Node], chosen: Mapping[str, int]) -> None:
        self.lines, self.chosen = lines, chosen
        self.definitions = {_defined_name(x): x for x in lines if isinstance(x, Definition)}
        self.domains: dict[str, list[Node]] = {}
        for line in lines:
            if isinstance(line, Membership):
                for member in line.members:
                    self.domains.setdefault(name_of(member), []).append(line.domain)
        self.scope = Scope(self)
        self.values: dict[str, Value] = {}
        self.symbols: dict[Expr, None] = {}
        self.conditions: list[Comparison] = []
        self.whole = self._whole_names()

    def _whole_names(self) -> set[str]:
        """The counts, and every name in the ends of a range or in the size of a vector."""
        whole = {name for name, domains in self.domains.items() if Name("counts") in domains}
        for domains in self.domains.values():
            whole.update(*(_names_in(d) for d in domains if isinstance(d, Range | Call)))
        waiting = set(whole)
        while waiting:
            if definition := self.definitions.get(waiting.pop()):
                waiting |= _names_in(definition) - whole
                whole |= waiting
        return whole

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
                if not isinstance(domain, Call):
                    self._require_member(self.values[name], domain, self.scope)
        return self.values[name]

    def _new(self, name: str) -> Value:
        if name in CONSTANTS and name not in self.domains:
            return CONSTANTS[name]
        for domain in self.domains.get(name, ()):
            match domain:
                case Call(kind, sizes):
                    return self._vector(name, kind, [self.scope.subscript(n) or 0 for n in sizes])
                case Set():
                    return self._one_of(name, domain, self.scope)
                case Range(first, last):
                    return S(self.choice(name, self.scope.span(first, last)))
        if name in self.chosen:
            return S(self.chosen[name])
        return self.symbol(name, integer=name in self.whole or None)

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

    def _vector(self, name: str, kind: str, sizes: list[int]) -> Value:
        if min(sizes) < 1:
            raise OutsideDomain
        if prod(sizes) > MAX_TERMS:
            raise Unreadable
        places = list(product(*(range(1, size + 1) for size in sizes)))
        labels = [f"{name}{list(place)}" for place in places]
        flat = self._entries(name, kind, labels)
        if kind in ("reals", "positives") and (listed := self._entry_set(name)):
            flat = [
                self._one_of(label, listed[1], _at(self.scope, listed[0], place))
                for label, place in zip(labels, places, strict=True)
            ]
            self._require_kind(Vector.of(flat), kind)
        for size in reversed(sizes):
            flat = [Vector.of(flat[start : start + size]) for start in range(0, len(flat), size)]
        return flat[0]

    def _entries(self, name: str, kind: str, labels: list[str]) -> list[Value]:
        match kind:
            case "reals" | "positives":
                return [self.symbol(x, positive=kind == "positives" or None) for x in labels]
            case "simplex":  # any positive weights, divided by their sum
                weights = [*self._entries(name, "positives", labels[:-1]), S.One]
                total = add(*weights)
                return [divide(weight, total) for weight in weights]
            case "onehot":
                hot = self.choice(name, range(len(labels)))
                return [S(int(i == hot)) for i in range(len(labels))]
        raise Unreadable

    def _entry_set(self, name: str) -> tuple[Sequence[Node], Set] | None:
        """The `i` and the `{0, 1}` of `y[i] in {0, 1} for all i`."""
        for line in self.lines:
            match line:
                case ForAll(Membership(members, Set() as options), indices):
                    is_entire = len(set(indices)) == len(indices) and name not in _names_in(options)
                    if is_entire and Index(Name(name), indices) in members:
                        return indices, options
        return None

    def read_conditions(self) -> None:
        for line in self.lines:
            if not isinstance(line, Definition | Membership):
                self._read(line, self.scope)
        for name, domains in self.domains.items():
            for domain in domains if name in self.definitions else ():
                self._require_member(self.scope.named(name), domain, self.scope)

    def read_declarations(self) -> None:
        """Even a name that is not used must have some value, but it need not be chosen."""
        for name, domains in self.domains.items():
            match domains:
                case _ if name in self.definitions or name in self.values:
                    pass
                case [Range(first, last)]:
                    self._require_in_order(*map(self.scope.number, (first, last)))
                case [Call(_, sizes)]:
                    for size in sizes:
                        self._require_in_order(S.One, self.scope.number(size))
                case _:
                    self.value(name)

    def _require_in_order(self, first: Expr, last: Expr) -> None:
        self._require_whole(first)
        self._require_whole(last)
        self.require(Comparison(first, "<=", last))

    def _read(self, line: Node, scope: Scope) -> None:
        match line:
            case Relation():
                for comparison in scope.comparisons(line):
                    self.require(comparison)
            case Membership(members, domain):
                for member in members:
                    self._require_member(scope.value(member), domain, scope)
            case ForAll(statement, indices):
                for place in product(*(self._span(index, statement) for index in indices)):
                    self._read(statement, _at(scope, indices, place))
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

    def _require_member(self, value: Value, domain: Node, scope: Scope) -> None:
        match domain:
            case Call(kind, sizes):
                size = multiply(*map(scope.number, sizes))
                self.require(Comparison(S(len(entries(value))), "=", size))
                self._require_kind(value, kind)
            case Set(items):
                self._require_among(value, [scope.number(item) for item in items])
            case Range(first, last):
                self._require_whole(value)
                self.require(Comparison(scope.number(first), "<=", value))
                self.require(Comparison(value, "<=", scope.number(last)))
            case Name("counts"):
                self._require_whole(value)
                self.require(Comparison(value, ">=", S.Zero))
            case _ if domain != Name("reals"):
                raise Unreadable

    def _require_kind(self, vector: Value, kind: str) -> None:
        for entry in entries(vector):
            if kind in ("positives", "simplex"):
                self.require(Comparison(entry, ">", S.Zero))
            if kind == "onehot":
                self._require_among(entry, [S.Zero, S.One])
        if kind in ("simplex", "onehot"):
            self.require(Comparison(add(*entries(vector)), "=", S.One))

    def _require_among(self, value: Expr, options: list[Expr]) -> None:
        if value not in options:
            gaps = (subtract(value, option) for option in options)
            self.require(Comparison(multiply(*gaps), "=", S.Zero))

    def _require_whole(self, value: Expr) -> None:
        if not ordinary(value).is_integer:
            self.require(Comparison(sympy.floor(value, evaluate=False), "=", value))

    def require(self, condition: Comparison) -> None:
        gap = condition.gap
        if gap.is_Add and (infinite := {sympy.oo, -sympy.oo}.intersection(gap.args)):
            gap = infinite.pop()  # as in `0 < x < oo`
        if not gap.is_Number and UNDEFINED not in (condition.left, condition.right):
            self.conditions.append(condition)
        elif not gap.is_Number or sympy.sign(gap) not in condition.signs:
            raise OutsideDomain


def _at(scope: Scope, indices: Sequence[Node], place: Sequence[int]) -> Scope:
    for index, i in zip(indices, place, strict=True):
        scope = scope.naming(name_of(index), S(i))
    return scope


def _names_in(tree: Node) -> set[str]:
    return {node.name for node in tree.walk() if isinstance(node, Name)}


def _defined_name(definition: Definition) -> str:
    match definition.target:
        case Name(name) | Call(name) | Index(Name(name)):
            return name
    raise Unreadable
