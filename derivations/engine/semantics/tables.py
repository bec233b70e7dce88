"""Joint distributions. A table is an array that sums to 1, and a marginal is a sum over it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import reduce

from ..syntax.errors import FormulaError
from ..syntax.source import to_text
from ..syntax.tree import Call, Name, Node, Relation
from . import terms
from .scope import Scope
from .space import Independence, parts_of
from .terms import ONE, Head, Term, add, divide, fresh, mul, subtract
from .vectors import Span, Vector

Place = Mapping[str, Term]  # the values of some indices
Marginal = Callable[[Place], Term]


class Table:
    def __init__(self, scope: Scope, name: str) -> None:
        self.name, self.indices = name, scope.reading.space.tables[name]
        self.spans = {index: _span(scope, index, name) for index in self.indices}
        self.entry: Callable[..., Term] = lambda *place: terms.entry(name, *place)
        if name in scope.given.definitions:
            array = scope.outermost(held=True).named(name)
            if not isinstance(array, Vector) or len(array.spans) != len(self.indices):
                raise FormulaError(f"`{name}` needs a subscript for each of its indices.")
            self.entry = array.entry
        statements = scope.reading.space.of_indices
        self.statements = [each for each in statements if each.names <= set(self.indices)]

    @property
    def sizes(self) -> tuple[Term, ...]:
        return tuple(_counted(last, first) for first, last in self.spans.values())

    def as_written(self, place: Place) -> Term:
        def entry(full: Place) -> Term:
            return self.entry(*(_counted(full[i], self.spans[i][0]) for i in self.indices))

        return self._summed(entry, place, self.indices)

    @property
    def marginal(self) -> Marginal:
        start: Marginal = self.as_written
        return reduce(self._made_to_satisfy, self.statements, start)

    def _made_to_satisfy(self, old: Marginal, statement: Independence) -> Marginal:
        """The table with the joint distribution of the statement's indices put in its factored
        form. One that satisfies the statement is left as it is, so any table may be put in."""
        members, given = (list(map(to_text, x)) for x in (statement.members, statement.conditions))

        def factored(place: Place) -> Term:
            condition = _only(place, given)
            factors = [old({**condition, each: place[each]}) for each in members if each in place]
            if given:
                factors[1:] = [divide(factor, old(condition)) for factor in factors[1:]]
            return mul(*factors)

        def with_others(place: Place) -> Term:
            return divide(mul(old(place), factored(place)), old(_only(place, statement.names)))

        def marginal(place: Place) -> Term:
            if not place.keys() <= statement.names:
                return self._summed(with_others, place, (*members, *given))
            is_changed = len(place.keys() & members) > 1
            return self._summed(factored, place, given) if is_changed else old(place)

        return marginal

    @property
    def mended(self) -> list[Vector]:
        """For each statement, the table as written made to satisfy that one."""
        return [self.array(self._made_to_satisfy(self.as_written, x)) for x in self.statements]

    def _summed(self, summand: Marginal, place: Place, indices: Iterable[str]) -> Term:
        """Over those of the indices that have no value."""
        bound = {index: fresh(index) for index in indices if index not in place}
        total = summand({**place, **bound})
        for index, variable in reversed(bound.items()):
            total = Term(Head.SUM, (total, variable, *self.spans[index]))
        return total

    def array(self, marginal: Marginal) -> Vector:
        def entry(*subscripts: Term) -> Term:
            firsts = (first for first, _ in self.spans.values())
            values = (
                i if first == ONE else add(i, first, terms.MINUS_ONE)
                for i, first in zip(subscripts, firsts, strict=True)
            )
            return marginal(dict(zip(self.indices, values, strict=True)))

        return Vector(tuple((ONE, size) for size in self.sizes), entry)


def _only(place: Place, indices: Iterable[str]) -> dict[str, Term]:
    return {index: place[index] for index in indices}


def _counted(value: Term, first: Term) -> Term:
    """Its position in a range, from 1."""
    if value.head == first.head == Head.NUMBER:
        return terms.number(value.value - first.value + 1)
    return value if first == ONE else add(subtract(value, first), ONE)


def _span(scope: Scope, index: str, table: str) -> Span:
    if span := scope.outermost().declared_span(index):
        return span
    raise FormulaError(f"The index `{index}` of `{table}` has no range. Give `{index} in 1..K`.")


def probability_in(scope: Scope, call: Call) -> Term:
    """`p(x)`, `p(z | x)` or `p(z = 1 | x)`: the names choose the marginal."""
    table, (subjects, conditions) = Table(scope, call.function), parts_of(call)
    place: dict[str, Term] = {}
    for argument in (*conditions, *subjects):
        index, value = _index_and_value(argument)
        if index not in table.indices or index in place:
            first, listed = table.indices[0], ", ".join(table.indices)
            raise FormulaError(
                f"`{table.name}` takes its indices, each at most once: `{table.name}({listed})`. "
                f"For a value, write `{table.name}({first} = 1)`.",
                argument.place,
            )
        place[index] = scope.within(scope.number(value), table.spans[index])
    joint = terms.guard(table.marginal(place), *place.values())
    given = list(place)[: len(conditions)]
    return divide(joint, table.marginal(_only(place, given))) if given else joint


def _index_and_value(argument: Node) -> tuple[str, Node]:
    match argument:
        case Name(index):
            return index, argument
        case Relation((Name(index), value), ("=",)):
            return index, value
    return "", argument
