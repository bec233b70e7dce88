import pytest

from derivations.engine import tex
from derivations.engine.printing import in_context, to_latex, to_speech
from derivations.engine.semantics.given import Given
from derivations.engine.syntax.parser import parse
from derivations.engine.syntax.source import to_text
from tests.derivations.engine.printing.test_notation import glyphs, to_typst

GIVEN = Given.read(["A, B in reals(n, n)", "x, y in reals(n)", "0 < p < 1"])
FORMULAS = {
    "x.T @ A @ x + outer(x, y)[1, 2]": r"x^\top Ax+(xy^\top)_{1,2}",
    "inv(A @ B).T + matrix_power(A, 3) + A^-1": r"\bigl((AB)^{-1}\bigr)^\top+A^3+A^{\circ(-1)}",
    "A @ B*A + A*B @ A": r"(AB)\odot A+(A\odot B)A",
    "x.T @ y*x": r"(x^\top y)x",
    "norm(x)^2 + norm(x, 1) + norm(A)^2": r"\lVert x\rVert^2+\lVert x\rVert_1+\lVert A\rVert_F^2",
    "(A + 2*eye(n)) @ ones(n)": r"(A+2I)\mathbf{1}",
    "trace(eye(n))": r"\operatorname{tr}(I_n)",
    "A - ones(n, n)": r"A-\mathbf{1}_{n\times n}",
    "I*eye(n) @ x": r"I\mathbf{I}x",
    "grad(x.T @ y, x) + hessian(L, x) @ y": r"\nabla_x(x^\top y)+(\nabla_x^2\mathcal{L})y",
    "jacobian(y, x)": r"\frac{\partial y}{\partial x}",
    "Derivative(norm(x), x)": r"\frac{\partial}{\partial x}\lVert x\rVert",
    "argmax(p - p^2, p)": r"\operatorname*{arg\,max}_{0<p<1}(p-p^2)",
    "minimum(q^2, q) + q": r"\bigl(\min_q q^2\bigr)+q",
    "[[1, 2]] @ (1/2, 0)": r"\begin{bmatrix}1&2\end{bmatrix}\begin{bmatrix}1/2\\0\end{bmatrix}",
    "det([[1, 2], [3, 4]])": r"\det\begin{bmatrix}1&2\\3&4\end{bmatrix}",
    "(1, 2) = (1, 2)": r"\begin{bmatrix}1\\2\end{bmatrix}=\begin{bmatrix}1\\2\end{bmatrix}",
}


def ready(text):
    return in_context([parse(text)], GIVEN)[0]


@pytest.mark.parametrize(("text", "latex"), FORMULAS.items())
def test_latex(text, latex):
    assert to_latex(ready(text)).replace(" ", "") == latex.replace(" ", "")
    assert parse(to_text(parse(text))) == parse(text)


def test_typst_draws_the_glyphs_that_the_latex_stands_for():
    trees = list(map(ready, FORMULAS))
    assert glyphs(map(to_typst, trees)) == glyphs(tex.to_typst(to_latex(tree)) for tree in trees)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("x.T @ inv(A) @ x", "x transpose times A inverse times x"),
        ("[[1, 2], [3, 4]]", "the matrix with rows 1, 2; 3, 4; end matrix"),
        ("grad(L, x) = 0", "the gradient by x of L, end gradient, equals 0"),
        ("p = 1 <=> f'(p) > 0", "p equals 1, if and only if, f prime of p, is greater than 0"),
    ],
)
def test_speech(text, words):
    assert to_speech(ready(text)) == words


def test_a_row_too_long_for_bmatrix_is_an_array():
    assert r"\begin{array}{ccccccccccc}" in to_latex(ready(f"[[{', '.join('1' * 11)}]]"))


def test_the_bars_of_a_norm_do_not_stretch_to_its_exponent():
    assert tex.to_mathml(to_latex(ready("norm(x)^2"))).count('stretchy="false"') == 2
