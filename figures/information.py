"""Information, entropy and cross-entropy."""

from __future__ import annotations

from typing import Any

import numpy as np

from derivations import arrays
from derivations.engine import Unit

from . import style
from .catalogue import Chosen, figure, with_answer
from .inputs import known_unit, real
from .style import BLUE, DOT, GUIDE, INK, LINES, PAIR, QUARTERS, RED, SINGLE, Axes

# From 0 to 1, crowded at the ends, where logarithms are steep.
PROBABILITIES = (1 - np.cos(np.linspace(0, np.pi, 201))) / 2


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
    entropy = arrays.bernoulli_entropy(PROBABILITIES, unit=unit)
    yticks = QUARTERS if unit == "bits" else (0, 0.2, 0.4, 0.6, 0.8)
    style.frame(ax, "$p$", f"entropy $H(p)$ ({unit})", QUARTERS, yticks)
    ax.set_ylim(0, 1.1 if unit == "bits" else 0.8)
    ax.fill_between(PROBABILITIES, entropy, color=BLUE, alpha=0.08, linewidth=0)
    ax.plot(PROBABILITIES, entropy, **LINES[0])
    if answers:
        marked = [0, entropy.argmax(), -1]
        p, top = PROBABILITIES[marked[1]], entropy.max()
        ax.plot([0, p, p], [top, top, 0], **GUIDE)
        ax.plot(PROBABILITIES[marked], entropy[marked], color=BLUE, **DOT)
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
    p, q = float(p), PROBABILITIES.clip(1e-15, 1 - 1e-15)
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
