"""`figure scatter`: cases in the plane, with their classes and a boundary between them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Self

from derivations.engine import Binary, Relation, to_text

from ...errors import Complaint
from ...phrases import counted, series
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
    to_scale,
    written,
)

if TYPE_CHECKING:
    from figures.charts import Chart

_MARKERS = "os^DvP"
_MAX_POINTS_SPOKEN = 12


@dataclass(frozen=True)
class Scatter(OwnFigure):
    keys: ClassVar = {"x": 1, "y": 1, "labels": 1, "over": 2, "boundary": 3}

    columns: tuple[Shown, ...]  # x, y, and the labels if there are any
    over: tuple[Span, ...]
    boundaries: tuple[Shown, ...]

    @classmethod
    def read(cls, entries: Entries) -> Self:
        require(entries, "x", 1, "(1, 2, 4)")
        require(entries, "y", 1, "(3, 1, 2)")
        require(entries, "over", 2, "0 <= u <= 5")
        columns = [each for key in ("x", "y", "labels") for each in Shown.all_of(entries, key)]
        boundaries = Shown.all_of(entries, "boundary", is_statement=True)
        return cls((*columns,), Span.all_of(entries, "over"), boundaries)

    def chart(self, scope: Scope, blank: bool) -> tuple[Chart, str]:
        from figures.charts import Chart, Stroke
        from figures.style import DOT, INK, LINES
        from figures.tracing import level_lines

        across, up = (span.ends(scope) for span in self.over)
        classes = self._classes(scope)
        strokes, alt = (
            [],
            [f"A scatter plot, for {' and '.join(s.spoken(scope) for s in self.over)}."],
        )
        for (label, points), line, marker in zip(classes.items(), LINES, _MARKERS, strict=False):
            if not all(across[0] <= x <= across[1] and up[0] <= y <= up[1] for x, y in points):
                raise scope.unlucky("A point is outside the plot", "Widen its ranges.")
            name = f"class {rough(label)}" if self.columns[2:] else ""
            style = DOT | {"color": line["color"], "marker": marker, "markersize": 6.5}
            legend = written(name.replace("-", "−")) if name else None
            strokes.append(Stroke.through(points, style, legend))
            at = series([f"({rough(x)}, {rough(y)})" for x, y in points], _MAX_POINTS_SPOKEN)
            alt.append(f"{name.capitalize() or 'It'} has {counted(len(points), 'point')}: {at}.")
        for boundary, line in zip(self.boundaries, LINES, strict=False):
            match boundary.formula:
                case Relation([left, right], [sign]) if sign not in ("=>", "<=>"):
                    difference = Binary("-", left, right, place=boundary.formula.place)
                case _:
                    raise Complaint("A boundary is one equation, as in `u + v = 1`.")
            graph = Plane(self.over, scope).graph(difference, key_only=blank)
            lines = level_lines(graph, across, up, 0)
            if not lines.size:
                problem = f"`{to_text(boundary.formula)}` does not cross the plot"
                raise scope.unlucky(problem, "Widen its ranges.")
            if not (blank and scope.for_students):
                legend = (
                    boundary.words(scope, "boundary")
                    if boundary.label or self.boundaries[1:]
                    else None
                )
                strokes.append(
                    Stroke.through(lines, line | {"color": INK, "linewidth": 1.1}, legend)
                )
                alt.append(f"A boundary is drawn: {boundary.spoken}.")
        axes = self.over[0].axis(scope), self.over[1].axis(scope)
        return Chart(to_scale(across, up), axes, (*strokes,)), " ".join(alt)

    def _classes(self, scope: Scope) -> dict[float, list[Any]]:
        x = numbers(self.columns[0].formula, scope, None, "a vector")
        wanted = f"a vector of {len(x)} entries, as `x` is"
        y, *labels = (numbers(each.formula, scope, len(x), wanted) for each in self.columns[1:])
        for column in self.columns:
            scope.prints(column.formula)
        classes: dict[float, list[Any]] = {}
        for label, *point in sorted(zip(labels[0] if labels else [0] * len(x), x, y, strict=True)):
            classes.setdefault(label, []).append(point)
        if len(classes) > len(_MARKERS):
            raise Complaint(f"A scatter plot shows at most {len(_MARKERS)} classes.")
        return classes
