"""What every format makes of the author's LaTeX, and of a step that is not proved."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache

from derivations import FormulaError
from derivations.engine import Node
from derivations.engine.tex import Macros

from ..errors import Fault, InputError, Location
from ..settings import Settings

MARKS = {
    "tested": "tested, not proved",
    "undecided": "not proved",
    "assumed": "assumed",
    "refuted": "the error",
}


class Dialect(Macros):
    """The macros of the `preamble` setting, and the `notation` with those expanded."""

    def __init__(self, preamble: str = "", notation: Mapping[str, str] | None = None) -> None:
        super().__init__(preamble)
        self.notation = notation or {}
        self.notation = self.notation_by(self.standard)

    def notation_by(self, convert: Callable[[str], str]) -> dict[str, str]:
        converted = {}
        for name, latex in self.notation.items():
            with refusing(f"The `notation` for `{name}`, `{latex}`,"):
                converted[name] = convert(latex)
        return converted


def looks(tree: Node) -> Hashable:
    """What equal trees may still differ in when printed: the brackets typed, and their shapes."""
    return tuple((node.bracketed, node.sense) for node in tree.walk())


def dialect_of(settings: Settings) -> Dialect:
    """The same object for the same settings, so that what was printed in it can be remembered."""
    return _remembered(settings.preamble, tuple(settings.notation.items()))


@lru_cache(maxsize=32)
def _remembered(preamble: str, notation: tuple[tuple[str, str], ...]) -> Dialect:
    return Dialect(preamble, dict(notation))


@contextmanager
def refusing(what: str, location: Location | None = None, advice: str = "") -> Iterator[None]:
    """Report LaTeX that cannot be set as bad input."""
    try:
        yield
    except FormulaError as error:
        message = f"{what} cannot be set. {error.reason} {advice}".rstrip()
        raise InputError(Fault(location, message)) from None
