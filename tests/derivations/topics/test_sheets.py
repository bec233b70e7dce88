"""The lecture's sheets agree with the library, and their answers with other programs."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy import integrate, special, stats
from sklearn import metrics as reference

from derivations.topics import metrics, roc
from handouts import LECTURE
from handouts.formats import engines
from handouts.formats.lms.questions import pools
from handouts.pipeline.jobs import FIGURE_NAMES
from handouts.sheet import read_sheet, realise
from tests.derivations.topics.references import FORECAST, OF_THE_LECTURE, WEATHER
from tests.handouts.formats.paper.pages import each_engine, texts

SOURCES = {path.stem: path.read_text(encoding="utf-8") for path in sorted(LECTURE.glob("*.md"))}
WORKSHEETS = "".join(text for name, text in SOURCES.items() if name != "formula-sheet")

SPAM = np.repeat([[1, 0, 1, 0], [1, 1, 0, 0]], [40, 10, 20, 130], axis=1)  # labels, predictions
NUMERIC_ANSWERS = {
    "1-expectation-and-entropy": {
        "1(a)": stats.randint(1, 7).mean(),
        "5(b)": stats.entropy([1, 3], base=2),
    },
    "2-kl-and-cross-entropy": {
        "5(a)": stats.entropy(WEATHER, base=2),
        "5(b)": -np.dot(WEATHER, np.log2(FORECAST)),
        "5(c)": stats.entropy(WEATHER, FORECAST, base=2),
    },
    "3-binary-cross-entropy": {
        "4(a)": special.expit(np.dot([1, -1], [3, 2]) - 2),
        "4(b)": -special.log_expit(np.dot([1, -1], [3, 2]) - 2),
        "6(b)": 1 / stats.logistic.pdf(-5),
    },
    "4-softmax": {"5(b)": -special.log_softmax([2, 1, 0])[1]},
    "5-metrics-and-roc": {
        "1(b)": reference.accuracy_score(*SPAM),
        "1(c)": reference.precision_score(*SPAM),
        "1(d)": reference.recall_score(*SPAM),
        "1(e)": reference.recall_score(*SPAM, pos_label=0),
        "2(c)": reference.f1_score(*np.repeat([[1, 0, 1], [1, 1, 0]], [12, 3, 5], axis=1)),
        "5(b)": reference.roc_auc_score(roc.HAND_LABELS, roc.HAND_SCORES),
        "7(b)": integrate.quad(lambda x: x**0.1, 0, 1)[0],
        "7(c)": integrate.quad(lambda x: x**0.2, 0, 1)[0],
    },
}


@cache
def copies(name):
    variant = realise(read_sheet(LECTURE / f"{name}.md"), "seed")
    return variant.student, variant.solutions


@pytest.mark.parametrize("name", NUMERIC_ANSWERS)
def test_exactly_the_parts_that_ask_for_one_number_are_graded_by_it(name):
    exported = pools([copies(name)], most_decimals=4)  # as for Canvas, which grades the fewest
    questions = [question for pool in exported for question in pool.variants[0]]
    graded = {each.name.split()[0]: each.numeric for each in questions if each.numeric}
    assert graded.keys() == NUMERIC_ANSWERS[name].keys()
    for part, expected in NUMERIC_ANSWERS[name].items():
        assert abs(float(graded[part].value) - expected) <= graded[part].tolerance, part


@each_engine
@pytest.mark.parametrize("paper", ["letter", "a4"])
def test_the_formula_sheet_has_at_most_two_pages(engine, paper):
    for copy in copies("formula-sheet"):
        settings = replace(copy.settings, paper=paper, course="COMP 1234", term="Fall 2030")
        document = replace(copy, settings=settings)
        assert len(texts(engines.pdf(document, engine))) <= 2


def test_every_derivation_and_figure_is_on_a_worksheet():
    unused = {name for name in OF_THE_LECTURE if not re.search(rf"[=`]{name}\b", WORKSHEETS)}
    assert unused == {"kl_term_by_term"}  # the form that `arrays` computes
    assert set(re.findall(r"```figure (\w+)", WORKSHEETS)) == set(FIGURE_NAMES)


def test_what_a_sheet_restates_is_what_the_library_says():
    curves = (roc.NESTED_CURVES | roc.CROSSING_CURVES).values()
    restated = [f"labels: {roc.HAND_LABELS}", f"scores: {roc.HAND_SCORES}"]
    for text in (*restated, *(f"`TPR = {curve}`" for curve in curves)):
        assert text in SOURCES["5-metrics-and-roc"]
    for metric in metrics.FORMULAS.keys() - {"F1"}:
        assert f"`{metrics.FORMULAS[metric]}`" in SOURCES["formula-sheet"]


@pytest.mark.parametrize("name", SOURCES)
def test_every_sheet_credits_the_lecture(name):
    introduction = SOURCES[name].partition("\n## ")[0]
    assert "Charlotte Curtis" in introduction and "COMP 4630, Winter 2025" in introduction
