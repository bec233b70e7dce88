import ast
import pkgutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

import derivations
from derivations.topics import LIBRARY

SOURCE = Path(derivations.__file__)


def output_of(program):
    """What a program prints in a new interpreter, where nothing is imported yet."""
    command = [sys.executable, "-c", program]
    return subprocess.check_output(command, cwd=SOURCE.parents[1], text=True).strip()


@pytest.mark.parametrize(
    ("statement", "loaded"),
    [
        ("import derivations", []),
        ("import derivations.engine.syntax.tree", []),
        ("from derivations.topics import LIBRARY", []),
        ("from derivations import check, derive, entropy, softmax_gradient", []),
        ("from derivations import entropy; entropy([1])", ["sympy"]),
        ("from derivations import arrays", ["numpy"]),
    ],
)
def test_imports_load_only_what_they_need(statement, loaded):
    heavy = ["matplotlib", "numpy", "scipy", "sympy"]
    program = f"import sys\n{statement}\nprint([name for name in {heavy} if name in sys.modules])"
    assert output_of(program) == str(loaded)


def test_importing_proves_nothing():
    program = """
import sys
proving = []
sys.setprofile(lambda frame, *_: proving.append(1) if frame.f_code.co_name == "check" and
               frame.f_globals["__name__"].startswith("derivations.engine.prover") else None)
from derivations import sigmoid_derivative
before = bool(proving)
sigmoid_derivative.status
print(before, bool(proving))
"""
    assert output_of(program) == "False True"


def test_no_global_setting_changes():
    program = """
import decimal, sys, warnings
import mpmath, numpy, scipy.special, sympy
def settings():
    return repr([mpmath.mp.prec, numpy.geterr(), numpy.get_printoptions(), warnings.filters,
                 sys.displayhook, sys.getrecursionlimit(), decimal.getcontext().prec,
                 sympy.printing.printer.Printer._global_settings])
before = settings()
from derivations import *
from derivations import arrays
arrays.bernoulli_entropy([0, 1]), bernoulli_entropy(0), check("log(x) < 1", "x > 0")
print(settings() == before)
"""
    assert output_of(program) == "True"


def test_type_checkers_see_what_is_exported():
    [branch] = [node for node in ast.parse(SOURCE.read_text()).body if isinstance(node, ast.If)]
    declared = {
        alias.name: getattr(import_module(f"derivations.{line.module}"), alias.name)
        for line in branch.body
        for alias in line.names
    }
    assert declared == {name: getattr(derivations, name) for name in derivations.__all__}


def test_completion_offers_only_names_that_work():
    assert set(derivations.__all__) < set(dir(derivations))
    assert all(hasattr(derivations, name) for name in dir(derivations))


def test_no_exported_name_shadows_a_module():
    modules = {module.name for module in pkgutil.iter_modules(derivations.__path__)}
    assert modules.isdisjoint(derivations.__all__)


def test_every_derivation_can_be_imported_by_its_name():
    assert {name: getattr(derivations, name) for name in LIBRARY} == LIBRARY


@pytest.mark.parametrize("name", ["bernouli_entropy", "evaluate", "_repr_html_"])
def test_other_names_are_missing(name):
    assert not hasattr(derivations, name)
