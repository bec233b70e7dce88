"""A derivative that is undefined somewhere is refused, with the `given` lines that mend it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, pairwise
from typing import Any

from ..prover.checker import check
from ..prover.verdict import Verdict
from ..semantics.given import Given
from ..semantics.meaning import domain_of
from ..syntax.errors import FormulaError
from ..syntax.operators import BINDERS, bound_names, free_names, name_of
from ..syntax.source import to_text
from ..syntax.tree import (
    Binary,
    Call,
    ForAll,
    Index,
    Membership,
    Name,
    Node,
    Number,
    Range,
    Relation,
)
from .algebra import Factor, as_exponent, product_of
from .context import Context, at_argument, entry, shape, unfolded
from .matrices.calculus import context_of
from .rules import Differential, as_power
from .trees import (
    ONE,
    ZERO,
    Series,
    call,
    compared,
    is_call,
)

MAX_CONDITIONS_TRIED = 24


def require_defined(derivative: Node, context: Context) -> None:
    if lines := list(dict.fromkeys(_missing_ranges(context.question, context))):
        raise FormulaError(f"A subscript has no range. {_to_add(lines)}")
    verdict = check(compared(derivative, "=", derivative), context.given)
    if verdict.status == "refuted":
        raise refusal("This derivative is undefined", verdict, derivative, context.given)


def refusal(problem: str, verdict: Verdict, derivative: Node, given: Given) -> FormulaError:
    point = (verdict.counterexample or {}).items()
    values = ", ".join(f"{name} = {_shown(value)}" for name, value in point)
    where = f" at {values}" if values else ""
    return FormulaError(f"{problem}{where}. {_advice(derivative, given)}", derivative.place)


def _shown(value: Any) -> str:
    if not isinstance(value, tuple):
        return str(value)
    if isinstance(value[0], tuple):
        return "[" + ", ".join(f"[{', '.join(map(_shown, row))}]" for row in value) + "]"
    return f"({', '.join(map(_shown, value))})"


def _missing_ranges(node: Node, context: Context) -> Iterator[Node]:
    yield from (line for line, _ in _undeclared_subscripts(node, context))
    if not bound_names(node) or Series.of(node, BINDERS):  # else a name is bound with no range
        for part in node.children():
            yield from _missing_ranges(part, context.inside(node))


def _advice(derivative: Node, given: Given) -> str:
    context = context_of(derivative, given)
    start = context.question
    variables = context.variables
    needs = islice(_needs(context.apart(start), context, variables), 20 * MAX_CONDITIONS_TRIED)
    missing: list[Node] = []
    for need, spot in islice(dict(needs).items(), MAX_CONDITIONS_TRIED):
        narrowed = replace(spot, given=given + Given(tuple(missing)))
        if isinstance(need, Membership) or not narrowed.proves(need):
            line = _for_all_terms(need, spot)
            if not _is_allowed(line, narrowed.given):
                return (
                    f"It needs `{to_text(need)}`, which a `given` line cannot say here. "
                    "Differentiate one term, or narrow the ranges."
                )
            missing = [each for each in missing if not _is_weaker(each, line)] + [line]
    return _to_add(missing) if missing else "Narrow the domain in `given`."


def _is_weaker(line: Node, other: Node) -> bool:
    """As `u != 0` is than `u > 0`."""
    return isinstance(other, Relation) and line == replace(other, operators=("!=",))


def _to_add(lines: list[Node]) -> str:
    """It says `0 < p < 1` for `p > 0` and `p < 1`."""
    texts = list(map(to_text, lines))
    for text in list(texts):
        if " > 0" in text and (upper := text.replace(" > 0", " < 1")) in texts:
            texts[texts.index(text)] = f"0 < {upper}"
            texts.remove(upper)
    return f"Add to `given`: `{'` and `'.join(texts)}`."


def _needs(node: Node, context: Context, variables: list[Node]) -> Iterator[tuple[Node, Context]]:
    """The conditions under which each part of a formula is smooth, inner parts first."""
    if (body := unfolded(node, context)) and (context.in_matrices or not shape(body, context)):
        yield from _undeclared_subscripts(node, context)
        yield from _needs(context.apart(body), context, variables)
        return
    for variable in variables:
        if term := Differential(variable, context).only_term_of_sum(node):
            yield from _needs(node, context, [])
            yield from _needs(term, context, variables)
            return
    power = as_power(node)
    is_squared_norm = power and is_call(power.base, "norm") and power.exponent == 2
    for part in (power.base if power and is_squared_norm else node).children():
        yield from _needs(part, context.inside(node), variables)
    yield from _undeclared_subscripts(node, context)
    moves = any(Differential(variable, context).varies(node) for variable in variables)
    for condition in _conditions(node, moves, context):
        if free_names(condition):
            yield from _entry_by_entry(condition, context.inside(node))


def _entry_by_entry(condition: Node, context: Context) -> Iterator[tuple[Node, Context]]:
    """`p[i] > 0` for `p > 0`, after the range of `i` if that is not declared."""
    spans = max((shape(side, context) for side in condition.children()), key=len)
    indices = []
    for span in (Range(span.first, span.last) for span in spans if span):
        index = Name(context.new_index(span))
        line = Membership((index,), span)
        if not context.range_of(index):
            yield line, context
        context = replace(context, taken=context.taken | {index.name}, bound=(*context.bound, line))
        indices.append(index)
    yield condition.map(lambda side: entry(side, context, *indices)), context


def _undeclared_subscripts(node: Node, context: Context) -> Iterator[tuple[Node, Context]]:
    if isinstance(node, Index):
        declared = context.given.memberships.keys() | context.given.definitions
        for index, span in zip(node.indices, shape(node.base, context), strict=False):
            is_named = isinstance(index, Name) and index.name not in declared
            if span and span.first != span.last and is_named and not context.range_of(index):
                yield Membership((index,), span), context


def _conditions(node: Node, moves: bool, context: Context) -> list[Node]:
    match node:
        case Call("sqrt", (u,)):
            return [compared(u, ">", ZERO)]
        case Binary("/", _, bottom):
            return [compared(f.base, "!=", ZERO) for f in product_of(bottom).factors]
        case Binary("^", base, exponent):
            factor = Factor(base, as_exponent(exponent))
            if not factor.is_whole or factor.is_below:
                return [compared(base, "!=" if factor.is_whole else ">", ZERO)]
        case Call("Bernoulli", (p,)):
            return [compared(p, ">", ZERO), compared(p, "<", ONE)]
        case Call("inv", (matrix,)) | Call("det", (matrix,)) if context.built_in(node):
            return (
                [compared(call("det", matrix), "!=", ZERO)] if moves or is_call(node, "inv") else []
            )
        case Call("norm", (u, *order)) if moves and context.built_in(node):
            return [compared(u if order == [ONE] else node, "!=", ZERO)]
        case Call("Abs" | "Product", (u, *_)) if moves:
            return [compared(u, "!=", ZERO)]
        case Call("Max" | "Min", values) | Relation(values) if moves:
            pairs = (
                sorted(pair, key=lambda side: not free_names(side)) for pair in pairwise(values)
            )
            return [compared(a, "!=", b) for a, b in pairs]
        case Call(_, (u,)) if moves and (function := context.built_in(node)) and function.breaks:
            return [compared(at_argument(function, function.breaks, u), "!=", ZERO)]
        case Call(_, (u, *_)) if (function := context.built_in(node)) and function.domain:
            return [at_argument(function, function.domain, u)]
    return []


def _for_all_terms(need: Node, context: Context) -> Node:
    match need:
        case Relation((Binary("-", Number("1"), p), Number("0")), (operator,)):
            need = compared(p, "<" if operator == ">" else operator, ONE)
    indices = [line.members[0] for line in context.bound]
    used = tuple(index for index in indices if name_of(index) in free_names(need))
    return ForAll(need, used) if used else need


def _is_allowed(line: Node, given: Given) -> bool:
    try:
        domain_of(given + Given((line,)))
    except FormulaError:
        return False
    return True
