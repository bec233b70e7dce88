"""Letters for what products cannot express, such as `tanh(W @ x)` or `A * B`.

Such a term is read at a slot, which is an index that nothing is assumed of. Each monomial of its
normal form then becomes a word.
"""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from itertools import count

from ...semantics.terms import Head, Term, substitute, variable
from ...semantics.vectors import Span
from ..algebra.case import Case
from ..algebra.poly import ONE, Poly, inside_of, monomial, parted, power_of
from ..budget import spend
from ..obstacles import Split, Undefined, inconclusive
from .index_form import boxed, canonical, restated, unboxed
from .words import COLUMN, ROW, Form, Matrix, Word, gathered, letter, ones, transposed, unit

SLOT = "'slot"

Formula = Callable[..., Term]  # of the subscripts


class Entrywise:
    """With `checks`, it shows that the formula is defined at every subscript."""

    def __init__(self, case: Case, words: Mapping[Term, Word], *, checks: bool = False) -> None:
        self.case, self.words, self.checks = case, words, checks

    def column(self, formula: Formula, span: Span) -> Matrix:
        [slot], value = self.read(formula, span)
        addends = ((self._column(body, slot, span), c) for c, body in _monomials(value, slot))
        return Matrix(span, None, gathered(addends))

    def diagonal(self, formula: Formula, span: Span) -> Matrix:
        [slot], value = self.read(formula, span)
        addends = ((_diagonal(body, slot, span), c) for c, body in _monomials(value, slot))
        return Matrix(span, span, gathered(addends))

    def matrix(self, formula: Formula, rows: Span, columns: Span) -> Matrix:
        if columns < rows:
            return self.matrix(lambda j, i: formula(i, j), columns, rows).T
        (i, j), value = self.read(formula, rows, columns)
        addends = []
        for term in value.monomials():
            others, of_row = parted(term, i.name)
            left, both = parted(monomial(of_row), j.name)
            c, right = parted(others, j.name)
            if both:
                inner = self._inner(monomial(both), i, j, rows, columns)
                word = _diagonal(left, i, rows) + inner + _diagonal(monomial(right), j, columns)
            else:
                row = transposed(self._column(monomial(right), j, columns))
                word = self._column(left, i, rows) + row
            addends.append((word, c))
        return Matrix(rows, columns, gathered(addends))

    def read(self, formula: Formula, *spans: Span) -> tuple[list[Term], Poly]:
        """Slots, and the formula's normal form at them."""
        case, slots = self.case, []
        facts = (fact.subject.free for fact in case.setting.facts)
        taken = set(formula(*[ROW] * len(spans)).free).union(*facts)
        for first, last in spans:
            names = (f"{SLOT}{n} {first} {last}" for n in count())
            taken.add(name := next(name for name in names if name not in taken))
            slots.append(case.index(variable(name), first, last))
        term = formula(*slots)
        spend(20 + term.size)
        with inconclusive(Undefined):
            try:
                return slots, (case.normal if self.checks else case.known)(restated(term))
            except Split as split:
                if all(slot.name not in split.subject.free for slot in slots):
                    raise
            # Its form varies from entry to entry, as that of `Abs(x)` does, so it stays whole.
            if self.checks:
                total = term
                for slot, span in zip(slots, spans, strict=True):
                    total = Term(Head.SUM, (total, slot, *span))
                case.normal(total)
        return slots, power_of(boxed(term))

    def _column(self, body: Poly, slot: Term, span: Span) -> Word:
        for word in self._as_words(body):
            if word[0] == unit(slot, span).T and _is_free_of(word[1:], slot):
                return word[1:]
        return (ones(span) if body == ONE else letter(_entry(body, slot), span),)

    def _inner(self, body: Poly, i: Term, j: Term, rows: Span, columns: Span) -> Word:
        for word in self._as_words(body):
            ends = (unit(i, rows).T, unit(j, columns))
            if (word[0], word[-1]) == ends and _is_free_of(word[1:-1], i, j):
                return word[1:-1]
        entry = _entry(body, i, j)
        if rows != columns:
            return (letter(entry, rows, columns),)
        _, mirror = Entrywise(self.case, self.words).read(
            lambda a, b: substitute(body.term, {i.name: b, j.name: a}), rows, columns
        )
        if len(mirror) == 1 and (other := _entry(mirror, i, j)) < entry:
            return (letter(other, rows, columns).T,)
        return (letter(entry, rows, columns, is_symmetric=mirror == body),)

    def _as_words(self, body: Poly) -> list[Word]:
        word = self.words.get(lone) if (lone := body.lone_atom) else None
        return [word, transposed(word)] if word else []


def _is_free_of(word: Word, *slots: Term) -> bool:
    return all(slot.name not in each.entry.free for each in word for slot in slots)


def _entry(body: Poly, *slots: Term) -> Term:
    places = {slot.name: place for slot, place in zip(slots, (ROW, COLUMN), strict=False)}
    return canonical(substitute(unboxed(body.term), places))


def _diagonal(body: Poly, slot: Term, span: Span) -> Word:
    return () if body == ONE else (letter(_entry(body, slot), span, span, Form.DIAGONAL),)


def _monomials(value: Poly, slot: Term) -> Iterator[tuple[Poly, Poly]]:
    """Each as the part that is free of the slot, and the rest."""
    for term in value.monomials():
        if (simpler := _divided(term, slot)) is not None:
            yield from _monomials(simpler, slot)
        else:
            c, powers = parted(term, slot.name)
            yield c, monomial(powers)


def _divided(term: Poly, slot: Term) -> Poly | None:
    """s/(s + c) as 1 - c/(s + c), so that equal fractions have the same letters."""
    powers = parted(term, slot.name)[1]
    for base, exponent in powers.items():
        if base.head != Head.GUARD or exponent > -1:
            continue
        divisor = inside_of(base)
        varying = [part for part in divisor.monomials() if slot.name in part.free]
        c, needed = parted(varying[0], slot.name)
        if (
            len(varying) == 1
            and c.number
            and all(0 < e <= powers.get(b, 0) for b, e in needed.items())
        ):
            rest = term * monomial({b: -e for b, e in needed.items()}, 1 / Fraction(c.number))
            [(kept, scale)] = rest.coefficients.items()
            cancelled = monomial({**dict(kept), base: exponent + 1}, scale)
            return cancelled - rest * (divisor - varying[0])
    return None
