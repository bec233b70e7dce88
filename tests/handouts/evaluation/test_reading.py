import numpy as np
import pytest

from handouts.errors import InputError
from handouts.evaluation.cases import read_cases, read_scores


@pytest.mark.parametrize(
    "text",
    [
        "label,score / 1,0.9 / 0,0.25 / 1,0.5 / 0,0",
        "1,0.9 / 0,0.25 / 1,0.5 / 0,0",
        "1 0.9 / 0 0.25 / 1 0.5 / 0 0",
        "  0.9   1  /  0.25  0 / NA 1 /   0.5   1 /     0   0",
        "# y p / 1.0e+00 9.0e-01 / 0.0e+00 2.5e-01 / 1.0e+00 5.0e-01 / 0.0e+00 0.0e+00",
        '"y" "p" / "a" "spam" 0.9 / "b" "not spam" 0.25 / "c" "spam" 0.5 / "d" "not spam" 0',
        "p,y / .9,+1 / 2.5E-1,-1 / 0.50,1.0 / 0,−1",
        "y;p / Yes;0,9 / NO;0,25 / yes;0,5 / No;0",
        "sick\tp / TRUE\t90% / False\t25 % / true\t50% / FALSE\t0%",
        ",y_true,p / 7,1,0.9 / 3,0,0.25 / 9,1,0.5 / 4,0,0",
        "n,kind,p / 1,spam,0.9 / 2,not spam,0.25 / 3,Spam,0.5 / 4,not spam,0",
        "case_id,y,predicted,p / 17,1,1,0.9 / 4,0,0,0.25 / 8,1,1,0.5 / 2,0,0,0",
        "Klasse;p / WAHR;0,9 / FALSCH;0,25 / WAHR;#NV / WAHR;0,5 / FALSCH;0",
        "\u200by,p / yes\u200b,0.9 / no,0.25 / yes,0.5 / no,0",
        "y,p0,p1 / 1,0.1,0.9 / 0,0.75,0.25 / 1,0.5,0.5 / 0,1,0",
        "y,p,note / 1,0.9,fine / 0,0.25 / 1,NA,late / 1,0.5, / 0,0, / ,?,gone",
    ],
)
def test_files_as_people_save_them(saved, text):
    file = read_scores(saved(text))
    assert file.labels.tolist() == [True, False, True, False]
    assert [scores.tolist() for scores in file.models.values()] == [[0.9, 0.25, 0.5, 0]]


def test_models_are_compared_on_the_same_rows(saved):
    file = read_scores(saved("y,a,b / 1,0.9,0.8 / 0,,0.1 / 0,0.2,nan / 0,0.3,0.4"))
    assert {name: list(scores) for name, scores in file.models.items()} == {
        "a": [0.9, 0.3],
        "b": [0.8, 0.4],
    }
    assert file.source.skipped.tolist() == [3, 4]


def test_columns_go_by_name_in_any_case_or_by_number(saved):
    path = saved("Kind,P,P,Logit / b,0.9,0.7,2 / m,0.1,0.2,-2")
    file = read_scores(path, "kind", ["3", "logit"], "M")
    assert (list(file.models), file.positive) == (["column 3", "Logit"], "m")
    assert file.labels.tolist() == [False, True]


def test_predicted_words_score_one_or_zero(saved):
    file = read_scores(saved("actual,predicted / yes,Yes / no,yes / no,no"))
    assert file.models["predicted"].tolist() == [1, 1, 0]


def test_whole_scores_that_look_like_labels_keep_their_values(saved):
    file = read_scores(saved("y,s / 1,1 / -1,-1 / -1,1"), scores=["s"])
    assert file.models["s"].tolist() == [1, -1, 1]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("y,p / cat,0.9 / dog,0.1", {}, "Pass --positive"),
        ("y,p / 1,0.9 / 2,0.1", {}, "Pass --positive"),
        ("y,p / cat,0.9 / dog,0.1", {"positive": "cow"}, 'No label is "cow"'),
        ("a,b,p / 1,0,0.9 / 0,1,0.1 / 1,1,0.3", {}, '"a" and "b". Pass --label'),
        ("y,logit,p / 1,2.2,0.9 / 0,-2.2,0.1", {}, '"logit" and "p". Pass --score'),
        ("y,neg,pos / 1,0.1,0.9 / 0,0.8,0.2", {}, "Pass --score"),
        ("y,age,predicted / 1,34,1 / 0,51,0", {}, "Pass --score"),
        ("y,height,prob / 1,0.3,0.9 / 0,0.6,0.2", {}, 'as in --score "prob"'),
        ("y,p_0 / 1,0.1 / 0,0.8", {}, 'probability of "0".*--positive "0"'),
        ("y,P(yes) / yes,0.9 / no,0.2", {"positive": "no"}, '--positive "yes"'),
        ("y,predicted,p / 1,1,0.9 / 0,0,0.8 / 0,1,0.6", {}, 'confidence.*--score "predicted"'),
        (
            "y,guess,p / a,a,.9 / b,b,.4 / c,c,.6 / b,a,.5 / c,c,.7 / a,a,.8",
            {"positive": "a"},
            "confidence",
        ),
        ("y,p / spam,0.9", {"positive": "spma"}, 'No label is "spma"'),
        ("y,a,b,c / a,.7,.2,.1 / b,.3,.5,.2 / cc,.1,.1,.8", {}, 'Row 4.*"cc" is not one of'),
        ("y,p / 1,0.9", {"scores": ["q"]}, 'no column "q"'),
        ("y,p,p / 1,0.9,0.8", {"scores": ["p"]}, "--score 2 or 3"),
        ("y,p / 1,0.9", {"label": "p", "scores": ["p"]}, "both"),
        ("y,p / 1,0.9 / 0,0.2x / 1,0.3", {}, 'Row 3, column "p": "0.2x"'),
        ("y,p / 1,0.9 / 0,1e999 / 1,0.3", {}, "Row 3"),
        ("y,p / 1,0.9 / 0,inf / 1,0.3", {}, "Row 3"),
        ("y,p / 1,0.9 / 0,1_0 / 1,0.3", {}, "Row 3"),
        ("y,p / 1,0.9 / ,0.2", {}, "Row 3.*label is missing"),
        ("y,p / yes,.9 / no,.2 / yse,.3 / no,.1 / yes,.7", {}, 'Row 4.*"yse"'),
        ("y,p / yes,.9 / no,.2 / yse,.3 / no,.1 / yes,.7", {"positive": "yes"}, 'Row 4.*"yse"'),
        ("y;p / 1;1,234 / 0;2,500", {}, "could be 1.234 or 1234"),
        ("y;p / 1;1.234 / 0;2,5", {}, "Use one decimal mark"),
        ("y,p / 1,NA / 0,NA", {"scores": ["p"]}, "No row has a score"),
        ("0,1 / 1,0.9 / 0,0.2", {}, "Row 1 could be"),
        ("y,p", {}, "no rows"),
        ("y a b / 1 0.9 0.8 / 0     0.1 / 0 0.2 0.3", {}, "Spaces split row 3 into 2 cells"),
        ("true label score / 1 0.9 / 0 0.2", {}, "put quotes round"),
        ("p / 0.9 / 0.1", {}, "only one column"),
        ("y,p / a,.1 / b,.2 / c,.3 / a,.1 / b,.2 / c,.3", {}, "a column for each"),
    ],
)
def test_it_stops_rather_than_guess(saved, text, options, message):
    with pytest.raises(InputError, match=message):
        read_scores(saved(text), **options)


