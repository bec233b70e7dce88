"""What a rule is, and the rules for sums, products, quotients, powers and integrals.

They are written with a `Differential`: `d(f*g) = d(f)*g + f*d(g)`.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from fractions import Fraction
from typing import ClassVar

from ..syntax.errors import FormulaError
from ..syntax.operators import name_of
from ..syntax.source import to_text
from ..syntax.tree import Binary, Index, Name, Node, Range
from .algebra import Factor, Product, added, exponent_tree, product_of, terms
from .context import Context, shape, unfolded
from .style import Line, inline
from .trees import (
    ONE,
    TWO,
    ZERO,
    Series,
    call,
    has_call,
    is_call,
    is_sum,
    minus,
    over,
    plus,
    power,
    times,
)

RULES: list[Rule] = []


@dataclass(frozen=True)
class Differential:
    """Differentiation by one variable, at one spot of a line."""

    variable: Node
    context: Context
    asked: bool = False  # whether this is the derivative that the question asks for
    held: frozenset[str] = frozenset()  # defined names that are taken not to vary
    in_matrices: ClassVar[bool] = False

    def __call__(self, f: Node) -> Node:
        """The derivative if it can be seen at a glance; else it is left for the next line."""
        if (slope := self.of_linear(f)) is not None:
            return slope
        if term := self.only_varying_term(f):
            return self(term)
        constant, rest = self.split(f)
        if constant != ONE and self.only_varying_term(rest):
            return times(constant, self(rest))
        return times(constant, self.pending(rest))

    def pending(self, f: Node) -> Node:
        return call("Derivative", f, self.variable)

    def by(self, variable: Node) -> Differential:
        return replace(self, variable=variable, asked=False)

    def varies(self, f: Node) -> bool:
        name = name_of(self.variable)
        return name in self.context.reach(f, held=self.held | {name})

    def only_varying_term(self, f: Node) -> Node | None:
        """The `exp(z)` of `1 + exp(z)`."""
        varying = [part for term in terms(f) if self.varies(part := term.tree())]
        return varying[0] if is_sum(f) and len(varying) == 1 else None

    def only_term_of_sum(self, f: Node) -> Node | None:
        """The `f(x[j])` of `Sum(f(x[i]), i)`, where the variable is `x[j]`."""
        written_out = (is_call(f, "dot") and unfolded(f, self.context)) or f
        series = Series.of(self.context.apart(written_out)) if is_call(written_out, "Sum") else None
        subscript = series and self.only_value_of(Name(series.index), series.body, series.span)
        return series.at(subscript) if series and subscript else None

    def split(self, f: Node) -> tuple[Node, Node]:
        """The constant factors of a formula, and the rest."""
        product = product_of(f)
        moving = [factor for factor in product.factors if self._moves(factor)]
        constant = product.having(factor for factor in product.factors if factor not in moving)
        if constant == Product() and not (len(moving) == 1 and moving[0].exponent == 1):
            return ONE, f
        return constant.tree(), Product(factors=tuple(moving)).tree()

    def _moves(self, factor: Factor) -> bool:
        return self.varies(factor.base) or self.varies(exponent_tree(factor.exponent))

    def of_linear(self, f: Node) -> Node | None:
        """The derivative of a formula that is plainly linear in the variable."""
        if not self.varies(f):
            return ZERO
        match f, self.variable:
            case Name(), Name() if f == self.variable:
                return ONE
            case Index(vector, mine), Index(base, theirs) if vector == base:
                return times(*(call("delta", *pair) for pair in zip(mine, theirs, strict=True)))
        if term := self.only_term_of_sum(f):
            return self.of_linear(term)
        if is_sum(f):
            slopes = [self.of_linear(term.tree()) for term in terms(f)]
            return None if None in slopes else plus(*filter(None, slopes))
        constant, rest = self.split(f)
        slope = self.of_linear(rest) if rest != f else None
        return slope and times(constant, slope)

    def is_variable(self, f: Node) -> bool:
        """Whether it is the variable itself, or any entry of the same vector."""
        return name_of(f) == name_of(self.variable)

    def chained(self, outer: Node, inner: Node) -> Node:
        """The chain rule, with a plain inner derivative in front: `a*exp(a*x)`, but `1/u*a`."""
        slope = self.of_linear(inner)
        is_plain = slope and not any(isinstance(part, Index) for part in slope.walk())
        leads = is_plain and not (isinstance(outer, Binary) and outer.operator == "/")
        return times(self(inner), outer) if leads else times(outer, self(inner))

    def only_value_of(self, index: Node, body: Node, span: Range | None) -> Node | None:
        """`j`, where the variable is `x[j]` and the body holds `x` as `x[index]` alone."""
        if not isinstance(self.variable, Index):
            return None
        uses = list(self._uses(body))
        spans = shape(self.variable.base, self.context)
        for position, subscript in enumerate(self.variable.indices):
            if spans[position] == span and all(
                isinstance(use, Index)
                and self.is_variable(use)
                and use.indices[position : position + 1] == (index,)
                for use in uses
            ):
                return subscript
        return None

    def _uses(self, node: Node) -> Iterator[Node]:
        """The names, entries and defined functions in a formula that depend on the variable."""
        if not name_of(node) and not is_call(node, *self.context.given.definitions):
            for part in node.children():
                yield from self._uses(part)
        elif self.varies(node):
            yield node


class Turn(IntEnum):
    """Where several rules fit, the one whose turn comes first is used."""

    OBVIOUS = 0
    ARRAYS = 1  # in matrix notation only
    KNOWN_RESULT = 2
    INTERMEDIATE = 3  # not in matrix notation
    ARRAY_DEFINITION = 4  # in matrix notation only
    DEFINITION = 5
    SPECIAL_CASE = 6
    GENERAL = 7
    LAST_RESORT = 8


class Rule(ABC):
    name: str
    turn = Turn.GENERAL
    in_passing = False  # if so, the line goes on to the next rule, and is named after that one

    def __init_subclass__(cls) -> None:
        RULES.append(cls())
        RULES.sort(key=lambda rule: rule.turn)

    @abstractmethod
    def apply(self, f: Node, d: Differential) -> Node | Line | None:
        """The derivative of `f`, or None if the rule does not fit.

        Its reason is the rule's `name`, unless it comes as a `Line` with a reason of its own.
        """


def first_rule(f: Node, d: Differential) -> tuple[Rule, Line]:
    """The rule whose turn it is, and what it makes of the derivative of `f`."""
    left_out = [Turn.INTERMEDIATE] if d.in_matrices else [Turn.ARRAYS, Turn.ARRAY_DEFINITION]
    for rule in RULES:
        if rule.turn not in left_out and (found := rule.apply(f, d)):
            return rule, found if isinstance(found, Line) else Line(found, rule.name)
    raise FormulaError(f"No rule differentiates `{to_text(f)}` by `{to_text(d.variable)}`.")


class LinearRule(Rule):
    """(a x + b)' = a, and ∂x[i]/∂x[j] = δ(i, j)"""

    name = "slope of a linear function"
    turn = Turn.OBVIOUS

    def apply(self, f: Node, d: Differential) -> Node | Line | None:
        if not d.varies(f):
            return Line(ZERO, f"constant in {inline(d.variable)}")
        return d.of_linear(f)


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
        return d(term) if (term := d.only_varying_term(f)) else None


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

    def apply(self, f: Node, d: Differential) -> Line | None:
        factor = as_power(f)
        if factor is None or d.varies(exponent_tree(factor.exponent)):
            return None
        reason = "power rule" if d.is_variable(factor.base) else "power and chain rules"
        return Line(times(power_rule(factor), d(factor.base)), reason)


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
        series = Series.of(f)
        return series.sum_of(d(series.body)) if series and not d.varies(series.span) else None


