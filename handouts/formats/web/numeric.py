"""The number that a platform grades, in a form that its answer box can take."""

from __future__ import annotations

from dataclasses import dataclass
from decimal import MAX_PREC, Context, Decimal
from itertools import count

from derivations.engine.decimals import SIGNIFICANT_DIGITS, places

from ...document import Prose, Tex, Text

_EXACTLY = Context(prec=MAX_PREC)
_MOST_ZEROS = 6  # that are easy to count


@dataclass(frozen=True)
class Numeric:
    value: Decimal
    tolerance: Decimal
    quantity: Prose  # what to enter
    # To ask for. They are the same for a small or a whole value, so they give neither away.
    decimals: int
    significant_digits = SIGNIFICANT_DIGITS

    @property
    def places(self) -> int | None:
        """The decimal places of a rounded value."""
        return places(self.value) if self.tolerance else None

    @property
    def bounds(self) -> tuple[Decimal, Decimal]:
        value, tolerance = self.value, self.tolerance
        return _EXACTLY.subtract(value, tolerance), _EXACTLY.add(value, tolerance)

    def within(self, most: int) -> Numeric:
        """For a box that keeps `most` decimals: in thousandths, millionths or less if need be."""
        needed = max(
            self.places or 0, self.decimals, 1 - self.value.adjusted() if self.value else 0
        )
        power = next(power for power in count(0, 3) if needed - power <= most)
        if not power:
            return self
        factor = Text(f"{10**power:,}") if power <= _MOST_ZEROS else Tex(f"10^{{{power}}}")
        return Numeric(
            _EXACTLY.scaleb(self.value, power),
            _EXACTLY.scaleb(self.tolerance, power),
            (*self.quantity, Text(" multiplied by "), factor),
            min(self.decimals, most),
        )
