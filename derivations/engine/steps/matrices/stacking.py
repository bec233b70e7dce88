"""From index notation to matrix notation: the `dot(X[i], w)` are the entries of `X @ w`."""

from __future__ import annotations

from dataclasses import dataclass

from ...semantics.given import parameters
from ...syntax.operators import free_names
from ...syntax.tree import Binary, Call, Index, Name, Node, Range, Transpose
from ..algebra import Product, product_of
from ..context import Context, acts_on_entries, definition_of, shape, with_operands
from ..trees import ONE, Series, call, is_sum, times
from .arrangement import arranged, distributed
from .arrays import (
    by_record,
    is_column,
    is_matrix,
    links_of,
    matmul,
    scale_of,
    sizes,
)


class _Irregular(Exception):
    """The subscripts follow no pattern of matrix algebra, as in `P[i, label[i]]`."""


def stacked(node: Node, index: str, span: Range, context: Context) -> Node | None:
    """The vector with these numbers as its entries, or the matrix with these vectors as rows."""
    try:
        return arranged(_Stack(index, span, context).of(arranged(node, context)), context)
    except _Irregular:
        return None


def without_index(series: Series, context: Context) -> Node | None:
    """`X.T @ r` for `Sum(r[i]*X[i], i)`."""
    stack = _Stack(series.index, series.span, context)
    try:
        return arranged(stack.added_up(arranged(series.body, context)), context)
    except _Irregular:
        return None


def body_of(quantity: Node, context: Context) -> Node | None:
    """What a name stands for as a whole, even if it is defined entry by entry."""
    body = definition_of(quantity, context)
    if body or not isinstance(quantity, Name) or quantity.name not in context.given.definitions:
        return body
    indices = parameters(context.given.definitions[quantity.name])
    body = definition_of(Index(quantity, tuple(map(Name, indices))), context)
    for index, span in reversed(list(zip(indices, shape(quantity, context), strict=False))):
        body = body and span and stacked(body, index, span, context)
    return body


@dataclass(frozen=True)
class _Stack:
    index: str
    span: Range
    context: Context

    @property
    def ones(self) -> Node:
        return call("ones", self.span.last)

    def moves(self, node: Node) -> bool:
        return self.index in free_names(node)

    def added_up(self, node: Node) -> Node:
        context = self.context
        if not shape(node, context):
            return call("Sum", self.of(node))
        if is_column(node, context):
            return matmul(Transpose(self.of(node)), self.ones)
        scale, arrays = scale_of(node, context)
        links = links_of(arrays.tree())
        for cut, link in enumerate(links[:-1], 1):
            if is_column(link, context):
                left = arranged(times(scale.tree(), matmul(*links[:cut])), context)
                right = arranged(Transpose(matmul(*links[cut:])), context)
                return matmul(Transpose(self.of(left)), self.of(right))
        raise _Irregular

    def of(self, node: Node) -> Node:
        context = self.context
        is_vector = is_column(node, context)
        if self.span.first != ONE or (shape(node, context) and not is_vector):
            raise _Irregular
        if not self.moves(node):
            return matmul(self.ones, Transpose(node)) if is_vector else times(node, self.ones)
        if is_vector and (len(product_of(node).factors) > 1 or product_of(node).coefficient != 1):
            return self._of_entrywise_product(product_of(node))
        if acts_on_entries(node, context):
            return with_operands(node, lambda part: self._as_operand(part, of=node))
        match node:
            case Index():
                return self._of_entry(node)
            case Binary("@"):
                return self._of_product(node)
            case Call() if body := definition_of(node, context):
                return self.of(arranged(body, context))
            case Call("Sum", (u,)) if is_column(u, context):
                return self._row_sums(u)
            case Call("softmax", (u,)):
                return call("softmax", self.of(u))
        series = Series.of(node)
        opened = without_index(series, context) if series else by_record(node, context)
        if opened is None:
            raise _Irregular
        return self.of(arranged(opened, context))

    def _as_operand(self, part: Node, of: Node) -> Node:
        if not shape(part, self.context):
            if not self.moves(part):
                return part
            if width := sizes(of, self.context)[0]:
                return matmul(self.of(part), Transpose(call("ones", width)))
        return self.of(part)

    def _of_entry(self, node: Index) -> Node:
        base, index = node.base, Name(self.index)
        spans = [span and span.last for span in shape(base, self.context)]
        fits = (
            subscript == index and size == self.span.last if self.moves(subscript) else True
            for subscript, size in zip(node.indices, spans, strict=False)
        )
        if not all(fits):
            raise _Irregular
        match [self.moves(part) for part in node.children()]:
            case [False, True]:
                return base
            case [False, True, True]:
                return call("diag", base)
            case [False, True, False]:
                return Index(Transpose(base), node.indices[1:])
            case [False, False, True]:
                return Index(base, node.indices[:1])
            case [True, False]:
                return Index(Transpose(self.of(base)), node.indices)
        raise _Irregular

    def _of_entrywise_product(self, product: Product) -> Node:
        """Numbers scale the rows, and a fixed vector scales the columns."""
        scale, arrays = scale_of(product.tree(), self.context)
        (weights, constant), (rows, fixed) = self._split(scale), self._split(arrays)
        if not rows:
            return times(constant, matmul(self.of(times(*weights)), Transpose(fixed)))
        left = [call("diag", self.of(times(*weights)))] if weights else []
        right = [call("diag", fixed)] if shape(fixed, self.context) else []
        return times(constant, matmul(*left, times(*map(self.of, rows)), *right))

    def _split(self, product: Product) -> tuple[list[Node], Node]:
        """The factors that hold the index, and the product of the others."""
        moving = [factor for factor in product.factors if self.moves(factor.tree())]
        fixed = product.having(factor for factor in product.factors if factor not in moving)
        return [factor.tree() for factor in moving], fixed.tree()

    def _of_product(self, node: Node) -> Node:
        context, links = self.context, links_of(node)
        moving = [position for position, link in enumerate(links) if self.moves(link)]
        for position in moving:
            if is_sum(links[position]) and is_matrix(links[position], context):
                return self.of(arranged(distributed(links, position), context))
        if shape(node, context):
            if moving != [len(links) - 1]:
                raise _Irregular
            return matmul(self.of(links[-1]), Transpose(matmul(*links[:-1])))
        cut = 1 if moving[0] == 0 else len(links) - 1
        left = arranged(Transpose(matmul(*links[:cut])), context)
        return self._row_sums(times(left, matmul(*links[cut:])))

    def _row_sums(self, vector: Node) -> Node:
        scale, arrays = scale_of(vector, self.context)
        rows, fixed = self._split(arrays)
        weights = times(fixed, call("ones", *filter(None, sizes(vector, self.context))))
        return times(self.of(scale.tree()), matmul(times(*map(self.of, rows)), weights))
