"""The ruling on one step of some notes. A false alarm is the failure here, so doubt is a skip.

A step is a finding only if it has the look of a claim, fails in every way that it can be read,
and is best explained by a slip: a small change mends it, or nothing unsaid could bear on it.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

from derivations import FormulaError
from derivations.engine import (
    Call,
    Definition,
    Name,
    Node,
    Number,
    Transpose,
    is_written_out,
    literal,
    names_in,
    within,
)
from derivations.engine.reading import (
    DERIVATIVES,
    LAYOUT,
    MEANS,
    UNDOTTED,
    Misfit,
    is_bold,
    is_symbol,
    keys_in,
    mends,
    reached,
)

from .attempts import Attempt, Way
from .context import Context, symbols_of
from .leads import Lead
from .numbers import as_rounded, has_decimals
from .repairs import repaired, reshaped
from .rulings import Ruling, confirmed, confirmed_in, of_shapes, skipped
from .ways import far_fetched_ways, guessed_ways, stated_ways, ways_with_facts

# A step that can be no finding gets least.
EXCUSED_WORK, STEP_WORK, FINDING_WORK = 6_000, 40_000, 250_000
_WORKED_OUT = (*DERIVATIVES, *MEANS, "Integral", "Limit")
_NO_VALUE = skipped("it could not be evaluated")
_NO_CLAIM = skipped("an equation to solve, a condition or a given value")
_SHORT = 4  # nodes, as of -1/2
_MAY_HOLD = ("holds", "mixed")
_UNKNOWN = skipped("it has an unknown function")
_OTHER_READING = skipped("it holds under another reading")
_UNSTATED = skipped("it rests on something that is not stated")

# A later link of a chain; a first one, whose left side is a formula; or one that may define anew.
Role = Literal["link", "opening", "restatement"]


@dataclass
class Step:
    left: Node
    relation: str
    right: Node
    context: Context
    lead: Lead
    role: Role
    is_left_sound: bool  # as it is after a link that holds
    # The same two sides with each doubt of their grammar turned.
    others: Callable[[], Iterator[tuple[Node, Node]]]
    # Whether the formulas before and after the right side agree with each other.
    is_bridged: Callable[[], bool]

    def ruling(self) -> Ruling:
        try:
            step = self._attempt(Way())
        except Misfit as misfit:
            return self._folded(None) or self._of_a_misfit(misfit)
        except FormulaError as error:
            return self._folded(None) or skipped(error.reason)
        folded = self._folded(step.claim)
        ruling = folded or self._of(step)
        if ruling.holds and not folded and {*ruling.given} >= {*step.lines}:
            self.context.uphold(self._used)
        return replace(ruling, claim=ruling.claim or step.claim)

    def _attempt(self, way: Way) -> Attempt:
        return Attempt(self.left, self.relation.replace("~=", "="), self.right, self.context, way)

    @cached_property
    def _used(self) -> dict[str, Definition]:
        return reached([self.left, self.right], self.context.known().definitions)

    @property
    def _may_be_out_of_date(self) -> bool:
        """Whether it uses a definition that the notes may have left behind."""
        entries = (self.context.defined[key] for key in self._used)
        return not all(map(self.context.is_fresh, entries))

    @property
    def _is_worked_out(self) -> bool:
        """Whether the left side is such as a derivative, which the right side then spells out."""
        left = self.left
        return isinstance(left, Call) and (left.function in _WORKED_OUT or bool(left.primes))

    @property
    def _follows(self) -> bool:
        """Whether the right side is put forward as another form of the left."""
        if self.role == "opening":
            return bool(self._copies[1:])  # the left side uses something defined
        return self.role == "link" or self.lead.rewrites

    @cached_property
    def _may_define(self) -> bool:
        """A symbol may take a new meaning in a new section, or as a variant of the old one."""
        if self.role != "restatement" or self.lead.rewrites:
            return False
        context = self.context
        sections = (context.defined[key].section for key in self._used if key in keys_in(self.left))
        is_a_variant = any(x.tree in self._copies[1:2] for x in mends(self.right, [], [], []))
        return self.lead.may_define or context.section not in sections or is_a_variant

    @property
    def _copies(self) -> list[Node]:
        """A right side that is almost one of these is mostly a variant of it, and no slip."""
        earlier = reached([self.left], self.context.known().definitions).values()
        return [self.left, *(each.body for each in earlier if self.role != "link")]

    def _folded(self, claim: str | None) -> Ruling | None:
        """Definitions are left folded if it holds without them, since they may be out of date."""
        with suppress(FormulaError):
            if self._used:
                bare = self._attempt(Way(without=frozenset(self._used)))
                left, right = bare.reading.leaves
                if claim in (None, bare.claim) and right <= left:
                    return within(STEP_WORK, lambda: confirmed(bare))
        return None

    def _of(self, step: Attempt) -> Ruling:
        if self.relation == "~=" and not step.is_arithmetic:
            return skipped("an approximation")
        if any(Name("oo") in x.children() for x in step.nodes) and step.calls("Sum"):
            step = step.otherwise(values="unit")  # where a series is likeliest to converge
        excuse = self._grounds_to_pass(step)
        if excuse and (_is_lopsided(step) or (step.reading.unknowns and self.relation != "=")):
            return excuse
        if found := within(
            EXCUSED_WORK if excuse else STEP_WORK, lambda: confirmed(step)
        ) or as_rounded(step, self.relation):
            return found
        if excuse:
            return within(EXCUSED_WORK, lambda: confirmed_in(step, stated_ways(step))) or excuse
        return within(FINDING_WORK, lambda: self._of_a_suspect(step)) or _NO_VALUE

    def _grounds_to_pass(self, step: Attempt) -> Ruling | None:
        """Why it would be no finding even if it failed."""
        reading, is_first = step.reading, self.role != "link"
        left, right = reading.leaves
        gives_a_value = is_first and left and not right and not self._is_worked_out
        if reading.unknowns and (is_first or left != right or self.relation != "="):
            return _UNKNOWN
        if limit := self.lead.limit or "".join(step.doubts.guesses[:1]):
            return skipped(limit)
        if self.role == "restatement" and (not right or self._may_define):
            return skipped("a new definition")
        if is_first and not step.is_arithmetic:
            is_stipulated = self.lead.may_stipulate and not self._is_worked_out
            if is_stipulated or gives_a_value or self.right == Number("0"):
                return _NO_CLAIM
        if left and not right and any("." in getattr(x, "digits", "") for x in self.right.walk()):
            return skipped("it puts in numbers that the prose gives")
        if step.is_special:
            return skipped("it may rest on a hypothesis in the prose")
        return _UNSTATED if _has_new_symbols(step) else None

    def _of_a_suspect(self, step: Attempt) -> Ruling:
        if step.showing(1) == "unsure":
            return _NO_VALUE
        if found := confirmed_in(step, (*stated_ways(step), *ways_with_facts(step))):
            return found
        ranges = (step.otherwise(values=values) for values in ("", "unit", "large"))
        if not (failing := next((x for x in ranges if x.showing() != "undefined"), None)):
            return self._of_no_value(step)
        if (showing := failing.showing()) != "fails":
            return skipped("it holds for some values only") if showing == "mixed" else _NO_VALUE
        if self._has_another_reading(step):
            return _OTHER_READING
        verdict = failing.survey.refutation()
        point = {name: str(value) for name, value in (verdict.counterexample or {}).items()}
        claim = step.claim.replace(" = ", f" {self.relation} ", 1)
        found = Ruling("refuted", verdict.message, claim, (*step.lines,), point)
        return self._with_a_mend(found, failing) or self._without_a_mend(found, failing)

    def _fares(self, step: Attempt, **changes: Any) -> str:
        with suppress(FormulaError):
            if not (other := replace(step, **changes)).is_vacuous:
                showing = "holds" if as_rounded(other, self.relation) else other.showing()
                # Among a few values, such as labels, a slip may well not show at some.
                return "fails" if showing == "mixed" and other.way.kinds else showing
        return "unread"

    def _has_another_reading(self, step: Attempt) -> bool:
        unit = replace(step.way, values="" if step.reading.random else "unit")
        ways = (*ways_with_facts(step), *guessed_ways(step))
        of_grammar = (self._fares(step, way=unit, left=a, right=b) for a, b in self.others())
        return (
            any(self._fares(step, way=way) in (*_MAY_HOLD, "unsure") for way in stated_ways(step))
            or any(self._fares(step, way=way) in _MAY_HOLD for way in ways)
            or any(showing in _MAY_HOLD for showing in of_grammar)
        )

    def _is_plain(self, step: Attempt) -> bool:
        """Whether all that the notes have said of its symbols is of use, and still in force."""
        left, right = step.reading.leaves
        symbols = [*(step.texts.get(name, name) for name in left | right), *self._used]
        return not (self._may_be_out_of_date or self.context.is_muddled(symbols))

    def _with_a_mend(self, found: Ruling, step: Attempt) -> Ruling | None:
        if step.is_arithmetic and is_written_out(self.right):
            return None  # the counterexample gives the right number
        left, right = step.reading.leaves
        lost = [name for name in symbols_of(step.reading.sides[0]) if name in left - right]
        is_filled_in = left and not right and len([*self.right.walk()]) > _SHORT
        if (is_filled_in or sum(lost.count(x) == 1 for x in lost) > 1) and not self._is_worked_out:
            return None  # values have been put in for its symbols
        if mended := repaired(
            found, step, self._copies, self._is_worked_out or self._is_plain(step)
        ):
            return mended
        is_fixed = self.is_left_sound or self._is_worked_out or is_symbol(self.left)
        if is_fixed or step.is_arithmetic or self.relation != "=" or self.lead.may_be_solved:
            return None
        turned = replace(step, left=step.right, right=step.left)
        mended = None if _has_new_symbols(turned) else repaired(found, turned, [self.right], False)
        return mended and replace(mended, is_of_the_left=True)

    def _without_a_mend(self, found: Ruling, step: Attempt) -> Ruling:
        """It is a finding only if nothing that is left unsaid could well make it true."""
        reading = step.reading
        left, right = reading.leaves
        if reading.unknowns:
            return _UNKNOWN
        if step.is_arithmetic:
            is_sure = not self._used or not (self._may_be_out_of_date or self.role == "restatement")
        elif self.role != "link" and self.lead.may_be_solved:
            return _NO_CLAIM
        elif any(self._fares(step, way=way) in _MAY_HOLD for way in far_fetched_ways(step)):
            return _OTHER_READING
        else:
            is_whole = left == right and (self._follows or self._is_worked_out)
            if reading.random:
                is_whole &= bool(self._used) and step.calls(*MEANS)
            else:
                is_whole |= self._is_worked_out and right <= left
            is_exact = self.relation == "=" and not any(map(has_decimals, (self.left, self.right)))
            is_sure = is_whole and is_exact and self._is_plain(step)
        return found if is_sure or (right <= left and self.is_bridged()) else _UNSTATED

    def _of_a_misfit(self, misfit: Misfit) -> Ruling:
        context, unfit = self.context, skipped("its shapes could not be made to fit")
        if self.lead.limit or self.relation != "=":
            return unfit
        for doubt in (UNDOTTED, *[LAYOUT] * ("columns" not in context.topics)):
            with suppress(FormulaError):
                if self._attempt(Way(turned=doubt)).showing(2) == "holds":
                    return _OTHER_READING
        found, sides = of_shapes(misfit), (self.left, self.right)
        transposed = (x.operand for side in sides for x in side.walk() if isinstance(x, Transpose))
        arrays = {x.name for x in transposed if isinstance(x, Name)}
        are_arrays = all(
            is_bold(x) or x[0].isupper() or x in (*context.shapes, *self._used) for x in arrays
        )
        if (misfit.stated or are_arrays) and not self._may_define:
            mended = within(FINDING_WORK, lambda: reshaped(found, *sides, context, self._copies))
            if mended:
                return mended
        shaped = (names_in(self.left) | names_in(self.right)) & context.shapes.keys()
        is_sure = context.are_apart(misfit.stated) and shaped <= context.recent_shapes
        return found if is_sure and not self._may_be_out_of_date else unfit

    def _of_no_value(self, step: Attempt) -> Ruling:
        """With several symbols, its domain may just be too small for us to hit."""
        reading = step.reading
        has_several = reading.numbers[1:] or reading.arrays or reading.sizes
        if has_several or self._used or "oo" in step.claim:
            return _NO_VALUE
        if any(step.otherwise(values=x).showing() != "undefined" for x in ("negative", "huge")):
            return _NO_VALUE
        ending = ", as at every point tried" if reading.numbers else ""
        return Ruling("refuted", step.survey.refutation().message + ending, counterexample={})


def _has_new_symbols(step: Attempt) -> bool:
    """One that is new on the right is mostly put in for another, unless it may cancel."""
    left, right = step.reading.leaves
    trees = (step.reading.sides[1], *step.reading.definitions)
    counts = Counter(name for tree in trees for name in symbols_of(tree))
    return not (right <= left or (left <= right and all(counts[x] > 1 for x in right - left)))


def _is_lopsided(step: Attempt) -> bool:
    """Whether it plainly is no identity: one side has a term, or a value, that the other lacks."""
    reading = step.reading
    left, right = reading.leaves
    is_a_value = left and not right and literal(reading.sides[1]) not in (0, 1)
    has_own_terms = (left ^ right) & reading.unknowns or (left - right and right - left)
    return bool(has_own_terms or (is_a_value and reading.random)) and not step.laws
