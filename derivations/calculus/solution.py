"""The lines of a worked differentiation, each with its reason."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ..formula.errors import FormulaError
from ..formula.given import Given
from ..formula.meaning import meaning
from ..formula.operators import name_of
from ..formula.source import to_text
from ..formula.tree import Call, Node
from .algebra import call, has_call, key
from .context import Context, abbreviated
from .differential import RULES, Differential
from .refusals import require_declared_subscripts, require_defined
from .search import Line, simplification
from .style import joined, length, polished, tidy

MAX_LINES = 40
MAX_LENGTH = 600


def worked_lines(derivative: Node, given: Given) -> list[Line]:
    """From a line that holds derivatives to its simplest form without them. None is checked."""
    if not has_call(derivative, "Derivative"):
        raise FormulaError(
            "There is nothing to differentiate here. Write `Derivative(f, x)`.", derivative.place
        )
    meaning(derivative, given)  # refuses what cannot be read, pointing at the place
    context = Context.of(derivative, given)
    start = context.question
    require_declared_subscripts(start, context)
    require_defined(derivative, given)
    lines = _without_detours(start, _lines(start, context))
    return [Line(abbreviated(formula, given), reason) for formula, reason in lines]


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
    match start:
        case Call("Derivative", (inner, variable)) if has_call(inner, "Derivative"):
            inside = replace(context, varying=context.varying | {name_of(variable)})
            for line in _lines(inner, inside):
                lines.append(Line(call("Derivative", line.formula, variable), line.reason))
    lines += _differentiation(lines[-1].formula if lines else start, context)
    lines += simplification(lines[-1].formula, context)
    return [*lines[:-1], Line(polished(lines[-1].formula), lines[-1].reason)]


def _differentiation(formula: Node, context: Context) -> Iterator[Line]:
    for _ in range(MAX_LINES):
        if not has_call(formula, "Derivative"):
            return
        if length(formula) > MAX_LENGTH:
            break
        reasons: list[str] = []
        formula = context.apart(tidy(_advanced(context.apart(formula), context, reasons)))
        yield Line(formula, joined(reasons))
    raise FormulaError(
        f"The working is too long: the limits are {MAX_LINES} lines of {MAX_LENGTH} symbols. "
        "Name parts of the formula in `given` lines, or differentiate a part at a time."
    )


def _advanced(node: Node, context: Context, reasons: list[str]) -> Node:
    """The line with one rule applied to each innermost derivative."""
    match node:
        case Call("Derivative", (f, variable)) if not has_call(f, "Derivative"):
            d = Differential(variable, context, asked=node == context.question)
            for rule in RULES:
                if (result := rule.apply(f, d)) is not None:
                    if rule.in_passing and has_call(result, "Derivative"):
                        return _advanced(result, context, reasons)
                    reasons.append(rule.reason(f, d))
                    return result
            raise FormulaError(f"No rule differentiates `{to_text(f)}` by `{to_text(variable)}`.")
    return node.map(lambda part: _advanced(part, context.inside(node), reasons))
