"""Opening a definition, the author's or a built-in one, by one level."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, partial

from ..engine.functions import Action, Function
from ..formula.builtins import OF_NUMBERS, form_of, tree_of
from ..formula.given import parameters
from ..formula.shapes import VECTOR_KINDS
from ..formula.tree import Binary, Call, Index, Name, Negation, Node, Number, Range, Tuple, number
from .algebra import as_exponent
from .context import Context, declared_range, explicit
from .trees import (
    ONE,
    ZERO,
    bound_name,
    compared,
    has_call,
    is_call,
    minus,
    name_of,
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
        case Call("Expectation", (body, Name(index), P)):

            def weighted(at: Node) -> Node:
                return times(entry(P, context, at), substitute(body, {index: at}))

            return _added_up(weighted, context, node, P)
        case Call() if context.built_in(node, Action.VECTORS_TO_NUMBER):
            return spelt_out(node, context)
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


def spelt_out(f: Node, context: Context) -> Node | None:
    """A built-in function, or an entry of one, as its record defines it."""
    whole, subscripts = (f.base, f.indices) if isinstance(f, Index) else (f, ())
    if not (function := context.built_in(whole)):
        return None
    arguments = tuple(whole.children())
    names, definition = form_of(function, len(arguments))

    def at(text: Node, *place: Node) -> Node:
        match text:
            case Name(name) if name in names:
                return entry(arguments[names.index(name)], context, *place)
            case Call("Sum", (summand,)):
                return _added_up(partial(at, summand), context, f, *arguments)
        return text.map(lambda part: at(part, *place))

    preferred = (at(tree_of(text), *subscripts) for text in function.worked_as)
    usable = (form for form in preferred if _logs_are_defined(form, context))
    return next(usable, None) or (definition and at(definition, *subscripts))


def _logs_are_defined(form: Node, context: Context) -> bool:
    """An outcome that a distribution rules out has no logarithm to differentiate."""
    arguments = (next(part.children()) for part in form.walk() if is_call(part, "log"))
    return all(context.inside(form).proves(compared(u, ">", ZERO)) for u in arguments)


def at_argument(function: Function, text: str, argument: Node) -> Node:
    """A text of the record of a function of one number, such as its derivative."""
    [name], _ = form_of(function, 1)
    return substitute(tree_of(text), {name: argument})


def _added_up(term: Callable[[Node], Node], context: Context, whole: Node, *vectors: Node) -> Node:
    span, *inner = shape(vectors[0], context)
    if inner:
        other = Name(context.new_index(span))

        def row(index: Node) -> Node:
            return context.summed(lambda j: term(Tuple((index, j))), inner[0], whole, other)

        return context.summed(row, span, whole)
    # The denominator of an entry stays one sum, so that it can be recognised afterwards.
    is_listed = not isinstance(whole, Index) and any(is_written_out(v, context) for v in vectors)
    if is_listed and (few := positions(span)):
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
    return isinstance(vector, Tuple) or bool(context.built_in(vector, Action.DISTRIBUTION))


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
        case Call(), (outcome,) if context.built_in(vector, Action.DISTRIBUTION):
            match spelt_out(vector, context), outcome:
                case Tuple(items), Number():
                    return items[int(outcome.value)]
                case Tuple((failure, success)), _:
                    return plus(times(outcome, success), times(minus(ONE, outcome), failure))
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
