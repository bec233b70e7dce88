"""Notes in LaTeX, Markdown or a notebook, as headings, prose, displays and macros. None is run."""

from __future__ import annotations

import json
import json.decoder
import json.scanner
import os
import re
from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from derivations.engine.tex import MAX_LENGTH, Macro, definition_at

from ..errors import Faults, InputError, Location, refusal
from ..inputs.text_files import decode, read_bytes

SUFFIXES = (".tex", ".md", ".markdown", ".qmd", ".rmd", ".ipynb")
MAX_MEGABYTES, MAX_NOTEBOOK_MEGABYTES = 5, 50
MAX_INPUT_DEPTH = 20

_ENVIRONMENTS = "equation|align|alignat|flalign|gather|multline|eqnarray|displaymath|derivation"
_PARTS = re.compile(
    rf"""(?P<comment>\0[^\0]*\0)
    | (?P<macro>\\(?:(?:re)?newcommand|providecommand|def|Declare[A-Z]\w+)(?![A-Za-z]))
    | \\(?:input|include|subfile|usepackage(?:\[[^]\n]*\])?)[ ]*\{{(?P<input>[^{{}}\n]+)\}}
    | \\input[ ]+(?P<bare_input>[\w./-]+)
    | (?P<heading>^\#{{1,6}}[ ].*|\\(?:chapter|(?:sub)*section|frametitle)\*?(?=[\[{{]))
    | (?P<opening>\$\$|\\\[|\\begin\{{(?P<environment>(?:{_ENVIRONMENTS})\*?)\}})
    | \\[\\$]
    | \$(?![\s$])(?:[^$\n\\]|\\.|\n(?!\s*\n)){{1,500}}?(?<!\s)\$""",
    re.VERBOSE | re.MULTILINE,
)
_TEX_UNREAD = re.compile(
    r"\\begin\{(verbatim\*?|Verbatim|lstlisting|minted|comment)\}.*?(?:\\end\{\1\}|\Z)"
    r"|\\iffalse\b.*?\\fi\b|\\end\{document\}.*|\\verb\*?(?P<bar>[^\w\s]).*?(?P=bar)"
    r"|(?P<kept>\\[\\%])|%[^\n]*",
    re.DOTALL,
)
_MARKDOWN_UNREAD = re.compile(
    r"^[ \t>]*(?P<fence>`{3,}|~{3,})(?P<language>[^`\n]*)\n(?P<code>.*?)(?:^[ \t>]*(?P=fence)|\Z)"
    r"|`[^`\n]+`|<!--.*?(?:-->|\Z)|^(?:[ \t]*>)+(?!=)",
    re.DOTALL | re.MULTILINE,
)
_DIRECTIVE = re.compile(r"(?:%+|<!--)\s*proofread:?\s+(.*?)\s*(?:-->)?", re.DOTALL)
_OPENS_OR_CLOSES = re.compile(rf"\s*\\(?:(?:begin|end)\{{(?:{_ENVIRONMENTS})\*?\}}|\[|\])\s*")


@dataclass(frozen=True)
class Piece:
    kind: Literal["heading", "prose", "display", "comment", "macro"]
    text: str  # of a macro, its name
    file: Path
    lines: Sequence[int]  # of the file, for each line of the text
    cell: int | None = None  # in a notebook, from 1
    macro: Macro | None = None


def files_in(paths: Iterable[Path]) -> list[Path]:
    """A folder's hidden files and folders are left out."""
    found, faults = [], Faults()
    for path in paths:
        if path.is_dir():
            for folder, folders, names in os.walk(path):
                folders[:] = sorted(x for x in folders if x[0] != "." and x != "node_modules")
                notes = (x for x in sorted(names) if x[0] != "." and x.lower().endswith(SUFFIXES))
                found += [Path(folder, name) for name in notes]
        elif not path.exists():
            faults.add(Location(path), "There is no such file or folder. Check the path.")
        elif path.suffix.lower() not in SUFFIXES:
            faults.add(Location(path), "Notes are .tex, .md, .qmd, .Rmd or .ipynb files.")
        else:
            found.append(path)
    faults.raise_any()
    # A main file comes first, so that the files which it inputs have its macros.
    return sorted(dict.fromkeys(found), key=lambda path: not _is_main(path))


