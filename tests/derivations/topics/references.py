"""A point in the domain of each of the lecture's derivations, and its first line there.

The values come from mpmath, SciPy or scikit-learn alone.
"""

import mpmath as mp
from scipy import special, stats
from sklearn.metrics import f1_score, roc_auc_score

from derivations import Derivation
from derivations.engine.semantics.symbolic import to_sympy
from derivations.topics import (
    LIBRARY,
    divergence,
    entropy,
    expectation,
    metrics,
    roc,
    sigmoid,
    softmax,
)

# The lecture's derivations. One in another topic needs no reference and no worksheet.
OF_THE_LECTURE = [
    name
    for topic in (divergence, entropy, expectation, metrics, roc, sigmoid, softmax)
    for name, value in vars(topic).items()
    if isinstance(value, Derivation)
]

p, q, z = 0.3, 0.8, -1.25
P, Q, R = [0.2, 0.5, 0.3], [0.6, 0.1, 0.3], [0.25, 0.25, 0.5]
Z, Y = [0.5, -1.5, 2.0], [0, 1, 0]
W, FEATURES, B = [[0.5, -1.0], [2.0, 0.25], [-0.75, 1.5]], [1.5, -0.5], [0.1, -0.2, 0.3]
WEATHER, FORECAST = [1 / 2, 1 / 4, 1 / 8, 1 / 8], [1 / 8, 1 / 2, 1 / 4, 1 / 8]

DISTRIBUTIONS = {"K": 3, "P": P, "Q": Q}
LOGITS = {"K": 3, "z": Z}
NEURON = {"n": 2, "w": W[0], "h": FEATURES, "b": 0.1, "y": 1, "j": 2}
LAYER = {"K": 3, "n": 2, "w": W, "h": FEATURES, "b": B, "y": Y, "j": 2, "m": 1}
COUNTS = {"TP": 3, "FP": 1, "FN": 2, "TN": 4}
F1 = f1_score([1] * 5 + [0] * 5, [1, 1, 1, 0, 0, 1, 0, 0, 0, 0])


def coin(p):
    return -p * mp.log(p) - (1 - p) * mp.log(1 - p)


def cross(P, Q):
    return -special.xlogy(P, Q).sum()


def loss(y, z):
    return -mp.log(mp.sigmoid(z) if y else 1 - mp.sigmoid(z))


def share(logits, i):
    return mp.exp(logits[i]) / mp.fsum(map(mp.exp, logits))


def layer_loss(w21=W[1][0], b2=B[1]):
    rows, biases = [W[0], [w21, W[1][1]], W[2]], [B[0], b2, B[2]]
    return -mp.log(share([mp.fdot(w, FEATURES) + b for w, b in zip(rows, biases, strict=True)], 1))


def area(curve):
    return mp.quad(curve, [0, 1])


