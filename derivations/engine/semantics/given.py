"""The `given` lines of a claim: its ranges, its index sets and its definitions."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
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

    @classmethod
    def read(cls, given: Given | str | Iterable[Any] | None) -> Given:
        """From text with a statement a line, or a list of texts, trees and SymPy relations."""
        if isinstance(given, Given):
            return given
        if given is None or not isinstance(given, Iterable) or isinstance(given, str):
            given = [] if given is None else [given]
        return cls(tuple(dict.fromkeys(line for item in given for line in _lines_of(item))))

    def __add__(self, other: Given) -> Given:
        return Given(tuple(dict.fromkeys(self.lines + other.lines)))

    def at(self, values: Mapping[str, Node]) -> Given:
        """These lines with some names fixed at values."""
        kept = (line for line in self.lines if _defined_name(line) not in values)
        return Given((*kept, *(Definition(Name(name), value) for name, value in values.items())))

    @cached_property
    def definitions(self) -> dict[str, Definition]:
        found: dict[str, Definition] = {}
        for line in self.lines:
            name = _defined_name(line)
            if isinstance(line, Definition) and name and found.setdefault(name, line) != line:
                first = to_text(found[name])
                raise FormulaError(f"`{name}` is already defined, as `{first}`.", line.place)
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
