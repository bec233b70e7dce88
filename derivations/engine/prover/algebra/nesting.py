"""The order in which a sum over several indices is nested. It must not depend on their names."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from ...semantics.shapes import SYMMETRIC_KINDS
from ...semantics.terms import Head, Term
from .case import Case
from .indices import level
from .poly import Poly


def linked_parts(term: Poly, indices: list[Term]) -> Iterator[tuple[Poly, list[Term]]]:
    """A monomial as factors that share no index, each with its own indices."""
    [(powers, coefficient)] = term.coefficients.items()
    groups = [{index.name} for index in indices]
    for base, _ in powers:
        if linked := [group for group in groups if not group.isdisjoint(base.free)]:
            groups = [*(group for group in groups if group not in linked), set().union(*linked)]
    names = {index.name for index in indices}
    yield Poly({tuple(p for p in powers if names.isdisjoint(p[0].free)): coefficient}), []
    for group in groups:
        own = tuple(pair for pair in powers if not group.isdisjoint(pair[0].free))
        yield Poly({own: 1}), [index for index in indices if index.name in group]


def outermost(case: Case, term: Poly, indices: list[Term]) -> list[Term]:
    """The index to sum over last, or several that look alike.

    That of a denominator is last, so that the sums inside may cancel it. Next comes one that is
    unlike the others, as the middle index of wᵀXᵀXw is, around which the rest is a square.
    """
    if len(indices) == 1:
        return indices
    [powers] = term.coefficients
    names = frozenset(index.name for index in indices)
    symmetric = frozenset(n for n, v in case.domain.vectors.items() if v.kind in SYMMETRIC_KINDS)
    looks = {}
    for index in indices:
        own = [(base, e) for base, e in powers if index.name in base.free]
        below = [b for b, e in own if b.head != Head.EXP and (e < 0 or e.denominator > 1)]
        uses = sorted((b.head.name, e, _uses(b, index.name, names, symmetric)) for b, e in own)
        looks[index] = -max(map(level, below), default=-1), tuple(uses)
    counts = Counter(looks.values())
    best = min(counts, key=lambda look: (look[0], counts[look], look[1]))
    return [index for index in indices if looks[index] == best]


@lru_cache(maxsize=8192)
def _uses(
    base: Term, name: str, others: frozenset[str], symmetric: frozenset[str]
) -> tuple[tuple[str, tuple[int, ...]], ...]:
    """The entries that an index is a subscript of: in which place, and beside what."""
    found = set()
    for part in base.walk():
        if part.head == Head.ENTRY and name in part.free:
            roles = [0 if name in s.free else 1 if s.free & others else 2 for s in part.parts]
            found.add((part.name, tuple(sorted(roles) if part.name in symmetric else roles)))
    return tuple(sorted(found))
