"""From words back to terms, and the boxes that mark a term to be read as matrices.

A box is the determinant of a 1 by 1 array. It has the value of what it holds, so the rest of the
prover may move it about as it likes, but it always comes back to this package to be read.
"""

from functools import lru_cache

from ...semantics import terms
from ...semantics.terms import BINDERS, ONE, Head, Term, fresh, substitute, variable
from ...semantics.vectors import Span
from .words import COLUMN, ROW, Matrix, Word

HEADS = frozenset({Head.DET, Head.INVERSE, Head.MATRIX_POWER})
_READ_HERE = HEADS | {Head.SUM, Head.ENTRY}
_TWO = terms.number(2)


def word_at(word: Word, row: Term = ROW, column: Term = COLUMN) -> Term:
    if not word:
        return terms.delta(row, column)
    first, rest = word[0], word[1:]
    if not rest:
        return first.at(row, column)
    inner = fresh("k")
    product = terms.mul(first.at(row, inner), word_at(rest, inner, column))
    return Term(Head.SUM, (product, inner, *first.columns)) if first.columns else product


def matrix_at(matrix: Matrix, row: Term, column: Term) -> Term:
    return terms.add(*(terms.mul(matrix[w].term, word_at(w, row, column)) for w in matrix.words))


def diagonal_at(matrix: Matrix, place: Term) -> Term:
    """An entry on the diagonal of a diagonal matrix."""
    products = ((matrix[w].term, *(each.at(place, place) for each in w)) for w in matrix.words)
    return terms.add(*(terms.mul(*factors) for factors in products))


def trace_term(word: Word, span: Span) -> Term:
    index = fresh("k")
    return Term(Head.SUM, (word_at(word, index, index), index, *span))


def array_of(matrix: Matrix) -> Term:
    assert matrix.rows and matrix.columns
    row, column = fresh("i"), fresh("j")
    inner = Term(Head.ARRAY, (matrix_at(matrix, row, column), column, *matrix.columns))
    return canonical(Term(Head.ARRAY, (inner, row, *matrix.rows)))


@lru_cache(maxsize=4096)
def canonical(term: Term) -> Term:
    """The term with each bound variable named after the height of its binder."""
    if term.heads.isdisjoint(BINDERS):
        return term
    parts = tuple(map(canonical, term.parts))
    if term.head in BINDERS:
        body, bound, *limits = parts
        named = variable(f"'height {body.height}")
        parts = (_renamed(body, bound, named), named, *limits)
    return Term(term.head, parts, term.name)


def _renamed(term: Term, old: Term, new: Term) -> Term:
    """Nothing is captured, as the binders inside have lower names."""
    if old.name not in term.free:
        return term
    parts = tuple(_renamed(part, old, new) for part in term.parts)
    return new if term == old else Term(term.head, parts, term.name)


def boxed(term: Term, label: str = "") -> Term:
    """Each box is new, so that no reading of it is remembered from before a rule was found."""
    for _ in range(2):
        term = Term(Head.ARRAY, (term, fresh("i"), ONE, ONE))
    return Term(Head.DET, (term,), label)


def content(term: Term) -> Term | None:
    """What a box holds, if the term is one."""
    if term.head != Head.DET or term.parts[0].parts[2:] != (ONE, ONE):
        return None
    inner, row, *_ = term.parts[0].parts
    body, column, *limits = inner.parts
    return substitute(body, {row.name: ONE, column.name: ONE}) if limits == [ONE, ONE] else None


def unboxed(term: Term) -> Term:
    while inside := content(term):
        term = inside
    return term


def restated(term: Term) -> Term:
    """The term with its outermost sums and entries in boxes."""
    term = unboxed(term)
    if term.head in _READ_HERE:
        return boxed(term)
    if term.head in BINDERS or term.heads.isdisjoint(_READ_HERE):
        return term
    return term.over(tuple(map(restated, term.parts)))


def is_sum_of_squares(term: Term) -> bool:
    if term.head == Head.SUM:
        return is_sum_of_squares(term.parts[0])
    return term.head == Head.POWER and term.parts[1] == _TWO
