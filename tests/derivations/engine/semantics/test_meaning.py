"""What names mean, and what a formula becomes in SymPy or with numbers put in."""

import pytest
import sympy

from derivations import FormulaError, check
from derivations.engine.semantics.given import Given
from derivations.engine.semantics.instances import with_numbers
from derivations.engine.semantics.symbolic import to_sympy
from derivations.engine.syntax.parser import parse
from derivations.engine.syntax.source import to_text

VECTORS = ["i, j, k in 1..K", "z in reals(K)", "P in simplex(K)"]


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("Sum(L, k) = K*z[k]", [*VECTORS, "L := z[k]"]),
        ("Derivative(Sum(z[j]^2, j), z[j]) = 2*z[j]", VECTORS),
        ("Derivative(Sum(P[i], i), P[j]) = 1", VECTORS),
        ("Derivative(L, phat) = 2*sigma(z)", ["L := phat^2", "phat := sigma(z)"]),
        ("H(2) = 3", ["H(p) := p + 1", "0 < p < 1"]),
        ("H(P) = log(K)", [*VECTORS, "P := (0.5, 0.5)"]),
        ("Derivative(log(pi), pi) > 1", ["pi in reals", "0 < pi < 1"]),
        ("x = x", ["unused := 1/x"]),
        ("0*log(0) + 0^0 + Sum(k, (k, 1, 0)) = 1", []),
    ],
)
def test_scope_and_conventions(claim, given):
    assert check(claim, given)


@pytest.mark.parametrize(
    ("claim", "lines"),
    [
        ("m > 0", ["0 < z[i] < m for all i"]),
        ("K <= 4", ["P[i] >= 1/4 for all i"]),
        ("z[i] > 0", ["w := 2*z", "w in positives(K)"]),
    ],
)
def test_what_is_required_of_a_vector_bounds_the_names_in_it(claim, lines):
    assert check(claim, VECTORS + lines).status != "refuted"


def test_a_long_sympy_float_keeps_its_digits():
    third = sympy.Float(sympy.Rational(1, 3), 40)
    assert check(sympy.Gt(third, sympy.Rational("0." + "3" * 30), evaluate=False))


def test_two_dummies_of_one_name_are_not_merged():
    with pytest.raises(FormulaError, match="one name"):
        check(sympy.Eq(sympy.Dummy("x"), sympy.Dummy("x")))


def test_dummies_of_one_name_are_refused_only_where_they_meet():
    a, b = sympy.Dummy("k"), sympy.Dummy("k")
    apart = sympy.Sum(a, (a, 1, 3)) + sympy.Sum(b**2, (b, 1, 2))
    assert check(sympy.Eq(apart, 11, evaluate=False))
    with pytest.raises(FormulaError, match="one name"):
        check(sympy.Eq(sympy.Sum(b, (a, 1, 3)), 6, evaluate=False))


def test_a_parameter_inherits_no_range():
    assert not check("Subs(sqrt(p^2), p, x) = x", ["p > 0"])


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (["a := b", "b := a"], "in terms of itself"),
        (["a := 1", "a := 2"], "already defined"),
        (["a in (0, 1)"], "0 < p < 1"),
        (["a in simplx(K)"], "Did you mean `simplex`"),
        (["a in reals(K)"], "is a vector"),
        (["0 < pi < 1"], "`pi in reals`"),
        (["P in simplex(2)", "P := (0.5, 0.6)"], "is false"),
        (["P in simplex(2)", "P := (-1, 2)"], "is false"),
        (["P in simplex(3)", "P := (0.5, 0.5)"], "is false"),
        (["y in onehot(2)", "y := (0.5, 0.5)"], "is false"),
        ([*VECTORS, "z[i] in {0, i} for all i"], "an entry and a set"),
        ([*VECTORS, "z[m] <= z[j] for all m"], "declared ranges"),
        (["i in 1..K", "W in reals(K, K)", "W[i, i] > 0 for all i, i"], "declared ranges"),
    ],
)
def test_bad_given_lines_are_explained(given, cause):
    with pytest.raises(FormulaError, match=cause):
        check("a = 1", given)


def test_sympy_gets_plain_symbols_with_definitions_unfolded():
    z, y = sympy.symbols("z y")
    assert to_sympy("phat - y", ["phat := sigma(z)"]) == 1 / (1 + sympy.exp(-z)) - y


def test_sympy_gets_no_index_that_captures_another():
    z, (k, size) = sympy.IndexedBase("z"), sympy.symbols("k K")
    expression = to_sympy("Sum(z[k]*L, k)", [*VECTORS, "L := z[k]"])
    assert expression.subs({size: 2, k: 1}).doit().expand() == z[1] ** 2 + z[1] * z[2]


@pytest.mark.parametrize(
    ("formula", "filled"),
    [
        ("precision", "40/(40 + 10)"),
        ("TP - x^2", "40 - (-2)^2"),
        ("Sum(i*x, (i, 1, 2))", "1*(-2) + 2*(-2)"),
        ("Derivative(x^2, x)", "Subs(Derivative(x^2, x), x, -2)"),
        ("Integral(TP*x, (x, 0, x))", "Integral(40*x, (x, 0, -2))"),
    ],
)
def test_numbers_are_put_in_and_nothing_is_worked_out(formula, filled):
    values = {"TP": parse("40"), "FP": parse("10"), "x": parse("-2")}
    given = Given.read("precision := TP/(TP + FP)")
    assert to_text(with_numbers(parse(formula), given, values)) == filled
