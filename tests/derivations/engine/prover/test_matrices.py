"""Random claims about matrices go straight to the prover, and NumPy judges what it proves.

For a longer run: `python -m tests.derivations.engine.prover.test_matrices FIRST_SEED LAST_SEED`.
"""

import random
import sys
from collections import Counter

import numpy as np

from derivations import to_numpy
from tests.derivations.engine.prover.test_soundness import prover_alone

GIVEN = [
    *("A, B in reals(n, n)", "G in invertible(n)", "S in spd(n)", "C in symmetric(n)"),
    *("Q in orthogonal(n)", "M in stochastic(n)", "U in reals(n, m)", "x, y in reals(n)"),
]
SQUARES = [*"ABGSCQM", "G", "S", "eye(n)", "U @ U.T", "x @ y.T", "x @ x.T", "diag(x)", "-S", "2*G"]
# Laws, and near misses of laws, for any three square matrices.
LAWS = [
    "{a} @ {b} = {b} @ {a}",
    "({a} @ {b}).T = {b} @ {a}",
    "trace({a} @ {b} @ {c}) = trace({c}.T @ {b} @ {a}.T)",
    "inv({a}) @ {a} = eye(n)",
    "inv({a}) = {a}.T",
    "inv({a}).T = inv({a})",
    "inv({a} @ {b}) = inv({b}) @ inv({a})",
    "inv({a} + {b}) @ ({a} + {b}) = eye(n)",
    "inv(eye(n) - {a}/2) @ {a} = {a} @ inv(eye(n) - {a}/2)",
    "inv({a} + {b}) @ {a} = eye(n) - inv({a} + {b}) @ {b}",
    "det({a} @ {b}) = det({b})*det({a}.T)",
    "det({a} + {b}) = det({a}.T + {b})",
    "det(eye(n) + {a} @ {b}) = det(eye(n) + {b} @ {a})",
    "det({a}) = 0",
    "det({a}) != 0",
    "det({a}) >= 0",
    "det({a} + {b}) > 0",
    "det({a})^2 = 1",
    "x.T @ {a} @ x >= 0",
    "x.T @ {a} @ x <= 0",
    "x.T @ {a}.T @ {b} @ {a} @ x >= 0",
    "x.T @ inv({a} + {b}) @ x <= x.T @ inv({a}) @ x",
    "x.T @ {a} @ y = y.T @ {a} @ x",
    "trace({a} @ {b}) >= 0",
    "trace({a}) > 0",
    "norm({a} @ x) = norm(x)",
    "{a} @ {b} @ ones(n) = ones(n)",
    "matrix_power({a}, k).T = matrix_power({a}, k)",
    "x.T @ matrix_power({a}, k) @ x >= 0",
]


def square(rng):
    a, b = rng.choices(SQUARES, k=2)
    forms = [a, a, a, f"({a}).T", f"({a}) @ ({b})", f"{a} + {b}", f"({a}).T @ ({b}) @ ({a})"]
    return f"({rng.choice(forms)})"


def points(seed):
    """With small whole entries, so that singular matrices are common."""
    draw = np.random.default_rng(seed)
    for n, m in [(1, 1), (1, 2), (2, 1), (2, 2), (3, 2), (3, 3), (4, 2)] * 3:
        A, B, C, G, L = draw.integers(-2, 3, (5, n, n)).astype(float)
        shares = draw.random((n, n)) ** 4 + 0.01
        yield {
            "A": A,
            "B": B,
            "C": C + C.T,
            "G": G if abs(np.linalg.det(G)) > 0.5 else -np.eye(n),
            "S": L @ L.T + np.eye(n),
            "Q": np.linalg.qr(draw.normal(size=(n, n)))[0] * draw.choice([-1, 1]),
            "M": shares / shares.sum(1, keepdims=True),
            "U": draw.integers(-2, 3, (n, m)),
            **dict(zip("xy", draw.integers(-2, 3, (2, n)), strict=True)),
            "k": draw.integers(4),
        }


def holds(left, relation, right):
    slack = 1e-9 * (1 + abs(left) + abs(right))
    gap = left - right
    outcomes = {"=": abs(gap) <= slack, ">=": gap >= -slack, "<=": gap <= slack}
    return np.all((outcomes | {">": gap > 0, "!=": abs(gap) > 0})[relation])


def confirm(seed):
    rng, lines = random.Random(seed), [*GIVEN, "k in counts"]
    claim = rng.choice(LAWS).format(a=square(rng), b=square(rng), c=square(rng))
    if not prover_alone(claim, lines, work=30_000):
        return "not proved"
    [relation] = (each for each in ("=", "!=", ">=", "<=", ">") if f" {each} " in claim)
    left, right = (to_numpy(side, lines) for side in claim.split(f" {relation} "))
    for point in points(seed):
        assert holds(left(**point), relation, right(**point)), (claim, point)
    return "proved"


def test_what_is_proved_of_matrices_holds_at_every_point_tried():
    outcomes = Counter(map(confirm, range(50)))
    assert min(outcomes["proved"], outcomes["not proved"]) >= 8


if __name__ == "__main__":
    print(Counter(map(confirm, range(*map(int, sys.argv[1:])))))
