"""Arithmetic on written-out vectors and matrices, on the lines that a student would write.

Nothing here is trusted: each line is then checked as a step.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial, reduce

from .prover.values import is_written_out
from .semantics.given import Given
from .semantics.shapes import Shapes, uses_matrix_notation
from .syntax.errors import FormulaError
from .syntax.operators import variables
from .syntax.tree import Binary, Call, Negation, Node, Number, Transpose, Tuple

MAX_LINES = 6
MAX_PRODUCTS_SHOWN = 12

Line = tuple[Node, str]  # with its reason
Rows = list[list[Node]]

_REASONS = {
    "@": "multiply",
    "+": "add",
    "-": "subtract",
    "inv": "invert",
    "det": "take the determinant",
}
_total = partial(reduce, partial(Binary, "+"))


def arithmetic_lines(formula: Node, given: Given, value: Callable[[Node], Node]) -> list[Line]:
    """Those between a formula with its numbers put in and its value, innermost operations first."""
    if not uses_matrix_notation(formula):
        return []
    shapes = Shapes(given)
    full: list[Line] = []
    brief: list[Line] = []
    while ready := dict(_ready(shapes.marked(formula, {}), value)):
        operation, *others = ready
        reasons = dict.fromkeys(filter(None, map(_reason, ready)))
        done = _with(formula, ready)
        brief.append((done, " and ".join(reasons)))
        if not others and (spelling := _spelt_out(operation)):
            full += [(_with(formula, {operation: spelling[0]}), spelling[1]), (done, "")]
        else:
            full.append(brief[-1])
        formula = done
    return next((lines for lines in (full, brief) if len(lines) <= MAX_LINES), [])


def _ready(node: Node, value: Callable[[Node], Node]) -> Iterator[tuple[Node, Node]]:
    """The operations on arrays whose operands are all written out, each with its result."""
    if is_written_out(node) or variables(node):
        return
    parts = list(node.children())
    if not all(map(_is_at_hand, parts)):
        for part in parts:
            yield from _ready(part, value)
    elif any(part.sense.shape for part in parts):
        with suppress(FormulaError):
            if is_written_out(result := value(node)):
                yield node, result


def _is_at_hand(node: Node) -> bool:
    """A multiple of the identity, or arithmetic on numbers, takes no line of its own."""
    return is_written_out(node) or not any(isinstance(part, Tuple) for part in node.walk())


def _with(formula: Node, results: dict[Node, Node]) -> Node:
    if formula in results:
        return replace(results[formula], bracketed=False)
    return formula.map(partial(_with, results=results))


def _reason(operation: Node) -> str:
    if isinstance(operation, Transpose):
        return "transpose"
    return _REASONS.get(getattr(operation, "operator", getattr(operation, "function", "")), "")


def _rows(array: Node) -> Rows:
    """Empty unless it is written out."""
    match array:
        case Transpose(operand):
            return [list(column) for column in zip(*_rows(operand), strict=True)]
        case Tuple(items):
            return [list(item.items) if isinstance(item, Tuple) else [item] for item in items]
    return []


def _array(rows: Rows) -> Node:
    if len(rows) == 1:
        return Transpose(Tuple(tuple(rows[0]))) if len(rows[0]) > 1 else rows[0][0]
    return Tuple(tuple(Tuple(tuple(row)) if len(row) > 1 else row[0] for row in rows))


def _spelt_out(operation: Node) -> Line | None:
    """The operation with its entries as sums and products, if there are few."""
    match operation, [_rows(part) for part in operation.children()]:
        case Binary("@"), [[_, *_] as left, [first, *_] as right]:
            if 1 < len(right) <= MAX_PRODUCTS_SHOWN / (len(left) * len(first)):
                columns = list(zip(*right, strict=True))
                return _array(
                    [[_dot(row, each) for each in columns] for row in left]
                ), "rows times columns"
        case Call("det"), [[[a, b], [c, d]]]:
            return _cross(a, b, c, d), "$ad - bc$"
        case Call("inv"), [[[a, b], [c, d]]]:
            scale = Binary("/", Number("1"), _cross(a, b, c, d))
            adjugate = _array([[d, _negated(b)], [_negated(c), a]])
            return Binary("*", scale, adjugate), "the inverse of a 2 by 2 matrix"
        case Call("trace"), [[_, *_] as rows]:
            return _total(row[n] for n, row in enumerate(rows)), "add up the diagonal"
        case Call("norm"), [[_, *_] as rows] if len(rows) * len(rows[0]) <= MAX_PRODUCTS_SHOWN:
            squares = (Binary("^", entry, Number("2")) for row in rows for entry in row)
            return Call("sqrt", (_total(squares),)), "definition of the norm"
    return None


def _dot(row: Sequence[Node], column: Sequence[Node]) -> Node:
    return _total(Binary("*", *pair) for pair in zip(row, column, strict=True))


def _cross(a: Node, b: Node, c: Node, d: Node) -> Node:
    return Binary("-", Binary("*", a, d), Binary("*", b, c))


def _negated(entry: Node) -> Node:
    if isinstance(entry, Negation):
        return entry.operand
    return entry if entry == Number("0") else Negation(entry)
