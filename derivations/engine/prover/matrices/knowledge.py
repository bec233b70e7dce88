"""What the declarations and the facts of a case say about its matrices."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import TypeVar

from ...semantics.statements import conjuncts, denial, for_each
from ...semantics.terms import Head, Term
from ..algebra.atoms import inverse
from ..algebra.case import Case
from ..algebra.poly import Poly
from ..obstacles import Obstacle, Stuck
from ..signs import ANY, NIL, NONNEGATIVE, NONZERO, POSITIVE, Signs, is_strict, times
from .algebra import Algebra
from .definite import form_signs, word_signs
from .determinants import factors_of, value_of
from .factoring import factorings
from .index_form import HEADS, restated
from .inverses import inverse_of, is_plainly_regular
from .reading import Reader, declared
from .words import Matrix, Word, identity, ones, spelt_out

Answer = TypeVar("Answer")


def knowledge_of(case: Case) -> Knowledge:
    """A case takes in its facts one by one, so what was worked out earlier may be out of date."""
    state = (len(case.setting.facts), dict(case.values))
    known = getattr(case, "matrices", None)
    if known is None or known.state != state:
        known = case.matrices = Knowledge(case, state)
        known.take_in()
    return known


class Knowledge(Algebra):
    def __init__(self, case: Case, state: object) -> None:
        super().__init__(case)
        self.state = state
        self._answers: dict[tuple[object, Matrix], object] = {}
        self._asked: set[tuple[object, Matrix]] = set()

    def _once(self, question: Callable[[Algebra, Matrix], Answer], matrix: Matrix) -> Answer:
        """An answer is remembered. A question that leads back to itself has none."""
        key = question, matrix
        if self._answers.get(key) is None:
            if key in self._asked:
                raise Stuck
            self._asked.add(key)
            try:
                self._answers[key] = question(self, matrix)
            finally:
                self._asked.remove(key)
        return self._answers[key]  # type: ignore[return-value]

    def inverse(self, matrix: Matrix) -> Matrix | None:
        with suppress(Stuck):
            found = self._once(inverse_of, self.tidied(matrix))
            return None if found is None else self.reduced(found)
        return None

    def has_full_rank(self, matrix: Matrix) -> bool:
        with suppress(Obstacle):
            factors = self._once(factors_of, self.tidied(matrix))
            return all(self.case.has(base, NONZERO) for base, _ in factors)
        return False

    def word_signs(self, word: Word) -> Signs:
        return word_signs(self, word)

    def determinant(self, matrix: Matrix) -> Poly:
        value = value_of(self, factors_of(self, matrix))
        if len(self.case.plain_signs(value)) > 1:
            if (signs := form_signs(self, matrix)) <= NONNEGATIVE:
                self.note(value, POSITIVE if signs == POSITIVE else NONNEGATIVE)
            elif is_strict(signs) or is_plainly_regular(self, matrix):
                self.note(value, NONZERO)
        return value

    def take_in(self) -> None:
        """Whatever cannot be read is left out, which only makes the case wider."""
        steps: list[Callable[[], None]] = []
        steps += [partial(self._declaration, name) for name in self.case.domain.vectors]
        statements = [s for each in self.case.domain.conditions for s in conjuncts(each.test)]
        plain = [each for each in statements if each.heads.isdisjoint(HEADS)]
        steps += [partial(self._statement, each) for each in plain]
        steps += [self.review]
        steps += [partial(self._statement, each) for each in statements if each not in plain]
        for step in steps:
            with suppress(Obstacle):
                step()

    def _declaration(self, name: str) -> None:
        letter = declared(self, name)
        if letter is None:
            return
        one = identity(letter.rows)
        if letter.kind == "orthogonal":
            self.assume(spelt_out(letter.T, letter) - one, spelt_out(letter, letter.T) - one)
        elif letter.kind == "stochastic" and letter.rows:
            self.assume(spelt_out(letter, ones(letter.rows)) - spelt_out(ones(letter.rows)))

    def review(self) -> None:
        """Read the facts about numbers, by the rules as they now stand."""
        for fact in self.case.setting.facts:
            if not fact.subject.heads.isdisjoint({Head.ENTRY, *HEADS}):
                with suppress(Obstacle):
                    self._fact(self.case.normal(restated(fact.subject)), fact.signs)

    def _fact(self, value: Poly, signs: Signs) -> None:
        if signs == NIL:
            self.assume(identity(None, value))
        else:
            self.note(value, signs)

    def _statement(self, statement: Term) -> None:
        if (zero := self._equation(statement)) is not None:
            self._solve(zero)
        elif (other := self._equation(denial(statement))) is not None:
            self.note(self.trace(self.times(other.T, other)), POSITIVE)

    def _equation(self, statement: Term) -> Matrix | None:
        """The matrix, if the statement says that each of its entries is 0."""
        spans, test = for_each(statement)
        if len(spans) not in (1, 2) or test.name != "0":
            return None
        array = test.parts[0]
        for index, span in reversed(spans.items()):
            array = Term(Head.ARRAY, (array, index, *span))
        return Reader(self, checks=True).array(array)

    def _solve(self, zero: Matrix) -> None:
        """Take in an equation, with its invertible factors taken out."""
        for left, right in factorings(self, zero):
            for factor, rest in ((left, right), (right, left)):
                if factor.is_square and self.inverse(factor) is not None:
                    self._solve(self.tidied(rest))
                    return
        lead = next(_definitions(zero), None) or (zero.words[0] if zero else ())
        if not lead or not self.case.has(zero[lead], NONZERO):
            self.assume(zero)
            return
        word = spelt_out(*lead)
        value = word - zero * inverse(zero[lead])
        # The word is about to be replaced, so what is known of it must pass to its value.
        if zero.is_square:
            with suppress(Obstacle):
                self._equate_determinants(word, value)
        is_eigenvector = len(lead) > 1 and lead[-1].columns is None and zero.rows == lead[-1].rows
        signs = form_signs(self, spelt_out(*lead[:-1])) if is_eigenvector else ANY
        self.assume(zero, lead=lead)
        if signs != ANY:
            column = spelt_out(lead[-1])
            length = self.case.plain_signs(self.times(column.T, column)[()])
            self.note(self.times(column.T, value)[()], times(signs, length))

    def _equate_determinants(self, word: Matrix, value: Matrix) -> None:
        if len(value) != 1 or not all(each.rows == each.columns for each in word.words[0]):
            return
        left, right = self.determinant(word), self.determinant(value)
        signs = self.case.plain_signs(left) & self.case.plain_signs(right)
        for side in (left, right):
            self.note(side, signs)
        self.note(left - right, NIL)
        # So a square A with A @ B = I has an inverse, and then B @ A = I follows.
        if value.words == [()]:
            self.inverse(spelt_out(word.words[0][0]))


def _definitions(zero: Matrix) -> Iterator[Word]:
    """The letters that the equation gives in terms of others, as `y = X @ w + e` gives `y`."""
    for word in zero.words:
        if len(word) == 1 and word[0].kind and zero[word].number:
            others = [each.entry for other in zero.words if other != word for each in other]
            others += [c.term for c in zero.coefficients.values()]
            if all(word[0].entry.name not in other.free for other in others):
                yield word
