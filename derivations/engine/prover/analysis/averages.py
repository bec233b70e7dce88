"""The signs of polynomials in unknown means: from one outcome, or from a sum of known signs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import combinations_with_replacement
from typing import NamedTuple

from ...semantics import terms
from ...semantics.averages import Average
from ...semantics.slopes import derivative
from ...semantics.statements import all_of
from ...semantics.terms import Head, Term, add, mul, substitute, subtract
from ..algebra.case import Case
from ..algebra.factors import factored
from ..algebra.poly import ONE, Monomial, Poly, total
from ..budget import allowance
from ..obstacles import Impossible, Obstacle, Split, Undefined
from ..programs import SIDE, Program, Row
from ..signs import (
    ANY,
    NONNEGATIVE,
    POSITIVE,
    Signs,
    is_one_sided,
    is_strict,
    scaled,
    spelt,
)
from .derivatives import has_signs_by_calculus

MAX_MULTIPLIED = 24  # known signs whose products in pairs are tried
MAX_CUTS = 8
WORK, CALCULUS_WORK = 10_000, 100_000

_NEVER = Term(Head.GAP, name="an outcome of probability 0")

SignsIn = Callable[[Case, Poly], Signs]


class _Known(NamedTuple):
    """A polynomial that is never negative."""

    poly: Poly
    is_positive: bool = False


def by_averages(case: Case, poly: Poly) -> Signs:
    averages = case.domain.ledger.among(poly.free)
    if not averages or not case.knows_means or case.setting.is_at_an_outcome:
        return ANY
    signs = _by_combination(case, poly)
    if len(signs) > 1 and not all(each.is_of_coins for each in averages):
        for candidate in _with_its_mean(case, poly):
            if is_one_sided(found := _at_every_outcome(case, candidate)):
                return signs & found
    return signs


def has_signs_at_outcomes(case: Case, poly: Poly, wanted: Signs) -> bool:
    """As `by_averages`, with calculus at each outcome."""

    def signs_in(part: Case, value: Poly) -> Signs:
        holds = part.has(value, wanted) or has_signs_by_calculus(part, value, wanted)
        return wanted if holds else ANY

    averages = case.domain.ledger.among(poly.free)
    if not is_one_sided(wanted) or all(each.is_of_coins for each in averages):
        return False
    candidates = reversed(list(_with_its_mean(case, poly)))
    return any(_at_every_outcome(case, x, signs_in, CALCULUS_WORK) <= wanted for x in candidates)


def has_no_distribution(case: Case) -> bool:
    """Whether its facts are seen to contradict what holds of any means."""
    return _as_sum_of(_known(case), -ONE) != ANY


def _signs_in(case: Case, poly: Poly) -> Signs:
    return case.signs(poly)


def _means_in(case: Case, term: Term) -> dict[Term, Average]:
    averages = case.domain.ledger.averages
    plain = (part for part in term.walk() if part.head in (Head.VARIABLE, Head.ENTRY))
    return {x: averages[x.name] for x in plain if x.name in averages and x.free <= term.free}


def _with_its_mean(case: Case, poly: Poly) -> Iterator[Term]:
    """Formulas in an outcome whose mean is the polynomial. A sign that one always has is its own.

    A feature less its mean may be added, times anything that is not random. The tangent to the
    polynomial turns `E[X^2] - E[X]^2` into `(X - E[X])^2`. Where a fact has put a number for the
    mean of a variable, the tangent at that number is taken off, as in Jensen's inequality.
    """
    means, outcomes = _means_in(case, poly.term), case.domain.ledger.outcomes
    if not poly.free.isdisjoint(outcomes):
        return
    deviations = (mul(_slope(poly, x, means), subtract(means[x].feature_of(x), x)) for x in means)
    yield (candidate := add(poly.term, *deviations))
    centres = {
        average.feature: mean
        for mean, average in _means_in(case, add(*case.values)).items()
        if average.feature.head == Head.VARIABLE and average.feature.name in candidate.free
    }
    at_centres = {x.name: centre for x, centre in centres.items()}
    slopes = {x: substitute(derivative(candidate, x), at_centres) for x in centres}
    if centres and add(*slopes.values()).free.isdisjoint(outcomes):
        yield add(candidate, *(mul(slopes[x], subtract(centres[x], x)) for x in centres))


def _slope(poly: Poly, mean: Term, means: Iterable[Term]) -> Term:
    """Where the mean is inside another, it counts as a constant."""
    stand_ins, apart = {x: terms.fresh("m") for x in means}, poly.term
    for each in sorted(stand_ins, key=lambda each: -each.size):
        apart = terms.replaced(apart, each, stand_ins[each])
    return substitute(derivative(apart, stand_ins[mean]), {y.name: x for x, y in stand_ins.items()})


def _at_every_outcome(
    case: Case, formula: Term, signs_in: SignsIn = _signs_in, work: int = WORK
) -> Signs:
    """The outcome gets new names, since a case may have assumed something of the usual one."""
    ledger = case.domain.ledger
    outcomes = ledger.outcomes & add(formula, *ledger.sure).free
    own = [each for each in ledger.sure if not each.free.isdisjoint(formula.free & outcomes)]
    whole = terms.choice(all_of(own), formula, _NEVER) if own else formula
    renamed = {name: terms.called(terms.fresh("x").name) for name in sorted(outcomes)}
    setting = replace(case.setting, is_at_an_outcome=True)
    with suppress(Obstacle), allowance(work):
        for mean in _means_in(case, formula):
            if is_one_sided(signs := case.signs(case.known(mean))):
                setting = setting.assuming(mean, signs)
        return _in_all_cases(case.within(setting), substitute(whole, renamed), signs_in, MAX_CUTS)
    return ANY


def _in_all_cases(case: Case, term: Term, signs_in: SignsIn, cuts: int) -> Signs:
    try:
        poly = case.normal(term)
    except Undefined as undefined:
        return Signs() if undefined.reason == _NEVER.name else ANY
    except Split as split:
        signs = Signs() if cuts else ANY
        for part in split.parts:
            with suppress(Impossible):
                if not is_one_sided(signs):
                    return ANY
                signs |= _in_all_cases(case.assuming(split.subject, part), term, signs_in, cuts - 1)
        return signs
    return signs_in(case, poly)


def _by_combination(case: Case, poly: Poly) -> Signs:
    """A sum of what is never negative, with weights that are not, is never negative."""
    known = _known(case)
    stated = (poly, *(each.poly for each in known if each.is_positive))
    if any(sum(e for _, e in powers) > 1 for each in stated for powers in each.coefficients):
        pairs = combinations_with_replacement(known, 2) if len(known) <= MAX_MULTIPLIED else ()
        known = [
            *known,
            *(_Known(a.poly * b.poly, a.is_positive & b.is_positive) for a, b in pairs),
        ]
    monomials = {m: None for each in (*known, _Known(poly)) for m in each.poly.coefficients}
    for powers in monomials:
        if (signs := case.plain_signs(term := Poly({powers: 1}))) <= NONNEGATIVE:
            known = [*known, _Known(term, signs == POSITIVE)]
    signs = ANY
    for side in (1, -1):
        if len(signs) > 1:
            signs &= scaled(_as_sum_of(known, poly * side), side)
    return signs


def _as_sum_of(known: list[_Known], poly: Poly) -> Signs:
    rows: dict[Monomial, Row] = defaultdict(dict)
    for column, each in [*enumerate(known), (SIDE, _Known(poly))]:
        for powers, coefficient in each.poly.coefficients.items():
            rows[powers][column] = coefficient
    if not (program := Program(rows.values())).is_feasible:
        return ANY
    weights = program.farthest({n: 1 for n, each in enumerate(known) if each.is_positive})
    # The weights are checked, so that a proof does not rest on the search for them.
    if min(weights.values()) < 0 or total(known[n].poly * w for n, w in weights.items()) != poly:
        return ANY
    return POSITIVE if any(known[n].is_positive and w for n, w in weights.items()) else NONNEGATIVE


def _known(case: Case) -> list[_Known]:
    """From the facts of the case, the truths about the means, and the sign of each feature."""
    key = case.setting.facts, len(case.values)
    if key not in case.signed_means:
        ledger, found = case.domain.ledger, [_Known(ONE, is_positive=True)]
        case.signed_means[key] = found  # what follows may ask again
        facts = [(fact.subject, fact.signs) for fact in case.setting.facts]
        facts += [(truth.parts[0], spelt(truth.name)) for truth in ledger.truths]
        for mean, average in _means_in(case, add(*(subject for subject, _ in facts))).items():
            if not average.is_of_coins:
                facts.append((mean, _at_every_outcome(case, average.feature_of(mean))))
        for subject, signs in facts:
            with suppress(Obstacle):
                found += [x for x in _without_divisors(case, subject, signs) if x not in found]
    return case.signed_means[key]


def _without_divisors(case: Case, subject: Term, signs: Signs) -> Iterator[_Known]:
    if not signs or not is_one_sided(signs):
        return
    if not (poly := case.normal(subject)):
        return
    parts, kept = factored(poly, thorough=False), ONE
    signs = scaled(signs, parts.scale)
    for factor, exponent in parts.factors.items():
        own = case.plain_signs(factor)
        if is_strict(own) and (exponent < 0 or (len(factor) == 1 and len(parts.factors) > 1)):
            signs = scaled(signs, min(own) ** int(exponent % 2) if exponent.denominator == 1 else 1)
        elif exponent.denominator == 1 and (exponent > 0 or len(factor) == 1):
            kept *= factor ** int(exponent)
        else:
            return
    for side in signs - {0} or (1, -1):
        if kept.number is None or kept.number * side < 0:
            yield _Known(kept * side, 0 not in signs)
