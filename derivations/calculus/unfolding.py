"""Opening a definition, the author's or a built-in one, by one level."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache

from ..formula.builtins import OF_NUMBERS
from ..formula.given import parameters
from ..formula.meaning import VECTOR_KINDS
from ..formula.tree import Binary, Call, Index, Name, Negation, Node, Number, Range, Tuple, number
from .algebra import as_exponent, product_of
from .context import Context, declared_range, explicit
from .trees import (
    ONE,
    ZERO,
    bound_name,
    call,
    compared,
    has_call,
    is_call,
    minus,
    name_of,
    over,
    plus,
    subscripted,
    substitute,
    times,
)

MAX_TERMS_WRITTEN_OUT = 12


@lru_cache(maxsize=20_000)
def definition_of(node: Node, context: Context) -> Node | None:
    """The body of the author's definition of `L`, `f(x)` or `phat[i]`, its arguments put in."""
    match node:
        case Name(name):
            arguments: tuple[Node, ...] = ()
        case Call(name, arguments) | Index(Name(name), arguments):
            pass
        case _:
            return None
    definition = context.given.definitions.get(name)
    if definition is None or len(names := parameters(definition)) > len(arguments):
        return None
    body = explicit(definition.body, context.given)
    body = substitute(body, dict(zip(names, arguments, strict=False)))
    return entry(body, context, *arguments[len(names) :])


def unfolded(node: Node, context: Context) -> Node | None:
    if body := definition_of(node, context):
        return body
    match node:
        case Call("dot", (w, h)):
            return _over_entries(times, context, w, h)
        case Call("H", (P, *others)):
            summand = _over_entries(_weighted_log, context, P, others[0] if others else P)
            return Negation(summand)
        case Call("KL", (P, Q)):
            return _divergence(P, Q, context)
        case Call("Expectation", (body, Name(index), P)):

            def weighted(at: Node) -> Node:
                return times(entry(P, context, at), substitute(body, {index: at}))

            return _added_up(weighted, context, node, P)
        case Index(base, indices) if (opened := entry(base, context, *indices)) != node:
            return opened
    return evaluated(node, context)


def evaluated(node: Node, context: Context) -> Node | None:
    """`3^2` for `Subs(t^2, t, 3)`. The value also goes into the definitions that use `t`."""
    if not isinstance(node, Call) or node.function != "Subs" or not (name := bound_name(node)):
        return None
    body, _, point = node.arguments

    def opened(part: Node) -> Node:
        is_opened = part != Name(name) and name in context.reach(part, held=frozenset([name]))
        inside = part.map(opened) if is_opened else part
        definition = is_opened and name_of(part) != name and definition_of(inside, context)
        return opened(definition) if definition else inside

    return None if has_call(body, "Derivative") else substitute(opened(body), {name: point})


def logistic(z: Node) -> Node:
    return over(ONE, plus(ONE, call("exp", Negation(z))))


def spelt_out(f: Node, context: Context) -> Node | None:
    """The sigmoid, tanh or softmax in terms of exponentials."""
    match f:
        case Call("sigma", (z,)):
            return logistic(z)
        case Call("tanh", (z,)):
            rising, falling = call("exp", z), call("exp", (-product_of(z)).tree())
            return over(minus(rising, falling), plus(rising, falling))
        case Index(Call("softmax", (z,)), (i,)):

            def weight(index: Node) -> Node:
                return call("exp", entry(z, context, index))

            return over(weight(i), context.summed(weight, shape(z, context)[0], f))
    return None


def _weighted_log(weight: Node, probability: Node) -> Node:
    return times(weight, call("log", probability))


def _divergence(P: Node, Q: Node, context: Context) -> Node:
    ratios = _over_entries(lambda p, q: _weighted_log(p, over(p, q)), context, P, Q)
    logs = [part for part in ratios.walk() if isinstance(part, Call) and part.function == "log"]
    if all(context.inside(ratios).proves(compared(log.arguments[0], ">", ZERO)) for log in logs):
        return ratios
    # An outcome that P rules out has no ratio to differentiate.
    return minus(call("H", P, Q), call("H", P))


