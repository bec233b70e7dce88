"""The `figure` block: one of our figures, drawn from the paper's values."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import yaml

from derivations.engine import Name, Node, parse

from ... import pictures
from ...document import Blocks
from ...errors import Complaint, Location
from ...settings import read_switch
from ..markup import Fence, FencedBlock, flag, read_width
from ..prose import Phrase, fill_phrase, phrase_of
from ..scope import Scope
from ..values import CASES, COUNTS, THRESHOLD

_LISTS_OF_WORDS = ("names", "classes")
_ASKED_ABOUT = {"logits", "scores"}  # a figure of these shows what is computed from them
_FRAMES = ("roc_staircase", "confusion_matrix", "class_matrix")  # empty without their answers


@dataclass(frozen=True)
class FigureBlock(FencedBlock):
    name = "figure"
    options: ClassVar = {"slider": flag, "blank": flag}
    holds_prose = False
    is_public = True

    subject: str
    parameters: Mapping[str, Any]  # a Node is computed for each paper
    caption: Phrase = ()
    alt: str = ""
    width: float | None = None
    slider: bool = False
    blank: bool = False

    @classmethod
    def subjects(cls) -> Collection[str]:
        return pictures.figure_parameters()

    @classmethod
    def read(cls, fence: Fence) -> Self:
        defaults = pictures.figure_parameters()[fence.subject]
        parameters, shown = {}, dict(fence.options)
        for key, (text, location) in fence.entries([*defaults, "caption", "alt", "width"]).items():
            with fence.faults.catching(location):
                if key == "caption":
                    shown[key] = phrase_of(text, location, fence.faults)
                elif key in ("alt", "width"):
                    shown[key] = read_width(text) if key == "width" else text
                else:
                    parameters[key] = _argument(key, defaults[key], text, location)
        return cls(fence.subject, parameters, **shown)

    def fill(self, scope: Scope) -> Blocks:
        own = {
            key: scope.number(value) if isinstance(value, Node) else value
            for key, value in self.parameters.items()
        }
        parameters = self._supplied(scope) | own
        if self.blank:
            parameters["answers"] = not scope.for_students
        self._record(parameters, scope)
        picture = pictures.figure(self.subject, parameters, slider=self.slider or scope.in_solution)
        caption = fill_phrase(self.caption, scope)
        return (replace(picture, caption=caption, alt=self.alt or picture.alt, width=self.width),)

    def _record(self, parameters: Mapping[str, Any], scope: Scope) -> None:
        """The values that it is drawn from, which students see unless it is an empty frame."""
        is_empty = self.subject in _FRAMES and (self.blank or parameters.get("answers") is False)
        formulas = [value for value in self.parameters.values() if isinstance(value, Node)]
        supplied = parameters.keys() - self.parameters.keys()
        formulas += [Name(name) for name in COUNTS if name.lower() in supplied]
        formulas += [Name(CASES)] if "scores" in supplied else []
        formulas += (
            [Name(THRESHOLD)] if THRESHOLD in supplied and parameters.get("answers", True) else []
        )
        for formula in formulas if self.blank or not is_empty else ():
            scope.prints(formula, key_only=is_empty)

    def _supplied(self, scope: Scope) -> dict[str, Any]:
        """The parameters that come from the problem's data and counts, and from the settings."""
        accepted = pictures.figure_parameters()[self.subject]
        unset = accepted.keys() - self.parameters.keys()
        found: dict[str, Any] = {
            name.lower(): scope.number(Name(name))
            for name in COUNTS
            if name.lower() in unset and name in scope.particular.definitions
        }
        if scope.data and {"labels", "scores"} <= unset:
            examples = scope.data.examples
            compares = "models" in accepted and len(examples.models) > 1
            scores = examples.models if compares else examples.scores
            found |= {"labels": examples.labels, "scores": scores}
            found["threshold"] = scope.data.threshold
        if (found or self.parameters.keys() & _ASKED_ABOUT) and not scope.in_solution:
            found["answers"] = False
        found["orientation"] = scope.settings.confusion_matrix
        return {key: value for key, value in found.items() if key in unset}


def _argument(name: str, default: object, text: str, location: Location) -> Any:
    if isinstance(default, bool):
        return read_switch(text)
    if isinstance(default, str):
        return text
    if name in _LISTS_OF_WORDS:
        return _read_names(text)
    return parse(f"({text})" if "," in text else text, location.line)


def _read_names(text: str) -> list[str]:
    """The items of `[cat, dog, "a, b"]`. The brackets may be round, or left out."""
    inside = text[1:-1] if text[0] + text[-1] in ("[]", "()") else text
    try:
        return [str(item) for item in yaml.load(f"[{inside}]", yaml.BaseLoader)]
    except yaml.YAMLError:
        raise Complaint('List the names in quotes, as in `["cat", "dog"]`.') from None
