"""Slips are found, with their mends, and nothing else is. `<<wrong||right>>` marks a slip."""

import re

import pytest

import handouts

SLIP = re.compile(r"<<(.*?)\|\|(.*?)>>")


@pytest.fixture
def steps(tmp_path):
    def of(text):
        (path := tmp_path / "notes.md").write_text(text, encoding="utf-8")
        found = handouts.proofread(path).steps
        assert not any("fault of this program" in step.message for step in found)
        return found

    return of


SLIPS = {
    "a sign": r"$$(a - b)^2 = a^2 <<+||->> 2ab + b^2$$",
    "a factor": r"$$f(x) = x\,\sigma(\beta x)$$"
    "\n## Its slope\n"
    r"$$f'(x) = \sigma(\beta x) + <<||\beta>> x\,\sigma(\beta x)\,\sigma(-\beta x)$$",
    "a power": r"$$g(x) = \sqrt{1 + x^2}$$ $$g''(x) = \frac{1}{(1 + x^2)^{<<1||3>>/2}}$$",
    "a transpose": r"Let $X \in \mathbb{R}^{n \times d}$ and $w \in \mathbb{R}^d$."
    r"$$\nabla_w \|Xw - y\|^2 = 2 <<X||X^\top>> (Xw - y)$$",
    "the order of factors": r"For matrices, $$(AB)^{-1} = <<A^{-1} B^{-1}||B^{-1} A^{-1}>>$$",
    "an index": r"$$L = \sum_{i=1}^n \sum_{j=1}^n a_i b_j^2$$"
    r"$$\frac{\partial L}{\partial a_k} = \sum_{j=1}^n b_<<k||j>>^2$$",
    "a condition": r"$$P(A \mid B) = \frac{P(<<A \mid B||B \mid A>>) P(A)}{P(B)}$$",
    "a symbol": r"$$\hat{x} = x - 1, \qquad L = \gamma^2 \hat{x}$$"
    r"$$\frac{\partial L}{\partial \gamma} = 2 \gamma <<x||\hat{x}>>$$",
    "a fraction": r"Let $M \sim \text{Bernoulli}(q)$."
    r"$$\text{Var}(M / q) = <<\frac{q}{1 - q}||\frac{1 - q}{q}>>$$",
}
OTHER_SLIPS = [
    r"$$\frac{162}{162 + 24.5} \approx <<0.829||0.869>>$$",
    r"$$1{,}216 + 11{,}530 = <<12{,}846||12{,}746>>$$",
    r"$$\sum_{t=0}^{T} \gamma^t = \frac{1 - \gamma^{<<T||T+1>>}}{1 - \gamma}$$",
    r"$$s(a) = \ln(1 + e^a)$$ $$s''(a) = \frac{e^a}{<<1 + e^{2a}||(1 + e^a)^2>>}$$",
    r"$$\ln(<<-1||1>> - x^2) = \ln(1 - x) + \ln(1 + x)$$",
    r"Let $A \in \mathbb{R}^{m \times n}$ and $x \in \mathbb{R}^m$. $$y = <<A||A^T>> x$$",
    r"$U$ and $V$ are not independent. "
    r"$$\text{Var}(U + V) = \text{Var}(U) + \text{Var}(V) + <<||2>> \text{Cov}(U, V)$$",
    r"Here $o$ is conditionally independent of $u$ given $s$."
    r"$$P(o \mid u) = \sum_s P(o \mid s) P(<<u \mid s||s \mid u>>)$$",
    r"$$e = Wx - y, \quad L = \tfrac12 e^T e$$ $$\nabla_x L = <<W||W^T>> e$$",
    # An equation to solve must not go on to make both sides 0.
    r"The boundary satisfies $$w x + b = 0$$ In general, $$s = w x + b, \quad z = x - s/w$$"
    r"and so $$(x - z)^2 = \frac{s^2}{<<w||w^2>>}$$",
    # The rest of the notes are right, whichever form of J they use.
    r"$$J(m) = \sum_{n=1}^N r_n (x_n - m)^2$$ Expanding,"
    r"$$J(m) = \sum_{n=1}^N r_n x_n^2 - 2m \sum_{n=1}^N r_n x_n + m^2 <<N||\sum_{n=1}^N r_n>>$$"
    r"$$\frac{dJ}{dm} = -2 \sum_{n=1}^N r_n (x_n - m)$$",
]


@pytest.mark.parametrize("notes", [*SLIPS.values(), *OTHER_SLIPS])
def test_a_slip_is_one_finding_and_none_once_it_is_mended(steps, notes):
    wrong, right = (steps(SLIP.sub(rf"\{n}", notes)) for n in (1, 2))
    assert [step.status for step in wrong].count("refuted") == 1
    assert "refuted" not in [step.status for step in right]


@pytest.mark.parametrize("kind", SLIPS)
def test_the_mend_is_told(steps, kind):
    [finding] = [x for x in steps(SLIP.sub(r"\1", SLIPS[kind])) if x.status == "refuted"]
    assert finding.mend.startswith(f"{kind}: ")


