import pytest

from derivations.topics import LIBRARY
from tests.derivations.topics.references import EQUALITIES, INEQUALITIES, OF_THE_LECTURE, value_of


def test_each_of_the_lectures_derivations_has_a_reference():
    assert EQUALITIES.keys() | INEQUALITIES.keys() >= set(OF_THE_LECTURE)


@pytest.mark.parametrize("name", EQUALITIES)
def test_result_agrees_with_reference(name):
    _, expected = EQUALITIES[name]
    result = value_of(name, LIBRARY[name].steps[-1].formula)
    assert float(result) == pytest.approx(float(expected), rel=1e-12, abs=1e-14)


@pytest.mark.parametrize("name", INEQUALITIES)
def test_bound_agrees_with_reference(name):
    _, expected = INEQUALITIES[name]
    start, bound = LIBRARY[name].start, LIBRARY[name].steps[-1].formula
    assert float(value_of(name, start)) == pytest.approx(float(expected), rel=1e-12)
    assert expected > float(value_of(name, bound))
