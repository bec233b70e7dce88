"""A formula seen as a sum of products, in the order in which it was written."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache, reduce
from math import gcd
from typing import NamedTuple

from ..syntax.operators import bound_names, rebound, substitute
from ..syntax.tree import Binary, Call, Index, Name, Negation, Node, Number, number
from .trees import ZERO, call, has_call, is_arithmetic, is_call, is_sum, over, power, times

HALF = Fraction(1, 2)
LARGEST_EVALUATED_BITS = 64

Exponent = Fraction | Node


class Factor(NamedTuple):
    base: Node
    exponent: Exponent = Fraction(1)

    @property
    def is_below(self) -> bool:
        """Whether it belongs in a denominator."""
        if isinstance(self.exponent, Fraction):
            return self.exponent < 0
        return all(term.coefficient < 0 for term in terms(self.exponent))

    @property
    def is_whole(self) -> bool:
        return isinstance(self.exponent, Fraction) and self.exponent.denominator == 1

    @property
    def power(self) -> Fraction:
        """The exponent if it is a number, else 0."""
        return self.exponent if isinstance(self.exponent, Fraction) else Fraction()

    @property
    def is_bracket(self) -> bool:
        return self.exponent == 1 and is_sum(self.base)

    def inverse(self) -> Factor:
        return Factor(self.base, scaled(self.exponent, Fraction(-1)))

    def tree(self) -> Node:
        if self.exponent == 1:
            return self.base
        if self.exponent == HALF:
            return call("sqrt", self.base)
        return power(self.base, exponent_tree(self.exponent))


@dataclass(frozen=True)
class Product:
    coefficient: Fraction = Fraction(1)
    factors: tuple[Factor, ...] = ()
    decimal: bool = False  # whether the author wrote its numbers with a point

    def __mul__(self, other: Product) -> Product:
        coefficient = self.coefficient * other.coefficient
        return Product(coefficient, self.factors + other.factors, self.decimal or other.decimal)

    def __neg__(self) -> Product:
        return replace(self, coefficient=-self.coefficient)

    def having(self, factors: Iterable[Factor]) -> Product:
        return replace(self, factors=tuple(factors))

    def spliced(self, position: int, other: Product) -> Product:
        """With another product in the place of one factor."""
        before, after = self.factors[:position], self.factors[position + 1 :]
        return self.having(before) * other * Product(factors=after)

    def with_bases(self, change: Callable[[Node], Node]) -> Product:
        changed = (product_of(change(base)).raised(exponent) for base, exponent in self.factors)
        return reduce(Product.__mul__, changed, self.having(()))

    def power_of(self, base: Node) -> Fraction:
        return sum((f.power for f in self.factors if key(f.base) == key(base)), Fraction())

    def divided(self, *divisors: Factor) -> Product:
        """With the power of each divisor taken from the last factor of that base."""
        factors = list(self.factors)
        for divisor in divisors:
            for position, (base, exponent) in reversed(list(enumerate(factors))):
                if key(base) == key(divisor.base):
                    factors[position] = Factor(base, added(exponent, divisor.inverse().exponent))
                    break
        return self.having(factor for factor in factors if factor.exponent != 0)

    def raised(self, exponent: Exponent) -> Product:
        if exponent == 1:
            return self
        if exponent == 0 or self == Product():
            return Product()
        if isinstance(exponent, Fraction) and self._takes_whole_power(exponent):
            factors = (Factor(base, scaled(old, exponent)) for base, old in self.factors)
            return Product(self.coefficient ** int(exponent), tuple(factors), self.decimal)
        return Product(factors=(Factor(self.tree(), exponent),))

    def _takes_whole_power(self, exponent: Fraction) -> bool:
        bits = max(abs(self.coefficient.numerator), self.coefficient.denominator).bit_length() - 1
        modest = exponent == -1 or bits * abs(exponent) <= LARGEST_EVALUATED_BITS
        return exponent.denominator == 1 and modest and (self.coefficient != 0 or exponent > 0)

    def tree(self) -> Node:
        """One fraction, with the factors that are too tall to go above its bar beside it."""
        top, bottom = self._numbers()
        above = [factor for factor in self.factors if not factor.is_below]
        bottom += [factor.inverse().tree() for factor in self.factors if factor.is_below]
        if not bottom:
            return _signed(times(*top, *(f.tree() for f in above)), self.coefficient)
        before: list[Node] = []
        after: list[Node] = []
        has_sum_below = any(has_call(node, "Sum") for node in bottom)
        for position, factor in enumerate(above):
            if not is_tall(factor.base) or (has_sum_below and is_call(factor.base, "Sum")):
                top.append(factor.tree())
            else:
                leads = position == 0 and len(above) > 1 and abs(self.coefficient) == 1
                (before if leads else after).append(factor.tree())
        fraction = over(times(*top), times(*bottom))
        parts = [*before, fraction, *after] if top else [fraction, *before, *after]
        return _signed(times(*parts), self.coefficient)

    def _numbers(self) -> tuple[list[Node], list[Node]]:
        size = abs(self.coefficient)
        if self.decimal and size.denominator > 1 and Fraction(str(float(size))) == size:
            return [Number(str(float(size)))], []
        top, bottom = ([number(n)] if n != 1 else [] for n in size.as_integer_ratio())
        return top, bottom


def is_tall(node: Node) -> bool:
    if is_sum(node):
        return any(
            term.coefficient.denominator > 1
            or any(f.is_below or is_call(f.base, "Piecewise") for f in term.factors)
            for term in terms(node)
        )
    return is_call(node, "Derivative", "Sum", "Product", "Integral", "Piecewise")


def _signed(node: Node, sign: Fraction) -> Node:
    """The minus goes on the first factor, as the parser reads `-y*log(p)`."""
    if sign >= 0:
        return node
    if isinstance(node, Binary) and node.operator in "*/":
        return Binary(node.operator, _signed(node.left, sign), node.right)
    return Negation(node)


@lru_cache(maxsize=20_000)
def product_of(node: Node) -> Product:
    match node:
        case Number():
            return Product(node.value, decimal=node.value.denominator > 1)
        case Negation(operand):
            return -product_of(operand)
        case Binary("*", left, right):
            return product_of(left) * product_of(right)
        case Binary("/", top, bottom):
            return product_of(top) * product_of(bottom).raised(Fraction(-1))
        case Binary("^", base, exponent):
            return product_of(base).raised(as_exponent(exponent))
        case Call("sqrt", (base,)):
            return product_of(base).raised(HALF)
    return Product(factors=(Factor(node),))


@lru_cache(maxsize=20_000)
def terms(node: Node) -> tuple[Product, ...]:
    match node:
        case Binary("+", left, right):
            return terms(left) + terms(right)
        case Binary("-", left, right):
            return (*terms(left), -product_of(right))
    return (product_of(node),)


def total(products: Iterable[Product]) -> Node:
    result: Node | None = None
    for term in products:
        if term.coefficient == 0:
            continue
        if result is None:
            result = term.tree()
        elif term.coefficient > 0:
            result = Binary("+", result, term.tree())
        else:
            result = Binary("-", result, (-term).tree())
    return result or ZERO


def negated(node: Node) -> Node:
    return total(-term for term in terms(node))


def positive_first(products: Iterable[Product]) -> list[Product]:
    """`phat - y` for `-y + phat`."""
    ordered = list(products)
    first = next((n for n, term in enumerate(ordered) if term.coefficient > 0), 0)
    return ordered[first : first + 1] + ordered[:first] + ordered[first + 1 :]


def collected(products: Iterable[Product]) -> list[Product]:
    """Like terms added up, each where the first of them stood."""
    alike: dict[tuple[str, ...], Product] = {}
    for term in products:
        kind = kind_of(term)
        if old := alike.get(kind):
            term = replace(old, coefficient=old.coefficient + term.coefficient)
        alike[kind] = term
    return [term for term in alike.values() if term.coefficient]


def common_number(products: Sequence[Product]) -> Fraction:
    sizes = [term.coefficient for term in products]
    return Fraction(gcd(*(c.numerator for c in sizes)), gcd(*(c.denominator for c in sizes)))


def merged(product: Product) -> Product:
    """Powers of one base multiplied together; `a - b` and `b - a` count as one base."""
    alike: dict[str, Factor] = {}
    for factor in product.factors:
        kind = key(factor.base)
        if factor.is_whole and is_sum(factor.base) and key(negated(factor.base)) in alike:
            kind = key(negated(factor.base))
            product = product * Product(Fraction(-1)).raised(factor.exponent)
        old = alike.get(kind)
        alike[kind] = Factor(old.base, added(old.exponent, factor.exponent)) if old else factor
    return product.having(alike.values()).with_bases(lambda base: base)


def as_exponent(node: Node) -> Exponent:
    parts = terms(node)
    if any(term.factors for term in parts):
        return node
    return sum((term.coefficient for term in parts), Fraction(0))


def exponent_tree(exponent: Exponent) -> Node:
    return number(exponent) if isinstance(exponent, Fraction) else exponent


def added(first: Exponent, second: Exponent) -> Exponent:
    if isinstance(first, Fraction) and isinstance(second, Fraction):
        return first + second
    parts = terms(exponent_tree(first)) + terms(exponent_tree(second))
    return as_exponent(total(positive_first(collected(parts))))


def scaled(exponent: Exponent, by: Fraction) -> Exponent:
    if isinstance(exponent, Fraction):
        return exponent * by
    return total(positive_first(Product(by) * term for term in terms(exponent)))


def kind_of(term: Product) -> tuple[str, ...]:
    """The same for like terms."""
    powers = ((key(base), n if isinstance(n, Fraction) else key(n)) for base, n in term.factors)
    return tuple(sorted(f"{base}^{exponent}" for base, exponent in powers))


@lru_cache(maxsize=20_000)
def key(node: Node) -> str:
    """The same for formulas that differ only in the order of operands and in bound names."""
    if isinstance(node, Name):
        return node.name
    if isinstance(node, Number) or is_arithmetic(node):
        parts = ("*".join([str(term.coefficient), *kind_of(term)]) for term in terms(node))
        return f"({'+'.join(sorted(parts))})"
    if isinstance(node, Call) and bound_names(node):
        [name], depth = bound_names(node), f"#{sum(map(bool, map(bound_names, node.walk())))}"
        node = rebound(node, substitute(node.arguments[0], {name: Name(depth)}), depth)
    inside = list(map(key, node.children()))
    labels = (getattr(node, field, "") for field in ("function", "operators", "operator"))
    label = next(filter(None, labels), type(node).__name__)
    return f"{label}({','.join(sorted(inside) if label == 'delta' else inside)})"


def is_complement(node: Node) -> bool:
    """Whether it has the look of `1 - p` or `1 - h^2`, which reads as one thing."""
    match node:
        case Binary("-", Number("1"), Name() | Index() | Call("sigma") | Binary("^")):
            return True
    return False
