"""Text to trees and back, and what a near miss is told."""

import pytest

from derivations import FormulaError, check
from derivations.engine.syntax.parser import parse, parse_given
from derivations.engine.syntax.source import to_text


@pytest.mark.parametrize(
    "text",
    [
        "0*(1 - p) + 1*p",
        "a - (b - c)",
        "-x^2 + (-x)^2",
        "0.10*x",
        "lambda*E/(I*N)",
        "Sum(P[i]*log(P[i]/Q[i], 2), (i, 1, K))",
        "Limit(x*log(x), x, 0, '+') = 0",
    ],
)
def test_a_formula_is_kept_as_typed(text):
    assert to_text(parse(text)) == text


@pytest.mark.parametrize(
    "text", ["0 <= p, q <= 1", "i, j in 1..K", "y in {0, 1}", "phat[i] := softmax(z)[i]"]
)
def test_a_given_line_is_kept_as_typed(text):
    assert to_text(parse_given(text)) == text


@pytest.mark.parametrize(
    "claim", ["2^3^2 = 512", "-2^2 = -4", "2^-1*4 = 2", "8/4/2 = 1", "8 - 4 - 2 = 2", "2**3 = 8"]
)
def test_operators_bind_as_in_sympy(claim):
    assert check(claim)


@pytest.mark.parametrize(
    ("pasted", "plain"),
    [
        ("ln(x) ≤ x − 1", "log(x) <= x - 1"),
        ("σ(z)·λ × Δ", "sigma(z)*lambda*Delta"),
        ("p̂² ≥ x⁻¹", "phat^2 >= x^-1"),
        ("\ufeffx\u00a0≈ .5", "x ~= 0.5"),
    ],
)
def test_what_people_paste_reads_as_plain_text_does(pasted, plain):
    assert parse(pasted) == parse(plain)


@pytest.mark.parametrize(
    ("claim", "spot", "advice"),
    [
        ("2p = p + p", "p", "`2*p`"),
        ("p(1-p) = p", "p(1-p)", "`p*(1 - p)`"),
        ("log(1 + x = 0", "(", "never closed"),
        ("z[1) = 0", ")", "Write `]`"),
        ("Sum(x^i, i) = 1", "i", "`i in 1..K`"),
        ("z[1] = 0", "z[1]", "`z in reals(K)`"),
        ("log x = 1", "x", "`log(x)`"),
        ("log2(8) = 3", "log2(8)", "`log(x, 2)`"),
        ("sum(i, (i, 1, 3)) = 6", "sum(i, (i, 1, 3))", "`Sum`"),
        ("x =< 1", "<", "`<=`"),
        ("x = ½", "½", "`1/2`"),
        ("x = 0,5", ",", "`0.5`"),
        (r"\frac{1}{2} = x", "\\", "not LaTeX"),
    ],
)
def test_a_near_miss_is_pointed_at(claim, spot, advice):
    with pytest.raises(FormulaError) as caught:
        check(claim)
    place = caught.value.place
    assert place.text[place.start : place.end] == spot
    assert advice in str(caught.value)


def test_text_never_runs(tmp_path):
    marker = tmp_path / "ran"
    for text in (f"open({str(marker)!r}, 'w') = 0", "__import__('os') = 0", "exit(1) = 0"):
        with pytest.raises(FormulaError):
            check(text)
    assert not marker.exists()
