"""A statement is a test: 1 where it holds, and 0 where it does not.

    a and b         [(b if a else 0) > 0]          a <=> b          [a - b = 0]
    a or b          [(1 if a else b) > 0]          not a            a, with the other signs
    a => b          [(b if a else 1) > 0]          for each entry   [Π a > 0]

So `b` need only be defined where it matters, as in `w != 0 and x = 1/w`.
"""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from functools import partial, reduce

from ..syntax.errors import FormulaError, ShapeError
from ..syntax.operators import IMPLICATIONS
from ..syntax.source import to_text
from ..syntax.tree import Logic, Name, Negation, Node, Number, Relation, Transpose, Tuple
from . import terms
from .scope import Scope, pointing_at
from .terms import ONE, ZERO, Head, Term, choice, subtract, test
from .vectors import Span, Value, Vector, collapsed, described, entrywise, shaped_like

TRUE, FALSE = test(ONE, "+"), test(ONE, "0-")


def all_of(tests: Sequence[Term]) -> Term:
    return reduce(lambda b, a: test(choice(a, b, ZERO), "+"), reversed(tests))


def any_of(tests: Sequence[Term]) -> Term:
    return reduce(lambda b, a: test(choice(a, ONE, b), "+"), reversed(tests))


def denial(statement: Term) -> Term:
    return test(statement.parts[0], "".join(sign for sign in "+0-" if sign not in statement.name))


def implied(premise: Term, operator: str, conclusion: Term) -> Term:
    if operator == "<=>":
        return terms.delta(premise, conclusion)
    return test(choice(premise, conclusion, ONE), "+")


def fork(statement: Term) -> tuple[Term, Term, Term] | None:
    """Its first part, what it says where that holds, and what it says elsewhere."""
    match statement.parts[0]:
        case Term(Head.CHOICE, (first, *values)) if statement.name in ("+", "0-"):
            a, b = ({ONE: TRUE, ZERO: FALSE}.get(value, value) for value in values)
            is_denied = statement.name != "+"
        case Term(Head.ADD, (first, Term(Head.MUL, (terms.MINUS_ONE, a)))) if a.head == Head.TEST:
            if statement.name not in ("0", "+-"):
                return None
            b, is_denied = denial(a), statement.name != "0"
        case _:
            return None
    if any(part.head != Head.TEST for part in (first, a, b)):
        return None
    return (first, denial(a), denial(b)) if is_denied else (first, a, b)


def conjuncts(statement: Term) -> list[Term]:
    match fork(statement):
        case first, then, otherwise if otherwise == FALSE:
            return [*conjuncts(first), *conjuncts(then)]
    return [statement]


def for_each(statement: Term) -> tuple[dict[Term, Span], Term]:
    """The indices that it runs over, if any, with their ranges, and what it says of each."""
    is_positive = (statement.head, statement.name) == (Head.TEST, "+")
    if is_positive and statement.parts[0].head == Head.PRODUCT:
        factor, index, first, last = statement.parts[0].parts
        spans, body = for_each(test(factor, "+") if factor.head == Head.PRODUCT else factor)
        if (spans or factor.head == Head.TEST) and index not in spans:
            return {index: (first, last), **spans}, body
    return {}, statement


def is_relation(statement: Term) -> bool:
    """Whether it is one relation between numbers."""
    return not (fork(statement) or for_each(statement)[0] or for_each(denial(statement))[0])


def everywhere(tests: Value) -> list[Term]:
    """Tests that together say that each entry holds."""
    if isinstance(tests, Term):
        return [tests]
    if tests.written_out:
        return [tests.entry(*place) for place in tests.places]
    return [test(tests.total(tests.entry, head=Head.PRODUCT), "+")]


def truth(statement: Node, scope: Scope) -> Term:
    result = _truth(statement, scope, by_entry=False)
    assert isinstance(result, Term)
    return result


def indicator(scope: Scope, statement: Node) -> Value:
    return _truth(statement, scope, by_entry=True)


