"""The functions of angles. The algebra has laws of its own for the sine and the cosine."""

from .record import Function, Layout, Sign

_SINE_AND_COSINE = {
    "0": ("0", "1"),
    "pi/6": ("1/2", "sqrt(3)/2"),
    "pi/4": ("sqrt(2)/2", "sqrt(2)/2"),
    "pi/3": ("sqrt(3)/2", "1/2"),
    "pi/2": ("1", "0"),
    "2*pi/3": ("sqrt(3)/2", "-1/2"),
    "3*pi/4": ("sqrt(2)/2", "-sqrt(2)/2"),
    "5*pi/6": ("1/2", "-sqrt(3)/2"),
    "pi": ("0", "-1"),
    "3*pi/2": ("-1", "0"),
    "2*pi": ("0", "1"),
}

SIN = Function(
    "sin(x)",
    derivative="cos(x)",
    values={angle: sine for angle, (sine, _) in _SINE_AND_COSINE.items()},
    bounds=(-1, 1),
    parity=-1,
    arb="sin",
    sympy="sin",
    numpy="sin",
    layout=Layout.OPERATOR,
    sign=Sign(r"\sin", "sin", "sine"),
)

COS = Function(
    "cos(x)",
    derivative="-sin(x)",
    values={angle: cosine for angle, (_, cosine) in _SINE_AND_COSINE.items()},
    bounds=(-1, 1),
    parity=1,
    arb="cos",
    sympy="cos",
    numpy="cos",
    layout=Layout.OPERATOR,
    sign=Sign(r"\cos", "cos", "cosine"),
)

TAN = Function(
    "tan(x) := sin(x)/cos(x)",
    derivative="1/cos(x)^2",
    sympy="tan",
    layout=Layout.OPERATOR,
    sign=Sign(r"\tan", "tan", "tangent"),
)

ATAN = Function(
    "atan(x)",
    derivative="1/(1 + x^2)",
    values={"0": "0", "1/sqrt(3)": "pi/6", "1": "pi/4", "sqrt(3)": "pi/3"},
    bounds=(-2, 2),
    limits=("-pi/2", "pi/2"),
    is_increasing=True,
    parity=-1,
    arb="atan",
    sympy="atan",
    numpy="arctan",
    layout=Layout.OPERATOR,
    sign=Sign(r"\arctan", "arctan", "arctangent"),
)
