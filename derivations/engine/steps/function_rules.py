"""The rules for named quantities and for functions, whose records hold their derivatives.

Those for a function made of pieces ignore its kinks: the working is checked for them afterwards.
"""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction

from ..functions import Function
from ..printing import to_latex
from ..semantics.builtins import tree_of
from ..semantics.shapes import is_unspecified
from ..syntax.errors import FormulaError
from ..syntax.operators import free_names, name_of
from ..syntax.tree import Binary, Call, Index, Name, Negation, Node, Number, Tuple
from .algebra import Factor, added, exponent_tree, product_of
from .context import (
    ANY_INDEX,
    Context,
    at_argument,
    contractions,
    definition_of,
    definition_reason,
    entry,
    recognised,
    shape,
    spelt_out,
    title,
    unfolded,
)
from .rules import Differential, Rule, Turn, as_power, power_rule
from .style import Line, inline, tidy
from .trees import ONE, ZERO, call, compared, is_call, minus, over, plus, power, replaced, times


class DefinitionRule(Rule):
    """A name is replaced by what it stands for, or by its slope if that is plain to see."""

    turn = Turn.DEFINITION

    def apply(self, f: Node, d: Differential) -> Line | None:
        if not (body := unfolded(f, d.context)):
            return None
        slope = None if d.asked else d.of_linear(body)
        return Line(slope or d.pending(body), definition_reason(f, d.context.given))


class ChainRule(Rule):
    """∂L/∂x = ∂L/∂u · ∂u/∂x, where x reaches L only through u"""

    turn = Turn.INTERMEDIATE

    def apply(self, f: Node, d: Differential) -> Line | None:
        links = _intermediates(f, d) if d.asked or (name_of(f) and unfolded(f, d.context)) else []
        if not links:
            return None
        pairs = zip([f, *links], [*links, d.variable], strict=True)
        slopes = (d.by(lower).pending(upper) for upper, lower in pairs)
        return Line(times(*slopes), f"chain rule through {', '.join(map(inline, links))}")


def _intermediates(f: Node, d: Differential) -> list[Node]:
    """The quantities that lie on every path from the variable to `f`, the outermost first."""
    context, variable = d.context, name_of(d.variable)
    on_the_way = context.reach(f, held=frozenset([variable])) - {variable, name_of(f)}
    gates = [
        Name(name)
        for name in context.given.definitions
        if name in on_the_way and variable not in context.reach(f, frozenset([name, variable]))
    ]
    for gate in sorted(gates, key=lambda gate: len(context.reach(gate))):
        if link := _entry_that_moves(gate, d) if shape(gate, context) else gate:
            return [*_intermediates(f, d.by(link)), link]
    return []


def _entry_that_moves(vector: Name, d: Differential) -> Node | None:
    """`z[i]`, if that is the only entry of `z` to depend on the variable `W[i, j]`."""
    context = d.context
    spans = shape(vector, context)
    body = definition_of(Index(vector, (ANY_INDEX,)), context) if len(spans) == 1 else None
    subscript = body and d.only_value_of(ANY_INDEX, context.apart(body), spans[0])
    return subscript and Index(vector, (subscript,))


class PrimitiveRule(Rule):
    """f(u)' = f'(u) u', for a function such as exp, and (log_b u)' = u'/(u log b)"""

    def apply(self, f: Node, d: Differential) -> Line | None:
        if not (function := d.context.built_in(f)) or not function.is_primitive:
            return None
        match f:
            case Call(_, (u,)) if function.derivative:
                outer = _derivative_at(function, u, d.context)
            case Call("log", (u, base)) if not d.varies(base):
                outer = over(ONE, times(u, call("log", base)))
            case _:
                return None
        rule = "derivative of" if d.is_variable(u) else "chain rule for"
        return Line(d.chained(outer, u), f"{rule} {title(function)}")


