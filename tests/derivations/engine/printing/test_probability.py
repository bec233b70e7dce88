import pytest

from derivations.engine import tex
from derivations.engine.printing import in_context, to_latex, to_speech
from derivations.engine.semantics.given import Given
from derivations.engine.syntax.parser import parse, parse_given
from derivations.engine.syntax.source import to_text
from tests.derivations.engine.printing.test_notation import glyphs, to_typst

LINES = {
    "A, B, C in events": r"A,B,C\text{events}",
    "X, Y in random": r"X,Y\text{randomvariables}",
    "Z ~ Normal(0, 1)": r"Z\sim\mathcal{N}(0,1)",
    "W in iid(n, Beta(1, 2))": r"W_1,\dots,W_n\overset{\text{iid}}{\sim}\operatorname{Beta}(1,2)",
    "x, z in 1..K": r"x,z\in\{1,\dots,K\}",
    "q in joint(x, z)": r"q(x,z)\text{positiveandsummingto1}",
    "independent(A, B | C)": r"A,B\text{independentgiven}C",
    "independent(X, Y, Z)": r"X,Y,Z\text{mutuallyindependent}",
    "D := A and not B": r"D=A\capB^{\mathrm{c}}",
    "G := (X > 0)": r"G=\{X>0\}",
}
FORMULAS = {
    "P(not (A or B) | C)": r"P\bigl((A\cupB)^{\mathrm{c}}\midC\bigr)",
    "P((A or B) and C)": r"P\bigl((A\cupB)\capC\bigr)",
    "P(X > 0 and Y <= 1, A)": r"P(X>0\text{and}Y\leq1,A)",
    "E[X | A]^2 + E(X^2)": r"\mathbb{E}[X\midA]^2+\mathbb{E}[X^2]",
    "Cov(X, Y)*Var(X)": r"\operatorname{Cov}(X,Y)\operatorname{Var}(X)",
    "pdf(Z, 1)": r"p_{Z}(1)",
    "p*pdf(Z, 1)": r"pf_{Z}(1)",
    "pdf(Normal(m, v), t)": r"\mathcal{N}(t\midm,v)",
    "Sum(q(z | x = 1), z)": r"\sum_zq(z\midx=1)",
}
GIVEN = Given.read(list(LINES))


def ready(text):
    return in_context([(parse_given if text in LINES else parse)(text)], GIVEN)[0]


@pytest.mark.parametrize(("text", "latex"), (LINES | FORMULAS).items())
def test_latex(text, latex):
    tree = ready(text)
    assert to_latex(tree).replace(" ", "") == latex
    assert (parse_given if text in LINES else parse)(to_text(tree)) == tree


def test_typst_draws_the_glyphs_that_the_latex_stands_for():
    trees = list(map(ready, LINES | FORMULAS))
    assert glyphs(map(to_typst, trees)) == glyphs(tex.to_typst(to_latex(tree)) for tree in trees)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("P(A | not B)", "the probability of open bracket A given B complement close bracket"),
        ("E[X]*Var(Y)", "the expectation of X, times the variance of Y"),
    ],
)
def test_speech(text, words):
    assert to_speech(ready(text)) == words


def test_an_authors_own_letters_print_as_before():
    given = Given.read(["E in reals(3)", "X in random", "P(x) := x"])
    assert to_latex(in_context([parse("E[1] + P(2)")], given)[0]) == "E_1 + P(2)"


@pytest.mark.parametrize(
    ("text", "is_a_mean"), [("E[(Y - F)^2]", True), ("E[relu(Z)]", True), ("E[i + 1]", False)]
)
def test_what_no_subscript_could_be_is_a_mean_even_if_nothing_is_declared(text, is_a_mean):
    [tree] = in_context([parse(text)], Given.read([]))
    assert to_latex(tree).startswith(r"\mathbb{E}") == is_a_mean
