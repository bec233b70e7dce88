"""Gibbs' and Jensen's inequalities, from the tangent line u ≥ 1 - exp(-u) under one sum."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import TYPE_CHECKING

from ...formula.terms import Head, Term
from ..algebra import powers
from ..algebra.factoring import cancelled
from ..algebra.poly import ONE, Poly, common_measure, power_of, total
from ..algebra.sums import summed
from ..signs import ANY, NONNEGATIVE, POSITIVE, Signs, is_strict, scaled
from .gathering import gathered

if TYPE_CHECKING:
    from ..case import Case


def tangent_line(case: Case, poly: Poly) -> Signs:
    if all(part.head != Head.LOG or not part.free for part in poly.term.walk()):
        return ANY
    for indices, body in list(gathered(case, poly)) or [([], poly)]:
        for side in (1, -1):
            for below in _lower_bounds(case, body * side):
                for index in indices:
                    below = summed(case, below, index)
                signs = case.knowledge.bounded_signs(below)
                if signs <= NONNEGATIVE:
                    return scaled(POSITIVE if signs == POSITIVE else NONNEGATIVE, side)
    return ANY


def _lower_bounds(case: Case, poly: Poly) -> Iterator[Poly]:
    """Logs with a common weight go under one tangent; failing that, everything does."""
    weights: dict[Term, Poly] = {}
    rest = poly
    for base in poly.atoms:
        if base.head == Head.LOG and (line := rest.linear_in(base)):
            weights[base], rest = line
    whole = list(weights.items())
    termwise = [(base, term) for base, weight in whole for term in weight.monomials()]
    for grouping in (termwise, whole) if len(termwise) > len(whole) else (whole,):
        groups: dict[Poly, dict[Term, Fraction]] = {}
        for base, weight in grouping:
            scale, primitive = weight.primitive
            side = 1 if case.has(primitive, NONNEGATIVE) else -1
            groups.setdefault(primitive * side, {})[base] = Fraction(scale * side)
        if groups and all(case.has(weight, NONNEGATIVE) for weight in groups):
            yield rest + total(w * _below_logs(case, logs) for w, logs in groups.items())
    if rest and len({weight.primitive[1] for _, weight in whole}) == 1:
        weight = whole[0][1]
        if is_strict(signs := case.signs(weight)):
            weight *= min(signs)
            yield weight * _below(case, cancelled(poly * powers.inverse(weight)))


def _below_logs(case: Case, logs: dict[Term, Fraction]) -> Poly:
    unit = common_measure(logs.values())
    return _below(case, total(power_of(log) * (w / unit) for log, w in logs.items())) * unit


def _below(case: Case, poly: Poly) -> Poly:
    return ONE - powers.exp(case, -poly)
