"""Every record of a function: its fields agree with each other, and every reading can use it."""

import re
from itertools import pairwise

import flint
import numpy as np
import pytest
import sympy
import typst

from derivations import check, differentiate, to_numpy
from derivations.engine.functions import FUNCTIONS, Action
from derivations.engine.numpy.primitives import of_record
from derivations.engine.printing import TYPST, Printer, to_latex, to_speech
from derivations.engine.semantics.matrices import signatures
from derivations.engine.semantics.symbolic import to_sympy
from derivations.engine.syntax.parser import parse
from derivations.engine.syntax.source import to_text

GRID = [sympy.Rational(n, 7) for n in range(-40, 41) if n % 7]
NUMBERS, WHOLES = ("3/10", "17/10"), ("5", "2")
VECTORS = ("(1/4, 3/4)", "(3/5, 2/5)")
BEYOND_SYMPYS_ALGEBRA = ("Gamma", "tan")  # it cannot show that they keep off their poles
MATRIX = "[[2, 1/3], [5, 3]]"


def records(*fields):
    """Those that have all these fields."""
    found = [each for each in FUNCTIONS.values() if all(getattr(each, f) for f in fields)]
    assert found
    return pytest.mark.parametrize("function", found, ids=lambda each: each.name)


def head_of(form):
    return form.partition(" :=")[0]


def parameters(form):
    return re.findall(r"\w+", head_of(form))[1:]


def example(function, form, text=None):
    """The call, or a text of the record, with values for its parameters."""
    arguments, rank = arguments_of(function, len(parameters(form)))
    values = dict(zip(parameters(form), arguments, strict=False))
    filled = re.sub(r"\w+", lambda name: values.get(name[0], name[0]), text or head_of(form))
    return filled + (f"[{', '.join('1' * rank)}]" if rank else "")


def arguments_of(function, count):
    """Values that it takes, and how many subscripts its result has."""
    for patterns, result in signatures(function):
        if len(patterns) == count:
            ranks = (0 if isinstance(each, str) else len(each) for each in patterns)
            return [("2", VECTORS[n], MATRIX)[rank] for n, rank in enumerate(ranks)], len(result)
    numbers = WHOLES if function.wholes else NUMBERS
    takes_numbers = function.action in (Action.ENTRYWISE, Action.DISTRIBUTION)
    gives_number = function.action in (Action.ENTRYWISE, Action.VECTORS_TO_NUMBER)
    return numbers if takes_numbers else VECTORS, 0 if gives_number else 1


def domain(function):
    """All of it, but for one that has kinks, jumps or poles that no `domain` names."""
    if function.breaks or function.name == "tan":
        return [f"0 < {parameters(function.form)[0]} < 1"]
    return [function.domain] if function.domain else []


def in_sympy(function):
    """Its variable and its value, by SymPy's own function where there is one."""
    x = sympy.Symbol(*parameters(function.form))
    if function.sympy:
        return x, getattr(sympy, function.sympy)(x)
    return x, to_sympy(head_of(function.form))


def inside(function):
    x, _ = in_sympy(function)
    return [p for p in GRID if not function.domain or to_sympy_relation(function.domain, x, p)]


def to_sympy_relation(text, x, point):
    relation = parse(text)
    left, right = (
        to_sympy(to_text(side).replace(x.name, f"({point})")) for side in relation.operands
    )
    return sympy.Rel(left, right, *relation.operators)


@records()
def test_it_is_read_and_printed(function):
    for call in map(head_of, (function.form, *function.other_forms)):
        tree = parse(call)
        assert to_text(tree) == call
        for spelling in function.spellings:
            assert parse(call.replace(function.name, spelling, 1)) == tree
        in_typst = Printer(tree, TYPST, {}).print(tree).text
        assert typst.compile(f"$ {in_typst} $".encode()).startswith(b"%PDF")
        for printed in (to_latex(tree), in_typst, to_speech(tree)):
            assert all(name in printed for name in parameters(call))


