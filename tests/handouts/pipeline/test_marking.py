"""The keys of a whole class, and the mistakes that an author expects."""

import csv
import io
import math
import re
from decimal import Decimal
from html import unescape
from xml.etree.ElementTree import fromstring

import pytest
from pypdf import PdfReader

import handouts
from handouts.document import Recipient
from handouts.pipeline import marking_key
from handouts.sheet import read_sheet, realise
from tests.handouts.formats.lms.platforms import GAP, read_canvas, read_moodle
from tests.handouts.pipeline.commands import CHECKOUT, members, page_texts
from tests.handouts.sheet.sheets import block, faults_of, solution, variant_of, words

SENTENCE = "That is the *recall*: $\\frac{a}{b}$, #1 & ~more."
MISTAKES = block("mistakes", f"a / (a + c)  # {SENTENCE}", "1/(a - a)  # Never.")
ASKED = "Of {value}`a`, {value}`b` and {value}`c`, find the precision.\n"
WORKED = solution("n", "= a + b", "= @exact") + block("derive", "a/n", "= @values", "~= @rounded")
DRAWN = block("draw", "a in 10..99", "b, c in 1..3", "n := a + b")
QUIZ = f"## Precision {{points=2}}\n{DRAWN}{ASKED}{WORKED}{MISTAKES}"
FINAL = CHECKOUT / "examples" / "final.md"


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def drawn_in(row):
    return {name: eval(value) for name, value in (x.split(" = ") for x in row["drawn"].split("; "))}


@pytest.mark.parametrize("engine", ["typst", "latex"], indirect=True)
def test_the_key_by_question_has_each_students_values_results_and_points(tmp_path, engine):
    (tmp_path / "class.csv").write_text("Name,ID\n=Ann_#1,1\nBo & Co,2\nCy,3\n")
    text = QUIZ + "\n## Essay {points=1}\n\nWhy?\n"
    built = handouts.build({"q.md": text}, students=tmp_path / "class.csv", engine=engine)
    rows = rows_of(built.solutions["q-marking.csv"])
    assert [(row["question"], row["id"]) for row in rows] == [(q, n) for q in "12" for n in "123"]
    assert rows[0]["name"] == "'=Ann_#1"
    printed = " ".join(page_texts(built.solutions["q-marking.pdf"]))
    for row in rows[:3]:
        a, b, c = drawn_in(row).values()
        assert f"Of {a}, {b} and {c}" in " ".join(page_texts(built.papers[f"{row['paper']}.pdf"]))
        assert (row["points"], row["results"]) == ("2", f"n = {a + b}")
        assert float(row["answer"]) == pytest.approx(a / (a + b), abs=5.1e-4)
        assert float(row["mistake 1"][:5]) == pytest.approx(a / (a + c), abs=5.1e-4)
        assert ("right" in row["mistake 1"], row["mistake 2"]) == (b == c, "undefined")
        assert f"{a} {b} {c} {a + b} {row['answer']}" in printed
    assert "Bo & Co" in printed and "(2 points)" in printed
    keys = [page for row in rows[:3] for page in page_texts(built.solutions[f"{row['paper']}.pdf"])]
    assert page_texts(built.solutions["q-all.pdf"]) == keys
    assert len(PdfReader(io.BytesIO(built.solutions["q-all.pdf"]), strict=True).pages) == len(keys)
    assert [*rows_of(built.solutions["q-answers.csv"])[0]] == ["paper", "name", "id", "1"]
    assert not [name for name in built.papers if "marking" in name]


def test_a_large_class_is_set_in_parts_that_lose_no_row(monkeypatch):
    monkeypatch.setattr(marking_key, "_ROWS_AT_A_TIME", 3)
    built = handouts.build({"q.md": QUIZ}, variants=7, engine="typst", format="pdf")
    printed = "\n".join(page_texts(built.solutions["q-marking.pdf"]))
    assert re.findall(r"(?m)^(\d) \d\d \d \d", printed) == [*"1234567"]


def test_the_cells_of_a_blank_table_are_results():
    data = block("data", "labels: (1, 1, 0)", "scores: (0.9, 0.2, 0.1)")
    text = (
        f"## A\n{data}" + block("table confusion blank") + block("table values blank", "of: recall")
    )
    [row] = rows_of(
        handouts.build({"q.md": text}, variants=1, format="latex").solutions["q-marking.csv"]
    )
    assert row["results"] == "TP = 1; FP = 0; FN = 1; TN = 1; recall = 1/2"


