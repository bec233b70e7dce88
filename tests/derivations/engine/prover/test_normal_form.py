"""A normal form has the value of its formula, and the sign that the prover believes it has."""

import random
from collections import Counter
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from derivations.engine.prover.budget import allowance
from derivations.engine.prover.claims import read_claims
from derivations.engine.prover.evaluator import Array, Evaluator
from derivations.engine.prover.intervals import signs_of
from derivations.engine.prover.obstacles import Split, Stuck, Undefined
from derivations.engine.prover.prover import Prover
from derivations.engine.prover.region import Region
from derivations.engine.semantics.given import Given
from derivations.engine.semantics.meaning import domain_of, meaning
from derivations.engine.syntax.parser import parse
from tests.derivations.engine.prover import generated, oracle


def evaluator_at(point):
    values = {n: Array((len(v),), tuple(v)) if isinstance(v, list) else v for n, v in point.items()}
    return Evaluator({**values, "y'hot": point["y"].index(1) + 1})


def normal_form_around(term, lines, evaluate):
    """Follows the prover's cases to the one that holds the point."""
    [claim] = read_claims(parse("x + w + i + j + K"), "=", parse("0"), lines)
    setting = Prover(claim.tests[0], domain_of(lines)).whole
    for _ in range(12):
        try:
            case = Region(setting)
            return case, case.normal(term)
        except Split as split:
            signs = signs_of(evaluate(split.subject))
            if not (parts := [part for part in split.parts if signs <= part]):
                break
            setting = setting.assuming(split.subject, parts[0])
    raise Stuck


def compare(formula, domain, point):
    lines, evaluate = Given.read(domain.given), evaluator_at(point)
    where = oracle.text(formula), domain.given, point
    try:
        true = oracle.real(oracle.value(formula, point))
    except oracle.NoValue:
        true = None
    try:
        case, poly = normal_form_around(meaning(parse(where[0]), lines), lines, evaluate)
    except Undefined:
        assert true is None, where
        return "undefined"
    assert true is not None, where
    found = oracle.mp.mpf(str(evaluate.numbers.enclosed(evaluate(poly.term)).low))
    assert abs(found - true) <= 1e-15 * (1 + abs(true)), where
    if abs(true) > 1e-15 or oracle.is_exact(oracle.value(formula, point)):
        assert (true > 0) - (true < 0) in case.signs(poly), where
    return "agreed"


def confirm_normal_form(seed):
    rng = random.Random(seed)
    domain, vectors = generated.Domain(rng), rng.random() < 0.4
    formula = generated.formula(rng, rng.randint(2, 4), vectors)
    if rng.random() < 0.2:
        formula = ("Derivative", formula, ("entry", "z", "j") if vectors else "x")
    outcomes = Counter()
    for point in list(domain.points(rng, 20))[:3]:
        with suppress(Stuck, oracle.CannotTell), allowance(10_000):
            outcomes[compare(formula, domain, point)] += 1
    return outcomes


def test_normal_forms_agree_with_the_oracle():
    outcomes = Counter()

    @settings(derandomize=True, deadline=None, database=None, max_examples=400)
    @given(st.integers(0, 10**9))
    def run(seed):
        outcomes.update(confirm_normal_form(seed))

    run()
    assert outcomes["agreed"] > 400 and outcomes["undefined"] > 10


def test_a_bracket_under_a_root_and_beside_it_is_one_factor():
    lines = Given.read("a, b > 0")

    def proves(right):
        [claim] = read_claims(parse("1/(a + b)^(3/2)"), "=", parse(right), lines)
        return Prover(claim.tests[0], domain_of(lines)).proves()

    assert proves("(a + b)^(-3/2)")
    assert not proves("1/(a + b)")
