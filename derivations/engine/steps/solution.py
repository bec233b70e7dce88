"""The lines of a worked solution: rules, then a short search among the moves."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache

from ..semantics.given import Given
from ..semantics.meaning import meaning
from ..syntax.errors import FormulaError
from ..syntax.operators import name_of
from ..syntax.source import to_text
from ..syntax.tree import Call, Node, Relation
from .algebra import collected, key, merged, terms, total
from .context import Context, abbreviated
from .differential import Differential
from .moves import MOVES, Move
from .refusals import require_defined
from .rules import RULES
from .style import Line, is_arithmetic, joined, length, polished, tidy
from .trees import call, has_call, is_sum, replaced

MAX_LINES = 40
MAX_LENGTH = 600

# The search for the shortest result
BEAM = 4  # how many ways of going on are followed at once
PATIENCE = 3  # how many moves in a row may bring no gain
BUDGET = 6_000  # the total length of all the lines tried
MAX_URGENT_LINES = 12
MAX_REASONS = 2
COST_OF_A_LINE = Fraction(3, 5)

Path = tuple[Line, ...]


def worked_lines(derivative: Node, given: Given) -> list[Line]:
    """From a line that holds derivatives to its simplest form without them. None is checked."""
    if not has_call(derivative, "Derivative"):
        raise FormulaError(
            "There is nothing to differentiate here. Write `Derivative(f, x)`.", derivative.place
        )
    meaning(derivative, given)  # refuses what cannot be read, pointing at the place
    context = Context.of(derivative, given)
    require_defined(derivative, context)
    lines = _without_detours(context.question, _lines(context.question, context))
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
    lines += _simplification(lines[-1].formula, context)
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
                if found := rule.apply(f, d):
                    result, reason = found if isinstance(found, Line) else (found, rule.name)
                    if rule.in_passing and has_call(result, "Derivative"):
                        return _advanced(result, context, reasons)
                    reasons.append(reason)
                    return result
            raise FormulaError(f"No rule differentiates `{to_text(f)}` by `{to_text(variable)}`.")
    return node.map(lambda part: _advanced(part, context.inside(node), reasons))


def _simplification(start: Node, context: Context) -> list[Line]:
    """The lines that lead from a formula to its simplest form."""
    best = _settled((Line(start, ""),), context)
    beam, seen = [best], {key(best[-1].formula)}
    budget, idle = Fraction(BUDGET), 0
    while beam and idle < PATIENCE:
        reached = []
        for path in beam:
            for line in _options(path[-1].formula, context):
                if budget > 0 and key(line.formula) not in seen:
                    budget -= length(line.formula)
                    seen.add(key(line.formula))
                    reached.append(_settled(_extended(path, line), context))
        beam = sorted(reached, key=_cost)[:BEAM]
        improved = beam and _cost(beam[0]) < _cost(best)
        best, idle = (beam[0], 0) if improved else (best, idle + 1)
    return list(best[1:])


def _cost(path: Path) -> Fraction:
    return length(polished(path[-1].formula)) + COST_OF_A_LINE * len(path)


def _extended(path: Path, line: Line) -> Path:
    """The same move in several places makes one line."""
    return (*path[:-1], line) if path[-1].reason == line.reason else (*path, line)


def _settled(path: Path, context: Context) -> Path:
    """The path with every urgent move made."""
    for _ in range(MAX_URGENT_LINES):
        formula, reasons = path[-1].formula, list[str]()
        for move in (move for move in MOVES if move.urgency):
            if len(set(reasons)) < MAX_REASONS and not (reasons and move.own_line):
                changed, made = _everywhere(move, formula, context)
                formula, reasons = tidy(changed), [*reasons, *made]
        if not reasons:
            break
        path = _extended(path, Line(context.apart(_reduced(formula)), joined(reasons)))
    return path


@lru_cache(maxsize=20_000)
def _everywhere(move: Move, node: Node, context: Context) -> tuple[Node, tuple[str, ...]]:
    """The formula with a move made wherever it fits, and the reason for each."""
    reasons: list[str] = []

    def rewritten(part: Node, spot: Context) -> Node:
        changed, made = _everywhere(move, part, spot)
        reasons.extend(made)
        return changed

    def within(base: Node) -> Node:
        if is_arithmetic(base):
            return rewritten(base, context)
        if isinstance(base, Relation) or not any(base.children()):
            return base
        return base.map(lambda part: rewritten(part, context.inside(base)))

    before = [term.with_bases(within) for term in terms(node)]
    after = list(move.of_sum(before, context))
    if after != before and before[0].coefficient:
        reasons.append(move.reason(before, after, context))
    return total(after), tuple(reasons)


def _options(formula: Node, context: Context) -> Iterator[Line]:
    for site in dict.fromkeys(_sums_in(formula)):
        before = terms(site)
        for move in MOVES:
            if not move.urgency and tuple(after := move.of_sum(before, context)) != before:
                changed = _reduced(replaced(formula, site, total(after)))
                yield Line(changed, move.reason(before, after, context))


def _reduced(node: Node) -> Node:
    """What a move leaves to be cancelled or collected is done in the same line."""

    def once(node: Node) -> Node:
        if not is_arithmetic(node):
            return node if isinstance(node, Relation) else node.map(once)
        return total(collected(merged(term.with_bases(once)) for term in terms(tidy(node))))

    return tidy(once(once(node)))


def _sums_in(node: Node, is_whole: bool = True) -> Iterator[Node]:
    """The formula, each bracket in it, and each argument of a function."""
    if is_whole and any(node.children()):
        yield node
    if not isinstance(node, Relation):
        for part in node.children():
            yield from _sums_in(part, not is_arithmetic(node) or is_sum(part) > is_sum(node))
