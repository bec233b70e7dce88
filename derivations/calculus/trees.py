"""Building trees, and substituting in them without capturing an index."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from functools import lru_cache, reduce
from itertools import chain, count

from ..formula.tree import Binary, Call, Index, Name, Node, Number, Relation, Tuple

ZERO, ONE, TWO = Number("0"), Number("1"), Number("2")
INDEX_LETTERS = "ikjlmrs"


def call(function: str, *arguments: Node) -> Call:
    return Call(function, arguments)


def plus(*terms: Node) -> Node:
    return reduce(lambda left, right: Binary("+", left, right), terms) if terms else ZERO


def minus(left: Node, right: Node) -> Node:
    return Binary("-", left, right)


def times(*factors: Node) -> Node:
    return reduce(lambda left, right: Binary("*", left, right), factors) if factors else ONE


def over(top: Node, bottom: Node) -> Node:
    return Binary("/", top, bottom)


def power(base: Node, exponent: Node) -> Node:
    return Binary("^", base, exponent)


def compared(left: Node, operator: str, right: Node) -> Relation:
    return Relation((left, right), (operator,))


def subscripted(vector: Node, *subscripts: Node) -> Index:
    """`W[i]` with the subscript `j` is `W[i, j]`."""
    if isinstance(vector, Index):
        return Index(vector.base, (*vector.indices, *subscripts))
    return Index(vector, subscripts)


def is_sum(node: Node) -> bool:
    return isinstance(node, Binary) and node.operator in "+-"


def is_call(node: Node, *functions: str) -> bool:
    return isinstance(node, Call) and node.function in functions


def has_call(node: Node, *functions: str) -> bool:
    return any(is_call(part, *functions) for part in node.walk())


def name_of(variable: Node) -> str:
    """The `z` of `z` or of `z[j]`; nothing for any other formula."""
    base = variable.base if isinstance(variable, Index) else variable
    return base.name if isinstance(base, Name) else ""


def bound_name(node: Node) -> str | None:
    """The name that a sum, or the like, binds in its first argument."""
    match node:
        case Call("Sum" | "Product" | "Integral", (_, Tuple((Name(name), _, _)))):
            return name
        case Call("Expectation" | "Subs" | "Limit", (_, Name(name), *_)):
            return name
    return None


def rebound(binder: Call, body: Node, name: str) -> Call:
    """The same sum, or the like, of another body over another name."""
    _, index, *rest = binder.arguments
    new = Tuple((Name(name), *index.items[1:])) if isinstance(index, Tuple) else Name(name)
    return call(binder.function, body, new, *rest)


@lru_cache(maxsize=20_000)
def free_names(node: Node) -> frozenset[str]:
    """The names that are not bound, with those of the functions called."""
    if isinstance(node, Name):
        return frozenset([node.name])
    if isinstance(node, Call) and (name := bound_name(node)):
        _, *outside = rebound(node, ZERO, "").arguments
        return (free_names(node.arguments[0]) - {name}).union(*map(free_names, outside)) - {""}
    own = [f"{node.function}()"] if isinstance(node, Call) else []
    return frozenset(own).union(*map(free_names, node.children()))


def unused_letter(taken: Collection[str]) -> str:
    letters = chain(INDEX_LETTERS, (f"i{n}" for n in count(1)))
    return next(letter for letter in letters if letter not in taken)


def substitute(node: Node, values: Mapping[str, Node]) -> Node:
    values = {name: value for name, value in values.items() if name in free_names(node)}
    if not values:
        return node
    if isinstance(node, Name):
        return values[node.name]
    if is_call(node, "Derivative") and _is_evaluated(node, values):
        _, variable = node.children()
        return substitute(call("Subs", node, variable, variable), values)
    if isinstance(node, Call) and (name := bound_name(node)):
        body = node.arguments[0]
        arriving = frozenset().union(*map(free_names, values.values()))
        new = unused_letter(arriving | free_names(body)) if name in arriving else name
        outside = rebound(node, ZERO, "").map(lambda part: substitute(part, values))
        assert isinstance(outside, Call)
        return rebound(outside, substitute(body, {**values, name: Name(new)}), new)
    changed = node.map(lambda part: substitute(part, values))
    return subscripted(changed.base, *changed.indices) if isinstance(changed, Index) else changed


def _is_evaluated(derivative: Node, values: Mapping[str, Node]) -> bool:
    """Whether its variable gets a value, and not just a name that nothing else in it has."""
    _, variable = derivative.children()
    if not isinstance(variable, Name) or variable.name not in values:
        return False
    new = values[variable.name]
    others = (values.get(name, Name(name)) for name in free_names(derivative) - {variable.name})
    return not isinstance(new, Name) or any(new.name in free_names(other) for other in others)


def replaced(node: Node, old: Node, new: Node) -> Node:
    """Put `new` for every `old`. They must be equal whatever their names stand for."""
    return new if node == old else node.map(lambda part: replaced(part, old, new))
