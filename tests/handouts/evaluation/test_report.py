import json
import math

import pytest

from handouts.errors import InputError
from handouts.evaluation import evaluate
from handouts.evaluation.report import as_json, as_text

CLASSES = "y,a,b,c / a,.7,.2,.1 / b,.5,.3,.2 / c,.1,.1,.8 / b,.25,.5,.25"


def test_json_has_the_documented_shape(saved):
    found = json.loads(as_json(evaluate(saved("y,p / 0,.1 / 0,.4 / 1,.35 / 1,.8 / 1,?"))))
    loss = -(math.log(0.9) + math.log(0.6) + math.log(0.35) + math.log(0.8)) / 4
    counts = {"tp": 1, "fp": 0, "fn": 1, "tn": 2}
    rates = {"accuracy": 0.75, "precision": 1, "recall": 0.5, "specificity": 1, "f1": 2 / 3}
    areas = {"auc": 0.75, "average_precision": 5 / 6, "log_loss": pytest.approx(loss)}
    models = {"p": counts | rates | areas}
    assert found == {"rows": 4, "skipped": 1, "positive": "1", "threshold": 0.5, "models": models}


def test_undefined_and_infinite_values(saved):
    evaluation = evaluate(saved("y,p / 0,0.1 / 0,1 / 0,0.2"), threshold=2)
    model = json.loads(as_json(evaluation))["models"]["p"]
    assert [model[key] for key in ("precision", "recall", "f1", "auc")] == [None] * 4
    assert model["log_loss"] == "inf"
    assert "certain and wrong in row 3" in as_text(evaluation)
    assert "undefined" in as_text(evaluation)


def test_log_loss_is_only_for_probabilities(saved):
    evaluation = evaluate(saved("y,logit / 1,2.5 / 0,-1.5"))
    assert json.loads(as_json(evaluation))["models"]["logit"]["log_loss"] is None
    assert "--threshold" in as_text(evaluation)
    assert "row 2 has 2.5" in as_text(evaluation)


def test_predicted_words_have_no_log_loss(saved):
    found = json.loads(as_json(evaluate(saved("actual,predicted / yes,no / no,no"))))
    assert found["models"]["predicted"]["log_loss"] is None


def test_probabilities_rounded_to_two_decimals_have_a_cross_entropy(saved):
    rows = " / ".join(f"{k}" + ",0.13" * 8 for k in range(8))
    found = json.loads(as_json(evaluate(saved(f"y,p0,p1,p2,p3,p4,p5,p6,p7 / {rows}"))))
    assert found["cross_entropy"] == pytest.approx(-math.log(0.13))


def test_the_report_says_what_was_read(saved):
    report = as_text(evaluate(saved("Class,P,note / owner,.9,a / nonowner,.2,b / owner,NA,c")))
    for fact in ['labels     "Class"', 'scores     "P"', '1 case: "owner"', 'not used   "note"']:
        assert fact in report
    assert "1 skipped for a missing score (row 4)" in report


@pytest.mark.parametrize(
    ("scores", "finding"),
    [
        (".9,.9 / 1,.8,.3 / 0,.2,.4 / 0,.1,.1", '"a" dominates "b"'),
        (".3,.9 / 1,.8,.8 / 0,.4,.2 / 0,.1,.1", '"b" dominates "a"'),
        (".9,.5 / 1,.1,.5 / 0,.7,.5 / 0,.3,.5", "cross once, at FPR 0.500"),
        (".9,.8 / 1,.7,.6 / 0,.2,.1 / 0,.3,.2", "the same ROC curve"),
    ],
)
def test_which_classifier_is_better(saved, scores, finding):
    assert finding in as_text(evaluate(saved(f"y,a,b / 1,{scores}")))


def test_multiclass(saved):
    evaluation = evaluate(saved(CLASSES))
    found = json.loads(as_json(evaluation))
    assert found["matrix"] == [[1, 0, 0], [1, 1, 0], [0, 0, 1]]
    assert found["per_class"]["a"]["precision"] == 0.5
    assert found["macro"]["recall"] == 5 / 6
    assert found["cross_entropy"] == pytest.approx(-math.log(0.7 * 0.3 * 0.8 * 0.5) / 4)
    assert "macro mean" in as_text(evaluation)


def test_multiclass_from_predicted_classes(saved):
    found = json.loads(as_json(evaluate(saved("actual,predicted / a,a / b,c / c,c / b,b"))))
    assert (found["matrix"], found["cross_entropy"]) == ([[1, 0, 0], [0, 1, 1], [0, 0, 1]], None)


def test_scores_that_do_not_sum_to_one_have_no_cross_entropy(saved):
    assert "row 6 sum to 0.6" in as_text(evaluate(saved(CLASSES + " / a,.3,.2,.1")))


@pytest.mark.parametrize(("threshold", "message"), [(0.5, "no threshold"), (math.nan, "finite")])
def test_thresholds_that_make_no_sense(saved, threshold, message):
    with pytest.raises(InputError, match=message):
        evaluate(saved(CLASSES), threshold=threshold)


def test_an_invisible_character_makes_no_new_class(saved):
    found = json.loads(as_json(evaluate(saved("y,p / 1,.9 / \u200b1.0,.8 / 0,.1"))))
    assert found["models"]["p"]["tp"] == 2
