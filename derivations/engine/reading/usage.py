"""What a text has said of its symbols, and what the look of some formulas says of them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from ..syntax.source import to_text
from ..syntax.tree import (
    Binary,
    Call,
    Definition,
    Index,
    Name,
    Negation,
    Node,
    Number,
    Transpose,
    Tuple,
)
from .loose import BINDERS, CHANCE, MEANS, bound_in, flattened, is_sealed, is_symbol

_OF_ARRAYS = ("trace", "det", "diag", "norm", "norm1", "norm2", "normF", "grad", "hessian")
_INDEX_LETTERS = frozenset("ijklmnc")


@dataclass(frozen=True)
class Known:
    """Names are those of loose trees. A family such as `x_1, ..., x_n` is named `x[]`."""

    definitions: Mapping[str, Definition] = field(default_factory=dict)
    shapes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # "" is a size not stated
    lengths: Mapping[str, str] = field(default_factory=dict)  # of families
    random: frozenset[str] = frozenset()
    constants: frozenset[str] = frozenset()
    vectors: frozenset[str] = frozenset()  # that the prose has called so
    squares: frozenset[str] = frozenset()
    has_matrices: bool = False  # so that a plain capital may be one
    has_samples: bool = False  # so that `X_1, ..., X_n` may be independent draws
    log_base: str = ""
    is_alone: bool = False  # so its definitions and the ranges of its indices are given elsewhere


def family_of(entry: Index) -> str:
    assert isinstance(entry.base, Name)
    return entry.base.name + "[]" * len(entry.indices)


def key_of(definition: Definition) -> str:
    """The name that it defines. `y_k = ...` defines a family if `k` is a subscript in its body."""
    match definition.target:
        case Call(function):
            return function
        case Index(base, indices) as entry:
            entries = [node for node in definition.body.walk() if isinstance(node, Index)]
            used = {index for each in entries for index in each.indices}
            is_lettered = all(isinstance(index, Name) and index in used for index in indices)
            is_usual = bound_in(definition.body) or {*map(to_text, indices)} <= _INDEX_LETTERS
            if is_lettered and is_usual and all(each.base != base for each in entries):
                return family_of(entry)
    return flattened(definition.target)


def keys_in(tree: Node, *, in_subscripts: bool = True) -> Iterator[str]:
    """Each name under which one of its symbols could be defined."""
    match tree:
        case Index(Name(), indices):
            yield from (flattened(tree), family_of(tree))
            yield from (key for index in indices if in_subscripts for key in keys_in(index))
            return
        case Name(name):
            yield name
        case Call():
            yield tree.unprimed
            if is_sealed(tree):
                return
    for child in tree.children():
        yield from keys_in(child, in_subscripts=in_subscripts)


def reached(trees: Iterable[Node], definitions: Mapping[str, Definition]) -> dict[str, Definition]:
    """A function that is not called stands for its value at the letters of its definition."""
    found: dict[str, Definition] = {}
    trees = list(trees)
    waiting = [key for tree in trees for key in keys_in(tree)]
    while waiting:
        if (key := waiting.pop()) in definitions and key not in found:
            line = definitions[key]
            is_called = any(
                isinstance(x, Call) and x.unprimed == key for tree in trees for x in tree.walk()
            )
            if isinstance(line.target, Call) and not is_called:
                line = Definition(Name(key), line.body)
            found[key] = line
            trees.append(line.body)
            own = {*keys_in(line.target)} if isinstance(line.target, Call) else set()
            waiting += [each for each in keys_in(line.body) if each not in own]
    return found


class Usage:
    """Of some formulas, and of the definitions that they reach."""

    def __init__(self, trees: Sequence[Node], known: Known) -> None:
        self.definitions = reached(trees, known.definitions)
        roots = [*trees, *(line.body for line in self.definitions.values())]
        self.nodes = nodes = [node for root in roots for node in _walk(root)]
        calls = [node for node in nodes if isinstance(node, Call)]
        ranges = [x.arguments[1] for x in calls if x.function in BINDERS]
        self.bound = {flattened(each.items[0]) for each in ranges if isinstance(each, Tuple)}
        self.bare = {node.name for node in nodes if isinstance(node, Name)}
        self.parameters = self.bare - {key for tree in trees for key in keys_in(tree)}
        for line in self.definitions.values():
            self.parameters -= {*keys_in(line.body)} - {*keys_in(line.target)}
        entries = [x for x in nodes if isinstance(x, Index) and isinstance(x.base, Name)]
        heads = [line.target for key, line in self.definitions.items() if key.endswith("]")]
        indices = self.bound | {flattened(i) for head in heads for i in [*head.children()][1:]}
        indices |= {*"ijk"} if known.is_alone else set()
        self.families = {key for key in self.definitions if key.endswith("]")} | {
            family_of(entry)
            for entry in entries
            if any(not indices.isdisjoint(keys_in(index)) for index in entry.indices)
        }
        self.sequences = self._sequences(entries, ranges)
        self.symbols = self.bare | {self.key(entry) for entry in entries}
        # What stands where only a number can, and where only an array would.
        small = [x.right for x in nodes if isinstance(x, Binary) and x.operator in "/^"]
        small += [end for each in ranges for end in [*each.children()][1:]]
        self.numbers = {key for each in small for key in self._terms(each)} | self.bound
        self.numbers |= {size for key in self.symbols for size in known.shapes.get(key, ())}
        large = [x.operand for x in nodes if isinstance(x, Transpose)]
        large += [x.arguments[0] for x in calls if x.function.startswith(("norm", "softmax"))]
        self.arrays = {self.key(x) for x in large if is_symbol(x)}
        # A number is written before a matrix, so what follows one is likely to be a vector.
        products = (x for x in nodes if isinstance(x, Binary) and x.operator == "*")
        self.trailing = {
            self.key(x.right) for x in products if is_symbol(x.right) and _ends_large(x.left)
        }
        self.looks_like_matrices = any(isinstance(x, Transpose) for x in nodes) or any(
            x.function in (*_OF_ARRAYS, "softmax") for x in calls
        )
        self.outcomes = [x.arguments[0] for x in calls if x.function.startswith(CHANCE)]
        self.random = (
            self._random(trees, known)
            if any(x.function in {*MEANS} - self.definitions.keys() for x in calls)
            else set()
        )

    def _sequences(self, entries: list[Index], ranges: list[Node]) -> set[str]:
        """Families that are read as functions, since their subscripts do not just run from 1."""
        limits = [each.items for each in ranges if isinstance(each, Tuple)]
        odd = {*(i for i, first, _ in limits if first == Number("0")), *(x[2] for x in limits)}
        single = ((x, x.indices[0]) for x in entries if not x.indices[1:])
        found = {family_of(x) for x, i in single if isinstance(i, Binary) or i in odd}
        return (found & self.families) - self.definitions.keys()

    def key(self, symbol: Node) -> str:
        is_entry = isinstance(symbol, Index) and family_of(symbol) in self.families
        return family_of(symbol) if is_entry and isinstance(symbol, Index) else flattened(symbol)

    def _terms(self, node: Node) -> Iterator[str]:
        """The symbols that are added up, each by itself."""
        if is_symbol(node):
            yield self.key(node)
        elif isinstance(node, Negation) or (isinstance(node, Binary) and node.operator in "+-"):
            yield from (key for child in node.children() for key in self._terms(child))

    def _random(self, trees: Sequence[Node], known: Known) -> set[str]:
        """The symbols that stand only inside means, but for letters that are mostly constants."""
        places: dict[bool, set[str]] = {True: set(), False: set()}

        def visit(node: Node, is_inside: bool, passed: frozenset[str]) -> None:
            if is_symbol(node):
                key = self.key(node)
                if key in self.definitions and key not in passed:
                    visit(self.definitions[key].body, is_inside, passed | {key})
                else:
                    places[is_inside].add(key)
                return
            is_mean = isinstance(node, Call) and node.function in MEANS
            for child in _parts(node):
                visit(child, is_inside or is_mean, passed)

        for tree in trees:
            visit(tree, False, frozenset())
        inside = places[True] - places[False] - known.constants - self.bound
        likely = {key for key in inside if key in known.random or key[0].isupper()} - {*"NK"}
        likely |= {key for key in inside if key.startswith(("eps", "vareps")) or "hat" in key}
        return likely or inside - {*"abcnN"}


def _ends_large(tree: Node) -> bool:
    match tree:
        case Binary("*", _, last) | Binary("^", last) | Index(last):
            return _ends_large(last)
        case Binary(_, left, right):
            return tree.bracketed and (_ends_large(left) or _ends_large(right))
    return isinstance(tree, Transpose) or (isinstance(tree, Name) and tree.name[0].isupper())


def _parts(node: Node) -> Iterable[Node]:
    if is_sealed(node):
        return ()
    return node.indices if isinstance(node, Index) and is_symbol(node) else node.children()


def _walk(tree: Node) -> Iterator[Node]:
    yield tree
    for part in _parts(tree):
        yield from _walk(part)
