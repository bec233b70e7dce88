"""Random statements and optima, judged on a grid by the evaluator, which has no algebra."""

import random
from collections import Counter
from contextlib import suppress
from fractions import Fraction
from itertools import product

import pytest

from derivations import check
from derivations.engine.prover.algebra.case import Setting
from derivations.engine.prover.budget import allowance
from derivations.engine.prover.evaluator import Evaluator
from derivations.engine.prover.obstacles import Stuck, Undefined
from derivations.engine.prover.optima.problem import Problem
from derivations.engine.prover.optima.table import UNBOUNDED, least
from derivations.engine.prover.region import Region
from derivations.engine.prover.search.trials import truth_at
from derivations.engine.semantics.domain import Domain
from derivations.engine.semantics.given import Given
from derivations.engine.semantics.meaning import meaning, scope_of
from derivations.engine.semantics.statements import truth
from derivations.engine.syntax.parser import parse
from tests.derivations.engine.prover.test_soundness import prover_alone

GRID = [Fraction(n, 4) for n in range(-16, 17)]
CURVES = (
    *("{}", "({})^2", "({})^3", "Abs({})", "Max({}, 0)", "exp({})", "exp(-({})^2)", "sigma({})"),
    *("log({})", "sqrt({})", "1/({})", "log(1 + ({})^2)", "Piecewise((1, {} > 0), (0, True))"),
)
RANGES = ("", "x > 0", "x >= 1", "-1 <= x <= 2", "0 < x < 1", "x != 0", "x < -1 or x >= 1")


def curve(rng, insides):
    return rng.choice(CURVES).format(rng.choice(insides))


def statement(rng):
    def relation():
        left = rng.choice(("", "", "a*", "-", "x*")) + curve(rng, ("x", "x", "x - a", "1 - x"))
        right = rng.choice(("0", "1", "1/2", "a", "x"))
        return f"{left} {rng.choice(('=', '=', '<', '<=', '>', '!='))} {right}"

    def side():
        return rng.choice(("{}", "{}", "{} and {}", "{} or {}")).format(relation(), relation())

    return f"{side()} {rng.choice(('=>', '=>', '=>', '<=>'))} {side()}"


def confirm_statement(seed):
    text = statement(random.Random(seed))
    if not prover_alone(text, [], work=6_000):
        return "not proved"
    test = truth(parse(text), scope_of(Given()))
    for x, a in product(GRID[8:-8:2], GRID[8:-8:2]):
        assert truth_at(test, {"x": x, "a": a}) is not False, (text, x, a)
    return "proved"


def height(term, point):
    evaluator = Evaluator(point, digits=20)
    return float(evaluator.numbers.enclosed(evaluator(term)).low)


def confirm_optimum(seed):
    rng = random.Random(seed)
    parts = (curve(rng, ("x", "x - 1", "x + 2", "-x")) for _ in range(rng.choice((1, 2, 2))))
    text = " + ".join(f"{rng.choice((1, 1, 2, -1))}*{part}" for part in parts)
    lines = rng.choice(RANGES)
    problem = Problem.of(meaning(parse(f"minimum({text}, x)"), Given.read(lines)))
    name, found, reason = problem.unknown.name, None, ""
    try:
        with suppress(Stuck), allowance(20_000):
            case = Region(Setting(Domain(), {}))
            found = least(case, problem.allowed, problem.function, [problem.unknown])
    except Undefined as undefined:
        reason = undefined.reason
    beside = [x + side * Fraction(1, 10**40) for x in range(-2, 3) for side in (1, -1)]
    far = [side * 10**n for side in (1, -1) for n in (1, 2, 12, 40)]
    heights, has_gap = {}, False
    for x in (x for x in (*GRID, *beside, *far) if truth_at(problem.allowed, {name: x})):
        with suppress(Stuck):
            try:
                heights[x] = height(problem.function, {name: x})
            except Undefined:
                has_gap = True
    if reason:
        assert has_gap or (reason == UNBOUNDED and min(heights.values()) < -50), (text, lines)
        return "undefined"
    if not found:
        return "not found"
    value = height(found.value.term, {})
    assert not has_gap and min(heights.values()) > value - 1e-9, (text, lines)
    if found.place is None:
        assert min(heights.values()) < value + 1e-9, (text, lines)
        return "not reached"
    [place] = found.place
    with suppress(Stuck):
        assert truth_at(problem.allowed, {name: place.term}), (text, lines)
        assert height(problem.function, {name: place.term}) == pytest.approx(value), (text, lines)
    ties = [x for x in GRID if heights.get(x) == pytest.approx(value, abs=1e-13)]
    assert len(ties) <= 1 or not found.is_unique, (text, lines)
    return "unique" if found.is_unique else "several"


def test_a_statement_that_is_proved_holds_at_every_point_tried():
    outcomes = Counter(map(confirm_statement, range(120)))
    assert min(outcomes["proved"], outcomes["not proved"]) >= 5


def test_an_optimum_that_is_found_beats_every_point_tried():
    outcomes = Counter(map(confirm_optimum, range(60)))
    assert min(outcomes[each] for each in ("undefined", "not reached", "unique", "several")) >= 2


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ("argmin(w^2 - 2*w, w) = 2", "the left side is 1 and the right side is 2"),
        ("argmin((w^2 - 1)^2, w) = 1", "reached at several points"),
        ("argmax(w^3 - 3*w, w) = -1", "the function is unbounded"),
        ("minimum(exp(w), w) = 0", "approached but never reached"),
        ("argmin(w*log(w), w) = exp(-1)", "the log of 0 or less, within the range"),
    ],
)
def test_a_false_optimum_is_refuted_with_its_reason(claim, reason):
    assert reason in check(claim).message
