"""What the language of probability refuses, and what it leaves to the author."""

import pytest

from derivations import FormulaError, check, derive, differentiate, to_numpy

DECLARED = ["X, Y in random", "A, B in events"]
TABLE = ["u, v in 1..2", "p in joint(u, v)"]


@pytest.mark.parametrize(
    ("claim", "lines", "message"),
    [
        ("E[X] + Y = 0", [], "`Y` is random, so it stands only inside"),
        ("1 = 1", ["X > 0"], "`X` is random"),
        ("f(X) = 0", ["f(x) := x^2"], r"`f\(X\)` is random"),
        ("E[A] = 1", [], r"`A` is an event: write `P\(A\)`"),
        ("P(X) = 1", [], "`X` is no event"),
        ("E[X | Y] = 1", [], "`Y` is no event"),
        ("log(A | B) = 1", [], "`|` belongs in"),
        ("Cov(X) = 0", [], "does not take 1"),
        ("pdf(X, 1) = 1", [], "no named distribution"),
        ("Normal(0, 1) = 1", [], "A distribution is no number"),
        ("KL(Normal(0, 1), Poisson(1)) = 1", [], "discrete"),
        ("1 = 1", ["Z ~ N(0, 1)"], "Did you mean `Normal`"),
        ("1 = 1", ["Z ~ Normal(1)"], r"Write `Normal\(mu, v\)`"),
        ("1 = 1", ["Z ~ Normal(X, 1)"], "`X` is random"),
        ("1 = 1", ["Z ~ Normal(E[Z], 1)"], "in terms of itself"),
        ("1 = 1", ["Z ~ Normal(0, 1)", "Z ~ Normal(0, 2)"], "declared twice"),
        ("1 = 1", ["X := 2"], "both random and defined"),
        ("1 = 1", ["independent(X, Q)"], "`Q` is not random"),
        ("1 = 1", ["independent(X, Y | A)"], "only events and Bernoulli"),
        ("1 = 1", ["p in joint(u, v)"], "`u` of `p` has no range"),
        ("p(1, v) = 1", TABLE, r"write `p\(u = 1\)`"),
        ("Derivative(P(A), p) = 1", ["P(A) = p"], "`p` cannot vary"),
        ("E[Derivative(E[X], X)] = 0", [], "cannot be held fixed"),
    ],
)
def test_an_error_names_its_cause_and_its_place(claim, lines, message):
    with pytest.raises(FormulaError, match=message) as caught:
        check(claim, DECLARED + lines)
    assert caught.value.place


@pytest.mark.parametrize(
    "lines",
    [
        ["P(A) = 1.2"],
        ["P(A) = 0.2", "P(A, B) = 0.3"],
        ["P(A | B) = 0.2", "P(B) = 0"],
        ["independent(A, B)", "P(A) = 0.5", "P(B) = 0.5", "P(A, B) = 0.3"],
        ["Var(X) = -1"],
        ["E[X] = 2", "E[X^2] = 1"],
        ["Var(X) = 1", "Var(Y) = 1", "Cov(X, Y) = 2"],
        ["independent(X, Y)", "Cov(X, Y) = 1"],
        ["P(X = 0) = 1.5", "P(X = 1) = -0.5"],
        ["Z ~ Normal(0, -1)"],
        ["Z ~ Normal(0, 1)", "E[Z] = 1"],
        ["Z, W ~ Bernoulli(0.1)", "E[Z*W] = 0.5"],
        [*TABLE, "p := [[0.1, 0.2], [0.3, 0.4]]", "independent(u, v)"],
    ],
)
def test_facts_that_no_distribution_satisfies_prove_nothing(lines):
    with pytest.raises(FormulaError, match=r"no distribution was found|is false"):
        check("1 = 2", DECLARED + lines)


@pytest.mark.parametrize(
    ("claim", "lines"),
    [
        ("P[1] + P[2] = 1", ["P in simplex(2)"]),
        ("E[2] = 4", ["E := (3, 4)"]),
        ("P(1) = 2", ["P(x) := 2*x"]),
        ("Var(3) = 9", ["Var(x) := x^2"]),
        ("E*P + Normal = Normal + P*E", []),
        ("P(E) = E[indicator(E)]", ["E in events"]),
    ],
)
def test_the_new_names_stay_free_for_the_author(claim, lines):
    assert check(claim, DECLARED + lines)


def test_a_result_holds_closed_forms_and_moments():
    steps = "Var(X)\n= E[X^2] - E[X]^2"
    assert str(derive(steps, "X ~ Poisson(rate)").result) == "rate"
    assert str(derive(steps, "X in random").result) == "-E[X]**2 + E[X^2]"


def test_what_the_facts_settle_is_compiled():
    facts = ["P(A) = p", "P(B | A) = s", "P(B | not A) = 0.05", "0 < p < 1"]
    posterior = to_numpy("P(A | B)", DECLARED + facts)
    assert posterior(p=[0.01, 0.1], s=0.9) == pytest.approx([2 / 13, 2 / 3])
    assert to_numpy("P(N <= k)", "N ~ Binomial(5, 0.4)")(k=2) == pytest.approx(0.68256)
    with pytest.raises(FormulaError, match="do not settle"):
        to_numpy("P(A | B)", DECLARED)
    counts = ["i in 1..n", "x in reals(n)", "x[i] in counts for all i"]
    with pytest.raises(ValueError, match="outside the domain"):
        to_numpy("Sum(x)", counts)(x=[1, 2.5])


def test_a_density_and_a_closed_form_are_differentiated_with_steps():
    score = differentiate("log(pdf(Z, x))", "mu", "Z ~ Normal(mu, v)")
    assert (score.steps[0].reason, str(score.result)) == ("the density", "(-mu + x)/v")
    assert differentiate("KL(Normal(m, v), Normal(0, 1))", "v", "v > 0").status == "proved"
    with pytest.raises(FormulaError, match="no closed form"):
        differentiate("E[(X - c)^2]", "c", DECLARED)
