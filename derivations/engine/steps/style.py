"""What a writer does without remark: no `*1` or `+ 0`, a natural order, no reason given twice."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from ..printing import to_latex
from ..semantics.builtins import OF_NUMBERS
from ..syntax.operators import name_of
from ..syntax.tree import Binary, Call, Index, Name, Negation, Node, Number, Relation, Tuple
from .algebra import (
    Factor,
    Product,
    is_complement,
    is_tall,
    negated,
    positive_first,
    product_of,
    terms,
    total,
)
from .trees import ONE, ZERO, call, is_arithmetic, is_call, is_sum

DEFINITION = "definition of "
# Names stand before these in a product.
_FUNCTIONS = OF_NUMBERS - {"exp", "log", "sqrt", "delta"} | {"indicator"}


class Line(NamedTuple):
    formula: Node
    reason: str


@lru_cache(maxsize=20_000)
def tidy(node: Node) -> Node:
    """Nothing is cancelled or collected here: those are steps of their own."""
    if is_call(node, "Derivative", "jacobian") or isinstance(node, Relation):
        return node
    if not is_arithmetic(node):
        return _evaluated(node.map(tidy))
    products = (_logs_last(_without_double_minus(term.with_bases(tidy))) for term in terms(node))
    return total(part for product in products for part in _unbracketed(product))


def _evaluated(node: Node) -> Node:
    match node:
        case Call("delta", (a, b)) if a == b or (isinstance(a, Number) and isinstance(b, Number)):
            return ONE if product_of(a) == product_of(b) else ZERO
        case Call("Sum" | "Integral" as function, (body, span)) if not is_sum(body):
            product = product_of(body)
            if product.factors or not product.coefficient:
                inner = call(function, Product(factors=product.factors).tree(), span)
                return total([product.having([Factor(inner)])])
        case Call("Piecewise", cases) if all(next(case.children()) == ZERO for case in cases):
            return ZERO
        case Index(Tuple(items), (Number() as position,)):
            return items[int(position.value) - 1]
    return node


def _sign_outside(product: Product) -> Product:
    """`-x*(a + b)` for `x*(-a - b)`."""
    for position, factor in enumerate(product.factors):
        parts = terms(factor.base)
        if factor.is_whole and len(parts) > 1 and all(term.coefficient < 0 for term in parts):
            product = _flipped(product, position)
    return product


def _without_double_minus(product: Product) -> Product:
    for position, factor in enumerate(product.factors):
        if product.coefficient < 0 and factor.is_bracket and terms(factor.base)[0].coefficient < 0:
            opposite = product_of(negated(factor.base))
            return -product.spliced(position, opposite)
    return product


def _flipped(product: Product, position: int) -> Product:
    base, exponent = product.factors[position]
    opposite = total(sorted(terms(negated(base)), key=lambda term: term.coefficient < 0))
    return product.spliced(position, (-product_of(opposite)).raised(exponent))


def _logs_last(product: Product) -> Product:
    if any(is_call(factor.base, "Derivative") for factor in product.factors):
        return product
    return product.having(sorted(product.factors, key=lambda f: is_call(f.base, "log")))


def _unbracketed(product: Product) -> Iterable[Product]:
    match product:
        case Product(sign, (factor,)) if factor.is_bracket and abs(sign) == 1:
            if sign == 1 or not is_complement(factor.base):
                return [Product(sign) * term for term in terms(factor.base)]
    return [product]


@lru_cache(maxsize=20_000)
def polished(node: Node) -> Node:
    """A result as a textbook prints it: `(phat - y)*h[j]` for `-(-phat + y)*h[j]`."""
    if isinstance(node, Relation):
        return node
    if not is_arithmetic(node):
        return node.map(polished)
    first, *rest = (_in_order(_sign_outside(term.with_bases(polished))) for term in terms(node))
    first = _minus_absorbed(first, alone=not rest) if first.coefficient < 0 else first
    parts = positive_first(part for term in (first, *rest) for part in _unbracketed(term))
    return total(parts[:1] + sorted(parts[1:], key=lambda t: not t.factors and t.coefficient < 0))


def _in_order(product: Product) -> Product:
    """Names come before functions and `p` before `1 - p`; exp, sums and logs come last."""
    bases = [factor.base for factor in product.factors]
    functions = [n for n, base in enumerate(bases) if is_call(base, *_FUNCTIONS)]

    def rank(position: int) -> float:
        base = bases[position]
        if is_call(base, "exp", "Sum", "Product", "Integral", "Piecewise", "log"):
            return len(bases) + (not is_call(base, "log"))
        if name_of(base):
            return min([position, *(n - 0.5 for n in functions)])
        if is_complement(base) and (p := list(base.children())[1]) in bases:
            return max(position, bases.index(p) + 0.5)
        return position

    return product.having(product.factors[n] for n in sorted(range(len(bases)), key=rank))


def _minus_absorbed(product: Product, alone: bool) -> Product:
    alone = alone and product.coefficient == -1 and len(product.factors) == 1
    for position, factor in enumerate(product.factors):
        is_difference = any(term.coefficient < 0 for term in terms(factor.base))
        recurs = list(product.tree().walk()).count(factor.base) > 1
        is_familiar = recurs or is_complement(factor.base)
        if factor.is_bracket and is_difference and (alone or not is_familiar):
            return _flipped(product, position)
        match factor:
            case Factor(Call("Sum", (body, span)), 1):
                opposite = _minus_absorbed(-product_of(body), alone=False)
                if opposite.coefficient > 0:
                    turned = call("Sum", opposite.tree(), span)
                    return product.spliced(position, -product_of(turned))
    return product


@lru_cache(maxsize=20_000)
def length(node: Node) -> Fraction:
    """Roughly how many symbols a reader has to take in."""
    inside = sum(map(length, node.children()), Fraction(0))
    match node:
        case Index(Name()) | Call("delta"):
            return Fraction(1)
        case Index(base):
            return length(base)
        case Call("Sum", (body, _)):
            return length(body) + 2
        case Call("softmax" | "sigma" | "tanh", (Name(),)):
            return Fraction(3, 2)
        case Negation():
            return inside + Fraction(1, 2)
        case Binary("*", left, right):
            return inside + sum(map(_awkwardness, filter(is_sum, (left, right))))
    return inside + 1


def _awkwardness(bracket: Node) -> int:
    """Fractions in a bracket are hard to read, and `(p - 1)*q` hides the familiar `1 - p`."""
    return 2 * (is_tall(bracket) or is_complement(total(positive_first(terms(negated(bracket))))))


def inline(node: Node) -> str:
    return f"${to_latex(node)}$"


def joined(reasons: Iterable[str]) -> str:
    """Each reason once, and all the definitions together."""
    distinct = list(dict.fromkeys(reasons))
    implied = [_without_chain(reason) for reason in distinct if _without_chain(reason) != reason]
    distinct = [reason for reason in distinct if reason not in implied]
    definitions = [reason for reason in distinct if reason.startswith(DEFINITION)]
    if len(definitions) < 2:
        return "; ".join(distinct)
    *names, last = (reason.removeprefix(DEFINITION) for reason in definitions)
    others = [reason for reason in distinct if reason not in definitions]
    return "; ".join([f"definitions of {', '.join(names)} and {last}", *others])


def _without_chain(reason: str) -> str:
    return reason.replace("chain rule for", "derivative of").replace("and chain rules", "rule")
