"""Options and words that follow the draw."""

import re
from fractions import Fraction

import pytest

from handouts.document import Choices, Items, Option, Styled
from tests.handouts.sheet.sheets import (
    all_of,
    block,
    faults_of,
    solution,
    statuses,
    variant_of,
    warnings_of,
    words,
)

TWO = "## A {shuffle}\n" + block("draw", "a, b in 1..3") + "A has {value}`a`, B has {value}`b`.\n\n"


def drawn(variant):
    return map(int, re.search(r"A has (\d), B has (\d)", words(variant.student)).groups())


def ticked(variant):
    return [words(each) for each in all_of(Option, variant.solutions) if each.correct]


def test_each_paper_has_the_tick_of_its_own_values_and_a_tie_is_drawn_again():
    seen = set()
    for paper in range(1, 41):
        variant = variant_of(TWO + "- [if a > b] Model A\n- [if b > a] Model B\n", paper)
        a, b = drawn(variant)
        assert a != b
        assert ticked(variant) == ["Model A" if a > b else "Model B"]
        assert not any(each.correct for each in all_of(Option, variant.student))
        assert ">" not in words(variant.student)
        assert variant.warnings == ()
        seen.add(a > b)
    assert seen == {True, False}


@pytest.mark.parametrize("own", ["", block("draw", "c in 1..9")])
def test_a_tie_of_the_introductions_values_draws_the_whole_paper_again(own):
    text = TWO.removeprefix("## A {shuffle}") + f"## A\n{own}\n- [if a > b] A\n- [if b > a] B\n"
    for paper in range(1, 16):
        variant = variant_of(text, paper)
        a, b = drawn(variant)
        assert a != b and ticked(variant) == ["A" if a > b else "B"]
    assert "No option is right" in faults_of(text.replace("1..3", "1..1"))[0][1]


@pytest.mark.parametrize(
    ("condition", "is_right"),
    [
        ("log(4) = 2*log(2)", True),
        ("log(4) > 2*log(2)", False),
        ("0.1 + 0.2 <= 0.3", True),
        ("w[1] < w[2] and not A[1, 2] = 0", True),
        ("w[w[1]] ≥ 2", False),
        ("A @ A != A", True),
        ("1 < det(A) < 3", False),
    ],
)
def test_a_condition_is_decided_exactly(condition, is_right):
    given = block("given", "w := (1, 2)", "A := [[1, 2], [0, 1]]")
    variant = variant_of(f"## A\n{given}\n- [if {condition}] one\n- [x] two\n")
    assert ("one" in ticked(variant)) is is_right


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("- [if a > 5] A\n- [ ] B", "No option is right for a = "),
        ("- [if 1/(a - a) > 0] A\n- [x] B", "is undefined"),
        ("- [if c > 0] A\n- [ ] B", "`c` has no value"),
        ("- [if a > ] A\n- [ ] B", ""),
        ("- [if a > b] A\n- B", "must be `- [ ] one paragraph`"),
        ("{if}`a; up; down`", "no condition"),
        ("It {if} `a > b; up; down`", "straight after the role"),
        ("{if}`a > b`", "Write a condition and then the words"),
    ],
)
def test_a_condition_that_cannot_give_a_key_is_refused(options, message):
    assert message in faults_of(TWO + options)[0][1]


def test_brackets_that_compare_nothing_stay_text():
    variant = variant_of("## A\n\n- [if needed] Use {numbers}.\n- [if x > 0](https://a.b) too\n")
    assert all_of(Items, variant.student) and not all_of(Choices, variant.student)


def test_words_follow_the_first_condition_that_holds():
    text = TWO + "It {if}`a > b; *rises*; a < b; falls; stays`{if}`a = 3; !`"
    for paper in range(1, 20):
        variant = variant_of(text, paper)
        a, b = drawn(variant)
        word = "rises" if a > b else "falls" if a < b else "stays"
        assert words(variant.student).endswith(f"It {word}" + "!" * (a == 3))
        assert bool(all_of(Styled, variant.student)) is (a > b)