def _truth(statement: Node, scope: Scope, *, by_entry: bool) -> Value:
    read = partial(_truth, scope=scope, by_entry=by_entry)

    def link(left: Node, operator: str, right: Node) -> Value:
        if operator in IMPLICATIONS:
            return entrywise(lambda a, b: implied(a, operator, b), read(left), read(right))
        if by_entry and operator != "~=":
            sides = scope.value(left), scope.value(right)
            return entrywise(lambda a, b: terms.compared(a, operator, b), *sides)
        return all_of(tests_of(left, operator, right, scope))

    match statement:
        case Logic("not", (operand,)):
            return entrywise(denial, read(operand))
        case Logic(operator, operands):
            join = all_of if operator == "and" else any_of
            return entrywise(lambda *tests: join(tests), *map(read, operands))
        case Relation(operands, operators):
            return entrywise(
                lambda *tests: all_of(tests), *map(link, operands, operators, operands[1:])
            )
        case Name(name) if scope.is_event(statement):
            if scope.binds(name):
                return scope.named(name)
            if definition := scope.given.definitions.get(name):
                inside = scope.outermost(held=True).entering(name)
                return _truth(definition.body, inside, by_entry=by_entry)
            return entrywise(lambda event: test(event, "+"), scope.random(name))
    raise FormulaError("A relation is needed here, such as `x > 0`.", statement.place)


def tests_of(left: Node, operator: str, right: Node, scope: Scope) -> list[Term]:
    """Tests that together say that a relation between numbers or arrays holds."""
    a, b = sides_of(left, operator, right, scope)
    if operator == "~=":
        places = b.places if isinstance(b, Vector) else [()]
        entries = {place: a.entry(*place) if isinstance(a, Vector) else a for place in places}
        shown = {place: rounded_number(written_entry(right, place)) for place in entries}
        return [each for place, entry in entries.items() for each in rounds_to(entry, shown[place])]
    if operator == "!=" and isinstance(a, Vector):
        return [denial(all_of(tests_of(left, "=", right, scope)))]
    return pointing_at(
        right, everywhere, entrywise(lambda x, y: terms.compared(x, operator, y), a, b)
    )


def sides_of(left: Node, operator: str, right: Node, scope: Scope) -> tuple[Value, Value]:
    """Two numbers, or two arrays of one shape. A bare 0 stands for zeros."""
    a, b = collapsed(scope.value(left)), collapsed(scope.value(right))
    if isinstance(a, Term) and isinstance(b, Term):
        return a, b
    array, node = (a, left) if isinstance(a, Vector) else (b, right)
    assert isinstance(array, Vector)
    if operator not in ("=", "!=", "~="):
        raise FormulaError(
            f"`{to_text(node)}` is {described(array)}, but `{operator}` compares numbers. "
            "Give it a subscript.",
            node.place,
        )
    if operator == "~=" and not isinstance(right, Tuple | Transpose):
        raise FormulaError("After `~=` come rounded numbers, such as `(0.38, 0.58)`.", right.place)
    zeros = Vector(array.spans, lambda *_: ZERO, array.written_out, is_row=array.is_row)
    a, b = (zeros if side == Number("0") else value for side, value in ((left, a), (right, b)))
    if isinstance(a, Term) or isinstance(b, Term):
        raise ShapeError(
            f"The shapes do not fit: the left side is {described(a)}, "
            f"and the right side is {described(b)}.",
            right.place,
        )
    return a, pointing_at(right, shaped_like, a, b)


def written_entry(array: Node, place: Sequence[Term]) -> Node:
    """The tree of one entry of a vector or a matrix that is written out."""
    if isinstance(array, Transpose):
        return written_entry(array.operand, place[::-1])
    if not isinstance(array, Tuple) or not place:
        return array
    if len(place) > 1 and not isinstance(array.items[0], Tuple | Transpose):
        place = [max(place, key=lambda subscript: subscript.value)]  # a vector, for one column
    return written_entry(array.items[int(place[0].value) - 1], place[1:])


def rounded_number(shown: Node) -> Decimal:
    size = shown.operand if isinstance(shown, Negation) else shown
    if not isinstance(size, Number):
        raise FormulaError("After `~=` comes a rounded number, such as `0.811`.", shown.place)
    return Decimal(size.digits if size is shown else f"-{size.digits}")


def rounds_to(value: Term, rounded: Decimal) -> tuple[Term, Term]:
    """Halves round away from zero."""
    centre, half = Fraction(rounded), Fraction(10) ** int(rounded.as_tuple().exponent) / 2
    return (
        test(subtract(value, terms.number(centre - half)), "+0" if centre > 0 else "+"),
        test(subtract(value, terms.number(centre + half)), "0-" if centre < 0 else "-"),
    )
