"""The method of Nelder and Mead, which follows a valley that no single coordinate does."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from decimal import Decimal

STEPS_PER_COORDINATE = 70

Corner = tuple[float, ...]


def descend(height: Callable[[Corner], Decimal], start: Sequence[float]) -> None:
    """Ask for the height at ever lower places. Heights are only compared."""

    def measured(corner: Corner) -> tuple[Decimal, Corner]:
        return height(corner), corner

    def beyond(origin: Corner, target: Corner, share: float) -> tuple[Decimal, Corner]:
        return measured(tuple(a + share * (b - a) for a, b in zip(origin, target, strict=True)))

    size = len(start)
    corners = [
        measured(tuple(x + (n == axis) * (x / 8 or 0.25) for n, x in enumerate(start)))
        for axis in range(size + 1)
    ]
    for _ in range(STEPS_PER_COORDINATE * size):
        *kept, worst = sorted(corners)
        centre = tuple(sum(each) / size for each in zip(*(c for _, c in kept), strict=True))
        new = beyond(worst[1], centre, 2)
        if new < kept[0]:
            new = min(new, beyond(worst[1], centre, 3))
        elif new >= kept[-1]:
            new = min(new, beyond(worst[1], centre, 0.5))
        if new < worst:
            corners = [*kept, new]
        else:
            corners = [kept[0], *(beyond(kept[0][1], c, 0.5) for _, c in (*kept[1:], worst))]
