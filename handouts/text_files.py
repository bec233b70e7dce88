"""Text from the files that people type and save."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from .errors import refusal

_MAX_MEGABYTES_TYPED = 1


def read_text(path: Path) -> str:
    """A sheet or a file of settings, with plain line ends."""
    text, _ = decode(path, read_bytes(path, _MAX_MEGABYTES_TYPED))
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_bytes(path: Path, most_megabytes: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(most_megabytes * 10**6 + 1)
    except OSError as error:
        raise refusal(path, f"{error.strerror}. Check the path.") from None
    if len(data) > most_megabytes * 10**6:
        message = f"This file is over the limit of {most_megabytes} MB. Split it."
        raise refusal(path, message)
    return data


def decode(path: Path, data: bytes) -> tuple[str, str]:
    """The text, and the name of its encoding: a guess, unless it is ASCII or Unicode."""
    import chardet

    # Given DOS and mainframe encodings to choose from too, it misreads many a short Western file.
    era = chardet.EncodingEra.MODERN_WEB
    found = chardet.detect(data, encoding_era=era, max_bytes=len(data) + 1, prefer_superset=True)
    with suppress(UnicodeError):
        if (encoding := found["encoding"]) and "\0" not in (text := data.decode(encoding)):
            return text, encoding
    raise refusal(path, "This is not a text file. Save it as UTF-8.")