def _is_main(path: Path) -> bool:
    try:
        return path.suffix.lower() == ".tex" and bool(
            re.search(r"(?m)^[^%\n]*\\(documentclass|input|include)\b", _text_of(path))
        )
    except InputError:
        return False


class Reader:
    """A file that two others input gives its macros to both, but the rest only once."""

    def __init__(self, faults: Faults) -> None:
        self.faults = faults
        self.done: set[Path] = set()
        self._shorthands: dict[str, str] = {}  # as `\be` for `\begin{equation}`

    def pieces(self, path: Path, within: tuple[Path, ...] = ()) -> Iterator[Piece]:
        is_new = path.resolve() not in self.done
        self.done.add(path.resolve())
        self._shorthands = self._shorthands if within else {}
        with self.faults.catching(Location(path)):
            for piece in self._all(path, within):
                if is_new or piece.kind == "macro" or piece.file != path:
                    yield piece

    def _all(self, path: Path, within: tuple[Path, ...]) -> Iterator[Piece]:
        text = _text_of(path)
        if path.suffix.lower() == ".ipynb":
            for cell, source, lines in _cells(path, text):
                yield from self._scan(source, path, lines, cell, None)
            return
        is_tex = within or path.suffix.lower() == ".tex"
        numbers = range(1, text.count("\n") + 2)
        yield from self._scan(text, path, numbers, None, within if is_tex else None)

    def _scan(
        self,
        text: str,
        path: Path,
        lines: Sequence[int],
        cell: int | None,
        within: tuple[Path, ...] | None,
    ) -> Iterator[Piece]:
        """`within` is None for Markdown, which inputs nothing."""
        text = (_MARKDOWN_UNREAD if within is None else _TEX_UNREAD).sub(_without_code, text)
        breaks: list[int] = []

        def piece(
            kind: Any, start: int, end: int, body: str | None = None, macro: Macro | None = None
        ) -> Piece:
            own = lines[bisect(breaks, start - 1) : bisect(breaks, end - 1) + 1]
            return Piece(kind, text[start:end] if body is None else body, path, own, cell, macro)

        prose = position = 0
        known = None
        while True:
            if known != self._shorthands:
                known = dict(self._shorthands)
                spelt = re.sub(
                    r"\\[A-Za-z]+",
                    lambda name: self._shorthands.get(name[0], name[0]),
                    text[position:],
                )
                text = text[:position] + spelt
                breaks = [found.start() for found in re.finditer("\n", text)]
            if not (found := _PARTS.search(text, position)):
                break
            start, position = found.span()
            made: Iterable[Piece] | None = None
            if found["comment"]:
                made = [piece("comment", start + 1, position - 1)]
            elif found["macro"] and (defined := _macro_at(text, start)):
                position = start + defined.end
                made = [piece("macro", start, position, defined.name, defined.macro)]
                if not defined.macro.count and _OPENS_OR_CLOSES.fullmatch(defined.macro.body):
                    self._shorthands[defined.name] = defined.macro.body
            elif (names := found["input"] or found["bare_input"]) and within is not None:
                made = self._inputs(
                    names, "usepackage" in found[0], piece("prose", start, position), within
                )
            elif found["heading"] and (within is None) == (found[0][0] == "#"):
                made = [piece("heading", start, position)]
            elif found["opening"] and (end := _end_of_display(text, found)):
                inside = (start, end[1]) if found["environment"] else (position, end[0])
                position, display = end[1], piece("display", *inside)
                comments = re.finditer("\0([^\0]*)\0", display.text)
                made = [
                    piece("comment", inside[0] + x.start(1), inside[0] + x.end(1)) for x in comments
                ]
                made.append(piece("display", *inside, re.sub("\0[^\0]*\0", "", display.text)))
            if made is not None:
                if text[prose:start].strip():
                    yield piece("prose", prose, start)
                yield from made
                prose = position
        if text[prose:].strip():
            yield piece("prose", prose, len(text))

    def _inputs(
        self, names: str, are_packages: bool, at: Piece, within: tuple[Path, ...]
    ) -> Iterator[Piece]:
        chain = (*within, at.file)
        for name in names.split(",") if are_packages else [names]:
            endings = [".sty"] if are_packages else [".tex", ""]
            options = [
                x.parent / (name.strip() + end) for x in (chain[0], at.file) for end in endings
            ]
            found = next((Path(os.path.normpath(x)) for x in options if os.path.isfile(x)), None)
            if not found and not are_packages and "#" not in name:
                self.faults.warn(
                    Location(at.file, at.lines[0]), f"`{name}` was not found, and is left out."
                )
            elif found and (len(chain) > MAX_INPUT_DEPTH or any(map(found.samefile, chain))):
                self.faults.warn(
                    Location(at.file, at.lines[0]),
                    f"`{name}` inputs itself, or is over {MAX_INPUT_DEPTH} deep.",
                )
            elif found and found.suffix.lower() in (".tex", ".sty", ""):
                yield from (
                    x for x in self.pieces(found, chain) if x.kind == "macro" or not are_packages
                )


