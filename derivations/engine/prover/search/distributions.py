"""The search for a joint distribution that meets the `given` facts, and under which a claim fails.

Unknown means are not free numbers, so no point of theirs is a counterexample. The claim is read
again under each of some small models, whose unknowns are free. Only the probabilities of events are
searched as they stand, since those of their atoms say all that there is to say of them.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice

from ...semantics import terms
from ...semantics.averages import Ledger, outcome_of
from ...semantics.domain import Condition, Domain
from ...semantics.given import Given
from ...semantics.meaning import domain_of, scope_of
from ...semantics.probability.facts import MAX_LINKED_EVENTS, atoms_of
from ...semantics.probability.forms import averager_of
from ...semantics.probability.models import ModelAverager, models_of
from ...semantics.statements import denial, is_relation
from ...semantics.terms import Term, TooLarge
from ..algebra.case import Setting
from ..algebra.factors import cancelled
from ..budget import allowance
from ..claims import Claim
from ..cuts import as_fact
from ..evaluator import Evaluator, Point
from ..obstacles import Impossible, Obstacle
from ..region import Region
from .coins import CoinSampler
from .counterexamples import Found, Refuter
from .samples import NoValue, RootSampler, Sampler
from .simplest import complexity
from .trials import Trial, meets, trial

GLANCE_WORK, SEARCH_WORK = 12_000, 60_000  # for each model
SECOND_GLANCES, SMALLER_TABLES = 12, 16

Atoms = dict[tuple[bool, ...], Term]


@dataclass(frozen=True)
class Setup:
    """A domain each of whose points is a joint distribution that meets the facts."""

    given: Given
    domain: Domain
    variables: tuple[str, ...]
    ordinary: frozenset[str]  # the author's names that are tied to them
    unknowns: tuple[str, ...]  # of the model, or the probabilities of events
    # The unknowns that are left to linear programs, as a `CoinSampler` takes them.
    probabilities: Mapping[str, int] = field(default_factory=dict)
    atoms: Atoms | None = None  # of the events

    @property
    def names(self) -> frozenset[str]:
        return self.ordinary.union(self.unknowns)

    @property
    def tests(self) -> list[Term]:
        return [condition.test for condition in self.domain.about(self.names)[1]]

    def coin_sampler(
        self, extra: Sequence[Term] = (), also: frozenset[str] = frozenset()
    ) -> CoinSampler:
        names, conditions = self.domain.about(self.names | also)
        tests = [*(condition.test for condition in conditions), *extra]
        return CoinSampler(self.domain, names, tests, self.probabilities, self.ordinary)


def setups(given: Given, domain: Domain, names: frozenset[str]) -> Iterator[Setup]:
    """For the random variables that are tied to these names."""
    names, ledger = domain.about(names)[0], domain.ledger
    variables, averages = ledger.variables_of(names), ledger.among(names)
    ordinary = names.difference(ledger.averages, (outcome_of(name).name for name in variables))
    if all(each.is_of_coins for each in averages) and len(variables) <= MAX_LINKED_EVENTS:
        scope = scope_of(given)
        atoms = atoms_of(variables, scope)
        own = scope.reading.ledger.averages
        plain = replace(domain_of(given), ledger=Ledger())
        plain = plain.assuming(*(terms.test(atom, "+0") for atom in atoms.values()))
        sizes = {name: len(each.variables) for name, each in own.items()}
        yield Setup(given, plain, variables, ordinary, tuple(own), sizes, atoms)
    for model in models_of(variables, averager_of(scope_of(given))):
        with suppress(TooLarge):
            modelled = domain_of(lines := replace(given, model=model))
            if meets((x.test for x in modelled.conditions if not x.test.free), {}):
                plain = _with_plain_equations(modelled)
                averager = averager_of(scope_of(lines))
                assert isinstance(averager, ModelAverager)
                yield (setup := Setup(lines, plain, variables, ordinary, plain.order))
                # A fact such as `P(X > 0) = 0.3` is met by the weights, once the values are drawn.
                weights = dict.fromkeys(averager.unknowns.weights, 1)
                if weights and any(test.name == "0" for test in setup.tests):
                    yield replace(setup, domain=replace(plain, order=()), probabilities=weights)


def _with_plain_equations(domain: Domain) -> Domain:
    """A variance seems to depend on the mean until it is multiplied out."""
    equations = [x for x in domain.conditions if x.test.name == "0" and is_relation(x.test)]
    ranges = (x.test for x in domain.conditions if len(x.test.free) == 1 and x not in equations)
    plain: dict[Condition, Condition] = {}
    with suppress(Obstacle, Impossible):
        facts = tuple(map(as_fact, filter(is_relation, ranges))) if equations else ()
        region = Region(Setting(domain, {}, facts))
        for each in equations if not region.values else ():
            with suppress(Obstacle):
                gap = cancelled(region.normal(each.test.parts[0])).term
                plain[each] = replace(each, test=terms.test(gap, "0")) if gap.free else each
    return replace(domain, conditions=[plain.get(each, each) for each in domain.conditions])


class _ModelRefuter(Refuter):
    def sampler(self, extra: Sequence[Term] = ()) -> Sampler:
        tests = [*self.mover.tests, *extra]
        return RootSampler(self.domain, self.names, tests, self.claim.tests)

    def second_glance(self) -> None:
        """Few draws meet the facts, so a glance may have seen no point at all."""
        sampler = self.sampler()
        with suppress(Found), allowance(GLANCE_WORK):
            for round_ in range(SECOND_GLANCES):
                with suppress(NoValue):
                    self.attempt(sampler.sample(0.3) if round_ % 2 else sampler.generic(), "sure")


class _CoinRefuter(Refuter):
    def __init__(self, claim: Claim, setup: Setup) -> None:
        super().__init__(claim, setup.domain, setup.names)
        self.setup = setup

    def sampler(self, extra: Sequence[Term] = ()) -> Sampler:
        return self.setup.coin_sampler(extra, self.names)

    def glance_at_numbers(self) -> None:
        self.try_tables(2)

    def try_solved_points(self) -> None:
        self.try_tables(SECOND_GLANCES)

    def try_tables(self, count: int) -> None:
        for point in self.tables(count):
            self.attempt(point, "exact")

    def tables(self, count: int) -> Iterator[Point]:
        """An inequality may fail in a corner alone, so every other table is aimed at a failure."""
        free = self.sampler()
        aimed = free if self.is_equation else self.sampler([denial(self.claim.tests[0])])
        for round_ in range(count):
            with suppress(NoValue):
                yield (aimed if round_ % 2 else free).sample(0, short=True, is_generic=round_ == 1)

    def simplify(self) -> None:
        def rank(failure: Trial) -> tuple:
            outcomes = map(Evaluator(failure.point), (self.setup.atoms or {}).values())
            return bool(failure.undefined), sum(map(bool, outcomes)), complexity(failure.point)

        for point in self.tables(SMALLER_TABLES):
            assert self.failure
            if (found := trial(self.claim, point, "exact")).result == "fails":
                self.failure = min(self.failure, found, key=rank)


class DistributionRefuter:
    """A `Refuter` for each setup, behind the methods of one."""

    def __init__(self, claim: Claim, domain: Domain, reread: Callable[[Given], Claim]) -> None:
        self.names: frozenset[str] = frozenset()
        self._claim, self._reread = claim, reread
        self._setups = setups(claim.given, domain, claim.free)
        self._started: list[tuple[Setup, Refuter]] = []

    def _refuters(self) -> Iterator[Refuter]:
        """Until one of them finds a failure."""
        done = 0
        while not self.failure and (done < len(self._started) or self._start_another()):
            yield self._started[done][1]
            done += 1

    def _start_another(self) -> bool:
        for setup in self._setups:
            with suppress(TooLarge):
                claim = self._reread(setup.given) if setup.given.model else self._claim
                domain = claim.with_subscripts(setup.domain)
                refuter = (
                    _CoinRefuter(claim, replace(setup, domain=domain))
                    if setup.probabilities
                    else _ModelRefuter(claim, domain, setup.names)
                )
                self._started.append((setup, refuter))
                return True
        return False

    @property
    def found(self) -> tuple[Setup, Refuter]:
        return next(pair for pair in self._started if pair[1].failure)

    @property
    def failure(self) -> Trial | None:
        return next((each.failure for _, each in self._started if each.failure), None)

    @property
    def tally(self) -> Counter[str]:
        return sum((refuter.tally for _, refuter in self._started), Counter())

    def glance(self) -> None:
        for refuter in islice(self._refuters(), 1):
            refuter.glance()

    def second_glance(self) -> None:
        for refuter in self._refuters():
            with allowance(GLANCE_WORK):
                refuter.glance()
            if not refuter.failure:
                refuter.second_glance()

    def search(self, _suspicions: Sequence[Term]) -> None:
        for refuter in self._refuters():
            with allowance(SEARCH_WORK):
                refuter.search([])

    def simplify(self) -> None:
        self.found[1].simplify()
