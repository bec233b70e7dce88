"""Seeing a sigmoid or a softmax in a product that spells one out."""

from __future__ import annotations

from fractions import Fraction

from ..engine.functions import FUNCTIONS
from ..formula.builtins import form_of
from ..formula.tree import Call, Index, Name, Node, Range, Tuple
from .algebra import Factor, Product, added, key, negated, product_of, terms
from .context import Context
from .trees import ONE, call, compared, free_names, minus, substitute
from .unfolding import entry, shape


def with_built_ins(product: Product, context: Context) -> Product:
    return _with_softmaxes(_with_sigmoids(product, context), context)


def recognised(node: Node, context: Context) -> Node:
    return with_built_ins(product_of(node), context).tree()


def _with_sigmoids(product: Product, context: Context) -> Product:
    """`sigma(z)*(1 - sigma(z))` for `exp(-z)/(1 + exp(-z))^2`."""
    for position, factor in enumerate(product.factors):
        exponential = _beside_one(factor.base)
        if exponential and factor.is_whole and factor.is_below and sigma_is_usual(context):
            inside = (term for f in product.factors if f.is_bracket for term in terms(f.base))
            if any(power_of(exponential, term) for term in inside):
                continue  # the exponential would stay in the bracket, beside the sigmoid
            [argument] = exponential.children()
            falls = terms(argument)[0].coefficient < 0
            sigmoid = call("sigma", negated(argument) if falls else argument)
            complement = minus(ONE, sigmoid)
            paired = min(max(power_of(exponential, product), Fraction()), -factor.power)
            alone = -factor.power - paired
            powers = (alone, paired) if falls else (paired, alone)
            folded = Product(factors=(Factor(sigmoid, powers[0]), Factor(complement, powers[1])))
            rest = divided(product.spliced(position, folded), Factor(exponential, paired))
            return _with_sigmoids(rest, context)
    return product


def _beside_one(node: Node) -> Node | None:
    """The `exp(u)` of `1 + exp(u)`."""
    match [term for term in terms(node) if term != Product()], len(terms(node)):
        case [Product(1, (Factor(Call("exp") as exponential, 1),))], 2:
            return exponential
    return None


def sigma_is_usual(context: Context) -> bool:
    if "sigma" not in context.given.definitions:
        return True
    [name], usual = form_of(FUNCTIONS["sigma"], 1)
    same = compared(call("sigma", Name(name)), "=", usual or ONE)
    return context.proves(substitute(same, {name: Name("'z")}))


def _with_softmaxes(product: Product, context: Context) -> Product:
    """`softmax(z)[i]` for `exp(z[i])/Sum(exp(z[k]), k)`."""
    if "softmax" in context.given.definitions:
        return product
    for below in product.factors:
        logits = _logits(below.base, context) if below.is_whole and below.is_below else None
        for position, above in enumerate(product.factors if logits else ()):
            if logits and above.is_whole and not above.is_below:
                for subscript in subscripts_in(above.base):
                    if key(above.base) == key(call("exp", entry(logits, context, subscript))):
                        share = Factor(Index(call("softmax", logits), (subscript,)))
                        folded = product.spliced(position, Product(factors=(share, above)))
                        rest = divided(folded, Factor(above.base), Factor(below.base, Fraction(-1)))
                        return _with_softmaxes(rest, context)
    return product


def _logits(node: Node, context: Context) -> Node | None:
    """The `z/T` of `Sum(exp(z[k]/T), k)`."""
    match node:
        case Call("Sum", (Call("exp", (logit,)), Tuple((Name(name) as index, first, last)))):
            vector = _without_subscript(logit, index)
            if name not in free_names(vector) and shape(vector, context) == (Range(first, last),):
                same = substitute(entry(vector, context, Name("'k")), {"'k": index}) == logit
                return vector if same else None
    return None


def _without_subscript(node: Node, index: Node) -> Node:
    if isinstance(node, Index) and node.indices[-1] == index:
        return Index(node.base, node.indices[:-1]) if node.indices[:-1] else node.base
    return node.map(lambda part: _without_subscript(part, index))


def subscripts_in(node: Node) -> list[Node]:
    entries = (part for part in node.walk() if isinstance(part, Index))
    subscripts = dict.fromkeys(index for part in entries for index in part.indices)
    return [index for index in subscripts if free_names(index) <= free_names(node)]


def power_of(base: Node, product: Product) -> Fraction:
    return sum((f.power for f in product.factors if key(f.base) == key(base)), Fraction())


def divided(product: Product, *divisors: Factor) -> Product:
    """The product with the power of each divisor taken from the last factor of that base."""
    factors = list(product.factors)
    for divisor in divisors:
        for position in reversed(range(len(factors))):
            base, exponent = factors[position]
            if key(base) == key(divisor.base):
                factors[position] = Factor(base, added(exponent, divisor.inverse().exponent))
                break
    return product.having(factor for factor in factors if factor.exponent != 0)
