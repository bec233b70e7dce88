"""Steps between plain numbers, which authors round as they go and still join with `=`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

from derivations import FormulaError
from derivations.engine import (
    Binary,
    Given,
    Node,
    Number,
    entries_of,
    from_python,
    is_written_out,
    literal,
    places,
    significant_text,
    value_of,
)

from .attempts import Attempt
from .rulings import Ruling

_ROUGHLY = Fraction(2, 100)  # the share by which two sides of ≈ may differ in any case
_MAX_ROUNDED = 100


def as_rounded(step: Attempt, relation: str) -> Ruling | None:
    """If it holds to the digits that are shown. A `log` may be to any usual base."""
    if not step.is_arithmetic or relation not in ("=", "~="):
        return None
    for base in ("", "2", "10") if step.calls("log") else ("",):
        other = replace(step.otherwise(log_base=base), relation="~=")
        left, right = other.reading.sides
        if _agree(left, relation, right, Given.read(other.lines)):
            is_proved = is_written_out(right) and other.proof() is not None
            return Ruling("proved" if is_proved else "tested", "", other.claim, (*other.lines,))
    return None


def _agree(left: Node, relation: str, right: Node, given: Given) -> bool:
    """Whether they differ by no more than a unit of each decimal's last digit explains."""
    with suppress(FormulaError):
        gaps = _values(Binary("-", left, right), given)
        sizes = _values(left, given)
        is_an_order = isinstance(right, Binary) and (right.left, right.operator) == (
            Number("10"),
            "^",
        )
        share = 0 if relation == "=" else Fraction(2, 3) if is_an_order else _ROUGHLY
        slack = [share * abs(size) for size in sizes]
        for nudged in _nudged(Binary("-", left, right), relation == "~=", right):
            moved = _values(nudged, given)
            slack = [s + abs(new - old) for s, new, old in zip(slack, moved, gaps, strict=True)]
        return all(abs(gap) <= room for gap, room in zip(gaps, slack, strict=True))
    return False


def has_decimals(tree: Node) -> bool:
    return any(
        isinstance(node, Number) and len(node.digits.strip("0.")) > 1 and "." in node.digits
        for node in tree.walk()
    )


def _values(formula: Node, given: Given) -> list[Fraction]:
    if entries := entries_of(formula, given):
        return [value for entry in entries for value in _values(entry, given)]
    if (value := literal(value_of(formula, given, 15, significant_text))) is None:
        raise FormulaError("It is not finite.")
    return [value]


def _nudged(tree: Node, is_rough: bool, result: Node) -> Iterator[Node]:
    """With one number moved. A result may be cut short, and an input is at worst rounded."""
    scales = [x for x in result.walk() if isinstance(x, Binary) and x.left == Number("10")]
    is_rough |= any(scale.operator == "^" for scale in scales)
    final = {id(node) for node in result.walk()} if _is_a_result(result) else set()
    final -= {id(node) for scale in scales for node in scale.walk()}
    numbers = [node for node in tree.walk() if isinstance(node, Number)]
    for number in numbers[-_MAX_ROUNDED:]:
        typed = Decimal(number.digits)
        if id(number) in final and ("." in number.digits or is_rough):
            unit = Fraction(10) ** -places(typed if "." in number.digits else typed.normalize())
        elif has_decimals(number):
            unit = Fraction(10) ** -places(typed) / 2
        else:
            continue
        if number is result or number.digits != "100":  # as in a percentage
            yield _with(tree, number, from_python(number.value + unit))


def _is_a_result(tree: Node) -> bool:
    """Such as 0.72, 72% or 7.2 × 10^-1, or an array of them."""
    return not any(isinstance(node, Binary) and node.operator in "+-" for node in tree.walk())


def _with(tree: Node, old: Node, new: Node) -> Node:
    return new if tree is old else tree.map(lambda part: _with(part, old, new))
