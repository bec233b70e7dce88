"""What a writer of matrix algebra does without remark.

Numbers leave a matrix product, transposes go to its factors, and identity matrices vanish. An
arranged product is one factor to school algebra, whose laws hold entry by entry.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache

from ...syntax.tree import Binary, Call, Index, Node, Number, Relation, Transpose
from ..algebra import Factor, Product, common_number, key, merged, product_of, terms, total
from ..context import Context, entry, shape, with_operands
from ..style import length, tidy
from ..trees import (
    ZERO,
    call,
    compared,
    is_arithmetic,
    is_call,
    is_matrix_product,
    is_sum,
    plus,
    times,
)
from .arrays import (
    fitted,
    is_column,
    is_entrywise,
    is_filled,
    is_matrix,
    links_of,
    matmul,
    place_of_unit,
    scale_of,
    sizes,
)


def arranged(node: Node, context: Context) -> Node:
    return tidy(_arranged(node, context) if context.in_matrices else node)


@lru_cache(maxsize=20_000)
def _arranged(node: Node, context: Context) -> Node:
    if context.is_derivative(node) or not any(node.children()):
        return node
    if is_arithmetic(node):
        products = (term.with_bases(lambda base: _arranged(base, context)) for term in terms(node))
        return fitted(total(_entrywise(product, context) for product in products), node, context)
    if is_matrix_product(node):
        parts, new = node, _product([_arranged(link, context) for link in links_of(node)], context)
    else:
        parts = node.map(lambda part: _arranged(part, context.inside(node)))
        new = _rewritten(parts, context) or parts
    return parts if new == parts else _arranged(fitted(new, node, context), context)


def _entrywise(product: Product, context: Context) -> Product:
    """Numbers come first; ones and zeros have their effect."""
    scale, arrays = scale_of(product.tree(), context)
    if not arrays.factors:
        return product
    if any(is_filled(f.base, "zeros") and f.power > 0 for f in arrays.factors):
        return product_of(ZERO)
    kept = [f for f in arrays.factors if not is_filled(f.base, "ones")]
    for factor in kept:
        if factor.exponent == 1 and (place := place_of_unit(factor.base)):
            others = arrays.having(f for f in kept if f is not factor).tree()
            return scale * product_of(entry(others, context, place)) * arrays.having([factor])
    return scale * arrays.having(kept or [Factor(arrays.factors[0].base)])


def _rewritten(node: Node, context: Context) -> Node | None:
    """An equal formula that is nearer to being arranged. The parts of this one are arranged."""
    match node:
        case Transpose(operand):
            return _transposed(operand, context)
        case Index(Call("eye"), (row, column)):
            return call("delta", row, column)
        case Index(Call("ones" | "zeros" as function)) if not shape(node, context):
            return Number("1") if function == "ones" else ZERO
        case Index(base, subscripts) if is_entrywise(base, context):
            return entry(base, context, *subscripts)
        case Call(name) if name in context.given.definitions:
            return None
        case Call("dot", (u, v)) if is_column(u, context) and is_column(v, context):
            return matmul(Transpose(u), v)
        case Call("outer", (u, v)):
            return matmul(u, Transpose(v))
        case Call("Sum" | "diag" | "trace" as function, (u,)):
            return _linear(function, u, context)
        case Call("Sum", (body, _)) if is_filled(body, "zeros"):
            return body
        case Call("indicator", (Relation((Binary("-", Number() as a, b), Number("0")), (">",)),)):
            return call("indicator", compared(b, "<", a))
    return None


def _linear(function: str, u: Node, context: Context) -> Node | None:
    scale, arrays = scale_of(u, context)
    if scale != Product():
        return times(scale.tree(), call(function, arrays.tree()))
    first, *others = links_of(u)
    match function, u:
        case _ if is_filled(u, "zeros"):
            return ZERO
        case _, Transpose(operand):
            return call(function, operand)
        case "Sum", Call("ones", lengths):
            return times(*lengths)
        case "Sum", Binary("@", matrix, Call("ones", (_,))):
            return call("Sum", matrix)
        case "Sum", _ if place_of_unit(u):
            return Number("1")
        case "diag", Call("ones", (size,)):
            return call("eye", size)
        case "diag", Call("eye", (size,)):
            return call("ones", size)
        case "trace", Call("eye", (size,)):
            return size
        case "trace", _ if any(is_column(link, context) for link in (first, *others)):
            return matmul(*others, first)
    return None


def _transposed(node: Node, context: Context) -> Node | None:
    if not shape(node, context):
        return node
    scale, arrays = scale_of(node, context)
    if scale != Product():
        return times(scale.tree(), Transpose(arrays.tree()))
    match node:
        case Transpose(operand):
            return operand
        case Binary("@", left, right):
            return matmul(Transpose(right), Transpose(left))
        case Call("eye" | "diag") if is_matrix(node, context):
            return node
        case Call("ones" | "zeros" as function, (rows, columns)):
            return call(function, columns, rows)
        case Call("inv", (matrix,)):
            turned = _arranged(Transpose(matrix), context)
            if key(turned) == key(matrix):
                return node
            return call("inv", turned) if length(turned) < length(matrix) else None
    if is_entrywise(node, context):
        inside = _arranged(with_operands(node, Transpose), context)
        if key(inside) == key(node):
            return node
        return inside if length(inside) <= length(node) else None
    return None


def _product(operands: list[Node], context: Context) -> Node:
    scale, links = Product(), []
    for operand in operands:
        numbers, arrays = scale_of(operand, context)
        scale *= numbers
        for link in links_of(arrays.tree()):
            common, link = _common_scale(link, context)
            scale *= common
            links += _parts_of(link)
    if any(is_filled(link, "zeros") for link in links):
        return ZERO
    match links:
        case [Call("ones", (rows,)), Transpose(Call("ones", (columns,)))]:
            return (scale * product_of(call("ones", rows, columns))).tree()
    kept = []
    for run in _runs([link for link in links if not is_call(link, "eye")] or links[:1], context):
        whole = _shortened(run, context) or matmul(*run)
        if sizes(run[0], context)[0] or sizes(run[-1], context)[1]:
            kept += links_of(whole)
        else:
            scale *= product_of(whole)
    return (scale * product_of(matmul(*kept))).tree() if kept else scale.tree()


def _common_scale(link: Node, context: Context) -> tuple[Product, Node]:
    """`1/n` and `P - Y`, for `P/n - Y/n`."""
    if isinstance(link, Transpose):
        common, rest = _common_scale(link.operand, context)
        return common, Transpose(rest)
    parts = terms(link)
    common = shared_scale(parts, context) if is_sum(link) else Product()
    if common == Product():
        return common, link
    return common, total(merged(part * common.raised(Fraction(-1))) for part in parts)


def shared_scale(parts: Sequence[Product], context: Context) -> Product:
    """The numbers that are factors of every term, and the minus sign if they all have it."""
    first, *others = scales = [scale_of(part.tree(), context)[0] for part in parts]
    sign = -1 if all(scale.coefficient < 0 for scale in scales) else 1
    shared = (f for f in dict.fromkeys(first.factors) if all(f in each.factors for each in others))
    return Product(sign * common_number(scales), tuple(shared), first.decimal)


def _parts_of(link: Node) -> list[Node]:
    match link:
        case Call("ones", (rows, columns)):
            return [call("ones", rows), Transpose(call("ones", columns))]
    return [link]


def _runs(links: list[Node], context: Context) -> Iterator[list[Node]]:
    """The links, cut after each column. A run that starts with a row and ends so is a number."""
    start = 0
    for end, link in enumerate(links, 1):
        if is_column(link, context) or end == len(links):
            yield links[start:end]
            start = end


def _shortened(run: list[Node], context: Context) -> Node | None:
    """By an identity for a diagonal matrix, a vector of ones or a unit vector."""
    if len(run) < 2:
        return None
    starts_as_row, ends_as_column = not sizes(run[0], context)[0], is_column(run[-1], context)
    for position, link in enumerate(run):
        if not is_call(link, "diag") or not is_matrix(link, context):
            continue
        [diagonal], before, after = link.children(), run[:position], run[position + 1 :]
        if ends_as_column:
            return matmul(*before, times(diagonal, matmul(*after)))
        if starts_as_row:
            return matmul(Transpose(times(Transpose(matmul(*before)), diagonal)), *after)
        if after and is_call(after[0], "diag"):
            return matmul(*before, call("diag", times(diagonal, *after[0].children())), *after[1:])
    ends = (run[-1], Transpose(matmul(*run[:-1]))), (Transpose(run[0]), matmul(*run[1:]))
    for position, (end, rest) in enumerate(ends):
        end = _arranged(end, context)
        is_plain = (starts_as_row and ends_as_column) or not any(map(is_sum, run))
        if is_plain and (place := place_of_unit(end)):
            picked = Index(_arranged(rest, context), (place,))
            return Transpose(picked) if position else picked
        if starts_as_row and ends_as_column and is_call(end, "ones"):
            return call("Sum", rest)
    if starts_as_row and ends_as_column and 2 * _transposes(run) > len(run):
        turned = [_arranged(Transpose(link), context) for link in reversed(run)]
        if _transposes(turned) < _transposes(run):
            return matmul(*turned)
    if starts_as_row and ends_as_column and len(run) == 2:
        both = product_of(_arranged(Transpose(run[0]), context)) * product_of(run[1])
        if len(merged(both).factors) < len(both.factors) - 1:
            return call("Sum", both.tree())
    return None


def _transposes(links: list[Node]) -> int:
    return sum(isinstance(link, Transpose) for link in links)


def distributed(links: list[Node], position: int) -> Node:
    """`A @ B + A @ C` for `A @ (B + C)`, where the link at this position is a sum of arrays."""
    before, after = links[:position], links[position + 1 :]
    return plus(*(matmul(*before, term.tree(), *after) for term in terms(links[position])))