def test_naming_a_mistake_changes_no_paper():
    for paper in range(1, 9):
        named, plain = (variant_of(text, paper) for text in (QUIZ, QUIZ.replace(MISTAKES, "")))
        assert named.student == plain.student
        assert "That is the recall" in words(named.solutions)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"## A\n{DRAWN}{MISTAKES}", "Students would see this list of mistakes"),
        ("## A\n\n### Marking\n" + block("mistakes", "1 + 1"), "a formula and a sentence"),
        (QUIZ.replace("1/(a - a)", "q"), "`q` has no value"),
    ],
)
def test_a_mistake_out_of_place_is_refused(text, message):
    assert message in faults_of(text)[0][1]


def exported(text):
    files = handouts.build({"q.md": text}, format="moodle,canvas", variants=8).solutions
    return files["q-moodle.xml"], files["q-canvas.zip"]


def test_moodle_gives_the_sentence_for_the_wrong_value_and_canvas_never_has_that_value():
    quiz, archive = exported(QUIZ)
    [items] = read_moodle(quiz).values()
    questions = fromstring(quiz).findall("question[@type='numerical']")
    for item, question in zip(items, questions, strict=True):
        a, b, c = map(int, re.findall(r"\\\((\d+)\\\)", item.text))
        right, *wrong = question.findall("answer")
        assert (right.get("fraction"), len(wrong)) == ("100", b != c)
        for answer in wrong:
            assert float(answer.findtext("text")) == pytest.approx(a / (a + c), abs=5.1e-4)
            assert item.grade(answer.findtext("text")) == 0
            assert "<em>recall</em>" in answer.findtext("feedback/text")
    assert members(archive) == members(exported(QUIZ.replace(MISTAKES, ""))[1])


def test_a_gap_holds_its_feedback_whole():
    part = f"\n### Part\n\n{ASKED}{WORKED}{MISTAKES}"
    [[item, *_]] = read_moodle(
        exported(f"## A\n{DRAWN}{part}{part}".replace("n := ", "b != c\nn := "))[0]
    ).values()
    _, wrong, _ = GAP.findall(item.text)[0][2].split("~")
    value, feedback = re.fullmatch(r"%0%([\d.]+):0.0005#(.*)", wrong).groups()
    shown = unescape(unescape(feedback).replace("\\}", "}").replace("\\#", "#"))
    assert re.sub("<.*?>", "", shown) == "That is the recall: \\(\\frac{a}{b}\\), #1 & ~more."
    assert item.grade([value, value]) == 0


def test_a_wrong_option_gets_the_sentence_of_its_mistake():
    options = "\n- [x] {rounded}`a/n`\n- [ ] {rounded}`a / (a + c)`\n- [ ] None\n"
    quiz, _ = exported(f"## A {{shuffle}}\n{DRAWN}{ASKED}{options}{WORKED}{MISTAKES}")
    for question in fromstring(quiz).findall("question[@type='multichoice']"):
        [answer] = question.findall("answer[feedback]")
        assert answer.get("fraction") == "0" and "None" not in answer.findtext("text")


def test_a_scaled_answer_has_its_mistakes_scaled_too():
    text = (
        "## A\n\nFind it.\n"
        + solution("1/10^14", "~= @rounded")
        + block("mistakes", "2/10^14  # No.")
    )
    right, wrong = (
        Decimal(x.text) for x in fromstring(exported(text)[0]).findall(".//answer/text")
    )
    assert wrong == 2 * right > Decimal("1e-12")


def test_papers_that_share_work_are_those_that_each_would_be_alone():
    shared = read_sheet(FINAL)
    for number in range(1, 7):
        sheets = shared, read_sheet(FINAL)
        together, alone = (realise(sheet, "s", Recipient(str(number))) for sheet in sheets)
        assert together == alone


def test_the_final_exam_is_proved_and_its_network_has_the_keys_answers():
    built = handouts.build(
        FINAL, variants=3, strict=True, engine="typst", format="pdf,moodle,canvas"
    )
    assert built and built.notices == []
    for groups in (
        read_moodle(built.solutions["final-moodle.xml"]),
        read_canvas(built.solutions["final-canvas.zip"]),
    ):
        assert sum(items[0].points for items in groups.values()) == 28
    rows = [row for row in rows_of(built.solutions["final-marking.csv"]) if row["question"] == "3b"]
    assert len(rows) == 3
    for row in rows:
        weights, v = drawn_in(row).values()

        def loss(nudge, weights=weights, v=v):
            z = [weights[0][0] + 2 * (weights[0][1] + nudge), weights[1][0] + 2 * weights[1][1]]
            return math.log1p(
                math.exp(-sum(a / (1 + math.exp(-b)) for a, b in zip(v, z, strict=True)))
            )

        assert float(row["answer"]) == pytest.approx((loss(1e-6) - loss(-1e-6)) / 2e-6, abs=5.1e-4)
