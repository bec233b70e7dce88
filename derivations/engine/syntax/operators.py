"""The operators and relations, and the calls that bind a variable. Each is stated here alone."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from itertools import chain, count

from .tree import Call, Index, Name, Node, Number, Tuple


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
    "@": Precedence.PRODUCT,
    "^": Precedence.POWER,
}
# The signs of `left - right` for which each exact relation holds.
SIGNS_OF = {"=": "0", "!=": "+-", "<": "-", "<=": "0-", ">": "+", ">=": "+0"}
RELATIONS = (*SIGNS_OF, "~=")
IMPLICATIONS = ("<=>", "=>")
CONNECTIVES = ("or", "and", "not")  # the loosest first


@dataclass(frozen=True)
class Binder:
    """A call whose first argument, the body, is read with variables that the next ones name.

    A variable is a name, a name with its range as in `(i, 1, K)`, or an entry as in `z[j]`.
    Ranges, subscripts and any later arguments are outside the body.
    """

    takes_several: bool = False  # if so, all the other arguments are variables, innermost first
    reaches_definitions: bool = False  # its variable is also the one that definitions mention
    binds: bool = True  # if not, the result still depends on the variable


GRADIENTS = ("grad", "jacobian", "hessian")
OPTIMA = ("argmin", "argmax", "minimum", "maximum")
BINDERS = {
    "Sum": Binder(takes_several=True),
    "Product": Binder(takes_several=True),
    "Expectation": Binder(),
    "Integral": Binder(takes_several=True, reaches_definitions=True),
    "Limit": Binder(reaches_definitions=True),
    "Subs": Binder(reaches_definitions=True),
    "Derivative": Binder(takes_several=True, reaches_definitions=True, binds=False),
    **dict.fromkeys(GRADIENTS, Binder(reaches_definitions=True, binds=False)),
    **dict.fromkeys(OPTIMA, Binder(reaches_definitions=True)),
}
REPEATED = {"Sum": "+", "Product": "*"}  # the binders whose variable counts through a range
INDEX_LETTERS = "ikjlmrs"


def variables(node: Node) -> tuple[Node, ...]:
    """The `i` of `Sum(f, i)`, or the `(x, 0, 1)` of `Integral(f, (x, 0, 1))`."""
    if not isinstance(node, Call) or node.function not in BINDERS:
        return ()
    return node.arguments[1 : None if BINDERS[node.function].takes_several else 2]


def name_of(node: Node) -> str:
    """The `z` of `z` or of `z[j]`; nothing for any other formula."""
    match node:
        case Name(name) | Index(Name(name)):
            return name
    return ""


def variable_name(variable: Node) -> str:
    """The `z` of `z`, of `z[j]` or of `(z, 0, 1)`."""
    return name_of(variable.items[0] if isinstance(variable, Tuple) else variable)


def bound_names(node: Node) -> set[str]:
    """The names that mean something else in its body. `Subs(f, z[1], 0)` leaves `z` as it is."""
    if not isinstance(node, Call) or not variables(node) or not BINDERS[node.function].binds:
        return set()
    return {variable_name(each) for each in variables(node) if not isinstance(each, Index)} - {""}


def nested(binder: Call) -> Call:
    """The same with one variable to each call: `Sum(Sum(f, j), i)` for `Sum(f, j, i)`."""
    named: list[Node] = []
    for each in variables(binder):  # a number is the order of a derivative
        named += named[-1:] * (int(each.value) - 1) if isinstance(each, Number) else [each]
    if len(variables(binder)) < 2 or not named:
        return binder
    body = binder.arguments[0]
    for variable in named[:-1]:
        body = Call(binder.function, (body, variable))
    return Call(binder.function, (body, named[-1]))


def rebound(binder: Call, body: Node, name: str) -> Call:
    """The same binder of one variable, with another body and another name for it."""
    _, variable, *rest = binder.arguments
    new = Tuple((Name(name), *variable.items[1:])) if isinstance(variable, Tuple) else Name(name)
    return Call(binder.function, (body, new, *rest))


def rebuilt(binder: Call, body: Node, change: Callable[[Node], Node]) -> Call:
    """The same binder with another body, and `change` applied to the parts outside the body."""

    def around(variable: Node) -> Node:
        match variable:
            case Tuple((Name() as name, *ends)):
                return Tuple((name, *map(change, ends)))
            case Index(Name() as vector, subscripts):
                return Index(vector, tuple(map(change, subscripts)))
        return variable if isinstance(variable, Name) else change(variable)

    named = variables(binder)
    later = binder.arguments[1 + len(named) :]
    return Call(binder.function, (body, *map(around, named), *map(change, later)))


@lru_cache(maxsize=20_000)
def free_names(node: Node) -> frozenset[str]:
    """The names that are not bound, and as `f()` the functions that are called."""
    if isinstance(node, Name):
        return frozenset([node.name])
    if not isinstance(node, Call):
        return frozenset().union(*map(free_names, node.children()))
    if not bound_names(node):
        return frozenset([f"{node.unprimed}()"]).union(*map(free_names, node.arguments))
    named = variables(node)
    found = free_names(node.arguments[0])
    for variable in named:
        ends = variable.items[1:] if isinstance(variable, Tuple) else ()
        found = (found - {variable_name(variable)}).union(*map(free_names, ends))
    return found.union(*map(free_names, node.arguments[1 + len(named) :]))


def substitute(node: Node, values: Mapping[str, Node]) -> Node:
    """Put values for free names. A bound name that would capture one of theirs is renamed.

    A sum whose index may be renamed must state its range, since the new letter has none.
    """
    values = {name: value for name, value in values.items() if name in free_names(node)}
    if not values:
        return node
    if isinstance(node, Name):
        return values[node.name]
    if isinstance(node, Call) and bound_names(node):
        binder = nested(node)
        name, body = variable_name(binder.arguments[1]), binder.arguments[0]
        arriving = frozenset().union(*map(free_names, values.values()))
        new = unused_letter(arriving | free_names(body)) if name in arriving else name
        outside = rebuilt(binder, body, lambda part: substitute(part, values))
        return rebound(outside, substitute(body, {**values, name: Name(new)}), new)
    for variable in variables(node):
        if _gets_a_value(variable, node, values):
            return substitute(Call("Subs", (node, variable, variable)), values)
    changed = node.map(lambda part: substitute(part, values))
    if isinstance(node, Index) and isinstance(node.base, Name) and isinstance(changed, Index):
        return subscripted(changed.base, *changed.indices)
    return changed


def _gets_a_value(variable: Node, derivative: Node, values: Mapping[str, Node]) -> bool:
    """Whether it gets more than a name that nothing else in the derivative has."""
    if not isinstance(variable, Name) or variable.name not in values:
        return False
    new = values[variable.name]
    others = (values.get(name, Name(name)) for name in free_names(derivative) - {variable.name})
    return not isinstance(new, Name) or any(new.name in free_names(other) for other in others)


def subscripted(vector: Node, *subscripts: Node) -> Index:
    """`W[i]` with the subscript `j` is `W[i, j]`."""
    if isinstance(vector, Index):
        return Index(vector.base, (*vector.indices, *subscripts))
    return Index(vector, subscripts)


def unused_letter(taken: Collection[str]) -> str:
    letters = chain(INDEX_LETTERS, (f"i{n}" for n in count(1)))
    return next(letter for letter in letters if letter not in taken)