def _derivative_at(function: Function, u: Node, context: Context) -> Node:
    for part in tree_of(function.derivative).walk():
        if isinstance(part, Call) and part.function in context.given.definitions:
            raise FormulaError(
                f"The derivative of `{function.name}` needs the built-in `{part.function}`. "
                f"Give your own `{part.function}` another name."
            )
    return at_argument(function, function.derivative, u)


class UnspecifiedRule(Rule):
    """f(u)' = f'(u) u' for `f in functions`, and f'(u)' = f''(u) u' for any function"""

    turn = Turn.KNOWN_RESULT

    def apply(self, f: Node, d: Differential) -> Line | None:
        match f:
            case Call(name, (u,)) if f.primes or is_unspecified(name, d.context.given):
                function = d.context.built_in(call(f.unprimed, u))
                if function and function.derivative and f.primes == 1:
                    known = d.pending(_derivative_at(function, u, d.context))
                    return Line(known, f"derivative of {title(function)}")
                rule = "derivative of" if d.is_variable(u) else "chain rule for"
                sign = f"${to_latex(Name(f.unprimed))}{name.removeprefix(f.unprimed)}$"
                return Line(d.chained(call(f"{name}'", u), u), f"{rule} {sign}")
        return None


class IndicatorRule(Rule):
    """[u > v]' = 0, where u ≠ v"""

    name = "an indicator is constant between its jumps"

    def apply(self, f: Node, d: Differential) -> Node | None:
        return ZERO if is_call(f, "indicator") else None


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

    Where the question asks for the derivative of the sigmoid itself, or of another function that
    is made of exponentials, quoting it is no answer.
    """
    body = definition_of(f, d.context)
    if body is None:
        function = f.base if isinstance(f, Index) else f
        is_the_question = d.asked and all(map(d.is_variable, function.children()))
        record = d.context.built_in(function)
        return None if is_the_question and record and "exp(" in record.form else f
    return None if d.asked else recognised(body, d.context)


class QuotedRule(Rule):
    """σ(u)' = σ(u) (1 - σ(u)) u', and likewise for any function that is defined from others"""

    turn = Turn.KNOWN_RESULT

    def apply(self, f: Node, d: Differential) -> Line | None:
        seen = _seen_through(f, d)
        function = d.context.built_in(seen) if seen else None
        if not seen or not function or function.is_primitive or not function.derivative:
            return None
        [u] = seen.children()
        slope = replaced(_derivative_at(function, u, d.context), seen, f)
        return Line(d.chained(slope, u), f"derivative of {title(function)}")


class SoftmaxRule(Rule):
    """p[i]' = p[i] (u[i]' - Σ p[k] u[k]'), for p = softmax(u)"""

    name = "derivative of the softmax"
    turn = Turn.KNOWN_RESULT

    def apply(self, f: Node, d: Differential) -> Node | None:
        if not isinstance(f, Index):
            return None

        def share(index: Node) -> Node:
            return Index(f.base, (*f.indices[:-1], index))

        match _seen_through(share(ANY_INDEX), d):
            case Index(Call("softmax", (u,)) as softmax, (index,)) if index == ANY_INDEX:
                if not d.context.built_in(softmax) or ANY_INDEX.name in free_names(u):
                    return None
            case _:
                return None

        def slope(index: Node) -> Node:
            return d(entry(u, d.context, index))

        [span], i = shape(u, d.context), f.indices[-1]
        for j, rate in contractions(product_of(tidy(slope(ANY_INDEX))), ANY_INDEX.name, d.context):
            if d.context.range_of(j) == span:
                return times(f, minus(call("delta", i, j), share(j)), rate)
        mean = d.context.summed(lambda k: times(share(k), slope(k)), (span,), f, u)
        return times(f, minus(slope(i), mean))


class FromFirstPrinciples(Rule):
    """σ(z) = 1/(1 + exp(-z)), and likewise for any function whose derivative is not quoted"""

    turn = Turn.LAST_RESORT

    def apply(self, f: Node, d: Differential) -> Line | None:
        if not (body := spelt_out(f, d.context)):
            return None
        reason = "change of base" if is_call(f, "log") else definition_reason(f, d.context.given)
        return Line(d.pending(body), reason)


