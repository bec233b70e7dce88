"""The last rewriting: exponents and differences become the primitives that compute them well."""

from __future__ import annotations

from collections.abc import Set
from itertools import permutations

from sympy import Add, Mul, S, sift

from . import heads
from .exponentials import MAX_PAIRED_TERMS, by_exponent, exp
from .heads import At, Exp, Expr, Log, Log1p, LogSumExp, Relu, Softmax, Softplus, Total
from .shares import is_distribution, log_complement, logits_in, multiple_of, same_range


class Stabiliser:
    def __init__(self, distributions: Set[Expr]) -> None:
        self.distributions = distributions
        self.done: dict[Expr, Expr] = {}

    def of(self, expression: Expr) -> Expr:
        if expression not in self.done:
            self.done[expression] = self.rewritten(expression)
        return self.done[expression]

    def rewritten(self, expression: Expr) -> Expr:
        if expression.is_Add:
            return self.of_sum(expression)
        if isinstance(expression, Log):
            [argument] = expression.args
            if argument.is_Add and S.One in argument.args:
                return Log1p(self.of(argument - 1))
        parts = [self.of(part) for part in expression.args]
        if isinstance(expression, Exp):
            return _exponential(*parts)
        if expression.is_Mul:
            return _product(parts)
        return expression.func(*parts) if parts else expression

    def of_sum(self, total: Expr) -> Expr:
        for rule in (self.with_shares, self.with_ramps, self.with_log_softmax, self.with_expm1):
            if (rewritten := rule(total)) is not None:
                return rewritten
        return Add(*map(self.of, total.args))

    def with_shares(self, total: Expr) -> Expr | None:
        """`a + b*p` is `a*(1 - p) + (a + b)*p`: so `p - y` is accurate at both labels."""
        groups = by_exponent(total)
        for u, v in permutations(groups, 2) if len(groups) <= MAX_PAIRED_TERMS else ():
            if (other := log_complement(v - u)) is not None:
                a, b = groups.pop(u), groups.pop(v)
                blend = self.blend(a, b, self.of(exp(v - u)), self.of(exp(other)))
                rest = Add(*(coefficient * exp(w) for w, coefficient in groups.items()))
                return self.of(exp(u)) * blend + self.of(rest)
        return None

    def blend(self, a: Expr, b: Expr, share: Expr, complement: Expr) -> Expr:
        if b.is_Number and isinstance(share, At) and isinstance(share.args[0], Softmax):
            _, own_index, subscript = share.args
            if same_range(subscript, own_index) and not share.args[0].has(subscript):
                return b * heads.Residual(share, self.of(-a / b), subscript)
        return _product([self.of(a), complement]) + _product([self.of(a + b), share])

    def with_expm1(self, total: Expr) -> Expr | None:
        groups = by_exponent(total)
        for exponent, coefficient in groups.items():
            if exponent != 0 and coefficient in Add.make_args(-groups.get(S.Zero, S.Zero)):
                rest = total - coefficient * exp(exponent) + coefficient
                return self.of(coefficient) * heads.Expm1(self.of(exponent)) + self.of(rest)
        return None

    def with_ramps(self, total: Expr) -> Expr | None:
        """Beside `ramp(d)`, a softplus or a ReLU, `d` is `ramp(d) - ramp(-d)`, and terms cancel."""
        for whole in _factors(total, Softplus | Relu):
            ramp, [logit] = whole.func, whole.args
            weight, rest = multiple_of(whole, total)
            slope, rest = multiple_of(logit, rest)
            if slope != 0:
                rising = self.of(weight + slope) * ramp(self.of(logit))
                return rising - self.of(slope) * ramp(-self.of(logit)) + self.of(rest)
        return None

    def with_log_softmax(self, total: Expr) -> Expr | None:
        """Each logit beside its logsumexp, or their mean under a distribution, takes a part."""
        for whole in _factors(total, LogSumExp):
            weight, others = multiple_of(whole, total)
            logits, index = whole.args
            log_shares = heads.LogSoftmax(self.of(logits), index)
            for subscript, logit in logits_in(others, whole):
                slope, rest = multiple_of(logit, others)
                if slope != 0:
                    entry = self.of(slope) * At(log_shares, index, self.of(subscript))
                    return entry + self.of(rest + (weight + slope) * whole)
            for mean in _factors(others, Total):
                summand, own = mean.args
                weights, rest = multiple_of(logits.xreplace({index: own}), summand)
                is_mean = rest == 0 and is_distribution(weights, own, self.distributions)
                if is_mean and same_range(own, index):
                    slope, rest = multiple_of(mean, others)
                    entries = log_shares if own == index else At(log_shares, index, own)
                    mean_log = self.of(slope) * Total(self.of(weights) * entries, own)
                    return mean_log + self.of(rest + (weight + slope) * whole)
        return None


def _factors(total: Expr, head: Expr) -> list[Expr]:
    factors = (factor for term in Add.make_args(total) for factor in Mul.make_args(term))
    return list(dict.fromkeys(factor for factor in factors if isinstance(factor, head)))


def _exponential(exponent: Expr) -> Expr:
    """A product of sigmoids and softmax entries where it is one, as those need no logarithm."""
    shares = [_share(*term.as_coeff_Mul()) for term in Add.make_args(exponent)]
    return Exp(exponent) if any(share is None for share in shares) else Mul(*shares)


def _share(times: Expr, logarithm: Expr) -> Expr | None:
    if not times.is_Integer:
        return None
    if isinstance(logarithm, Softplus) and times < 0:
        return heads.Expit(-logarithm.args[0]) ** -times
    if isinstance(logarithm, At) and times > 0:
        values, index, subscript = logarithm.args
        if isinstance(values, heads.LogSoftmax):
            return At(Softmax(*values.args), index, subscript) ** times
        if isinstance(values, heads.LogComplement):
            return At(heads.Complement(Softmax(*values.args), index), index, subscript) ** times
    return None


def _product(factors: list[Expr]) -> Expr:
    number, symbolic = Mul(*factors).as_coeff_Mul()
    logarithms, weights = sift(Mul.make_args(symbolic), _is_logarithm, binary=True)
    if logarithms and weights:
        return number * heads.Weighted(Mul(*weights), Mul(*logarithms))
    return number * symbolic


def _is_logarithm(factor: Expr) -> bool:
    """Whether it may be infinite, yet so weakly that any weight of 0 outweighs it."""
    if factor.is_Add or factor.is_Mul:
        varying = [part for part in factor.args if part.free_symbols]
        return bool(varying) and all(map(_is_logarithm, varying))
    if factor.is_Pow:
        return factor.exp.is_positive and _is_logarithm(factor.base)
    return isinstance(factor, Log | Log1p) and (factor == Log(0) or bool(factor.free_symbols))
