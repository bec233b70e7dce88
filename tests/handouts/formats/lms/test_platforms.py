import re
from dataclasses import replace
from decimal import Decimal
from html import unescape
from io import BytesIO
from zipfile import ZipFile

import pytest

from derivations.engine.syntax.parser import parse
from handouts.document import Chain, Line, Paragraph, Problem, Tex
from handouts.errors import InputError
from handouts.formats.lms import canvas, moodle
from tests.handouts.formats.lms.platforms import (
    as_read,
    overwrite_in_canvas,
    read_canvas,
    read_moodle,
)
from tests.handouts.formats.paper.documents import paragraph, table
from tests.handouts.formats.web.samples import (
    AWKWARD,
    SETTINGS,
    choice,
    derivation,
    everything,
    numeric,
    picture,
    variant,
    with_parts,
)


def to_moodle(*variants):
    return read_moodle(moodle(variants)["quiz-moodle.xml"])


def to_canvas(*variants):
    return read_canvas(canvas(variants)["quiz-canvas.zip"])


on_both = pytest.mark.parametrize("export", [to_moodle, to_canvas])


def only(pools):
    [[item]] = pools.values()
    return item


@on_both
@pytest.mark.parametrize("value", ["0.811", "-12.500", "0", "1200000"])
def test_a_number_is_right_within_its_tolerance(export, value):
    item = only(export(variant(numeric("1", value))))
    errors = ["0", "0.001", "-0.001", "0.0011", "-0.0011", "1"]
    assert [item.grade(Decimal(value) + Decimal(error)) for error in errors] == [1, 1, 1, 0, 0, 0]
    assert (item.kind, item.points) == ("numerical", 2)


@on_both
def test_a_question_says_what_to_enter_but_not_that_it_is_whole_or_small(export):
    answers = [("0.500", "0.0005"), ("1", "0"), ("0.0057", "0.00005")]
    [text] = {
        only(export(variant(numeric("1", value, tolerance=tolerance, decimals=3)))).text
        for value, tolerance in answers
    }
    assert r"Enter \(\text{precision}\) as a number" in text
    assert "to 3 decimal places. If that leaves fewer than 2 significant digits, give 2." in text


@on_both
def test_choices_are_graded(export):
    one, several = (only(export(variant(choice("1", *right)))) for right in ([1], [0, 2, 3]))
    assert [one.grade({index}) for index in range(4)] == [0, 1, 0, 0]
    assert [several.grade(ticked) for ticked in ({0, 2, 3}, {1}, {0, 1, 2, 3})] == [1, 0, 0]


@on_both
def test_the_solution_is_feedback_and_no_part_of_the_question(export):
    items = [item for pool in export(everything()).values() for item in pool]
    for item in items:
        assert not any(secret in as_read(item.text) for secret in ("SECRET", "MARKING", "correct"))
        assert "secret.png" not in item.text
        assert "MARKING" not in item.feedback
        assert AWKWARD in as_read(item.text)
    essay = items[0]
    assert (essay.kind, essay.points) == ("essay", Decimal("2.5"))
    assert "Use the chain rule." in essay.text
    assert all(word in essay.feedback for word in ("SECRET", "not proved", "assumed", r"\boxed"))
    assert "secret.png" in items[1].feedback


@on_both
def test_an_exercise_keeps_its_gaps(export):
    step = Line("=", parse("12345"))
    gaps, filled = (Chain(parse("x"), (line,)) for line in (replace(step, formula=None), step))
    student, key = variant(numeric("1", "0.5"))
    student, key = (
        replace(
            sheet, problems=tuple(replace(p, blocks=(chain, *p.blocks)) for p in sheet.problems)
        )
        for sheet, chain in ((student, gaps), (key, filled))
    )
    item = only(export((student, key)))
    assert item.kind == "essay"
    assert "12345" in item.feedback
    assert "12345" not in item.text


