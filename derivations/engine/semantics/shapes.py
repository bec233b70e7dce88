"""Which parts of a formula are vectors and matrices.

A shape is the range of each subscript, so a number has the empty one. Unlike its meaning, it is
found for any formula, even one with names that nothing declares. `meaning` starts from the same
declarations, and refuses a formula whose ranges do not fit together.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from ..functions import FUNCTIONS, Action, Function, Layout
from ..syntax.errors import FormulaError
from ..syntax.operators import GRADIENTS, OPTIMA, REPEATED, bound_names
from ..syntax.tree import (
    Across,
    Binary,
    Call,
    Definition,
    Index,
    Logic,
    Membership,
    Name,
    Negation,
    Node,
    Range,
    Relation,
    Sense,
    Shape,
    Statement,
    Transpose,
    Tuple,
    number,
)
from .builtins import tree_of
from .given import Given
from .matrices import signatures
from .space import average_in, parts_of, space_of

Local = Mapping[str, Shape]

SYMMETRIC_KINDS = ("symmetric", "spd")
SQUARE_KINDS = ("symmetric", "spd", "invertible", "orthogonal", "stochastic")
VECTOR_KINDS = ("reals", "positives", "simplex", "onehot", *SQUARE_KINDS)
_OF_VECTORS = (Action.VECTORS_TO_NUMBER, Action.VECTOR_TO_VECTOR)
_ON_ARRAYS = [name for name, each in FUNCTIONS.items() if each.action is Action.ON_ARRAYS]


def declared_range(index: Node, given: Given) -> Range | None:
    """The `1..K` of `i in 1..K`."""
    domains = given.memberships.get(index.name, ()) if isinstance(index, Name) else ()
    return next((domain for domain in domains if isinstance(domain, Range)), None)


def declared_shape(name: str, given: Given) -> tuple[Range, ...]:
    """The `1..K` and `1..D` of `W in reals(K, D)`."""
    for domain in given.memberships.get(name, ()):
        if isinstance(domain, Call) and domain.function == "iid":
            return (Range(number(1), domain.arguments[0]),)
        if isinstance(domain, Call) and domain.function in VECTOR_KINDS:
            return tuple(Range(number(1), size) for size in declared_sizes(domain))
    return ()


def declared_sizes(kind: Call) -> tuple[Node, ...]:
    is_square = kind.function in SQUARE_KINDS and len(kind.arguments) == 1
    return kind.arguments * 2 if is_square else kind.arguments


def require_declared_sizes(call: Call, given: Given, bound: Collection[str]) -> None:
    """An undeclared `n` is any real number, which no `eye(n)` has for its size."""
    if FUNCTIONS[call.function].layout is not Layout.CONSTANT:
        return
    memberships = (line for line in given.lines if isinstance(line, Membership))
    known = set(bound).union(given.definitions, *map(_names, memberships))
    if unknown := sorted(_names(call) - known):
        raise FormulaError(f"A size is whole. Declare it: `{unknown[0]} in counts`.", call.place)


def is_unspecified(name: str, given: Given) -> bool:
    return Name("functions") in given.memberships.get(name, ()) and name not in given.definitions


def uses_matrix_notation(*trees: Node) -> bool:
    return any(
        isinstance(node, Transpose)
        or (isinstance(node, Tuple) and all(isinstance(row, Tuple) for row in node.items))
        or (isinstance(node, Binary) and node.operator == "@")
        or (isinstance(node, Call) and node.function in (*GRADIENTS, *SQUARE_KINDS, *_ON_ARRAYS))
        for tree in trees
        for node in tree.walk()
    )


class Shapes:
    def __init__(self, given: Given) -> None:
        self.given = given
        self._bodies: dict[tuple[str, tuple[Shape, ...]], Node | None] = {}
        self._sequences: dict[str, Shape] = {}

    def of(self, node: Node) -> Shape:
        return self.marked(node, {}).sense.shape

    def marked(self, node: Node, local: Local) -> Node:
        """A copy with a shape on each node. `local` has those of the parameters and indices."""
        if isinstance(node, Definition):
            local = self._parameters(node)
        if isinstance(node, Call) and not self.is_defined(node) and (bound := bound_names(node)):
            body, *others = node.arguments
            others = [self.marked(other, local) for other in others]
            shape = others[-1].sense.shape if node.function in ("Subs", *OPTIMA) else ()
            body = self.marked(body, {**local, **dict.fromkeys(bound, shape)})
            node = replace(node, arguments=(body, *others))
        else:
            node = node.map(lambda child: self.marked(child, local))
        shape = self._shape(node, local)
        by_entry = bool(shape) and isinstance(node, Call) and self._acts_on_entries(node)
        return node.with_sense(Sense(shape, by_entry))

    def is_defined(self, call: Call) -> bool:
        name = call.function
        return name in self.given.definitions and name not in space_of(self.given).tables

    def of_name(self, name: str) -> Shape:
        if name in self.given.sequences:
            return self._of_sequence(name)
        match self.given.definitions.get(name):
            case Definition(Index() as target):
                body = self._body(name, ((),) * len(target.indices))
                ranges = tuple(declared_range(index, self.given) for index in target.indices)
                return ranges + (body.sense.shape if body else ())
            case Definition(Name()) if body := self._body(name, ()):
                return body.sense.shape
        return declared_shape(name, self.given)

    def _of_sequence(self, name: str) -> Shape:
        """Its first subscript picks a term. A rule is read with the shape that the start shows."""
        if name not in self._sequences:
            self._sequences[name] = (None,)
            for line in self.given.sequences[name] * 2:
                _, *further = getattr(line.target, "indices", (None,))
                ranges = (declared_range(index, self.given) for index in further)
                shape = (None, *ranges, *self.of(line.body))
                self._sequences[name] = _largest([self._sequences[name], shape])
        return self._sequences[name]

    def _shape(self, node: Node, local: Local) -> Shape:
        """From those of its children."""
        shapes = tuple(child.sense.shape for child in node.children())
        match node:
            case Name(name):
                return local[name] if name in local else self.of_name(name)
            case Tuple(items):
                return (Range(number(1), number(len(items))), *shapes[0])
            case Index() | Call() if average_in(node, self.given) == "E":
                return parts_of(node)[0][0].sense.shape
            case Index(_, indices):
                return shapes[0][len(indices) :]
            case Transpose():
                return _transposed(shapes[0])
            case Binary("@"):
                return _of_product(*shapes)
            case Call(name) if self.is_defined(node):
                body = self._body(name, shapes)
                return body.sense.shape if body else ()
            case Call(name) if node.primes or is_unspecified(name, self.given):
                return shapes[0]
            case Call(name, [_]) if name in FUNCTIONS and FUNCTIONS[name].is_associative:
                return ()
            case Call("indicator", [Relation() | Logic() as statement]):
                return _largest(part.sense.shape for part in _sides(statement))
            case Call(name, [_, _, *_]) if name in (*REPEATED, "Subs"):
                return shapes[0]
            case Call("argmin" | "argmax" | "pdf", [_, _]):
                return shapes[1]
            case Call("hessian", [_, _]):
                return _upright(shapes[1]) * 2
            case Call("jacobian", [_, _]):
                return _upright(shapes[0] + shapes[1]) if shapes[0] else _transposed(shapes[1])
            case Call("Derivative" | "grad"):
                return _largest(shapes)
            case Call(name, arguments) if _action(node) is Action.ON_ARRAYS:
                return _by_signature(FUNCTIONS[name], arguments)
            case Call() if _action(node) is Action.DISTRIBUTION:
                *_, outcomes = tree_of(FUNCTIONS[node.function].form).children()
                return (Range(number(0), number(len(list(outcomes.children())) - 1)),)
            case Call() if _action(node) in (Action.ENTRYWISE, Action.VECTOR_TO_VECTOR):
                return _largest(shapes)
            case Binary() | Negation():
                return _largest(shapes)
        return ()

    def _body(self, name: str, arguments: tuple[Shape, ...]) -> Node | None:
        """None for a definition that is circular or too deep, which no proof will accept."""
        if (name, arguments) not in self._bodies:
            self._bodies[name, arguments] = None
            definition = self.given.definitions[name]
            local = dict(zip(_parameter_names(definition.target), arguments, strict=False))
            with suppress(RecursionError):
                self._bodies[name, arguments] = self.marked(definition.body, local)
        return self._bodies[name, arguments]

    def _acts_on_entries(self, call: Call) -> bool:
        """Whether it is a function of numbers that was given a vector or a matrix."""
        if call.primes or is_unspecified(call.function, self.given):
            return True
        if not self.is_defined(call):
            return _action(call) is Action.ENTRYWISE
        on_numbers = self._body(call.function, ((),) * len(call.arguments))
        return bool(on_numbers and not on_numbers.sense.shape and not _used_as_arrays(on_numbers))

    def _parameters(self, definition: Definition) -> Local:
        """Their shapes, as far as the body, the calls so far and names outside can tell."""
        names = _parameter_names(definition.target)
        if not isinstance(definition.target, Call):
            return dict.fromkeys(names, ())
        used = _used_as_arrays(definition.body)
        calls = [
            dict(zip(names, arguments, strict=False))
            for function, arguments in self._bodies
            if function == definition.target.function
        ]
        return {
            name: _largest([*(call.get(name, ()) for call in calls), used.get(name, ())])
            or self.of_name(name)
            or (() if calls else self._as_factor(name, definition.body))
            for name in names
        }

    def _as_factor(self, parameter: str, body: Node) -> Shape:
        """The `W` of `W*A` would be read as a matrix, and may be given one, so it counts as one."""
        products = (
            self.of(node)
            for node in body.walk()
            if isinstance(node, Binary) and node.operator == "*"
            if parameter[0].isupper() and Name(parameter) in node.children()
        )
        return next((shape for shape in products if len(shape) > 1), ())


def _sides(statement: Node) -> Iterator[Node]:
    for part in statement.children():
        yield from _sides(part) if isinstance(part, Statement) else [part]


def is_row(shape: Shape) -> bool:
    return len(shape) == 1 and isinstance(shape[0], Across)


def _upright(shape: Shape) -> Shape:
    return tuple(each and Range(each.first, each.last) for each in shape)


def _transposed(shape: Shape) -> Shape:
    match shape:
        case (Range(first, last),) if not is_row(shape):
            return (Across(first, last),)
    return _upright(shape[::-1])


def _of_product(left: Shape, right: Shape) -> Shape:
    rows = () if is_row(left) else left[:1]
    columns = _upright(right[-1:]) if len(right) > 1 or is_row(right) else ()
    if set(rows + columns) == {Range(number(1), number(1))}:
        return ()
    return rows + columns if rows else _transposed(columns)


def _by_signature(function: Function, arguments: tuple[Node, ...]) -> Shape:
    for wanted, result in signatures(function):
        if len(wanted) != len(arguments):
            continue
        sizes: dict[str, Range | None] = {}
        for pattern, argument in zip(wanted, arguments, strict=True):
            if isinstance(pattern, str):
                sizes[pattern] = Range(number(1), argument)
            elif len(pattern) == len(argument.sense.shape):
                sizes.update(zip(pattern, _upright(argument.sense.shape), strict=True))
            else:
                break
        else:
            return tuple(sizes[letter] for letter in result)
    return ()


def _used_as_arrays(body: Node) -> Local:
    """The names not known to be vectors that have a subscript, or stand where a vector must."""
    uses: list[tuple[Node, int]] = []
    for node in body.walk():
        match node:
            case Index(base, indices):
                uses.append((base, len(indices)))
            case Binary("@") | Transpose() | Call("Sum" | "Max" | "Min", [_]):
                uses += [(operand, 1) for operand in node.children()]
            case Call(name, [argument, *_]) if _action(node) is Action.ON_ARRAYS:
                [pattern, *_], _ = signatures(FUNCTIONS[name])[0]
                uses += [] if isinstance(pattern, str) else [(argument, len(pattern))]
            case Call("Expectation", [_, _, distribution]):
                uses.append((distribution, 1))
            case Call(_, arguments) if _action(node) in _OF_VECTORS:
                uses += [(argument, 1) for argument in arguments]
    return {
        name: (None,) * rank
        for node, rank in sorted(uses, key=lambda use: use[1])
        if not node.sense.shape and len(names := _names(node)) == 1
        for name in names
    }


def _names(node: Node) -> set[str]:
    return {part.name for part in node.walk() if isinstance(part, Name)}


def _action(call: Call) -> Action | None:
    return FUNCTIONS[call.function].action if call.function in FUNCTIONS else None


def _parameter_names(target: Node) -> list[str]:
    listed = target.indices if isinstance(target, Index) else target.children()
    return [item.name for item in listed if isinstance(item, Name)]


def _largest(shapes: Iterable[Shape]) -> Shape:
    return max(shapes, key=len, default=())