# The values of the names, and what the first line comes to there.
EQUALITIES = {
    "die_mean": ({}, stats.randint(1, 7).mean()),
    "uniform_mean": ({"a": 2, "b": 7}, stats.uniform(2, 5).mean()),
    "bernoulli_cases": ({"p": p, "x": 0}, stats.bernoulli(p).pmf(0)),
    "bernoulli_mean": ({"p": p}, stats.bernoulli(p).mean()),
    "information_adds": ({"p": p, "q": q}, -mp.log(p * q)),
    "normal_information": ({"x": 1, "mu": -2, "sigma": 1.5}, -stats.norm(-2, 1.5).logpdf(1)),
    "entropy_as_sum": (DISTRIBUTIONS, stats.entropy(P)),
    "entropy_in_bits": (DISTRIBUTIONS, stats.entropy(P, base=2)),
    "uniform_entropy": ({"K": 5}, stats.entropy([0.2] * 5)),
    "entropy_of_bernoulli": ({"p": p}, stats.bernoulli(p).entropy()),
    "bernoulli_entropy_symmetry": ({"p": p}, stats.bernoulli(1 - p).entropy()),
    "bernoulli_entropy_endpoints": ({}, stats.bernoulli(1).entropy()),
    "zero_log_zero": ({}, 1e-30 * mp.log(1e-30)),
    "bernoulli_entropy_derivative": ({"p": p}, mp.diff(coin, p)),
    "bernoulli_entropy_second_derivative": ({"p": p}, mp.diff(coin, p, 2)),
    "bernoulli_entropy_maximum": ({"p": p}, max(coin(k / 100) for k in range(1, 100))),
    "kl_as_sums": (DISTRIBUTIONS, stats.entropy(P, Q)),
    "kl_term_by_term": (DISTRIBUTIONS, special.kl_div(P, Q).sum()),
    "kl_identity": (DISTRIBUTIONS, cross(P, Q)),
    "same_minimiser": ({**DISTRIBUTIONS, "R": R}, cross(P, Q) - cross(P, R)),
    "kl_with_itself": (DISTRIBUTIONS, stats.entropy(P, P)),
    "cross_entropy_with_itself": (DISTRIBUTIONS, cross(P, P)),
    "bernoulli_cross_entropy": ({"p": p, "q": q}, cross([p, 1 - p], [q, 1 - q])),
    "bernoulli_kl": ({"p": p, "q": q}, stats.entropy([p, 1 - p], [q, 1 - q])),
    "example_entropy": ({}, stats.entropy(WEATHER, base=2)),
    "example_cross_entropy": ({}, cross(WEATHER, FORECAST) / mp.log(2)),
    "example_kl": ({}, stats.entropy(WEATHER, FORECAST, base=2)),
    "example_reverse_kl": ({}, stats.entropy(FORECAST, WEATHER, base=2)),
    "sigmoid_symmetry": ({"z": z}, 1 - special.expit(z)),
    "sigmoid_derivative": ({"z": z}, mp.diff(mp.sigmoid, z)),
    "logit_is_log_odds": ({"z": z}, special.logit(special.expit(z))),
    "binary_loss_as_cross_entropy": ({"y": 0, "phat": q}, cross([1, 0], [1 - q, q])),
    "binary_loss_as_likelihood": ({"y": 1, "phat": q}, -stats.bernoulli(q).logpmf(1)),
    "binary_loss_from_logit": ({"y": 1, "z": z}, loss(1, z)),
    "stable_binary_loss": ({"y": 0, "z": -z}, loss(0, -z)),
    "binary_gradient_by_probability": ({"y": 0, "phat": q}, mp.diff(lambda t: -mp.log(1 - t), q)),
    "binary_gradient": ({"y": 1, "z": z}, mp.diff(lambda t: loss(1, t), z)),
    "binary_gradient_by_weight": (NEURON, mp.diff(lambda t: loss(1, 0.85 - 0.5 * t), -1)),
    "binary_gradient_by_bias": (NEURON, mp.diff(lambda t: loss(1, 1.25 + t), 0.1)),
    "squared_error_gradient": (
        {"y": 1, "z": z},
        mp.diff(lambda t: (mp.sigmoid(t) - 1) ** 2 / 2, z),
    ),
    "softmax_sums_to_one": (LOGITS, special.softmax(Z).sum()),
    "softmax_shift_invariance": (
        {**LOGITS, "i": 2, "c": 7},
        special.softmax([t + 7 for t in Z])[1],
    ),
    "softmax_of_two_classes": ({"z": Z[:2]}, special.softmax(Z[:2])[0]),
    "softmax_jacobian": (
        {**LOGITS, "i": 1, "j": 3},
        mp.diff(lambda t: share([*Z[:2], t], 0), Z[2]),
    ),
    "one_hot_loss": ({"K": 3, "phat": Q, "k": 2}, cross(Y, Q)),
    "softmax_gradient": (
        {**LOGITS, "y": Y, "j": 2},
        mp.diff(lambda t: -mp.log(share([Z[0], t, Z[2]], 1)), Z[1]),
    ),
    "softmax_gradient_by_weight": (LAYER, mp.diff(lambda t: layer_loss(w21=t), W[1][0])),
    "softmax_gradient_by_bias": (LAYER, mp.diff(lambda t: layer_loss(b2=t), B[1])),
    "example_softmax_loss": ({}, -special.log_softmax([2, 1, 0])[1]),
    "f1_harmonic_mean": ({"precision": p, "recall": q}, stats.hmean([p, q])),
    "f1_in_counts": (COUNTS, F1),
    "accuracy_by_class": (COUNTS, 7 / 10),
    "accuracy_under_imbalance": ({"r": 0.05, "n": 100}, 95 / 100),
    "fpr_from_specificity": (COUNTS, 1 / 5),
    "chance_diagonal": ({"q": q, "m": 3, "n": 7}, stats.binom(3, q).mean() / 3),
    "chance_area": ({}, area(lambda x: x)),
    "perfect_tpr": ({"TP": 3}, 1),
    "perfect_fpr": ({"TN": 4}, 0),
    "area_of_a": ({}, area(lambda x: x**0.1)),
    "area_of_b": ({}, area(lambda x: x**0.2)),
    "area_of_c": ({}, area(mp.sqrt)),
    "area_of_d": ({}, area(lambda x: 2 * x - x**2)),
    "auc_as_ranking": (
        {"m": 2, "n": 3, "c": [[1, 1, 1], [0, 0.5, 1]]},
        roc_auc_score([1, 1, 0, 0, 0], [0.9, 0.4, 0.7, 0.4, 0.1]),
    ),
}

# At these values the first line is strictly above the last.
INEQUALITIES = {
    "rarer_is_more_informative": ({"p": p, "q": q}, mp.log(q) - mp.log(p)),
    "gibbs_inequality": (DISTRIBUTIONS, stats.entropy(P, Q)),
    "a_dominates_b": ({"FPR": p}, p**0.1 - p**0.2),
}


def value_of(name, line):
    """A line of the named derivation, at its point."""
    values = (EQUALITIES | INEQUALITIES)[name][0]
    return to_sympy(line, LIBRARY[name].given, **values).doit()
