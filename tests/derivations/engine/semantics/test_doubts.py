import pytest

from derivations import check, derive, differentiate, to_numpy
from derivations.engine.semantics.doubts import FormulaWarning, doubts
from derivations.engine.semantics.given import Given
from derivations.engine.syntax.parser import parse

GIVEN = ["i, j in 1..K", "z in reals(K)", "A in reals(K, K)", "n in counts", "s := z[i]^2"]


def found(text, *given):
    return [message for _, message in doubts(parse(text), Given.read([*GIVEN, *given]))]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Max(z[i], i)", "with the number `i`"),
        ("Sum(exp(z[k] - Min(z[k], k)), (k, 1, K))", "with the number `k`"),
        ("Max(Abs(A[i, j]), i, j)", "with the number `i`"),
        ("Max(s, i)", "with the number `i`"),
        ("Max(z, j)[1]", "with the number `j`"),
        ("Derivative(x^5, x, n)", "not the derivative of order `n`"),
        ("1/(1 + e^(-x))", "Write `exp(-x)`"),
        ("(A^T)[i, j]", "not a transpose"),
    ],
)
def test_a_doubtful_formula(text, cause):
    [message] = found(text)
    assert cause in message


@pytest.mark.parametrize(
    "text",
    [
        *("Max(z[i], z[j])", "Max(i, z[i])", "Max(z[i], j)", "Max(0.01*x, x)", "Min(n - 1, n)"),
        *("Max(z, c)[i]", "Derivative(x*y, x, y)", "Derivative(x^n, x, 2)", "e^2/2", "e^k - e"),
        *("g^T", "(z^T)[i]/T"),
    ],
)
def test_an_ordinary_formula(text):
    assert found(text) == []


def test_a_name_that_the_author_introduces_raises_no_doubt():
    assert found("e^x + Max(z[i], i)", "e := exp(1)", "Max(a, b) := a") == []


@pytest.mark.parametrize(
    "call",
    [
        lambda: check("Max(z[i], i) >= z[i]", GIVEN),
        lambda: check("m - Max(z[i], i) = 0", [*GIVEN, "m := Max(z[i], i)"]),
        lambda: derive("Max(z[i], i) + 0\n= Max(z[i], i)\n>= z[i]", GIVEN),
        lambda: differentiate("x^2*m", "x", [*GIVEN, "m := Max(z[i], i)"]),
        lambda: to_numpy("Max(z[i], i)", GIVEN),
    ],
)
def test_python_is_warned_once_at_the_line_that_called(call):
    with pytest.warns(FormulaWarning, match="does not run over") as caught:
        call()
    assert [each.filename for each in caught] == [__file__]


@pytest.mark.filterwarnings("ignore::derivations.engine.semantics.doubts.FormulaWarning")
def test_the_formula_keeps_its_meaning():
    assert list(to_numpy("Max(z[i], i)", GIVEN)(z=[5, 0, 0])) == [5, 2, 3]
