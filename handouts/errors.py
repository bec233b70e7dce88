"""What the user is told when their input cannot be used."""

from __future__ import annotations

import errno
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from derivations import FormulaError
from derivations.engine import did_you_mean

from .phrases import unwritable

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@dataclass(frozen=True)
class Location:
    file: Path
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else str(self.file)


@dataclass(frozen=True)
class Fault:
    """One thing that is wrong: where, why and how to fix it."""

    location: Location | None
    message: str
    # One paper's case of it. A warning that several papers share is told once, with the first's.
    example: str = field(default="", compare=False)

    @property
    def words(self) -> str:
        return f"{self.message}\n    {self.example}" if self.example else self.message

    def __str__(self) -> str:
        return f"{self.location}: {self.words}" if self.location else self.words


class InputError(ValueError):
    """Bad input, or a file that cannot be written. `faults` holds all that were found."""

    def __init__(self, *faults: Fault) -> None:
        super().__init__(*faults)
        self.faults = faults

    def __str__(self) -> str:
        return "\n".join(map(str, self.faults))


def refusal(file: Path, message: str, line: int | None = None) -> InputError:
    """The error for one fault in a file."""
    return InputError(Fault(Location(file, line), message))


@contextmanager
def as_input_errors() -> Iterator[None]:
    """A bad option, a file that cannot be used, or a full disk is for the user to mend."""
    try:
        yield
    except Complaint as complaint:
        raise InputError(Fault(None, str(complaint))) from None
    except OSError as error:
        if not (error.filename or error.errno in _NO_ROOM):
            raise
        place = Location(Path(str(error.filename2 or error.filename))) if error.filename else None
        raise InputError(Fault(place, unwritable(error))) from error


class Complaint(ValueError):
    """A fault raised by code that does not know the place. `Faults.catching` adds it."""


class Faults(list[Fault]):
    """Gathers faults, so that the user hears of them all at once."""

    def __init__(self) -> None:
        super().__init__()
        self.warnings: list[Fault] = []

    def warn(self, location: Location, message: str) -> None:
        """For what may be meant. Worded alike on every paper, it is told only once."""
        self.warnings.append(Fault(location, message))

    def add(self, location: Location | None, message: str) -> None:
        if (fault := Fault(location, message)) not in self:
            self.append(fault)

    @contextmanager
    def catching(self, location: Location) -> Iterator[None]:
        try:
            yield
        except Complaint as error:
            self.add(location, str(error))
        except FormulaError as error:
            pointer = f"\n{error.place.pointer()}" if error.place else ""
            line = error.place and error.place.line
            self.add(Location(location.file, line or location.line), error.reason + pointer)
        except InputError as error:
            for fault in error.faults:
                self.add(fault.location or location, fault.message)

    def raise_any(self) -> None:
        def place(fault: Fault) -> tuple[str, int]:
            return (
                (str(fault.location.file), fault.location.line or 0) if fault.location else ("", 0)
            )

        if self:
            raise InputError(*sorted(self, key=place))


def unknown(kind: str, word: str, known: Collection[str]) -> str:
    """The message for a word that is not one of `known`."""
    listed = ", ".join(f"`{name}`" for name in known)
    advice = did_you_mean(word, known) or (f" Use one of {listed}." if known else " Remove it.")
    return f"Unknown {kind} `{word}`.{advice}"
