"""Sums, products, quotients and powers, with every multiplication dot."""

from __future__ import annotations

from dataclasses import replace

from ..functions import Layout
from ..syntax.operators import OPTIMA, bound_names, free_names
from ..syntax.tree import Binary, Call, Negation, Node, Number, Tuple
from .boxes import Break, Edge, Level, Printed, row
from .context import layout_of
from .printer import Printer, is_entrywise, is_upright, laid_out

_OPEN_ENDED = ("Sum", "Product", "Limit", "Derivative", *OPTIMA)


@laid_out.register
def _negation(node: Negation, printer: Printer, followed: bool) -> Printed:
    return _negative(printer, printer.operand(node.operand, Level.EVALUATED, followed))


@laid_out.register
def _operation(node: Binary, printer: Printer, followed: bool) -> Printed:
    left, right = node.left, node.right
    match node.operator:
        case "+" | "-":
            return _terms(printer, node)
        case _ if is_entrywise(node):
            return _entrywise(printer, node, followed)
        case "*" | "@":
            return product(printer, left, right, followed)
        case "/" if node in printer.slashed:
            return printer.slash(left, right)
        case "/":
            return _quotient(printer, left, right)
    return printer.power(printer.operand(left, Level.CLOSED), printer.script(right))


def _terms(printer: Printer, node: Binary) -> Printed:
    left, right = node.left, node.right
    first = printer.operand(left, Level.SUM, leading=True)
    second = printer.operand(right, Level.EVALUATED)
    if (hanging := _hanging_indices(left)) and hanging & free_names(right):
        first = printer.setter.bracket(first)
    if _is_evaluation(right) and second.level < Level.CLOSED and _varies(left, right):
        second = printer.setter.bracket(second)
    first, second = _spread(printer, left, first, node), _spread(printer, right, second, node)
    return row(Level.SUM, first, printer.setter.gap(node.operator, 1), second)


def _negative(printer: Printer, operand: Printed) -> Printed:
    level = min(operand.level, Level.PRODUCT)
    return row(level, printer.signs["negative"], operand).but(first=Edge.MINUS)


def _quotient(printer: Printer, top: Node, bottom: Node) -> Printed:
    unsigned = _without_leading_minus(top)
    fraction = printer.fraction(
        printer.inside_fraction(unsigned or top), printer.inside_fraction(bottom)
    )
    return _negative(printer, fraction) if unsigned else fraction


def product(printer: Printer, left: Node, right: Node, followed: bool) -> Printed:
    # Beside a vector or a matrix, the factors of the number xᵀy would seem to go on.
    levels = [
        Level.POWER
        if other.sense.shape and not one.sense.shape and _multiplies(one)
        else Level.PRODUCT
        for one, other in ((left, right), (right, left))
    ]
    first = printer.operand(left, levels[0], followed=True, leading=True)
    second = printer.operand(right, levels[1], followed)
    gap = printer.setter.gap("dot", 3)
    like_a_call = isinstance(right, Negation) or (
        isinstance(right, Tuple) and not is_upright(right) and first.last is not Edge.DIGIT
    )
    dotted = _needs_dot(first, second) or like_a_call or _bars_meet(left, right)
    if not (printer.setter.table.spoken or printer.in_subscript or dotted):
        glue = printer.signs["thin" if _needs_room(first.last, second.first) else "beside"]
        gap = Break(glue, gap.opening, gap.cost)
    return row(Level.PRODUCT, first, gap, second)


def _entrywise(printer: Printer, node: Binary, followed: bool) -> Printed:
    """`A ⊙ B` and `A ⊘ B` have no agreed precedence, so only `A ⊙ B ⊙ C` goes without brackets."""
    left, right = node.left, node.right
    if node.operator == "^":
        return entrywise_power(printer, left, right)
    is_product = node.operator == "*"
    goes_on = is_product and is_entrywise(left) and getattr(left, "operator", "") == "*"
    lowest = Level.EVALUATED if goes_on else Level.PRODUCT
    lowest = Level.FRACTION if _multiplies(left) else lowest
    first = printer.operand(left, lowest, followed=True, leading=True)
    if is_product and not _multiplies(right):
        second = printer.operand(right, Level.PRODUCT, followed)
    else:
        second = printer.operand(right, Level.FRACTION, followed=True)
    return row(Level.EVALUATED, first, printer.setter.gap(f"entrywise {node.operator}", 3), second)


