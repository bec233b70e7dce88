"""Vectors of terms. They exist while a formula is read; its meaning holds only their entries."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

from ..syntax.errors import FormulaError, ShapeError
from .terms import (
    ONE,
    Head,
    Term,
    add,
    choice,
    entry,
    fresh,
    guard,
    mul,
    number,
    substitute,
    subtract,
    test,
    written,
)

Span = tuple[Term, Term]
UNIT = (ONE, ONE)


@dataclass(frozen=True)
class Vector:
    """`entry` takes a subscript for each span. A span of None is one that was not declared."""

    spans: tuple[Span | None, ...]
    entry: Callable[..., Term]
    written_out: bool = False
    name: str = ""  # set where the entries are free to vary
    is_row: bool = False  # with one span, it is otherwise a column

    def total(
        self, summand: Callable[..., Term], *outer: Term, index: str = "i", head: Head = Head.SUM
    ) -> Term:
        """The sum of `summand(*subscripts)` over all entries, or their product, or their array."""
        if len(outer) == len(self.spans):
            return summand(*outer)
        span = self.spans[len(outer)]
        if span is None:
            raise FormulaError("This vector has no length. Declare its index: `i in 1..K`.")
        inner = partial(self.total, summand, *outer, index=index, head=head)
        if self.written_out and head != Head.ARRAY:
            return (add if head == Head.SUM else mul)(*map(inner, _subscripts(span)))
        bound = fresh(index)
        return Term(head, (inner(bound), bound, *span))

    @property
    def array(self) -> Term:
        return self.total(self.entry, head=Head.ARRAY)

    @property
    def places(self) -> list[tuple[Term, ...]]:
        """The subscripts of each entry of one that is written out."""
        return list(product(*(_subscripts(span) for span in self.spans if span)))

    @property
    def as_matrix(self) -> Vector:
        if len(self.spans) != 1:
            return self
        if self.is_row:
            return Vector((UNIT, *self.spans), lambda _, j: self.entry(j), self.written_out)
        return Vector((*self.spans, UNIT), lambda i, _: self.entry(i), self.written_out)

    def row(self, *leading: Term) -> Value:
        if len(leading) == len(self.spans):
            return self.entry(*leading)
        rest = self.spans[len(leading) :]
        return Vector(rest, lambda *more: self.entry(*leading, *more), self.written_out)


Value = Term | Vector


def _subscripts(span: Span) -> list[Term]:
    return [number(n) for n in range(int(span[0].value), int(span[1].value) + 1)]


def collapsed(value: Value) -> Value:
    """What is 1 by 1 is a number."""
    if isinstance(value, Vector) and set(value.spans) == {UNIT}:
        return value.entry(*(ONE for _ in value.spans))
    return value


def described(value: Value) -> str:
    """Its shape, for a message."""
    if isinstance(value, Term):
        return "a number"
    sizes = " by ".join(map(_length, value.spans))
    if len(value.spans) > 1:
        return f"a matrix ({sizes})"
    return f"a {'row' if value.is_row else 'vector'} (length {sizes})"


def _length(span: Span | None) -> str:
    if span is None:
        return "undeclared"
    return _size(span[1]) if span[0] == ONE else "..".join(map(_size, span))


def _size(term: Term) -> str:
    match term.head:
        case Head.NUMBER:
            return str(term.value)
        case Head.VARIABLE:
            return written(term.name)
        case Head.ADD:
            return " + ".join(map(_size, term.parts)).replace("+ -", "- ")
        case Head.MUL if Head.ADD not in term.heads:
            return "*".join(map(_size, term.parts)).replace("-1*", "-")
    return "?"


def shaped_like(model: Vector, vector: Vector) -> Vector:
    """A matrix of one column serves as a vector, and one of one row as a row."""
    if (vector.spans, vector.is_row) == (model.spans, model.is_row):
        return vector
    matrix = vector.as_matrix
    if matrix.spans != model.as_matrix.spans:
        reason = f"The shapes do not fit: {described(model)} and {described(vector)}."
        if model.as_matrix.spans[1] == matrix.spans[0]:
            reason += " Arithmetic is entrywise: the matrix product is `A @ B`."
            reason += " To add `b` to each row, add `ones(n) @ b.T`." * (len(vector.spans) == 1)
        raise ShapeError(reason)
    if len(model.spans) > 1:
        return matrix
    at = partial(matrix.entry, ONE) if model.is_row else lambda i: matrix.entry(i, ONE)
    return replace(model, entry=at, written_out=vector.written_out, name="")


def entry_of(array: Term, *subscripts: Term) -> Term:
    """That of a term with the head ARRAY."""
    for subscript in subscripts:
        array = substitute(array.parts[0], {array.parts[1].name: subscript})
    return array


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
    model = vectors[0]
    fitted = [shaped_like(model, o) if isinstance(o, Vector) else o for o in operands]

    def result_at(*subscripts: Term) -> Term:
        return operation(*(o.entry(*subscripts) if isinstance(o, Vector) else o for o in fitted))

    is_written_out = any(vector.written_out for vector in vectors)
    return Vector(model.spans, result_at, is_written_out, is_row=model.is_row)


def free_vector(name: str, spans: tuple[Span | None, ...]) -> Vector:
    return Vector(spans, partial(entry, name), name=name)


def stand_in_for(name: str, value: Value) -> Value:
    """A new variable or vector of the value's shape, to differentiate by and then replace."""
    new = fresh(name)
    if isinstance(value, Vector):
        return replace(value, entry=partial(entry, new.name), name=new.name)
    return new


def put(term: Term, values: Mapping[str, Value]) -> Term:
    """Replace stand-ins by their values, which must be defined even if they are not used."""
    unused = [v for name, v in values.items() if isinstance(v, Term) and name not in term.free]
    entries = {name: v.entry if isinstance(v, Vector) else v for name, v in values.items()}
    return guard(substitute(term, entries), *unused)
