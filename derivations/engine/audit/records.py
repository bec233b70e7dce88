"""The built-in functions, by the audit's own definitions or else by their records."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial, reduce

import sympy
from sympy import Expr, S

from ..functions import Action, Function
from ..syntax.parser import parse, parse_given
from ..syntax.tree import Definition, Node
from . import arrays
from .arrays import Unreadable, Value, Vector, as_number, entries, entrywise
from .expressions import (
    UNDEFINED,
    Comparison,
    add,
    choose,
    divide,
    exp,
    floor,
    log,
    negate,
    ordinary,
    provided,
)
from .lines import name_of
from .scope import Scope
from .statements import chosen


def _extreme(operator: str, *values: Expr) -> Expr:
    return reduce(lambda a, b: choose(Comparison(a, operator, b), a, b), values)


_OF_NUMBERS: dict[str, Callable[..., Expr]] = {
    "exp": exp,
    "log": log,
    "floor": floor,
    "Abs": lambda x: choose(Comparison(x, "<", S.Zero), negate(x), x),
    "Max": partial(_extreme, ">="),
    "Min": partial(_extreme, "<="),
    "delta": lambda i, j: choose(Comparison(i, "=", j), S.One, S.Zero),
}

# Each takes its arrays, and then its whole numbers as `int`.
_OF_ARRAYS: dict[str, tuple[int, Callable[..., Value]]] = {
    "det": (1, lambda A: arrays.determinant(arrays.square(A))),
    "inv": (1, arrays.inverse),
    "matrix_power": (1, arrays.matrix_power),
    "diag": (1, arrays.diagonal),
    "mean": (1, lambda z: divide(add(*entries(z)), S(len(entries(z))))),
    "eye": (0, arrays.identity),
    "zeros": (0, lambda *sizes: arrays.filled(sizes, lambda *_: S.Zero)),
    "ones": (0, lambda *sizes: arrays.filled(sizes, lambda *_: S.One)),
}

# These come before the records' definitions, so that a wrong sign or order there is disputed.
_TEXTBOOK = (
    "sigma(z) := 1/(1 + exp(-z))",
    "tanh(z) := (exp(2*z) - 1)/(exp(2*z) + 1)",
    "softplus(z) := log(exp(z) + 1)",
    "relu(z) := Piecewise((z, z > 0), (0, otherwise))",
    "sign(x) := Piecewise((1, x > 0), (-1, x < 0), (0, otherwise))",
    "ceil(x) := -floor(-x)",
    "mod(a, b) := a - floor(a/b)*b",
    "Phi(x) := 1/2 + erf(x/sqrt(2))/2",
    "softmax(z) := exp(z)/Sum(exp(z))",
    "H(P, Q) := -Sum(P*log(Q))",
    "H(P) := H(P, P)",
    "KL(P, Q) := H(P, Q) - H(P)",
)


@cache
def _form(record: Function, count: int) -> tuple[list[str], Node | None, str]:
    """The parameters, the definition unless it is a primitive, and SymPy's name for this form."""
    own = [text for text in _TEXTBOOK if text.startswith(f"{record.name}(")]
    for text in (*own, record.form, *record.other_forms):
        tree = parse_given(text) if ":=" in text else parse(text)
        call, body = (tree.target, tree.body) if isinstance(tree, Definition) else (tree, None)
        names = [name_of(each) for each in call.children()]
        if len(names) == count or record.is_associative:
            return names, body, record.sympy if text == record.form and not own else ""
    raise Unreadable


def built_in(scope: Scope, record: Function, *values: Value) -> Value:
    read = partial(_by_record, scope, record)
    if record.name in _OF_ARRAYS:
        count, operation = _OF_ARRAYS[record.name]
        wholes = [scope.whole(as_number(value)) for value in values[count:]]
        if None in wholes:
            raise Unreadable
        return operation(*values[:count], *wholes)
    if record.is_associative and len(values) == 1:
        return read(*entries(values[0]))
    if record.action is Action.ENTRYWISE:
        return entrywise(read, *values)
    if record.action is Action.DISTRIBUTION:
        return Vector.of(entries(read(*values)), first=0)
    if record.action is Action.VECTOR_TO_VECTOR and arrays.is_matrix(array := values[0]):
        return array.each(lambda i: read(array[i]))
    if record.action is Action.ON_ARRAYS:
        return read(*map(arrays.upright, values))
    return read(*values)


def _by_record(scope: Scope, record: Function, *values: Value) -> Value:
    names, body, sympy_name = _form(record, len(values))
    if record.name in _OF_NUMBERS and not body:
        return _OF_NUMBERS[record.name](*values)
    here = dict(zip(names, values, strict=True), pi=sympy.pi)
    inside = type(scope)(scope.unknowns, here, depth=scope.depth, in_record=True)
    checks = [inside.statement(parse(record.domain))] if record.domain else []
    fractions = (here[name] for name in record.wholes if not ordinary(here[name]).is_integer)
    checks += [Comparison(x, "=", floor(x)) for x in fractions]
    for check in checks:
        here[names[0]] = provided(here[names[0]], chosen(check, S.One, UNDEFINED))
    if body and not (sympy_name and record.action is Action.ENTRYWISE and not record.breaks):
        return inside.value(body)
    # SymPy's function does not tell where it has a pole or a kink. A definition does.
    arguments = [here[name] for name in names]
    needed = inside.number(body) if body else add(*arguments)
    return provided(getattr(sympy, sympy_name)(*arguments, evaluate=False), needed)
