"""The moves of matrix algebra. Those of school algebra take a matrix product as one factor."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import combinations, pairwise

from ...syntax.operators import free_names
from ...syntax.tree import Call, Name, Node, Relation, Transpose
from ..algebra import Factor, Product, collected, key, merged, product_of, terms, total
from ..context import Context, shape
from ..moves import Collect, Move, Terms, multiplied_out
from ..style import DEFINITION, inline
from ..trees import (
    ONE,
    ZERO,
    Series,
    call,
    compared,
    is_call,
    is_matrix_product,
    is_sum,
    replaced,
    times,
)
from .arrangement import arranged, distributed, shared_scale
from .arrays import filled, is_column, is_matrix, links_of, matmul, scale_of, sizes
from .stacking import without_index


class MultiplyOutProduct(Move):
    """(B + C) x = B x + C x, where a bracket multiplies all that follows it up to a column"""

    name = "multiply out"

    def of_term(self, term: Product, context: Context) -> Terms:
        return [term.with_bases(lambda base: self._opened(links_of(base), context) or base)]

    def _opened(self, links: list[Node], context: Context) -> Node | None:
        for n, link in enumerate(links):
            start, end = self.reach(links, n, context)
            is_bracket = is_sum(link) and all(shape(part.tree(), context) for part in terms(link))
            if is_bracket and end - start > 1:
                return matmul(
                    *links[:start], distributed(links[start:end], n - start), *links[end:]
                )
        return None

    def reach(self, links: list[Node], bracket: int, context: Context) -> tuple[int, int]:
        columns = (n for n in range(bracket, len(links)) if is_column(links[n], context))
        return bracket, next(columns, len(links) - 1) + 1


class MultiplyOutWholeProduct(MultiplyOutProduct):
    """A (B + C) D = A B D + A C D"""

    def reach(self, links: list[Node], bracket: int, context: Context) -> tuple[int, int]:
        return 0, len(links)


class CollectInnerProducts(Move):
    """aᵀb + bᵀa = 2 aᵀb"""

    name = Collect.name
    urgency = Collect.urgency

    def of_sum(self, terms: Terms, context: Context) -> Terms:
        seen: set[Node] = set()

        def as_first_written(base: Node) -> Node:
            if is_matrix_product(base) and not shape(base, context):
                turned = arranged(matmul(*map(Transpose, links_of(base)[::-1])), context)
                base = turned if turned in seen else base
                seen.add(base)
            return base

        alike = collected([term.with_bases(as_first_written) for term in terms])
        return alike if seen and len(alike) < len(terms) else terms


class FactoriseProduct(Move):
    """A B + A C = A (B + C), and B A + C A = (B + C) A"""

    name = "take out the common factor"

    def of_sum(self, terms: Terms, context: Context) -> Terms:
        if context.in_matrices:
            for (n, first), (m, second) in combinations(enumerate(terms), 2):
                if both := _factorised(first, second, context):
                    return [both if k == n else term for k, term in enumerate(terms) if k != m]
        return terms


def _factorised(first: Product, second: Product, context: Context) -> Product | None:
    (a, left), (b, right) = (scale_of(term.tree(), context) for term in (first, second))
    one, other = links_of(left.tree()), links_of(right.tree())
    most = min(len(one), len(other)) - 1
    before = _shared_links(one[:most], other[:most])
    after = _shared_links(one[::-1][: most - len(before)], other[::-1])[::-1]
    if not before and not after:
        return None
    common = shared_scale([a, b], context)
    inside = (
        merged(scale * common.raised(Fraction(-1)))
        * product_of(matmul(*links[len(before) : len(links) - len(after)]))
        for scale, links in ((a, one), (b, other))
    )
    return common * product_of(matmul(*before, total(inside), *after))


def _shared_links(one: list[Node], other: list[Node]) -> list[Node]:
    differences = (n for n, (a, b) in enumerate(zip(one, other, strict=False)) if key(a) != key(b))
    return one[: next(differences, len(one))]


class MatrixLeavesSum(Move):
    """Σ A u[i] = A Σ u[i]"""

    name = "constants leave the sum"
    urgency = 3

    def of_series(self, series: Series, context: Context) -> Node | None:
        links = links_of(series.body)
        moving = [n for n, link in enumerate(links) if series.index in free_names(link)]
        if not moving or moving[-1] - moving[0] + 1 == len(links):
            return None
        start, end = moving[0], moving[-1] + 1
        return matmul(*links[:start], series.sum_of(matmul(*links[start:end])), *links[end:])


class SumAsProduct(Move):
    """Σ r[i] X[i] = Xᵀr"""

    name = "write the sum as a matrix product"

    def of_series(self, series: Series, context: Context) -> Node | None:
        return without_index(series, context) if shape(series.body, context) else None


class RecogniseSoftmax(Move):
    """exp(u)/Σ exp(u) = softmax(u), wherever in a term the numerator stands"""

    name = DEFINITION + "the softmax"
    urgency = 6

    def of_term(self, term: Product, context: Context) -> Terms:
        for factor in term.factors:
            match factor.base:
                case Call("Sum", (Call("exp", (u,)) as top,)) if factor.is_below:
                    if is_column(u, context) and "softmax" not in context.given.definitions:
                        return _with_softmax(term, top, context) or [term]
        return [term]


def _with_softmax(term: Product, top: Node, context: Context) -> Terms | None:
    bottom, stand_in = call("Sum", top), Name("'s")
    share = times(stand_in, call("softmax", *top.children()))
    scaled = arranged(replaced(replaced(term.tree(), bottom, stand_in), top, share), context)

    def holds_bottom(factor: Factor) -> bool:
        return stand_in.name in free_names(factor.base)

    parts = collected(
        merged(p) for each in terms(scaled) for p in multiplied_out(each, holds_bottom)
    )
    return None if stand_in.name in free_names(total(parts)) else parts


class CancelInverse(Move):
    """A⁻¹ A = I"""

    name = "a matrix cancels its inverse"
    urgency = 7

    def of_term(self, term: Product, context: Context) -> Terms:
        def cancelled(base: Node) -> Node:
            links = links_of(base)
            for n, link in enumerate(links):
                if len(links) > 1 and is_call(link, "inv") and context.built_in(link):
                    undone = links_of(*link.children())
                    for start in (n + 1, n - len(undone)):
                        end = start + len(undone)
                        if start >= 0 and list(map(key, links[start:end])) == list(
                            map(key, undone)
                        ):
                            eye = call("eye", sizes(link, context)[0] or ONE)
                            return matmul(*links[: min(start, n)], eye, *links[max(end, n + 1) :])
            return base

        return [term.with_bases(cancelled)]


class KnownMatrixFact(Move):
    """Sᵀ = S, QᵀQ = I, Y 1 = 1, Σ y = 1 or y² = 1, where the domain says so"""

    urgency = 4

    def of_term(self, term: Product, context: Context) -> Terms:
        for position, factor in enumerate(term.factors):
            if found := _known(factor, context):
                return [term.spliced(position, found[0])]
        return [term]

    def reason(self, before: Terms, after: Terms, context: Context) -> str:
        known = (_known(factor, context) for term in before for factor in term.factors)
        match next(filter(None, known))[1]:
            case Relation((Transpose(Name() as matrix), same)) if matrix == same:
                return f"{inline(matrix)} is symmetric"
            case Relation((Call("Sum", (vector,)), value)):
                return f"the entries of {inline(vector)} sum to {inline(value)}"
            case fact:
                return inline(fact)


@lru_cache(maxsize=20_000)
def _known(factor: Factor, context: Context) -> tuple[Product, Relation] | None:
    """A simpler equal of the factor, and the fact that makes it so."""
    if not context.in_matrices:
        return None
    for new, fact in _guesses(factor, context):
        names = context.reach(fact)
        # Facts apply after all differentiation: inside a derivative by S, Sᵀ is not S.
        is_likely = names & context.constrained or names & {"mean()", "softmax()"}
        if is_likely and not names & context.varying & context.constrained and context.proves(fact):
            return new, fact
    return None


def _guesses(factor: Factor, context: Context) -> Iterator[tuple[Product, Relation]]:
    base, exponent = factor

    def guess(new: Node, left: Node, right: Node) -> tuple[Product, Relation]:
        return product_of(new).raised(exponent), compared(left, "=", right)

    match base:
        case Transpose(matrix) if len(set(sizes(matrix, context))) == 1:
            inner = next(matrix.children()) if is_call(matrix, "inv") else matrix
            yield guess(matrix, Transpose(inner), inner)
        case Call("Sum", (vector,)) if isinstance(vector, Name) or is_sum(vector):
            yield from (guess(value, base, value) for value in (ONE, ZERO))
        case Call("Sum", (Call("softmax"),)):
            yield guess(ONE, base, ONE)
        case Name() if factor.power == 2 and shape(base, context):
            ones = filled("ones", base, context)
            yield product_of(ones), compared(factor.tree(), "=", ones)
    links = links_of(base)
    for n, (left, right) in enumerate(pairwise(links)):
        if size := sizes(left, context)[0]:
            if right == Transpose(left) or left == Transpose(right):
                value = call("eye", size)
            elif is_call(right, "ones") and isinstance(left, Name):
                value = call("ones", size)
            else:
                continue
            if is_matrix(left, context):
                yield guess(matmul(*links[:n], value, *links[n + 2 :]), matmul(left, right), value)
