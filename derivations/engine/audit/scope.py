"""From the written tree to a literal expression, with functions unfolded and sums written out."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache, partial, reduce
from typing import Any, Protocol, TypeAlias

import sympy
from sympy import Expr, S

from ..functions import FUNCTIONS, Action, Function
from ..syntax.parser import parse, parse_given
from ..syntax.tree import (
    Binary,
    Call,
    Definition,
    Index,
    Name,
    Names,
    Negation,
    Node,
    Number,
    Relation,
    Side,
    Tuple,
)
from .expressions import (
    UNDEFINED,
    Comparison,
    Slope,
    add,
    choose,
    divide,
    exp,
    log,
    multiply,
    negate,
    power,
    provided,
    subtract,
)

MAX_TERMS = 2000


class Unreadable(Exception):
    """The formula cannot be written out at this size."""


class Vector:
    """Its entries are numbers, or the rows of a matrix. `subscripts` is None if undeclared."""

    def __init__(self, subscripts: range | None, entry: Callable[[int], Value]) -> None:
        self.subscripts = subscripts
        self._entry = cache(entry)

    @classmethod
    def of(cls, entries: list[Any], first: int = 1) -> Vector:
        return cls(range(first, first + len(entries)), lambda i: entries[i - first])

    def __getitem__(self, i: int) -> Value:
        return self._entry(i) if self.subscripts is None or i in self.subscripts else UNDEFINED


Value: TypeAlias = Expr | Vector


def entries(value: Value) -> list[Expr]:
    if not isinstance(value, Vector):
        return [value]
    if value.subscripts is None:
        raise Unreadable
    return [each for i in value.subscripts for each in entries(value[i])]


def entrywise(function: Callable[..., Expr], *values: Value) -> Value:
    lengths = {value.subscripts for value in values if isinstance(value, Vector)}
    if not lengths:
        return function(*values)
    if len(lengths) > 1:
        raise Unreadable

    def entry(i: int) -> Value:
        return entrywise(function, *(v[i] if isinstance(v, Vector) else v for v in values))

    return Vector(lengths.pop(), entry)


def _extreme(operator: str, *values: Expr) -> Expr:
    return reduce(lambda a, b: choose(Comparison(a, operator, b), a, b), values)


_OPERATIONS: dict[str, Callable[..., Expr]] = {
    "+": add,
    "-": subtract,
    "*": multiply,
    "/": divide,
    "^": power,
    "exp": exp,
    "log": log,
    "Abs": lambda x: choose(Comparison(x, "<", S.Zero), negate(x), x),
    "Max": partial(_extreme, ">="),
    "Min": partial(_extreme, "<="),
    "delta": lambda i, j: choose(Comparison(i, "=", j), S.One, S.Zero),
}

# These come before the records' definitions, so that a wrong sign or order there is disputed.
_TEXTBOOK = (
    "sigma(z) := 1/(1 + exp(-z))",
    "tanh(z) := (exp(2*z) - 1)/(exp(2*z) + 1)",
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


class FreeNames(Protocol):
    """What the `given` lines say of them."""

    definitions: dict[str, Definition]

    def value(self, name: str) -> Value: ...
    def ends_of(self, index: str) -> tuple[Node, Node] | None: ...
    def settled(self, expression: Expr) -> Expr: ...


@dataclass(frozen=True)
class Scope:
    """`here` holds indices and parameters, which a definition does not see. `varied` holds the
    variables of the derivatives, limits and the like around this spot, which it does."""

    unknowns: FreeNames
    here: Mapping[str, Value] = field(default_factory=dict)
    varied: Mapping[str, Value] = field(default_factory=dict)
    depth: int = 0  # of derivatives
    unfolded: dict[str, Value] = field(default_factory=dict)
    in_record: bool = False  # whose text does not see the author's functions

    def seeing(self, here: Mapping[str, Value]) -> Scope:
        return Scope(self.unknowns, here, self.varied, self.depth, self.unfolded, self.in_record)

    def naming(self, name: str, value: Value) -> Scope:
        return self.seeing({**self.here, name: value})

    def varying(self, name: str, value: Value) -> Scope:
        if name in self.here:
            return self.naming(name, value)
        return replace(self, varied={**self.varied, name: value}, unfolded={})

    @property
    def outside(self) -> Scope:
        return self.seeing({})

    def value(self, node: Node) -> Value:
        match node:
            case Number():
                return _exactly(node)
            case Name(name):
                return self.named(name)
            case Negation(operand):
                return entrywise(negate, self.value(operand))
            case Binary(operator, left, right):
                return entrywise(_OPERATIONS[operator], self.value(left), self.value(right))
            case Tuple(items):
                return Vector.of([self.value(item) for item in items])
            case Index(base, indices):
                return reduce(_entry, map(self.subscript, indices), self.value(base))
            case Call(name, arguments) if name in self.unknowns.definitions and not self.in_record:
                return self.applied(self.unknowns.definitions[name], arguments)
            case Call("Sum", (vector,)):
                return add(*entries(self.value(vector)))
            case Call(name, arguments) if name in BINDERS:
                return BINDERS[name](self, *arguments)
            case Call(name, arguments) if name in FUNCTIONS:
                return self.built_in(FUNCTIONS[name], *map(self.value, arguments))
        raise Unreadable

    def number(self, node: Node) -> Expr:
        if isinstance(value := self.value(node), Vector):
            raise Unreadable
        return value

    def subscript(self, node: Node) -> int | None:
        """None if it is not a whole number."""
        value = self.unknowns.settled(self.number(node))
        if not (value.is_Rational or value == UNDEFINED):
            raise Unreadable
        return int(value) if value.is_Integer else None

    def span(self, first: Node, last: Node) -> range:
        start, end = self.subscript(first), self.subscript(last)
        if start is None or end is None:
            raise Unreadable
        return range(start, end + 1)

    def comparisons(self, chain: Node) -> list[Comparison]:
        if not isinstance(chain, Relation):
            raise Unreadable
        listed = (side.items if isinstance(side, Names) else (side,) for side in chain.operands)
        sides = [[self.number(item) for item in items] for items in listed]
        return [
            Comparison(left, operator, right)
            for lefts, operator, rights in zip(sides, chain.operators, sides[1:], strict=False)
            for left in lefts
            for right in rights
        ]

    def named(self, name: str) -> Value:
        for known in (self.here, self.varied, self.unfolded):
            if name in known:
                return known[name]
        match self.unknowns.definitions.get(name):
            case None:
                return self.unknowns.value(name)
            case Definition(Name(), body):
                self.unfolded[name] = self.outside.value(body)
            case Definition(Index(_, indices), body):
                self.unfolded[name] = self.outside.tabulated(body, indices)
            case _:
                raise Unreadable
        return self.unfolded[name]

    def tabulated(self, body: Node, indices: Sequence[Node]) -> Value:
        if not indices:
            return self.number(body)
        index, ends = name_of(indices[0]), self.unknowns.ends_of(name_of(indices[0]))
        return Vector(
            self.outside.span(*ends) if ends else None,
            lambda i: self.naming(index, S(i)).tabulated(body, indices[1:]),
        )

    def applied(self, definition: Definition, arguments: Sequence[Node]) -> Value:
        if not isinstance(definition.target, Call):
            raise Unreadable
        values = [self.value(argument) for argument in arguments]
        here = dict(zip(map(name_of, definition.target.arguments), values, strict=True))
        result = self.seeing(here).value(definition.body)
        numbers = (value for value in values if not isinstance(value, Vector))
        return reduce(partial(entrywise, provided), numbers, result)

    def built_in(self, record: Function, *values: Value) -> Value:
        if record.action is Action.ENTRYWISE:
            return entrywise(partial(self.by_record, record), *values)
        result = self.by_record(record, *values)
        is_from_zero = record.action is Action.DISTRIBUTION
        return Vector.of(entries(result), first=0) if is_from_zero else result

    def by_record(self, record: Function, first: Value, *rest: Value) -> Value:
        names, body, sympy_name = _form(record, 1 + len(rest))
        if record.name in _OPERATIONS and not body:
            return _OPERATIONS[record.name](first, *rest)
        here = dict(zip(names, (first, *rest), strict=True), pi=sympy.pi)
        inside = Scope(self.unknowns, here, depth=self.depth, in_record=True)
        if record.domain:
            first = here[names[0]] = inside.chosen(parse(record.domain), first, UNDEFINED)
        if body and not (sympy_name and record.action is Action.ENTRYWISE):
            return inside.value(body)
        # SymPy's function does not tell where it has a pole or a kink. A definition does.
        needed = inside.number(body) if body else add(first, *rest)
        return provided(getattr(sympy, sympy_name)(first, *rest, evaluate=False), needed)

    def chosen(self, condition: Node, value: Expr, otherwise: Expr) -> Expr:
        for link in reversed(self.comparisons(condition)):
            value = choose(link, value, otherwise)
        return value

    def setting(self, target: Node, new: Value) -> Scope:
        """With a name, or one entry of a vector, changed."""
        if not isinstance(target, Index):
            return self.varying(name_of(target), new)
        name, place = name_of(target.base), [self.subscript(i) for i in target.indices]
        return self.varying(name, _changed(self.named(name), place, new))


@lru_cache(maxsize=1024)
def _exactly(number: Number) -> Expr:
    return sympy.Rational(number.value)


def name_of(node: Node) -> str:
    if not isinstance(node, Name):
        raise Unreadable
    return node.name


def _entry(vector: Value, i: int | None) -> Value:
    if isinstance(vector, Vector):
        if i is None and vector.subscripts is None:
            raise Unreadable
        return UNDEFINED if i is None else vector[i]
    if vector != UNDEFINED:
        raise Unreadable
    return vector


def _changed(old: Value, place: Sequence[int | None], new: Value) -> Value:
    if not place:
        return new
    if not isinstance(old, Vector):
        return old
    return Vector(
        old.subscripts, lambda i: _changed(old[i], place[1:], new) if i == place[0] else old[i]
    )


def _repeated(combine: Callable[..., Expr], scope: Scope, body: Node, *indices: Node) -> Expr:
    """The last index is the outermost."""
    if not indices:
        return scope.number(body)
    match indices[-1]:
        case Tuple((Name(name), first, last)):
            ends = scope.number(first), scope.number(last)
        case Name(name) if declared := scope.unknowns.ends_of(name):
            ends = scope.outside.number(declared[0]), scope.outside.number(declared[1])
        case _:
            raise Unreadable

    def term(index: Expr) -> Expr:
        return _repeated(combine, scope.naming(name, index), body, *indices[:-1])

    start, end = map(scope.unknowns.settled, ends)
    if start.is_Integer and end.is_Integer and end - start < MAX_TERMS:
        return combine(*(term(S(i)) for i in range(start, end + 1)))
    if combine is not add:
        raise Unreadable
    return _series(term, start, end)


def _series(term: Callable[[Expr], Expr], start: Expr, end: Expr) -> Expr:
    """Only its upper end is ever infinite."""
    if start == -sympy.oo and end == sympy.oo:
        return add(_series(term, start, S.Zero), _series(term, S.One, end))
    k = sympy.Dummy("k", integer=True)
    if start == -sympy.oo:
        return sympy.Sum(term(negate(k)), (k, -end, sympy.oo))
    return sympy.Sum(term(k), (k, start, end))


def _expectation(scope: Scope, body: Node, index: Node, distribution: Node) -> Expr:
    P: Any = scope.value(distribution)
    outcomes = ((P[x], scope.naming(name_of(index), S(x))) for x in P.subscripts)
    return add(*(multiply(weight, inside.number(body)) for weight, inside in outcomes))


def _derivative(scope: Scope, body: Node, *variables: Node) -> Expr:
    match variables:
        case ():
            return scope.number(body)
        case (*earlier, by, Number() as order):
            return _derivative(scope, body, *earlier, *[by] * int(order.value))
    # Named by depth, so that SymPy's cache knows the same derivative in the next case.
    t = sympy.Symbol(f"(t{scope.depth})", real=True)
    inside = replace(scope.setting(variables[-1], t), depth=scope.depth + 1)
    return Slope(_derivative(inside, body, *variables[:-1]), t, scope.number(variables[-1]))


def _subs(scope: Scope, body: Node, old: Node, new: Node) -> Expr:
    value = scope.value(new)
    inside = scope.setting(old, value)
    result = inside.number(body)
    return result if isinstance(value, Vector) else provided(result, inside.number(old))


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
    if not isinstance(condition, Relation):
        return value
    return scope.chosen(condition, value, _piecewise(scope, *cases[1:]))


BINDERS: dict[str, Callable[..., Expr]] = {
    "Sum": partial(_repeated, add),
    "Product": partial(_repeated, multiply),
    "Expectation": _expectation,
    "Derivative": _derivative,
    "Subs": _subs,
    "Integral": _integral,
    "Limit": _limit,
    "Piecewise": _piecewise,
}
