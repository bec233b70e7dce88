"""What is known at one spot of a line: the `given` lines and the sums around the spot."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

from ..engine.functions import FUNCTIONS, Action, Function
from ..formula.errors import FormulaError
from ..formula.given import Given, parameters
from ..formula.tree import Call, Index, Membership, Name, Node, Number, Range, Tuple
from ..proof.checker import check
from .trees import (
    INDEX_LETTERS,
    bound_name,
    call,
    free_names,
    is_call,
    rebound,
    subscripted,
    substitute,
    unused_letter,
)


@dataclass(frozen=True)
class Context:
    given: Given
    question: Node  # the line that the working starts from
    taken: frozenset[str]  # names that a summation index must not hide
    bound: tuple[Membership, ...] = ()  # the indices of the sums around this spot
    varying: frozenset[str] = frozenset()  # the variables of the derivatives around it

    def __hash__(self) -> int:
        return hash(self.taken)  # far quicker than hashing the trees

    @classmethod
    def of(cls, line: Node, given: Given) -> Context:
        hidden = (outer_names(name, given) for name in given.definitions)
        question = explicit(line, given)
        return cls(given, question, free_names(question).union(given.definitions, *hidden))

    def inside(self, node: Node) -> Context:
        """The context of the node's children."""
        match node:
            case Call("Sum" | "Product", (_, Tuple((Name(name) as index, first, last)))):
                bound = (*self.bound, Membership((index,), Range(first, last)))
                return replace(self, taken=self.taken | {name}, bound=bound)
        return self

    def proves(self, claim: Node) -> bool:
        names = free_names(claim)
        ranges = (line for line in self.bound if not free_names(line.members[0]).isdisjoint(names))
        try:
            return bool(check(claim, self.given + Given(tuple(ranges))))
        except FormulaError:
            return False

    def built_in(self, node: Node, action: Action | None = None) -> Function | None:
        """The record of the function that is called, unless the author has defined that name."""
        is_free = isinstance(node, Call) and node.function not in self.given.definitions
        function = FUNCTIONS.get(node.function) if isinstance(node, Call) and is_free else None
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

    def summed(self, summand: Callable[[Node], Node], span: Range, *about: Node) -> Node:
        """The sum over a new index, which is none of the names in `about`."""
        index = Name(self.new_index(span, frozenset().union(*map(free_names, about))))
        return call("Sum", summand(index), Tuple((index, span.first, span.last)))

    def apart(self, node: Node) -> Node:
        """The formula with a new name for each summation index that hides an outer name."""
        match node:
            case Call("Sum" | "Product", (body, Tuple((Name(name), first, last)))):
                if name in self.taken:
                    new = self.new_index(Range(first, last), free_names(body))
                    node = rebound(node, substitute(body, {name: Name(new)}), new)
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


def declared_range(index: Node, given: Given) -> Range | None:
    domains = given.memberships.get(index.name, ()) if isinstance(index, Name) else ()
    return next((domain for domain in domains if isinstance(domain, Range)), None)


@lru_cache(maxsize=1024)
def outer_names(name: str, given: Given) -> frozenset[str]:
    """The names in a definition's body, other than its parameters."""
    definition = given.definitions[name]
    return free_names(explicit(definition.body, given)) - set(parameters(definition))


def explicit(node: Node, given: Given) -> Node:
    """The one spelling that the rules read: a range on each sum, a variable to each derivative."""
    node = replace(node, place=None, bracketed=False).map(lambda part: explicit(part, given))
    match node:
        case Index(base, indices):
            return subscripted(base, *indices)
        case Call("Sum" | "Product" as function, (body, *indices)):
            for index in indices:
                span = declared_range(index, given)
                body = call(
                    function, body, Tuple((index, span.first, span.last)) if span else index
                )
            return body
        case Call("Derivative", (body, variable, *more)):
            body = call("Derivative", body, variable)
            for item in more:
                variable = variable if isinstance(item, Number) else item
                for _ in range(int(item.value) - 1 if isinstance(item, Number) else 1):
                    body = call("Derivative", body, variable)
            return body
    return node


def abbreviated(node: Node, given: Given) -> Node:
    """`Sum(f, i)` for `Sum(f, (i, 1, K))`, where that is the declared range of `i`."""
    node = node.map(lambda part: abbreviated(part, given))
    if isinstance(node, Call) and is_call(node, "Sum", "Product") and bound_name(node):
        body, (index, first, last) = node.arguments[0], node.arguments[1].children()
        if declared_range(index, given) == Range(first, last):
            return call(node.function, body, index)
    return node
