"""The sine and the cosine."""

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
    arb="cos",
    sympy="cos",
    numpy="cos",
    layout=Layout.OPERATOR,
    sign=Sign(r"\cos", "cos", "cosine"),
)
