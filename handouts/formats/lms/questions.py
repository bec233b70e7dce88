"""A sheet's variants as pools of quiz questions.

What a question shows comes from the student's document alone, so it cannot hold the answer.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import MAX_PREC, Context, Decimal
from itertools import count, groupby

from derivations.engine import SIGNIFICANT_DIGITS, Name, places

from ...document import (
    Aside,
    Blocks,
    Chain,
    Choices,
    Document,
    Formula,
    Option,
    Paragraph,
    Picture,
    Problem,
    Prose,
    Space,
    Styled,
    Tex,
    Text,
    flattened,
    plain_text,
)
from ...errors import Fault, InputError, Location

_EXACTLY = Context(prec=MAX_PREC)
_MOST_ZEROS = 6  # that are easy to count

Variants = Sequence[tuple[Document, Document]]  # each is the student's document and its key

_MAX_RIGHT_OPTIONS = 10  # Moodle has no grade of 100/11 per cent

# Such a question may end in a number, but the number is not what earns its points.
_ASKS_FOR_MORE = re.compile(
    r"\b(?i:show that|prove|derive|explain|justify|why|sketch)\b|\b(Draw|Plot)\b"
)
_REQUEST = re.compile(r"^(Say|State|Compare)\b.*|^.*\?$|\b(?i:find|compute|calculate|evaluate)\b.*")
_ASKS_AGAIN = re.compile(r", and\b|\band (in|its|then)\b")


@dataclass(frozen=True)
class Numeric:
    """The number that a platform grades, in a form that its answer box can take."""

    value: Decimal
    tolerance: Decimal
    quantity: Prose  # what to enter
    # To ask for. They are the same for a small or a whole value, so they give neither away.
    decimals: int
    mistakes: tuple[tuple[Numeric, Prose], ...] = ()  # wrong values, each with its feedback
    significant_digits = SIGNIFICANT_DIGITS

    @property
    def places(self) -> int | None:
        """The decimal places of a rounded value."""
        return places(self.value) if self.tolerance else None

    @property
    def bounds(self) -> tuple[Decimal, Decimal]:
        value, tolerance = self.value, self.tolerance
        return _EXACTLY.subtract(value, tolerance), _EXACTLY.add(value, tolerance)

    def within(self, most: int) -> Numeric:
        """For a box that keeps `most` decimals: in thousandths, millionths or less if need be."""
        needed = max(
            self.places or 0, self.decimals, 1 - self.value.adjusted() if self.value else 0
        )
        power = next(power for power in count(0, 3) if needed - power <= most)
        if not power:
            return self
        factor = Text(f"{10**power:,}") if power <= _MOST_ZEROS else Tex(f"10^{{{power}}}")
        quantity = (*self.quantity, Text(" multiplied by "), factor)
        return replace(self._scaled(power), quantity=quantity, decimals=min(self.decimals, most))

    def _scaled(self, power: int) -> Numeric:
        return replace(
            self,
            value=_EXACTLY.scaleb(self.value, power),
            tolerance=_EXACTLY.scaleb(self.tolerance, power),
            mistakes=tuple((wrong._scaled(power), words) for wrong, words in self.mistakes),
        )


@dataclass(frozen=True)
class Question:
    """A problem, or a part of one. With neither options nor a number, it is an essay."""

    name: str
    context: Blocks  # the sheet's introduction, the problem's text and its earlier parts
    text: Blocks
    points: Decimal
    options: tuple[Option, ...]
    numeric: Numeric | None
    solution: Blocks
    marking: Blocks
    part: str = ""  # its letter

    @property
    def right_options(self) -> int:
        return sum(option.correct for option in self.options)

    def within(self, most_decimals: int) -> Question:
        return replace(self, numeric=self.numeric and self.numeric.within(most_decimals))


@dataclass(frozen=True)
class Pool:
    """A problem's distinct variants, each with a question for every part."""

    name: str
    variants: tuple[tuple[Question, ...], ...]
    bank: Location | None = None  # the heading that chose its problems, if it has several

    def by_part(self) -> list[tuple[Question, ...]]:
        if self.bank and any(parts[1:] for parts in self.variants):
            message = (
                "This platform would draw each part of these problems from another problem. "
                "Choose among problems without parts, or leave it out of `--format`."
            )
            raise InputError(Fault(self.bank, message))
        return [tuple(dict.fromkeys(part)) for part in zip(*self.variants, strict=True)]


def pools(variants: Variants, most_decimals: int) -> list[Pool]:
    """`most_decimals` is how many the platform can grade."""
    # For each heading, and each problem that stands there on some paper: its distinct variants.
    found: dict[object, dict[object, dict[tuple[Question, ...], None]]] = {}
    for student, key in variants:
        asked = (problem for problem in student.problems if problem.label)
        for problem, parts in zip(asked, _questions_by_problem(student, key), strict=True):
            seen = found.setdefault(problem.chosen_by or problem.label, {})
            questions = tuple(question.within(most_decimals) for question in parts)
            seen.setdefault(problem.source, {})[questions] = None
    made = []
    problems = (problem for problem in variants[0][0].problems if problem.label)
    for heading, group in groupby(problems, lambda problem: problem.chosen_by or problem.label):
        places, candidates = list(group), list(found[heading].values())
        for position, problem in enumerate(places):
            # A platform draws each question by itself, so no two may draw from one problem.
            dealt = candidates[position :: len(places)]
            title = (Text("From the bank"),) if dealt[1:] else problem.title
            pooled = tuple(parts for each in dealt for parts in each)
            made.append(
                Pool(_name(problem.label, title), pooled, problem.chosen_by if dealt[1:] else None)
            )
    return made


