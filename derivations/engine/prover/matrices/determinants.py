"""A determinant as a product of powers, the same for matrices that the usual laws relate."""

from collections.abc import Iterator
from functools import partial

from ...semantics import terms
from ...semantics.terms import Head, Term, fresh
from ..algebra.poly import ONE, ZERO, Poly, power_of, product
from ..signs import NEGATIVE, NONZERO, POSITIVE, is_strict
from .algebra import Algebra
from .factoring import factorings, rank_one_update, rotations, scaled_down, square_factors
from .index_form import array_of, diagonal_at
from .words import Matrix, gathered, identity, ones, spelt_out

Factors = list[tuple[Poly, Poly]]  # bases and exponents


def value_of(algebra: Algebra, factors: Factors) -> Poly:
    case, signed = algebra.case, []
    for base, exponent in factors:
        is_negative = case.plain_signs(base) == NEGATIVE
        signed += [(-ONE, exponent), (-base, exponent)] if is_negative else [(base, exponent)]
    powers = ((base, e) for base, e in gathered(signed).items() if base != ONE)
    return product(b if e == ONE else case.known(terms.power(b.term, e.term)) for b, e in powers)


def factors_of(algebra: Algebra, matrix: Matrix) -> Factors:
    size = algebra.size(matrix.rows)
    if matrix.words in ([], [()]):
        return [(matrix[()], size)]
    if matrix.is_diagonal:
        return [(_product_of_diagonal(algebra, matrix), ONE)]
    if _is_singular(algebra, matrix):
        return [(ZERO, ONE)]
    scale, matrix = scaled_down(algebra, matrix)
    return [(scale, size), *_by_structure(algebra, matrix)]


def _by_structure(algebra: Algebra, matrix: Matrix) -> Factors:
    if len(matrix) == 1 and (c := matrix[matrix.words[0]]) != ONE:
        return [(c, algebra.size(matrix.rows)), *factors_of(algebra, spelt_out(*matrix.words[0]))]
    if (letter := matrix.lone_letter) in algebra.inverted:
        return _raised(factors_of(algebra, algebra.tidied(algebra.inverted[letter])), -ONE)
    if letter in algebra.powers:
        base, exponent = algebra.powers[letter]
        return [(value_of(algebra, factors_of(algebra, algebra.tidied(base))), exponent)]
    if pair := square_factors(algebra, matrix):
        return [factor for part in pair for factor in factors_of(algebra, algebra.tidied(part))]
    if update := rank_one_update(algebra, matrix):
        usual, column, row = update
        if (inverse := algebra.inverse(usual)) is not None:
            gain = algebra.times(row, inverse, column)[()] + 1
            return [(gain, ONE), *factors_of(algebra, usual)]
    forms = []
    for factors, form in _forms(algebra, matrix):
        if _weight(form) < _weight(matrix) and (matrix[()] or form.is_diagonal):
            return [*factors, *factors_of(algebra, form)]
        for each in (form, algebra.tidied(form.T)):
            scale, each = scaled_down(algebra, each)
            forms.append(([*factors, (scale, algebra.size(each.rows))], each))
    factors, form = min(forms, key=lambda found: (not found[1][()], found[1].rank))
    return [*factors, (_atom(algebra, form), ONE)]


def _weight(matrix: Matrix) -> int:
    return sum(len(word) for word in matrix.words)


def _raised(factors: Factors, exponent: Poly) -> Factors:
    return [(base, own * exponent) for base, own in factors]


def _forms(algebra: Algebra, matrix: Matrix) -> Iterator[tuple[Factors, Matrix]]:
    """Matrices whose determinants are known multiples of this one's."""
    quotients: list[tuple[Factors, Matrix]] = [([], matrix)]
    for word in filter(None, matrix.words if len(matrix) > 1 else ()):
        if (inverse := algebra.inverse(divisor := spelt_out(*word))) is not None:
            quotients.append((factors_of(algebra, divisor), algebra.times(inverse, matrix)))
    for factors, quotient in quotients:
        yield factors, quotient
        # Sylvester's identity
        for _, _, turned in rotations(algebra, quotient):
            excess = algebra.size(quotient.rows) - algebra.size(turned.rows)
            if not excess or algebra.case.has(quotient[()], NONZERO):
                yield [*factors, (quotient[()], excess)], turned


def _product_of_diagonal(algebra: Algebra, matrix: Matrix) -> Poly:
    assert matrix.rows
    index = fresh("i")
    entry = diagonal_at(matrix, index)
    value = algebra.case.normal(Term(Head.PRODUCT, (entry, index, *matrix.rows)))
    _, any_entry = algebra.entrywise.read(partial(diagonal_at, matrix), matrix.rows)
    return algebra.case.learn(value, NONZERO) if algebra.case.has(any_entry, NONZERO) else value


def _is_singular(algebra: Algebra, matrix: Matrix) -> bool:
    """It passes through a smaller space, or it takes a column that is not 0 to 0."""
    assert matrix.rows
    case = algebra.case
    for left, _ in factorings(algebra, matrix):
        excess = algebra.size(left.rows) - algebra.size(left.columns)
        if excess and case.has(excess, POSITIVE):
            return True
    ends = {word[-1] for word in algebra.rules if word[-1].columns is None}
    for end in sorted(ends | {ones(matrix.rows)}) if len(matrix) > 1 or ends else ():
        if end.rows != matrix.rows or case.plain_signs(algebra.number((end.T, end))) != POSITIVE:
            continue
        if not all(algebra.tidied(algebra.times(m, spelt_out(end))) for m in (matrix, matrix.T)):
            return True
    return False


def is_orthogonal(algebra: Algebra, matrix: Matrix) -> bool:
    return algebra.are_equal(algebra.times(matrix.T, matrix), identity(matrix.columns))


def _atom(algebra: Algebra, matrix: Matrix) -> Poly:
    case, base = algebra.case, Term(Head.DET, (array_of(matrix),))
    value = algebra.substituted(power_of(base))
    if letter := matrix.lone_letter:
        if letter.kind in ("spd", "invertible"):
            case.learn(value, POSITIVE if letter.kind == "spd" else NONZERO)
        if is_orthogonal(algebra, matrix) and value.lone_atom == base:
            if is_strict(signs := case.plain_signs(value)):
                return ONE * min(signs)
            algebra.orientations.add(base)
            case.learn(value, NONZERO)
    return value
