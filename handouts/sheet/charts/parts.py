"""What the figures share: axes that a sheet gives as `-4 <= z <= 4`, graphs, and words."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

from derivations.engine import (
    Index,
    Name,
    Node,
    Relation,
    Statement,
    Tuple,
    parse,
    to_latex,
    to_speech,
    to_text,
)

from ...errors import Complaint, Fault, InputError
from ..markup import Entry
from ..scope import Scope

if TYPE_CHECKING:
    from derivations.engine import Graph
    from figures.charts import Axis, Chart, Words

Entries = Mapping[str, list[Entry]]
_LARGEST, _LONGEST_WORDS = 1e15, 30


class OwnFigure:
    keys: ClassVar[Mapping[str, int]]  # how often each may be given

    @classmethod
    def read(cls, entries: Entries) -> Self:
        raise NotImplementedError

    def chart(self, scope: Scope, blank: bool) -> tuple[Chart, str]:
        """And its alt text. With `blank`, students get it without what they are to draw."""
        raise NotImplementedError


@dataclass(frozen=True)
class Shown:
    """A formula, and the words after its `#`, which stand for it in the figure."""

    formula: Node
    label: str = ""

    @classmethod
    def all_of(cls, entries: Entries, key: str, *, is_statement: bool = False) -> tuple[Self, ...]:
        found = []
        for text, location in entries.get(key, ()):
            source, _, label = (part.strip() for part in text.partition("#"))
            formula = parse(
                source if is_statement or "," not in source else f"({source})", location.line
            )
            if isinstance(formula, Statement) != is_statement:
                advice = (
                    "an equation, as in `x + y = 1`"
                    if is_statement
                    else "a formula, with no relation"
                )
                raise InputError(Fault(location, f"`{key}` is {advice}."))
            found.append(cls(formula, label))
        return tuple(found)

    def words(self, scope: Scope, instead: str = "") -> Words:
        """`instead` stands for a long formula that cannot be set."""
        words = written(self.label) if self.label else typeset(self.formula, scope)
        is_long = len(words.plain) > _LONGEST_WORDS
        return replace(words, plain=instead) if instead and is_long else words

    @property
    def spoken(self) -> str:
        return self.label.replace("$", "") or to_speech(self.formula)


@dataclass(frozen=True)
class Span:
    """`-4 <= z <= 4`"""

    low: Node
    variable: Shown
    high: Node

    @classmethod
    def all_of(cls, entries: Entries, key: str) -> tuple[Self, ...]:
        found = []
        for text, location in entries.get(key, ()):
            source, _, label = (part.strip() for part in text.partition("#"))
            match None if ".." in source else parse(source, location.line):
                case Relation(
                    [low, Name() | Index(Name()) as name, high], ["<" | "<=", "<" | "<="]
                ):
                    found.append(cls(low, Shown(name, label), high))
                case _:
                    raise InputError(
                        Fault(location, f"Write a range, as in `{key}: -4 <= z <= 4`.")
                    )
        return tuple(found)

    def ends(self, scope: Scope) -> tuple[float, float]:
        low, high = scalar(self.low, scope), scalar(self.high, scope)
        if not high - low > 1e-4 * max(abs(low), abs(high), 1e-8):
            problem = f"The range of `{to_text(self.variable.formula)}` is empty or too narrow"
            raise scope.unlucky(problem, "Put its lower end first, or widen it.")
        return low, high

    def axis(self, scope: Scope) -> Axis:
        from figures.charts import Axis

        return Axis(self.variable.words(scope), *self.ends(scope))

    def spoken(self, scope: Scope) -> str:
        low, high = map(rough, self.ends(scope))
        return f"{self.variable.spoken} from {low} to {high}"


class Plane:
    """The names on the axes, which run free here even if the problem gives them values."""

    def __init__(self, spans: Sequence[Span], scope: Scope) -> None:
        self.scope, self.given = scope, scope.general
        self.names = [to_text(span.variable.formula) for span in spans]
        vector = self.names[0].partition("[")[0]
        if sorted(self.names) == [f"{vector}[1]", f"{vector}[2]"]:
            self.names = [name.replace("[", "_").rstrip("]") for name in self.names]
            self.given = self.given.at({vector: Tuple(tuple(map(Name, sorted(self.names))))})
        elif len(set(self.names)) < len(spans) or "[" in "".join(self.names):
            raise Complaint("Each axis has a name of its own, or the two have `w[1]` and `w[2]`.")
        elif arrays := [name for name in self.names if scope.shape(Name(name))]:
            raise Complaint(f"`{arrays[0]}` is a vector here. Give its axis another name.")

    def graph(self, formula: Node, *, key_only: bool) -> Graph:
        from derivations.engine import Graph

        scope = self.scope
        drawn = scope.known.keys() - self.given.definitions.keys()
        graph = Graph(formula, self.given, self.names, {n: scope.number(Name(n)) for n in drawn})
        for name in graph.constants:
            scope.prints(Name(name), key_only=key_only)
        return graph


def require(entries: Entries, key: str, count: int, example: str) -> None:
    if len(entries.get(key, ())) < count:
        lines = "a line" if count == 1 else "a line for each axis"
        raise Complaint(f"This figure needs {lines} such as `{key}: {example}`.")


def scalar(formula: Node, scope: Scope) -> float:
    (value,) = numbers(formula, scope, 1, "one number")
    return value


def numbers(formula: Node, scope: Scope, count: int | None, wanted: str) -> list[float]:
    """Those of a vector, or the one of a number."""
    value = scope.number(formula)
    values: list[Any] = value if isinstance(value, list) else [value]
    if count not in (None, len(values)) or any(isinstance(each, list) for each in values):
        raise Complaint(f"`{to_text(formula)}` must be {wanted}.")
    if max(map(abs, values)) > _LARGEST:
        raise Complaint(f"`{to_text(formula)}` is too large to draw: the limit is 1e15.")
    return [float(each) for each in values]


def rough(value: float) -> str:
    return f"{float(f'{value:.3g}') + 0:.10g}"


def typeset(formula: Node, scope: Scope) -> Words:
    from figures.charts import Words

    # The name of an axis or a unit is only printed, whatever the sheet means by it.
    (tree,) = [formula] if isinstance(formula, Name | Index) else scope.for_print(formula)
    return Words(f"${to_latex(tree, scope.settings.notation, in_text=True)}$", to_text(formula))


def written(text: str) -> Words:
    from figures.charts import Words
    from figures.inputs import short_names

    try:
        return Words(short_names([text], 200)[0], short_names([text], _LONGEST_WORDS)[0])
    except ValueError as error:
        raise Complaint(str(error)) from None


def to_scale(across: tuple[float, float], up: tuple[float, float]) -> tuple[float, float]:
    """A size in which right angles look right, unless one range is far longer."""
    ratio = (across[1] - across[0]) / (up[1] - up[0])
    return (2.3 * ratio, 2.3) if 0.6 <= ratio <= 1.8 else (3.2, 2.3)
