"""The rules for named quantities and for functions, whose records hold their derivatives.

Those for a function made of pieces ignore its kinks: the working is checked for them afterwards.
"""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction

from ..engine.functions import FUNCTIONS, Function
from ..formula.operators import free_names, name_of
from ..formula.tree import Binary, Call, Index, Name, Negation, Node, Number, Tuple
from .algebra import (
    ONE,
    ZERO,
    Factor,
    added,
    call,
    compared,
    exponent_tree,
    is_call,
    minus,
    over,
    plus,
    power,
    product_of,
    replaced,
    times,
)
from .arithmetic_rules import as_power, power_rule
from .context import Context, contractions, shape
from .definitions import (
    ANY_INDEX,
    at_argument,
    definition_of,
    definition_reason,
    entry,
    recognised,
    spelt_out,
    title,
    unfolded,
)
from .differential import Differential, Rule, Turn
from .style import inline, tidy

OTHERWISE = Name("otherwise")


class DefinitionRule(Rule):
    """A name is replaced by what it stands for, or by its slope if that is plain to see."""

    turn = Turn.DEFINITION

    def apply(self, f: Node, d: Differential) -> Node | None:
        body = unfolded(f, d.context)
        return body and ((None if d.asked else d.of_linear(body)) or d.pending(body))

    def reason(self, f: Node, d: Differential) -> str:
        return definition_reason(f, d.context.given)


class ChainRule(Rule):
    """∂L/∂x = ∂L/∂u · ∂u/∂x, where x reaches L only through u"""

    turn = Turn.INTERMEDIATE

    def apply(self, f: Node, d: Differential) -> Node | None:
        links = _intermediates(f, d) if d.asked or (name_of(f) and unfolded(f, d.context)) else []
        pairs = zip([f, *links], [*links, d.variable], strict=True)
        return times(*(d.by(lower).pending(upper) for upper, lower in pairs)) if links else None

    def reason(self, f: Node, d: Differential) -> str:
        return f"chain rule through {', '.join(map(inline, _intermediates(f, d)))}"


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


def _candidates(f: Node) -> list[tuple[Node, Node]]:
    """Each value that `Abs`, `Max` or `Min` may take, with the condition for it, ties aside."""
    match f:
        case Call("Abs", (u,)):
            return [(u, compared(u, ">", ZERO)), (Negation(u), compared(u, "<", ZERO))]
        case Call("Max" | "Min" as function, (first, *others)):
            second = others[0] if len(others) == 1 else call(function, *others)
            wins, loses = (">", "<") if function == "Max" else ("<", ">")
            if not any(isinstance(part, Name) for part in first.walk()):
                first, second = second, first
            return [
                (first, compared(first, wins, second)),
                (second, compared(first, loses, second)),
            ]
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


class ExtremeRule(Rule):
    """max(f, g)' is f' where f > g and g' where f < g; likewise min"""

    name = "piece by piece"

    def apply(self, f: Node, d: Differential) -> Node | None:
        if not is_call(f, "Max", "Min"):
            return None
        (first, condition), (second, _) = _candidates(f)
        return call("Piecewise", Tuple((d(first), condition)), Tuple((d(second), OTHERWISE)))


class PiecewiseRule(Rule):
    """The derivative of each piece, where that piece applies"""

    name = "piece by piece"

    def apply(self, f: Node, d: Differential) -> Node | None:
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
            case Factor(Call("Abs", (u,)) as size, n):
                lowered = exponent_tree(added(n, Fraction(-2)))
                if _is_constant_and(lowered, ">=", ZERO, d):
                    return times(exponent_tree(n), u, power(size, lowered), d(u))
        return None


def _is_constant_and(n: Node, relation: str, bound: Node, d: Differential) -> bool:
    return not d.varies(n) and d.context.proves(compared(n, relation, bound))