@records()
def test_every_reading_gives_it_one_value(function):
    for form in (function.form, *function.other_forms):
        call = example(function, form)
        value = float(to_sympy(call))
        assert to_numpy(call)() == pytest.approx(value, rel=1e-13)
        assert check(f"Abs({call} - ({value!r})) < 1e-13")
        assert check(f"{call} = {value + 1e-9!r}").status == "refuted"
        assert check(f"2*{call} = {call} + {call}", audit=True).audit == "symbolic"


@records("derivative")
def test_its_derivative_is_the_slope_of_sympys_function_and_is_proved_worked_and_compiled(function):
    x, value = in_sympy(function)
    step = sympy.Rational(1, 10**20)
    rises = (value.subs(x, p + step) - value.subs(x, p - step) for p in inside(function))
    expected = [float((rise / (2 * step)).evalf(30)) for rise in rises]
    points = {x.name: np.array(inside(function), dtype=float)}
    slope = f"Derivative({head_of(function.form)}, {x})"
    for formula in (function.derivative, slope):
        assert to_numpy(formula)(**points) == pytest.approx(expected, rel=1e-12)

    given = domain(function)
    assert check(f"{slope} = {function.derivative}", given, audit=True).audit == (
        "numeric" if function.name in BEYOND_SYMPYS_ALGEBRA else "symbolic"
    )
    wrong = "1" if function.derivative == "0" else f"2*({function.derivative})"
    assert check(f"{slope} = {wrong}", given).status == "refuted"
    chained = differentiate(f"{function.name}(t^2)", "t", "0 < t < 1")
    assert chained.status == "proved"
    assert all(step.reason for step in chained.steps)


@records("arb")
def test_a_primitives_libraries_agree_and_keep_to_its_domain_and_bounds(function):
    x, value = in_sympy(function)
    low, high = function.bounds
    for point in inside(function):
        exact = value.subs(x, point)
        ball = getattr(flint.arb(flint.fmpq(point.p, point.q)), function.arb)()
        assert float(ball) == pytest.approx(float(exact), rel=1e-12)
        in_floats = of_record(function)(np.array([float(point)]))
        assert in_floats == pytest.approx(float(exact), rel=1e-12)
        assert (low is None or low <= exact) and (high is None or exact <= high)
    for point in set(GRID) - set(inside(function)):
        assert check(f"{function.name}({point}) = {function.name}({point})").status == "refuted"


@records("values")
def test_its_exact_values_are_sympys(function):
    x, value = in_sympy(function)
    for argument, stated in function.values.items():
        assert sympy.simplify(value.subs(x, to_sympy(argument)) - to_sympy(stated)) == 0
        assert check(f"{function.name}({argument}) = {stated}")


@records("arb")
def test_what_it_says_of_its_shape_is_true(function):
    x, value = in_sympy(function)

    def at(point, text=None):
        return float((to_sympy(text) if text else value).subs(x, point))

    points = inside(function)
    if function.is_increasing:
        assert all(value.subs(x, a) < value.subs(x, b) for a, b in pairwise(points))
    for end, limit in zip((-sympy.oo, sympy.oo), function.limits or (), strict=False):
        assert sympy.limit(value, x, end) == to_sympy(limit)
    for point in points:
        if function.parity:
            assert at(-point) == pytest.approx(function.parity * at(point))
        if function.positive_if and to_sympy_relation(function.positive_if, x, point):
            assert at(point) > 0
        if function.recurrence:
            a, b = (at(point, text) for text in function.recurrence)
            assert at(point + 1) == pytest.approx(a * at(point) + b)


@records("sympy", "derivative")
def test_sympys_function_of_that_name_is_read_as_it(function):
    x, value = in_sympy(function)
    assert check(
        sympy.Eq(value, to_sympy(head_of(function.form)), evaluate=False), domain(function)
    )
    assert to_numpy(value)(**{x.name: 0.3}) == pytest.approx(float(value.subs(x, 0.3)))


@records("worked_as")
def test_the_forms_for_worked_steps_equal_its_definition(function):
    call = example(function, function.form)
    for text in function.worked_as:
        written_out = re.sub(r"Sum\((.*)\)", r"Sum((\1)[i], (i, 1, 2))", text)
        assert check(f"{call} = {example(function, function.form, written_out)}")