def _over_entries(summand: Callable[..., Node], context: Context, *vectors: Node) -> Node:
    def term(index: Node) -> Node:
        return summand(*(entry(vector, context, index) for vector in vectors))

    return _added_up(term, context, Tuple(vectors), *vectors)


def _added_up(term: Callable[[Node], Node], context: Context, whole: Node, *vectors: Node) -> Node:
    span, *inner = shape(vectors[0], context)
    if inner:
        other = Name(context.new_index(span))

        def row(index: Node) -> Node:
            return context.summed(lambda j: term(Tuple((index, j))), inner[0], whole, other)

        return context.summed(row, span, whole)
    if any(is_written_out(vector, context) for vector in vectors) and (few := positions(span)):
        return plus(*map(term, few))
    return context.summed(term, span, whole)


def positions(span: Range) -> list[Node]:
    """The numbers in a range, if they are few enough to write out."""
    first, last = as_exponent(span.first), as_exponent(span.last)
    if isinstance(first, Fraction) and isinstance(last, Fraction):
        numbers = range(int(first), int(last) + 1)
        return list(map(number, numbers)) if len(numbers) <= MAX_TERMS_WRITTEN_OUT else []
    return []


def is_written_out(vector: Node, context: Context) -> bool:
    if body := definition_of(vector, context):
        return is_written_out(body, context)
    if isinstance(vector, Binary | Negation):
        return any(is_written_out(part, context) for part in vector.children())
    return isinstance(vector, Tuple) or is_call(vector, "Bernoulli")


def _is_entrywise(node: Node) -> bool:
    return isinstance(node, Binary | Negation) or is_call(node, *OF_NUMBERS)


def entry(vector: Node, context: Context, *subscripts: Node) -> Node:
    """`z[i]/T` for the entry i of `z/T`. A number is its own entry."""
    if not subscripts or not shape(vector, context):
        return vector
    if _is_entrywise(vector):
        return vector.map(lambda part: entry(part, context, *subscripts))
    match vector, subscripts:
        case _, (Tuple(several),):
            return entry(vector, context, *several)
        case Call("Bernoulli", (p,)), (outcome,):
            if isinstance(outcome, Number):
                return p if outcome.value else minus(ONE, p)
            return plus(times(outcome, p), times(minus(ONE, outcome), minus(ONE, p)))
        case Tuple(items), (Number() as position, *rest):
            return entry(items[int(position.value) - 1], context, *rest)
        case Call(), _ if body := definition_of(vector, context):
            return entry(body, context, *subscripts)
    return subscripted(vector, *subscripts)


@lru_cache(maxsize=20_000)
def shape(node: Node, context: Context) -> tuple[Range, ...]:
    """The range of each subscript that a formula takes: none if it is a number."""
    given = context.given
    match node:
        case Name(name) if name in given.definitions and (
            isinstance(target := given.definitions[name].target, Index)
        ):
            # An index with no declared range allows any subscript.
            return tuple(declared_range(i, given) or Range(i, i) for i in target.indices)
        case Name() | Call() if body := definition_of(node, context):
            return shape(body, context)
        case Name(name):
            kinds = (
                kind for kind in given.memberships.get(name, ()) if is_call(kind, *VECTOR_KINDS)
            )
            return tuple(Range(ONE, size) for size in next(kinds, ONE).children())
        case Index(base, indices):
            return shape(base, context)[len(indices) :]
        case Tuple(items):
            return Range(ONE, number(len(items))), *shape(items[0], context)
        case Call("Bernoulli"):
            return (Range(ZERO, ONE),)
    if _is_entrywise(node) or is_call(node, "softmax"):
        return max((shape(part, context) for part in node.children()), key=len)
    return ()
