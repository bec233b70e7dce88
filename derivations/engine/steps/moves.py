"""What a move is, those of school algebra, and those for sums over an index."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, permutations
from math import lcm

from ..syntax.operators import free_names, name_of
from ..syntax.tree import Call, Index, Name, Node, Relation, Set, Tuple
from .algebra import (
    Factor,
    Product,
    added,
    collected,
    common_number,
    is_tall,
    key,
    kind_of,
    merged,
    negated,
    product_of,
    terms,
    total,
)
from .context import Context, abbreviated, contractions, positions, shape
from .style import inline
from .trees import (
    ONE,
    ZERO,
    Series,
    call,
    compared,
    has_call,
    is_call,
    is_matrix_product,
    is_sum,
    minus,
    over,
    plus,
)

MAX_TERMS = 24
HIGHEST_POWER_EXPANDED = 3

Terms = Sequence[Product]

MOVES: list[Move] = []


class Move:
    """A move rewrites a sum of terms. Override `of_sum`, or `of_term` to take them one by one, or
    `of_series` to take each `Sum` among their factors.

    One with an `urgency` is always worth making, the most urgent first. The others are tried,
    and kept only if they lead to a shorter result.
    """

    name: str
    urgency = 0
    own_line = False  # if so, no other move comes before it in its line

    def __init_subclass__(cls) -> None:
        MOVES.append(cls())
        MOVES.sort(key=lambda move: -move.urgency)

    def of_sum(self, terms: Terms, context: Context) -> Terms:
        return [new for term in terms for new in self.of_term(term, context)]

    def of_term(self, term: Product, context: Context) -> Terms:
        for position, (base, exponent) in enumerate(term.factors):
            if (series := Series.of(base)) and (new := self.of_series(series, context)):
                return [term.spliced(position, product_of(new).raised(exponent))]
        return [term]

    def of_series(self, series: Series, context: Context) -> Node | None:
        return None

    def reason(self, before: Terms, after: Terms, context: Context) -> str:
        return self.name


class Cancel(Move):
    """a b / a = b, and a a = a²"""

    urgency = 9

    def of_term(self, term: Product, context: Context) -> Terms:
        return [merged(term)]

    def reason(self, before: Terms, after: Terms, context: Context) -> str:
        pairs = (pair for term in before for pair in permutations(term.factors, 2))
        cancels = any(a.is_below and not b.is_below and _cancels(a, b) for a, b in pairs)
        return "cancel" if cancels else "collect powers"


class Collect(Move):
    """2 a + 3 a = 5 a"""

    name = "collect like terms"
    urgency = 8

    def of_sum(self, terms: Terms, context: Context) -> Terms:
        return collected(terms)


class MultiplyIn(Move):
    """(a/c + b) c = a + b c, for the factors that meet their like inside the bracket"""

    def of_term(self, term: Product, context: Context) -> Terms:
        for position, bracket in enumerate(term.factors):
            if not bracket.is_bracket:
                continue
            inside = [factor for part in terms(bracket.base) for factor in part.factors]
            others = term.spliced(position, Product()).factors
            entering = [f for f in others if any(_cancels(f, inner) for inner in inside)]
            if entering:
                parts = (merged(p * Product(factors=tuple(entering))) for p in terms(bracket.base))
                changed = term.spliced(position, Product(factors=(Factor(total(parts)),)))
                return [changed.having(f for f in changed.factors if f not in entering)]
        return [term]

    def reason(self, before: Terms, after: Terms, context: Context) -> str:
        factors = [factor for term in before for factor in term.factors]
        has_fractions_inside = any(f.is_bracket and is_tall(f.base) for f in factors)
        is_split = any(f.is_below for f in factors) and not has_fractions_inside
        return "split the fraction" if is_split else "multiply in and cancel"


def _cancels(first: Factor, second: Factor) -> bool:
    alike = key(second.base) in (key(first.base), key(negated(first.base)))
    return alike and (first.is_below != second.is_below or not second.is_whole)


def multiplied_out(term: Product, opens: Callable[[Factor], bool]) -> list[Product]:
    """The term with the chosen brackets opened, unless that makes too many terms."""
    result = [term.having(())]
    for factor in term.factors:
        count = factor.power if is_sum(factor.base) and opens(factor) else 0
        if count in range(1, HIGHEST_POWER_EXPANDED + 1):
            parts = [new for part in terms(factor.base) for new in multiplied_out(part, opens)]
            for _ in range(int(count)):
                result = collected(merged(old * part) for old in result for part in parts)
                if len(result) > MAX_TERMS:
                    return [term]
        else:
            result = [old * Product(factors=(factor,)) for old in result]
    return result


class MultiplyOut(Move):
    """a (b + c) = a b + a c"""

    name = "multiply out"

    def of_term(self, term: Product, context: Context) -> Terms:
        return multiplied_out(term, lambda factor: True)


def _taken_out(common: Product, products: Terms) -> Product:
    """`common*(...)`; a factor that ends every term stays at the end."""
    bracket = Factor(total(merged(term * common.raised(Fraction(-1))) for term in products))
    last = [f for f in common.factors if all(term.factors[-1:] == (f,) for term in products)]
    if any(len(term.factors) == 1 for term in products):
        last = []
    return common.having([*(f for f in common.factors if f not in last), bracket, *last])


def _shared(products: Terms) -> list[Factor]:
    """The highest power of each base that divides every term."""
    shared = []
    for factor in products[0].factors:
        alike = [f for term in products for f in term.factors if key(f.base) == key(factor.base)]
        gaps = [added(f.exponent, factor.inverse().exponent) for f in alike]
        steps = [gap for gap in gaps if isinstance(gap, Fraction)]
        if len(steps) == len(products) and all(f.is_below == factor.is_below for f in alike):
            shared.append(alike[steps.index(max(steps) if factor.is_below else min(steps))])
    return shared


class Factorise(Move):
    """a b + a c = a (b + c)"""

    name = "take out the common factor"

    def of_sum(self, terms: Terms, context: Context) -> Terms:
        common = Product(common_number(terms), tuple(_shared(terms)))
        if len(terms) < 2 or common == Product():
            return terms
        if _are_matrix_terms(terms, context) and not shape(common.tree(), context):
            return terms
        return [_taken_out(common, terms)]


def _are_matrix_terms(terms: Terms, context: Context) -> bool:
    """In `2*X.T @ r + 2*lambda*w`, each term keeps its own numbers."""
    bases = (factor.base for term in terms for factor in term.factors if context.in_matrices)
    return any(len(shape(base, context)) + is_matrix_product(base) > 1 for base in bases)


class CommonDenominator(Move):
    """a/b + c/d = (a d + c b) / (b d)"""

    name = "common denominator"

    def of_sum(self, terms: Terms, context: Context) -> Terms:
        lowest: dict[str, Factor] = {}
        below = [f for term in terms for f in term.factors if f.is_below]
        for factor in sorted(below, key=lambda factor: factor.power):
            lowest.setdefault(key(factor.base), factor)
        if len(terms) < 2 or not lowest or _are_matrix_terms(terms, context):
            return terms
        number = Fraction(1, lcm(*(term.coefficient.denominator for term in terms)))
        return [_taken_out(Product(number, tuple(lowest.values())), terms)]


class LogOfQuotient(Move):
    """log a - log b = log(a/b)"""

    name = "laws of logarithms"

    def of_sum(self, terms: Terms, context: Context) -> Terms:
        logs = [(n, *split) for n, term in enumerate(terms) if (split := _split_log(term))]
        for (n, weight, top), (m, other, bottom) in permutations(logs, 2):
            opposite = weight.coefficient == -other.coefficient > 0
            alike = kind_of(weight) == kind_of(other) and top.arguments[1:] == bottom.arguments[1:]
            if opposite and alike:
                ratio = over(top.arguments[0], bottom.arguments[0])
                both = weight * product_of(call("log", ratio, *top.arguments[1:]))
                return [both if k == n else term for k, term in enumerate(terms) if k != m]
        return terms


def _split_log(term: Product) -> tuple[Product, Call] | None:
    match term.factors:
        case (*rest, Factor(Call("log") as log, 1)):
            return term.having(rest), log
    return None


class CombineExponentials(Move):
    """exp(a) exp(b) = exp(a + b)"""

    name = "laws of exponents"

    def of_term(self, term: Product, context: Context) -> Terms:
        found = [f for f in term.factors if is_call(f.base, "exp") and f.is_whole]
        if len(found) < 2:
            return [term]
        exponent = total(
            collected(Product(f.power) * part for f in found for part in terms(*f.base.children()))
        )
        combined = product_of(ONE if exponent == ZERO else call("exp", exponent))
        changed = term.spliced(term.factors.index(found[0]), combined)
        return [changed.having(f for f in changed.factors if f not in found[1:])]


class SquareOfAbsoluteValue(Move):
    """u²/|u| = |u|"""

    name = "a square has no sign"

    def of_term(self, term: Product, context: Context) -> Terms:
        sizes = {key(*f.base.children()): f.base for f in term.factors if is_call(f.base, "Abs")}
        factors = (
            Factor(sizes.get(key(f.base), f.base), f.exponent) if f.power == 2 else f
            for f in term.factors
        )
        return [term.having(factors)]


def _constants_outside(term: Product, series: Series) -> Product:
    inside = [factor for factor in term.factors if series.index in free_names(factor.tree())]
    outside = term.having(factor for factor in term.factors if factor not in inside)
    return outside * product_of(series.sum_of(Product(factors=tuple(inside)).tree()))


class Sift(Move):
    """Σ δ(i, j) f[i] = f[j], where the sum has a term at j"""

    name = r"$\delta$ picks out one term"
    urgency = 7

    def of_series(self, series: Series, context: Context) -> Node | None:
        picked = [_picked(term, series, context) for term in terms(series.body)]
        return None if None in picked else plus(*filter(None, picked))


def _picked(term: Product, series: Series, context: Context) -> Node | None:
    for place, there in contractions(term, series.index, context):
        is_met = compared(series.sum_of(call("delta", Name(series.index), place)), "=", ONE)
        if context.range_of(place) == series.span or context.proves(is_met):
            return there
    return None


class SplitSum(Move):
    """Σ (f[i] + c g[i]) = Σ f[i] + c Σ g[i]"""

    name = "split the sum"

    def of_series(self, series: Series, context: Context) -> Node | None:
        parts = multiplied_out(product_of(series.body), lambda f: self.opens(f, series.index))
        return total(_constants_outside(p, series) for p in parts) if len(parts) > 1 else None

    def opens(self, factor: Factor, index: str) -> bool:
        return factor.is_bracket


class SplitAtDelta(SplitSum):
    """Σ f[i] (δ(i, j) - c) = Σ f[i] δ(i, j) - c Σ f[i]"""

    urgency = 2
    own_line = True

    def opens(self, factor: Factor, index: str) -> bool:
        return has_call(factor.base, "delta") and index in free_names(factor.base)


class JoinSums(Move):
    """a Σ f[i] + b Σ g[i] = Σ (a f[i] + b g[i]), where f and g have a factor in common"""

    name = "join the sums"

    def of_sum(self, terms: Terms, context: Context) -> Terms:
        sums = [(n, found) for n, term in enumerate(terms) if (found := _as_one_sum(term))]
        for (n, first), (m, second) in combinations(sums, 2):
            index, renamed = first.index, second.at(Name(first.index))
            shared = set(product_of(first.body).factors) & set(product_of(renamed).factors)
            fits = first.span == second.span and index not in free_names(second.at(ONE))
            if fits and any(index in free_names(factor.base) for factor in shared):
                both = product_of(first.sum_of(plus(first.body, renamed)))
                return [both if k == n else term for k, term in enumerate(terms) if k != m]
        return terms


def _as_one_sum(term: Product) -> Series | None:
    """A multiple of a sum, with the other factors taken inside."""
    for position, (base, exponent) in enumerate(term.factors):
        series = Series.of(base) if exponent == 1 else None
        if series and series.index not in free_names(term.tree()):
            return replace(series, body=term.spliced(position, product_of(series.body)).tree())
    return None


class ConstantsOutside(Move):
    """Σ c f[i] = c Σ f[i]"""

    name = "constants leave the sum"
    urgency = 3

    def of_series(self, series: Series, context: Context) -> Node | None:
        product = _constants_outside(product_of(series.body), series)
        return product.tree() if len(product.factors) > 1 else None


class EqualTerms(Move):
    """Σ c = K c, over 1..K"""

    name = "the terms are all equal"
    urgency = 6

    def of_series(self, series: Series, context: Context) -> Node | None:
        first, last = series.span.children()
        count = last if first == ONE else plus(minus(last, first), ONE)
        is_constant = series.index not in free_names(series.body)
        if is_constant and context.proves(compared(count, ">=", ZERO)):
            return (product_of(count) * product_of(series.body)).tree()
        return None


class WriteOut(Move):
    """Σ (a, b)[i] f[i] = a f[1] + b f[2]"""

    name = "write out the sum"
    urgency = 6

    def of_series(self, series: Series, context: Context) -> Node | None:
        bases = (part.base for part in series.body.walk() if isinstance(part, Index))
        few = positions(series.span) if any(isinstance(base, Tuple) for base in bases) else []
        return plus(*map(series.at, few)) if few else None


class KnownValue(Move):
    """Σ p[i] = 1 for a distribution, y² = 1 for y = ±1, and δ(i, j) = 0 for i ≠ j"""

    urgency = 4

    def of_term(self, term: Product, context: Context) -> Terms:
        for position, factor in enumerate(term.factors):
            if fact := _fact(factor, context):
                known = product_of(fact.operands[1])
                whole = fact.operands[0] == factor.base
                return [term.spliced(position, known.raised(factor.exponent) if whole else known)]
        return [term]

    def reason(self, before: Terms, after: Terms, context: Context) -> str:
        facts = (_fact(factor, context) for term in before for factor in term.factors)
        fact = abbreviated(next(filter(None, facts)), context.given)
        match fact:
            case Relation((Call("Sum", (body, _)), value)) if not name_of(body):
                return f"the terms sum to {inline(value)}"
        return inline(fact)


def _fact(factor: Factor, context: Context) -> Relation | None:
    match factor.base:
        case Call("Sum", (body, _)) if len(product_of(body).factors) == 1:
            is_entry = all(not has_call(t.tree(), "exp", "log") for t in terms(body))
            guesses = [compared(factor.base, "=", value) for value in (ONE, ZERO) if is_entry]
        case Call("delta") if factor.exponent == 1:
            guesses = [compared(factor.base, "=", ZERO)]
        case Call("delta") if factor.power > 1:
            guesses = [compared(factor.tree(), "=", factor.base)]
        case Name(name) if factor.power > 1:
            few = any(isinstance(each, Set) for each in context.given.memberships.get(name, ()))
            guesses = [compared(factor.tree(), "=", value) for value in (ONE, factor.base) if few]
        case _:
            return None
    # Facts apply after all differentiation: inside a derivative by y, Σ y[i] is not constant.
    if context.varying & context.reach(factor.base) & _constrained(context):
        return None
    return next(filter(context.proves, guesses), None)


def _constrained(context: Context) -> frozenset[str]:
    """The names that cannot vary freely, as the entries of a distribution cannot."""
    free = {
        name
        for name, domains in context.given.memberships.items()
        if all(is_call(domain, "reals", "positives") for domain in domains)
    }
    related = (free_names(line) for line in context.given.lines if isinstance(line, Relation))
    return (context.varying - free).union(*related)
