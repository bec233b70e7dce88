"""Matrices of every size, as letters that do not commute.

`proves` restates a claim so that its sums are read as products of matrices, which the equations of
the case then reduce. What is left is a claim about numbers, for the rest of the prover.
"""

from .index_form import HEADS
from .normal import definiteness, normal_form, quadratic_signs
from .restating import proves

__all__ = ["HEADS", "definiteness", "normal_form", "proves", "quadratic_signs"]
