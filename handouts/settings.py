"""What `handouts.toml` and a sheet's front matter can set."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

from .errors import Complaint, Fault, Faults, InputError, Location, unknown
from .inputs.text_files import read_text

SETTINGS_FILE = "handouts.toml"
MAX_DECIMALS = 12
MAX_SPACE_MILLIMETRES = 230

_MILLIMETRES = {"mm": 1, "cm": 10, "in": 25.4}


@dataclass(frozen=True)
class Settings:
    course: str = ""
    term: str = ""
    paper: Literal["a4", "letter"] = "letter"
    font_size: Literal[10, 11, 12] = 11
    decimals: int = 3
    space: float = 0  # millimetres for each answer that does not set its own
    confusion_matrix: Literal["positive-first", "negative-first"] = "positive-first"
    name_lines: bool = False  # name and ID lines under the title
    # How a name in a formula is printed, as LaTeX: {"L": r"\mathcal{L}"}.
    notation: Mapping[str, str] = field(default_factory=dict)
    preamble: str = ""  # LaTeX, added to ours
    templates: Path | None = None  # a folder searched before ours
    fonts: tuple[Path, ...] = ()  # font files or folders, for glyphs that ours lack


def read_settings(folder: Path, warned: Faults | None = None) -> Settings:
    """The settings in the folder's `handouts.toml`, or the defaults if it has none."""
    path = folder / SETTINGS_FILE
    if not path.exists():
        return Settings()
    text = read_text(path, warned)
    try:
        table = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"at line (\d+)", str(error))
        advice = "Put text in quotes, and LaTeX in single quotes: course = 'COMP 1234'."
        place = Location(path, int(line[1]) if line else None)
        raise InputError(Fault(place, f"{error}. {advice}")) from None
    faults = Faults()
    entries = [(key, value, Location(path, _line_of(key, text))) for key, value in table.items()]
    settings = overridden(Settings(), entries, faults)
    faults.raise_any()
    return settings


def overridden(
    settings: Settings, entries: Iterable[tuple[str, Any, Location]], faults: Faults
) -> Settings:
    """`settings` with each (key, value, place) applied. Notation is added to, not replaced."""
    for key, value, location in entries:
        with faults.catching(location):
            changed = _converted(key, value, location.file.parent)
            if key == "notation":
                changed = {**settings.notation, **changed}
            settings = replace(settings, **{key: changed})
    return settings


def read_decimals(value: object) -> int:
    if str(value).strip() not in map(str, range(MAX_DECIMALS + 1)):
        raise Complaint(f"Decimals are a whole number from 0 to {MAX_DECIMALS}, not `{value}`.")
    return int(str(value))


def read_space(value: object) -> float:
    """A length such as `5cm`, in millimetres."""
    match = re.fullmatch(r"(\d*\.?\d+) ?(mm|cm|in)|0", str(value))
    if not match:
        raise Complaint(f"`{value}` is not a length. Write `5cm`, `40mm` or `2in`.")
    millimetres = float(match[1]) * _MILLIMETRES[match[2]] if match[1] else 0
    if millimetres > MAX_SPACE_MILLIMETRES:
        raise Complaint(f"`{value}` does not fit on a page. Use {MAX_SPACE_MILLIMETRES}mm or less.")
    return millimetres


def read_switch(value: object) -> bool:
    return one_of(("true", "false", "yes", "no"), value) in ("true", "yes")


def _converted(key: str, value: Any, folder: Path) -> Any:
    readers: dict[str, Callable[[Any], Any]] = {
        "course": _text,
        "term": _text,
        "paper": partial(one_of, ("a4", "letter")),
        "font_size": lambda value: int(one_of(("10", "11", "12"), value)),
        "decimals": read_decimals,
        "space": read_space,
        "confusion_matrix": partial(one_of, ("positive-first", "negative-first")),
        "name_lines": read_switch,
        "notation": _notation,
        "preamble": _text,
        "templates": partial(_existing, folder),
        "fonts": lambda value: tuple(
            _existing(folder, font) for font in (value if isinstance(value, list) else [value])
        ),
    }
    if key not in readers:
        if key == "title":
            raise Complaint("`title` is one line of text, in a sheet's front matter.")
        raise Complaint(unknown("setting", key, ["title", *readers]))
    return readers[key](value)


def _text(value: object) -> str:
    if isinstance(value, list | dict):
        raise Complaint("This setting is one piece of text. Put it in quotes.")
    return str(value)


def one_of(choices: Collection[str], value: object) -> str:
    if str(value).lower() not in choices:
        raise Complaint(unknown("value", str(value), choices))
    return str(value).lower()


def _notation(value: object) -> dict[str, str]:
    if not isinstance(value, dict) or not all(isinstance(tex, str) for tex in value.values()):
        raise Complaint(r"`notation` pairs names with LaTeX, as in `L: '\mathcal{L}'`.")
    for name, tex in value.items():
        # In double quotes, `\beta` and `\theta` begin with a backspace and a tab.
        if not tex.isprintable() or not tex:
            raise Complaint(f"Write the LaTeX for `{name}` on one line, in single quotes.")
    return value


def _existing(folder: Path, value: object) -> Path:
    path = folder / _text(value).replace("\\", "/")
    if not path.exists():
        raise Complaint(f"`{path}` does not exist. Paths are relative to the file that names them.")
    return path.resolve()


def _line_of(key: str, text: str) -> int | None:
    match = re.search(rf"""^[ \t]*\[*["']?{re.escape(key)}\b""", text, re.MULTILINE)
    return text.count("\n", 0, match.start()) + 1 if match else None
