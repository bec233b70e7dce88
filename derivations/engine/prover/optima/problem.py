"""What is to be made least, and over what."""

from __future__ import annotations

from dataclasses import dataclass

from ...semantics import terms
from ...semantics.statements import TRUE, all_of, conjuncts
from ...semantics.terms import INFINITY, ONE, Head, Term
from ...semantics.vectors import Vector, free_vector
from ..obstacles import Stuck

# The subscripts of the unknown's entry that is asked for, or None for the least value.
Place = tuple[Term, ...] | None


@dataclass(frozen=True)
class Problem:
    function: Term
    unknown: Term
    tests: tuple[Term, ...] = ()  # of the range
    sizes: tuple[Term, ...] = ()
    kind: str = ""

    @classmethod
    def of(cls, optimum: Term) -> Problem:
        body, unknown, *rest = optimum.parts
        sizes = tuple(rest if optimum.head == Head.MINIMUM else rest[: len(rest) // 2])
        tests: list[Term] = []
        if body.head == Head.CHOICE and body.parts[2] == INFINITY:
            tests, body = conjuncts(body.parts[0]), body.parts[1]
        entries = cls(body, unknown, sizes=sizes).entries
        if optimum.name == "simplex":
            tests.append(terms.delta(entries.total(entries.entry), ONE))
        elif optimum.name not in ("", "whole", "reals", "positives"):
            raise Stuck
        return cls(body, unknown, tuple(tests), sizes, optimum.name)

    @property
    def entries(self) -> Vector:
        return free_vector(self.unknown.name, tuple((ONE, size) for size in self.sizes))

    @property
    def allowed(self) -> Term:
        return all_of(self.tests) if self.tests else TRUE

    def asked(self, place: Place) -> Term:
        """The optimum as a term again."""
        parts = terms.choice(self.allowed, self.function, INFINITY), self.unknown, *self.sizes
        head = Head.MINIMUM if place is None else Head.MINIMISER
        return Term(head, (*parts, *(place or ())), self.kind)
