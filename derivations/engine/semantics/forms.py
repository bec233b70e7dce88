"""The built-ins that bind a name or hold a condition, and so read their own arguments."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from ..syntax.errors import FormulaError
from ..syntax.operators import GRADIENTS, OPTIMA, SIGNS_OF
from ..syntax.source import to_text
from ..syntax.tree import (
    Index,
    Logic,
    Name,
    Node,
    Number,
    Relation,
    Side,
    Tuple,
)
from . import matrices, terms
from .domain import range_of
from .scope import MAX_ORDER, PI_IS_CONSTANT, Scope, pointing_at
from .sequences import nudging
from .slopes import derivative
from .statements import all_of, indicator, truth
from .terms import ONE, PI, Head, Term, choice, delta, fresh, guard
from .vectors import (
    Span,
    Value,
    Vector,
    collapsed,
    described,
    entrywise,
    free_vector,
    put,
    shaped_like,
)


def _repeated(binder: str, scope: Scope, body: Node, *indices: Node) -> Value:
    """`Sum(z)`, `Sum(f, i)`, `Sum(f, (i, 1, K))`, and `Sum(f, j, i)` for `Sum(Sum(f, j), i)`."""
    head = Head[binder.upper()]
    if not indices:
        if not isinstance(vector := scope.value(body), Vector):
            raise FormulaError(f"Name the index too: `{binder}(f, i)`.")
        return vector.total(vector.entry, head=head)
    *inner, outer = indices
    name, span = _index_and_span(scope, outer)
    bound = fresh(name)
    scope.reading.bound_spans[bound] = span
    inside = scope.under(binder, name, bound)
    value = _repeated(binder, inside, body, *inner) if inner else inside.value(body)
    if isinstance(value, Term):
        return Term(head, (value, bound, *span))
    if head == Head.PRODUCT and len(value.spans) > 1:
        raise FormulaError("A `Product` takes no matrices: its sign would hide their order.")
    _require_steady(value, bound)

    def repeated(term: Term) -> Term:
        own = fresh(name)
        return Term(head, (terms.substitute(term, {bound.name: own}), own, *span))

    return entrywise(repeated, value)


def _require_steady(value: Value, *variables: Value) -> None:
    spans = value.spans if isinstance(value, Vector) else ()
    sizes = terms.add(*(end for span in spans for end in span or ()))
    if any(each.name in sizes.free for each in variables):
        raise FormulaError("The length of this vector must not depend on the variable.")


def _index_and_span(scope: Scope, index: Node) -> tuple[str, Span]:
    match index:
        case Tuple((Name(name), first, last)):
            return name, (scope.number(first), scope.number(last))
        case Name(name):
            if span := scope.declared_span(name):
                return name, span
            raise FormulaError(
                f"The index `{name}` has no range. Declare it in a given line, "
                f"`{name} in 1..K`, or write `({name}, 1, K)` here.",
                index.place,
            )
    raise FormulaError("An index is a name, as `i`, or a range, as `(i, 1, K)`.", index.place)


def _expectation(scope: Scope, body: Node, index: Node, distribution: Node) -> Term:
    name, weights = _name(index), scope.value(distribution)
    if not isinstance(weights, Vector) or len(weights.spans) != 1:
        raise FormulaError(
            "A distribution is a vector (`P in simplex(K)`) or `Bernoulli(p)`.", distribution.place
        )

    def weighted(outcome: Term) -> Term:
        if outcome.head == Head.VARIABLE and (span := weights.spans[0]):
            scope.reading.bound_spans[outcome] = span
        inside = scope.under("Expectation", name, outcome)
        return terms.mul(weights.entry(outcome), inside.number(body))

    return weights.total(weighted, index=name)


def _derivative(scope: Scope, body: Node, by: Node, *more: Node) -> Value:
    """`Derivative(f, x)`, `Derivative(f, x, 2)` or `Derivative(f, x, y)`."""
    variables = [by]
    for item in more:
        if not isinstance(item, Number):
            variables.append(item)
        elif item.value in range(1, MAX_ORDER + 1):
            variables += variables[-1:] * (int(item.value) - 1)
        else:
            raise FormulaError(f"An order is a whole number from 1 to {MAX_ORDER}.", item.place)
    return _differentiated(scope, body, variables, "Derivative")


def _differentiated(scope: Scope, body: Node, variables: list[Node], form: str) -> Value:
    """It has the subscripts of the body, then those of each variable."""
    if not variables:
        return collapsed(scope.value(body))
    *inner, by = variables
    inside, stand_in, value, target = nudging(scope, by) or _varying(scope, by)
    function = _differentiated(inside, body, inner, form)
    _require_steady(function, stand_in)

    # A derivative by a term is undefined where that term is.
    term = scope.value(by) if inside.marks != scope.marks else ONE
    needed = term.total(term.entry) if isinstance(term, Vector) else term

    def slope(of: Term, entry: Term) -> Term:
        return put(guard(derivative(of, entry), entry, needed), {stand_in.name: value})

    if isinstance(function, Term) or isinstance(target, Term):
        if form == "grad" and isinstance(function, Vector):
            raise _not_a_number(function, body, by)
        result = entrywise(slope, function, target)
        is_one_row = form == "jacobian" and isinstance(target, Vector) and len(target.spans) == 1
        return matrices.transposed(result) if is_one_row else result
    if form != "jacobian" and not (form == "hessian" and inner):
        raise _not_a_number(function, body, by)
    if len(function.spans) > 1 or len(target.spans) > 1:
        shapes = f"{described(function)} by {described(target)}"
        raise FormulaError(f"`{form}` would differentiate {shapes}. Give a matrix its subscripts.")
    return Vector(
        function.spans + target.spans,
        lambda i, j: slope(function.entry(i), target.entry(j)),
        function.written_out and target.written_out,
    )


def _varying(scope: Scope, by: Node) -> tuple[Scope, Value, Value, Value]:
    """A scope with a stand-in for the variable; the stand-in; its value; and `by` in that scope."""
    name = _name(by.base if isinstance(by, Index) else by)
    value = pointing_at(by, scope.named, name)
    if name == "pi" and value == PI:
        raise FormulaError(PI_IS_CONSTANT, by.place)
    stand_in = scope.stand_in(name, value)
    inside = scope.under("Derivative", name, stand_in)
    return inside, stand_in, value, inside.value(by)


def _present(scope: Scope, name: str) -> Value:
    """What a name is before a binder takes it over. It may take that of a sequence."""
    return ONE if name in scope.given.sequences and not scope.binds(name) else scope.named(name)


def _not_a_number(function: Vector, body: Node, by: Node) -> FormulaError:
    return FormulaError(
        f"This differentiates {described(function)}, but a gradient is that of a number. "
        f"Write `jacobian(f, {to_text(by)})` for a vector `f`, or `hessian(f, {to_text(by)})` "
        "for second derivatives.",
        body.place,
    )


def _gradient(form: str, scope: Scope, body: Node, by: Node) -> Value:
    return _differentiated(scope, body, [by, by] if form == "hessian" else [by], form)


def _optimum(form: str, scope: Scope, body: Node, over: Node | None = None) -> Value:
    """`argmin(f, x)` and `minimum(f, x)` over the declared range of `x`, and `argmin(z)`."""
    is_place = form.startswith("arg")
    signed = terms.negative if "max" in form else terms.add
    if over is None and is_place:
        negated = entrywise(signed, scope.value(body))
        return matrices.place_of_greatest(entrywise(terms.negative, negated))
    if not isinstance(over, Name):
        raise FormulaError(
            f"`{form}(f, x)` runs over the variable `x`. Of two numbers, or of the entries of a "
            f"vector, write `{form.removeprefix('arg')[:3].title()}`."
        )
    bound, present = fresh(over.name), _present(scope, over.name)
    spans = present.spans if isinstance(present, Vector) else ()
    if any(span is None or span[0] != ONE for span in spans):
        raise FormulaError(f"Declare the vector: `{over.name} in reals(K)`.", over.place)
    unknown = free_vector(bound.name, spans) if spans else bound
    inside = scope.under(form, over.name, unknown)
    objective = signed(inside.number(body))
    kind, tests = ("", []) if over.name in scope.local else range_of(over.name, inside)
    if tests:
        objective = choice(all_of(tests), objective, terms.INFINITY)
    parts = (objective, bound, *(span[1] for span in spans if span))
    if not is_place:
        return signed(Term(Head.MINIMUM, parts, kind))
    return Vector(spans, lambda *place: Term(Head.MINIMISER, (*parts, *place), kind)).row()


def _subs(scope: Scope, body: Node, old: Node, new: Node) -> Value:
    if nudged := nudging(scope, old):
        return _subs_term(scope, body, old, new, *nudged)
    name = _name(old.base if isinstance(old, Index) else old)
    if isinstance(old, Index):
        return _subs_entry(scope, body, name, old, scope.number(new))
    value = scope.value(new)
    if isinstance(value, Vector) and isinstance(present := _present(scope, name), Vector):
        value = shaped_like(present, value)
    stand_in = scope.stand_in(name, value)
    result = scope.under("Subs", name, stand_in).value(body)
    _require_steady(result, stand_in)
    return entrywise(lambda term: put(term, {stand_in.name: value}), result)


def _subs_term(
    scope: Scope, body: Node, old: Node, new: Node, inside: Scope, *added: Value
) -> Value:
    """The terms after it follow."""
    amount, _, share = added
    before, after = scope.value(old), scope.value(new)
    if share != amount or isinstance(before, Term) != isinstance(after, Term):
        raise FormulaError("`Subs` replaces a whole term of a sequence, by one of its shape.")
    change = entrywise(terms.subtract, after, before)
    return entrywise(lambda term: put(term, {amount.name: change}), inside.value(body))


def _subs_entry(scope: Scope, body: Node, name: str, old: Index, new: Term) -> Term:
    vector, _ = scope.subscripted(old)
    stand_in = scope.stand_in(name, vector)
    if scope.is_random(new):
        scope.reading.stand_ins_for_chance.add(stand_in.name)
    inside = scope.under("Subs", name, stand_in)
    changed = inside.number(old).parts

    def entry_at(*subscripts: Term) -> Term:
        result, unchanged = new, vector.entry(*subscripts)
        for pair in zip(subscripts, changed, strict=True):
            result = choice(delta(*pair), result, unchanged)
        return result

    return guard(terms.substitute(inside.number(body), {stand_in.name: entry_at}), new, *changed)


def _integral(scope: Scope, body: Node, interval: Node) -> Term:
    match interval:
        case Tuple((Name(name), start, end)):
            bound = fresh(name)
            inside = scope.under("Integral", name, bound).number(body)
            return Term(Head.INTEGRAL, (inside, bound, scope.number(start), scope.number(end)))
    raise FormulaError("An integral needs its limits: `Integral(f, (x, a, b))`.", interval.place)


def _limit(scope: Scope, body: Node, name: Node, point: Node, side: Node | None = None) -> Term:
    if side is not None and not isinstance(side, Side):
        raise FormulaError("The side of a limit is `'+'` or `'-'`.", side.place)
    bound = fresh(_name(name))
    inside = scope.under("Limit", _name(name), bound).number(body)
    return Term(Head.LIMIT, (inside, bound, scope.number(point)), side.sign if side else "")


def _piecewise(scope: Scope, *cases: Node) -> Term:
    result = terms.GAP
    for case in reversed(cases):
        match case:
            case Tuple((value, Name("True" | "otherwise"))):
                result = scope.number(value)
            case Tuple((value, Relation(operands, operators))) if set(operators) <= set(SIGNS_OF):
                sides, otherwise, result = map(scope.number, operands), result, scope.number(value)
                for condition in reversed(terms.comparisons(list(sides), operators)):
                    result = choice(condition, result, otherwise)
            case Tuple((value, Logic() | Name() as condition)) if scope.is_event(condition):
                result = choice(truth(condition, scope), scope.number(value), result)
            case _:
                raise FormulaError(
                    "A case is a value and its condition: `(p, x = 1)` or `(0, otherwise)`.",
                    case.place,
                )
    return result


def _name(node: Node) -> str:
    if not isinstance(node, Name):
        raise FormulaError("A name is needed here, as `x`.", node.place)
    return node.name


FORMS: dict[str, Callable[..., Value]] = {
    "Sum": partial(_repeated, "Sum"),
    "Product": partial(_repeated, "Product"),
    "Expectation": _expectation,
    "Derivative": _derivative,
    "Subs": _subs,
    "Integral": _integral,
    "Limit": _limit,
    "Piecewise": _piecewise,
    "indicator": indicator,
    **{form: partial(_gradient, form) for form in GRADIENTS},
    **{form: partial(_optimum, form) for form in OPTIMA},
}
