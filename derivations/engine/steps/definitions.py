"""Opening a definition, the author's or a record's, and seeing one that is spelt out."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, partial

from ..functions import FUNCTIONS, Action, Function
from ..semantics.builtins import form_of, tree_of
from ..semantics.given import Given, parameters
from ..semantics.instances import MAX_TERMS_WRITTEN_OUT
from ..syntax.operators import bound_names, free_names, name_of, subscripted, substitute
from ..syntax.tree import Binary, Call, Index, Name, Negation, Node, Number, Range, Tuple, number
from .algebra import Factor, Product, as_exponent, key, negated, product_of, terms
from .context import Context, explicit, shape
from .style import DEFINITION, inline
from .trees import ONE, ZERO, Series, call, compared, has_call, is_call, minus, plus, times

SUBSTITUTION = "substitute the value"
ANY_INDEX = Name("'k")  # no author can write this name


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
    if not is_call(node, "Subs") or not bound_names(node):
        return None
    [name], (body, _, point) = bound_names(node), node.children()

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


def _added_up(term: Callable[..., Node], context: Context, whole: Node, *vectors: Node) -> Node:
    spans = shape(vectors[0], context)
    # The denominator of an entry stays one sum, so that it can be recognised afterwards.
    is_listed = not isinstance(whole, Index) and any(is_written_out(v, context) for v in vectors)
    if is_listed and len(spans) == 1 and spans[0] and (few := positions(spans[0])):
        return plus(*map(term, few))
    return context.summed(term, spans, whole)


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


def entry(vector: Node, context: Context, *subscripts: Node) -> Node:
    """`z[i]/T` for the entry i of `z/T`. A number is its own entry."""
    if not subscripts or not shape(vector, context):
        return vector
    if isinstance(vector, Binary | Negation) or context.built_in(vector, Action.ENTRYWISE):
        return vector.map(lambda part: entry(part, context, *subscripts))
    match vector, subscripts:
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


def title(function: Function) -> str:
    sign = function.sign
    return function.title or (f"${sign.latex}$" if sign else inline(Name(function.name)))


def definition_reason(quantity: Node, given: Given) -> str:
    first = next(part for part in quantity.walk() if isinstance(part, Call) or name_of(part))
    name = first.function if isinstance(first, Call) else name_of(quantity)
    if name in given.definitions:
        return DEFINITION + inline(Name(name))
    function = FUNCTIONS.get(name)
    is_opened = function and (first is quantity or function.title or function.sign)
    if function and is_opened and not function.is_primitive:
        return DEFINITION + title(function)
    others = {"Subs": SUBSTITUTION, "Expectation": DEFINITION + "the expectation"}
    return others.get(name, "entry by entry")


def with_built_ins(product: Product, context: Context) -> Product:
    return _with_softmaxes(_with_sigmoids(product, context), context)


def recognised(node: Node, context: Context) -> Node:
    return with_built_ins(product_of(node), context).tree()


def _with_sigmoids(product: Product, context: Context) -> Product:
    """`sigma(z)*(1 - sigma(z))` for `exp(-z)/(1 + exp(-z))^2`."""
    for position, factor in enumerate(product.factors):
        exponential = _beside_one(factor.base)
        if exponential and factor.is_whole and factor.is_below and sigma_is_usual(context):
            inside = (term for f in product.factors if f.is_bracket for term in terms(f.base))
            if any(term.power_of(exponential) for term in inside):
                continue  # the exponential would stay in the bracket, beside the sigmoid
            [argument] = exponential.children()
            falls = terms(argument)[0].coefficient < 0
            sigmoid = call("sigma", negated(argument) if falls else argument)
            complement = minus(ONE, sigmoid)
            paired = min(max(product.power_of(exponential), Fraction()), -factor.power)
            alone = -factor.power - paired
            powers = (alone, paired) if falls else (paired, alone)
            folded = Product(factors=(Factor(sigmoid, powers[0]), Factor(complement, powers[1])))
            rest = product.spliced(position, folded).divided(Factor(exponential, paired))
            return _with_sigmoids(rest, context)
    return product


def _beside_one(node: Node) -> Node | None:
    """The `exp(u)` of `1 + exp(u)`."""
    match [term for term in terms(node) if term != Product()], len(terms(node)):
        case [Product(1, (Factor(Call("exp") as exponential, 1),))], 2:
            return exponential
    return None


def sigma_is_usual(context: Context) -> bool:
    if "sigma" not in context.given.definitions:
        return True
    [name], usual = form_of(FUNCTIONS["sigma"], 1)
    same = compared(call("sigma", Name(name)), "=", usual or ONE)
    return context.proves(substitute(same, {name: Name("'z")}))


def _with_softmaxes(product: Product, context: Context) -> Product:
    """`softmax(z)[i]` for `exp(z[i])/Sum(exp(z[k]), k)`."""
    if "softmax" in context.given.definitions:
        return product
    for below in product.factors:
        logits = _logits(below.base, context) if below.is_whole and below.is_below else None
        for position, above in enumerate(product.factors if logits else ()):
            if logits and above.is_whole and not above.is_below:
                for subscript in subscripts_in(above.base):
                    if key(above.base) == key(call("exp", entry(logits, context, subscript))):
                        share = Factor(Index(call("softmax", logits), (subscript,)))
                        folded = product.spliced(position, Product(factors=(share, above)))
                        rest = folded.divided(Factor(above.base), Factor(below.base, Fraction(-1)))
                        return _with_softmaxes(rest, context)
    return product


def _logits(node: Node, context: Context) -> Node | None:
    """The `z/T` of `Sum(exp(z[k]/T), k)`."""
    match Series.of(node):
        case Series(Call("exp", (logit,)), index, span):
            vector = _without_subscript(logit, Name(index))
            if index not in free_names(vector) and shape(vector, context) == (span,):
                same = substitute(entry(vector, context, ANY_INDEX), {ANY_INDEX.name: Name(index)})
                return vector if same == logit else None
    return None


def _without_subscript(node: Node, index: Node) -> Node:
    if isinstance(node, Index) and node.indices[-1] == index:
        return Index(node.base, node.indices[:-1]) if node.indices[:-1] else node.base
    return node.map(lambda part: _without_subscript(part, index))


def subscripts_in(node: Node) -> list[Node]:
    entries = (part for part in node.walk() if isinstance(part, Index))
    subscripts = dict.fromkeys(index for part in entries for index in part.indices)
    return [index for index in subscripts if free_names(index) <= free_names(node)]
