"""From the tree as typed to the term it means, under the `given` lines."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from functools import cache, partial

from ..functions import FUNCTIONS, WRITTEN_OTHERWISE
from ..syntax.errors import FormulaError, did_you_mean
from ..syntax.operators import BINDERS
from ..syntax.source import to_text
from ..syntax.tree import Call, Definition, Index, Name, Node, Number, Range, Relation, Side, Tuple
from . import builtins, terms
from .given import Given, parameters
from .shapes import declared_range, declared_shape
from .slopes import derivative
from .terms import INFINITY, PI, Head, Term, choice, delta, fresh, guard, variable
from .vectors import Span, Value, Vector, entrywise, free_vector, put, stand_in_for

MAX_DEFINITION_DEPTH = 30
MAX_READING_STEPS = 100_000
MAX_ORDER = 8
PI_IS_CONSTANT = "`pi` is the constant 3.14..., unless you declare it: `pi in reals`."

_signature = cache(inspect.signature)


def meaning(tree: Node, given: Given) -> Term:
    """The term of a formula that stands for one number."""
    return Scope(Reading(given)).number(tree)


class Reading:
    """What all the scopes of one formula share."""

    def __init__(self, given: Given) -> None:
        self.given = given
        self.bound_spans: dict[Term, Span] = {}
        self.steps = 0


class Scope:
    """What names mean at one spot of a formula.

    `local` names (summation indices, parameters) are seen only where they are written. `held`
    names (the variable of a derivative, a limit, ...) are seen inside definitions as well.
    """

    def __init__(
        self,
        reading: Reading,
        local: Mapping[str, Value] | None = None,
        held: Mapping[str, Value] | None = None,
        unfolding: tuple[str, ...] = (),
    ) -> None:
        self.reading = reading
        self.given = reading.given
        self.local = local or {}
        self.held = held or {}
        self.unfolding = unfolding

    def binding(self, name: str, value: Value) -> Scope:
        return Scope(self.reading, {**self.local, name: value}, self.held, self.unfolding)

    def under(self, binder: str, name: str, value: Value) -> Scope:
        """That of the binder's body."""
        if name in self.local or not BINDERS[binder].reaches_definitions:
            return self.binding(name, value)
        return Scope(self.reading, self.local, {**self.held, name: value}, self.unfolding)

    def outermost(self, *, held: bool = False) -> Scope:
        return Scope(self.reading, None, self.held if held else None, self.unfolding)

    def number(self, node: Node) -> Term:
        value = self.value(node)
        if isinstance(value, Vector):
            text = to_text(node)
            raise FormulaError(
                f"`{text}` is a vector, but a number is needed here. Give it a subscript.",
                node.place,
            )
        return value

    def value(self, node: Node) -> Value:
        self.reading.steps += 1
        if self.reading.steps > MAX_READING_STEPS:
            raise terms.TooLarge(
                f"This formula is too large to unfold: the limit is {MAX_READING_STEPS} steps."
            )
        try:
            return self._value(node)
        except RecursionError:
            raise terms.TooLarge("This formula is too deep once it is unfolded.") from None
        except FormulaError as error:
            if error.place or not node.place:
                raise
            raise type(error)(error.reason, node.place) from None

    def _value(self, node: Node) -> Value:
        match node:
            case Name(name):
                return self.named(name)
            case Index():
                vector, subscripts = self.subscripted(node)
                return vector.row(*subscripts)
            case Call():
                return self.called(node)
        if (value := builtins.computed(node, self.value)) is None:
            raise FormulaError(f"`{to_text(node)}` is not a value.")
        return value

    def named(self, name: str) -> Value:
        if name in self.local or name in self.held:
            return self.local[name] if name in self.local else self.held[name]
        if definition := self.given.definitions.get(name):
            return self.defined(name, definition)
        if shape := declared_shape(name, self.given):
            return free_vector(name, tuple(map(self.outermost().entering(name).span, shape)))
        if name in self.given.memberships:
            return variable(name)
        return {"pi": PI, "oo": INFINITY}.get(name) or variable(name)

    def defined(self, name: str, definition: Definition) -> Value:
        inner = self.outermost(held=True).entering(name)
        if isinstance(definition.target, Call):
            raise FormulaError(f"`{name}` is a function: write `{to_text(definition.target)}`.")
        if isinstance(definition.target, Name):
            return inner.value(definition.body)
        indices = parameters(definition)

        def defined_entry(*subscripts: Term) -> Term:
            scope = inner
            for index, subscript in zip(indices, subscripts, strict=True):
                scope = scope.binding(index, subscript)
            body = scope.number(definition.body)
            return guard(body, *(each for each in subscripts if each.head == Head.WITHIN))

        return Vector(tuple(map(inner.declared_span, indices)), defined_entry)

    def entering(self, name: str) -> Scope:
        if name in self.unfolding:
            cycle = " -> ".join((*self.unfolding[self.unfolding.index(name) :], name))
            raise FormulaError(f"`{name}` is defined in terms of itself: {cycle}.")
        if len(self.unfolding) >= MAX_DEFINITION_DEPTH:
            raise FormulaError(f"Definitions may nest at most {MAX_DEFINITION_DEPTH} deep.")
        return Scope(self.reading, self.local, self.held, (*self.unfolding, name))

    def declared_span(self, index: str) -> Span | None:
        if declared := declared_range(Name(index), self.given):
            return self.outermost(held=True).entering(f"the range of {index}").span(declared)
        return None

    def span(self, ends: Range) -> Span:
        return self.number(ends.first), self.number(ends.last)

    def subscripted(self, node: Index) -> tuple[Vector, list[Term]]:
        vector, base = self.value(node.base), to_text(node.base)
        if not isinstance(vector, Vector):
            raise FormulaError(
                f"`{base}` is not a vector. Declare it in a given line, as `{base} in reals(K)`.",
                node.place,
            )
        if len(node.indices) > len(vector.spans):
            raise FormulaError(f"`{base}` takes {len(vector.spans)} subscript(s).", node.place)
        subscripts = map(self.number, node.indices)
        return vector, [self.within(*pair) for pair in zip(subscripts, vector.spans, strict=False)]

    def within(self, subscript: Term, span: Span | None) -> Term:
        """The subscript, made undefined outside the span unless it is plainly inside."""
        if span is None or self.reading.bound_spans.get(subscript) == span:
            return subscript
        is_index = subscript.head == Head.VARIABLE
        if is_index and self.outermost().declared_span(subscript.name) == span:
            return subscript
        first, last = span
        if subscript.head == first.head == last.head == Head.NUMBER:
            value = subscript.value
            if value.denominator == 1 and first.value <= value <= last.value:
                return subscript
        return Term(Head.WITHIN, (subscript, first, last))

    def called(self, call: Call) -> Value:
        name, definitions = call.function, self.given.definitions
        if name in definitions and isinstance(definitions[name].target, Call):
            return self.applied(call, definitions[name])
        if name in definitions or name not in FORMS | FUNCTIONS:
            raise FormulaError(self.why_not_callable(call))
        if name in FUNCTIONS:
            builtins.form_of(FUNCTIONS[name], len(call.arguments))
            return builtins.applied(FUNCTIONS[name], [self.value(each) for each in call.arguments])
        try:
            _signature(FORMS[name]).bind(self, *call.arguments)
        except TypeError:
            count = len(call.arguments)
            raise FormulaError(f"`{name}` does not take {count} argument(s).") from None
        return FORMS[name](self, *call.arguments)

    def why_not_callable(self, call: Call) -> str:
        name, inside = call.function, ", ".join(map(to_text, call.arguments))
        own = [n for n, line in self.given.definitions.items() if isinstance(line.target, Call)]
        known = [*own, *FORMS, *FUNCTIONS]
        if name in WRITTEN_OTHERWISE and name not in self.given.definitions:
            return f"`{name}` is not a function. Write `{WRITTEN_OTHERWISE[name]}`."
        if len(name) > 2 and name not in known and (guess := did_you_mean(name, known)):
            return f"`{name}` is not a function.{guess} Or define it: `{name}(x) := ...`."
        return (
            f"`{name}` is not a function. To multiply, write `{name}*({inside})`; "
            f"to define it, give `{name}(x) := ...`."
        )

    def applied(self, call: Call, definition: Definition) -> Value:
        names = parameters(definition)
        if len(names) != len(call.arguments):
            target = to_text(definition.target)
            raise FormulaError(f"`{target}` takes {len(names)} argument(s).")
        inner = self.outermost(held=True).entering(call.function)
        arguments: dict[str, Value] = {}
        for name, argument in zip(names, call.arguments, strict=True):
            value = self.value(argument)
            stand_in = stand_in_for(name, value)
            inner = inner.binding(name, stand_in)
            arguments[stand_in.name] = value
        return entrywise(lambda body: put(body, arguments), inner.value(definition.body))


