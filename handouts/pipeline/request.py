"""What a build is asked for: which sheets, for whom, in what form."""

from __future__ import annotations

import hashlib
import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Literal, get_args

from ..built_in import built_in_sheets
from ..errors import Complaint, Faults, Location, refusal, unknown
from ..formats import ALWAYS_WRITTEN, DEFAULT_FORMATS, FORMATS
from ..inputs.text_files import read_text
from ..lecture import LECTURE
from . import fingerprints

if TYPE_CHECKING:
    from ..document import Recipient
    from ..sheet import Sheet

AnyPath = str | os.PathLike[str]
# Paths, or the texts of sheets by the paths that name and place them. None is the lecture.
Sheets = AnyPath | Iterable[AnyPath] | Mapping[str, str] | Mapping[Path, str] | None
EngineChoice = Literal["auto", "latex", "typst", "none"]
Say = Callable[[str], None]

DEFAULT_OUT = Path("out")
DEFAULT_SEED = "0"
MAX_PAPERS = 10_000

_SHEET_SUFFIXES = (".md", ".markdown", ".txt")  # Notepad adds the last
_ADVICE = "A class list follows --students, and a file of scores follows `evaluate`."
# Front matter, a problem's heading, a block or a role.
_OF_A_SHEET = re.compile(r"\A\s*---\s*\n\s*[\w-]+:|^ {0,3}(##\s|```|~~~)|\{\w+\}`", re.MULTILINE)
_LINES_WITH_A_HEADER = 200
_UNDECODED = re.compile(r"[\ud800-\udfff]")

_LONGEST_WORD = 40  # of a name or an ID in a file's name
# Endings that the build gives to other files.
_TAKEN = {"all", "marking", "slides"}


@dataclass(frozen=True)
class Source:
    """A sheet that has not been read yet."""

    path: Path
    settings_folder: Path
    text: str | None = None  # stands in for the file

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def key(self) -> str:
        """Many disks ignore case, so Quiz.md and quiz.md have one key."""
        return self.name.casefold()

    def read(self) -> Sheet:
        from ..sheet import read_sheet

        _require_sheet(self.path, read_text(self.path) if self.text is None else self.text)
        return read_sheet(self.path, self.settings_folder, text=self.text)


@dataclass(frozen=True)
class Paper:
    """One version of a sheet. `ending` follows the sheet's name in the names of its files."""

    recipient: Recipient | None = None
    ending: str = ""


class Request:
    """The options of a build, checked and read; and the notices so far."""

    def __init__(
        self,
        sheets: Sheets,
        engine: EngineChoice,
        format: str | Iterable[str] | None,
        variants: int | None = None,
        students: AnyPath | None = None,
        seed: str | int = DEFAULT_SEED,
        strict: bool = False,
        audit: bool = False,
        out: AnyPath | None = None,
        prune: bool = False,
        *,
        course: bool = False,
        tell: Say = lambda notice: None,
        parallel: bool = False,
        progress: bool = False,
    ) -> None:
        if engine not in get_args(EngineChoice):
            raise Complaint(unknown("engine", str(engine), get_args(EngineChoice)))
        if not isinstance(seed, str | Integral):
            raise Complaint(f"`seed` is {seed!r:.80}. Give text or a whole number.")
        if variants is not None and students is not None:
            raise Complaint("Papers are for `variants` or for `students`. Leave one out.")
        if course and sheets is not None:
            raise Complaint("`course` stands for the built-in sheets. Leave it out, or your own.")
        self.sources = find_sources(sheets, course)
        self.engine, self.formats, self.seed = engine, read_formats(format), str(seed)
        self.strict, self.audit, self.prune = strict, audit, prune
        self.out = DEFAULT_OUT if out is None else _read_path(out)
        self.tell, self.parallel, self.progress = tell, parallel, progress
        self.notices: list[str] = []
        self.class_list = None if students is None else _read_path(students)
        self.papers = class_papers(self.class_list, self.say) if self.class_list else (Paper(),)
        if variants is not None:
            self.papers = numbered_papers(read_variants(variants, f"`variants` is {variants!r}. "))

    def say(self, notice: str) -> None:
        self.notices.append(notice)
        self.tell(notice)

    @property
    def is_exam(self) -> bool:
        """Papers made for variants or students are handed out, not published."""
        return self.papers[0].recipient is not None

    @property
    def is_lecture(self) -> bool:
        return self.sources[0].path.parent == LECTURE

    @cached_property
    def program(self) -> str:
        return fingerprints.of_program()


def _read_path(value: object) -> Path:
    if not isinstance(value, str | os.PathLike) or "\0" in str(value):
        raise Complaint(f"{value!r:.80} is not a path. Give a `str` or a `Path`.")
    return Path(value)


def read_paths(given: object) -> list[Path]:
    return list(map(_read_path, _as_list(given)))


