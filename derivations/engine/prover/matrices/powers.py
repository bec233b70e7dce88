"""Powers of a matrix whose exponent is any whole number that is not negative."""

from functools import partial
from itertools import combinations_with_replacement

from ...semantics import terms
from ...semantics.terms import Head
from ..algebra.poly import ONE, ZERO, Poly
from ..signs import POSITIVE
from .algebra import Algebra
from .index_form import diagonal_at
from .words import Letter, Matrix, identity, spelt_out

MAX_MULTIPLIED = 12


def power_of_matrix(algebra: Algebra, matrix: Matrix, exponent: Poly) -> Matrix:
    assert matrix.rows
    if exponent.number is not None and exponent.number <= MAX_MULTIPLIED:
        return _repeated(algebra, matrix, int(exponent.number))
    if matrix.words in ([], [()]):
        return identity(matrix.rows, _raised(algebra, matrix[()], exponent))
    if matrix.is_diagonal:
        entry = partial(diagonal_at, matrix)
        return algebra.entrywise.diagonal(
            lambda i: terms.power(entry(i), exponent.term), matrix.rows
        )
    if algebra.case.has(exponent, POSITIVE):
        square = algebra.tidied(algebra.times(matrix, matrix))
        if algebra.are_equal(square, matrix):
            return matrix
    if len(matrix) == 1 and (c := matrix[matrix.words[0]]) != ONE:
        plain = power_of_matrix(algebra, spelt_out(*matrix.words[0]), exponent)
        return plain * _raised(algebra, c, exponent)
    if (lone := matrix.lone_letter) in algebra.powers:
        base, inner = algebra.powers[lone]
        return power_of_matrix(algebra, base, inner * exponent)
    if lone in algebra.inverted:
        base = power_of_matrix(algebra, algebra.inverted[lone], exponent)
        if (found := algebra.inverse(base)) is not None:
            return found
    if lone is None and len(word := matrix.words[0]) > 1 and len(matrix) == len(set(word)) == 1:
        return power_of_matrix(algebra, spelt_out(word[0]), exponent * len(word))
    for change, similar, back in _similar(algebra, matrix):
        return algebra.times(change, power_of_matrix(algebra, similar, exponent), back)
    return _new_letter(algebra, matrix, exponent)


def _repeated(algebra: Algebra, matrix: Matrix, count: int) -> Matrix:
    return algebra.times(identity(matrix.rows), *[matrix] * count)


def _raised(algebra: Algebra, base: Poly, exponent: Poly) -> Poly:
    return algebra.case.known(terms.power(base.term, exponent.term))


def _similar(algebra: Algebra, matrix: Matrix) -> list[tuple[Matrix, Matrix, Matrix]]:
    """The P, D and inv(P) of P @ D @ inv(P), where D is shorter."""
    lead = matrix.words[0]
    change = spelt_out(lead[0])
    if len(lead) > 2 and change.is_square and (back := algebra.inverse(change)) is not None:
        similar = algebra.tidied(algebra.times(back, matrix, change))
        if max(map(len, similar.words), default=0) < len(lead):
            return [(change, similar, back)]
    return []


def _new_letter(algebra: Algebra, matrix: Matrix, exponent: Poly) -> Matrix:
    new, mirror = algebra.derived_letter(Head.MATRIX_POWER, matrix, exponent.term)
    if new not in algebra.powers:
        algebra.powers |= {new.T: (mirror, exponent), new: (matrix, exponent)}
        algebra.assume(*_laws_of_exponents(algebra, new), *_eigenvectors(algebra, new))
    return algebra.reduced(spelt_out(new))


def _laws_of_exponents(algebra: Algebra, new: Letter) -> list[Matrix]:
    base, _ = algebra.powers[new]
    known = {e: spelt_out(x) for x, (other, e) in algebra.powers.items() if other == base}
    power = spelt_out(new)
    zeros = [algebra.times(power, x) - algebra.times(x, power) for x in (base, *known.values())]
    known[ZERO] = identity(base.rows)
    for a, b in combinations_with_replacement(known, 2):
        for c in known:
            excess = (a + b - c).number
            if excess is not None and -MAX_MULTIPLIED <= excess <= MAX_MULTIPLIED:
                left = algebra.times(
                    known[a], known[b], _repeated(algebra, base, max(0, -int(excess)))
                )
                right = algebra.times(known[c], _repeated(algebra, base, max(0, int(excess))))
                zeros.append(left - right)
    return zeros


def _eigenvectors(algebra: Algebra, new: Letter) -> list[Matrix]:
    """If M v = c v, then each power of M multiplies v by that power of c."""
    zeros = []
    for each in dict.fromkeys((new, new.T)):
        base, exponent = algebra.powers[each]
        ends = {word[-1] for word in algebra.rules if word[-1].columns is None}
        for end in sorted(end for end in ends if end.rows == base.rows):
            image = algebra.tidied(algebra.times(base, spelt_out(end)))
            if image.words in ([], [(end,)]):
                factor = _raised(algebra, image[(end,)], exponent)
                zeros.append(spelt_out(each, end) - spelt_out(end) * factor)
    return zeros
