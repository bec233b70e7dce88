"""The command line's flags and help."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from .errors import unknown
from .formats import ALWAYS_WRITTEN, DEFAULT_FORMATS, FORMATS
from .invocation import command
from .pipeline.request import DEFAULT_OUT, DEFAULT_SEED, MAX_PAPERS, EngineChoice

_EPILOG = """\
other commands (each has its own --help):
  %(prog)s check [SHEET.md ...]   prove every step and try the build, but write nothing
  %(prog)s new SHEET.md           write a sheet to start from
  %(prog)s list                   the problems and derivations that a sheet can take by name
  %(prog)s evaluate SCORES.csv    a classifier's metrics, and a worksheet about them

exit status: 0 for success, 1 for a refuted or disputed step, 2 for bad input,
70 for a fault of the program, 130 after Ctrl-C"""


def parse(words: Sequence[str]) -> argparse.Namespace:
    """The flags, and the name of the `command`, which is `build` unless another is named."""
    parsers = {"build": _build, "check": _check, "new": _new, "list": _list, "evaluate": _evaluate}
    is_named = bool(words) and words[0] in parsers
    name = words[0] if is_named else "build"
    parser = argparse.ArgumentParser(
        command() if name == "build" else command(name),
        description=parsers[name].__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parsers[name](parser)
    if words and not is_named and words[0].isalpha() and not Path(words[0]).exists():
        parser.error(unknown("command", words[0], parsers) + " A sheet's name ends in .md.")
    return parser.parse_intermixed_args(words[is_named:], argparse.Namespace(command=name))


def _build(parser: argparse.ArgumentParser) -> None:
    """Proves sheets and builds them, with and without solutions."""
    parser.epilog = _EPILOG
    _add_sheets(parser)
    _add_out(parser)
    _add_formats(parser)
    parser.add_argument(
        "--prune", action="store_true", help="remove the files of renamed and deleted sheets"
    )


def _check(parser: argparse.ArgumentParser) -> None:
    """Does all that a build with the same flags does, but writes nothing."""
    parser.set_defaults(out=DEFAULT_OUT)
    _add_sheets(parser)
    _add_formats(parser)
    parser.add_argument("--json", action="store_true", help="list every step as JSON")


def _new(parser: argparse.ArgumentParser) -> None:
    """Writes a short sheet that builds as it is. It never replaces a file."""
    parser.add_argument("sheet", type=Path, metavar="SHEET.md")


def _list(parser: argparse.ArgumentParser) -> None:
    """Lists the lecture's problems and the library's derivations, by their names for `from=`."""


def _evaluate(parser: argparse.ArgumentParser) -> None:
    """Prints a classifier's confusion matrix and metrics, and builds a worksheet about them."""
    parser.add_argument("file", type=Path, metavar="SCORES.csv", help="CSV, TSV or xlsx")
    parser.add_argument("--label", metavar="COL", help="the column of true classes")
    parser.add_argument(
        "--score",
        nargs="+",
        action="extend",
        default=[],
        metavar="COL",
        help="the columns of scores: one for each model, or for each class",
    )
    parser.add_argument("--positive", metavar="VALUE", help="the label of the positive class")
    parser.add_argument(
        "--threshold", type=float, metavar="T", help="scores from T up are positive (default: 0.5)"
    )
    parser.add_argument("--json", action="store_true", help="print only JSON, and write no files")
    _add_out(parser)
    _add_formats(parser)


def _add_sheets(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "sheets", type=Path, nargs="*", metavar="SHEET.md", help="default: the lecture's sheets"
    )
    parser.add_argument("--strict", action="store_true", help="fail on any step that is not proved")
    parser.add_argument("--audit", action="store_true", help="ask SymPy to confirm each proof")
    papers = parser.add_mutually_exclusive_group()
    papers.add_argument("--variants", type=_count, metavar="N", help="N papers, each with its key")
    papers.add_argument(
        "--students", type=Path, metavar="CLASS.csv", help="a paper and a key for each student"
    )
    parser.add_argument(
        "--seed",
        default=DEFAULT_SEED,
        metavar="S",
        help="any text; decides the drawn values (default: %(default)s)",
    )


def _add_out(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, default=DEFAULT_OUT, metavar="DIR", help="default: %(default)s"
    )


def _add_formats(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--engine",
        choices=get_args(EngineChoice),
        default="auto",
        help="what makes the PDFs; auto is LaTeX where it is installed, and else Typst",
    )
    parser.add_argument(
        "--format",
        type=_formats,
        action="extend",
        metavar="pdf,html,...",
        help=f"any of {', '.join(FORMATS)} (default: {','.join(DEFAULT_FORMATS)}); "
        f"{', '.join(ALWAYS_WRITTEN)} is always written",
    )


def _formats(text: str) -> list[str]:
    names = [name.strip().lower() for name in text.strip(", ").split(",")]
    for name in names:
        if name not in FORMATS:
            raise argparse.ArgumentTypeError(unknown("format", name, FORMATS))
    return names


def _count(text: str) -> int:
    if not (text.isdecimal() and len(text) < 10 and 1 <= int(text) <= MAX_PAPERS):
        raise argparse.ArgumentTypeError(f"Use a whole number from 1 to {MAX_PAPERS:,}.")
    return int(text)
