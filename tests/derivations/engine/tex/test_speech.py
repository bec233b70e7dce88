import pytest

from derivations.engine import parse, to_speech
from derivations.engine.tex import COMMANDS
from tests.derivations.engine.tex.test_mathml import ARGUMENTS


@pytest.mark.parametrize(
    ("latex", "formula"),
    [
        (r"\hat p - y", "phat - y"),
        (r"\frac{a + b}{2} \le x^2", "(a + b)/2 <= x^2"),
        (r"\sqrt{x_1} \neq \theta^{n + 1}", "sqrt(x1) != theta^(n + 1)"),
    ],
)
def test_latex_is_read_like_the_same_formula(latex, formula):
    assert to_speech(latex) == to_speech(parse(formula))


@pytest.mark.parametrize(
    ("latex", "words"),
    [
        (r"\sum_{i=1}^n \mathbf w_i^\top", "the sum from i equals 1 to n, w sub i transpose"),
        (r"\operatorname{sign}\bigl(xy\bigr)", "sign open bracket x y close bracket"),
        (r"\log_2 \Sigma' \, \varepsilon^*", "log base 2 capital sigma prime epsilon star"),
        (r"x \not\in \mathbb R \text{ if $a$ holds}", "x not in the reals if a holds"),
        (r"\sqrt[3]{x} \phantom{y} \color{red} z", "the root of degree 3 of x, end root, z"),
        (r"\begin{bmatrix} a & b \\ c & d \end{bmatrix}", "the matrix a, b; c, d; end matrix"),
        (r"\underbrace{a}_{b} \subseteq \dot c", "a, labelled b, ⊆ dot c"),
    ],
)
def test_what_is_printed_is_said(latex, words):
    assert to_speech(latex) == words


def test_no_command_is_read_out_as_latex():
    for name, usage in COMMANDS.items():
        arguments = "".join(ARGUMENTS.get(kind, "") for kind in usage.signature)
        assert "\\" not in to_speech(f"x {name.replace('[]', '[c]')}{arguments}"), name


def test_a_name_is_read_as_its_notation_prints():
    assert to_speech(parse("lr + 1"), {"lr": r"\hat\eta"}) == "eta hat plus 1"
