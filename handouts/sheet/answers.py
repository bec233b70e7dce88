"""A question's answer, and the checks on it.

Options must differ, ticks must agree with the answer, and a student must be able to reach it from
what the question says.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import combinations, islice, product
from string import ascii_uppercase

from derivations import FormulaError, Step
from derivations.engine import (
    SIGNIFICANT_DIGITS,
    Binary,
    Name,
    Node,
    fixed_text,
    free_names,
    from_python,
    inhabited_domain,
    is_scalar,
    is_written_out,
    is_wrong,
    literal,
    names_in,
    other_values,
    parse,
    places,
    small_below,
    to_latex,
    to_text,
)

from ..document import (
    Answer,
    Blocks,
    Choices,
    Formula,
    Option,
    Paragraph,
    Prose,
    Tex,
    Text,
    flattened,
    plain_text,
)
from ..errors import Fault, InputError, Location
from ..settings import MAX_DECIMALS
from .close_options import close_pairs, warning_of
from .markup import Role
from .prose import Alternatives, Phrase, fill_phrase
from .roles.mathematics import Claim
from .scope import FINE_DIGITS, UNDEFINED, Fact, Findings, Quantity, Scope
from .values import CASES, COUNTS, THRESHOLD

MAX_OPTIONS = len(ascii_uppercase)

_STAYS_LAST = re.compile(r"(none|all|both|neither) of (the above|these|them)", re.IGNORECASE)
_UNIT = r"(\s*%|\s+[a-z]+|)\.?"
_TYPED_NUMBER = re.compile(
    rf"(-?\d{{1,15}}(?:\.\d{{1,15}})?(?:e-?\d\d?)?(?:/[1-9]\d{{0,15}})?){_UNIT}"
)
_MAX_GRADED_POWER = 300  # platforms grade in floating point
_TICK_ADVICE = "The ticked option must be the answer of the solution's last derivation"
_FIXED_TICK = (
    "This problem draws values, but this tick is the same on every paper, and is not checked. "
    "Write its condition, as in `- [if a > b]`, or `- [always]` if no draw can change it."
)
_COUNTED = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_TOLD_TO_ROUND = re.compile(
    r"(?P<describes>\b(?:is|are|was|were|been) \w+ )?"
    rf"\bto (?P<count>\d\d?|{'|'.join(_COUNTED)}) (?:decimal|d\.? ?p\b)",
    re.IGNORECASE,
)
_ROUNDS_OTHERWISE = re.compile(r"\b(significant|sig\.? ?fig|s\.f\.|nearest)", re.IGNORECASE)
_COMPARES = re.compile(
    r"(?i)\b((larg|small|high|low|great)e(r|st)|better|best|wors[et]|most|least)\b"
)
_MAX_OTHER_DRAWS = 400
_VALUES_TRIED = {1: 15, 2: 6, 3: 2}  # for each name, when so many change at once

Values = Mapping[str, Node]


@dataclass(frozen=True)
class Choice:
    phrase: Phrase
    is_right: bool
    location: Location
    condition: Node | None = None  # that makes it right
    is_vouched_for: bool = False  # as right whatever is drawn


Filled = list[tuple[Choice, Prose]]


def fill_choices(choices: Sequence[Choice], scope: Scope) -> Blocks:
    faults_before = len(scope.outcome.faults)
    if not scope.for_students:
        choices = _decided(choices, scope)
    filled = _filled(choices, scope)
    if not scope.for_students and len(scope.outcome.faults) == faults_before:
        quantities = _different_quantities(filled, scope)
        if not scope.outcome.accepts_small_options:
            coarse = replace(scope, rounding=fixed_text)
            if (cut := _filled(choices, coarse)) != filled:
                _different_quantities(cut, coarse)
        scope.findings.close_options += close_pairs(quantities, scope)
        has_one_unit = len({each.unit for each in quantities}) == 1
        scope.findings.quantities = [q for q in quantities if has_one_unit or not q.unit]
    if scope.shuffle:
        filled = _shuffled(filled, scope)
    options = (Option(prose, c.is_right and not scope.for_students) for c, prose in filled)
    return (Choices(tuple(options)),)


def _decided(choices: Sequence[Choice], scope: Scope) -> list[Choice]:
    """With the ticks of this paper."""
    decided, faults = [], scope.outcome.faults
    faults_before = len(faults)
    for choice in choices:
        with faults.catching(choice.location):
            if condition := choice.condition:
                scope.findings.has_conditional_ticks = True
                choice = replace(choice, is_right=scope.meets(condition))
                if choice.is_right:
                    scope.prints_whether(condition, key_only=True)
            elif choice.is_right and scope.is_drawn and not _follows_the_draw(choice):
                scope.findings.fixed_ticks.append(choice.location)
        decided.append(choice)
    if len(faults) == faults_before and not any(choice.is_right for choice in decided):
        conditions = (choice.condition for choice in choices if choice.condition)
        names = {name for each in conditions for name in Fact(each, scope).names}
        scope.outcome.left_no_option = names
        with faults.catching(choices[0].location):
            raise scope.unlucky("No option is right", "Add one for this case.")
    return decided


def _follows_the_draw(choice: Choice) -> bool:
    kinds = (isinstance(item, Alternatives | Claim) for item in choice.phrase)
    return choice.is_vouched_for or any(kinds)


def _filled(choices: Sequence[Choice], scope: Scope) -> Filled:
    return [(choice, fill_phrase(choice.phrase, scope)) for choice in choices]


def _differ(left: Node, right: Node, scope: Scope) -> bool:
    sides = left, right
    if any(scope.shape(side) or free_names(side, scope.particular) for side in sides):
        return is_wrong(Step(left, "=", right, given=scope.particular))
    # Rounding is certified, so it tells numbers apart at a fraction of a refutation's cost.
    if scope.fine_value(left) != scope.fine_value(right):
        return True
    # Large numbers may differ beyond those digits.
    return bool(literal(scope.value(Binary("-", left, right), FINE_DIGITS, fixed_text)))


def _shuffled(filled: Filled, scope: Scope) -> Filled:
    """In an order of its own for each list under one heading. "None of these" stays last."""
    earlier = scope.findings.shuffled_lists
    scope.findings.shuffled_lists += 1
    seed = scope.seed.of("list", earlier) if earlier else scope.seed.of("options")
    return sorted(seed.shuffled(filled), key=lambda pair: bool(_STAYS_LAST.match(_typed(pair[1]))))


def _different_quantities(filled: Filled, scope: Scope) -> list[Quantity]:
    """The options that are quantities. Two that print alike, or have one value, are a fault."""
    quantities = [each for pair in filled if (each := _quantity(*pair))]
    first_printed: dict[str, Choice] = {}
    for choice, prose in filled:
        with scope.outcome.faults.catching(choice.location):
            if (first := first_printed.setdefault(_printed(prose, scope), choice)) is not choice:
                problem = f"This option prints like the one on line {first.location.line}"
                raise scope.unlucky(problem, "Change one, or add decimals.")
    if len(first_printed) < len(filled):
        return quantities
    for one, other in combinations(quantities, 2):
        if one.unit == other.unit and not (one.is_right and other.is_right):
            pairs = dict.fromkeys([(one.meant, other.meant), (one.shown, other.shown)])
            with scope.outcome.faults.catching(other.location):
                if not all(_differ(left, right, scope) for left, right in pairs):
                    problem = f"This option has the value of the one on line {one.location.line}"
                    raise scope.unlucky(problem, "Change one.")
    return quantities


def _quantity(choice: Choice, prose: Prose) -> Quantity | None:
    """What an option stands for if it is a role or a typed number, with at most a unit."""
    shown = prose[0].tree if prose and isinstance(prose[0], Formula) else None
    match choice.phrase:
        case (Role(meant, is_quantity=True), *_) if shown and shown != UNDEFINED:
            unit = re.fullmatch(_UNIT, _typed(prose[1:]))
            is_array = shown.sense.shape and shown.sense.in_matrix_notation
            if unit and (is_scalar(shown) or is_array):
                return Quantity(
                    meant, shown, unit[1].strip(), choice.is_right, choice.location, prose
                )
        case _ if typed := _TYPED_NUMBER.fullmatch(_typed(prose)):
            number = parse(typed[1])
            return Quantity(
                number, number, typed[2].strip(), choice.is_right, choice.location, prose
            )
    return None


def _typed(prose: Prose) -> str:
    """Text and simple LaTeX as plain text, with `?` for anything else."""
    text = "".join(
        item.text if isinstance(item, Text) else item.source if isinstance(item, Tex) else "?"
        for item in prose
    )
    sign, unsigned = ("-", text[1:]) if text.startswith(("-", "−")) else ("", text)
    number = _plain_number(unsigned) if "\\" in text else unsigned
    return sign + number.replace("−", "-").replace("\\%", "%")


def _plain_number(latex: str) -> str:
    r"""With `1/2` for a `\frac{1}{2}` at its start, and `8e-8` for `8 \times 10^{-8}`."""
    from derivations.engine.tex import Command, Row, Scripted, Symbol, parse  # seldom needed

    with suppress(FormulaError):
        match parse(latex):
            case Row([Command(name, [Row([Symbol(a)]), Row([Symbol(b)])]) as fraction, *_]):
                if name in (r"\frac", r"\dfrac", r"\tfrac") and (a + b).isdigit():
                    return f"{a}/{b}{latex[fraction.place.end :]}"
            case Row([Symbol(a), Symbol(times), Scripted(Symbol("10"), [("^", Row() as n)]), *_]):
                if times in (r"\times", r"\cdot"):
                    power = latex[n.place.start + 1 : n.place.end - 1]
                    return f"{a}e{power}{latex[n.place.end :]}"
    return latex


def _printed(prose: Prose, scope: Scope) -> str:
    text = plain_text(prose, lambda tree: to_latex(tree, scope.settings.notation))
    return "".join(text.split())


def answer_of(findings: Findings) -> Answer | None:
    """The last line of the solution's last derivation. The ticks are checked against it."""
    if findings.last_chain is None:
        return None
    chain, scope = findings.last_chain
    last = chain.end
    if findings.exact_end and scope.is_settled(findings.exact_end):
        last, findings.is_rounded = (
            scope.value(findings.exact_end, scope.decimals(findings.decimals)),
            True,
        )
    if last in (UNDEFINED, Name("oo")) or {line.relation for line in chain.lines} - {"=", "~="}:
        return Answer(last)
    is_array = bool(scope.shape(last))
    options = [each for each in findings.quantities if bool(each.shown.sense.shape) == is_array]
    if not findings.has_conditional_ticks:  # which may pick a class, where the key finds its score
        _check_ticks(options, chain.start, last, scope)
        checked = {option.location for option in options}
        findings.fixed_ticks = [each for each in findings.fixed_ticks if each not in checked]
    if is_array:
        return Answer(last)
    # `2*x` answers "find the derivative", even where `x` has a value for another part.
    if names_in(last) & scope.particular.definitions.keys() or free_names(last, scope.particular):
        return Answer(last)
    return replace(_numeric(last, findings, scope), formula=chain.end)


