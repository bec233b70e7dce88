"""Plurals, lists, stock phrases and commands in what the user is told."""

from __future__ import annotations

import os
import shlex
import subprocess
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from decimal import Decimal

_MAX_NAMES = 12


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def points(amount: Decimal | None) -> str:
    if amount is None:
        return ""
    return f"{amount.normalize():f} {'point' if amount == 1 else 'points'}"


def unwritable(error: OSError) -> str:
    return f"{error.strerror or error}. Check that it can be written and is not open elsewhere."


def listed(names: Iterable[str]) -> str:
    """Names from a user's file, each in quotation marks."""
    return series([f'"{name}"' for name in names], _MAX_NAMES)


def series(items: Sequence[object], most: int) -> str:
    """3, 8 and 9; or the first few and how many more."""
    words = [str(item) for item in items[:most]]
    if len(items) > most:
        words.append(f"{len(items) - most:,} more")
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def row_numbers(numbers: Sequence[int], most: int = 5) -> str:
    return f"{'row' if len(numbers) == 1 else 'rows'} {series(numbers, most)}"


def command(*words: object) -> str:
    """Our command as the user typed it, then the words, quoted for the shell."""
    program = ["python", sys.argv[0]] if sys.argv[0].endswith("build.py") else ["handouts"]
    quoted = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return quoted([*program, *map(str, words)])


def tell(message: str) -> None:
    with suppress(OSError):  # a terminal that has closed must not change the status
        print(message, file=sys.stderr, flush=True)
