"""A sheet as it was read: nothing drawn, computed or checked yet."""

from __future__ import annotations

from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Protocol

from derivations.formula.tree import Node

from ..document import Block, Blocks
from ..errors import Fault, Location
from ..settings import Settings

if TYPE_CHECKING:
    from .data import DataSource
    from .prose import Phrase
    from .scene import Scene


class Piece(Protocol):
    """Something that becomes blocks of a document once its values are known."""

    def fill(self, scene: Scene) -> Blocks: ...


@dataclass(frozen=True)
class Ready:
    """A block that is the same on every paper."""

    block: Block

    def fill(self, scene: Scene) -> Blocks:
        return (self.block,)


@dataclass
class Passage:
    """What stands under one heading, and the names that it brings in."""

    location: Location
    kind: Literal["question", "hint", "solution", "marking"] = "question"
    pieces: list[tuple[Piece, Location]] = field(default_factory=list)
    given: list[Node] = field(default_factory=list)
    draws: list[Node] = field(default_factory=list)
    data: DataSource | None = None
    # A block that brings in names could not be read, so using them would only add false errors.
    incomplete: bool = False

    @property
    def is_secret(self) -> bool:
        return self.kind in ("solution", "marking")

    @property
    def varies(self) -> bool:
        return bool(self.draws) or (self.data is not None and self.data.is_drawn)


@dataclass
class Section:
    """A problem or a part."""

    question: Passage
    title: Phrase = ()
    id: str = ""
    asides: list[Passage] = field(default_factory=list)
    parts: list[Section] = field(default_factory=list)
    points: Decimal | None = None
    space: float | None = None
    decimals: int | None = None
    grade: Literal["number", "essay"] | None = None
    shuffle: bool = False
    beyond: bool = False
    new_page: bool = False
    unnumbered: bool = False
    borrowed: str = ""  # the id of the lecture problem that it stands for
    home: Passage | None = None  # the introduction of the lecture sheet that it came from

    @property
    def varies(self) -> bool:
        return any(section.question.varies for section in (self, *self.parts))


@dataclass(frozen=True)
class Sheet:
    path: Path
    title: str
    settings: Settings
    introduction: Passage
    problems: tuple[Section, ...]
    inputs: tuple[Path, ...]  # every file that it depends on
    warnings: tuple[Fault, ...] = ()  # of its text; each paper may add more

    @property
    def name(self) -> str:
        return self.path.stem


@dataclass(frozen=True)
class CheckedStep:
    file: Path
    line: int
    claim: str
    status: str
    counterexample: dict[str, str] | None = field(default=None, hash=False)
    message: str = ""
    audit: str | None = None
