"""How each sign is spelt in LaTeX, in Typst and aloud. The printer decides what to say.

The LaTeX needs `amsmath` and `amssymb` only. In the Typst, brackets, commas and slashes are
escaped, since bare ones are its own syntax.
"""

from __future__ import annotations

import re

from .. import tex
from ..functions import DISTRIBUTIONS, FUNCTIONS
from ..syntax.names import GREEK
from .boxes import Height, Notation, Setter

# #1, #2 and #3 stand for the parts.
_SIGNS: dict[str, tuple[str, str, str]] = {
    "+": ("+", "+", "plus"),
    "-": ("-", "-", "minus"),
    "=": ("=", "=", "equals"),
    "!=": (r"\neq", "≠", "is not equal to"),
    "<": ("<", "<", "is less than"),
    "<=": (r"\leq", "≤", "is at most"),
    ">": (">", ">", "is greater than"),
    ">=": (r"\geq", "≥", "is at least"),
    "~=": (r"\approx", "≈", "is approximately"),
    "<=>": (r"\Leftrightarrow", "⇔", "if and only if"),
    "=>": (r"\Rightarrow", "⇒", "implies"),
    "long <=>": (r"\iff", "thick ⟺ thick", ", if and only if,"),
    "long =>": (r"\implies", "thick ⟹ thick", ", implies,"),
    "joined by and": (r"\text{ and }", 'thick "and" thick', "and"),
    "joined by or": (r"\text{ or }", 'thick "or" thick', "or"),
    "not": (r"\text{not } ", '"not" thick ', "not "),
    ":=": ("=", "=", "is defined as"),
    "~": (r"\sim", "∼", "is distributed as"),
    "~ iid": (
        r"\overset{\text{iid}}{\sim}",
        'attach(limits(∼), t: "iid")',
        "are independent, each",
    ),
    "given": (r" \mid ", ' class("relation", ∣) ', " given "),
    "event and": (r"\cap", "∩", "and"),
    "event or": (r"\cup", "∪", "or"),
    "complement": (r"#1^{\mathrm{c}}", "#1^(upright(c))", "#1 complement"),
    "E": (r"\mathbb{E}", "𝔼", "the expectation"),
    "P": ("P", "P", "the probability"),
    "Var": (r"\operatorname{Var}", 'op("Var")', "the variance"),
    "Cov": (r"\operatorname{Cov}", 'op("Cov")', "the covariance"),
    "density p": ("p_{#1}", "p_(#1)", "the density of #1"),
    "density f": ("f_{#1}", "f_(#1)", "the density of #1"),
    "density pdf": (r"\operatorname{pdf}_{#1}", 'op("pdf")_(#1)', "the density of #1"),
    "with parameters": (r" \mid ", ' class("relation", ∣) ', " with the parameters "),
    "dots": (r"\dots", "…", "up to"),
    "in": (r"\in", "∈", "in"),
    "negative": ("-", "- ", "minus "),
    "dot": (r"\cdot", "⋅", "times"),
    "dot product": (r"\cdot", "⋅", "dot"),
    "entrywise *": (r"\odot", "⊙", "entrywise times"),
    "entrywise /": (r"\oslash", "⊘", "entrywise divided by"),
    "ones": (r"\mathbf{1}", "bold(1)", "all ones"),
    "cross": (r"\times", "×", "times"),
    "beside": (" ", " ", " "),
    "thin": (r" \, ", " thin ", " "),
    "of": ("", " ", " of "),
    "pause": ("", "", ","),
    "end": ("", "", ", end #1,"),
    "and": (r" \text{ and } ", ' "and" ', ", and "),
    "comma": (", ", r" \, ", ", "),
    "slash": ("/", r" \/ ", " over "),
    "between indices": ("", " ", " "),
    "against": (r" \, \Vert \, ", ' thin class("normal", ‖) thin ', " against "),
    "d": ("d", "d", "d"),
    "upright d": (r"\mathrm{d}", "upright(d)", "d"),
    "partial": (r"\partial", "∂", "partial"),
    "Sum": (r"\sum", "∑", "the sum"),
    "Product": (r"\prod", "∏", "the product"),
    "Integral": (r"\int", "∫", "the integral"),
    "grad": (r"\nabla_{#1}", "∇_(#1)", "the gradient by #1"),
    "hessian": (r"\nabla_{#1}^2", "∇_(#1)^2", "the Hessian by #1"),
    "argmin": (r"\operatorname*{arg\,min}", 'op("arg min", limits: #true)', "the arg min"),
    "argmax": (r"\operatorname*{arg\,max}", 'op("arg max", limits: #true)', "the arg max"),
    "minimum": (r"\min", "min", "the minimum"),
    "maximum": (r"\max", "max", "the maximum"),
    "indicator": (r"\mathbb{I}", "𝕀", "the indicator"),
    "counts": (r"\{0, 1, 2, \dots\}", r"\{ 0 \, 1 \, 2 \, … \}", "the whole numbers from 0 up"),
    "reals": (r"\mathbb{R}", "ℝ", "the reals"),
    "positives": (r"\mathbb{R}_{>0}", "ℝ_(> 0)", "the positive reals"),
    "otherwise": (r"\text{otherwise}", '"otherwise"', "otherwise"),
    "next case": (r" \\ ", ", ", "; "),
    "hat": (r"\hat{#1}", "hat(#1)", "#1 hat"),
    "bar": (r"\bar{#1}", "macron(#1)", "#1 bar"),
    "tilde": (r"\tilde{#1}", "tilde(#1)", "#1 tilde"),
    "bold": (r"\boldsymbol{#1}", "bold(#1)", "#1"),
    "function": (r"\operatorname{#1}", 'op("#1")', "#1"),
    "own function": (r"\mathit{#1}", tex.word("#1", "italic(#1)"), "the function named #1"),
    "subscript": ("#1_{#2}", "#1_(#2)", "#1 sub #2, end subscript,"),
    "power": ("#1^{#2}", "#1^(#2)", "#1 to the power #2, end power,"),
    "entrywise power": (r"#1^{\circ #2}", "#1^(∘ #2)", "#1 to the entrywise power #2, end power,"),
    "entrywise": (r"#1^{\circ}", "#1^(∘)", "#1, entrywise,"),
    "Frobenius": ("#1_F", "#1_F", "the Frobenius inner product of #1"),
    "transpose": (r"#1^\top", "#1^(⊤)", "#1 transpose"),
    "inverse": ("#1^{-1}", "#1^(-1)", "#1 inverse"),
    "prime": ("#1'", "#1'", "#1 prime"),
    "factorial": ("#1!", '#1 class("closing", !)', "#1 factorial"),
    "binomial": (r"\binom{#1}{#2}", "binom(#1, #2)", "#1, choose #2,"),
    "norm of order": ("#1_{#2}", "#1_(#2)", "#1 of order #2,"),
    "Frobenius norm": ("#1_F", "#1_F", "#1 by Frobenius,"),
    "sized": ("#1_{#2}", "#1_(#2)", "#1 of size #2,"),
    "matrix": (
        r"\begin{bmatrix} #1 \end{bmatrix}",
        'mat(delim: "[", column-gap: #(0.9em), row-gap: #(0.35em), #1)',
        "the matrix with rows #1; end matrix,",
    ),
    "wide matrix": (
        r"\left[ \begin{array}{#2} #1 \end{array} \right]",
        'mat(delim: "[", #1)',
        "the matrix with rows #1; end matrix,",
    ),
    "next entry": (" & ", ", ", ", "),
    "next row": (r" \\ ", " ; ", "; "),
    "fraction": (r"\frac{#1}{#2}", "frac(#1, #2)", "the fraction #1, over #2, end fraction,"),
    "root": (r"\sqrt{#1}", "sqrt(#1)", "the square root of #1, end root,"),
    "base": ("#1_{#2}", "#1_(#2)", "#1 base #2"),
    "over": ("#1_{#2}", "#1_(#2)", "#1 over #2"),
    "from to": ("#1_{#2}^{#3}", "#1_(#2)^(#3)", "#1 from #2 to #3"),
    "differential": (r"\, #1#2", "thin #1 #2", "#1 #2"),
    "derivative": (r"\frac{#1}{#2}", "frac(#1, #2)", "#1 by #2,"),
    "limit": (r"\lim_{#1 \to #2}", "lim_(#1 → #2)", "the limit as #1 tends to #2"),
    "from +": ("#1^+", "#1^(+)", "#1 from above"),
    "from -": ("#1^-", "#1^(-)", "#1 from below"),
    "at": ("#1_{#2}", "#1_(#2)", "#1 evaluated where #2, end evaluation,"),
    "expectation": (
        r"\mathbb{E}_{#1 \sim #2}",
        "𝔼_(#1 ∼ #2)",
        "the expectation, over #1 drawn from #2,",
    ),
    "cases": (
        r"\begin{cases} #1 \end{cases}",
        "cases(gap: #(0.5em), #1)",
        "by cases: #1; end cases,",
    ),
    "case": (r"#1 & \text{if } #2", '#1 & quad "if" #2', "#1 if #2"),
    "later case": (r"#1 & \text{else if } #2", '#1 & quad "else if" #2', "else #1 if #2"),
    "last case": ("#1 & #2", "#1 & quad #2", "#1 #2"),
    "range": (r"\{#1, \dots, #2\}", r"\{ #1 \, … \, #2 \}", "#1 to #2"),
    "space": ("#1^{#2}", "#1^(#2)", "#1 of dimension #2"),
    "simplex": (
        r"#1 \text{ a positive distribution on } #2 \text{ outcomes}",
        '#1 "a positive distribution on" #2 "outcomes"',
        "#1 is a positive distribution on #2 outcomes",
    ),
    "simplices": (
        r"#1 \text{ positive distributions on } #2 \text{ outcomes}",
        '#1 "positive distributions on" #2 "outcomes"',
        "#1 are positive distributions on #2 outcomes",
    ),
    "onehot": (
        r"#1 \in \{0, 1\}^{#2} \text{ one-hot}",
        r'#1 ∈ \{ 0 \, 1 \}^(#2) "one-hot"',
        "#1 one-hot of length #2",
    ),
    "of a kind": (r"#1 \text{ #2}", '#1 "#2"', "#1, #2"),
    "iid": (r"#1 \text{ iid}", '#1 "iid"', "#1, independent and alike"),
    "independent given": (
        r"#1 \text{ independent given } #2",
        '#1 "independent given" #2',
        "#1, independent given #2",
    ),
    "for all": (r"#1 \text{ for all } #2", '#1 "for all" #2', "#1 for all #2"),
    **{f"{name}()": function.sign for name, function in FUNCTIONS.items() if function.sign},
    **{f"{name}()": record.sign for name, record in DISTRIBUTIONS.items() if record.sign},
}


