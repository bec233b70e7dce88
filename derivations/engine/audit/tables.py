"""Joint distributions written out: a weight for each combination of a few values."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product

from sympy import Expr, S

from .arrays import Unreadable
from .expressions import Comparison, add, divide, multiply
from .kinds import Source

MAX_CELLS = 64

Place = Mapping[str, int]
Independence = tuple[Sequence[str], Sequence[str]]  # its members, and what they are given


@dataclass(frozen=True)
class Table:
    axes: Mapping[str, Sequence[int]]
    weights: Mapping[tuple[int, ...], Expr]

    def marginal(self, place: Place) -> Expr:
        cells = (dict(zip(self.axes, cell, strict=True)) for cell in self.weights)
        weights = zip(cells, self.weights.values(), strict=True)
        return add(*(weight for cell, weight in weights if place.items() <= cell.items()))

    def places(self, names: Collection[str]) -> Iterator[dict[str, int]]:
        return _places({name: self.axes[name] for name in names})

    def equations(self, members: Sequence[str], given: Sequence[str]) -> Iterator[Comparison]:
        for place in self.places([*members, *given]):
            condition = {name: place[name] for name in given}
            left = multiply(self.marginal(place), *[self.marginal(condition)] * (len(members) - 1))
            each = (self.marginal({**condition, name: place[name]}) for name in members)
            yield Comparison(left, "=", multiply(*each))


def _places(axes: Mapping[str, Sequence[int]]) -> Iterator[dict[str, int]]:
    return (dict(zip(axes, cell, strict=True)) for cell in product(*axes.values()))


def general_table(
    source: Source,
    name: str,
    axes: Mapping[str, Sequence[int]],
    statements: Sequence[Independence],
    *,
    may_vanish: bool = False,
) -> Table:
    """Any that meets the statements. The first is built in by the chain rule, since equations are
    hard to draw points for."""
    if len(cells := list(_places(axes))) > MAX_CELLS:
        raise Unreadable
    members, given = statements[0] if statements else ((), ())
    rest = [axis for axis in axes if axis not in (*members, *given)]
    factors = [(given, ()), *(([x], given) for x in members), (rest, (*given, *members))]

    def share(subjects: Sequence[str], known: Sequence[str], cell: Place) -> Expr:
        def weight(place: Place) -> Expr:
            label = f"{name}{dict(place)} at {[cell[axis] for axis in known]}"
            if not may_vanish:
                is_last = all(place[axis] == axes[axis][-1] for axis in place)
                return S.One if is_last else source.symbol(label, positive=True)
            source.require(Comparison(symbol := source.symbol(label), ">=", S.Zero))
            return symbol

        whole = add(*map(weight, _places({axis: axes[axis] for axis in subjects})))
        if may_vanish:
            source.require(Comparison(whole, ">", S.Zero))
        return divide(weight({axis: cell[axis] for axis in subjects}), whole)

    table = Table(
        axes,
        {
            tuple(cell.values()): multiply(*(share(*x, cell) for x in factors if x[0]))
            for cell in cells
        },
    )
    for statement in statements[1:]:
        for equation in table.equations(*statement):
            source.require(equation)
    return table


def table_of_pairs(
    source: Source, names: Sequence[str], families: Sequence[Sequence[str]]
) -> Table:
    """One with two values on each axis, in which each family is independent, and no other set.

    It is a product, plus a small multiple of a pattern of signs for each set outside the families.
    Summing over any member of a set cancels its pattern.
    """
    if 2 ** len(names) > MAX_CELLS:
        raise Unreadable
    sides = {}
    for name in names:
        odds = source.symbol(f"P{name}", positive=True)
        sides[name] = [divide(part, add(S.One, odds)) for part in (S.One, odds)]
    sets = (group for size in range(2, len(names) + 1) for group in combinations(names, size))
    amounts = {}
    for group in (x for x in sets if not any(set(x) <= set(family) for family in families)):
        t = source.symbol(f"P{group}")
        size = divide(t, multiply(add(S.One, multiply(t, t)), S(2 ** len(names))))
        amounts[group] = multiply(size, *(side for name in group for side in sides[name]))

    def weight(cell: Place) -> Expr:
        def part(group: Sequence[str], amount: Expr) -> Expr:
            factors = (S(2 * k - 1) if x in group else sides[x][k] for x, k in cell.items())
            return multiply(amount, *factors)

        return add(part((), S.One), *(part(*pair) for pair in amounts.items()))

    axes = dict.fromkeys(names, range(2))
    return Table(axes, {tuple(cell.values()): weight(cell) for cell in _places(axes)})
