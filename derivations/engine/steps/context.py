"""What is known at one spot of a line: the `given` lines and the sums around the spot."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial

from ..functions import FUNCTIONS, Action, Function
from ..prover.checker import check
from ..semantics.deltas import slope_in
from ..semantics.given import Given, parameters
from ..semantics.meaning import Reading, Scope
from ..semantics.shapes import Shapes, declared_range
from ..semantics.terms import variable
from ..syntax.errors import FormulaError
from ..syntax.operators import (
    INDEX_LETTERS,
    REPEATED,
    free_names,
    name_of,
    nested,
    rebound,
    subscripted,
    substitute,
    unused_letter,
)
from ..syntax.tree import Call, Index, Membership, Name, Node, Range, Shape, Tuple
from .algebra import Product, collected, negated, terms, total
from .trees import Series, call, is_call


@dataclass(frozen=True)
class Context:
    given: Given
    question: Node  # the line that the working starts from
    taken: frozenset[str]  # names that a summation index must not hide
    shapes: Shapes = field(compare=False)
    bound: tuple[Membership, ...] = ()  # the indices of the sums around this spot
    varying: frozenset[str] = frozenset()  # the variables of the derivatives around it

    def __hash__(self) -> int:
        return hash(self.taken)  # far quicker than hashing the trees

    @classmethod
    def of(cls, line: Node, given: Given) -> Context:
        hidden = (outer_names(name, given) for name in given.definitions)
        question = explicit(line, given)
        taken = free_names(question).union(given.definitions, *hidden)
        return cls(given, question, taken, Shapes(given))

    def inside(self, node: Node) -> Context:
        """The context of the node's children."""
        if not (series := Series.of(node, REPEATED)):
            return self
        bound = (*self.bound, Membership((Name(series.index),), series.span))
        return replace(self, taken=self.taken | {series.index}, bound=bound)

    def proves(self, claim: Node) -> bool:
        names = free_names(claim)
        ranges = (line for line in self.bound if not free_names(line.members[0]).isdisjoint(names))
        try:
            return bool(check(claim, self.given + Given(tuple(ranges))))
        except FormulaError:
            return False

    def built_in(self, node: Node, action: Action | None = None) -> Function | None:
        """The record of the function that is called, unless the author has defined that name."""
        name = node.function if isinstance(node, Call) else ""
        function = None if name in self.given.definitions else FUNCTIONS.get(name)
        return function if function and action in (None, function.action) else None

    def range_of(self, index: Node) -> Range | None:
        ranges = [line.domain for line in self.bound if line.members == (index,)]
        if ranges and isinstance(ranges[-1], Range):
            return ranges[-1]
        return declared_range(index, self.given)

    def new_index(self, span: Range, avoiding: frozenset[str] = frozenset()) -> str:
        """An index that the author declared for this range if one is free, else a new letter."""
        taken = self.taken | avoiding
        declared = self.given.memberships
        fitting = (name for name in declared if declared_range(Name(name), self.given) == span)
        mentioned = (node for line in self.given.lines for node in line.walk())
        letters = {node.name for node in mentioned if isinstance(node, Name)} & set(INDEX_LETTERS)
        return next((n for n in fitting if n not in taken), None) or unused_letter(taken | letters)

    def summed(self, summand: Callable[..., Node], shape: Shape, *about: Node) -> Node:
        """The sum over a new index for each range. They are none of the names in `about`."""
        if not shape:
            return summand()
        assert shape[0], "a formula that sums a vector of no length has no meaning"
        index = Name(self.new_index(shape[0], frozenset().union(*map(free_names, about))))
        inner = self.summed(partial(summand, index), shape[1:], index, *about)
        return call("Sum", inner, Tuple((index, *shape[0].children())))

    def apart(self, node: Node) -> Node:
        """The formula with a new name for each summation index that hides an outer name."""
        series = Series.of(node, REPEATED)
        if isinstance(node, Call) and series and series.index in self.taken:
            new = self.new_index(series.span, free_names(series.body))
            node = rebound(node, series.at(Name(new)), new)
        return node.map(self.inside(node).apart)

    def reach(self, node: Node, held: frozenset[str] = frozenset()) -> frozenset[str]:
        """The names that a formula depends on, through all definitions but those `held`."""
        found, waiting = set(), list(free_names(node))
        while waiting:
            name = waiting.pop()
            if name not in found:
                found.add(name)
                defined = name.removesuffix("()")
                if defined in self.given.definitions and name not in held:
                    waiting += outer_names(defined, self.given)
        return frozenset(found)


@lru_cache(maxsize=20_000)
def shape(node: Node, context: Context) -> Shape:
    return context.shapes.of(node)


def contractions(term: Product, index: str, context: Context) -> Iterator[tuple[Node, Node]]:
    """For each delta that lets only one value of the index through: it, and the term there."""
    indices = [index, *(name_of(line.members[0]) for line in context.bound)]
    scope = Scope(Reading(context.given), {name: variable(name) for name in indices})
    for position, factor in enumerate(term.factors):
        is_delta = is_call(factor.base, "delta") and factor.power > 0
        if is_delta and (slope := slope_in(scope.number(factor.base), variable(index))):
            mine, other = list(factor.base.children())[::slope]
            place = total(collected(terms(other) + terms(negated(mine)) + terms(Name(index))))
            if index not in free_names(place):
                yield place, substitute(term.spliced(position, Product()).tree(), {index: place})


@lru_cache(maxsize=1024)
def outer_names(name: str, given: Given) -> frozenset[str]:
    """The names in a definition's body, other than its parameters."""
    definition = given.definitions[name]
    return free_names(explicit(definition.body, given)) - set(parameters(definition))


def explicit(node: Node, given: Given) -> Node:
    """The one spelling that the rules read: a range on each sum, a variable to each derivative."""
    node = nested(node) if isinstance(node, Call) else node
    node = replace(node, place=None, bracketed=False).map(lambda part: explicit(part, given))
    match node:
        case Index(base, indices):
            return subscripted(base, *indices)
        case Call(name, (body, i)) if name in REPEATED and (span := declared_range(i, given)):
            return call(name, body, Tuple((i, *span.children())))
    return node


def abbreviated(node: Node, given: Given) -> Node:
    """`Sum(f, i)` for `Sum(f, (i, 1, K))`, where that is the declared range of `i`."""
    node = node.map(lambda part: abbreviated(part, given))
    match node, Series.of(node, REPEATED):
        case Call(name), Series(body, index, span) if declared_range(Name(index), given) == span:
            return call(name, body, Name(index))
    return node
