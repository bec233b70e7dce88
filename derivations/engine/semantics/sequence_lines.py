"""Which line of a sequence is its rule, and which are its starts."""

from __future__ import annotations

from dataclasses import dataclass

from ..syntax.errors import FormulaError
from ..syntax.source import to_text
from ..syntax.tree import Binary, Definition, Index, Name, Node, Number
from .given import Given


@dataclass(frozen=True)
class SequenceLines:
    """The rule `w[t+1] := ...` has the variable `t` and the shift 1. Starts alone need no rule."""

    starts: tuple[Definition, ...]
    rule: Definition | None = None
    variable: str = ""
    shift: int = 0


def lines_of(name: str, given: Given) -> SequenceLines:
    lines = given.sequences[name]
    if name in given.memberships:
        raise FormulaError(
            f"`{name}` is a sequence, so it is not declared with `in`. Its terms take their "
            "shape from the first: declare what that is made of.",
            given.memberships[name][0].place,
        )
    rule = _rule(name, given)
    starts = tuple(line for line in lines if line != rule)
    if rule is None:
        return SequenceLines(starts)
    shifted = _shifted(position_of(rule))
    if shifted is None:
        raise FormulaError(
            f"A rule defines `{name}[t]`, or a term a fixed number of places on, as `{name}[t+1]`.",
            rule.target.place,
        )
    if starts:
        return SequenceLines(starts, rule, *shifted)
    if not _steps(rule) and name in given.reached_from(rule):
        raise FormulaError(f"`{name}` is defined in terms of itself: {name} -> {name}.", rule.place)
    raise FormulaError(
        f"The sequence `{name}` has a rule but no start. Give its first term, as "
        f"`{name}[0] := ...`, or its last if it runs backwards.",
        rule.place,
    )


def position_of(line: Definition) -> Node:
    """The `t+1` of `w[t+1] := ...`."""
    assert isinstance(line.target, Index)
    return line.target.indices[0]


def entry_indices(line: Definition) -> list[str]:
    """The `s` of `V[t+1, s] := ...`."""
    assert isinstance(line.target, Index)
    position, *indices = line.target.indices
    names = [index.name for index in indices if isinstance(index, Name)]
    if len(set(names) - _names(position)) < len(indices):
        raise FormulaError(
            "A term's place comes first, and then names for its entries, each used once: "
            "`V[t+1, s] := ...`.",
            line.target.place,
        )
    return names


def _rule(name: str, given: Given) -> Definition | None:
    """`G[T] := 0` looks like a rule too, but beside a line that recurs it is the start."""

    def likeness(line: Definition) -> tuple[bool, bool]:
        recurs = name in given.reached_from(line)
        return recurs, recurs and _steps(line)

    lettered = [line for line in given.sequences[name] if _names(position_of(line))]
    letters = [_names(position_of(line)) for line in lettered]
    alone = [line for line, own in zip(lettered, letters, strict=True) if letters.count(own) == 1]
    if not lettered:
        return None
    best = max(map(likeness, alone), default=None)
    first, *others = [line for line in alone if likeness(line) == best] or lettered
    if others:
        message = f"The sequence `{name}` already has a rule, `{to_text(first)}`."
        raise FormulaError(message, others[0].place)
    return first


def _steps(line: Definition) -> bool:
    """Whether it reads something at another place than the one that it defines."""
    own = position_of(line)
    places = (node.indices[0] for node in line.body.walk() if isinstance(node, Index))
    return any(place != own and _names(place) & _names(own) for place in places)


def _shifted(position: Node) -> tuple[str, int] | None:
    match position:
        case Name(name):
            return name, 0
        case Binary("+", Name(name), Number() as by) | Binary("+", Number() as by, Name(name)):
            return (name, int(by.value)) if by.value.denominator == 1 else None
        case Binary("-", Name(name), Number() as by) if by.value.denominator == 1:
            return name, -int(by.value)
    return None


def _names(node: Node) -> set[str]:
    return {part.name for part in node.walk() if isinstance(part, Name)}
