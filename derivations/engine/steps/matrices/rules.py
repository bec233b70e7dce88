"""The rules for matrix products and for functions of arrays.

Like the rules for numbers, which hold entry by entry, each says how a formula changes when its
parts do: `d(A @ B) = d(A) @ B + A @ d(B)`. Gradients and Jacobians are read off from that.
"""

from __future__ import annotations

from ...syntax.tree import Call, Index, Name, Negation, Node, Number, Transpose, Tuple
from ..algebra import Factor
from ..context import Context, definition_of, definition_reason, shape
from ..rules import Differential, LogarithmicDerivativeRule, Rule, Turn, as_power
from ..style import Line
from ..trees import (
    ONE,
    TWO,
    Series,
    call,
    compared,
    has_call,
    is_call,
    is_matrix_product,
    minus,
    over,
    plus,
    times,
)
from .arrangement import arranged
from .arrays import by_record, is_column, is_matrix, links_of, matmul, sizes
from .stacking import body_of, without_index

LINEARITY = "linearity"
HIGHEST_POWER_WRITTEN_OUT = 6


class MatrixProductRule(Rule):
    """(A B)' = A' B + A B'"""

    turn = Turn.ARRAYS

    def apply(self, f: Node, d: Differential) -> Line | None:
        if not is_matrix_product(f):
            return None
        links = links_of(f)
        moving = [n for n, link in enumerate(links) if d.varies(link)]
        parts = (matmul(*links[:n], d(links[n]), *links[n + 1 :]) for n in moving)
        return Line(plus(*parts), "product rule" if len(moving) > 1 else LINEARITY)


class LinearMapRule(Rule):
    """(tr A)' = tr A', and likewise a transpose, a diagonal, an entry and the sum of the entries"""

    name = LINEARITY
    turn = Turn.ARRAYS

    def apply(self, f: Node, d: Differential) -> Node | None:
        match f:
            case Call(name) if name in d.context.given.definitions:
                return None
            case Index(base, subscripts) if not is_call(base, "Bernoulli"):
                return Index(d(base), subscripts)
            case Transpose() | Tuple() | Call("Sum" | "trace" | "diag", (_,)):
                return f.map(d)
        return None


class MatrixNotationRule(Rule):
    """Σ y[i] log p[i] = yᵀ log p, unless a vector would have to be repeated for each term"""

    name = "write the sum without subscripts"
    turn = Turn.ARRAYS

    def apply(self, f: Node, d: Differential) -> Node | None:
        series = Series.of(f)
        whole = series and without_index(series, d.context)
        return d.pending(whole) if whole and not has_call(whole, "ones") else None


class NormRule(Rule):
    """(‖u‖²)' = 2 uᵀu', ‖u‖' = uᵀu'/‖u‖, and ‖u‖₁' = sign(u)ᵀu'

    Where the question asks for the derivative of a squared norm, it is derived and not quoted.
    """

    turn = Turn.ARRAYS

    def apply(self, f: Node, d: Differential) -> Line | None:
        norm, exponent = as_power(f) or Factor(f)
        if not is_call(norm, "norm") or not d.context.built_in(norm):
            return None
        u, *order = norm.children()
        if order == [ONE] and exponent == 1:
            return Line(call("Sum", times(call("sign", u), d(u))), "derivative of the 1-norm")
        if order not in ([], [TWO]) or exponent not in (1, 2):
            return None
        if exponent == 1:
            return Line(over(self._inner(u, d(u), d), norm), "derivative of the norm")
        if d.asked and is_column(u, d.context) and shape(d.variable, d.context):
            return Line(d.pending(self._inner(u, u, d)), definition_reason(norm, d.context.given))
        rule = "derivative of" if d.is_variable(u) else "chain rule for"
        return Line(times(TWO, self._inner(u, d(u), d)), f"{rule} a squared norm")

    def _inner(self, u: Node, v: Node, d: Differential) -> Node:
        return matmul(Transpose(u), v) if is_column(u, d.context) else call("Sum", times(u, v))


class DeterminantRule(Rule):
    """(det A)' = det A tr(A⁻¹ A'), where A has an inverse"""

    name = "Jacobi's formula"
    turn = Turn.ARRAYS

    def apply(self, f: Node, d: Differential) -> Node | None:
        match f:
            case Call("det", (A,)) if d.context.built_in(f):
                return times(f, call("trace", matmul(call("inv", A), d(A))))
        return None