@pytest.mark.parametrize(
    "notes",
    [
        r"$$t = t + 1$$",
        r"$$x^2 - 3x + 2 = 0$$",
        r"We solve $$x^2 = x + 1$$",
        r"$$p(y \mid x) \propto p(x \mid y)$$",
        r"$$\log(2 x^2) = 2 \log x + \text{const}$$",
        r"$$e^x = 1 + x + O(x^2)$$",
        r"$$\sqrt{1 + x} \approx 1 + x/2$$",
        r"$$\sqrt{x^2} = x$$",
        r"$$\frac{1}{2} \cdot 2(a - b) = \frac{a - b}{2}$$ up to a factor.",
        r"It is tempting to write $$(a + b)^2 = a^2 + b^2$$",
        r"$$|x| + x = 0 \quad \text{if } x < 0$$",
        r"$$f(x) = (x - 1)^2$$ Now consider $$f(x) = x^2 + 2x + 1$$",
        r"Two matrices commute if $$AB = BA$$",
        r"The events are independent, so $$P(A \cap B) = P(A) P(B)$$",
        r"$$(x - M^{-1} b)^T M (x - M^{-1} b) = x^T M x - 2 b^T x + b^T M^{-1} b$$",
        r"$P$ is a projection matrix. $$y = PPx = Px$$",
        r"$$f_\theta(x) = \theta^\top x$$ $$\nabla_\theta (y f_\theta(x)) = y \nabla f_\theta(x)$$",
        r"Let $w \in \mathbb{R}^d$. Other data have $x \in \mathbb{R}^p$. $$s = w^T x$$",
        r"$$s = \prod_{i=1}^n x_i \cdot c = c \prod_{i=1}^n x_i$$",
        r"$$s = \sum_i y_i \log p_i = \sum_i \delta_{ik} \log p_i$$",
        r"$$1152 \cdot 10 + 10 = 11,530$$",
        r"$$\frac{4}{3} = 1{,}333$$",
        r"$$z = (1 + i)^2 = 2i$$",
        r"Take the $v \times v$ [matrix](a.md) $T$ and the $n \times n$ [matrix](a.md) $P$, "
        r"with an $n \times v$ matrix $Y$. $$S = T Y^T P Y$$",
    ],
)
def test_no_false_alarm(steps, notes):
    assert "refuted" not in [step.status for step in steps(notes)]


@pytest.mark.parametrize(
    "notes",
    [
        r"$$\frac{2}{3} = 0.67$$",
        r"$$0.041 \times 0.99998 \times (1 - 0.99998) \times 5 = 3 \times 10^{-6}$$",
        r"$$-\log 0.25 = 2$$",
        r"$$2^{20} \approx 10^6$$",
        r"$$\log(ab) = \log a + \log b$$",
        r"For symmetric $A$, $$\nabla_x (x^T A x) = 2 A x$$",
        r"Let $X$ and $Y$ be independent. $$E[XY] = E[X] E[Y]$$",
        r"The matrix $D$ is diagonal. $$D^T D^{-2} = D^{-1}$$",
        r"$$\sum_{t=0}^T \gamma^t r_t = r_0 + \sum_{t=1}^T \gamma^t r_t$$",
        r"$$\sum_{i=1}^n 2 a_i + 2 b_i = 2 \sum_{i=1}^n (a_i + b_i)$$",
    ],
)
def test_it_holds(steps, notes):
    assert steps(notes)[-1].status in ("proved", "tested")


@pytest.mark.parametrize(
    "notes",
    [
        r"$$(a + b)^2 = a^2 + b^2 + \text{const}$$",
        r"$$\gamma^T = \gamma$$",
        r"For matrices $A$ and $B$, $$AB = BA$$",
        r"A label has probability $p$. $$F = p^2 \log p$$ "
        r"We drop nothing in $$\frac{dF}{dp} = -2p \log p + p$$",
        r"$$x^2 \geq x$$",
        r"We do not assume that $X$ has mean zero. $$E[X^2] = \text{Var}(X) - E[X]^2$$",
        r"$$X^T y = y X^T$$",
        r"It is tempting to write $$(a + b)^2 = a^2 + b^2$$ Then $$(a + b)^2 - b^2 = a^2$$",
    ],
)
def test_what_is_false_is_never_said_to_hold(steps, notes):
    assert steps(notes)[-1].status in ("skipped", "refuted")


CHAIN = "\n".join(
    [
        r"$$\begin{aligned}",
        r"s &= (a + b)^2 - (a - b)^2 \\",
        r"  &= a^2 + 2ab + b^2",
        r"     - a^2 + 2ab - b^2 \\",
        r"  &= 4ab",
        r"\end{aligned}$$",
    ]
)


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [("- (a", "+ (a", 2), ("= a^2 + 2", "= a^2 - 2", 3), ("- b^2", "+ b^2", 4), ("4ab", "2ab", 5)],
)
def test_a_wrong_formula_is_one_finding_at_its_own_line(steps, old, new, line):
    assert [x.line for x in steps(CHAIN.replace(old, new)) if x.status == "refuted"] == [line]


def test_a_symbol_takes_a_new_meaning(steps):
    notes = r"$$f(x) = x^2$$ $$f'(x) = 2x$$" "\n# Cubes\n" r"$$f(x) = x^3$$ $$f'(x) = 3x^2$$"
    assert [x.status for x in steps(notes)] == ["skipped", "proved"] * 2


def test_the_counterexample_is_in_the_authors_symbols(steps):
    notes = r"$$p(x) = x^2$$ $$\sum_{i=1}^n p(x_i + \mu) = \sum_{i=1}^n (x_i^2 + \mu x_i + \mu^2)$$"
    assert steps(notes)[-1].counterexample.keys() == {"n", "x", "mu"}