# The built-ins that bind a name or hold a condition, and so read their own arguments.


def _repeated(binder: str, scope: Scope, body: Node, *indices: Node) -> Term:
    """`Sum(f, i)`, `Sum(f, (i, 1, K))`, and `Sum(f, j, i)` for `Sum(Sum(f, j), i)`."""
    if not indices:
        raise FormulaError(f"Name the index too: `{binder}(f, i)`.")
    *inner, outer = indices
    name, span = _index_and_span(scope, outer)
    bound = fresh(name)
    scope.reading.bound_spans[bound] = span
    inside = scope.under(binder, name, bound)
    term = _repeated(binder, inside, body, *inner) if inner else inside.number(body)
    return Term(Head[binder.upper()], (term, bound, *span))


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


def _derivative(scope: Scope, body: Node, by: Node, *more: Node) -> Term:
    """`Derivative(f, x)`, `Derivative(f, x, 2)` or `Derivative(f, x, y)`."""
    variables = [by]
    for item in more:
        if not isinstance(item, Number):
            variables.append(item)
        elif item.value in range(1, MAX_ORDER + 1):
            variables += variables[-1:] * (int(item.value) - 1)
        else:
            raise FormulaError(f"An order is a whole number from 1 to {MAX_ORDER}.", item.place)
    return _differentiated(scope, body, variables)


