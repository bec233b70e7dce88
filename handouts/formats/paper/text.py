"""Plain text made ready for either language, and as LaTeX that pdflatex sets as it was written."""

from __future__ import annotations

import re
import unicodedata
from urllib.parse import quote

from derivations.engine import GREEK

MAY_BREAK = "\u200b"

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