def read_formats(wanted: str | Iterable[str] | None) -> tuple[str, ...]:
    """From `"pdf,html"` or `["pdf", "html"]`, with those that are always written."""
    texts = DEFAULT_FORMATS if wanted is None else map(str, _as_list(wanted))
    names = [name.strip().lower() for text in texts for name in text.strip(", ").split(",")]
    for name in names:
        if name not in FORMATS:
            raise Complaint(unknown("format", name, FORMATS))
    return tuple(name for name in FORMATS if name in (*ALWAYS_WRITTEN, *names))


def read_variants(count: object, opening: str = "") -> int:
    text = str(count)
    if not (text.isdecimal() and len(text) < 10 and 1 <= int(text) <= MAX_PAPERS):
        raise Complaint(f"{opening}Use a whole number from 1 to {MAX_PAPERS:,}.")
    return int(text)


def find_sources(sheets: Sheets, course: bool = False) -> tuple[Source, ...]:
    """The sheets named, each once, or for None the built-in ones."""
    if sheets is None:
        return tuple(Source(path, Path()) for path in built_in_sheets(course=course))
    faults = Faults()
    found: dict[Path, Source] = {}
    for path, text in _named(sheets):
        if text is None and path.is_dir():
            faults.add(Location(path), f"This is a folder. Name its sheets: {path / '*.md'}")
        elif text is None and not path.exists():
            faults.add(Location(path), "There is no such file. Check the path, or see --help.")
        elif path.suffix.lower() not in _SHEET_SUFFIXES:
            faults.add(Location(path), f"A sheet's name ends in .md. {_ADVICE}")
        elif text and _UNDECODED.search(text):
            faults.add(Location(path), "This text holds undecoded bytes. Read it in its encoding.")
        first = found.setdefault(path.parent.resolve() / path.name, Source(path, path.parent, text))
        if first.text != text:
            faults.add(Location(path), "Two texts are given for this file. Rename one of them.")
    faults.raise_any()
    if not found:
        raise Complaint("No sheet is named. For the lecture's, leave `sheets` out.")
    return tuple(found.values())


def _named(sheets: Sheets) -> list[tuple[Path, str | None]]:
    """Each sheet's path, and its text if that is given."""
    if isinstance(sheets, Mapping):
        if not all(isinstance(text, str) for text in sheets.values()):
            raise Complaint("The text of a sheet is a `str`.")
        return [(_read_path(path), text) for path, text in sheets.items()]
    paths = read_paths(sheets)
    if any("\n" in str(path) and not os.path.exists(path) for path in paths):
        raise Complaint('Give a sheet\'s text with its name: `{"quiz.md": text}`.')
    return [(path, None) for path in paths]


def _as_list(given: object) -> list[object]:
    return (
        [given] if isinstance(given, str | bytes) or not isinstance(given, Iterable) else [*given]
    )


def _require_sheet(path: Path, text: str) -> None:
    """Any text is valid Markdown, so a file that is named by mistake would be published."""
    from ..inputs.class_lists import headed_columns

    if _OF_A_SHEET.search(text):
        return
    for number, line in enumerate(text.splitlines()[:_LINES_WITH_A_HEADER], 1):
        columns = headed_columns(re.split(r"[,;|\t]", line))
        if columns and columns.name and columns.ids:
            advice = "Put --students before it; or, if it is a sheet, start a problem: `## Title`."
            message = f"This looks like a class list, and would be published. {advice}"
            raise refusal(path, message, number)
    if path.suffix.lower() == ".txt" and not path.stem.lower().endswith(".md"):
        advice = f"If it is one after all, name it {path.stem}.md."
        raise refusal(path, f"This does not look like a sheet. {_ADVICE} {advice}")


def numbered_papers(count: int) -> tuple[Paper, ...]:
    from ..document import Recipient

    digits = max(3, len(str(count)))
    return tuple(Paper(Recipient(str(n)), f"-{n:0{digits}}") for n in range(1, count + 1))


def class_papers(path: Path, say: Say) -> tuple[Paper, ...]:
    """A paper for each student. Nothing about it depends on the other rows or on their order."""
    from ..document import Recipient
    from ..inputs.class_lists import read_class_list

    students, notes = read_class_list(path, MAX_PAPERS)
    for note in notes:
        say(f"{path}: {note}")
    return tuple(
        Paper(Recipient("", s.name, s.student_id), _ending(s.name, s.student_id)) for s in students
    )


def _ending(name: str, student_id: str) -> str:
    """Safe on any file system. A hash is added where the plain letters may be someone else's."""
    identity = student_id or name
    ending = "_".join(filter(None, (_plain(name), _plain(student_id))))
    exact = "-" not in identity and _plain(identity) == identity.lower().replace(" ", "-")
    if not exact or ending.rsplit("-", 1)[-1] in _TAKEN:
        ending = f"{ending}_{hashlib.sha256(identity.encode()).hexdigest()[:8]}".lstrip("_")
    return f"-{ending}"


def _plain(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    return "-".join(re.findall(r"[a-z0-9]+", letters))[:_LONGEST_WORD]