@pytest.mark.parametrize(
    ("text", "graded_as", "kind"),
    [
        (
            "It flags 50, of which 40 are spam, and 10 are not. Find its precision.",
            None,
            "numerical",
        ),
        ("What is the loss for this label and this logit?", None, "numerical"),
        ("Show that they sum to 1.", None, "essay"),
        ("Find the loss in nats and in bits.", None, "essay"),
        ("Find the divergence. Is it a distance?", None, "essay"),
        ("Derive the loss.", "number", "numerical"),
        ("Find the loss.", "essay", "essay"),
    ],
)
def test_only_a_question_that_asks_for_one_number_is_graded_on_it(text, graded_as, kind):
    problem = replace(numeric("1", "1", text=text), graded_as=graded_as)
    assert only(to_moodle(variant(problem))).kind == kind


def test_parts_without_points_share_their_problems():
    parts = (replace(numeric(label, "1"), points=None) for label in "abc")
    problem = Problem("1", (), (), tuple(parts), Decimal(10))
    points = [item.points for [item] in to_canvas(variant(problem)).values()]
    assert points == [Decimal("3.33"), Decimal("3.33"), Decimal("3.34")]


@on_both
def test_each_problem_has_a_pool_of_its_distinct_variants(export):
    values = ["0.25", "0.75", "0.25"]
    drawn, fixed = export(
        *(variant(numeric("1", value, text=f"Given {value}."), derivation("2")) for value in values)
    ).values()
    assert (len(drawn), len(fixed)) == (2, 1)
    for item, value, other in zip(drawn, values, values[1:], strict=False):
        assert f"Given {value}." in item.text
        assert (item.grade(value), item.grade(other)) == (1, 0)


@on_both
def test_a_part_that_stands_alone_has_all_that_came_before(export):
    problem = with_parts("1", numeric("a", "0.5", text="Now halve it."), derivation("b"))
    section = Problem("", (), (paragraph("The data."),))
    [first], [second] = export(variant(section, problem)).values()
    assert all(each in second.text for each in ("The data.", "shown.png", "Now halve it."))
    assert (first.kind, second.kind) == ("numerical", "essay")
    assert "Differentiate" not in first.text


@on_both
def test_latex_is_escaped_checked_and_its_macros_expanded(export):
    def ask(latex):
        settings = replace(SETTINGS, preamble=r"\newcommand{\R}{\mathbb{S}}")
        introduction = (Paragraph((Tex(latex),)), paragraph("\x0b"))
        return export(variant(derivation("1"), introduction=introduction, settings=settings))

    assert r"\(a&lt;\boldsymbol b \in \mathbb{S}\)" in only(ask(r"a<\bm b \in \R")).text
    with pytest.raises(InputError, match="href"):
        ask(r"\href{javascript:alert(1)}{x}")


@pytest.mark.parametrize("writer", [moodle, canvas])
def test_a_sheet_that_asks_nothing_gives_no_file(writer):
    assert writer([variant(Problem("", (), (paragraph("Formulas."),)))]) == {}


def test_moodle_keeps_parts_together_as_gaps():
    [essay], [cloze] = to_moodle(everything()).values()
    responses = [["0.811", {1}], ["0.811", {0}], ["0.9", {1}], ["0.9", {2}]]
    assert [cloze.grade(response) * cloze.points for response in responses] == [3, 2, 1, 0]
    assert "MARKING note" in essay.marking


def test_moodle_splits_parts_whose_points_are_not_whole():
    problem = with_parts("1", numeric("a", "1", points="0.5"), choice("b", 0))
    paths = to_moodle(variant(problem, title="A/B <1>"))
    assert [re.sub("edition [0-9a-f]{6}", "edition", path) for path in paths] == [
        "top/A∕B <1> (edition)/1(a) Spam ∕ ham",
        "top/A∕B <1> (edition)/1(b) Spam ∕ ham",
    ]


