"""From index form to words.

Inside its sums a term is a sum of networks. A network is a product of edges, and an edge is an
entry of a word at indices that are still to be summed over. Summing joins the edges that meet.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial, reduce
from typing import NamedTuple

from ...semantics import deltas, terms
from ...semantics.shapes import SYMMETRIC_KINDS
from ...semantics.terms import Head, Term, fresh, substitute
from ...semantics.vectors import Span
from ..algebra.poly import ONE, Poly
from ..budget import spend
from ..obstacles import Stuck, Undefined, inconclusive
from ..signs import NONNEGATIVE, POSITIVE
from .algebra import Algebra
from .entrywise import Entrywise
from .index_form import restated, unboxed, word_at
from .powers import power_of_matrix
from .words import (
    COLUMN,
    ROW,
    Form,
    Letter,
    Matrix,
    Word,
    gathered,
    identity,
    letter,
    ones,
    spelt_out,
    transposed,
    unit,
)

MAX_MULTIPLIED_OUT = 4
_OUTER = (ROW.name, COLUMN.name)


class Tangled(Stuck):
    """No product of matrices says this, as none says the sum of A[i, k]*B[j, k]*C[l, k] over k."""


class Edge(NamedTuple):
    word: Word
    row: str  # the name of an index, or "" on the side where the word is a vector
    column: str

    def starting_at(self, index: str) -> Edge:
        return self if self.row == index else Edge(transposed(self.word), self.column, self.row)


Network = tuple[Edge, ...]
Networks = dict[Network, Poly]


def declared(algebra: Algebra, name: str) -> Letter | None:
    """The letter of a declared vector or matrix."""
    vector = algebra.case.domain.vectors.get(name)
    if not vector or len(vector.sizes) > 2:
        return None
    rows, *columns = ((terms.ONE, algebra.case.known(size).term) for size in vector.sizes)
    entry = terms.entry(name, ROW, *(COLUMN for _ in columns))
    is_symmetric = vector.kind in SYMMETRIC_KINDS
    return letter(entry, rows, *columns, is_symmetric=is_symmetric, kind=vector.kind)


class Reader:
    """With `checks`, it shows that what it reads is defined. Inverses it always shows to exist."""

    def __init__(
        self, algebra: Algebra, checks: bool, spans: dict[str, Span] | None = None
    ) -> None:
        self.algebra, self.case, self.checks = algebra, algebra.case, checks
        self.normal = self.case.normal if checks else self.case.known
        self.spans = spans or {}  # of the indices that are still to be summed over

    def number(self, term: Term) -> Poly:
        """The value of a sum, an entry, or an entry of an inverse or a power."""
        return self.structured(term).get((), Poly({}))

    def array(self, array: Term) -> Matrix:
        """An ARRAY, or an ARRAY of ARRAYs, or products over their subscripts in their place."""
        inside, body, indices = self, array, list[str]()
        while body.head == array.head and len(indices) < len(_OUTER):
            inside, index, body = inside.under(body)
            indices.append(index)
        # An edge from each subscript to the outside keeps the sum over it from closing.
        exits = tuple(Edge((), *pair) for pair in zip(indices, _OUTER, strict=False))
        networks = _product(inside.read(body), {exits: ONE})
        for index in indices:
            networks = inside.summed(networks, index)
        rows, columns = [*(inside.spans[index] for index in indices), None][:2]
        addends = ((_from_row_to_column(network), c) for network, c in networks.items())
        return self.algebra.tidied(Matrix(rows, columns, gathered(addends)))

    def under(self, binder: Term) -> tuple[Reader, str, Term]:
        """A reader for the binder's body, the name of its index, and the body."""
        body, bound, *limits = binder.parts
        if any(terms.infinite_sign(limit) or self.indices_of(limit) for limit in limits):
            raise Tangled
        first, last = map(self.normal, limits)
        if not all(map(self.case.is_whole, (first, last))):
            raise Tangled
        if not self.case.has(last - first + 1, POSITIVE):
            raise Tangled
        if bound.name in self.spans:
            body = substitute(body, {bound.name: (bound := fresh(bound.name))})
        spans = {**self.spans, bound.name: (first.term, last.term)}
        return Reader(self.algebra, self.checks, spans), bound.name, body

    def indices_of(self, term: Term) -> list[str]:
        return [name for name in self.spans if name in term.free]

    def read(self, term: Term) -> Networks:
        spend(3)
        if not self.indices_of(term):
            return gathered([((), self.normal(restated(term)))])
        term = unboxed(term)
        try:
            return self.structured(term)
        except Tangled:
            return self.entrywise(term)

    def structured(self, term: Term) -> Networks:
        match term:
            case Term(Head.ADD, parts):
                return gathered(item for part in parts for item in self.read(part).items())
            case Term(Head.MUL, parts):
                return reduce(_product, map(self.read, parts))
            case Term(Head.POWER, (base, Term(Head.NUMBER) as n)) if n.value in range(
                1, MAX_MULTIPLIED_OUT + 1
            ):
                return reduce(_product, [self.read(base)] * int(n.value))
            case Term(Head.GUARD, (value, *needed)) | Term(Head.SLOPE, (_, _, value, *needed)) if (
                term.head == Head.GUARD or not needed
            ):
                for part in (needed or term.parts[:1]) if self.checks else ():
                    self.read(part)
                with inconclusive(Undefined):
                    return self.read(value)
            case Term(Head.SUM):
                inside, index, body = self.under(term)
                return inside.summed(inside.read(body), index)
            case Term(Head.TEST):
                return self.delta(term)
            case Term(Head.ENTRY, subscripts) if found := declared(self.algebra, term.name):
                return self.entry(spelt_out(found), *subscripts)
            case Term(Head.INVERSE, (array, row, column)) if not self.indices_of(array):
                inverse = self.algebra.inverse(self.square(array))
                if inverse is None:
                    raise Stuck
                return self.entry(inverse, row, column)
            case Term(Head.MATRIX_POWER, (array, n, row, column)) if not self.indices_of(
                terms.add(array, n)
            ):
                exponent = self.normal(n)
                if not (self.case.is_whole(exponent) and self.case.has(exponent, NONNEGATIVE)):
                    raise Stuck
                power = power_of_matrix(self.algebra, self.square(array), exponent)
                return self.entry(power, row, column)
        raise Tangled

    def square(self, array: Term) -> Matrix:
        matrix = Reader(self.algebra, self.checks).array(array)
        if not matrix.is_square:
            raise Stuck
        return matrix

    def entrywise(self, term: Term) -> Networks:
        indices = self.indices_of(term)
        if len(indices) > 2:
            raise Tangled
        letters = Entrywise(self.case, self.algebra.words, checks=self.checks)

        def formula(*places: Term) -> Term:
            return substitute(term, dict(zip(indices, places, strict=True)))

        rows, *columns = (self.spans[index] for index in indices)
        matrix = (
            letters.matrix(formula, rows, *columns) if columns else letters.column(formula, rows)
        )
        return _edges(self.algebra.reduced(matrix), *indices)

    def delta(self, test: Term) -> Networks:
        for index in self.indices_of(test):
            if place := deltas.place_of(test, terms.variable(index)):
                return self.entry(identity(self.spans[index]), terms.variable(index), place)
        raise Tangled

    def entry(self, matrix: Matrix, *subscripts: Term) -> Networks:
        """At a subscript that is not summed over, a column of the identity picks the entry."""
        ends, factors = [], [matrix]
        for subscript, span in zip(subscripts, (matrix.rows, matrix.columns), strict=False):
            assert span
            if self.indices_of(subscript):
                ends.append(self.index_over(subscript, span))
                continue
            picked = spelt_out(unit(self.place_in(subscript, span), span))
            factors = [*factors, picked] if ends else [picked.T, *factors]
            ends.append("")
        product = self.algebra.times(*factors) if factors[1:] else self.algebra.reduced(matrix)
        return _edges(product, *ends)

    def index_over(self, subscript: Term, span: Span) -> str:
        if subscript.head == Head.WITHIN and not self.indices_of(terms.add(*subscript.parts[1:])):
            subscript, *limits = subscript.parts
            if tuple(self.normal(limit).term for limit in limits) != span:
                raise Tangled
        if subscript.head != Head.VARIABLE or self.spans[subscript.name] != span:
            raise Tangled
        return subscript.name

    def place_in(self, subscript: Term, span: Span) -> Term:
        case, place = self.case, self.normal(subscript)
        if not deltas.lies_within(
            place.term,
            *span,
            is_whole=lambda _: case.is_whole(place),
            is_nonnegative=lambda margin: case.has(case.known(margin), NONNEGATIVE),
        ):
            raise Tangled
        return place.term

    # Summing over an index

    def summed(self, networks: Networks, index: str) -> Networks:
        addends: list[tuple[Network, Poly]] = []
        for network, c in networks.items():
            here = [e.starting_at(index) for e in network if index in (e.row, e.column)]
            others = tuple(e for e in network if index not in (e.row, e.column))
            addends += _product({others: c}, self.joined(here, index)).items()
        return gathered(addends)

    def joined(self, edges: list[Edge], index: str) -> Networks:
        """The sum of the product of edges that all start at the index."""
        algebra, span = self.algebra, self.spans[index]
        edges = [edge for edge in edges if edge.word or edge.column != index]
        for n, edge in enumerate(edges):
            others = edges[:n] + edges[n + 1 :]
            if not edge.word and edge.column not in _OUTER:
                moved = (
                    Edge(w, edge.column, edge.column if c == index else c) for w, _, c in others
                )
                return {tuple(sorted(moved)): ONE}
            if len(edge.word) == 1 and edge.word[0].form is Form.UNIT:
                picked = (self.picked(other, edge.word[0]) for other in others)
                return reduce(_product, picked, {(): ONE})
        # A product has room for two ends. What else meets here goes on a diagonal between them.
        edges.sort(key=lambda e: (e.column not in ("", index), len(e.word), e), reverse=True)
        if sum(edge.column not in ("", index) for edge in edges) > 2:
            return self.summed(self.without_parallels(edges), index)
        path, middle = list[Edge](), identity(span)
        for edge in edges:
            ends = [edge, edge] if edge.column == index else [edge]
            if len(path + ends) <= 2:
                path += ends
            else:
                scaling = algebra.entrywise.diagonal(partial(_on_diagonal, edge.word), span)
                middle = algebra.times(middle, scaling)
        left, right, *_ = path + [Edge((ones(span),), index, "")] * 2
        if left.column == index:
            return gathered([((), algebra.trace(algebra.times(middle, self.matrix(left))))])
        product = algebra.times(self.matrix(left).T, middle, self.matrix(right))
        return _edges(product, left.column, right.column)

    def matrix(self, edge: Edge) -> Matrix:
        return spelt_out(*edge.word) if edge.word else identity(self.spans[edge.row])

    def picked(self, edge: Edge, place: Letter) -> Networks:
        row = self.algebra.times(spelt_out(place.T), self.matrix(edge))
        if edge.column == edge.row:
            return _edges(self.algebra.times(row, spelt_out(place)), "", "")
        return _edges(row, "", edge.column)

    def without_parallels(self, edges: list[Edge]) -> Networks:
        """Two edges between the same indices are one entry of an entrywise product."""
        for n, (word, row, column) in enumerate(edges):
            twin = next((e for e in edges[n + 1 :] if e.column == column not in ("", row)), None)
            if twin and column not in _OUTER:
                others = [*edges[:n], *edges[n + 1 :]]
                others.remove(twin)
                both = partial(_entrywise_product, (word, twin.word))
                merged = self.algebra.entrywise.matrix(both, self.spans[row], self.spans[column])
                return _product({tuple(others): ONE}, _edges(merged, row, column))
        raise Tangled


def _on_diagonal(word: Word, place: Term) -> Term:
    return word_at(word, place, place)


def _entrywise_product(words: Iterable[Word], row: Term, column: Term) -> Term:
    return terms.mul(*(word_at(word, row, column) for word in words))


def _edges(matrix: Matrix, row: str, column: str = "") -> Networks:
    if matrix.is_number:
        return dict(matrix.coefficients)  # type: ignore[arg-type]
    return {(Edge(word, row, column),): c for word, c in matrix.coefficients.items()}


def _product(left: Networks, right: Networks) -> Networks:
    spend(len(left) * len(right))
    pairs = ((a + b, c * d) for a, c in left.items() for b, d in right.items())
    return gathered((tuple(sorted(network)), c) for network, c in pairs)


def _from_row_to_column(network: Network) -> Word:
    rows = [edge.starting_at(ROW.name) for edge in network if ROW.name in edge[1:]]
    columns = [e.starting_at(COLUMN.name) for e in network if ROW.name not in e[1:]]
    return (*rows[0].word, *(transposed(columns[0].word) if columns else ()))
