"""Enclosures hold the true value, for any record, at any size, and on any thread."""

import random
import sys
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from fractions import Fraction

import flint
import mpmath
import pytest

from derivations.engine.functions import FUNCTIONS, Function
from derivations.engine.prover.evaluator import Evaluator
from derivations.engine.prover.intervals import Arithmetic, Interval, signs_of
from derivations.engine.prover.obstacles import Obstacle, Stuck
from derivations.engine.prover.search.enclosures import Encloser
from derivations.engine.prover.search.tails import Tail
from derivations.engine.semantics import terms
from derivations.engine.semantics.builtins import at

X = terms.variable("x")

# With poles, with an edge, and with limits that its record does not tell.
RECORDS = [
    Function("tan(x)", domain="cos(x) != 0", derivative="1 + tan(x)^2", arb="tan"),
    Function("asin(x)", domain="x^2 < 1", derivative="1/sqrt(1 - x^2)", arb="asin"),
    Function("erf(x)", derivative="2*exp(-x^2)/sqrt(pi)", bounds=(-1, 1), arb="erf"),
    Function("gamma(x)", domain="x > 0", bounds=(0, None), arb="gamma"),
]


@pytest.fixture(autouse=True)
def records(monkeypatch):
    for record in RECORDS:
        monkeypatch.setitem(FUNCTIONS, record.name, record)


def term(text):
    return at(FUNCTIONS["exp"], text, X)


def box(low, high):
    return Interval(Decimal(low), Decimal(high))


@pytest.mark.parametrize("name", ["exp", "log", "sin", "cos", "tan", "asin", "erf", "gamma"])
@pytest.mark.parametrize("digits", [10, 50])
def test_an_enclosure_holds_the_values_of_another_library(name, digits):
    rng, oracle, enclosed = random.Random(0), mpmath.MPContext(), 0
    oracle.dps = 200
    for _ in range(200):
        low = Decimal(rng.randint(-999, 999)).scaleb(rng.choice((-40, -3, -3, -2, 0, 6)))
        high = low + rng.choice((0, 0, Decimal("1e-9"), 1))
        try:
            value = Evaluator({"x": Interval(low, high)}, digits)(term(f"{name}(x)"))
        except Obstacle:
            continue
        ends = Arithmetic(digits).enclosed(value)
        for x in (low, (low + high) / 2, high):
            true = getattr(oracle, name)(oracle.mpf(str(x)))
            assert oracle.mpf(str(ends.low)) <= true <= oracle.mpf(str(ends.high)), (low, high)
        enclosed += 1
    assert enclosed > 40


@pytest.mark.parametrize("text", ["log(1 + 1/10^45)", "exp(10^14)", "exp(-10^14)", "sin(10^40)"])
def test_all_but_the_last_digits_are_sure(text):
    numbers, value = Arithmetic(50), Evaluator({})(term(text))
    assert numbers.up.divide(numbers.width(value), value.low).copy_abs() < Decimal("1e-48")


@pytest.mark.parametrize(
    ("text", "x", "signs"),
    [
        ("x^2", box(-1, 2), {0, 1}),
        ("log(x)", box(1, "1e100"), {0, 1}),
        ("exp(x)", box(-1000, 1000), {1}),
        ("sqrt(x - 1/10)", box("0.1", 1), {0, 1}),
        ("1 - sin(x)", box(0, 100), {0, 1}),
        ("cos(pi/2)", 0, {0}),
        ("exp(-exp(x))", 10**6, {0, 1}),
        ("1 + sin(exp(x))", 10**14, {0, 1}),
    ],
)
def test_an_end_at_zero_stays_sharp(text, x, signs):
    assert signs_of(Evaluator({"x": x})(term(text))) == signs


@pytest.mark.parametrize(
    ("text", "x"),
    [
        ("tan(x)", box(1, 2)),
        ("asin(x)", box(0, 2)),
        ("gamma(x)", box(-1, 1)),
        ("exp(exp(x))", 10**6),
        ("gamma(exp(x))", 10**14),
    ],
)
def test_a_pole_an_edge_or_an_enormous_value_gives_nothing(text, x):
    with pytest.raises(Stuck):
        Encloser({"x": x})(term(text))


@pytest.mark.parametrize("text", ["tan(x)/x", "tan(pi/2 - 1/x)", "asin(1 - 1/x)", "erf(x)"])
def test_a_tail_has_no_limit_that_its_records_do_not_show(text):
    with pytest.raises(Stuck):
        Tail(Encloser({}), X, 10**6).limit(term(text))


@pytest.mark.parametrize("text", ["tan(1 + 1/x)/x", "erf(x)/x", "asin(1/2 + 1/x)/x"])
def test_a_tail_has_the_limit_that_they_show(text):
    assert Tail(Encloser({}), X, 10**6).limit(term(text)) == 0


def test_threads_keep_their_own_precision_and_leave_the_users():
    def logs(digits):
        return [Arithmetic(digits).log(Fraction(n, 7)) for n in range(8, 400)]

    precisions, interval = [10, 300] * 4, sys.getswitchinterval()
    alone = list(map(logs, precisions))
    sys.setswitchinterval(1e-6)
    try:
        with flint.ctx.workprec(17), ThreadPoolExecutor(8) as pool:
            assert list(pool.map(logs, precisions)) == alone
            assert flint.ctx.prec == 17
    finally:
        sys.setswitchinterval(interval)
