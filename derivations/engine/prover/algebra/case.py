"""A part of the domain, cut out by facts, and what a rule may ask about it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from ...functions.rounding import FLOOR
from ...functions.special import GAMMA
from ...semantics.domain import Domain
from ...semantics.terms import Head, Rational, Term
from ..signs import NONNEGATIVE, Signs
from .poly import Poly, inside_of, power_of


@dataclass(frozen=True)
class Fact:
    subject: Term
    signs: Signs
    is_given: bool = False  # then it also says that the subject is defined


@dataclass(frozen=True)
class Setting:
    domain: Domain
    spans: dict[Term, tuple[Term, Term]]  # of bound indices; shared by all cases of a claim
    facts: tuple[Fact, ...] = ()
    unrolls: bool = False  # whether sums over vectors of fixed length are written out
    is_thorough: bool = False  # whether the sign of every factor and log is searched for
    vanishing: Term | None = None  # a positive variable that is as small as need be
    is_at_an_outcome: bool = False  # whether its facts may be about one outcome of many

    def assuming(self, subject: Term, signs: Signs) -> Setting:
        return replace(self, facts=(*self.facts, Fact(subject, signs)))


@dataclass(frozen=True)
class Bound:
    """The atom lies above (side 1) or below (side -1) the value."""

    side: int
    value: Poly
    is_strict: bool = False


class Case(ABC):
    """Normal forms need signs, and signs need normal forms. Both reach the other through this."""

    normal: Callable[[Term], Poly]  # which shows that the term is defined throughout the case
    known: Callable[[Term], Poly]  # the normal form of a term that is known to be defined
    depth: int  # of lemmas within lemmas

    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self.domain = setting.domain
        self.values: dict[Term, Term] = {}  # of the variables and entries that equations fix
        self.matrices: Any = None  # what prover/matrices has worked out in this case
        self.signed_means: dict[Any, Any] = {}  # and analysis/averages.py
        self.knows_means = False  # that is slow, so it waits until the plain facts are in

    @abstractmethod
    def signs(self, poly: Poly) -> Signs:
        """A set that holds every sign the polynomial takes."""

    @abstractmethod
    def bounded_signs(self, poly: Poly) -> Signs:
        """The same, from the bounds on its atoms alone, with no lemma."""

    @abstractmethod
    def plain_signs(self, poly: Poly) -> Signs:
        """The same, from what can be seen at a glance."""

    @abstractmethod
    def bounds_on(self, base: Term, among: Poly) -> list[Bound]:
        """The bounds on an atom of a polynomial."""

    @abstractmethod
    def learn(self, poly: Poly, signs: Signs) -> Poly:
        """Remember signs that the polynomial's origin shows but its form may hide."""

    @abstractmethod
    def note(self, poly: Poly, signs: Signs) -> None:
        """Take in a fact: its signs, what they say of its factors, and the bounds that follow."""

    def within(self, setting: Setting) -> Case:
        """Raises Impossible if the facts clash, and Split if one of them needs that."""
        return type(self)(setting)

    def assuming(self, subject: Term, signs: Signs) -> Case:
        return self.within(self.setting.assuming(subject, signs))

    def has(self, poly: Poly, wanted: Signs) -> bool:
        return self.plain_signs(poly) <= wanted or self.signs(poly) <= wanted

    def range_of(self, base: Term) -> tuple[Rational | None, Rational | None]:
        """The best numbers that an atom is known not to pass."""
        bounds = self.bounds_on(base, power_of(base))
        ends = [(bound.side, n) for bound in bounds if (n := bound.value.number) is not None]
        low = max((n for side, n in ends if side > 0), default=None)
        return low, min((n for side, n in ends if side < 0), default=None)

    def value_of(self, plain: Term) -> Poly:
        return self.known(self.values[plain]) if plain in self.values else power_of(plain)

    def index(self, bound: Term, first: Term, last: Term) -> Term:
        self.setting.spans[bound] = first, last
        return bound

    def span(self, index: Term) -> tuple[Poly, Poly]:
        first, last = self.setting.spans[index]
        return self.known(first), self.known(last)

    def is_whole(self, poly: Poly) -> bool:
        return all(
            coefficient.denominator == 1
            and all(e > 0 and e.denominator == 1 and self.is_whole_atom(base) for base, e in powers)
            for powers, coefficient in poly.coefficients.items()
        )

    def is_whole_atom(self, base: Term) -> bool:
        if base.function is GAMMA:
            return self.is_whole(inside_of(base))
        if base.head == Head.EXP:
            return self._is_whole_power(inside_of(base))
        if base.head == Head.ENTRY and base.name in self.domain.vectors:
            return self.domain.vectors[base.name].is_whole
        if base.head != Head.VARIABLE:
            return base.head in (Head.TEST, Head.POWER, Head.PLACE) or base.function is FLOOR
        return base.name in self.domain.whole or base in self.setting.spans

    def _is_whole_power(self, exponent: Poly) -> bool:
        """Whether it is n*log(b), for a whole b and a count n."""
        logs = [base for base in exponent.atoms if base.head == Head.LOG]
        if len(logs) != 1 or not (line := exponent.linear_in(logs[0])) or line[1]:
            return False
        is_whole = self.is_whole(inside_of(logs[0])) and self.is_whole(line[0])
        return is_whole and self.plain_signs(line[0]) <= NONNEGATIVE