def _differentiated(scope: Scope, body: Node, variables: list[Node]) -> Term:
    if not variables:
        return scope.number(body)
    *inner, by = variables
    name = _name(by.base if isinstance(by, Index) else by)
    value = scope.named(name)
    if name == "pi" and value == PI:
        raise FormulaError(PI_IS_CONSTANT, by.place)
    stand_in = stand_in_for(name, value)
    inside = scope.under("Derivative", name, stand_in)
    target = inside.number(by)
    slope = derivative(_differentiated(inside, body, inner), target)
    return put(guard(slope, target), {stand_in.name: value})


def _subs(scope: Scope, body: Node, old: Node, new: Node) -> Term:
    name = _name(old.base if isinstance(old, Index) else old)
    if isinstance(old, Index):
        return _subs_entry(scope, body, name, old, scope.number(new))
    value = scope.value(new)
    if isinstance(value, Vector):
        present = scope.named(name)
        if isinstance(present, Vector) and present.spans != value.spans:
            raise FormulaError("These vectors must be declared with the same length.", new.place)
    stand_in = stand_in_for(name, value)
    return put(scope.under("Subs", name, stand_in).number(body), {stand_in.name: value})


def _subs_entry(scope: Scope, body: Node, name: str, old: Index, new: Term) -> Term:
    vector, _ = scope.subscripted(old)
    stand_in = stand_in_for(name, vector)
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
            case Tuple((value, Relation(operands, operators))) if "~=" not in operators:
                sides, otherwise, result = map(scope.number, operands), result, scope.number(value)
                for condition in reversed(terms.comparisons(list(sides), operators)):
                    result = choice(condition, result, otherwise)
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
}
