"""How a claim fares at typical points, for mathematics that states no domain.

Unlike `check`, it passes over a point where a side is undefined, and looks for no rare failure.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import count, islice
from typing import Literal, TypeVar

from ..semantics.given import Given
from ..semantics.meaning import domain_of
from ..semantics.terms import Head, TooLarge
from ..syntax.errors import FormulaError
from ..syntax.tree import Node
from .budget import allowance, spend
from .claims import Claim, read_claims
from .evaluator import Assigned, Point
from .prover import Prover
from .search.counterexamples import Refuter
from .search.distributions import DistributionRefuter
from .search.points import inhabited_domain
from .search.refutations import refutation
from .search.samples import NoValue, Sampler
from .search.solutions import DENSE
from .search.trials import Trial, meets, trial
from .verdict import Verdict

# "holds" and "fails" are at every point where both sides have a value.
Showing = Literal["holds", "fails", "mixed", "undefined", "unsure"]

POINT_WORK, PROOF_WORK, SECONDS = 12_000, 12_000, 3.0
_PLAIN_POINTS = 8
_SIZES = (2, 3)  # much that is false holds at 1

Result = TypeVar("Result")


def within(work: float, attempt: Callable[[], Result]) -> Result | None:
    """None if the surveys that it makes take more work than that, so that one was cut short."""
    with allowance(work):
        result = attempt()
        spend(1)
        return result
    return None


class _Sizer(Sampler):
    sizes: frozenset[str]

    def completed(self, start: Point, names: Sequence[str]) -> dict[str, Assigned]:
        options = _SIZES if len(self.sizes) < 3 else _SIZES[:1]
        sized = {name: self.random.choice(options) for name in sorted(self.sizes)}
        if not meets((test for test in self.conditions if test.free <= self.sizes), sized):
            sized = {}
        return super().completed(sized, [name for name in names if name not in sized])


class Survey:
    def __init__(
        self, left: Node, operator: str, right: Node, given: Given, sizes: Collection[str]
    ) -> None:
        """Raises FormulaError for a claim that has no meaning."""
        self._given, self._sizes = given, sizes
        self._claims: list[Claim] = []
        self._failure: tuple[Claim, Trial] | None = None
        self._of_distributions: DistributionRefuter | None = None
        with allowance(PROOF_WORK, SECONDS), suppress(RecursionError):
            claims = read_claims(left, operator, right, given)
            self._domain = domain_of(given)
            self._claims = claims
        self._reread = lambda position, lines: read_claims(left, operator, right, lines)[position]

    def showing(self, points: int) -> Showing:
        if not self._claims:
            return "unsure"
        domain = self._claims[0].within(self._domain)
        if domain.ledger.among(domain.about(self._claims[0].free)[0]):
            return self._at_distributions()
        seen: Counter[str] = Counter()
        for result in islice(self._results(is_plain=False), 3 * points):
            seen[result] += 1
            if seen["holds"] + seen["fails"] == points or seen["unsure"]:
                break
        if seen["unsure"] or not seen:
            return "unsure"
        if seen["holds"]:
            return "mixed" if seen["fails"] else "holds"
        return "fails" if seen["fails"] else "undefined"

    @cached_property
    def is_proved(self) -> bool:
        with allowance(PROOF_WORK, SECONDS), suppress(TooLarge, RecursionError):
            provers = (Prover(x, c.within(self._domain)) for c in self._claims for x in c.tests)
            if self._claims and all(prover.proves() for prover in provers):
                with suppress(FormulaError):  # anything holds where the facts contradict
                    inhabited_domain(self._given)
                    return True
        return False

    def refutation(self) -> Verdict:
        """After a showing with a failure: the plainest that is found."""
        if self._of_distributions:
            return refutation(self._of_distributions)
        assert self._failure
        if not self._failure[1].undefined:
            any(each == "fails" for each in islice(self._results(is_plain=True), _PLAIN_POINTS))
        claim, failure = self._failure
        refuter = Refuter(claim, claim.within(self._domain))
        refuter.failure = failure
        return refutation(refuter)

    def _results(self, *, is_plain: bool) -> Iterator[str]:
        first = self._claims[0]
        names = frozenset().union(*(claim.free for claim in self._claims))
        refuter = Refuter(first, first.within(self._domain), names)
        tests = refuter.mover.tests
        draw: Callable[[], Point] = partial(
            refuter.solver().small, _SIZES, DENSE if is_plain else ()
        )
        # Solving for a point is slow, and only an equation among the facts needs it.
        if all(test.name != "0" for test in tests):
            sampler = _Sizer(refuter.domain, refuter.names, tests, first.tests)
            sampler.sizes = refuter.names.intersection(self._sizes)
            draw = partial(sampler.sample, 0, short=True) if is_plain else sampler.generic
        for _ in count() if refuter.names else [0]:
            result = "unsure"
            with allowance(POINT_WORK, SECONDS), suppress(NoValue, TooLarge, RecursionError):
                result = self._at(draw())
            yield result

    def _at(self, point: Point) -> str:
        result = "holds"
        for claim in self._claims:
            is_slow = not claim.tests[0].heads.isdisjoint((Head.INTEGRAL, Head.LIMIT))
            found = trial(claim, point, "sure" if is_slow or not point else "glance")
            if found.result == "fails":
                if not (found.undefined and self._failure):
                    self._failure = claim, found
                return "undefined" if found.undefined else "fails"
            result = result if found.result == "holds" else "unsure"
        return result

    def _at_distributions(self) -> Showing:
        claim = self._claims[0]
        refuter = DistributionRefuter(claim, claim.within(self._domain), partial(self._reread, 0))
        for look in (refuter.glance, refuter.second_glance):
            with allowance(PROOF_WORK, SECONDS), suppress(TooLarge):
                look()
            if refuter.failure:
                self._of_distributions = refuter
                return "unsure" if refuter.failure.undefined else "fails"
            if self.is_proved:
                return "holds"
        return "unsure"
