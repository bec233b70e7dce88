"""The notation table for Typst.

Brackets, commas and slashes are escaped, since bare ones are Typst's own syntax.
"""

from __future__ import annotations

from .names import GREEK
from .notation import Notation
from .printed import Height
from .tex_to_typst import tex_to_typst, word


def _enlarged(size: str) -> tuple[str, str]:
    stretched = f"stretch(#1, size: #({size}))"
    return f'class("opening", {stretched}) ', f' class("closing", {stretched})'


TYPST = Notation(
    signs={
        "+": "+",
        "-": "-",
        "=": "=",
        "!=": "≠",
        "<": "<",
        "<=": "≤",
        ">": ">",
        ">=": "≥",
        "~=": "≈",
        ":=": "=",
        "in": "∈",
        "negative": "- ",
        "dot": "⋅",
        "dot product": "⋅",
        "entrywise *": "⊙",
        "entrywise /": "⊘",
        "ones": "bold(1)",
        "cross": "×",
        "beside": " ",
        "thin": " thin ",
        "of": " ",
        "pause": "",
        "end": "",
        "and": ' "and" ',
        "comma": r" \, ",
        "slash": r" \/ ",
        "between indices": " ",
        "against": ' thin class("normal", ‖) thin ',
        "d": "d",
        "upright d": "upright(d)",
        "partial": "∂",
        "log": "log",
        "exp": "exp",
        "tanh": "tanh",
        "abs": 'op("abs")',
        "Max": "max",
        "Min": "min",
        "KL": 'D_("KL")',
        "Sum": "∑",
        "Product": "∏",
        "Integral": "∫",
        "counts": r"\{ 0 \, 1 \, 2 \, … \}",
        "reals": "ℝ",
        "positives": "ℝ_(> 0)",
        "otherwise": '"otherwise"',
        "next case": ", ",
    },
    letters=GREEK | {"oo": "∞", "L": "cal(L)"},
    forms={
        "hat": "hat(#1)",
        "bar": "macron(#1)",
        "tilde": "tilde(#1)",
        "bold": "bold(#1)",
        "function": 'op("#1")',
        "own function": word("#1", "italic(#1)"),
        "subscript": "#1_(#2)",
        "power": "#1^(#2)",
        "entrywise power": "#1^(∘ #2)",
        "entrywise": "#1^(∘)",
        "Frobenius": "#1_F",
        "transpose": "#1^(⊤)",
        "fraction": "frac(#1, #2)",
        "root": "sqrt(#1)",
        "log base": "log_(#1)",
        "over": "#1_(#2)",
        "from to": "#1_(#2)^(#3)",
        "differential": "thin #1 #2",
        "derivative": "frac(#1, #2)",
        "limit": "lim_(#1 → #2)",
        "from +": "#1^(+)",
        "from -": "#1^(-)",
        "at": "#1_(#2)",
        "expectation": "𝔼_(#1 ∼ #2)",
        "cases": "cases(gap: #(0.5em), #1)",
        "case": '#1 & quad "if" #2',
        "later case": '#1 & quad "else if" #2',
        "last case": "#1 & quad #2",
        "range": r"\{ #1 \, … \, #2 \}",
        "space": "#1^(#2)",
        "simplex": '#1 "a positive distribution on" #2 "outcomes"',
        "simplices": '#1 "positive distributions on" #2 "outcomes"',
        "onehot": r'#1 ∈ \{ 0 \, 1 \}^(#2) "one-hot"',
        "for all": '#1 "for all" #2',
    },
    brief_forms={"bold": "upright(bold(#1))"},
    is_brief=lambda text: len(text) == 1 and text.isascii(),
    brackets={
        "round": (r"\(", r"\)"),
        "square": (r"\[", r"\]"),
        "curly": (r"\{", r"\}"),
        "angle": (r"\⟨", r"\⟩"),
        "absolute": (r'class("opening", \|)', r'class("closing", \|)'),
        "evaluated": ("", r'class("closing", \|)'),
    },
    sizes={
        Height.LINE: ("#1 ", " #1"),
        Height.BRACKETS: _enlarged("1.2em"),
        Height.OPERATOR: _enlarged("1.75em"),
        Height.FRACTION: _enlarged("2.35em"),
        None: ("lr(#1 ", " #1)"),
    },
    word=word,
    from_latex=tex_to_typst,
)
