import pytest

from derivations.engine.numpy import to_numpy
from derivations.engine.semantics.deltas import lies_within, place_of, slope_in
from derivations.engine.semantics.given import Given
from derivations.engine.semantics.meaning import meaning
from derivations.engine.semantics.terms import number, variable
from derivations.engine.syntax.parser import parse
from tests.derivations.engine.numpy.oracle import value_of

INDEX = variable("i")


def term(text):
    return meaning(parse(text), Given.read(None))


@pytest.mark.parametrize(
    ("delta", "slope", "place"),
    [
        ("delta(i, j)", 1, "j"),
        ("delta(j, i)", -1, "j"),
        ("delta(i + 1, 2*j)", 1, "-1 + 2*j"),
        ("delta(j, 2*(3 - i) + i)", 1, "-j + 6"),
    ],
)
def test_the_place_that_a_delta_lets_through(delta, slope, place):
    assert slope_in(term(delta), INDEX) == slope
    assert place_of(term(delta), INDEX) == term(place)


@pytest.mark.parametrize(
    "other",
    ["delta(i^2, 1)", "delta(2*i, j)", "delta(i, i)", "delta(i, i*j)", "delta(j, 1)", "i - j"],
)
def test_what_has_no_one_place(other):
    assert place_of(term(other), INDEX) is None


@pytest.mark.parametrize(
    ("place", "is_inside"), [("1", True), ("2", True), ("0", False), ("3", False), ("3/2", False)]
)
def test_a_place_must_be_whole_and_in_range(place, is_inside):
    found = lies_within(
        term(place),
        number(1),
        number(2),
        is_whole=lambda each: value_of(each, {}) % 1 == 0,
        is_nonnegative=lambda each: value_of(each, {}) >= 0,
    )
    assert found == is_inside
    assert to_numpy(f"Sum(delta(i, {place}), (i, 1, 2))")() == is_inside
