"""The lines of a worked solution: rules, then a short search among the moves.

A derivative that is undefined somewhere is refused, with the `given` lines that would mend it.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from itertools import islice, pairwise

from ..prover.checker import check
from ..prover.verdict import Verdict
from ..semantics.domain import domain_of
from ..semantics.given import Given
from ..semantics.meaning import meaning
from ..syntax.errors import FormulaError
from ..syntax.operators import BINDERS, bound_names, free_names, name_of
from ..syntax.source import to_text
from ..syntax.tree import Binary, Call, ForAll, Index, Membership, Name, Node, Number, Relation
from .algebra import Factor, as_exponent, collected, key, merged, product_of, terms, total
from .context import Context, abbreviated, at_argument, shape, unfolded
from .moves import MOVES, Move
from .rules import RULES, Differential
from .style import Line, is_arithmetic, joined, length, polished, tidy
from .trees import ONE, ZERO, Series, call, compared, has_call, is_call, is_sum, replaced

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

MAX_CONDITIONS_TRIED = 24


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


def require_defined(derivative: Node, context: Context) -> None:
    if lines := list(dict.fromkeys(_missing_ranges(context.question, context))):
        raise FormulaError(f"A subscript has no range. {_to_add(lines)}")
    verdict = check(compared(derivative, "=", derivative), context.given)
    if verdict.status == "refuted":
        raise refusal("This derivative is undefined", verdict, derivative, context.given)


def refusal(problem: str, verdict: Verdict, derivative: Node, given: Given) -> FormulaError:
    point = (verdict.counterexample or {}).items()
    values = ", ".join(f"{name} = {value}".replace(",)", ")") for name, value in point)
    where = f" at {values}" if values else ""
    return FormulaError(f"{problem}{where}. {_advice(derivative, given)}", derivative.place)


def _missing_ranges(node: Node, context: Context) -> Iterator[Node]:
    yield from (line for line, _ in _undeclared_subscripts(node, context))
    if not bound_names(node) or Series.of(node, BINDERS):  # else a name is bound with no range
        for part in node.children():
            yield from _missing_ranges(part, context.inside(node))


def _advice(derivative: Node, given: Given) -> str:
    context = Context.of(derivative, given)
    start = context.question
    derivatives = (part for part in start.walk() if is_call(part, "Derivative"))
    variables = [list(part.children())[1] for part in derivatives]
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
            missing.append(line)
    return _to_add(missing) if missing else "Narrow the domain in `given`."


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
    if (body := unfolded(node, context)) and not shape(body, context):
        yield from _undeclared_subscripts(node, context)
        yield from _needs(context.apart(body), context, variables)
        return
    for variable in variables:
        if term := Differential(variable, context).only_term_of_sum(node):
            yield from _needs(node, context, [])
            yield from _needs(term, context, variables)
            return
    for part in node.children():
        yield from _needs(part, context.inside(node), variables)
    yield from _undeclared_subscripts(node, context)
    moves = any(Differential(variable, context).varies(node) for variable in variables)
    for condition in _conditions(node, moves, context):
        if free_names(condition):
            yield condition, context.inside(node)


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
        case Call("Abs" | "Product", (u, *_)) if moves:
            return [compared(u, "!=", ZERO)]
        case Call("Max" | "Min", values) | Relation(values) if moves:
            pairs = (
                sorted(pair, key=lambda side: not free_names(side)) for pair in pairwise(values)
            )
            return [compared(a, "!=", b) for a, b in pairs]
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
