"""Formulas as textbooks write them, and awkward points to try them at."""

import numpy as np

GIVEN = """
0 <= p, q, s, epsilon <= 1
y in {0, 1}
t in {-1, 1}
T, gamma, sd > 0
u, v in reals(K)
e in onehot(K)
P, Q in simplex(K)
W in reals(K, n)
h in reals(n)
i, j in 1..K
d in 1..n
phat := sigma(z)
softplus(a) := log(1 + exp(a))
bce(a, b) := -a*log(b) - (1 - a)*log(1 - b)
pt := y*phat + (1 - y)*(1 - phat)
r[i] := exp(u[i]) / Sum(exp(u[j]), j)
logit[i] := Sum(W[i, d]*h[d], d) + v[i]
student := softmax(u/T)
teacher := softmax(v/T)
M := (P + Q)/2
mixture := (softmax(u) + softmax(v))/2
huber := Piecewise(((z - x)^2/2, Abs(z - x) <= T), (T*(Abs(z - x) - T/2), otherwise))
"""

# Each is also differentiated by the name beside it.
LOSSES = {
    "bce(y, p)": "p",
    "bce(s, p)": "p",
    "bce(p, p)/log(2)": "p",
    "bce(y, phat)": "z",
    "bce(s, phat)": "z",
    "bce(phat, phat)": "z",
    "bce(y, exp(z)/(1 + exp(z)))": "z",
    "bce(y, sigma(z/(2*T)))": "T",
    "bce(y, sigma(s*z + x))": "s",
    "bce((1 - epsilon)*y + epsilon/2, phat)": "z",
    "bce(sigma(x), phat)": "z",
    "bce(y, (1 + tanh(z))/2)": "z",
    "-log(phat^y * (1 - phat)^(1 - y))": "z",
    "-log(p^y * (1 - p)^(1 - y))": "p",
    "-log(pt)": "z",
    "softplus(z) - y*z": "z",
    "softplus(z) - z": "z",
    "softplus(T*z)/T": "z",
    "softplus(-t*z)": "z",
    "Max(z, 0) - y*z + softplus(-Abs(z))": "z",
    "-(1 - p)^gamma * log(p)": "p",
    "-(1 - phat)^gamma * log(phat)": "z",
    "-s*(1 - pt)^gamma * log(pt)": "z",
    "-y*(1 - phat)^2*log(phat) - (1 - y)*phat^2*log(1 - phat)": "z",
    "(phat - y)^2/2": "z",
    "phat*(1 - phat)": "z",
    "phat - phat^2": "z",
    "exp(-z)/(1 + exp(-z))^2": "z",
    "z*phat": "z",
    "z*tanh(softplus(z))": "z",
    "z/2*(1 + tanh(sqrt(2/pi)*(z + 0.044715*z^3)))/(1 + z^2)": None,
    "tanh(z)": "z",
    "1 - tanh(z)^2": "z",
    "(exp(2*z) - 1)/(exp(2*z) + 1)": "z",
    "2*sigma(2*z) - 1": "z",
    "log((exp(z) + exp(-z))/2)": "z",
    "log(p/(1 - p))": "p",
    "log(phat/(1 - phat))": "z",
    "log(exp(Abs(z)) - 1)": None,
    "log(1 - exp(-T*Abs(z)))": None,
    "exp(z)/(exp(z) + exp(x))": "z",
    "-log(exp(z)/(exp(z) + exp(x) + 1))": "z",
    "log(1 - exp(z)/(exp(z) + exp(x) + 1))": "x",
    "log(s*exp(z) + (1 - s)*exp(x))": "z",
    "-log(sigma(z) - sigma(z - T))": "z",
    "-log(sigma(z)) - log(1 - sigma(x))": "x",
    "exp(-t*z)": "z",
    "exp(z) - y*z": "z",
    "Piecewise((z, z > 0), (s*(exp(z) - 1), otherwise))": "z",
    "Max(0, 1 - t*z)": "z",
    "Max(0, 1 - t*z)^2": "z",
    "huber": "z",
    "-log(exp(-(z - x)^2/(2*sd^2))/sqrt(2*pi*sd^2))": "sd",
    "log(sd/T) + (T^2 + (z - x)^2)/(2*sd^2) - 1/2": "sd",
    "(exp(z) + x^2 - 1 - z)/2": "z",
    "p*log(p/q) + (1 - p)*log((1 - p)/(1 - q))": "q",
    "KL(Bernoulli(phat), Bernoulli(sigma(x)))": "z",
    "s*p/(s*p + q*(1 - p))": "p",
    "(1 - p^gamma)/gamma": "p",
    "H(P)": None,
    "H(P, Q)": "Q[j]",
    "KL(P, Q)": "Q[j]",
    "Sum(P[i]*log(P[i]/Q[i], 2), i)": None,
    "(KL(P, M) + KL(Q, M))/2": None,
    "H(M) - (H(P) + H(Q))/2": None,
    "exp(H(P))": None,
    "-Sum(e[i]*log(r[i]), i)": "u[j]",
    "-Sum(P[i]*log(r[i]), i)": "u[j]",
    "-log(Product(r[i]^e[i], i))": None,
    "-log(Sum(e[i]*r[i], i))": "u[j]",
    "log(Sum(exp(u[i]), i)) - dot(e, u)": "u[j]",
    "-log(r[i])": "u[j]",
    "r[i]": "u[j]",
    "log(1 - r[j])": None,
    "r[i]*(delta(i, j) - r[j])": None,
    "T*log(Sum(exp(u[i]/T), i))": "u[j]",
    "Derivative(log(Sum(exp(u[i]), i)), u[i])": "u[j]",
    "-Sum(((1 - epsilon)*e[i] + epsilon/K)*log(r[i]), i)": "u[j]",
    "-Sum(e[i]*(1 - r[i])^gamma*log(r[i]), i)": "u[j]",
    "Sum((r[i] - e[i])^2, i)": "u[j]",
    "H(softmax(u))": "u[j]",
    "H(e, student)": "T",
    "T^2*KL(teacher, student)": "u[j]",
    "T^2*Sum(teacher[i]*log(teacher[i]/student[i]), i)": "u[j]",
    "(KL(softmax(u), mixture) + KL(softmax(v), mixture))/2": None,
    "H(e, softmax(logit))": "W[j, d]",
    "bce(y, sigma(dot(u, v)/2000 + x))": "u[j]",
    "Sum(bce(e[i], sigma(u[i])), i)/K": "u[j]",
    "Sum(Max(0, 1 + u[i] - u[j]), i)": None,
    "Sum(u[i]^2, i)/K - (Sum(u[i], i)/K)^2": "u[j]",
}
FORMULAS = [*LOSSES, *(f"Derivative({loss}, {by})" for loss, by in LOSSES.items() if by)]

