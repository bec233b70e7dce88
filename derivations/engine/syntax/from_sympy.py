"""A SymPy expression as a formula tree."""

from __future__ import annotations

from fractions import Fraction
from functools import partial, reduce
from typing import Any

import sympy

from ..functions import FUNCTIONS
from .errors import FormulaError
from .parser import parse, require_shallow
from .tokens import spelt_out
from .tree import Binary, Call, Index, Name, Negation, Node, Number, Relation, Side, Tuple, number

_FUNCTIONS = {getattr(sympy, f.sympy): name for name, f in FUNCTIONS.items() if f.sympy} | {
    getattr(sympy, name): name for name in ("Sum", "Product", "Integral", "Piecewise")
}
_CONSTANTS: dict[Any, Node] = {
    sympy.pi: Name("pi"),
    sympy.oo: Name("oo"),
    -sympy.oo: Negation(Name("oo")),
    sympy.E: Call("exp", (Number("1"),)),
    sympy.true: Name("otherwise"),
}


def from_sympy(expression: Any) -> Node:
    """Symbols become names. Their assumptions are not read: state ranges in `given`."""
    if isinstance(expression, bool) or expression is sympy.true or expression is sympy.false:
        raise FormulaError(
            f"This comparison was already decided, as {expression}. Pass the claim as text, "
            "or as `Eq(left, right, evaluate=False)`."
        )
    try:
        expression = sympy.sympify(expression, strict=True)
    except sympy.SympifyError:
        kind = type(expression).__name__
        raise FormulaError(f"A formula is text or a SymPy expression, not a {kind}.") from None
    if expression.has(sympy.Dummy):
        _require_distinct_dummies(expression)
    return require_shallow(_tree(expression))


def _require_distinct_dummies(expression: Any) -> None:
    """Two of one name would be merged where they meet. Those of separate sums never do."""
    for part in sympy.preorder_traversal(expression):
        symbols = {symbol for argument in part.args for symbol in argument.free_symbols}
        names = [symbol.name for symbol in symbols if symbol.is_Dummy]
        if len(set(names)) < len(names):
            raise FormulaError("Two `Dummy` symbols here have one name. Give each its own.")


def _tree(e: Any) -> Node:
    if e.is_Rational:
        return number(Fraction(e.p, e.q))
    if e.is_Float:
        # A Python float has its shortest digits. Any other would lose some on the way.
        is_double = sympy.Float(float(e)) == e
        digits = parse(repr(abs(float(e))) if is_double else str(abs(e)))
        return Negation(digits) if e < 0 else digits
    if e in _CONSTANTS:
        return _CONSTANTS[e]
    if isinstance(e, sympy.Indexed):
        return Index(_tree(e.base), tuple(map(_tree, e.indices)))
    if isinstance(e, sympy.Symbol | sympy.IndexedBase | sympy.Idx):
        return Name(spelt_out(str(e)))
    if e.is_Add:
        return reduce(_plus, e.as_ordered_terms()[1:], _tree(e.as_ordered_terms()[0]))
    if e.is_Mul or e.is_Pow:
        return _product(sympy.Mul.make_args(e))
    if e.is_Relational:
        return Relation((_tree(e.lhs), _tree(e.rhs)), (e.rel_op.replace("==", "="),))
    if isinstance(e, sympy.Tuple):
        return Tuple(tuple(map(_tree, e)))
    return _call(e)


def _plus(total: Node, term: Any) -> Node:
    if term.as_coeff_Mul()[0].is_negative:
        return Binary("-", total, _product(sympy.Mul.make_args(term), unsigned=True))
    return Binary("+", total, _tree(term))


def _product(factors: tuple[Any, ...], unsigned: bool = False) -> Node:
    top: list[Node] = []
    bottom: list[Node] = []
    is_negative = False
    for factor in factors:
        if factor.is_Number and factor.is_negative:
            is_negative, factor = not is_negative, -factor
        if factor.is_Rational:
            top += [number(factor.p)] if factor.p != 1 else []
            bottom += [number(factor.q)] if factor.q != 1 else []
        elif not factor.is_Pow:
            top.append(_tree(factor))
        elif factor.exp.is_Rational and factor.exp < 0:
            bottom.append(_power(factor.base, -factor.exp))
        else:
            top.append(_power(factor.base, factor.exp))
    top = top or [Number("1")]
    if is_negative != unsigned:
        top[0] = Negation(top[0])
    times = partial(reduce, partial(Binary, "*"))
    return Binary("/", times(top), times(bottom)) if bottom else times(top)


def _power(base: Any, exponent: Any) -> Node:
    if exponent == sympy.S.Half:
        return Call("sqrt", (_tree(base),))
    return _tree(base) if exponent == 1 else Binary("^", _tree(base), _tree(exponent))


def _call(e: Any) -> Node:
    if isinstance(e, sympy.Derivative):
        return Call("Derivative", tuple(map(_tree, (e.expr, *e.variables))))
    if isinstance(e, sympy.Limit):
        side = () if str(e.args[3]) == "+-" or e.args[2].is_infinite else (Side(str(e.args[3])),)
        return Call("Limit", (*map(_tree, e.args[:3]), *side))
    if isinstance(e, sympy.Subs) and len(e.variables) == 1:
        return Call("Subs", tuple(map(_tree, (e.expr, *e.variables, *e.point))))
    if isinstance(e, sympy.sinh | sympy.cosh):
        return _tree(e.rewrite(sympy.exp))
    if isinstance(e, sympy.core.function.AppliedUndef):
        return Call(spelt_out(e.name), tuple(map(_tree, e.args)))
    if e.func in _FUNCTIONS:
        return Call(_FUNCTIONS[e.func], tuple(map(_tree, e.args)))
    raise FormulaError(f"The formula language has no `{e}`.")
