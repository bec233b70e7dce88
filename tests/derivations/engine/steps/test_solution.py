import pytest
import sympy

from derivations import check, differentiate
from derivations.engine.syntax.errors import FormulaError
from derivations.engine.syntax.source import to_text

CLASSES = ["z in reals(K)", "y in onehot(K)", "i, j in 1..K", "p := softmax(z)"]


def working(*arguments):
    return [(to_text(step.formula), step.reason) for step in differentiate(*arguments).steps]


def ending(*arguments):
    return working(*arguments)[-1][0]


def test_each_line_names_its_rule():
    assert working("-Sum(y[i]*log(p[i]), i)", "z[j]", CLASSES) == [
        ("-Sum(y[i]*Derivative(log(p[i]), z[j]), i)", "term by term"),
        ("-Sum(y[i]/p[i]*Derivative(p[i], z[j]), i)", r"chain rule for $\log$"),
        ("-Sum(y[i]*p[i]*(delta(i, j) - p[j])/p[i], i)", "derivative of the softmax"),
        ("-Sum(y[i]*(delta(i, j) - p[j]), i)", "cancel"),
        ("-Sum(y[i]*delta(i, j), i) + p[j]*Sum(y[i], i)", "split the sum"),
        ("p[j] - y[j]", r"$\delta$ picks out one term; $\sum_i y_i = 1$"),
    ]


def test_definitions_are_the_links_of_the_chain_rule():
    given = ["z := w*x + b", "a := sigma(z)", "L := (a - y)^2/2"]
    assert working("L", "w", given)[0] == (
        "Derivative(L, a)*Derivative(a, z)*Derivative(z, w)",
        "chain rule through $a$, $z$",
    )


def test_the_sigmoid_is_derived_and_not_quoted_when_it_is_the_question():
    assert working("sigma(z)", "z")[0][0] == "Derivative(1/(1 + exp(-z)), z)"


def test_a_function_needs_no_rule_beside_its_record():
    assert working("sin(x^2)*cos(x)", "x") == [
        ("Derivative(sin(x^2), x)*cos(x) + sin(x^2)*Derivative(cos(x), x)", "product rule"),
        (
            "cos(x^2)*Derivative(x^2, x)*cos(x) - sin(x^2)*sin(x)",
            r"chain rule for $\sin$; derivative of $\cos$",
        ),
        ("2*x*cos(x^2)*cos(x) - sin(x^2)*sin(x)", "power rule"),
    ]


def test_a_sum_that_is_the_question_shows_the_delta():
    assert "2*Sum(z[i]*delta(i, j), i)" in dict(working("Sum(z[i]^2, i)", "z[j]", CLASSES))


def test_a_summation_index_does_not_capture_the_variable():
    assert ending("Sum(z[j]^2, j)", "z[j]", CLASSES) == "2*z[j]"
    assert ending("Sum(z[j]*Sum(z[j], j), j)", "z[j]", CLASSES) == "2*Sum(z[k], (k, 1, K))"


def test_a_delta_picks_a_term_only_where_the_sum_has_one():
    assert ending("Sum(z[K + 1 - i]*y[i], i)", "z[j]", CLASSES) == "y[K + 1 - j]"
    assert ending("Sum(x*i*delta(i, 2), (i, 1, 2))", "x") == "2"
    for delta in ("delta(i, 3/2)", "delta(i, 3)"):
        assert ending(f"Sum(x*{delta}, (i, 1, 2))", "x") == "0"
    assert check(ending("Sum(x*delta(i^2, 1), (i, -1, 1))", "x") + " = 2")


def test_a_derivative_is_not_written_with_a_name_that_the_author_took():
    assert ending("sin(x)", "x", ["sin(t) := t^3"]) == "3*x^2"
    with pytest.raises(ValueError, match="Give your own `sin` another name"):
        ending("cos(x)", "x", ["sin(t) := t^3"])


def test_a_name_is_not_put_in_where_it_has_no_value():
    assert ending("x*a/b", "x", ["b > 0", "ratio := a/b"]) == "ratio"
    assert ending("x*(a - b)", "x", ["gain := (a - b)/c"]) == "a - b"


def test_a_name_is_not_put_in_where_it_lengthens_the_line():
    assert ending("exp(z) + exp(-z)", "z") == "exp(z) - exp(-z)"


