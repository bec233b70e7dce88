"""Small joint distributions, with unknowns in them, among which counterexamples are sought.

A model parts the variables into independent blocks. A block has a few outcomes, and at each of them
a member has a value: an unknown, or a formula in independent draws from the named distributions.
Whatever the unknowns are, within their ranges, it has the declared laws and independence.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import combinations, product
from typing import Literal, NamedTuple

from .. import terms
from ..averages import Ledger
from ..domain import Domain
from ..space import Space
from ..terms import (
    HALF,
    ONE,
    ZERO,
    Term,
    add,
    compared,
    divide,
    mul,
    negative,
    replaced,
    subtract,
    variable,
)
from .laws import Law, weighted
from .means import Averager, place_of
from .polynomials import Product

MAX_OUTCOMES = 16  # of a block

Kind = Literal["table", "fitted", "parity", "tilted"]
Layout = tuple[tuple[str, ...], ...]

# Any two columns are independent under equal weights, and the three together are not.
_PARITIES = ((0, 0, 0), (0, 1, 1), (1, 0, 1), (1, 1, 0))


@dataclass(frozen=True)
class Block:
    names: tuple[str, ...]
    kind: Kind = "table"
    size: int = 1  # of a table, or of each noise of a fitted block


@dataclass(frozen=True)
class Model:
    blocks: tuple[Block, ...]


class Outcome(NamedTuple):
    weight: Term
    values: dict[str, Term]


@dataclass
class Unknowns:
    """In an order in which a fact about means and covariances settles one of them at a time."""

    names: dict[str, None] = field(default_factory=dict)
    tests: list[Term] = field(default_factory=list)
    coins: list[str] = field(default_factory=list)
    weights: list[str] = field(default_factory=list)

    def number(self, name: str) -> Term:
        self.names[name] = None
        return variable(name)

    def weight(self, name: str) -> Term:
        weight = self.number(name)
        self.weights.append(name)
        self.tests += terms.comparisons([ZERO, weight, ONE], ("<", "<"))
        return weight

    def added_to(self, domain: Domain) -> Domain:
        choices = domain.choices | dict.fromkeys(self.coins, (ZERO, ONE))
        return replace(domain, choices=choices, order=tuple(self.names)).assuming(*self.tests)


class ModelAverager(Averager):
    """The blocks are its units. Variables outside them keep their unknown means."""

    def __init__(
        self, space: Space, laws: Mapping[str, Law], ledger: Ledger, moving: set[str], model: Model
    ) -> None:
        super().__init__(space, laws, ledger, moving)
        self.blocks = {name: block for block in model.blocks for name in block.names}
        self.unknowns = Unknowns()
        self.outcomes = {block: _Builder(block, self).outcomes() for block in model.blocks}
        self.coins = []  # an outcome has their values

    def unit_of(self, name: str) -> Hashable:
        return self.blocks.get(name, name)

    def are_independent(self, names: frozenset[str]) -> bool:
        return names <= self.blocks.keys() or super().are_independent(names)

    def is_known(self, name: str) -> bool:
        return name in self.blocks or super().is_known(name)

    def is_finite(self, name: str) -> bool:
        return name not in self.laws or super().is_finite(name)

    def own_law(self, name: str) -> Law | None:
        is_alone = name not in self.blocks or len(self.blocks[name].names) == 1
        return self.laws.get(name) if is_alone else None

    def unknown(self, product: Product) -> Term:
        is_modelled = any(name in self.blocks for factor in product for name in factor.free)
        return terms.UNKNOWN if is_modelled else super().unknown(product)

    def without(self, leaf: Term, formula: Term) -> Term:
        if not (block := self.blocks.get(leaf.name)):
            return super().without(leaf, formula)
        drawn = [x for x in self.leaves(formula) if x.name in block.names]
        drawn = [x for x in drawn if place_of(x) == place_of(leaf)]
        sources = {name: terms.fresh(name) for name in block.names if name in self.laws}
        is_total, addends = block.kind != "fitted" or self.expansion.is_total(formula), []
        for weight, values in self.outcomes[block]:
            value = formula
            for each in drawn:
                value = replaced(value, each, terms.substitute(values[each.name], sources))
            value = weighted(terms.substitute(weight, sources), value, is_total=is_total)
            for name, source in sources.items():
                value = self.laws[name].mean(value, source) if source.name in value.free else value
            addends.append(value)
        return terms.guard(add(*addends), *(part for each in drawn for part in each.parts))


class _Builder:
    def __init__(self, block: Block, averager: ModelAverager) -> None:
        self.block, self.unknowns, self.space = block, averager.unknowns, averager.space
        self.laws = {name: averager.laws[name] for name in block.names if name in averager.laws}
        self.free = [name for name in block.names if name not in self.laws]

    def outcomes(self) -> list[Outcome]:
        build = {
            "table": self.table,
            "fitted": self.fitted,
            "parity": self.parity,
            "tilted": self.tilted,
        }
        return build[self.block.kind]()

    def table(self) -> list[Outcome]:
        names = (f"{self.block.names[0]}#weight{n}" for n in range(1, self.block.size))
        weights = list(map(self.unknowns.weight, names))
        rest = subtract(ONE, add(*weights))
        self.unknowns.tests += [terms.test(rest, "+")] if weights[1:] else []
        return [
            Outcome(weight, {**self.named(n), **{x: self.value(x, n) for x in self.free}})
            for n, weight in enumerate([*weights, rest])
        ]

    def fitted(self) -> list[Outcome]:
        """Each variable is its mean, multiples of earlier noises, and a noise of its own. That
        fits any means and covariances, one unknown at a time."""
        noises: list[Sequence[tuple[Term, Term]]] = []
        lines: dict[str, tuple[Term, list[Term]]] = {}
        for name in (name for name in self.free if not self.space.variables[name].is_event):
            centre = self.value(name, 0)
            slopes = [self.unknowns.number(f"{name}#on{other}") for other in lines]
            noises.append(self.noise(name))
            lines[name] = centre, [*slopes, ONE]
        outcomes = []
        for n, way in enumerate(product(*noises)):
            weights, amounts = [weight for weight, _ in way], [amount for _, amount in way]
            values = {name: self.value(name, n) for name in self.free if name not in lines}
            values |= {x: add(c, *map(mul, slopes, amounts)) for x, (c, slopes) in lines.items()}
            outcomes.append(Outcome(mul(*weights), {**self.own(), **values}))
        return outcomes

    def noise(self, name: str) -> list[tuple[Term, Term]]:
        """Weights and values, with mean 0 and any variance. Three have any fourth moment too."""
        spread = self.unknowns.number(f"{name}#spread")
        self.unknowns.tests.append(terms.test(spread, "+0"))
        if self.block.size == 2:
            high = divide(ONE, add(ONE, spread))
            return [(mul(spread, high), terms.MINUS_ONE), (high, spread)]
        square = self.unknowns.number(f"{name}#square")
        self.unknowns.tests += [terms.test(square, "+"), compared(square, ">=", spread)]
        side, far = divide(spread, add(square, square)), terms.power(square, HALF)
        return [(side, negative(far)), (subtract(ONE, add(side, side)), ZERO), (side, far)]

    def parity(self) -> list[Outcome]:
        quarter = terms.number(Fraction(1, 4))
        return [
            Outcome(quarter, {x: self.value(x, n) for x, n in zip(self.free, row, strict=True)})
            for row in _PARITIES
        ]

    def tilted(self) -> list[Outcome]:
        """The product of two densities, times 1 + t*a*b, where a and b have mean 0 and size
        below 1. So any two distributions are joined."""
        tilt = self.unknowns.number(f"{self.block.names[0]}#tilt")
        self.unknowns.tests += terms.comparisons([terms.MINUS_ONE, tilt, ONE], ("<=", "<="))
        factors = []
        for name, law in self.laws.items():
            x = variable(name)
            is_low = compared(x, "=", ZERO) if law.record.is_discrete else None
            is_low = is_low or compared(x, "<=", law.moment(1))
            factors.append(subtract(is_low, law.mean(is_low, x)))
        return [Outcome(add(ONE, mul(tilt, *factors)), self.own())]

    def value(self, name: str, n: int) -> Term:
        """An unknown, plus a multiple of each named variable."""
        own = f"{name}#{n}"
        if self.space.variables[name].is_event:
            self.unknowns.coins.append(own)
            return self.unknowns.number(own)
        slopes = {x: self.unknowns.number(f"{name}#by{x}") for x in self.laws}
        shifts = (mul(slope, self.centred(x)) for x, slope in slopes.items())
        return add(self.unknowns.number(own), *shifts)

    def centred(self, name: str) -> Term:
        return subtract(variable(name), self.laws[name].moment(1))

    def own(self) -> dict[str, Term]:
        return {name: variable(name) for name in self.laws}

    def named(self, n: int) -> dict[str, Term]:
        """Those of one shape move together at the first outcome, and apart at the second."""
        values = self.own()
        for name, law in self.laws.items():
            leader = next(x for x, other in self.laws.items() if _are_alike(law, other))
            if leader != name and n <= law.record.is_symmetric:
                ratio = terms.power(divide(law.variance, self.laws[leader].variance), HALF)
                moved = mul(ONE if law == self.laws[leader] else ratio, self.centred(leader))
                values[name] = add(law.moment(1), negative(moved) if n else moved)
        return values


def _are_alike(a: Law, b: Law) -> bool:
    return a == b or (a.record is b.record and a.record.has_one_shape)


def models_of(names: Sequence[str], averager: Averager) -> list[Model]:
    """The simplest first."""
    space, named = averager.space, averager.laws.keys() & names
    linked = [pair for pair in combinations(names, 2) if not space.are_independent(set(pair))]
    layouts = [_layout(names, space)]
    for pair in linked:
        if not any(set(pair) <= set(block) for layout in layouts for block in layout):
            layouts.append(_layout([*pair, *(x for x in names if x not in pair)], space))

    def table(block: tuple[str, ...], level: int) -> Block:
        is_lone_law = len(block) == 1 and block[0] in named
        return Block(block, size=1 if is_lone_law else level + named.isdisjoint(block))

    def fitted(block: tuple[str, ...], size: int = 2) -> Block:
        numbers = [x for x in block if x not in named and not space.variables[x].is_event]
        is_small = 1 < size ** len(numbers) <= MAX_OUTCOMES
        return Block(block, "fitted", size) if is_small else table(block, 2)

    def tables(level: int) -> list[Model]:
        return [Model(tuple(table(block, level) for block in layout)) for layout in layouts]

    def tilted(pair: tuple[str, ...]) -> Model:
        others = (fitted((name,)) for name in names if name not in pair)
        return Model((Block(pair, "tilted"), *others))

    models = [
        *tables(1),
        *(Model(tuple(map(fitted, layout))) for layout in layouts),
        *tables(2),
        *(() if named else _parities(names, space)),
        *(tilted(pair) for pair in linked if set(pair) <= named),
        *tables(3),
        Model(tuple(fitted(block, 3) for block in layouts[0])),
    ]
    return list(dict.fromkeys(models))


def _layout(names: Sequence[str], space: Space) -> Layout:
    """Each joins the first block in which it is declared independent of none."""
    blocks: list[list[str]] = []
    for name in names:
        fitting = (b for b in blocks if not any(space.are_independent({name, x}) for x in b))
        if (block := next(fitting, None)) is None:
            blocks.append(block := [])
        block.append(name)
    return tuple(map(tuple, blocks))


def _parities(names: Sequence[str], space: Space) -> Iterator[Model]:
    """Three variables made independent in pairs only, where some line asks that and none more."""
    for three in combinations(names, 3):
        pairs = (space.are_independent(set(pair)) for pair in combinations(three, 2))
        if sum(pairs) > 1 and not space.are_independent(set(three)):
            others = (Block((name,), size=2) for name in names if name not in three)
            yield Model((Block(three, "parity", 4), *others))
