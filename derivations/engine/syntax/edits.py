"""Changes to a formula as it was typed, which keep the rest of it as it is."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

from ..functions import FUNCTIONS, Action
from .operators import BINDERS
from .tree import Binary, Call, Negation, Node, Number, Tuple

_EASILY_DROPPED = 4  # the size of a factor such as `1 - sigma(z)`


def entrywise(formula: Node, change: Callable[[Node], Node]) -> Node:
    """With `change` applied to its operands, if it is a vector or arithmetic on numbers."""
    record = FUNCTIONS.get(formula.function) if isinstance(formula, Call) else None
    is_of_numbers = record is not None and record.action is Action.ENTRYWISE
    is_arithmetic = is_of_numbers or isinstance(formula, Tuple | Negation | Binary)
    return formula.map(change) if is_arithmetic else formula


def slips(formula: Node) -> Iterator[Node]:
    """The formula with one sign, factor, fraction or number wrong."""
    match formula:
        case Negation(operand):
            yield operand
        case Number(digits) if digits.isdecimal():
            yield Number(str(int(digits) + 1))
        case Binary(operator, left, right):
            if operator in "+-":
                yield replace(formula, operator="+" if operator == "-" else "-")
            elif operator == "/" and left != Number("1"):
                yield replace(formula, left=right, right=left)
            elif operator in "*^" and len(list(right.walk())) <= _EASILY_DROPPED:
                yield left
            yield from (replace(formula, left=slip) for slip in slips(left))
            yield from (replace(formula, right=slip) for slip in slips(right))
    if isinstance(formula, Negation):
        yield from map(Negation, slips(formula.operand))
    if isinstance(formula, Call):
        arguments = formula.arguments
        # A slip in an index, a variable, a limit or a base would be nonsense.
        only_first = formula.function in BINDERS or formula.function == "log"
        for position in range(1 if only_first else len(arguments)):
            for slip in slips(arguments[position]):
                changed = (*arguments[:position], slip, *arguments[position + 1 :])
                yield replace(formula, arguments=changed)
