"""Finding sigmoids and softmax entries, the shares of a whole, by their logarithms.

Once a sum of exponentials is one exponential, the log of a sigmoid is `d - softplus(d)` or
`-softplus(d)`, and that of a softmax entry is `u[j] - logsumexp(u)`, however they were written.
"""

from __future__ import annotations

from collections.abc import Iterator, Set

from sympy import Add, Integer, Mul, S

from .heads import At, Exp, Expr, Index, LogComplement, LogSumExp, Softplus, Stack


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
                    return At(LogComplement(*whole.args), whole.args[1], subscript)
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
