"""The ROC curve: the true positive rate against the false positive rate, as the threshold falls.

A score equal to the threshold is positive. Tied scores move together, along a diagonal.
The area under the curve (AUC) is the chance that a random positive outscores a random negative,
a tie counting a half. `derivations.scores` computes curves from data.
"""

from __future__ import annotations

from ..engine.derivation import Derivation
from .metrics import FORMULAS, definition

_TPR = f"TPR := {FORMULAS['recall']}"
_FPR = definition("FPR")

# Ten cases, few enough to do by hand. One positive and one negative tie.
HAND_SCORES = (0.9, 0.8, 0.7, 0.6, 0.55, 0.4, 0.4, 0.3, 0.2, 0.1)
HAND_LABELS = (1, 1, 0, 1, 1, 1, 0, 0, 0, 0)

# Curves for "which classifier is better?", as TPR in terms of FPR.
NESTED_CURVES = {"A": "FPR^0.1", "B": "FPR^0.2"}
CROSSING_CURVES = {"C": "sqrt(FPR)", "D": "2*FPR - FPR^2"}

chance_diagonal = Derivation(
    f"""
    TPR
    = {FORMULAS["recall"]}        # definition
    = q*m / (q*m + (1 - q)*m)     # a share $q$ of the $m$ positives is flagged
    = q                           # cancel $m$
    = q*n / (q*n + (1 - q)*n)     # and so is a share $q$ of the $n$ negatives
    = FPR                         # definition
    """,
    given=[
        "0 <= q <= 1",
        "m, n > 0",
        "TP := q*m",
        "FN := (1 - q)*m",
        "FP := q*n",
        "TN := (1 - q)*n",
        _TPR,
        _FPR,
    ],
    title="Guessing lands on the diagonal",
)

chance_area = Derivation(
    """
    Integral(FPR, (FPR, 0, 1))
    = 1^2/2 - 0^2/2     # power rule
    = 1/2               # half of the unit square
    """,
    title="The area under the diagonal",
)

perfect_tpr = Derivation(
    f"""
    TPR
    = {FORMULAS["recall"]}    # definition
    = TP / (TP + 0)           # no positive is missed
    = 1                       # the top edge
    """,
    given=["TP > 0", "FN := 0", _TPR],
    title="A perfect classifier finds every positive",
)

perfect_fpr = Derivation(
    f"""
    FPR
    = {FORMULAS["FPR"]}    # definition
    = 0 / (0 + TN)         # no false alarm
    = 0                    # the left edge
    """,
    given=["TN > 0", "FP := 0", _FPR],
    title="A perfect classifier raises no false alarm",
)

area_of_a = Derivation(
    f"""
    Integral({NESTED_CURVES["A"]}, (FPR, 0, 1))
    = (1^1.1 - 0^1.1) / 1.1     # power rule
    = 10/11
    """,
    title="The area under curve A",
)

area_of_b = Derivation(
    f"""
    Integral({NESTED_CURVES["B"]}, (FPR, 0, 1))
    = (1^1.2 - 0^1.2) / 1.2     # power rule
    = 5/6
    """,
    title="The area under curve B",
)

a_dominates_b = Derivation(
    f"""
    {NESTED_CURVES["A"]} - {NESTED_CURVES["B"]}
    = FPR^0.1 * (1 - FPR^0.1)     # factor
    >= 0                          # neither factor is negative
    """,
    given=["0 <= FPR <= 1"],
    title="Curve A is never below curve B",
)

area_of_c = Derivation(
    f"""
    Integral({CROSSING_CURVES["C"]}, (FPR, 0, 1))
    = 1 / (1/2 + 1)     # power rule
    = 2/3
    """,
    title="The area under curve C",
)

area_of_d = Derivation(
    f"""
    Integral({CROSSING_CURVES["D"]}, (FPR, 0, 1))
    = 1 - 1/3     # power rule, term by term
    = 2/3
    """,
    title="The area under curve D",
)

# c[i, j] is 1 if positive i outscores negative j, 1/2 if they tie, and 0 otherwise.
# That the strips make up the area is geometry, and is given; the steps are the algebra.
auc_as_ranking = Derivation(
    """
    AUC
    = Sum(1/n * h[j], j)                        # a strip of width $1/n$ for each negative
    = Sum(1/n * (1/m * Sum(c[i, j], i)), j)     # put in its height
    = 1/(m*n) * Sum(Sum(c[i, j], i), j)         # the mean over all $mn$ pairs
    """,
    given=[
        "i in 1..m",
        "j in 1..n",
        "c in reals(m, n)",
        "h[j] := 1/m * Sum(c[i, j], i)",
        "AUC := Sum(1/n * h[j], j)",
    ],
    title="AUC as a ranking probability",
)
