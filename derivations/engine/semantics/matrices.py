"""Linear algebra in index form: an entry of a product is a sum, and one of the identity a delta."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial, reduce
from math import prod

from ..functions import Function
from ..syntax.errors import FormulaError, ShapeError
from . import terms
from .terms import ONE, ZERO, Head, Term, add, delta, mul, negative, number, subtract
from .vectors import UNIT, Value, Vector, collapsed, described, entrywise, written_out

MAX_SIZE_BY_COFACTORS = 4
MAX_POWER_BY_PRODUCTS = 4

Pattern = tuple[str, ...] | str  # the letters of an argument's sizes, or one if it is a size


@cache
def signatures(function: Function) -> list[tuple[list[Pattern], tuple[str, ...]]]:
    """The `shapes` of its record: the patterns of the arguments, and the sizes of the result."""

    def patterns(text: str) -> list[Pattern]:
        found = re.findall(r"\(.*?\)|\w", text)
        return [tuple(filter(str.isalpha, each)) if each[0] == "(" else each for each in found]

    halves = (each.split("->") for each in function.shapes)
    return [(patterns(taken), tuple(patterns(result)[0])) for taken, result in halves]


def fitted(function: Function, values: Sequence[Value]) -> list[Value]:
    """The arguments as one of the function's signatures takes them."""
    options = [wanted for wanted, _ in signatures(function) if len(wanted) == len(values)]
    for wanted in options:
        fits = [_fit(*pair) for pair in zip(wanted, values, strict=True)]
        if None not in fits:
            return [each for each in fits if each is not None]
    needs = " or ".join(" and ".join(map(_in_words, wanted)) for wanted in options)
    found = " and ".join(map(described, values))
    raise ShapeError(f"`{function.name}` takes {needs}, not {found}.{_advice(values[0])}")


def _fit(pattern: Pattern, value: Value) -> Value | None:
    if isinstance(pattern, str) or not pattern:
        value = collapsed(value)
        if value == terms.INFINITY:
            raise FormulaError("`oo` is not a number. The largest size is `Max(Abs(x))`.")
        return value if isinstance(value, Term) else None
    if isinstance(value, Term):
        return _as_array(value) if len(pattern) == 2 and not _advice(value) else None
    if len(value.spans) != len(pattern) or (len(set(pattern)) == 1 < len(set(value.spans))):
        return None
    return replace(value, is_row=False)


def _in_words(pattern: Pattern) -> str:
    if isinstance(pattern, str):
        return "a size"
    is_square = len(pattern) == 2 and pattern[0] == pattern[1]
    return "a square matrix" if is_square else ("a number", "a vector", "a matrix")[len(pattern)]


def _advice(value: Value) -> str:
    """An undeclared `A` is a number, of which `A @ B = B @ A` would be proved."""
    if isinstance(value, Vector) or not value.free or Head.ENTRY in value.heads:
        return ""
    name = terms.written(min(value.free))
    return f" Declare a vector or a matrix in a given line: `{name} in reals(n, n)`."


def _as_array(value: Value) -> Vector:
    """A number that came from a product is 1 by 1."""
    if isinstance(value, Vector):
        if len(value.spans) > 2:
            raise FormulaError(f"`@` and `.T` take at most two subscripts, not {described(value)}.")
        return value
    if advice := _advice(value):
        raise FormulaError(f"`@` and `.T` do not take a number.{advice}")
    return Vector((UNIT, UNIT), lambda *_: value, written_out=True)


def transposed(value: Value) -> Value:
    array = _as_array(value)
    if len(array.spans) == 1:
        return replace(array, is_row=not array.is_row, name="")
    result = Vector(array.spans[::-1], lambda i, j: array.entry(j, i), array.written_out)
    return value if isinstance(value, Term) else result


