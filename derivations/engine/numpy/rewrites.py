"""The rules that make a formula with exponentials safe to compute in floats.

`add`, `multiply`, `power` and `log` keep exponentials in the exponent, where they cancel and cannot
overflow: a product has one `exp` at most, and a sum of them that divides or is logged becomes
`exp(logsumexp(...))`. A share of a whole, a sigmoid or a softmax entry, is then known by its log,
however it was written: `d - softplus(d)`, `-softplus(d)` or `u[j] - logsumexp(u)`. Last, the
`Stabiliser` turns exponents and differences into the primitives that compute them well.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Set
from functools import cache
from itertools import permutations

from sympy import Add, Integer, Mul, Pow, S, ordered, sift

from . import primitives
from .primitives import At, Exp, Expr, Index, Log, LogSumExp, Softmax, Softplus, Stack, Tanh, Total

# SymPy works out whole powers of numbers exactly, so it is given only those of modest size.
MAX_EXACT_BITS = 2048
MAX_PAIRED_TERMS = 12


def exp(exponent: Expr) -> Expr:
    return S.One if exponent == 0 else Exp(exponent)


def split(term: Expr) -> tuple[Expr, Expr]:
    """The `c` and `u` of `c*exp(u)`."""
    factors = Mul.make_args(term)
    exponents = [factor.args[0] for factor in factors if isinstance(factor, Exp)]
    others = (factor for factor in factors if not isinstance(factor, Exp))
    return (Mul(*others), Add(*exponents)) if exponents else (term, S.Zero)


def by_exponent(expression: Expr) -> dict[Expr, Expr]:
    """The coefficient of each exponential in a sum."""
    groups: dict[Expr, Expr] = defaultdict(lambda: S.Zero)
    for coefficient, exponent in map(split, Add.make_args(expression)):
        groups[exponent] += coefficient
    return dict(groups)


def log(argument: Expr) -> Expr:
    if S.One not in Add.make_args(argument):  # log1p is better for that
        argument = _as_tanh(argument)
    coefficient, exponent = split(multiply(*map(_as_exponential, Mul.make_args(argument))))
    if coefficient.is_Rational and 0 < coefficient < 1:
        return exponent - Log(1 / coefficient)
    return exponent if coefficient == 1 else exponent + Log(coefficient)


def power(base: Expr, exponent: Expr) -> Expr:
    if not (exponent.is_Integer and exponent > 0):
        base = multiply(*map(_as_exponential, Mul.make_args(base)))
    coefficient, inner = split(base)
    return multiply(_plain_power(coefficient, exponent), exp(inner * exponent))


def _plain_power(base: Expr, exponent: Expr) -> Expr:
    if base == 1 or exponent == 0:
        return S.One
    number = base.as_coeff_Mul()[0]
    bits = max(abs(number.p), number.q).bit_length()
    if exponent.is_Integer and bits * abs(exponent) <= MAX_EXACT_BITS:
        return primitives.UNDEFINED if base == 0 and exponent < 0 else base**exponent
    return primitives.Power(base, exponent)


def multiply(*factors: Expr) -> Expr:
    flat = [part for factor in factors for part in Mul.make_args(factor)]
    if any(isinstance(factor, Exp) for factor in flat):
        flat = [part for factor in flat for part in Mul.make_args(_beside_exponential(factor))]
    exponent, powers = S.Zero, defaultdict[Expr, Expr](lambda: S.Zero)
    for factor in flat:
        if isinstance(factor, Exp):
            exponent += factor.args[0]
        else:
            base, times = factor.args if factor.func in (Pow, primitives.Power) else (factor, 1)
            powers[base] += times
    plain = (base if times == 1 else _plain_power(base, times) for base, times in powers.items())
    return Mul(*plain, exp(exponent))


def _beside_exponential(factor: Expr) -> Expr:
    """The factor with its size in an exponent, where that of its neighbour may cancel it."""
    base, times = factor.as_base_exp()
    exponents = list(by_exponent(base))
    if not base.has(Exp) or (any(map(_is_normalised, exponents)) and Add(*exponents) != 0):
        return factor
    coefficient, exponent = split(_as_exponential(_as_tanh(base)))
    return coefficient**times * exp(exponent * times)


def _is_normalised(exponent: Expr) -> bool:
    return exponent.has(Softplus, LogSumExp)


def _as_tanh(expression: Expr) -> Expr:
    """exp(u) - exp(v) is (exp(u) + exp(v)) * tanh((u - v)/2)."""
    groups = by_exponent(expression)
    if len(groups) != 2 or Add(*groups.values()) != 0:
        return expression
    u, v = groups
    if (u - v).could_extract_minus_sign():
        u, v = v, u
    return groups[u] * exp(v + softplus(u - v)) * Tanh((u - v) / 2)


def _as_exponential(expression: Expr) -> Expr:
    """A sum of exponentials as one exponential, times the mean of their weights."""
    if isinstance(expression, Total):
        return _total_as_exponential(*expression.args)
    totals = {total: _as_exponential(total) for total in _factors(expression, Total)}
    groups = by_exponent(expression.xreplace(totals))
    if len(groups) < 2:
        return expression
    if all(weight.is_Rational and weight > 0 for weight in groups.values()):
        unit = min(groups.values())
        logits = [u if weight == unit else u + Log(weight / unit) for u, weight in groups.items()]
        return unit * exp(_logsumexp(logits))
    if S.Zero in groups or any(map(_is_normalised, groups)):
        return expression
    whole = _logsumexp(list(groups))
    return exp(whole) * Add(*(weight * exp(u - whole) for u, weight in groups.items()))


def _logsumexp(logits: list[Expr]) -> Expr:
    if len(logits) == 2:
        return logits[0] + softplus(logits[1] - logits[0])
    index = Index(0, 1, len(logits))
    return LogSumExp(Stack(index, *ordered(logits)), index)


def _total_as_exponential(summand: Expr, index: Expr) -> Expr:
    weight, logit = split(summand)
    whole = LogSumExp(logit, index)
    if weight == 1:
        return exp(whole)
    if not logit.has(index) or _is_normalised(logit):
        return Total(summand, index)
    slot, *limits = index.args
    outer = Index(slot + 1, *limits)
    weight, logit = (part.xreplace({index: outer}) for part in (weight, logit))
    return exp(whole) * Total(weight * exp(logit - whole), outer)


def add(*terms: Expr) -> Expr:
    total = Add(*terms)
    if not total.is_Add or len(total.args) > MAX_PAIRED_TERMS:
        return total
    if total.has(Exp, Tanh):
        for first, second in permutations(total.args, 2):
            if (merged := _merged(first, second)) is not None:
                return add(total - first - second, merged)
    return _factored(total)


def _merged(first: Expr, second: Expr) -> Expr | None:
    """Two terms as one, if they are a multiple of `1 - share`, `1 ± tanh` or `1 - tanh^2`."""
    (a, u), (b, v) = split(first), split(second)
    if a + b == 0 and (rest := log_complement(v - u)) is not None:
        return multiply(a, exp(u + rest))
    for tanh in b.atoms(Tanh) if u == v else ():
        logit = 2 * tanh.args[0]
        if b in (a * tanh, -a * tanh):
            return multiply(2 * a, exp(u - softplus(-logit if b == a * tanh else logit)))
        if b == -a * tanh**2:
            return multiply(4 * a, exp(u - softplus(logit) - softplus(-logit)))
    return None


def _factored(total: Expr) -> Expr:
    """`a*exp(u) + b*exp(u)*share`, as the quotient rule leaves it, with `exp(u)` taken out."""
    groups = by_exponent(total)
    if len(groups) == 1:
        [(u, coefficient)] = groups.items()
        return coefficient * exp(u)
    for u, v in permutations(groups, 2) if len(groups) == 2 else ():
        if u != 0 and log_complement(v - u) is not None:
            return exp(u) * (groups[u] + groups[v] * exp(v - u))
    return total


def softplus(argument: Expr) -> Expr:
    """log(1 + exp(argument)), spelt so that opposite arguments have their softplus in common."""
    if argument.could_extract_minus_sign():
        return Softplus(-argument) + argument
    return Softplus(argument)


def log_complement(exponent: Expr) -> Expr | None:
    """log(1 - exp(exponent)), if that exponential is a share."""
    for term in Add.make_args(exponent):
        whole = -term
        if isinstance(whole, Softplus):
            [logit] = whole.args
            if exponent + whole in (S.Zero, logit):
                return logit - exponent - 2 * whole
        if isinstance(whole, LogSumExp):
            for subscript, logit in logits_in(exponent + whole, whole):
                if exponent + whole == logit:
                    return At(primitives.LogComplement(*whole.args), whole.args[1], subscript)
    return None


def is_distribution(weights: Expr, index: Expr, declared: Set[Expr]) -> bool:
    """Whether the weights sum to 1: the entries of a softmax, or of a vector declared so."""
    is_share = isinstance(weights, Exp)
    entry = log_complement(weights.args[0]) if is_share else weights
    if not isinstance(entry, At) or not (is_share or entry.args[0] in declared):
        return False
    vector, own_index, subscript = entry.args
    return subscript == index and same_range(own_index, index) and not vector.has(index)


def logits_in(expression: Expr, whole: Expr) -> Iterator[tuple[Expr, Expr]]:
    """The subscripts and entries of a logsumexp's logits that the expression may hold."""
    logits, index = whole.args
    if isinstance(logits, Stack):
        yield from ((Integer(n), logit) for n, logit in enumerate(logits.args[1:], 1))
        return
    for subscript in dict.fromkeys(_subscripts(expression, index)):
        yield subscript, logits.xreplace({index: subscript})


