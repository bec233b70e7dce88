"""A problem's answer: the last line of its solution's last derivation."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Decimal

from derivations.derivation import Step
from derivations.engine.decimals import SIGNIFICANT_DIGITS, places
from derivations.formula.source import to_text
from derivations.formula.tree import Binary, Name, Node, Number

from ..document import Answer
from ..errors import Fault, InputError
from ..settings import MAX_DECIMALS
from .choices import differ
from .numbers import free_names, literal, names_in
from .scene import UNDEFINED, Findings, Quantity, Scene

_MAX_GRADED_POWER = 300  # platforms grade in floating point
_TICK_ADVICE = "The ticked option must be the answer of the solution's last derivation"


def answer_of(findings: Findings) -> Answer | None:
    """Also checks a multiple choice's ticks against the answer."""
    if findings.last_chain is None:
        return None
    chain, scene = findings.last_chain
    last = chain.end
    if last in (UNDEFINED, Name("oo")) or {line.relation for line in chain.lines} - {"=", "~="}:
        return Answer(last)
    _check_ticks(findings.quantities, chain.start, last, scene)
    # `2*x` answers "find the derivative", even where `x` has a value for another part.
    if names_in(last) & scene.particular.definitions.keys() or free_names(last, scene.particular):
        return Answer(last)
    return _numeric(last, findings, scene)


def _numeric(last: Node, findings: Findings, scene: Scene) -> Answer:
    fine = Decimal(to_text(scene.fine_value(last)))
    if abs(fine.adjusted()) > _MAX_GRADED_POWER:
        return Answer(last)
    decimals = scene.settings.decimals
    if findings.is_rounded and literal(last) is not None:
        value = Decimal(to_text(last))
        decimals = max(places(value), 0) if findings.decimals is None else findings.decimals
    elif (whole := _whole(last, fine, scene)) is not None:
        return Answer(last, whole, decimals=decimals)
    else:
        decimals = decimals or (SIGNIFICANT_DIGITS if abs(fine) < 1 else 0)
        value = Decimal(to_text(scene.value(last, decimals)))
        if _is_decimal(last) and places(typed := Decimal(to_text(last))) > places(value):
            value, decimals = typed, places(typed)  # 0.0625 keeps its digits
    return Answer(last, value, Decimal(5).scaleb(-places(value) - 1), decimals)


def _whole(last: Node, fine: Decimal, scene: Scene) -> Decimal | None:
    """The value if it is a whole number. `fine` can tell only while it has decimals to spare."""
    if fine != int(fine):
        return None
    value = literal(scene.value(last)) if fine and places(fine) <= MAX_DECIMALS else int(fine)
    return Decimal(int(value)) if value is not None and value.denominator == 1 else None


def _check_ticks(options: Sequence[Quantity], start: Node, last: Node, scene: Scene) -> None:
    answers = [start, last]
    if options and options[0].unit == "%":
        answers += [Binary("*", Number("100"), answer) for answer in (start, last)]
    for option in options:
        if option.is_right:
            scene.note(_agreement(option, answers, scene), option.location, _TICK_ADVICE)
    if free_names(start, scene.particular):
        return
    # A ticked 0.7 is a fair rounding of 2/3, but not when 2/3 itself is on offer.
    if any(option.is_right and _is_decimal(option.meant) for option in options):
        for option in options:
            if not option.is_right and not differ(option.meant, start, scene):
                message = "This option is the solution's answer, but is not ticked. Change it."
                raise InputError(Fault(option.location, message))


def _agreement(option: Quantity, answers: Sequence[Node], scene: Scene) -> Step:
    """The claim that the option is the answer, in whichever of their forms they agree."""
    forms = [("=", option.meant), ("=", option.shown)]
    if _is_decimal(option.meant):
        forms.append(("~=", option.meant))
    claims = [Step(a, sign, form, given=scene.particular) for sign, form in forms for a in answers]
    return next((claim for claim in claims if claim.status != "refuted"), claims[0])


def _is_decimal(formula: Node) -> bool:
    text = to_text(formula)
    return literal(formula) is not None and "/" not in text and places(Decimal(text)) > 0
