"""Imports that wait until their name is used, and are written only once."""

from functools import cache
from importlib import import_module
from sys import modules


def exported(package: str, name: str) -> object:
    """What the package imports under `if TYPE_CHECKING:` by this name."""
    if home := _homes(package).get(name):
        return getattr(import_module(home, package), name)
    raise AttributeError(f"module '{package}' has no attribute '{name}'")


@cache
def _homes(package: str) -> dict[str, str]:
    import ast

    with open(str(modules[package].__file__), "rb") as source:
        tree = ast.parse(source.read())
    branch = next(node for node in tree.body if isinstance(node, ast.If))
    return {
        alias.name: f"{'.' * line.level}{line.module}"
        for line in branch.body
        if isinstance(line, ast.ImportFrom)
        for alias in line.names
    }
