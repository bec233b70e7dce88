"""Shows that relations cannot hold together, by solving each of them for the same name."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from ..semantics import terms
from ..semantics.terms import Term
from .algebra.atoms import open_choice, require_no_test
from .algebra.case import Case, Fact, Setting
from .algebra.factors import factored
from .algebra.isolation import Isolation, sure_sign
from .algebra.poly import Poly
from .budget import allowance
from .obstacles import Impossible, Obstacle, Split
from .region import Region
from .signs import ANY, NIL, Signs, of_product, raised, scaled, times

MAX_MOVES, MAX_MOVES_ALONE = 14, 4
MAX_NAMES = 6
WORK_ALONE, WORK_PER_NAME = 6_000, 40_000

Relations = tuple[Fact, ...]


def clash(setting: Setting, relations: Sequence[Fact]) -> bool:
    """Whether no point of the setting meets them all. One that is undefined is not met."""
    mentions = Counter(name for fact in relations for name in sorted(fact.subject.free))
    solvers = [_Solver(setting, name) for name, _ in mentions.most_common(MAX_NAMES) or [("", 0)]]
    starts = [tuple(relations)] * len(solvers)
    with suppress(Split, Impossible):
        case = Region(setting)
        starts = [tuple(solver.alone(case, fact) for fact in starts[0]) for solver in solvers]
    attempts = sorted(
        zip(solvers, starts, strict=True), key=lambda pair: _difficulty(pair[0].name, pair[1])
    )
    for solver, start in attempts:
        with allowance(WORK_PER_NAME):
            if solver.closes(start, MAX_MOVES):
                return True
    return False


def _relation(subject: Term, signs: Signs) -> Fact:
    return Fact(subject, signs, is_given=True)


def _difficulty(name: str, relations: Relations) -> tuple[int, int]:
    """Best is a name that all relations hold, and each only once."""
    counts = [_occurrences(name, fact.subject) for fact in relations]
    return counts.count(0), sum(counts)


def _occurrences(name: str, term: Term) -> int:
    inside = (_occurrences(name, part) for part in term.parts if name in part.free)
    return (term.name == name) + sum(inside)


@dataclass(frozen=True)
class _Solver:
    setting: Setting
    name: str

    def alone(self, case: Case, fact: Fact) -> Fact:
        """As far as it can be solved without the others."""
        with suppress(Obstacle), allowance(WORK_ALONE):
            for _ in range(MAX_MOVES_ALONE):
                fact = _relation((poly := case.normal(fact.subject)).term, fact.signs)
                if not (simpler := self.simpler(case, poly, fact.signs)):
                    break
                fact = simpler
        return fact

    def closes(self, relations: Relations, moves: int) -> bool:
        """Each relation is read where the others hold, since it may vanish where it does."""
        readings: list[tuple[Fact, Case, Poly]] = []
        wishes: list[Split] = []
        for fact in relations:
            others = (other for other in relations if other != fact)
            try:
                case: Case = Region(replace(self.setting, facts=(*self.setting.facts, *others)))
                poly = case.normal(fact.subject)
                if not case.plain_signs(poly) & fact.signs:
                    return True
                readings.append((fact, case, poly))
            except Impossible:
                return True
            except Split as split:
                wishes.append(split)
            except Obstacle:
                pass
        for fact, case, poly in sorted(readings, key=lambda reading: len(reading[2])):
            with suppress(Obstacle), allowance(WORK_ALONE):
                if not case.signs(poly) & fact.signs:
                    return True
        for fact, case, poly in readings if moves else ():
            try:
                if simpler := self.simpler(case, poly, fact.signs):
                    changed = (simpler if each == fact else each for each in relations)
                    return self.closes(tuple(changed), moves - 1)
            except Split as split:
                wishes.append(split)
            except Obstacle:
                pass
        cuts = [[_relation(wish.subject, part) for part in wish.parts] for wish in wishes]
        cuts += [_choices(case, fact.subject) for fact, case, _ in readings]
        for parts in cuts if moves else ():
            if parts and not any(part in relations for part in parts):
                return all(self.closes((*relations, part), moves - 1) for part in parts)
        return False

    def simpler(self, case: Case, poly: Poly, wanted: Signs) -> Fact | None:
        """What a relation says of its one factor of unknown sign, a move nearer to solved."""
        require_no_test(poly)
        parts = factored(poly)
        signs = {f: raised(case.plain_signs(f), e) for f, e in parts.factors.items()}
        unsettled = sorted((factor for factor in signs if len(signs[factor]) > 1), key=len)
        if not unsettled:
            return None
        *others, factor = unsettled
        for other in others:
            signs[other] = raised(case.signs(other), parts.factors[other])
            if len(signs[other]) > 1:
                raise Split(other.term)
        rest = scaled(of_product(signs[f] for f in signs if f != factor), parts.scale)
        exponent = parts.factors[factor]
        own = Signs(s for s in ANY if times(raised(Signs({s}), exponent), rest) & wanted)
        step = Isolation(case, self.name, partial(sure_sign, case)).step(factor)
        if step is None and poly.primitive[1] != factor:
            step = factor.term
        return None if step is None or own == ANY else _relation(step, own)


def _choices(case: Case, subject: Term) -> list[Fact]:
    name, *values = open_choice(case, subject) or (subject,)
    return [_relation(terms.subtract(name, value), NIL) for value in values]
