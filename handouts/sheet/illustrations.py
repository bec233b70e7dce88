"""The `figure` block, and the author's own images."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from markdown_it.tree import SyntaxTreeNode

from derivations.formula.parser import parse
from derivations.formula.tree import Name, Node

from .. import pictures
from ..document import Blocks, Picture
from ..errors import Complaint, Faults, Location
from ..settings import read_switch
from .data import COUNTS, THRESHOLD
from .facts import Fact
from .options import Fence, flag, read_names, read_options, read_width
from .prose import Phrase, fill_phrase, phrase_of
from .scene import Scene

_LISTS_OF_WORDS = ("names", "classes")
_ASKED_ABOUT = {"logits", "scores"}  # a figure of these shows what is computed from them
_FRAMES = ("roc_staircase", "confusion_matrix", "class_matrix")  # empty without their answers


@dataclass(frozen=True)
class Figure:
    name: str
    parameters: Mapping[str, Any]  # a Node is computed for each paper
    caption: Phrase = ()
    alt: str = ""
    width: float | None = None
    slider: bool = False
    blank: bool = False

    def fill(self, scene: Scene) -> Blocks:
        own = {
            key: scene.number(value) if isinstance(value, Node) else value
            for key, value in self.parameters.items()
        }
        parameters = self._supplied(scene) | own
        if self.blank:
            parameters["answers"] = not scene.for_students
        self._record(parameters, scene)
        picture = pictures.figure(self.name, parameters, slider=self.slider or scene.in_solution)
        caption = fill_phrase(self.caption, scene)
        return (replace(picture, caption=caption, alt=self.alt or picture.alt, width=self.width),)

    def _record(self, parameters: Mapping[str, Any], scene: Scene) -> None:
        """The values that it is drawn from, which students see unless it is an empty frame."""
        is_empty = self.name in _FRAMES and (self.blank or parameters.get("answers") is False)
        formulas = [value for value in self.parameters.values() if isinstance(value, Node)]
        supplied = parameters.keys() - self.parameters.keys()
        formulas += [Name(name) for name in COUNTS if name.lower() in supplied]
        formulas += [Name(Fact.DATA)] if "scores" in supplied else []
        formulas += (
            [Name(THRESHOLD)] if THRESHOLD in supplied and parameters.get("answers", True) else []
        )
        for formula in formulas if self.blank or not is_empty else ():
            scene.prints(formula, key_only=is_empty)

    def _supplied(self, scene: Scene) -> dict[str, Any]:
        """The parameters that come from the problem's data and counts, and from the settings."""
        accepted = pictures.figure_parameters()[self.name]
        unset = accepted.keys() - self.parameters.keys()
        found: dict[str, Any] = {
            name.lower(): scene.number(Name(name))
            for name in COUNTS
            if name.lower() in unset and name in scene.particular.definitions
        }
        if scene.data and {"labels", "scores"} <= unset:
            examples = scene.data.examples
            compares = "models" in accepted and len(examples.models) > 1
            scores = examples.models if compares else examples.scores
            found |= {"labels": examples.labels, "scores": scores}
            found["threshold"] = scene.data.threshold
        if (found or self.parameters.keys() & _ASKED_ABOUT) and not scene.in_solution:
            found["answers"] = False
        found["orientation"] = scene.settings.confusion_matrix
        return {key: value for key, value in found.items() if key in unset}


@dataclass(frozen=True)
class Image:
    picture: Picture
    caption: Phrase

    def fill(self, scene: Scene) -> Blocks:
        return (replace(self.picture, caption=fill_phrase(self.caption, scene)),)


def read_figure(fence: Fence) -> Figure:
    figures = pictures.figure_parameters()
    name, options = fence.named("figure", figures, {"slider": flag, "blank": flag})
    defaults = figures[name]
    parameters, shown = {}, dict[str, Any]()
    for key, (text, location) in fence.entries([*defaults, "caption", "alt", "width"]).items():
        with fence.faults.catching(location):
            if key == "caption":
                shown[key] = phrase_of(text, location, fence.faults)
            elif key in ("alt", "width"):
                shown[key] = read_width(text) if key == "width" else text
            else:
                parameters[key] = _argument(key, defaults[key], text, location)
    return Figure(name, parameters, **options, **shown)


def read_image(
    inline: SyntaxTreeNode, location: Location, faults: Faults, find: Callable[[str], Path]
) -> Image:
    """A paragraph that begins with an image."""
    image, *rest = inline.children
    after = "".join(node.content for node in rest).strip()
    if not re.fullmatch(r"(\{[^{}]*\})?", after) or any(node.type != "text" for node in rest):
        raise Complaint("An image needs a paragraph of its own. Put blank lines around it.")
    options = read_options(after, {"width": read_width}, location, faults)
    alt = "".join(
        " " if node.type == "softbreak" else node.content
        for node in image.walk(include_self=False)
        if not node.children
    )
    if not alt.strip():
        raise Complaint("Describe the image for those who cannot see it: `![A plot of ...](...)`.")
    picture = pictures.image(find(unquote(str(image.attrs["src"]))), " ".join(alt.split()))
    caption = phrase_of(str(image.attrs.get("title", "")), location, faults)
    return Image(replace(picture, width=options.get("width")), caption)


def _argument(name: str, default: object, text: str, location: Location) -> Any:
    if isinstance(default, bool):
        return read_switch(text)
    if isinstance(default, str):
        return text
    if name in _LISTS_OF_WORDS:
        return read_names(text)
    return parse(f"({text})" if "," in text else text, location.line)
