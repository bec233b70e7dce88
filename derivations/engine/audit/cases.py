"""A claim written out at each small size, for each value of its indices and finite sets."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from random import Random
from typing import NamedTuple

import sympy
from sympy import Expr

from ..syntax.tree import Call, Definition, Membership, Negation, Node, Number
from .expressions import Comparison, parts, symbols_in
from .scope import Unreadable, Value
from .unknowns import OutsideDomain, Undecided, Unknowns, defined_name, names_in

# One size takes its 3 least values. Two take (1, 1), (1, 2), (1, 3), (2, 1), (2, 2) and (3, 1).
GROWTH = 2
MAX_OPTIONS = 12
MAX_CASES = 200
MIDDLE_SIZE, LARGE_SIZE, MAX_TYPED_SIZE = 4, 101, 300

Order = Callable[[Sequence[int]], Sequence[int]]  # which of some options to try


@dataclass(frozen=True, eq=False)
class Case:
    """The claim holds if all its `tests` do, wherever the `conditions` hold."""

    left: Expr
    right: Expr
    tests: tuple[Comparison, ...]
    conditions: tuple[Comparison, ...]
    symbols: tuple[Expr, ...]
    spare: tuple[Expr, ...]  # the symbols that none of these hold
    values: Mapping[str, Value]  # by the author's names

    def has(self, *kinds: type) -> bool:
        return any(isinstance(x, kinds) for side in (self.left, self.right) for x in parts(side))


class _Large(NamedTuple):
    size: int  # for the first size that is met; the others are 3
    order: Order


class Claim:
    def __init__(self, left: Node, operator: str, right: Node, lines: Sequence[Node]) -> None:
        self.left, self.operator, self.right = left, operator, right
        self.lines = _bearing_on(_mentions(left) | _mentions(right), lines)
        self.is_exhaustive = True  # whether `small_cases` left nothing out
        self._random = Random(0)
        self._has_size = False
        nodes = (node for tree in (left, right, *self.lines) for node in tree.walk())
        typed = {node.value for node in nodes if isinstance(node, Number)}
        self._typed = sorted(set(map(int, typed)))
        self._has_bound = operator != "=" and not typed <= {0, 1}  # as in `H(P) <= 4`

    def small_cases(self) -> list[Case]:
        cases = list(islice(self._cases({}, GROWTH, None), MAX_CASES + 1))
        if len(cases) > MAX_CASES:
            self.is_exhaustive = False
        return cases

    @property
    def large_sizes(self) -> list[int]:
        """Once `small_cases` has run. A number that was typed may be where a pattern breaks."""
        typed = [n + k for n in self._typed[::-1] if 2 < n <= MAX_TYPED_SIZE for k in (0, 1)]
        sizes = {MIDDLE_SIZE, *typed[:4], *([LARGE_SIZE] if self._has_bound else [])}
        return sorted(sizes) if self._has_size else []

    def large_cases(self, size: int) -> list[Case]:
        """With indices and members of sets drawn, and for an inequality also at either end."""
        orders: list[Order] = [lambda options: self._random.sample(options, min(len(options), 3))]
        if self.operator != "=" and size < LARGE_SIZE:
            orders += [lambda options: options[:3], lambda options: options[:-4:-1]]
        found = (next(self._cases({}, 0, _Large(size, order)), None) for order in orders)
        return list({(case.tests, case.conditions): case for case in found if case}.values())

    def _cases(self, chosen: dict[str, int], growth: int, large: _Large | None) -> Iterator[Case]:
        unknowns = Unknowns(self.lines, chosen)
        try:
            unknowns.read_conditions()
            left, right = map(unknowns.scope.number, (self.left, self.right))
            unknowns.read_declarations()
        except OutsideDomain:
            return
        except Unreadable:
            self.is_exhaustive &= large is not None
            return
        except Undecided as undecided:
            name, options = undecided.name, undecided.options
        else:
            tests, conditions = self._tests(left, right), tuple(dict.fromkeys(unknowns.conditions))
            used = [left, right, *(condition.gap for condition in conditions)]
            found = frozenset().union(*map(symbols_in, used))
            symbols = tuple(symbol for symbol in unknowns.symbols if symbol in found)
            spare = tuple(symbol for symbol in unknowns.symbols if symbol not in found)
            yield Case(left, right, tests, conditions, symbols, spare, unknowns.values)
            return
        is_size, fruitful = options is None, 0
        self._has_size |= is_size
        for option in self._in_order(options, large):
            spent = fruitful if is_size else 0
            later = large._replace(size=3) if large and is_size else large
            cases = self._cases({**chosen, name: option}, growth - spent, later)
            if first := next(cases, None):
                yield first
                yield from cases
                fruitful += 1
                if is_size and fruitful > growth:
                    return

    def _in_order(self, options: Sequence[int] | None, large: _Large | None) -> Sequence[int]:
        if options is None:
            near_typed = (n + k for n in self._typed for k in range(4))
            return [large.size] if large else sorted({*range(13), *near_typed})
        if large:
            return large.order(options)
        if len(options) <= MAX_OPTIONS:
            return list(options)
        self.is_exhaustive = False
        typed = (n for n in self._typed if n in options)
        return sorted({*options[:2], options[len(options) // 2], *options[-2:], *typed})

    def _tests(self, left: Expr, right: Expr) -> tuple[Comparison, ...]:
        if self.operator != "~=":
            return (Comparison(left, self.operator, right),)
        shown = self.right.operand if isinstance(self.right, Negation) else self.right
        if not isinstance(shown, Number):
            raise Unreadable
        half = sympy.S(10) ** Decimal(shown.digits).as_tuple().exponent / 2
        return (  # Halves round away from zero.
            Comparison(left, ">=" if right > 0 else ">", right - half),
            Comparison(left, "<=" if right < 0 else "<", right + half),
        )


def _mentions(tree: Node) -> set[str]:
    calls = {node.function for node in tree.walk() if isinstance(node, Call)}
    return names_in(tree) | calls


def _bearing_on(names: set[str], lines: Sequence[Node]) -> list[Node]:
    """The lines that these names lead to. A definition that is not used imposes nothing."""
    definitions = {defined_name(line): line for line in lines if isinstance(line, Definition)}

    def unfolded(found: set[str]) -> set[str]:
        more = found.union(*(_mentions(definitions[name]) for name in found & definitions.keys()))
        return found if more == found else unfolded(more)

    facts = {line: unfolded(_subjects(line)) for line in lines if not isinstance(line, Definition)}
    names = unfolded(names)
    while not (tied := set().union(*(each for each in facts.values() if each & names))) <= names:
        names |= tied
    return [
        line
        for line in lines
        if (defined_name(line) in names if isinstance(line, Definition) else facts[line] & names)
    ]


def _subjects(line: Node) -> set[str]:
    words = {"counts", "reals", "positives", "simplex", "onehot"}
    return _mentions(line) - (words if isinstance(line, Membership) else set())
