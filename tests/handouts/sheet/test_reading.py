import pickle
import re
from decimal import Decimal
from pathlib import Path

import pytest

from handouts import LECTURE
from handouts.document import Display, Items, Paragraph, Recipient, Space, Table, Tex
from handouts.errors import InputError
from handouts.settings import read_settings
from handouts.sheet import STARTER, read_sheet, realise
from tests.handouts.sheet.sheets import (
    PRECISION,
    all_of,
    block,
    faults_of,
    sheet_of,
    solution,
    statuses,
    variant_of,
    words,
)

ROOT = Path(__file__).parents[3]


@pytest.mark.parametrize("name", ["midterm.md", "focal-loss.md"])
def test_every_step_of_an_example_is_proved(name):
    sheet = pickle.loads(pickle.dumps(read_sheet(ROOT / "examples" / name)))
    for paper in "123":
        assert statuses(realise(sheet, "0", Recipient(paper))) == {"proved"}


def test_the_starter_and_the_manuals_examples_are_proved():
    manual = (ROOT / "docs" / "sheets.md").read_text(encoding="utf-8")
    examples = [STARTER, *re.findall(r"````markdown\n(.*?)````", manual, re.DOTALL)]
    assert len(examples) == manual.count("```markdown") + 1
    assert set().union(*(statuses(variant_of(text)) for text in examples)) == {"proved"}


def test_parts_points_labels_and_space():
    variant = variant_of(
        "---\nspace: 1in\n---\n# Quiz\n## Notes {unnumbered}\n\nx\n\n## One {beyond new-page}\n"
        "### Part {points=1.5}\n### Part: Hard {points=2, space=3cm}\n## Two\n"
    )
    notes, one, two = variant.student.problems
    assert variant.student.title == "Quiz"
    assert [each.label for each in (notes, one, *one.parts, two)] == ["", "1", "a", "b", "2"]
    assert (one.points, one.beyond_lecture, one.new_page) == (Decimal("3.5"), True, True)
    assert all_of(Space, variant.student) == [Space(25.4), Space(30), Space(25.4)]
    assert not all_of(Space, variant.solutions)


def test_a_part_is_graded_like_its_problem_unless_it_says_otherwise():
    text = "## A {grade=essay}\n### Part\n### Part {grade=number}\n"
    [problem] = variant_of(text).solutions.problems
    assert [part.graded_as for part in problem.parts] == ["essay", "number"]


def test_prose():
    text = "Pay $5 and $10 for <b>$x^2$</b> & 50%:\n$$y$$\nso.\n\n3. a\n4. b\n\n|h|\n|-:|\n|c|\n"
    price, display, after, items, table = variant_of(text).student.introduction
    assert words(price).strip() == "Pay $5 and $10 for <b></b> & 50%:"
    assert all_of(Tex, price) == [Tex("x^2")]
    assert display == Display(Tex("y"))
    assert (type(after), type(items), type(table)) == (Paragraph, Items, Table)
    assert (items.start, table.alignment) == (3, ("right",))


@pytest.mark.parametrize("text", ["$$ x = 1 $$", "$$\nx = 1\n$$", "```math\nx = 1\n```"])
def test_displayed_latex(text):
    assert variant_of(text).student.introduction == (Display(Tex("x = 1")),)


def test_escaped_markup_is_text():
    [problem] = variant_of("## \\{0, 1\\}{points=1}\n\n\\{value\\} \\<!-- &amp;").student.problems
    assert (words(problem), problem.points) == ("{0, 1}{value} <!-- &", 1)


def test_a_lecture_problem_comes_whole():
    lecture = [read_sheet(path) for path in sorted(LECTURE.glob("*.md"))]
    originals = [
        (section.id, problem)
        for sheet in lecture[:1]
        for section, problem in zip(
            sheet.problems, realise(sheet, "0").solutions.problems, strict=True
        )
        if problem.label
    ]
    text = "".join(f"## {{from={name}}}\n" for name, _ in originals)
    borrowed = variant_of(text).solutions.problems
    assert [(p.title, p.blocks, p.parts) for p in borrowed] == [
        (p.title, p.blocks, p.parts) for _, p in originals
    ]
    ids = [p.id for sheet in lecture for p in sheet.problems if not p.unnumbered]
    assert len(ids) == len(set(ids))


def test_a_lecture_problem_takes_the_points_of_its_new_heading():
    [problem] = variant_of("## {from=bernoulli-entropy points=37}").student.problems
    assert problem.points == 37
    assert {part.points for part in problem.parts} == {None}


def test_a_condition_can_be_printed_as_a_formula():
    assert words(variant_of("{formula}`y in {0, 1}`").student.introduction) == "y in {0, 1}"


