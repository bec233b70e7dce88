"""The lines of a worked solution: rules, then a short search among the moves."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import islice

from ..semantics.given import Given
from ..semantics.meaning import value_of
from ..syntax.errors import FormulaError
from ..syntax.operators import GRADIENTS, name_of
from ..syntax.tree import Call, Node
from .algebra import key
from .context import Context, abbreviated
from .densities import without_chance
from .matrices import calculus
from .matrices.arrangement import arranged
from .matrices.writing import finished, written
from .refusals import require_defined
from .rules import Differential, first_rule
from .simplification import simplification
from .style import DEFINITION, Line, joined, length
from .trees import (
    call,
    has_call,
    is_call,
)

MAX_LINES = 40
MAX_LENGTH = 600
LINES_IN_MATRICES = 8  # past these, a working in matrix notation takes two steps in a line
MAX_JOINED_REASONS = 3


def worked_lines(derivative: Node, given: Given) -> list[Line]:
    """From a line that holds derivatives to its simplest form without them. None is checked."""
    if first := without_chance(derivative, given):
        return [*first, *worked_lines(first[0].formula, given)]
    context = calculus.context_of(derivative, given)
    if not context.has_derivative(derivative):
        raise FormulaError(
            "There is nothing to differentiate here. Write `Derivative(f, x)`.", derivative.place
        )
    value_of(derivative, given)  # refuses what cannot be read, pointing at the place
    require_defined(derivative, context)
    lines = _without_detours(context.question, _lines(context.question, context))
    if context.in_matrices:
        gradient = "grad" if has_call(derivative, *GRADIENTS) else "Derivative"
        lines = [Line(written(f, context, gradient), reason) for f, reason in _condensed(lines)]
    return [Line(abbreviated(formula, given), reason) for formula, reason in lines]


def _condensed(lines: list[Line]) -> list[Line]:
    """A line that only opens a definition is the first to go, and then the longest."""

    def need(position: int) -> tuple[bool, Fraction]:
        formula, reason = lines[position]
        return not reason.startswith(DEFINITION) or ";" in reason, -length(formula)

    def reasons(position: int) -> str:
        return joined(
            each for line in lines[position : position + 2] for each in line.reason.split("; ")
        )

    while len(lines) > LINES_IN_MATRICES:
        spare = [n for n in range(1, len(lines) - 1) if reasons(n).count(";") < MAX_JOINED_REASONS]
        if not spare:
            break
        n = min(spare, key=need)
        lines = [*lines[:n], Line(lines[n + 1].formula, reasons(n)), *lines[n + 2 :]]
    return lines


def _without_detours(start: Node, lines: list[Line]) -> list[Line]:
    """Where the working comes back to an earlier line, all that lies between is left out."""
    kept = [Line(start, "")]
    for line in lines:
        keys = [key(earlier.formula) for earlier in kept]
        if key(line.formula) in keys:
            del kept[keys.index(key(line.formula)) + 1 :]
            kept[-1] = kept[-1]._replace(formula=line.formula)
        else:
            kept.append(line)
    return kept[1:]


def _lines(start: Node, context: Context) -> list[Line]:
    lines: list[Line] = []
    if is_call(start, "hessian") and context.is_derivative(start):
        lines += islice(_differentiation(start, context), 1)
        start = lines[-1].formula
    match start:
        case Call(outer, (inner, variable)) if context.is_derivative(start):
            inside = replace(context, varying=context.varying | {name_of(variable)})
            for line in _lines(inner, inside) if context.has_derivative(inner) else ():
                lines.append(Line(call(outer, line.formula, variable), line.reason))
    lines += _differentiation(lines[-1].formula if lines else start, context)
    lines += simplification(lines[-1].formula, context)
    return [*lines[:-1], Line(finished(lines[-1].formula, context), lines[-1].reason)]


def _differentiation(formula: Node, context: Context) -> Iterator[Line]:
    for _ in range(MAX_LINES):
        if not context.has_derivative(formula):
            return
        if length(formula) > MAX_LENGTH:
            break
        reasons: list[str] = []
        formula = _advanced(context.apart(formula), context, reasons)
        formula = context.apart(arranged(formula, context))
        yield Line(formula, joined(reasons))
    raise FormulaError(
        f"The working is too long: the limits are {MAX_LINES} lines of {MAX_LENGTH} symbols. "
        "Name parts of the formula in `given` lines, or differentiate a part at a time."
    )


def _advanced(node: Node, context: Context, reasons: list[str]) -> Node:
    """The line with one rule applied to each innermost derivative."""
    if context.in_matrices and (line := calculus.advanced(node, context)):
        reasons += line.reason.split("; ")
        return line.formula
    match node:
        case Call(_, (f, variable)) if context.is_derivative(node) and not context.has_derivative(
            f
        ):
            d = Differential(variable, context, asked=node == context.question)
            rule, (result, reason) = first_rule(f, d)
            if rule.in_passing and context.has_derivative(result):
                return _advanced(result, context, reasons)
            reasons.append(reason)
            return result
    return node.map(lambda part: _advanced(part, context.inside(node), reasons))