def _column(number: int) -> dict[str, str]:
    return {name: spellings[number] for name, spellings in _SIGNS.items()}


def _enlarged(size: str) -> tuple[str, str]:
    stretched = f"stretch(#1, size: #({size}))"
    return f'class("opening", {stretched}) ', f' class("closing", {stretched})'


def _said(sign: str, *parts: str) -> str:
    return Setter(SPEECH, {}, displayed=False).form(sign, *parts).text


LATEX = Notation(
    signs=_column(0),
    letters={name: "\\" + name for name in GREEK} | {"oo": r"\infty", "L": r"\mathcal{L}"},
    brief_forms={
        "bold": r"\mathbf{#1}",
        "subscript": "#1_#2",
        "power": "#1^#2",
        "base": "#1_#2",
        "over": "#1_#2",
        "space": "#1^#2",
        "sized": "#1_#2",
        "norm of order": "#1_#2",
        "grad": r"\nabla_#1",
        "hessian": r"\nabla_#1^2",
    },
    is_brief=lambda text: len(text) == 1,
    brackets={
        "round": ("(", ")"),
        "square": ("[", "]"),
        "curly": (r"\{", r"\}"),
        "angle": (r"\langle ", r"\rangle "),
        "absolute": (r"\lvert ", r"\rvert "),
        "norm": (r"\lVert ", r"\rVert "),
        "floor": (r"\lfloor ", r"\rfloor "),
        "ceiling": (r"\lceil ", r"\rceil "),
        "evaluated": (".", r"\vert"),
    },
    sizes={
        Height.LINE: ("#1", "#1"),
        Height.BRACKETS: (r"\bigl#1", r"\bigr#1"),
        Height.OPERATOR: (r"\Bigl#1", r"\Bigr#1"),
        Height.FRACTION: (r"\biggl#1", r"\biggr#1"),
        None: (r"\left#1", r"\right#1"),
    },
    word=lambda word: r"\text{" + word.replace("_", r"\_") + "}",
    from_latex=str,
)

