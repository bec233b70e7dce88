"""What the `given` lines declare to be random, and independent."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from ..functions import DISTRIBUTIONS, Distribution
from ..syntax.errors import FormulaError, did_you_mean
from ..syntax.operators import name_of, substitute
from ..syntax.parser import parse_given
from ..syntax.source import to_text
from ..syntax.tree import (
    Call,
    Conditional,
    Definition,
    Distributed,
    Index,
    Membership,
    Name,
    Node,
    Relation,
)
from .given import Given

AVERAGES = ("P", "E", "Var", "Cov")


@dataclass(frozen=True)
class Variable:
    distribution: Call | None = None  # None for any
    size: Node | None = None  # of a vector of independent copies
    is_event: bool = False  # then it is 1 where it happens, and otherwise 0

    @property
    def is_coin(self) -> bool:
        """Whether it is always 0 or 1."""
        record = self.distribution and DISTRIBUTIONS[self.distribution.function]
        return self.is_event or bool(record and record.is_discrete and record.support == ("0", "1"))


@dataclass(frozen=True)
class Independence:
    """The members are mutually independent where the conditions hold, or given their values."""

    members: tuple[Node, ...]
    conditions: tuple[Node, ...]
    line: Node

    @property
    def names(self) -> set[str]:
        return set(map(to_text, (*self.members, *self.conditions)))


@dataclass
class Space:
    variables: dict[str, Variable] = field(default_factory=dict)
    tables: dict[str, tuple[str, ...]] = field(default_factory=dict)  # with their indices
    # The lines of independence: of variables; of compound events or given others; of indices.
    families: list[set[str]] = field(default_factory=list)
    of_events: list[Independence] = field(default_factory=list)
    of_indices: list[Independence] = field(default_factory=list)

    # The values and the probabilities of a variable's lines such as `P(X = 1) = 0.3`.
    listed: dict[str, dict[Node, Node]] = field(default_factory=dict)

    def are_independent(self, names: set[str] | frozenset[str]) -> bool:
        """Mutually, which takes one line that names them all."""
        return len(names) < 2 or any(names <= family for family in self.families)


@lru_cache(maxsize=256)
def space_of(given: Given) -> Space:
    space = Space()
    for line in sorted(filter(is_about_chance, given.lines), key=lambda x: isinstance(x, Call)):
        if isinstance(line, Call):
            _add_independence(space, line, given)
        elif isinstance(line, Membership):
            for member in line.members:
                _declare(space, member, line, given)
    for line in given.lines:
        match line:
            case Relation([Call("P", [Relation([Name(name), value], ["="])]), weight], ["="]):
                if space.variables.get(name) == Variable() and "P" not in given.definitions:
                    space.listed.setdefault(name, {}).setdefault(value, weight)
    return space


def is_about_chance(line: Node) -> bool:
    """Whether it is one of the `given` lines that make up the space."""
    match line:
        case Distributed() | Call("independent"):
            return True
        case Membership(_, Name("events" | "random") | Call("iid" | "joint")):
            return True
    return False


def parts_of(call: Call | Index) -> tuple[tuple[Node, ...], tuple[Node, ...]]:
    """What stands before the bar of `P(A, B | C)`, and what after it."""
    arguments = call.arguments if isinstance(call, Call) else call.indices
    if isinstance(first := arguments[0], Conditional):
        return first.subjects, first.conditions
    return arguments, ()


def average_in(node: Node, given: Given) -> str:
    """Which of the AVERAGES it is, if something is random and the name is not the author's."""
    match node:
        case Call(name) | Index(Name("E" as name), [_]) if name in AVERAGES:
            kinds = given.memberships.get(name, ())
            is_taken = (
                name in given.definitions
                or name in given.sequences
                or any(kind == Name("functions") or _is_array(kind) for kind in kinds)
            )
            return name if space_of(given).variables and not is_taken else ""
    return ""


def _is_array(kind: Node) -> bool:
    return isinstance(kind, Call) and kind.function not in DISTRIBUTIONS


