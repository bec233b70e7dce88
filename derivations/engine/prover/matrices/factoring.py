"""Ways to write a sum of words as a product."""

from collections.abc import Iterator

from ..algebra.atoms import inverse
from ..algebra.poly import ONE, Poly, constant
from ..signs import NONZERO
from .algebra import Algebra
from .words import Matrix, Word, identity, is_outer, spelt_out


def after(start: Word, matrix: Matrix) -> Matrix:
    """What follows the start, in the words that have it."""
    n = len(start)
    rests = {word[n:]: c for word, c in matrix.coefficients.items() if word[:n] == start}
    return Matrix(start[-1].columns, matrix.columns, rests)


def before(end: Word, matrix: Matrix) -> Matrix:
    n = len(end)
    rests = {word[:-n]: c for word, c in matrix.coefficients.items() if word[-n:] == end}
    return Matrix(matrix.rows, end[0].rows, rests)


def factorings(algebra: Algebra, matrix: Matrix) -> Iterator[tuple[Matrix, Matrix]]:
    """Pairs whose product it is. Each cut through its highest word suggests one."""
    lead = matrix.words[0] if matrix else ()
    for n in range(1, len(lead)):
        left, right = before(lead[n:], matrix), after(lead[:n], matrix)
        if len(left) * len(right) < len(matrix):
            continue
        if len(left) == 1:
            left = spelt_out(*lead[:n])
        elif len(right) == 1:
            right = spelt_out(*lead[n:])
        elif algebra.case.has(matrix[lead], NONZERO):
            right *= inverse(matrix[lead])
        if algebra.are_equal(algebra.times(left, right), matrix):
            yield left, right


def square_factors(algebra: Algebra, matrix: Matrix) -> tuple[Matrix, Matrix] | None:
    return next((pair for pair in factorings(algebra, matrix) if pair[0].is_square), None)


def rank_one_update(algebra: Algebra, matrix: Matrix) -> tuple[Matrix, Matrix, Matrix] | None:
    """The A, u and v of A + u v, where u is a column and v a row."""
    update = matrix.only(filter(is_outer, matrix.words))
    for column, row in factorings(algebra, update):
        if column.columns is None:
            return matrix - update, column, row
    return None


def rotations(algebra: Algebra, matrix: Matrix) -> Iterator[tuple[Matrix, Matrix, Matrix]]:
    """For c I + L R, each L and R with c I + R L."""
    if c := matrix[()]:
        for left, right in factorings(algebra, matrix - identity(matrix.rows, c)):
            yield left, right, algebra.tidied(identity(right.rows, c) + algebra.times(right, left))


def scaled_down(algebra: Algebra, matrix: Matrix) -> tuple[Poly, Matrix]:
    """A factor that is not 0, and the one multiple that stands for all the matrix's multiples."""
    coefficients = [matrix[word] for word in reversed(matrix.words)]
    scale = next((c for c in coefficients if algebra.case.has(c, NONZERO)), None)
    scale = scale or (constant(coefficients[0].primitive[0]) if matrix else ONE)
    return scale, matrix if scale == ONE else algebra.tidied(matrix * inverse(scale))
