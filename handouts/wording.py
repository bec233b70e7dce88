"""Plurals, lists and stock phrases in what the user is told."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

_MAX_NAMES = 12


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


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
