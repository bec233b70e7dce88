"""The simplifying moves, and a short search for those that lead to the shortest result."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from ..formula.tree import Node, Relation
from .algebra import Product, collected, is_sum, key, merged, replaced, terms, total
from .context import Context
from .style import is_arithmetic, joined, length, polished, tidy, with_bases

BEAM = 4  # how many ways of going on are followed at once
PATIENCE = 3  # how many moves in a row may bring no gain
BUDGET = 6_000  # the total length of all the lines tried
MAX_URGENT_LINES = 12
MAX_REASONS = 2
COST_OF_A_LINE = Fraction(3, 5)

Terms = Sequence[Product]

MOVES: list[Move] = []


class Move:
    """A move rewrites a sum of terms. Override `of_sum`, or `of_term` to take them one by one.

    One with an `urgency` is always worth making, the most urgent first. The others are tried,
    and kept only if they lead to a shorter result.
    """

    name: str
    urgency = 0
    own_line = False  # if so, no other move comes before it in its line

    def __init_subclass__(cls) -> None:
        MOVES.append(cls())
        MOVES.sort(key=lambda move: -move.urgency)

    def of_sum(self, terms: Terms, context: Context) -> Terms:
        return [new for term in terms for new in self.of_term(term, context)]

    def of_term(self, term: Product, context: Context) -> Terms:
        return [term]

    def reason(self, before: Terms, after: Terms, context: Context) -> str:
        return self.name


class Line(NamedTuple):
    formula: Node
    reason: str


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

    before = [with_bases(term, within) for term in terms(node)]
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
        return total(collected(merged(with_bases(term, once)) for term in terms(tidy(node))))

    return tidy(once(once(node)))


def _sums_in(node: Node, is_whole: bool = True) -> Iterator[Node]:
    """The formula, each bracket in it, and each argument of a function."""
    if is_whole and any(node.children()):
        yield node
    if not isinstance(node, Relation):
        for part in node.children():
            yield from _sums_in(part, not is_arithmetic(node) or is_sum(part) > is_sum(node))
