import pytest
import typst

from derivations.engine.syntax.errors import FormulaError
from derivations.engine.tex import COMMANDS, SYMBOLS, to_typst


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"\frac{(0, 1]}{a;b}", r"frac(\( 0 \, 1 \], a \; b)"),
        (r"\frac{a}{b}^2", "attach(frac(a, b), t: 2)"),
        (r"\frac{y}{p}(1-p)", r"frac(y, p) \( 1 − p \)"),
        (r"\frac12 x", "frac(1, 2) x"),
        ("x^23", "attach(x, t: 2) 3"),
        ("0.25^2", "attach(0.25, t: 2)"),
        (r"a \not{=} b \not\!\in c", "a ≠ b ∉ c"),
        (r"\not{ab}", "cancel(a b)"),
        (r"\overleftarrow{H}_t", 'attach(accent(H, "\u20d6"), b: t)'),
        ("a/b", r"a \/ b"),
        ("pi", "p i"),
        ("x<-1", r"x \< − 1"),
        (r"\sqrt[3]x", "root(3, x)"),
        (r"\epsilon\varepsilon\phi\varphi", "ϵ ε ϕ φ"),
        (r"\left[a\right)", r"lr(\[ a \))"),
        (r"\arg\max_k", "arg attach(max, b: k)"),
        ('#f("a")', r"\# f \( \" a \" \)"),
    ],
)
def test_meaning_is_kept(latex, expected):
    assert to_typst(latex) == expected


def test_enlarged_brackets_are_kept():
    converted = to_typst(r"\bigl(a + b\bigr)c")
    assert converted.index(r"\(") < converted.index("a \\+ b") < converted.index(r"\)")


def test_equations_side_by_side_stay_apart():
    assert "b & wide c" in to_typst(r"\begin{aligned} a &= b & c &= d \end{aligned}")


def test_every_command_compiles():
    sources = [
        f"{name.replace('[]', '[c]')} {{a}}{{b}}"
        for name, usage in COMMANDS.items()
        if usage.typst is not None
    ]
    sources += [f"{name}{{a}}" for name in COMMANDS if name in SYMBOLS]
    sources += [r"- * \| \vert \Vert \dots \sim \ast \cdot \emptyset \setminus \hbar \dotsc \dotsb"]
    sources += [
        rf"\begin{{{name}}} a & b \\[2pt] c & \end{{{name}}}"
        for name in ("cases", "aligned", "pmatrix", "matrix")
    ]
    sources += [
        r"{}^2 f''(x) \text{a $x$ \% b} \operatorname*{arg\,max}_x \left. x \right| {a \over b}"
    ]
    source = "\n".join(f"$ {to_typst(latex)} $" for latex in sources)
    pdf, warnings = typst.compile_with_warnings(source.encode(), ignore_system_fonts=True)
    assert pdf.startswith(b"%PDF")
    assert not warnings


@pytest.mark.parametrize(
    ("latex", "message"),
    [
        (r"\farc{a}{b}", r"Did you mean `\\frac`"),
        (r"\frac{a}", "missing at the end"),
        ("x^2^3", "two `\\^`"),
        ("{x", "`}` is missing"),
        (r"\left( x", "right` is missing"),
        (r"\left\" \text{#f()} \right\"", "bracket is missing"),  # it would open a string
        (r"\big\, x", "bracket is missing"),
        (r"\begin{tikzpicture}\end{tikzpicture}", "not supported"),
        ("{" * 500 + "}" * 500, "nested too deeply"),
    ],
)
def test_what_cannot_be_converted_is_an_error(latex, message):
    with pytest.raises(FormulaError, match=message):
        to_typst(latex)


@pytest.mark.parametrize(
    "latex", [r"\bigl\langle x \bigr\rangle", r"\Bigl\lfloor x \Bigr\rceil", r"\frac{\langle x}{2}"]
)
def test_brackets_beyond_ascii_need_no_partner(latex):
    assert typst.compile(f"$ {to_typst(latex)} $".encode()).startswith(b"%PDF")
