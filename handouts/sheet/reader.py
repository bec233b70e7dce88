"""From a file to a `Sheet`: its front matter, its outline and the problems that it borrows."""

from __future__ import annotations

import re
import unicodedata
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import Any

import yaml

from ..errors import Complaint, Faults, InputError, Location
from ..inputs.text_files import read_text
from ..lecture import LECTURE
from ..settings import SETTINGS_FILE, Settings, overridden, read_settings
from .markup import not_listed
from .outline import Outline, Section, Sheet
from .screen import blanked
from .variant import realise

_FRONT_MATTER = re.compile(
    r"\A(\s*---[ \t]*\n)(.*?)^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE
)


def read_sheet(
    path: Path, settings_folder: Path | None = None, *, text: str | None = None
) -> Sheet:
    """Raises InputError with all the faults. With `text`, the path only names and places it."""
    faults = Faults()
    sheet = _read(path, settings_folder or path.parent, text, faults)
    if faults:
        # Some faults, such as a name with no value, show only once the sheet is filled in.
        try:
            realise(sheet, seed="")
        except InputError as error:
            faults += error.faults
    faults.raise_any()
    return replace(sheet, warnings=tuple(faults.warnings))


def lecture_problems() -> dict[str, tuple[Section, Sheet]]:
    """Each problem that a sheet can take with `from=`, and its own sheet, by its id."""
    faults = Faults()
    lecture = [_read(path, None, None, faults) for path in sorted(LECTURE.glob("*.md"))]
    faults.raise_any()
    return {p.id: (p, home) for home in lecture for p in home.problems if not p.unnumbered}


def _read(path: Path, settings_folder: Path | None, text: str | None, faults: Faults) -> Sheet:
    inputs = [path] if text is None else []

    def find(name: str) -> Path:
        inputs.append(path.parent / name.replace("\\", "/"))
        with suppress(OSError):
            if inputs[-1].is_file():
                return inputs[-1]
        raise Complaint(f"There is no file `{name}`. Give its path from the sheet's folder.")

    text = _normalised(read_text(path, faults) if text is None else text)
    settings = Settings()
    if settings_folder:
        inputs.append(settings_folder / SETTINGS_FILE)
        try:
            settings = read_settings(settings_folder, faults)
        except InputError as error:
            faults += error.faults
    entries, body = _split_front_matter(text, path, faults)
    title = next((v for key, v, _ in entries if key == "title" and isinstance(v, str)), None)
    others = [(key, value, at) for key, value, at in entries if (key, value) != ("title", title)]
    settings = overridden(settings, others, faults)
    outline = Outline(body, path, faults, find)
    if title is None:
        title = outline.title or path.stem
    sheet = Sheet(path, title, settings, outline.introduction, tuple(outline.problems), (*inputs,))
    if not (sheet.problems or sheet.introduction.pieces or faults):
        faults.add(sheet.introduction.location, "The sheet is empty. Start a problem: `## Title`.")
    sheet = _with_lecture_problems(sheet, faults)
    _total_points(sheet, faults)
    _require_distinct_ids(sheet, faults)
    return sheet


