"""The built-ins that bind a name or hold a condition, and so read their own arguments."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from .errors import FormulaError
from .slopes import derivative
from .terms import (
    GAP,
    PI,
    Head,
    Term,
    choice,
    compared,
    delta,
    fresh,
    guard,
    mul,
    substitute,
)
from .tree import Index, Name, Node, Number, Relation, Side, Tuple
from .vectors import Span, Value, Vector, put, stand_in_for

if TYPE_CHECKING:
    from .meaning import Scope

MAX_ORDER = 8
PI_IS_CONSTANT = "`pi` is the constant 3.14..., unless you declare it: `pi in reals`."


def _repeated(head: Head, scope: Scope, body: Node, *indices: Node) -> Term:
    """`Sum(f, i)`, `Sum(f, (i, 1, K))`, and `Sum(f, j, i)` for `Sum(Sum(f, j), i)`."""
    if not indices:
        raise FormulaError(f"Name the index too: `{head.name.capitalize()}(f, i)`.")
    *inner, outer = indices
    name, span = _index_and_span(scope, outer)
    bound = fresh(name)
    scope.reading.bound_spans[bound] = span
    inside = scope.binding(name, bound)
    term = _repeated(head, inside, body, *inner) if inner else inside.number(body)
    return Term(head, (term, bound, *span))


def _index_and_span(scope: Scope, index: Node) -> tuple[str, Span]:
    match index:
        case Tuple((Name(name), first, last)):
            return name, (scope.number(first), scope.number(last))
        case Name(name):
            if span := scope.declared_span(name):
                return name, span
            raise FormulaError(
                f"The index `{name}` has no range. Declare it in a given line, "
                f"`{name} in 1..K`, or write `({name}, 1, K)` here.",
                index.place,
            )
    raise FormulaError("An index is a name, as `i`, or a range, as `(i, 1, K)`.", index.place)


def _expectation(scope: Scope, body: Node, index: Node, distribution: Node) -> Term:
    name, weights = _name(index), scope.value(distribution)
    if not isinstance(weights, Vector) or len(weights.spans) != 1:
        raise FormulaError(
            "A distribution is a vector (`P in simplex(K)`) or `Bernoulli(p)`.", distribution.place
        )

    def weighted(outcome: Term) -> Term:
        if outcome.head == Head.VARIABLE and (span := weights.spans[0]):
            scope.reading.bound_spans[outcome] = span
        return mul(weights.entry(outcome), scope.binding(name, outcome).number(body))

    return weights.total(weighted, index=name)


def _derivative(scope: Scope, body: Node, by: Node, *more: Node) -> Term:
    """`Derivative(f, x)`, `Derivative(f, x, 2)` or `Derivative(f, x, y)`."""
    variables = [by]
    for item in more:
        if not isinstance(item, Number):
            variables.append(item)
        elif item.value in range(1, MAX_ORDER + 1):
            variables += variables[-1:] * (int(item.value) - 1)
        else:
            raise FormulaError(f"An order is a whole number from 1 to {MAX_ORDER}.", item.place)
    return _differentiated(scope, body, variables)


def _differentiated(scope: Scope, body: Node, variables: list[Node]) -> Term:
    if not variables:
        return scope.number(body)
    *inner, by = variables
    name = _name(by.base if isinstance(by, Index) else by)
    value = scope.named(name)
    if name == "pi" and value == PI:
        raise FormulaError(PI_IS_CONSTANT, by.place)
    stand_in = stand_in_for(name, value)
    inside = scope.holding(name, stand_in)
    target = inside.number(by)
    slope = derivative(_differentiated(inside, body, inner), target)
    return put(guard(slope, target), {stand_in.name: value})


def _subs(scope: Scope, body: Node, old: Node, new: Node) -> Term:
    name = _name(old.base if isinstance(old, Index) else old)
    if isinstance(old, Index):
        return _subs_entry(scope, body, name, old, scope.number(new))
    value = scope.value(new)
    if isinstance(value, Vector):
        present = scope.named(name)
        if isinstance(present, Vector) and present.spans != value.spans:
            raise FormulaError("These vectors must be declared with the same length.", new.place)
    stand_in = stand_in_for(name, value)
    return put(scope.holding(name, stand_in).number(body), {stand_in.name: value})


def _subs_entry(scope: Scope, body: Node, name: str, old: Index, new: Term) -> Term:
    vector, _ = scope.subscripted(old)
    stand_in = stand_in_for(name, vector)
    inside = scope.holding(name, stand_in)
    changed = inside.number(old).parts

    def entry_at(*subscripts: Term) -> Term:
        result, unchanged = new, vector.entry(*subscripts)
        for pair in zip(subscripts, changed, strict=True):
            result = choice(delta(*pair), result, unchanged)
        return result

    return guard(substitute(inside.number(body), {stand_in.name: entry_at}), new, *changed)


def _integral(scope: Scope, body: Node, interval: Node) -> Term:
    match interval:
        case Tuple((Name(name), start, end)):
            bound = fresh(name)
            inside = scope.holding(name, bound).number(body)
            return Term(Head.INTEGRAL, (inside, bound, scope.number(start), scope.number(end)))
    raise FormulaError("An integral needs its limits: `Integral(f, (x, a, b))`.", interval.place)


def _limit(scope: Scope, body: Node, name: Node, point: Node, side: Node | None = None) -> Term:
    if side is not None and not isinstance(side, Side):
        raise FormulaError("The side of a limit is `'+'` or `'-'`.", side.place)
    bound = fresh(_name(name))
    inside = scope.holding(_name(name), bound).number(body)
    return Term(Head.LIMIT, (inside, bound, scope.number(point)), side.sign if side else "")


def _piecewise(scope: Scope, *cases: Node) -> Term:
    result = GAP
    for case in reversed(cases):
        match case:
            case Tuple((value, Name("True" | "otherwise"))):
                result = scope.number(value)
            case Tuple((value, Relation(operands, operators))) if "~=" not in operators:
                sides, otherwise, result = map(scope.number, operands), result, scope.number(value)
                for condition in reversed(comparisons(list(sides), operators)):
                    result = choice(condition, result, otherwise)
            case _:
                raise FormulaError(
                    "A case is a value and its condition: `(p, x = 1)` or `(0, otherwise)`.",
                    case.place,
                )
    return result


def comparisons(sides: list[Term], operators: tuple[str, ...]) -> list[Term]:
    """A test for each link of a chain such as `0 < p <= 1`."""
    links = zip(sides, operators, sides[1:], strict=False)
    return [compared(*link) for link in links]


def _name(node: Node) -> str:
    if not isinstance(node, Name):
        raise FormulaError("A name is needed here, as `x`.", node.place)
    return node.name


FORMS: dict[str, Callable[..., Value]] = {
    "Sum": partial(_repeated, Head.SUM),
    "Product": partial(_repeated, Head.PRODUCT),
    "Expectation": _expectation,
    "Derivative": _derivative,
    "Subs": _subs,
    "Integral": _integral,
    "Limit": _limit,
    "Piecewise": _piecewise,
}
