"""Formulas as ordinary SymPy expressions, with their definitions unfolded."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fractions import Fraction
from numbers import Integral, Real
from typing import Any

import sympy
from sympy.matrices.expressions.matexpr import MatrixElement

from ..functions import Function
from ..syntax.errors import FormulaError
from ..syntax.operators import SIGNS_OF
from ..syntax.parser import parse
from ..syntax.tree import Logic, Node, Relation
from . import terms
from .averages import OPAQUE
from .builtins import is_whole
from .given import Given
from .meaning import scope_of
from .terms import ONE, Head, Term, fresh, written
from .vectors import Value, Vector, collapsed, free_vector, written_out

MAX_TERMS_WRITTEN_OUT = 1000
MAX_POWER_BITS = 100_000
MAX_RECURRENCE = 10_000

_RELATION_OF = {signs: operator for operator, signs in SIGNS_OF.items()} | {"0": "=="}
_CONNECTIVES = {
    "and": sympy.And,
    "or": sympy.Or,
    "not": sympy.Not,
    "=>": sympy.Implies,
    "<=>": sympy.Equivalent,
}
_BINDERS = {Head.SUM: sympy.Sum, Head.PRODUCT: sympy.Product, Head.INTEGRAL: sympy.Integral}
_CONSTANTS = {
    Head.PI: sympy.pi,
    Head.INFINITY: sympy.oo,
    Head.GAP: sympy.nan,
    Head.KINK: sympy.nan,
    Head.UNKNOWN: sympy.nan,
}


def to_sympy(formula: Node | str, given: Any = None, /, **values: Any) -> Any:
    """The formula over plain `Symbol`s and `IndexedBase`s; a list, if it is a vector of numbers.

    `values` gives names a value: a number, a SymPy expression, a list of those, or an
    `IndexedBase` with a shape, whose subscripts count from 1.
    """
    tree = parse(formula) if isinstance(formula, str) else formula
    objects: dict[str, Any] = {}
    held = {name: _held(name, value, objects) for name, value in values.items()}
    return _converted(scope_of(Given.read(given), held=held).value(tree), objects)


def to_expression(formula: Node, given: Given) -> Any:
    """A statement too. A vector is a matrix: a `FunctionMatrix`, if its size is a symbol."""
    match formula:
        case Logic(operator, operands):
            return _CONNECTIVES[operator](*(to_expression(each, given) for each in operands))
        case Relation(operands, operators):
            sides = [to_expression(each, given) for each in operands]
            return sympy.And(*map(_link, sides, operators, sides[1:]))
    value = collapsed(scope_of(given).value(formula))
    if isinstance(value, Vector):
        value = value.as_matrix.array if len(value.spans) == 1 else value.array
    return term_to_sympy(value)


def _link(left: Any, operator: str, right: Any) -> Any:
    if operator in _CONNECTIVES:
        return _CONNECTIVES[operator](left, right)
    if operator == "~=":
        raise FormulaError("SymPy has no relation for `~=`.")
    if left.is_Matrix != right.is_Matrix:  # a bare 0 stands for zeros
        zeros = sympy.ZeroMatrix(*(left if left.is_Matrix else right).shape)
        left, right = (side if side.is_Matrix else zeros for side in (left, right))
    return sympy.Rel(left, right, _RELATION_OF[SIGNS_OF[operator]], evaluate=False)


def term_to_sympy(term: Term) -> Any:
    return _Converter({}, term).of(term)


def _held(name: str, value: Any, objects: dict[str, Any]) -> Value:
    if isinstance(value, str):
        raise TypeError(f"`{name}` must be a number or a SymPy expression, not text")
    if isinstance(value, Integral | Fraction | sympy.Rational):
        return terms.number(Fraction(int(value.numerator), int(value.denominator)))
    if isinstance(value, Real) and not isinstance(value, sympy.Basic):
        return terms.number(Fraction(str(value)))
    if not isinstance(value, sympy.Expr) and isinstance(value, Iterable | sympy.MatrixBase):
        return written_out([_held(name, item, objects) for item in value])
    met = (terms.variable(known) for known, other in objects.items() if other == value)
    stand_in = next(met, None) or fresh(name)
    objects[stand_in.name] = value
    if not isinstance(value, sympy.IndexedBase):
        return stand_in
    if value.shape is None:
        raise ValueError(f"`{value}` needs a length: IndexedBase('{value}', shape=(K,))")
    sizes = (_held("K", size, objects) for size in value.shape)
    return free_vector(stand_in.name, tuple((ONE, s) for s in sizes if isinstance(s, Term)))


def _converted(value: Value, objects: Mapping[str, Any]) -> Any:
    if not isinstance(value, Vector):
        return _Converter(objects, value).of(value)
    span = value.spans[0]
    if span is None or not span[0].head == span[1].head == Head.NUMBER:
        raise FormulaError("This is a vector of unknown length. Give it a subscript.")
    subscripts = range(int(span[0].value), int(span[1].value) + 1)
    return [_converted(value.row(terms.number(each)), objects) for each in subscripts]


class _Converter:
    def __init__(self, objects: Mapping[str, Any], whole: Term) -> None:
        self.objects = dict(objects)
        self.whole = whole

    def of(self, term: Term) -> Any:
        match term:
            case Term(Head.NUMBER):
                return sympy.Rational(term.value.numerator, term.value.denominator)
            case Term(Head.VARIABLE | Head.ENTRY) if term.name.startswith(OPAQUE):
                raise FormulaError("SymPy has no form for the mean of this function.")
            case Term(Head.VARIABLE):
                return self.objects.get(term.name, sympy.Symbol(term.name))
            case Term(Head.ENTRY, subscripts):
                base = self.objects.get(term.name, sympy.IndexedBase(term.name))
                return base[tuple(map(self.of, subscripts))]
            case Term(Head.MUL, factors):
                return self.product(factors)
            case Term(Head.POWER, (base, exponent)):
                return _power(self.of(base), self.of(exponent))
            case Term(Head.GUARD | Head.WITHIN, (value, *_)) | Term(Head.SLOPE, (_, _, value, *_)):
                return self.of(value)
            case Term(Head.CHOICE, (_, _, usual)) if term.name == terms.PATCH:
                return self.of(usual)
            case Term(Head.CHOICE, (test, value, Term(Head.GAP))) if (
                value.free and test == is_whole(value) and not self.of(value).is_number
            ):
                return self.of(value)
            case Term(Head.TEST, (subject,)) if term.name == "0":
                return sympy.KroneckerDelta(*self.sides(subject))
            case Term(Head.TEST):
                return sympy.Piecewise((1, self.condition(term)), (0, True))
            case Term(Head.CHOICE, (test, value, otherwise)):
                return self.choice(self.condition(test), value, otherwise)
            case Term(Head.SUM | Head.PRODUCT | Head.INTEGRAL | Head.LIMIT):
                return self.binder(term)
            case Term(Head.ADD, addends):
                return sympy.Add(*map(self.of, addends))
            case Term(Head.UNSPECIFIED, (argument, order)):
                x = sympy.Dummy("x")
                slope = sympy.Derivative(sympy.Function(term.name)(x), (x, order.value)).doit()
                return slope.subs(x, self.of(argument))
            case Term(Head.ARRAY):
                return self.matrix(term)
            case Term(head, (Term(Head.ARRAY), *_)):
                return _of_matrix(head, *map(self.of, term.parts))
            case Term(Head.MINIMUM | Head.MINIMISER):
                return self.optimum(term)
            case Term(Head.TERM, (_, *subscripts)):
                if not written(term.name).isidentifier():
                    raise FormulaError("SymPy has no form for the derivative of this sequence.")
                return sympy.IndexedBase(written(term.name))[tuple(map(self.of, subscripts))]
        if function := term.function:
            return _called(function, *map(self.of, term.parts))
        return _CONSTANTS[term.head]

    def matrix(self, array: Term) -> Any:
        """SymPy counts its rows and columns from 0."""
        inner, places, sizes = self, list[Any](), []
        while array.head == Head.ARRAY:
            array, bound, first, last = array.parts
            places.append(inner.unused_symbol("ij"[len(places) % 2]))
            sizes.append(self.of(last) - self.of(first) + 1)
            inner = inner.binding(bound, places[-1] + self.of(first))
        if len(sizes) > 2:
            raise FormulaError("SymPy has no matrix with three subscripts. Give it one.")
        if len(sizes) == 1:
            places, sizes = [*places, inner.unused_symbol("j")], [*sizes, sympy.S.One]
        matrix = sympy.FunctionMatrix(*sizes, sympy.Lambda(tuple(places), inner.of(array)))
        count = sympy.Mul(*sizes)
        is_small = count.is_Integer and count <= MAX_TERMS_WRITTEN_OUT
        return matrix.as_explicit() if is_small else matrix

    def optimum(self, term: Term) -> Any:
        """SymPy has no such operation, so it is an undefined function of the objective."""
        body, bound, *rest = term.parts
        symbol = self.unused_symbol(written(bound.name))
        objective = self.inside(body, bound, sympy.IndexedBase(symbol) if rest else symbol)
        name = "minimum" if term.head == Head.MINIMUM else "argmin"
        return sympy.Function(name)(objective, symbol, *map(self.of, rest))

    def product(self, factors: Iterable[Term]) -> Any:
        values = {factor: self.of(factor) for factor in factors}
        if sympy.S.Zero in values.values():  # 0 log 0 = 0
            values |= {f: 0 for f, v in values.items() if f.head == Head.LOG and v is sympy.zoo}
        return sympy.Mul(*map(values.get, factors))

    def sides(self, difference: Term) -> tuple[Any, Any]:
        parts = sympy.Add.make_args(self.of(difference))
        right, left = sympy.sift(parts, lambda part: part.could_extract_minus_sign(), binary=True)
        return sympy.Add(*left), -sympy.Add(*right)

    def condition(self, test: Term) -> Any:
        return sympy.Rel(*self.sides(test.parts[0]), _RELATION_OF[test.name])

    def choice(self, condition: Any, value: Term, otherwise: Term) -> Any:
        if condition in (sympy.true, sympy.false):
            return self.of(value if condition else otherwise)
        rest = self.of(otherwise)
        later = rest.args if isinstance(rest, sympy.Piecewise) else [(rest, True)]
        cases = [case for case in later if tuple(case) != (sympy.nan, True)]
        return sympy.Piecewise((self.of(value), condition), *cases)

    def binder(self, term: Term) -> Any:
        body, bound, *rest = term.parts
        limits = [self.of(limit) for limit in rest]
        is_repeated = term.head in (Head.SUM, Head.PRODUCT)
        if is_repeated and all(limit.is_Integer for limit in limits):
            outcomes = range(int(limits[0]), int(limits[1]) + 1)
            if len(outcomes) <= MAX_TERMS_WRITTEN_OUT:
                values = [self.inside(body, bound, sympy.Integer(each)) for each in outcomes]
                return sympy.Add(*values) if term.head == Head.SUM else sympy.Mul(*values)
        symbol = self.unused_symbol(written(bound.name))
        inside = self.inside(body, bound, symbol)
        if term.head == Head.LIMIT:
            return sympy.Limit(inside, symbol, limits[0], term.name or "+-")
        return _BINDERS[term.head](inside, (symbol, *limits))

    def inside(self, body: Term, bound: Term, value: Any) -> Any:
        return self.binding(bound, value).of(body)

    def binding(self, bound: Term, value: Any) -> _Converter:
        return _Converter({**self.objects, bound.name: value}, self.whole)

    def unused_symbol(self, wish: str) -> Any:
        """SymPy captures a bound name that is also used freely, so no such name is chosen."""
        taken = {str(s) for value in self.objects.values() for s in value.atoms(sympy.Symbol)}
        taken |= self.whole.free
        names = [wish, *"klmn", *(f"{wish}{n}" for n in range(1, len(taken) + 2))]
        return sympy.Symbol(next(name for name in names if name not in taken))


def _of_matrix(head: Head, matrix: Any, *rest: Any) -> Any:
    is_explicit = isinstance(matrix, sympy.MatrixBase)
    if head == Head.GREATEST:
        return sympy.Max(*matrix) if is_explicit else sympy.Function("greatest")(matrix)
    if head == Head.PLACE:
        if not is_explicit:
            return sympy.Function("argmax")(matrix)
        leads = (
            sympy.And(*(a > b for b in matrix[:n] + matrix[n + 1 :])) for n, a in enumerate(matrix)
        )
        return sympy.Piecewise(*enumerate(leads, 1))
    # An inverse or a determinant in symbols may be far too long to write out.
    is_numeric = is_explicit and not matrix.free_symbols
    if head == Head.DET:
        return matrix.det() if is_numeric else sympy.Determinant(matrix)
    *exponent, row, column = rest
    power = sympy.MatPow(matrix, *exponent or [-1])
    if is_numeric and not exponent:
        return matrix.inv()[row - 1, column - 1] if matrix.det() else sympy.nan
    return MatrixElement(power, row - 1, column - 1)


def _called(function: Function, *arguments: Any) -> Any:
    if function.recurrence and arguments[0].is_Rational and abs(arguments[0]) > MAX_RECURRENCE:
        raise terms.TooLarge(f"`{function.name}` is written out only up to {MAX_RECURRENCE}.")
    return getattr(sympy, function.sympy)(*arguments)


def _power(base: Any, exponent: Any) -> Any:
    if base.is_Rational and exponent.is_Rational:
        bits = max(abs(base.p), base.q).bit_length() - 1
        if bits * abs(exponent) > MAX_POWER_BITS:
            raise terms.TooLarge(f"This number is too large: over {MAX_POWER_BITS} binary digits.")
    return sympy.Pow(base, exponent)
