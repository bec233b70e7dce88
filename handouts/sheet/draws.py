"""The `draw` block, and the values that it gives one paper."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from itertools import product

from derivations.formula.errors import FormulaError, did_you_mean
from derivations.formula.given import Given
from derivations.formula.parser import parse_given
from derivations.formula.source import to_text
from derivations.formula.tree import (
    Definition,
    Membership,
    Name,
    Names,
    Node,
    Range,
    Relation,
    Set,
    number,
)
from derivations.proof.values import exact, holds

from .lots import Lot
from .numbers import free_names, names_in, whole_number

MAX_TRIES = 10_000


def read_draw(text: str, line: int | None) -> Node:
    match tree := parse_given(text, line):
        case Membership(members, Range() | Set()) if all(isinstance(m, Name) for m in members):
            return tree
        case Relation() | Definition():
            return tree
    raise FormulaError(
        "A value is drawn from a range, `n in 20..60`, or a set, `p in {0.1, 0.2}`. "
        "Move this line to a `given` block.",
        tree.place,
    )


def drawn_values(
    lines: Sequence[Node], domain: Given, outer: Mapping[str, Node], lot: Lot
) -> dict[str, Node]:
    """Values for the names that `lines` draw, meeting every condition of `domain` on them."""
    sources = _sources(lines, outer)
    conditions = _conditions(tuple(lines), domain, frozenset(sources), frozenset(outer))
    failed: dict[tuple[Node, ...], Node] = {}
    for attempt in range(MAX_TRIES):
        values: dict[str, Node] = {}
        for name, source in sources.items():
            so_far = partial(domain.at, {**outer, **values})  # put off, as few sources need it
            value = _pick(source, so_far, lot.of(attempt, name))
            if value is None:
                failed[tuple(values.values())] = source
                break
            values[name] = value
        if (key := tuple(values.values())) in failed:
            continue
        given = domain.at({**outer, **values})
        unmet = next((each for each in conditions if not holds(each, given)), None)
        if unmet is None:
            return values
        failed[key] = unmet
    culprits = list(failed.values())
    culprit = max(dict.fromkeys(culprits), key=culprits.count)
    why = "is empty" if isinstance(culprit, Range) else "fails"
    raise FormulaError(
        f"None of {MAX_TRIES:,} draws meets the conditions: most often `{to_text(culprit)}` {why}. "
        "Loosen it, widen the ranges, or compute one value from the others with `:=`.",
        culprit.place,
    )


def _sources(lines: Sequence[Node], outer: Mapping[str, Node]) -> dict[str, Node]:
    sources: dict[str, Node] = {}
    for line in lines:
        if isinstance(line, Membership):
            for name in map(to_text, line.members):
                if name in sources or name in outer:
                    raise FormulaError(f"`{name}` already has a value. Rename one.", line.place)
                sources[name] = line.domain
    for position, source in enumerate(sources.values()):
        if not_yet_drawn := names_in(source).intersection(list(sources)[position:]):
            name = min(not_yet_drawn)
            raise FormulaError(f"`{name}` has no value yet. Draw it on a line above.", source.place)
    return sources


def _pick(source: Node, given: Callable[[], Given], lot: Lot) -> Node | None:
    if isinstance(source, Set):
        item = source.items[lot.below(len(source.items))]
        return exact(item, given()) if names_in(item) - {"pi"} else item
    first, last = (whole_number(end, given) for end in source.children())
    return number(first + lot.below(last - first + 1)) if first <= last else None


@lru_cache(maxsize=256)
def _conditions(
    own: tuple[Node, ...], domain: Given, drawn: frozenset[str], outer: frozenset[str]
) -> list[Relation]:
    """The comparisons that this draw decides, whether they stand in it or in a `given` block."""
    found = []
    for line in domain.lines:
        for comparison in _comparisons(line):
            names = frozenset().union(*(free_names(side, domain) for side in comparison.operands))
            missing = sorted(names - drawn - outer)
            if missing and line in own:
                raise FormulaError(
                    f"`{missing[0]}` is not drawn.{did_you_mean(missing[0], drawn)} Draw it from "
                    "a range or a set, as `p in {0.1, 0.2}`, or move this line to a `given` block.",
                    line.place,
                )
            if not missing and (names & drawn or line in own):
                found.append(comparison)
    return found


def _comparisons(line: Node) -> Iterator[Relation]:
    """`0 < p, q` is `0 < p` and `0 < q`."""
    if isinstance(line, Relation):
        groups = [side.items if isinstance(side, Names) else (side,) for side in line.operands]
        for operands in product(*groups):
            yield Relation(operands, line.operators, place=line.place)
