"""What names and formulas mean at one spot: definitions unfolded, and shapes checked."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any, TypeVar

from ..functions import FUNCTIONS, WRITTEN_OTHERWISE
from ..syntax.errors import FormulaError, did_you_mean
from ..syntax.names import dissect, is_letter
from ..syntax.operators import BINDERS
from ..syntax.source import to_text
from ..syntax.tree import Call, Conditional, Definition, Index, Name, Node, Range, Statement
from . import builtins, terms
from .averages import Ledger
from .given import Given, parameters
from .shapes import declared_range, declared_shape, is_unspecified, require_declared_sizes
from .slopes import derivative
from .space import Space, average_in, space_of
from .terms import CONSTANTS, Head, Term, fresh, guard, variable
from .vectors import (
    Span,
    Value,
    Vector,
    collapsed,
    described,
    entrywise,
    free_vector,
    put,
    stand_in_for,
)

MAX_DEFINITION_DEPTH = 30
MAX_READING_STEPS = 100_000
MAX_ORDER = 8
PI_IS_CONSTANT = "`pi` is the constant 3.14..., unless you declare it: `pi in reals`."
_DECLARATIONS = {
    "P": " For a probability, declare `A, B in events`.",
    "E": " For a mean, declare `X in random`.",
}

_signature = cache(inspect.signature)
Result = TypeVar("Result")


def pointing_at(node: Node, read: Callable[..., Result], *arguments: object) -> Result:
    """Errors that have no place yet get that of the node."""
    try:
        return read(*arguments)
    except RecursionError:
        raise terms.TooLarge("This formula is too deep once it is unfolded.") from None
    except FormulaError as error:
        if error.place or not node.place:
            raise
        raise type(error)(error.reason, node.place) from None


def _number(value: Value, node: Node) -> Term:
    if isinstance(value := collapsed(value), Vector):
        text, shape = to_text(node), described(value)
        raise FormulaError(
            f"`{text}` is {shape}, but a number is needed here. Give it a subscript.", node.place
        )
    return value


@dataclass
class Reading:
    """What all the scopes of one formula share."""

    given: Given
    forms: Mapping[str, Callable[..., Value]]  # the built-ins that read their own arguments
    term_of: Callable[[Scope, str, Term], Value]  # reads a sequence at a place
    in_table: Callable[[Scope, Call], Term]  # reads `p(z | x)`
    bound_spans: dict[Term, Span] = field(default_factory=dict)
    sequences: dict[Hashable, Any] = field(default_factory=dict)  # those read so far
    ledger: Ledger = field(default_factory=Ledger)
    stand_ins_for_chance: set[str] = field(default_factory=set)
    steps: int = 0

    @cached_property
    def space(self) -> Space:
        return space_of(self.given)


@dataclass(eq=False)
class Scope:
    """What names mean at one spot of a formula.

    `local` names (summation indices, parameters) are seen only where they are written. `held`
    names (the variable of a derivative, a limit, ...) are seen inside definitions as well, and
    so are the `marks` that the reading of sequences leaves for itself.
    """

    reading: Reading
    local: Mapping[str, Value] = field(default_factory=dict)
    held: Mapping[str, Value] = field(default_factory=dict)
    unfolding: tuple[str, ...] = ()
    marks: tuple[Hashable, ...] = ()
    is_averaged: bool = False  # as inside `E`, where a value may be random

    @property
    def given(self) -> Given:
        return self.reading.given

    def binding(self, name: str, value: Value) -> Scope:
        return replace(self, local={**self.local, name: value})

    def under(self, binder: str, name: str, value: Value) -> Scope:
        """That of the binder's body."""
        if name in self.local or not BINDERS[binder].reaches_definitions:
            return self.binding(name, value)
        return replace(self, held={**self.held, name: value})

    def outermost(self, *, held: bool = False) -> Scope:
        if held:
            return Scope(self.reading, {}, self.held, self.unfolding, self.marks, self.is_averaged)
        return Scope(self.reading, {}, {}, self.unfolding)

    def binds(self, name: str) -> bool:
        return name in self.local or name in self.held

    def has_terms(self, name: str) -> bool:
        """Whether it is a sequence here, or is defined from one a term at a time."""
        return name in self.given.with_terms and not self.binds(name)

    def is_random(self, value: Value) -> bool:
        if not (names := self.reading.space.variables):
            return False
        term = (
            value.entry(*(fresh("i") for _ in value.spans)) if isinstance(value, Vector) else value
        )
        return not term.free.isdisjoint([*names, *self.reading.stand_ins_for_chance])

    def is_event(self, node: Node) -> bool:
        """Whether it is a statement, or a name for one."""
        if not isinstance(node, Name):
            return isinstance(node, Statement)
        if self.binds(node.name):
            return getattr(self.named(node.name), "head", None) == Head.TEST
        if definition := self.given.definitions.get(node.name):
            return self.outermost().entering(node.name).is_event(definition.body)
        declared = self.reading.space.variables.get(node.name)
        return bool(declared and declared.is_event)

    def stand_in(self, name: str, value: Value) -> Value:
        new = stand_in_for(name, value)
        if self.is_random(value):
            self.reading.stand_ins_for_chance.add(new.name)
        return new

    def random(self, name: str) -> Value:
        """A random variable, or an event as 0 or 1."""
        size = self.reading.space.variables[name].size
        if not self.is_averaged:
            raise _outside_an_average(name)
        if not size:
            return variable(name)
        length = self.outermost(held=True).entering(name).number(size)
        return free_vector(name, ((terms.ONE, length),))

    def number(self, node: Node) -> Term:
        return _number(self.value(node), node)

    def value(self, node: Node) -> Value:
        self.reading.steps += 1
        if self.reading.steps > MAX_READING_STEPS:
            raise terms.TooLarge(
                f"This formula is too large to unfold: the limit is {MAX_READING_STEPS} steps."
            )
        return pointing_at(node, self._value, node)

    def _value(self, node: Node) -> Value:
        match node:
            case Name(name):
                return self.named(name)
            case Index(_, arguments) if average_in(node, self.given):
                return self.reading.forms["E"](self, *arguments)
            case Conditional():
                raise FormulaError("`|` belongs in `P(A | B)`, `E[X | B]` or a table's `p(z | x)`.")
            case Index(Name(name), (place, *rest)) if self.has_terms(name):
                if rest:
                    return self.value(Index(Index(node.base, (place,)), tuple(rest)))
                span = self.range_of_terms(name)
                return self.reading.term_of(self, name, self.within(self.number(place), span))
            case Index():
                vector, subscripts = self.subscripted(node)
                return vector.row(*subscripts)
            case Call():
                return self.called(node)
        if (value := builtins.computed(node, self.value)) is None:
            raise FormulaError(f"`{to_text(node)}` is not a value.")
        return value

    def named(self, name: str) -> Value:
        if self.binds(name):
            return self.local[name] if name in self.local else self.held[name]
        if name in self.given.sequences:
            raise FormulaError(f"`{name}` is a sequence. Name one of its terms, as `{name}[t]`.")
        if definition := self.given.definitions.get(name):
            return self.defined(name, definition)
        if declared := self.reading.space.variables.get(name):
            if declared.is_event:
                raise FormulaError(
                    f"`{name}` is an event: write `P({name})` or `indicator({name})`."
                )
            return self.random(name)
        if indices := self.reading.space.tables.get(name):
            raise FormulaError(f"`{name}` is a table: write `{name}({', '.join(indices)})`.")
        if shape := declared_shape(name, self.given):
            return free_vector(name, tuple(map(self.outermost().entering(name).span, shape)))
        if is_unspecified(name, self.given):
            raise FormulaError(f"`{name}` is a function: write `{name}(x)`.")
        if name in self.given.memberships:
            return variable(name)
        return CONSTANTS.get(name) or variable(name)

    def defined(self, name: str, definition: Definition) -> Value:
        inner = self.outermost(held=True).entering(name)
        if isinstance(definition.target, Call):
            raise FormulaError(f"`{name}` is a function: write `{to_text(definition.target)}`.")
        if isinstance(definition.target, Name):
            return inner.value(definition.body)
        read = self.reading.term_of if self.has_terms(name) else Scope.defined_at

        def defined_entry(*subscripts: Term) -> Term:
            return _number(read(self, name, *subscripts), definition.body)

        return Vector(tuple(map(inner.declared_span, parameters(definition))), defined_entry)

    def defined_at(self, name: str, *subscripts: Term) -> Value:
        """What `phat[i] := ...` gives at these subscripts."""
        definition, scope = self.given.definitions[name], self.outermost(held=True).entering(name)
        for index, subscript in zip(parameters(definition), subscripts, strict=True):
            scope = scope.binding(index, subscript)
        doubtful = [each for each in subscripts if each.head == Head.WITHIN]
        return entrywise(lambda body: guard(body, *doubtful), scope.value(definition.body))

    def range_of_terms(self, name: str) -> Span | None:
        """A sequence runs on from its start, but `g[t] := ...` has the range of its `t`."""
        definition = self.given.definitions.get(name)
        return self.declared_span(parameters(definition)[0]) if definition else None

    def entering(self, name: str) -> Scope:
        if name in self.unfolding:
            cycle = " -> ".join((*self.unfolding[self.unfolding.index(name) :], name))
            raise FormulaError(f"`{name}` is defined in terms of itself: {cycle}.")
        if len(self.unfolding) >= MAX_DEFINITION_DEPTH:
            raise FormulaError(f"Definitions may nest at most {MAX_DEFINITION_DEPTH} deep.")
        return replace(self, unfolding=(*self.unfolding, name))

    def declared_span(self, index: str) -> Span | None:
        if declared := declared_range(Name(index), self.given):
            return self.outermost(held=True).entering(f"the range of {index}").span(declared)
        return None

    def span(self, ends: Range) -> Span:
        return self.number(ends.first), self.number(ends.last)

    def subscripted(self, node: Index) -> tuple[Vector, list[Term]]:
        vector, base = self.value(node.base), to_text(node.base)
        if not isinstance(vector, Vector) and isinstance(node.base, Index):
            raise FormulaError(f"`{base}` is a number, and takes no subscript.", node.place)
        if not isinstance(vector, Vector):
            raise FormulaError(
                f"`{base}` is not a vector. Declare it in a given line, as `{base} in reals(K)`."
                + " For a mean, declare what is random: `X in random`." * (base == "E"),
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
        name, definitions, forms = call.function, self.given.definitions, self.reading.forms
        if name in self.given.sequences:
            raise FormulaError(f"`{name}` is a sequence. Its terms are written `{name}[t]`.")
        if call.primes or is_unspecified(name, self.given):
            return self.of_one_number(call)
        if name in self.reading.space.tables:
            return self.reading.in_table(self, call)
        if name in definitions and isinstance(definitions[name].target, Call):
            return self.applied(call, definitions[name])
        is_idle = name in ("P", "E") and not average_in(call, self.given)
        if name in definitions or name not in {*forms, *FUNCTIONS} or is_idle:
            raise FormulaError(self.why_not_callable(call))
        if name not in forms:
            require_declared_sizes(call, self.given, self.local)
            builtins.form_of(FUNCTIONS[name], len(call.arguments))
            return builtins.applied(FUNCTIONS[name], [self.value(each) for each in call.arguments])
        try:
            _signature(forms[name]).bind(self, *call.arguments)
        except TypeError:
            count = len(call.arguments)
            raise FormulaError(f"`{name}` does not take {count} argument(s).") from None
        return forms[name](self, *call.arguments)

    def of_one_number(self, call: Call) -> Value:
        """`f(x)` for an unspecified function, and `f'(x)` for any."""
        name = call.unprimed
        if len(call.arguments) != 1 or call.primes > MAX_ORDER:
            raise FormulaError(f"`{name}` takes one argument here, and at most {MAX_ORDER} primes.")
        argument, order = self.value(call.arguments[0]), terms.number(call.primes)
        if is_unspecified(name, self.given):
            return entrywise(lambda x: Term(Head.UNSPECIFIED, (x, order), name), argument)
        point = fresh("x")
        slope = self.binding("x", point).number(Call(name, (Name("x"),)))
        for _ in range(call.primes):
            slope = derivative(slope, point)
        return entrywise(lambda x: put(slope, {point.name: x}), argument)

    def why_not_callable(self, call: Call) -> str:
        name, inside = call.function, ", ".join(map(to_text, call.arguments))
        own = [n for n, line in self.given.definitions.items() if isinstance(line.target, Call)]
        known = [*own, *self.reading.forms, *FUNCTIONS]
        if name in WRITTEN_OTHERWISE and name not in self.given.definitions:
            return f"`{name}` is not a function. Write `{WRITTEN_OTHERWISE[name]}`."
        if len(name) > 2 and name not in known and (guess := did_you_mean(name, known, 0.8)):
            return f"`{name}` is not a function.{guess} Or define it: `{name}(x) := ...`."
        is_a_value = name in {*self.given.definitions, *self.given.memberships, *self.local}
        if not is_a_value and not is_letter(dissect(name).stem):
            return f"`{name}` is not a function that is built in. Define it: `{name}(x) := ...`."
        return (
            f"`{name}` is not a function. To multiply, write `{name}*({inside})`; "
            f"to define it, give `{name}(x) := ...`; for any function, give `{name} in functions`."
            + _DECLARATIONS.get(name, "")
        )

    def applied(self, call: Call, definition: Definition) -> Value:
        names = parameters(definition)
        if len(names) != len(call.arguments):
            target = to_text(definition.target)
            raise FormulaError(f"`{target}` takes {len(names)} argument(s).")
        # It may take the mean of an argument, which must then be seen to be random.
        outer = replace(self, is_averaged=True)
        inner = outer.outermost(held=True).entering(call.function)
        arguments: dict[str, Value] = {}
        for name, argument in zip(names, call.arguments, strict=True):
            is_event = bool(self.reading.space.variables) and self.is_event(argument)
            value = outer.value(Call("indicator", (argument,)) if is_event else argument)
            if not self.is_random(value):
                stand_in = stand_in_for(name, value)
                arguments[stand_in.name], value = value, stand_in
            inner = inner.binding(name, value)
        result = entrywise(lambda body: put(body, arguments), inner.value(definition.body))
        if not self.is_averaged and self.is_random(result):
            raise _outside_an_average(to_text(call))
        return result


def _outside_an_average(text: str) -> FormulaError:
    return FormulaError(
        f"`{text}` is random, so it stands only inside `E`, `Var`, `Cov`, `P` or `pdf`. "
        "For what is always so, write `P(X > 0) = 1`."
    )
