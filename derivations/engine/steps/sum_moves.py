"""Sums over an index: splitting them, the Kronecker delta, and the domain's facts."""

from __future__ import annotations

from dataclasses import replace
from itertools import combinations

from ..syntax.operators import free_names, name_of
from ..syntax.tree import Call, Index, Name, Node, Relation, Set, Tuple
from .algebra import Factor, Product, product_of, terms, total
from .context import Context, abbreviated, contractions
from .definitions import positions
from .moves import Move, Terms, multiplied_out
from .style import inline
from .trees import ONE, ZERO, Series, call, compared, has_call, is_call, minus, plus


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
