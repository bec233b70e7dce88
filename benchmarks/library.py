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
ROWS, COLUMNS = 10_000, 100


def check():
    """Each side has a new process, so neither has anything memoised. The median of five runs."""
    rounds = [
        [json.loads(run(sys.executable, __file__, side)) for side in ("check", "simplify")]
        for _ in range(5)
    ]
    ours, theirs = (sorted(runs, key=sum)[2] for runs in zip(*rounds, strict=True))
    work = f"`check` on {len(ours)} true equalities, cold"
    yield Comparison(work, sum(ours), "`simplify` of the differences", sum(theirs), 1 / 5)
    yield Comparison(
        "the median of those", 1000 * statistics.median(ours), "the limit", 20, 1, "ms"
    )


def course(which="course", subject="a course"):
    """One run, in a new process."""
    times = json.loads(run(sys.executable, __file__, which))
    work = f"`check` on {len(times)} claims of {subject}, the median"
    yield Comparison(work, 1000 * statistics.median(times), "the limit", 50, 1, "ms")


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


def matrices():
    """Each gradient as `differentiate` leaves it, without its side conditions, and by hand."""
    import numpy as np
    from scipy.special import expit, softmax

    from derivations import differentiate, to_numpy

    random = np.random.default_rng(0)
    X, w = random.normal(size=(ROWS, COLUMNS)), random.normal(size=COLUMNS) / 10
    y, z = random.integers(2, size=ROWS).astype(float), random.normal(size=1000)
    U, V = random.normal(size=(2, COLUMNS, COLUMNS)) / 10
    Y, A = random.normal(size=X.shape), random.normal(size=(1000, 1000))
    signs = 2 * y - 1
    values = {"X": X, "w": w, "y": y, "s": signs, "z": z, "U": U, "V": V, "Y": Y, "A": A}
    values["lambda"] = 0.1
    given = [
        *("X, Y in reals(n, d)", "w in reals(d)", "y, s in reals(n)", "U, V in reals(d, d)"),
        *("z in reals(K)", "A in reals(K, K)", "p := sigma(X @ w)", "H := tanh(X @ U)"),
    ]

    def hessian():
        p = expit(X @ w)
        return X.T @ (X * (p * (1 - p))[:, None])

    def jacobian():
        p = softmax(z)
        return np.diag(p) - np.outer(p, p)

    def first_layer():
        H = np.tanh(X @ U)
        return X.T @ ((H @ V - Y) @ V.T * (1 - H**2))

    def second_layer():
        H = np.tanh(X @ U)
        return H.T @ (H @ V - Y)

    ridge, network = "norm(X @ w - y)^2 + lambda*norm(w)^2", "norm(H @ V - Y)^2/2"
    logistic = "-Sum(y*log(p) + (1 - y)*log(1 - p))"
    rows = {
        "ridge gradient": (ridge, "w", lambda: 2 * (X.T @ (X @ w - y)) + 0.2 * w),
        "logistic gradient": (logistic, "w", lambda: X.T @ (expit(X @ w) - y)),
        "logistic Hessian": ("X.T @ (p - y)", "w", hessian),
        "hinge gradient": (
            "Sum(relu(1 - s*(X @ w)))",
            "w",
            lambda: -(X.T @ (signs * (signs * (X @ w) < 1))),
        ),
        "first layer's gradient": (network, "U", first_layer),
        "second layer's gradient": (network, "V", second_layer),
        "softmax Jacobian, 1,000 classes": ("softmax(z)", "z", jacobian),
        "gradient of a log-determinant, 1,000 rows": (
            "log(det(A))",
            "A",
            lambda: np.linalg.inv(A).T,
        ),
    }
    conditions = ["det(A) > 0", "i in 1..n", "s[i]*(X @ w)[i] != 1 for all i"]
    A[0] *= np.linalg.slogdet(A)[0]
    for name, (formula, by, by_hand) in rows.items():
        worked = differentiate(formula, by, given + conditions)
        function = to_numpy(worked.steps[-1].formula, given)
        compiled = partial(function, **{key: values[key] for key in function.arguments})
        np.testing.assert_allclose(compiled(), by_hand(), rtol=1e-6, atol=1e-9)
        times = in_turn(partial(seconds, compiled), partial(seconds, by_hand), repeats=15)
        ours, theirs = (1000 * time for time in times)
        yield Comparison(name, ours, "NumPy by hand", theirs, 1.5, "ms")


def importing():
    ours, theirs = in_turn(
        *(partial(python, "-c", f"import {m}") for m in ("derivations", "sympy"))
    )
    yield Comparison("`import derivations`", ours, "`import sympy`", theirs, 1.3)


def _claims(path, *kinds):
    for group in tomllib.loads(path.read_text(encoding="utf-8"))["group"]:
        for entry in (entry for kind in kinds for entry in group.get(kind, [])):
            entry = {"claim": entry} if isinstance(entry, str) else entry
            yield entry["claim"], group.get("given", []) + entry.get("given", [])


def _equalities():
    """Each true claim of the form `a = b`, as text and as a tree, with its `given` lines."""
    from derivations.engine import parse

    for claim, given in _claims(CLAIMS, "true"):
        if (tree := parse(claim)).operators == ("=",):
            yield claim, tree, given


def _time_claims(files):
    from derivations import check

    paths = sorted(CLAIMS.parent.glob(files))
    claims = (each for path in paths for each in _claims(path, "true", "false"))
    return [seconds(partial(check, *each)) for each in claims]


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


_TIMERS = {
    "check": _time_check,
    "simplify": _time_simplify,
    "course": partial(_time_claims, "course/lecture_*.toml"),
    "probability": partial(_time_claims, "probability/lecture.toml"),
}

if __name__ == "__main__":
    print(json.dumps(_TIMERS[sys.argv[1]]()))
