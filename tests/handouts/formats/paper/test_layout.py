from dataclasses import replace

import pytest

from derivations.engine.printing import LATEX, TYPST
from handouts import document as model
from handouts.formats import engines
from handouts.formats._notation import Dialect
from handouts.formats.paper import languages
from handouts.formats.paper.mathematics import mathematics
from tests.handouts.formats.paper.documents import (
    EVERYTHING,
    OVERSIZED,
    chain,
    formula,
    line,
    paragraph,
    picture,
    prose,
    sheet,
)
from tests.handouts.formats.paper.pages import each_engine, overflows, texts


@each_engine
def test_a_key_shows_its_points_labels_and_marks(engine):
    first, second = texts(engines.pdf(EVERYTHING, engine))
    for words in (
        "COMP 1234",
        "Student One",
        "Total: 7.5 points",
        "[1 point]",
        "beyond the lecture",
        "product rule [tested, not proved]",
        "[assumed]",
        "[the error]",
    ):
        assert words in first
    assert "Name:" not in first
    assert "Quiz 2: entropy · Solutions" in second
    assert "correct" in first + second


@each_engine
def test_a_paper_has_name_lines_and_its_variant(engine):
    paper = replace(sheet(paragraph("Go."), name_lines=True), recipient=model.Recipient("7"))
    [page] = texts(engines.pdf(paper, engine))
    assert all(words in page for words in ("Name:", "ID:", "Variant 7"))


@each_engine
@pytest.mark.parametrize("slides", [False, True], ids=["sheet", "slides"])
def test_nothing_overflows(engine, slides):
    assert overflows(OVERSIZED, engine, slides) == []


@each_engine
def test_an_overflow_would_be_seen(engine, tmp_path):
    name, wide = {
        "latex": (
            "latex/sheet.tex.j2",
            r"\documentclass{article}\begin{document}\rule{20cm}{1cm}\end{document}",
        ),
        "typst": ("typst/sheet.typ.j2", '#set document(title: "a")\n#line(length: 20cm)'),
    }[engine]
    (tmp_path / name).parent.mkdir()
    (tmp_path / name).write_text(wide)
    assert "ink in the right margin of page 1" in overflows(sheet(templates=tmp_path), engine)


@each_engine
def test_a_heading_stays_with_its_question_and_the_room_to_answer(engine):
    problems = []
    for filler in range(150, 215, 5):
        question = paragraph(f"Question{filler}."), model.Space(15), paragraph(f"End{filler}.")
        part = model.Problem("a", (), question)
        problems += [
            model.Problem("1", prose("Filler"), (model.Space(filler),), new_page=True),
            model.Problem("2", prose(f"Heading{filler}"), (), (part,)),
        ]
    pages = texts(engines.pdf(replace(sheet(), problems=tuple(problems)), engine))
    with_heading = [page for page in pages if "Heading" in page]
    assert all("Question" in page for page in with_heading)
    assert {"Filler" in page for page in with_heading} == {True, False}


@each_engine
def test_what_cannot_stay_together_on_any_page_is_parted(engine):
    question = paragraph("Sketch."), picture(100, 1500), model.Space(230), model.Space(230)
    assert overflows(sheet(*question), engine) == []


@each_engine
def test_a_caption_stays_with_its_figure_and_last_words_with_their_derivation(engine):
    figure = replace(picture(100, 50), caption=prose("Caption."))
    solution = chain("x", line("y", "Reason.")), paragraph("Closing.")
    problems = tuple(
        model.Problem("1", (), (model.Space(filler), *blocks), new_page=True)
        for filler in range(180, 225, 3)
        for blocks in ((paragraph("Figure."), figure), solution)
    )
    pages = texts(engines.pdf(replace(sheet(), problems=problems), engine))
    assert sum("Caption." in page or "Closing." in page for page in pages) == len(problems)
    for page in pages:
        assert ("Figure." in page, "Reason." in page) == ("Caption." in page, "Closing." in page)


def test_the_end_of_an_inequality_is_not_boxed_as_if_it_were_the_value():
    assert chain("x", line("y"), line("0", relation="~=")).has_box
    assert not chain("x", line("y", relation=">="), line("0")).has_box


def test_a_derivation_that_starts_with_a_partial_derivative_keeps_its_sign():
    def signs(start):
        document = sheet(chain(start, line("Derivative(log(p), p)")))
        return languages.files(document)["quiz.tex"].count(rb"\partial")

    assert (signs("Derivative(L, p)"), signs("Derivative(f(p), p)")) == (4, 0)


