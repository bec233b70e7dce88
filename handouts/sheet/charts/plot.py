"""`figure plot`: formulas of one name, with marked points and tangents."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, ClassVar, Self

from derivations import FormulaError
from derivations.engine import Call, Node, from_python, to_text

from ...errors import Complaint
from ...phrases import series
from ..scope import Outcome, Scope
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
    written,
)

if TYPE_CHECKING:
    from figures.charts import Chart, Point, Stroke
    from figures.tracing import Trace

_MAX_BREAKS_MARKED = 12


@dataclass(frozen=True)
class Plot(OwnFigure):
    keys: ClassVar = {"of": 6, "over": 1, "range": 1, "point": 12, "tangent": 3}

    curves: tuple[Shown, ...]
    over: Span
    up: Span | None
    points: tuple[Shown, ...]
    tangents: tuple[Shown, ...]

    @classmethod
    def read(cls, entries: Entries) -> Self:
        require(entries, "of", 1, "sigma(z)")
        require(entries, "over", 1, "-4 <= z <= 4")
        curves, points, tangents = (Shown.all_of(entries, k) for k in ("of", "point", "tangent"))
        up = next(iter(Span.all_of(entries, "range")), None)
        return cls(curves, Span.all_of(entries, "over")[0], up, points, tangents)

    def chart(self, scope: Scope, blank: bool) -> tuple[Chart, str]:
        from figures.charts import Axis, Chart, Label, Stroke
        from figures.style import DOT, INK, LINES, SINGLE

        across = self.over.axis(scope)
        traces = [self._trace(curve, scope, blank) for curve in self.curves]
        marked = (*self.points, *self.tangents)
        points = [self._point(each.formula, scope, blank) for each in marked]
        heights = [end(t.heights) for t in traces for end in (min, max)] + [y for _, y in points]
        name = self.curves[0].words(scope, "value") if len(traces) == 1 else written("")
        up = Axis(name, float(min(heights)), float(max(heights)), is_widened=True)
        up = self.up.axis(scope) if self.up else up
        for each, (x, y) in zip(marked, points, strict=True):
            if not (across.low <= x <= across.high and (not self.up or up.low <= y <= up.high)):
                problem = f"The point at `{to_text(each.formula)}` is outside the plot"
                raise scope.unlucky(problem, "Widen its range.")
        # These come before a blank is left, so that the paper and its key are drawn alike.
        tangents = [self._tangent(each.formula, scope) for each in self.tangents]
        frame = Chart((SINGLE.width, SINGLE.height), (across, up), ())
        if blank and scope.for_students:
            return frame, f"Empty axes, for {self.over.spoken(scope)}."

        strokes: list[Stroke] = []
        beyond = 10 * (up.high - up.low or abs(up.high) or 1)
        reach = up.low - beyond, up.high + beyond
        for curve, trace, style in zip(self.curves, traces, LINES, strict=False):
            line = zip(trace.x, trace.y.clip(*reach), strict=True)
            legend = (
                curve.words(scope, f"curve {self.curves.index(curve) + 1}") if traces[1:] else None
            )
            strokes.append(Stroke.through(line, style, legend))
            strokes += self._breaks(curve, trace, reach, style["color"], scope)
        strokes += tangents
        if points:
            strokes.append(Stroke.through(points, DOT | {"color": INK}))
        labels = [
            Label(written(each.label), point, (-4 if traces[0].rises_at(point[0]) else 4, 8))
            for each, point in zip(marked, points, strict=True)
            if each.label
        ]
        drawn = replace(frame, strokes=(*strokes,), labels=(*labels,))
        return drawn, " ".join(self._alt(traces, points, scope))

    def _trace(self, curve: Shown, scope: Scope, blank: bool) -> Trace:
        from figures.tracing import trace

        graph = Plane([self.over], scope).graph(curve.formula, key_only=blank)
        if not (found := trace(graph, *self.over.ends(scope))):
            problem = f"`{to_text(curve.formula)}` is undefined on this whole range"
            raise scope.unlucky(problem, "Change `over`.")
        return found

    def _at(self, formula: Node, place: Node) -> Node:
        return Call("Subs", (formula, self.over.variable.formula, place), place=formula.place)

    def _point(self, place: Node, scope: Scope, blank: bool) -> Point:
        """`(x, y)`, or the point of the first curve above `x`."""
        x, *y = numbers(place, scope, 2 if scope.entries(place) else 1, "a number, or `(x, y)`")
        scope.prints(place, key_only=blank)
        return x, y[0] if y else scalar(self._at(self.curves[0].formula, place), scope)

    def _tangent(self, place: Node, scope: Scope) -> Stroke:
        from figures.charts import Stroke
        from figures.style import INK

        curve = self.curves[0].formula
        derivative = Call("Derivative", (curve, self.over.variable.formula), place=curve.place)
        x, y, slope = (
            scalar(f, scope) for f in (place, self._at(curve, place), self._at(derivative, place))
        )
        ends = ((end, y + slope * (end - x)) for end in self.over.ends(scope))
        return Stroke.through(ends, {"color": INK, "linewidth": 0.8})

    def _breaks(
        self, curve: Shown, trace: Trace, reach: Point, colour: str, scope: Scope
    ) -> Iterator[Stroke]:
        """A dotted line at a pole. At a jump, open dots at its limits and a full one at f(x)."""
        from figures.charts import Stroke
        from figures.style import DOT, GUIDE

        if len(trace.poles) + len(trace.jumps) > _MAX_BREAKS_MARKED:
            return
        yield from (Stroke((pole, pole), reach, GUIDE) for pole in trace.poles)
        full = DOT | {
            "color": colour,
            "markeredgecolor": colour,
            "markersize": 4.2,
            "clip_on": True,
        }
        hollow = full | {"color": "white", "markeredgewidth": 1}
        for jump in trace.jumps:
            if float(f"{jump.at:.7g}") != jump.at:
                continue  # the value at such a place cannot be told from those beside it
            yield Stroke((jump.at,) * 2, jump.limits, hollow)
            with suppress(Complaint, FormulaError):  # it has no value there
                exact = self._at(curve.formula, from_python(jump.at))
                value = scalar(exact, replace(scope, outcome=Outcome()))
                yield Stroke.through([(jump.at, value)], full)

    def _alt(self, traces: list[Trace], points: list[Point], scope: Scope) -> Iterator[str]:
        """It names no drawn value: the question may be to read one from the plot."""
        names = series([curve.spoken for curve in self.curves], len(self.curves))
        yield f"A plot of {names}, for {self.over.spoken(scope)}."
        for curve, trace in zip(self.curves, traces, strict=True):
            subject = f"The curve of {curve.spoken}" if traces[1:] else "It"
            yield f"{subject} {_course(trace)}."
        places = [f"({rough(x)}, {rough(y)})" for x, y in points]
        yield from (f"A point is marked at {place}." for place in places[: len(self.points)])
        yield from (f"A tangent touches it at {place}." for place in places[len(self.points) :])


def _course(trace: Trace) -> str:
    import numpy as np

    for verb, found in (("is unbounded", trace.poles), ("jumps", [x.at for x in trace.jumps])):
        if found:
            return f"{verb} at {series(list(map(rough, found)), 5)}"
    y = trace.heights
    least = 1e-3 * max(np.ptp(y), 1e-9 * abs(y[0]))
    ends = y[0], y[-1], min(y), max(y)
    first, last, low, high = ("near 0" if 0 < abs(v) <= least else rough(v) for v in ends)
    if low == high:
        return f"stays at {low}"
    for verb, sign in (("rises", 1), ("falls", -1)):
        if (np.maximum.accumulate(sign * y) - sign * y <= least).all():
            return f"{verb} from {first} to {last}"
    return f"starts at {first}, ends at {last}, and runs between {low} and {high}"
