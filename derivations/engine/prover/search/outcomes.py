"""The joint distribution of a counterexample, told as tables of outcomes."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from itertools import product
from typing import Any, NamedTuple

import sympy

from ...semantics.meaning import scope_of
from ...semantics.probability.forms import averager_of
from ...semantics.probability.models import ModelAverager
from ...semantics.space import space_of
from ...semantics.symbolic import term_to_sympy
from ...semantics.terms import Term
from .distributions import Setup

PROBABILITY = "probability"


class Table(NamedTuple):
    names: tuple[str, ...]
    rows: dict[tuple[Any, ...], Any]  # the probability of each tuple of values


def told(setup: Setup, values: Mapping[str, Any]) -> tuple[list[str], dict[str, Any]]:
    """The independent tables in words, and their product as a column for each variable.

    `values` are the SymPy numbers of the point.
    """
    symbols = {sympy.Symbol(name): x for name, x in values.items() if isinstance(x, sympy.Expr)}
    tables = list(_tables(setup, lambda term: sympy.expand(term_to_sympy(term).xreplace(symbols))))
    sentences = [text for table in tables if (text := _in_words(table, setup))]
    rows = list(product(*(table.rows.items() for table in tables)))
    columns = zip(*(sum((outcome for outcome, _ in row), ()) for row in rows), strict=True)
    names = (name for table in tables for name in table.names)
    weights = tuple(math.prod(weight for _, weight in row) for row in rows)
    return sentences, {**dict(zip(names, columns, strict=True)), PROBABILITY: weights}


def _tables(setup: Setup, value: Callable[[Term], Any]) -> Iterator[Table]:
    if setup.atoms:
        rows = {tuple(map(sympy.Integer, way)): value(x) for way, x in setup.atoms.items()}
        yield Table(setup.variables, {way: weight for way, weight in rows.items() if weight})
        return
    averager = averager_of(scope_of(setup.given))
    assert isinstance(averager, ModelAverager)
    for block, outcomes in averager.outcomes.items():
        merged: dict[tuple[Any, ...], Any] = defaultdict(int)
        for weight, own in outcomes:
            row = tuple(value(own[name]) for name in block.names)
            merged[row] += sympy.factor(value(weight))
        yield Table(block.names, {row: weight for row, weight in merged.items() if weight != 0})


def _in_words(table: Table, setup: Setup) -> str:
    variables = space_of(setup.given).variables
    names = [f"{name}[i]" if variables[name].size else name for name in table.names]
    if all(variables[name].is_event for name in table.names):
        return ", ".join(f"P({_happening(names, row)}) = {x}" for row, x in table.rows.items())
    weights = list(table.rows.values())
    if not weights[0].is_number:
        return f"the joint density of {' and '.join(names)} = their own times {_text(weights[0])}"
    columns = zip(names, table.names, zip(*table.rows, strict=True), strict=True)
    # A variable with a named distribution stands for its own draw.
    settings = [
        f"{label} = {_listed(column)}"
        for label, name, column in columns
        if set(column) != {sympy.Symbol(name)}
    ]
    if len(weights) > 1:
        return f"{', '.join(settings)} with probabilities {_listed(weights)}"
    return ", ".join(settings)


def _happening(names: list[str], row: tuple[Any, ...]) -> str:
    return ", ".join(x if happens else f"not {x}" for x, happens in zip(names, row, strict=True))


def _listed(values: Any) -> str:
    return f"({', '.join(map(_text, values))})" if len(values) > 1 else _text(values[0])


def _text(value: Any) -> str:
    def as_indicator(*cases: Any) -> Any:
        return sympy.Function("indicator")(sympy.Symbol(str(cases[0].cond)))

    plain = value.replace(sympy.Piecewise, as_indicator).replace(
        sympy.KroneckerDelta, lambda a, b: sympy.Symbol(f"indicator({b} = {a})")
    )
    return str(plain).replace("**", "^")
