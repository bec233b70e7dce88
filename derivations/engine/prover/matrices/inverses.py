"""Inverses: by a formula where the matrix has one, else a new letter with its two equations."""

from functools import partial
from itertools import product

from ...semantics import terms
from ...semantics.terms import Head
from ..algebra import atoms
from ..algebra.poly import Poly, total
from ..signs import NONZERO, is_strict
from .algebra import Algebra
from .definite import form_signs
from .determinants import is_orthogonal
from .factoring import rank_one_update, rotations, scaled_down, square_factors
from .index_form import diagonal_at
from .words import Matrix, identity, spelt_out

MAX_DAMPED = 4


def inverse_of(algebra: Algebra, matrix: Matrix) -> Matrix | None:
    """None unless it surely exists."""
    if matrix.words in ([], [()]):
        is_regular = algebra.case.has(matrix[()], NONZERO)
        return identity(matrix.rows, atoms.inverse(matrix[()])) if is_regular else None
    if matrix.is_diagonal:
        return _of_diagonal(algebra, matrix)
    scale, matrix = scaled_down(algebra, matrix)
    found = _by_formula(algebra, matrix)
    if found is None and (is_plainly_regular(algebra, matrix) or algebra.has_full_rank(matrix)):
        found = _new_letter(algebra, matrix)
    return None if found is None else found * atoms.inverse(scale)


def _of_diagonal(algebra: Algebra, matrix: Matrix) -> Matrix | None:
    assert matrix.rows
    if not algebra.has_full_rank(matrix):
        return None
    entry = partial(diagonal_at, matrix)
    return algebra.entrywise.diagonal(lambda i: terms.divide(terms.ONE, entry(i)), matrix.rows)


def _by_formula(algebra: Algebra, matrix: Matrix) -> Matrix | None:
    if lone := matrix.lone_letter:
        if lone in algebra.inverted:
            return algebra.inverted[lone]
        if is_orthogonal(algebra, matrix):
            return matrix.T
    if pair := square_factors(algebra, matrix):
        left, right = map(algebra.inverse, pair)
        if left is not None and right is not None:
            return algebra.times(right, left)
    if update := rank_one_update(algebra, matrix):
        usual, column, row = update
        if (found := _updated(algebra, algebra.inverse(usual), column, row)) is not None:
            return found
    for left, right, turned in rotations(algebra, matrix):
        if turned.is_diagonal:
            usual = identity(matrix.rows, matrix[()])
            return _updated(algebra, algebra.inverse(usual), left, right)
    return None


def _updated(
    algebra: Algebra, inverse: Matrix | None, left: Matrix, right: Matrix
) -> Matrix | None:
    """Woodbury's inverse of A + L R, from that of A."""
    if inverse is None:
        return None
    inner = algebra.inverse(identity(right.rows) + algebra.times(right, inverse, left))
    return None if inner is None else inverse - algebra.times(inverse, left, inner, right, inverse)


def is_plainly_regular(algebra: Algebra, matrix: Matrix) -> bool:
    if _is_damped(algebra, matrix) or is_strict(form_signs(algebra, matrix)):
        return True
    # I + S @ T is S @ (inv(S) + T).
    ends = {word[n] for word in matrix.words if word for n in (0, -1)} if len(matrix) > 1 else ()
    for end in sorted(end for end in ends if end == end.T):
        if (inverse := algebra.inverse(spelt_out(end))) is not None and end.rows == matrix.rows:
            products = algebra.times(inverse, matrix), algebra.times(matrix, inverse)
            if any(is_strict(form_signs(algebra, each)) for each in products):
                return True
    return False


def _is_damped(algebra: Algebra, matrix: Matrix) -> bool:
    """In a I + b M with |b| < |a|, the second part shrinks every column if M stretches none."""
    others = [word for word in matrix.words if word]
    norms = {(each.kind, each.is_transposed) for word in others for each in word}
    is_averaging = norms in ({("stochastic", False)}, {("stochastic", True)})
    if len(others) > MAX_DAMPED or not (is_averaging or {k for k, _ in norms} == {"orthogonal"}):
        return False
    margins: list[Poly] = [
        matrix[()] - total(matrix[word] * side for word, side in zip(others, sides, strict=True))
        for sides in product((1, -1), repeat=len(others))
    ]
    return is_strict(frozenset().union(*map(algebra.case.signs, margins)))


def _new_letter(algebra: Algebra, matrix: Matrix) -> Matrix:
    new, mirror = algebra.derived_letter(Head.INVERSE, matrix)
    inverse, one = spelt_out(new), identity(matrix.rows)
    if new not in algebra.inverted:
        algebra.inverted |= {new.T: mirror, new: matrix}
        algebra.assume(algebra.times(inverse, matrix) - one, algebra.times(matrix, inverse) - one)
    return algebra.reduced(inverse)
