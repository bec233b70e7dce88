"""Whether a domain has a point."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from itertools import islice

from ...semantics.domain import Condition, Domain
from ...semantics.given import Given
from ...semantics.meaning import domain_of, informed
from ...semantics.scope import PI_IS_CONSTANT
from ...semantics.terms import Head, TooLarge, add
from ...syntax.errors import FormulaError
from ...syntax.source import to_text
from ...syntax.tree import Call, Definition, Name, Node
from ..analysis.averages import has_no_distribution
from ..budget import allowance
from ..claims import refuse_enormous_numbers
from ..cuts import setting_of
from ..evaluator import Point
from ..obstacles import Impossible, Obstacle
from ..region import Region
from .distributions import setups
from .samples import MAX_ENTRIES, NoValue, RootSampler, Sampler, TooLong
from .solutions import DENSE, Solver
from .trials import truth_at

ATTEMPTS, SOLVED_ATTEMPTS, WORK = 400, 60, 300_000  # to find one point of a domain
FIRST_ATTEMPTS = 8


@lru_cache(maxsize=1024)
def inhabited_domain(given: Given) -> Domain:
    """Anything holds on an empty domain, so a domain must show a point before it is used."""
    domain = domain_of(given)
    for name, choices in domain.choices.items():
        refuse_enormous_numbers(add(*choices), given.memberships[name][0].place)
    for condition in domain.conditions:
        refuse_enormous_numbers(condition.test, condition.line.place)
        if not condition.test.free and not (truth := truth_at(condition.test, {})):
            hint = f" {PI_IS_CONSTANT}" if Head.PI in condition.test.heads else ""
            problem = "could not be shown to hold" if truth is None else "is false"
            message = f"The given line `{to_text(condition.line)}` {problem}.{hint}"
            raise FormulaError(message, condition.line.place)
    names = frozenset([*domain.vectors, *domain.choices]).union(
        *(condition.test.free for condition in domain.conditions)
    )
    while averages := domain.ledger.among(names):
        tied, conditions = domain.about(frozenset([averages[0].name]))
        if not _has_a_distribution(given, domain, tied):
            variables = domain.ledger.variables_of(tied)
            lines = [line for line in given.lines if _bears_on(line, conditions, variables)]
            raise _contradiction("no distribution was found that satisfies", lines)
        names -= tied
    failures: list[NoValue] = []
    if not _has_a_point(_draws(domain, names), WORK, failures):
        raise _refusal(given, domain, failures)
    return domain


Draws = Iterator[Callable[[], Point]]


def _draws(domain: Domain, names: frozenset[str]) -> tuple[Draws, Draws]:
    names, conditions = domain.about(names)
    tests = [condition.test for condition in conditions]
    problem = domain, names, tests, tests
    return _solved(Solver(*problem)), _sampled((RootSampler if domain.order else Sampler)(*problem))


def _has_a_point(ways: Iterable[Draws], work: float, failures: list[NoValue]) -> bool:
    for draws in ways:
        with allowance(work):
            for draw in draws:
                try:
                    draw()
                    return True
                except NoValue as failure:
                    failures.append(failure)
    return False


def _has_a_distribution(given: Given, domain: Domain, names: frozenset[str]) -> bool:
    """A few draws from each setup come first, since most cannot meet the facts at all."""
    with suppress(Obstacle), allowance(WORK / 10):
        try:
            known = informed(domain, domain.ledger, names, given)
            if has_no_distribution(Region(setting_of(known, names))):
                return False
        except Impossible:
            return False
    untried: list[Draws] = []
    for setup in setups(given, domain, names):
        solved, sampled = _draws(setup.domain, setup.names)
        ways = [_plainly(setup.coin_sampler())] if setup.probabilities else [sampled, solved]
        if _has_a_point([islice(ways[0], FIRST_ATTEMPTS)], WORK, []):
            return True
        untried += ways
    return _has_a_point(untried, 2 * WORK / len(untried), []) if untried else False


def _bears_on(line: Node, conditions: list[Condition], variables: tuple[str, ...]) -> bool:
    is_of_them = isinstance(line, Call) and any(Name(x) in line.walk() for x in variables)
    return is_of_them or any(condition.line == line for condition in conditions)


def _solved(solver: Solver) -> Iterator[Callable[[], Point]]:
    """The smallest sizes first, since those are the quickest."""
    for attempt in range(SOLVED_ATTEMPTS if solver.hard else 0):
        largest = min(1 + attempt // 2, 2 + attempt % 5)
        yield partial(solver.small, (largest, largest, max(largest - 1, 1)), DENSE)
        yield partial(solver.sample, min(0.9, attempt / 10))


def _sampled(sampler: Sampler) -> Iterator[Callable[[], Point]]:
    return (partial(sampler.sample, min(0.9, attempt / 10)) for attempt in range(ATTEMPTS))


def _plainly(sampler: Sampler) -> Iterator[Callable[[], Point]]:
    """An outcome must often be just the number that a fact compares it with."""
    return (partial(sampler.sample, attempt % 2 / 2) for attempt in range(ATTEMPTS))


def _refusal(given: Given, domain: Domain, failures: list[NoValue]) -> FormulaError:
    for failure in failures:
        if isinstance(failure, TooLong):
            return TooLarge(
                f"`{failure.name}` has more than {MAX_ENTRIES:,} entries, the limit. "
                "Give it a length `K`, which stands for every length.",
                given.memberships[failure.name][0].place,
            )
    blamed = Counter(failure.name for failure in failures).most_common(1)
    names, _ = domain.about(frozenset(name for name, _ in blamed))
    lines = [
        line
        for line in given.lines
        if not isinstance(line, Definition)
        if any(c.line == line and c.test.free & names for c in domain.conditions)
        or any(isinstance(node, Name) and node.name in names for node in line.walk())
    ] or list(given.lines)
    return _contradiction("no values were found that satisfy", lines)


def _contradiction(finding: str, lines: Sequence[Node]) -> FormulaError:
    listed = " and ".join(f"`{to_text(line)}`" for line in lines)
    return FormulaError(
        f"The given lines seem to contradict each other: {finding} {listed}.", lines[-1].place
    )