TYPST = Notation(
    signs=_column(1),
    letters=GREEK | {"oo": "∞", "L": "cal(L)"},
    brief_forms={"bold": "upright(bold(#1))"},
    is_brief=lambda text: len(text) == 1 and text.isascii(),
    brackets={
        "round": (r"\(", r"\)"),
        "square": (r"\[", r"\]"),
        "curly": (r"\{", r"\}"),
        "angle": (r"\⟨", r"\⟩"),
        "absolute": (r'class("opening", \|)', r'class("closing", \|)'),
        "norm": (r'class("opening", \‖)', r'class("closing", \‖)'),
        "floor": (r"\⌊", r"\⌋"),
        "ceiling": (r"\⌈", r"\⌉"),
        "evaluated": ("", r'class("closing", \|)'),
    },
    sizes={
        Height.LINE: ("#1 ", " #1"),
        Height.BRACKETS: _enlarged("1.2em"),
        Height.OPERATOR: _enlarged("1.75em"),
        Height.FRACTION: _enlarged("2.35em"),
        None: ("lr(#1 ", " #1)"),
    },
    word=tex.word,
    from_latex=lambda latex: tex.to_typst(latex),  # which loads the parser
)

_VECTORS_ALOUD = {"column": "the vector #1; end vector,", "row": "the row #1; end row,"}

