"""Multiple choices and a problem's answer: options must differ, and ticks must agree with it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import combinations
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
    is_scalar,
    literal,
    names_in,
    parse,
    places,
    to_latex,
    to_text,
)

from ..document import Answer, Blocks, Choices, Formula, Option, Prose, Tex, Text, plain_text
from ..errors import Fault, InputError, Location
from ..settings import MAX_DECIMALS
from .markup import Role
from .prose import Phrase, fill_phrase
from .scope import FINE_DIGITS, UNDEFINED, Findings, Quantity, Scope

MAX_OPTIONS = len(ascii_uppercase)

_STAYS_LAST = re.compile(r"(none|all|both|neither) of (the above|these|them)", re.IGNORECASE)
_UNIT = r"(\s*%|\s+[a-z]+|)\.?"
_TYPED_NUMBER = re.compile(
    rf"(-?\d{{1,15}}(?:\.\d{{1,15}})?(?:e-?\d\d?)?(?:/[1-9]\d{{0,15}})?){_UNIT}"
)
_MAX_GRADED_POWER = 300  # platforms grade in floating point
_TICK_ADVICE = "The ticked option must be the answer of the solution's last derivation"


@dataclass(frozen=True)
class Choice:
    phrase: Phrase
    is_right: bool
    location: Location


@dataclass(frozen=True)
class MultipleChoice:
    choices: tuple[Choice, ...]

    def fill(self, scope: Scope) -> Blocks:
        faults_before = len(scope.outcome.faults)
        filled = [(choice, fill_phrase(choice.phrase, scope)) for choice in self.choices]
        if not scope.for_students and len(scope.outcome.faults) == faults_before:
            quantities = [each for pair in filled if (each := _quantity(*pair))]
            _require_different(filled, quantities, scope)
            if not scope.outcome.accepts_small_options:
                self._require_different_decimals(filled, scope)
            has_one_unit = len({each.unit for each in quantities}) == 1
            scope.findings.quantities = [q for q in quantities if has_one_unit or not q.unit]
        if scope.shuffle:
            filled = _shuffled(filled, scope)
        options = (Option(prose, c.is_right and not scope.for_students) for c, prose in filled)
        return (Choices(tuple(options)),)

    def _require_different_decimals(self, filled: list[tuple[Choice, Prose]], scope: Scope) -> None:
        coarse = replace(scope, rounding=fixed_text)
        cut = [(choice, fill_phrase(choice.phrase, coarse)) for choice in self.choices]
        if cut != filled:
            _require_different(cut, [each for pair in cut if (each := _quantity(*pair))], coarse)


def _differ(left: Node, right: Node, scope: Scope) -> bool:
    if free_names(left, scope.particular) or free_names(right, scope.particular):
        return Step(left, "=", right, given=scope.particular).status == "refuted"
    # Rounding is certified, so it tells numbers apart at a fraction of a refutation's cost.
    if scope.fine_value(left) != scope.fine_value(right):
        return True
    # Large numbers may differ beyond those digits.
    return bool(literal(scope.value(Binary("-", left, right), FINE_DIGITS, fixed_text)))


def _shuffled(filled: list[tuple[Choice, Prose]], scope: Scope) -> list[tuple[Choice, Prose]]:
    """In an order of its own for each list under one heading. "None of these" stays last."""
    earlier = scope.findings.shuffled_lists
    scope.findings.shuffled_lists += 1
    seed = scope.seed.of("list", earlier) if earlier else scope.seed.of("options")
    return sorted(seed.shuffled(filled), key=lambda pair: bool(_STAYS_LAST.match(_typed(pair[1]))))


def _require_different(
    filled: Sequence[tuple[Choice, Prose]], quantities: Sequence[Quantity], scope: Scope
) -> None:
    first_printed: dict[str, Choice] = {}
    for choice, prose in filled:
        with scope.outcome.faults.catching(choice.location):
            if (first := first_printed.setdefault(_printed(prose, scope), choice)) is not choice:
                problem = f"This option prints like the one on line {first.location.line}"
                raise scope.unlucky(problem, "Change one, or add decimals.")
    if len(first_printed) < len(filled):
        return
    for one, other in combinations(quantities, 2):
        if one.unit == other.unit and not (one.is_right and other.is_right):
            pairs = dict.fromkeys([(one.meant, other.meant), (one.shown, other.shown)])
            with scope.outcome.faults.catching(other.location):
                if not all(_differ(left, right, scope) for left, right in pairs):
                    problem = f"This option has the value of the one on line {one.location.line}"
                    raise scope.unlucky(problem, "Change one.")


def _quantity(choice: Choice, prose: Prose) -> Quantity | None:
    """What an option stands for if it is a role or a typed number, with at most a unit."""
    shown = prose[0].tree if prose and isinstance(prose[0], Formula) else None
    match choice.phrase:
        case (Role(meant, is_quantity=True), *_) if shown and shown != UNDEFINED:
            unit = re.fullmatch(_UNIT, _typed(prose[1:]))
            if unit and is_scalar(shown):
                return Quantity(meant, shown, unit[1].strip(), choice.is_right, choice.location)
        case _ if typed := _TYPED_NUMBER.fullmatch(_typed(prose)):
            number = parse(typed[1])
            return Quantity(number, number, typed[2].strip(), choice.is_right, choice.location)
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
    if last in (UNDEFINED, Name("oo")) or {line.relation for line in chain.lines} - {"=", "~="}:
        return Answer(last)
    _check_ticks(findings.quantities, chain.start, last, scope)
    # `2*x` answers "find the derivative", even where `x` has a value for another part.
    if names_in(last) & scope.particular.definitions.keys() or free_names(last, scope.particular):
        return Answer(last)
    return _numeric(last, findings, scope)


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
    return next((claim for claim in claims if claim.status != "refuted"), claims[0])


def _is_decimal(formula: Node) -> bool:
    text = to_text(formula)
    return literal(formula) is not None and "/" not in text and places(Decimal(text)) > 0