def _normalised(text: str) -> str:
    """The text without what editors add unseen."""
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", re.sub(r"(?m)(?<=#)\u00a0|^\u00a0+$", " ", text))


def _split_front_matter(
    text: str, path: Path, faults: Faults
) -> tuple[list[tuple[str, Any, Location]], str]:
    """Each (key, value, place) of the front matter, and the text with blank lines in its place."""
    match = _FRONT_MATTER.match(text)
    if not match:
        if text.lstrip().startswith("---"):
            faults.add(Location(path, 1), "The front matter is never closed. End it with `---`.")
        return [], text
    source = blanked(match[1]) + match[2]
    return _entries(source, path, faults), blanked(match[0]) + text[match.end() :]


def _entries(source: str, path: Path, faults: Faults) -> list[tuple[str, Any, Location]]:
    advice = "Write `key: value`, with a value that holds `:` or `\\` in single quotes."
    try:
        # Composing keeps every value as typed: `term: 01` is not a number, nor `title: No` false.
        root = yaml.compose(source, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        place = Location(path, mark.line + 1 if mark else 1)
        faults.add(place, f"The front matter cannot be read here. {advice}")
        return []
    if not isinstance(root, yaml.MappingNode):
        if root is not None:
            faults.add(Location(path, root.start_mark.line + 1), f"This is no setting. {advice}")
        return []
    entries: list[tuple[str, Any, Location]] = []
    for key, value in root.value:
        place = Location(path, key.start_mark.line + 1)
        if any(key.value == earlier for earlier, _, _ in entries):
            faults.add(place, f"`{key.value}` is set twice. Remove one.")
        if re.match(r"[ \t]*#\w", source[value.end_mark.index :]):
            faults.add(place, "`#` starts a comment here. Put the value in quotes.")
        entries.append((str(key.value), _plain(value), place))
    return entries


def _plain(node: yaml.Node) -> Any:
    """Text, or a list or table of texts: no setting goes deeper."""
    if isinstance(node, yaml.MappingNode):
        return {str(key.value): value.value for key, value in node.value}
    return (
        [item.value for item in node.value] if isinstance(node, yaml.SequenceNode) else node.value
    )


def _with_lecture_problems(sheet: Sheet, faults: Faults) -> Sheet:
    if not any(problem.borrowed for problem in sheet.problems):
        return sheet
    if sheet.path.resolve().parent == LECTURE.resolve():
        faults.add(sheet.introduction.location, "The lecture's own sheets cannot use `from=`.")
        return sheet
    offered = lecture_problems()
    problems, notation, inputs = [], sheet.settings.notation, sheet.inputs
    for problem in sheet.problems:
        if problem.borrowed:
            with faults.catching(problem.question.location):
                if problem.borrowed not in offered:
                    raise Complaint(not_listed("lecture problem", problem.borrowed, offered))
                original, home = offered[problem.borrowed]
                problem = _borrowed(problem, original, home)
                notation, inputs = {**home.settings.notation, **notation}, inputs + home.inputs
        problems.append(problem)
    settings = replace(sheet.settings, notation=notation)
    return replace(
        sheet, problems=(*problems,), settings=settings, inputs=(*dict.fromkeys(inputs),)
    )


def _borrowed(heading: Section, original: Section, home: Sheet) -> Section:
    """The lecture's problem, with whatever the author's heading sets."""
    own = heading.question
    if own.pieces or own.given or own.draws or own.data or heading.asides or heading.parts:
        raise Complaint("A lecture problem comes whole. Move what is under it to its own `##`.")
    unset = vars(Section(own))
    changes = {key: value for key, value in vars(heading).items() if value != unset[key]}
    if changes.get("points", original.points) != original.points:
        changes["parts"] = [replace(part, points=None) for part in original.parts]
    changes = {"new_page": False, "decimals": home.settings.decimals} | changes
    if original.decimals is not None and heading.decimals is None:
        del changes["decimals"]
    return replace(original, home=home.introduction, **changes)


def _total_points(sheet: Sheet, faults: Faults) -> None:
    for problem in sheet.problems:
        points = [part.points for part in problem.parts if part.points is not None]
        total = sum(points, Decimal(0))
        if points and problem.points not in (None, total):
            faults.add(
                problem.question.location,
                f"The parts' points add up to {total}, not {problem.points}. "
                "Correct them, or leave the total out.",
            )
        elif points:
            problem.points = total


def _require_distinct_ids(sheet: Sheet, faults: Faults) -> None:
    first_with: dict[str, Section] = {}
    for problem in sheet.problems:
        draws = problem.varies or any(each.shuffle for each in (problem, *problem.parts))
        if draws and (first := first_with.setdefault(problem.id, problem)) is not problem:
            faults.add(
                problem.question.location,
                f"This problem would be drawn and shuffled like the one on line "
                f"{first.question.location.line}. Change its title, or add `{{id=NAME}}`.",
            )
