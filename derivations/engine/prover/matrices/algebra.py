"""Products of matrices in a case, reduced by the equations that hold there.

Each equation is a rule that replaces its highest word. Where two rules overlap, their two results
give a further equation, up to a limit. A word that is a number, as a trace is, becomes an atom.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import reduce
from heapq import heappop, heappush
from itertools import count

from ...semantics import terms
from ...semantics.terms import Head, Term
from ..algebra.atoms import inverse
from ..algebra.case import Case
from ..algebra.factors import cancelled
from ..algebra.poly import ONE, ZERO, Poly, monomial, power_of, product, total
from ..budget import spend
from ..signs import NIL, NONZERO, Signs
from .entrywise import Entrywise
from .index_form import array_of, boxed, canonical, restated, trace_term, word_at
from .words import (
    COLUMN,
    ROW,
    Form,
    Letter,
    Matrix,
    Rank,
    Side,
    Word,
    gathered,
    identity,
    is_diagonal,
    is_outer,
    letter,
    ones,
    position_of,
    rank,
    spelt_out,
    transposed,
)

MAX_RULES = 60
MAX_OVERLAP = 7  # letters


class Algebra(ABC):
    """Inverses need signs, and signs need inverses. Both reach the other through this."""

    def __init__(self, case: Case) -> None:
        self.case = case
        self.rules: dict[Word, Matrix] = {}
        self.doubtful: list[Matrix] = []  # are 0, but so may their leading coefficients be
        self.vanishing: list[Poly] = []
        self.is_impossible = False
        self.revision = 0

        self.words: dict[Term, Word] = {}  # of the atoms that are a row times a column
        self.traces: dict[Term, Word] = {}
        self.values: dict[Term, Poly] = {}  # of the atoms that equations fix
        self.entrywise = Entrywise(case, self.words)

        self.inverted: dict[Letter, Matrix] = {}  # what each inverse is the inverse of
        self.powers: dict[Letter, tuple[Matrix, Poly]] = {}
        self.orientations: set[Term] = set()  # determinants that are 1 or -1

        self._atoms: dict[Word, Poly] = {}
        self._reduced: dict[Word, dict[Word, Poly]] = {}
        self._merged: dict[Word, Matrix] = {}

    @abstractmethod
    def inverse(self, matrix: Matrix) -> Matrix | None:
        """None unless it surely exists."""

    @abstractmethod
    def has_full_rank(self, matrix: Matrix) -> bool:
        """Whether the factors of its determinant are known not to be 0."""

    @abstractmethod
    def word_signs(self, word: Word) -> Signs:
        """Of a word that is a number, or else of its trace."""

    def size(self, side: Side) -> Poly:
        return self.case.known(side[1]) - self.case.known(side[0]) + 1 if side else ONE

    def derived_letter(self, head: Head, matrix: Matrix, *numbers: Term) -> tuple[Letter, Matrix]:
        """The letter for an inverse or a power of the matrix, and the matrix's transpose.

        A matrix and its transpose get one letter, transposed, whichever is met first.
        """
        assert matrix.rows
        mirror = self.tidied(matrix.T)
        is_symmetric = self.are_equal(matrix, mirror)
        is_mirrored = not is_symmetric and mirror.rank < matrix.rank
        new = letter(
            Term(head, (array_of(mirror if is_mirrored else matrix), *numbers, ROW, COLUMN)),
            matrix.rows,
            matrix.rows,
            Form.DERIVED,
            is_symmetric=is_symmetric,
            weight=rank(matrix.words[0])[1] + 1,
        )
        return new.T if is_mirrored else new, mirror

    # Products

    def times(self, *factors: Matrix) -> Matrix:
        def pair(left: Matrix, right: Matrix) -> Matrix:
            assert left.columns == right.rows
            a, b = left.coefficients.items(), right.coefficients.items()
            products = gathered((u + v, c * d) for u, c in a for v, d in b)
            return self.reduced(Matrix(left.rows, right.columns, products))

        return reduce(pair, factors)

    def reduced(self, matrix: Matrix) -> Matrix:
        addends = matrix.coefficients.items()
        if matrix.is_number:
            return identity(None, total(c * self.number(word) for word, c in addends))
        return matrix.of((w, c * d) for word, c in addends for w, d in self._word(word).items())

    def tidied(self, matrix: Matrix) -> Matrix:
        """Reduced, with its coefficients up to date, and with none that is 0 in disguise."""
        addends = self.reduced(matrix).coefficients.items()
        found = ((word, cancelled(self.updated(c))) for word, c in addends)
        return matrix.of((word, c) for word, c in found if self.case.plain_signs(c) != NIL)

    def are_equal(self, left: Matrix, right: Matrix) -> bool:
        return not self.tidied(left - right)

    def _word(self, word: Word) -> dict[Word, Poly]:
        if word not in self._reduced:
            spend(2 + len(word))
            found = {word: ONE}
            if step := self._step(word):
                start, stop, value = step
                found = gathered(
                    (w, c * d)
                    for middle, c in value.items()
                    for w, d in self._word(word[:start] + middle + word[stop:]).items()
                )
            self._reduced[word] = found
        return self._reduced[word]

    def _step(self, word: Word) -> tuple[int, int, dict[Word, Poly]] | None:
        """A part of the word, and something simpler that it equals."""
        opening = None
        for n, each in enumerate(word):
            opening = n if each.rows is None else opening
            if each.columns is None and opening is not None and n + 1 - opening < len(word):
                return opening, n + 1, {(): self.number(word[opening : n + 1])}
        for start in range(len(word)):
            for stop in range(start + 1, len(word) + 1):
                if (value := self.rules.get(word[start:stop])) is not None:
                    return start, stop, value.coefficients
        for n in range(len(word) - 1):
            if (value := self._merger(word[n], word[n + 1])) is not None:
                return n, n + 2, value.coefficients
        return None

    def _merger(self, left: Letter, right: Letter) -> Matrix | None:
        """A diagonal matrix scales the entries of its neighbour, if that has a formula for them."""
        if left.form is not Form.DIAGONAL:
            merged = self._merger(right, left.T) if right.form is Form.DIAGONAL else None
            return None if merged is None else merged.T
        if right.form is Form.UNIT:
            return spelt_out(right) * self.case.known(restated(left.at(right.entry, right.entry)))
        if right.form is not Form.DIAGONAL and not right.is_listed:
            return None
        assert left.rows
        if (pair := tuple(sorted((left, right)))) not in self._merged:
            make = self.entrywise.column if right.is_listed else self.entrywise.diagonal
            self._merged[pair] = make(lambda i: terms.mul(*(x.at(i, i) for x in pair)), left.rows)
        return self._merged[pair]

    # Numbers

    def trace(self, matrix: Matrix) -> Poly:
        addends = self.reduced(matrix).coefficients.items()
        return total(c * (self.number(w) if w else self.size(matrix.rows)) for w, c in addends)

    def number(self, word: Word) -> Poly:
        """The value of a word that is a number, or else its trace."""
        if not word:
            return ONE
        side = word[0].rows
        if side and is_outer(word):
            cut = next(n for n, each in enumerate(word) if each.rows is None)
            return self.number(word[cut:] + word[:cut])
        if side and is_diagonal(word):
            return self.number((ones(side).T, *word, ones(side)))
        if (found := self._word(word)) != {word: ONE}:
            return self._total(found, side)
        # The rules do not know that a number is its own transpose, or that a trace may rotate.
        lowest = _lowest(word)
        for variant in _variants(word):
            found = self._word(variant)
            if all(_lowest(other) < lowest for other in found):
                return self._total(found, variant[0].rows)
            if list(found) == [word] and variant[0].rows == side and found[word] == -ONE:
                return ZERO
        return self.substituted(self._atom(lowest[2]))

    def _total(self, addends: dict[Word, Poly], side: Side) -> Poly:
        return total(c * (self.number(w) if w else self.size(side)) for w, c in addends.items())

    def _atom(self, word: Word) -> Poly:
        if word not in self._atoms:
            value = self._atoms[word] = self._new_atom(word)
            if lone := value.lone_atom:
                (self.traces if word[0].rows else self.words).setdefault(lone, word)
            self.case.learn(value, self.word_signs(word))
        return self._atoms[word]

    def _new_atom(self, word: Word) -> Poly:
        """Entries, and sums over one index, are left to the rest of the prover."""
        case, first, last = self.case, word[0], word[-1]
        if first.rows:
            return power_of(canonical(boxed(trace_term(word, first.rows))))
        row, inner = (first.entry, word[1:]) if first.form is Form.UNIT else (ROW, word)
        column, inner = (last.entry, inner[:-1]) if last.form is Form.UNIT else (COLUMN, inner)
        term = word_at(inner, row, column)
        if len(inner) == 1 and inner[0].form is Form.DERIVED:
            return power_of(term)
        if len(inner) <= 1:
            return case.known(term if term.head == Head.ENTRY else restated(term))
        if len(word) == 2:
            return case.known(term)
        return power_of(canonical(boxed(term)))

    def substituted(self, poly: Poly) -> Poly:
        return _with_values(poly, self.values)

    def updated(self, poly: Poly) -> Poly:
        """With the rules that were found after its atoms were made."""
        words = ((base, self.words.get(base) or self.traces.get(base)) for base in poly.atoms)
        values = {base: self.number(word) for base, word in words if word}
        return self.substituted(_with_values(poly, values))

    # Equations

    def assume(self, *zeros: Matrix, lead: Word | None = None) -> None:
        """Take in that these are 0. A `lead` is the word for the first to replace."""
        serial = count()
        waiting = [(0, next(serial), each) for zero in zeros for each in (zero, zero.T)]
        while waiting and len(self.rules) < MAX_RULES:
            zero = self.tidied(heappop(waiting)[2])
            if zero.is_number:
                self._vanishes(zero[()])
            elif zero:
                for weight, found in self._add_rule(zero, lead or zero.words[0]):
                    heappush(waiting, (weight, next(serial), found))
            lead = None
        self._solve_for_atoms()

    def _add_rule(self, zero: Matrix, lead: Word) -> Iterator[tuple[int, Matrix]]:
        """Yields the equations that follow, each with how long it should wait."""
        if not lead:
            self._vanishes(zero[()])
            return
        if not self.case.has(zero[lead], NONZERO):
            if zero not in self.doubtful:
                self.doubtful.append(zero)
            if zero.columns is None:
                self._vanishes(self.times(zero.T, zero)[()])
            return
        value = spelt_out(lead[0], *lead[1:]) - zero * inverse(zero[lead])
        for old, its_value in list(self.rules.items()):
            if any(position_of(lead, word) is not None for word in (old, *its_value.coefficients)):
                del self.rules[old]
                yield 0, spelt_out(*old) - its_value
        self.rules[lead] = value.of(
            (w, cancelled(c)) for w, c in value.coefficients.items() if w != lead
        )
        self._revise()
        for other in list(self.rules):
            yield from self._overlaps(lead, other)
            if other != lead:
                yield from self._overlaps(other, lead)

    def _overlaps(self, left: Word, right: Word) -> Iterator[tuple[int, Matrix]]:
        for shared in range(1, min(len(left), len(right))):
            start, end = left[:-shared], right[shared:]
            if left[-shared:] == right[:shared] and len(left + end) <= MAX_OVERLAP:
                one = [(word + end, c) for word, c in self.rules[left].coefficients.items()]
                other = [(start + word, -c) for word, c in self.rules[right].coefficients.items()]
                yield rank(left + end)[1], spelt_out(*left, *end).of(one + other)

    def _revise(self) -> None:
        self.revision += 1
        self._reduced = {}

    def _vanishes(self, poly: Poly) -> None:
        if poly and poly not in self.vanishing:
            self.vanishing.append(poly)
            self.note(poly, NIL)

    def note(self, poly: Poly, signs: Signs) -> None:
        if signs & self.case.plain_signs(poly):
            self.case.note(poly, signs)
        else:
            self.is_impossible = True

    def _solve_for_atoms(self) -> None:
        before, self.values = self.values, {}
        for poly in self.vanishing:
            poly = cancelled(self.updated(poly))
            self.note(poly, NIL)
            if solved := self._solution(poly):
                self.values = {base: _with_values(v, solved) for base, v in self.values.items()}
                self.values |= solved
                self._reduced = {}
        if self.values != before:
            self._revise()

    def _solution(self, poly: Poly) -> dict[Term, Poly]:
        """The value of the largest atom that the equation fixes, as `norm(v) = 1` does."""
        ours = (b for b in poly.atoms if b in self.words or b in self.traces or b.head == Head.DET)
        for base in sorted(ours, key=lambda base: base.size, reverse=True):
            groups = poly.by_powers_of(base)
            offset = groups.pop(0, ZERO)
            [exponent, *others] = groups
            slope = groups[exponent]
            is_hidden = any(base in other.walk() for other in poly.atoms if other != base)
            if others or exponent.numerator != 1 or is_hidden:
                continue
            if self.case.has(slope, NONZERO):
                return {base: (-offset * inverse(slope)) ** exponent.denominator}
        return {}


def _variants(word: Word) -> list[Word]:
    """The words of the same value, or of the same trace."""
    turns = range(len(word) if word[0].rows else 1)
    return [each[n:] + each[:n] for each in (word, transposed(word)) for n in turns]


def _lowest(word: Word) -> Rank:
    return min(map(rank, _variants(word))) if word else rank(word)


def _with_values(poly: Poly, values: dict[Term, Poly]) -> Poly:
    """Atoms under roots and in denominators stay as they are."""
    changed = {b for b in poly.atoms if b in values and values[b].lone_atom != b}
    if not changed:
        return poly
    addends = []
    for powers, c in poly.coefficients.items():
        replaced = {b: e for b, e in powers if b in changed and e > 0 and e.denominator == 1}
        kept = monomial({b: e for b, e in powers if b not in replaced}, c)
        addends.append(product([kept, *(values[b] ** int(e) for b, e in replaced.items())]))
    return total(addends)
