"""Vectors of terms. They exist while a formula is read; its meaning holds only their entries."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from ..syntax.errors import FormulaError
from .terms import Head, Term, add, choice, entry, fresh, guard, number, substitute, subtract, test

Span = tuple[Term, Term]


@dataclass(frozen=True)
class Vector:
    """`entry` takes a subscript for each span. A span of None is one that was not declared."""

    spans: tuple[Span | None, ...]
    entry: Callable[..., Term]
    written_out: bool = False
    name: str = ""  # set where the entries are free to vary

    def total(self, summand: Callable[..., Term], *outer: Term, index: str = "i") -> Term:
        """The sum of `summand(*subscripts)` over all entries."""
        if len(outer) == len(self.spans):
            return summand(*outer)
        span = self.spans[len(outer)]
        if span is None:
            raise FormulaError("This vector has no length. Declare its index: `i in 1..K`.")
        if self.written_out:
            subscripts = map(number, range(int(span[0].value), int(span[1].value) + 1))
            return add(*(self.total(summand, *outer, each) for each in subscripts))
        bound = fresh(index)
        return Term(Head.SUM, (self.total(summand, *outer, bound, index=index), bound, *span))

    def row(self, *leading: Term) -> Value:
        if len(leading) == len(self.spans):
            return self.entry(*leading)
        rest = self.spans[len(leading) :]
        return Vector(rest, lambda *more: self.entry(*leading, *more), self.written_out)


Value = Term | Vector


def written_out(items: Sequence[Value], first: int = 1) -> Vector:
    """The vector `(a, b, c)`, or the matrix with these rows."""
    rows = [item for item in items if isinstance(item, Vector)]
    if rows and (len(rows) < len(items) or any(row.spans != rows[0].spans for row in rows)):
        raise FormulaError("The rows of this matrix differ in length.")
    last = first + len(items) - 1

    def item_at(subscript: Term, *rest: Term) -> Term:
        def among(low: int, high: int) -> Term:
            if low == high:
                item = items[low - first]
                return item.entry(*rest) if isinstance(item, Vector) else item
            middle = (low + high) // 2
            is_low = test(subtract(subscript, number(middle)), "0-")
            return choice(is_low, among(low, middle), among(middle + 1, high))

        if subscript.head == Head.NUMBER and subscript.value in range(first, last + 1):
            return among(int(subscript.value), int(subscript.value))
        return among(first, last)

    inner = rows[0].spans if rows else ()
    whole = all(row.written_out for row in rows)
    return Vector(((number(first), number(last)), *inner), item_at, written_out=whole)


def entrywise(operation: Callable[..., Term], *operands: Value) -> Value:
    """Apply an operation on numbers to each entry of the operands that are vectors."""
    vectors = [operand for operand in operands if isinstance(operand, Vector)]
    if not vectors:
        return operation(*operands)
    if any(vector.spans != vectors[0].spans for vector in vectors):
        raise FormulaError("These vectors must be declared with the same length.")

    def result_at(*subscripts: Term) -> Term:
        return operation(*(o.entry(*subscripts) if isinstance(o, Vector) else o for o in operands))

    return Vector(vectors[0].spans, result_at, any(vector.written_out for vector in vectors))


def free_vector(name: str, spans: tuple[Span | None, ...], written_out: bool = False) -> Vector:
    return Vector(spans, partial(entry, name), written_out, name)


def stand_in_for(name: str, value: Value) -> Value:
    """A new variable or vector of the value's shape, to differentiate by and then replace."""
    new = fresh(name)
    if isinstance(value, Vector):
        return free_vector(new.name, value.spans, value.written_out)
    return new


def put(term: Term, values: Mapping[str, Value]) -> Term:
    """Replace stand-ins by their values, which must be defined even if they are not used."""
    unused = [v for name, v in values.items() if isinstance(v, Term) and name not in term.free]
    entries = {name: v.entry if isinstance(v, Vector) else v for name, v in values.items()}
    return guard(substitute(term, entries), *unused)
