from pathlib import Path

import pytest

from derivations.engine.syntax.source import to_text
from handouts import LECTURE
from handouts.document import Conditions
from handouts.sheet import STARTER, read_sheet, realise
from tests.handouts.sheet.sheets import all_of, block, solution, variant_of, warnings_of, words

DRAW = block("draw", "a, b in 2..30")
COUNTS = block("draw", "TP, FP, FN, TN in 5..40")
DATA = block("data", "positives: 3", "negatives: 3")
MOVED = block("draw", "t in {0.3, 0.6}") + DATA.replace("3\n```", "3\nthreshold: t\n```")
PRODUCT = solution("a*b", "= @numbers", "= @exact")
PRECISION = solution("TP/(TP + FP)", "= @numbers")
OPTIONS = "\n\n- [x] {rounded}`TP/(TP + FP)`\n- [ ] {rounded}`TP/(TP + FN)`\n"
BOTH = "{value}`a` and {value}`b`.\n"
VECTOR = block("given", "w := (a, b)")


@pytest.mark.parametrize(
    ("text", "missing"),
    [
        (DRAW + "Multiply {value}`a` by $b$.\n" + PRODUCT, "`b`"),
        (DRAW + "Multiply {formula}`a*b`. <!-- {value}`a` -->\n" + PRODUCT, "`a` and `b`"),
        (DRAW + "They add up to {value}`a + b`.\n" + PRODUCT, "`a` and `b`"),
        (DRAW + "{value}`a`\n" + PRODUCT + "It is {value}`b`.", "`b`"),
        (DRAW + "Add one.\n### Solution\nIt is {value}`a + 1`.", "`a`"),
        (
            DRAW + block("given", "f(x) := a*x") + "{definition}`f`\n" + solution("f(2)", "@exact"),
            "`a`",
        ),
        (DRAW + "Find the slope.\n" + solution("Derivative(a*x, x)", "= a", "@numbers"), "`a`"),
        (DRAW + block("derive gaps", "a + b", "= @numbers", "= @exact"), "`a` and `b`"),
        (COUNTS + "What is the precision?" + OPTIONS, "`FP` and `TP`"),
        (COUNTS + "Which is the precision?" + OPTIONS + PRECISION, "`FP` and `TP`"),
        (COUNTS + block("table confusion blank"), "`FN` and `FP` and `TN` and `TP`"),
        (COUNTS + block("figure confusion_matrix") + PRECISION, "`FP` and `TP`"),
        (DATA + "At {value}`threshold`.\n" + PRECISION, "data"),
        (DATA + block("figure roc_staircase blank"), "data"),
        (MOVED + block("table scores") + solution("TP", "@exact"), "`t`"),
        (DATA + block("table confusion") + solution("AUC", "@exact"), "data"),
        (DATA + "It flags {value}`TP + FP`.\n" + solution("TP", "@exact"), "data"),
        (block("draw", "a in -90..90") + "{value}`a^2`\n" + solution("a", "@exact"), "`a`"),
        (block("draw", "a in 1..999") + solution("Max(a, 998)", "@exact"), "`a`"),
        (DRAW + "{rounded}`1 + a/1000, 1`\n" + solution("a", "@exact"), "`a`"),
    ],
)
def test_a_value_that_is_needed_and_not_shown(text, missing):
    [(line, message)] = warnings_of(f"## A\n{text}")
    assert line == 1
    assert f"cannot answer this: it depends on the drawn {missing}," in message


