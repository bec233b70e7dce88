"""Text from the files that people type and save."""

from __future__ import annotations

import re
from contextlib import suppress
from pathlib import Path

from ..errors import Faults, Location, refusal
from ..phrases import series

_MAX_MEGABYTES_TYPED = 1
_NOT_ASCII = re.compile(r"\w{0,12}[^\x00-\x7f]\w{0,12}")  # with the rest of its word


def read_text(path: Path, faults: Faults | None = None) -> str:
    """A sheet or a file of settings, with plain line ends. `faults` is warned of a guess."""
    text, encoding = decode(path, read_bytes(path, _MAX_MEGABYTES_TYPED))
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if faults is not None and is_guess(encoding) and (found := [*_NOT_ASCII.finditer(text)]):
        words = [f"`{word}`" for word in dict.fromkeys(each[0] for each in found)]
        faults.warn(
            Location(path, text.count("\n", 0, found[0].start()) + 1),
            f"This file seems to be in {encoding}. Check the spelling of {series(words, 3)}; "
            "if it is wrong, save the file as UTF-8.",
        )
    return text


def is_guess(encoding: str) -> bool:
    """Whether text beyond ASCII could have been misread in it."""
    return not encoding.lower().startswith("utf")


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
