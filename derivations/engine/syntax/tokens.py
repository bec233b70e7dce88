"""The words of a formula, accepting the signs and letters that people type and paste."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Literal

from .errors import FormulaError, Place
from .operators import IMPLICATIONS, RELATIONS

MAX_CHARACTERS = 4000
MAX_DIGITS = 100
MAX_DECIMAL_EXPONENT = 400

_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_FRACTIONS = "¼-¾⅐-⅞"  # which Unicode counts among the letters and digits
_NOT_IN_NAMES = rf"\W{_SUPERSCRIPTS}{_FRACTIONS}ᵀ"
_TOKEN = re.compile(
    rf"""(?P<space>[\s\u200b\ufeff]+)
    | (?P<number>(?:[0-9]+\.(?!\.)[0-9]*|\.[0-9]+|[0-9]+)(?:[eE](?P<exponent>[-+]?[0-9]+))?)
    | (?P<superscript>⁻?[{_SUPERSCRIPTS}]+)
    | (?P<name>∞|[^{_NOT_IN_NAMES}\d_](?:[^{_NOT_IN_NAMES}]|[\u0300-\u036f])*)
    | (?P<primes>(?<=\w)['’′″]+(?=\())
    | (?P<side>['"‘’“”][-+−]['"‘’“”])
    | (?P<sign>\*\*|:=|<=>|=>|<=|>=|!=|~=|==|\.\.|\.T(?!\w)
        |[-+*/@|∣~∼^()\[\]{{}},<>=−–·⋅×∗÷≤≥⩽⩾≠≈≔∈ᵀ⇔⟺⇒⟹])""",
    re.VERBOSE,
)
_SIGNS = {
    "**": "^", "==": "=", "−": "-", "–": "-", "·": "*", "⋅": "*", "×": "*", "∗": "*", "÷": "/",
    "≤": "<=", "⩽": "<=", "≥": ">=", "⩾": ">=", "≠": "!=", "≈": "~=", "≔": ":=", "∈": "in",
    "∣": "|", "∼": "~", "ᵀ": ".T", "⇔": "<=>", "⟺": "<=>", "⇒": "=>", "⟹": "=>",
}  # fmt: skip
_ACCENTS = {"\u0302": "hat", "\u0304": "bar", "\u0303": "tilde"}
_ADVICE = {
    "∩": "Write `A and B`.",
    "∪": "Write `A or B`.",
    "\\": "Formulas are not LaTeX: write `a/b`, `log(x)`, `Sum(f, i)`.",
    "$": "Formulas need no dollar signs.",
    "'": "Write `f'(x)` or `Derivative(f, x)` for a derivative, and `A.T` for a transpose.",
    "√": "Write `sqrt(x)`.",
    "∑": "Write `Sum(f, i)`.",
    "∂": "Write `Derivative(f, x)`.",
    "!": "Write `factorial(n)`.",
    "∇": "Write `grad(f, w)`.",
    "‖": "Write `norm(x)`.",
    "&": "Write `and`.",
    ";": "Write a matrix by rows: `[[1, 2], [3, 4]]`.",
    ".": "Write `A.T`, `A @ B` and `Sum(z)`: formulas have no methods.",
    "%": "Write `5/100` for a percentage.",
    **dict.fromkeys("¼½¾⅓⅔", "Write a fraction as `1/2`."),
}


@dataclass(frozen=True)
class Token:
    kind: Literal["number", "name", "primes", "side", "sign", "end"]
    text: str
    place: Place


def tokens_of(text: str, line: int | None) -> list[Token]:
    if len(text) > MAX_CHARACTERS:
        raise FormulaError(
            f"This formula is too long: the limit is {MAX_CHARACTERS} characters.",
            Place(text, MAX_CHARACTERS, len(text), line),
        )
    tokens: list[Token] = []
    position = 0
    while position < len(text):
        match = _TOKEN.match(text, position)
        if not match:
            character = text[position]
            reason = f"`{character}` is not part of a formula. {_ADVICE.get(character, '')}"
            raise FormulaError(reason.strip(), Place(text, position, position + 1, line))
        tokens += _read(match, Place(text, position, match.end(), line))
        position = match.end()
    return [*tokens, Token("end", "", Place(text, len(text.rstrip()), len(text), line))]


def leading_relation(text: str) -> tuple[str | None, str]:
    """The relation that a line starts with, if any, and the rest of the line."""
    match = _TOKEN.match(text)
    sign = _SIGNS.get(match.group(), match.group()) if match else ""
    if match and sign in (*RELATIONS, *IMPLICATIONS):
        return sign, text[match.end() :].strip()
    return None, text


def _read(match: re.Match[str], place: Place) -> list[Token]:
    text = match.group()
    if match["number"]:
        if len(text) > MAX_DIGITS or abs(int(match["exponent"] or 0)) > MAX_DECIMAL_EXPONENT:
            raise FormulaError(
                f"This number is too large: the limits are {MAX_DIGITS} digits "
                f"and an exponent of {MAX_DECIMAL_EXPONENT}.",
                place,
            )
        return [Token("number", ("0" + text if text[0] == "." else text).rstrip("."), place)]
    if match["superscript"]:
        digits = unicodedata.normalize("NFKC", text.lstrip("⁻"))
        signs = "^-" if text[0] == "⁻" else "^"
        return [*(Token("sign", sign, place) for sign in signs), Token("number", digits, place)]
    if match["name"]:
        name = spelt_out(text)
        return [Token("sign" if name in ("in", "for") else "name", name, place)]
    if match["primes"]:
        return [Token("primes", "'" * (len(text) + text.count("″")), place)]
    if match["side"]:
        return [Token("side", _SIGNS.get(text[1], text[1]), place)]
    return [Token("sign", _SIGNS.get(text, text), place)] if match["sign"] else []


def spelt_out(name: str) -> str:
    """`σ` is `sigma`, `p̂` is `phat` and `x₁` is `x1`."""
    if name.isascii():
        return name
    if name == "∞":
        return "oo"
    letters = unicodedata.normalize("NFKD", name)
    return unicodedata.normalize("NFC", "".join(map(_spelt_letter, letters)))


def _spelt_letter(letter: str) -> str:
    greek = re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", unicodedata.name(letter, ""))
    if not greek:
        return _ACCENTS.get(letter, letter)
    word = greek[2].lower().replace("lamda", "lambda")
    return word if greek[1] == "SMALL" else word.capitalize()
