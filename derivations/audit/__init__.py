"""A second opinion on a proved step, from SymPy and mpmath.

It starts again from the written tree, and shares no other code with the prover.
"""

from .opinion import Opinion, second_opinion

__all__ = ["Opinion", "second_opinion"]
