"""A second opinion on a proved step: a few points, SymPy's algebra, and if that fails more points.

It starts again from the written tree and the functions' records, and shares no other code with
the prover.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, Protocol

from ..syntax.tree import Node
from .algebra import is_met, is_shown, needs_of
from .cases import Case, Claim
from .effort import attempt
from .expressions import CALCULUS, may_oscillate
from .search import Dispute, Search

# In function calls, of which a few hundred thousand are made in a second.
ALL_CALLS, READING_CALLS = 6_000_000, 2_000_000
IDENTITY_CALLS, INEQUALITY_CALLS = 2_500_000, 150_000


class Given(Protocol):
    """The lines as they were parsed, and nothing that the prover makes of them."""

    @property
    def lines(self) -> tuple[Node, ...]: ...


@dataclass(frozen=True)
class Opinion:
    kind: Literal["symbolic", "numeric", "none", "disputed"]
    message: str


UNSURE = Opinion("none", "SymPy could not tell")


def second_opinion(left: Node, operator: str, right: Node, given: Given) -> Opinion:
    """Whether SymPy too finds both sides defined, and so related, on the whole domain."""
    return attempt(ALL_CALLS, lambda: _opinion(Claim(left, operator, right, given.lines))) or UNSURE


def _opinion(claim: Claim) -> Opinion:
    cases, search = attempt(READING_CALLS, claim.small_cases), Search()
    if not cases:
        return UNSURE
    # SymPy's limits, integrals and series are right for most values of a parameter, not all.
    has_calculus = any(case.has(*CALCULUS) for case in cases)
    try:
        if not has_calculus:
            search.glance(cases)
        search.at_large_sizes(claim)
        calls = IDENTITY_CALLS if claim.operator == "=" else INEQUALITY_CALLS
        is_symbolic = claim.is_exhaustive and attempt(calls, all, map(_is_shown, cases))
        if has_calculus or not (is_symbolic and search.holds):
            search.thoroughly(cases)
    except Dispute as dispute:
        return Opinion("disputed", str(dispute))
    if is_symbolic and (search.holds or search.unclear):
        return Opinion("symbolic", "SymPy shows it too")
    if search.is_convincing(cases):
        return Opinion("numeric", "SymPy finds that it holds at the points tried")
    return UNSURE


def _is_shown(case: Case) -> bool:
    if case.is_probe:
        return True
    if case.has(*CALCULUS) and any(map(may_oscillate, case.sides)):
        return False  # SymPy finds the kinks and the poles of one period only.
    return all(is_shown(test, case.conditions) for test in case.tests) and all(
        is_met(need, case.conditions) for need in needs_of(*case.sides)
    )
