from xml.etree.ElementTree import fromstring

import pytest

from derivations.engine.syntax.errors import FormulaError
from derivations.engine.tex import COMMANDS, to_mathml


def tree(latex, **options):
    return fromstring(f"<p>{to_mathml(latex, **options)}</p>")


def sketch(element):
    """The symbols, with a space wherever there is one."""
    return " " if element.tag == "mspace" else (element.text or "") + "".join(map(sketch, element))


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"\mathbf w^\top \mathbf{h}", "𝐰⊤𝐡"),
        (r"\mathbb E_{x \sim P}[x]", "𝔼x∼P[x]"),
        (r"\mathcal L(\boldsymbol{\theta}) \in \mathbb R", "ℒ(𝜽) ∈ ℝ"),
        (r"-p\log p - (1-p)\log(1-p)", "−p log p − (1 − p) log(1 − p)"),
        (r"\log_2 p", "log2 p"),
        (r"a = -b", "a = −b"),
        (r"|-a| - |b|", "|−a| − |b|"),
        (r"\bigl| |x| - 1 \bigr| + x \bigr|_0 + y", "||x| − 1| + x|0 + y"),
        (r"a \overset{!}{=} b", "a =! b"),
        (r"L := f(a, b)", "L := f(a, b)"),
        (r"\bigl\lvert x \bigr\rvert \Bigl\{ y \Bigr\}", "|x|{y}"),
        (r"\partial x", "∂x"),
        (r"A \setminus B", "A ⧵ B"),
        (r"\boldsymbol\nabla \mathbold x \mathsfbf A", "𝛁𝒙𝗔"),
        (r"\left( a \\ b \right)", "(ab)"),
        (r"\begin{array}c a \\ b \end{array} \begin{array} x \end{array}", "abx"),
        (r"a \not{\in} \text{b\!c\:d}", "a ∉ bc\xa0d"),
        (r"a \not= b \preceq c", "a ≠ b ⪯ c"),
        (r"\text{if $x<1$, 5\%}", "if\xa0x < 1,\xa05%"),
        (r"\begin{aligned} a &= b \\ &= c \end{aligned}", "a = b = c"),
    ],
)
def test_symbols_and_spaces_are_those_of_tex(latex, expected):
    assert sketch(tree(latex)) == expected


@pytest.mark.parametrize("latex", [r"a \not\perp b", r"a \not\!\perp b"])
def test_a_negation_with_no_character_of_its_own_is_struck_through(latex):
    math = tree(latex)
    assert sketch(math) == "a ⟂ b"
    assert sketch(math.find(".//mrow[@class='struck']")) == "⟂"


def test_lines_break_at_operators_outside_brackets():
    pieces = tree(r"a(1-p) + bcdefghij = c", display=True)
    assert [sketch(piece).strip() for piece in pieces] == ["a(1 − p)", "+ bcdefghij", "= c"]
    assert len(tree("a + b = c")) == 1


def test_limits_go_under_and_a_lone_upright_letter_stays_upright():
    math = tree(r"\lim_{x \to 0} \mathrm{d}", display=True)
    assert math.find(".//munder/mo").text == "lim"
    assert math.find(".//mi[@mathvariant='normal']").text == "d"


@pytest.mark.parametrize(
    "latex",
    [
        r"\text{<script>alert(1)</script>}",
        r"\text{</math><img src=x onerror=alert(1)>}",
        r'\textcolor{red" onclick="alert(1)}{x}',
        r"\color{red;background:url(x)} x",
        r"\hspace{-1em;background:url(x)} x",
    ],
)
def test_no_markup_gets_through(latex):
    for element in tree(latex).iter():
        assert element.tag == "p" or element.tag.startswith("m")
        assert not any(word in str(element.attrib) for word in ("alert", "url"))


@pytest.mark.parametrize(
    ("latex", "reason"),
    [
        (r"\href{javascript:alert(1)}{x}", r"\\href` is not allowed"),
        (r"\style{color:red}{x}", r"\\style` is not allowed"),
        (r"\def\a{\a\a}\a", r"\\def` is not allowed"),
        (r"x \) y", "not allowed"),
        (r"\nosuch x", r"\\nosuch` is not a command"),
        (r"\begin{tabular} a \end{tabular}", "environment"),
        (r"\frac{1}", "missing"),
        (r"\left( x", "missing"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_shown_is_refused(latex, reason):
    with pytest.raises(FormulaError, match=reason):
        to_mathml(latex)


ARGUMENTS = {"m": "{a+b}", "t": "{a $b$ c}", "v": "{2pt}", "d": "(", "r": " a", "u": r" a \of"}
CHILDREN = dict.fromkeys(("mfrac", "mroot", "msub", "msup", "mover", "munder"), 2)
CHILDREN |= {"msubsup": 3, "munderover": 3, "mi": 0, "mn": 0, "mo": 0, "mtext": 0}


def test_every_command_is_well_formed_even_under_a_script():
    for name, usage in COMMANDS.items():
        arguments = "".join(ARGUMENTS.get(kind, "") for kind in usage.signature)
        for element in tree(f"x {name.replace('[]', '[c]')}{arguments} ^2").iter():
            assert len(element) == CHILDREN.get(element.tag, len(element)), name
            assert "#" not in f"{element.text}{element.attrib}", name


@pytest.mark.parametrize("latex", [r"\hspace{\href{x}}", r"\color{\)} x", r"a \\[\def] b"])
def test_what_a_page_would_drop_is_still_refused_for_mathjax(latex):
    with pytest.raises(FormulaError, match="not allowed"):
        to_mathml(latex)
