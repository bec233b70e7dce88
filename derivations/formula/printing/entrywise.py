"""Arithmetic on each entry of a vector or a matrix, marked so as not to read as matrix algebra."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..tree import Binary, Node, Number
from .printed import Edge, Level, Printed, row

if TYPE_CHECKING:
    from .printer import Printer


def is_entrywise(node: Node) -> bool:
    """Whether it needs a mark. A vector times a number, or over one, does not."""
    match node:
        case Binary("*", left, right):
            return bool(left.sense.shape and right.sense.shape)
        case Binary("/", _, bottom):
            return bool(bottom.sense.shape)
        case Binary("^"):
            return bool(node.sense.shape)
    return False


def print_entrywise(printer: Printer, node: Binary, followed: bool) -> Printed:
    """`A ⊙ B` and `A ⊘ B` have no agreed precedence, so only `A ⊙ B ⊙ C` goes without brackets."""
    left, right = node.left, node.right
    if node.operator == "^":
        return entrywise_power(printer, left, right)
    is_product = node.operator == "*"
    goes_on = is_product and is_entrywise(left) and getattr(left, "operator", "") == "*"
    lowest = Level.EVALUATED if goes_on else Level.PRODUCT
    first = printer.operand(left, lowest, followed=True, leading=True)
    if is_product:
        second = printer.operand(right, Level.PRODUCT, followed)
    else:
        second = printer.operand(right, Level.FRACTION, followed=True)
    return row(Level.EVALUATED, first, printer.setter.gap(f"entrywise {node.operator}", 3), second)


def entrywise_power(printer: Printer, base: Node, exponent: Node) -> Printed:
    raised = printer.script(exponent)
    if raised.level < Level.CLOSED:
        raised = printer.small().setter.bracket(raised)
    return printer.power(printer.operand(base, Level.CLOSED), raised, "entrywise power")


def spread(printer: Printer, term: Node, printed: Printed, total: Node) -> Printed:
    """A number that is added to a matrix, as a multiple of all ones: `A + 1` may mean `A + I`."""
    if term.sense.shape or len(total.sense.shape) < 2:
        return printed
    ones = printer.setter.sign("ones").but(first=Edge.DIGIT, last=Edge.DIGIT)
    if term == Number("1"):
        return ones
    if printed.level < Level.PRODUCT or printed.last is Edge.OPEN:
        printed = printer.setter.bracket(printed)
    return row(Level.PRODUCT, printed, printer.setter.gap("dot", 3), ones)
