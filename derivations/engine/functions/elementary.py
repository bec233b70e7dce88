"""The functions of numbers. The algebra has laws of its own for the primitives among these."""

from .record import Function, Layout, Sign

EXP = Function(
    "exp(x)",
    derivative="exp(x)",
    values={"0": "1"},
    bounds=(0, None),
    is_increasing=True,
    arb="exp",
    sympy="exp",
    numpy="exp",
    layout=Layout.POWER_OF_E,
    sign=Sign(r"\exp", "exp", "the exponential"),
)

LOG = Function(
    "log(x)",
    other_forms=("log(x, b) := log(x)/log(b)",),
    spellings=("ln",),
    domain="x > 0",
    derivative="1/x",
    values={"1": "0"},
    is_increasing=True,
    arb="log",
    sympy="log",
    numpy="log",
    layout=Layout.OPERATOR,
    sign=Sign(r"\log", "log", "log"),
)

SQRT = Function("sqrt(x) := x^(1/2)", layout=Layout.ROOT)

SIGMOID = Function(
    "sigma(z) := 1/(1 + exp(-z))", derivative="sigma(z)*(1 - sigma(z))", title="the sigmoid"
)

SOFTPLUS = Function("softplus(z) := log(1 + exp(z))", derivative="sigma(z)")

SINH = Function(
    "sinh(z) := (exp(z) - exp(-z))/2",
    derivative="cosh(z)",
    sympy="sinh",
    layout=Layout.OPERATOR,
    sign=Sign(r"\sinh", "sinh", "sinh"),
)

COSH = Function(
    "cosh(z) := (exp(z) + exp(-z))/2",
    derivative="sinh(z)",
    sympy="cosh",
    layout=Layout.OPERATOR,
    sign=Sign(r"\cosh", "cosh", "cosh"),
)

TANH = Function(
    "tanh(z) := (exp(z) - exp(-z))/(exp(z) + exp(-z))",
    derivative="1 - tanh(z)^2",
    sympy="tanh",
    layout=Layout.OPERATOR,
    sign=Sign(r"\tanh", "tanh", "tanh"),
)

RELU = Function("relu(z) := Max(0, z)", derivative="indicator(z > 0)", breaks="z")

SIGN = Function(
    "sign(x) := indicator(x > 0) - indicator(x < 0)", derivative="0", breaks="x", sympy="sign"
)

# These have kinks or jumps, so no one formula is their derivative.

ABS = Function(
    "Abs(x)",
    spellings=("abs",),
    sympy="Abs",
    layout=Layout.BARS,
    sign=Sign(r"\operatorname{abs}", 'op("abs")', "the entrywise absolute value"),
)

MAX = Function(
    "Max(a, b)",
    is_associative=True,
    spellings=("max",),
    sympy="Max",
    layout=Layout.BRACKETED,
    sign=Sign(r"\max", "max", "the maximum"),
)

MIN = Function(
    "Min(a, b)",
    is_associative=True,
    spellings=("min",),
    sympy="Min",
    layout=Layout.BRACKETED,
    sign=Sign(r"\min", "min", "the minimum"),
)

DELTA = Function("delta(i, j)", sympy="KroneckerDelta", layout=Layout.SUBSCRIPTS)
