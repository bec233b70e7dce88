"""`figure contours`: a loss of two weights, and the path of gradient descent on it."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Self

from derivations.engine import Call, Name, Node, to_text

from ...errors import Complaint
from ...phrases import counted
from ..scope import Scope
from .parts import (
    Entries,
    OwnFigure,
    Plane,
    Shown,
    Span,
    numbers,
    require,
    rough,
    scalar,
    to_scale,
    written,
)

if TYPE_CHECKING:
    from figures.charts import Chart

MAX_STEPS = 200
_DESCENT = ("start", "rate", "steps")


@dataclass(frozen=True)
class Contours(OwnFigure):
    keys: ClassVar = {"of": 1, "over": 2} | dict.fromkeys(_DESCENT, 1)

    loss: Shown
    over: tuple[Span, ...]
    descent: tuple[Node, ...]

    @classmethod
    def read(cls, entries: Entries) -> Self:
        require(entries, "of", 1, "u^2 + 4*v^2")
        require(entries, "over", 2, "-3 <= u <= 3")
        descent = [each.formula for key in _DESCENT for each in Shown.all_of(entries, key)]
        if len(descent) not in (0, len(_DESCENT)):
            raise Complaint("A path needs all of `start: (2, 1)`, `rate: 0.1` and `steps: 5`.")
        return cls(Shown.all_of(entries, "of")[0], Span.all_of(entries, "over"), (*descent,))

    def chart(self, scope: Scope, blank: bool) -> tuple[Chart, str]:
        from figures.charts import Chart, Label, Stroke
        from figures.style import DOT, RED, SKY
        from figures.tracing import level_lines

        plane = Plane(self.over, scope)
        across, up = (span.ends(scope) for span in self.over)
        lines = level_lines(plane.graph(self.loss.formula, key_only=False), across, up)
        if not lines.size:
            problem = f"`{to_text(self.loss.formula)}` is constant or undefined on these ranges"
            raise scope.unlucky(problem, "Change `over`.")
        strokes = [Stroke.through(lines, {"color": SKY, "linewidth": 0.8})]
        labels = []
        ranges = " and ".join(span.spoken(scope) for span in self.over)
        alt = f"Contours of {self.loss.spoken}, for {ranges}."
        if self.descent:
            path = self._path(plane, scope, blank)
            if not all(
                low <= v <= high for v, (low, high) in zip(path[0], (across, up), strict=True)
            ):
                raise scope.unlucky("The start is outside the plot", "Widen its ranges.")
            path = path[:1] if blank and scope.for_students else path
            line = {
                "color": RED,
                "linestyle": "-",
                "linewidth": 1.1,
                "markersize": 4.5,
                "clip_on": True,
            }
            strokes.append(Stroke.through(path, DOT | line))
            labels.append(Label(written("start"), (path[0][0], path[0][1]), (0, 9)))
            first, last = (f"({rough(u)}, {rough(v)})" for u, v in (path[0], path[-1]))
            steps = f" and reaches {last} in {counted(len(path) - 1, 'step')}" if path[1:] else ""
            alt += f" Gradient descent starts at {first}{steps}."
        axes = self.over[0].axis(scope), self.over[1].axis(scope)
        return Chart(to_scale(across, up), axes, (*strokes,), (*labels,), has_grid=blank), alt

    def _path(self, plane: Plane, scope: Scope, blank: bool) -> list[list[float]]:
        start, rate, steps = self.descent
        path, size, count = (
            [numbers(start, scope, 2, "two numbers")],
            scalar(rate, scope),
            scalar(steps, scope),
        )
        if count not in range(1, MAX_STEPS + 1):
            raise Complaint(f"`steps` is a whole number from 1 to {MAX_STEPS}.")
        scope.prints(start)
        scope.prints(rate, key_only=blank)
        derivatives = (Call("Derivative", (self.loss.formula, Name(name))) for name in plane.names)
        slopes = [plane.graph(derivative, key_only=False) for derivative in derivatives]
        # A path that diverges has left the page long before it overflows.
        while len(path) <= count and math.hypot(*path[-1]) < 1e15:
            here = path[-1]
            path.append([at - size * float(f(*here)) for at, f in zip(here, slopes, strict=True)])
            if not all(map(math.isfinite, path[-1])):
                problem = f"The gradient is undefined at ({rough(here[0])}, {rough(here[1])})"
                raise scope.unlucky(problem, "Change the start or the rate.")
        return path
