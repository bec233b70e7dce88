"""The notation of events, expectations, densities and independence."""

from __future__ import annotations

from ..functions import DISTRIBUTIONS
from ..semantics.space import parts_of
from ..syntax.source import to_text
from ..syntax.tree import Call, Distributed, Index, Logic, Membership, Name, Node, Number
from .boxes import Edge, Level, Printed, row
from .printer import Printer, applied

_NOUNS = {"events": ("an event", "events"), "random": ("a random variable", "random variables")}


def of_chance(printer: Printer, call: Call) -> Printed | None:
    setter = printer.setter
    match call.function, call.arguments:
        case "pdf", [Call(name, parameters), point] if name in DISTRIBUTIONS:
            parts = [printer.print(point), printer.listed(parameters)]
            inside = setter.listed(parts, "with parameters")
            return applied(printer, _name_of(printer, name), inside)
        case "pdf", [variable, point]:
            sign = setter.form(call.sense.chance, printer.script(variable, subscript=True))
            return applied(printer, sign.but(first=Edge.LETTER), printer.print(point))
        case name, arguments if call.sense.chance == name:
            sign = setter.sign(name).but(first=Edge.OPERATOR if name[1:] else Edge.LETTER)
            inside = printer.listed(arguments, "and" if setter.table.spoken else "comma")
            return applied(printer, sign, inside, "square" if name == "E" else "round")
        case name, parameters if name in DISTRIBUTIONS and DISTRIBUTIONS[name].sign:
            return applied(printer, _name_of(printer, name), printer.listed(parameters))
        case "independent", _:
            members, conditions = parts_of(call)
            if conditions:
                return setter.form("independent given", *map(printer.listed, (members, conditions)))
            words = "mutually independent" if len(members) > 2 else "independent"
            return setter.form("of a kind", printer.listed(members), words)
    return None


def _name_of(printer: Printer, distribution: str) -> Printed:
    if DISTRIBUTIONS[distribution].sign:
        return printer.setter.sign(f"{distribution}()").but(first=Edge.LETTER)
    return printer.setter.form("function", distribution).but(first=Edge.OPERATOR)


def is_an_event(node: Node) -> bool:
    """Named events have the signs of sets. `X > 0 and Y > 0` keeps its words."""
    if isinstance(node, Logic):
        return all(map(is_an_event, node.operands))
    return isinstance(node, Name)


def event(printer: Printer, node: Logic) -> Printed:
    if node.operator == "not":
        operand = printer.operand(node.operands[0], Level.CLOSED)
        return printer.power(operand, Printed(()), "complement")
    sign = printer.setter.gap(f"event {node.operator}", 1)
    parts = [part for each in node.operands for part in (sign, printer.operand(each, Level.POWER))]
    return row(Level.SUM, *parts[1:])


def declaration(printer: Printer, line: Membership) -> Printed:
    setter, members = printer.setter, printer.listed(line.members)
    match line.domain:
        case distribution if isinstance(line, Distributed):
            return row(Level.STATEMENT, members, setter.gap("~", 0), printer.print(distribution))
        case Call("joint", indices):
            tables = printer.listed(tuple(Call(to_text(each), indices) for each in line.members))
            return setter.form("of a kind", tables, "positive and summing to 1")
        case Call("iid", [size, *law]):
            return setter.listed(
                [_sample(printer, each, size, *law) for each in line.members], "and"
            )
    one, several = _NOUNS[to_text(line.domain)]
    return setter.form("of a kind", members, several if line.members[1:] else one)


def _sample(printer: Printer, name: Node, size: Node, law: Node | None = None) -> Printed:
    setter = printer.setter
    first, last = (printer.print(Index(name, (end,))) for end in (Number("1"), size))
    entries = setter.listed([first, setter.sign("dots"), last])
    if law is None:
        return setter.form("iid", entries)
    return row(Level.STATEMENT, entries, setter.gap("~ iid", 0), printer.print(law))
