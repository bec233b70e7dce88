"""A sheet's text made ready for Markdown: front matter and comments out, line numbers kept."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from ..errors import Faults, Location
from .labels import is_secret_label, is_solution_label
from .leaks import Leak

_FRONT_MATTER = re.compile(
    r"\A(\s*---[ \t]*\n)(.*?)^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE
)
# Fences, code spans and escapes are matched only so that a `<!--` in them is passed over.
_COMMENT = re.compile(
    r"""^[ \t]*(?P<fence>`{3,}|~{3,})[^`\n]*\n.*?(?:^[ \t]*(?P=fence)|\Z)
    | `[^`\n]+`
    | \\[\\<]
    | (?P<comment><!--.*?(?:-->|\Z))
    | (?P<end>-->)""",
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
_SHOW = re.compile(r" ?<!--\s*show\s*-->")
_MORE_ON_THE_LINE = re.compile(r"[ \t]*(?!<!--)\S")
_NESTED = Leak(
    "A comment ends at its first `-->`, even with another `<!--` in it, so students would see "
    "what follows. Give each comment its own `<!--` and `-->`."
)
_HIDDEN_HEADING = Leak(
    "This comment hides a solution's heading, so students would see what follows. "
    "Write `### Solution`, or put the whole solution in the comment."
)


def normalised(text: str) -> str:
    """The text without what editors add unseen."""
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", re.sub(r"(?m)(?<=#)\u00a0|^\u00a0+$", " ", text))


def split_front_matter(
    text: str, path: Path, faults: Faults
) -> tuple[list[tuple[str, Any, Location]], str]:
    """Each (key, value, place) of the front matter, and the text with blank lines in its place."""
    match = _FRONT_MATTER.match(text)
    if not match:
        if text.lstrip().startswith("---"):
            faults.add(Location(path, 1), "The front matter is never closed. End it with `---`.")
        return [], text
    source = _blank(match[1]) + match[2]
    return _entries(source, path, faults), _blank(match[0]) + text[match.end() :]


def shown_lines(text: str) -> set[int]:
    """The lines, counted from 0, that the author says students are meant to see."""
    lines = enumerate(text.split("\n"))
    return {number for number, line in lines if _SHOW.search(line)}


def without_comments(text: str, path: Path, faults: Faults) -> str:
    def removed(match: re.Match[str]) -> str:
        comment = match["comment"]
        if comment is None:
            return _SHOW.sub("", match[0]) if match["fence"] else match[0]
        if not comment.endswith("-->"):
            place = Location(path, text.count("\n", 0, match.start()) + 1)
            faults.add(place, "This comment is never closed. End it with `-->`.")
        return _blank(comment)

    return _COMMENT.sub(removed, text)


def leaking_comments(text: str) -> Iterator[tuple[int, Leak]]:
    """Where a comment ends sooner than its author seems to think. Lines count from 0."""
    still_open = 0  # comments with a `<!--` in them
    number = counted = 0
    last_closed = None
    for match in _COMMENT.finditer(text):
        number, counted = number + text.count("\n", counted, match.end()), match.end()
        is_followed = bool(_MORE_ON_THE_LINE.match(text, match.end()))
        if match["end"] and still_open:
            still_open -= 1
            yield number, _NESTED.doubted if is_followed else _NESTED
        elif match["end"] and number == last_closed and is_followed:
            yield number, _NESTED.doubted
        elif (match["comment"] or "").endswith("-->"):
            last_closed = number
            inside = match["comment"][4:-3]
            swallowed, is_nested, _ = inside.rpartition("<!--")
            still_open += bool(is_nested)
            if any(map(is_secret_label, re.findall(r"(?m)^#+ .*", swallowed))):
                yield number, _NESTED
            elif is_nested and is_followed:
                yield number, _NESTED.doubted
            last_line = inside.strip().rpartition("\n")[2]
            if is_secret_label(last_line) and not re.search(r"[:=]\W*\w", last_line):
                is_plain = is_solution_label(last_line)
                yield number, _HIDDEN_HEADING if is_plain else _HIDDEN_HEADING.doubted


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


def _blank(text: str) -> str:
    return "\n" * text.count("\n")