@pytest.mark.parametrize(
    "text",
    [
        f"## A\n{DRAW}{BOTH}{PRODUCT}",
        f"## Of {BOTH}{DRAW}{PRODUCT}",
        f"{DRAW}{BOTH}## A\n{PRODUCT}",
        f"{DRAW}## Data {{unnumbered}}\n{BOTH}## A\n{PRODUCT}",
        f"## A\n{DRAW}### Part\n{BOTH}### Part\n{PRODUCT}",
        f"## A\n{DRAW}{PRODUCT}### Part\n{BOTH}",
        f"## A\n{DRAW}### Hint\n{BOTH}{PRODUCT}",
        f"## A\n{DRAW}{{value}}`a + b` and {{rounded}}`a/7`\n{PRODUCT}",
        f"## A\n{DRAW}| x |\n|---|\n| {BOTH}{PRODUCT}",
        f"## A\n{DRAW}{VECTOR}{{definition}}`w`\n{PRODUCT}",
        f"## A\n{DRAW}{VECTOR}{{value}}`w`\n{PRODUCT}",
        f"## A\n{DRAW}{block('given show', 'w := (a, -b)')}{PRODUCT}",
        f"## A\n{DRAW}{block('figure softmax_bars', 'logits: a, b')}{PRODUCT}",
        f"## A\n{DRAW}{block('derive show', 'a + b', '= @numbers')}{PRODUCT}",
        f"## A\n{DRAW}{{value}}`a`\n{solution('a*b/b', '@exact')}",
        f"## A\n{DRAW}Expand.\n{solution('a*(b + 1)', '= a*b + a')}",
        f"## A\n{DRAW}{{value}}`a`\n{solution('a + 1', '@exact')}### Marking\n{{value}}`b`",
        f"## A\n{block('draw', 'a, b in 1..9', 'a + b = 10')}{{value}}`a`\n{PRODUCT}",
        f"## A\n{block('draw', 'a in 3..3', 'b in {2}')}Three twos?\n{PRODUCT}",
        f"## A\n{DRAW}Roots: {{value}}`(a + b, a*b)`\n### Solution\n{BOTH}",
        f"## A\n{DRAW}Which is even?\n\n- [x] {{value}}`2*a`\n- [ ] {{value}}`2*b + 1`\n",
        f"## A\n{DRAW}The larger is\n\n- [x] {{value}}`a + b`\n- [ ] {{value}}`a - b`\n"
        + solution("Max(a + b, a - b)", "@exact"),
        f"## A\n{COUNTS}{block('table confusion')}What is it?{OPTIONS}{PRECISION}",
        f"## A\n{COUNTS}{block('figure confusion_matrix', 'answers: true')}{PRECISION}",
        f"## A\n{DATA}{block('table confusion')}{PRECISION}",
        f"## A\n{DATA}{{value}}`TP` of {{value}}`TP + FP`\n{PRECISION}",
        f"## A\n{DATA}{{value}}`FN` of the three are missed.\n{solution('recall', '@exact')}",
        f"## A\n{DATA}{{rounded}}`AUC`\n{solution('2*AUC - 1', '@rounded')}",
        f"## A\n{DRAW}{{rounded}}`a/b`\n{solution('1 + a/b', '@rounded')}",
        f"## A\n{MOVED}{block('table scores')}{{value}}`threshold`\n{solution('TP', '@exact')}",
    ],
)
def test_a_question_that_gives_all_that_it_needs(text):
    assert warnings_of(text) == []


@pytest.mark.parametrize(
    "text",
    [f"{DRAW}## A\n{BOTH}## B\n{PRODUCT}", f"## A\n{DRAW}### Part\n{PRODUCT}### Part\n{BOTH}"],
)
def test_a_question_in_an_lms_has_only_its_own_context(text):
    [(_, message)] = warnings_of(text)
    assert "only another problem or a later part shows" in message


def test_a_part_does_not_show_the_value_that_another_draws_under_the_same_name():
    [(_, message)] = warnings_of(f"## A\n### Part\n{DRAW}{BOTH}### Part\n{DRAW}{PRODUCT}")
    assert "cannot answer" in message


def test_a_vector_of_drawn_values_is_defined_by_its_numbers():
    given = block("given show", "u := (a, -b)", "W := (u, (0, 2*a))", "m := a", "s := a + b")
    student = variant_of(
        f"## A\n{block('draw', 'a in {3}', 'b in {5}')}{given}{{definition}}`W`"
    ).student
    assert words(student.problems[0].blocks) == "W := ((3, -5), (0, 2*3))"
    lines = [to_text(line) for line in all_of(Conditions, student)[0].lines]
    assert (lines[0], *lines[2:]) == ("u := (3, -5)", "m := 3", "s := a + b")


@pytest.mark.parametrize(
    ("told", "asked", "start", "warning"),
    [
        ("Round to three decimals.", "", "2/3", None),
        ("Round to three decimals.", "", "4/7000", "so small"),
        ("Round to 3 d.p., or two significant digits.", "", "4/7000", None),
        ("Round to three decimals.", "Give two significant digits.", "4/7000", None),
        ("Round to three decimals.", "Give it to 2 decimal places.", "2/3", "the key has 3"),
        ("Round to two decimals.", "Give it to 3 decimal places.", "2/3", None),
        ("", "The scores were rounded to one decimal.", "2/3", None),
    ],
)
def test_the_rounding_that_is_asked_for_is_the_keys(told, asked, start, warning):
    found = warnings_of(f"{told}\n## A\n{asked}\n{solution(start, '@rounded')}")
    assert [warning in message for _, message in found] == ([True] if warning else [])


@pytest.mark.filterwarnings("error")  # a sheet's author is not told by Python as well
def test_a_doubtful_formula_is_warned_of_at_its_line():
    given = block("given", "i in 1..K", "z in reals(K)", "m := Max(z[i], i)")
    text = f"## A\n{given}{{formula}}`e^x`\n" + solution("Min(z[i], i)", "<= z[i]")
    assert [(line, message[:14]) for line, message in warnings_of(text)] == [
        (6, "`Max(z[i], i)`"),
        (13, "`Min(z[i], i)`"),
    ]


def test_the_sheets_that_we_ship_have_no_warning():
    examples = Path(__file__).parents[3] / "examples"
    for path in [*LECTURE.glob("*.md"), *examples.glob("*.md")]:
        assert realise(read_sheet(path), "0").warnings == ()
    assert warnings_of(STARTER) == []
