"""Putting names back: `phat` for `sigma(z)`, and `sigma(z)` for `1/(1 + exp(-z))`."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache

from ..semantics.given import parameters
from ..syntax.operators import free_names, name_of
from ..syntax.tree import Binary, Call, Index, Name, Node, Number
from .algebra import Factor, Product, key, merged, negated, product_of, terms, total
from .context import (
    SUBSTITUTION,
    Context,
    definition_of,
    definition_reason,
    evaluated,
    recognised,
    shape,
    sigma_is_usual,
    spelt_out,
    subscripts_in,
    with_built_ins,
)
from .matrices.arrangement import arranged
from .matrices.stacking import body_of
from .moves import Move, Terms, multiplied_out
from .style import length
from .trees import call, compared, is_call, is_sum


class FoldDefinition(Move):
    """A formula is replaced by the name that the author gave it."""

    urgency = 5

    def of_sum(self, terms: Terms, context: Context) -> Terms:
        return self._folded(terms, context)[0]

    def reason(self, before: Terms, after: Terms, context: Context) -> str:
        return definition_reason(self._folded(before, context)[1], context.given)

    def _folded(self, products: Terms, context: Context) -> tuple[Terms, Node]:
        """The terms with one name put in, and that name."""
        whole = total(products)
        seen = [with_built_ins(term, context) for term in products]
        names = free_names(total(seen))
        for name in _candidates(whole, context):
            body = _worth_naming(name, context)
            if body is None or not free_names(body) <= names:
                continue
            product = product_of(body)
            parts = terms(body) if is_sum(body) else multiplied_out(product, lambda f: f.is_bracket)
            folded = _sum_with_name(seen, name, parts) if len(parts) > 1 else seen
            if length(total(folded)) >= length(total(seen)):
                folded = [_with_name(term, name, product) for term in seen]
            if folded != seen and _is_defined(name, context):
                return folded, name
        new = Counter(total(seen).walk()) - Counter(whole.walk())
        return seen, next((part for part in new if is_call(part, "sigma", "softmax")), whole)


class SigmoidSymmetry(Move):
    """1 - σ(-u) = σ(u)"""

    name = "symmetry of the sigmoid"

    def of_term(self, term: Product, context: Context) -> Terms:
        def mirrored(base: Node) -> Node:
            match base:
                case Binary("-", Number("1"), Call("sigma", (u,))) if terms(u)[0].coefficient < 0:
                    return call("sigma", negated(u)) if sigma_is_usual(context) else base
            return base

        return [term.with_bases(mirrored)]


class Substitute(Move):
    """f(t) at t = 3 is f(3)"""

    name = SUBSTITUTION
    urgency = 9

    def of_term(self, term: Product, context: Context) -> Terms:
        return [term.with_bases(lambda base: evaluated(base, context) or base)]


def _is_defined(name: Node, context: Context) -> bool:
    """A definition that the question does not use may have no value on part of the domain."""
    is_used = is_call(name, "tanh") or context.reach(name) <= context.reach(context.question)
    return is_used or context.proves(compared(name, "=", name))


@lru_cache(maxsize=20_000)
def _worth_naming(quantity: Node, context: Context) -> Node | None:
    """What a name stands for, unless that is a constant or just another name."""
    defined = body_of if context.in_matrices else definition_of
    body = defined(quantity, context) or spelt_out(quantity, context)
    if body is None or (shape(body, context) and not context.in_matrices):
        return None
    body = arranged(recognised(body, context), context)
    return body if any(map(free_names, body.children())) and not name_of(body) else None


def _candidates(whole: Node, context: Context) -> Iterator[Node]:
    """Each name that may occur in a formula."""
    subscripts = subscripts_in(whole)
    for name, definition in context.given.definitions.items():
        if isinstance(definition.target, Call) or name in context.varying:
            continue
        rank = len(parameters(definition)) or len(shape(Name(name), context))
        if rank and context.in_matrices:
            yield Name(name)
        for indices in itertools.product(subscripts, repeat=rank):
            spans = zip(indices, shape(Name(name), context), strict=True)
            if all(context.range_of(index) in (span, None) for index, span in spans):
                yield Index(Name(name), indices) if indices else Name(name)
    for part in context.question.walk():
        if is_call(part, *context.given.definitions) and free_names(part) <= context.taken:
            yield part
    for exponential in dict.fromkeys(part for part in whole.walk() if is_call(part, "exp")):
        [z] = exponential.children()
        if terms(z)[0].coefficient > 0 and "tanh" not in context.given.definitions:
            yield call("tanh", z)


def _sum_with_name(products: Terms, name: Node, parts: Terms) -> Terms:
    """The terms with `c*name` in place of `c` times each of the parts that the name adds up."""
    for term in products:
        cofactor = merged(term * parts[0].raised(Fraction(-1)))
        if any(factor.is_below and factor not in term.factors for factor in cofactor.factors):
            continue
        wanted = {key(merged(cofactor * part).tree()) for part in parts}
        if wanted <= {key(each.tree()) for each in products}:
            kept = (each for each in products if each is term or key(each.tree()) not in wanted)
            return [cofactor * product_of(name) if each is term else each for each in kept]
    return products


def _with_name(term: Product, name: Node, body: Product) -> Product:
    """The term with the name in place of its body's factors, as often as they all occur."""
    body = merged(body)
    if not body.factors or not all(factor.power for factor in body.factors):
        whole = [Factor(name) if f.tree() == body.tree() else f for f in term.factors]
        return term.having(whole)
    ratios = [term.power_of(factor.base) / factor.power for factor in body.factors]
    count = int(min(ratios, key=abs)) if min(ratios) * max(ratios) > 0 else 0
    if not count or _is_mere_multiple(body, term):
        return term
    used = body.raised(Fraction(count))
    position = min(n for n, f in enumerate(term.factors) if body.power_of(f.base))
    named = Product(1 / used.coefficient, (Factor(name, Fraction(count)),))
    marked = term.spliced(position, named * Product(factors=(term.factors[position],)))
    return marked.divided(*used.factors)


def _is_mere_multiple(body: Product, term: Product) -> bool:
    """`x` is not written as `u/2` for `u := 2*x`, nor as `s^2` for `s := sqrt(x)`."""
    base, exponent = body.factors[0]
    is_root = term.power_of(base).denominator > 1
    return len(body.factors) == 1 and (body.coefficient != 1 or not (exponent == 1 or is_root))