class InverseRule(Rule):
    """(A⁻¹)' = -A⁻¹ A' A⁻¹"""

    name = "derivative of the inverse"
    turn = Turn.ARRAYS

    def apply(self, f: Node, d: Differential) -> Node | None:
        match f:
            case Call("inv", (A,)) if d.context.built_in(f):
                return Negation(matmul(f, d(A), f))
        return None


class MatrixPowerRule(Rule):
    """A³ = A A A"""

    name = "write out the power"
    turn = Turn.ARRAYS

    def apply(self, f: Node, d: Differential) -> Node | None:
        match f:
            case Call("matrix_power", (A, Number() as k)) if d.context.built_in(f):
                if 0 < k.value <= HIGHEST_POWER_WRITTEN_OUT:
                    return d.pending(matmul(*[A] * int(k.value)))
        return None


class SoftmaxJacobianRule(Rule):
    """p' = (diag(p) - p pᵀ) u' for p = softmax(u), and the same in each row of a matrix"""

    name = "Jacobian of the softmax"
    turn = Turn.ARRAYS

    def apply(self, f: Node, d: Differential) -> Node | Line | None:
        if not (softmax := softmax_behind(f, d.context)):
            return None
        [u] = softmax.children()
        if is_matrix(u, d.context):
            return times(f, _centred(d(u), f, d.context))
        if d.asked and u == d.variable and (body := by_record(softmax, d.context)):
            return Line(d.pending(body), definition_reason(softmax, d.context.given))
        return matmul(minus(call("diag", f), matmul(f, Transpose(f))), d(u))


class LogSoftmaxRule(Rule):
    """(log P)' = U' - (P ⊙ U') 1 1ᵀ for the softmax P of each row of U"""

    name = "derivative of the log-softmax"
    turn = Turn.ARRAYS

    def apply(self, f: Node, d: Differential) -> Node | None:
        match f:
            case Call("log", (P,)) if d.context.built_in(f) and is_matrix(P, d.context):
                if softmax := softmax_behind(P, d.context):
                    return _centred(d(*softmax.children()), P, d.context)
        return None


def softmax_behind(f: Node, context: Context) -> Node | None:
    softmax = definition_of(f, context) or f
    return softmax if is_call(softmax, "softmax") and context.built_in(softmax) else None


def _centred(rows: Node, weights: Node, context: Context) -> Node:
    """Each row less its weighted mean."""
    width = sizes(weights, context)[1] or ONE
    return minus(rows, matmul(times(weights, rows), call("ones", width, width)))


class ProductOfEntriesRule(Rule):
    """(Π u)' = Π u · Σ u'/u"""

    name = LogarithmicDerivativeRule.name
    turn = Turn.ARRAYS

    def apply(self, f: Node, d: Differential) -> Node | None:
        match f:
            case Call("Product", (u,)):
                return times(f, call("Sum", over(d(u), u)))
        return None


class LargestEntryRule(Rule):
    """(max u)' = u'[argmax u], away from a tie"""

    name = "only the extreme entry counts"
    turn = Turn.ARRAYS

    def apply(self, f: Node, d: Differential) -> Node | None:
        match f:
            case Call("Max" | "Min" as function, (u,)) if is_column(u, d.context):
                return Index(d(u), (call(f"arg{function.lower()}", u),))
        return None


class EntrywiseKinkRule(Rule):
    """|u|' = sign(u) u' and max(u, v)' = [u > v] u' + [u < v] v', away from the kinks"""

    turn = Turn.ARRAYS

    def apply(self, f: Node, d: Differential) -> Line | None:
        match f:
            case Call(name) if name in d.context.given.definitions:
                return None
            case Call("Abs", (u,)):
                return Line(times(call("sign", u), d(u)), "derivative of the absolute value")
            case Call("Max" | "Min" as function, (first, *others)) if others:
                second = others[0] if len(others) == 1 else call(function, *others)
                relation = ">" if function == "Max" else "<"
                pieces = (
                    times(call("indicator", compared(u, relation, v)), d(u))
                    for u, v in ((first, second), (second, first))
                )
                return Line(plus(*pieces), "piece by piece")
        return None


class ArrayDefinitionRule(Rule):
    """`mean(u)`, `H(p, q)` or a vector that is defined by its entries, in matrix notation"""

    turn = Turn.ARRAY_DEFINITION

    def apply(self, f: Node, d: Differential) -> Line | None:
        is_array = isinstance(f, Name) and shape(f, d.context)
        if body := body_of(f, d.context) if is_array else by_record(f, d.context):
            reason = definition_reason(f, d.context.given)
            return Line(d.pending(arranged(body, d.context)), reason)
        return None