@pytest.mark.parametrize(
    ("formula", "variable", "line"),
    [
        ("exp(x)/exp(2*x + 1)", "x", ("-exp(-x - 1)", "laws of exponents")),
        ("Sum(mu^2 + z[i], i)", "mu", ("2*K*mu", "the terms are all equal")),
        ("Integral(x*t, (t, 0, x))", "x", ("Integral(t, (t, 0, x)) + x*x", "Leibniz's rule")),
        (
            "log(2 + x^2, 3 + x^2)",
            "x",
            ("Derivative(log(2 + x^2)/log(3 + x^2), x)", "change of base"),
        ),
        (
            "Sum(Sum(x*k, (k, 1, 3))*k, (k, 1, 2))",
            "x",
            ("Sum(l, (l, 1, 3))*Sum(k, (k, 1, 2))", "constants leave the sum"),
        ),
    ],
)
def test_rules_that_few_losses_need(formula, variable, line):
    assert line in working(formula, variable, CLASSES)


@pytest.mark.parametrize(
    ("formula", "given", "result"),
    [
        ("f(2*x)", ["f(t) := t*Subs(t^2, t, 3)"], "18"),
        ("x*Subs(x^2, x, 3)", [], "9"),
        ("Subs(g, t, 3*x)", ["g := t^2 + x"], "18*x + 1"),
        ("f(2*x)", ["f(t) := t*Limit(sigma(t), t, oo)"], "2"),
        ("f(2*x)", ["f(t) := Derivative(t^3, t)"], "24*x"),
        ("f(x, x)", ["f(a, t) := Derivative(a*t^3, t)"], "9*x^2"),
    ],
)
def test_a_bound_variable_is_not_replaced(formula, given, result):
    assert check(f"{ending(formula, 'x', given)} = {result}")


def test_an_entry_of_a_distribution_is_read_from_its_record():
    both = "Bernoulli(p)[1]*Bernoulli(p)[0]"
    assert ending(both, "p", ["0 < p < 1"]) == "Bernoulli(p)[0] - Bernoulli(p)[1]"


def test_the_authors_sigma_is_put_in_only_if_it_is_the_sigmoid():
    assert ending("log(1 + exp(z))", "z", ["sigma(t) := exp(t)/(1 + exp(t))"]) == "sigma(z)"
    assert ending("log(1 + exp(z))", "z", ["sigma(t) := t^2"]) == "exp(z)/(1 + exp(z))"


def test_a_constant():
    assert working("3*y", "x") == [("0", "constant in $x$")]


def test_sympy_goes_in_and_comes_out():
    y, z = sympy.symbols("y z")
    derivation = differentiate(sympy.log(1 + sympy.exp(z)) - y * z, z)
    assert to_text(derivation.steps[-1].formula) == "sigma(z) - y"
    assert derivation.result.subs({z: 0, y: 1}) == sympy.Rational(-1, 2)


def test_a_derivation_is_differentiated_again_under_its_own_lines():
    gradient = differentiate("H(y, p)", "z[j]", CLASSES)
    assert ending(gradient, "z[i]") == "p[j]*(delta(j, i) - p[i])"


@pytest.mark.parametrize(
    ("formula", "variable", "given", "message"),
    [
        ("log(p) + log(1 - p)", "p", [], "Add to `given`: `0 < p < 1`."),
        ("H(Bernoulli(p))", "p", [], "Add to `given`: `0 < p < 1`."),
        ("sqrt(x)", "x", [], "Add to `given`: `x > 0`."),
        ("x^x", "x", [], "Add to `given`: `x > 0`."),
        ("1/x^2 + x^(-1)", "x", [], "Add to `given`: `x != 0`."),
        ("sin(x)/cos(x)", "x", [], "undefined at x = pi/2. Add to `given`: `cos(x) != 0`."),
        ("Product(x + k^2, (k, 1, 3))", "x", [], "`x + k^2 != 0`, which a `given` line cannot say"),
        ("Max(0, z)", "z", [], "undefined at z = 0. Add to `given`: `z != 0`."),
        ("x*Abs(x)", "x", [], "does not hold at x = 0. Add to `given`: `x != 0`."),
        ("Sum(Abs(z[i]), i)", "z[j]", CLASSES, "`z[j] != 0`"),
        ("Sum(log(z[i]), i)", "z[j]", CLASSES, "`z[i] > 0 for all i`"),
        ("softmax(z)[i]", "z[j]", ["z in reals(K)"], "`i in 1..K` and `j in 1..K`"),
        ("x = 2", "x", [], "not a relation"),
        ("y*log(pi)", "pi", [], "`pi` is the constant"),
        ("x^2", "2*x", [], "The variable is a name"),
        ("Limit(x*a, x, 1)", "a", [], "No rule differentiates `Limit(x*a, x, 1)` by `a`"),
        ("*".join(f"tanh({n}*x)" for n in range(1, 17)), "x", [], "The working is too long"),
    ],
)
def test_refusals_say_what_to_do(formula, variable, given, message):
    with pytest.raises(FormulaError) as refusal:
        differentiate(formula, variable, given)
    assert message in str(refusal.value)
