"""`@values`: a line with each name replaced by its value, rounded without misleading anyone."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from derivations import FormulaError, Step, Verdict
from derivations.engine import (
    Node,
    Statement,
    free_names,
    is_written_out,
    is_wrong,
    with_values,
)

from ..document import NamedValue
from ..errors import Complaint
from ..settings import MAX_DECIMALS
from .scope import UNDEFINED, Outcome, Scope


@dataclass(frozen=True, repr=False)
class Approximation(Step):
    """A line in which values are rounded. The steps after it go on from the exact line, `before`.

    It holds if each value is rightly rounded, and both lines round to the same number.
    """

    roundings: tuple[NamedValue, ...] = ()
    rounded: Node | None = None  # None if the line has an unknown
    above: Node | None = None  # the line with rounded values that this one equals

    @cached_property
    def verdict(self) -> Verdict:
        verdicts = [step.verdict for step in self._claims()]
        return next((each for each in verdicts if not each), verdicts[-1])

    def _claims(self) -> Iterator[Step]:
        claims = [(name, "~=", value) for name, value in self.roundings]
        if self.rounded:
            claims += [(side, "~=", self.rounded) for side in (self.before, self.formula)]
        if self.above:
            claims.append((self.above, "=", self.formula))
        return (Step(*claim, given=self.given, audit=self.audit) for claim in claims)

    def continued(self, formula: Node, reason: str, assumed: bool) -> Step:
        """To a typed line, which is exact again or else is arithmetic on the rounded values."""
        exact = Step(self.before, "=", formula, reason, self.given, assumed)
        rough = replace(self, formula=formula, reason=reason, assumed=assumed, above=self.formula)
        return rough if is_wrong(exact) and not is_wrong(rough) else exact


def step_to_values(
    above: Node, relation: str, reason: str, decimals: int, scope: Scope
) -> list[Step]:
    """Values get more than the set decimals if the line would otherwise miss the answer's."""
    given = scope.particular
    is_settled = not isinstance(above, Statement) and not free_names(above, given)
    rounded = scope.value(above, decimals) if is_settled else None
    if rounded == UNDEFINED:
        raise Complaint("The line above is undefined for this data. Use another form.")
    # An equation that is being solved has no place for the sign of a rounding.
    tried = () if isinstance(above, Statement) else range(scope.settings.decimals, MAX_DECIMALS + 1)
    for places in (*tried, None):
        formula, roundings = _filled(above, places, scope)
        if not roundings:
            break
        if rounded is None or _rounded(formula, decimals, scope) == rounded:
            return [
                Approximation(
                    above, "~=", formula, reason, given, roundings=roundings, rounded=rounded
                )
            ]
    if formula == above:
        scope.with_numbers(above)  # refuses a line that has no numbers to put in
        return []
    return [Step(above, "=" if relation == "~=" else relation, formula, reason, given)]


def _filled(line: Node, decimals: int | None, scope: Scope) -> tuple[Node, tuple[NamedValue, ...]]:
    """And the values that were rounded. With no decimals, none is."""
    roundings: dict[Node, Node] = {}

    def value(name: Node) -> Node | None:
        if not scope.is_settled(name):
            return None
        if scope.is_short(name):
            return scope.value(name)
        if decimals is None:
            return None if isinstance(line, Statement) else scope.value(name)
        return roundings.setdefault(name, scope.value(name, decimals))

    typed = {name: known for name, known in scope.known.items() if is_written_out(known)}
    return with_values(line, scope.general, typed, value), (*roundings.items(),)


def _rounded(formula: Node, decimals: int, scope: Scope) -> Node | None:
    """None if rounding has made it undefined, which is no fault of the draw."""
    try:
        return replace(scope, outcome=Outcome()).value(formula, decimals)
    except (Complaint, FormulaError):
        return None
