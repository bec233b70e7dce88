"""What is concave in t, and 0 at t = 0 and t = 1, is not negative between: Jensen's inequality.

The bend of a term is the signs of its second derivative. Composition gives it at kinks too.
"""

from __future__ import annotations

from dataclasses import replace

from ..semantics import terms
from ..semantics.domain import Domain
from ..semantics.places import rewritten
from ..semantics.slopes import derivative
from ..semantics.terms import ONE, ZERO, Head, Term, mul, substitute, subtract, test
from .budget import allowance
from .quantifiers import Proves, at_new_indices
from .signs import ANY, NIL, NONNEGATIVE, NONPOSITIVE, Signs, of_sum, scaled, spelt, times

WORK_PER_GOAL = 40_000
_TWO = terms.number(2)


def by_convexity(goal: Term, domain: Domain, proves: Proves) -> bool:
    [subject] = goal.parts
    if goal.name not in ("+0", "0-") or Head.UNKNOWN in subject.heads:
        return False

    def shown(relation: Term, domain: Domain) -> bool:
        with allowance(WORK_PER_GOAL):
            return proves(relation, domain)
        return False

    share = terms.fresh("t")
    general = rewritten(subject, lambda part: _as_mixture(part, share))
    options = [(share, general)] if share.name in general.free else []
    options += [(t, subject) for t in _shares(subject, domain)]
    for t, function in options:
        # The other lines about t are dropped, which only widens the domain.
        others = [each for each in domain.conditions if t.name not in each.test.free]
        outside = replace(domain, conditions=others)
        limits = terms.comparisons([ZERO, t, ONE], ("<=", "<="))
        between = outside.assuming(*limits)
        ends = (test(substitute(function, {t.name: end}), "0") for end in (ZERO, ONE))
        if (
            all(shown(end, outside) for end in ends)
            and (t == share or all(shown(limit, domain) for limit in limits))
            and _Bends(t, between, shown).of(function) <= scaled(spelt(goal.name), -1)
            and shown(test(function, "+0-"), between)
        ):
            return True
    return False


def _as_mixture(part: Term, t: Term) -> Term | None:
    """`(a + b)/2` is `t*a + (1 - t)*b` at a half."""
    match part:
        case Term(Head.MUL, (Term(Head.ADD, (a, b)), terms.HALF)):
            return terms.add(mul(t, a), mul(subtract(ONE, t), b))
        case Term(Head.SLOPE | Head.TERM):  # whose parts must go on agreeing
            return part
    return None


def _shares(subject: Term, domain: Domain) -> list[Term]:
    """The variables t that occur as `1 - t`, and on which no vector or choice depends."""
    parts = set(subject.walk())
    tied = frozenset().union(*map(domain.needs, [*domain.vectors, *domain.choices]))
    names = subject.free - tied - domain.whole - domain.choices.keys()
    return [t for t in map(terms.variable, sorted(names)) if subtract(ONE, t) in parts]


class _Bends:
    def __init__(self, t: Term, domain: Domain, proves: Proves) -> None:
        self.t, self.domain, self.proves = t, domain, proves

    def of(self, term: Term) -> Signs:
        """Of a term that is defined for each t from 0 to 1."""
        if term == self.t or self.is_constant(term):
            return NIL
        bend = self.by_composition(term)
        return bend if bend != ANY else self.signs(derivative(derivative(term, self.t), self.t))

    def by_composition(self, term: Term) -> Signs:
        match term:
            case Term(Head.ADD, parts):
                return of_sum(map(self.of, parts))
            case Term(Head.MUL, parts):
                varying, *others = sorted(parts, key=self.is_constant)
                if self.is_constant(*others):
                    bend = self.of(varying)
                    return bend if bend in (NIL, ANY) else times(bend, self.signs(mul(*others)))
            case Term(Head.GUARD, (value, *_)):
                return self.of(value)
            case Term(Head.SUM | Head.ARRAY) if inside := self.under(term):
                return inside[0].of(inside[1])
            case Term(Head.MAX | Head.GREATEST | Head.EXP, parts) if self.are_convex(*parts):
                return NONNEGATIVE
            case Term(Head.MIN, parts) if all(self.of(part) <= NONPOSITIVE for part in parts):
                return NONPOSITIVE
            case Term(Head.ABS, (inner,)) if self.of(inner) == NIL:
                return NONNEGATIVE
            case Term(Head.LOG, (inner,)) if self.has_convex_log(inner):
                return NONNEGATIVE
            case Term(Head.POWER, (base, terms.HALF)) if self.is_squared_norm(base):
                return NONNEGATIVE
            case Term(Head.POWER, (base, Term(Head.NUMBER) as exponent)) if exponent.value > 1:
                is_square = exponent == _TWO and self.of(base) == NIL
                if is_square or (self.are_convex(base) and self.signs(base) == NONNEGATIVE):
                    return NONNEGATIVE
        return ANY

    def is_constant(self, *parts: Term) -> bool:
        return all(self.t.name not in part.free for part in parts)

    def are_convex(self, *parts: Term) -> bool:
        return all(self.of(part) <= NONNEGATIVE for part in parts)

    def signs(self, term: Term) -> Signs:
        return next(
            (spelt(s) for s in ("+0", "0-") if self.proves(test(term, s), self.domain)), ANY
        )

    def under(self, binder: Term) -> tuple[_Bends, Term] | None:
        """The same for any one term of a finite sum, and that term."""
        body, index, *ends = binder.parts
        if not self.is_constant(*ends) or any(map(terms.infinite_sign, ends)):
            return None
        domain, instance = at_new_indices({index: (ends[0], ends[1])}, body, self.domain)
        return _Bends(self.t, domain, self.proves), instance

    def has_convex_log(self, term: Term) -> bool:
        """Sums and products keep that."""
        if self.is_constant(term):
            return self.signs(term) == NONNEGATIVE
        if term.head == Head.SUM and (inside := self.under(term)):
            return inside[0].has_convex_log(inside[1])
        if term.head in (Head.ADD, Head.MUL):
            return all(map(self.has_convex_log, term.parts))
        return term.head == Head.EXP and self.are_convex(*term.parts)

    def is_squared_norm(self, term: Term) -> bool:
        """Whether it is a sum of squares of what is linear in t."""
        if term.head == Head.SUM and (inside := self.under(term)):
            return inside[0].is_squared_norm(inside[1])
        if term.head == Head.ADD:
            return all(map(self.is_squared_norm, term.parts))
        return term.head == Head.POWER and term.parts[1] == _TWO and self.of(term.parts[0]) == NIL
