"""A named distribution at its parameters: its density, and the mean of a formula under it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ...functions import DISTRIBUTIONS, Distribution
from ...syntax.errors import FormulaError
from ...syntax.tree import Call, Membership, Node, Relation
from .. import builtins, terms
from ..space import ranges_of
from ..statements import denial
from ..terms import (
    ONE,
    ZERO,
    Head,
    Term,
    add,
    choice,
    compared,
    fresh,
    guard,
    infinite_sign,
    mul,
    negative,
    replaced,
    substitute,
    subtract,
    test,
)
from .polynomials import Expansion, Product, value_of

_MIRRORED = str.maketrans("+-", "-+")
_NO_OVERLAP = Term(Head.GAP, name="an outcome that the second distribution rules out")

# A number, and the signs that x minus it is to have.
Threshold = tuple[Term, str]


@dataclass(frozen=True)
class Law:
    record: Distribution
    arguments: tuple[Term, ...]

    def at(self, text: str | Node, **others: Term) -> Term:
        """A text of its record."""
        parameters = dict(zip(self.record.parameters, self.arguments, strict=True))
        return builtins.formula(text, parameters | others)

    @property
    def support(self) -> tuple[Term, Term]:
        low, high = map(self.at, self.record.support)
        return low, high

    def provided_it_exists(self, value: Term) -> Term:
        """Undefined unless the parameters are in their ranges."""
        holds, outside = ONE, builtins.outside(self.record)
        for line in ranges_of(self.record):
            for each in self._tests(line):
                holds = choice(each, holds, outside)
        return guard(value, holds)

    def _tests(self, line: Node) -> list[Term]:
        if isinstance(line, Membership):  # in counts
            count = self.at(line.members[0])
            return [builtins.is_whole(count), test(count, "+0")]
        assert isinstance(line, Relation)
        return terms.comparisons(list(map(self.at, line.operands)), line.operators)

    def bounds_on(self, x: Term, relation: str = "<=") -> list[Term]:
        low, high = self.support
        pairs = ((low, x), (x, high))
        return [compared(a, relation, b) for a, b in pairs if not any(map(infinite_sign, (a, b)))]

    def density(self, x: Term) -> Term:
        """0 outside the support."""
        value = self.at(self.record.density, x=x)
        for each in self.bounds_on(x) + [builtins.is_whole(x)] * self.record.is_discrete:
            value = choice(each, value, ZERO)
        return guard(value, x)

    def moment(self, k: int) -> Term:
        if not k:
            return ONE
        if self.record.moment:
            return self.at(self.record.moment(k))
        return self._by_definition(terms.power(x := fresh("x"), terms.number(k)), x)

    @property
    def variance(self) -> Term:
        return subtract(self.moment(2), mul(self.moment(1), self.moment(1)))

    def of_sum(self, copies: Term) -> Law | None:
        """That of a sum of independent copies, if it has a name."""
        match self.record.sum_of_copies and builtins.tree_of(self.record.sum_of_copies):
            case Call(name, arguments):
                return Law(DISTRIBUTIONS[name], tuple(self.at(x, copies=copies) for x in arguments))
        return None

    def mean(self, formula: Term, x: Term) -> Term:
        """Parts with no closed form stay together, since each by itself may diverge."""
        if self.record.is_discrete and self.support == (ZERO, ONE):
            outcomes = {ONE: self.moment(1), ZERO: subtract(ONE, self.moment(1))}
            is_total = Expansion([x.name]).is_total(formula)
            return add(
                *(
                    weighted(weight, substitute(formula, {x.name: outcome}), is_total=is_total)
                    for outcome, weight in outcomes.items()
                )
            )
        addends = formula.parts if formula.head == Head.ADD else (formula,)
        closed = [self._closed_form(each, x) for each in addends]
        rest = [each for each, value in zip(addends, closed, strict=True) if value is None]
        return add(*filter(None, closed), self._by_definition(add(*rest), x) if rest else ZERO)

    def _by_definition(self, formula: Term, x: Term, last: Term | None = None) -> Term:
        low, high = self.support
        density, outcome = self.at(self.record.density, x=x), fresh(x.name)
        # Only a finite range has outcomes that a parameter can rule out.
        is_sure = not self.record.is_discrete or bool(infinite_sign(high))
        is_total = is_sure or Expansion([x.name]).is_total(formula)
        body = substitute(weighted(density, formula, is_total=is_total), {x.name: outcome})
        head = Head.SUM if self.record.is_discrete else Head.INTEGRAL
        return Term(head, (body, outcome, low, last or high))

    def _closed_form(self, formula: Term, x: Term) -> Term | None:
        if x.name not in formula.free:
            return formula
        for known, its_mean in self.record.means.items():
            if formula == self.at(known, x=x):
                return self.at(its_mean)
        varying = [part for part in formula.parts if x.name in part.free]
        if formula.head == Head.ADD or (formula.head == Head.MUL and len(varying) == 1):
            means = [self._closed_form(part, x) for part in formula.parts]
            return formula.over(tuple(filter(None, means))) if all(means) else None
        addends = []
        for product, coefficient in Expansion([x.name]).coefficients(formula).items():
            if (mean := self._of_product(product, x)) is None:
                return None
            addends.append(mul(coefficient, mean))
        return add(*addends)

    def _of_product(self, product: Product, x: Term) -> Term | None:
        """Of a power of x, where some tests hold."""
        tests, degree = [factor for factor in product if factor != x], product.count(x)
        if any(factor.head != Head.TEST for factor in tests):
            return None
        if not tests:
            return self.moment(degree)
        if degree and not self.record.is_discrete:
            return None
        if cases := _without_a_kink(mul(*product), x):
            return self._closed_form(cases, x)
        lines = [line_in(each.parts[0], x) for each in tests]
        if not all(lines):
            return None
        comparisons = [(*line, each.name) for line, each in zip(lines, tests, strict=True) if line]
        return self._where(comparisons, [], degree)

    def _where(
        self, lines: Sequence[tuple[Term, Term, str]], found: list[Threshold], degree: int
    ) -> Term:
        """Each `slope*x + offset` has its signs. Which way that bounds x depends on the slope."""
        if not lines:
            return self._between(found, degree)
        (slope, offset, signs), *others = lines
        root = negative(offset) if slope == ONE else terms.divide(negative(offset), slope)

        def bounded(signs: str) -> Term:
            return self._where(others, [*found, (root, signs)], degree)

        if value := value_of(slope):
            return bounded(signs if value > 0 else signs.translate(_MIRRORED))
        level = mul(test(offset, signs), self._where(others, found, degree))
        falling = choice(test(slope, "-"), bounded(signs.translate(_MIRRORED)), level)
        return choice(test(slope, "+"), bounded(signs), falling)

    def _between(self, thresholds: Sequence[Threshold], degree: int) -> Term:
        if point := next((root for root, signs in thresholds if signs == "0"), None):
            others = (test(subtract(point, root), signs) for root, signs in thresholds)
            if not self.record.is_discrete:
                return guard(ZERO, *(root for root, _ in thresholds))
            return mul(*[point] * degree, self.density(point), *others)
        # The outcomes above all of `lows`, and at most all of `highs`.
        lows = [self._cut(root, "0" in signs) for root, signs in thresholds if "+" in signs]
        highs = [self._cut(root, "0" not in signs) for root, signs in thresholds if "-" in signs]
        low, high = _extreme("Max", lows), _extreme("Min", highs)
        upper = self._up_to(high, degree) if high else self.moment(degree)
        between = subtract(upper, self._up_to(low, degree)) if low else upper
        return choice(compared(low, "<=", high), between, ZERO) if low and high else between

    def _cut(self, root: Term, is_below_it: bool) -> Term:
        if not self.record.is_discrete:
            return root
        floor = terms.call("floor", negative(root) if is_below_it else root)
        return subtract(negative(floor), ONE) if is_below_it else floor

    def _up_to(self, last: Term, degree: int) -> Term:
        (low, high), x = self.support, fresh("x")
        if self.record.is_discrete:
            end = last if infinite_sign(high) else terms.call("Min", last, high)
            return self._by_definition(mul(*[x] * degree), x, end)
        cdf = self.record.cdf
        value = self.at(cdf, x=last) if cdf else self._by_definition(ONE, x, last)
        value = value if infinite_sign(high) else choice(compared(last, "<", high), value, ONE)
        return value if infinite_sign(low) else choice(compared(last, ">", low), value, ZERO)

    def cross_entropy(self, other: Law, *, less_its_own: bool = False) -> Term:
        """Less its own entropy, it is the KL divergence."""
        if self.record.is_discrete != other.record.is_discrete:
            raise FormulaError("One of these distributions is discrete, and the other is not.")
        x = fresh("x")
        own, theirs = (_logs(law.at(law.record.density, x=x)) for law in (self, other))
        addends = [negative(each) for each in theirs if not (less_its_own and each in own)]
        addends += [each for each in own if less_its_own and each not in theirs]
        value = self.mean(add(*addends), x)
        (low, high), (first, last) = self.support, other.support
        for a, b in ((first, low), (high, last)):
            if infinite_sign(a) > 0 or infinite_sign(b) < 0:
                value = value if a == b else _NO_OVERLAP
            elif a != b and not (infinite_sign(a) or infinite_sign(b)):
                value = choice(compared(a, "<=", b), value, _NO_OVERLAP)
        return self.provided_it_exists(other.provided_it_exists(value))


def weighted(weight: Term, value: Term, *, is_total: bool) -> Term:
    """A formula need have no value at an outcome of probability 0."""
    product = mul(weight, value)
    return product if is_total else choice(test(weight, "+"), product, ZERO)


def line_in(formula: Term, x: Term) -> tuple[Term, Term] | None:
    """The a and b of `a*x + b`."""
    coefficients = Expansion([x.name]).coefficients(formula)
    if not coefficients.keys() <= {(), (x,)}:
        return None
    return coefficients.get((x,), ZERO), coefficients.get((), ZERO)


def _extreme(function: str, values: Sequence[Term]) -> Term | None:
    return terms.call(function, *values) if len(values) > 1 else next(iter(values), None)


def _without_a_kink(formula: Term, x: Term) -> Term | None:
    """The same, by the two cases of its innermost `Abs`, `Max` or `Min`."""
    kinks = (part for part in formula.walk() if part.head in (Head.ABS, Head.MAX, Head.MIN))
    own = (kink for kink in kinks if x.name in kink.free and kink.free <= formula.free)
    if not (kink := min(own, key=lambda kink: kink.size, default=None)):
        return None
    a, b = (*kink.parts, negative(kink.parts[0]))[:2]
    leads = compared(a, "<=" if kink.head == Head.MIN else ">=", b)
    first, second = (replaced(formula, kink, each) for each in (a, b))
    return add(mul(leads, first), mul(denial(leads), second))


def _logs(density: Term) -> list[Term]:
    """Addends of its logarithm."""
    match density:
        case Term(Head.MUL, factors):
            return [each for factor in factors for each in _logs(factor)]
        case Term(Head.EXP, (exponent,)):
            return [exponent]
        case Term(Head.POWER, (base, exponent)):
            return [mul(exponent, each) for each in _logs(base)]
    return [terms.log(density)]
