"""What every rule of differentiation has."""

from __future__ import annotations

from abc import ABC, abstractmethod
from enum import IntEnum

from ...formula.tree import Node
from ..differential import Differential

RULES: list[Rule] = []


class Turn(IntEnum):
    """Where several rules fit, the one whose turn comes first is used."""

    OBVIOUS = 0
    KNOWN_RESULT = 1
    INTERMEDIATE = 2
    DEFINITION = 3
    SPECIAL_CASE = 4
    GENERAL = 5
    LAST_RESORT = 6


class Rule(ABC):
    name: str
    turn = Turn.GENERAL
    in_passing = False  # if so, the line goes on to the next rule, and is named after that one

    def __init_subclass__(cls) -> None:
        RULES.append(cls())
        RULES.sort(key=lambda rule: rule.turn)

    @abstractmethod
    def apply(self, f: Node, d: Differential) -> Node | None:
        """The derivative of `f`, or None if the rule does not fit."""

    def reason(self, f: Node, d: Differential) -> str:
        return self.name
