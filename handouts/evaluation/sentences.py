"""Words that the terminal report and the worksheet share."""

from __future__ import annotations

from collections.abc import Sequence

from derivations.engine.decimals import decimal_text
from derivations.scores import Comparison

from ..wording import series

_MAX_NUMBERS = 5


def number(value: float) -> str:
    """With every digit that it has, so that a score that looks equal to it is equal."""
    return repr(float(value)).removesuffix(".0")


def rows(numbers: Sequence[int]) -> str:
    return f"{'row' if len(numbers) == 1 else 'rows'} {series(numbers, _MAX_NUMBERS)}"


def about_comparison(first: str, second: str, comparison: Comparison) -> str:
    """The names come with their quotation marks."""
    if comparison.leader is None:
        return f"{first} and {second} have the same ROC curve."
    leader, other = (first, second) if comparison.leader == "first" else (second, first)
    if not comparison.crossings:
        return f"{leader} dominates {other}: its ROC curve is never lower and sometimes higher."
    places = [decimal_text(fpr) for fpr, _ in comparison.crossings]
    times = {1: "once", 2: "twice"}.get(len(places), f"{len(places):,} times")
    where = f"at FPR {series(places, _MAX_NUMBERS)}"
    if len(places) > _MAX_NUMBERS:
        where = f"between FPR {places[0]} and {places[-1]}"
    last = f"and {other} on the right" if len(places) % 2 else "and again on the right"
    return (
        f"Neither {first} nor {second} dominates: their ROC curves cross {times}, {where}. "
        f"{leader} is higher on the left, {last}."
    )
