import pypdfium2
import pytest
import typst

from derivations.engine.printing import TYPST, Printer, relation_latex, to_latex, to_speech
from derivations.engine.syntax.parser import parse, parse_given
from derivations.engine.tex import to_typst as tex_to_typst

FORMULAS = {
    "-p*log(p) - (1-p)*log(1-p)": r"-p\log p-(1-p)\log(1-p)",
    "0*(1-p) + 1*p": r"0\cdot(1-p)+1\cdot p",
    "40/(40 + 10)": r"\frac{40}{40+10}",
    "Sum(P[i]*log(P[i]/Q[i]), i)": r"\sum_i P_i\log\frac{P_i}{Q_i}",
    "Derivative(L, phat)*Derivative(p_hat, z)": (
        r"\frac{\partial\mathcal{L}}{\partial\hat{p}}\,\frac{\partial\hat{p}}{\partial z}"
    ),
    "Sum(y[i], i)*phat[j]": r"\bigl(\sum_i y_i\bigr)\hat{p}_j",
    "a - (b - c) + (-2)^2 + 5 - -4 + 2*3": r"a-(b-c)+(-2)^2+5-(-4)+2\cdot 3",
    "2*(precision*recall/x)": r"2\cdot\frac{\text{precision}\cdot\text{recall}}{x}",
    "log(p, 2) + KL(P, Q)": r"\log_2 p+D_{\mathrm{KL}}(P\,\Vert\,Q)",
    "Expectation(f(x), x, P)": r"\mathbb{E}_{x\sim P}\bigl[f(x)\bigr]",
    "dot(w, h) + dot(W[i], theta)": (
        r"\mathbf{w}^\top\mathbf{h}+\mathbf{W}_i^\top\boldsymbol{\theta}"
    ),
    "x1 + x_1 + F1 + ybar + lambda + Sigma + y_true": (
        r"x_1+x_1+F_1+\bar{y}+\lambda+\Sigma+y_{\text{true}}"
    ),
    "W[i, j] + W[i*j] + W[1, 2] + x1[i] + delta(i, j)": (
        r"W_{ij}+W_{i\cdot j}+W_{1,2}+x_{1,i}+\delta_{ij}"
    ),
    "exp(-z) + exp(z[i]/T) + exp(z)^2": "e^{-z}+e^{z_i/T}+(e^z)^2",
    "2*TP + 1*FP + 2*recall": r"2\,\text{TP}+1\cdot\text{FP}+2\cdot\text{recall}",
    "Abs(x)*y*Abs(z)": r"\lvert x\rvert y\cdot\lvert z\rvert",
    "dot(w - v, h)": r"(\mathbf{w}-\mathbf{v})^\top\mathbf{h}",
    "exp(x) + e^x": r"\exp(x)+e^x",
    "0.10 + 1e-8 + 2.5e3": r"0.10+10^{-8}+2.5\times 10^3",
    "(a + b) + (c*d)*x + (a/b)*c^(2)": r"(a+b)+(cd)x+\frac{a}{b}\,c^2",
    "-y/p + (-y)/p": r"-\frac{y}{p}+\frac{-y}{p}",
    "Derivative(H(p), p, 2)": r"\frac{d^2}{dp^2}H(p)",
    "Derivative(a*x, x)*y": r"\left(\frac{\partial}{\partial x}(ax)\right)y",
    "Subs(x^2, x, 1/2)": r"x^2\bigr\vert_{x=1/2}",
    "Limit(H(p), p, 0, '+') = 0": r"\lim_{p\to 0^+}H(p)=0",
    "Integral(1 - x, (x, 0, oo))": r"\int_{0}^{\infty}(1-x)\,dx",
    "Product(k, (k, 1, n))": r"\prod_{k=1}^{n}k",
    "softmax(z)[i]": r"\operatorname{softmax}(z)_i",
    "H(Bernoulli(p))": r"H\bigl(\operatorname{Bernoulli}(p)\bigr)",
    "Max(0, Abs(x)) ~= sqrt(2)": r"\max\bigl(0,\lvert x\rvert\bigr)\approx\sqrt{2}",
    "(1, 2)*(3, 4)/(5, 6)^-1": r"\bigl((1,2)\odot(3,4)\bigr)\oslash(5,6)^{\circ(-1)}",
    "x*(1, 2) + 2*(1, 2)": r"x\cdot(1,2)+2(1,2)",
    "dot((1, 2), (3, 4))": r"(1,2)\cdot(3,4)",
    "d*y/(d*x) + Delta*x + d^2*x": r"\frac{d\cdot y}{d\cdot x}+\Delta\cdot x+d^2x",
    "Derivative(d^2, d)": r"\frac{\mathrm{d}}{\mathrm{d}d}d^2",
    "Integral(d, (x, 0, 1))": r"\int_{0}^{1}d\,\mathrm{d}x",
    "f^-1*(x + 1) + g1*(x + 1)": r"f^{-1}\cdot(x+1)+g_1\cdot(x+1)",
    "Derivative(f, x, 2, y)": r"\frac{\partial}{\partial y}\frac{\partial^2f}{\partial x^2}",
    "Derivative(x, x, 2, 2)": r"\frac{d^3x}{dx^3}",
    "log(Sum(z[k], k)) - z[k]": r"\bigl(\log\sum_kz_k\bigr)-z_k",
    "Sum(z[k], k) - z[j] + Sum(y[k], k)": r"\sum_kz_k-z_j+\sum_ky_k",
    "Limit(x, x, 0) + x": r"(\lim_{x\to 0}x)+x",
    "x + Subs(x, x, 0)": r"x+\bigl(x\bigr\vert_{x=0}\bigr)",
    "Subs(x, x, 1) - Subs(x, x, 0)": r"x\bigr\vert_{x=1}-x\bigr\vert_{x=0}",
    "Subs(x, x, x) + Subs(x, x, 0)": r"x\bigr\vert_{x=x}+\bigl(x\bigr\vert_{x=0}\bigr)",
    "Sum(x_i, (i, 1, K)) + x_j": r"\sum_{i=1}^{K}\text{x\_i}+x_j",
    "z1 - z[1] + z0 + z_old": r"\text{z1}-z_1+z_0+z_{\text{old}}",
    "Piecewise((1, x > 0), (2, x > -1), (3, x <= -1))": (
        r"\begin{cases}1&\text{if }x>0\\2&\text{else if }x>-1\\3&\text{if }x\leq-1\end{cases}"
    ),
    "Piecewise((1, 0 < x < 1), (2, x = 2), (3, True), (4, x > 5))": (
        r"\begin{cases}1&\text{if }0<x<1\\2&\text{if }x=2\\3&\text{otherwise}\end{cases}"
    ),
    "Piecewise((p, x = 1), (0, True))": (
        r"\begin{cases}p&\text{if }x=1\\0&\text{otherwise}\end{cases}"
    ),
    "floor(n/s) + ceil(x) + mod(n + 1, s)": (
        r"\left\lfloor\frac{n}{s}\right\rfloor+\lceil x\rceil+\bigl((n+1)\bmod s\bigr)"
    ),
    "binomial(n, k)*factorial(n - k)^2": r"\binom{n}{k}\bigl((n-k)!\bigr)^2",
    "f''(x)*indicator(x > 0)": r"f''(x)\mathbb{I}[x>0]",
    "a = 1 or b = 1 and not c = 1": r"a=1\text{ or }\bigl(b=1\text{ and }\text{not }(c=1)\bigr)",
    "(a = 1 => b = 1) <=> c = 1": r"(a=1\implies b=1)\iff c=1",
}
GIVEN_LINES = {
    "0 <= p, q < 1": r"0\leq p,q<1",
    "i, j in 1..K": r"i,j\in\{1,\dots,K\}",
    "y in {0, 1}": r"y\in\{0,1\}",
    "TP in counts": r"\text{TP}\in\{0,1,2,\dots\}",
    "W in reals(K, n)": r"W\in\mathbb{R}^{K\times n}",
    "a in positives(K)": r"a\in\mathbb{R}_{>0}^K",
    "P in simplex(K)": r"P\text{ a positive distribution on }K\text{ outcomes}",
    "J in simplex(K, M)": r"J\text{ a positive distribution on }K\times M\text{ outcomes}",
    "a < b, c < d": r"a<b<d\text{ and }a<c<d",
    "0 < a, b < c, d < 1": r"0<a,b\text{ and }a,b<c,d\text{ and }c,d<1",
    "y in onehot(K)": r"y\in\{0,1\}^{K}\text{ one-hot}",
    "z[i] != 0 for all i": r"z_i\neq 0\text{ for all }i",
    "S in spd(n)": r"S\in\mathbb{R}^{n\times n}\text{ symmetric positive definite}",
    "H(p) := -p": "H(p)=-p",
}
CASES = [(parse(text), latex) for text, latex in FORMULAS.items()]
CASES += [(parse_given(text), latex) for text, latex in GIVEN_LINES.items()]


