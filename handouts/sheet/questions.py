"""Whether a student can reach the key's answer from what the question says."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, islice, product

from derivations import FormulaError
from derivations.engine import (
    Name,
    Node,
    from_python,
    inhabited_domain,
    literal,
    other_values,
    places,
    small_below,
)

from ..document import Answer, Blocks, Paragraph, flattened, plain_text
from ..errors import Fault, Location
from .scope import Fact, Findings, Scope
from .values import CASES, COUNTS, THRESHOLD

_COUNTS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_TOLD_TO_ROUND = re.compile(
    r"(?P<describes>\b(?:is|are|was|were|been) \w+ )?"
    rf"\bto (?P<count>\d\d?|{'|'.join(_COUNTS)}) (?:decimal|d\.? ?p\b)",
    re.IGNORECASE,
)
_ROUNDS_OTHERWISE = re.compile(r"\b(significant|sig\.? ?fig|s\.f\.|nearest)", re.IGNORECASE)
_MAX_OTHER_DRAWS = 400
_VALUES_TRIED = {1: 15, 2: 6, 3: 2}  # for each name, when so many change at once

Values = Mapping[str, Node]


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
    if isinstance(option.formula, Name) and option.formula.name in option.scope.values:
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
        return _unsettled(question.needed, [fact for each in questions for fact in each.shown])

    if not (names := missing(context)):
        return None
    if names == [CASES]:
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


def _unsettled(needed: Sequence[Fact], shown: Sequence[Fact]) -> list[str]:
    """The names to show, or `CASES`. Empty if nothing is found to be missing.

    A value is missing only if another draw would print the same question and have another answer.
    So a sum and one of its terms give the other, and a value that cancels is not needed.
    """
    needed = list(needed)
    for fact in [each for each in needed if each.data_names]:
        data = fact.scope.data
        assert data
        same = [s for s in shown if s.scope.data and s.scope.data.examples is data.examples]
        seen = frozenset().union(*(each.data_names for each in same))
        is_hidden = data.is_drawn and CASES not in seen
        if is_hidden and (fact.data_names - seen - {*COUNTS} or _has_twin_counts(fact, same)):
            return [CASES]
        if fact.data_names & {*COUNTS} and not seen & {*COUNTS}:
            needed.append(Fact(Name(THRESHOLD), fact.scope))
    if not needed:
        return []
    scope = needed[0].scope
    wanted = set().union(*(fact.drawn_as_in(scope) for fact in needed))
    shown = [fact for fact in shown if fact.drawn_as_in(scope)]
    whole = (fact.formula for fact in shown if fact.decimals is None)
    printed = {formula.name for formula in whole if isinstance(formula, Name)}
    mentioned = set().union(*(fact.drawn_as_in(scope) for fact in shown))
    if wanted <= printed or not _has_twin(needed, shown, sorted((wanted | mentioned) - printed)):
        return []
    return sorted(wanted - mentioned or wanted - printed)


def _has_twin_counts(needed: Fact, shown: Sequence[Fact]) -> bool:
    """Whether other counts look the same. The totals are kept, as the words may give those."""
    scope, data = needed.scope, needed.scope.data
    assert data
    shown = [s for s in shown if s.scope.data and s.scope.data.threshold == data.threshold]
    now = [literal(data.values[name]) or 0 for name in COUNTS]
    for tp, fp in product((-1, 0, 1), repeat=2):
        counts = [count + step for count, step in zip(now, (tp, fp, -tp, -fp), strict=True)]
        changes = dict(zip(COUNTS, map(from_python, counts), strict=True))
        differs = [fact.at(changes, scope) != fact.at({}, scope) for fact in (needed, *shown)]
        if min(counts) >= 0 and differs[0] and not any(differs[1:]):
            return True
    return False


def _has_twin(needed: Sequence[Fact], shown: Sequence[Fact], hidden: Sequence[str]) -> bool:
    """Whether another draw looks the same to a student, and has other answers."""
    scope = needed[0].scope

    def answers(changes: Values) -> list[str]:
        return sorted(fact.at(changes, scope) for fact in needed)  # two roots may change places

    seen, key = [fact.at({}, scope) for fact in shown], answers({})
    return any(
        all(fact.at(changes, scope) == value for fact, value in zip(shown, seen, strict=True))
        and answers(changes) != key
        and _can_be_drawn(changes, scope)
        for changes in islice(_other_draws(hidden, scope), _MAX_OTHER_DRAWS)
    )


def _other_draws(names: Sequence[str], scope: Scope) -> Iterator[Values]:
    others = {n: other_values(scope.values[n], scope.domain.memberships[n]) for n in names}
    for size, tried in _VALUES_TRIED.items():
        for changed in combinations(names, size):
            for values in product(*(others[name][:tried] for name in changed)):
                yield dict(zip(changed, values, strict=True))


def _can_be_drawn(changes: Values, scope: Scope) -> bool:
    try:
        inhabited_domain(scope.general.at({**scope.values, **changes}))
    except FormulaError:
        return False
    return True
