"""The metrics of a binary classifier, from its confusion matrix.

                      predicted positive    predicted negative
    really positive   TP                    FN (type II error)
    really negative   FP (type I error)     TN

The functions take numbers, arrays or SymPy expressions. Whole numbers give a `Fraction`.
0/0 is undefined and gives None (nan within an array).
"""

from __future__ import annotations

from typing import Any

from ..engine.arguments import ratio
from ..engine.derivation import Derivation

FORMULAS = {
    "accuracy": "(TP + TN) / (TP + TN + FP + FN)",
    "precision": "TP / (TP + FP)",
    "recall": "TP / (TP + FN)",
    "specificity": "TN / (TN + FP)",
    "FPR": "FP / (FP + TN)",
    "F1": "2*TP / (2*TP + FP + FN)",
}
_COUNTS = "TP, FP, FN, TN in counts"


def definition(metric: str) -> str:
    """The `given` line that defines a metric."""
    return f"{metric} := {FORMULAS[metric]}"


def accuracy(*, tp: Any, fp: Any, fn: Any, tn: Any) -> Any:
    """The share of all predictions that are right."""
    return ratio(FORMULAS["accuracy"], TP=tp, FP=fp, FN=fn, TN=tn)


def precision(tp: Any, fp: Any) -> Any:
    """The share of positive predictions that are right.

    >>> precision(40, 10)
    Fraction(4, 5)
    """
    return ratio(FORMULAS["precision"], TP=tp, FP=fp)


def recall(tp: Any, fn: Any) -> Any:
    """The share of positives that are found: the sensitivity, or true positive rate."""
    return ratio(FORMULAS["recall"], TP=tp, FN=fn)


def specificity(tn: Any, fp: Any) -> Any:
    """The share of negatives that are called negative."""
    return ratio(FORMULAS["specificity"], TN=tn, FP=fp)


def false_positive_rate(fp: Any, tn: Any) -> Any:
    """The share of negatives that raise a false alarm."""
    return ratio(FORMULAS["FPR"], FP=fp, TN=tn)


def f1(tp: Any, fp: Any, fn: Any) -> Any:
    """The harmonic mean of precision and recall, in counts: at TP = 0 it is 0, not 0/0."""
    return ratio(FORMULAS["F1"], TP=tp, FP=fp, FN=fn)


_HARMONIC_MEAN = "(1/2 * (1/precision + 1/recall))^(-1)"
_F1 = f"F1 := {_HARMONIC_MEAN}"

f1_harmonic_mean = Derivation(
    f"""
    F1
    = {_HARMONIC_MEAN}                                           # the harmonic mean
    = (1/2 * ((recall + precision) / (precision*recall)))^(-1)   # common denominator
    = 2 * ((precision*recall) / (precision + recall))            # invert both fractions
    """,
    given=["0 < precision, recall <= 1", _F1],
    title="F1 as a harmonic mean",
)

f1_in_counts = Derivation(
    f"""
    F1
    = {_HARMONIC_MEAN}                               # the harmonic mean
    = (1/2 * ((TP + FP)/TP + (TP + FN)/TP))^(-1)     # invert precision and recall
    = ((2*TP + FP + FN) / (2*TP))^(-1)               # add the fractions
    = {FORMULAS["F1"]}                               # invert
    """,
    given=[_COUNTS, "TP > 0", definition("precision"), definition("recall"), _F1],
    title="F1 in counts",
)

accuracy_by_class = Derivation(
    f"""
    accuracy
    = {FORMULAS["accuracy"]}                           # definition
    = (recall*(r*n) + specificity*((1 - r)*n)) / n     # $rn$ positives, $(1 - r)n$ negatives
    = r*recall + (1 - r)*specificity                   # cancel $n$
    """,
    given=[
        _COUNTS,
        "TP + FN > 0",
        "TN + FP > 0",
        *map(definition, ["accuracy", "recall", "specificity"]),
        "n := TP + TN + FP + FN",
        "r := (TP + FN) / n",
    ],
    title="Accuracy weighs each class by its size",
)

accuracy_under_imbalance = Derivation(
    f"""
    accuracy
    = {FORMULAS["accuracy"]}                         # definition
    = (0 + (1 - r)*n) / (0 + (1 - r)*n + 0 + r*n)    # every case is called negative
    = 1 - r                                          # cancel $n$
    """,
    given=[
        "0 < r < 1",
        "n > 0",
        "TP := 0",
        "FP := 0",
        "FN := r*n",
        "TN := (1 - r)*n",
        definition("accuracy"),
    ],
    title="The accuracy of always saying no",
)

fpr_from_specificity = Derivation(
    f"""
    FPR
    = {FORMULAS["FPR"]}               # definition
    = (FP + TN - TN) / (FP + TN)      # add and subtract TN
    = 1 - {FORMULAS["specificity"]}   # split the fraction
    = 1 - specificity                 # definition
    """,
    given=["FP, TN in counts", "FP + TN > 0", definition("FPR"), definition("specificity")],
    title="The false positive rate",
)
