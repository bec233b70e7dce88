"""The `mistakes` block: wrong answers that the author expects, each with a sentence."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Self

from derivations.engine import Node, Statement, parse

from ...document import Blocks
from ...errors import Complaint, Location
from ..markup import Fence, FencedBlock
from ..prose import Phrase, fill_phrase, read_reason
from ..scope import Expected, Scope


@dataclass(frozen=True)
class MistakesBlock(FencedBlock):
    name = "mistakes"
    noun = "list of mistakes"
    shown_by = ()

    lines: tuple[tuple[Node, Phrase, Location], ...]

    @classmethod
    def read(cls, fence: Fence) -> Self:
        lines = []
        for text, location in fence.lines():
            source, _, sentence = (part.strip() for part in text.partition("#"))
            with fence.faults.catching(location):
                if not sentence or isinstance(formula := parse(source, location.line), Statement):
                    raise Complaint(
                        "Write a formula and a sentence: `TP / (TP + FN)  # That is the recall.`"
                    )
                lines.append((formula, read_reason(sentence, location), location))
        return cls(tuple(lines))

    def fill(self, scope: Scope) -> Blocks:
        """They are printed among the marking notes, once the answer is known."""
        scope.findings.mistakes += [
            Expected(formula, fill_phrase(sentence, scope), scope, location)
            for formula, sentence, location in self.lines
        ]
        return ()
