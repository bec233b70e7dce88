"""The small changes that may mend a loose tree, the likeliest first."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from ..syntax.tree import (
    Binary,
    Call,
    Conditional,
    Index,
    Logic,
    Name,
    Negation,
    Node,
    Number,
    Transpose,
)
from .loose import BINDERS, CHANCE, DERIVATIVES, DOT, MEANS, ROWS, is_bold, is_sealed, product

Change = Callable[[Node], Iterator[Node]]

OF_SHAPES = ("a transpose", "the order of factors")
_ONE, _TWO = Number("1"), Number("2")
_OTHER_SIGN = {"+": "-", "-": "+"}
_WITH_A_VARIABLE = (*DERIVATIVES, *BINDERS, "Limit", "under")


@dataclass(frozen=True)
class Mend:
    kind: str  # such as "a sign"
    tree: Node
    line: int | None  # of the term that it changes


def mends(
    tree: Node, indices: Sequence[Node], names: Collection[str], factors: Sequence[Node]
) -> Iterator[Mend]:
    """`indices` may take one another's places, and so may `names` that differ by an accent.

    One of the `factors` may have been left out.
    """
    changes: dict[str, Change] = {
        "a sign": _sign,
        **dict(zip(OF_SHAPES, (_transpose, _order), strict=True)),
        "a condition": _condition,
        "an index": partial(_index, indices),
        "a symbol": partial(_twin, names),
        "a power": partial(_power, factors),
        "a factor": partial(_factor, factors),
        "a number": _number,
        "a fraction": _fraction,
    }
    seen = {tree}
    for kind, change in changes.items():
        for changed, line in _anywhere(tree, change, None):
            if changed not in seen:
                seen.add(changed)
                yield Mend(kind, changed, line)


def _anywhere(node: Node, change: Change, line: int | None) -> Iterator[tuple[Node, int | None]]:
    def line_of(term: Node, otherwise: int | None) -> int | None:
        return term.place.line if term.place and term.place.line is not None else otherwise

    own = line = line_of(node, line)
    if isinstance(node, Binary) and node.operator in "+-":
        own = line_of(node.right, line)
    yield from ((each, own) for each in change(node))
    for position, child in _open_parts(node):
        for changed, at in _anywhere(child, change, line):
            yield _with_part(node, position, changed), at


def _open_parts(node: Node) -> list[tuple[int, Node]]:
    parts = [] if isinstance(node, Index) or is_sealed(node) else [*enumerate(node.children())]
    function = node.function if isinstance(node, Call) else ""
    return parts[:1] if function in _WITH_A_VARIABLE else parts[function == ROWS :]


def _with_part(node: Node, position: int, part: Node) -> Node:
    parts = iter([part if n == position else old for n, old in enumerate(node.children())])
    return node.map(lambda _: next(parts))


def _is_term(node: Node) -> bool:
    return node.place is not None and not isinstance(node, Negation)


def _sign(node: Node) -> Iterator[Node]:
    match node:
        case Negation(operand):
            yield operand
        case Binary("+"):
            yield replace(node, operator="-")
        case Binary("-", left, right):
            yield from (replace(node, operator="+"), replace(node, left=right, right=left))
    match node:
        case Binary("+" | "-" as last, Binary("+" | "-" as before) as front) if not front.bracketed:
            turned = replace(front, operator=_OTHER_SIGN[before])  # as when a bracket is opened
            yield replace(node, operator=_OTHER_SIGN[last], left=turned)
    if _is_term(node):
        yield Negation(node)


def _transpose(node: Node) -> Iterator[Node]:
    is_an_inverse = isinstance(node, Binary) and node.right == Negation(_ONE)
    if isinstance(node, Transpose | Name | Index) or node.bracketed or is_an_inverse:
        yield _turned(node)
    if isinstance(node, Binary) and node.operator == "*":
        if isinstance(node.left, Transpose) != isinstance(node.right, Transpose):
            yield Binary("*", _turned(node.left), _turned(node.right))
        if _is_term(node):
            yield product([*map(_turned, reversed(_factors(node)))])


def _turned(node: Node) -> Node:
    return node.operand if isinstance(node, Transpose) else Transpose(node)


def _factors(node: Node) -> list[Node]:
    if isinstance(node, Binary) and node.operator in ("*", DOT) and not node.bracketed:
        return [*_factors(node.left), node.right]
    return [node]


def _order(node: Node) -> Iterator[Node]:
    *front, last = factors = _factors(replace(node, bracketed=False))
    if front:
        yield from (product([*front[:-1], last, front[-1]]), product(factors[::-1]))


def _condition(node: Node) -> Iterator[Node]:
    match node:
        case Call(function, [Conditional(of, given), looks]):
            events = (*of, *given)
            others = [(events, ()), (of, ()), (of[:1], events[1:]), (given, of)]
            others += [((x,), (*given[:k], *of, *given[k + 1 :])) for k, x in enumerate(given)]
            turnings = [
                (*events[:k], _complement(x), *events[k + 1 :]) for k, x in enumerate(events)
            ]
            turnings.append(tuple(map(_complement, events)))
            for turned in turnings if function == CHANCE + "P" else ():
                others.append((turned[: len(of)], turned[len(of) :]))
            yield from (replace(node, arguments=(Conditional(*x), looks)) for x in others if x[0])


def _complement(event: Node) -> Node:
    is_one = isinstance(event, Logic) and event.operator == "not"
    return next(event.children()) if is_one else Logic("not", (event,))


def _index(indices: Sequence[Node], node: Node) -> Iterator[Node]:
    if isinstance(node, Index):
        own = node.indices
        yield replace(node, indices=own[::-1])
        for k, old in enumerate(own):
            for new in (x for x in indices if isinstance(x, Number) == isinstance(old, Number)):
                yield replace(node, indices=(*own[:k], new, *own[k + 1 :]))


def _twin(names: Collection[str], node: Node) -> Iterator[Node]:
    def letter(name: str) -> str:
        return re.sub("hat|bar|tilde", "", name)

    match node:
        case Name(own):
            yield from (Name(name) for name in names if letter(name) == letter(own))
        case Index(base):
            yield from (replace(node, base=other) for other in _twin(names, base))


def _power(factors: Sequence[Node], node: Node) -> Iterator[Node]:
    match node:
        case Binary("^", base, exponent):
            yield base
            if isinstance(base, Call) and base.function in MEANS and not base.arguments[1:]:
                yield Call(base.function, (Binary("^", base.arguments[0], exponent),))
            yield replace(node, right=Negation(exponent))
            if not isinstance(exponent, Number):
                yield from (replace(node, right=Binary(sign, exponent, _ONE)) for sign in "+-")
        case Call("E", [Binary("^", base, exponent)]):
            yield Binary("^", Call("E", (base,)), exponent)
        case Call("sqrt", [inside]):
            yield inside
    if isinstance(node, Name | Index | Call) or node.bracketed:
        yield from (
            Binary("^", node, x) for x in (_TWO, *(factors[-1:] if node in factors else ()))
        )
    if node.bracketed or (isinstance(node, Name) and (is_bold(node.name) or node.name[0] < "a")):
        yield Binary("^", node, Negation(_ONE))


def _number(node: Node) -> Iterator[Node]:
    if isinstance(node, Number) and node.digits.isdecimal() and (value := int(node.digits)):
        halves = [value // 2] if value % 2 == 0 else []
        yield from (Number(str(n)) for n in (value - 1, value + 1, 2 * value, *halves) if n)


def _factor(factors: Sequence[Node], node: Node) -> Iterator[Node]:
    if isinstance(node, Binary) and node.operator in ("*", DOT, "/"):
        yield from (node.left, node.right)[: 1 + (node.operator != "/")]
    if _is_term(node):
        yield from (Binary("*", _TWO, node), Binary("/", node, _TWO))
        yield from (Binary(operator, node, factor) for factor in factors for operator in "*/")


def _fraction(node: Node) -> Iterator[Node]:
    if isinstance(node, Binary) and node.operator == "/":
        yield replace(node, left=node.right, right=node.left)
        yield Binary("*", node.left, node.right)
