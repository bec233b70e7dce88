"""From the written tree to literal expressions, definitions unfolded and arrays written out."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import lru_cache, partial, reduce
from itertools import product as pairs_of
from typing import Any, Protocol, Self

import sympy
from sympy import Expr, S

from ..syntax.tree import (
    Binary,
    Call,
    Definition,
    Index,
    Logic,
    Name,
    Names,
    Negation,
    Node,
    Number,
    Relation,
    Transpose,
    Tuple,
)
from .arrays import (
    Unreadable,
    Value,
    Vector,
    as_number,
    by_place,
    changed,
    entries,
    entrywise,
    product,
    subscripts_of,
    transposed,
)
from .expressions import (
    UNDEFINED,
    Comparison,
    add,
    choose,
    divide,
    multiply,
    negate,
    provided,
    raised,
    subtract,
)
from .lines import Lines, Rule, mentions, name_of, place_of
from .sequences import Unrolling
from .statements import (
    ARROWS,
    All,
    Either,
    Statement,
    at_once,
    compared,
    denial,
    inferred,
    rounded,
    truth,
)

STEPS_TO_A_SHAPE = 3

_OPERATIONS: dict[str, Callable[..., Expr]] = {
    "+": add,
    "-": subtract,
    "*": multiply,
    "/": divide,
    "^": raised,
}


class FreeNames(Protocol):
    """What the `given` lines say of them."""

    lines: Lines
    chance: Any

    def value(self, name: str) -> Value: ...
    def ends_of(self, index: str) -> tuple[Node, Node] | None: ...
    def settled(self, expression: Expr) -> Expr: ...
    def is_whole(self, name: str) -> bool: ...
    def range_of(self, name: str, inside: Any) -> list[Statement]: ...


@dataclass(frozen=True)
class Scope(ABC):
    """`here` holds indices and parameters, which a definition does not see. `varied` holds the
    variables of the derivatives, limits and the like around this spot, which it does."""

    unknowns: FreeNames
    here: Mapping[str, Value] = field(default_factory=dict)
    varied: Mapping[str, Value] = field(default_factory=dict)
    depth: int = 0  # of derivatives
    unfolded: dict[str, Value] = field(default_factory=dict)
    in_record: bool = False  # whose text does not see the author's functions

    @abstractmethod
    def called(self, call: Call) -> Value: ...

    def seeing(self, here: Mapping[str, Value]) -> Self:
        kept = self.varied, self.depth, self.unfolded, self.in_record
        return type(self)(self.unknowns, here, *kept)

    def naming(self, name: str, value: Value) -> Self:
        return self.seeing({**self.here, name: value})

    def varying(self, name: str, value: Value) -> Self:
        if name in self.here:
            return self.naming(name, value)
        return replace(self, varied={**self.varied, name: value}, unfolded={})

    def setting(self, target: Node, new: Value) -> Self:
        """With a name, a part of an array or a term of a sequence changed."""
        if not isinstance(target, Index):
            return self.varying(name_of(target), new)
        place = [self.subscript(i) for i in target.indices]
        match target.base:
            case Name(name) if name not in self.here and self.unknowns.lines.is_sequence(name):
                term = _entry(self.named(name), place[0])
                return self.varying(f"{name}[{place[0]}]", changed(term, place[1:], new))
        return self.setting(target.base, changed(self.value(target.base), place, new))

    @property
    def outside(self) -> Self:
        return self.seeing({})

    @property
    def deeper(self) -> Self:
        return replace(self, depth=self.depth + 1, unfolded={})

    def value(self, node: Node) -> Value:
        match node:
            case Number():
                return _exactly(node)
            case Name(name):
                return self.named(name)
            case Negation(operand):
                return entrywise(negate, self.value(operand))
            case Transpose(operand):
                return transposed(self.value(operand))
            case Binary("@", left, right):
                return product(self.value(left), self.value(right))
            case Binary(operator, left, right):
                return entrywise(_OPERATIONS[operator], self.value(left), self.value(right))
            case Tuple(items):
                return Vector.of([self.value(item) for item in items])
            case Index(Name("E"), arguments) if self._is_a_mean():
                return self.called(Call("E", arguments))
            case Relation() | Logic():  # an event, as an argument
                return truth(self.statement(node))
            case Index(base, indices):
                return reduce(self._subscripted, indices, self.value(base))
            case Call():
                return self.called(node)
        raise Unreadable

    def _is_a_mean(self) -> bool:
        lines = self.unknowns.lines
        is_an_array = any(isinstance(kind, Call) for kind in lines.domains.get("E", ()))
        is_a_sample = "E" in lines.chance and "iid" in mentions(lines.chance["E"].domain)
        return not (is_an_array or is_a_sample or "E" in lines.defining or "E" in self.here)

    def number(self, node: Node) -> Expr:
        return as_number(self.value(node))

    def whole(self, number: Expr) -> int | None:
        """None if it is not a whole number."""
        value = self.unknowns.settled(number)
        if not (value.is_Rational or value == UNDEFINED):
            raise Unreadable
        return int(value) if value.is_Integer else None

    def subscript(self, node: Node) -> int | None:
        return self.whole(self.number(node))

    def span(self, first: Node, last: Node) -> range:
        start, end = self.subscript(first), self.subscript(last)
        if start is None or end is None:
            raise Unreadable
        return range(start, end + 1)

    def _subscripted(self, array: Value, index: Node) -> Value:
        i = self.number(index)
        if self.unknowns.settled(i).is_Rational or not getattr(array, "subscripts", None):
            return _entry(array, self.whole(i))
        result = UNDEFINED  # The subscript varies, as `argmax(z)` does.
        for k in subscripts_of(array):
            result = entrywise(partial(choose, Comparison(i, "=", S(k))), array[k], result)
        return result

    def statement(self, node: Node, *, by_entry: bool = False) -> Any:
        """By entry, it may be an array of statements."""
        read = partial(self.statement, by_entry=by_entry)
        match node:
            case Logic("not", (operand,)):
                return entrywise(denial, read(operand))
            case Logic(operator, operands):
                return _joined(All if operator == "and" else Either, *map(read, operands))
            case Relation(operands, operators):
                sides = [side.items if isinstance(side, Names) else (side,) for side in operands]
                links = [
                    self.link(left, operator, right, by_entry=by_entry)
                    for k, operator in enumerate(operators)
                    for left, right in pairs_of(sides[k], sides[k + 1])
                ]
                return _joined(All, *links)
            case Name():  # an event, which is 0 or 1
                return Comparison(self.number(node), "=", S.One)
        raise Unreadable

    def link(self, left: Node, operator: str, right: Node, *, by_entry: bool = False) -> Any:
        if operator in ARROWS:
            sides = (self.statement(side, by_entry=by_entry) for side in (left, right))
            return entrywise(lambda a, b: inferred(a, operator, b), *sides)
        values = self.value(left), self.value(right)
        if by_entry and operator != "~=":
            return entrywise(lambda a, b: Comparison(a, operator, b), *values)
        return at_once(comparisons(*values, operator, right))

    def named(self, name: str) -> Value:
        for known in (self.here, self.varied, self.unfolded):
            if name in known:
                return known[name]
        match self.unknowns.lines.defining.get(name):
            case None if name in self.unknowns.lines.chance:
                return self.unknowns.chance.value(name, self)
            case None:
                return self.unknowns.value(name)
            case _ if self.unknowns.lines.is_sequence(name):
                self.unfolded[name] = self.outside.sequence(name)
            case [Definition(Name(), body)]:
                self.unfolded[name] = self.outside.value(body)
            case [Definition(Index(_, indices), body)]:
                self.unfolded[name] = self.outside.tabulated(body, indices)
            case _:
                raise Unreadable
        return self.unfolded[name]

    def tabulated(self, body: Node, indices: Sequence[Node]) -> Value:
        if not indices:
            return self.value(body)
        index, ends = name_of(indices[0]), self.unknowns.ends_of(name_of(indices[0]))
        return Vector(
            self.outside.span(*ends) if ends else None,
            lambda i: self.naming(index, S(i)).tabulated(body, indices[1:]),
        )

    def sequence(self, name: str) -> Vector:
        lines, rule = self.unknowns.lines.defining[name], self.unknowns.lines.rule_of(name)
        listed = [line for line in lines if not rule or line != rule.line]
        starts = {self.span(place_of(line), place_of(line)).start: line for line in listed}

        def step(place: int) -> Value:
            if (key := f"{name}[{place}]") in self.varied:
                return self.varied[key]
            return self._by_rule(rule, place) if rule else UNDEFINED

        def term(place: int) -> Value:
            if (key := f"{name}[{place}]") in self.varied:
                return self.varied[key]
            if place not in starts:
                return unrolling.term(place)
            start = self.tabulated(starts[place].body, _entry_indices(starts[place]))
            return self._zeros(name, place) if start == 0 and rule else start

        unrolling = Unrolling(starts, step)
        return Vector(None, term)

    def _by_rule(self, rule: Rule, place: int) -> Value:
        inside = self.naming(rule.letter, S(place - rule.shift))
        return inside.tabulated(rule.line.body, _entry_indices(rule.line))

    def _zeros(self, name: str, start: int) -> Value:
        """A start of 0 has the shape of the terms that follow from it."""
        if (key := f"{name}[{start}]") not in self.unfolded:
            terms = self.varying(key, S.Zero).named(name)
            near = (start + way * k for k in range(1, STEPS_TO_A_SHAPE + 1) for way in (1, -1))
            arrays = (term for k in near if isinstance(term := terms[k], Vector))
            self.unfolded[key] = by_place(next(arrays, S.Zero), lambda _: S.Zero)
        return self.unfolded[key]

    def applied(self, definition: Definition, values: Sequence[Value]) -> Value:
        here = dict(zip(map(name_of, definition.target.children()), values, strict=True))
        result = self.seeing(here).value(definition.body)
        numbers = (value for value in values if not isinstance(value, Vector))
        return reduce(partial(entrywise, provided), numbers, result)


def comparisons(left: Value, right: Value, operator: str, shown: Node) -> list[Comparison]:
    """They all hold just if the relation does. After `~=`, the digits that are `shown` count."""
    if operator != "~=":
        return compared(left, operator, right)
    return [x for pair in entries(entrywise(rounded, left, right, _units(shown))) for x in pair]


def _units(shown: Node) -> Value:
    """Those of the last digit of each number."""
    match shown:
        case Number(digits) | Negation(Number(digits)):
            return S(10) ** Decimal(digits).as_tuple().exponent
        case Tuple(items):
            return Vector.of([_units(item) for item in items])
        case Transpose(operand):
            return transposed(_units(operand))
    raise Unreadable


def _joined(kind: Callable[..., Statement], first: Any, *rest: Any) -> Any:
    return entrywise(lambda *parts: kind(parts), first, *rest) if rest else first


@lru_cache(maxsize=1024)
def _exactly(number: Number) -> Expr:
    return sympy.Rational(number.value)


def _entry_indices(line: Definition) -> list[Node]:
    """The `s` of `V[t+1, s] := ...`."""
    return list(line.target.children())[2:]


def _entry(vector: Value, i: int | None) -> Value:
    if isinstance(vector, Vector):
        if i is None and vector.subscripts is None:
            raise Unreadable
        return UNDEFINED if i is None else vector[i]
    if vector != UNDEFINED:
        raise Unreadable
    return vector