@pytest.mark.parametrize(
    ("text", "line", "advice"),
    [
        ("---\ncoures: X\n---\n## A", 2, "Did you mean `course`?"),
        ("---\ntitel: X\n---\n## A", 2, "Did you mean `title`?"),
        ("---\npaper: A5\n---\n## A", 2, "`a4`"),
        ("---\ntitle: Quiz 2: ROC\n---\n## A", 2, "quotes"),
        ("---\ntitle: Quiz #2\n---\n## A", 2, "quotes"),
        ("---\nterm: a\nterm: b\n---\n## A", 3, "set twice"),
        ('---\nnotation: {b: "\\beta"}\n---\n## A', 2, "single quotes"),
        ("---\nterm: a\n## A", 1, "never closed"),
        ("---\nQuiz\n---\n## A", 2, "no setting"),
        ("---\ncourse: [a, b]\n---\n## A", 2, "one piece of text"),
        ("## A {decimals=13}", 1, "from 0 to 12"),
        ("## A {space=5}", 1, "not a length"),
        ("## A {space=24cm}", 1, "does not fit"),
        ("## A {shuffle=no}", 1, "takes no value"),
        ("## A {points=1 points=2}", 1, "set twice"),
        ("## A {from}", 1, "needs a name"),
        ("## A {from=entropy}\nAnd why?", 1, "comes whole"),
        ("## A\n#### B", 2, "Use `##` for a problem"),
        ("## A" + "\n### Part" * 27, 28, "at most 26 parts"),
        ("## A\n- [x] yes", 2, "from 2 to 26 options"),
        ("## A\n![](a.png)", 2, "Describe the image"),
        ("## A\n![A plot](a.png) of it", 2, "paragraph of its own"),
        ("## A\nSee ![a plot](a.png)", 2, "paragraph of its own"),
        ("## A" + block("figure sigmoid", "width: 5cm"), 3, "share of the line"),
        ("## A\n{claim}`1 + 1`", 2, "needs a relation"),
        ("## A\n{definition}`f`", 2, "Unknown name `f`"),
        ("## A\n### Hint" + block("draw", "n in 1..3"), 3, "belongs to the question"),
        ("## A" + block("table"), 2, "as in `table confusion`"),
        ("## A" + block("table confusion", "wide"), 3, "`key: value`"),
        ("## A" + block("data", "positives: 3"), 2, "one source"),
        ("## A" + block("data", "positives: 1", "negatives: 3"), 3, "from 2 to 38"),
        ("## A" + block("data", "positives: 30", "negatives: 30"), 2, "At most 40"),
        ("## A" + block("data", "labels: 1, 2", "scores: 1, 2"), 2, "1 for a positive"),
        ("## A" + block("data", "labels: 1, 0", "scores: 1, 2, 3"), 2, "2 labels but 3"),
        ("## A" + block("data", "positives: 3", "negatives: 3") * 2, 7, "here already"),
        ("## A" + block("derive show gaps=one", "1 + 1", "= 2"), 2, "List step numbers"),
        ("## A" + block("derive gaps mistake", "1 + 1", "= 2"), 2, "Use one of"),
        ("## A" + solution("1 + 1", "= 2", options="gaps"), 4, "not its solution"),
        ("## A" + solution("1 + 1"), 4, "a step a line"),
        ("## A" + solution("= 1 + 1", "= 2"), 5, "with no relation"),
        ("## A" + solution("1 + 1", "= 2*@exact"), 6, "stands alone"),
        ("## A" + solution("1 + 1", "= @exact(2)"), 6, "Remove `2`"),
        ("## A" + solution("p + 1", "= @numbers"), 6, "no numbers to put in"),
        ("", 1, "empty"),
        ("## A {point=2}", 1, "Did you mean `points`?"),
        ("## A {points=two}", 1, "`points=2`"),
        ("## A {points=3}\n### Part {points=1}", 1, "add up to 1, not 3"),
        ("## A {from=bernouli-entropy}", 1, "Did you mean `bernoulli-entropy`?"),
        ("## A {points=2", 1, "one pair of braces"),
        ("## A\n### Part (a)\n### Solution\n### Part (a)", 4, "would not be part (a)"),
        ("## A\n### Part: X\n### Solution\n### Part: X", 4, "such a part already"),
        ("|a|b|\n|-|-|\n|$|x|$|y|", 3, "more cells"),
        ("## A\n\n" + "- " * 500 + "x", 3, "at most 4 deep"),
        ("## A\n### Hnit", 2, "Did you mean `Hint`?"),
        ("### Solution", 1, "belongs to a problem"),
        ("## A\n\nOne\ntwo {vaule}`1`", 4, "Did you mean `value`?"),
        ("## A\n\n{value} `1`", 3, "backticks"),
        ("## A\n\nFind \\(x^2\\).", 3, "between `$` signs"),
        ("## A\n\n\\begin{align}\na &= b\n\\end{align}", 3, "between `$$` signs"),
        ("## A\n\nLet $ x = 1 $ be.", 3, "no space inside"),
        ("## A\n\nLet $n = {value}`2`$ be.", 3, "not computed between"),
        ("## A\n\n{value}`2p`", 3, "`2*p`"),
        ("## A\n\n{result}`f1_in_count`", 3, "Did you mean `f1_in_counts`?"),
        (PRECISION.replace("`TP`", "`TPP`"), 12, "Did you mean `TP`?"),
        (PRECISION.replace("{value}`TP`", "{formula}`precison`"), 12, "Did you mean `precision`?"),
        (PRECISION.replace("```draw", "```darw"), 3, "Did you mean `draw`?"),
        (PRECISION.replace("@numbers", "@number"), 19, "Did you mean `@numbers`?"),
        (PRECISION.replace("~= @", "= @"), 20, "`~= @rounded`"),
        (PRECISION.removesuffix("```\n"), 16, "never closed"),
        ("## A\n" + block("given", "f := 1", "f := 2"), 5, "already defined"),
        ("## A\n" + solution("x", "x + 0"), 7, "starts with its relation"),
        ("## A\n" + solution("x", "= @exact"), 6, "`x` has no value"),
        ("## A\n" + solution("x", "< x + 1", "> x - 1"), 8, "<"),
        ("## A\n" + block("derive gaps=4", "x", "= x + 0"), 3, "no step 4"),
        ("## A\n" + block("figure sigmod"), 3, "Did you mean `sigmoid`?"),
        ("## A\n" + block("figure softmax_bars", "logit: 1, 2"), 4, "Did you mean `logits`?"),
        ("## A\n" + block("figure softmax_bars", "temperature: -1"), 3, "`temperature`"),
        ("## A\n" + block("table roc"), 3, "Add a `data` block"),
        ("## A\n" + block("data", "file: gone.csv"), 3, "no file `gone.csv`"),
        ("## A\n\n- [ ] a\n- [ ] b", 3, "Tick one"),
    ],
)
def test_a_fault_names_its_line_and_a_fix(text, line, advice):
    [(place, message)] = faults_of(text)
    assert place == line
    assert advice in message


