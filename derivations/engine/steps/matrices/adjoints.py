"""Reverse mode: how a gradient passes from a formula back to its parts.

The rules give the change of a formula as a linear function of the changes of its parts. The
gradient goes through that function's transpose.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from ...syntax.operators import free_names, name_of
from ...syntax.tree import Binary, Call, Index, Name, Node, Statement, Transpose, Tuple, number
from ..algebra import Product, collected, product_of, terms, total
from ..context import Context, shape
from ..rules import Differential, first_rule
from ..trees import (
    ONE,
    ZERO,
    call,
    is_arithmetic,
    is_call,
    is_matrix_product,
    is_sum,
    minus,
    plus,
    times,
)
from .arrangement import arranged
from .arrays import (
    filled,
    fitted,
    is_column,
    is_matrix,
    matmul,
    multiplied,
    sizes,
    unit,
)

_PATH = Name("'t")  # along which the variable moves; no author can write this name

# For a part of a formula and the gradient by that part: the gradient by the variable, if the
# working is to go no further in this line.
Stop = Callable[[Node, Node], Node | None]


def _never(part: Node, by_part: Node) -> None:
    return None


@dataclass(frozen=True)
class Change(Differential):
    """A small change of the variable, which may be an array. It notes the rules that it uses."""

    reasons: list[str] = field(default_factory=list, compare=False)
    in_matrices = True

    def __call__(self, f: Node) -> Node:
        if isinstance(f, Transpose):
            return Transpose(self(f.operand))
        term = self.only_varying_term(f)
        if term and any(is_matrix_product(factor.base) for factor in product_of(term).factors):
            return self.pending(f)  # `X @ w - y` reads as one thing
        return fitted(super().__call__(f), f, self.context)

    def pending(self, f: Node) -> Node:
        return call("Derivative", f, _PATH)

    def of_linear(self, f: Node) -> Node | None:
        if f == self.variable:
            return self.pending(f)
        return None if self.varies(f) else ZERO

    def opened(self, f: Node) -> Node:
        """The change of a formula, from the changes of its parts."""
        f = self.context.apart(arranged(f, self.context))
        rule, (change, reason) = first_rule(f, self)
        if rule.in_passing:
            return with_changes(change, self.opened)
        self.reasons.append(reason)
        if isinstance(f, Name) and shape(f, self.context) and not self.asked:
            body = _changing(change)
            return self.opened(body) if body and body != f else change
        return fitted(change, f, self.context)

    def gradient(self, f: Node, by_f: Node, stop: Stop = _never) -> Node:
        """The gradient by the variable of something whose gradient by `f` is `by_f`."""
        return replace(self, asked=False).through(self.opened(f), by_f, stop)

    def through(self, change: Node, by_change: Node, stop: Stop) -> Node:
        context, found = self.context, []
        waiting: dict[Node, list[Product]] = {}

        def pass_on(change: Node, by_change: Node) -> None:
            for part, share in self._passed(change, by_change, stop):
                waiting.setdefault(part, []).append(product_of(arranged(share, context)))

        def has_all_shares(part: Node) -> bool:
            return not any(part in context.parts(other) for other in waiting if other != part)

        pass_on(change, by_change)
        while waiting:
            part = next(filter(has_all_shares, waiting), next(iter(waiting)))
            by_part = fitted(total(collected(waiting.pop(part))), part, context)
            if result := by_part if part == self.variable else stop(part, by_part):
                found.append(result)
            else:
                pass_on(self.opened(part), by_part)
        return fitted(plus(*found), self.variable, context)

    def _passed(self, change: Node, by: Node, stop: Stop) -> Iterator[tuple[Node, Node]]:
        """Each part whose change occurs in a linear formula, with its share of the gradient."""
        context = self.context
        if not _is_change(change):
            return
        if shape(by, context) and not shape(change, context):
            by = call("Sum", by)
        if part := _changing(change):
            yield part, by
        elif is_call(change, "Sum", "Integral") and len(parts := list(change.children())) == 2:
            assert isinstance(change, Call)
            inside = replace(self, context=context.inside(change))
            gradient = inside.through(parts[0], by, stop)
            yield self.variable, replace(change, arguments=(gradient, parts[1]))
        elif is_call(change, "Piecewise"):
            yield self.variable, self._piece_by_piece(change, by)
        else:
            for operand, by_operand in _transposed(change, by, context):
                yield from self._passed(operand, by_operand, stop)

    def _piece_by_piece(self, cases: Node, by: Node) -> Node:
        """A piece may have no derivative outside its case, so none is left for the next line."""
        earlier: list[Node] = []
        pieces = []
        for value, condition in (case.children() for case in cases.children()):
            here = [call("indicator", condition)] if isinstance(condition, Statement) else []
            if _is_change(value):
                pieces.append(self.through(value, times(*earlier, *here, by), _never))
            earlier += [minus(ONE, indicator) for indicator in here]
        return plus(*pieces)


def _transposed(change: Node, by: Node, context: Context) -> list[tuple[Node, Node]]:
    """The operands of a linear operation, each with the gradient by it."""
    match change:
        case _ if is_sum(change):
            return [(term.tree(), by) for term in terms(change)]
        case Binary("@", left, right) if _is_change(left):
            return [(left, multiplied(by, Transpose(right), context))]
        case Binary("@", left, right):
            return [(right, multiplied(Transpose(left), by, context))]
        case Transpose(operand):
            return [(operand, Transpose(by))]
        case Tuple(items):
            return [(item, Index(by, (number(n),))) for n, item in enumerate(items, 1)]
        case Index(base, (_,)) if is_matrix(base, context):
            return [(base, matmul(unit(change, context), Transpose(by)))]
        case Index(base):
            column = times(by, unit(change, context))
            return [(base, column if sizes(base, context)[0] else Transpose(column))]
        case Call("Sum", (u,)):
            return [(u, times(by, filled("ones", u, context)))]
        case Call("trace", (u,)):
            return [(u, times(by, call("eye", sizes(u, context)[0] or ONE)))]
        case Call("diag", (u,)):
            return [(u, call("diag", by))]
    product = product_of(change)
    [position] = (n for n, factor in enumerate(product.factors) if _is_change(factor.base))
    operand, weight = product.factors[position].base, product.spliced(position, Product()).tree()
    assert operand != change, "a rule gave a change that is not linear"
    if is_column(weight, context) and not shape(operand, context):
        return [(operand, matmul(Transpose(weight), by))]
    return [(operand, times(weight, by))]


def _changing(node: Node) -> Node | None:
    """The `u` of `d(u)`."""
    match node:
        case Call("Derivative", (part, path)) if path == _PATH:
            return part
    return None


def _is_change(node: Node) -> bool:
    return name_of(_PATH) in free_names(node)


def is_in_numbers(change: Node, context: Context) -> bool:
    """Whether it is arithmetic on the changes of numbers."""
    if not _is_change(change):
        return True
    if shape(change, context) or not (is_arithmetic(change) or _changing(change)):
        return False
    return bool(_changing(change)) or all(
        is_in_numbers(each, context) for each in change.children()
    )


def with_changes(change: Node, value_of: Callable[[Node], Node]) -> Node:
    """With `value_of(u)` for each `d(u)`."""
    if part := _changing(change):
        return value_of(part)
    return change.map(lambda part: with_changes(part, value_of)) if _is_change(change) else change