@pytest.mark.parametrize(
    "block",
    [
        paragraph("The set {0, 1}."),
        paragraph("A lone { brace."),
        paragraph(Tex(r"x \\{y} \left\{ z \right.")),
        picture("set", alt=r"The set {0, 1 and \(x\)"),
    ],
)
def test_moodles_mathjax_filter_finds_no_tag_between_braces(block):
    text = only(to_moodle(variant(numeric("1", "1"), introduction=(block,)))).text
    assert "{" in unescape(text.partition("Find it.")[0])


def test_moodles_boxes_do_not_show_how_long_the_answer_is():
    parts = map(numeric, "abc", ["1", "-1234.567", "0.000000080"])
    assert len(set(only(to_moodle(variant(with_parts("1", *parts)))).box_sizes)) == 1


def test_moodle_keeps_a_corrected_import_apart_from_the_first():
    bank = {}
    for value in ("0.25", "0.75"):
        quiz = moodle([variant(numeric("1", value), title="Long " * 60)])
        read_moodle(quiz["quiz-moodle.xml"], bank)
    assert [[item.grade("0.75") for item in pool] for pool in bank.values()] == [[0], [1]]


def test_canvas_overwrites_a_quiz_only_if_no_old_variant_would_stay():
    course = {}

    def imported(*values):
        variants = [variant(numeric("1", value)) for value in values]
        items = overwrite_in_canvas(course, canvas(variants)["quiz-canvas.zip"])
        return [item.grade(value) for item, value in zip(items, values, strict=True)], len(course)

    assert imported("1", "2") == ([1, 1], 1)
    assert imported("3", "4") == ([1, 1], 1)
    assert imported("5") == ([1], 2)


def test_a_question_too_long_for_canvas_is_refused_by_name():
    def with_rows(count):
        return variant(numeric("1", "1"), introduction=(table(*[("10", "20")] * count),))

    assert len(only(to_canvas(with_rows(180))).text) > 14_000
    with pytest.raises(InputError, match=r"`1 Precision` of quiz.*limit is 16,000"):
        canvas([with_rows(220)])


@pytest.mark.parametrize(
    ("export", "value", "decimals", "factor", "entry"),
    [
        (to_canvas, "0.1234", 4, "", "0.1234"),
        (to_canvas, "0.12345", 5, "1,000", "123.45"),
        (to_canvas, "-0.00057", 3, "1,000", "-0.57"),
        (to_canvas, "0.0001", 4, "1,000", "0.1"),
        (to_canvas, "0.000000080", 3, "1,000,000", "0.080"),
        (to_canvas, "0.123456789012", 12, r"\(10^{9}\)", "123456789.012"),
        (to_moodle, "0.000000080", 3, "", "0.00000008"),
        (to_moodle, "0.0000000000000000025", 3, r"\(10^{9}\)", "0.0000000025"),
    ],
)
def test_an_answer_is_asked_for_in_units_that_its_box_can_take(
    export, value, decimals, factor, entry
):
    half = Decimal(5).scaleb(Decimal(value).as_tuple().exponent - 1)
    item = only(export(variant(numeric("1", value, tolerance=half, decimals=decimals))))
    assert "".join(re.findall("multiplied by (.*) as a number", item.text)) == factor
    entry = Decimal(entry)
    neighbour = entry + Decimal(1).scaleb(entry.as_tuple().exponent)
    assert [item.grade(each) for each in (entry, neighbour, 0)] == [1, 0, 0]


def test_canvas_keeps_every_digit_of_a_large_whole_number():
    item = only(to_canvas(variant(numeric("1", str(3**70), tolerance="0"))))
    assert (item.grade(3**70), item.grade(3**70 + 1)) == (1, 0)


def test_the_zip_holds_no_time():
    with ZipFile(BytesIO(canvas([everything()])["quiz-canvas.zip"])) as archive:
        assert {entry.date_time for entry in archive.infolist()} == {(1980, 1, 1, 0, 0, 0)}
