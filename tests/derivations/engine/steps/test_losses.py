"""The gradients of a machine-learning course: proved, short, and in the textbook's form."""

import tomllib
from pathlib import Path

import pytest

from derivations import differentiate, to_numpy
from derivations.engine.numpy.gradient_check import sample
from derivations.engine.syntax.source import to_text
from tests.derivations.engine.steps.differences import last_line_at, slope

GROUPS = tomllib.loads(Path(__file__).with_name("losses.toml").read_text())["group"]
CASES = [
    pytest.param(group["given"], *case, id=f"{case[0]} by {case[1]}")
    for group in GROUPS
    for case in group["cases"]
]


def point_of(derivation):
    signature = to_numpy(derivation).signature
    arrays = sample(signature, set(signature.arguments), {}, 2)
    return {name: array[..., 0][()] for name, array in arrays.items()}


@pytest.mark.parametrize(("given", "formula", "variable", "ending", "most_lines"), CASES)
def test_worked_gradient(given, formula, variable, ending, most_lines):
    derivation = differentiate(formula, variable, given)
    lines = [to_text(step.formula) for step in derivation.steps]
    assert lines[-1] == ending
    assert len(set(lines)) == len(lines) <= most_lines
    assert all(step.reason for step in derivation.steps)
    assert derivation.status == "proved"

    if variable.partition("[")[0] not in derivation.given.definitions:
        point = point_of(derivation)
        expected = slope(formula, variable, given, point)
        assert last_line_at(derivation, given, point) == pytest.approx(expected, rel=1e-6, abs=1e-9)
