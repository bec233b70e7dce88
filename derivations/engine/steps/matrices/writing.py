"""An arranged formula as a textbook writes it: `2/n*X.T @ (X @ w - y)`."""

from __future__ import annotations

from dataclasses import dataclass, replace

from ...syntax.operators import name_of
from ...syntax.tree import Binary, Call, Negation, Node, Transpose
from ..algebra import Factor, Product, is_complement, negated, terms, total
from ..context import Context, shape
from ..style import polished
from ..trees import call, is_arithmetic, is_matrix_product, is_sum, times
from .arrangement import arranged
from .arrays import is_filled, is_matrix, links_of, matmul, scale_of


def finished(node: Node, context: Context) -> Node:
    """A result as a textbook prints it: `X.T @ (p - y)` for `-X.T @ (y - p)`."""
    if not context.in_matrices:
        return polished(node)

    def without_minus(node: Node) -> Node:
        first, *rest = terms(arranged(node, context))
        return total([(first.coefficient < 0 and _opposite(-first, context)) or first, *rest])

    return without_minus(_names_first(polished(without_minus(node))))


def _names_first(node: Node) -> Node:
    if not is_arithmetic(node):
        return node.map(_names_first)
    products = (term.with_bases(_names_first) for term in terms(node))
    return total(
        term.having(sorted(term.factors, key=lambda f: not name_of(f.base))) for term in products
    )


def _opposite(product: Product, context: Context) -> Product | None:
    """Its negative, if a difference in a matrix product can be turned round for that."""
    for position, (base, exponent) in enumerate(product.factors):
        if exponent == 1 and (turned := _turned(base, context)):
            return product.spliced(position, Product(factors=(Factor(turned),)))
    return None


def _turned(node: Node, context: Context) -> Node | None:
    if is_sum(node):
        is_difference = any(term.coefficient < 0 for term in terms(node))
        is_centred = any(term.tree() in context.variables for term in terms(node))
        is_familiar = is_complement(node) or (
            is_centred and node in context.parts(context.question)
        )
        return polished(negated(node)) if is_difference and not is_familiar else None
    if isinstance(node, Transpose):
        turned = _turned(node.operand, context)
        return turned and Transpose(turned)
    links = links_of(node) if is_matrix_product(node) else []
    for position, link in enumerate(links):
        [product] = terms(link) if not is_sum(link) else [Product(factors=(Factor(link),))]
        if opposite := _opposite(product, context):
            return matmul(*links[:position], opposite.tree(), *links[position + 1 :])
    return None


def written(node: Node, context: Context, gradient: str) -> Node:
    """Numbers go before a product's first factor, and brackets keep `*` and `@` apart.

    A derivative by an array is written as the function `gradient`.
    """
    return _Writer(context, gradient).formula(node)


@dataclass(frozen=True)
class _Writer:
    context: Context
    gradient: str

    def formula(self, node: Node) -> Node:
        match node:
            case Call("Derivative", (f, variable)) if shape(variable, self.context):
                return call(self.gradient, self.formula(f), variable)
            case Binary("@"):
                return matmul(*map(self._link, links_of(node)))
        if not is_arithmetic(node) or not any(map(self._takes_numbers_in_front, node.walk())):
            return node.map(replace(self, context=self.context.inside(node)).formula)
        first, *rest = terms(node)
        result = self._term(first)
        for term in rest:
            sign, size = ("-", -term) if term.coefficient < 0 else ("+", term)
            result = Binary(sign, result, self._term(size))
        return result

    def _takes_numbers_in_front(self, node: Node) -> bool:
        context = self.context
        is_gradient = context.is_derivative(node) and bool(shape(node, context))
        is_one_matrix = not is_arithmetic(node) and is_matrix(node, context)
        return is_matrix_product(node) or is_gradient or is_one_matrix or is_filled(node, "ones")

    def _link(self, node: Node) -> Node:
        is_entrywise = isinstance(node, Binary) and node.operator in "*/"
        return replace(self.formula(node), bracketed=is_entrywise)

    def _term(self, product: Product) -> Node:
        scale, arrays = scale_of(product.tree(), self.context)
        if not arrays.factors and scale.factors and is_matrix_product(scale.factors[-1].tree()):
            scale, arrays = scale.having(scale.factors[:-1]), arrays.having(scale.factors[-1:])
        if not self._takes_numbers_in_front(arrays.tree()):
            return self._entrywise(product)
        first, *rest = map(self._link, links_of(arrays.tree()))
        if scale == -Product():
            return matmul(Negation(first), *rest)
        return matmul(times(self._entrywise(scale), first) if scale != Product() else first, *rest)

    def _entrywise(self, product: Product) -> Node:
        factors = (
            Factor(replace(self.formula(base), bracketed=is_matrix_product(base)), exponent)
            for base, exponent in product.factors
        )
        return product.having(factors).tree()