def _questions_by_problem(student: Document, key: Document) -> Iterator[tuple[Question, ...]]:
    context = student.introduction
    for asked, solved in zip(student.problems, key.problems, strict=True):
        heading = (Paragraph((Styled("strong", asked.title),)),) if asked.title else ()
        if not asked.label:
            context += heading + asked.blocks
        elif not asked.parts:
            yield (_question(_name(asked.label, asked.title), context + heading, asked, solved),)
        else:
            yield tuple(_parts(asked, solved, context + heading + asked.blocks))


def _parts(problem: Problem, key: Problem, context: Blocks) -> Iterator[Question]:
    shares = _shares(problem)
    for asked, solved, points in zip(problem.parts, key.parts, shares, strict=True):
        name = _name(f"{problem.label}({asked.label})", problem.title)
        label = Paragraph((Styled("strong", (Text(f"({asked.label}) "), *asked.title)),))
        question = _question(name, context, asked, solved)
        yield replace(
            question,
            part=asked.label,
            points=points,
            text=(label, *question.text),
            solution=_solution(problem, key) + question.solution,
            marking=_asides(key, "marking") + question.marking,
        )
        context += (label, *asked.blocks)


def _shares(problem: Problem) -> list[Decimal]:
    """The parts' points. If only the problem has any, they share them."""
    if problem.points is None or any(part.points is not None for part in problem.parts):
        return [Decimal(1) if part.points is None else part.points for part in problem.parts]
    share = Decimal(int(100 * problem.points / len(problem.parts))) / 100
    others = [share] * (len(problem.parts) - 1)
    return [*others, problem.points - sum(others)]


def _question(name: str, context: Blocks, asked: Problem, solved: Problem) -> Question:
    options = _options(asked, solved)
    return Question(
        name=name,
        context=context,
        text=tuple(b for b in asked.blocks if not (options and isinstance(b, Choices))),
        points=Decimal(1) if asked.points is None else asked.points,
        options=options,
        numeric=None if options else _numeric(asked, solved),
        solution=_solution(asked, solved),
        marking=_asides(solved, "marking"),
    )


def _options(asked: Problem, solved: Problem) -> tuple[Option, ...]:
    shown, keyed = ([b for b in p.blocks if isinstance(b, Choices)] for p in (asked, solved))
    if len(shown) != 1 or sum(key.correct for key in keyed[0].options) > _MAX_RIGHT_OPTIONS:
        return ()
    pairs = zip(shown[0].options, keyed[0].options, strict=True)
    feedback = {each.option: each.sentence for each in solved.working.mistakes}
    return tuple(Option(o.content, key.correct, feedback.get(key.content, ())) for o, key in pairs)


def _numeric(asked: Problem, solved: Problem) -> Numeric | None:
    answer = solved.answer
    chains = [block for block in _asides(solved, "solution") if isinstance(block, Chain)]
    if not (answer and answer.value is not None and chains and chains[-1].end == answer.formula):
        return None
    is_exercise = any(not isinstance(block, Picture) for block in _completed(asked, solved))
    is_number = not is_exercise and _asks_for_one_number(asked.blocks, chains)
    if solved.graded_as == "number" or (is_number and solved.graded_as != "essay"):
        decimals = places(answer.value) if answer.decimals is None else answer.decimals
        mistakes = tuple(
            (Numeric(each.answer.value, each.answer.tolerance, (), decimals), each.sentence)
            for each in solved.working.mistakes
            if each.answer and each.answer.value is not None and not each.is_right
        )
        return Numeric(answer.value, answer.tolerance, _quantity(chains), decimals, mistakes)
    return None


def _quantity(chains: list[Chain]) -> Prose:
    """Which number to enter."""
    last = chains[-1]
    reason = plain_text(last.lines[-1].reason).removeprefix("in ") if last.lines else ""
    unit = (Text(f" in {reason}"),) if reason in ("bits", "nats") else ()
    if isinstance(last.start, Name):  # any other start could give the method away
        return (Formula(last.start), *unit)
    return (Text("your final answer"), *unit)


def _solution(asked: Problem, solved: Problem) -> Blocks:
    return _completed(asked, solved) + _asides(solved, "solution")


def _completed(asked: Problem, solved: Problem) -> Blocks:
    """What the key changes in the question: gaps filled, an error marked, an option ticked."""
    return tuple(
        block
        for block in solved.blocks
        if block not in asked.blocks and not isinstance(block, Aside | Space)
    )


def _asides(problem: Problem, kind: str) -> Blocks:
    asides = [block for block in problem.blocks if isinstance(block, Aside) and block.kind == kind]
    return tuple(block for aside in asides for block in aside.blocks)


def _name(label: str, title: Prose) -> str:
    return f"{label} {plain_text(title)}".strip()


def _asks_for_one_number(question: Blocks, chains: list[Chain]) -> bool:
    """A guess from its English wording.

    In doubt it does not: an essay takes time to mark, but gives no points for half an answer.
    """
    paragraphs = [block for block in flattened(question) if isinstance(block, Paragraph)]
    words = " ".join(plain_text(paragraph.content) for paragraph in paragraphs)
    sentences = re.split(r"(?<=[.?]) +", words.strip())
    requests = [found[0] for found in map(_REQUEST.search, sentences) if found]
    if len(requests) > 1 or _ASKS_FOR_MORE.search(words):
        return False
    request = "".join(requests)
    numbers = [
        chain for chain in chains if not any(isinstance(node, Name) for node in chain.end.walk())
    ]
    return not (_ASKS_AGAIN.search(request) or (len(numbers) > 1 and " and " in request))
