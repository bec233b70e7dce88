"""Probability and likelihood: Bayes' rule, maximum likelihood, and bias and variance.

The second parameter of a Gaussian is its variance, v.
"""

from ..engine.derivation import Derivation

bayes_rule = Derivation(
    """
    P(D | T)
    = P(D and T)/P(T)                                          # definition
    = P(T | D)*P(D)/P(T)                                       # the product rule
    = P(T | D)*P(D)/(P(T | D)*P(D) + P(T | not D)*P(not D))    # total probability
    """,
    given=["D, T in events", "0 < P(D) < 1", "P(T) > 0"],
    title="Bayes' rule",
)

# Maximum likelihood

_TOSSES = ["0 < k < n", "0 < theta < 1", "l := log(theta^k * (1 - theta)^(n - k))"]

bernoulli_score = Derivation(
    """
    Derivative(l, theta)
    = Derivative(k*log(theta) + (n - k)*log(1 - theta), theta)     # log of a product
    = k/theta - (n - k)/(1 - theta)                                # chain rule
    = (k - n*theta) / (theta*(1 - theta))                          # common denominator
    """,
    given=_TOSSES,
    title="The slope of a coin's log-likelihood",
)

_SAMPLE = ["i in 1..n", "x in reals(n)", "v > 0"]
_GAUSSIAN = "l := Sum(log(pdf(Normal(mu, v), x[i])), i)"

gaussian_log_likelihood = Derivation(
    """
    l
    = Sum(log(exp(-(x[i] - mu)^2/(2*v)) / sqrt(2*pi*v)), i)     # the density
    = Sum(-(x[i] - mu)^2/(2*v) - log(2*pi*v)/2, i)              # log of a quotient
    = -1/(2*v)*Sum((x[i] - mu)^2, i) - n/2*log(2*pi*v)          # split the sum
    """,
    given=[*_SAMPLE, _GAUSSIAN],
    title="The log-likelihood of a Gaussian",
)

gaussian_mean_estimate = Derivation(
    """
    Derivative(l, mu) = 0
    <=> 1/v*Sum(x[i] - mu, i) = 0     # chain rule
    <=> Sum(x[i], i) = n*mu           # split the sum
    <=> mu = 1/n*Sum(x[i], i)         # divide by $n$
    """,
    given=[*_SAMPLE, _GAUSSIAN],
    title="The likeliest mean of a Gaussian",
)

gaussian_variance_estimate = Derivation(
    """
    Derivative(l, v) = 0
    <=> 1/(2*v^2)*Sum((x[i] - mu)^2, i) - n/(2*v) = 0     # term by term
    <=> v = 1/n*Sum((x[i] - mu)^2, i)                     # multiply by $2v^2/n$
    """,
    given=[*_SAMPLE, _GAUSSIAN],
    title="The likeliest variance of a Gaussian",
)

# Bias and variance

_DRAWS = ["i in 1..n", "X in iid(n)", "mu := E[X[1]]", "v := Var(X[1])", "Xbar := 1/n*Sum(X[i], i)"]

sample_mean_variance = Derivation(
    """
    Var(Xbar)
    = 1/n^2*Var(Sum(X[i], i))     # a factor comes out squared
    = 1/n^2*Sum(Var(X[i]), i)     # independence
    = v/n                         # $n$ equal terms
    """,
    given=_DRAWS,
    title="The variance of a sample's mean",
)

sample_variance_bias = Derivation(
    r"""
    E[1/n*Sum((X[i] - Xbar)^2, i)]
    = 1/n*Sum(E[X[i]^2], i) - E[Xbar^2]     # expand the square
    = (v + mu^2) - (v/n + mu^2)             # each is a variance plus $\mu^2$
    = (n - 1)/n*v                           # collect
    """,
    given=_DRAWS,
    title="The likeliest variance is too small on average",
)

bias_and_variance = Derivation(
    """
    E[(Y - F)^2]
    = E[(f - F)^2] + 2*E[(f - F)*N] + E[N^2]      # expand the square
    = E[(f - F)^2] + 2*E[f - F]*E[N] + E[N^2]     # independence
    = E[(f - F)^2] + Var(N)                       # the noise has mean 0
    = (f - E[F])^2 + Var(F) + Var(N)              # a squared mean plus a variance
    """,
    given=["F, N in random", "independent(F, N)", "E[N] = 0", "Y := f + N"],
    title="The bias–variance decomposition",
)