class WrittenOutVectorRule(Rule):
    """(f, g)[i]' = (f', g')[i]"""

    name = "entry by entry"

    def apply(self, f: Node, d: Differential) -> Node | None:
        def of_each(item: Node) -> Node:
            return item.map(of_each) if isinstance(item, Tuple) else d(item)

        if isinstance(f, Index) and isinstance(f.base, Tuple):
            return Index(of_each(f.base), f.indices)
        return None


def _candidates(f: Node) -> list[tuple[Node, Node]]:
    """Each value that `Abs`, `Max` or `Min` may take, with the condition for it, ties aside."""
    match f:
        case Call("Abs", (u,)):
            return [(u, compared(u, ">", ZERO)), (Negation(u), compared(u, "<", ZERO))]
        case Call("Max" | "Min" as function, (first, *others)):
            second = others[0] if len(others) == 1 else call(function, *others)
            relations = "><" if function == "Max" else "<>"
            if not any(isinstance(part, Name) for part in first.walk()):
                first, second = second, first
            ahead, behind = (compared(first, relation, second) for relation in relations)
            return [(first, ahead), (second, behind)]
    return []


class OnePieceRule(Rule):
    """max(f, g) = f where the domain has f > g; likewise min and |u|"""

    name = "only one piece applies here"
    turn = Turn.SPECIAL_CASE

    def apply(self, f: Node, d: Differential) -> Node | None:
        certain = (value for value, condition in _candidates(f) if d.context.proves(condition))
        return next(map(d, certain), None)


class AbsoluteValueRule(Rule):
    """|u|' = u/|u| · u', where u ≠ 0"""

    name = "derivative of the absolute value"

    def apply(self, f: Node, d: Differential) -> Node | None:
        match f:
            case Call("Abs", (u,)):
                return times(over(u, f), d(u))
        return None


class PiecewiseRule(Rule):
    """The derivative of each piece, where that piece applies; max and min have two pieces"""

    name = "piece by piece"

    def apply(self, f: Node, d: Differential) -> Node | None:
        if is_call(f, "Max", "Min"):
            first, (second, _) = _candidates(f)
            f = call("Piecewise", Tuple(first), Tuple((second, Name("otherwise"))))
        if not is_call(f, "Piecewise"):
            return None
        cases = (case.children() for case in f.children())
        return call("Piecewise", *(Tuple((d(value), condition)) for value, condition in cases))


class SmoothedKinkRule(Rule):
    """(max(0, u)ⁿ)' = n max(0, u)ⁿ⁻¹ u' for n > 1, and (|u|ⁿ)' = n u |u|ⁿ⁻² u' for n ≥ 2

    These hold at the kink too, where the chain rule would ask for a derivative that is not there.
    """

    name = "chain rule; the power smooths the kink"
    turn = Turn.SPECIAL_CASE

    def apply(self, f: Node, d: Differential) -> Node | None:
        match as_power(f):
            case Factor(Call("Max" | "Min", (a, b)), n) as factor if ZERO in (a, b):
                if _is_constant_and(exponent_tree(n), ">", ONE, d):
                    return times(power_rule(factor), d(b if a == ZERO else a))
            case Factor(Call("relu", (u,)) as ramp, n) as factor if d.context.built_in(ramp):
                if _is_constant_and(exponent_tree(n), ">", ONE, d):
                    return times(power_rule(factor), d(u))
            case Factor(Call("Abs", (u,)) as size, n):
                lowered = exponent_tree(added(n, Fraction(-2)))
                if _is_constant_and(lowered, ">=", ZERO, d):
                    return times(exponent_tree(n), u, power(size, lowered), d(u))
        return None


def _is_constant_and(n: Node, relation: str, bound: Node, d: Differential) -> bool:
    return not d.varies(n) and d.context.proves(compared(n, relation, bound))
