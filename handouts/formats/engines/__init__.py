"""From a document to a PDF, by pdflatex or Typst: in a folder of its own, and repeatably."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from operator import itemgetter
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import Literal, NamedTuple

import typst

from derivations import FormulaError
from derivations.engine.tex import to_typst

from ...document import Document, Tex
from ...errors import Fault, InputError
from .. import Files
from .._notation import dialect_of
from ..paper import languages, slides
from ..paper.text import glyph_error, lacking_in_pdflatex, require_pdflatex_can_set, typed_latex

Engine = Literal["latex", "typst", "none"]

MAX_SECONDS = 120

_COMMAND = (
    "pdflatex",
    "-no-shell-escape",
    "-interaction=batchmode",
    "-halt-on-error",
    "-jobname=main",
    # Without these, the PDF holds the date and the name of the temporary folder.
    r"\pdfinfoomitdate=1 \pdftrailerid{} \pdfsuppressptexinfo=-1 \input{main.tex}",
)
_ENVIRONMENT = {
    # Only a second fence, behind the vocabulary: TeX Live ignores `openin_any` from 2026 on.
    "openin_any": "p",
    "openout_any": "p",
    "MIKTEX_CORE_ALLOWUNSAFEINPUTFILES": "false",
    "MIKTEX_CORE_ALLOWUNSAFEOUTPUTFILES": "false",
    "SOURCE_DATE_EPOCH": "0",
    "max_print_line": "1000",
}
_ERROR = re.compile(r"^! ?(?P<cause>.+)\n(?P<context>.*)", re.MULTILINE)
_MISSING_GLYPH = re.compile(r'the text `"(.+?)"` could not be displayed')
_ONE_AT_A_TIME = Lock()


class Output(NamedTuple):
    pdf: bytes
    log: str


def choose(requested: Literal["auto"] | Engine, document: Document) -> Engine:
    """`auto` is pdflatex where it is installed and can set the document's text."""
    installed = shutil.which("pdflatex") is not None
    if requested == "latex" and not installed:
        raise InputError(Fault(None, "pdflatex is not installed. Use `--engine typst`."))
    if requested != "auto":
        return requested
    return "latex" if installed and not lacking_in_pdflatex(document) else "typst"


def pdf(document: Document, engine: Engine) -> bytes:
    return _compiled(languages.files(document, engine), document, engine)


def slides_pdf(document: Document, engine: Engine) -> bytes:
    return _compiled(slides.files(document, engine), document, engine)


def _compiled(files: Files, document: Document, engine: Engine) -> bytes:
    return run_pdflatex(files, document).pdf if engine == "latex" else run_typst(files, document)


@contextmanager
def folder_of(files: Files, main: str) -> Iterator[Path]:
    """A folder holding the files. The first is the source, and is named `main` there."""
    with TemporaryDirectory(prefix="handouts-") as temporary:
        for position, (name, content) in enumerate(files.items()):
            path = Path(temporary, name if position else main)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        yield Path(temporary)


def run_pdflatex(files: Files, document: Document) -> Output:
    """One pass is enough, as nothing refers forward."""
    require_pdflatex_can_set(document, "Use `--engine typst`")
    with folder_of(files, "main.tex") as folder:
        run = _run(folder, document)
        log_file, pdf_file = folder / "main.log", folder / "main.pdf"
        log = (log_file.read_bytes() if log_file.exists() else run.stdout).decode(errors="replace")
        if run.returncode or not pdf_file.exists():
            raise InputError(_fault(log, next(iter(files.values())).decode(), document))
        return Output(pdf_file.read_bytes(), log)


def _run(folder: Path, document: Document) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(
            _COMMAND,
            cwd=folder,
            env=os.environ | _ENVIRONMENT,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=MAX_SECONDS,
        )
    except subprocess.TimeoutExpired:
        message = (
            f"pdflatex did not finish {document.name} in {MAX_SECONDS} seconds. "
            "Look in the `preamble` setting and your templates for a macro that calls itself."
        )
        raise InputError(Fault(None, message)) from None


