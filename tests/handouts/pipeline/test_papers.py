import csv
import re
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

import pytest

from handouts.errors import InputError
from handouts.pipeline.request import class_papers
from tests.handouts.pipeline.commands import contents, edit, names, page_texts

TYPST = ("--engine", "typst", "--format", "pdf")


def answers():
    with open("out/solutions/quiz-answers.csv", encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def papers_of(tmp_path, text):
    (tmp_path / "class.csv").write_text(text, encoding="utf-8")
    return class_papers(tmp_path / "class.csv", say=print)


def test_each_paper_has_its_key_its_row_of_answers_and_its_place_in_the_print_file(handouts):
    assert handouts("quiz.md", "--variants", 4, *TYPST).status == 0
    rows = answers()
    assert [row["paper"] for row in rows] == ["quiz-001", "quiz-002", "quiz-003", "quiz-004"]
    assert len({row["1"] for row in rows}) > 1
    for row, printed in zip(rows, page_texts("out/papers/quiz-all.pdf"), strict=True):
        assert page_texts(f"out/papers/{row['paper']}.pdf") == [printed]
        flagged, spam = re.search(r"flags\s(\d+)\smessages, and\s(\d+)", printed).groups()
        right = str((Decimal(spam) / Decimal(flagged)).quantize(Decimal("0.001"), ROUND_HALF_UP))
        assert row["1"] == right
        assert right in page_texts(f"out/solutions/{row['paper']}.pdf")[0]


def test_longer_papers_each_start_on_a_new_leaf(handouts):
    with open("quiz.md", "a") as file:
        file.write("\n## Second {new-page}\n\nWhy?\n\n## Third {new-page}\n\nHow?\n")
    handouts("quiz.md", "--variants", 2, *TYPST)
    assert [bool(text) for text in page_texts("out/papers/quiz-all.pdf")] == [1, 1, 1, 0] * 2


def test_an_exam_leaves_the_folder_that_is_published(build):
    build("quiz.md")
    build("quiz.md", "--variants", 2)
    assert not Path("out/students").exists()
    assert names("out/papers") == ["quiz-001.tex", "quiz-002.tex"]


def test_the_seed_decides_the_numbers(build):
    drawn = []
    for seed in ("a", "b", "a"):
        build("quiz.md", "--variants", 3, "--seed", seed)
        drawn.append(answers())
    assert drawn[0] == drawn[2] != drawn[1]


def test_a_step_that_fails_on_one_paper_names_it(handouts):
    edit("quiz.md", "~= @rounded", "< 0.8")
    result = handouts("quiz.md", "--variants", 30, "--format", "latex")
    assert result.status == 1
    assert len(re.findall(r"\(paper quiz-0\d\d\)", result.err)) == 1


def test_adding_a_student_changes_no_other_paper(handouts):
    Path("class.csv").write_text("name,id\nStudent B,002\nStudent C,003\n")
    handouts("quiz.md", "--students", "class.csv", *TYPST)
    before = contents("out/papers")
    del before["quiz-all.pdf"]
    Path("class.csv").write_text("name,id\nStudent A,001\nStudent C,003\nStudent B,002\n")
    handouts("quiz.md", "--students", "class.csv", *TYPST)
    assert len(before) == 4
    assert before.items() < contents("out/papers").items()


def test_answers_hold_listed_choices_and_the_line_of_a_planted_error(build):
    Path("exam.md").write_text(
        "## A\n\n1. Odd?\n   - [x] yes\n   - [ ] no\n2. Even?\n   - [ ] yes\n   - [x] no\n\n"
        "## B\n\n```derive mistake=2\n2*(x + 1)\n= (x + 1) + (x + 1)\n= 2*x + 2\n```\n"
    )
    build("exam.md", "--variants", 1)
    assert Path("out/solutions/exam-answers.csv").read_text("utf-8").endswith(",A; B,line 2\n")


def test_answers_hold_letters_and_parts_and_keep_names_as_text(build):
    with open("quiz.md", "a") as file:
        file.write(
            "\n## Two parts\n\n### Part\n\nWhich?\n\n- [ ] One\n- [x] Two\n\n### Part\n\nAdd.\n\n"
            "### Solution\n\n```derive\n1 - 3\n= -2\n```\n"
        )
    Path("class.csv").write_text("name,id\n=1+1,007\n@Student,-8x\n")
    build("quiz.md", "--students", "class.csv")
    assert [[row[key] for key in ("name", "id", "2a", "2b")] for row in answers()] == [
        ["'=1+1", "007", "B", "-2"],
        ["'@Student", "'-8x", "B", "-2"],
    ]


@pytest.mark.parametrize(
    "text",
    [
        "name,id\nStudent A,007\nStudent B,008\n",
        "\ufeffStudent ID;Full Name\r\n007; Student  A\r\n\r\n008;Student B\r\n",
        "First name,Last name,ID number,Email address\nStudent,A,007,a@x\nStudent,B,008,b@x\n",
        "Student,ID,SIS User ID\n  Points Possible,,\nStudent A,1,007\nStudent B,2,008\n",
        "007,Student A\n008,Student B\n",
    ],
)
def test_class_lists_as_people_save_them(tmp_path, text):
    papers = papers_of(tmp_path, text)
    assert [(p.recipient.name, p.recipient.student_id, p.ending) for p in papers] == [
        ("Student A", "007", "-student-a_007"),
        ("Student B", "008", "-student-b_008"),
    ]


def test_an_id_saved_with_a_decimal_point_gets_the_same_paper(tmp_path):
    assert papers_of(tmp_path, "name,id\nA,17.0\n") == papers_of(tmp_path, "name,id\nA,17\n")


def test_a_list_with_no_heading_keeps_its_first_student(tmp_path):
    papers = papers_of(tmp_path, "Student A\nStudent B\n")
    assert [paper.recipient.name for paper in papers] == ["Student A", "Student B"]


def test_odd_names_get_safe_and_distinct_file_names(tmp_path):
    odd = [
        "Étudiant",
        "Etudiant",
        "a b",
        "a-b",
        "a_b",
        "../a/b",
        "Студент",
        "学生",
        "all",
        "slides",
    ]
    odd += ["x" * 60 + "1", "x" * 60 + "2", "a b slides", "CON"]
    endings = [paper.ending for paper in papers_of(tmp_path, "\n".join(["name", *odd]))]
    assert len({*endings, "-all", "-slides", "-a-b-slides"}) == len(odd) + 3
    assert all(re.fullmatch(r"[-a-z0-9_]{2,60}", ending) for ending in endings)


def test_namesakes_are_told_apart_by_their_ids(tmp_path):
    first, second = papers_of(tmp_path, "name,id\nStudent A,1\nStudent A,2\n")
    assert first.ending != second.ending


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name\nStudent A\nstudent a\n", "class.csv:3: `student a` is in row 2 too"),
        ("name,id\nStudent A,1\nStudent B,1\n", "class.csv:3: `1` is in row 2 too"),
        ("name,id,room\nStudent A,1,x\n,,y\n", "class.csv:3: This row has neither"),
        ("name,id\nStudent A,1.23457E+11\n", "class.csv:2: A spreadsheet has rounded"),
        ("name,id\n", "lists 0 students"),
        ("colour,animal\nred,fox\n", "Head them `name` and `id`"),
    ],
)
def test_a_class_list_that_is_unclear_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        papers_of(tmp_path, text)
