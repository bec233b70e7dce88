"""The sine and the cosine."""

from .record import Function, Layout, Sign

SIN = Function(
    "sin(x)",
    derivative="cos(x)",
    values={
        "0": "0",
        "pi/6": "1/2",
        "pi/4": "sqrt(2)/2",
        "pi/3": "sqrt(3)/2",
        "pi/2": "1",
        "pi": "0",
        "2*pi": "0",
    },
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
    values={
        "0": "1",
        "pi/6": "sqrt(3)/2",
        "pi/4": "sqrt(2)/2",
        "pi/3": "1/2",
        "pi/2": "0",
        "pi": "-1",
        "2*pi": "1",
    },
    bounds=(-1, 1),
    arb="cos",
    sympy="cos",
    numpy="cos",
    layout=Layout.OPERATOR,
    sign=Sign(r"\cos", "cos", "cosine"),
)
