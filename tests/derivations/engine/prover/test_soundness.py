"""Never a false "proved", never a false "refuted"."""

import random
from collections import Counter
from contextlib import suppress
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derivations.engine.prover.budget import allowance
from derivations.engine.prover.checker import check, links_of
from derivations.engine.prover.claims import read_claims
from derivations.engine.prover.prover import Prover
from derivations.engine.semantics.given import Given
from derivations.engine.semantics.meaning import domain_of
from derivations.engine.syntax.parser import parse
from tests.derivations.engine.prover import generated, oracle
from tests.derivations.engine.prover.test_claims import claims


def example(seed):
    rng = random.Random(seed)
    domain, (left, relation, right) = generated.Domain(rng), generated.claim(rng)
    text = f"{oracle.text(left)} {relation} {oracle.text(right)}"
    return text, (left, relation, right), domain, list(domain.points(rng, 60))


def prover_alone(text, lines, work=15_000):
    """`check` tries a few points first, which would hide most of the prover's mistakes."""
    lines = Given.read(lines)
    claims = [claim for link in links_of(parse(text)) for claim in read_claims(*link, lines)]
    with allowance(work):
        return all(Prover(t, c.within(domain_of(lines))).proves() for c in claims for t in c.tests)
    return False


def confirm_proof(seed):
    text, claim, domain, points = example(seed)
    if not prover_alone(text, domain.given):
        return "not proved"
    for point in points:
        with suppress(oracle.CannotTell):
            assert oracle.holds(*claim, point), (text, domain.given, point)
    return "proved"


def as_number(value):
    if isinstance(value, tuple):
        return [as_number(each) for each in value]
    if value.is_Rational:
        return int(value) if value.is_Integer else Fraction(value.p, value.q)
    return oracle.mp.mpf(str(value.evalf(150)))


def confirm_refutation(seed):
    text, claim, domain, points = example(seed)
    verdict = None
    with allowance(40_000):
        verdict = check(text, domain.given)
    if verdict is None or verdict.status != "refuted":
        return "not refuted"
    found = {name: as_number(value) for name, value in verdict.counterexample.items()}
    for name in found.keys() & domain.ranges.keys():
        assert generated.RANGES[domain.ranges[name]](found[name]), (text, verdict)
    assert sum(found.get("P", [1])) == sum(found.get("y", [1])) == 1
    assert min(found.get("P", [1]) + found.get("a", [1])) > 0
    assert all(len(found[name]) == found["K"] for name in found.keys() & set("zPya"))
    with suppress(oracle.CannotTell):
        outcome = oracle.holds(*claim, {**points[0], **found})
        assert not outcome or (outcome == "nearly" and "difference" in verdict.message), (
            text,
            domain.given,
            verdict,
        )
    return "refuted"


seeded = settings(derandomize=True, deadline=None, database=None)


def test_what_is_proved_holds_at_every_point_tried():
    outcomes = Counter()

    @settings(seeded, max_examples=400)
    @given(st.integers(0, 10**9))
    def run(seed):
        outcomes[confirm_proof(seed)] += 1

    run()
    assert min(outcomes["proved"], outcomes["not proved"]) > 60


def test_what_is_refuted_fails_at_its_counterexample():
    outcomes = Counter()

    @settings(seeded, max_examples=120)
    @given(st.integers(0, 10**9))
    def run(seed):
        outcomes[confirm_refutation(seed)] += 1

    run()
    assert min(outcomes["refuted"], outcomes["not refuted"]) > 15


VECTORS = ["i, j in 1..K", *generated.VECTORS]


@pytest.mark.parametrize(
    ("claim", "lines"),
    [
        # What a case assumes of one term of a sum says nothing of the terms of another sum.
        ("Sum(Max(z[i], 0), i) = 0", ["Sum(z[i], i) < 0"]),
        ("Sum(Abs(z[i]), i) <= -Sum(z[i], i)", ["Sum(z[i], i) < 0"]),
        # 0*log(0) has a value at the edge of x <= 0.
        ("x < 0", ["x <= 0", "x*log(x) = 0"]),
        ("Piecewise((1, x > 0), (0, True)) = 1", ["x*log(x) <= 0"]),
    ],
)
def test_a_false_claim_has_no_proof(claim, lines):
    assert not prover_alone(claim, VECTORS + lines, work=100_000)
    assert check(claim, VECTORS + lines).status == "refuted"


@pytest.mark.parametrize(
    ("claim", "lines"),
    [*claims("false", "side_conditions.toml"), *claims("false", "side_conditions/*.toml")],
)
def test_no_rule_applies_without_its_conditions(claim, lines):
    assert not prover_alone(claim, lines, work=100_000)
