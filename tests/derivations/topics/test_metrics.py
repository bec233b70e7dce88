from fractions import Fraction

import numpy as np
import pytest
import sympy

from derivations.topics import metrics

TP, FP, FN, TN = sympy.symbols("TP FP FN TN")


def test_metrics_take_symbols_exact_numbers_and_arrays():
    assert metrics.precision(TP, FP) == TP / (TP + FP)
    assert metrics.recall(3, FN) == 3 / (3 + FN)
    assert metrics.accuracy(tp=1, fp=2, fn=3, tn=4) == Fraction(1, 2)
    assert metrics.specificity(sympy.Integer(1), sympy.Integer(2)) == sympy.Rational(1, 3)
    assert metrics.precision(np.uint8(200), np.uint8(100)) == Fraction(2, 3)
    np.testing.assert_array_equal(metrics.precision([0, 1], [0, 3]), [np.nan, 0.25])


def test_zero_over_zero_is_undefined():
    assert metrics.precision(0, 0) is None
    assert metrics.f1(0, 0, 0) is None
    assert metrics.f1(0, 2, 0) == 0


@pytest.mark.parametrize("count", [-2, float("nan"), [1, -1], sympy.Integer(-1)])
def test_what_is_no_count_is_refused(count):
    with pytest.raises(ValueError, match="FP is a count"):
        metrics.precision(1, count)


def test_the_derivations_agree_with_the_functions():
    harmonic = 2 / (1 / metrics.precision(TP, FP) + 1 / metrics.recall(TP, FN))
    accuracy = metrics.accuracy(tp=TP, fp=FP, fn=FN, tn=TN)
    for function, derivation in [
        (harmonic, metrics.f1_in_counts),
        (metrics.f1(TP, FP, FN), metrics.f1_in_counts),
        (accuracy, metrics.accuracy_by_class),
        (metrics.false_positive_rate(FP, TN), metrics.fpr_from_specificity),
    ]:
        assert sympy.cancel(function - derivation.result) == 0
