"""Which drawn values an answer needs that the values on show leave open.

A value is missing only if another draw would print the same question and have another answer. So
a sum and one of its terms give the other, and a value that cancels is not needed.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import combinations, islice, product
from typing import TYPE_CHECKING, ClassVar

from derivations.engine.decimals import decimal_text
from derivations.formula.errors import FormulaError
from derivations.formula.given import Given
from derivations.formula.source import to_text
from derivations.formula.tree import Name, Node, Range, Set, number
from derivations.proof.search.samples import inhabited_domain
from derivations.proof.values import fingerprint

from .data import COUNTS, THRESHOLD, with_metrics
from .numbers import free_names, literal

if TYPE_CHECKING:
    from .scene import Scene

_MAX_OTHER_DRAWS = 400
_MAX_POWER = 300  # of ten, in a value that is rounded to be compared
_VALUES_TRIED = {1: 15, 2: 6, 3: 2}  # for each name, when so many change at once

Values = Mapping[str, Node]


@dataclass(frozen=True, eq=False)
class Fact:
    """A formula's value at one spot of one paper."""

    DATA: ClassVar = "labels and scores"  # as a name, it stands for all the cases of a `data` block

    formula: Node
    scene: Scene
    decimals: int | None = None  # if it is printed rounded

    @cached_property
    def given(self) -> Given:
        """Drawn names and the data's counts are left free."""
        data = self.scene.data
        return _with_data(self.scene.domain, data.threshold_formula) if data else self.scene.domain

    @cached_property
    def names(self) -> frozenset[str]:
        try:
            return free_names(self.formula, self.given)
        except FormulaError:  # a vector, which only a whole `draw` can be
            return frozenset([to_text(self.formula)])

    @property
    def data_names(self) -> frozenset[str]:
        data = self.scene.data
        measured = {Fact.DATA, *data.values} - {THRESHOLD} if data else set()
        return self.names & measured

    def drawn_as_in(self, scene: Scene) -> set[str]:
        """Two parts may each draw an `x`. Only one draw gives the very same node."""
        own = self.scene.values
        return {n for n in self.names if n in own and own[n] is scene.values.get(n)}

    def at(self, changes: Values, scene: Scene) -> str:
        """Its value if `scene` had drawn otherwise, as far as is needed to compare two."""
        values = {n: self.scene.known[n] for n in sorted(self.names) if n in self.scene.known}
        values |= {n: changes[n] for n in self.drawn_as_in(scene) | self.data_names if n in changes}
        value = fingerprint(self.formula, self.given, values)
        if value and self.decimals is not None and abs(Decimal(value).adjusted()) < _MAX_POWER:
            return decimal_text(Fraction(value), self.decimals)
        return value or str(values)


def unsettled(needed: Sequence[Fact], shown: Sequence[Fact]) -> list[str]:
    """The names to show, or `Fact.DATA`. Empty if nothing is found to be missing."""
    needed = list(needed)
    for fact in [each for each in needed if each.data_names]:
        data = fact.scene.data
        assert data
        same = [s for s in shown if s.scene.data and s.scene.data.examples is data.examples]
        seen = frozenset().union(*(each.data_names for each in same))
        is_hidden = data.is_drawn and Fact.DATA not in seen
        if is_hidden and (fact.data_names - seen - {*COUNTS} or _has_twin_counts(fact, same)):
            return [Fact.DATA]
        if fact.data_names & {*COUNTS} and not seen & {*COUNTS}:
            needed.append(Fact(Name(THRESHOLD), fact.scene))
    if not needed:
        return []
    scene = needed[0].scene
    wanted = set().union(*(fact.drawn_as_in(scene) for fact in needed))
    shown = [fact for fact in shown if fact.drawn_as_in(scene)]
    whole = (fact.formula for fact in shown if fact.decimals is None)
    printed = {formula.name for formula in whole if isinstance(formula, Name)}
    mentioned = set().union(*(fact.drawn_as_in(scene) for fact in shown))
    if wanted <= printed or not _has_twin(needed, shown, sorted((wanted | mentioned) - printed)):
        return []
    return sorted(wanted - mentioned or wanted - printed)


def _has_twin_counts(needed: Fact, shown: Sequence[Fact]) -> bool:
    """Whether other counts look the same. The totals are kept, as the words may give those."""
    scene, data = needed.scene, needed.scene.data
    assert data
    shown = [s for s in shown if s.scene.data and s.scene.data.threshold == data.threshold]
    now = [literal(data.values[name]) or 0 for name in COUNTS]
    for tp, fp in product((-1, 0, 1), repeat=2):
        counts = [count + step for count, step in zip(now, (tp, fp, -tp, -fp), strict=True)]
        changes = dict(zip(COUNTS, map(number, counts), strict=True))
        differs = [fact.at(changes, scene) != fact.at({}, scene) for fact in (needed, *shown)]
        if min(counts) >= 0 and differs[0] and not any(differs[1:]):
            return True
    return False


def _has_twin(needed: Sequence[Fact], shown: Sequence[Fact], hidden: Sequence[str]) -> bool:
    """Whether another draw looks the same to a student, and has other answers."""
    scene = needed[0].scene

    def answers(changes: Values) -> list[str]:
        return sorted(fact.at(changes, scene) for fact in needed)  # two roots may change places

    seen, key = [fact.at({}, scene) for fact in shown], answers({})
    return any(
        all(fact.at(changes, scene) == value for fact, value in zip(shown, seen, strict=True))
        and answers(changes) != key
        and _can_be_drawn(changes, scene)
        for changes in islice(_other_draws(hidden, scene), _MAX_OTHER_DRAWS)
    )


def _other_draws(names: Sequence[str], scene: Scene) -> Iterator[Values]:
    others = {name: _other_values(name, scene) for name in names}
    for size, tried in _VALUES_TRIED.items():
        for changed in combinations(names, size):
            for values in product(*(others[name][:tried] for name in changed)):
                yield dict(zip(changed, values, strict=True))


def _other_values(name: str, scene: Scene) -> list[Node]:
    """The neighbours of the value, and then its negative and the ends of its range."""
    value = scene.values[name]
    here = literal(value) or 0
    others = [number(here + sign * size) for size in range(1, 7) for sign in (1, -1)]
    others.append(number(-here))
    for source in scene.domain.memberships[name]:
        if isinstance(source, Set):
            return [item for item in source.items if item != value]
        if isinstance(source, Range):
            others += [end for end in source.children() if literal(end) is not None]
    return others


def _can_be_drawn(changes: Values, scene: Scene) -> bool:
    try:
        inhabited_domain(scene.general.at({**scene.values, **changes}))
    except FormulaError:
        return False
    return True


@lru_cache(maxsize=256)
def _with_data(domain: Given, threshold: Node | None) -> Given:
    return with_metrics(domain.at({THRESHOLD: threshold}) if threshold else domain)