def test_only_a_table_to_fill_in_has_lines_to_write_on():
    def blanks(*cells):
        table = model.Table((), (tuple(map(prose, "ab")), cells), ("left",) * 2)
        return languages.files(sheet(table))["quiz.tex"].count(rb"& \blankcell")

    assert (blanks(prose("c"), ()), blanks((), prose("c"))) == (1, 0)


def test_a_section_that_asks_nothing_has_no_solution_label():
    section = model.Problem("", prose("Results"), (model.Aside("solution", (paragraph("All."),)),))
    source = languages.files(replace(sheet(), problems=(section,)))["quiz.tex"]
    assert (b"All." in source, b"Solution." in source) == (True, False)


def test_a_long_formula_breaks_before_its_outermost_signs_in_both_languages():
    term = "(alpha + beta + gamma)*(x - y - z)"
    maths = mathematics(formula(f"{term} - {term} + {term}"), Dialect())
    for table in (LATEX, TYPST):
        assert [line[0] for line in maths.lines(table, 16)][1:] == ["-", "+"]


def test_equal_formulas_keep_their_own_brackets():
    printed = [
        mathematics(formula(text), Dialect()).inline(LATEX) for text in ("(a + b) + c", "a + b + c")
    ]
    assert printed == ["(a + b) + c", "a + b + c"]


def test_a_fraction_too_wide_to_read_takes_a_slash():
    maths = mathematics(formula(f"({' + '.join(['x'] * 40)})/n"), Dialect())
    lines = maths.lines(LATEX, 30)
    assert len(lines) == 3
    assert lines[0].startswith("(x + x")
    assert lines[-1].endswith("x)/n")


@each_engine
@pytest.mark.parametrize("is_part", [False, True], ids=["problem", "part"])
def test_a_solution_breaks_between_its_steps_and_leaves_none_alone(engine, is_part):
    steps = (line(f"x/{n} + {n}00", f"Reason{n}.") for n in range(1, 7))
    solution = model.Aside(
        "solution", (paragraph("So."), chain("x", *steps), paragraph("Closing."))
    )
    blocks = paragraph("Question."), solution
    asked = model.Problem("2", prose("Heading"), blocks)
    if is_part:
        asked = replace(asked, blocks=(), parts=(model.Problem("a", (), blocks),))
    problems = []
    for filler in range(110, 200, 5):
        problems += [
            model.Problem("1", prose("Filler"), (model.Space(filler),), new_page=True),
            asked,
        ]
    key = replace(sheet(), problems=tuple(problems), has_solutions=True)
    steps_at_the_foot = set()
    for page in texts(engines.pdf(key, engine)):
        reasons = [n for n in range(1, 7) if f"Reason{n}." in page]
        assert reasons == [n for n in range(1, 7) if f"{n}00" in page]
        assert ("Heading" in page) == ("Question." in page) == (1 in reasons)
        assert ("Closing." in page) == (6 in reasons)
        if "Filler" in page:
            steps_at_the_foot.add(len(reasons))
    assert steps_at_the_foot == {0, 2, 3, 4, 6}


def page_ends(*formulas, has_solutions=True):
    document = replace(sheet(chain("x", *map(line, formulas))), has_solutions=has_solutions)
    return languages.files(document)["quiz.tex"].count(rb"} \mayendpage")


def test_a_page_may_end_beside_one_step_if_it_is_tall():
    tall = "[[1, 2], [3, 4], [5, 6]]"
    assert (page_ends(*"123"), page_ends(tall, tall), page_ends(tall, "1")) == (0, 1, 0)


def test_the_steps_that_students_fill_in_stay_on_one_page():
    assert page_ends("", "", "", "", "1", has_solutions=False) == 0


@each_engine
def test_a_figure_in_a_key_takes_only_the_words_that_lead_to_it_to_a_new_page(engine):
    def page_of(words):
        blocks = model.Space(170), paragraph("Words " * 30, words), picture(100, 250)
        pages = texts(engines.pdf(replace(sheet(*blocks), has_solutions=True), engine))
        return [number for number, page in enumerate(pages, 1) if "Words" in page], len(pages)

    assert (page_of("in all."), page_of("as here:")) == (([1], 2), ([2], 2))
