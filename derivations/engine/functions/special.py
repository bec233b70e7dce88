"""The functions of counting, and those of the normal distribution."""

from .record import Function, Layout, Sign

_OFF_THE_POLES = "x > floor(Min(x, 0))"  # which are 0, -1, -2, ...

GAMMA = Function(
    "Gamma(x)",
    domain=_OFF_THE_POLES,
    derivative="Gamma(x)*digamma(x)",
    values={"1/2": "sqrt(pi)", "1": "1"},
    positive_if="x > 0",
    recurrence=("x", "0"),
    arb="gamma",
    sympy="gamma",
    title="the Gamma function",
)

DIGAMMA = Function(
    "digamma(x)",
    domain=_OFF_THE_POLES,
    recurrence=("1", "1/x"),
    arb="digamma",
    sympy="digamma",
)

FACTORIAL = Function(
    "factorial(n) := Gamma(n + 1)",
    domain="n >= 0",
    wholes=("n",),
    sympy="factorial",
    layout=Layout.FACTORIAL,
    title="the factorial",
)

BINOMIAL = Function(
    "binomial(n, k) := "
    "Piecewise((factorial(n)/(factorial(k)*factorial(n - k)), 0 <= k <= n), (0, otherwise))",
    domain="n >= 0",
    wholes=("n", "k"),
    sympy="binomial",
    layout=Layout.BINOMIAL,
    title="the binomial coefficient",
)

ERF = Function(
    "erf(x)",
    derivative="2*exp(-x^2)/sqrt(pi)",
    values={"0": "0"},
    bounds=(-1, 1),
    limits=("-1", "1"),
    is_increasing=True,
    parity=-1,
    arb="erf",
    sympy="erf",
    layout=Layout.BRACKETED,
    sign=Sign(r"\operatorname{erf}", 'op("erf")', "the error function"),
)

NORMAL_CDF = Function(
    "Phi(x) := (1 + erf(x/sqrt(2)))/2",
    derivative="exp(-x^2/2)/sqrt(2*pi)",
    title="the standard normal CDF",
)
