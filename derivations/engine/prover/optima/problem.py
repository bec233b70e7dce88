"""What is to be made least, and over what."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from ...semantics import terms
from ...semantics.statements import TRUE, all_of, conjuncts
from ...semantics.terms import INFINITY, ONE, Head, Term, add, mul
from ...semantics.vectors import Vector, free_vector
from ..algebra.case import Case
from ..algebra.isolation import sure_sign
from ..algebra.poly import Poly, inside_of, parted, power_of, total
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


def unwrapped(case: Case, function: Poly, name: str) -> tuple[Poly, Callable[[Term], Term]]:
    """What lies inside a root, a log or an exponential, and the rising function around it."""
    varying = [term for term in function.monomials() if name in term.free]
    if len(varying) != 1:
        return function, add
    scale, powers = parted(varying[0], name)
    (base, exponent), *others = powers.items()
    outside: Callable[[Term], Term]
    if all(each.head == Head.EXP for each in powers):
        inside, outside = total(inside_of(b) * e for b, e in powers.items()), terms.exp
    elif not others and base.head == Head.LOG and exponent == 1:
        inside, outside = inside_of(base), terms.log
    elif not others and 0 < exponent < 1:
        inside, outside = power_of(base), partial(terms.power, exponent=terms.number(exponent))
    else:
        return function, add
    if not (side := sure_sign(case, scale)):
        raise Stuck
    core, restored = unwrapped(case, inside * side, name)
    rest = (function - varying[0]).term
    return core, lambda u: add(rest, mul(scale.term, outside(mul(terms.number(side), restored(u)))))
