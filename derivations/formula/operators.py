"""The operators and relations, and the calls that bind a variable. Each is stated here alone."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import lru_cache
from itertools import chain, count

from .tree import Call, Index, Name, Node, Tuple


class Precedence(IntEnum):
    SUM = 1
    PRODUCT = 2
    NEGATION = 3
    POWER = 4  # the only one that groups from the right
    ATOM = 5


OPERATORS = {
    "+": Precedence.SUM,
    "-": Precedence.SUM,
    "*": Precedence.PRODUCT,
    "/": Precedence.PRODUCT,
    "^": Precedence.POWER,
}
# The signs of `left - right` for which each exact relation holds.
SIGNS_OF = {"=": "0", "!=": "+-", "<": "-", "<=": "0-", ">": "+", ">=": "+0"}
RELATIONS = (*SIGNS_OF, "~=")


@dataclass(frozen=True)
class Binder:
    """A call whose first argument, the body, is read with variables that the next ones name.

    A variable is a name, a name with its range as in `(i, 1, K)`, or an entry as in `z[j]`.
    Ranges, subscripts and any later arguments are outside the body.
    """

    takes_several: bool = False  # if so, all the other arguments are variables, innermost first
    reaches_definitions: bool = False  # its variable is also the one that definitions mention
    binds: bool = True  # if not, the result still depends on the variable


BINDERS = {
    "Sum": Binder(takes_several=True),
    "Product": Binder(takes_several=True),
    "Expectation": Binder(),
    "Integral": Binder(takes_several=True, reaches_definitions=True),
    "Limit": Binder(reaches_definitions=True),
    "Subs": Binder(reaches_definitions=True),
    "Derivative": Binder(takes_several=True, reaches_definitions=True, binds=False),
}
INDEX_LETTERS = "ikjlmrs"


def variables(node: Node) -> tuple[Node, ...]:
    """The `i` of `Sum(f, i)`, or the `(x, 0, 1)` of `Integral(f, (x, 0, 1))`."""
    if not isinstance(node, Call) or node.function not in BINDERS:
        return ()
    return node.arguments[1 : None if BINDERS[node.function].takes_several else 2]


def name_of(variable: Node) -> str:
    """The `z` of `z`, of `z[j]` or of `(z, 0, 1)`; nothing for any other formula."""
    match variable:
        case Name(name) | Index(Name(name)) | Tuple((Name(name), _, _)):
            return name
    return ""


def bound_names(node: Node) -> set[str]:
    """The names that mean something else in its body. `Subs(f, z[1], 0)` leaves `z` as it is."""
    if not isinstance(node, Call) or not variables(node) or not BINDERS[node.function].binds:
        return set()
    return {name_of(each) for each in variables(node) if not isinstance(each, Index)} - {""}


def outside(binder: Call, change: Callable[[Node], Node]) -> Call:
    """A copy with `change` applied to each part that is neither the body nor a variable."""

    def around(variable: Node) -> Node:
        match variable:
            case Tuple((Name() as name, *ends)):
                return replace(variable, items=(name, *map(change, ends)))
            case Index(Name(), subscripts):
                return replace(variable, indices=tuple(map(change, subscripts)))
        return variable if isinstance(variable, Name) else change(variable)

    named = variables(binder)
    body, later = binder.arguments[0], binder.arguments[1 + len(named) :]
    return replace(binder, arguments=(body, *map(around, named), *map(change, later)))


def rebound(binder: Call, body: Node, name: str) -> Call:
    """The same binder of one variable, with another body and another name for it."""
    _, variable, *rest = binder.arguments
    new = Tuple((Name(name), *variable.items[1:])) if isinstance(variable, Tuple) else Name(name)
    return Call(binder.function, (body, new, *rest))


@lru_cache(maxsize=20_000)
def free_names(node: Node) -> frozenset[str]:
    """The names that are not bound, and as `f()` the functions that are called."""
    if isinstance(node, Name):
        return frozenset([node.name])
    if not isinstance(node, Call):
        return frozenset().union(*map(free_names, node.children()))
    if not bound_names(node):
        return frozenset([f"{node.function}()"]).union(*map(free_names, node.arguments))
    named = variables(node)
    found = free_names(node.arguments[0])
    for variable in named:
        ends = variable.items[1:] if isinstance(variable, Tuple) else ()
        found = (found - {name_of(variable)}).union(*map(free_names, ends))
    return found.union(*map(free_names, node.arguments[1 + len(named) :]))


def unused_letter(taken: Collection[str]) -> str:
    letters = chain(INDEX_LETTERS, (f"i{n}" for n in count(1)))
    return next(letter for letter in letters if letter not in taken)
