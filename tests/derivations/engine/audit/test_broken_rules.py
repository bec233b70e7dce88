"""With a rule of the prover broken on purpose, a false claim is proved, and the audit objects."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from derivations import check, derive
from derivations.engine.functions import DISTRIBUTIONS, FUNCTIONS
from derivations.engine.prover import checker
from derivations.engine.prover.algebra import equations
from derivations.engine.prover.search import points
from derivations.engine.prover.search.counterexamples import Refuter
from derivations.engine.semantics import domain, meaning, slopes, space
from derivations.engine.semantics.terms import Head
from handouts import cli
from handouts.pipeline import workers


@pytest.fixture(autouse=True)
def _without_memory():
    """No verdict may outlive the rule that gave it."""
    memories = (checker._check_link, meaning.domain_of, points.inhabited_domain)
    for memory in memories:
        memory.cache_clear()
    yield
    for memory in memories:
        memory.cache_clear()


def solving_divides_by_what_may_be_zero(monkeypatch):
    rule = equations._solution_once_cleared
    monkeypatch.setattr(equations, "_solution_once_cleared", lambda *its: rule(*its[:3], False))
    monkeypatch.setattr(Refuter, "glance", lambda _: None)  # It would refute the claim first.


def exp_has_no_chain_rule(monkeypatch):
    rule = slopes._Beside._slope
    monkeypatch.setattr(
        slopes._Beside, "_slope", lambda self, f: f if f.head == Head.EXP else rule(self, f)
    )


def sigma_has_the_wrong_sign(monkeypatch):
    record = replace(FUNCTIONS["sigma"], form="sigma(z) := 1/(1 + exp(z))")
    monkeypatch.setitem(FUNCTIONS, "sigma", record)


def given_loses_the_ends_of_a_range(monkeypatch):
    rule = domain._tests

    def strictly(scope, line):
        return rule(scope, replace(line, operators=tuple(x[0] for x in line.operators)))

    monkeypatch.setattr(domain, "_tests", strictly)


def given_takes_one_entry_for_all(monkeypatch):
    rule = domain._Builder.read

    def for_all_j(self, line):
        is_about_j = isinstance(line, domain.Relation)
        rule(self, domain.ForAll(line, (domain.Name("j"),)) if is_about_j else line)

    monkeypatch.setattr(domain._Builder, "read", for_all_j)


def pairs_make_independence(monkeypatch):
    monkeypatch.setattr(space.Space, "are_independent", lambda self, _: bool(self.families))


def a_moment_is_wrong(monkeypatch):
    record = replace(DISTRIBUTIONS["Poisson"], moment=lambda k: f"lambda^{k}")
    monkeypatch.setitem(DISTRIBUTIONS, "Poisson", record)


@pytest.mark.parametrize(
    ("breakage", "claim", "given"),
    [
        (
            solving_divides_by_what_may_be_zero,
            "a = 1",
            ["log(1 + a*b) = log(1 + b)", "b >= 0", "a > 0"],
        ),
        (exp_has_no_chain_rule, "Derivative(exp(2*x), x) = exp(2*x)", []),
        (
            pairs_make_independence,
            "E[X*Y*Z] = E[X]*E[Y]*E[Z]",
            ["X, Y, Z in random", "independent(X, Y)", "independent(Y, Z)", "independent(X, Z)"],
        ),
        (a_moment_is_wrong, "Var(X) = 0", ["X ~ Poisson(lambda)"]),
        (sigma_has_the_wrong_sign, "Derivative(sigma(z), z) < 0", []),
        (given_loses_the_ends_of_a_range, "p*(1 - p) > 0", ["0 <= p <= 1"]),
        (
            given_takes_one_entry_for_all,
            "Sum(z[i], i) > 0",
            ["i, j in 1..K", "z in reals(K)", "z[j] > 0"],
        ),
    ],
)
def test_what_a_broken_rule_proves_is_disputed(monkeypatch, breakage, claim, given):
    breakage(monkeypatch)
    assert check(claim, given).status == "proved"
    verdict = check(claim, given, audit=True)
    assert (verdict.status, verdict.audit, bool(verdict)) == ("undecided", "disputed", False)


def test_a_verdict_has_an_audit_only_if_it_was_asked_for_and_there_is_a_proof():
    assert check("exp(x) > 0").audit is None
    assert check("exp(x) > 0", audit=True).audit == "symbolic"
    assert check("exp(x) > 1", audit=True).audit is None


def test_a_chain_has_the_audit_of_its_weakest_link(monkeypatch):
    assert check("exp(x) + 1 > exp(x) >= 1 + x", audit=True).audit == "numeric"
    exp_has_no_chain_rule(monkeypatch)
    verdict = check("0 < exp(2*x) = Derivative(exp(2*x), x)", audit=True)
    assert (verdict.status, verdict.audit) == ("undecided", "disputed")


def test_a_dispute_names_its_point_and_weakens_the_derivation(monkeypatch):
    given_loses_the_ends_of_a_range(monkeypatch)
    derivation = derive("p - p^2\n= p*(1 - p)\n> 0", "0 < p <= 1", audit=True)
    assert derivation.status == "undecided"
    assert [step.verdict.audit for step in derivation.steps] == ["symbolic", "disputed"]
    assert derivation.steps[1].verdict.message == (
        "undecided: a proof was found, but SymPy disputes it "
        "at p = 1: the left side is 0 and the right side is 0"
    )


def test_a_disputed_step_fails_a_build(monkeypatch, tmp_path, capsys):
    exp_has_no_chain_rule(monkeypatch)
    monkeypatch.setattr(workers, "cores", lambda: 1)
    monkeypatch.chdir(tmp_path)
    steps = "Derivative(exp(x + x), x)\n= Derivative(exp(2*x), x)\n= exp(2*x)"
    Path("quiz.md").write_text(f"## Slope\n\n```derive show\n{steps}\n```\n", encoding="utf-8")
    words = ["quiz.md", "--format", "latex"]

    assert cli.main(["check", *words, "--audit", "--json"]) == 1
    found = [(step["status"], step["audit"]) for step in json.loads(capsys.readouterr().out)]
    assert found == [("proved", "symbolic"), ("undecided", "disputed")]
    assert cli.main([*words, "--audit"]) == 1
    assert not list(tmp_path.rglob("*.tex"))
    assert cli.main(words) == 0
