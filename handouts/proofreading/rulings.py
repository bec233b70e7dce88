"""What is said of a step, and what it takes to say that one holds."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Literal

from derivations import FormulaError
from derivations.engine import is_written_out
from derivations.engine.reading import Misfit, is_symbol

from .attempts import Attempt, Way


@dataclass(frozen=True)
class Ruling:
    status: Literal["proved", "tested", "refuted", "skipped"]
    reason: str = ""  # of a skip, a phrase; of a refutation, the counterexample in words
    claim: str = ""
    given: tuple[str, ...] = ()
    counterexample: dict[str, str] | None = field(default=None, hash=False)
    mend: str = ""
    line: int | None = None  # counted from the display's first, if the mend tells
    is_of_the_left: bool = False  # whether the mend is

    @property
    def holds(self) -> bool:
        return self.status in ("proved", "tested")


def skipped(reason: str) -> Ruling:
    return Ruling("skipped", reason)


def of_shapes(misfit: Misfit) -> Ruling:
    return Ruling("refuted", f"refuted: the shapes do not fit: {misfit.reason}", counterexample={})


def confirmed(step: Attempt) -> Ruling | None:
    """If it holds wherever it is defined."""
    if (showing := step.showing(1)) == "undefined":
        showing = (step := step.otherwise(values="unit")).showing(1)
    if showing != "holds" and (showing != "unsure" or step.relation != "="):
        return None
    # As `log(a*b) = log(a) + log(b)` is, it may be proved only of positive numbers.
    may_narrow = showing == "holds" and not step.way.values and step.has_restricted_functions
    for each in (step, *[step.otherwise(values="positive")] * may_narrow):
        if (lines := each.proof()) is not None:
            return Ruling("proved", claim=step.claim, given=(*lines,))
    # An inequality that holds at a few points may well fail at others.
    is_tested = step.relation == "=" and showing == step.showing(6) == "holds"
    return Ruling("tested", claim=step.claim, given=(*step.lines,)) if is_tested else None


def confirmed_in(step: Attempt, ways: Iterable[Way]) -> Ruling | None:
    for way in ways:
        with suppress(FormulaError):
            other = replace(step, way=way)
            if other.showing(1) == "holds" and not other.is_vacuous and (found := confirmed(other)):
                if found.status != "proved":
                    continue  # what is assumed may leave too few points to test
                equations = (fact.operands for fact in way.facts if fact.operators == ("=",))
                is_a_case = any(is_symbol(a) and is_written_out(b) for a, b in equations)
                is_a_case |= not step.context.unproved.isdisjoint(way.facts)
                return skipped("it holds if an earlier equation does") if is_a_case else found
    return None
