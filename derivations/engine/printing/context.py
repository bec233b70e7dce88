"""What the `given` lines and the neighbouring lines change in how a formula must be printed.

It is noted on each node as its `Sense`, so it reaches every format with the tree.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain

from ..functions import FUNCTIONS, Layout
from ..semantics.given import Given
from ..semantics.shapes import Shapes, declared_range, is_unspecified, uses_matrix_notation
from ..semantics.space import average_in, parts_of, space_of
from ..syntax.names import Anatomy, dissect
from ..syntax.operators import OPTIMA, REPEATED, bound_names
from ..syntax.tree import (
    Call,
    Definition,
    Index,
    Membership,
    Name,
    Names,
    Node,
    Number,
    Range,
    Relation,
    Set,
    Shape,
    Tuple,
)


def layout_of(node: Node) -> Layout | None:
    """That of the built-in function which it calls, if it calls one."""
    function = FUNCTIONS.get(node.function) if isinstance(node, Call) else None
    return function.layout if function else None


def in_context(lines: Sequence[Node], given: Given) -> tuple[Node, ...]:
    """Copies of lines that are read together, such as those of a derivation, ready to print."""
    shapes = Shapes(given)
    if any(isinstance(line, Definition) and isinstance(line.target, Call) for line in lines):
        for line in (*given.lines, *lines):  # a function's calls say what its parameters are
            shapes.marked(line, {})
    marked = [shapes.marked(line, {}) for line in lines]
    context = _Context(shapes, marked)
    return tuple(context.noted(line, frozenset()) for line in marked)


class _Context:
    def __init__(self, shapes: Shapes, lines: Sequence[Node]) -> None:
        self.shapes = shapes
        self.given = shapes.given
        nodes = [node for line in lines for node in line.walk()]
        self.names = _names_in(self.given) | {node.name for node in nodes if isinstance(node, Name)}
        subscripted = [
            node for node in nodes if isinstance(node, Index) and not average_in(node, self.given)
        ]
        self.indices = {i.name for n in subscripted for i in n.indices if isinstance(i, Name)}
        self.subscripted = {n.base.name for n in subscripted if isinstance(n.base, Name)}
        arrays = [node for node in nodes if node.sense.shape]
        # Without another array beside it, nothing would tell the size of I.
        self.shows_sizes = not any(isinstance(node, Name | Tuple) for node in arrays)
        compared = [node.operands for node in nodes if isinstance(node, Relation)]
        self.in_matrix_notation = (
            uses_matrix_notation(*lines)
            or _uses_matrix_notation(self.given)
            or any(
                len(sides) > 1 and all(s.sense.shape for s in sides) for sides in (lines, *compared)
            )
        )

    def noted(self, node: Node, running: frozenset[str]) -> Node:
        """`running` are the indices of the sums around it."""
        sense = replace(node.sense, is_known=True, in_matrix_notation=self.in_matrix_notation)
        inside = running
        match node:
            case Name(name):
                sense = replace(sense, clashes=self._reads_as_an_entry(name, running))
            case Index() | Call() if average_in(node, self.given):
                sense = replace(sense, chance=average_in(node, self.given))
            case Index(Name("E"), [held]) if not (self.shapes.of_name("E") or _is_an_index(held)):
                sense = replace(sense, chance="E")  # of variables that only the prose declares
            case Call("pdf") if not self._is_the_authors("pdf"):
                taken = {dissect(name).stem for name in self.names}
                letter = next((letter for letter in "pf" if letter not in taken), "pdf")
                sense = replace(sense, chance=f"density {letter}")
            case Call() if self._is_the_authors(node.unprimed):
                sense = replace(sense, is_defined=True)
            case Call(function) if layout_of(node) is Layout.SUBSCRIPTS:
                sense = replace(sense, clashes=len(self.shapes.of_name(function)) == 2)
            case Call() if layout_of(node) is Layout.POWER_OF_E:
                sense = replace(sense, clashes="e" in self.names)
            case Call() if layout_of(node) is Layout.CONSTANT:
                is_filled_matrix = len(node.arguments) > 1  # or it would read as a vector
                shown = (
                    sense.shape[: len(node.arguments)]
                    if self.shows_sizes or is_filled_matrix
                    else ()
                )
                sense = replace(sense, clashes="I" in self.names, ranges=shown)
            case Call(function, [_, Name() as variable]) if function in OPTIMA:
                sense = replace(sense, over=self._condition_on(variable))
            case Call("Derivative" | "Integral"):
                sense = replace(sense, clashes="d" in self.names)
            case Call(function, [body, *indices]) if function in REPEATED:
                inside |= bound_names(node)
                sense = replace(sense, ranges=tuple(self._range(i, body) for i in indices))
        return node.map(lambda child: self.noted(child, inside)).with_sense(sense)

    def _range(self, index: Node, body: Node) -> Range | None:
        """The declared range, unless it is that of the subscripts, which goes without saying."""
        if not isinstance(index, Name):
            return None
        declared = declared_range(index, self.given)
        spans = {
            span
            for node in body.walk()
            if isinstance(node, Index)
            for subscript, span in zip(node.indices, _spans(node), strict=False)
            if subscript == index
        }
        tables = space_of(self.given).tables
        calls = (node for node in body.walk() if isinstance(node, Call) and node.function in tables)
        spans |= {declared for call in calls if index in chain(*parts_of(call))}
        return None if spans and spans <= {declared, None} else declared

    def _is_the_authors(self, function: str) -> bool:
        return function in self.given.definitions or is_unspecified(function, self.given)

    def _condition_on(self, variable: Name) -> Node | None:
        """The `0 < p < 1` or `y in {0, 1}` that is all that the `given` lines say of it."""
        lines = [
            line
            for line in self.given.lines
            if not isinstance(line, Definition) and variable in line.walk()
        ]
        match lines:
            case [Relation(sides) as line]:
                own = [
                    variable if isinstance(s, Names) and variable in s.items else s for s in sides
                ]
                return replace(line, operands=tuple(own)) if variable in own else None
            case [Membership(members, Range() | Set()) as line] if variable in members:
                return replace(line, members=(variable,))
        return None

    def _reads_as_an_entry(self, name: str, running: frozenset[str]) -> bool:
        """`x_i` in a sum over `i`, or `z1` beside a vector `z` whose first entry it is not."""
        anatomy = dissect(name)
        if not anatomy.subscripts or not running.isdisjoint(anatomy.subscripts):
            return bool(anatomy.subscripts)
        return any(
            self._is_in_range(subscript, vector) and not self._holds(vector, subscript, name)
            for vector in self.names
            if (subscript := _next_subscript(dissect(vector), anatomy))
            and (vector in self.subscripted or self.shapes.of_name(vector))
        )

    def _is_in_range(self, subscript: str, vector: str) -> bool:
        """The bias `w0` is no entry of the weights `w`, and nor is `w_old`."""
        if not subscript.isdecimal():
            return subscript in self.indices or bool(declared_range(Name(subscript), self.given))
        match self.shapes.of_name(vector):
            case [Range(Number() as first, Number() as last), *_]:
                return first.value <= int(subscript) <= last.value
            case [Range(Number() as first, _), *_]:
                return first.value <= int(subscript)
        return int(subscript) > 0

    def _holds(self, vector: str, subscript: str, name: str) -> bool:
        """Whether it is that very entry, as with `z := (z1, z2)` or `z1 := z[1]`."""
        definitions = self.given.definitions
        if name in definitions and isinstance(entry := definitions[name].body, Index):
            return entry.base == Name(vector) and _spelt(entry) == dissect(name).subscripts
        if vector not in definitions or not isinstance(whole := definitions[vector].body, Tuple):
            return False
        places = [str(n) for n, item in enumerate(whole.items, 1) if item == Name(name)]
        # `x := (1, x1, x2)` misleads nobody until `x[1]` is written.
        return subscript in places or (bool(places) and vector not in self.subscripted)


@lru_cache(maxsize=256)
def _names_in(given: Given) -> frozenset[str]:
    nodes = (node for line in given.lines for node in line.walk())
    return frozenset(node.name for node in nodes if isinstance(node, Name))


@lru_cache(maxsize=256)
def _uses_matrix_notation(given: Given) -> bool:
    return uses_matrix_notation(*given.lines)


def _spans(entry: Index) -> Shape:
    return entry.base.sense.shape or (None,) * len(entry.indices)


def _spelt(entry: Index) -> tuple[str, ...]:
    return tuple(getattr(index, "digits", getattr(index, "name", "")) for index in entry.indices)


def _next_subscript(vector: Anatomy, name: Anatomy) -> str | None:
    """The `2` by which `W1_2` goes on from `W1`."""
    count = len(vector.subscripts)
    goes_on = vector == replace(name, subscripts=name.subscripts[:count]) != name
    return name.subscripts[count] if goes_on else None


def _is_an_index(node: Node) -> bool:
    return not any(isinstance(x, Call) or getattr(x, "operator", "") == "^" for x in node.walk())
