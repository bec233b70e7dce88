"""What the notes have said so far: definitions, shapes, and what is assumed of each symbol."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from derivations import FormulaError
from derivations.engine import Binary, Call, Definition, Index, Name, Node, Number, Relation
from derivations.engine.reading import (
    BOLD,
    CHANCE,
    FUNCTIONS,
    MEAN_NAMES,
    MEANS,
    OPAQUE,
    PROBABILITIES,
    Atom,
    Grammar,
    Known,
    bound_in,
    flattened,
    is_symbol,
    key_of,
    keys_in,
    reached,
    seen,
    stem_of,
)

MAX_AGE = 60  # in displays, after which a definition is forgotten
_NEAR = 6
UNREAD = Name("?")  # as the body of a definition
_REDEFINABLE = ("sigma", "softmax", "relu", "softplus")


@dataclass(frozen=True)
class Defined:
    line: Definition
    section: int
    display: int
    is_inline: bool
    former: Definition | None  # the one before it, of which it may be a faulty rewriting


@dataclass
class Context:
    """Names are those of loose trees."""

    section: int = 0
    display: int = 0
    defined: dict[str, Defined] = field(default_factory=dict)
    shapes: dict[str, tuple[str, ...]] = field(default_factory=dict)
    recent_shapes: set[str] = field(default_factory=set)  # those that this section has stated
    reshaped: set[str] = field(default_factory=set)
    lengths: dict[str, str] = field(default_factory=dict)
    kinds: dict[str, set[str]] = field(default_factory=dict)  # of each symbol, such as "symmetric"
    choices: dict[str, str] = field(default_factory=dict)  # such as "{0, 1}"
    laws: dict[str, str] = field(default_factory=dict)  # such as "Bernoulli(p)"
    facts: list[Relation] = field(default_factory=list)  # relations that define nothing
    unproved: set[Relation] = field(default_factory=set)  # those of displays: they may be wrong
    # The symbols of which something has been said that we cannot use, with the section.
    muddled: dict[str, int] = field(default_factory=dict)
    topics: dict[str, int] = field(default_factory=dict)  # that the prose has touched, likewise
    words: set[str] = field(default_factory=set)  # such as `MSE`
    given: list[Node] = field(default_factory=list)  # by the user, in our language

    def next_section(self) -> None:
        self.section += 1
        self.recent_shapes, self.reshaped = set(), set()
        self.facts = self.facts[-4:]
        self.unproved.intersection_update(self.facts)

    def known(self) -> Known:
        recent = {k: x.line for k, x in self.defined.items() if self.display - x.display < MAX_AGE}
        return Known(
            recent,
            self.shapes,
            self.lengths,
            frozenset(self.of_kind("random")),
            frozenset(self.of_kind("constant")),
            frozenset(self.of_kind("vector")),
            frozenset().union(*map(self.of_kind, ("symmetric", "spd", "diagonal"))),
            "matrices" in self.topics,
            "independence" in self.topics,
        )

    def state_shape(self, name: str, shape: tuple[str, ...] | None) -> None:
        """One that a section states in two ways, or in a way that is not read, is not relied on."""
        if name in self.recent_shapes and shape != self.shapes[name]:
            self.reshaped.add(name)
        self.recent_shapes = (self.recent_shapes | {name}) - self.reshaped
        if shape is None:
            self.shapes.pop(name, None)
            self.recent_shapes.discard(name)
        else:
            self.shapes[name] = shape

    def are_apart(self, sizes: tuple[str, ...]) -> bool:
        """Whether they differ on purpose: as numerals, or as sizes of one set of matrices."""
        linked = {*sizes[:1]}
        for _ in self.recent_shapes:
            shapes = (self.shapes[name] for name in self.recent_shapes)
            linked = linked.union(*(x for x in shapes if linked.intersection(x) - {""}))
        return bool(sizes) and (linked.issuperset(sizes) or "".join(sizes).isdecimal())

    def of_kind(self, kind: str) -> set[str]:
        return {name for name, kinds in self.kinds.items() if kind in kinds}

    def is_recent(self, topic: str) -> bool:
        return self.topics.get(topic, -9) >= self.section - 1

    def grammar(self, atoms: Sequence[Atom]) -> Grammar:
        functions = {k for k, x in self.defined.items() if isinstance(x.line.target, Call)}
        quantities = self.shapes.keys() - {"*f", "*g"}
        quantities |= {
            k for k in self.defined.keys() - functions if k not in ("L", "J", "ell", "E", "P", "p")
        }
        return Grammar.of(atoms, functions, quantities)

    def define(self, line: Definition, *, is_inline: bool = False) -> None:
        """One that is unread, or that uses itself as an update does, only ends the old meaning."""
        key = key_of(line)
        former = self.known().definitions.get(key)
        self.forget(key)
        self.defined.pop(key + "[]", None)
        if line.body == UNREAD or self.is_circular(line):
            self.muddle([key] * (key not in keys_in(line.body)))
        else:
            self.defined[key] = Defined(line, self.section, self.display, is_inline, former)
            self.muddled.pop(plain(key), None)

    def is_circular(self, line: Definition) -> bool:
        own = {*keys_in(line.target)} if isinstance(line.target, Call) else set()
        others = {k: x for k, x in self.known().definitions.items() if k not in own}
        bodies = [line.body, *(each.body for each in reached([line.body], others).values())]
        return any(key_of(line) in keys_in(body, in_subscripts=False) for body in bodies)

    def is_fresh(self, entry: Defined) -> bool:
        """A symbol may take a new meaning in a new section, but hardly straight away."""
        is_near = entry.section == self.section - 1 and self.display - entry.display <= _NEAR
        return not entry.is_inline and (entry.section == self.section or is_near)

    def uphold(self, keys: Iterable[str]) -> None:
        """A step that is proved with some definitions shows that they are in force."""
        for key in keys:
            self.muddled.pop(plain(key), None)
            old = self.defined[key]
            self.defined[key] = Defined(old.line, self.section, self.display, False, old.former)

    def forget(self, key: str) -> None:
        self.defined.pop(key, None)

    def muddle(self, keys: Iterable[str]) -> None:
        self.muddled |= dict.fromkeys(map(plain, keys), self.section)

    def assume(self, fact: Relation) -> None:
        self.facts = [*(each for each in self.facts[-11:] if each != fact), fact]
        is_of_means = any(isinstance(x, Call) and x.function in MEANS for x in fact.walk())
        if "=" in fact.operators and not is_of_means:
            self.muddle(symbols_of(fact))

    def is_muddled(self, keys: Iterable[str]) -> bool:
        return any(self.muddled.get(plain(key), -9) >= self.section - 1 for key in keys)


def as_definition(atoms: Sequence[Atom], right: Node | None) -> Definition | None:
    """If a left side is a symbol, or a function of some. `right` is None if it is unread."""
    body, own = right or UNREAD, []
    with suppress(FormulaError):
        match seen(atoms):
            case [Atom("letter", "E"), Atom("group", "(", [inside])] if _is_an_energy(inside, body):
                own = ["E"]
            case [head, Atom("group")] if _may_be_defined(head, body):
                own = [flattened(Grammar().formula([replace(head, above=None)]))]
            case [Atom("letter" | "word" | "text")]:
                pass
            case _:
                return None
        match left := Grammar(own).formula(atoms):
            case Name("e" | "pi") if bound_in(body) or not any(symbols_of(body)):
                return None
            case Name() | Index(Name()):
                return Definition(left, body)
            case Binary("^", root, Number("2")) if is_symbol(root):
                is_spread = flattened(root).startswith("s")  # as `sigma` and `s` are
                return Definition(root, Call("sqrt", (body,))) if is_spread else None
            case Call(function, arguments) if function in own:
                letters = {x for x in arguments if isinstance(x, Name)}
                return Definition(left, body) if len(letters) == len(arguments) else None
    return None


def _is_an_energy(inside: Sequence[Atom], body: Node) -> bool:
    """Whether `E(w) = ...` is a formula in `w`, as no mean would be."""
    has_means = any(isinstance(x, Call) and x.function in MEANS for x in body.walk())
    return not has_means and {*letters_of(inside)} <= {*symbols_of(body)} - bound_in(body)


def _may_be_defined(head: Atom, body: Node) -> bool:
    """Whether it can name a function of the author's, and so is no `log`, `E` or `P`."""
    word = head.text if head.kind == "letter" else head.text.lower()
    if head.text in PROBABILITIES:
        calls = (x.function for x in body.walk() if isinstance(x, Call))
        is_of_chances = any(function.startswith(CHANCE) for function in calls)
        return not (is_of_chances or body == UNREAD or isinstance(body, Number))
    is_built_in = word in MEAN_NAMES or (word in FUNCTIONS and word not in _REDEFINABLE)
    return head.kind in ("letter", "word", "text") and not is_built_in


def plain(key: str) -> str:
    """The letter alone: `x`, for any of its fonts, entries and members."""
    return re.split(r"[_\[(]", key.lstrip(BOLD))[0]


def symbols_of(tree: Node) -> Iterator[str]:
    return (node.name for node in tree.walk() if isinstance(node, Name) and OPAQUE not in node.name)


def letters_of(atoms: Iterable[Atom]) -> list[str]:
    return [
        stem_of(x) for atom in atoms for x in atom.walk() if x.kind in ("letter", "word", "text")
    ]
