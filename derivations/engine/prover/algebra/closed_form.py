"""A constant in normal form, written as a person would write it."""

from collections.abc import Iterable
from functools import partial, reduce

from ...semantics.terms import Head, Rational, Term
from ...syntax.tree import Binary, Call, Name, Negation, Node, Number, number
from ..obstacles import Stuck
from .factors import factored
from .poly import ZERO, Poly, bracket, inside_of

_times = partial(reduce, partial(Binary, "*"))


def tree_of(poly: Poly) -> Node:
    if poly.number is not None:
        return number(poly.number)
    denominators = (base for term in poly.coefficients for base, e in term if e < 0)
    if len(poly) > 1 and any(base.head == Head.GUARD for base in denominators):
        parts = factored(poly, thorough=False)
        powers = ((f.lone_atom or bracket(f), e) for f, e in parts.factors.items())
        return _fraction(powers, parts.scale)
    first, *others = sorted(poly.coefficients.items(), key=lambda item: (item[1] < 0, item[0]))
    result = _fraction(*first)
    for term, scale in others:
        result = Binary("-" if scale < 0 else "+", result, _fraction(term, max(scale, -scale)))
    return result


def _fraction(powers: Iterable[tuple[Term, Rational]], scale: Rational) -> Node:
    top: list[Node] = [number(abs(scale.numerator))] if abs(scale.numerator) != 1 else []
    bottom: list[Node] = [number(scale.denominator)] if scale.denominator != 1 else []
    exponent = ZERO
    for base, power in powers:
        if base.head == Head.EXP:
            exponent += inside_of(base) * power
        else:
            (top if power > 0 else bottom).append(_power(base, max(power, -power)))
    top = [*top, Call("exp", (tree_of(exponent),))] if exponent else top or [Number("1")]
    if scale < 0:
        top[0] = Negation(top[0])
    return Binary("/", _times(top), _times(bottom)) if bottom else _times(top)


def _power(base: Term, exponent: Rational) -> Node:
    tree: Node
    if base.head == Head.PI:
        tree = Name("pi")
    elif base.function:
        tree = Call(base.function.name, (tree_of(inside_of(base)),))
    elif base.head == Head.GUARD:
        tree = tree_of(inside_of(base))
    else:
        raise Stuck
    if exponent * 2 == 1:
        return Call("sqrt", (tree,))
    return tree if exponent == 1 else Binary("^", tree, number(exponent))