def _numeric(last: Node, findings: Findings, scope: Scope) -> Answer:
    fine = Decimal(to_text(scope.fine_value(last)))
    if abs(fine.adjusted()) > _MAX_GRADED_POWER:
        return Answer(last)
    decimals = scope.settings.decimals
    if findings.is_rounded and literal(last) is not None:
        value = Decimal(to_text(last))
        decimals = max(places(value), 0) if findings.decimals is None else findings.decimals
    elif (whole := _whole(last, fine, scope)) is not None:
        return Answer(last, whole, decimals=decimals)
    else:
        decimals = decimals or (SIGNIFICANT_DIGITS if abs(fine) < 1 else 0)
        value = Decimal(to_text(scope.value(last, decimals)))
        if _is_decimal(last) and places(typed := Decimal(to_text(last))) > places(value):
            value, decimals = typed, places(typed)  # 0.0625 keeps its digits
    return Answer(last, value, Decimal(5).scaleb(-places(value) - 1), decimals)


def _whole(last: Node, fine: Decimal, scope: Scope) -> Decimal | None:
    """The value if it is a whole number. `fine` can tell only while it has decimals to spare."""
    if fine != int(fine):
        return None
    value = literal(scope.value(last)) if fine and places(fine) <= MAX_DECIMALS else int(fine)
    return Decimal(int(value)) if value is not None and value.denominator == 1 else None


