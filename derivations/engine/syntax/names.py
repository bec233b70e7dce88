"""How a name is built: `phat_1` is the letter p, a hat and the subscript 1."""

from __future__ import annotations

import re
from dataclasses import dataclass

_GREEK_NAMES = """alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa
lambda mu nu xi pi rho sigma tau upsilon phi varphi chi psi omega
Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega ell"""
GREEK = dict(zip(_GREEK_NAMES.split(), "αβγδϵεζηθϑικλμνξπρστυϕφχψωΓΔΘΛΞΠΣΥΦΨΩℓ", strict=True))

_LETTER = "|".join([*GREEK, "[A-Za-z]"])
_ACCENT = "hat|bar|tilde"
_LETTERED = re.compile(
    rf"(?P<stem>{_LETTER})(?:_?(?P<accent>{_ACCENT}))?(?P<digits>[0-9]+)?"
    rf"(?P<rest>(?:_[^\W_]+)*?)(?:_(?P<late_accent>{_ACCENT}))?"
)
_WORD = re.compile(r"(?P<stem>.+?)(?:_?(?P<digits>[0-9]+)|_(?P<letter>[A-Za-z]))?")


@dataclass(frozen=True)
class Anatomy:
    stem: str
    accents: tuple[str, ...] = ()
    subscripts: tuple[str, ...] = ()


def is_letter(stem: str) -> bool:
    return stem in GREEK or (len(stem) == 1 and stem.isascii())


def dissect(name: str) -> Anatomy:
    if found := _LETTERED.fullmatch(name):
        accents = found["accent"], found["late_accent"]
        subscripts = found["digits"], *found["rest"].split("_")
        return Anatomy(found["stem"], tuple(filter(None, accents)), tuple(filter(None, subscripts)))
    found = _WORD.fullmatch(name)
    assert found
    return Anatomy(found["stem"], (), tuple(filter(None, (found["digits"], found["letter"]))))
