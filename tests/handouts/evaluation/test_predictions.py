import json
import random

import pytest
from sklearn import metrics

from handouts.errors import InputError
from handouts.evaluation import evaluate
from handouts.evaluation.report import as_json, as_text

TRUE, PREDICTED = "001110", "022120"


@pytest.fixture
def file(saved):
    def file(heading, predicted=PREDICTED, true=TRUE):
        rows = [f"{t},{p}" for t, p in zip(true, predicted, strict=True)]
        return saved(" / ".join([f"label,{heading}", *rows]))

    return file


def results(path, **options):
    return json.loads(as_json(evaluate(path, **options)))


@pytest.mark.parametrize("heading", ["predicted_class", "y_pred", "Assigned", "pred_id"])
@pytest.mark.parametrize("names", [("0", "1", "2"), ("no", "yes", "unsure")])
@pytest.mark.parametrize("is_asked", [False, True])
def test_a_class_that_is_only_ever_predicted_is_a_class(file, heading, names, is_asked):
    path = file(heading, *([names[int(k)] for k in column] for column in (PREDICTED, TRUE)))
    options = {"scores": [heading] * is_asked}
    found = results(path, **options)
    assert (found["accuracy"], found["per_class"][names[1]]["recall"]) == (0.5, 1 / 3)
    assert f'never the true class: "{names[2]}"' in as_text(evaluate(path, **options))
    for positive, counts in [(names[1], [1, 0, 2, 3]), (names[2], [0, 3, 0, 3])]:
        model = results(path, positive=positive, **options)["models"][heading]
        assert [model[count] for count in ("tp", "fp", "fn", "tn")] == counts


@pytest.mark.parametrize("seed", range(20))
def test_predicted_classes_agree_with_scikit_learn(file, seed):
    lot = random.Random(seed)
    names = lot.choice(["01234", "abcde"])
    true = [names[0], *lot.choices(names[: lot.randint(1, 4)], k=11)]
    predicted = [names[0], names[3], names[4], *lot.choices(names, k=9)]
    found = results(file("predicted_class", predicted, true))
    assert found["matrix"] == metrics.confusion_matrix(true, predicted).tolist()
    assert found["accuracy"] == metrics.accuracy_score(true, predicted)


def test_cases_of_one_class_may_be_predicted_as_another(file):
    model = results(file("model", ["yes", "no", "yes"], ["yes"] * 3))["models"]["model"]
    assert (model["tp"], model["fn"]) == (2, 1)


@pytest.mark.parametrize(
    ("heading", "values", "options"),
    [
        ("score", PREDICTED, {}),
        ("class_votes", PREDICTED, {}),
        ("forest", PREDICTED, {"scores": ["forest"]}),
        ("prediction", [12, 70, 95, 40, 88, 5], {}),
        ("prediction", [-1, 1, 1, -1, 1, -1], {}),
    ],
)
def test_whole_numbers_may_be_scores(file, heading, values, options):
    auc = metrics.roc_auc_score(list(map(int, TRUE)), list(map(int, values)))
    found = results(file(heading, values), **options)["models"][heading]
    assert found["auc"] == pytest.approx(auc)


@pytest.mark.parametrize(("heading", "values"), [("forest", PREDICTED), ("prediction", "135452")])
def test_whole_numbers_that_could_be_either_are_not_guessed_at(file, heading, values):
    with pytest.raises(InputError, match=f'scores or predicted classes.*--score "{heading}"'):
        evaluate(file(heading, values))


@pytest.mark.parametrize(
    "text",
    [
        "y,a,b,c / 0,0,1,0 / 1,1,1,2 / 2,2,0,2 / 0,0,0,0 / 1,2,1,1 / 2,2,2,1",
        "y,a,b,guess / 0,.1,.2,0 / 1,.8,.7,2 / 1,.9,.6,1 / 0,.3,.4,0",
    ],
)
def test_predicted_classes_are_not_taken_for_the_scores_of_one_class(saved, text):
    with pytest.raises(InputError, match="There are 3 classes"):
        evaluate(saved(text), label="y", scores=["2", "3", "4"])


def test_a_probability_is_used_before_predicted_classes(saved):
    path = saved("y,predicted,p / 1,1,0.9 / 0,0,0.1 / 1,2,0.4 / 0,0,0.2")
    assert list(results(path)["models"]) == ["p"]


def test_confidence_among_three_classes_is_no_probability_of_the_positive(saved):
    with pytest.raises(InputError, match="confidence"):
        evaluate(saved("y,predicted,p / 1,1,0.9 / 0,0,0.8 / 1,2,0.4 / 0,0,0.7"))


@pytest.mark.parametrize(("true", "predicted"), [(TRUE, "222323"), ("aabbba", "cccdcd")])
def test_every_prediction_may_be_of_a_class_that_is_never_true(file, true, predicted):
    found = results(file("predicted_class", predicted, true))
    assert found["matrix"] == metrics.confusion_matrix(list(true), list(predicted)).tolist()


def test_classes_that_are_written_another_way_are_not_all_counted_wrong(file):
    with pytest.raises(InputError, match="No scores were found"):
        evaluate(file("predicted_class", ["no", "no", "yes", "yes", "yes", "no"]))


def test_a_feature_beside_predicted_classes_is_not_taken_for_their_score(saved):
    text = "y,predicted,x / 1,1,31.5 / 0,0,{} / 1,0,22 / 0,1,40 / 1,1,55 / 0,0,NA"
    assert list(results(saved(text.format(18)))["models"]) == ["x"]
    with pytest.raises(InputError, match='could be in "x" and "predicted"'):
        evaluate(saved(text.format(35)))


@pytest.mark.parametrize("row", ["(class),(class)", "#DIV/0!,1"])
def test_one_word_among_numbered_labels_is_no_class(saved, row):
    rows = [f"{t},{p}" for t, p in zip(TRUE, PREDICTED, strict=True)]
    with pytest.raises(InputError, match=r"Row 2, .* is the only label that is no number"):
        evaluate(saved(" / ".join(["label,predicted_class", row, *rows])))
