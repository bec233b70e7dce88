"""One line's progress on a gradient, a Jacobian, or the derivative of an array by a number."""

from __future__ import annotations

from dataclasses import replace
from itertools import count

from ...functions import Action
from ...semantics.given import Given
from ...syntax.errors import FormulaError
from ...syntax.operators import free_names, name_of, substitute
from ...syntax.source import to_text
from ...syntax.tree import Call, Index, Name, Negation, Node, Number, Transpose, Tuple
from ..context import (
    ANY_INDEX,
    Context,
    declaring,
    entry,
    positions,
    shape,
)
from ..rules import LinearRule, SumRule
from ..style import Line, inline, joined, length
from ..trees import ONE, ZERO, call, is_call, is_matrix_product, plus, replaced, times
from .adjoints import Change, is_in_numbers, with_changes
from .arrangement import arranged
from .arrays import fitted, is_column, is_entrywise, is_matrix, matmul, sizes, unit
from .rules import LINEARITY, softmax_behind
from .stacking import stacked

MOST_ENTRIES_WRITTEN_OUT = 4
_NEEDED = {"eye", "ones", "zeros", "diag", "trace"}
# These go without saying beside any other rule.
_ROUTINE = (SumRule.name, LinearRule.name, LINEARITY)


def context_of(question: Node, given: Given) -> Context:
    """The working is in matrix notation if numbers and subscripts are not enough."""
    context = Context.of(question, given)
    in_matrices = shape(question, context) or _has_matrix_notation(context.question, context)
    if in_matrices and (own := sorted(_NEEDED & given.definitions.keys())):
        raise FormulaError(
            f"A working in matrix notation needs the built-in `{own[0]}`. "
            f"Give your own `{own[0]}` another name."
        )
    return replace(context, in_matrices=bool(in_matrices))


def _has_matrix_notation(node: Node, context: Context, held: frozenset[str] = frozenset()) -> bool:
    return any(
        isinstance(part, Transpose)
        or is_matrix_product(part)
        or context.built_in(part, Action.ON_ARRAYS)
        or (is_call(part, "Sum", "Product", "Max", "Min") and len(list(part.children())) == 1)
        or (context.is_derivative(part) and any(shape(each, context) for each in part.children()))
        for part in context.parts(node, held)
    )


def advanced(node: Node, context: Context) -> Line | None:
    """An innermost derivative in terms of simpler ones, if it needs matrix notation."""
    match node:
        case Call("hessian", (f, variable)) if context.is_derivative(node):
            gradient = call("Derivative", f, variable)
            return Line(call("jacobian", gradient, variable), "the Jacobian of the gradient")
        case Call("Subs", (Call("Derivative", (f, name)), Name() as same, value)) if name == same:
            inside = context.inside(node)
            if inside != context and not context.has_derivative(f):
                formula, reason = _by_a_part(f, Change(name, inside))
                return Line(substitute(formula, {same.name: value}), reason)
        case Call(_, (f, variable)) if context.is_derivative(node):
            held = frozenset([name_of(variable)])
            if not context.has_derivative(f) and _has_matrix_notation(node, context, held):
                return _derivative(node, context)
    return None


def _derivative(derivative: Node, context: Context) -> Line:
    f, variable = derivative.children()
    d = Change(Name(name_of(variable)), context, asked=derivative == context.question)
    is_number, by_number = not shape(f, context), not shape(variable, context)
    if not d.varies(f):
        return Line(fitted(ZERO, derivative, context), f"constant in {inline(variable)}")
    if is_number and not by_number and is_call(derivative, "jacobian"):
        return Line(Transpose(_by(f, d)), "the gradient, as a row")
    if isinstance(variable, Index) and (is_number or not by_number):
        return Line(Index(_by(f, d), variable.indices), "a part of the gradient")
    if line := _written_out(f, d) if not by_number else None:
        return line
    if line := (_through_names(f, d) or _through_a_part(f, d)) if is_number else None:
        return line
    if by_number:
        result, linear = _forwards(f, variable, d), LinearRule.name
    elif is_number:
        result, linear = _gradient(f, d), "gradient of a linear function"
    else:
        column = f if is_column(f, context) else Transpose(f)
        result, linear = _jacobian(column, d), "Jacobian of a linear function"
    routine = d.reasons[0] if context.has_derivative(result) else linear
    return Line(result, joined(_notable(d.reasons)) or routine)


