"""Who gets a paper: numbered variants, or the students of a class list."""

from __future__ import annotations

import hashlib
import re
import unicodedata
from collections.abc import Callable
from pathlib import Path

from ..class_lists import read_class_list
from ..document import Recipient
from .request import MAX_PAPERS, Paper

_LONGEST_WORD = 40  # of a name or an ID in a file's name
# Endings that the build gives to other files.
_TAKEN = {"all", "slides"}


def numbered_papers(count: int) -> tuple[Paper, ...]:
    digits = max(3, len(str(count)))
    return tuple(Paper(Recipient(str(n)), f"-{n:0{digits}}") for n in range(1, count + 1))


def class_papers(path: Path, say: Callable[[str], None]) -> tuple[Paper, ...]:
    """A paper for each student. Nothing about it depends on the other rows or on their order."""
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