def to_typst(tree, notation=None):
    return Printer(tree, TYPST, notation or {}).print(tree).text


def glyphs(formulas):
    source = "\n#pagebreak()\n".join(f"$ {formula} $" for formula in formulas)
    pdf = pypdfium2.PdfDocument(typst.compile(source.encode(), ignore_system_fonts=True))
    return ["".join(page.get_textpage().get_text_range().split()) for page in pdf]


@pytest.mark.parametrize(("tree", "latex"), CASES, ids=[*FORMULAS, *GIVEN_LINES])
def test_latex(tree, latex):
    assert to_latex(tree).replace(" ", "") == latex.replace(" ", "")


def test_typst_draws_the_glyphs_that_the_latex_stands_for():
    direct = glyphs(to_typst(tree) for tree, _ in CASES)
    assert direct == glyphs(tex_to_typst(to_latex(tree)) for tree, _ in CASES)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("phat - y", "p hat minus y"),
        ("p[i]^2 <= 1/2", "p sub i squared is at most 1 over 2"),
        ("(a + b)/c + d", "the fraction a plus b, over c, end fraction, plus d"),
        ("exp(-z)*y", "e to the power minus z, end power, times y"),
        ("log(p)*y + f(x)^2", "log of p, times y plus f of x, squared"),
        ("softmax(z)[i] - f(z[i])", "softmax of z, sub i minus f of z sub i"),
        ("Sum(p[i], i) + 1", "the sum over i of p sub i, end sum, plus 1"),
        ("sqrt(x) + 1/y*2", "the square root of x, plus 1 over y, times 2"),
        ("P[i] - p", "capital P sub i minus p"),
        ("Derivative(L, z)", "partial L by partial z"),
        ("Sum(log(p[i], 2), i)", "the sum over i of log base 2 of p sub i"),
    ],
)
def test_speech(text, words):
    assert to_speech(parse(text)) == words


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("Derivative(L, z) = a/(a + b)", r"\partial \mathcal{L}/\partial z = a/(a + b)"),
        ("log(3/4)", r"\log(3/4)"),
        ("a/b*c", r"\frac{a}{b} \, c"),
        ("a/b = (a/b)^2", "a/b = (a/b)^2"),
    ],
)
def test_a_quotient_that_stands_alone_in_text_takes_a_slash(text, latex):
    assert to_latex(parse(text), in_text=True) == latex


def test_speech_holds_no_markup():
    assert not {sign for tree, _ in CASES for sign in to_speech(tree)} & set("\\{}^_#/()")


def test_notation_is_latex_in_both_languages_and_reaches_derived_names():
    tree, notation = parse("L + phat[i] + t[i]"), {"L": r"\ell", "p": r"\pi", "t": "y^*"}
    assert to_latex(tree, notation) == r"\ell + \hat{\pi}_i + (y^*)_i"
    assert to_typst(tree, notation).startswith("ℓ + hat(π)_(i)")


def test_relation_latex():
    assert relation_latex("<=") == r"\leq"


def test_the_deepest_formula_prints_without_doubling_the_work_at_each_level():
    assert to_latex(parse("exp(" * 38 + "x" + ")*y" * 38)).count("y") == 38
