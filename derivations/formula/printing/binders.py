"""Which names a sum, a limit or the like binds in its first argument."""

from __future__ import annotations

from ..tree import Call, Name, Node, Tuple


def binding_arguments(node: Node) -> tuple[Node, ...]:
    """The `i` of `Sum(f, i)`, or the `(x, 0, 1)` of `Integral(f, (x, 0, 1))`."""
    match node:
        case Call("Sum" | "Product" | "Integral", [_, *ranges]):
            return tuple(ranges)
        case Call("Limit" | "Subs" | "Expectation", [_, variable, *_]):
            return (variable,)
    return ()


def bound_names(node: Node) -> set[str]:
    names = (each.items[0] if isinstance(each, Tuple) else each for each in binding_arguments(node))
    return {each.name for each in names if isinstance(each, Name)}


def free_names(node: Node) -> set[str]:
    if isinstance(node, Name):
        return {node.name}
    return set().union(*map(free_names, node.children())) - bound_names(node)
