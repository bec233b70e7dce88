"""The notation of linear algebra, and arrays that are written out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..functions import Layout
from ..syntax.tree import Binary, Call, Index, Name, Negation, Node, Number, Transpose, Tuple
from .arithmetic import product
from .boxes import Edge, Height, Level, Printed, row
from .context import layout_of
from .printer import Printer, is_upright, laid_out
from .statements import size_of

_WIDEST_BMATRIX = 10  # amsmath's limit


@laid_out.register
def _tuple(node: Tuple, printer: Printer, _followed: bool) -> Printed:
    if not is_upright(node):
        return printer.setter.bracket(printer.listed(node.items))
    return _grid(
        printer, [item.items if isinstance(item, Tuple) else [item] for item in node.items]
    )


@laid_out.register
def _transpose(node: Transpose, printer: Printer, _followed: bool) -> Printed:
    if isinstance(node.operand, Tuple) and len(node.sense.shape) == 1:
        return _grid(printer, [node.operand.items])
    return _marked(printer, node.operand, "transpose")


def _marked(printer: Printer, operand: Node, form: str) -> Printed:
    marked = printer.power(printer.operand(operand, Level.CLOSED), Printed(()), form)
    return marked.but(last=Edge.BRACKET)


def _grid(printer: Printer, rows: Sequence[Sequence[Node]]) -> Printed:
    def cell(entry: Node) -> Printed:
        match entry:
            case Binary("/", Number() | Negation(Number()) as top, Number() as bottom):
                return printer.slash(top, bottom)  # stacked, the rows would touch
        return printer.inside_fraction(entry)

    setter, width = printer.setter, len(rows[0])
    body = setter.listed(
        [setter.listed([*map(cell, each)], "next entry") for each in rows], "next row"
    )
    form = "wide matrix" if width > _WIDEST_BMATRIX else "matrix"
    if setter.table.spoken and 1 in (width, len(rows)):
        form = "column" if width == 1 else "row"
    height = Height.STACK if len(rows) > 1 else max(body.height, Height.BRACKETS)
    whole = setter.form(form, body, "c" * width)
    return whole.but(height=height, first=Edge.BRACKET, last=Edge.BRACKET)


def of_linear_algebra(printer: Printer, call: Call, followed: bool) -> Printed | None:
    match layout_of(call), call.arguments:
        case Layout.INNER_PRODUCT, [left, right]:
            return _dot(printer, left, right)
        case Layout.OUTER_PRODUCT, [left, right]:
            return product(printer, left, Transpose(right, sense=right.sense), followed)
        case Layout.INVERSE, [matrix]:
            return _marked(printer, matrix, "inverse")
        case Layout.MATRIX_POWER, [matrix, exponent]:
            return printer.power(printer.operand(matrix, Level.CLOSED), printer.script(exponent))
        case Layout.NORM, [array, *order]:
            norm = printer.setter.bracket(printer.print(array), "norm")
            if order:
                norm = printer.power(norm, printer.script(order[0]), "norm of order")
            elif len(array.sense.shape) > 1:
                norm = printer.power(norm, Printed(()), "Frobenius norm")
            return norm.but(level=Level.CLOSED)
        case Layout.CONSTANT, _:
            return _constant(printer, call)
    return None


def _constant(printer: Printer, call: Call) -> Printed:
    setter = printer.setter
    sign = setter.sign(f"{call.function}()")
    if call.sense.clashes and sign.text == "I":
        sign = setter.form("bold", sign)
    if call.sense.ranges:
        sign = setter.form("sized", sign, size_of(printer, call.arguments, printer.script))
    return sign.but(level=Level.SYMBOL, first=Edge.LETTER, last=Edge.FUNCTION_LETTER)


def _dot(printer: Printer, left: Node, right: Node) -> Printed:
    setter = printer.setter
    if max(len(left.sense.shape), len(right.sense.shape)) > 1:  # `AᵀB` would be a matrix
        pair = setter.bracket(printer.listed((left, right)), "angle")
        return replace(pair, parts=setter.form("Frobenius", pair).parts)
    first, second = _vector(printer, left), _vector(printer, right)
    if any(isinstance(part, Tuple) for side in (left, right) for part in side.walk()):
        # Written in a row, `(1, 2)ᵀ(3, 4)` would be a column times a row.
        return row(Level.EVALUATED, first, setter.gap("dot product", 3), second)
    product = row(Level.PRODUCT, setter.form("transpose", first), " ", second)
    return product.but(last=Edge.FUNCTION_LETTER)


def _vector(printer: Printer, node: Node) -> Printed:
    match node:
        case Name(name):
            printed = printer.setter.name(name, bold=True, as_typed=node.sense.clashes)
            return printed if printed.level is Level.SYMBOL else printer.setter.bracket(printed)
        case Index():
            return printer.indexed(node, bold=True)
        case Binary("+" | "-" as sign, left, right) if len(left.sense.shape) == len(
            right.sense.shape
        ):
            terms = _vector(printer, left), printer.setter.gap(sign, 1), _vector(printer, right)
            return printer.setter.bracket(row(Level.SUM, *terms))
    return printer.operand(node, Level.CLOSED)
