"""The greatest entry is one of the entries: give its place a name, and compare the others."""

from contextlib import suppress
from dataclasses import replace

from ...semantics.terms import Head, Term, variable
from ..algebra.case import Case, Fact
from ..algebra.extremes import EXTREMES, entry_at, places_in
from ..algebra.indices import replaced
from ..algebra.poly import Poly, power_of
from ..obstacles import Impossible, Obstacle
from ..signs import ANY, NONNEGATIVE, Signs

MAX_ARRAYS = 4


def where_attained(case: Case, poly: Poly) -> Signs:
    own = _extremes_in(poly)
    stated = [base for base in _extremes_in_facts(case) if base.free & poly.free]
    arrays = {base.parts[0] for base in (*own, *stated)}
    if not 0 < len(arrays) <= MAX_ARRAYS:
        return ANY
    places = {a: case.index(variable(f"'peak {a}"), *a.parts[2:]) for a in sorted(arrays)}
    places |= {base.parts[0]: base for base in (*own, *stated) if base.head == Head.PLACE}
    peaks = {array: entry_at(case, array, place) for array, place in places.items()}
    term = poly.term
    for base in sorted(own, key=lambda base: -base.size):
        if base.head == Head.GREATEST:
            term = replaced(term, base, peaks[base.parts[0]].term)
    mentioned = [poly, *peaks.values()]
    gaps = [
        peak - entry_at(case, array, place)
        for array, peak in peaks.items()
        for place in dict.fromkeys(p for each in mentioned for p in places_in(case, array, each))
    ]
    for base in stated:
        if base.head == Head.GREATEST:
            gaps += [(peaks[base.parts[0]] - power_of(base)) * side for side in (1, -1)]
    facts = dict.fromkeys((*case.setting.facts, *(Fact(g.term, NONNEGATIVE) for g in gaps if g)))
    if term == poly.term and len(facts) <= len(case.setting.facts):
        return ANY
    with suppress(Impossible):
        branch = case.within(replace(case.setting, facts=tuple(facts)))
        branch.depth = case.depth
        return branch.signs(branch.known(term))
    return ANY


def _extremes_in(poly: Poly) -> list[Term]:
    if poly.term.heads.isdisjoint(EXTREMES):
        return []
    return [p for p in poly.term.walk() if p.head in EXTREMES and p.free <= poly.free]


def _extremes_in_facts(case: Case) -> list[Term]:
    found = []
    for fact in case.setting.facts:
        if not fact.subject.heads.isdisjoint(EXTREMES):
            with suppress(Obstacle):
                found += _extremes_in(case.normal(fact.subject))
    return found
