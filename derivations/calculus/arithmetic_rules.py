"""The rules for sums, products, quotients and powers, and for those over a range."""

from __future__ import annotations

from fractions import Fraction

from ..formula.operators import substitute
from ..formula.tree import Binary, Call, Name, Node, Tuple
from .algebra import (
    ONE,
    TWO,
    Factor,
    Product,
    added,
    call,
    exponent_tree,
    has_call,
    is_call,
    is_sum,
    minus,
    over,
    plus,
    power,
    product_of,
    terms,
    times,
)
from .differential import Differential, Rule, Turn
from .style import inline


class LinearRule(Rule):
    """(a x + b)' = a, and ∂x[i]/∂x[j] = δ(i, j)"""

    turn = Turn.OBVIOUS

    def apply(self, f: Node, d: Differential) -> Node | None:
        return d.of_linear(f)

    def reason(self, f: Node, d: Differential) -> str:
        return "slope of a linear function" if d.varies(f) else f"constant in {inline(d.variable)}"


class ConstantMultipleRule(Rule):
    """(c f)' = c f'"""

    name = "constant multiple"
    turn = Turn.SPECIAL_CASE
    in_passing = True

    def apply(self, f: Node, d: Differential) -> Node | None:
        return d(f) if d.split(f) != (ONE, f) else None


class ConstantTermRule(Rule):
    """(f + c)' = f'"""

    name = "constant terms drop out"
    turn = Turn.SPECIAL_CASE
    in_passing = True

    def apply(self, f: Node, d: Differential) -> Node | None:
        return d(f) if d.only_varying_term(f) else None


class SumRule(Rule):
    """(f + g)' = f' + g'"""

    name = "sum rule"

    def apply(self, f: Node, d: Differential) -> Node | None:
        return plus(*(d(term.tree()) for term in terms(f))) if is_sum(f) else None


class ProductRule(Rule):
    """(f g)' = f' g + f g'"""

    name = "product rule"

    def apply(self, f: Node, d: Differential) -> Node | None:
        factors = product_of(f).factors
        if len(factors) < 2 or any(factor.is_below for factor in factors):
            return None
        parts = [factor.tree() for factor in factors]
        return plus(*(times(*parts[:n], d(g), *parts[n + 1 :]) for n, g in enumerate(parts)))


class QuotientRule(Rule):
    """(f/g)' = (f' g - f g') / g²"""

    name = "quotient rule"

    def apply(self, f: Node, d: Differential) -> Node | None:
        factors = product_of(f).factors
        if len(factors) < 2 or not any(factor.is_below for factor in factors):
            return None
        top = times(*(factor.tree() for factor in factors if not factor.is_below))
        bottom = times(*(factor.inverse().tree() for factor in factors if factor.is_below))
        return over(minus(times(d(top), bottom), times(top, d(bottom))), power(bottom, TWO))


def as_power(f: Node) -> Factor | None:
    match product_of(f):
        case Product(1, (factor,)) if factor.exponent != 1:
            return factor
    return None


def power_rule(factor: Factor) -> Node:
    """n uⁿ⁻¹"""
    lowered = exponent_tree(added(factor.exponent, Fraction(-1)))
    return times(exponent_tree(factor.exponent), power(factor.base, lowered))


class PowerRule(Rule):
    """(uⁿ)' = n uⁿ⁻¹ u'"""

    def apply(self, f: Node, d: Differential) -> Node | None:
        factor = as_power(f)
        if factor is None or d.varies(exponent_tree(factor.exponent)):
            return None
        return times(power_rule(factor), d(factor.base))

    def reason(self, f: Node, d: Differential) -> str:
        base = product_of(f).factors[0].base
        return "power rule" if d.is_variable(base) else "power and chain rules"


class VariableExponentRule(Rule):
    """(uᵛ)' = v uᵛ⁻¹ u' + uᵛ log(u) v'"""

    name = "derivative of a variable power"

    def apply(self, f: Node, d: Differential) -> Node | None:
        factor = as_power(f)
        if factor is None or not d.varies(exponent := exponent_tree(factor.exponent)):
            return None
        by_exponent = times(f, call("log", factor.base), d(exponent))
        return plus(times(power_rule(factor), d(factor.base)), by_exponent)


class TermByTermRule(Rule):
    """(Σ f[i])' = Σ f[i]'"""

    name = "term by term"

    def apply(self, f: Node, d: Differential) -> Node | None:
        match f:
            case Call("Sum", (body, span)) if not any(map(d.varies, list(span.children())[1:])):
                return call("Sum", d(body), span)
        return None


class OneTermRule(Rule):
    """∂(Σ f(x[i]))/∂x[j] = ∂f(x[j])/∂x[j]

    A sum that is itself the question goes term by term, to show the Kronecker delta, unless its
    other terms may have kinks.
    """

    turn = Turn.SPECIAL_CASE

    def apply(self, f: Node, d: Differential) -> Node | None:
        if d.asked and not has_call(f, "Abs", "Max", "Min", "Piecewise"):
            return None
        term = d.only_term_of_sum(f)
        return term and d(term)

    def reason(self, f: Node, d: Differential) -> str:
        return f"one term depends on {inline(d.variable)}"


class SquaredNormRule(Rule):
    """∂(uᵀu)/∂x[j] = 2 u[j] ∂u[j]/∂x[j], where no other entry of u depends on x[j]"""

    name = "derivative of a squared norm"
    turn = Turn.KNOWN_RESULT

    def apply(self, f: Node, d: Differential) -> Node | None:
        match d.only_term_of_sum(f) if is_call(f, "dot") else None:
            case Binary("*", u, same) if u == same:
                return times(TWO, u, d(u))
        return None


class LogarithmicDerivativeRule(Rule):
    """(Π f[i])' = Π f[i] · Σ f[i]'/f[i]"""

    name = "product rule, factor by factor"

    def apply(self, f: Node, d: Differential) -> Node | None:
        match f:
            case Call("Product", (body, span)):
                return times(f, call("Sum", over(d(body), body), span))
        return None


class LeibnizRule(Rule):
    """(∫ f from a to b)' = ∫ f' + f(b) b' - f(a) a'"""

    def apply(self, f: Node, d: Differential) -> Node | None:
        match f:
            case Call("Integral", (body, Tuple((Name(name) as t, a, b)) as span)):
                upper, lower = (times(substitute(body, {name: end}), d(end)) for end in (b, a))
                inside = [] if t == d.variable else [call("Integral", d(body), span)]
                return minus(plus(*inside, upper), lower)
        return None

    def reason(self, f: Node, d: Differential) -> str:
        body, (t, *_) = next(f.children()), list(f.children())[1].children()
        moves = d.varies(body) and t != d.variable
        return "Leibniz's rule" if moves else "fundamental theorem of calculus"