class OneTermRule(Rule):
    """∂(Σ f(x[i]))/∂x[j] = ∂f(x[j])/∂x[j]

    A sum that is itself the question goes term by term, to show the Kronecker delta, unless its
    other terms may have kinks.
    """

    turn = Turn.SPECIAL_CASE

    def apply(self, f: Node, d: Differential) -> Line | None:
        if d.asked and not has_call(f, "Abs", "Max", "Min", "Piecewise"):
            return None
        term = d.only_term_of_sum(f)
        return Line(d(term), f"one term depends on {inline(d.variable)}") if term else None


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
        series = Series.of(f, ["Product"])
        return times(f, series.sum_of(over(d(series.body), series.body))) if series else None


class LeibnizRule(Rule):
    """(∫ f from a to b)' = ∫ f' + f(b) b' - f(a) a'"""

    def apply(self, f: Node, d: Differential) -> Line | None:
        if not (integral := Series.of(f, ["Integral"])):
            return None
        (body, span), is_dummy = f.children(), Name(integral.index) == d.variable
        lower, upper = (times(integral.at(end), d(end)) for end in integral.span.children())
        inside = [] if is_dummy else [call("Integral", d(body), span)]
        moves = inside and d.varies(body)
        reason = "Leibniz's rule" if moves else "fundamental theorem of calculus"
        return Line(minus(plus(*inside, upper), lower), reason)
