"""From information and entropy to the losses, and the sigmoid and softmax that feed them."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from derivations import arrays
from derivations.engine import Unit, decimal_text, fixed_text

from . import style
from .catalogue import Chosen, figure, with_answer
from .inputs import items, known_unit, real, short_names
from .style import BLUE, DOT, GREY, GUIDE, INK, LINES, PAIR, QUARTERS, RED, SINGLE, Axes, Size

# From 0 to 1, crowded at the ends, where logarithms are steep.
_PROBABILITIES = (1 - np.cos(np.linspace(0, np.pi, 201))) / 2
_LOGITS = np.linspace(-6, 6, 121)
_LOGIT_TICKS = (-6, -4, -2, 0, 2, 4, 6)
_MAX_BARS = 10


def _describe_normal(chosen: Chosen) -> str:
    mean, sd = real(chosen.mean, "mean"), real(chosen.sd, "sd", 1e-3)
    text = (
        f"A normal density with mean {mean:g} and standard deviation {sd:g}, "
        f"beside its information in {known_unit(chosen.unit)}."
    )
    answer = "The information is a parabola, least where the density peaks."
    return with_answer(chosen, text, answer)


@figure(PAIR, _describe_normal)
def normal_information(
    mean: Any = 0, sd: Any = 1, *, unit: Unit = "bits", answers: bool = True, ax: Axes = None
) -> Axes:
    """A normal density beside its information. With `answers`, a likely and a rare value."""
    mean, sd = float(mean), float(sd)
    left, right = style.panels(ax)
    x, marked = mean + sd * np.linspace(-3, 3, 121), mean + sd * np.array([0, 2])
    xticks = (mean + sd * np.arange(-3, 4, 1 if (mean, sd) == (0, 1) else 3)).tolist()
    log = r"\log_2" if unit == "bits" else r"\log"

    density = arrays.normal_density(x, mean, sd)
    left.fill_between(x, density, color=BLUE, alpha=0.08, linewidth=0)
    left.plot(x, density, **LINES[0])
    style.frame(left, "$x$", "density $f(x)$", xticks, style.ticks(0, 1.1 * density.max(), 5))

    information = arrays.normal_information(x, mean, sd, unit=unit)
    right.plot(x, information, **LINES[1])
    yticks = style.ticks(min(0, information.min()), max(0, information.max()), 5)
    style.frame(right, "$x$", f"information $-{log} f(x)$ ({unit})", xticks, yticks)

    if answers:
        for panel, values, colour, side in (
            (left, density, BLUE, 1),
            (right, information, RED, -1),
        ):
            y = np.interp(marked, x, values)
            panel.plot(marked, y, color=colour, **DOT)
            style.note(panel, "likely", (marked[0], y[0]), (0, 9), ha="center")
            align = "left" if side > 0 else "right"
            style.note(panel, "rare", (marked[1], y[1]), (5 * side, 5), ha=align)
    return ax


def _describe_entropy(chosen: Chosen) -> str:
    text = f"The entropy of a Bernoulli variable, in {known_unit(chosen.unit)}, against p."
    top = "1 bit" if chosen.unit == "bits" else "log 2 nats"
    return with_answer(chosen, text, f"It is 0 at both ends and greatest, {top}, at p = 1/2.")


@figure(SINGLE, _describe_entropy)
def bernoulli_entropy(*, unit: Unit = "bits", answers: bool = True, ax: Axes = None) -> Axes:
    """The entropy of a coin against its bias. With `answers`, its maximum and ends are marked."""
    entropy = arrays.bernoulli_entropy(_PROBABILITIES, unit=unit)
    yticks = QUARTERS if unit == "bits" else (0, 0.2, 0.4, 0.6, 0.8)
    style.frame(ax, "$p$", f"entropy $H(p)$ ({unit})", QUARTERS, yticks)
    ax.set_ylim(0, 1.1 if unit == "bits" else 0.8)
    ax.fill_between(_PROBABILITIES, entropy, color=BLUE, alpha=0.08, linewidth=0)
    ax.plot(_PROBABILITIES, entropy, **LINES[0])
    if answers:
        marked = [0, entropy.argmax(), -1]
        p, top = _PROBABILITIES[marked[1]], entropy.max()
        ax.plot([0, p, p], [top, top, 0], **GUIDE)
        ax.plot(_PROBABILITIES[marked], entropy[marked], color=BLUE, **DOT)
        amount = "1 bit" if unit == "bits" else r"$\log 2$ nats"
        style.note(ax, f"maximum: {amount} at $p = 1/2$", (p, top), (0, 11), ha="center")
    return ax


def _describe_split(chosen: Chosen) -> str:
    text = (
        f"Cross-entropy in {known_unit(chosen.unit)} against the model's probability q, "
        f"when the true probability is {real(chosen.p, 'p', 0, 1):g}."
    )
    answer = "It is a constant entropy plus the KL divergence, which is 0 only where q equals p."
    return with_answer(chosen, text, answer)


@figure(SINGLE, _describe_split)
def cross_entropy_split(
    p: Any = 0.3, *, unit: Unit = "bits", answers: bool = True, ax: Axes = None
) -> Axes:
    """H(P, Q) for two Bernoullis as q varies. With `answers`, split into entropy and KL."""
    p, q = float(p), _PROBABILITIES.clip(1e-15, 1 - 1e-15)
    yticks = (0, 1, 2, 3) if unit == "bits" else (0, 0.5, 1, 1.5, 2)
    x, y = f"model's probability $q$, when $p = {p:.4g}$", f"expected information ({unit})"
    style.frame(ax, x, y, QUARTERS, yticks)
    total = arrays.bernoulli_cross_entropy(p, q, unit=unit)
    entries = [(ax.plot(q, total, zorder=3, **LINES[0])[0], "cross-entropy $H(P, Q)$")]
    if answers:
        entropy = float(arrays.bernoulli_entropy(p, unit=unit))
        gap = ax.fill_between(q, entropy, total, color=BLUE, alpha=0.14, linewidth=0)
        ax.fill_between([0, 1], entropy, color=RED, alpha=0.1, linewidth=0)
        entries.append((gap, r"$D_{\mathrm{KL}}(P\,\Vert\,Q)$"))
        entries.append((ax.axhline(entropy, **LINES[1]), "entropy $H(P)$"))
        ax.plot(p, entropy, color=INK, **DOT)
        style.note(ax, "$q = p$", (p, entropy), (0, 11), ha="center")
    style.legend(ax, entries, "upper center", bbox_to_anchor=(0.33 + 0.34 * p, 1.03))
    return ax


def _describe_loss(chosen: Chosen) -> str:
    text = (
        f"Binary cross-entropy in {known_unit(chosen.unit)} against the predicted probability: "
        "a falling solid curve and a rising dashed one."
    )
    answer = (
        "The first is for label 1 and the second for label 0. Each is 0 when certain and right"
        " and grows without bound when certain and wrong."
    )
    return with_answer(chosen, text, answer)


@figure(SINGLE, _describe_loss)
def binary_loss(*, unit: Unit = "nats", answers: bool = True, ax: Axes = None) -> Axes:
    """The loss against the prediction for both labels, which only `answers` names."""
    x, y = r"predicted probability $\hat{p}$", rf"loss $\mathcal{{L}}$ ({unit})"
    style.frame(ax, x, y, QUARTERS, range(6))
    phat = _PROBABILITIES[1:-1]
    drawn = [
        ax.plot(phat, arrays.binary_cross_entropy(label, phat, unit=unit), **line)[0]
        for label, line in zip((1, 0), LINES, strict=False)
    ]
    log = r"\log_2" if unit == "bits" else r"\log"
    names = [rf"$y = 1$:  $-{log}\,\hat{{p}}$", rf"$y = 0$:  $-{log}(1 - \hat{{p}})$"]
    style.legend(ax, zip(drawn, names if answers else "AB", strict=True), "upper center")
    return ax


def _describe_sigmoid(chosen: Chosen) -> str:
    text = "The sigmoid, an S-shaped curve from 0 to 1, and its bell-shaped derivative."
    return with_answer(chosen, text, "At z = 0 the sigmoid is 1/2 and the derivative peaks at 1/4.")


@figure(SINGLE, _describe_sigmoid)
def sigmoid(*, answers: bool = True, ax: Axes = None) -> Axes:
    """The sigmoid and its derivative. With `answers`, their values at 0 and the formula."""
    style.frame(ax, "logit $z$", "probability, and its slope", _LOGIT_TICKS, QUARTERS)
    slope = r"$\sigma'(z) = \sigma(z)\,(1 - \sigma(z))$" if answers else r"$\sigma'(z)$"
    curves = [(arrays.sigmoid, r"$\sigma(z)$"), (arrays.sigmoid_derivative, slope)]
    entries = []
    for (function, name), line in zip(curves, LINES, strict=False):
        entries.append((ax.plot(_LOGITS, function(_LOGITS), clip_on=False, **line)[0], name))
        if answers:
            ax.plot([-6, 0], function(np.zeros(2)), **GUIDE)
            ax.plot(0, function(0.0), color=line["color"], **DOT)
    style.legend(ax, entries, "upper left")
    return ax


def _describe_gradients(chosen: Chosen) -> str:
    text = "The size of the gradient of cross-entropy and of squared error against the logit."
    answer = (
        "For label 1, as the logit falls and the model grows confidently wrong, the first"
        " approaches 1 but the second vanishes."
    )
    return with_answer(chosen, text, answer)


@figure(SINGLE, _describe_gradients)
def loss_gradients(*, answers: bool = True, ax: Axes = None) -> Axes:
    """How hard each loss pulls on the logit when y = 1. `answers` adds the formulas."""
    size = "size of the gradient by $z$"
    style.frame(ax, "logit $z$, when the label is $y = 1$", size, _LOGIT_TICKS, QUARTERS)
    error = r"|\hat{p} - y|"
    losses = [
        (arrays.binary_gradient, "cross-entropy (nats)", f"${error}$"),
        (arrays.squared_error_gradient, "squared error", rf"${error}\,\hat{{p}}\,(1 - \hat{{p}})$"),
    ]
    entries = []
    for (gradient, name, formula), line in zip(losses, LINES, strict=False):
        (drawn,) = ax.plot(_LOGITS, np.abs(gradient(1, _LOGITS)), clip_on=False, **line)
        entries.append((drawn, f"{name}\n{formula}" if answers else name))
    style.legend(ax, entries, "upper right", labelspacing=0.8)
    if answers:
        style.note(
            ax, "confident and wrong:\nsquared error\nhardly learns", (-5.8, 0.3), color=GREY
        )
    return ax


def _bars(logits: Any, temperature: Any, names: Any) -> tuple[Any, float, list[str]]:
    z = np.array([real(logit, "logits") for logit in items(logits, "logits", 2, _MAX_BARS)])
    given = range(1, len(z) + 1) if names is None else items(names, "names", len(z), len(z))
    shown = short_names(given, 14)
    return z, real(temperature, "temperature", 1e-6), shown


def _shares(phat: Any) -> list[str]:
    """Rounded as on the sheets, where the bars are wide enough for that."""
    shares = [Fraction(float(p)) for p in phat]
    return [decimal_text(p) if len(shares) <= 5 else fixed_text(p, 2) for p in shares]


def _slanted(names: list[str]) -> bool:
    return max(map(len, names)) * len(names) > 32


def _bars_size(chosen: Chosen) -> Size:
    names = _bars(chosen.logits, chosen.temperature, chosen.names)[2]
    return replace(PAIR, height=1.7, bottom=1.1 if _slanted(names) else 0.48)


def _describe_bars(chosen: Chosen) -> str:
    z, temperature, _ = _bars(chosen.logits, chosen.temperature, chosen.names)
    text = f"Bars for the logits {', '.join(f'{logit:g}' for logit in z)}, beside "
    if not chosen.answers:
        return text + "empty axes for their softmax probabilities."
    shares = ", ".join(_shares(arrays.softmax(z / temperature)))
    return text + f"bars for their softmax probabilities {shares}."


@figure(_bars_size, _describe_bars)
def softmax_bars(
    logits: Any = (2, 1, 0),
    *,
    temperature: Any = 1,
    names: Any = None,
    answers: bool = True,
    ax: Axes = None,
) -> Axes:
    """Logits beside their softmax. Without `answers`, the second panel is empty."""
    z, temperature, names = _bars(logits, temperature, names)
    left, right = style.panels(ax)
    places = range(len(z))
    room = 0.15 * (np.ptp([0, *z]) or 1)
    logit_ticks = style.ticks(z.min() - room if z.min() < 0 else 0, max(0, z.max()) + room, 6)
    heat = "" if temperature == 1 else f" at $T = {temperature:.4g}$"
    style.frame(left, "class $i$", "logit $z_i$", places, logit_ticks)
    style.frame(right, "class $i$", rf"probability $\hat{{p}}_i${heat}", places, QUARTERS)
    left.axhline(0, **GUIDE | {"linestyle": "-", "linewidth": 0.6})
    _labelled_bars(left, z, [f"{logit:.4g}".replace("-", "−") for logit in z], RED)
    if answers:
        phat = arrays.softmax(z / temperature)
        _labelled_bars(right, phat, _shares(phat), BLUE)
    slant = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if _slanted(names) else {}
    for panel in (left, right):
        panel.set_xticks(places, names, **style.as_typed(names), **slant)
        panel.set_xlim(-0.6, len(z) - 0.4)
    return ax


def _labelled_bars(ax: Axes, heights: Any, labels: list[str], colour: str) -> None:
    ax.bar(range(len(heights)), heights, width=0.6, color=colour, alpha=0.75)
    size = 9 if len(heights) <= 7 else 7
    for place, (height, label) in enumerate(zip(heights, labels, strict=True)):
        offset = (0, 6 if height >= 0 else -8)
        style.note(ax, label, (place, height), offset, ha="center", fontsize=size)
