"""What a build is asked for: which sheets, for whom, in what form."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from .. import LECTURE
from ..errors import Faults, Location
from .mistaken_files import ADVICE, require_sheet

if TYPE_CHECKING:
    from ..document import Recipient
    from ..sheet import Sheet

EngineChoice = Literal["auto", "latex", "typst", "none"]

DEFAULT_OUT = Path("out")
DEFAULT_SEED = "0"
MAX_PAPERS = 10_000

_SHEET_SUFFIXES = (".md", ".markdown", ".txt")  # Notepad adds the last


@dataclass(frozen=True)
class Source:
    """A sheet that has not been read yet."""

    path: Path
    settings_folder: Path
    text: str | None = None  # of a generated sheet, which has no file

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def is_lecture(self) -> bool:
        return self.path.parent == LECTURE

    def read(self) -> Sheet:
        from ..sheet import read_sheet

        if self.text is None:
            require_sheet(self.path)
        return read_sheet(self.path, self.settings_folder, text=self.text)


@dataclass(frozen=True)
class Paper:
    """One version of a sheet. `ending` follows the sheet's name in the names of its files."""

    recipient: Recipient | None = None
    ending: str = ""


@dataclass(frozen=True)
class Request:
    sources: tuple[Source, ...]
    out: Path
    engine: EngineChoice
    formats: tuple[str, ...]
    papers: tuple[Paper, ...] = (Paper(),)
    seed: str = DEFAULT_SEED
    strict: bool = False
    audit: bool = False
    class_list: Path | None = None  # that the papers are for
    prune: bool = False

    @property
    def is_exam(self) -> bool:
        """Papers made for variants or students are handed out, not published."""
        return self.papers[0].recipient is not None


def find_sources(paths: Sequence[Path]) -> tuple[Source, ...]:
    """The sheets named, each once, or else the lecture's."""
    if not paths:
        return tuple(Source(path, Path()) for path in sorted(LECTURE.glob("*.md")))
    faults = Faults()
    found: dict[Path, Source] = {}
    for path in paths:
        if path.is_dir():
            faults.add(Location(path), f"This is a folder. Name its sheets: {path / '*.md'}")
        elif not path.exists():
            faults.add(Location(path), "There is no such file. Check the path, or see --help.")
        elif path.suffix.lower() not in _SHEET_SUFFIXES:
            faults.add(Location(path), f"A sheet's name ends in .md. {ADVICE}")
        found.setdefault(path.parent.resolve() / path.name, Source(path, path.parent))
    faults.raise_any()
    return tuple(found.values())


def read_all(sources: Sequence[Source]) -> list[Sheet]:
    """The sheets, or the faults of all of them at once."""
    faults = Faults()
    sheets = []
    for source in sources:
        with faults.catching(Location(source.path)):
            sheets.append(source.read())
    faults.raise_any()
    return sheets