def product(left: Value, right: Value) -> Value:
    a, b = _as_array(left), _as_array(right)
    (rows, inner), (other, columns) = a.as_matrix.spans, b.as_matrix.spans
    if inner != other:
        raise ShapeError(_misfit(left, right))
    is_written_out = a.written_out or b.written_out
    summed = Vector((inner,), terms.add, is_written_out)
    at_left, at_right = a.as_matrix.entry, b.as_matrix.entry

    def entry(i: Term, j: Term) -> Term:
        return _folded(summed.total(lambda k: mul(at_left(i, k), at_right(k, j)), index="k"))

    is_written_out &= all(end.head == Head.NUMBER for end in _ends(rows, columns))
    at = cache(entry) if is_written_out else entry
    if isinstance(left, Term) or a.is_row:
        if columns == UNIT:
            return at(ONE, ONE)
        return Vector((columns,), partial(at, ONE), is_written_out, is_row=True)
    if isinstance(right, Term) or (len(b.spans) == 1 and not b.is_row):
        return collapsed(Vector((rows,), lambda i: at(i, ONE), is_written_out))
    return collapsed(Vector((rows, columns), at, is_written_out))


def _ends(*spans: tuple[Term, Term] | None) -> list[Term]:
    return [end for span in spans for end in span or (terms.UNKNOWN,)]


def _misfit(left: Value, right: Value) -> str:
    reason = f"The shapes do not fit: `@` cannot multiply {described(left)} by {described(right)}."
    if isinstance(left, Term) or isinstance(right, Term):
        return f"{reason} Multiply by a number with `*`."
    if len(left.spans) > 1 or left.is_row:
        return reason
    if len(right.spans) > 1:
        return f"{reason} A vector is a column: write `x.T @ A`."
    return f"{reason} Write `x.T @ y` for the dot product, or `x @ y.T` for the outer product."


def _folded(term: Term) -> Term:
    """Sums and products of numbers are done, or a few products of matrices would be too large."""
    if term.free or term.head not in (Head.ADD, Head.MUL):
        return term
    parts = tuple(map(_folded, term.parts))
    if any(part.head != Head.NUMBER for part in parts):
        return term
    return number((sum if term.head == Head.ADD else prod)(part.value for part in parts))


