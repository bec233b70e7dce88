"""What a sheet adds to Markdown: options, fenced blocks and roles."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import Any, ClassVar, Protocol, Self, TypeVar

from derivations.engine import Node, Statement, did_you_mean, parse
from derivations.topics import LIBRARY

from ..document import Blocks, Formula, Prose, Text
from ..errors import Complaint, Faults, Location, unknown
from .scope import UNDEFINED, Passage, Scope

# Turns an option's text into its value. An option with no `=` has the text "".
OptionReader = Callable[[str], Any]
Entry = tuple[str, Location]  # the value of a `key: value` line
Kind = TypeVar("Kind")


class Fillable(Protocol):
    def fill(self, scope: Scope) -> Blocks: ...


class FencedBlock:
    """A kind of block. Each subclass with a `name` in a module of `blocks/` can be used in sheets.

    The defaults are the careful ones: outside a solution the block is refused unless it is marked
    `show`, and then every line of it is screened for leaks.
    """

    name: ClassVar[str]
    noun: ClassVar[str] = "block"  # as messages call it
    options: ClassVar[Mapping[str, OptionReader]] = {}
    is_public: ClassVar[bool] = False  # whether students may see it with no option to say so
    shown_by: ClassVar[Collection[str]] = ("show",)  # otherwise, the options that say so
    holds_prose: ClassVar[bool] = True  # if not, only a `caption:` or an `alt:` is screened
    declares_names: ClassVar[bool] = False  # by adding to `fence.passage`; it may stand unseen
    is_for_questions: ClassVar[bool] = False  # and is refused in a hint or a solution

    @classmethod
    def subjects(cls) -> Collection[str]:
        """The words of which one must follow its name, as `roc` follows `table`."""
        return ()

    @classmethod
    def read(cls, fence: Fence) -> Fillable | None:
        """Once for the sheet. None prints nothing."""
        raise NotImplementedError

    def fill(self, scope: Scope) -> Blocks:
        """For each paper, and again for its key. It tells `scope.prints` what values it shows.

        Students see whatever it returns while `scope.for_students` is set.
        """
        raise NotImplementedError


@dataclass(frozen=True)
class Role:
    """Computed text in prose. Each subclass with a `name` in a module of `roles/` can be used."""

    name: ClassVar[str]
    is_quantity: ClassVar[bool] = False  # whether, as an option, it stands for its formula's value

    formula: Node
    location: Location

    @classmethod
    def read(cls, text: str, location: Location) -> Self:
        return cls(parse(text, location.line), location)

    def fill(self, scope: Scope) -> Prose:
        self.doubt(scope)
        return as_prose(scope.for_print(*self.trees(scope)))

    def doubt(self, scope: Scope) -> None:
        scope.doubt([self.formula], self.location)

    def trees(self, scope: Scope) -> Sequence[Node]:
        """The formulas to print. It tells `scope.prints` what values they show."""
        raise NotImplementedError


def as_prose(trees: Iterable[Node]) -> Prose:
    shown = (Text("undefined") if tree == UNDEFINED else Formula(tree) for tree in trees)
    return tuple(item for each in shown for item in (Text(", "), each))[1:]


def kinds_in(package: str, base: type[Kind]) -> dict[str, type[Kind]]:
    """The subclasses of `base` with a `name` that the package's modules define, by that name."""
    kinds: dict[str, Any] = {}
    for module in iter_modules(import_module(package).__path__, f"{package}."):
        for kind in vars(import_module(module.name)).values():
            is_own = base in getattr(kind, "__mro__", ()) and kind.__module__ == module.name
            if is_own and "name" in vars(kind) and kinds.setdefault(kind.name, kind) is not kind:
                raise TypeError(f"{kind} has the name of {kinds[kind.name]}. Rename one.")
    return dict(sorted(kinds.items()))


@dataclass(frozen=True)
class Fence:
    """A fenced block as it was typed, with its options read."""

    subject: str  # as `roc` in `table roc blank`
    arguments: str  # the words after that
    options: Mapping[str, Any]
    content: str
    location: Location
    passage: Passage  # that it stands in
    faults: Faults
    find: Callable[[str], Path]  # a file that the sheet names

    def lines(self) -> Iterator[tuple[str, Location]]:
        """The lines that are neither blank nor comments."""
        for number, line in enumerate(self.content.split("\n"), (self.location.line or 0) + 1):
            if line.strip() and not line.lstrip().startswith("#"):
                yield line.strip(), Location(self.location.file, number)

    def entries(self, known: Collection[str], repeatable: str = "") -> dict[str, Entry]:
        """The `key: value` lines. The values of the `repeatable` key are joined, one a line."""
        return {
            key: ("\n".join(text for text, _ in values), values[-1][1])
            for key, values in self.listed(known, [repeatable]).items()
        }

    def listed(self, known: Collection[str], repeatable: Collection[str]) -> dict[str, list[Entry]]:
        """The values of each key, from the `key: value` lines."""
        entries: dict[str, list[Entry]] = {}
        for line, location in self.lines():
            key, colon, value = (part.strip() for part in line.partition(":"))
            with self.faults.catching(location):
                if not colon or not value:
                    raise Complaint("Write `key: value`, on one line.")
                if key not in known:
                    raise Complaint(unknown("key", key, known))
                if key in entries and key not in repeatable:
                    raise Complaint(f"`{key}` is set twice. Remove one.")
                # Not `"Spam" means "unwanted"`, whose outer quotes are no pair.
                quoted = re.fullmatch(r"""(["'])(?!.*\1\s.*\s\1)(.*)\1""", value)
                entries.setdefault(key, []).append((quoted[2] if quoted else value, location))
        return entries


def read_options(
    text: str, readers: Mapping[str, OptionReader], location: Location, faults: Faults
) -> dict[str, Any]:
    options = {}
    for option in re.sub(r"\s*=\s*", "=", text).split():
        key, _, value = option.strip("{},").partition("=")
        with faults.catching(location):
            if key not in readers:
                raise Complaint(unknown("option", key, readers))
            if key in options:
                raise Complaint(f"`{key}` is set twice. Remove one.")
            options[key] = readers[key](value.strip("\"'"))
    return options


def flag(text: str) -> bool:
    if text:
        raise Complaint(f"This option takes no value. Remove `={text}`.")
    return True


def read_width(text: str) -> float:
    if not re.fullmatch(r"(100|[1-9]\d?)%", text):
        raise Complaint(f"A width is a share of the line, as in `60%`, not `{text}`.")
    return int(text[:-1]) / 100


def read_condition(text: str, location: Location) -> Node:
    if not isinstance(condition := parse(text.strip(), location.line), Statement):
        raise Complaint(f"`{text.strip()}` is no condition. Compare values, as in `a > b`.")
    return condition


def library_name(name: str) -> str:
    """The name, if the library has it."""
    if name not in LIBRARY:
        raise Complaint(not_listed("library derivation", name, LIBRARY))
    return name


def not_listed(kind: str, name: str, known: Collection[str]) -> str:
    return f"Unknown {kind} `{name}`.{did_you_mean(name, known)} `handouts list` shows them all."