LOGITS = [0, 1e-9, 0.3, 1, 2.5, 10, 20, 37, 40, 100, 400, 710, 746, 799.5, 800]
PROBABILITIES = [0, 1e-300, 1e-17, 1e-9, 0.1, 0.5, 0.7, 1 - 1e-9, 1 - 2**-53, 1]


def awkward_points(count, seed):
    """A batch of values for every name of GIVEN."""
    random = np.random.default_rng(seed)

    def pick(values, *lengths):
        return random.choice(values, (count, *lengths))

    def logits(*lengths):
        return pick(LOGITS, *lengths) * pick([-1, 1], *lengths)

    def distributions():
        weights = pick(PROBABILITIES, 3) + np.eye(3)[pick(3)]
        return weights / weights.sum(-1, keepdims=True)

    return {
        **{name: pick(PROBABILITIES) for name in ("p", "q", "s")},
        **{name: pick([0.3, 0.5, 1, 2, 5]) for name in ("T", "gamma", "sd")},
        "z": logits(),
        "x": logits(),
        "u": logits(3),
        "v": logits(3),
        "y": pick(2),
        "t": pick([-1, 1]),
        "e": np.eye(3)[pick(3)],
        "epsilon": pick([0, 0.1]),
        "P": distributions(),
        "Q": distributions(),
        "W": logits(3, 2) / 2,
        "h": pick([-1, 0.3, 1], 2),
        "i": pick(3) + 1,
        "j": pick(3) + 1,
        "d": pick(2) + 1,
    }