def _check_ticks(options: Sequence[Quantity], start: Node, last: Node, scope: Scope) -> None:
    answers = [start, last]
    if options and options[0].unit == "%":
        answers += [Binary("*", from_python(100), answer) for answer in (start, last)]
    for option in options:
        if option.is_right:
            scope.note(_agreement(option, answers, scope), option.location, _TICK_ADVICE)
    if free_names(start, scope.particular):
        return
    # A ticked 0.7 is a fair rounding of 2/3, but not when 2/3 itself is on offer.
    if any(option.is_right and _is_decimal(option.meant) for option in options):
        for option in options:
            if not option.is_right and not _differ(option.meant, start, scope):
                message = "This option is the solution's answer, but is not ticked. Change it."
                raise InputError(Fault(option.location, message))


def _agreement(option: Quantity, answers: Sequence[Node], scope: Scope) -> Step:
    """The claim that the option is the answer, in whichever of their forms they agree."""
    forms = [("=", option.meant), ("=", option.shown)]
    if _is_decimal(option.meant):
        forms.append(("~=", option.meant))
    claims = [Step(a, sign, form, given=scope.particular) for sign, form in forms for a in answers]
    return next((claim for claim in claims if not is_wrong(claim)), claims[0])


def _is_decimal(formula: Node) -> bool:
    if is_written_out(formula) and literal(formula) is None:
        return "/" not in to_text(formula) and "." in to_text(formula).replace(".T", "")
    text = to_text(formula)
    return literal(formula) is not None and "/" not in text and places(Decimal(text)) > 0


