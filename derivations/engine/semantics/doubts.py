"""Formulas that have a meaning, but perhaps not the one that their author had in mind."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from typing import Any

from ..syntax.source import to_text
from ..syntax.tree import Binary, Call, Index, Name, Node, Number, Range, Tuple
from .given import Given, as_tree
from .shapes import Shapes, declared_shape, is_row

_WHOLE_NUMBERS = (Name("counts"), Name("integers"))


class FormulaWarning(UserWarning):
    """A formula may not mean what was intended."""


def read_and_warn(formula: Any, given: Given) -> Node:
    """A public function's argument. A tree was read before, and is not warned of again."""
    tree = as_tree(formula)
    if tree is not formula:
        warn_of_doubts(tree, given, stacklevel=3)
    return tree


def warn_of_doubts(formula: Node, given: Given, stacklevel: int = 2) -> None:
    """Of the formula and the given lines. At level 2, the warning names the caller's caller."""
    found = (doubt for tree in (formula, *given.lines) for _, doubt in doubts(tree, given))
    for doubt in dict.fromkeys(found):
        warnings.warn(doubt, FormulaWarning, stacklevel=stacklevel + 1)


def doubts(tree: Node, given: Given) -> Iterator[tuple[Node, str]]:
    """Each doubtful part of a formula or a given line, and what to tell its author."""
    for node in tree.walk():
        if doubt := _doubt(node, tree, given):
            yield node, f"`{to_text(node)}` {doubt}"


def advice_on_refutation(*sides: Node, given: Given) -> str:
    """What to add to the message where entrywise arithmetic may have been meant as a matrix's."""
    shapes, advice = Shapes(given), dict[str, str]()
    waiting, seen = list(sides), set[str]()
    while waiting:
        for node in shapes.marked(waiting.pop(), {}).walk():
            if isinstance(node, Name) and node.name in given.definitions.keys() - seen:
                seen.add(node.name)
                waiting.append(given.definitions[node.name].body)
            elif isinstance(node, Binary) and (meant := _perhaps_meant(node)):
                advice.setdefault(meant, f". Note that `{to_text(node)}` is entrywise: {meant}")
    return "".join(advice.values())


def _perhaps_meant(node: Binary) -> str | None:
    left, right = node.left.sense.shape, node.right.sense.shape
    if node.operator == "^" and left and node.right == Name("T"):
        return "the transpose is `A.T`"
    if len(left) < 2 and not is_row(left):
        return None
    if node.operator == "*" and right:
        return "the matrix product is `A @ B`"
    if node.operator == "^" and to_text(node.right) == "-1":
        return "the inverse is `inv(A)`"
    if node.operator == "^" and len(left) == 2 and left[0] == left[1]:
        return "the matrix power is `A @ A` or `matrix_power(A, k)`"
    return None


def _doubt(node: Node, whole: Node, given: Given) -> str | None:
    match node:
        case Call("Max" | "Min" as function, (first, *rest)) if function not in given.definitions:
            for name in (each.name for each in rest if isinstance(each, Name)):
                if _runs_over(first, name, given):
                    return (
                        f"compares `{to_text(first)}` with the number `{name}`; it does not run "
                        f"over `{name}`. Write `{function}(z)` for the entries of a vector, or "
                        f"write `{name}` first if you mean the number."
                    )
        case Call("Derivative", (_, _, *more)):
            for name in (each.name for each in more if isinstance(each, Name)):
                if _is_whole(name, given):
                    return (
                        f"differentiates by `{name}` too; it is not the derivative of order "
                        f"`{name}`. Write an order in digits."
                    )
        case Binary("^", Name("e"), power) if not isinstance(power, Number):
            if not _is_introduced("e", whole, given):
                return (
                    f"is a power of a variable called `e`. Write `exp({to_text(power)})` for "
                    "Euler's number, or declare `e`."
                )
        case Binary("^", Name(base), Name("T")) if _is_vector(base, given):
            if not _is_introduced("T", whole, given):
                return (
                    "raises each entry to the power `T`; it is not a transpose. "
                    f"Write `{base}.T`, or declare `T`."
                )
    return None


def _runs_over(formula: Node, index: str, given: Given) -> bool:
    """Whether the formula is an entry that the index picks, or a vector that it could pick from."""
    if isinstance(formula, Name) and _is_vector(formula.name, given):
        return index not in given.definitions and _is_whole(index, given)
    waiting, unfolded = [formula], set[str]()
    while waiting:
        for node in waiting.pop().walk():
            if isinstance(node, Index) and any(Name(index) in i.walk() for i in node.indices):
                return True
            if isinstance(node, Name) and node.name in given.definitions.keys() - unfolded:
                unfolded.add(node.name)
                if isinstance((definition := given.definitions[node.name]).target, Name):
                    waiting.append(definition.body)
    return False


def _is_whole(name: str, given: Given) -> bool:
    kinds = given.memberships.get(name, ())
    return any(isinstance(kind, Range) or kind in _WHOLE_NUMBERS for kind in kinds)


def _is_vector(name: str, given: Given) -> bool:
    if definition := given.definitions.get(name):
        return isinstance(definition.target, Index) or isinstance(definition.body, Tuple)
    return bool(declared_shape(name, given))


def _is_introduced(name: str, whole: Node, given: Given) -> bool:
    """Whether the name occurs other than in a power, as a variable would somewhere."""
    return any(
        Name(name) in node.children()
        for tree in (whole, *given.lines)
        for node in tree.walk()
        if not (isinstance(node, Binary) and node.operator == "^")
    )
