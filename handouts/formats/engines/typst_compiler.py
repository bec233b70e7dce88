"""Running Typst, with its own fonts only, to make an accessible PDF."""

from __future__ import annotations

import re
import shutil
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from threading import Lock

import typst

from ...document import Document
from ...errors import Fault, InputError
from .._bundles import folder_of
from ..paper.characters import glyph_error

_MISSING_GLYPH = re.compile(r'the text `"(.+?)"` could not be displayed')
_ONE_AT_A_TIME = Lock()


def compiled(files: Mapping[str, bytes], document: Document) -> bytes:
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
