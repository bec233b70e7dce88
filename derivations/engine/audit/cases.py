"""A claim written out at each small size, for each value of its indices and finite sets."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from random import Random
from typing import NamedTuple

import sympy
from sympy import Expr, S

from ..syntax.tree import Node, Number
from .algebra import vanishes
from .arrays import Unreadable, Value, entries
from .declarations import with_implied
from .effort import attempt
from .expressions import Comparison, ordinary, parts, symbols_in
from .lines import Lines, mentions
from .scope import comparisons
from .statements import ARROWS, Either, Statement, demands, denial, truth, ways
from .unknowns import OutsideDomain, Undecided, Unknowns

# One size takes its 3 least values. Two take (1, 1), (1, 2), (1, 3), (2, 1), (2, 2) and (3, 1).
GROWTH = 2
MAX_OPTIONS = 12
MAX_CASES, MAX_PROBES = 200, 4
MIDDLE_SIZE, LATE_TERM, LARGE_SIZE, MAX_TYPED_SIZE = 4, 9, 101, 300
UNEVEN_SIZES = ((3, 2, 2), (2, 3, 4))  # at which a matrix is tall or wide, and still no vector
VOID_CALLS = 50_000

Order = Callable[[Sequence[int]], Sequence[int]]  # which of some options to try


@dataclass(frozen=True, eq=False)
class Case:
    """Wherever the `conditions` hold, the `sides` must have values and the `tests` must hold."""

    left: Value  # of a statement, 1 where it is true and 0 where it is false
    right: Value
    sides: tuple[Expr, ...]
    tests: tuple[Comparison, ...]
    conditions: tuple[Comparison, ...]
    unknowns: Unknowns
    is_statement: bool = False
    assumed: str = ""  # the side of a statement that is among the conditions
    is_probe: bool = False  # a part of another case, at any point of which the claim fails

    @cached_property
    def symbols(self) -> tuple[Expr, ...]:
        used = *entries(self.left), *entries(self.right), *(each.gap for each in self.conditions)
        found = frozenset().union(*map(symbols_in, used))
        return tuple(symbol for symbol in self.unknowns.symbols if symbol in found)

    @property
    def is_inequality(self) -> bool:
        return any(test.operator != "=" for test in self.tests)

    @cached_property
    def _kinds(self) -> set[type]:
        return set(map(type, parts(sympy.Tuple(*self.sides))))

    def has(self, *kinds: type) -> bool:
        return not self._kinds.isdisjoint(kinds)

    @property
    def is_void(self) -> bool:
        """Whether a condition plainly never holds, as `det(X.T @ X) != 0` for a wide `X`."""
        return any(attempt(VOID_CALLS, _never_holds, each) for each in self.conditions)


def _never_holds(condition: Comparison) -> bool:
    if condition.gap.is_Rational:
        return sympy.sign(condition.gap) not in condition.signs
    return 0 not in condition.signs and vanishes(ordinary(condition.gap))


class _Large(NamedTuple):
    sizes: tuple[int, ...]  # in the order in which they are met; any others are 3
    order: Order


class Claim:
    def __init__(self, left: Node, operator: str, right: Node, lines: Sequence[Node]) -> None:
        self.left, self.operator, self.right = left, operator, right
        self.lines = Lines(with_implied(lines)).bearing_on(mentions(left) | mentions(right))
        self.is_exhaustive = True  # whether `small_cases` left nothing out
        self._random = Random(0)
        self._sizes: set[str] = set()
        nodes = (node for tree in (left, right, *self.lines.all) for node in tree.walk())
        typed = {node.value for node in nodes if isinstance(node, Number)}
        self._typed = sorted(set(map(int, typed)))
        self._has_bound = operator != "=" and not typed <= {0, 1}  # as in `H(P) <= 4`

    def small_cases(self) -> list[Case]:
        readings = list(islice(self._readings({}, GROWTH, None), MAX_CASES + 1))
        self.is_exhaustive &= len(readings) <= MAX_CASES
        return [case for case in chain(*readings) if not case.is_void]

    @property
    def uneven_sizes(self) -> Sequence[tuple[int, ...]]:
        """Once `small_cases` has run."""
        return UNEVEN_SIZES if len(self._sizes) > 1 else ()

    @property
    def large_sizes(self) -> list[int]:
        """Once `small_cases` has run. A number that was typed may be where a pattern breaks."""
        typed = [n + k for n in self._typed[::-1] if 2 < n <= MAX_TYPED_SIZE for k in (0, 1)]
        sizes = {MIDDLE_SIZE, *typed[:4], *([LARGE_SIZE] if self._has_bound else [])}
        sizes |= {LATE_TERM} if any(map(self.lines.is_sequence, self.lines.defining)) else set()
        return sorted(sizes) if self._sizes else []

    def large_cases(self, *sizes: int) -> list[Case]:
        """With indices and members of sets drawn, and for an inequality also at either end."""
        orders: list[Order] = [lambda options: self._random.sample(options, min(len(options), 3))]
        if self.operator != "=" and max(sizes) < LARGE_SIZE:
            orders += [lambda options: options[:3], lambda options: options[:-4:-1]]
        found = chain(*(next(self._readings({}, 0, _Large(sizes, order)), ()) for order in orders))
        return list(
            {(x.tests, x.conditions): x for x in found if x.tests and not x.is_probe}.values()
        )

    def _readings(
        self, chosen: dict[str, int], growth: int, large: _Large | None
    ) -> Iterator[list[Case]]:
        """The cases at each choice of the sizes and indices."""
        unknowns = Unknowns(self.lines, chosen)
        try:
            unknowns.read_conditions()
            cases = list(self._read(unknowns))
            unknowns.read_declarations()
        except OutsideDomain:
            return
        except Unreadable:
            self.is_exhaustive &= large is not None
            return
        except Undecided as undecided:
            name, options = undecided.name, undecided.options
        else:
            given = tuple(dict.fromkeys(unknowns.conditions))
            yield [replace(case, conditions=given + case.conditions) for case in cases]
            return
        is_size, fruitful = options is None, 0
        self._sizes |= {name} if is_size else set()
        for option in self._in_order(options, large):
            spent = fruitful if is_size else 0
            later = large._replace(sizes=large.sizes[1:] or (3,)) if large and is_size else large
            readings = self._readings({**chosen, name: option}, growth - spent, later)
            if first := next(readings, None):
                yield first
                yield from readings
                fruitful += 1
                if is_size and fruitful > growth:
                    return

    def _in_order(self, options: Sequence[int] | None, large: _Large | None) -> Sequence[int]:
        if options is None:
            near_typed = (n + k for n in self._typed for k in range(4))
            return large.sizes[:1] if large else sorted({*range(13), *near_typed})
        if large:
            return large.order(options)
        if len(options) <= MAX_OPTIONS:
            return list(options)
        self.is_exhaustive = False
        typed = (n for n in self._typed if n in options)
        return sorted({*options[:2], options[len(options) // 2], *options[-2:], *typed})

    def _read(self, unknowns: Unknowns) -> Iterator[Case]:
        if self.operator not in ARROWS:
            left, right = map(unknowns.scope.value, (self.left, self.right))
            tests = comparisons(left, right, self.operator, self.right)
            yield Case(left, right, (*entries(left), *entries(right)), tuple(tests), (), unknowns)
            return
        left, right = map(unknowns.scope.statement, (self.left, self.right))
        whole = Case(truth(left), truth(right), (), (), (), unknowns, is_statement=True)
        yield from _implying(replace(whole, assumed="left"), left, right)
        if self.operator == "<=>":
            yield from _implying(replace(whole, assumed="right"), right, left)


def _implying(whole: Case, premise: Statement, conclusion: Statement) -> Iterator[Case]:
    """The premise has a value, and in each way that it can hold, the conclusion does."""
    if not (value := truth(premise)).is_Rational:
        yield replace(whole, sides=(value,), assumed="")
    wanted = list(demands(conclusion))
    tests = tuple(Comparison(truth(x), "=", S.One) if isinstance(x, Either) else x for x in wanted)
    sides = tuple(side for test in tests for side in (test.left, test.right))
    failures = [way for x in wanted if isinstance(x, Either) for way in ways(denial(x))]
    for way in ways(premise):
        yield (case := replace(whole, sides=sides, tests=tests, conditions=way))
        for failure in failures[:MAX_PROBES]:
            yield replace(case, conditions=way + failure, assumed="", is_probe=True)