def _multiplies(node: Node) -> bool:
    """Whether a product of matrices stands in it outside all brackets."""
    match node:
        case Binary("@"):
            return True
        case Binary("*") | Negation() if not is_entrywise(node):
            return any(_multiplies(part) and not part.bracketed for part in node.children())
    return layout_of(node) is Layout.OUTER_PRODUCT


def entrywise_power(printer: Printer, base: Node, exponent: Node) -> Printed:
    raised = printer.script(exponent)
    if raised.level < Level.CLOSED:
        raised = printer.small().setter.bracket(raised)
    return printer.power(printer.operand(base, Level.CLOSED), raised, "entrywise power")


def _spread(printer: Printer, term: Node, printed: Printed, total: Node) -> Printed:
    """A number that is added to a matrix, as a multiple of all ones: `A + 1` may mean `A + I`."""
    if term.sense.shape or len(total.sense.shape) < 2:
        return printed
    ones = printer.setter.sign("ones").but(first=Edge.DIGIT, last=Edge.DIGIT)
    if term == Number("1"):
        return ones
    if printed.level < Level.PRODUCT or printed.last is Edge.OPEN:
        printed = printer.setter.bracket(printed)
    return row(Level.PRODUCT, printed, printer.setter.gap("dot", 3), ones)


def _without_leading_minus(node: Node) -> Node | None:
    """`-y*x/p` has its minus before the bar; `(-y)/p` has it above."""
    match node:
        case Negation(operand) if not node.bracketed:
            return operand
        case Binary("*" | "@", left, _) if not node.bracketed:
            unsigned = _without_leading_minus(left)
            return unsigned and replace(node, left=unsigned)
    return None


def _hanging_indices(node: Node) -> set[str]:
    """Those of its sums and limits that no bracket ends: `Σ z_i + z_i` would read as one sum."""
    match node:
        case Binary("+" | "-", left, right) if not node.bracketed:
            return _hanging_indices(left) | _hanging_indices(right)
        case Binary("*" | "@", _, last) | Negation(last) if not node.bracketed:
            return _hanging_indices(last)
        case Call(name, [body, *_]) if not (node.bracketed or node.sense.is_defined):
            if name not in _OPEN_ENDED and layout_of(node) is not Layout.OPERATOR:
                return set()
            is_enclosed = isinstance(body, Binary) and body.operator in "+-"
            return bound_names(node) | (set() if is_enclosed else _hanging_indices(body))
    return set()


def _is_evaluation(node: Node) -> bool:
    return isinstance(node, Call) and node.function == "Subs" and len(node.arguments) == 3


def _varies(terms: Node, evaluation: Node) -> bool:
    """Whether it would matter if the bar of `x + x|_{x=0}` took in the terms before it."""
    _, variable, _ = evaluation.children()
    return not free_names(terms).isdisjoint(free_names(variable))


def _bars_meet(left: Node, right: Node) -> bool:
    """Without a dot, `|x|y|z|` could be one absolute value inside another."""
    return all(Layout.BARS in map(layout_of, side.walk()) for side in (right, left))


def _needs_dot(first: Printed, second: Printed) -> bool:
    before, after = first.last, second.first
    if after in (Edge.DIGIT, Edge.FRACTION, Edge.WORD):
        return True
    if before is Edge.DIGIT:
        return first.parts[-1] in ("0", "1")  # such a factor is there to be seen
    if before in (Edge.WORD, Edge.INITIALS, Edge.ARGUMENT, Edge.PREFIX) or after is Edge.INITIALS:
        return True
    if before is Edge.DERIVATIVE:
        return after is not Edge.DERIVATIVE
    if before is Edge.FRACTION:
        return after is Edge.DERIVATIVE
    return before is Edge.FUNCTION_LETTER and after is Edge.BRACKET


def _needs_room(before: Edge, after: Edge) -> bool:
    if after in (Edge.DERIVATIVE, Edge.INITIALS):
        return True
    return (before, after) == (Edge.FRACTION, Edge.LETTER)
