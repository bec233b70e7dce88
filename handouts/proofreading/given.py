"""The user's own `given` lines, from `--given` or a comment, as knowledge of the notes' symbols."""

from __future__ import annotations

from collections.abc import Iterable

from derivations.engine import Binary, Call, Definition, Membership, Node, parse, to_text
from derivations.engine.reading import BOLD, HADAMARD

from .context import Context

_SQUARE = ("symmetric", "spd", "invertible", "orthogonal", "stochastic")
_OF_ARRAYS = ("reals", "positives", "simplex", "onehot", *_SQUARE)


def take_given(lines: Iterable[Node], context: Context) -> None:
    for line in lines:
        context.given.append(line)
        match line:
            case Definition(target, body):
                context.define(Definition(target, _loose(body)))
            case Membership(members, Call(kind, sizes)) if kind in _OF_ARRAYS:
                shape = tuple(map(to_text, sizes * (2 if kind in _SQUARE else 1)))
                for name in map(to_text, members):
                    for key in (name, BOLD + name):
                        context.state_shape(key, shape)
                    context.lengths[f"{name}[]"] = shape[0]


def _loose(tree: Node) -> Node:
    match tree := tree.map(_loose):
        case Binary("*" | "@" as operator, left, right):
            return Binary(HADAMARD if operator == "*" else "*", left, right)
        case Call("log", [inside, *base]):
            return Call("ln", (inside, *base))
        case Call("inv", [matrix]):
            return Binary("^", matrix, parse("-1"))
    return tree
