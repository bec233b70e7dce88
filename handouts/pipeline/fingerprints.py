"""Digests of everything that a result depends on."""

from __future__ import annotations

import hashlib
import os
import shutil
import sys
import time
from collections.abc import Iterable
from functools import cache
from pathlib import Path

_PACKAGES = Path(__file__).parent.parent.parent
_CODE = [_PACKAGES / name for name in ("derivations", "figures", "handouts")]
_TEMPLATES = [_PACKAGES / "handouts" / "templates", _PACKAGES / "templates"]  # wheel, checkout


def of_bytes(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def of_values(*values: object) -> str:
    """For text, numbers, and tuples, lists and dataclasses of them."""
    return of_bytes(ascii(values).encode())


def of_file(path: Path) -> str | None:
    """None where there is no file."""
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def of_paths(paths: Iterable[Path]) -> str:
    """Of files, whole folders, and the absence of either."""
    return of_values(
        [[(str(file)[len(str(path)) :], of_file(file)) for file in _files(path)] for path in paths]
    )


def of_program() -> str:
    """Of our code, templates and lecture, of Python, and of every installed library's version."""
    return of_values(_of_code(), of_paths(_TEMPLATES))


@cache
def _of_code() -> str:
    """Taken once, since a process goes on running the code that it has loaded."""
    libraries = {info.name for folder in sys.path for info in Path(folder).glob("*-info")}
    return of_values(of_paths(_CODE), sys.version, sorted(libraries))


def of_tex() -> str:
    """Changes when TeX is installed, removed or updated."""
    program = shutil.which("pdflatex")
    return of_values(program and (program, os.stat(program).st_mtime_ns))


def changed_since(start: float, paths: Iterable[Path]) -> bool:
    """Whether a file was saved after `start`, so that what was read may not be what is there."""
    stats = [file.stat() for path in paths for file in _files(path) if file.exists()]
    now = time.time()
    return any(
        start <= moment <= now for stat in stats for moment in (stat.st_mtime, stat.st_ctime)
    )


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = []
    for folder, folders, names in os.walk(path, followlinks=True):
        folders[:] = [name for name in folders if name != "__pycache__" and name[0] != "."]
        files += [Path(folder, name) for name in names]
    return sorted(files)