@dataclass(frozen=True)
class Question:
    """The introduction, a problem's own text or a part, as a student meets it."""

    location: Location
    words: str
    shown: Sequence[Fact]
    needed: Sequence[Fact]
    fixed_ticks: Sequence[Location]
    answer: Answer | None  # None also for a multiple choice, where nothing is rounded
    decimals: int  # that the key rounds to
    close_options: Sequence[tuple[Quantity, Quantity]]


def question_of(
    location: Location, blocks: Blocks, findings: Findings, answer: Answer | None, decimals: int
) -> Question:
    paragraphs = (block for block in flattened(blocks) if isinstance(block, Paragraph))
    words = " ".join(plain_text(paragraph.content) for paragraph in paragraphs)
    shown, needed = findings.shown, findings.worked_out
    # "Which of these is even?" is about its options. "What is the recall?" needs more than them.
    is_about_options = re.search(r"(?i)\b(which|select|choose|pick)\b", words)
    ticks = findings.fixed_ticks
    if ticks and not _COMPARES.search(words):  # an answer that is computed follows the draw
        varying = [
            fact.formula
            for fact in shown
            if fact.names and not (is_about_options and _is_input(fact, ()))
        ]
        computed = {q.location for q in findings.quantities if q.meant in varying}
        ticks = [each for each in ticks if each not in computed]
    if findings.quantities and (needed or not is_about_options):
        options = [
            fact for fact in shown if any(fact.formula is q.meant for q in findings.quantities)
        ]
        right = [q.meant for q in findings.quantities if q.is_right]
        needed = needed or [fact for fact in options if fact.formula in right]
        shown = [fact for fact in shown if fact not in options or _is_input(fact, needed)]
    if answer and answer.decimals is not None and findings.is_rounded:
        decimals = answer.decimals
    answer = None if findings.quantities else answer
    needed = needed or findings.remarked
    close = (*findings.close_options,)
    return Question(location, words, (*shown,), (*needed,), ticks, answer, decimals, close)


def _is_input(option: Fact, needed: Sequence[Fact]) -> bool:
    if isinstance(option.formula, Name) and option.formula.name in option.scope.values:
        return True
    return any(option.formula in [*fact.formula.walk()][1:] for fact in needed)


def shortcomings(
    problem: Sequence[Question], preamble: Sequence[Question], paper: Sequence[Question]
) -> Iterator[Fault]:
    """Of a problem's own text and then its parts. Each has the context that an LMS gives it."""
    for location in [each for question in problem for each in question.fixed_ticks][:1]:
        yield Fault(location, _FIXED_TICK)
    for pair in [each for question in problem for each in question.close_options][:1]:
        yield warning_of(pair, problem[0].location)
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
    count = max(int(word) if word.isdecimal() else _COUNTED.index(word) for word in told)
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
