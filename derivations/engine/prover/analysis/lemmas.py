"""Ways to trade the sign of one polynomial for the signs of simpler ones."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction

from ...semantics import terms
from ...semantics.terms import Head, Term, fresh, substitute
from ..algebra import atoms
from ..algebra.atoms import inverse, is_all_of_simplex, split_on
from ..algebra.case import Case
from ..algebra.factors import cancelled
from ..algebra.indices import put
from ..algebra.poly import ONE, Poly, common_measure, inside_of, power_of, product, total
from ..algebra.ranges import aligned, cut_apart, is_regular
from ..algebra.sums import flattened, summed
from ..budget import spend
from ..obstacles import Impossible, Split
from ..signs import (
    ANY,
    NONNEGATIVE,
    NONPOSITIVE,
    POSITIVE,
    Signs,
    is_one_sided,
    is_strict,
    scaled,
    sign_of,
    times,
)
from .attained import where_attained
from .derivatives import steady

Lemma = Callable[[Case, Poly], Signs]

MAX_EXPONENT = 8
MAX_INDICES = 3
MAX_FREE_TESTS = 4  # deciding so few is not counted as a lemma
MAX_STURM_DEGREE = 30


def term_by_term(case: Case, poly: Poly) -> Signs:
    """A sum has the sign that all its terms have."""
    for _, body in _gathered(case, poly):
        if is_one_sided(signs := case.signs(body)):
            return signs
    return ANY


def over_one_divisor(case: Case, poly: Poly) -> Signs:
    """The terms of sums that divide by something are added up, since the divisor may cancel."""
    spans = {base.parts[2:] for base in poly.atoms if _divides_by_a_sum(base)}
    for span in sorted(spans):
        index, addends = case.index(fresh("i"), *span), []
        for term in poly.monomials():
            sums = [b for b in term.atoms if b.head == Head.SUM and b.parts[2:] == span]
            base = max(sums, key=_divides_by_a_sum, default=None)
            if base and (line := term.linear_in(base)):
                addends.append(line[0] * put(case, inside_of(base), {base.parts[1].name: index}))
            else:
                addends.append(term * _weight(case, [index], []))
        if is_one_sided(signs := case.signs(total(addends))):
            return signs
    return ANY


def _divides_by_a_sum(base: Term) -> bool:
    return base.head == Head.SUM and any(
        e < 0 and Head.SUM in inner.heads
        for powers in inside_of(base).coefficients
        for inner, e in powers
    )


def exponentiated(case: Case, poly: Poly) -> Signs:
    """u has the sign of exp(u) - 1, which helps if u is a multiple of a sum of logs."""
    lines = [poly.linear_in(base) for base in poly.atoms if base.head == Head.LOG and base.free]
    weights = [line[0].primitive for line in lines if line]
    if len(weights) < len(lines) or len({common for _, common in weights}) != 1:
        return ANY
    scales = [Fraction(scale) for scale, _ in weights]
    unit = weights[0][1] * common_measure(scales)
    if max(map(abs, scales)) > MAX_EXPONENT * common_measure(scales):
        return ANY
    if not is_strict(side := case.signs(unit)):
        return ANY
    return times(side, case.signs(atoms.exp(case, poly * atoms.inverse(unit)) - 1))


def by_cases(case: Case, poly: Poly) -> Signs:
    """An indicator is 0 or 1, and says something about its subject either way."""
    tests = [base for base in poly.atoms if base.head == Head.TEST]
    depth = case.depth - (len(tests) <= MAX_FREE_TESTS)
    return _in_each_part(case, poly, split_on(tests[0]), depth) if tests else ANY


def over_like_ranges(case: Case, poly: Poly) -> Signs:
    """Sums that are shifted, reversed, split or triangular are spelt so that they can cancel."""
    for respelt in () if is_regular(case, poly.term) else (aligned, cut_apart):
        try:
            other = respelt(case, poly)
        except Split as split:
            return _in_each_part(case, poly, split, case.depth)
        if other != poly and (signs := case.signs(other)) != ANY:
            return signs
    return ANY


def _in_each_part(case: Case, poly: Poly, split: Split, depth: int) -> Signs:
    signs = Signs()
    for part in split.parts:
        with suppress(Impossible):
            branch = case.assuming(split.subject, part)
            branch.depth = depth
            signs |= branch.signs(branch.known(poly.term))
        if signs == ANY:
            break
    return signs


def logarithms_compared(case: Case, poly: Poly) -> Signs:
    """For positive a and b, a - b has the sign of log a - log b."""
    if len(poly) != 2:
        return ANY
    exponents = [e for term in poly.coefficients for base, e in term if base.head != Head.EXP]
    if all(e == 1 for e in exponents) and all(base.head != Head.EXP for base in poly.atoms):
        return ANY
    a, b = poly.monomials()
    side = case.signs(a)
    if not is_strict(side) or case.signs(-b) != side:
        return ANY
    a, b = a * min(side), -b * min(side)
    return times(side, case.signs(atoms.log(case, a) - atoms.log(case, b)))


def squared(case: Case, poly: Poly) -> Signs:
    """If a and b have opposite signs, a + b*sqrt(u) has the sign of a times that of a² - b²u."""
    for base in poly.atoms:
        groups = poly.by_powers_of(base)
        halves = [e for e in groups if e.denominator == 2]
        if base.head != Head.EXP and halves:
            rooted = total(power_of(base, e) * groups[e] for e in halves)
            plain = poly - rooted
            for side, signs in ((1, NONNEGATIVE), (-1, NONPOSITIVE)):
                if case.has(plain, signs) and case.has(-rooted, signs):
                    return scaled(case.signs(plain * plain - rooted * rooted), side)
    return ANY


def outweighed(case: Case, poly: Poly) -> Signs:
    """Roots of one sign give it to the whole, if their square is at least that of the rest."""
    roots = [term for term in poly.monomials() if _holds_a_root(term)]
    for side in (1, -1) if roots and Head.SUM in poly.term.heads else ():
        heavy = total(term for term in roots if case.plain_signs(term * side) <= NONNEGATIVE)
        rest = poly - heavy
        if heavy and case.has(heavy * heavy - rest * rest, NONNEGATIVE):
            return scaled(NONNEGATIVE, side)
    return ANY


def _holds_a_root(term: Poly) -> bool:
    powers = (power for powers in term.coefficients for power in powers)
    return any(base.head != Head.EXP and e.denominator == 2 for base, e in powers)


def without_roots(case: Case, poly: Poly) -> Signs:
    """A polynomial in one atom keeps its sign between bounds that enclose none of its roots."""
    coefficients = poly.polynomial_in(*poly.atoms, MAX_STURM_DEGREE) if len(poly.atoms) == 1 else []
    if (degree := len(coefficients) - 1) < 3:
        return ANY
    import sympy

    spend(200 * degree)
    low, high = case.range_of(*poly.atoms)
    polynomial = sympy.Poly([c.number for c in reversed(coefficients)], sympy.Dummy(), domain="QQ")
    if polynomial.count_roots(low, high):
        return ANY
    value = polynomial.eval(next(x for x in (low, high, 0) if x is not None))
    return Signs({sign_of(value.p)})


def tangent_line(case: Case, poly: Poly) -> Signs:
    """Gibbs' and Jensen's inequalities, from the tangent line u ≥ 1 - exp(-u) under one sum."""
    if all(part.head != Head.LOG or not part.free for part in poly.term.walk()):
        return ANY
    for indices, body in list(_gathered(case, poly)) or [([], poly)]:
        for side in (1, -1):
            for below in _lower_bounds(case, body * side):
                for index in indices:
                    below = summed(case, below, index)
                signs = case.bounded_signs(below)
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
            yield weight * _below(case, cancelled(poly * atoms.inverse(weight)))


def _below_logs(case: Case, logs: dict[Term, Fraction]) -> Poly:
    unit = common_measure(logs.values())
    return _below(case, total(power_of(log) * (w / unit) for log, w in logs.items())) * unit


def _below(case: Case, poly: Poly) -> Poly:
    return ONE - atoms.exp(case, -poly)


def _gathered(case: Case, poly: Poly) -> Iterator[tuple[list[Term], Poly]]:
    """Indices, and a summand whose sum over them is the polynomial; in several ways."""
    if not any(base.head == Head.SUM for base in poly.atoms):
        return
    shared: dict[tuple[tuple[Poly, Poly], int], Term] = {}
    pieces = []
    for term in poly.monomials():
        own, flat = flattened(case, term)
        seen: Counter[tuple[Poly, Poly]] = Counter()
        renaming = {}
        for index in sorted(own, key=lambda index: _position(index, flat)):
            span = case.span(index)
            if (span, seen[span]) not in shared:
                shared[span, seen[span]] = case.index(fresh("i"), span[0].term, span[1].term)
            renaming[index.name] = shared[span, seen[span]]
            seen[span] += 1
        pieces.append((set(renaming.values()), case.known(substitute(flat.term, renaming))))
    indices = list(shared.values())
    if not 0 < len(indices) <= MAX_INDICES:
        return
    distributions = [
        name
        for name, vector in case.domain.vectors.items()
        if name in poly.free and vector.kind == "simplex"
    ]
    mixtures = [[], *([name] for name in distributions), distributions]
    bodies = (
        total(
            flat * _weight(case, [i for i in indices if i not in own], names)
            for own, flat in pieces
        )
        for names in mixtures
    )
    for body in dict.fromkeys(bodies):
        yield indices, body
        if len(indices) == 1:
            yield from ((indices, each) for each in _levelled(case, body, indices[0]))
        if len(indices) == 2 and case.span(indices[0]) == case.span(indices[1]):
            swap = {indices[0].name: indices[1], indices[1].name: indices[0]}
            yield indices, (body + case.known(substitute(body.term, swap))) * Fraction(1, 2)
    for row in _rows_of_weights(case, total(flat for _, flat in pieces), indices):
        yield indices, total(flat if own else flat * row for own, flat in pieces)


def _rows_of_weights(case: Case, body: Poly, indices: list[Term]) -> Iterator[Poly]:
    """Entries of a matrix that add up to 1 over the one index, as in a stochastic matrix's row."""
    entries = (base for base in body.atoms if base.head == Head.ENTRY and len(base.parts) > 1)
    for row in map(power_of, entries if len(indices) == 1 else ()):
        if summed(case, row, indices[0]) == ONE:
            yield row


