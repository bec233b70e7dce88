"""An expression arranged for large arrays: sums of products become `matmul` and `solve`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import permutations, product

from sympy import Add, Function, Mul, S, ordered, sift

from .primitives import At, Expit, Expr, Index, Inverse, Tanh, Total, axes_of
from .rewrites import same_range

Matmul, Solve, Moved = Function("matmul"), Function("solve"), Function("moved")

MAX_MULTIPLIED_OUT = 64  # terms


def by_products(expression: Expr) -> Expr:
    return _Arranger().of(_in_best_order(expression.replace(lambda e: e.is_Mul, _by_tanh)))


def _by_tanh(term: Expr) -> Expr:
    """`expit(2*u)*expit(-2*u)` as it was written, so that the tanh is computed once."""
    sigmoids = (factor for factor in term.args if isinstance(factor, Expit))
    for rising in (each for each in sigmoids if not each.args[0].could_extract_minus_sign()):
        if (falling := Expit(-rising.args[0])) in term.args:
            return term / rising / falling * (1 - Tanh(rising.args[0] / 2) ** 2) / 4
    return term


# The order of the sums


def _in_best_order(expression: Expr) -> Expr:
    if isinstance(expression, Total):
        return _summed(*expression.args)
    if not expression.has(Total):
        return expression
    return expression.func(*map(_in_best_order, expression.args))


def _summed(body: Expr, index: Expr) -> Expr:
    if (gathered := _gathered(body, index)).is_Add and len(axes_of(body)) > 2:
        return Add(*(_of_product(term, index) for term in gathered.args))
    return _of_product(body if gathered.is_Add else gathered, index)


def _gathered(body: Expr, index: Expr) -> Expr:
    """`a[i]*X[i, j] + b[i]*X[i, j]` as `(a[i] + b[i])*X[i, j]`, at any depth."""
    if axes_of(body) <= {index}:
        return body
    weights: dict[Expr, Expr] = defaultdict(lambda: S.Zero)
    for term in Add.make_args(body):
        factors = [_addends(factor, index) for factor in Mul.make_args(term)]
        if Mul(*map(len, factors)) > MAX_MULTIPLIED_OUT:
            return body
        for picked in product(*factors):
            parts = [part for factor in picked for part in Mul.make_args(factor)]
            plain, others = sift(parts, lambda part: axes_of(part) <= {index}, binary=True)
            weights[Mul(*others)] += Mul(*plain)
    return Add(*(weight * others for others, weight in weights.items()))


def _addends(factor: Expr, index: Expr) -> Sequence[Expr]:
    """A sum is multiplied out only if it would be more than a matrix."""
    if not factor.is_Add:
        return [factor]
    gathered = _gathered(factor, index)
    if gathered.is_Add and len(axes_of(factor)) <= 2:
        return [factor]
    return Add.make_args(gathered)


def _of_product(body: Expr, index: Expr) -> Expr:
    factors, constant = sift(Mul.make_args(body), lambda f: index in axes_of(f), binary=True)
    options = (_reordered(factor, Mul(*others), index) for factor, others in _each_of(factors))
    total = next((each for each in options if each is not None), None)
    if total is None:
        total = Total(_in_best_order(Mul(*factors)), index)
    return _in_best_order(Mul(*constant)) * total


def _each_of(factors: Sequence[Expr]) -> Iterator[tuple[Expr, list[Expr]]]:
    return ((factor, [*factors[:n], *factors[n + 1 :]]) for n, factor in enumerate(factors))


def _reordered(factor: Expr, others: Expr, index: Expr) -> Expr | None:
    """`(A @ B) @ x` as `A @ (B @ x)`, if the inner product then has fewer axes."""
    if not isinstance(factor, Total):
        return None
    body, own = factor.args
    moved, kept = sift(Mul.make_args(body), lambda f: index in axes_of(f), binary=True)
    inner = Total(Mul(*moved, others), index)
    is_slot_free = all(axis.args[0] != own.args[0] for axis in axes_of(others))
    if is_slot_free and len(axes_of(inner)) < len(axes_of(factor)):
        return _summed(Mul(*kept, inner), own)
    return None


# The operations


class _Arranger:
    """What differs from something done before only in its slots is moved, not done again."""

    def __init__(self) -> None:
        self.done: dict[Expr, tuple[Expr, list[Expr]]] = {}

    def of(self, expression: Expr) -> Expr:
        if not expression.has(Total) or len(axes_of(expression)) > 2:
            return self.arranged(expression)
        for axes in permutations(ordered(axes_of(expression))):
            slots = [axis.args[0] for axis in axes]
            neutral = {axis: Index(-n, *axis.args[1:]) for n, axis in enumerate(axes, 1)}
            if (key := expression.xreplace(neutral)) in self.done:
                values, old = self.done[key]
                return values if old == slots else Moved(values, *old, *slots)
        self.done[key] = self.arranged(expression), slots
        return self.done[key][0]

    def arranged(self, expression: Expr) -> Expr:
        if isinstance(expression, Total):
            return self.total(*expression.args)
        if isinstance(expression, At) and _is_a_move(*expression.args):
            values, old, new = expression.args
            return Moved(self.of(values), old.args[0], new.args[0])
        return expression.func(*map(self.of, expression.args)) if expression.args else expression

    def total(self, body: Expr, index: Expr) -> Expr:
        factors = sorted(Mul.make_args(body), key=lambda factor: -len(axes_of(factor)))
        for factor, others in _each_of(factors):
            if system := _inverse_along(factor, index):
                *square, subscript = map(self.of, system)
                return At(Solve(*square, self.of(Mul(*others)), index), index, subscript)
        widest, others = sift(factors, lambda f: axes_of(f) == axes_of(factors[0]), binary=True)
        if not others:
            return Total(self.of(body), index)
        return Matmul(self.of(Mul(*widest)), self.of(Mul(*others)), index)


def _is_a_move(values: Expr, index: Expr, subscript: Expr) -> bool:
    taken = {axis.args[0] for axis in axes_of(values)}
    return same_range(subscript, index) and subscript.args[0] not in taken


def _inverse_along(factor: Expr, index: Expr) -> list[Expr] | None:
    """For `inv(A)[i, k]`, or `inv(A.T)[k, i]`, along k: A, its rows, its columns, and i."""
    if not (isinstance(factor, At) and isinstance(factor.args[0], At)):
        return None
    (inverse, _, column), row = factor.args[0].args, factor.args[2]
    if not isinstance(inverse, Inverse) or index in axes_of(inverse):
        return None
    matrix, *sides = inverse.args
    for summed, free, own in ((column, row, sides), (row, column, sides[::-1])):
        if summed == index and index not in axes_of(free) and same_range(index, own[0]):
            return [matrix, *own, free]
    return None
