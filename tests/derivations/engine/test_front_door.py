"""`derivations.engine` offers what `handouts` and `figures` need of the engine, and no more."""

import ast
import pkgutil
import re
from pathlib import Path

import pytest

import derivations
from derivations import engine

ROOT = Path(__file__).parents[3]


def imports_in(*paths):
    """Each `from module import name`, wherever it stands."""
    trees = (ast.parse(path.read_bytes()) for path in paths)
    lines = (node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.ImportFrom))
    return {("." * line.level + (line.module or ""), a.name) for line in lines for a in line.names}


OFFERED = {name for home, name in imports_in(Path(engine.__file__)) if home[0] == "."} - {
    "exported"
}
TAKEN = imports_in(*ROOT.glob("handouts/**/*.py"), *ROOT.glob("figures/**/*.py"))
OPEN = re.compile(r"derivations(\.engine(\.tex|\.reading)?|\.(topics|scores|arrays)(\.\w+)?)?")


def test_nothing_goes_round_the_door():
    homes = {home for home, _ in TAKEN if home.startswith("derivations")}
    assert "derivations" in homes
    assert {home for home in homes if not OPEN.fullmatch(home)} == set()
    assert {name for home, name in TAKEN if home == "derivations"} <= set(dir(derivations))


def test_exactly_the_offered_names_are_taken():
    assert {name for home, name in TAKEN if home == "derivations.engine"} - {"tex"} == OFFERED


def test_every_offered_name_is_there():
    assert "parse" in OFFERED
    assert [name for name in OFFERED if not hasattr(engine, name)] == []


def test_no_offered_name_shadows_a_module():
    assert OFFERED.isdisjoint(module.name for module in pkgutil.iter_modules(engine.__path__))


def test_other_names_are_missing():
    with pytest.raises(AttributeError, match="has no attribute 'prase'"):
        _ = engine.prase
