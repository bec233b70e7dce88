import math
import warnings
from fractions import Fraction
from itertools import product

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics as reference

from derivations.scores import (
    Confusion,
    auc,
    average_precision,
    compare,
    confusion,
    log_loss,
    roc_curve,
)

seeded = settings(derandomize=True, deadline=None, max_examples=80, database=None)
TIES_AND_NEAR_TIES = [-1.0, -0.0, 0.0, 0.5, math.nextafter(0.5, 1), math.nextafter(0.5, 0), 1e-300]
score = st.sampled_from(TIES_AND_NEAR_TIES) | st.floats(-1e6, 1e6)
cases = st.lists(st.tuples(st.integers(0, 1), score), min_size=1, max_size=30)

# Fawcett (2006), "An introduction to ROC analysis", figure 3.
FAWCETT_LABELS = [1, 1, 0, 1, 1, 1, 0, 0, 1, 0, 1, 0, 1, 0, 0, 0, 1, 0, 1, 0]
FAWCETT_SCORES = [0.9, 0.8, 0.7, 0.6, 0.55, 0.54, 0.53, 0.52, 0.51, 0.505]
FAWCETT_SCORES += [0.4, 0.39, 0.38, 0.37, 0.36, 0.35, 0.34, 0.33, 0.30, 0.1]


def test_published_values():
    assert auc(FAWCETT_LABELS, FAWCETT_SCORES) == Fraction(68, 100)
    counts = confusion(FAWCETT_LABELS, FAWCETT_SCORES, threshold=0.54)
    assert counts == Confusion(tp=5, fp=1, fn=5, tn=9)
    assert log_loss([1, 0, 0, 1], [0.9, 0.1, 0.2, 0.65]) == pytest.approx(0.21616, abs=5e-6)
    assert average_precision([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]) == Fraction(5, 6)


@seeded
@given(cases, score)
def test_counts_and_metrics_agree_with_scikit_learn(cases, threshold):
    labels, scores = map(np.array, zip(*cases, strict=True))
    counts = confusion(labels, scores, threshold=threshold)
    flagged = (scores >= threshold).astype(int)
    matrix = reference.confusion_matrix(labels, flagged, labels=[0, 1])
    assert counts.matrix("negative-first") == matrix.tolist()
    assert counts.matrix() == matrix[::-1, ::-1].tolist()
    assert roc_curve(labels, scores).at(threshold) == counts
    precision, recall, f1, _ = reference.precision_recall_fscore_support(
        labels, flagged, labels=[0, 1], zero_division=np.nan
    )
    ours = [counts.precision, counts.recall, counts.f1, counts.specificity, counts.accuracy]
    theirs = [precision[1], recall[1], f1[1], recall[0], reference.accuracy_score(labels, flagged)]
    np.testing.assert_allclose(np.array(ours, dtype=float), theirs, rtol=0, atol=1e-12)


@seeded
@given(cases)
def test_curves_and_areas_agree_with_scikit_learn(cases):
    labels, scores = map(np.array, zip(*cases, strict=True))
    curve = roc_curve(labels, scores)
    with warnings.catch_warnings(action="ignore"):
        fpr, tpr, thresholds = reference.roc_curve(labels, scores, drop_intermediate=False)
        area = reference.roc_auc_score(labels, scores)
    np.testing.assert_array_equal(curve.thresholds, thresholds)
    np.testing.assert_allclose([curve.fpr, curve.tpr], [fpr, tpr], rtol=0, atol=1e-12)
    assert curve.auc == auc(labels, scores)
    assert curve.auc is None if np.isnan(area) else abs(curve.auc - area) < 1e-12
    if labels.any():
        expected = reference.average_precision_score(labels, scores)
        assert abs(curve.average_precision - expected) < 1e-12
    else:
        assert curve.average_precision is None


@seeded
@given(st.lists(st.tuples(st.integers(0, 1), st.floats(1e-9, 1 - 1e-9)), min_size=1, max_size=30))
def test_log_loss_agrees_with_scikit_learn(cases):
    labels, scores = zip(*cases, strict=True)
    expected = reference.log_loss(labels, scores, labels=[0, 1])
    assert log_loss(labels, scores) == pytest.approx(expected, abs=1e-12)


