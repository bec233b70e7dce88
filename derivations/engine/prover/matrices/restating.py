"""A claim about matrices, restated so that its sums are read as products."""

from dataclasses import replace

from ...semantics import terms
from ...semantics.domain import Domain
from ...semantics.statements import is_relation
from ...semantics.terms import Head, Term
from .index_form import HEADS, boxed


def are_involved(test: Term, domain: Domain) -> bool:
    """Whether it speaks of a matrix, or of vectors that a given line relates."""
    names, conditions = domain.about(test.free)
    vectors = (domain.vectors[name] for name in names & domain.vectors.keys())
    if not test.heads.isdisjoint(HEADS) or any(len(each.sizes) == 2 for each in vectors):
        return True
    return Head.ENTRY in test.heads and any(
        not is_relation(each.test) or Head.SUM in each.test.heads for each in conditions
    )


def restated_goal(test: Term, domain: Domain) -> tuple[Term, Domain]:
    conditions = [replace(each, test=_boxed(each.test)) for each in domain.conditions]
    goal = terms.test(boxed(test.parts[0], label=test.name), test.name)
    return goal, replace(domain, conditions=conditions)


def _boxed(test: Term) -> Term:
    if is_relation(test) and not test.heads.isdisjoint({Head.SUM, Head.ENTRY}):
        return test.over((boxed(test.parts[0]),))
    return test
