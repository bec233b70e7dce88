"""A line as it was typed, with numbers in the place of names."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial, reduce

from ..syntax.errors import FormulaError
from ..syntax.operators import (
    BINDERS,
    REPEATED,
    bound_names,
    nested,
    rebuilt,
    substitute,
    variable_name,
    variables,
)
from ..syntax.tree import (
    Binary,
    Call,
    Conditional,
    Index,
    Logic,
    Name,
    Node,
    Relation,
    Tuple,
    number,
)
from .given import Given, parameters
from .meaning import meaning
from .shapes import declared_range
from .space import average_in, parts_of, space_of
from .terms import Head

MAX_TERMS_WRITTEN_OUT = 12


Evaluate = Callable[[Node], Node | None]


def with_numbers(
    formula: Node, given: Given, values: Mapping[str, Node], evaluate: Evaluate = lambda _: None
) -> Node:
    """Definitions that depend on the values are unfolded, and short sums are written out.

    A probability or a mean becomes what a fact says it is, or else what `evaluate` finds.
    """
    return _Spot(given, values, evaluate).filled(formula)


def with_values(
    formula: Node, given: Given, values: Mapping[str, Node], evaluate: Evaluate
) -> Node:
    """As `with_numbers`, but a defined name or a derivative is what `evaluate` finds for it."""
    return _Spot(given, values, evaluate, unfolds=False).filled(formula)


@dataclass(frozen=True)
class _Spot:
    """A place in a formula, and the names that get no value there."""

    given: Given
    values: Mapping[str, Node]
    evaluate: Evaluate
    bound: frozenset[str] = frozenset()
    held: frozenset[str] = frozenset()  # those of the bound names that definitions see too
    unfolds: bool = True

    @property
    def outermost(self) -> _Spot:
        """Where a definition or a declared range is read: outside every sum."""
        return replace(self, bound=self.held)

    def filled(self, node: Node) -> Node:
        if not self.unfolds and self.is_named(node) and (value := self.known(node)):
            return _unbracketed(value)
        match node:
            case Name(name) if name not in self.bound:
                known = self.values.get(name)
                return _unbracketed(known) if known else self.unfolded(node, name)
            case Call() | Index() if average_in(node, self.given):
                return self.average(node)
            case Call(function) if function in space_of(self.given).tables:
                filled = node.map(self.index_of_table)
                return self.known(filled) or filled
            case Index(base, subscripts):
                return self.entry(base, tuple(map(self.filled, subscripts)))
            case Call(function) if variables(node) and function not in self.given.definitions:
                return self.repeated(nested(node)) if function in REPEATED else self.over(node)
        return node.map(self.filled)

    def is_named(self, node: Node) -> bool:
        """Whether it stands for a result, unlike arithmetic that is still to be done."""
        if isinstance(node, Call) and node.function not in REPEATED:
            return bool(variables(node) or average_in(node, self.given))
        is_entry = isinstance(node, Index) and isinstance(node.base, Name)
        return is_entry or (isinstance(node, Name) and node.name not in ("pi", "oo"))

    def average(self, node: Call | Index) -> Node:
        subjects, conditions = parts_of(node)
        if (stated := self.stated(node)) is not None:
            return stated
        if isinstance(node, Call) and isinstance(denial := subjects[0], Logic) and not subjects[1:]:
            inside = (Conditional(denial.operands, conditions),) if conditions else denial.operands
            if denial.operator == "not" and (other := self.stated(Call("P", inside))):
                return Binary("-", number(1), other)
        if isinstance(node, Index):
            return self.known(node) or Index(node.base, tuple(map(self.filled, node.indices)))
        return self.known(node) or node.map(self.filled)

    def stated(self, average: Node) -> Node | None:
        """The right side of a fact such as `P(D) = prevalence`, if that is a plain number."""
        for line in self.given.lines if self.is_unbound(average) else ():
            match line:
                case Relation([left, right], ["="]) if left == average:
                    is_plain = not any(average_in(part, self.given) for part in right.walk())
                    return _unbracketed(self.outermost.filled(right)) if is_plain else None
        return None

    def known(self, node: Node) -> Node | None:
        return self.evaluate(node) if self.is_unbound(node) else None

    def is_unbound(self, node: Node) -> bool:
        """A name that is held may reach it through a distribution."""
        return not self.held and not any(getattr(x, "name", "") in self.bound for x in node.walk())

    def index_of_table(self, argument: Node) -> Node:
        """Its name must stay, since it says which index it is."""
        match argument:
            case Conditional():
                return argument.map(self.index_of_table)
            case Relation([index, value]):
                return Relation((index, self.filled(value)), ("=",))
        value = self.filled(argument)
        return argument if value == argument else Relation((argument, value), ("=",))

    def over(self, binder: Call) -> Node:
        """A derivative, a limit or the like. Its `z[j]` stays an entry, whatever `z` holds."""
        names = set(map(variable_name, variables(binder)))
        held = self.held | names if BINDERS[binder.function].reaches_definitions else self.held
        inside = replace(self, bound=self.bound | names, held=held)
        result = rebuilt(binder, inside.filled(binder.arguments[0]), self.filled)
        # A number cannot replace the variable of a derivative, so it is evaluated there.
        free = self.values.keys() - self.bound - bound_names(binder)
        for variable in dict.fromkeys(variables(binder)):
            if isinstance(variable, Name) and variable.name in free:
                result = Call("Subs", (result, variable, self.values[variable.name]))
        return result

    def unfolded(self, node: Node, name: str, *subscripts: Node) -> Node:
        definition = self.given.definitions.get(name) if self.unfolds else None
        if not definition or isinstance(definition.target, Call) or name in self.bound:
            return node
        if len(indices := parameters(definition)) != len(subscripts):
            return node
        places = dict(zip(indices, map(_unbracketed, subscripts), strict=True))
        body = self.outermost.filled(substitute(definition.body, places))
        names = {each.name for each in body.walk() if isinstance(each, Name)}
        is_progress = body != definition.body and not names & self.bound
        return _unbracketed(body) if names <= {"pi"} or is_progress else node

    def entry(self, base: Node, subscripts: tuple[Node, ...]) -> Node:
        places = list(map(self.whole, subscripts))
        item = vector = self.filled(base)
        for place in places:
            if not isinstance(item, Tuple) or place not in range(1, len(item.items) + 1):
                break
            item = item.items[(place or 0) - 1]
        else:
            return _unbracketed(item)
        plain = Index(base if isinstance(base, Name) else vector, subscripts)
        if isinstance(base, Name) and None not in places:
            return self.unfolded(plain, base.name, *subscripts)
        return plain

    def repeated(self, call: Call) -> Node:
        body, index = call.arguments
        name, *ends = index.items if isinstance(index, Tuple) else (index,)
        if not isinstance(name, Name):
            return call
        if ends:
            ends = list(map(self.filled, ends))
            index = Tuple((name, *ends))
        elif declared := declared_range(name, self.given):
            ends = list(map(self.outermost.filled, declared.children()))
            if ends != list(declared.children()) and None not in map(self.whole, ends):
                index = Tuple((name, *ends))
        match list(map(self.whole, ends)):
            case [int(first), int(last)] if 0 <= last - first < MAX_TERMS_WRITTEN_OUT:
                each = (self.at(body, name, number(n)) for n in range(first, last + 1))
                items = map(replace(self, bound=self.bound - {name.name}).filled, each)
                return reduce(partial(Binary, REPEATED[call.function]), items)
        inside = replace(self, bound=self.bound | {name.name})
        return Call(call.function, (inside.filled(body), index))

    def at(self, body: Node, index: Name, value: Node) -> Node:
        """With a value for an index. A table's `p(z)` becomes `p(z = 1)`."""
        tables, mark = space_of(self.given).tables, Name(f"{index.name} =")

        def marked(node: Node, is_argument: bool = False) -> Node:
            if is_argument and index in (node, *getattr(node, "operands", ())[:1]):
                return Relation((mark, getattr(node, "operands", [node])[-1]), ("=",))
            if index.name in bound_names(node):
                return node
            is_table = isinstance(node, Call) and node.function in tables
            has_arguments = is_table or (is_argument and isinstance(node, Conditional))
            return node.map(lambda part: marked(part, has_arguments))

        return substitute(substitute(marked(body), {index.name: value}), {mark.name: index})

    def whole(self, node: Node) -> int | None:
        if any(isinstance(part, Name) and part.name in self.bound for part in node.walk()):
            return None
        if isinstance(node, Name) and node.name not in self.given.definitions:
            return None
        with suppress(FormulaError):
            term = meaning(node, self.given)
            parts = term.parts if term.head == Head.ADD else (term,)
            if all(part.head == Head.NUMBER and part.value.denominator == 1 for part in parts):
                return sum(int(part.value) for part in parts)
        return None


def _unbracketed(node: Node) -> Node:
    return replace(node, bracketed=False)
