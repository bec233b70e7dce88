"""Setting out a worked differentiation, line by line, and checking it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

from ..derivation import Derivation, Step
from ..formula.doubts import read_and_warn
from ..formula.errors import FormulaError
from ..formula.given import Given
from ..formula.meaning import meaning
from ..formula.reading import as_tree
from ..formula.source import to_text
from ..formula.tree import Call, Node, Relation
from .algebra import key
from .context import Context, abbreviated
from .differential import Differential
from .reasons import joined
from .rules import RULES
from .simplifying import Line, simplification
from .tidying import length, polished, tidy
from .trees import call, has_call, name_of
from .undefined import require_declared_subscripts, require_defined, require_sound

MAX_LINES = 40
MAX_LENGTH = 600


def differentiate(formula: Any, variable: Any, given: Any = None) -> Derivation:
    """The worked derivative of a formula: a named rule on each line, and each line checked.

    The formula is text, a SymPy expression, or a derivation, whose last line is taken with its own
    `given` lines. The variable is a name (`"z"`), an entry (`"W[i, j]"`) or a defined quantity.

    >>> differentiate("log(1 + exp(z))", "z").steps[-1].reason
    'definition of the sigmoid'

    Raises FormulaError if the derivative is undefined somewhere on the domain.
    """
    given = Given.read(given)
    if isinstance(formula, Derivation):
        formula, given = formula.steps[-1].formula, formula.given + given
    function, by = read_and_warn(formula, given), as_tree(variable)
    if isinstance(function, Relation):
        raise FormulaError("Give one formula to differentiate, not a relation.", function.place)
    if not name_of(by):
        raise FormulaError("The variable is a name, as `z`, or an entry, as `z[j]`.", by.place)
    start = call("Derivative", function, by)
    return Derivation.of(start, worked_steps(start, given), given)


def worked_steps(derivative: Node, given: Given) -> tuple[Step, ...]:
    """The steps from a line that holds derivatives to its simplest form without them."""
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
    formulas = [derivative, *(abbreviated(line.formula, given) for line in lines)]
    steps = tuple(
        Step(before, "=", after, line.reason, given)
        for (before, after), line in zip(pairwise(formulas), lines, strict=True)
    )
    for step in steps:
        require_sound(step, derivative)
    return steps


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