def same_range(one: Expr, other: Expr) -> bool:
    return isinstance(one, Index) and one.args[1:] == other.args[1:]


def _subscripts(expression: Expr, index: Expr) -> Iterator[Expr]:
    """Those that must lie in the range of the index."""
    if isinstance(expression, At) and same_range(expression.args[1], index):
        yield expression.args[2]
    if not isinstance(expression, LogSumExp):
        for argument in expression.args:
            yield from _subscripts(argument, index)


def multiple_of(part: Expr, expression: Expr) -> tuple[Expr, Expr]:
    """The `k` and `rest` for which the expression is `k*part + rest`."""
    terms = Add.make_args(expression)
    ratios = {term: _ratio(term, part) for term in terms}
    multiple = Add(*(ratio for ratio in ratios.values() if ratio is not None))
    rest = Add(*(term for term, ratio in ratios.items() if ratio is None))
    if part.is_Add:  # SymPy spreads a number over a sum, so look for its terms one by one too
        present = rest.as_coefficients_dict()
        spread = [present.get(key, S.Zero) / n for key, n in part.as_coefficients_dict().items()]
        if all(each > 0 for each in spread) or all(each < 0 for each in spread):
            shared = min(spread, key=abs)
            return multiple + shared, rest - shared * part
    return multiple, rest


