"""Which names a sum, a limit or the like binds in its first argument."""

from __future__ import annotations

from ..tree import Call, Name, Node, Tuple


def _binding_arguments(node: Node) -> tuple[Node, ...]:
    """The `i` of `Sum(f, i)`, or the `(x, 0, 1)` of `Integral(f, (x, 0, 1))`."""
    match node:
        case Call("Sum" | "Product" | "Integral", [_, *ranges]):
            return tuple(ranges)
        case Call("Limit" | "Subs" | "Expectation", [_, variable, *_]):
            return (variable,)
    return ()


def bound_names(node: Node) -> set[str]:
    binding = _binding_arguments(node)
    names = (each.items[0] if isinstance(each, Tuple) else each for each in binding)
    return {each.name for each in names if isinstance(each, Name)}


def free_names(node: Node) -> set[str]:
    if isinstance(node, Name):
        return {node.name}
    if not (bound := bound_names(node)):
        return set().union(*map(free_names, node.children()))
    body, *others = node.children()
    binding = _binding_arguments(node)
    ends = [end for each in binding if isinstance(each, Tuple) for end in each.items[1:]]
    return (free_names(body) - bound).union(*map(free_names, [*ends, *others[len(binding) :]]))
