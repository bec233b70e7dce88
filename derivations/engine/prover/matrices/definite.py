"""The signs of quadratic forms, by completing squares.

The signs of a square matrix M are those of z.T @ M @ z, for all z other than 0. A number is the
case of one row and one column.
"""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial

from ..algebra.poly import ONE, Poly, constant, monomial
from ..budget import spend
from ..obstacles import Obstacle
from ..signs import ANY, NEGATIVE, NIL, NONNEGATIVE, POSITIVE, Signs, of_sum, plus, times
from .algebra import Algebra
from .factoring import after, before
from .index_form import diagonal_at
from .words import (
    Form,
    Letter,
    Matrix,
    Word,
    gathered,
    identity,
    is_diagonal,
    spelt_out,
    transposed,
)

MAX_DEPTH = 7
HALF = constant(Fraction(1, 2))


def form_signs(algebra: Algebra, matrix: Matrix) -> Signs:
    matrix = algebra.tidied((matrix + matrix.T) * HALF)
    for side in (POSITIVE, NEGATIVE):
        if (signs := _Squares(algebra).signs(matrix * constant(min(side)))) != ANY:
            return times(side, signs)
    return ANY


def word_signs(algebra: Algebra, word: Word) -> Signs:
    """Of a word that is a number, or else of its trace."""
    squares = _Squares(algebra)
    if word[0].rows is None:
        if word != transposed(word):
            return ANY
        column, inner = spelt_out(word[-1]), word[1:-1]
        if len(word) > 2 and not _is_nonzero(algebra, column):
            return (
                NONNEGATIVE | squares.letter_signs(word[len(word) // 2])
                if len(word) % 2
                else NONNEGATIVE
            )
        if not inner:
            return NONNEGATIVE
        return squares.signs(spelt_out(*inner))
    # The trace of A @ B is that of A^(1/2) @ B @ A^(1/2).
    for turned in (word[n:] + word[:n] for n in range(len(word))):
        for cut in range(1, len(word) + 1):
            parts = [part for part in (turned[:cut], turned[cut:]) if part]
            if all(part == transposed(part) for part in parts):
                found = [squares.signs(spelt_out(*part)) for part in parts]
                if ANY not in found:
                    return Signs().union(*found)
    return ANY


def _is_nonzero(algebra: Algebra, column: Matrix) -> bool:
    return algebra.case.plain_signs(algebra.times(column.T, column)[()]) == POSITIVE


class _Squares:
    """Gives NIL, POSITIVE or NONNEGATIVE for a symmetric matrix, or ANY if it can show none."""

    def __init__(self, algebra: Algebra) -> None:
        self.algebra, self.case = algebra, algebra.case
        self.found: dict[Matrix, Signs] = {}
        self.depth = 0

    def signs(self, matrix: Matrix) -> Signs:
        if matrix not in self.found and self.depth < MAX_DEPTH:
            spend(20)
            self.found[matrix] = ANY  # what follows may ask again
            self.depth += 1
            with suppress(Obstacle):
                self.found[matrix] = self._signs(matrix)
            self.depth -= 1
        return self.found.get(matrix, ANY)

    def _signs(self, matrix: Matrix) -> Signs:
        if matrix.is_number:
            return self.number_signs(matrix[()])
        signs = next((s for s in self.attempts(matrix) if s <= NONNEGATIVE), ANY)
        return POSITIVE if signs == NONNEGATIVE and self.algebra.has_full_rank(matrix) else signs

    def attempts(self, matrix: Matrix) -> Iterator[Signs]:
        plain = matrix.only(word for word in matrix.words if len(word) <= 1)
        if plain == matrix:
            yield self.plain_signs(matrix)
        else:
            yield from self.completed(matrix)
        yield from self.by_complement(matrix)

    def number_signs(self, value: Poly) -> Signs:
        signs = self.case.plain_signs(value)
        if len(signs) == 1:
            return signs if signs <= NONNEGATIVE else ANY
        words = [word for base in value.atoms if (word := self.algebra.words.get(base))]
        for column in sorted({end for word in words for end in (word[0].T, word[-1])}):
            for found in self.completed(self.opened(value, column)):
                if found <= NONNEGATIVE:
                    return signs & found
        signs = self.case.signs(value)
        return signs if signs <= NONNEGATIVE else ANY

    def opened(self, value: Poly, column: Letter) -> Matrix:
        """The number as a symmetric sum of words that start or end with the column, and a rest."""
        addends: list[tuple[Word, Poly]] = []
        for powers, c in value.coefficients.items():
            words, others = [], {}
            for base, exponent in powers:
                word = self.algebra.words.get(base)
                if word and exponent in (1, 2) and column in (word[0].T, word[-1]):
                    words += [word if column == word[0].T else transposed(word)] * int(exponent)
                else:
                    others[base] = exponent
            if len(words) == 2 and column not in (words[0][-1], words[1][-1]):
                words = [words[0] + transposed(words[1])]
            if len(words) == 1:
                half = monomial(others, c) * HALF
                addends += [(words[0], half), (transposed(words[0]), half)]
            else:
                addends.append(((), Poly({powers: c})))
        return Matrix(None, None, gathered(addends))

    def plain_signs(self, matrix: Matrix) -> Signs:
        """Of a sum of single letters."""
        diagonal = matrix.only(filter(is_diagonal, matrix.words))
        others = (matrix - diagonal).coefficients.items()
        signs = of_sum(times(self.case.signs(c), self.letter_signs(x)) for (x,), c in others)
        if signs <= NONNEGATIVE and diagonal.rows:
            _, entry = self.algebra.entrywise.read(partial(diagonal_at, diagonal), diagonal.rows)
            return plus(signs, self.case.signs(entry))
        return ANY

    def letter_signs(self, letter: Letter) -> Signs:
        algebra = self.algebra
        if letter != letter.T:
            return ANY
        if letter.form is Form.DIAGONAL:
            return self.plain_signs(spelt_out(letter))
        if letter in algebra.inverted:
            inverted = algebra.tidied(algebra.inverted[letter])
            sides = (s for s in (1, -1) if self.signs(inverted * constant(s)) != ANY)
            return next((Signs({side}) for side in sides), ANY)
        if letter in algebra.powers:
            return self.signs(algebra.tidied(algebra.powers[letter][0])) | NONNEGATIVE
        return POSITIVE if letter.kind == "spd" else ANY

    def completed(self, matrix: Matrix) -> Iterator[Signs]:
        """u'Ku + u'C + C'u is the square (u + inv(K) C)' K (u + inv(K) C), less C' inv(K) C."""
        algebra = self.algebra
        for flank in _flanks(matrix):
            row = after(transposed(flank), matrix)
            core = before(flank, row)
            # A word too short for both flanks is half of u'C and half of C'u.
            cross = row.of(
                (w, c * HALF if (transposed(flank) + w)[-len(flank) :] == flank else c)
                for w, c in row.coefficients.items()
                if w[-len(flank) :] != flank
            )
            core, side = algebra.tidied((core + core.T) * HALF), spelt_out(*flank)
            if (signs := self.signs(core)) == ANY:
                continue
            if cross:
                if signs != POSITIVE or (inverse := algebra.inverse(core)) is None:
                    continue
                side += algebra.times(inverse, cross)
            rest = self.signs(algebra.tidied(matrix - algebra.times(side.T, core, side)))
            if rest in (NIL, NONNEGATIVE) and signs == POSITIVE and self.is_injective(side):
                yield POSITIVE
            yield plus(signs | NIL, rest)

    def is_injective(self, matrix: Matrix) -> bool:
        if matrix.columns is None:
            return _is_nonzero(self.algebra, matrix)
        return self.algebra.has_full_rank(self.algebra.times(matrix.T, matrix))

    def by_complement(self, matrix: Matrix) -> Iterator[Signs]:
        """For definite N and K, N - B'KB has the signs of inv(K) - B inv(N) B'."""
        algebra = self.algebra
        for word in matrix.words:
            weight = -matrix[word]
            if not word or word != transposed(word) or not self.case.has(weight, NONNEGATIVE):
                continue
            middle, start = len(word) // 2, (len(word) + 1) // 2
            flank = spelt_out(*word[start:]) if middle else identity(matrix.rows)
            core = spelt_out(word[middle]) if len(word) % 2 else identity(flank.rows)
            rest = matrix - matrix.only([word])
            # For N = c I, multiplying by c leaves no need for c to be more than 0.
            scale = rest[()] if rest.words == [()] else ONE
            rest = identity(matrix.rows) if rest.words == [()] else rest
            if not self.case.has(scale, NONNEGATIVE):
                continue
            if self.signs(core) == self.signs(rest) == POSITIVE:
                outer, inner = algebra.inverse(core), algebra.inverse(rest)
                if outer is not None and inner is not None:
                    taken = algebra.times(flank, inner, flank.T) * weight
                    signs = self.signs(algebra.tidied(outer * scale - taken))
                    yield signs if signs == POSITIVE else signs | NONNEGATIVE


def _flanks(matrix: Matrix) -> list[Word]:
    """Each u such that some word is u' ... u, the shortest first."""
    found = {
        word[-n:]
        for word in matrix.words
        for n in range(1, len(word) // 2 + 1)
        if word[:n] == transposed(word[-n:])
    }
    return sorted(found, key=lambda flank: (len(flank), flank))
