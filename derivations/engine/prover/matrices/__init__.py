"""Matrices of every size, as letters that do not commute.

In a restated goal the sums are read as products of matrices, which the equations of the case
then reduce. What is left is a claim about numbers, for the rest of the prover.
"""

from .index_form import HEADS
from .normal import definiteness, normal_form, quadratic_signs
from .restating import are_involved, restated_goal

__all__ = [
    "HEADS",
    "are_involved",
    "definiteness",
    "normal_form",
    "quadratic_signs",
    "restated_goal",
]