def _by_a_part(f: Node, d: Change) -> Line:
    """The gradient by a part that has been given a name for the moment."""
    if line := _through_a_part(f, d, is_forced=True):
        return line
    result = d.gradient(f, ONE)
    return Line(result, joined(_notable(d.reasons)))


def _notable(reasons: list[str]) -> list[str]:
    return [reason for reason in reasons if reason not in _ROUTINE]


def _by(f: Node, d: Change) -> Node:
    """The derivative that is left for the next line."""
    is_jacobian = shape(f, d.context) and shape(d.variable, d.context)
    return call("jacobian" if is_jacobian else "Derivative", f, d.variable)


def _gradient(f: Node, d: Change) -> Node:
    """A line ends at a number, or at a vector to which the chain rule has just been applied."""

    def stop(part: Node, by_part: Node) -> Node | None:
        if not shape(part, d.context):
            return times(by_part, _by(part, d))
        are_vectors = is_column(part, d.context) and is_column(d.variable, d.context)
        if are_vectors and d.varies(by_part) and not _is_diagonal(part, d):
            return matmul(Transpose(_by(part, d)), by_part)
        return None

    change = d.opened(f)
    if is_in_numbers(change, d.context):
        return with_changes(change, lambda part: _by(part, d))
    return replace(d, asked=False).through(change, ONE, stop)


def _is_diagonal(f: Node, d: Change) -> bool:
    """Whether each entry depends on that entry of the variable alone."""
    if f == d.variable or not d.varies(f):
        return True
    return is_entrywise(f, d.context) and all(_is_diagonal(part, d) for part in f.children())


def _forwards(f: Node, variable: Node, d: Change) -> Node:
    def slope(part: Node) -> Node:
        if part != d.variable:
            return call("Derivative", part, variable)
        return unit(variable, d.context) if isinstance(variable, Index) else ONE

    return with_changes(d.opened(f), slope)


def _jacobian(f: Node, d: Change) -> Node:
    """Its columns are the changes of `f` as each entry of the variable moves."""
    context, inner = d.context, replace(d, asked=False)
    [span] = shape(d.variable, context)
    assert span

    def column(part: Node) -> Node:
        if part == d.variable:
            return Index(call("eye", span.last), (ANY_INDEX,))
        if is_column(part, context):
            return Index(Transpose(_by(part, d)), (ANY_INDEX,))
        if not shape(part, context):
            return Index(_by(part, d), (ANY_INDEX,))
        return with_changes(inner.opened(part), column)

    columns = stacked(with_changes(d.opened(f), column), ANY_INDEX.name, span, context)
    if columns is None:
        raise FormulaError(
            f"The Jacobian of `{to_text(f)}` has no form in matrix notation here. "
            f"Differentiate one entry by `{to_text(d.variable)}[j]`."
        )
    return Transpose(columns)


def _written_out(f: Node, d: Change) -> Line | None:
    """A function of `x[1]` and `x[2]` is differentiated by each of them."""
    context, variable = d.context, d.variable
    is_in_entries = any(
        isinstance(part, Index) and part.base == variable and isinstance(part.indices[0], Number)
        for part in context.parts(f)
    )
    ranges = [
        positions(span) if span else [] for span in shape(f, context) + shape(variable, context)
    ]
    if not is_in_entries or not all(0 < len(few) <= MOST_ENTRIES_WRITTEN_OUT for few in ranges):
        return None
    rank = len(shape(f, context))

    def listed(*place: Node) -> Node:
        if len(place) < len(ranges):
            return Tuple(tuple(listed(*place, each) for each in ranges[len(place)]))
        return call("Derivative", entry(f, context, *place[:rank]), Index(variable, place[rank:]))

    return Line(listed(), "entry by entry")


