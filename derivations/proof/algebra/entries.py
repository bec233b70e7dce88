"""What the kind of a vector says about its entries."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ...formula import terms
from ...formula.terms import Head, Term
from ..signs import NIL, POSITIVE
from .indicators import indicator
from .poly import ONE, Poly, power_of, total

if TYPE_CHECKING:
    from ..case import Case

MAX_UNROLLED = 1000


def entry(case: Case, name: str, subscripts: Sequence[Poly]) -> Poly:
    vector = case.domain.vectors.get(name)
    if vector and vector.kind == "onehot":
        hot = case.index(terms.variable(f"{name}'hot"), terms.ONE, vector.sizes[0])
        return indicator(case, subscripts[0] - case.value_of(hot), NIL)
    plain = terms.entry(name, *(subscript.term for subscript in subscripts))
    if vector and vector.kind == "simplex" and case.unrolls:
        sizes = [case.known(size).number for size in vector.sizes]
        if [subscript.number for subscript in subscripts] == sizes and None not in sizes:
            return _last_of_simplex(case, plain)
    return case.value_of(plain)


def _last_of_simplex(case: Case, last: Term) -> Poly:
    sizes = [int(size.value) for size in last.parts]
    if math.prod(sizes) > MAX_UNROLLED:
        return power_of(last)
    *others, _ = itertools.product(*(range(1, size + 1) for size in sizes))
    entries = (terms.entry(last.name, *map(terms.number, place)) for place in others)
    rest = ONE - total(map(case.value_of, entries))
    case.note(rest, POSITIVE)
    return rest


def is_all_of_simplex(case: Case, plain: Term, indices: Sequence[Term]) -> bool:
    """Whether summing this entry over these indices gives 1."""
    vector = case.domain.vectors.get(plain.name) if plain.head == Head.ENTRY else None
    if not vector or vector.kind != "simplex" or sorted(plain.parts) != sorted(indices):
        return False
    spans = [(ONE, case.known(size)) for size in vector.sizes]
    return [case.span(index) for index in plain.parts] == spans


def open_choice(case: Case, term: Term, name: str | None = None) -> tuple[Term, ...] | None:
    """A variable or entry from a finite set that is not yet fixed, and then its values."""
    for part in term.walk():
        if part.head == Head.VARIABLE:
            choices = case.domain.choices.get(part.name)
        elif (
            part.head == Head.ENTRY and part.name in case.domain.vectors and part.free <= term.free
        ):
            choices = case.domain.vectors[part.name].choices
        else:
            continue
        if choices and (name is None or name in part.free) and not case.is_fixed(part, choices):
            return part, *choices
    return None
