"""Each command's flags, and what it prints. Each imports what it needs, so `--help` is quick."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Sequence
from functools import partial
from json import dumps
from pathlib import Path
from typing import Any, get_args

from .errors import Complaint, refusal, unknown
from .formats import ALWAYS_WRITTEN, DEFAULT_FORMATS, FORMATS
from .phrases import command, tell
from .pipeline.request import (
    DEFAULT_OUT,
    DEFAULT_SEED,
    EngineChoice,
    Request,
    Sheets,
    find_sources,
    read_formats,
    read_variants,
)

# Takes its flags by name, and returns False if a step does not pass. Its docstring is its help.
Command = Callable[..., bool]

_EPILOG = """\
other commands (each has its own --help):
  %(prog)s check [SHEET.md ...]   prove every step and try the build, but write nothing
  %(prog)s preview SHEET.md       show its page in a browser, and again on each save
  %(prog)s proofread NOTES ...    find wrong steps in LaTeX, Markdown and notebooks
  %(prog)s new SHEET.md           write a sheet to start from
  %(prog)s list                   the problems and derivations that a sheet can take by name
  %(prog)s evaluate SCORES.csv    a classifier's metrics, and a worksheet about them

exit status: 0 for success, 1 for a refuted or disputed step, 2 for bad input,
70 for a fault of the program, 130 after Ctrl-C"""


def parse(words: Sequence[str]) -> tuple[Command, dict[str, Any]]:
    """The command, which is `build` unless another is named, and its flags."""
    is_named = bool(words) and words[0] in _COMMANDS
    name = words[0] if is_named else "build"
    run = _COMMANDS[name]
    parser = argparse.ArgumentParser(
        command() if name == "build" else command(name),
        description=run.__doc__,
        epilog=_EPILOG if name == "build" else None,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    _add_flags(parser, name)
    if words and not is_named and words[0].isalpha() and not Path(words[0]).exists():
        parser.error(unknown("command", words[0], _COMMANDS) + " A sheet's name ends in .md.")
    return run, vars(parser.parse_intermixed_args(words[is_named:]))


def _build(sheets: Sheets, **flags: Any) -> bool:
    """Proves sheets and builds them, with and without solutions."""
    from .library import in_folder

    request = Request(sheets or None, **flags, tell=tell, parallel=True, progress=True)
    # An audit leaves no trace in the output, so no earlier build can stand in for one.
    tally, outcome = in_folder(request, may_skip=not request.audit)
    passes = not tally.objection(request.strict)
    (print if passes else tell)(f"{tally}\n{outcome}")
    return passes


def _check(sheets: Sheets, json: bool, **flags: Any) -> bool:
    """Does all that a build with the same flags does, but writes nothing."""
    from .library import in_memory

    request = Request(sheets or None, **flags, tell=tell, parallel=True, progress=not json)
    tally, _ = in_memory(request)
    if json:
        keys = ["file", "line", "claim", "status", "counterexample"]
        keys += ["audit"] if request.audit else []
        keys += ["paper"] if request.is_exam else []
        print(dumps([{key: getattr(step, key) for key in keys} for step in tally.steps], indent=2))
        for warning in tally.warnings:
            tell(str(warning))
    else:
        print(tally)
    return not tally.objection(request.strict)


def _preview(sheet: Path, port: int | None, seed: str) -> bool:
    """Serves a sheet's page to this machine, and makes it again whenever a file is saved."""
    from .preview import serve

    serve(find_sources(sheet)[0].path, port, seed)
    return True


def _proofread(paths: list[Path], given: list[str], json: bool, report: Path | None) -> bool:
    """Finds wrong steps in notes: .tex, .md, .qmd, .Rmd and .ipynb. It changes none of them."""
    from .proofreading.command import proofread

    return proofread(paths, given, json, report)


def _new(sheet: Path) -> bool:
    """Writes a short sheet that builds as it is. It never replaces a file."""
    from .sheet import STARTER

    if sheet.exists() or sheet.is_symlink():
        raise refusal(sheet, "This exists already, and is left as it is. Choose another name.")
    if sheet.suffix.lower() != ".md":
        raise refusal(sheet, f"A sheet is Markdown. Name it {sheet.stem}.md.")
    sheet.parent.mkdir(parents=True, exist_ok=True)
    with sheet.open("x", encoding="utf-8") as file:
        file.write(STARTER)
    print(f"Wrote {sheet}. Build it with: {command(sheet)}")
    return True


