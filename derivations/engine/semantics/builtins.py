"""The records of the built-in functions, read as trees and as terms."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

from ..functions import FUNCTIONS, Action, Distribution, Function
from ..functions.rounding import FLOOR
from ..syntax.errors import FormulaError
from ..syntax.parser import parse, parse_given
from ..syntax.tree import (
    Binary,
    Call,
    Definition,
    Name,
    Negation,
    Node,
    Number,
    Relation,
    Transpose,
    Tuple,
)
from . import matrices, terms
from .terms import CONSTANTS, ONE, Head, Term, choice, guard
from .vectors import Value, Vector, entrywise, written_out

_OPERATIONS: dict[str, Callable[..., Term]] = {
    "+": terms.add,
    "-": terms.subtract,
    "*": terms.mul,
    "/": terms.divide,
    "^": matrices.power,
}
OF_NUMBERS = {name for name, each in FUNCTIONS.items() if each.action is Action.ENTRYWISE}


@cache
def tree_of(text: str) -> Node:
    """A text of a record. It has no places, so an error points at the author's call instead."""
    return _unplaced(parse_given(text) if ":=" in text else parse(text))


def _unplaced(node: Node) -> Node:
    return replace(node.map(_unplaced), place=None, bracketed=False)


@cache
def form_of(function: Function, count: int) -> tuple[tuple[str, ...], Node | None]:
    """Its parameters when it has this many arguments, and its definition unless it is primitive."""
    for form in map(tree_of, (function.form, *function.other_forms)):
        call, body = (form.target, form.body) if isinstance(form, Definition) else (form, None)
        names = tuple(each.name for each in call.children() if isinstance(each, Name))
        if len(names) == count or function.is_associative:
            return names, body
    raise FormulaError(f"`{function.name}` does not take {count} argument(s).")


def applied(function: Function, values: Sequence[Value]) -> Value:
    if function.action is Action.ON_ARRAYS:
        values = matrices.fitted(function, values)
        primitive = matrices.PRIMITIVES.get(function.name)
        return primitive(*values) if primitive else _unfolded(function, *values)
    if function.is_associative and len(values) == 1:
        return matrices.extreme(function.name, values[0])
    if function.action is Action.ENTRYWISE:
        return entrywise(partial(_unfolded, function), *values)
    vectors = [isinstance(value, Vector) for value in values]
    if function.action is Action.DISTRIBUTION and any(vectors):
        raise FormulaError(f"`{function.name}` takes one probability, not a vector.")
    if function.action is not Action.DISTRIBUTION and not all(vectors):
        raise FormulaError(
            "A vector is needed here. Declare one (`P in simplex(K)`, `z in reals(K)`), "
            "write one out (`(1/4, 3/4)`), or use `Bernoulli(p)`."
        )
    if function.action is Action.VECTOR_TO_VECTOR:
        return matrices.row_by_row(partial(_unfolded, function), *values)
    return _unfolded(function, *values)


def at(function: Function, text: str, argument: Term) -> Term:
    """A text of the record of a function of one number, such as its derivative, at an argument."""
    [name], _ = form_of(function, 1)
    return formula(text, {name: argument})


def formula(text: str | Node, values: Mapping[str, Term]) -> Term:
    """A text of a record, with numbers for its names."""
    value = _value(tree_of(text) if isinstance(text, str) else text, values, Action.ENTRYWISE)
    assert isinstance(value, Term)
    return value


def outside(function: Function | Distribution) -> Term:
    return Term(Head.GAP, name=f"an argument that `{function.name}` does not take")


def is_whole(term: Term) -> Term:
    return terms.delta(term, terms.call(FLOOR.name, term))


def computed(node: Node, value_of: Callable[[Node], Value], first: int = 1) -> Value | None:
    """The value of a node that has no name of its own, from those of its children."""
    match node:
        case Number():
            return terms.number(node.value)
        case Negation(operand):
            return entrywise(terms.negative, value_of(operand))
        case Transpose(operand):
            return matrices.transposed(value_of(operand))
        case Binary("@", left, right):
            return matrices.product(value_of(left), value_of(right))
        case Binary(operator, left, right):
            return entrywise(_OPERATIONS[operator], value_of(left), value_of(right))
        case Tuple(items):
            return written_out([value_of(item) for item in items], first)
    return None


def _unfolded(function: Function, *values: Any) -> Any:
    names, body = form_of(function, len(values))
    arguments = dict(zip(names, values, strict=False))
    gap, action = outside(function), function.action
    # A choice, since a guard would let a derivative pass as if any number would do.
    arguments |= {n: choice(is_whole(arguments[n]), arguments[n], gap) for n in function.wholes}
    # The algebra knows where its own functions are defined, and that 0 log 0 is 0.
    if function.domain and function.name not in terms.HEAD_OF:
        is_inside = choice(_value(tree_of(function.domain), arguments, action), ONE, gap)
        arguments[names[0]] = guard(arguments[names[0]], is_inside)
        values = tuple(arguments.values())
    return _value(body, arguments, action) if body else terms.call(function.name, *values)


def _value(node: Node, arguments: Mapping[str, Value], action: Action) -> Any:
    value_of = partial(_value, arguments=arguments, action=action)
    match node:
        case Name(name):
            return CONSTANTS.get(name) or arguments[name]
        case Relation((left, right), (operator,)):
            return terms.compared(value_of(left), operator, value_of(right))
        case Call("Sum", (summands,)):
            # The `i` is left for the entries of a result that is a vector.
            index = "k" if action is Action.VECTOR_TO_VECTOR else "i"
            vector = value_of(summands)
            return vector.total(vector.entry, index=index)
        case Call("indicator", (relation,)):
            return value_of(relation)
        case Call("Piecewise", (Tuple((chosen, Relation(sides, operators))), Tuple((other, _)))):
            result, otherwise = value_of(chosen), value_of(other)
            for test in terms.comparisons(list(map(value_of, sides)), operators):
                result = choice(test, result, otherwise)
            return result
        case Call(name, operands):
            return applied(FUNCTIONS[name], [value_of(operand) for operand in operands])
    return computed(node, value_of, first=0 if action is Action.DISTRIBUTION else 1)
