"""A place in a row of atoms, and what each part of the grammar may ask of the others."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

from ..syntax.tree import Node
from .atoms import Atom, Atoms, split
from .loose import Doubts, Unclear


@dataclass
class Cursor(ABC):
    atoms: list[Atom]
    inner: Callable[[Iterable[Atom]], Node]  # reads what is inside a bracket or a script
    functions: Collection[str]
    quantities: Collection[str]
    has_primes_that_transpose: bool
    doubts: Doubts
    position: int = 0
    line: int | None = None  # of the last mark that was passed

    @property
    def next(self) -> Atom | None:
        while self.position < len(self.atoms) and self.atoms[self.position].kind == "mark":
            self.line = int(self.atoms[self.position].text)
            self.position += 1
        return self.atoms[self.position] if self.position < len(self.atoms) else None

    @property
    def rest(self) -> list[Atom]:
        return self.atoms[self.position :]

    def take(self) -> Atom:
        if not (atom := self.next):
            raise Unclear("it is incomplete")
        self.position += 1
        return atom

    def skip(self, signs: Collection[str]) -> str:
        return self.take().text if self.next and self.next.is_sign(signs) else ""

    def is_at(self, *kinds: str) -> bool:
        return bool(self.next and self.next.kind in kinds)

    def is_at_factor(self) -> bool:
        return bool(self.next and (self.next.kind != "sign" or self.next.is_sign("∑∏∫∇∂∞")))

    def is_at_plain_factor(self) -> bool:
        return self.is_at("letter", "number", "group", "built")

    def ahead(self, brackets: str) -> Atoms:
        """What is inside them, if they come next."""
        atom = self.next
        return atom.parts[0] if atom and atom.kind == "group" and atom.text in brackets else ()

    def arguments(self, atoms: Atoms) -> tuple[Node, ...]:
        return tuple(map(self.inner, split(atoms, ",;")))

    @abstractmethod
    def term(self) -> Node: ...

    @abstractmethod
    def signed(self) -> Node: ...

    @abstractmethod
    def factor(self) -> Node: ...

    @abstractmethod
    def scripts(self, tree: Node, atom: Atom) -> Node: ...

    @abstractmethod
    def raised(self, base: Node, above: Atoms | None) -> Node: ...

    @abstractmethod
    def symbol(self, atom: Atom) -> tuple[Node, Atoms | None]: ...

    @abstractmethod
    def opaque(self, head: Atom, group: Atom) -> Node: ...
