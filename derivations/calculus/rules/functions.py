"""The built-in functions, whose records hold their derivatives and their definitions."""

from __future__ import annotations

from dataclasses import replace

from ...engine.functions import FUNCTIONS, Function
from ...formula.tree import Binary, Call, Index, Name, Node, Number, Tuple
from ..algebra import Product, exponent_tree, product_of
from ..context import Context
from ..differential import Differential
from ..reasons import definition_reason, title
from ..recognising import recognised
from ..tidying import tidy
from ..trees import (
    ONE,
    ZERO,
    call,
    compared,
    free_names,
    is_call,
    minus,
    over,
    plus,
    replaced,
    substitute,
    times,
)
from ..unfolding import at_argument, definition_of, entry, shape, spelt_out
from .rule import Rule, Turn


class PrimitiveRule(Rule):
    """f(u)' = f'(u) u', for a function such as exp or log"""

    def apply(self, f: Node, d: Differential) -> Node | None:
        match f, d.context.built_in(f):
            case Call(_, (u,)), Function(is_primitive=True) as function if function.derivative:
                return d.chained(at_argument(function, function.derivative, u), u)
        return None

    def reason(self, f: Node, d: Differential) -> str:
        assert isinstance(f, Call)
        rule = "derivative of" if d.is_variable(f.arguments[0]) else "chain rule for"
        return f"{rule} {title(FUNCTIONS[f.function])}"


class LogarithmToABase(PrimitiveRule):
    """(log_b u)' = u'/(u log b)"""

    def apply(self, f: Node, d: Differential) -> Node | None:
        match f:
            case Call("log", (u, base)) if not d.varies(base):
                return times(over(ONE, times(u, call("log", base))), d(u))
        return None


class LogarithmLaws(Rule):
    """log(a b) = log a + log b, log(aⁿ) = n log a and log(exp u) = u, for positive a and b"""

    name = "laws of logarithms"
    turn = Turn.SPECIAL_CASE

    def apply(self, f: Node, d: Differential) -> Node | None:
        match f:
            case Call("log", (u, *base)) if (opened := _log_of(u, base, d)) != f:
                return d.pending(tidy(opened))
        return None


def _log_of(u: Node, base: list[Node], d: Differential) -> Node:
    inside = replace(d, context=d.context.inside(u))
    match u:
        case Call("exp", (exponent,)):
            return over(exponent, call("log", *base)) if base else exponent
        case Call("Product", (body, span)) if _is_positive(body, inside.context):
            return call("Sum", _log_of(body, base, inside), span)
    constant, rest = d.split(u)
    factors = product_of(rest).factors
    is_single = constant == ONE and [factor.exponent for factor in factors] == [1]
    if is_single or not factors or not all(_is_positive(f.base, d.context) for f in factors):
        return call("log", u, *base)
    logs = [times(exponent_tree(n), _log_of(part, base, d)) for part, n in factors]
    match constant:
        case Binary("/", Number("1"), divisor):
            return minus(plus(*logs), call("log", divisor, *base))
    return plus(*([call("log", constant, *base)] if constant != ONE else []), *logs)


def _is_positive(u: Node, context: Context) -> bool:
    return is_call(u, "exp") or context.proves(compared(u, ">", ZERO))


def _seen_through(f: Node, d: Differential) -> Node | None:
    """What `f` stands for, if a known derivative may be quoted for it.

    Where the question asks for the derivative of the sigmoid itself, quoting it is no answer.
    """
    body = definition_of(f, d.context)
    if body is None:
        function = f.base if isinstance(f, Index) else f
        is_the_question = d.asked and all(map(d.is_variable, function.children()))
        return None if is_the_question else f
    return None if d.asked else recognised(body, d.context)


class QuotedRule(Rule):
    """σ(u)' = σ(u) (1 - σ(u)) u', and likewise for any function that is defined from others"""

    turn = Turn.KNOWN_RESULT

    def apply(self, f: Node, d: Differential) -> Node | None:
        seen = _seen_through(f, d)
        match seen, seen and d.context.built_in(seen):
            case Call(_, (u,)) as known, Function(is_primitive=False) as function:
                if function.derivative:
                    slope = at_argument(function, function.derivative, u)
                    return d.chained(replaced(slope, known, f), u)
        return None

    def reason(self, f: Node, d: Differential) -> str:
        known = _seen_through(f, d)
        assert isinstance(known, Call)
        return f"derivative of {title(FUNCTIONS[known.function])}"


class SoftmaxRule(Rule):
    """p[i]' = p[i] (u[i]' - Σ p[k] u[k]'), for p = softmax(u)"""

    name = "derivative of the softmax"
    turn = Turn.KNOWN_RESULT

    def apply(self, f: Node, d: Differential) -> Node | None:
        if not isinstance(f, Index):
            return None
        any_index = Name("'k")

        def share(index: Node) -> Node:
            return Index(f.base, (*f.indices[:-1], index))

        match _seen_through(share(any_index), d):
            case Index(Call("softmax", (u,)) as softmax, (index,)) if index == any_index:
                if not d.context.built_in(softmax) or any_index.name in free_names(u):
                    return None
            case _:
                return None

        def slope(index: Node) -> Node:
            return d(entry(u, d.context, index))

        [span], i = shape(u, d.context), f.indices[-1]
        if only := _only_entry(tidy(slope(any_index)), any_index):
            j, rate = only
            if d.context.range_of(j) == span:
                return times(f, minus(call("delta", i, j), share(j)), rate)
        mean = d.context.summed(lambda k: times(share(k), slope(k)), span, f, u)
        return times(f, minus(slope(i), mean))


def _only_entry(slope: Node, index: Name) -> tuple[Node, Node] | None:
    """`j` and `c` where the slope of the entry k is `c*delta(k, j)`."""
    product = product_of(slope)
    for position, factor in enumerate(product.factors):
        match factor.base:
            case Call("delta", (mine, j)) if mine == index:
                return j, substitute(product.spliced(position, Product()).tree(), {index.name: j})
    return None


class FromFirstPrinciples(Rule):
    """σ(z) = 1/(1 + exp(-z)), and likewise for any function whose derivative is not quoted"""

    turn = Turn.LAST_RESORT

    def apply(self, f: Node, d: Differential) -> Node | None:
        body = spelt_out(f, d.context)
        return body and d.pending(body)

    def reason(self, f: Node, d: Differential) -> str:
        return "change of base" if is_call(f, "log") else definition_reason(f, d.context.given)


class WrittenOutVectorRule(Rule):
    """(f, g)[i]' = (f', g')[i]"""

    name = "entry by entry"

    def apply(self, f: Node, d: Differential) -> Node | None:
        def of_each(item: Node) -> Node:
            return item.map(of_each) if isinstance(item, Tuple) else d(item)

        is_entry = isinstance(f, Index) and isinstance(f.base, Tuple)
        return Index(of_each(f.base), f.indices) if isinstance(f, Index) and is_entry else None
