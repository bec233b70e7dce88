"""`figure network`: a small network, with its weights on the edges and its biases by the units."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING, ClassVar, Self

from derivations.engine import Index, Name, Node, Tuple, from_python, to_text

from ...errors import Complaint
from ...phrases import series
from ..scope import Scope
from .parts import Entries, OwnFigure, Shown, require, typeset

if TYPE_CHECKING:
    from figures.charts import Chart, Words

MAX_UNITS = 4  # in a layer, beyond which the weights would cover one another
_BETWEEN_LAYERS, _MARGIN = 1.8, 0.42  # in inches
_UNIT = {"marker": "o", "markersize": 24, "linestyle": "none", "color": "white", "zorder": 4}

Matrix = list[list[Node]]


@dataclass(frozen=True)
class Network(OwnFigure):
    keys: ClassVar = {"weights": 3, "biases": 3, "names": 1}

    weights: tuple[Node, ...]  # of each layer, with a row for each of its units
    biases: tuple[Node, ...]
    names: tuple[Node, ...]

    @classmethod
    def read(cls, entries: Entries) -> Self:
        require(entries, "weights", 1, "W")
        weights, biases, listed = ([x.formula for x in Shown.all_of(entries, k)] for k in cls.keys)
        hidden = ["h", "g"][: len(weights) - 1]
        names: tuple[Node, ...] = tuple(map(Name, ["x", *hidden, "y"]))
        if listed:
            names = listed[0].items if isinstance(listed[0], Tuple) else ()
        if len(names) != len(weights) + 1 or not all(isinstance(each, Name) for each in names):
            raise Complaint("`names` names the inputs and then each layer, as in `x, h, yhat`.")
        if len(biases) not in (0, len(weights)):
            raise Complaint("Give `biases` for every layer, or for none.")
        return cls((*weights,), (*biases,), names)

    def chart(self, scope: Scope, blank: bool) -> tuple[Chart, str]:
        from figures.charts import Chart, Label, Stroke, Words
        from figures.style import BLUE, GREY, INK

        layers = [_rows(each, scope) for each in self.weights]
        sizes = [len(layers[0][0]), *map(len, layers)]
        biases = [scope.entries(each) or (each,) for each in self.biases]
        self._require_fit(layers, biases, sizes)
        gap = 0.95 if max(sizes) <= 2 else 0.8
        height = gap * (max(sizes) - 1) + 2 * _MARGIN

        def place(layer: int, unit: int) -> tuple[float, float]:
            return _MARGIN + _BETWEEN_LAYERS * layer, height / 2 + gap * (
                (sizes[layer] - 1) / 2 - unit
            )

        def name(layer: int, unit: int) -> Node:
            whole = self.names[layer]
            return Index(whole, (from_python(unit + 1),)) if sizes[layer] > 1 else whole

        def value(entry: Node) -> Words:
            if scope.is_settled(entry):
                scope.prints(entry, key_only=blank)
                text = to_text(scope.short_value(entry)).replace("-", "−")
                return Words(text, text)
            return typeset(entry, scope)

        is_bare = blank and scope.for_students
        strokes, labels = [], []
        alt = [f"A network whose layers have {series(sizes, len(sizes))} units."]
        for layer, rows in enumerate(layers):
            for unit, source in product(range(len(rows)), range(sizes[layer])):
                (x0, y0), (x1, y1) = place(layer, source), place(layer + 1, unit)
                strokes.append(Stroke((x0, x1), (y0, y1), {"color": GREY, "linewidth": 0.7}))
                share = _place_of_weights(sizes[layer], len(rows))
                at = x0 + share * (x1 - x0), y0 + share * (y1 - y0)
                labels += [] if is_bare else [Label(value(rows[unit][source]), at, is_backed=True)]
            for unit, row in enumerate(() if is_bare else rows):
                told = f"Unit {unit + 1} of {to_text(self.names[layer + 1])} has the weights "
                told += series([value(entry).plain for entry in row], MAX_UNITS)
                if biases:
                    bias = value(biases[layer][unit])
                    told += f", and the bias {bias.plain}"
                    words = Words(f"bias {bias.typeset}", f"bias {bias.plain}")
                    side = 1 if 2 * unit < len(rows) else -1
                    labels.append(Label(words, place(layer + 1, unit), (0, 20 * side), colour=BLUE))
                alt.append(f"{told}.")
        units = [(layer, unit) for layer, size in enumerate(sizes) for unit in range(size)]
        strokes.append(
            Stroke.through(
                (place(*unit) for unit in units),
                _UNIT | {"markeredgecolor": INK, "markeredgewidth": 0.7},
            )
        )
        labels += [Label(typeset(name(*unit), scope), place(*unit), size=10) for unit in units]
        size = _BETWEEN_LAYERS * len(layers) + 2 * _MARGIN, height
        return Chart(size, None, (*strokes,), (*labels,)), " ".join(alt)

    def _require_fit(
        self, layers: list[Matrix], biases: list[tuple[Node, ...]], sizes: list[int]
    ) -> None:
        if max(sizes) > MAX_UNITS:
            raise Complaint(f"A layer of this figure has at most {MAX_UNITS} units.")
        for formula, rows, inputs in zip(self.weights, layers, sizes, strict=False):
            if len(rows[0]) != inputs:
                raise Complaint(
                    f"`{to_text(formula)}` needs a column for each of the {inputs} units before it."
                )
        for formula, entries, units in zip(self.biases, biases, sizes[1:], strict=False):
            if len(entries) != units:
                raise Complaint(
                    f"`{to_text(formula)}` needs an entry for each of its layer's {units} units."
                )


def _place_of_weights(sources: int, targets: int) -> float:
    """As a share of an edge: before the first crossing, at the end where fewer edges meet."""
    fewer = min(sources, targets)
    share = 0.5 if fewer == 1 else min(0.3, 0.72 / fewer)
    return share if targets <= sources else 1 - share


def _rows(weights: Node, scope: Scope) -> Matrix:
    """A vector holds the weights of one unit."""
    entries = scope.entries(weights) or (weights,)
    if not entries[1:] and scope.shape(weights):
        raise Complaint(f"`{to_text(weights)}` needs a size that is known, as in `reals(2, 3)`.")
    rows = [list(scope.entries(entry)) for entry in entries]
    return rows if all(rows) else [list(entries)]