def _levelled(case: Case, body: Poly, index: Term) -> Iterator[Poly]:
    """Take off a multiple of P[i] - 1/K, whose sum is 0, so that the summand is flat at 1/K."""
    if len(entries := [base for base in body.atoms if index.name in base.free]) != 1:
        return
    coefficients = body.polynomial_in(entries[0], MAX_EXPONENT)
    if is_all_of_simplex(case, entries[0], [index]) and coefficients:
        uniform = _weight(case, [index], [])
        slope = total(c * uniform ** (e - 1) * e for e, c in enumerate(coefficients) if e)
        yield body - slope * (power_of(entries[0]) - uniform)


def _position(index: Term, flat: Poly) -> int:
    """Whether the index runs over the rows or the columns of a matrix."""
    matrices = (p for p in flat.term.walk() if p.head == Head.ENTRY and len(p.parts) > 1)
    return next((p.parts.index(index) for p in matrices if index in p.parts), 0)


def _weight(case: Case, indices: list[Term], names: list[str]) -> Poly:
    """Weights that sum to 1 over the indices: the mean of these distributions, or else uniform."""
    fitting = [terms.entry(name, *indices) for name in names if _fits(case, name, indices)]
    if fitting:
        return total(map(case.known, fitting)) * Fraction(1, len(fitting))
    if len(indices) != 1:
        return product(_weight(case, [index], names) for index in indices)
    first, last = case.span(indices[0])
    return inverse(last - first + 1)


def _fits(case: Case, name: str, indices: list[Term]) -> bool:
    if len(case.domain.vectors[name].sizes) != len(indices):
        return False
    return is_all_of_simplex(case, terms.entry(name, *indices), indices)


LEMMAS: tuple[Lemma, ...] = (
    over_like_ranges,
    steady,
    logarithms_compared,
    exponentiated,
    squared,
    outweighed,
    by_cases,
    over_one_divisor,
    term_by_term,
    where_attained,
    tangent_line,
    without_roots,
)
