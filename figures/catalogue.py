"""The `@figure` decorator lists a figure by its name; `alt_text` and `render` look it up."""

from __future__ import annotations

import inspect
import io
import logging
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, wraps
from types import SimpleNamespace
from typing import Any

from derivations.engine import did_you_mean

from .style import Axes, Size

Parameters = Mapping[str, Any]
# Every parameter of a figure, as attributes, with the defaults filled in.
Chosen = SimpleNamespace
Draw = Callable[..., Axes]

SUFFIXES = ("pdf", "svg", "png")
_METADATA: dict[str, dict[str, Any]] = {
    "pdf": {"CreationDate": None, "Creator": None, "Producer": None},
    "svg": {"Date": None, "Creator": None, "Format": None, "Type": None},
    "png": {"Software": None},
}
_SETTINGS: dict[Any, Any] = {"pdf.fonttype": 42, "svg.hashsalt": "figures"}
_DOTS_PER_INCH = 200
# matplotlib reads its settings from one global, which `render` borrows and gives back.
_BORROWING = threading.Lock()


@dataclass(frozen=True)
class Entry:
    draw: Draw  # as it was written
    function: Draw  # as it is exported
    size: Size | Callable[[Chosen], Size]
    describe: Callable[[Chosen], str]
    sweeps: bool

    @cached_property
    def defaults(self) -> dict[str, Any]:
        """Every parameter but `ax`."""
        signature = inspect.signature(self.draw).parameters
        return {name: each.default for name, each in signature.items() if name != "ax"}

    def choose(self, parameters: Parameters) -> Chosen:
        defaults = self.defaults
        for name in parameters:
            if name not in defaults:
                raise ValueError(
                    f"`{self.draw.__name__}` has no parameter `{name}`."
                    f"{did_you_mean(name, defaults)} It takes: {', '.join(defaults)}."
                )
        chosen = Chosen(**{**defaults, **parameters})
        if chosen.answers not in (True, False):
            raise ValueError(f"`answers` is true or false, not {chosen.answers!r}.")
        return chosen

    def size_for(self, chosen: Chosen) -> Size:
        return self.size if isinstance(self.size, Size) else self.size(chosen)

    def axes_on(self, canvas: Any, chosen: Chosen) -> Axes:
        return self.size_for(chosen).axes_on(canvas)


ENTRIES: dict[str, Entry] = {}


def figure(
    size: Size | Callable[[Chosen], Size], describe: Callable[[Chosen], str], sweeps: bool = False
) -> Callable[[Draw], Draw]:
    """List a function that draws on `ax`. Called with no `ax`, it gets a new pyplot figure.

    `describe` writes the alt text, and raises ValueError for parameters that cannot be drawn.
    A figure that `sweeps` shows a classifier whose threshold a web page can move.
    """

    def listed(draw: Draw) -> Draw:
        @wraps(draw)
        def on_any_axes(*values: Any, ax: Axes = None, **named: Any) -> Axes:
            chosen = listing.choose(inspect.signature(draw).bind(*values, **named).arguments)
            describe(chosen)
            if ax is None:
                from matplotlib import pyplot

                ax = listing.axes_on(pyplot.figure(), chosen)
            return draw(**vars(chosen), ax=ax)

        listing = ENTRIES[draw.__name__] = Entry(draw, on_any_axes, size, describe, sweeps)
        return on_any_axes

    return listed


def entry(name: str) -> Entry:
    if name not in ENTRIES:
        raise ValueError(f"There is no figure `{name}`.{did_you_mean(name, ENTRIES)}")
    return ENTRIES[name]


def with_answer(chosen: Chosen, text: str, answer: str) -> str:
    """Alt text, followed by what only a figure with `answers` shows."""
    return f"{text} {answer}" if chosen.answers else text


def alt_text(name: str, parameters: Parameters | None = None) -> str:
    """What the figure shows, in words. Bad parameters raise ValueError; nothing is drawn."""
    listing = entry(name)
    return listing.describe(listing.choose(parameters or {}))


def seam(name: str, parameters: Parameters) -> float | None:
    """The share of its width at which a figure of two panels can be cut."""
    listing = entry(name)
    return listing.size_for(listing.choose(parameters)).seam


def render(
    name: str, parameters: Parameters | None = None, suffixes: Iterable[str] = SUFFIXES
) -> dict[str, bytes]:
    """Draw a figure once, at its printed size, and give the bytes of a file for each suffix.

    They are the same every time, whatever the user's matplotlibrc.
    """
    canvas = drawn(name, parameters or {})
    with own_settings():
        return {suffix: saved(canvas, suffix) for suffix in suffixes}


def drawn(name: str, parameters: Parameters) -> Any:
    from matplotlib.figure import Figure

    listing = entry(name)
    chosen = listing.choose(parameters)
    listing.describe(chosen)
    with own_settings():
        canvas = Figure()
        listing.draw(**vars(chosen), ax=listing.axes_on(canvas, chosen))
    return canvas


@contextmanager
def own_settings() -> Iterator[None]:
    """matplotlib's defaults, whatever the user's are."""
    import matplotlib

    defaults = {key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"}
    with _BORROWING, matplotlib.rc_context(defaults | _SETTINGS):
        yield


def saved(canvas: Any, suffix: str) -> bytes:
    if suffix not in _METADATA:
        raise ValueError(f"A figure is saved as pdf, svg or png, not as {suffix!r}.")
    file = io.BytesIO()
    # fontTools would remark on the dates inside the Computer Modern files.
    log = logging.getLogger("fontTools")
    level = log.level
    log.setLevel(logging.ERROR)
    try:
        canvas.savefig(file, format=suffix, dpi=_DOTS_PER_INCH, metadata=_METADATA[suffix])
    finally:
        log.setLevel(level)
    return file.getvalue()
