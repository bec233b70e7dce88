from handouts import document as model
from handouts.formats import engines
from handouts.formats.paper import slides
from tests.handouts.formats.paper.documents import EVERYTHING, chain, line, paragraph, sheet
from tests.handouts.formats.paper.pages import each_engine, texts


def solved(*lines):
    return sheet(paragraph("Question."), model.Aside("solution", (chain("x", *lines),)))


@each_engine
def test_steps_appear_in_turn(engine):
    document = solved(*(line(f"y + {n}", "because") for n in range(3)))
    _, *pages = texts(engines.slides_pdf(document, engine))
    assert [page.count("because") for page in pages] == [0, 1, 2, 3]
    assert all("Question." in page for page in pages)


@each_engine
def test_the_right_option_is_marked_last_and_marking_notes_are_left_out(engine):
    pages = texts(engines.slides_pdf(EVERYTHING, engine))
    assert ["correct" in page for page in pages if "maximum" in page] == [False, True]
    assert not any("Marking" in page for page in pages)


@each_engine
def test_the_planted_error_is_pointed_out_after_the_class_has_looked(engine):
    exercise = chain("x", line("y", "slip", status="refuted"), line("z", "last"), numbered=True)
    _, *pages = texts(engines.slides_pdf(sheet(exercise), engine))
    assert [("last" in page, "the error" in page) for page in pages] == [
        (True, False),
        (True, True),
    ]


def test_a_paragraph_higher_than_a_slide_is_cut_between_sentences():
    sentences = [f"This is sentence number {n} of a very long paragraph." for n in range(40)]
    source = slides.files(sheet(paragraph(" ".join(sentences))))["quiz-slides.tex"].decode()
    counts = [sum(map(frame.count, sentences)) for frame in source.split(r"\end{frame}")]
    assert sum(counts) == 40
    assert max(counts) < 30


def test_a_long_derivation_goes_on_from_its_last_line_and_loses_none():
    document = solved(*(line(f"y + {n}", f"reason{n}.") for n in range(100, 120)))
    source = slides.files(document)["quiz-slides.tex"].decode()
    assert r"{beamer}" in source
    assert all(source.count(f"reason{n}.") == 1 for n in range(100, 120))
    first, second, *_ = source.split(r"\end{frame}")[1:]
    last_shown = max(n for n in range(100, 120) if f"reason{n}." in first)
    assert f"{{y + {last_shown}}}" in second
    assert source.count(r"\boxed") == 1
