"""What the `given` lines define, and which names lead to which."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ..syntax.tree import (
    Binary,
    Call,
    Definition,
    Distributed,
    Index,
    Membership,
    Name,
    Node,
    Number,
)
from .arrays import Unreadable
from .declarations import is_of_chance


def name_of(node: Node) -> str:
    if not isinstance(node, Name):
        raise Unreadable
    return node.name


def names_in(tree: Node) -> set[str]:
    return {node.name for node in tree.walk() if isinstance(node, Name)}


def mentions(tree: Node) -> set[str]:
    """Functions too, but not the `reals` or the `counts` after `in`."""
    if isinstance(tree, Distributed):
        return mentions(tree.domain).union(*map(mentions, tree.members))
    if isinstance(tree, Membership) and isinstance(tree.domain, Name | Call):
        return set().union(*map(mentions, (*tree.members, *tree.domain.children())))
    return names_in(tree) | {node.unprimed for node in tree.walk() if isinstance(node, Call)}


def _defined_name(definition: Definition) -> str:
    match definition.target:
        case Name(name) | Call(name) | Index(Name(name)):
            return name
    raise Unreadable


def place_of(line: Definition) -> Node:
    """The `t+1` of `w[t+1] := ...`."""
    if not isinstance(line.target, Index):
        raise Unreadable
    return line.target.indices[0]


@dataclass(frozen=True)
class Rule:
    """`w[t+1] := ...` has the letter `t` and the shift 1."""

    line: Definition
    letter: str
    shift: int


class Lines:
    def __init__(self, lines: Sequence[Node]) -> None:
        self.all = lines
        self.facts = [line for line in lines if not isinstance(line, Definition)]
        self.defining: dict[str, list[Definition]] = {}
        self.domains: dict[str, list[Node]] = {}
        self.chance: dict[str, Membership] = {}
        for line in lines:
            if isinstance(line, Definition):
                self.defining.setdefault(_defined_name(line), []).append(line)
            elif isinstance(line, Membership) and is_of_chance(line):
                name = name_of(line.members[0])
                if name not in self.chance or isinstance(line, Distributed):
                    self.chance[name] = line
            elif isinstance(line, Membership):
                for member in line.members:
                    self.domains.setdefault(name_of(member), []).append(line.domain)

    def unfolded(self, names: set[str]) -> set[str]:
        """These, and all that their definitions lead to."""
        lines = (line for name in names for line in self.defining.get(name, ()))
        more = names.union(*map(mentions, lines))
        return names if more == names else self.unfolded(more)

    def bearing_on(self, names: set[str]) -> Lines:
        """Those that these names lead to. A definition that is not used imposes nothing."""
        subjects = {line: self.unfolded(mentions(line)) for line in self.facts}
        names = self.unfolded(names)
        while (
            not (tied := set().union(*(its for its in subjects.values() if its & names))) <= names
        ):
            names |= tied
        subjects |= {line: {name} for name, lines in self.defining.items() for line in lines}
        return Lines([line for line in self.all if subjects[line] & names])

    def is_sequence(self, name: str) -> bool:
        match self.defining.get(name):
            case None | [Definition(Name() | Call() | Index(_, (Name(), *_)))]:
                return False
        return True

    def rule_of(self, sequence: str) -> Rule | None:
        """Its other lines are its starts, though `G[T] := 0` looks like a rule too."""
        lettered = [line for line in self.defining[sequence] if names_in(place_of(line))]
        letters = [names_in(place_of(line)) for line in lettered]
        rules = [line for line in lettered if letters.count(names_in(place_of(line))) == 1]
        if len(rules) > 1:
            rules = [line for line in rules if sequence in self.unfolded(mentions(line.body))]
        if len(rules) > 1:
            rules = [line for line in rules if _reads_a_neighbour(line)]
        if not lettered:
            return None
        match [place_of(line) for line in rules]:
            case [Name(letter)]:
                return Rule(rules[0], letter, 0)
            case [
                Binary("+", Name(letter), Number() as by)
                | Binary("+", Number() as by, Name(letter))
            ]:
                return Rule(rules[0], letter, int(by.value))
            case [Binary("-", Name(letter), Number() as by)]:
                return Rule(rules[0], letter, -int(by.value))
        raise Unreadable


def _reads_a_neighbour(line: Definition) -> bool:
    own = place_of(line)
    places = (node.indices[0] for node in line.body.walk() if isinstance(node, Index))
    return any(place != own and names_in(place) & names_in(own) for place in places)