def distribution_in(node: Node, given: Given) -> Call | None:
    """`Normal(0, 1)`, written out or by a name that is defined as it."""
    match given.definitions.get(node.name) if isinstance(node, Name) else None:
        case Definition(Name(), body):
            node = body
    if not isinstance(node, Call) or node.function not in DISTRIBUTIONS:
        return None
    if node.function in given.definitions or node.function in given.memberships:
        return None
    record = DISTRIBUTIONS[node.function]
    if len(node.arguments) != len(record.parameters):
        raise FormulaError(f"Write `{record.form}`.", node.place)
    return node


def distribution_of(node: Node, given: Given) -> Call | None:
    """That of `X` or `X[i]`, or the distribution that it is."""
    variable = space_of(given).variables.get(name_of(node))
    return variable.distribution if variable else distribution_in(node, given)


def implied_ranges(variable: Variable) -> Iterator[Node]:
    """The `v > 0` of `X ~ Normal(mu, v)`."""
    if distribution := variable.distribution:
        record = DISTRIBUTIONS[distribution.function]
        arguments = dict(zip(record.parameters, distribution.arguments, strict=True))
        yield from (substitute(each, arguments) for each in ranges_of(record))


@lru_cache
def ranges_of(record: Distribution) -> list[Node]:
    return list(map(parse_given, record.ranges))


def _declare(space: Space, member: Node, line: Membership, given: Given) -> None:
    if not isinstance(member, Name):
        raise FormulaError("Only a name can be declared random.", member.place)
    name, kinds = member.name, given.memberships[member.name]
    # `X in random` adds nothing to `X ~ Normal(0, 1)`.
    others = set(kinds) - {Name("random")}
    if len(others) == 1 and line.domain not in others and _is_drawn_from(name, given):
        return
    if len(set(kinds)) > 1 and not (len(others) == 1 and isinstance(line, Distributed)):
        raise FormulaError(f"`{name}` is declared twice.", member.place)
    match line.domain:
        case Call("joint", indices) if not isinstance(line, Distributed):
            space.tables[name] = _indices(indices, line)
        case _ if name in given.definitions or name in given.sequences:
            reason = f"`{name}` is both random and defined. A formula in random variables is one."
            raise FormulaError(reason, member.place)
        case distribution if isinstance(line, Distributed):
            space.variables[name] = Variable(_distribution(distribution, given))
        case Name(kind):
            space.variables[name] = Variable(is_event=kind == "events")
        case Call("iid", [size]) if not distribution_in(size, given):
            space.variables[name] = Variable(None, size)
        case Call("iid", [size, distribution]):
            space.variables[name] = Variable(_distribution(distribution, given), size)
        case _:
            raise FormulaError("Write `iid(n)` or `iid(n, Normal(0, 1))`.", line.domain.place)


def _is_drawn_from(name: str, given: Given) -> bool:
    return any(isinstance(x, Distributed) and Name(name) in x.members for x in given.lines)


def _distribution(node: Node, given: Given) -> Call:
    if distribution := distribution_in(node, given):
        return distribution
    word = getattr(node, "function", "")
    forms = ", ".join(f"`{record.form}`" for record in DISTRIBUTIONS.values())
    guess = did_you_mean("Normal" if word in ("N", "Gaussian") else word, DISTRIBUTIONS)
    raise FormulaError(f"The distributions are {forms}.{guess}", node.place)


def _indices(indices: tuple[Node, ...], line: Membership) -> tuple[str, ...]:
    names = tuple(index.name for index in indices if isinstance(index, Name))
    if len(set(names)) < len(indices):
        raise FormulaError("A table has different names for indices: `joint(x, z)`.", line.place)
    return names


def _add_independence(space: Space, line: Call, given: Given) -> None:
    statement = Independence(*parts_of(line), line)
    parts = (*statement.members, *statement.conditions)
    if len(statement.members) < 2 or len(set(parts)) < len(parts):
        raise FormulaError("Name two or more different things: `independent(X, Y)`.", line.place)
    if statement.names <= space.variables.keys() and not statement.conditions:
        space.families.append(statement.names)
    elif any(statement.names <= set(indices) for indices in space.tables.values()):
        space.of_indices.append(statement)
    else:
        for name in (part for part in parts if isinstance(part, Name)):
            if name.name not in space.variables and name.name not in given.definitions:
                raise FormulaError(
                    f"`{name.name}` is not random, nor an index of one table with the others. "
                    "Declare it, as `A in events`, `X in random` or `p in joint(x, z)`.",
                    name.place,
                )
        space.of_events.append(statement)
