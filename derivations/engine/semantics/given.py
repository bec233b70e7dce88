"""The `given` lines of a claim: its ranges, its index sets and its definitions."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..syntax.errors import FormulaError
from ..syntax.parser import parse, parse_given
from ..syntax.source import to_text
from ..syntax.tree import Call, Definition, Index, Membership, Name, Node


@dataclass(frozen=True)
class Given:
    lines: tuple[Node, ...] = ()
    model: Hashable = None  # a joint distribution that the random variables are taken to have

    @classmethod
    def read(cls, given: Given | str | Iterable[Any] | None) -> Given:
        """From text with a statement a line, or a list of texts, trees and SymPy relations."""
        if isinstance(given, Given):
            return given
        if given is None or not isinstance(given, Iterable) or isinstance(given, str):
            given = [] if given is None else [given]
        return cls(tuple(dict.fromkeys(line for item in given for line in _lines_of(item))))

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        """Nearly every cache has the given lines in its key."""
        return hash((self.lines, self.model))

    def __reduce__(self) -> tuple[Any, ...]:
        return Given, (self.lines, self.model)  # another process hashes text otherwise

    def __add__(self, other: Given) -> Given:
        return Given(tuple(dict.fromkeys(self.lines + other.lines)))

    def at(self, values: Mapping[str, Node]) -> Given:
        """These lines with some names fixed at values."""
        kept = (line for line in self.lines if _defined_name(line) not in values)
        return Given((*kept, *(Definition(Name(name), value) for name, value in values.items())))

    @cached_property
    def definitions(self) -> dict[str, Definition]:
        """The one line that defines each name, unless it is a sequence."""
        found: dict[str, Definition] = {}
        for name, (first, *others) in self._defining.items():
            if name in self.sequences:
                continue
            if others:
                message = f"`{name}` is already defined, as `{to_text(first)}`."
                raise FormulaError(message, others[0].place)
            found[name] = first
        return found

    @cached_property
    def sequences(self) -> dict[str, tuple[Definition, ...]]:
        """The lines of each sequence, such as `w[0] := 1` and `w[t+1] := w[t]/2`."""
        return {name: lines for name, lines in self._defining.items() if self._is_sequence(name)}

    @cached_property
    def with_terms(self) -> set[str]:
        """The sequences, and the names defined from them a term at a time: `g[t] := 2*w[t]`."""
        return set(self.sequences) | {
            name
            for name, line in (self.definitions.items() if self.sequences else ())
            if isinstance(line.target, Index) and len(line.target.indices) == 1
            if not self.reached_from(line).isdisjoint(self.sequences)
        }

    def _is_sequence(self, name: str) -> bool:
        lines = self._defining[name]
        firsts = [line.target.indices[0] for line in lines if isinstance(line.target, Index)]
        if len(firsts) < len(lines):
            return False
        if not all(isinstance(first, Name) for first in firsts):
            return True
        if len(lines) == 1:
            return name in _names_used(lines[0])
        return name in self.reached_from(*lines)

    def reached_from(self, *lines: Definition) -> set[str]:
        """The names that these lines use, directly or through other definitions and sequences."""
        found: set[str] = set()
        waiting = list(lines)
        while waiting:
            for name in _names_used(waiting.pop()) - found:
                found.add(name)
                waiting += self._defining.get(name, ())
        return found

    @cached_property
    def _defining(self) -> dict[str, tuple[Definition, ...]]:
        found: dict[str, tuple[Definition, ...]] = {}
        for line in dict.fromkeys(self.lines):
            if isinstance(line, Definition) and (name := _defined_name(line)):
                found[name] = (*found.get(name, ()), line)
        return found

    @cached_property
    def memberships(self) -> dict[str, list[Node]]:
        """The sets that each name is declared to lie in."""
        found: dict[str, list[Node]] = {}
        for line in self.lines:
            if isinstance(line, Membership):
                for member in line.members:
                    if not isinstance(member, Name):
                        raise FormulaError(
                            "Only names stand before `in`. For the entries of a vector, "
                            "write `y[i] in {0, 1} for all i`.",
                            member.place,
                        )
                    found.setdefault(member.name, []).append(line.domain)
        return found


def parameters(definition: Definition) -> list[str]:
    """The `p` of `H(p) := ...`, or the `i` of `phat[i] := ...`."""
    target = definition.target
    listed = target.indices if isinstance(target, Index) else tuple(target.children())
    names = [item.name for item in listed if isinstance(item, Name)]
    if len(set(names)) < len(listed):
        raise FormulaError(
            "The parameters of a definition are names, each used once: `f(x, y) := ...`.",
            target.place,
        )
    return names


def _names_used(line: Definition) -> set[str]:
    target = line.target
    own = target.indices if isinstance(target, Index) else tuple(target.children())
    return {
        node.name if isinstance(node, Name) else node.function.rstrip("'")
        for node in line.body.walk()
        if isinstance(node, Name | Call) and node not in own
    }


def _defined_name(line: Node) -> str | None:
    match line:
        case Definition(Name(name) | Call(name) | Index(Name(name))):
            return name
        case Definition(target):
            raise FormulaError("Define a name, as `L`, `H(p)` or `phat[i]`.", target.place)
    return None


def _lines_of(item: Any) -> list[Node]:
    if isinstance(item, str):
        texts = (line.partition("#")[0].strip() for line in item.splitlines())
        return [parse_given(text) for text in texts if text]
    return [as_tree(item)]


def as_tree(formula: Any) -> Node:
    """Whatever a caller passes as a formula: text, a tree or a SymPy expression."""
    if isinstance(formula, Node):
        return formula
    if isinstance(formula, str):
        return parse(formula.strip())
    from ..syntax.from_sympy import from_sympy

    return from_sympy(formula)
