"""Workings in matrix notation: gradients, Jacobians and Hessians."""

from . import moves, rules  # noqa: F401
