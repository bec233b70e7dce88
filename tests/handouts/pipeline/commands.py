"""Running the command, and reading what it wrote."""

import io
import subprocess
import sys
import zipfile
from pathlib import Path
from typing import NamedTuple

import pypdfium2

from tests.handouts.sheet.sheets import PRECISION

CHECKOUT = Path(__file__).parents[3]
BUILD = CHECKOUT / "build.py"

QUIZ = f"---\ntitle: Quiz 2\ncourse: COMP 1234\n---\n\n{PRECISION}"
TRUE_STEP = "= TP / (TP + FP)    #"
FALSE_STEP = "= FP / (TP + FP)    #"
ASSUMED_STEP = "= TP / (TP + FP)    # assume:"
STEP_LINE = 23


class Result(NamedTuple):
    status: int
    out: str
    err: str


def run(folder, *words, script=BUILD, env=None):
    """The command in a process of its own."""
    command = [sys.executable, script, *words]
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    return Result(done.returncode, done.stdout, done.stderr)


def edit(path, old, new):
    text = Path(path).read_text(encoding="utf-8")
    assert old in text
    Path(path).write_text(text.replace(old, new), encoding="utf-8")


def contents(folder):
    """Every file's bytes, hidden ones too."""
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def visible(folder):
    return {name: data for name, data in contents(folder).items() if not name.startswith(".")}


def names(folder):
    return sorted(path.name for path in Path(folder).iterdir())


def page_texts(pdf):
    """All the text, even what is drawn off the page."""
    return [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(pdf)]


def members(archive):
    with zipfile.ZipFile(io.BytesIO(archive)) as opened:
        return {name: opened.read(name) for name in opened.namelist()}
