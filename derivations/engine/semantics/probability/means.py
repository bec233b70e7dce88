"""The mean of a term in random variables.

It is linear, so the term is multiplied out. A product's mean factors where its variables are
independent. What is left has a closed form under a named distribution, or is an unknown.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import cache
from itertools import combinations

from .. import terms
from ..averages import Ledger
from ..space import Space
from ..terms import ONE, ZERO, Head, Term, add, fresh, guard, mul, replaced, substitute, subtract
from .laws import Law
from .polynomials import Expansion, Product, value_of
from .unknowns import named_mean, spelling

MAX_PLACES = 6  # different subscripts of one sample in a product
MAX_WRITTEN_OUT = 12


class Averager:
    """A leaf is a random variable, or an entry of a sample. A unit is a set of variables that is
    independent of all others, and whose samples are drawn entry by entry together."""

    def __init__(
        self, space: Space, laws: Mapping[str, Law], ledger: Ledger, moving: set[str]
    ) -> None:
        """`moving` are the variables whose distribution a derivative or the like is changing."""
        self.space, self.laws, self.ledger, self.moving = space, laws, ledger, moving
        self.coins = [name for name, x in space.variables.items() if x.is_coin and not x.size]
        self.expansion = Expansion(space.variables)
        self._of_product: Callable[[Product], Term] = cache(self._of_product_once)

    def unit_of(self, name: str) -> Hashable:
        return name

    def are_independent(self, names: frozenset[str]) -> bool:
        """Whether their units are."""
        return self.space.are_independent(names)

    def is_known(self, name: str) -> bool:
        """Whether `without` can average it away."""
        return name in self.laws

    def is_finite(self, name: str) -> bool:
        return self.space.variables[name].is_coin

    def without(self, leaf: Term, formula: Term) -> Term:
        """The mean over one leaf, which is independent of the others."""
        law, x = self.laws[leaf.name], fresh(leaf.name)
        return guard(law.mean(replaced(formula, leaf, x), x), *leaf.parts)

    def mean(self, formula: Term) -> Term:
        if not self.expansion.varies(formula):
            return formula
        if self.expansion.is_finite(formula, Head.SUM):
            return formula.over((self.mean(formula.parts[0]), *formula.parts[1:]))
        leaves = self._separate_leaves(formula)
        # Multiplied out, a formula may have parts with no mean, though the whole has one.
        if len(leaves) == 1 or not self.expansion.is_total(formula):
            for leaf in leaves:
                if self.is_known(leaf.name) and (len(leaves) == 1 or self.is_finite(leaf.name)):
                    return self.mean(self.without(leaf, formula))
        are_known = all(map(self.is_known, self._names(formula)))
        expansion = Expansion(self.space.variables, self.coins, strictly=not are_known)
        coefficients = expansion.coefficients(formula).items()
        return add(*(mul(scale, self._of_product(product)) for product, scale in coefficients))

    def covariance(self, a: Term, b: Term) -> Term:
        first = self.mean(a)
        return subtract(self.mean(mul(a, b)), mul(first, first if a == b else self.mean(b)))

    def _names(self, *formulas: Term) -> frozenset[str]:
        return add(*formulas).free & self.expansion.names

    def _of_product_once(self, product: Product) -> Term:
        if not product:
            return ONE
        if len(groups := self._independent_groups(product)) > 1:
            return mul(*map(self._of_product, groups))
        for n, factor in enumerate(product):
            if self.expansion.is_finite(factor, Head.SUM):
                body, bound, *span = factor.parts
                index, others = fresh(bound.name), (*product[:n], *product[n + 1 :])
                inside = mul(substitute(body, {bound.name: index}), *others)
                return Term(Head.SUM, (self.mean(inside), index, *span))
        formula = mul(*product)
        for leaf in self.leaves(formula) if Head.CHOICE not in formula.heads else ():
            if leaf.parts and (plain := leaf.over((place_of(leaf),))) != leaf:
                return guard(self.mean(replaced(formula, leaf, plain)), *leaf.parts)
        for rule in (self._of_places, self._of_repeated_product, self._of_one_sum):
            if (mean := rule(product)) is not None:
                return mean
        if (written := self._written_out(formula)) != formula:
            return self.mean(written)
        leaves = self._separate_leaves(formula)
        known = sorted((x for x in leaves if self.is_known(x.name)), key=self._is_infinite)
        if known:
            return self.mean(self.without(known[0], formula))
        if len({leaf.name for leaf in leaves}) == len(leaves) > 0:  # one entry is like another
            places = (place for leaf in leaves for place in leaf.parts)
            alike = {leaf.name: terms.variable(leaf.name) for leaf in leaves}
            return guard(
                self.unknown(tuple(sorted(substitute(x, alike) for x in product))), *places
            )
        return self.unknown(product)

    def _is_infinite(self, leaf: Term) -> bool:
        return not self.is_finite(leaf.name)

    def unknown(self, product: Product) -> Term:
        names = self._names(*product)
        laws = filter(None, map(self.laws.get, names))
        parameters = add(*(argument for law in laws for argument in law.arguments)).free
        mean, average = named_mean(product, self.space, parameters)
        self.ledger.averages[average.name] = average
        return guard(terms.UNKNOWN, mul(ZERO, mean)) if names & self.moving else mean

    def _independent_groups(self, product: Product) -> list[Product]:
        if not self.are_independent(self._names(*product)):
            return [product]
        groups: list[tuple[set[Hashable], list[Term]]] = []
        for factor in product:
            units, factors = set(map(self.unit_of, self._names(factor))), [factor]
            for group in [group for group in groups if group[0] & units]:
                groups.remove(group)
                units, factors = units | group[0], factors + group[1]
            groups.append((units, factors))
        return [tuple(sorted(factors)) for _, factors in groups]

    def leaves(self, formula: Term) -> list[Term]:
        """Empty if one of them has a subscript that is bound in the formula, or is random."""
        names = self._names(formula)
        found = [x for x in formula.walk() if x.name in names and x.head in terms.NAMED]
        places = add(*(place for leaf in found for place in leaf.parts))
        return sorted(found) if places.free <= formula.free - names else []

    def _separate_leaves(self, formula: Term) -> list[Term]:
        """Its leaves, if any two are either independent or drawn together."""
        if not self.are_independent(self._names(formula)):
            return []
        leaves = self.leaves(formula)
        for a, b in combinations(leaves, 2):
            if self.unit_of(a.name) == self.unit_of(b.name):
                here, there = place_of(a), place_of(b)
                are_numbers = here.head == there.head == Head.NUMBER
                if (here == there and a.name == b.name) or not (here == there or are_numbers):
                    return []
        return leaves

    def _of_places(self, product: Product) -> Term | None:
        """Factors in different entries of a sample are independent, but two subscripts may be
        equal. So the mean is a sum over the ways to group them, of a joint cumulant for each group
        where its subscripts agree."""
        if len(set(map(self.unit_of, self._names(*product)))) > 1:
            return None
        factors: dict[Term, list[Term]] = {}
        needed: list[Term] = []
        for factor in product:
            leaves = self.leaves(factor)
            if len(places := set(map(place_of, leaves))) != 1:
                return None
            needed += [part for leaf in leaves for part in leaf.parts]
            first = {x.name: terms.entry(x.name, ONE) for x in leaves if x.parts}
            factors.setdefault(places.pop(), []).append(substitute(factor, first))
        if not 1 < len(factors) <= MAX_PLACES:
            return None

        @cache
        def joint(places: Product) -> Term:
            return self.mean(mul(*(factor for place in places for factor in factors[place])))

        @cache
        def cumulant(places: Product) -> Term:
            parts = (mul(cumulant(a), joint(b)) for a, b in _splits(places) if b)
            return subtract(joint(places), add(*parts)) if places[1:] else joint(places)

        @cache
        def mean(places: Product) -> Term:
            ways = ((a, b) for a, b in _splits(places) if not _surely_differ(a))
            return add(*(mul(*_agreement(a), cumulant(a), mean(b) if b else ONE) for a, b in ways))

        return guard(mean(tuple(factors)), *needed)

    def _of_repeated_product(self, product: Product) -> Term | None:
        """`Product(f(X[i]), i)`, whose factors are independent."""
        if len(product) > 1 or not self.expansion.is_finite(whole := product[0], Head.PRODUCT):
            return None
        body, index, *span = whole.parts
        if {place_of(leaf) for leaf in self._separate_leaves(body)} != {index}:
            return None
        return whole.over((self.mean(body), index, *span))

    def _of_one_sum(self, product: Product) -> Term | None:
        """A function of one sum, such as `mean(X)`, that has a named distribution too."""
        x, sums = fresh("s"), dict[str, Term]()

        def in_x(term: Term) -> Term:
            if not self.expansion.varies(term):
                return term
            random = [part for part in term.parts if self.expansion.varies(part)]
            is_sum = term.head == Head.ADD and len(random) > 1
            if not (is_sum or term.head in (Head.VARIABLE, Head.ENTRY, *terms.BINDERS)):
                return term.over(tuple(map(in_x, term.parts)))
            whole = add(*random) if is_sum else term
            sums[spelling(whole)] = whole
            return add(x, *(part for part in term.parts if is_sum and part not in random))

        formula = in_x(mul(*product))
        [whole, *others] = sums.values()
        laws = [self.own_law(name) for name in self._names(whole)]
        if others or whole.head in terms.NAMED or not all(laws):
            return None
        first = next(filter(None, laws))
        if self._is_sum_of_entries(whole):
            count = add(subtract(whole.parts[3], whole.parts[2]), ONE)
            if law := first.of_sum(terms.call("Max", count, ZERO)):
                return guard(law.mean(formula, x), self.mean(whole))
        is_stable = all(law and law.record is first.record and law.record.is_stable for law in laws)
        if not (is_stable and self._is_linear(whole) and self.are_independent(self._names(whole))):
            return None
        centre, spread = self.mean(whole), self.covariance(whole, whole)
        return terms.choice(
            terms.test(spread, "+"),
            Law(first.record, (centre, spread)).mean(formula, x),
            substitute(formula, {x.name: centre}),
        )

    def own_law(self, name: str) -> Law | None:
        """Its distribution, if it is a unit by itself."""
        return self.laws.get(name)

    def _is_sum_of_entries(self, term: Term) -> bool:
        if not self.expansion.is_finite(term, Head.SUM):
            return False
        body, index, *_ = term.parts
        return body.head == Head.ENTRY and self.leaves(body) == [body] and place_of(body) == index

    def _is_linear(self, term: Term) -> bool:
        return all(
            not product
            or (len(product) == 1 and self.leaves(product[0]) == [product[0]])
            or (
                len(product) == 1
                and self.expansion.is_finite(product[0], Head.SUM)
                and self._is_linear(product[0].parts[0])
            )
            for product in self.expansion.coefficients(term)
        )

    def _written_out(self, term: Term) -> Term:
        """With its short sums and products over samples spelt term by term."""
        if not self.expansion.varies(term):
            return term
        if term.head in (Head.SUM, Head.PRODUCT):
            body, index, *ends = term.parts
            first, last = map(value_of, ends)
            if isinstance(first, int) and isinstance(last, int) and last - first < MAX_WRITTEN_OUT:
                places = map(terms.number, range(first, last + 1))
                each = (self._written_out(substitute(body, {index.name: i})) for i in places)
                return add(*each) if term.head == Head.SUM else mul(*each)
        return term.over(tuple(map(self._written_out, term.parts)))


def place_of(leaf: Term) -> Term:
    """Its subscript, without the check of its range. A lone variable counts as a first entry."""
    place = leaf.parts[0] if leaf.parts else ONE
    place = place.parts[0] if place.head == Head.WITHIN else place
    value = value_of(place)
    return place if value is None else terms.number(value)


def _splits(places: Product) -> Iterator[tuple[Product, Product]]:
    """Each group that holds the first, and the rest."""
    first, *others = places
    for size in range(len(others) + 1):
        for chosen in combinations(others, size):
            yield (first, *chosen), tuple(x for x in others if x not in chosen)


def _surely_differ(places: Sequence[Term]) -> bool:
    return sum(place.head == Head.NUMBER for place in places) > 1


def _agreement(places: Sequence[Term]) -> list[Term]:
    return [terms.delta(places[0], other) for other in places[1:]]