def _fault(log: str, source: str, document: Document) -> Fault:
    error = _ERROR.search(log)
    if not error:
        ending = " ".join(log.split()[-40:])
        return Fault(None, f"pdflatex failed on {document.name}: {ending} Use `--engine typst`.")
    cause = error["cause"].removeprefix("LaTeX Error: ").rstrip(". ")
    commands = re.findall(r"\\[A-Za-z]+", error["context"])
    undefined = commands[-1] if cause == "Undefined control sequence" and commands else ""
    cause = f"`{undefined}` is not a known command" if undefined else cause

    number = re.search(r"^l\.(\d+) (.*)", log[error.start() :], re.MULTILINE)
    before = source.splitlines()[: int(number[1])] if number else []
    if any(line.startswith(r"\begin{document}") for line in before):
        # Beamer reads a whole frame before it sets any of it.
        frame = "\n".join(before).rpartition(r"\begin{frame}")[2]
        stretch = frame if before[-1] == r"\end{frame}" else before[-1]
        if tex := _culprit(document, stretch, undefined):
            advice = "Correct it, or define what it needs in the `preamble` setting."
            return Fault(tex.location, f"`${tex.source.strip()}$` cannot be set: {cause}. {advice}")
    near = f", at `{before[-1].strip()[:80]}`" if before else ""
    advice = "Check the `preamble`, `notation` and `templates` settings, or use `--engine typst`."
    return Fault(None, f"pdflatex stopped in {document.name}{near}: {cause}. {advice}")


def _culprit(document: Document, stretch: str, undefined: str) -> Tex | None:
    """The author's LaTeX in that stretch of the source, preferring what cannot be read at all."""
    standard = dialect_of(document.settings).standard
    written = [(standard(tex.source), tex) for tex in typed_latex(document)]
    suspects = [
        ((_is_readable(latex), -len(latex)), tex)
        for latex, tex in written
        if (undefined in latex if undefined else latex in stretch)
    ]
    return min(suspects, key=itemgetter(0))[1] if suspects else None


def _is_readable(latex: str) -> bool:
    try:
        to_typst(latex)
    except FormulaError:
        return False
    return True


def run_typst(files: Files, document: Document) -> bytes:
    """With its own fonts and the author's only, to make an accessible PDF."""
    try:
        with folder_of(files, "main.typ") as folder, _ONE_AT_A_TIME:
            compiler = _compiler(document.settings.fonts, folder)
            pdf = compiler.compile(folder / "main.typ", root=folder, pdf_standards=["ua-1"])
    except typst.TypstError as error:
        raise _explained(error, document) from None
    assert isinstance(pdf, bytes)
    return pdf


def _compiler(fonts: tuple[Path, ...], folder: Path) -> typst.Compiler:
    font_files = [path for path in fonts if not path.is_dir()]
    if not font_files:
        return _kept_compiler(fonts)
    # Typst takes folders only, and the folder that a file is in could be the user's whole home.
    for number, path in enumerate(font_files):
        shutil.copyfile(path, folder / f"font-{number}{path.suffix}")
    folders = [folder, *(path for path in fonts if path.is_dir())]
    return typst.Compiler(font_paths=folders, ignore_system_fonts=True)


@cache
def _kept_compiler(font_folders: tuple[Path, ...]) -> typst.Compiler:
    """One for the whole process, so that fonts are loaded once for all the papers."""
    return typst.Compiler(font_paths=list(font_folders), ignore_system_fonts=True)


def forget_layouts() -> None:
    """Typst keeps what it has laid out for ten more runs, which for long tables is gigabytes."""
    with _ONE_AT_A_TIME:
        for _ in range(11):
            _kept_compiler(()).compile(b"")


def forget_fonts() -> None:
    """For a process that outlives an edit to a folder of fonts."""
    _kept_compiler.cache_clear()


def _explained(error: typst.TypstError, document: Document) -> InputError:
    if missing := _MISSING_GLYPH.findall(error.diagnostic):
        # The diagnostic writes a character that it cannot show as \u{...}.
        shown = (re.sub(r"\\u\{(\w+)\}", lambda code: chr(int(code[1], 16)), m) for m in missing)
        advice = "Name a font file that has it in the `fonts` setting."
        return glyph_error(document, dict.fromkeys(shown), "No font has", advice)
    place = re.search(r"┌─ (.+)\n.*\n *\d+ │ (.*)", error.diagnostic)
    near = f", at `{place[2].strip()[:80]}` ({place[1]})" if place else ""
    advice = "Check the sheet's images and the `templates` setting, or use `--engine latex`."
    return InputError(
        Fault(None, f"Typst stopped in {document.name}{near}: {error.message}. {advice}")
    )
