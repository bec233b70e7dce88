import math

import numpy as np
import pytest
from sklearn import metrics as reference

from derivations.scores import class_confusion, class_log_loss


@pytest.mark.parametrize("seed", range(10))
def test_agrees_with_scikit_learn(seed):
    random = np.random.default_rng(seed)
    classes = list("abcdef")[: 2 + seed % 5]
    labels = random.choice(classes, 200)
    probabilities = random.dirichlet(np.ones(len(classes)), 200)
    predictions = np.array(classes)[probabilities.argmax(axis=1)]
    counts = class_confusion(labels, probabilities)
    assert counts == class_confusion(labels, predictions)
    assert np.array_equal(counts.matrix, reference.confusion_matrix(labels, predictions))
    macro = reference.precision_recall_fscore_support(labels, predictions, average="macro")
    ours = [float(counts.macro(metric)) for metric in ("precision", "recall", "f1")]
    assert ours == pytest.approx(macro[:3], abs=1e-12)
    assert abs(counts.accuracy - reference.accuracy_score(labels, predictions)) < 1e-12
    expected = reference.log_loss(labels, probabilities)
    assert class_log_loss(labels, probabilities) == pytest.approx(expected, abs=1e-12)


def test_a_mean_over_an_undefined_value_is_undefined():
    counts = class_confusion(["a", "b", "c"], ["a", "b", "b"])
    assert counts.per_class["c"].precision is None
    assert counts.macro("precision") is None
    assert counts.macro("recall") * 3 == 2


def test_classes_name_the_columns():
    assert class_log_loss(["b"], [[0.25, 0.75]], classes=["b", "a"]) == pytest.approx(math.log(4))
    assert class_log_loss(["b"], [[0, 1]], classes=["b", "a"]) == math.inf


@pytest.mark.parametrize(
    ("probabilities", "classes", "message"),
    [
        ([[0.3, 0.3]], "ab", r"sum to 0\.6"),
        ([[0.5, 0.5]], None, "pass `classes=`"),
        ([[0.5, 0.5]], "bc", "'a' is not among"),
        ([[0.5, 0.5]], "aa", "named twice"),
        ([[1.5, -0.5]], "ab", "from 0 to 1"),
    ],
)
def test_bad_input_is_explained(probabilities, classes, message):
    with pytest.raises(ValueError, match=message):
        class_log_loss(["a"], probabilities, classes=classes)
