"""The course's sheets build, serve as a bank, and give the answers that other programs give."""

import csv
import io
import re
from functools import cache
from itertools import count

import numpy as np
import pytest
from scipy import optimize, special, stats
from sklearn.linear_model import Ridge

import handouts
from derivations.topics import LIBRARY
from handouts.built_in import built_in_sheets
from handouts.course import COURSE
from handouts.formats.lms.questions import pools
from handouts.sheet import read_sheet, realise
from tests.derivations.topics.references import OF_THE_LECTURE
from tests.handouts.formats.paper.pages import ink_in_margins
from tests.handouts.pipeline.commands import run

SHEETS = sorted(path.stem for path in COURSE.glob("*.md"))
KEYS = np.array([[1, 1, 0, 0], [0, 0, 1, 1], [1, -1, 1, -1]])


def slope(loss, at, entry):
    step = np.zeros(np.shape(at))
    step[entry] = 1e-6
    return (loss(at + step) - loss(at - step)) / 2e-6


def network_loss(W, v):
    return (np.dot(v, special.expit(W @ np.array([1, 2]))) - 1) ** 2 / 2


def shrunk_error(c, m, v):
    return stats.norm(c * m - m, c * v**0.5).moment(2)


def two_states(p, pay):
    moves = 0.8 * np.array([[p, 1 - p], [0.5, 0.5]])
    return sum(np.linalg.matrix_power(moves, k) @ [pay, 0] for k in range(99))


ANSWERS = {
    "attention": {
        "1a": lambda q, v: special.softmax(KEYS @ q / 2),
        "1b": lambda q, v: special.softmax(KEYS @ q / 2) @ v,
        "2c": lambda d: special.softmax([d**0.5, 0])[0],
    },
    "backpropagation": {
        "1a": lambda W, v: np.dot(v, special.expit(W @ np.array([1, 2]))),
        "1b": lambda W, v: slope(lambda v: network_loss(W, v), v, 0),
        "1c": lambda W, v: slope(lambda W: network_loss(W, v), W, (0, 1)),
        "3c": lambda w, m: next(k for k in count() if (w / 4) ** k < 10.0**-m),
        "4c": lambda n: (n * stats.norm.expect(lambda z: max(z, 0) ** 2)) ** -0.5,
    },
    "convolution-and-recurrence": {
        "1c": lambda n, k, s, p: len(range(0, n + 2 * p - k + 1, s)),
        "2a": lambda n, k, c, f: np.zeros((f, c, k, k)).size + f,
        "2b": lambda n, k, c, f: (n * n * c) * (n * n * f) + n * n * f,
        "3b": lambda u, g: slope(lambda w: np.correlate(u, w) @ g, np.zeros(2), 1),
        "5b": lambda w, m: np.prod([w] * m),
    },
    "linear-regression": {
        "2b": lambda a, b, c: np.polyfit([0, 1, a], [1, b, c], 1)[::-1],
        "3c": lambda p, q, penalty: (
            Ridge(penalty, fit_intercept=False).fit([[1], [p]], [1, q]).coef_[0]
        ),
    },
    "probability-and-likelihood": {
        "1b": lambda ill, hit, alarm: 1 / (1 + (1 - ill) / ill * alarm / hit),
        "2b": lambda h, t: np.divide(*stats.binom.pmf(h, h + t, [h / (h + t), 0.5])),
        "5b": lambda m, v: optimize.fminbound(shrunk_error, 0.01, 2, (m, v)),
    },
    "reinforcement-learning": {
        "2b": lambda r, gamma, V, alpha: (1 - alpha) * V + alpha * np.polyval(r[::-1], gamma),
        "3b": two_states,
    },
}

GRADED_BY_NUMBER = {
    "attention": {"1b", "2b", "2c"},
    "backpropagation": {"1b", "1c", "3c", "4c"},
    "convolution-and-recurrence": {"1c", "2a", "2b", "3b", "5b"},
    "linear-regression": {"3c"},
    "probability-and-likelihood": {"1b", "2b", "5b"},
    "reinforcement-learning": {"2b"},
}


@cache
def built(name):
    return handouts.build(
        COURSE / f"{name}.md", variants=3, engine="none", format="latex", strict=True
    )


def value(text):
    return np.array(eval(text.lstrip("'"), {}))


@pytest.mark.parametrize("name", SHEETS)
def test_the_answers_to_drawn_questions(name):
    assert built(name) and built(name).notices == []
    table = built(name).solutions[f"{name}-marking.csv"].decode("utf-8-sig")
    rows = [row for row in csv.DictReader(io.StringIO(table)) if row["question"] in ANSWERS[name]]
    assert len(rows) == 3 * len(ANSWERS[name])
    for row in rows:
        drawn = (value(each.partition(" = ")[2])[()] for each in row["drawn"].split("; "))
        expected = ANSWERS[name][row["question"]](*drawn)
        assert value(row["answer"]) == pytest.approx(expected, abs=6e-4), row


@pytest.mark.parametrize("name", SHEETS)
def test_an_lms_grades_no_proof_by_its_last_number(name):
    paper = realise(read_sheet(COURSE / f"{name}.md"), "0")
    exported = pools([(paper.student, paper.solutions)], most_decimals=4)
    questions = [question for pool in exported for question in pool.variants[0]]
    graded = {re.sub(r"[()]", "", each.name.split()[0]) for each in questions if each.numeric}
    assert graded == GRADED_BY_NUMBER[name]
    assert 4 <= len(paper.student.problems) <= 6


def test_every_derivation_is_on_a_sheet():
    text = "".join(path.read_text(encoding="utf-8") for path in COURSE.glob("*.md"))
    assert {*re.findall(r"derive from=(\w+)", text)} == LIBRARY.keys() - {*OF_THE_LECTURE}


def test_one_flag_builds_it_and_the_lecture_stays_as_it_was(tmp_path):
    result = run(tmp_path, "--course", "--engine", "typst", "--strict")
    assert result.status == 0 and "Built 12 sheets" in result.out, result.err
    for path in tmp_path.glob("out/s*/*.pdf"):
        assert ink_in_margins(path) == [], path
    alone = run(tmp_path, "--engine", "typst", "--prune")
    assert "6 sheets" in alone.out and "up to date" in alone.out
    assert (tmp_path / "out/students/attention.pdf").exists()


def test_the_flag_and_named_sheets_exclude_each_other():
    with pytest.raises(handouts.InputError, match="built-in"):
        handouts.check({"quiz.md": "## One"}, course=True)


def test_its_problems_are_listed_and_can_be_taken(tmp_path):
    ids = [x.id for path in built_in_sheets(course=True) for x in read_sheet(path).problems]
    listed = run(tmp_path, "list").out
    assert len({*ids}) == len(ids) and "why-scores-are-scaled" in listed and "bayes_rule" in listed
    quiz = {"quiz.md": "## {from=a-positive-test}\n\n## {from=the-bellman-equation}\n"}
    result = handouts.build(quiz, engine="none", format="latex", strict=True)
    assert b"total probability" in result.solutions["quiz.tex"]
    assert b"total probability" not in result.students["quiz.tex"]
