"""A term multiplied out, as far as it depends on some names."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable
from fractions import Fraction
from functools import reduce

from .. import terms
from ..statements import denial, fork
from ..terms import ONE, ZERO, Head, Rational, Term, add, guard, mul, number, substitute

MAX_DEGREE, MAX_PRODUCTS = 16, 5000

Product = tuple[Term, ...]  # sorted, with a factor as often as its power says
Polynomial = dict[Product, Rational]

_TOTAL = (
    *(Head.VARIABLE, Head.ENTRY, Head.ADD, Head.MUL, Head.EXP, Head.ABS, Head.MAX, Head.MIN),
    *(Head.TEST, Head.UNSPECIFIED, Head.GUARD),
)


class Expansion:
    """`coins` are the names that are 0 or 1. With `strictly`, each test is `<`, `>` or `=`."""

    def __init__(
        self, names: Collection[str], coins: Collection[str] = (), *, strictly: bool = False
    ) -> None:
        self.names, self.coins, self.strictly = frozenset(names), frozenset(coins), strictly

    def varies(self, term: Term) -> bool:
        return not term.free.isdisjoint(self.names)

    def is_total(self, term: Term) -> bool:
        """Whether it is defined for all values of the names, if it is for any."""
        if not self.varies(term):
            return True
        if term.head == Head.TEST and (parts := fork(term)):
            return all(map(self.is_total, parts))
        is_total = (
            term.head in _TOTAL
            or (term.head == Head.POWER and _count(term.parts[1]) is not None)
            or (term.head == Head.CALL and bool(term.function and not term.function.domain))
            or self.is_finite(term, Head.SUM)
        )
        has_fixed_place = term.head != Head.ENTRY or not any(map(self.varies, term.parts))
        return is_total and has_fixed_place and all(map(self.is_total, term.parts))

    def is_finite(self, term: Term, head: Head) -> bool:
        """Whether it is such a sum or product, over a range that does not vary."""
        ends = term.parts[2:]
        return term.head == head and not any(self.varies(x) or terms.infinite_sign(x) for x in ends)

    def coefficients(self, term: Term) -> dict[Product, Term]:
        """The coefficient of each product of varying factors."""
        self._met: dict[Term, None] = {}
        grouped: dict[Product, list[Term]] = defaultdict(list)
        polynomial = self._expanded(term)
        for product, scale in polynomial.items():
            fixed = (factor for factor in product if not self.varies(factor))
            grouped[tuple(filter(self.varies, product))].append(mul(number(scale), *fixed))
        # What has cancelled must still be defined.
        kept = {factor for product in polynomial for factor in product}
        for lost in self._met:
            if lost not in kept and not _is_plainly_defined(lost):
                if self.varies(lost) and not self.is_total(lost):
                    grouped[(guard(ZERO, lost),)].append(ONE)
                else:
                    grouped[()].append(guard(ZERO, self._at_zero(lost)))
        return {product: add(*addends) for product, addends in grouped.items()}

    def _at_zero(self, term: Term) -> Term:
        return substitute(term, dict.fromkeys(self.names, lambda *place: guard(ZERO, *place)))

    def _expanded(self, term: Term) -> Polynomial:
        if not self.varies(term):
            scale = value_of(term)
            return self._factor(term) if scale is None else {(): scale} if scale else {}
        match term:
            case Term(Head.ADD, parts):
                return _sum(map(self._expanded, parts))
            case Term(Head.MUL, parts) if self._may_distribute(parts):
                fixed = [x for x in parts if not self.varies(x) and x.head != Head.NUMBER]
                others = (part for part in parts if part not in fixed)
                return reduce(self._product, map(self._expanded, (mul(*fixed), *others)))
            case Term(Head.POWER, (base, exponent)) if count := _count(exponent):
                return reduce(self._product, [self._expanded(base)] * count)
            case Term(Head.GUARD, (value, *needed)) if value != ZERO:
                self._met |= dict.fromkeys(needed)
                return self._expanded(value)
            case Term(Head.EXP, (exponent,)) if len(parts := self._addends(exponent)) > 1:
                return self._expanded(mul(*map(terms.exp, parts)))
            case Term(Head.CHOICE, (test, a, b)) if all(map(self._is_safe, (a, b))):
                return self._expanded(add(mul(test, a), mul(denial(test), b)))
            case Term(Head.TEST) if self.is_total(term) and (branches := fork(term)):
                first, then, otherwise = branches
                return self._expanded(add(mul(first, then), mul(denial(first), otherwise)))
        if (coin := self._coin_in(term)) is not None:
            heads, tails = (substitute(term, {coin.name: side}) for side in (ONE, ZERO))
            return self._expanded(add(mul(coin, heads), mul(terms.subtract(ONE, coin), tails)))
        if term.head == Head.TEST and (term.name == "+-" or (self.strictly and term.name[1:])):
            return self._expanded(terms.subtract(ONE, denial(term)))
        return self._factor(term)

    def _addends(self, term: Term) -> tuple[Term, ...]:
        coefficients = Expansion(self.names).coefficients(term)
        return tuple(mul(scale, *product) for product, scale in coefficients.items())

    def _may_distribute(self, factors: Iterable[Term]) -> bool:
        """`(1 - x)*log(1 - x)` has a value at 1, which its two products lack."""
        logs = [factor for factor in factors if factor.head == Head.LOG and self.varies(factor)]
        return not any(log.parts[0] in factors and log.parts[0].head == Head.ADD for log in logs)

    def _is_safe(self, branch: Term) -> bool:
        return self.is_total(branch) and _is_plainly_defined(branch)

    def _coin_in(self, term: Term) -> Term | None:
        coins = term.free & self.coins
        is_inside = coins and term.head != Head.VARIABLE and self.is_total(term)
        return terms.variable(min(coins)) if is_inside else None

    def _factor(self, term: Term) -> Polynomial:
        self._met[term] = None
        return {(term,): 1}

    def _product(self, left: Polynomial, right: Polynomial) -> Polynomial:
        if len(left) * len(right) > MAX_PRODUCTS:
            raise terms.TooLarge(
                f"This is too large to multiply out: the limit is {MAX_PRODUCTS} products."
            )
        pairs = ((a, x, b, y) for a, x in left.items() for b, y in right.items())
        return _sum({self._joined(a, b): x * y} for a, x, b, y in pairs)

    def _joined(self, left: Product, right: Product) -> Product:
        """The square of what is 0 or 1 is itself."""
        new = (x for x in right if x not in left or not self._is_binary(x))
        return tuple(sorted((*left, *new)))

    def _is_binary(self, factor: Term) -> bool:
        return factor.head == Head.TEST or (
            factor.head == Head.VARIABLE and factor.name in self.coins
        )


def _sum(addends: Iterable[Polynomial]) -> Polynomial:
    sums: Polynomial = defaultdict(int)
    for addend in addends:
        for product, scale in addend.items():
            sums[product] += scale
    return {product: scale for product, scale in sums.items() if scale}


def _count(exponent: Term) -> int | None:
    value = value_of(exponent)
    return int(value) if value is not None and value in range(MAX_DEGREE + 1) else None


def _is_plainly_defined(term: Term) -> bool:
    if term.head == Head.TEST and (parts := fork(term)):
        return all(map(_is_plainly_defined, parts))
    is_total = (
        term.head in (Head.NUMBER, Head.PI, *_TOTAL)
        or (term.head == Head.POWER and _count(term.parts[1]) is not None)
        or (term.head == Head.WITHIN and term.parts[0] == term.parts[1])  # the first entry
    )
    return is_total and all(map(_is_plainly_defined, term.parts))


def value_of(term: Term) -> Rational | None:
    """Of sums, products and tests of numbers."""
    if term.head == Head.NUMBER:
        return term.value
    if term.head == Head.POWER and term.parts[1] == terms.MINUS_ONE:
        return 1 / Fraction(base) if (base := value_of(term.parts[0])) else None
    if term.free or term.head not in (Head.ADD, Head.MUL, Head.TEST, Head.CHOICE):
        return None
    values = [value for part in term.parts if (value := value_of(part)) is not None]
    if len(values) < len(term.parts):
        return None
    match term.head, values:
        case Head.TEST, [subject]:
            return int(("+" if subject > 0 else "-" if subject < 0 else "0") in term.name)
        case Head.CHOICE, [holds, chosen, otherwise]:
            return chosen if holds else otherwise
    return sum(values) if term.head == Head.ADD else reduce(lambda a, b: a * b, values)
