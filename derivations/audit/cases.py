"""A claim written out at each small size, for each value of its indices and finite sets."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from random import Random

import sympy
from sympy import Expr

from ..formula.tree import Call, Definition, Membership, Negation, Node, Number
from .functions import Unreadable, Value
from .literal import Comparison, symbols_in
from .unknowns import OutsideDomain, Undecided, Unknowns, defined_name, names_in

# One size takes its 3 least values. Two take (1, 1), (1, 2), (1, 3), (2, 1), (2, 2) and (3, 1).
GROWTH = 2
MAX_OPTIONS = 12
MAX_CASES = 200


@dataclass(frozen=True)
class Case:
    """The claim holds if all its `tests` do, wherever the `conditions` hold."""

    left: Expr
    right: Expr
    tests: tuple[Comparison, ...]
    conditions: tuple[Comparison, ...]
    symbols: tuple[Expr, ...]
    values: Mapping[str, Value]  # by the author's names


class Claim:
    def __init__(self, left: Node, operator: str, right: Node, lines: Sequence[Node]) -> None:
        self.left, self.operator, self.right = left, operator, right
        self.lines = _bearing_on(_mentions(left) | _mentions(right), lines)
        self.is_exhaustive = True  # whether `small_cases` left nothing out
        self._random = Random(0)
        typed = {int(n.value) for line in self.lines for n in line.walk() if isinstance(n, Number)}
        self._whole_numbers = sorted({*range(13), *(n + k for n in typed for k in range(4))})

    def small_cases(self) -> list[Case]:
        cases = list(islice(self._cases({}, GROWTH, None), MAX_CASES + 1))
        if len(cases) > MAX_CASES:
            self.is_exhaustive = False
        return cases

    def large_case(self, size: int) -> Case | None:
        """One size is this large, and the indices are drawn."""
        case = next(self._cases({}, 0, size), None)
        return case if case and sympy.S(size) in case.values.values() else None

    def _cases(self, chosen: dict[str, int], growth: int, large: int | None) -> Iterator[Case]:
        unknowns, matters = Unknowns(self.lines, chosen), True
        try:
            unknowns.read_conditions()
            left, right = map(unknowns.scope.number, (self.left, self.right))
            shown, matters = dict(unknowns.values), False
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
            yield Case(left, right, tests, conditions, symbols, shown)
            return
        is_size, fruitful = options is None, 0
        for option in self._in_order(options, large if matters else None, matters):
            spent = fruitful if is_size else 0
            later = 3 if large and is_size else large
            cases = self._cases({**chosen, name: option}, growth - spent, later)
            if first := next(cases, None):
                yield first
                yield from cases
                fruitful += 1
                if not matters or (is_size and fruitful > growth):
                    return

    def _in_order(
        self, options: Sequence[int] | None, large: int | None, matters: bool
    ) -> list[int]:
        if options is None:
            return [large] if large else self._whole_numbers
        if large:
            return self._random.sample(options, min(len(options), 3))
        if len(options) <= MAX_OPTIONS:
            return list(options)
        self.is_exhaustive &= not matters
        return [*options[:2], options[len(options) // 2], *options[-2:]]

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
