"""What a call means: the author's function, a built-in one, or a form that binds a variable."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial, reduce

import sympy
from sympy import Expr, S

from ..functions import FUNCTIONS
from ..syntax.tree import Call, Definition, Logic, Name, Node, Number, Relation, Side, Tuple
from . import chance
from .arrays import (
    MAX_ENTRIES,
    Unreadable,
    Value,
    Vector,
    as_number,
    by_place,
    changed,
    entries,
    entrywise,
    subscripts_of,
    transposed,
    upright,
)
from .chance import in_table, information
from .expressions import (
    UNDEFINED,
    Comparison,
    Optimum,
    Slope,
    add,
    multiply,
    negate,
    provided,
)
from .lines import name_of
from .records import built_in
from .scope import Scope
from .statements import All, chosen, truth


class CallingScope(Scope):
    """A scope in which every formula can be read."""

    def called(self, call: Call) -> Value:
        name, lines = call.unprimed, self.unknowns.lines
        if not self.in_record and self.unknowns.chance.is_table(name):
            return in_table(self, call)
        match None if self.in_record else lines.defining.get(name) or lines.domains.get(name):
            case [Definition(Call()) as definition]:
                return _primed(self, call, lambda scope, *its: scope.applied(definition, its))
            case [Name("functions")]:
                function = as_number(self.unknowns.value(name))
                return entrywise(
                    partial(function.at, call.primes), *map(self.value, call.arguments)
                )
        if call.function in FORMS:
            return FORMS[name](self, *call.arguments)
        if name in ("H", "KL") and (value := information(self, call)) is not None:
            return value
        if name not in FUNCTIONS:
            raise Unreadable
        return _primed(self, call, lambda scope, *its: built_in(scope, FUNCTIONS[name], *its))


def _variable(scope: Scope) -> Expr:
    """Named by depth, so that SymPy's cache knows the same formula in the next case."""
    return sympy.Symbol(f"(t{scope.depth})", real=True)


def _primed(scope: Scope, call: Call, function: Callable[..., Value]) -> Value:
    def slope(scope: Scope, order: int, x: Expr) -> Expr:
        if not order:
            return as_number(function(scope, x))
        return Slope(slope(scope.deeper, order - 1, t := _variable(scope)), t, x)

    values = map(scope.value, call.arguments)
    if call.primes:
        return entrywise(partial(slope, scope, call.primes), *values)
    return function(scope, *values)


def _repeated(combine: Callable[..., Expr], scope: Scope, body: Node, *indices: Node) -> Value:
    """The last index is the outermost. With none, it combines the entries of an array."""
    if not indices:
        return combine(*entries(scope.value(body)))
    match indices[-1]:
        case Tuple((Name(name), first, last)):
            ends = scope.number(first), scope.number(last)
        case Name(name) if declared := scope.unknowns.ends_of(name):
            ends = scope.outside.number(declared[0]), scope.outside.number(declared[1])
        case _:
            raise Unreadable

    def term(index: Expr) -> Value:
        inside = scope.naming(name, index)
        return _repeated(combine, inside, body, *inner) if inner else inside.value(body)

    inner = indices[:-1]
    start, end = map(scope.unknowns.settled, ends)
    if start.is_Integer and end.is_Integer and end - start < MAX_ENTRIES:
        terms = [term(S(i)) for i in range(start, end + 1)]
        return entrywise(combine, *terms) if terms else _empty(combine(), term, start, end)
    if combine is not add:
        raise Unreadable
    return _series(term, start, end)


def _empty(entry: Expr, term: Callable[[Expr], Value], *ends: Expr) -> Value:
    """It has the shape of the terms that it lacks."""
    for end in (*ends, S.One):
        with suppress(Unreadable):
            if isinstance(shape := term(end), Vector):
                return by_place(shape, lambda _: entry)
    return entry


def _series(term: Callable[[Expr], Value], start: Expr, end: Expr) -> Value:
    """Only its upper end is ever infinite."""
    if start == -sympy.oo and end == sympy.oo:
        return entrywise(add, _series(term, start, S.Zero), _series(term, S.One, end))
    k = sympy.Dummy("k", integer=True)
    if start == -sympy.oo:
        return entrywise(lambda f: sympy.Sum(f, (k, -end, sympy.oo)), term(negate(k)))
    return entrywise(lambda f: sympy.Sum(f, (k, start, end)), term(k))


def _expectation(scope: Scope, body: Node, index: Node, distribution: Node) -> Expr:
    P = scope.value(distribution)
    outcomes = ((P[x], scope.naming(name_of(index), S(x))) for x in subscripts_of(P))
    return add(*(multiply(weight, inside.number(body)) for weight, inside in outcomes))


