"""The rows that time `derivations`."""

import json
import signal
import statistics
import sys
import tomllib
from contextlib import suppress
from functools import partial

from measuring import CHECKOUT, Comparison, in_turn, python, run, seconds

sys.path.insert(0, str(CHECKOUT))

CLAIMS = CHECKOUT / "tests/derivations/engine/prover/claims.toml"
SIMPLIFY_SECONDS = 10  # a claim on which it takes longer counts as this
SIZE = 1_000_000


def check():
    """Each side has a new process, so neither has anything memoised. The median of five runs."""
    rounds = [
        [json.loads(run(sys.executable, __file__, side)) for side in _TIMERS] for _ in range(5)
    ]
    ours, theirs = (sorted(runs, key=sum)[2] for runs in zip(*rounds, strict=True))
    work = f"`check` on {len(ours)} true equalities, cold"
    yield Comparison(work, sum(ours), "`simplify` of the differences", sum(theirs), 1 / 5)
    yield Comparison(
        "the median of those", 1000 * statistics.median(ours), "the limit", 20, 1, "ms"
    )


def arrays():
    import numpy as np
    from scipy import special

    from derivations import arrays

    random = np.random.default_rng(0)
    p, z = random.uniform(size=SIZE), random.normal(scale=5, size=SIZE)
    y = random.integers(2, size=SIZE).astype(float)
    logits, onehot = z.reshape(-1, 10), np.eye(10)[random.integers(10, size=SIZE // 10)]
    pairs = {
        "Bernoulli entropy": (
            lambda: arrays.bernoulli_entropy(p),
            lambda: special.entr(p) + special.entr(1 - p),
        ),
        "binary loss from logits": (
            lambda: arrays.binary_cross_entropy_from_logit(y, z),
            lambda: -special.log_expit((2 * y - 1) * z),
        ),
        "softmax gradient, 10 classes": (
            lambda: arrays.softmax_gradient(onehot, logits),
            lambda: special.softmax(logits, axis=-1) - onehot,
        ),
    }
    for name, (compiled, by_hand) in pairs.items():
        np.testing.assert_allclose(compiled(), by_hand(), atol=1e-12)
        times = in_turn(partial(seconds, compiled), partial(seconds, by_hand), repeats=15)
        ours, theirs = (1000 * time for time in times)
        yield Comparison(f"{name}, a million values", ours, "`scipy.special`", theirs, 1.5, "ms")


def importing():
    ours, theirs = in_turn(
        *(partial(python, "-c", f"import {m}") for m in ("derivations", "sympy"))
    )
    yield Comparison("`import derivations`", ours, "`import sympy`", theirs, 1.3)


def _equalities():
    """Each true claim of the form `a = b`, as text and as a tree, with its `given` lines."""
    from derivations.engine import parse

    for group in tomllib.loads(CLAIMS.read_text(encoding="utf-8"))["group"]:
        for entry in group.get("true", []):
            entry = {"claim": entry} if isinstance(entry, str) else entry
            tree = parse(entry["claim"])
            if tree.operators == ("=",):
                yield entry["claim"], tree, group.get("given", []) + entry.get("given", [])


def _time_check():
    from derivations import check

    def prove(claim, given):
        if not check(claim, given):
            sys.exit(f"Not proved: {claim}")

    return [seconds(partial(prove, claim, given)) for claim, _, given in _equalities()]


def _time_simplify():
    """Turning the claims into SymPy is not timed. A crash counts only for the time that it took."""
    import sympy

    from derivations.engine import Given
    from derivations.engine.semantics.symbolic import to_sympy

    def stop(*_):
        raise TimeoutError

    def simplify(difference):
        signal.alarm(SIMPLIFY_SECONDS)
        with suppress(Exception):
            sympy.simplify(difference)
        signal.alarm(0)

    signal.signal(signal.SIGALRM, stop)
    sides = [
        [to_sympy(side, Given.read(given)) for side in tree.operands]
        for _, tree, given in _equalities()
    ]
    return [seconds(partial(simplify, left - right)) for left, right in sides]


_TIMERS = {"check": _time_check, "simplify": _time_simplify}

if __name__ == "__main__":
    print(json.dumps(_TIMERS[sys.argv[1]]()))
