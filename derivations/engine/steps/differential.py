"""The `d` that the rules are written with: `d(f*g) = d(f)*g + f*d(g)`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..syntax.operators import name_of
from ..syntax.tree import Binary, Index, Name, Node, Range
from .algebra import Factor, Product, exponent_tree, product_of, terms
from .context import Context, shape
from .definitions import unfolded
from .trees import ONE, ZERO, Series, call, is_call, is_sum, plus, times


@dataclass(frozen=True)
class Differential:
    """Differentiation by one variable, at one spot of a line."""

    variable: Node
    context: Context
    asked: bool = False  # whether this is the derivative that the question asks for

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
        return name in self.context.reach(f, held=frozenset([name]))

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
