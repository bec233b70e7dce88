"""A step as read in one way: the `given` lines that this comes to, and how it fares under them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from derivations import FormulaError
from derivations.engine import (
    Call,
    Definition,
    Given,
    Index,
    Membership,
    Name,
    Node,
    Number,
    Relation,
    Showing,
    Survey,
    names_in,
    to_text,
)
from derivations.engine.reading import Doubts, Reading, reading_of, where_defined

from .context import Context, plain

_RANGES = {
    "unit": "0 < {} < 1",
    "large": "1 < {} < 2",  # beyond that, a saturated function could hide a slip
    "positive": "{} > 0",
    "negative": "{} < 0",
    "huge": "{} > 1000",
}
_MOSTLY_WHOLE = frozenset("kmnKMNT")
_SQUARES = {"spd": "spd", "symmetric": "symmetric", "orthonormal": "orthogonal"}


@dataclass(frozen=True)
class Way:
    """What is assumed, beyond all that the notes plainly state."""

    without: frozenset[str] = frozenset()  # definitions
    has_former_definitions: bool = False
    turned: str = ""  # the doubt that gets its second reading
    log_base: str = ""
    values: str = ""  # one of the ranges, for every number and entry
    kinds: tuple[tuple[str, str], ...] = ()  # for a symbol of ours, such as "simplex"
    facts: tuple[Relation, ...] = ()  # loose
    lines: tuple[str, ...] = ()


@dataclass
class Attempt:
    """Making one raises FormulaError if there is no such reading."""

    left: Node
    relation: str
    right: Node
    context: Context
    way: Way
    doubts: Doubts = field(init=False)
    reading: Reading = field(init=False)

    def __post_init__(self) -> None:
        known, way = self.context.known(), self.way
        definitions = {k: x for k, x in known.definitions.items() if k not in way.without}
        for key in definitions if way.has_former_definitions else ():
            definitions[key] = self.context.defined[key].former or definitions[key]
        known = replace(known, definitions=definitions, log_base=way.log_base)
        self.doubts = Doubts(way.turned)
        self.reading = reading_of([self.left, self.right], known, self.doubts, way.facts)

    def otherwise(self, **changes: Any) -> Attempt:
        way = replace(self.way, **changes)
        return self if way == self.way else replace(self, way=way)

    @cached_property
    def claim(self) -> str:
        left, right = map(to_text, self.reading.sides)
        return f"{left} {self.relation} {right}"

    @cached_property
    def texts(self) -> dict[str, str]:
        """The text's name for each of ours."""
        return {ours: theirs for theirs, ours in self.reading.names.items()}

    @cached_property
    def nodes(self) -> list[Node]:
        return [x for tree in (*self.reading.sides, *self.reading.definitions) for x in tree.walk()]

    def calls(self, *functions: str) -> bool:
        heads = (x.base if isinstance(x, Index) else x for x in self.nodes)
        return any(
            x.function in functions if isinstance(x, Call) else x == Name("E") and "E" in functions
            for x in heads
        )

    @property
    def has_restricted_functions(self) -> bool:
        has_powers = any(getattr(node, "operator", "") in ("^", "/") for node in self.nodes)
        return has_powers or self.calls("log", "sqrt", "Abs")

    @property
    def is_arithmetic(self) -> bool:
        return not any((*self.reading.leaves, self.reading.sizes, self.reading.indices))

    @property
    def is_special(self) -> bool:
        """Whether the prose says more of a symbol than we can use, such as that it is diagonal."""
        reading = self.reading
        lawless = (name for name in reading.random if name not in self.laws)
        has_entries = any(isinstance(node, Index) for node in self.nodes)
        special = {"special array", *["triangular", "diagonal"] * has_entries}
        return (
            any(special & self.kinds_of(name) for name in reading.arrays)
            or any("special law" in self.kinds_of(name) for name in lawless)
            or "i" in reading.numbers  # which may be imaginary
            or any("complex" in self.kinds_of(name) for name in reading.names.values())
        )

    @cached_property
    def laws(self) -> dict[str, str]:
        """The distributions that the notes name, of its random variables."""
        stated, declarations = self.context.laws, self.reading.declarations
        random = (name for name in self.reading.random if f"{name} in random" in declarations)
        return {name: stated[self.texts[name]] for name in random if self.texts[name] in stated}

    def kinds_of(self, name: str) -> set[str]:
        theirs, stated = self.texts.get(name, name), self.context.kinds
        return self._assumed(name).union(
            stated.get(theirs, ()), stated.get(theirs.rstrip("[]"), ())
        )

    def _assumed(self, name: str) -> set[str]:
        return {kind for own, kind in self.way.kinds if own == name}

    @cached_property
    def lines(self) -> list[str]:
        reading, own = self.reading, self._users_lines()
        members = (x for line in own if isinstance(line, Membership) for x in line.members)
        declared = {*self.laws, *(name for member in members for name in names_in(member))}
        limited = {name for line in own for name in names_in(line)}
        lines = [*map(to_text, (*reading.definitions, *reading.facts)), *self.way.lines]
        lines += [x for x in reading.declarations if x.partition(" ")[0] not in declared]
        lines += [f"{name} ~ {law}" for name, law in self.laws.items()]
        for name, sizes in reading.arrays.items():
            if name not in declared:
                lines += self._of_an_array(name, sizes, "" if name in limited else self.way.values)
        for name in reading.numbers:
            lines += self._of_a_number(name, "" if name in limited else self.way.values)
        of_arrays = {size for sizes in reading.arrays.values() for size in sizes}
        lines += [f"{name} in counts" for name in reading.sizes if name not in of_arrays]
        return list(dict.fromkeys([*lines, *map(to_text, own)]))

    def _set_of(self, name: str) -> str:
        """That which a number, or each entry of an array, is in."""
        assumed = self._assumed(name)
        if assumed & {"chosen", "signed"}:
            listed = self.context.choices.get(plain(name), "{0, 1}")
            return listed if "chosen" in assumed else "{-1, 1}"
        return "counts" if name in self._whole else ""

    @cached_property
    def _whole(self) -> set[str]:
        """The names that stand where only an integer can."""
        places: list[Node] = []
        for node in self.nodes:
            match node:
                case Call("factorial" | "binomial"):
                    places.append(node)
                case Call("Sum" | "Product", [_, limits]):
                    places.append(limits)
        return {name for place in places for name in names_in(place)}

    def _of_a_number(self, name: str, values: str) -> Iterator[str]:
        if members := self._set_of(name):
            yield f"{name} in {members}"
        elif name in _MOSTLY_WHOLE and values in ("unit", "large"):
            yield f"{name} in 3..7"
        elif values:
            yield _RANGES[values].format(name)

    def _of_an_array(self, name: str, sizes: tuple[str, ...], values: str) -> list[str]:
        kinds, assumed, listed = self.kinds_of(name), self._assumed(name), ", ".join(sizes)
        reals = f"{name} in reals({listed})"
        if sizes[1:] == sizes[:1] and "diagonal" in kinds:
            entries = f"{name}_diagonal"
            return [f"{entries} in reals({sizes[0]})", f"{name} := diag({entries})"]
        if sizes[1:] == sizes[:1] and (kind := next((x for x in _SQUARES if x in kinds), "")):
            return [f"{name} in {_SQUARES[kind]}({sizes[0]})"]
        if sizes[1:] and "orthonormal" in assumed:
            return [reals, f"{name}.T @ {name} = eye({sizes[1]})"]
        if not sizes[1:] and "simplex" in assumed:
            return [f"{name} in simplex({listed})"]
        if not sizes[1:] and assumed & {"unit", "centred"}:
            return [reals, f"{name}.T @ {name} = 1" if "unit" in assumed else f"Sum({name}) = 0"]
        indices = "ii, jj" if sizes[1:] else "ii"
        entry, each = f"{name}[{indices}]", f"for all {indices}"
        if members := self._set_of(name):
            return [reals, f"{entry} in {members} {each}"]
        if values == "positive":
            return [f"{name} in positives({listed})"]
        return [reals, f"{_RANGES[values].format(entry)} {each}"] if values else [reals]

    def _users_lines(self) -> list[Node]:
        """Those that are about this step's symbols alone."""
        names, found = {*self.reading.names.values(), *self.reading.sizes}, list[Node]()
        for line in self.context.given:
            if isinstance(line, Membership):
                own = (member for member in line.members if names_in(member) - {*"ij"} <= names)
                found += [replace(line, members=(member,)) for member in own]
            elif not isinstance(line, Definition) and names_in(line) - {*"ij", "pi"} <= names:
                # `x > 0` was said of another `x`, if this one is a vector.
                is_of_arrays = any(to_text(x) in self.reading.arrays for x in line.children())
                found += [] if is_of_arrays and " = " not in to_text(line) else [line]
        return found

    def _survey(self, more: Sequence[str]) -> Survey:
        (left, right), given = self.reading.sides, Given.read([*self.lines, *more])
        return Survey(left, self.relation, right, given, self.reading.sizes)

    @cached_property
    def survey(self) -> Survey:
        """A distribution is searched for, so it must be told where the step is defined."""
        return self._survey(self._defined if self._is_searched else ())

    @property
    def _is_searched(self) -> bool:
        return bool(self.reading.random) and not self.reading.sizes

    @cached_property
    def _defined(self) -> list[str]:
        return where_defined(self.reading)

    def showing(self, points: int = 3) -> Showing:
        with suppress(FormulaError):
            return self.survey.showing(points)
        return "unsure"

    @property
    def is_vacuous(self) -> bool:
        """Whether the equations that it assumes make it `0 = 0`, where no slip would show."""
        has_equations = any("=" in fact.operators for fact in self.way.facts)
        if not has_equations or Number("0") in (self.left, self.right) or self.reading.random:
            return False
        with suppress(FormulaError):
            return replace(self, relation="=", right=Number("0")).showing(1) == "holds"
        return False

    def proof(self) -> list[str] | None:
        """The lines under which it is proved."""
        with suppress(FormulaError):
            is_same = self._is_searched or not self._defined
            if (self.survey if is_same else self._survey(self._defined)).is_proved:
                return [*self.lines, *self._defined]
        return None
