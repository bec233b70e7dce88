"""An evaluation as a sheet, which is then checked and built like any other."""

from __future__ import annotations

import json
import math
import re
import string
from contextlib import suppress
from fractions import Fraction
from functools import cache
from pathlib import Path

import numpy as np
from jinja2 import Template

from derivations.engine import decimal_text
from derivations.scores import ClassConfusion, Curve
from derivations.topics.metrics import FORMULAS

from ..jinja import new_environment
from ..phrases import counted, row_numbers
from . import MAX_MODELS_COMPARED, BinaryResults, ClassResults, about_comparison, in_full

_PUNCTUATION = re.compile(f"[{re.escape(string.punctuation)}]")


def as_sheet(results: BinaryResults | ClassResults) -> str:
    """A worksheet with solutions, to be built as a sheet beside the file of scores."""
    shared = {"results": results, "source": results.source}
    if isinstance(results, ClassResults):
        return _template("multiclass.md.j2").render(shared | _multiclass_choices(results))
    return _template("binary.md.j2").render(shared | _binary_choices(results))


def _binary_choices(results: BinaryResults) -> dict[str, object]:
    from figures.inputs import short_names

    models = (
        results.models[:MAX_MODELS_COMPARED] if results.has_both_classes else results.models[:1]
    )
    names = [model.name for model in models]
    # The text calls a classifier what the legend does. The figure reports a name it cannot draw.
    called = names
    with suppress(ValueError):
        called = short_names(names)
    curve = results.curve(models[0])
    other = _another_threshold(curve, results.threshold)
    only_decides = set(curve.thresholds[1:4]) <= {0, 1} and 0 < results.threshold <= 1
    return {
        "file": results.file,
        "models": models,
        "called": dict(zip(names, called, strict=True)),
        "has_scores": len(models) > 1 or not only_decides,
        "other_threshold": other,
        "moved": None if other is None else curve.at(other),
    }


def _multiclass_choices(results: ClassResults) -> dict[str, object]:
    per_class = results.counts.per_class
    most_errors = max(per_class, key=lambda name: per_class[name].fp + per_class[name].fn)
    return {"example": most_errors, "drawn": _can_be_drawn(results.counts)}


def _can_be_drawn(counts: ClassConfusion) -> bool:
    """A figure has room for only so many classes, and glyphs for only some scripts."""
    from figures import alt_text

    try:
        alt_text("class_matrix", {"matrix": counts.matrix, "classes": counts.classes})
    except ValueError:
        return False
    return True


def _another_threshold(curve: Curve, threshold: float) -> float | None:
    """A round threshold that flags clearly fewer cases or, if few are flagged, more."""
    flagged, counts = curve.tp + curve.fp, curve.at(threshold)
    now = counts.tp + counts.fp
    usable = np.flatnonzero((flagged != now) & (flagged > 0))
    if not len(usable):
        return None
    target = 0.6 * now if now > 0.5 * curve.positives else curve.positives
    point = usable[np.abs(flagged[usable] - target).argmin()]
    score = float(curve.thresholds[point])
    for digits in range(1, 17):
        rounded = float(f"{score:.{digits}g}")
        there = np.count_nonzero(curve.thresholds >= rounded) - 1
        if there in usable and abs(flagged[there] - flagged[point]) <= 0.25 * flagged[point]:
            return rounded
    return score


def _as_typed(text: object) -> str:
    """Markdown in which every character stands for itself."""
    return _PUNCTUATION.sub(lambda mark: f"&#{ord(mark[0])};", " ".join(str(text).split()))


def _rounded(value: Fraction | float | None) -> str:
    """An exact value is rounded by the sheet, to the decimals that the user has set."""
    if value is None or math.isinf(value):
        return decimal_text(value)
    # A sum of many fractions can have more digits than a formula may.
    short = Fraction(value).denominator < 10**30
    return f"{{rounded}}`{value if short else float(value)}`"


@cache
def _template(name: str) -> Template:
    environment = new_environment([Path(__file__).parent])
    functions = about_comparison, counted, in_full, math.log, row_numbers
    environment.globals |= {"FORMULAS": FORMULAS} | {each.__name__: each for each in functions}
    environment.filters |= {
        "name": lambda text: f"“{_as_typed(text)}”",
        "text": _as_typed,
        "rounded": _rounded,
        "json": lambda value: json.dumps(value, ensure_ascii=False),
    }
    return environment.get_template(name)
