"""Relations and `given` lines, as a textbook states them."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from ..operators import free_names
from ..tree import (
    Call,
    Definition,
    ForAll,
    Membership,
    Name,
    Names,
    Node,
    Range,
    Relation,
    Set,
    Side,
)
from .printed import Break, Level, Printed, row

if TYPE_CHECKING:
    from .printer import Printer


def print_statement(printer: Printer, node: Node) -> Printed:
    setter = printer.setter
    match node:
        case Relation() if chains := _separate_chains(node):
            return setter.listed([printer.print(chain) for chain in chains], "and")
        case Relation((first, *others), operators):
            items: list[Printed | Break] = [printer.print(first)]
            for operator, operand in zip(operators, others, strict=True):
                items += [setter.gap(operator, 0), printer.print(operand)]
            return row(Level.STATEMENT, *items)
        case Definition(target, body):
            sides = printer.print(target), printer.print(body)
            return row(Level.STATEMENT, sides[0], setter.gap(":=", 0), sides[1])
        case Membership(members, Call("simplex", sizes)):
            form = "simplex" if len(members) == 1 else "simplices"
            return setter.form(form, printer.listed(members), _size(printer, sizes, printer.print))
        case Membership(members, Call("onehot", [size])):
            return setter.form("onehot", printer.listed(members), printer.script(size))
        case Membership(members, domain):
            sign = setter.gap("in", 0)
            return row(Level.STATEMENT, printer.listed(members), sign, _domain(printer, domain))
        case ForAll(statement, indices):
            return setter.form("for all", printer.print(statement), printer.listed(indices))
        case Names(names):
            return printer.listed(names)
        case Range(first, last):
            return setter.form("range", printer.print(first), printer.print(last))
        case Set(members):
            return setter.bracket(printer.listed(members), "curly")
        case Side(side):
            return setter.sign(side)
    raise TypeError(f"There is no notation for {type(node).__name__}.")


def _domain(printer: Printer, domain: Node) -> Printed:
    match domain:
        case Name("counts" | "reals" | "positives" as name):
            return printer.setter.sign(name)
        case Call("reals" | "positives" as name, sizes):
            size = _size(printer, sizes, printer.script)
            return printer.setter.form("space", printer.signs[name], size)
    return printer.print(domain)


def _size(printer: Printer, sizes: tuple[Node, ...], print_one: Callable[[Node], Printed]) -> str:
    shown = list(map(print_one, sizes))
    if len(shown) > 1:
        shown = [s if s.level >= Level.POWER else printer.setter.bracket(s) for s in shown]
    return f" {printer.signs['cross']} ".join(size.text for size in shown)


def _separate_chains(relation: Relation) -> list[Relation]:
    """`0 < p, q < 1` is an idiom, but `a < b, c < d` would be read as two conditions."""
    operands, operators = relation.operands, relation.operators
    lists = [side for side in operands[1:-1] if isinstance(side, Names)]
    if not lists or not any(free_names(side) - {"oo"} for side in operands if side is not lists[0]):
        return []
    if len(lists) > 1:
        return [Relation(operands[n : n + 2], (sign,)) for n, sign in enumerate(operators)]
    return [
        Relation(tuple(item if side is lists[0] else side for side in operands), operators)
        for item in lists[0].items
    ]