@pytest.mark.parametrize(
    ("rest", "count"),
    [
        ("Which is better?\n\n- [x] Model A\n- [x] Model B\n- [ ] Neither", 1),
        ("What is the larger?\n\n- [x] {value}`a + 5`\n- [ ] {value}`b + 10`", 1),
        ("Which is odd?\n\n- [x] {value}`a`\n- [ ] {value}`b + 10`", 1),
        ("What is the sum?\n\n- [x] 4\n- [ ] 50", 1),
        ("Is it a number?\n\n- [always] Yes\n- [ ] No", 0),
        ("What is the sum?\n\n- [x] {value}`a + b`\n- [ ] 50", 0),
        ("Which is better?\n\n- [x] {if}`a > b; A; B`\n- [ ] {if}`a > b; B; A`", 0),
        ("Which?\n\n- [x] {value}`a`\n- [ ] 50\n" + solution("a", "= @numbers"), 0),
    ],
)
def test_a_fixed_tick_that_cannot_be_checked_is_told_once(rest, count):
    found = [message for _, message in warnings_of(TWO + rest, paper=1)]
    assert ["the same on every paper" in message for message in found] == [True] * count


def test_a_fixed_tick_is_no_worry_where_nothing_is_drawn():
    assert warnings_of("## A\n\n- [x] Yes\n- [ ] No\n") == []


def test_a_conditional_tick_need_not_be_the_last_derivations_value():
    options = "Which class?\n\n- [if a > b] 1\n- [if a < b] 2\n"
    variant = variant_of(TWO + options + solution("10*(a - b)", "= @numbers", "= @exact"))
    assert statuses(variant) == {"proved"}


def test_a_condition_on_a_hidden_value_is_warned_of_unless_words_give_it():
    drawn = "## A\n" + block("draw", "k in {1, 2}")
    options = "\n\n- [if k = 1] Sparse\n- [if k = 2] Smooth\n"
    assert "Students cannot answer" in warnings_of(drawn + "Which?" + options)[0][1]
    assert warnings_of(drawn + "With {if}`k = 1; lasso; ridge`?" + options) == []


def test_vectors_and_matrices_are_drawn_entry_by_entry_under_their_conditions():
    draw = block("draw", "u, w in vector(3, -2..2)", "A in matrix(2, 2, {0, 1/2})", "det(A) != 0")
    text = f"## A\n{draw}\n{{value}}`w`|{{value}}`A`|{{definition}}`u`"
    vectors = set()
    for paper in range(1, 15):
        w, matrix, u = words(variant_of(text, paper).student.problems[0].blocks).split("|")
        a, b, c, d = map(Fraction, re.findall(r"[\d/]+", matrix))
        assert a * d != b * c and {a, b, c, d} <= {0, Fraction(1, 2)}
        assert re.fullmatch(r"u := \((-?[012], ){2}-?[012]\)", u)
        vectors.add(w)
    assert len(vectors) > 10


def test_the_same_seed_draws_the_same_arrays():
    text = "## A\n" + block("draw", "w in vector(3, -9..9)") + "{value}`w`"
    by_hand = "## A\n" + block("draw", "w_1, w_2, w_3 in -9..9") + "{value}`(w_1, w_2, w_3)`"
    assert words(variant_of(text, 7).student) == words(variant_of(by_hand, 7).student)


def test_a_step_about_a_drawn_vector_must_hold_for_every_draw():
    drawn = "## A\n" + block("draw", "w in vector(2, 0..2)") + "{value}`w`"
    assert statuses(variant_of(drawn + solution("grad(w.T @ w, w)", "= 2*w"))) == {"proved"}
    assert statuses(variant_of(drawn + solution("w.T @ w", "= Sum(w)"))) == {"refuted"}


@pytest.mark.parametrize(
    "line",
    [
        "w in vector(n, 0..1)",
        "w in vector(10, 0..1)",
        "A in matrix(2, 0..1)",
        "w in vector(2, reals)",
    ],
)
def test_an_array_that_cannot_be_drawn_is_refused_at_its_line(line):
    assert [number for number, _ in faults_of("## A\n" + block("draw", line))] == [4]
