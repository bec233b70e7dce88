"""What a marker is told of one paper: its drawn values, results and likely wrong answers."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

from derivations.engine import (
    Name,
    Node,
    Tuple,
    from_python,
    literal,
    names_in,
    places,
    to_text,
)

from ..document import (
    Answer,
    Blocks,
    Formula,
    Items,
    Mistake,
    NamedValue,
    Paragraph,
    Prose,
    Text,
    Working,
)
from ..errors import Complaint
from .scope import UNDEFINED, Expected, Outcome, Scope


def working_of(scope: Scope, common: Scope, answer: Answer | None) -> Working:
    """`common` has the values of the introduction, of which a problem may use few."""
    findings, mistakes = scope.findings, []
    for expected in findings.mistakes:
        with scope.outcome.faults.catching(expected.location):
            mistakes.append(_mistake(expected, answer))
    results = findings.results
    if answer and results and results[-1][1] is answer.formula:
        results = results[:-1]
    return Working((*_drawn(scope, common),), (*results,), (*mistakes,))


def as_blocks(mistakes: tuple[Mistake, ...]) -> Blocks:
    """For the marking notes of a key."""

    def item(mistake: Mistake) -> Blocks:
        value: Prose = (Formula(mistake.shown),) if mistake.shown else (Text("Undefined"),)
        remark = " (the right answer, on this paper)" if mistake.is_right else ""
        return (Paragraph((*value, Text(f"{remark}: "), *mistake.sentence)),)

    heading = Paragraph((Text("Common mistakes give:"),))
    return (heading, Items(tuple(map(item, mistakes)))) if mistakes else ()


def _drawn(scope: Scope, common: Scope) -> Iterator[NamedValue]:
    """A vector of drawn entries is one value."""
    facts = [*scope.findings.shown, *scope.findings.worked_out, *scope.findings.remarked]
    used = {name for fact in facts for name in fact.names} if common.values else set()
    names = [name for name in scope.values if name in used or name not in common.values]
    arrays = {
        entry: Name(name)
        for name, line in scope.domain.definitions.items()
        if isinstance(line.body, Tuple) and isinstance(line.target, Name)
        for entry in names_in(line.body)
        if entry.startswith(f"{name}_")
    }
    for name in dict.fromkeys(arrays.get(name, Name(name)) for name in names):
        yield name, scope.value(name)
    if scope.data and scope.data.is_drawn:
        examples = scope.data.examples
        yield Name("labels"), Tuple(tuple(from_python(int(each)) for each in examples.labels))
        yield Name("scores"), Tuple(tuple(map(from_python, examples.scores)))


def _mistake(expected: Expected, right: Answer | None) -> Mistake:
    formula, sentence = expected.formula, expected.sentence
    # A mistake is no reason to draw again: naming one must not change papers already handed out.
    scope = replace(expected.scope, outcome=Outcome())
    if right and not scope.is_settled(right.formula) and not scope.is_settled(formula):
        return Mistake(sentence, scope.for_print(formula)[0])
    decimals = scope.decimals(right.decimals if right else None)
    try:
        shown = scope.value(formula, decimals)
    except Complaint:
        if not scope.outcome.unlucky:
            raise
        shown = UNDEFINED
    if shown == UNDEFINED:
        return Mistake(sentence, None)
    options = [each for each in scope.findings.quantities if _agree(each.meant, formula, scope)]
    option = options[0].printed if options and not options[0].is_right else ()
    is_right = any(each.is_right for each in options)
    as_answer = None
    if (fraction := literal(shown)) is not None and right and right.value is not None:
        value = Decimal(to_text(shown))
        fine = Decimal(to_text(scope.fine_value(formula)))
        is_right = is_right or any(abs(x - right.value) <= right.tolerance for x in (value, fine))
        as_answer = Answer(shown, value, Decimal(5).scaleb(-places(value) - 1))
        shown = from_python(fraction) if fine == int(fine) else shown
    elif right:
        is_right = is_right or _agree(right.formula, shown, scope)
    return Mistake(sentence, scope.for_print(shown)[0], is_right, as_answer, option)


def _agree(one: Node, other: Node, scope: Scope) -> bool:
    """To the set decimals."""
    if not (scope.is_settled(one) and scope.is_settled(other)):
        return False
    return scope.value(one, scope.settings.decimals) == scope.value(other, scope.settings.decimals)