@pytest.mark.parametrize(
    ("header", "scores"),
    [
        ("p_dog,p_cat,p_eel", []),
        ("Dog,Cat,Eel", []),
        ("P(dog),P(cat),P(eel)", []),
        ("u,v,w", "vuw"),
    ],
)
def test_a_column_for_each_class(saved, header, scores):
    path = saved(f"y,{header} / cat,.2,.7,.1 / dog,.5,.3,.2 / eel,.1,.1,.8")
    file = read_cases(path, None, list(scores), None)
    assert (file.classes, file.labels.tolist()) == (("cat", "dog", "eel"), [0, 1, 2])
    assert file.predictions[0].tolist() == [0.7, 0.2, 0.1]


def test_a_class_may_have_a_column_and_no_case(saved):
    file = read_cases(saved("y,p0,p1,p2 / 0,.7,.2,.1 / 2,.1,.3,.6"), None, [], None)
    assert (file.classes, file.labels.tolist()) == (("0", "1", "2"), [0, 2])


def test_one_class_against_the_rest(saved):
    file = read_scores(saved("y,a,b,c / a,.7,.2,.1 / b,.3,.5,.2 / c,.1,.1,.8"), positive="b")
    assert (file.labels.tolist(), file.models["b"].tolist()) == ([0, 1, 0], [0.2, 0.5, 0.1])


def test_named_columns_go_in_order_where_their_headings_are_not_the_classes(saved):
    path = saved("y,0,1,2 / 1,.7,.2,.1 / 2,.3,.5,.2 / 3,.1,.1,.8")
    file = read_cases(path, None, ["0", "1", "2"], None)
    assert file.predictions[np.arange(3), file.labels].tolist() == [0.7, 0.5, 0.8]


def test_a_predicted_class_is_never_taken_for_a_score(saved):
    path = saved("y,predicted / 0,0 / 0,3 / 1,1 / 1,0 / 2,2 / 2,2")
    assert read_scores(path, positive="0").models["predicted"].tolist() == [1, 0, 0, 1, 0, 0]


def test_a_footnote_is_no_class(saved):
    file = read_cases(saved("y,predicted / a,a / b,c / c,c / by us"), None, [], None)
    assert (file.classes, file.source.skipped.tolist()) == (("a", "b", "c"), [5])


def test_a_rare_class_may_be_the_positive_one(saved):
    file = read_scores(saved("y,p / 0,.1 / 0,.2 / 1,.3 / 1,.1 / 2,.9"), positive="2")
    assert file.labels.tolist() == [0, 0, 0, 0, 1]


def test_the_positive_class_may_have_no_case(saved):
    file = read_scores(saved("y,p / benign,.1 / benign,.7"), positive="malignant")
    assert (file.positive, file.labels.tolist()) == ("malignant", [False, False])


def test_wekas_distribution(saved):
    header = "=== Predictions on test data === /  / inst#,actual,predicted,error,distribution,"
    path = saved(
        f"{header} / 1,1:no,2:yes,+,0.4,*0.6 / 2,2:yes,2:yes,,0.1,*0.9 / 3,1:no,1:no,,*1,0"
    )
    file = read_scores(path, scores=["6"], positive="2:yes")
    assert file.labels.tolist() == [False, True, False]
    assert file.models["column 6"].tolist() == [0.6, 0.9, 0]


def test_a_changed_file_is_read_again(saved):
    assert read_scores(saved("y,p / 1,0.9")).models["p"][0] == 0.9
    assert read_scores(saved("y,p / 1,0.8")).models["p"][0] == 0.8


def test_a_late_class_and_a_late_fault_are_found(saved):
    rows = [f"{int(k > 55_000)},0.{k}" for k in range(60_000)]
    assert read_scores(saved("\n".join(["y,p", *rows]))).labels.sum() == 4_999
    with pytest.raises(InputError, match="Row 60002"):
        read_scores(saved("\n".join(["y,p", *rows, "1,x"])))
