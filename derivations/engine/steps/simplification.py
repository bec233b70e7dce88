"""A short search among the moves, for the simplest form of a formula."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache

from ..syntax.tree import Node, Relation
from .algebra import collected, key, merged, terms, total
from .context import Context
from .matrices.arrangement import arranged
from .matrices.arrays import fitted
from .moves import MOVES, Move
from .style import Line, joined, length, polished, tidy
from .trees import (
    is_arithmetic,
    is_sum,
    replaced,
)

BEAM = 4  # how many ways of going on are followed at once
PATIENCE = 3  # how many moves in a row may bring no gain
BUDGET = 6_000  # the total length of all the lines tried
MAX_URGENT_LINES = 12
MAX_REASONS = 2
COST_OF_A_LINE = Fraction(3, 5)

Path = tuple[Line, ...]


def simplification(start: Node, context: Context) -> list[Line]:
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
                formula, reasons = arranged(changed, context), [*reasons, *made]
        if not reasons:
            break
        path = _extended(path, Line(context.apart(_reduced(formula, context)), joined(reasons)))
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
    return fitted(total(after), node, context), tuple(reasons)


def _options(formula: Node, context: Context) -> Iterator[Line]:
    for site in dict.fromkeys(_sums_in(formula)):
        before = terms(site)
        for move in MOVES:
            if not move.urgency and tuple(after := move.of_sum(before, context)) != before:
                changed = replaced(formula, site, fitted(total(after), site, context))
                yield Line(_reduced(changed, context), move.reason(before, after, context))


def _reduced(node: Node, context: Context) -> Node:
    """What a move leaves to be cancelled or collected is done in the same line."""

    def once(node: Node) -> Node:
        if not is_arithmetic(node):
            return node if isinstance(node, Relation) else node.map(once)
        products = (merged(term.with_bases(once)) for term in terms(tidy(node)))
        return fitted(total(collected(products)), node, context)

    start = arranged(node, context) if context.in_matrices else node
    return arranged(once(once(start)), context)


def _sums_in(node: Node, is_whole: bool = True) -> Iterator[Node]:
    """The formula, each bracket in it, and each argument of a function."""
    if is_whole and any(node.children()):
        yield node
    if not isinstance(node, Relation):
        for part in node.children():
            yield from _sums_in(part, not is_arithmetic(node) or is_sum(part) > is_sum(node))
