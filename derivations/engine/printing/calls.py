"""The textbook's notation for a function of each `Layout`."""

from __future__ import annotations

from ..functions import FUNCTIONS, Layout
from ..syntax.names import dissect, is_letter
from ..syntax.tree import (
    Binary,
    Call,
    Index,
    Node,
    Number,
)
from .arithmetic import entrywise_power
from .binders import binder
from .boxes import Edge, Height, Level, Printed, row
from .context import layout_of
from .matrices import of_linear_algebra
from .printer import Printer, applied, is_upright, laid_out
from .probability import of_chance

# Upright, a function of the author's with the name of one of these would be taken for it.
_STANDARD = (Layout.OPERATOR, Layout.BRACKETED, Layout.POWER_OF_E, Layout.ROOT, Layout.BARS)
_HALF = Binary("/", Number("1"), Number("2"))


@laid_out.register
def _call(call: Call, printer: Printer, followed: bool) -> Printed:
    is_built_in = not call.sense.is_defined
    if is_built_in and (
        printed := of_chance(printer, call)
        or _built_in(printer, call, followed)
        or binder(printer, call)
    ):
        return printed
    function, setter = _function_name(printer, call), printer.setter
    if call.primes and function.level is Level.POWER:
        function = setter.bracket(function)
    for _ in range(call.primes):
        function = setter.form("prime", function).but(first=function.first, level=Level.POWER)
    if _is_on_matrix(call):
        whole = setter.bracket(function) if function.level is Level.POWER else function
        function = setter.form("entrywise", whole).but(first=whole.first)
    return applied(printer, function, printer.listed(call.arguments))


def _built_in(printer: Printer, call: Call, followed: bool) -> Printed | None:
    setter, is_array, on_matrix = printer.setter, bool(call.sense.shape), _is_on_matrix(call)
    match layout_of(call), call.arguments:
        case Layout.OPERATOR | Layout.POWER_OF_E, [argument, *_] if on_matrix:
            marked = setter.form("entrywise", _sign(printer, call)).but(first=Edge.OPERATOR)
            return _bracketed(printer, marked, printer.print(argument))
        case Layout.OPERATOR, [argument] | [argument, _]:
            return _operator_function(printer, _sign(printer, call), argument, followed)
        case Layout.POWER_OF_E, [_]:
            return _exponential(printer, call)
        case Layout.ROOT, [argument] if on_matrix:
            return entrywise_power(printer, argument, _HALF)
        case Layout.ROOT, [argument]:
            inner = printer.print(argument)
            root = setter.form("root", inner)
            return root.but(level=Level.POWER, height=inner.height, last=Edge.BRACKET)
        case Layout.BARS, [argument] if not is_array:  # else they would be a norm or a determinant
            return setter.bracket(printer.print(argument), "absolute")
        case Layout.BRACKETED, [argument] if is_upright(argument):
            return row(
                Level.POWER,
                _sign(printer, call),
                printer.signs["of"] or " ",
                printer.print(argument),
            )
        case (Layout.BARS, [_]) | (Layout.BRACKETED, _):
            return applied(printer, _sign(printer, call), printer.listed(call.arguments))
        case Layout.SUBSCRIPTS, [_, _] as pair if not (is_array or call.sense.clashes):
            return setter.name(call.function, [printer.script(i, subscript=True) for i in pair])
        case Layout.DIVERGENCE, [_, _] as pair:
            divergence = _sign(printer, call).but(first=Edge.LETTER)
            return applied(printer, divergence, printer.listed(pair, "against"))
        case Layout.FLOOR | Layout.CEILING as layout, [argument]:
            return setter.bracket(printer.print(argument), layout.name.lower())
        case Layout.FACTORIAL, [argument]:
            marked = printer.power(
                printer.operand(argument, Level.CLOSED), Printed(()), "factorial"
            )
            return marked.but(last=Edge.BRACKET)
        case Layout.BINOMIAL, [top, bottom]:
            above, below = map(printer.inside_fraction, (top, bottom))
            whole = printer.fraction(above, below, "binomial")
            return whole.but(level=Level.CLOSED, first=Edge.BRACKET, last=Edge.BRACKET)
        case Layout.INFIX, [_, _] as pair:
            left, right = (printer.operand(each, Level.FRACTION) for each in pair)
            return row(Level.STATEMENT, left, setter.gap(f"{call.function}()", 3), right)
    return of_linear_algebra(printer, call, followed)


def _is_on_matrix(call: Call) -> bool:
    return call.sense.by_entry and len(call.sense.shape) > 1


def _sign(printer: Printer, call: Call) -> Printed:
    sign = printer.setter.sign(f"{call.function}()")
    if layout_of(call) is not Layout.OPERATOR or len(call.arguments) == 1:
        return sign
    base = printer.script(call.arguments[1])
    return printer.setter.form("base", sign, base).but(first=Edge.OPERATOR)


def _function_name(printer: Printer, call: Call) -> Printed:
    name = call.unprimed
    record = FUNCTIONS.get(name)
    if (
        record
        and record.sign
        and not call.sense.is_defined
        and name not in printer.setter.overrides
    ):
        return printer.setter.sign(f"{name}()")
    if name in printer.setter.overrides or is_letter(dissect(name).stem) or not name.isalnum():
        return printer.setter.name(name)
    is_taken = call.sense.is_defined and record and record.layout in _STANDARD
    form = "own function" if is_taken else "function"
    return printer.setter.form(form, name).but(first=Edge.OPERATOR)


def _operator_function(printer: Printer, sign: Printed, argument: Node, followed: bool) -> Printed:
    """`log p` and `log(1 - p)`."""
    inner = printer.print(argument)
    bare = inner.level in (Level.SYMBOL, Level.FRACTION) or (
        isinstance(argument, Call | Index)
        and inner.first is not Edge.BRACKET
        and (inner.level >= Level.POWER or getattr(argument, "function", "") == "Sum")
    )
    if bare and not followed:
        glue = printer.signs["of"] or " "
        whole = row(Level.PRODUCT, sign, glue, inner, printer.signs["pause"])
        return whole.but(last=Edge.OPEN)
    return _bracketed(printer, sign, inner)


def _bracketed(printer: Printer, sign: Printed, inner: Printed) -> Printed:
    """`log(1 - p)`, whose argument a power or a factor after it might seem to belong to."""
    return applied(printer, sign, inner).but(level=Level.POWER, last=Edge.ARGUMENT)


def _exponential(printer: Printer, call: Call) -> Printed:
    [argument] = call.arguments
    exponent = printer.script(argument)
    crowded = exponent.height > Height.BRACKETS or len(list(argument.walk())) > 12
    if crowded or call.sense.clashes:
        return _bracketed(printer, _sign(printer, call), printer.print(argument))
    return printer.power(Printed(("e",)), exponent)
