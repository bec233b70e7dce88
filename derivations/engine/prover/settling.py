"""A formula with the unknown means that the `given` facts settle put in."""

from __future__ import annotations

from contextlib import suppress

from ..semantics.meaning import domain_of, informed
from ..semantics.scope import Scope
from ..semantics.terms import Term, TooLarge, replaced
from .algebra.factors import cancelled
from .budget import allowance
from .cuts import setting_of
from .obstacles import Impossible, Obstacle
from .region import Region

WORK = 200_000


def settled(term: Term, scope: Scope) -> Term:
    """`P(D | T)` in a prevalence and a sensitivity. The scope is the one that has read the term."""
    ledger = scope.reading.ledger
    if not ledger.among(term.free):
        return term
    domain = informed(domain_of(scope.given), ledger, term.free, scope.given)
    with suppress(Obstacle, Impossible, TooLarge), allowance(WORK):
        return _solved(term, Region(setting_of(domain, term.free)))
    return term


def _solved(term: Term, region: Region) -> Term:
    ledger = region.domain.ledger
    # Later values are in the unknowns that were left, so one pass in this order reaches them all.
    for unknown, value in region.values.items():
        if unknown.name in ledger.averages:
            term = replaced(term, unknown, value)
    if ledger.among(term.free):
        with suppress(Obstacle):
            return cancelled(region.normal(term)).term
    return term
