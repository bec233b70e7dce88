import pytest

from handouts.evaluation import evaluate
from handouts.evaluation.worksheet import as_sheet
from handouts.sheet import read_sheet, realise
from tests.handouts.sheet.sheets import words

ROWS = "1,.9,.6 / 0,.8,.2 / 1,.7,.3 / 1,.55,.9 / 0,.4,.7 / 1,.3,.8 / 0,.2,.1 / 0,.1,.4"
CLASSES = "y,a,b,c / a,.7,.2,.1 / b,.5,.3,.2 / c,.1,.1,.8 / b,.25,.5,.25"


def variant_of(path, **options):
    text = as_sheet(evaluate(path, **options))
    variant = realise(read_sheet(path.with_suffix(".md"), text=text), "1", None)
    assert {step.status for step in variant.checks} == {"proved"}
    return variant


def test_the_key_holds_the_files_metrics(saved):
    variant = variant_of(saved(f"y,a,b / {ROWS}"), scores=["a"], threshold=0.35)
    answers = [str(part.answer.value) for part in variant.solutions.problems[1].parts]
    assert answers == ["0.625", "0.600", "0.750", "0.500", "0.667"]
    moved = variant.solutions.problems[2].parts[0]
    assert str(moved.answer.value) == "0.500"  # two of the four positives score 0.7 or more


def test_an_average_precision_with_hundreds_of_digits(saved):
    rows = " / ".join(f"{int(k % 3 == 0)},{k / 900},{k * 7 % 900 / 900}" for k in range(900))
    assert "0.333" in repr(variant_of(saved(f"y,a,b / {rows}")).solutions)


@pytest.mark.parametrize(
    ("text", "said", "unsaid"),
    [
        ("y,p / 1,.9 / 0,.8 / 1,.7 / 0,.1", "is lower, so it does better", "does worse"),
        ("y,p / 1,.1 / 0,.8 / 1,.7 / 0,.6", "is higher, so it does worse", "does better"),
        ("y,p / 1,.5 / 0,.5", "about the same", "Moving"),
        (
            "y,p / 1,.4 / 0,.3 / 1,.2",
            "Precision was undefined before, and recall has risen",
            "Raising the threshold to",
        ),
        ("y,p / 1,.9 / 0,.8 / 1,.7 / 1,.6", "Precision has fallen", "Lowering"),
        ("y,a,b / 1,.9,.6 / 1,.2,.7", "A classifier gave scores", "the last problem"),
        ("y,predicted / 1,1 / 0,1 / 0,0", "A classifier judged 3 cases", "threshold"),
    ],
)
def test_the_sentences_follow_the_data(saved, text, said, unsaid):
    key = words(variant_of(saved(text)).solutions)
    assert said in key
    assert unsaid not in key


def test_only_the_key_says_which_classifier_is_better(saved):
    variant = variant_of(saved(f"y,a,b / {ROWS}"))
    for finding in ("“b” dominates “a”", "0.813"):
        assert finding in repr(variant.solutions)
        assert finding not in repr(variant.student)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("y,p / 0,.1 / 0,.2", {}),
        ("y,p / 1,.9", {}),
        ("y,p / 1,0 / 0,.2 / 1,.4 / 0,?", {}),
        ("1,.5 / 0,.5", {}),
        ("y,logit / 1,250 / 0,-3e-7 / 1,-4 / 0,-90", {"threshold": -1e-5}),
        ("actual,predicted / yes,yes / no,yes / no,no", {}),
        ("y,a,b,c,d,e,f,g / 1,.1,.2,.3,.4,.5,.6,.7 / 0,.2,.2,.2,.2,.2,.2,.2", {}),
        (CLASSES, {}),
        (CLASSES, {"positive": "b"}),
        (CLASSES + " / a,0,1,0", {}),
        ("actual,predicted / a,a / b,a / c,c / b,a", {}),
        ("actual,predicted / " + " / ".join(f"c{k},c{k // 2 * 2}" for k in range(32)), {}),
    ],
)
def test_awkward_files_give_a_proved_worksheet(saved, text, options):
    assert variant_of(saved(text), **options).solutions.problems


@pytest.mark.parametrize(
    "name", ["$a$ *b* _c_", "{x}`1` | <b>", "Solution", "it's 5\" -- a", "a\\b: #1 &amp;"]
)
def test_names_stay_text(saved, name):
    rows = " / ".join(name + row[1:] if row[0] == "1" else row for row in ROWS.split(" / "))
    variant = variant_of(saved(f"y,{name},b / {rows}", "a_b #1.csv"), positive=name)
    text = "".join(getattr(item, "text", "") for item in variant.student.introduction[0].content)
    assert text.count(f"“{name}”") == 2
    assert "a_b #1.csv" in text
