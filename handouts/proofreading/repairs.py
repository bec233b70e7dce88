"""The search for one small change to a step's right side, after which it holds."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from derivations import FormulaError
from derivations.engine import Index, Name, Node, Number, to_text
from derivations.engine.reading import OF_SHAPES, Mend, bound_in, mends

from .attempts import Attempt, Way
from .context import Context
from .rulings import Ruling, confirmed
from .ways import stated_ways, ways_with_facts

MAX_MENDS, _MAX_NODES = 160, 10_000  # fewer are tried of a long step
_MAX_LOST = 4


def repaired(
    found: Ruling, step: Attempt, barred: Collection[Node], may_lack_a_factor: bool
) -> Ruling | None:
    """The finding with its mend, which is none of the `barred` formulas."""
    reading = step.reading
    left, right = reading.leaves
    lost = sorted(left.intersection(reading.numbers), key=lambda x: (x in right, x))
    lost = lost if may_lack_a_factor else []
    factors = [Name(step.texts[x]) for x in (*lost[:2], *reading.sizes) if x in step.texts]
    # Draws that differ in their subscripts may well have the same mean.
    indices = _indices(step.left, step.right, has_numerals=not reading.random)
    names = sorted({key.replace("[]", "") for key in reading.names})
    options = mends(step.right, indices, names, factors[:_MAX_LOST])
    has_arrays = any(word in step.claim for word in (" @ ", "grad(", ".T")) or reading.arrays
    options = (x for x in options if has_arrays or x.kind not in OF_SHAPES)

    def attempts() -> Iterator[tuple[Mend, Attempt]]:
        for mend in islice(options, min(MAX_MENDS, _MAX_NODES // len(step.nodes))):
            with suppress(FormulaError):
                mended = replace(step, right=mend.tree)
                # To take out a symbol that was put in is no mend.
                if mend.tree not in barred and right - left <= mended.reading.leaves[1]:
                    yield mend, mended

    return _first_to_hold(found, attempts())


def reshaped(
    found: Ruling, left: Node, right: Node, context: Context, barred: Collection[Node]
) -> Ruling | None:
    """The same for an equation whose shapes do not fit."""

    def attempts() -> Iterator[tuple[Mend, Attempt]]:
        for mend in islice(mends(right, _indices(left, right), [], []), MAX_MENDS):
            with suppress(FormulaError):
                if mend.kind in (*OF_SHAPES, "an index") and mend.tree not in barred:
                    yield mend, Attempt(left, "=", mend.tree, context, Way())

    return _first_to_hold(found, attempts())


def _indices(*sides: Node, has_numerals: bool = False) -> list[Node]:
    entries = (x for side in sides for x in side.walk() if isinstance(x, Index))
    used = [i for x in entries for i in x.indices if isinstance(i, Name | Number)]
    used += map(Name, sorted(bound_in(sides[-1])))
    return [i for i in dict.fromkeys(used) if has_numerals or isinstance(i, Name)]


def _first_to_hold(found: Ruling, attempts: Iterable[tuple[Mend, Attempt]]) -> Ruling | None:
    """Only a mend that is proved is told."""
    for mend, mended in attempts:
        with suppress(FormulaError):
            facts = [*ways_with_facts(mended)] if mended.reading.random else []
            *_, fullest = mended.way, *facts, *stated_ways(mended)
            each = mended.otherwise(**vars(fullest))
            if each.showing(1) == "holds" and (ruling := confirmed(each.otherwise(values=""))):
                told = f"{mend.kind}: {to_text(each.reading.sides[1])}"
                return replace(found, mend=told * (ruling.status == "proved"), line=mend.line)
    return None
