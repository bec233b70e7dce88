"""Pictures for a document: our figures, drawn only when a writer asks, and the author's images."""

from __future__ import annotations

import io
import json
import os
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import TYPE_CHECKING, Any

from .document import Histogram, OperatingPoint, Picture
from .errors import Complaint

if TYPE_CHECKING:
    from figures.charts import Chart

MAX_IMAGE_BYTES = 20_000_000
MAX_IMAGE_PIXELS = 120_000_000  # above a phone's photograph

# Where drawn figures are kept between builds. Its owner must drop it when our code changes.
cache_folder: Path | None = None

_IMAGE_INFO = ("dpi", "icc_profile", "transparency")  # what decides how an image looks


def figure_parameters() -> dict[str, dict[str, Any]]:
    """For each of our figures, its parameters and their defaults."""
    from figures.catalogue import ENTRIES

    return {name: entry.defaults for name, entry in ENTRIES.items()}


def figure(name: str, parameters: Mapping[str, Any], *, slider: bool = False) -> Picture:
    from figures import alt_text
    from figures.catalogue import seam
    from figures.style import in_full
    from figures.thresholds import backdrop, sweep

    try:
        alt = alt_text(name, parameters)
        points = sweep(name, parameters) if slider else []
    except ValueError as error:
        raise Complaint(str(error)) from None
    stops = tuple(OperatingPoint(in_full(threshold), *counts) for threshold, *counts in points)
    stem, files = _stem(name, parameters), drawings(name, parameters)
    picture = Picture(stem, files, alt, sweep=stops, is_drawn=True, seam=seam(name, parameters))
    if not (behind := backdrop(name, parameters, points)):
        return picture
    histogram = Histogram(behind.ticks, behind.edges, behind.positives, behind.negatives)
    return replace(picture, first_stop=behind.first_stop, histogram=histogram, area=behind.area)


def drawings(name: str, parameters: Mapping[str, Any]) -> Mapping[str, bytes]:
    """The files of one of our figures, shared with any other use of it that looks the same."""
    from figures.catalogue import SUFFIXES

    stem = _stem(name, parameters)
    return _Drawings(_Listed(stem, name, parameters).render, stem, SUFFIXES)


def _stem(name: str, parameters: Mapping[str, Any]) -> str:
    every = {**figure_parameters()[name], **parameters}
    described = json.dumps([name, sorted(every.items())], default=_array_digest)
    return f"{name.replace('_', '-')}-{_digest(described.encode())}"


@dataclass(frozen=True)
class _Listed:
    """One of our figures. Those that look the same are equal."""

    stem: str
    name: str = field(compare=False)
    parameters: Mapping[str, Any] = field(compare=False)

    def render(self, suffix: str) -> bytes:
        from figures.catalogue import own_settings, saved

        canvas = _canvas(self)
        with own_settings():
            return saved(canvas, suffix)


@lru_cache(maxsize=8)  # each format of a sheet asks for the same figures in turn
def _canvas(figure: _Listed) -> Any:
    from figures.catalogue import drawn

    return drawn(figure.name, figure.parameters)


def chart(name: str, content: Chart, alt: str) -> Picture:
    from figures.catalogue import SUFFIXES

    stem = f"{name}-{_digest(repr(content).encode())}"
    return Picture(stem, _Drawings(content.render, stem, SUFFIXES), alt, is_drawn=True)


def image(path: Path, alt: str) -> Picture:
    """The pixels alone: the file's name, its comments or a thumbnail might give an answer away."""
    from PIL import Image, ImageOps

    if path.stat().st_size > MAX_IMAGE_BYTES:
        raise Complaint(f"`{path.name}` is over the limit of 20 MB. Save it smaller.")
    if path.suffix.lower() in (".pdf", ".svg"):
        from .vector_images import redrawn

        files = redrawn(path)
        return Picture(f"image-{_digest(files['svg'])}", files, alt)
    try:
        with (
            warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
            Image.open(path, formats=["PNG", "JPEG"]) as opened,
        ):
            if opened.width * opened.height > MAX_IMAGE_PIXELS:  # before any pixel is decoded
                raise Image.DecompressionBombError
            is_png = opened.format == "PNG"
            upright = ImageOps.exif_transpose(opened)  # pdflatex would show a photo on its side
        kept = {key: upright.info[key] for key in _IMAGE_INFO if key in upright.info}
        upright.info.clear()
        saved = io.BytesIO()
        upright.save(saved, "PNG" if is_png else "JPEG", quality=95, **kept)
    except Image.DecompressionBombError:
        raise Complaint(
            f"`{path.name}` is too large: the limit is {MAX_IMAGE_PIXELS // 10**6} million pixels. "
            "Scale it down; a width of 2000 fills a page."
        ) from None
    except (OSError, SyntaxError, ValueError):
        advice = "Save it as one, or as .pdf or .svg."
        raise Complaint(f"`{path.name}` cannot be read as a PNG or JPEG. {advice}") from None
    content = saved.getvalue()
    return Picture(f"image-{_digest(content)}", {"png" if is_png else "jpg": content}, alt)


@dataclass(eq=False)
class _Drawings(Mapping[str, bytes]):
    render: Callable[[str], bytes]  # given a suffix
    stem: str
    suffixes: tuple[str, ...]
    drawn: dict[str, bytes] = field(default_factory=dict)

    def __iter__(self) -> Iterator[str]:
        return iter(self.suffixes)

    def __len__(self) -> int:
        return len(self.suffixes)

    def __contains__(self, suffix: object) -> bool:
        return suffix in self.suffixes

    def __getitem__(self, suffix: str) -> bytes:
        if suffix not in self:
            raise KeyError(suffix)
        if suffix not in self.drawn:
            self.drawn[suffix] = self._kept(suffix) or self._draw(suffix)
        return self.drawn[suffix]

    def _kept(self, suffix: str) -> bytes | None:
        if cache_folder is not None:
            with suppress(OSError):
                kept = (cache_folder / f"{self.stem}.{suffix}").read_bytes()
                checksum, _, content = kept.partition(b"\n")
                return content if checksum.decode("latin-1") == _digest(content) else None
        return None

    def _draw(self, suffix: str) -> bytes:
        content = self.render(suffix)
        if cache_folder is not None:
            cache_folder.mkdir(parents=True, exist_ok=True)
            with NamedTemporaryFile(dir=cache_folder, delete=False) as file:
                file.write(f"{_digest(content)}\n".encode() + content)
            os.replace(file.name, cache_folder / f"{self.stem}.{suffix}")
        return content


def _digest(content: bytes) -> str:
    return sha256(content).hexdigest()[:16]


def _array_digest(array: Any) -> str:
    return f"{array.dtype}:{_digest(array.tobytes())}"
