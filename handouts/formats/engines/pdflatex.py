"""Running pdflatex: restricted, in a folder of its own, and with the same bytes every time."""

from __future__ import annotations

import os
import re
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path

from derivations import FormulaError
from derivations.engine.tex import to_typst

from ...document import Document, Tex
from ...errors import Fault, InputError
from .._bundles import folder_of
from .._notation import dialect_of
from ..paper.characters import contents, require_pdflatex_can_set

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


@dataclass(frozen=True)
class Output:
    pdf: bytes
    log: str


def compiled(files: Mapping[str, bytes], document: Document) -> Output:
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
    parts = contents((document.introduction, document.problems))
    written = [(standard(part.source), part) for part in parts if isinstance(part, Tex)]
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
