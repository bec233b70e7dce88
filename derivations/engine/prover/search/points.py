"""Whether a domain has a point."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache, partial

from ...semantics.domain import Domain
from ...semantics.given import Given
from ...semantics.meaning import domain_of
from ...semantics.scope import PI_IS_CONSTANT
from ...semantics.terms import Head, TooLarge, add
from ...syntax.errors import FormulaError
from ...syntax.source import to_text
from ...syntax.tree import Definition, Name
from ..budget import allowance
from ..claims import refuse_enormous_numbers
from ..evaluator import Point
from .samples import MAX_ENTRIES, NoValue, Sampler, TooLong
from .solutions import DENSE, Solver
from .trials import truth_at

ATTEMPTS, SOLVED_ATTEMPTS, WORK = 400, 60, 300_000  # to find one point of a domain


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
    tests = [condition.test for condition in domain.conditions]
    declared, _ = domain.about(frozenset([*domain.vectors, *domain.choices]))
    names = declared.union(*(test.free for test in tests))
    solver = Solver(domain, names, tests, tests)
    failures: list[NoValue] = []
    for draws in (_solved(solver), _sampled(Sampler(domain, names, tests, tests))):
        with allowance(WORK):
            for draw in draws:
                try:
                    draw()
                    return domain
                except NoValue as failure:
                    failures.append(failure)
    raise _refusal(given, domain, failures)


def _solved(solver: Solver) -> Iterator[Callable[[], Point]]:
    """The smallest sizes first, since those are the quickest."""
    for attempt in range(SOLVED_ATTEMPTS if solver.hard else 0):
        largest = min(1 + attempt // 2, 2 + attempt % 5)
        yield partial(solver.small, (largest, largest, max(largest - 1, 1)), DENSE)
        yield partial(solver.sample, min(0.9, attempt / 10))


def _sampled(sampler: Sampler) -> Iterator[Callable[[], Point]]:
    return (partial(sampler.sample, min(0.9, attempt / 10)) for attempt in range(ATTEMPTS))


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
    return FormulaError(
        "The given lines seem to contradict each other: no values were found that satisfy "
        + " and ".join(f"`{to_text(line)}`" for line in lines)
        + ".",
        lines[-1].place,
    )
