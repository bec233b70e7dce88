"""The named distributions."""

from functools import cache
from math import comb, factorial, prod

from .record import Distribution, Sign


def _normal_moment(k: int) -> str:
    pairings = {j: comb(k, j) * prod(range(j - 1, 0, -2)) for j in range(0, k + 1, 2)}
    return " + ".join(
        _product(ways, *["mu"] * (k - j), *["v"] * (j // 2)) for j, ways in pairings.items()
    )


def _binomial_moment(k: int) -> str:
    falling = ["n", *(f"(n - {i})" for i in range(1, k))]
    return " + ".join(_product(_stirling(k, j), *falling[:j], f"p^{j}") for j in range(1, k + 1))


def _uniform_moment(k: int) -> str:
    products = (_product(*["a"] * j, *["b"] * (k - j)) for j in range(k + 1))
    return f"({' + '.join(products)})/{k + 1}"


@cache
def _stirling(k: int, j: int) -> int:
    """The ways to part k things into j groups."""
    return j * _stirling(k - 1, j) + _stirling(k - 1, j - 1) if k and j else int(k == j)


def _product(*factors: object) -> str:
    return "*".join(map(str, factors))


NORMAL = Distribution(
    "Normal(mu, v)",
    ranges=("v > 0",),
    support=("-oo", "oo"),
    density="exp(-(x - mu)^2/(2*v))/sqrt(2*pi*v)",
    moment=_normal_moment,
    cdf="Phi((x - mu)/sqrt(v))",
    is_stable=True,
    has_one_shape=True,
    is_symmetric=True,
    sympy="Normal(mu, sqrt(v))",
    sign=Sign(r"\mathcal{N}", "cal(N)", "the normal distribution"),
)

BERNOULLI = Distribution(
    "Bernoulli(p)",
    ranges=("0 <= p <= 1",),
    support=("0", "1"),
    density="p^x*(1 - p)^(1 - x)",
    is_discrete=True,
    moment=lambda _: "p",
    sum_of_copies="Binomial(copies, p)",
)

BINOMIAL = Distribution(
    "Binomial(n, p)",
    ranges=("n in counts", "0 <= p <= 1"),
    support=("0", "n"),
    density="binomial(n, x)*p^x*(1 - p)^(n - x)",
    is_discrete=True,
    moment=_binomial_moment,
    sum_of_copies="Binomial(copies*n, p)",
)

POISSON = Distribution(
    "Poisson(lambda)",
    ranges=("lambda > 0",),
    support=("0", "oo"),
    density="lambda^x*exp(-lambda)/factorial(x)",
    is_discrete=True,
    moment=lambda k: " + ".join(f"{_stirling(k, j)}*lambda^{j}" for j in range(1, k + 1)),
    sum_of_copies="Poisson(copies*lambda)",
    sympy="Poisson(lambda)",
)

UNIFORM = Distribution(
    "Uniform(a, b)",
    ranges=("a < b",),
    support=("a", "b"),
    density="1/(b - a)",
    moment=_uniform_moment,
    cdf="(x - a)/(b - a)",
    has_one_shape=True,
    is_symmetric=True,
    sympy="Uniform(a, b)",
)

EXPONENTIAL = Distribution(
    "Exponential(lambda)",
    ranges=("lambda > 0",),
    support=("0", "oo"),
    density="lambda*exp(-lambda*x)",
    moment=lambda k: f"{factorial(k)}/lambda^{k}",
    cdf="1 - exp(-lambda*x)",
    has_one_shape=True,
    sympy="Exponential(lambda)",
)

BETA = Distribution(
    "Beta(a, b)",
    ranges=("a > 0", "b > 0"),
    support=("0", "1"),
    density="Gamma(a + b)/(Gamma(a)*Gamma(b))*x^(a - 1)*(1 - x)^(b - 1)",
    moment=lambda k: _product(*(f"(a + {j})/(a + b + {j})" for j in range(k))),
    means={"log(x)": "digamma(a) - digamma(a + b)", "log(1 - x)": "digamma(b) - digamma(a + b)"},
    sympy="Beta(a, b)",
)
