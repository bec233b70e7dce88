"""A printed line never reads as something else."""

import operator
from contextlib import suppress
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from derivations.engine.printing import LATEX, Printer, in_context, to_latex, to_speech
from derivations.engine.semantics.given import Given
from derivations.engine.syntax.parser import parse
from derivations.engine.syntax.tree import Binary, Call, Index, Name, Negation, Number
from tests.derivations.engine.printing.reader import FUNCTIONS, log, power, read

VALUES = {"x": 1.37, "y": -0.61, "f": 2.9, "sigma": 0.43, "TP": 5.3, "phat": 0.77, "i": 7, "e": 2.7}
VALUES |= {"A": np.array([[0.3, -1.2], [2.1, 0.8]]), "B": np.array([[1.7, 0.4], [-0.6, 1.1]])}
MATRICES = Given.read(["A, B in reals(2, 2)", "f(t) := t*t + 3"])
OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
LEAVES = ("x", "y", "f", "sigma", "TP", "phat", "y[i]", "1", "2", "30", "0.5")
SHAPES = (
    *(f"{{}} {sign} {{}}" for sign in "+-***//^"),
    *(f"({{}}) {sign} ({{}})" for sign in "-*/^"),
    *(f"{name}({{}})" for name in ("-", "", "log", "exp", "Abs", "f", "sigma")),
    "-{}",
    "Sum({}, i)",
    "Subs({}, x, {})",
)
OF_NUMBERS_ONLY = ("Sum", "Subs")


def formulas(leaves, shapes):
    return st.recursive(
        st.sampled_from(leaves),
        lambda parts: st.builds(str.format, st.sampled_from(shapes), parts, parts),
        max_leaves=12,
    )


def value(node, names):
    match node:
        case Number(digits):
            return float(digits)
        case Name(name):
            return names[name]
        case Index(base, [index]):
            return value(base, names) + value(index, names)
        case Negation(operand):
            return -value(operand, names)
        case Binary(sign, left, right):
            return OPERATORS.get(sign, power)(value(left, names), value(right, names))
        case Call("Sum", [body, _]):
            return sum(value(body, names | {"i": i}) for i in (1, 2))
        case Call("Subs", [body, _, point]):
            return value(body, names | {"x": value(point, names)})
        case Call("exp", [argument]):
            return power(names["e"], value(argument, names))
        case Call(function, [argument]):
            return {"log": log, "Abs": abs, **FUNCTIONS}[function](value(argument, names))


@settings(derandomize=True, max_examples=1200, deadline=None, database=None)
@given(formulas(LEAVES, SHAPES))
def test_a_reader_gets_the_value_that_was_typed(text):
    require_the_same_value(parse(text))


@settings(derandomize=True, max_examples=500, deadline=None, database=None)
@given(
    formulas(("A", "B", "x", "1", "2"), [s for s in SHAPES if not s.startswith(OF_NUMBERS_ONLY)])
)
def test_a_reader_who_does_matrix_algebra_gets_the_entrywise_value(text):
    require_the_same_value(*in_context([parse(text)], MATRICES))


def require_the_same_value(tree):
    try:
        with np.errstate(all="raise"):
            expected = value(tree, VALUES)
    except (ZeroDivisionError, FloatingPointError):
        assume(False)
    assume(np.all(abs(expected) < 1e9))
    quotients = [node for node in tree.walk() if getattr(node, "operator", "") == "/"]
    with_slashes = Printer(tree, LATEX, {}, displayed=True, slashed=quotients).print(tree).text
    for latex in (to_latex(tree), with_slashes):
        assert read(latex, VALUES) == pytest.approx(expected, abs=1e-9), latex


@pytest.mark.parametrize(
    ("text", "careless"),
    [
        ("2*30", "2 30"),
        ("log(x)*y", r"\log x y"),
        ("Sum(y[i], i)*y[i]", r"\sum_i y_i y_i"),
        ("f*(x + y)", "f (x + y)"),
        ("x/y*2", "x/y 2"),
        ("x*Subs(x, x, 2)", r"x x \vert_{x = 2}"),
        ("A*B", "A B"),
        ("A + 1", "A + 1"),
    ],
)
def test_the_reader_is_misled_by_careless_printing(text, careless):
    assert read(careless, VALUES) != pytest.approx(value(parse(text), VALUES))


@pytest.mark.parametrize(
    "careless",
    [
        "A^2",
        r"\frac{1}{A}",
        r"\log A",
        r"\lvert A \rvert",
        r"A \oslash B \odot A",
        r"\sum_i y_i + y_i",
        r"x + x \vert_{x = 2}",
    ],
)
def test_the_reader_refuses_what_can_be_read_in_two_ways(careless):
    with pytest.raises(AssertionError):
        read(careless, VALUES)


def test_formulas_that_sound_alike_have_the_same_value():
    shapes = [*(f"({{}}) {sign} ({{}})" for sign in "+-*/^"), "-({})", "Subs({}, x, {})"]
    shapes += [f"{name}({{}})" for name in ("log", "exp", "Abs", "f")] + ["Sum({}, i)"]
    leaves = ("x", "2", "y[i]")
    small = {shape.format(*pair) for shape in shapes for pair in product(leaves, repeat=2)}
    pairs = [*product(small, leaves), *product(leaves, small)]
    heard = {}
    for text in sorted({shape.format(*pair) for shape in shapes for pair in pairs}):
        tree = without_brackets(parse(text))
        with suppress(ZeroDivisionError):
            first = heard.setdefault(to_speech(tree), (value(tree, VALUES), text))
            assert value(tree, VALUES) == pytest.approx(first[0]), (text, first[1])


def without_brackets(node):
    return replace(node.map(without_brackets), bracketed=False)