def _list() -> bool:
    """Lists the built-in problems and the library's derivations, by their names for `from=`."""
    from derivations.topics import LIBRARY

    from .sheet import lecture_problems

    print("Problems, for `## {from=NAME}`:")
    for name, (_, home) in lecture_problems().items():
        print(f"  {name:<44} {home.title}")
    print("\nDerivations, for `derive from=NAME`:")
    for name, derivation in LIBRARY.items():
        print(f"  {name:<44} {derivation.title}")
    return True


def _evaluate(
    file: Path,
    label: str,
    score: list[str],
    positive: str,
    threshold: float,
    json: bool,
    **flags: Any,
) -> bool:
    """Prints a classifier's confusion matrix and metrics, and builds a worksheet about them."""
    from .evaluation import evaluate, report, worksheet

    results = evaluate(file, label, score, positive, threshold)
    if json:
        print(report.as_json(results))
        return True
    print(report.as_text(results), end="\n\n", flush=True)
    path = file.with_name(f"{file.stem}-evaluation.md")
    return _build({path: worksheet.as_sheet(results)}, **flags)


_COMMANDS: dict[str, Command] = {
    "build": _build,
    "check": _check,
    "preview": _preview,
    "proofread": _proofread,
    "new": _new,
    "list": _list,
    "evaluate": _evaluate,
}


def _add_flags(parser: argparse.ArgumentParser, name: str) -> None:
    add, switch = parser.add_argument, partial(parser.add_argument, action="store_true")
    if name in ("new", "preview"):
        add("sheet", type=Path, metavar="SHEET.md")
    if name == "proofread":
        add("paths", type=Path, nargs="+", metavar="FILE_OR_FOLDER")
        about = "what the notes assume, such as 'x > 0'; may be repeated"
        add("--given", action="append", default=[], metavar="LINE", help=about)
        add("--report", type=Path, metavar="FILE.html", help="write a page with every step marked")
    if name == "preview":
        add("--port", type=_checked(_read_port), metavar="N", help="default: a free one")
    if name in ("build", "check"):
        add(
            "sheets", type=Path, nargs="*", metavar="SHEET.md", help="default: the lecture's sheets"
        )
        switch("--course", help="the built-in sheets of the whole course, with the lecture's")
        switch("--strict", help="fail on any step that is not proved")
        switch("--audit", help="ask SymPy to confirm each proof")
        either = parser.add_mutually_exclusive_group().add_argument
        about = "N papers, each with its key"
        either("--variants", type=_checked(read_variants), metavar="N", help=about)
        about = "a paper and a key for each student"
        either("--students", type=Path, metavar="CLASS.csv", help=about)
    if name in ("build", "check", "preview"):
        about = "any text; decides the drawn values (default: %(default)s)"
        add("--seed", default=DEFAULT_SEED, metavar="S", help=about)
    if name == "evaluate":
        add("file", type=Path, metavar="SCORES.csv", help="CSV, TSV or xlsx")
        add("--label", metavar="COL", help="the column of true classes")
        about = "the columns of scores: one for each model, or for each class"
        add("--score", nargs="+", action="extend", default=[], metavar="COL", help=about)
        add("--positive", metavar="VALUE", help="the label of the positive class")
        about = "scores from T up are positive (default: 0.5)"
        add("--threshold", type=float, metavar="T", help=about)
        switch("--json", help="print only JSON, and write no files")
    if name in ("build", "evaluate"):
        add("--out", type=Path, default=DEFAULT_OUT, metavar="DIR", help="default: %(default)s")
    if name in ("build", "check", "evaluate"):
        about = "what makes the PDFs; auto is LaTeX where it is installed, and else Typst"
        add("--engine", choices=get_args(EngineChoice), default="auto", help=about)
        about = f"any of {', '.join(FORMATS)} (default: {','.join(DEFAULT_FORMATS)}); "
        about += f"{', '.join(ALWAYS_WRITTEN)} is always written"
        formats = _checked(read_formats)
        add("--format", type=formats, action="extend", metavar="pdf,html,...", help=about)
    if name == "build":
        switch("--prune", help="remove the files of renamed and deleted sheets")
    if name in ("check", "proofread"):
        switch("--json", help="list every step as JSON")


def _read_port(text: str) -> int:
    if not (text.isdecimal() and len(text) < 6 and int(text) < 2**16):
        raise Complaint("A port is a whole number up to 65535.")
    return int(text)


def _checked(read: Callable[[str], object]) -> Callable[[str], object]:
    """So that argparse reports a complaint in its own words, with the usage."""

    def checked(text: str) -> object:
        try:
            return read(text)
        except Complaint as complaint:
            raise argparse.ArgumentTypeError(complaint) from None

    return checked
