"""A term's normal form in a case. Getting one shows that the term is defined throughout it."""

from ..functions import Function
from ..semantics import builtins, terms
from ..semantics.linear_rules import limit_of, runs_along_terms
from ..semantics.terms import Head, Term
from . import matrices, obstacles
from .algebra import atoms
from .algebra.atoms import entry, indicator, require_no_test
from .algebra.calls import call
from .algebra.case import Case
from .algebra.extremes import extreme
from .algebra.factors import cancelled, is_zero
from .algebra.poly import ONE, ZERO, Poly, atom, constant, power_of, product, total
from .algebra.sums import repeated
from .algebra.waves import shortened
from .analysis.counting import counted
from .analysis.integrals import integral
from .analysis.limits import limit, series
from .budget import spend
from .obstacles import Split, Stuck, Undefined
from .optima import optimum
from .signs import (
    ANY,
    NIL,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    Signs,
    is_one_sided,
    of_product,
    of_sum,
    raised,
    spelt,
)
from .stepping import normal_term


class Normaliser:
    """With `checks` off it reads only terms that are already known to be defined."""

    def __init__(self, case: Case, *, checks: bool) -> None:
        self.case = case
        self.checks = checks
        self.done: dict[Term, Poly] = {}

    def __call__(self, term: Term) -> Poly:
        if term not in self.done:
            spend(2 + term.size / 50)
            self.done[term] = self.normal(term)
        return self.done[term]

    def normal(self, term: Term) -> Poly:
        case = self.case
        match term:
            case Term(Head.NUMBER):
                return constant(term.value)
            case Term(Head.VARIABLE | Head.PI):
                return case.value_of(term)
            case Term(Head.ENTRY, subscripts):
                return entry(case, term.name, [self(each) for each in subscripts])
            case Term(Head.ADD, parts):
                addends = [self(part) for part in parts]
                whole = (
                    shortened(case, total(addends)) if Head.CALL in term.heads else total(addends)
                )
                return case.learn(whole, of_sum(map(case.plain_signs, addends)))
            case Term(Head.MUL, parts):
                return self.product(parts)
            case Term(Head.POWER, (base, exponent)):
                return self.power(base, self(exponent))
            case Term(Head.EXP, (argument,)):
                return atoms.exp(case, self.argument(argument))
            case Term(Head.LOG, (argument,)):
                return self.log(self.argument(argument))
            case Term(Head.CALL, (argument,)) if term.function:
                return self.call(term.function, self.argument(argument))
            case Term(Head.UNSPECIFIED, (argument, order)):
                inside = cancelled(self.argument(argument))
                return case.learn(power_of(atom(term.head, inside, order, name=term.name)), ANY)
            case Term(Head.ABS, (argument,)):
                size = self(argument) * self.side(self.argument(argument))
                return case.learn(size, NONNEGATIVE)
            case Term(Head.MAX | Head.MIN, (a, b)):
                lead = (self.argument(a) - self.argument(b)) * (1 if term.head == Head.MAX else -1)
                return self(a) if self.side(lead) > 0 else self(b)
            case Term(Head.TEST, (subject,)):
                return indicator(case, self(subject), spelt(term.name))
            case Term(Head.CHOICE, (test, value, otherwise)):
                return self(
                    value if self.decide(self(test.parts[0]), spelt(test.name)) else otherwise
                )
            case Term(Head.GUARD, parts):
                guarded, *_ = map(self, parts)
                return guarded
            case Term(Head.WITHIN, parts):
                return self.subscript(*map(self, parts))
            case Term(Head.SLOPE, (function, nudged, *slopes)):
                return self.slope(function, nudged, slopes[1:] or slopes)
            case Term(Head.SUM) if Head.CALL in term.heads and (
                (closed := counted(case, term)) is not None
            ):
                return closed
            case Term(Head.SUM, (_, _, *ends)) if any(map(terms.infinite_sign, ends)):
                return series(case, term)
            case Term(Head.SUM | Head.PRODUCT):
                return repeated(case, term, self.checks)
            case Term(Head.GREATEST | Head.PLACE):
                return extreme(case, term, self.checks)
            case Term(head) if head in matrices.HEADS:
                return matrices.normal_form(case, term, self.checks)
            case Term(Head.INTEGRAL):
                return integral(case, term)
            case Term(Head.TERM):
                return normal_term(term, self)
            case Term(Head.LIMIT) if runs_along_terms(term):
                return self(limit_of(term))
            case Term(Head.LIMIT):
                return limit(case, term)
            case Term(Head.MINIMUM | Head.MINIMISER):
                return optimum(case, term)
            case Term(head) if head in obstacles.WITHOUT_VALUE:
                raise Undefined(term.name or obstacles.WITHOUT_VALUE[head])
        raise Stuck

    def argument(self, term: Term) -> Poly:
        if self.checks:
            require_no_test(self(term))
        return self(term)

    def signs_in_passing(self, poly: Poly) -> Signs:
        is_thorough = self.checks and self.case.setting.is_thorough
        return self.case.signs(poly) if is_thorough else self.case.plain_signs(poly)

    def require(self, subject: Poly, wanted: Signs, reason: str) -> None:
        if not self.checks or self.case.has(subject, wanted):
            return
        if self.case.signs(subject) & wanted:
            raise Stuck(subject.term)
        raise Undefined(reason)

    def decide(self, subject: Poly, wanted: Signs) -> bool:
        if self.case.has(subject, wanted):
            return True
        if self.case.signs(subject) & wanted:
            raise Split(subject.term, (wanted, ANY - wanted))
        return False

    def side(self, subject: Poly) -> int:
        """1 if the subject is never negative, -1 if it is never positive."""
        if not self.case.has(subject, NONNEGATIVE) and self.case.has(subject, NONPOSITIVE):
            return -1
        return 1 if self.decide(subject, NONNEGATIVE) else -1

    def product(self, parts: tuple[Term, ...]) -> Poly:
        logs_of_zero = [
            part
            for part in parts
            if self.checks and part.head == Head.LOG and self.vanishes(self.argument(part.parts[0]))
        ]
        factors = [self(part) for part in parts if part not in logs_of_zero]
        if logs_of_zero:
            self.require(product(factors), NIL, obstacles.BAD_LOG)
            return ZERO
        signs = of_product(map(self.signs_in_passing, factors))
        return self.case.learn(product(factors), signs)

    def vanishes(self, subject: Poly) -> bool:
        """Whether a log's argument is 0. One that is never positive may be, as well."""
        case = self.case
        return (
            not case.has(subject, NONZERO)
            and is_one_sided(case.signs(subject))
            and self.decide(subject, NIL)
        )

    def log(self, argument: Poly) -> Poly:
        self.require(argument, POSITIVE, obstacles.BAD_LOG)
        result = atoms.log(self.case, argument)
        if self.checks and len(result) > 1 and argument.free:
            self.case.learn(result, self.signs_in_passing(argument - 1))
        return result

    def call(self, function: Function, argument: Poly) -> Poly:
        # A formula's call is guarded by its domain, but an atom moved to another point is not.
        if self.checks and function.domain:
            test = builtins.at(function, function.domain, argument.term)
            self.require(self(test.parts[0]), spelt(test.name), obstacles.WITHOUT_VALUE[Head.GAP])
        return self.case.learn(call(self.case, function, argument), ANY)

    def power(self, base_term: Term, exponent: Poly) -> Poly:
        value = exponent.number
        if value is None:
            return self.symbolic_power(self.argument(base_term), exponent)
        if value == -1 and base_term.head == Head.MUL:
            return self(terms.mul(*(terms.divide(terms.ONE, part) for part in base_term.parts)))
        if value == -1 and base_term.head == Head.POWER and base_term.parts[1] == terms.number(2):
            return self.power(base_term.parts[0], constant(-2))
        is_plain = value >= 0 and value.denominator == 1
        base = self(base_term) if is_plain else self.argument(base_term)
        if value.denominator > 1:
            self.require(base, NONNEGATIVE, obstacles.BAD_ROOT)
        if value < 0:
            self.require(base, NONZERO, obstacles.DIVISION_BY_ZERO)
        result = atoms.raise_to(self.case, base, value, may_split=self.checks)
        return self.case.learn(result, raised(self.case.plain_signs(base), value))

    def symbolic_power(self, base: Poly, exponent: Poly) -> Poly:
        case = self.case
        if self.checks:
            require_no_test(exponent)
        if self.decide(base, POSITIVE):
            return atoms.exp(case, exponent * atoms.log(case, base))
        if self.decide(base, NIL):
            self.require(exponent, NONNEGATIVE, obstacles.DIVISION_BY_ZERO)
            return ONE if self.decide(exponent, NIL) else ZERO
        if not case.is_whole(exponent):
            raise Stuck
        return atoms.alternating(exponent) * atoms.exp(case, exponent * atoms.log(case, -base))

    def subscript(self, subscript: Poly, first: Poly, last: Poly) -> Poly:
        if self.checks and not self.case.is_whole(subscript):
            raise Stuck if subscript.number is None else Undefined(obstacles.BAD_SUBSCRIPT)
        self.require(subscript - first, NONNEGATIVE, obstacles.BAD_SUBSCRIPT)
        self.require(subscript - last, NONPOSITIVE, obstacles.BAD_SUBSCRIPT)
        return subscript

    def slope(self, function: Term, nudged: Term, sides: list[Term]) -> Poly:
        self(function)
        try:
            right, left = self(sides[0]), self(sides[-1])
        except (Undefined, Stuck) as obstacle:
            if isinstance(obstacle, Undefined) and obstacle.reason == obstacles.NO_DERIVATIVE:
                raise
            # The rules fail here, yet the derivative may exist.
            if nudged.head == Head.NUDGED and not nudged.free:
                return self.slope_by_definition(function, *nudged.parts)
            raise obstacle if isinstance(obstacle, Stuck) else Stuck from None
        if not is_zero(right - left):
            self.require(right - left, NIL, obstacles.NO_DERIVATIVE)
        return right

    def slope_by_definition(self, function: Term, moved: Term, step: Term) -> Poly:
        quotient = terms.divide(terms.subtract(moved, function), step)
        try:
            return self(Term(Head.LIMIT, (quotient, step, terms.ZERO)))
        except Undefined:
            raise Undefined(obstacles.NO_DERIVATIVE) from None
