"""A derivative by finite differences of the formula itself, which uses no rule of calculus."""

from copy import deepcopy

import mpmath

from derivations.engine.syntax.source import to_text
from tests.derivations.engine.numpy.oracle import oracle

STEP = 2.0**-20


def slope(formula, variable, given, point):
    """The central difference, or None where a kink, a pole or a gap is too near to tell."""
    function = oracle(formula, given)
    below, here, above = (function(_moved(point, variable, n * STEP)) for n in (-1, 0, 1))
    central, bend = (above - below) / (2 * STEP), (above - 2 * here + below) / STEP
    is_smooth = mpmath.isfinite(central) and abs(bend) < 1e-3 * (1 + abs(central))
    return float(central) if is_smooth else None


def last_line_at(derivation, given, point):
    return float(oracle(to_text(derivation.steps[-1].formula), given)(point))


def _moved(point, variable, step):
    """`variable` is `z`, `z[j]`, `z[2]` or `W[i, j]`."""
    name, *subscripts = variable.translate(str.maketrans("[],", "   ")).split()
    moved = deepcopy(point)
    if subscripts:
        moved[name][tuple(int(point.get(each, each)) - 1 for each in subscripts)] += step
    else:
        moved[name] += step
    return moved
