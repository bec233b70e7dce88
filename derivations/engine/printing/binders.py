"""The textbook's notation for sums, derivatives, optima and the other binders."""

from __future__ import annotations

from dataclasses import replace
from itertools import zip_longest

from ..functions import Layout
from ..syntax.operators import OPTIMA
from ..syntax.tree import (
    Call,
    Node,
    Number,
    Range,
    Relation,
    Side,
    Tuple,
    number,
)
from .boxes import Edge, Height, Level, Printed, row
from .context import layout_of
from .printer import Printer, applied
from .statements import print_cases


def binder(printer: Printer, call: Call) -> Printed | None:
    setter, script = printer.setter, printer.script
    match call.function, call.arguments:
        case "Expectation", [body, index, distribution]:
            sign = setter.form("expectation", script(index), script(distribution))
            return applied(printer, sign, printer.print(body), "square")
        case "indicator", [statement]:
            sign = setter.sign("indicator").but(first=Edge.LETTER)
            return applied(printer, sign, printer.print(statement), "square")
        case "grad" | "hessian" as name, [body, variable]:
            sign = setter.form(name, script(variable, subscript=True)).but(first=Edge.OPERATOR)
            whole = row(Level.PRODUCT, sign, printer.signs["of"] or " ", _one_thing(printer, body))
            return _ended(printer, whole.but(last=Edge.OPEN), "gradient")
        case "jacobian", [_, _]:
            return _derivative(printer, call)
        case "argmin" | "argmax" as name, [vector]:
            return applied(printer, setter.sign(name), printer.print(vector))
        case name, [body, variable] if name in OPTIMA:
            sign = setter.form("over", printer.signs[name], script(call.sense.over or variable))
            return _ended(
                printer, _prefixed(printer, sign.but(height=Height.OPERATOR), body), "optimum"
            )
        case "Sum" | "Product" as name, [vector]:
            sign = setter.sign(name).but(height=Height.OPERATOR)
            return _ended(printer, _prefixed(printer, sign, vector), name)
        case "Sum" | "Product" as name, [body, *ranges]:
            # As in SymPy, the first range is the innermost.
            shown = zip_longest(ranges, call.sense.ranges)
            signs = [_ranging(printer, name, *over) for over in shown][::-1]
            return _ended(printer, _prefixed(printer, setter.listed(signs, "beside"), body), name)
        case "Integral", [body, over]:
            variable = over.items[0] if isinstance(over, Tuple) else over
            integral = _prefixed(printer, _ranging(printer, "Integral", over), body)
            d = setter.sign("upright d" if call.sense.clashes else "d")
            differential = setter.form("differential", d, printer.operand(variable, Level.CLOSED))
            return row(Level.PRODUCT, integral, " ", differential).but(last=Edge.OPEN)
        case "Limit", [body, variable, point]:
            sign = setter.form("limit", script(variable), script(point))
            return _ended(printer, _prefixed(printer, sign, body), "Limit")
        case "Limit", [body, variable, point, Side(side)]:
            target = script(point)
            target = target if target.level >= Level.CLOSED else setter.bracket(target)
            sign = setter.form("limit", script(variable), setter.form(f"from {side}", target))
            return _ended(printer, _prefixed(printer, sign, body), "Limit")
        case "Derivative", [_, _] | [_, _, Number()]:
            return _derivative(printer, call)
        case "Derivative", [body, variable, Number() as order, Number() as more, *others]:
            total = number(order.value + more.value - 1)
            return printer.print(replace(call, arguments=(body, variable, total, *others)))
        case "Derivative", [_, _, following, *_] as arguments:
            cut = 3 if isinstance(following, Number) else 2
            first = replace(call, arguments=arguments[:cut], bracketed=False)
            return printer.print(replace(call, arguments=(first, *arguments[cut:])))
        case "Subs", [body, variable, point]:
            return _evaluated(printer, body, variable, point)
        case "Piecewise", cases if all(isinstance(c, Tuple) and len(c.items) == 2 for c in cases):
            return print_cases(printer, cases)
    return None


def _ranging(printer: Printer, name: str, over: Node, declared: Range | None = None) -> Printed:
    sign, script = printer.signs[name], printer.script
    match Tuple((over, declared.first, declared.last)) if declared else over:
        case Tuple([_, first, last]) if name == "Integral":
            printed = printer.setter.form("from to", sign, script(first), script(last))
            return printed.but(height=Height.FRACTION)
        case Tuple([index, first, last]):
            start = script(Relation((index, first), ("=",)))
            printed = printer.setter.form("from to", sign, start, script(last))
        case _ if name == "Integral":
            return printer.setter.sign(name).but(height=Height.FRACTION)
        case _:
            printed = printer.setter.form("over", sign, script(over))
    return printed.but(height=Height.OPERATOR)


def _prefixed(printer: Printer, sign: Printed, body: Node) -> Printed:
    """A sign that applies to the whole of the term after it."""
    term = printer.operand(body, Level.PRODUCT)
    whole = row(Level.PRODUCT, sign, printer.signs["of"] or " ", term)
    return whole.but(first=Edge.OPERATOR, last=Edge.OPEN)


def _ended(printer: Printer, prefixed: Printed, name: str) -> Printed:
    """Aloud, only a word can say where it ends."""
    end = printer.signs["end"].replace("#1", name.lower())
    return replace(prefixed, parts=(*prefixed.parts, end)) if end else prefixed


def _derivative(printer: Printer, call: Call) -> Printed:
    body, variable, *order = call.arguments
    ordinary = "upright d" if call.sense.clashes else "d"
    is_partial = printer.partial or call.function == "jacobian"
    top = d = printer.setter.sign("partial" if is_partial else ordinary)
    by = printer.operand(variable, Level.CLOSED)
    if order:
        top, by = (printer.power(part, printer.script(order[0])) for part in (d, by))
    bottom = row(Level.PRODUCT, d, " ", by)
    function = printer.print(body)
    if function.level is Level.SYMBOL and not isinstance(body, Number):
        top = row(Level.PRODUCT, top, " ", function)
        if call in printer.slashed:
            return row(Level.EVALUATED, top, printer.signs["slash"], bottom)
        whole = printer.fraction(top, bottom, "derivative")
        return whole.but(first=Edge.DERIVATIVE, last=Edge.DERIVATIVE)
    function = _one_thing(printer, body)
    glue = printer.signs["of"] or " "
    whole = row(Level.PRODUCT, printer.fraction(top, bottom, "derivative"), glue, function)
    return _ended(printer, whole.but(first=Edge.DERIVATIVE, last=Edge.OPEN), "Derivative")


def _one_thing(printer: Printer, body: Node) -> Printed:
    """What a sign of differentiation acts on."""
    function = printer.print(body)
    is_prefixed = isinstance(body, Call) and function.last is Edge.OPEN
    holds = function.level >= Level.FRACTION or (
        function.level is Level.PRODUCT and (is_prefixed or layout_of(body) is Layout.INNER_PRODUCT)
    )
    return (
        function if holds and function.first is not Edge.DIGIT else printer.setter.bracket(function)
    )


def _evaluated(printer: Printer, body: Node, variable: Node, point: Node) -> Printed:
    inner = printer.operand(body, Level.PRODUCT)
    where = row(Level.STATEMENT, printer.script(variable), printer.setter.gap("=", 0))
    whole = printer.setter.form(
        "at", printer.setter.evaluation_bar(inner), where.text + printer.script(point).text
    )
    return whole.but(level=Level.EVALUATED, height=max(inner.height, Height.BRACKETS))
