"""`derivations.engine` offers what `handouts` and `figures` need of the engine, and no more."""

import ast
import pkgutil
from pathlib import Path

import pytest

from derivations import engine

ROOT = Path(__file__).parents[1]


def imports_in(*paths):
    """Each `from module import name`, wherever it stands."""
    trees = (ast.parse(path.read_bytes()) for path in paths)
    lines = (node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.ImportFrom))
    return {("." * line.level + (line.module or ""), a.name) for line in lines for a in line.names}


OFFERED = {name for home, name in imports_in(Path(engine.__file__)) if home[0] == "."} - {
    "exported"
}


def test_every_offered_name_is_there():
    assert "parse" in OFFERED
    assert [name for name in OFFERED if not hasattr(engine, name)] == []


def test_no_offered_name_shadows_a_module():
    assert OFFERED.isdisjoint(module.name for module in pkgutil.iter_modules(engine.__path__))


def test_other_names_are_missing():
    with pytest.raises(AttributeError, match="has no attribute 'prase'"):
        _ = engine.prase
