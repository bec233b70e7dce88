"""A sheet's text: made ready for either language, and searched for what pdflatex cannot set."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import fields, is_dataclass
from typing import Any
from urllib.parse import quote

from derivations.engine import GREEK, Call, Name, Node

from ... import document as model
from ...errors import Fault, InputError, Location

MAY_BREAK = "\u200b"
_QUOTED = 30  # characters around one that cannot be set

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\u00ad\u200b\u2060\ufe0f\ufeff]")
_LONG_WORD = re.compile(r"\S{24,}")
# Text that follows a formula may begin with the apostrophe of "x's".
_OPENING_QUOTE = re.compile(r"""(?<=[\s(\[—])["']|^"(?=[\w$])|^'(?!s\b|th\b)(?=\w)""")

_SPECIALS = {character: "\\" + character for character in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "`": r"\textasciigrave{}",
    "'": r"\textquotesingle{}",
    "[": "{[}",
    "]": "{]}",
    "\u00a0": "~",
    MAY_BREAK: r"\allowbreak{}",
}
_SIGNS = r"""
    ≤ \leq  ≥ \geq  ⩽ \leqslant  ⩾ \geqslant  ≠ \neq  ≈ \approx  ≡ \equiv  ∼ \sim  ∝ \propto
    ≪ \ll  ≫ \gg  − -  ∓ \mp  ⋅ \cdot  ∗ *  ∘ \circ  ⊙ \odot  ⊗ \otimes  ⊕ \oplus  √ \surd
    ∞ \infty  ∂ \partial  ∇ \nabla  ∑ \sum  ∏ \prod  ∫ \int  ∆ \Delta  ς \varsigma
    ∈ \in  ∉ \notin  ⊂ \subset  ⊆ \subseteq  ∪ \cup  ∩ \cap  ∅ \emptyset  ∀ \forall  ∃ \exists
    ∧ \wedge  ∨ \vee  ⊤ \top  ⊥ \perp  ‖ \Vert  ∣ \mid  ⟨ \langle  ⟩ \rangle  ′ {}'  ⋯ \cdots
    → \to  ← \gets  ↔ \leftrightarrow  ↑ \uparrow  ↓ \downarrow  ↦ \mapsto
    ⇒ \Rightarrow  ⇐ \Leftarrow  ⇔ \Leftrightarrow  ✓ \checkmark  □ \square  ⋆ \star
    ℝ \mathbb{R}  ℕ \mathbb{N}  ℤ \mathbb{Z}  ℚ \mathbb{Q}  𝔼 \mathbb{E}  ℒ \mathcal{L}
    ᵀ {}^\top  ⁻ {}^-  ⁺ {}^+  ⁿ {}^n  ᵢ {}_i  ⱼ {}_j  ₖ {}_k
""".split()  # noqa: SIM905
_MATHEMATICS = (
    dict(zip(_SIGNS[::2], _SIGNS[1::2], strict=True))
    | {letter: "\\" + name for name, letter in GREEK.items()}
    | {digit: f"{{}}^{unicodedata.digit(digit)}" for digit in "⁰⁴⁵⁶⁷⁸⁹"}
    | {digit: f"{{}}_{unicodedata.digit(digit)}" for digit in "₀₁₂₃₄₅₆₇₈₉"}
)
# pdflatex knows these in text, but not in mathematics.
_TEXT_SIGNS = {"×": r"\times", "·": r"\cdot", "±": r"\pm", "÷": r"\div", "…": r"\dots"} | {
    "²": "^2",
    "³": "^3",
    "ŷ": r"\hat{y}",
}
_ACCENTS = {"\u0302": r"\hat", "\u0303": r"\tilde", "\u0304": r"\bar"}
_ACCENTED = re.compile(f"([A-Za-z{''.join(GREEK.values())}])([{''.join(_ACCENTS)}])")
_LATIN = re.compile("[\x00-\u017eȘșȚțẞ–—‘’‚“”„†‡•…‰‹›€™]")
_NOT_IN_THE_FONTS = "ĦħĸĿŀŉŦŧ"
_LIGATURE = re.compile(r"([-,‘’])(?=\1)|[!?](?=‘)|-$")

_IN_TEXT = str.maketrans(_SPECIALS | {sign: f"${tex}$" for sign, tex in _MATHEMATICS.items()})
_IN_MATHEMATICS = {sign: tex + " " for sign, tex in (_MATHEMATICS | _TEXT_SIGNS).items()}


def tidied(text: str) -> str:
    """On one line, with accents composed and without what cannot be seen."""
    return re.sub(r"[^\S\u00a0]+", " ", unicodedata.normalize("NFC", _INVISIBLE.sub("", text)))


def breakable(text: str) -> str:
    """An address or the like may break anywhere, as it would otherwise run off the line."""
    return _LONG_WORD.sub(lambda word: re.sub(r"(?<=.)(?=[!-~])", MAY_BREAK, word[0]), text)


def curled(text: str) -> str:
    opened = _OPENING_QUOTE.sub(lambda quote: "“" if quote[0] == '"' else "‘", text)
    return opened.replace('"', "”").replace("'", "’")


def escaped(text: str) -> str:
    parts = _ACCENTED.split(text)
    latex = parts[0].translate(_IN_TEXT)
    for letter, accent, rest in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        latex += f"${_accented(letter, accent)}${rest.translate(_IN_TEXT)}"
    return _LIGATURE.sub(r"\g<0>{}", latex)


def mathematics(latex: str) -> str:
    """The author's own LaTeX, with the signs that they pasted into it spelt out."""
    # The AMS fonts have another glyph where the indicator's 1 would be.
    latex = re.sub(r"\\mathbb(?= ?1|\{1\})", r"\\mathbf", latex)
    if latex.isascii():
        return latex
    latex = _ACCENTED.sub(lambda found: rf"\ensuremath{{{_accented(*found.groups())}}}", latex)
    return re.sub(r"[^\x00-\x7f]", lambda found: _sign(found[0]), latex)


def address(url: str) -> str:
    return re.sub("[%#&]", r"\\\g<0>", quote(url, safe="%#&/:?=+@,;!*()"))


def beyond_pdflatex(text: str) -> list[str]:
    """The characters that it has no glyph for."""
    return [
        character
        for character in dict.fromkeys(_ACCENTED.sub("", text))
        if character in _NOT_IN_THE_FONTS
        or not (_LATIN.match(character) or character in _MATHEMATICS)
    ]


def _accented(letter: str, accent: str) -> str:
    return f"{_ACCENTS[accent]}{{{_MATHEMATICS.get(letter, letter)}}}"


def _sign(character: str) -> str:
    if character in _IN_MATHEMATICS:
        return rf"\ensuremath{{{_IN_MATHEMATICS[character].strip()}}}"
    return rf"\text{{{character}}}"


def _contents(part: Any) -> Iterator[Any]:
    """Everything in a document that is printed, in reading order."""
    if isinstance(part, tuple):
        for item in part:
            yield from _contents(item)
    elif isinstance(part, model.Picture):
        yield from _contents(part.caption)
    elif isinstance(part, model.Text | model.Tex | model.Code | model.Listing | Node):
        yield part
    elif is_dataclass(part) and not isinstance(part, model.Working | Location):
        yield from _contents(tuple(getattr(part, field.name) for field in fields(part)))


def typed_latex(document: model.Document) -> list[model.Tex]:
    parts = _contents((document.heading, document.introduction, document.problems))
    return [part for part in parts if isinstance(part, model.Tex)]


def _texts(document: model.Document) -> Iterator[tuple[str, str, Location | None]]:
    """Each piece of text, with what it is and where it stands."""
    yield document.title, "the title", None
    yield document.settings.course, "the `course` setting", None
    yield document.settings.term, "the `term` setting", None
    yield " ".join(document.settings.notation.values()), "the `notation` setting", None
    if recipient := document.recipient:
        yield f"{recipient.name} {recipient.student_id}".strip(), "the class list", None
    location = None  # code and formulas are placed by the text before them
    for part in _contents((document.heading, document.introduction, document.problems)):
        location = getattr(part, "location", None) or location
        match part:
            case model.Text(text) | model.Tex(text) | model.Code(text) | model.Listing(text):
                yield text, "the text", location
            case Node():
                names = [node.name for node in part.walk() if isinstance(node, Name)]
                names += [node.function for node in part.walk() if isinstance(node, Call)]
                line = part.place.line if part.place else None
                place = Location(location.file, line) if location and line else location
                yield " ".join(names), "a formula", place


def lacking_in_pdflatex(document: model.Document) -> list[str]:
    """Characters that pdflatex cannot set and that the user's preamble does not declare."""
    everything = "".join(text for text, _, _ in _texts(document) if not text.isascii())
    preamble = document.settings.preamble
    return [
        character
        for character in beyond_pdflatex(tidied(everything))
        if character not in preamble and f"{{{ord(character):04X}}}" not in preamble.upper()
    ]


def require_pdflatex_can_set(document: model.Document, remedy: str) -> None:
    if lacking := lacking_in_pdflatex(document):
        advice = f"{remedy}, or add a `\\DeclareUnicodeCharacter` to the `preamble` setting."
        raise glyph_error(document, lacking, "pdflatex cannot set", advice)


def glyph_error(
    document: model.Document, characters: Iterable[str], problem: str, advice: str
) -> InputError:
    characters = list(characters)
    faults = []
    for text, what, location in _texts(document):
        text = tidied(text)
        if found := [character for character in characters if character in text]:
            start = max(0, min(map(text.index, found)) - _QUOTED // 2)
            where = f"{what} of {document.name}" if location is None else what
            listed = ", ".join(f"{c} (U+{ord(c[0]):04X})" for c in found[:5])
            quoted = text[start : start + _QUOTED].strip()
            faults.append(Fault(location, f'{problem} {listed}, in {where}: "{quoted}". {advice}'))
    unplaced = Fault(None, f"{problem} {', '.join(characters)}, in {document.name}. {advice}")
    return InputError(*dict.fromkeys(faults or [unplaced]))