def test_all_faults_come_at_once():
    text = (
        "---\npapr: a4\n---\n## A {x}\n\n{value}`n` {value}`(`\n\n### Soltion\n\n## B\n"
        + solution("1 +", "= 2 2")
    )
    assert [line for line, _ in faults_of(text)] == [2, 4, 6, 6, 8, 15, 16]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_files_from_notepad(tmp_path, encoding):
    text = "---\ntitle: Café – “naïve”\n---\n" + PRECISION
    path = tmp_path / "my folder" / "quiz.md"
    path.parent.mkdir()
    path.write_text(text, encoding, newline="\r\n")
    (path.parent / "handouts.toml").write_text('term = "Été"\n', encoding, newline="\r\n")
    expected = variant_of(text.replace("title", "term: Été\ntitle"))
    assert realise(read_sheet(path), "0").solutions == expected.solutions


@pytest.mark.parametrize("sign", "é×±½µσ≥²王")
def test_a_lone_sign_in_utf_8_is_not_taken_for_another_encoding(tmp_path, sign):
    (tmp_path / "quiz.md").write_text(STARTER.replace("Quiz 1", f"A{sign}b"), "utf-8")
    assert read_sheet(tmp_path / "quiz.md").title == f"A{sign}b"


def test_front_matter_overrides_the_settings_file(tmp_path):
    (tmp_path / "handouts.toml").write_text(
        "course = 'A'\nterm = 2025\ndecimals = 1\nname_lines = true\n[notation]\nL = 'a'\nM = 'b'\n"
    )
    settings = sheet_of("---\ncourse: 007\nnotation: {M: c}\n---\n## A", tmp_path).settings
    assert (settings.course, settings.term, settings.decimals) == ("007", "2025", 1)
    assert (settings.name_lines, settings.notation) == (True, {"L": "a", "M": "c"})


@pytest.mark.parametrize(
    ("text", "lines"),
    [("\nfont_size = 9\nfont = 'x'\ntemplates = 'gone'", [2, 3, 4]), ("\ncourse = A B\n", [2])],
)
def test_faults_in_the_settings_file(tmp_path, text, lines):
    (tmp_path / "handouts.toml").write_text(text)
    with pytest.raises(InputError) as caught:
        read_settings(tmp_path)
    assert [fault.location.line for fault in caught.value.faults] == lines


@pytest.mark.parametrize("content", [None, b"PK\x03\x04\0\0\x81", b"x" * 1_000_001])
def test_a_missing_binary_or_huge_file_is_refused(tmp_path, content):
    if content:
        (tmp_path / "quiz.md").write_bytes(content)
    with pytest.raises(InputError, match=r"quiz\.md: "):
        read_sheet(tmp_path / "quiz.md")


@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        ("quiz.md", "## A\n\nCalculez la précision du modèle.\n", 3),
        ("handouts.toml", "course = 'La précision du modèle'\n", 1),
    ],
)
@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16"])
def test_an_encoding_is_named_if_it_is_a_guess(tmp_path, name, text, line, encoding):
    (tmp_path / "quiz.md").write_text("## A\n\nAdd.\n")
    (tmp_path / name).write_text(text, encoding=encoding)
    told = [str(warning).lower() for warning in read_sheet(tmp_path / "quiz.md").warnings]
    assert len(told) == (encoding == "cp1252")
    for warning in told:
        assert f"{name}:{line}: this file seems to be in windows-1252" in warning
        assert "`précision` and `modèle`" in warning
