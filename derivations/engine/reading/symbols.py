"""The symbols of a loose tree, each as a number, an array, an entry or a definition of ours."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count

from ..syntax.source import to_text
from ..syntax.tree import Call, Definition, Index, Name, Node, Number
from .loose import BOLD, OPAQUE, Unclear, bound_in, flattened, is_bold
from .sizes import ONE, Form, Size, alike, rank_of
from .usage import Known, Usage, family_of, keys_in, reached

Sorted = tuple[Node, Form]

CAPITAL = re.compile(r"([A-Z]|Sigma|Lambda|Phi|Psi|Theta|Omega|Gamma)(hat|bar|tilde)?(_|\[|$)")
_TAKEN = ("pi", "oo", "otherwise", "True", "reals", "counts", "events", "random", "functions")


@dataclass
class _Defined:
    line: Definition
    form: Form
    parameters: list[Form]
    spans: list[Size]  # of a family's subscripts
    leaves: set[str]


@dataclass
class Symbols:
    """The half of a sorter that knows the symbols. `sorted` is for the other half to give."""

    known: Known
    usage: Usage
    vectors: frozenset[str]  # plain letters that are taken for vectors
    capitals_are_matrices: bool
    leaves: set[str] = field(default_factory=set)  # what the formula in hand rests on
    names: dict[str, str] = field(default_factory=dict)  # ours, by the text's
    arrays: dict[str, list[Size]] = field(default_factory=dict)
    free_indices: dict[str, Size] = field(default_factory=dict)
    defined: dict[str, _Defined] = field(default_factory=dict)
    unknown: set[str] = field(default_factory=set)  # our names of what has no meaning for us
    functions: set[str] = field(default_factory=set)  # that are not defined
    sizes: list[Size] = field(default_factory=list)
    bound: Mapping[str, Size | None] = field(default_factory=dict)  # None is no subscript
    parameters: Mapping[str, Form] = field(default_factory=dict)
    is_in_a_derivative: bool = False
    _open: list[str] = field(default_factory=list)

    def sorted(self, tree: Node) -> Sorted:
        raise NotImplementedError

    def number(self, tree: Node) -> Node:
        node, form = self.sorted(tree)
        alike(form, None)
        return node

    @contextmanager
    def within(self, **changes: object) -> Iterator[None]:
        before = {name: getattr(self, name) for name in changes}
        vars(self).update(changes)
        try:
            yield
        finally:
            vars(self).update(before)

    def name(self, key: str) -> Name:
        """The author's letters, with a word after them if another symbol has those already."""
        if key not in self.names:
            plain = key.lstrip(BOLD).replace("[]", "").replace("()", "")
            word = "all" if "[" in key else "bold" if is_bold(key) else "at"
            options = (plain, f"{plain}_{word}", *(f"{plain}_other{n}" for n in range(9)))
            if key in self.usage.parameters:  # which no counterexample shows, so it gives way
                is_second = f"{key}[]" in self.usage.families
            else:
                others = self.usage.symbols - self.usage.parameters
                is_second = plain != key and (plain in others or plain in _TAKEN)
            self.names[key] = next(x for x in options[is_second:] if x not in self.names.values())
        return Name(self.names[key])

    def size(self, size: Size) -> Name:
        """It stands in until the sizes are known."""
        self.sizes.append(size)
        return Name(f"#{len(self.sizes) - 1}")

    def rank(self, key: str) -> int:
        """Of a symbol, or of one member of a family."""
        letter = key.lstrip(BOLD)
        if key in self.known.shapes:
            return len(self.known.shapes[key])
        if key in self.usage.numbers and not is_bold(key):
            return 0
        is_capital = bool(CAPITAL.match(letter))
        if is_bold(key) or key in self.usage.arrays:
            return 1 + is_capital
        is_matrix = is_capital and self.capitals_are_matrices and "[][]" not in key
        return 2 if is_matrix else int(key in self.vectors)

    def form(self, key: str, spans: int = 0) -> tuple[list[Size], Form]:
        """The sizes of a family's subscripts, and the form of a member."""
        if key not in self.arrays:
            stated = self.known.shapes.get(key, [""] * self.rank(key))
            sizes = [ONE if name == "1" else Size(name, bool(name)) for name in stated]
            if key in self.known.squares and sizes[1:] and not sizes[1].name:
                sizes[0].match(sizes[1])
            self.arrays[key] = [*(Size() for _ in range(spans)), *sizes]
        sizes = self.arrays[key]
        if len(sizes) > 2:
            raise Unclear("it has an array of three subscripts")
        own = sizes[spans:]
        return sizes[:spans], (own[0], [*own, ONE][1]) if own else None

    def symbol(self, key: str) -> Sorted:
        if key in self.bound:
            return self.name(key), None
        if key in self.parameters:
            return self.name(key), self.parameters[key]
        if line := self.usage.definitions.get(key):
            if isinstance(line.target, Call):
                return self.sorted(line.target)
            return self.name(key), self.definition(key).form
        if key in ("pi", "oo"):
            return Name(key), None
        if key == "e" and not self.rank(key):
            return Call("exp", (Number("1"),)), None
        if key.lstrip(BOLD).partition("_")[0] == "I" and self.rank(key) == 2:
            size = Size()
            return Call("eye", (self.size(size),)), (size, size)
        if hidden := self.hidden_indices(key):
            return self.opaque(Call(OPAQUE, (Name(key), *map(Name, hidden))))
        self.leaves.add(key)
        _, form = self.form(key)
        if form and form[0] is ONE:
            raise Unclear("it has a row that is stated to be one")
        return self.name(key), form

    def hidden_indices(self, name: str) -> list[str]:
        """Those of the sums around it that its label may hold, as that of `n_{x_i}` does."""
        return [index for index in self.bound if index in name.partition("_")[2]]

    def entry(self, entry: Index) -> Sorted:
        assert isinstance(entry.base, Name)
        stem, count_, family = entry.base.name, len(entry.indices), family_of(entry)
        is_lettered = all(isinstance(index, Name) for index in entry.indices)
        is_defined = flattened(entry) in self.usage.definitions and self.bound.keys().isdisjoint(
            keys_in(entry)
        )
        if stem == "delta" and count_ == 2 and is_lettered:
            size = Size()
            return Call("delta", tuple(self.subscript(i, size) for i in entry.indices)), None
        if family in self.usage.definitions and not is_defined:
            defined = self.definition(family)
            return self.subscripted(self.name(family), entry, defined.spans), defined.form
        is_an_array = count_ == 1 and self.rank(family)
        if family in self.usage.sequences and not (is_an_array or is_defined):
            self.functions.add(name := self.name(family).name)
            self.leaves.add(family)
            return Call(name, (self.number(entry.indices[0]),)), None
        if is_lettered and not (is_defined or is_an_array) and (whole := self._whole(stem, count_)):
            node, form = self.symbol(whole)
            return self.subscripted(node, entry, [x for x in form or () if x is not ONE]), None
        if family not in self.usage.families or is_defined:
            return self.symbol(flattened(entry))
        if self.hidden_indices(stem):
            raise Unclear("a label holds the index of a sum")
        if count_ == 2 and is_bold(stem) and stem[1].isupper():
            self.arrays.setdefault(family, [Size(), Size()])
        self.leaves.add(family)
        spans, form = self.form(family, count_)
        return self.subscripted(self.name(family), entry, spans), form

    def _whole(self, stem: str, rank: int) -> str:
        """The array that an entry is of, if the formulas also name it: `A` for `a_{ij}`."""
        for key in (BOLD + stem, stem, *[BOLD + stem.upper()] * (rank == 2)):
            with self.within(leaves=set()):
                is_named = key in self.usage.bare and key not in self.bound
                if is_named and rank_of(self.symbol(key)[1]) == rank:
                    return key
        return ""

    def subscripted(self, array: Node, entry: Index, sizes: list[Size]) -> Node:
        if len(sizes) != len(entry.indices):
            raise Unclear("its subscripts do not fit")
        return Index(array, tuple(map(self.subscript, entry.indices, sizes)))

    def subscript(self, index: Node, size: Size) -> Node:
        if isinstance(index, Number) and index.digits in ("1", "2"):
            return index
        if not isinstance(index, Name) or self.bound.get(index.name, size) is None:
            raise Unclear("a subscript's range is not known")
        own = self.bound.get(index.name) or self.free_indices.setdefault(index.name, size)
        own.match(size)
        return self.name(index.name)

    def definition(self, key: str) -> _Defined:
        line = self.usage.definitions[key]
        target = line.target
        is_general = key.endswith("]") or isinstance(target, Call)
        parts = [*target.children()][isinstance(target, Index) :]
        own = [flattened(part) for part in parts if is_general]
        if not (self.bound.keys() - own - bound_in(line.body)).isdisjoint(keys_in(line.body)):
            raise Unclear("a definition holds the index of a sum")
        if key in self._open:
            raise Unclear("a definition goes round in a circle")
        if key not in self.defined:
            spans = {name: Size() for name in own} if isinstance(target, Index) else {}
            forms = {} if spans else {name: self._parameter(name) for name in own}
            with self.within(bound=spans, parameters=forms, leaves=set(), _open=[*self._open, key]):
                body, form = self.sorted(line.body)
                leaves = self.leaves
            if spans and form:
                raise Unclear("a family of arrays is defined")
            names = tuple(map(self.name, own))
            name = self.name(key)
            head = Call(name.name, names) if forms else Index(name, names) if spans else name
            self.defined[key] = _Defined(
                Definition(head, body), form, [*forms.values()], [*spans.values()], leaves
            )
        self.leaves |= self.defined[key].leaves
        return self.defined[key]

    def _parameter(self, name: str) -> Form:
        sizes = [Size() for _ in range(self.rank(name))]
        return (sizes[0], [*sizes, ONE][1]) if sizes else None

    def call(self, call: Call) -> Sorted:
        """Of a function of the author's."""
        key = call.unprimed
        line = self.usage.definitions.get(key)
        if line and not isinstance(line.target, Call):
            used = {*keys_in(line.body), *reached([line.body], self.usage.definitions)}
            if call.primes or not all(
                isinstance(x, Name) and x.name in used for x in call.arguments
            ):
                raise Unclear(f"`{key}` is defined as no function")
            return self.symbol(key)  # `L(w)` only says what `L` depends on
        if not line:
            return self._unknown_call(call)
        own = {*keys_in(line.target)} - {key}
        direct = {x.name.lstrip(BOLD) for x in line.body.walk() if isinstance(x, Name)}
        others = reached(
            [line.body], {k: v for k, v in self.usage.definitions.items() if k not in own}
        )
        is_hidden = any(own & {*keys_in(x.body)} - {*keys_in(x.target)} for x in others.values())
        letters = {x.lstrip(BOLD) for x in own}
        if is_hidden or not letters <= {x.lstrip(BOLD) for x in keys_in(line.body)} | {key}:
            # As in `L(w) = \sum_i w_i^2`, which only says what `L` depends on.
            is_as_defined = call.arguments == (*line.target.children(),) and key not in self._open
            if not is_as_defined or not (is_hidden or direct & letters):
                raise Unclear(f"it is not plain how `{key}` depends on its arguments")
            body = line.body
            for _ in range(call.primes):
                body = Call("Derivative", (body, *call.arguments))
            with self.within(_open=[*self._open, key]):
                return self.sorted(body)
        defined = self.definition(key)
        if len(call.arguments) != len(defined.parameters) or (
            call.primes and any(defined.parameters)
        ):
            raise Unclear(f"`{key}` has other arguments here")
        nodes, forms = zip(*map(self.sorted, call.arguments), strict=True)
        node = Call(self.name(key).name + "'" * call.primes, nodes)
        if defined.parameters == [None] and not defined.form:
            return node, forms[0]  # a function of numbers applies to each entry
        for form, wanted in zip(forms, defined.parameters, strict=True):
            alike(form, wanted)
        return node, defined.form

    def _unknown_call(self, call: Call) -> Sorted:
        key = call.unprimed
        if len(call.arguments) == 1 and not is_bold(key) and not self.hidden_indices(key):
            node, form = self.sorted(call.arguments[0])
            if not form and not self.usage.random:
                name = self.name(f"{key}()").name
                self.functions.add(name)
                self.leaves.add(f"{key}()")
                return Call(name + "'" * call.primes, (node,)), None
        letters = [*(k for x in call.arguments for k in keys_in(x)), *self.hidden_indices(key)]
        return self.opaque(Call(OPAQUE, (Name(to_text(call)), *map(Name, letters))))

    def opaque(self, call: Call) -> Sorted:
        """A number of its own for each value of the indices that it holds."""
        looks, *letters = (flattened(each) for each in call.arguments)
        depends = self.is_in_a_derivative or not self.parameters.keys().isdisjoint(letters)
        if is_bold(looks) or depends or self.usage.random:
            raise Unclear("it has an unknown function")
        indices = sorted(self.usage.bound.intersection(letters))
        key = looks + "[]" * len(indices)
        if key not in self.names:
            self.names[key] = next(n for k in count(1) if (n := f"unknown{k}") not in self.unknown)
            self.unknown.add(self.names[key])
            self.arrays[key] = [Size() for _ in indices]
        self.leaves.add(key)
        if not indices:
            return self.name(key), None
        entry = Index(self.name(key), tuple(map(Name, indices)))
        return self.subscripted(self.name(key), entry, self.form(key, len(indices))[0]), None