def _ratio(term: Expr, part: Expr) -> Expr | None:
    factors = set(Mul.make_args(term))
    for sign in (1, -1):
        number, symbolic = (sign * part).as_coeff_Mul()
        if number and factors.issuperset(Mul.make_args(symbolic)):
            return sign * Mul(*factors.difference(Mul.make_args(symbolic))) / number
    return None


class Stabiliser:
    """With `blends` off, `p - y` stays a difference, which is quicker and loses tiny results."""

    def __init__(self, distributions: Set[Expr], *, blends: bool = True) -> None:
        self.distributions = distributions
        self.rules = [self.with_shares] if blends else []
        self.rules += [self.with_ramps, self.with_log_softmax, self.with_expm1]
        self.of = cache(self.rewritten)

    def rewritten(self, expression: Expr) -> Expr:
        if expression.is_Add:
            return self.of_sum(expression)
        if isinstance(expression, Log):
            [argument] = expression.args
            if argument.is_Add and S.One in argument.args:
                return primitives.Log1p(self.of(argument - 1))
        parts = [self.of(part) for part in expression.args]
        if isinstance(expression, Exp):
            return _exponential(*parts)
        if expression.is_Mul:
            return _product(parts)
        return expression.func(*parts) if parts else expression

    def of_sum(self, total: Expr) -> Expr:
        for rule in self.rules:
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
                return b * primitives.Residual(share, self.of(-a / b), subscript)
        return _product([self.of(a), complement]) + _product([self.of(a + b), share])

    def with_expm1(self, total: Expr) -> Expr | None:
        groups = by_exponent(total)
        for exponent, coefficient in groups.items():
            if exponent != 0 and coefficient in Add.make_args(-groups.get(S.Zero, S.Zero)):
                rest = total - coefficient * exp(exponent) + coefficient
                return self.of(coefficient) * primitives.Expm1(self.of(exponent)) + self.of(rest)
        return None

    def with_ramps(self, total: Expr) -> Expr | None:
        """Beside `ramp(d)`, a softplus or a ReLU, `d` is `ramp(d) - ramp(-d)`, and terms cancel."""
        for whole in _factors(total, Softplus | primitives.Relu):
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
            log_shares = primitives.LogSoftmax(self.of(logits), index)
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
        return primitives.Expit(-logarithm.args[0]) ** -times
    if isinstance(logarithm, At) and times > 0:
        values, index, subscript = logarithm.args
        if isinstance(values, primitives.LogSoftmax):
            return At(Softmax(*values.args), index, subscript) ** times
        if isinstance(values, primitives.LogComplement):
            return (
                At(primitives.Complement(Softmax(*values.args), index), index, subscript) ** times
            )
    return None


def _product(factors: list[Expr]) -> Expr:
    number, symbolic = Mul(*factors).as_coeff_Mul()
    logarithms, weights = sift(Mul.make_args(symbolic), _is_logarithm, binary=True)
    if logarithms and weights:
        return number * primitives.Weighted(Mul(*weights), Mul(*logarithms))
    return number * symbolic


def _is_logarithm(factor: Expr) -> bool:
    """Whether it may be infinite, yet so weakly that any weight of 0 outweighs it."""
    if factor.is_Add or factor.is_Mul:
        varying = [part for part in factor.args if part.free_symbols]
        return bool(varying) and all(map(_is_logarithm, varying))
    if factor.is_Pow:
        return factor.exp.is_positive and _is_logarithm(factor.base)
    return isinstance(factor, Log | primitives.Log1p) and (
        factor == Log(0) or bool(factor.free_symbols)
    )
