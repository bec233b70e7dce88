"""Checks a figure's parameters, reads its labels and scores, and makes its names fit."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from functools import cache
from statistics import NormalDist
from typing import Any

import numpy as np

from derivations.scores import Curve, Floats, binary, roc_curve

from .style import LINES, WIDER_FONTS

_LONGEST_NAME = 24


def real(value: Any, name: str, low: float = -1e6, high: float = 1e6) -> float:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not low <= number <= high:
        raise ValueError(f"`{name}` must be a number from {low:g} to {high:g}, not {value}.")
    return number


def any_threshold(value: Any) -> float:
    return real(value, "threshold", -1e300, 1e300)


def known_unit(unit: Any) -> str:
    if unit not in ("bits", "nats"):
        raise ValueError(f"`unit` is bits or nats, not {unit}.")
    return unit


def count(value: Any, name: str) -> int:
    number = real(value, name, 0, 1e12)
    if number % 1:
        raise ValueError(f"`{name}` must be a whole number, not {value}.")
    return int(number)


def items(values: Any, name: str, fewest: int, most: int) -> list[Any]:
    if not isinstance(values, list | tuple | np.ndarray) or not fewest <= len(values) <= most:
        how_many = fewest if fewest == most else f"{fewest} to {most}"
        raise ValueError(f"`{name}` must be a list of {how_many} entries.")
    return list(values)


def cases(labels: Any, scores: Any) -> tuple[Any, Floats]:
    """One classifier's labels and scores; with neither, an example."""
    if labels is None and scores is None:
        labels, scores = _example()
    if labels is None or scores is None:
        raise ValueError("Give both `labels` and `scores`.")
    if isinstance(scores, Mapping):
        if len(scores) != 1:
            raise ValueError("This figure shows one classifier. Give it one column of scores.")
        (scores,) = scores.values()
    return binary(labels, scores)


def shown_models(scores: Any, first: Any = None) -> list[tuple[Any, Any]]:
    """Names and scores. `scores` is one classifier's, or maps names to scores."""
    models = list(scores.items()) if isinstance(scores, Mapping) else [("", scores)]
    models = models[: None if first is None else count(first, "models")]
    if not 1 <= len(models) <= len(LINES):
        raise ValueError(f"A figure shows from 1 to {len(LINES)} classifiers, not {len(models)}.")
    names, columns = zip(*models, strict=True)
    # A lone curve needs no name.
    return list(zip(short_names(names) if names[1:] else [""], columns, strict=True))


def curves(labels: Any, scores: Any, first: Any = None) -> dict[str, Curve]:
    models = shown_models(scores, first)
    found = {name: roc_curve(*cases(labels, values)) for name, values in models}
    if not all(curve.positives and curve.negatives for curve in found.values()):
        raise ValueError("A curve needs both positive and negative cases.")
    return found


def only_curve(labels: Any, scores: Any) -> Curve:
    return curves(*cases(labels, scores))[""]


@cache
def _example(each: int = 100) -> tuple[list[int], list[float]]:
    """Evenly spaced quantiles of two overlapping bell curves."""
    bells = [NormalDist(0.62, 0.13), NormalDist(0.40, 0.13)]
    scores = [round(bell.inv_cdf((k + 0.5) / each), 2) for bell in bells for k in range(each)]
    return [1] * each + [0] * each, scores


def short_names(names: Iterable[object], longest: int = _LONGEST_NAME) -> list[str]:
    """Each on one line, without its middle if it is long; numbered if two then look alike."""
    short = [_shortened(name, longest) for name in names]
    if len(set(short)) == len(short):
        return short
    return [f"{place}: {name}" for place, name in enumerate(short, start=1)]


def _shortened(name: object, longest: int) -> str:
    text = " ".join(str(name).split())
    if not text.isascii() and (lacking := set(map(ord, text)) - _letters_of_wider_fonts()):
        raise ValueError(
            f'No font of the figures has "{chr(min(lacking))}", in "{text}". '
            "Give it a name in Latin, Greek or Cyrillic letters."
        )
    kept = (longest - 3) // 2
    return text if len(text) <= longest else f"{text[:kept]}...{text[-kept:]}"


@cache
def _letters_of_wider_fonts() -> set[int]:
    from matplotlib.font_manager import findfont, get_font

    return {code for name in WIDER_FONTS for code in get_font(findfont(name)).get_charmap()}
