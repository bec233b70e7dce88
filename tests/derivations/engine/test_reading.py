"""An author's LaTeX is read as it is meant, or refused."""

import pytest

from derivations import FormulaError, check, from_latex


@pytest.mark.parametrize(
    ("latex", "ours"),
    [
        (r"y(1-y)", "y*(1 - y)"),
        (r"\sigma(z)(1-\sigma(z))", "sigma(z)*(1 - sigma(z))"),
        (r"\frac{TP}{TP+FP}", "TP/(TP + FP)"),
        (r"W^{(1)} x + b^{(1)}", "W_1*x + b_1"),
        (r"(AB)^T = B^T A^T", "(A @ B).T = B.T @ A.T"),
        (r"T^\mathrm{T} T", "T.T @ T"),
        (r"(X'X)^{-1} X'y", "inv(X.T @ X) @ X.T @ y"),
        (r"\mathbf{x}^\top \mathbf{A}^{-2} \mathbf{x}", "x.T @ matrix_power(inv(A), 2) @ x"),
        (r"\operatorname{tr}(A B)", "trace(A @ B)"),
        (r"\nabla_w \|Xw - y\|^2", "grad(norm(X @ w - y)^2, w)"),
        (r"\sum_{t=0}^{T} \gamma^t + \gamma^{T}", "Sum(gamma^t, (t, 0, T)) + gamma^T"),
        (r"\frac{e^{z_i}}{\sum_j e^{z_j}}", "exp(z[i])/Sum(exp(z[j]), j)"),
        (r"\sum_i a_i \sum_i b_i", "Sum(a[i], i)*Sum(b[i], i)"),
        (r"\frac{x_1 + \dots + x_n}{n}", "Sum(x[i], (i, 1, n))/n"),
        (r"x_1 x_2 \cdots x_n", "Product(x[i], (i, 1, n))"),
        (r"\sum_{i=1}^m (x^{(i)} - \bar{x})^2", "Sum((x[i] - xbar)^2, (i, 1, m))"),
        (r"\log_2 8 = 3", "log(8, 2) = 3"),
        (r"\sin^2 x + \cos(x)^2", "sin(x)^2 + cos(x)^2"),
        (r"a + \underbrace{b - c}_{\text{small}}", "a + (b - c)"),
        (r"$\pi \approx 3.14$", "pi ~= 3.14"),
        (r"1{,}048{,}576 + 0{,}5", "1048576 + 0.5"),
        (r"\mathbb{E}[X^2] - \mathbb{E}[X]^2", "E[X^2] - E[X]^2"),
        (r"P(A \mid B) = \frac{P(A \cap B)}{P(B)}", "P(A | B) = P(A and B)/P(B)"),
        (r"\int_0^1 x^2 \, dx", "Integral(x^2, (x, 0, 1))"),
        (r"\lim_{x \to 0} \frac{\sin x}{x}", "Limit(sin(x)/x, x, 0)"),
        (r"\binom{n}{k} p^k (1-p)^{n-k}", "binomial(n, k)*p^k*(1 - p)^(n - k)"),
        (r"\begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix}", "((1, 2), (3, 4))"),
    ],
)
def test_it_is_read(latex, ours):
    assert from_latex(latex) == ours


@pytest.mark.parametrize(
    ("latex", "reason"),
    [
        (r"1/2x", "two ways"),
        (r"\log x y", "two ways"),
        (r"1{,}500", "two ways"),
        (r"2\frac{1}{2}", "side by side"),
        (r"\sum_i a_i + b_i", "how far a sum reaches"),
        (r"\sum_i \sum_j a_{ij} + b_j", "how far a sum reaches"),
        (r"\underbrace{a + b}_{s} c", "whether a brace is a bracket"),
        (r"2 x_1 + \dots + x_n", "dots"),
        (r"1 + 3 + \dots + n", "dots"),
        (r"f(x) \propto x", "no relation"),
        (r"x + \text{const}", "constant"),
        (r"x^2 + O(x^3)", "function"),
        (r"\|A\|_2", "which norm"),
        (r"e^{i \pi}", "imaginary"),
        (r"x = 1, y = 2", "not one formula"),
        (r"a +", "incomplete"),
        (r"\nosuchcommand x", "nosuchcommand"),
    ],
)
def test_what_is_unclear_is_refused(latex, reason):
    with pytest.raises(FormulaError, match=reason):
        from_latex(latex)


def test_what_is_read_can_be_checked():
    claim = from_latex(r"\frac{d}{dz} \frac{1}{1 + e^{-z}} = \sigma(z) (1 - \sigma(z))")
    assert check(claim).status == "proved"
