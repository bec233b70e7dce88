"""Building trees of vectors and matrices, and asking what they are."""

from __future__ import annotations

from functools import reduce

from ...functions import Action
from ...semantics.builtins import form_of
from ...syntax.operators import substitute
from ...syntax.tree import Across, Binary, Call, Index, Node, Transpose
from ..algebra import Product, product_of
from ..context import Context, acts_on_entries, shape
from ..trees import ONE, ZERO, call, is_call, is_matrix_product, over, times

Size = Node | None  # None where a formula has just one row, or one column


def sizes(node: Node, context: Context) -> tuple[Size, Size]:
    """How many rows and columns it has."""
    spans = shape(node, context)
    first, second, *_ = *(span and span.last for span in spans), None, None
    return (None, first) if spans and isinstance(spans[0], Across) else (first, second)


def is_column(node: Node, context: Context) -> bool:
    rows, columns = sizes(node, context)
    return bool(rows and not columns)


def is_matrix(node: Node, context: Context) -> bool:
    return len(shape(node, context)) == 2


def filled(function: str, like: Node, context: Context) -> Node:
    """`ones` or `zeros`, in the shape of an array."""
    rows, columns = sizes(like, context)
    array = call(function, *filter(None, (rows, columns)))
    return array if rows else Transpose(array)


def is_filled(node: Node, function: str) -> bool:
    return is_call(node.operand if isinstance(node, Transpose) else node, function)


def fitted(new: Node, old: Node, context: Context) -> Node:
    """School algebra takes `p/p` to 1. Where `p` is a vector, that is a vector of ones."""
    if not context.in_matrices or new == old or shape(new, context) or not shape(old, context):
        return new
    if new == ZERO:
        return filled("zeros", old, context)
    ones = filled("ones", old, context)
    return ones if new == ONE else times(new, ones)


def unit(entry: Index, context: Context) -> Node:
    """The array whose one entry at this place is 1, and whose others are 0."""
    pairs = zip(filter(None, sizes(entry.base, context)), entry.indices, strict=False)
    first, *others = (Index(call("eye", size), (index,)) for size, index in pairs)
    return matmul(first, *map(Transpose, others))


def place_of_unit(node: Node) -> Node | None:
    """The `k` of `eye(n)[k]`."""
    match node:
        case Index(Call("eye"), (place,)):
            return place
    return None


def matmul(*links: Node) -> Node:
    return reduce(lambda left, right: Binary("@", left, right), links)


def multiplied(left: Node, right: Node, context: Context) -> Node:
    """The matrix product, in which either side may be a number."""
    both = shape(left, context) and shape(right, context)
    return matmul(left, right) if both else times(left, right)


def links_of(node: Node) -> list[Node]:
    """`A`, `B` and `x`, for `A @ B @ x`."""
    if not is_matrix_product(node):
        return [node]
    return [link for side in node.children() for link in links_of(side)]


def scale_of(node: Node, context: Context) -> tuple[Product, Product]:
    """The factors of a product that are numbers, and those that are arrays."""
    product = product_of(node)
    arrays = tuple(factor for factor in product.factors if shape(factor.tree(), context))
    return product.having(f for f in product.factors if f not in arrays), Product(factors=arrays)


def is_entrywise(node: Node, context: Context) -> bool:
    return bool(shape(node, context)) and acts_on_entries(node, context)


def by_record(node: Node, context: Context) -> Node | None:
    """A function of arrays as its record defines it: `sqrt(Sum(x^2))` for `norm(x)`."""
    function, arguments = context.built_in(node), list(node.children())
    if not function or function.action in (Action.ENTRYWISE, Action.DISTRIBUTION):
        return None
    if any(span and span.first != ONE for each in arguments for span in shape(each, context)):
        return None
    if function.name == "mean":
        return over(call("Sum", *arguments), times(*filter(None, sizes(arguments[0], context))))
    names, body = form_of(function, len(arguments))
    return body and substitute(body, dict(zip(names, arguments, strict=True)))
