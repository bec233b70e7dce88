"""A claim about matrices, restated as claims that the rest of the prover can settle."""

from collections.abc import Callable
from dataclasses import replace

from ...semantics import terms
from ...semantics.domain import Domain
from ...semantics.statements import is_relation
from ...semantics.terms import Head, Term
from ..budget import allowance
from .index_form import HEADS, boxed

WORK = 120_000


def proves(test: Term, domain: Domain, plainly: Callable[[Term, Domain], bool]) -> bool:
    """Whether a relation between numbers holds, by `plainly` proving what it comes to."""
    if not _involves_matrices(test, domain):
        return False
    with allowance(WORK):
        conditions = [replace(each, test=_boxed(each.test)) for each in domain.conditions]
        goal = terms.test(boxed(test.parts[0], label=test.name), test.name)
        if plainly(goal, replace(domain, conditions=conditions)):
            return True
    return False


def _involves_matrices(test: Term, domain: Domain) -> bool:
    names, conditions = domain.about(test.free)
    if not test.heads.isdisjoint(HEADS):
        return True
    return any(len(domain.vectors[name].sizes) == 2 for name in names & domain.vectors.keys()) or (
        any(not is_relation(each.test) or Head.SUM in each.test.heads for each in conditions)
        and Head.ENTRY in test.heads
    )


def _boxed(test: Term) -> Term:
    if is_relation(test) and not test.heads.isdisjoint({Head.SUM, Head.ENTRY}):
        return test.over((boxed(test.parts[0]),))
    return test
