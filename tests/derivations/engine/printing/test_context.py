"""What the `given` lines and the neighbouring lines change in print."""

import pytest

from derivations import derive
from derivations.engine.printing import LATEX, in_context, to_latex, to_speech
from derivations.engine.semantics.given import Given
from derivations.engine.semantics.meaning import scope_of
from derivations.engine.syntax.parser import parse, parse_given
from derivations.engine.tex import to_mathml
from derivations.engine.tex import to_typst as tex_to_typst
from handouts.document import Formula
from handouts.formats._notation import dialect_of
from handouts.formats.paper.mathematics import mathematics
from handouts.settings import Settings
from tests.derivations.engine.printing.test_notation import glyphs, to_typst

GIVEN = Given.read(
    """
    i, j in 1..n
    m in 2..n
    A, B in reals(n, n)
    u, v in reals(n)
    s := softmax(u)
    r[i] := 2*u[i]
    t := (t1, t2)
    square(x) := x*x
    total(x) := Sum(x[i], i)
    shares(x) := x/Sum(x[i, j], i, j)
    """
)
FORMULAS = {
    "(A*B)[i, j]": r"(A\odot B)_{ij}",
    "A/B + 1/A - A/2": r"A\oslash B+1\oslash A-\frac{A}{2}",
    "A^2 + A^-1 + A^T + 2^A": r"A^{\circ 2}+A^{\circ(-1)}+A^{\circ T}+2^{\circ A}",
    "c*A*B*A": r"cA\odot B\odot A",
    "A/B*A*c": r"\bigl((A\oslash B)\odot A\bigr)c",
    "exp(A) + log(A, 2) + sqrt(A)": r"\exp^{\circ}(A)+\log_2^{\circ}(A)+A^{\circ(1/2)}",
    "square(A) + shares(A)": r"\operatorname{square}^{\circ}(A)+\operatorname{shares}(A)",
    "1 - A + c": r"\mathbf{1}-A+c\cdot\mathbf{1}",
    "Abs(u) + Abs(u[1])": r"\operatorname{abs}(u)+\lvert u_1\rvert",
    "dot(A, B)": r"\langle A,B\rangle_F",
    "dot(exp(A)^2, B)": r"\bigl\langle\bigl(\exp^{\circ}(A)\bigr)^{\circ 2},B\bigr\rangle_F",
    "dot(u*v, A[i])": r"(u\odot v)^\top\mathbf{A}_i",
    "s*(1 - s) + r*exp(v)": r"s\odot(1-s)+r\odot e^v",
    "square(u)*A[i] + total(u)*v": r"\operatorname{square}(u)\odot A_i+\operatorname{total}(u)v",
    "u[i]*v[i]/A[i, j]^2": r"\frac{u_iv_i}{A_{ij}^2}",
    "Integral(u^2, (u, 0, 1))": r"\int_{0}^{1}u^2\,du",
    "Subs((x^2)[1], x, u)": r"(x^{\circ 2})_1\bigr\vert_{x=u}",
    "Sum(u[i], i) - Sum(u[m], m)": r"\sum_iu_i-\sum_{m=2}^{n}u_m",
    "Sum(i, i)": r"\sum_{i=1}^{n}i",
    "u1 + u_j + u0 + t1 + t3": r"\text{u1}+\text{u\_j}+u_0+t_1+t_3",
}


def placed(text, given=GIVEN):
    (tree,) = in_context([parse_given(text) if ":=" in text else parse(text)], Given.read(given))
    return tree


def tight(latex):
    return latex.replace(" ", "")


@pytest.mark.parametrize(("text", "latex"), FORMULAS.items())
def test_latex(text, latex):
    assert tight(to_latex(placed(text))) == tight(latex)
    assert "<merror" not in to_mathml(to_latex(placed(text)))


def test_typst_draws_the_glyphs_that_the_latex_stands_for():
    trees = [*map(placed, FORMULAS), placed("exp(x)", "exp(x) := 1 + x")]
    assert glyphs(map(to_typst, trees)) == glyphs(tex_to_typst(to_latex(tree)) for tree in trees)


@pytest.mark.parametrize("text", FORMULAS)
def test_the_shape_is_that_of_the_meaning(text):
    value = scope_of(GIVEN).value(parse(text))
    assert len(placed(text).sense.shape) == len(getattr(value, "spans", ()))


@pytest.mark.parametrize(
    ("text", "given", "latex"),
    [
        ("f(w) := dot(w*w, w)", [], r"f(w)=(w\odot w)^\top\mathbf{w}"),
        ("f(w) := (w^2)[1]", [], r"f(w)=(w^{\circ 2})_1"),
        ("f(w) := w^2", [], "f(w)=w^2"),
        ("f(w) := w^2", ["f(w) := w^2", "y := f((1, 2))"], r"f(w)=w^{\circ 2}"),
        ("f(w) := w^2", ["w in reals(n)"], r"f(w)=w^{\circ 2}"),
        ("f(W, c) := W*A + c*A", ["A in reals(n, n)"], r"f(W,c)=W\odot A+cA"),
        ("exp(x)", ["exp(x) := 1 + x"], r"\mathit{exp}(x)"),
        ("sqrt(x)", ["sqrt(x) := x/2"], r"\mathit{sqrt}(x)"),
        ("dot(x, y)", ["dot(a, b) := a - b"], r"\operatorname{dot}(x,y)"),
        ("exp(x)", ["e > 3"], r"\exp(x)"),
        ("delta(i, j) - delta[i, j]", ["delta in reals(n, n)"], r"\delta(i,j)-\delta_{ij}"),
        ("z1 - z[1]", ["z in reals(n)", "z1 := z[1]"], "z_1-z_1"),
        ("x1", ["x := (1, x1)"], "x_1"),
        ("x1 - x[1]", ["x := (1, x1)"], r"\text{x1}-x_1"),
        ("a*b", ["a := b", "b := a"], "ab"),
    ],
)
def test_definitions_and_declarations(text, given, latex):
    assert tight(to_latex(placed(text, given))) == tight(latex)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("A*B - A/B", "A entrywise times B minus A entrywise divided by B"),
        ("A^2 + exp(A)", "A to the entrywise power 2, plus the exponential, entrywise, of A"),
    ],
)
def test_speech(text, words):
    assert to_speech(placed(text)) == words


def test_a_name_on_one_line_is_taken_on_all():
    first, _ = in_context([parse("exp(x)"), parse("e")], Given())
    assert to_latex(first) == r"\exp(x)"


def test_a_formula_printed_for_numbers_is_not_reused_for_matrices():
    dialect = dialect_of(Settings())
    trees = (placed("A*B", []), placed("A*B"))
    printed = [mathematics(Formula(tree), dialect).inline(LATEX) for tree in trees]
    assert printed == ["A B", r"A \odot B"]


def test_a_notebook_shows_the_shapes_in_steps_and_in_definitions():
    given = ["i, j in 1..n", "A, B in reals(n, n)", "C := A*B"]
    shown = derive("C[i, j]\n= (B*A)[i, j]", given)._repr_latex_()
    assert r"C = A \odot B" in shown
    assert r"(B \odot A)_{ij}" in shown