def _text_of(path: Path) -> str:
    most = MAX_NOTEBOOK_MEGABYTES if path.suffix.lower() == ".ipynb" else MAX_MEGABYTES
    data = read_bytes(path, most)
    return decode(path, data)[0].replace("\r\n", "\n").replace("\r", "\n") if data else ""


def _without_code(found: re.Match[str]) -> str:
    """With as many lines. A comment for us is kept between two NULs, which no text has."""
    parts = found.groupdict()
    if parts.get("kept"):
        return found[0]
    if (parts.get("language") or "").strip(" {}") == "math":
        return f"$$\n{parts['code']}$$"
    directive = _DIRECTIVE.fullmatch(found[0])
    own = f"\0{' '.join(directive[1].split())}\0" if directive else ""
    return own + "\n" * found[0].count("\n")


def _macro_at(text: str, start: int) -> Any:
    """Most are short, and reading far ahead for each would be slow."""
    tries = (definition_at(text[start : start + length], 0) for length in (300, MAX_LENGTH))
    return next(filter(None, tries), None)


def _end_of_display(text: str, opening: re.Match[str]) -> tuple[int, int] | None:
    name = opening["environment"]
    closing = rf"\end{{{name}}}" if name else "$$" if opening[0] == "$$" else r"\]"
    end = text.find(closing, opening.end(), opening.end() + 5 * MAX_LENGTH)
    # A stray `$$` must not turn the paragraphs after it into mathematics.
    if end < 0 or (
        not name and re.search(r"\S\s*\n\s*\n\s*[A-Z#][a-z# ]", text[opening.end() : end])
    ):
        return None
    return end, end + len(closing)


class _Placed(str):
    at: int


def _cells(path: Path, text: str) -> Iterator[tuple[int, str, list[int]]]:
    """Each Markdown cell's number and text, and the file's line for each of its own."""

    def placed(source: str, start: int, strict: bool) -> tuple[str, int]:
        value, end = json.decoder.scanstring(source, start, strict)  # type: ignore[attr-defined]
        (string := _Placed(value)).at = start
        return string, end

    decoder: Any = json.JSONDecoder()
    decoder.parse_string = placed
    decoder.scan_once = json.scanner.py_make_scanner(decoder)  # type: ignore[attr-defined]
    breaks = [found.start() for found in re.finditer("\n", text)]
    try:
        for number, cell in enumerate(decoder.decode(text)["cells"], 1):
            if cell["cell_type"] == "markdown":
                parts: list[Any] = (
                    [cell["source"]] if isinstance(cell["source"], str) else cell["source"]
                )
                places = [bisect(breaks, part.at) + 1 for part in parts]
                lines = [
                    n
                    for n, part in zip(places, parts, strict=True)
                    for _ in range(part.count("\n"))
                ]
                yield number, "".join(parts).replace("\0", " "), [*lines, *places[-1:]] or [1]
    except json.JSONDecodeError as error:
        raise refusal(path, f"This is no notebook: {error.msg}.", error.lineno) from None
    except (AttributeError, KeyError, TypeError, RecursionError):
        raise refusal(path, "This is no notebook of format 4. Save it again in Jupyter.") from None
