"""Rounding to whole numbers. The algebra has laws of its own for the floor."""

from .record import Function, Layout, Sign

FLOOR = Function(
    "floor(x)",
    derivative="0",
    breaks="x - floor(x)",
    arb="floor",
    sympy="floor",
    numpy="floor",
    layout=Layout.FLOOR,
    sign=Sign(r"\operatorname{floor}", 'op("floor")', "the floor"),
)

CEILING = Function(
    "ceil(x) := -floor(-x)",
    derivative="0",
    breaks="x - floor(x)",
    sympy="ceiling",
    layout=Layout.CEILING,
    sign=Sign(r"\operatorname{ceil}", 'op("ceil")', "the ceiling"),
)

MOD = Function(
    "mod(a, b) := a - b*floor(a/b)",
    sympy="Mod",
    layout=Layout.INFIX,
    sign=Sign(r"\bmod", "mod", "mod"),
    title="the remainder",
)