def _through_names(f: Node, d: Change) -> Line | None:
    """Backpropagation: each quantity that is defined from the variable passes a gradient to it."""
    context, variable = d.context, name_of(d.variable)
    quantities = frozenset(
        name
        for name, line in context.given.definitions.items()
        if not isinstance(line.target, Call)
    )

    def uses_variable(node: Node) -> bool:
        return variable in context.reach(node, quantities - {name_of(node)} | {variable})

    on_the_way = context.reach(f, frozenset([variable])) - {variable, name_of(f)}
    users = [Name(name) for name in context.given.definitions if name in on_the_way & quantities]
    users = [user for user in users if uses_variable(user)]
    if not users or uses_variable(f):
        return None
    if any(is_matrix(user, context) and softmax_behind(user, context) for user in users):
        return None  # the gradient by it would be written twice
    are_vectors = all(is_column(each, context) for each in (*users, d.variable))
    are_numbers = not any(shape(user, context) for user in users)
    if (are_vectors and not name_of(f)) or (are_numbers and len(users) > 1):
        return None

    def share(user: Name) -> Node:
        by_user = call("Derivative", f, user)
        if are_numbers:
            return times(by_user, _by(user, d))
        if are_vectors and d.asked and len(users) == 1:
            return matmul(Transpose(_by(user, d)), by_user)
        return replace(d, held=quantities - {user.name}, asked=False).gradient(user, by_user)

    result = plus(*map(share, users))
    rules = (each for each in _notable(d.reasons) if not each.startswith("definition"))
    return Line(result, joined([f"chain rule through {', '.join(map(inline, users))}", *rules]))


def _through_a_part(f: Node, d: Change, is_forced: bool = False) -> Line | None:
    """The same through a part that has no name. By a matrix, it has no Jacobian to write."""
    context = d.context
    if not is_forced and not is_matrix(d.variable, context):
        return None
    f = arranged(f, context)
    gates = [part for part in dict.fromkeys(f.walk()) if _is_gate(part, f, d)]
    if not gates:
        return None
    linear = [gate for gate in gates if _is_linear(gate, d)]
    gate = max(linear, key=length) if linear else min(gates, key=length)
    name = _new_name(gate, f, context)
    outer = replaced(f, gate, name)
    if _is_linear(outer, Change(name, declaring(name, gate, context))):
        return None
    by_gate = call("Subs", call("Derivative", outer, name), name, gate)
    inner = Change(d.variable, context)
    result = inner.gradient(gate, by_gate)
    if list(result.walk()).count(by_gate) > 1:
        return None
    return Line(result, joined([f"chain rule through {inline(name)}", *_notable(inner.reasons)]))


def _is_gate(part: Node, f: Node, d: Change) -> bool:
    """Whether it is an array on every path from the variable to `f`, and worth a line."""
    is_shift = d.only_varying_term(part) in (d.variable, Negation(d.variable))
    if is_shift or part in (d.variable, Transpose(d.variable)) or not sizes(part, d.context)[0]:
        return False
    is_free = free_names(part) <= free_names(f)
    return is_free and d.varies(part) and not d.varies(replaced(f, part, ZERO))


def _is_linear(f: Node, d: Change) -> bool:
    return not d.varies(Change(d.variable, d.context).gradient(f, fitted(ONE, f, d.context)))


def _new_name(value: Node, f: Node, context: Context) -> Name:
    trees = (f, context.question, *context.given.lines)
    taken = {name_of(part) for tree in trees for part in tree.walk()}
    letters = "ZUVM" if is_matrix(value, context) else "zuvs"
    names = (f"{letter}{n or ''}" for n in count() for letter in letters)
    return Name(next(name for name in names if name not in taken))
