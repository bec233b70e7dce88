"""Relations, `given` lines and the cases of a `Piecewise`, as a textbook states them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise, product

from ..semantics.shapes import SQUARE_KINDS, declared_sizes
from ..semantics.space import is_about_chance
from ..syntax import tree
from ..syntax.operators import IMPLICATIONS, SIGNS_OF, free_names
from ..syntax.source import needs_brackets
from ..syntax.tree import Call, Name, Names, Negation, Node, Number, Relation
from .boxes import Height, Level, Printed, row
from .printer import Printer, laid_out
from .probability import declaration, event, is_an_event

# Two sides, and the signs that their difference may have.
Link = tuple[Node, Node, str]

_KINDS = {
    "spd": "symmetric positive definite",
    "stochastic": "with positive entries and rows that sum to 1",
}
_OPPOSITE = str.maketrans("+-", "-+")


@laid_out.register
def _statement(node: Node, printer: Printer, _followed: bool) -> Printed:
    setter = printer.setter
    match node:
        case Relation() if chains := _separate_chains(node):
            return setter.listed([printer.print(each) for each in chains], "and")
        case Relation(_, operators):
            signs = [f"long {sign}" if sign in IMPLICATIONS else sign for sign in operators]
            return _joined(printer, node, signs)
        case tree.Logic() if is_an_event(node):
            return event(printer, node)
        case tree.Conditional(subjects, conditions):
            return setter.listed([printer.listed(subjects), printer.listed(conditions)], "given")
        case tree.Logic("not", [operand]):
            return row(
                Level.STATEMENT, printer.signs["not"], setter.bracket(printer.print(operand))
            )
        case tree.Logic(operator, operands):
            return _joined(printer, node, [f"joined by {operator}"] * (len(operands) - 1))
        case tree.Definition(target, body):
            sides = [printer.print(target), printer.print(body)]
            if isinstance(body, tree.Statement) and not is_an_event(body):
                sides[1] = setter.bracket(sides[1], "curly")
            return row(Level.STATEMENT, sides[0], setter.gap(":=", 0), sides[1])
        case tree.Membership() if is_about_chance(node):
            return declaration(printer, node)
        case tree.Membership(members, Call("simplex", sizes)):
            form = "simplex" if len(members) == 1 else "simplices"
            return setter.form(
                form, printer.listed(members), size_of(printer, sizes, printer.print)
            )
        case tree.Membership(members, Call("onehot", [size])):
            return setter.form("onehot", printer.listed(members), printer.script(size))
        case tree.Membership(members, Call(kind) as domain) if kind in SQUARE_KINDS:
            real = replace(node, domain=Call("reals", declared_sizes(domain)))
            return setter.form("of a kind", printer.print(real), _KINDS.get(kind, kind))
        case tree.Membership(members, Name("functions")):
            words = "any smooth function" + "s" * (len(members) > 1)
            return setter.form("of a kind", printer.listed(members), words)
        case tree.Membership(members, domain):
            sign = setter.gap("in", 0)
            return row(Level.STATEMENT, printer.listed(members), sign, _domain(printer, domain))
        case tree.ForAll(statement, indices):
            return setter.form("for all", printer.print(statement), printer.listed(indices))
        case Names(names):
            return printer.listed(names)
        case tree.Range(first, last):
            return setter.form("range", printer.print(first), printer.print(last))
        case tree.Set(members):
            return setter.bracket(printer.listed(members), "curly")
        case tree.Side(side):
            return setter.sign(side)
    raise TypeError(f"There is no notation for {type(node).__name__}.")


def _joined(printer: Printer, statement: Node, signs: Sequence[str]) -> Printed:
    def clause(part: Node) -> Printed:
        # Not every reader knows that `and` binds tighter than `or`.
        is_mixed = isinstance(statement, tree.Logic) and getattr(part, "operator", "") == "and"
        is_loose = is_mixed or needs_brackets(part, statement)
        return printer.setter.bracket(printer.print(part)) if is_loose else printer.print(part)

    first, *others = map(clause, statement.children())
    cost = 0 if first.level > Level.STATEMENT else -1  # a line should break between statements
    gaps = (printer.setter.gap(sign, cost) for sign in signs)
    links = (each for gap, part in zip(gaps, others, strict=True) for each in (gap, part))
    return row(Level.STATEMENT, first, *links)


def _domain(printer: Printer, domain: Node) -> Printed:
    match domain:
        case Name("counts" | "reals" | "positives" as name):
            return printer.setter.sign(name)
        case Call("reals" | "positives" as name, sizes):
            size = size_of(printer, sizes, printer.script)
            return printer.setter.form("space", printer.signs[name], size)
    return printer.print(domain)


def size_of(printer: Printer, sizes: tuple[Node, ...], print_one: Callable[[Node], Printed]) -> str:
    shown = list(map(print_one, sizes))
    if len(shown) > 1:
        shown = [s if s.level >= Level.POWER else printer.setter.bracket(s) for s in shown]
    return f" {printer.signs['cross']} ".join(size.text for size in shown)


def _separate_chains(relation: Relation) -> list[Relation]:
    """`0 < p, q < 1` is an idiom, but `a < b, c < d` would be read as two conditions."""
    operands, operators = relation.operands, relation.operators
    lists = [side for side in operands[1:-1] if isinstance(side, Names)]
    if not lists or all(_is_constant(side) for side in operands if side is not lists[0]):
        return []
    if len(lists) > 1:
        return [Relation(operands[n : n + 2], (sign,)) for n, sign in enumerate(operators)]
    return [
        Relation(tuple(item if side is lists[0] else side for side in operands), operators)
        for item in lists[0].items
    ]


def _is_constant(node: Node) -> bool:
    return all(name == "oo" or name.endswith("()") for name in free_names(node))


def print_cases(printer: Printer, cases: Sequence[Node]) -> Printed:
    """The first case that holds counts, but a reader takes each case by itself."""
    setter = printer.setter
    rows: list[Printed] = []
    earlier: list[Node] = []
    for value, condition in (case.children() for case in cases):
        printed = printer.inside_fraction(value)
        if condition in (Name("True"), Name("otherwise")):
            rows.append(setter.form("last case", printed, printer.signs["otherwise"]))
            break  # no case after it is ever reached
        is_apart = all(_exclude_each_other(condition, other) for other in earlier)
        form = "case" if is_apart else "later case"
        rows.append(setter.form(form, printed, printer.inside_fraction(condition)))
        earlier.append(condition)
    whole = setter.form("cases", setter.listed(rows, "next case"))
    return whole.but(level=Level.STATEMENT, height=Height.STACK)


def _exclude_each_other(one: Node, other: Node) -> bool:
    """Whether it is plain to see, as for `a < b` and `a >= b`, or `x = 0` and `x > 1`."""
    return any(_contradict(*pair) for pair in product(_links(one), _links(other)))


def _links(condition: Node) -> Iterator[Link]:
    """Each from either side."""
    if isinstance(condition, Relation):
        sides = pairwise(condition.operands)
        for (left, right), operator in zip(sides, condition.operators, strict=True):
            signs = SIGNS_OF.get(operator, "+0-")
            yield from ((left, right, signs), (right, left, signs.translate(_OPPOSITE)))


def _contradict(one: Link, other: Link) -> bool:
    (subject, bound, signs), (other_subject, other_bound, other_signs) = one, other
    if subject != other_subject:
        return False
    if bound == other_bound:
        return set(signs).isdisjoint(other_signs)
    low, high = _value(bound), _value(other_bound)
    if low is None or high is None or low == high:
        return False
    below, above = (signs, other_signs) if low < high else (other_signs, signs)
    return "+" not in below and "-" not in above


def _value(node: Node) -> Fraction | None:
    match node:
        case Number():
            return node.value
        case Negation(Number() as size):
            return -size.value
    return None