def test_a_large_sample_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    labels = random.random(50_000) < 0.3
    scores = (random.normal(size=50_000) + labels).round(3)
    assert abs(auc(labels, scores) - reference.roc_auc_score(labels, scores)) < 1e-12
    expected = reference.average_precision_score(labels, scores)
    assert average_precision(labels, scores) == pytest.approx(expected, abs=1e-12)


def test_log_loss_is_never_clipped():
    assert log_loss([1, 0], [0.0, 0.5]) == math.inf
    assert str(log_loss([1, 0], [1.0, 0.0])) == "0.0"
    assert log_loss([1], [1e-300]) == pytest.approx(float(-mpmath.log("1e-300")), rel=1e-14)
    assert log_loss([0], [1e-20]) == pytest.approx(1e-20, rel=1e-14, abs=0)


@pytest.mark.parametrize("scores", [np.float32([0.7, 0.1]), [Fraction(7, 10), Fraction(1, 10)]])
def test_a_score_equal_to_the_threshold_is_positive(scores):
    assert confusion([1, 0], scores, threshold=0.7).tp == 1
    assert roc_curve([1, 0], scores).at(np.float64(0.7)).tp == 1


@pytest.mark.parametrize(
    ("labels", "positive"), [([1, -1], None), ([True, False], None), (["a", "b"], "a"), ([0, 1], 0)]
)
def test_kinds_of_label(labels, positive):
    assert auc(labels, [0.9, 0.1], positive=positive) == 1


@pytest.mark.parametrize(
    ("labels", "scores", "options", "message"),
    [
        (["a", "b"], [1, 2], {}, "Pass `positive=`"),
        ([1, 2], [1, 2], {}, "Pass `positive=`"),
        (["a", "b"], [1, 2], {"positive": "c"}, "No label is 'c'"),
        ([0, 1, 2], [1, 2, 3], {}, "more than two classes"),
        ([0, math.nan], [1, 2], {}, "index 1 is missing"),
        ([0, 1], [1, math.nan], {}, "index 1 is nan"),
        ([0, 1], [1], {}, "2 labels but 1 scores"),
        ([0, 1], [[0.4, 0.6], [0.1, 0.9]], {}, "positive class's column"),
        ([0, 1], [2**60, 2**60 + 1], {}, "differ by less"),
        ([0, 1], [1, 2], {"threshold": math.nan}, "threshold"),
        ([], [], {}, "no cases"),
    ],
)
def test_bad_input_is_explained(labels, scores, options, message):
    with pytest.raises(ValueError, match=message):
        confusion(labels, scores, **options)


def test_log_loss_refuses_scores_that_are_not_probabilities():
    with pytest.raises(ValueError, match=r"index 1 is 1\.2"):
        log_loss([0, 1], [0.1, 1.2])


def heights(curve, fp):
    """The exact height of a curve above a count of false positives that is not whole."""
    points = list(zip(curve.fp.tolist(), curve.tp.tolist(), strict=True))
    (x0, y0), (x1, y1) = next((a, b) for a, b in zip(points, points[1:]) if a[0] < fp < b[0])  # noqa: B905, RUF007
    return y0 + (y1 - y0) * (fp - x0) / (x1 - x0)


@seeded
@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 5), st.integers(0, 5)), max_size=12))
def test_comparison_agrees_with_the_curves_heights(cases):
    labels, *models = zip(*cases, (0, 2, 3), (1, 3, 2), strict=True)
    first, second = (roc_curve(labels, scores) for scores in models)
    nudges = (Fraction(1, 1000), Fraction(999, 1000))
    places = [whole + nudge for whole, nudge in product(range(first.negatives), nudges)]
    leads = [lead > 0 for x in places if (lead := heights(first, x) - heights(second, x))]
    comparison = compare(first, second)
    assert comparison.leader == (None if not leads else "first" if leads[0] else "second")
    assert len(comparison.crossings) == np.count_nonzero(np.diff(leads))


def test_where_two_curves_cross():
    labels = [1, 1, 0, 0]
    comparison = compare(roc_curve(labels, [4, 1, 3, 2]), roc_curve(labels, [1, 1, 1, 1]))
    assert (comparison.leader, comparison.crossings) == ("first", ((0.5, 0.5),))
