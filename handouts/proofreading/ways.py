"""The ways to read a step: those that the notes give grounds for, and those one might guess."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from typing import TypeVar

from derivations import FormulaError
from derivations.engine import Call, Relation, names_in, to_text
from derivations.engine.reading import LAYOUT, MEANS

from .attempts import Attempt, Way
from .context import plain

_MOSTLY_SYMMETRIC = ("Sigma", "Lambda", "H", "K", "C", "S", "D", "Q")
_LABELS = ("y", "t", "z")
_KINKS = ("Abs", "Max", "Min", "relu", "sign", "sqrt")

Item = TypeVar("Item")


def stated_ways(step: Attempt) -> Iterator[Way]:
    reading, context = step.reading, step.context
    of_arrays = {"simplex", "unit", "centred", "orthonormal"}
    kinds = [(x, kind) for x in reading.arrays for kind in sorted(step.kinds_of(x) & of_arrays)]
    symbols = (*reading.arrays, *reading.numbers)
    kinds += [(name, "chosen") for name in symbols if plain(name) in context.choices]
    yield from (replace(step.way, kinds=each) for each in _each_and_all(kinds))
    centred = tuple(f"E[{name}] = 0" for name in _centred(step))
    yield from [replace(step.way, lines=centred)] * bool(centred)
    for way in _stated_independence(step):
        yield from dict.fromkeys([way, replace(way, lines=(*way.lines, *centred))])


def _centred(step: Attempt) -> list[str]:
    random = step.reading.random if step.calls(*MEANS) else ()
    return [name for name in random if "centred" in step.kinds_of(name)]


def _stated_independence(step: Attempt) -> Iterator[Way]:
    reading, context = step.reading, step.context
    apart = [name for name in reading.random if "independent" in step.kinds_of(name)]
    if apart[1:] and context.is_recent("independence"):
        others = [name for name in reading.random if name not in apart]
        if not any("conditional" in step.kinds_of(name) for name in apart):
            yield _independent(step, apart)
        elif len(others) == 1:
            yield _independent(step, apart, others[0])


def ways_with_facts(step: Attempt) -> Iterator[Way]:
    """With the relations that the notes have stated of its symbols."""
    defined = step.context.defined
    if any(defined[key].former for key in defined.keys() & step.reading.names):
        yield replace(step.way, has_former_definitions=True)
    own = {*map(plain, step.reading.names), "I", *"ijk", "all"}
    facts = [x for x in step.context.facts if set() < {*map(plain, names_in(x))} <= own]
    if len(step.reading.random) == 3 and not step.calls(*MEANS):
        ways = [way for fact in facts[-2:] for way in _as_independence(fact, step)]
        yield from dict.fromkeys(ways)
        facts = [] if ways else facts
    yield from (replace(step.way, facts=each) for each in _each_and_all(facts[::-1], 4))


def _as_independence(fact: Relation, step: Attempt) -> Iterator[Way]:
    """What a factorisation of three variables comes to, which is far easier to work with."""
    for condition in step.reading.random if fact.operators == ("=",) else ():
        way = _independent(step, [x for x in step.reading.random if x != condition], condition)
        with suppress(FormulaError):
            stated = replace(step, left=fact.operands[0], right=fact.operands[1], way=way)
            if stated.reading.random == step.reading.random and stated.showing(1) == "holds":
                yield way


def guessed_ways(step: Attempt) -> Iterator[Way]:
    reading, context = step.reading, step.context
    if not reading.random or reading.numbers:
        ranges = ("unit", "large", *["negative"] * step.calls(*_KINKS))
        yield from (replace(step.way, values=values) for values in ranges)
    way = replace(step.way, values="" if reading.random else "unit")
    for doubt in dict.fromkeys(step.doubts.met):
        if not (doubt == LAYOUT and "columns" in context.topics):
            yield replace(way, turned=doubt)
    yield from (replace(way, log_base=base) for base in ("2", "10") if step.calls("log"))
    for line in reading.definitions[:6]:
        name = line.target.function if isinstance(line.target, Call) else to_text(line.target)
        yield replace(way, without=way.without | {step.texts[name.partition("[")[0]]})
    for one, other in combinations(reading.indices, 2):
        yield from (replace(way, lines=(f"{one} {sign} {other}",)) for sign in ("=", "!="))
    squares = [name for name, sizes in reading.arrays.items() if sizes[1:] == sizes[:1]]
    is_named = context.of_kind("symmetric") or context.of_kind("spd")
    may_be_any = context.is_recent("symmetric") and not is_named
    in_forms = re.findall(r"\.T @ inv\((\w+)\) @", step.claim)
    usual = [x for x in squares if may_be_any or x in in_forms or plain(x) in _MOSTLY_SYMMETRIC]
    if usual:
        yield replace(way, values="", kinds=tuple((name, "spd") for name in usual))
    for name in (*reading.numbers, *reading.arrays) if context.is_recent("binary") else ():
        if plain(name) in _LABELS:
            yield from (replace(way, values="", kinds=((name, x),)) for x in ("chosen", "signed"))
    # Whatever follows from some independence follows from this. Who writes a covariance has none.
    has_a_covariance = "Cov(" in to_text(reading.sides[1])
    if "independence" in context.topics and reading.random[1:] and not has_a_covariance:
        yield _independent(step, reading.random)


def far_fetched_ways(step: Attempt) -> Iterator[Way]:
    """Those that explain a step less well than a small slip would."""
    random, way = step.reading.random, replace(step.way, values="")
    vectors = [name for name, sizes in step.reading.arrays.items() if len(sizes) == 1]
    yield from (replace(way, kinds=x) for x in _each_and_all([(x, "simplex") for x in vectors]))
    if step.calls(*MEANS):
        centred = [f"E[{name}] = 0" for name in random]
        apart = _independent(step, random).lines if random[1:] else ()
        yield from (replace(way, lines=(*apart, *x)) for x in ((), *_each_and_all(centred)))


def _independent(step: Attempt, names: Sequence[str], condition: str = "") -> Way:
    is_event = any("events" in line for line in step.reading.declarations)
    conditions = [f" | {condition}", f" | not {condition}"][: 1 + is_event] if condition else [""]
    return replace(step.way, lines=tuple(f"independent({', '.join(names)}{x})" for x in conditions))


def _each_and_all(items: Sequence[Item], most: int | None = None) -> list[tuple[Item, ...]]:
    return [*((item,) for item in items[:most]), *[(*items,)] * (len(items) > 1)]
