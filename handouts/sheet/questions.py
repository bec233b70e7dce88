"""Whether a student can reach the key's answer from what the question says."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from derivations.engine.decimals import places, small_below
from derivations.formula.tree import Name

from ..document import Answer, Blocks, Paragraph, flattened, plain_text
from ..errors import Fault, Location
from .facts import Fact, unsettled
from .scene import Findings

_COUNTS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_TOLD_TO_ROUND = re.compile(
    r"(?P<describes>\b(?:is|are|was|were|been) \w+ )?"
    rf"\bto (?P<count>\d\d?|{'|'.join(_COUNTS)}) (?:decimal|d\.? ?p\b)",
    re.IGNORECASE,
)
_ROUNDS_OTHERWISE = re.compile(r"\b(significant|sig\.? ?fig|s\.f\.|nearest)", re.IGNORECASE)


@dataclass(frozen=True)
class Question:
    """The introduction, a problem's own text or a part, as a student meets it."""

    location: Location
    words: str
    shown: Sequence[Fact]
    needed: Sequence[Fact]
    answer: Answer | None  # None also for a multiple choice, where nothing is rounded
    decimals: int  # that the key rounds to


def question_of(
    location: Location, blocks: Blocks, findings: Findings, answer: Answer | None, decimals: int
) -> Question:
    paragraphs = (block for block in flattened(blocks) if isinstance(block, Paragraph))
    words = " ".join(plain_text(paragraph.content) for paragraph in paragraphs)
    shown, needed = findings.shown, findings.worked_out
    # "Which of these is even?" is about its options. "What is the recall?" needs more than them.
    if findings.quantities and (
        needed or not re.search(r"(?i)\b(which|select|choose|pick)\b", words)
    ):
        options = [
            fact for fact in shown if any(fact.formula is q.meant for q in findings.quantities)
        ]
        right = [q.meant for q in findings.quantities if q.is_right]
        needed = needed or [fact for fact in options if fact.formula in right]
        shown = [fact for fact in shown if fact not in options or _is_input(fact, needed)]
    if answer and answer.decimals is not None and findings.is_rounded:
        decimals = answer.decimals
    answer = None if findings.quantities else answer
    return Question(location, words, (*shown,), (*(needed or findings.remarked),), answer, decimals)


def _is_input(option: Fact, needed: Sequence[Fact]) -> bool:
    if isinstance(option.formula, Name) and option.formula.name in option.scene.values:
        return True
    return any(option.formula in [*fact.formula.walk()][1:] for fact in needed)


def shortcomings(
    problem: Sequence[Question], preamble: Sequence[Question], paper: Sequence[Question]
) -> Iterator[Fault]:
    """Of a problem's own text and then its parts. Each has the context that an LMS gives it."""
    for position, question in enumerate(problem):
        # A solution that stands before the parts is to all of them.
        context = [*preamble, *(problem[: position + 1] if position else problem)]
        above = [question, *problem[: min(position, 1)], *reversed(preamble)]
        for message in (
            _missing_values(question, context, paper),
            _other_rounding(question, above),
        ):
            if message:
                yield Fault(question.location, message)


def _missing_values(
    question: Question, context: Sequence[Question], paper: Sequence[Question]
) -> str | None:
    def missing(questions: Sequence[Question]) -> list[str]:
        return unsettled(question.needed, [fact for each in questions for fact in each.shown])

    if not (names := missing(context)):
        return None
    if names == [Fact.DATA]:
        listed, example = "the drawn data", "a `table scores` block"
    else:
        listed = f"the drawn {' and '.join(f'`{name}`' for name in names)}"
        example = f"{{value}}`{names[0]}`"
    if missing(paper):
        return (
            f"Students cannot answer this: it depends on {listed}, which the question does not "
            f"give them. Add {example} to it."
        )
    return (
        f"This depends on {listed}, which only another problem or a later part shows. Moodle and "
        f"Canvas ask it without those, so add {example} to it."
    )


def _other_rounding(question: Question, above: Sequence[Question]) -> str | None:
    """By the nearest text that says how to round."""
    answer = question.answer
    if answer is None or answer.value is None or not answer.tolerance:
        return None
    for each in above:
        told = [
            m["count"].lower() for m in _TOLD_TO_ROUND.finditer(each.words) if not m["describes"]
        ]
        has_other_rule = _ROUNDS_OTHERWISE.search(each.words)
        if told or has_other_rule:
            break
    if not told:
        return None
    count = max(int(word) if word.isdecimal() else _COUNTS.index(word) for word in told)
    if count < question.decimals:
        return (
            f"Students are told to round to {count} decimals, but the key has {question.decimals}. "
            f"Change the wording, or set `decimals={count}`."
        )
    is_small = abs(answer.value) < small_below(count) and places(answer.value) > count
    if is_small and not has_other_rule:
        return (
            f"Students are told to round to {count} decimals, but this answer can be so small "
            'that the key has more. Add "or to two significant digits if that is more".'
        )
    return None