def _derivative(scope: Scope, body: Node, *variables: Node) -> Value:
    """It has the subscripts of the body, and then those of each variable."""
    match variables:
        case ():
            return scope.value(body)
        case (*earlier, by, Number() as order):
            return _derivative(scope, body, *earlier, *[by] * int(order.value))
    *earlier, by = variables
    t, target = _variable(scope), scope.value(by)

    @cache
    def slopes(place: tuple[int, ...]) -> Value:
        inside = scope.setting(by, changed(target, place, t)).deeper
        at = _part(target, place)
        return entrywise(lambda f: Slope(f, t, at), _derivative(inside, body, *earlier))

    first = entries(by_place(target, lambda place: place))[0]
    if not isinstance(shape := slopes(first), Vector):
        return by_place(target, slopes)
    if not isinstance(target, Vector):
        return shape
    columns = upright(target)
    return by_place(upright(shape), lambda i: by_place(columns, lambda j: _part(slopes(j), i)))


def _part(array: Value, place: tuple[int, ...]) -> Value:
    return reduce(lambda part, i: part[i], place, array)


def _gradient(scope: Scope, body: Node, *variables: Node) -> Value:
    """The body is a number, though it may look like an array of one entry."""
    return _derivative(scope, Call("Sum", (body,)) if _is_array(scope, body) else body, *variables)


def _is_array(scope: Scope, body: Node) -> bool:
    return isinstance(scope.value(body), Vector)


def _jacobian(scope: Scope, body: Node, by: Node) -> Value:
    slopes = _derivative(scope, body, by)
    return slopes if _is_array(scope, body) else transposed(slopes)


def _subs(scope: Scope, body: Node, old: Node, new: Node) -> Value:
    value = scope.value(new)
    inside = scope.setting(old, value)
    result = inside.value(body)
    return result if isinstance(value, Vector) else entrywise(provided, result, inside.number(old))


def _integral(scope: Scope, body: Node, interval: Tuple) -> Expr:
    variable, start, end = interval.items
    x = sympy.Dummy("x", real=True)
    integrand = scope.setting(variable, x).number(body)
    return sympy.Integral(integrand, (x, scope.number(start), scope.number(end)))


def _limit(scope: Scope, body: Node, variable: Node, to: Node, side: Side | None = None) -> Expr:
    x = sympy.Dummy("x", real=True)
    function = scope.setting(variable, x).number(body)
    return sympy.Limit(function, x, scope.number(to), side.sign if side else "+-")


def _piecewise(scope: Scope, *cases: Tuple) -> Expr:
    if not cases:
        return UNDEFINED
    formula, condition = cases[0].items
    value = scope.number(formula)
    if not isinstance(condition, Relation | Logic):
        return value
    return chosen(scope.statement(condition), value, _piecewise(scope, *cases[1:]))


def _indicator(scope: Scope, condition: Node) -> Value:
    return entrywise(truth, scope.statement(condition, by_entry=True))


def _optimum(signed: Callable[[Expr], Expr], scope: Scope, body: Node, over: Node) -> Value:
    """As a pair: the least value of the signed body, and where that is."""
    name = name_of(over)
    is_free = name not in scope.here
    is_whole = (is_free and scope.unknowns.is_whole(name)) or None
    shape = scope.named(name) if not is_whole else S.Zero
    unknown = by_place(shape, lambda _: sympy.Dummy(name, real=True, integer=is_whole))
    inside = scope.varying(name, unknown)
    tests = map(truth, scope.unknowns.range_of(name, inside) if is_free else ())
    variables = entries(unknown)
    problem = signed(inside.number(body)), sympy.Tuple(*tests), sympy.Tuple(*variables)
    place = entrywise(lambda x: Optimum(*problem, S(1 + variables.index(x))), unknown)
    return signed(Optimum(*problem, S.Zero)), place


def _value_of_optimum(signed: Callable[[Expr], Expr], scope: Scope, *arguments: Node) -> Value:
    return _optimum(signed, scope, *arguments)[0]


def _place_of_optimum(
    signed: Callable[[Expr], Expr], scope: Scope, body: Node, over: Node | None = None
) -> Value:
    if over:
        return _optimum(signed, scope, body, over)[1]
    vector, result = entrywise(signed, scope.value(body)), UNDEFINED
    for i in subscripts_of(vector):
        lower = (Comparison(vector[i], "<", vector[j]) for j in subscripts_of(vector) if j != i)
        result = chosen(All(tuple(lower)), S(i), result)
    return provided(result, add(*entries(vector)))


FORMS: dict[str, Callable[..., Value]] = {
    **chance.FORMS,
    "Sum": partial(_repeated, add),
    "Product": partial(_repeated, multiply),
    "Expectation": _expectation,
    "Derivative": _derivative,
    "grad": _gradient,
    "jacobian": _jacobian,
    "hessian": lambda scope, body, by: _gradient(scope, body, by, by),
    "Subs": _subs,
    "Integral": _integral,
    "Limit": _limit,
    "Piecewise": _piecewise,
    "indicator": _indicator,
    "minimum": partial(_value_of_optimum, add),
    "maximum": partial(_value_of_optimum, negate),
    "argmin": partial(_place_of_optimum, add),
    "argmax": partial(_place_of_optimum, negate),
}
