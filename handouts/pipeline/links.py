"""Relative links that would lead nowhere.

No linked file is ever copied: only the author knows whether students may have it.
"""

from __future__ import annotations

import posixpath
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

from ..errors import Fault
from ..formats import FORMATS
from ..sheet import Target
from .manifest import PAPERS, SOLUTIONS, STUDENTS, Manifest
from .request import Request

_FULL_ADDRESS = "its full `https://` address"


@dataclass
class Links:
    """What one sheet's relative links find in the output folder."""

    warnings: list[Fault] = field(default_factory=list)
    # Where the author's own copies belong. The warnings change when one comes or goes.
    places: list[Path] = field(default_factory=list)

    @classmethod
    def of(cls, targets: Iterable[Target], request: Request) -> Links:
        links = cls()
        relative = [(target, path) for target in targets if (path := _path(target.address))]
        built = _built(request) if relative else set()
        public = PAPERS if request.is_exam else STUDENTS
        for target, path in relative:
            readers = [SOLUTIONS] if target.is_secret else [public, SOLUTIONS]
            folders = [folder for folder in readers if f"{folder}/{path}" not in built]
            if message := links._follow(path, folders, request.out):
                links.warnings.append(Fault(target.location, message))
        return links

    def _follow(self, path: str, folders: list[str], out: Path) -> str:
        """What is wrong with a link from folders in which no build writes it; or nothing."""
        if path.split("/")[0] in ("", ".."):
            return f"`{path}` is outside the folder that is published. Give {_FULL_ADDRESS}."
        lacking = [folder for folder in folders if not self._watch(out / folder / path)]
        if not lacking:
            return ""
        problem = f"This link leads nowhere: the build neither writes nor copies `{path}`."
        if path.lower().endswith(".md"):
            return f"{problem} A sheet's source holds its solutions, so link to its `.html` page."
        where = " and ".join(f"`{folder}/`" for folder in lacking)
        copy = "Copy it" if lacking == [SOLUTIONS] else "If students may have it, copy it"
        return f"{problem} {copy} to {where} in the output folder, or give {_FULL_ADDRESS}."

    def _watch(self, place: Path) -> bool:
        """Whether it is there."""
        try:
            is_there = place.exists()
        except OSError:  # no file can have such a name
            return False
        self.places.append(place)
        return is_there


def _path(address: str) -> str:
    """Nothing for a full address, or a place on the same page."""
    try:
        parts = urlsplit(address)
    except ValueError:  # for a host that is not one
        return ""
    if parts.scheme or parts.netloc or not parts.path:
        return ""
    path = posixpath.normpath(unquote(parts.path).replace("\0", ""))
    return "index.html" if path == "." else path


def _built(request: Request) -> set[str]:
    """The files that a link may name: this build's, and those of the folder's other sheets."""
    building = {source.key for source in request.sources}
    records = Manifest.read(request.out).records
    earlier = {path for name in records.keys() - building for path in records[name].files}
    forms = [FORMATS[name] for name in request.formats]
    endings = [form.ending for form in forms if form.ending]
    endings += [form.pdf_ending for form in forms if form.pdf and request.engine != "none"]
    names = [
        source.name + paper.ending + ending
        for source in request.sources
        for paper in request.papers
        for ending in endings
    ]
    names += ["index.html"] if "html" in request.formats else []
    folders = (PAPERS if request.is_exam else STUDENTS, SOLUTIONS)
    made = {f"{folder}/{name}" for folder in folders for name in names}
    return earlier | made - {f"{PAPERS}/index.html"}