def power(base: Term, exponent: Term) -> Term:
    """The square of a norm is a sum of squares, which unlike the norm has a derivative at 0."""
    if exponent.head == Head.NUMBER and exponent.value % 2 == 0 < exponent.value:
        if base.head == Head.ABS and Head.ENTRY in base.heads:
            return terms.power(base.parts[0], exponent)
        if base.head == Head.POWER and base.parts[1] == terms.HALF and _is_squares(base.parts[0]):
            return terms.power(base.parts[0], number(exponent.value // 2))
    return terms.power(base, exponent)


def _is_squares(term: Term) -> bool:
    if term.head in (Head.SUM, Head.ADD):
        return all(map(_is_squares, term.parts[:1] if term.head == Head.SUM else term.parts))
    return term.head == Head.POWER and term.parts[1] == number(2)


def _small_size(matrix: Vector) -> list[Term]:
    """The subscripts of a square matrix, if it is small enough for cofactors."""
    subscripts = [i for i, j in matrix.places if i == j] if matrix.written_out else []
    return subscripts if len(subscripts) <= MAX_SIZE_BY_COFACTORS else []


def _minor(matrix: Vector, rows: list[Term], columns: list[Term]) -> Term:
    def term(n: int) -> Term:
        rest = _minor(matrix, rows[1:], columns[:n] + columns[n + 1 :])
        return mul(number((-1) ** n), matrix.entry(rows[0], columns[n]), rest)

    return _folded(add(*map(term, range(len(columns))))) if rows else ONE


def _square(matrix: Vector) -> Term:
    if any(span and span[0] != ONE for span in matrix.spans):
        raise FormulaError("The subscripts of this matrix must count from 1.")
    return matrix.array


def determinant(matrix: Vector) -> Term:
    if subscripts := _small_size(matrix):
        return _minor(matrix, subscripts, subscripts)
    return Term(Head.DET, (_square(matrix),))


def inverse(matrix: Vector) -> Value:
    if not (subscripts := _small_size(matrix)):
        array = _square(matrix)
        return Vector(matrix.spans, lambda i, j: Term(Head.INVERSE, (array, i, j)))
    scale = determinant(matrix)

    def entry(i: Term, j: Term) -> Term:
        minor = _minor(matrix, *([k for k in subscripts if k != left] for left in (j, i)))
        return terms.divide(_folded(mul(number((-1) ** int(i.value + j.value)), minor)), scale)

    rows = [written_out([entry(i, j) for j in subscripts]) for i in subscripts]
    return collapsed(written_out(rows))


def matrix_power(matrix: Vector, exponent: Term) -> Value:
    if exponent.head == Head.NUMBER:
        if exponent.value < 0 or exponent.value.denominator > 1:
            raise FormulaError("The exponent is a whole number from 0 up. Write `inv(A)` for -1.")
        is_numeric = matrix.written_out and all(
            matrix.entry(*place).head == Head.NUMBER for place in matrix.places
        )
        if 0 < exponent.value <= MAX_POWER_BY_PRODUCTS * (8 if is_numeric else 1):
            factors: list[Value] = [matrix] * int(exponent.value)
            return reduce(product, factors)
    array = _square(matrix)
    return Vector(matrix.spans, lambda i, j: Term(Head.MATRIX_POWER, (array, exponent, i, j)))


def diagonal(array: Vector) -> Vector:
    if len(array.spans) == 2:
        return Vector(array.spans[:1], lambda i: array.entry(i, i), array.written_out)
    return Vector(array.spans * 2, lambda i, j: mul(_same(i, j), array.entry(i)), array.written_out)


def _same(i: Term, j: Term) -> Term:
    return number(int(i == j)) if i.head == j.head == Head.NUMBER else delta(i, j)


def mean(array: Vector) -> Term:
    total = array.total(array.entry)
    spans = filter(None, array.spans)
    lengths = (last if first == ONE else add(subtract(last, first), ONE) for first, last in spans)
    return terms.divide(total, mul(*lengths))


def _filled(entry: Callable[..., Term], *sizes: Term) -> Vector:
    if any(size.head == Head.NUMBER and (size.value < 1 or size.value % 1) for size in sizes):
        raise FormulaError("A size is a whole number from 1 up.")
    return Vector(tuple((ONE, size) for size in sizes), entry)


PRIMITIVES: dict[str, Callable[..., Value]] = {
    "det": determinant,
    "inv": inverse,
    "matrix_power": matrix_power,
    "diag": diagonal,
    "mean": mean,
    "eye": lambda size: _filled(_same, size, size),
    "zeros": partial(_filled, lambda *place: terms.guard(ZERO, *place)),
    "ones": partial(_filled, lambda *place: terms.guard(ONE, *place)),
}


def row_by_row(function: Callable[[Value], Vector], array: Value) -> Vector:
    """A function from vectors to vectors, which of a matrix takes each row."""
    if not isinstance(array, Vector) or len(array.spans) == 1:
        return function(array)
    return replace(array, entry=lambda *at: function(array.row(*at[:-1])).entry(at[-1]), name="")


def extreme(function: str, vector: Value) -> Term:
    """`Max(z)` or `Min(z)`."""
    if not isinstance(vector, Vector) or len(vector.spans) > 1:
        raise FormulaError(f"`{function}` takes a vector, or two numbers or more.{_advice(vector)}")
    if vector.written_out:
        return terms.call(function, *(vector.entry(*place) for place in vector.places))
    if function == "Max":
        return Term(Head.GREATEST, (vector.array,))
    return negative(extreme("Max", entrywise(negative, vector)))


def place_of_greatest(vector: Value) -> Term:
    if not isinstance(vector, Vector) or len(vector.spans) > 1:
        raise FormulaError("Give a vector, or a formula and its variable: `argmax(f, x)`.")
    result = Term(Head.PLACE, (vector.array,))
    entries = {i: vector.entry(i) for (i,) in vector.places} if vector.written_out else {}
    for i, entry in entries.items() if len(entries) > 1 else ():
        others = reduce(partial(terms.call, "Max"), (e for j, e in entries.items() if j != i))
        result = terms.choice(terms.compared(entry, ">", others), i, result)
    return result