SPEECH = Notation(
    signs=_column(2) | {"power 2": "#1 squared", "power 3": "#1 cubed"} | _VECTORS_ALOUD,
    letters={name: f"capital {name.lower()}" if name.istitle() else name for name in GREEK}
    | {"oo": "infinity"},
    brief_forms={
        "subscript": "#1 sub #2",
        "power": "#1 to the power #2,",
        "entrywise power": "#1 to the entrywise power #2,",
        "fraction": "#1 over #2,",
        "root": "the square root of #1,",
    },
    is_brief=lambda text: bool(re.fullmatch(r"[\w.]+( hat| bar| tilde)?", text)),
    brackets={
        "round": (" open bracket ", " close bracket "),
        "square": (" open bracket ", " close bracket "),
        "curly": ("the set ", ""),
        "angle": (" open bracket ", " close bracket "),
        "absolute": ("the absolute value of ", ", end absolute value,"),
        "norm": ("the norm of ", ", end norm,"),
        "floor": ("the floor of ", ", end floor,"),
        "ceiling": ("the ceiling of ", ", end ceiling,"),
        "evaluated": ("", ""),
    },
    sizes=dict.fromkeys([*Height, None], ("#1", "#1")),
    word=lambda word: word.replace("_", " "),
    from_latex=lambda latex: tex.to_speech(latex, _said),
    spoken=True,
)
