"""The textbook's notation for binders, and for a function of each `Layout`."""

from __future__ import annotations

from dataclasses import replace
from itertools import zip_longest

from ..functions import FUNCTIONS, Layout
from ..syntax.names import dissect, is_letter
from ..syntax.tree import (
    Binary,
    Call,
    Index,
    Name,
    Node,
    Number,
    Range,
    Relation,
    Side,
    Tuple,
    number,
)
from .arithmetic import entrywise_power
from .boxes import Edge, Height, Level, Printed, row
from .context import layout_of
from .printer import Printer, laid_out
from .statements import print_cases

# Upright, a function of the author's with the name of one of these would be taken for it.
_STANDARD = (Layout.OPERATOR, Layout.BRACKETED, Layout.POWER_OF_E, Layout.ROOT, Layout.BARS)
_HALF = Binary("/", Number("1"), Number("2"))


@laid_out.register
def _call(call: Call, printer: Printer, followed: bool) -> Printed:
    is_built_in = not call.sense.is_defined
    if is_built_in and (printed := _built_in(printer, call, followed) or _binder(printer, call)):
        return printed
    function, setter = _function_name(printer, call), printer.setter
    if _is_on_matrix(call):
        whole = setter.bracket(function) if function.level is Level.POWER else function
        function = setter.form("entrywise", whole).but(first=whole.first)
    return _applied(printer, function, printer.listed(call.arguments))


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
        case (Layout.BARS, [_]) | (Layout.BRACKETED, _):
            return _applied(printer, _sign(printer, call), printer.listed(call.arguments))
        case Layout.SUBSCRIPTS, [_, _] as pair if not (is_array or call.sense.clashes):
            return setter.name(call.function, [printer.script(i, subscript=True) for i in pair])
        case Layout.INNER_PRODUCT, [left, right]:
            return _dot(printer, left, right)
        case Layout.DIVERGENCE, [_, _] as pair:
            divergence = _sign(printer, call).but(first=Edge.LETTER)
            return _applied(printer, divergence, printer.listed(pair, "against"))
    return None


def _binder(printer: Printer, call: Call) -> Printed | None:
    setter, script = printer.setter, printer.script
    match call.function, call.arguments:
        case "Expectation", [body, index, distribution]:
            sign = setter.form("expectation", script(index), script(distribution))
            return _applied(printer, sign, printer.print(body), "square")
        case "Sum" | "Product" as name, [body, *ranges] if ranges:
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


def _is_on_matrix(call: Call) -> bool:
    return call.sense.by_entry and len(call.sense.shape) > 1


def _sign(printer: Printer, call: Call) -> Printed:
    sign = printer.setter.sign(f"{call.function}()")
    if layout_of(call) is not Layout.OPERATOR or len(call.arguments) == 1:
        return sign
    base = printer.script(call.arguments[1])
    return printer.setter.form("base", sign, base).but(first=Edge.OPERATOR)


def _function_name(printer: Printer, call: Call) -> Printed:
    name = call.function
    if name in printer.setter.overrides or is_letter(dissect(name).stem) or not name.isalnum():
        return printer.setter.name(name)
    is_taken = call.sense.is_defined and name in FUNCTIONS and FUNCTIONS[name].layout in _STANDARD
    form = "own function" if is_taken else "function"
    return printer.setter.form(form, name).but(first=Edge.OPERATOR)


def _applied(printer: Printer, function: Printed, inner: Printed, kind: str = "round") -> Printed:
    # Aloud, a pause does for the brackets: "f of x, squared".
    paused = printer.setter.table.spoken and inner.level is Level.SYMBOL
    argument = row(inner.level, inner, ",") if paused else printer.setter.bracket(inner, kind)
    return row(Level.CLOSED, function, printer.signs["of"], argument).but(last=Edge.BRACKET)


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
    return _applied(printer, sign, inner).but(level=Level.POWER, last=Edge.ARGUMENT)


def _exponential(printer: Printer, call: Call) -> Printed:
    [argument] = call.arguments
    exponent = printer.script(argument)
    crowded = exponent.height > Height.BRACKETS or len(list(argument.walk())) > 12
    if crowded or call.sense.clashes:
        return _bracketed(printer, _sign(printer, call), printer.print(argument))
    return printer.power(Printed(("e",)), exponent)


def _dot(printer: Printer, left: Node, right: Node) -> Printed:
    setter = printer.setter
    if max(len(left.sense.shape), len(right.sense.shape)) > 1:  # `AᵀB` would be a matrix
        pair = setter.bracket(printer.listed((left, right)), "angle")
        return replace(pair, parts=setter.form("Frobenius", pair).parts)
    first, second = _vector(printer, left), _vector(printer, right)
    if any(isinstance(part, Tuple) for side in (left, right) for part in side.walk()):
        # Written in a row, `(1, 2)ᵀ(3, 4)` would be a column times a row.
        return row(Level.EVALUATED, first, setter.gap("dot product", 3), second)
    product = row(Level.PRODUCT, setter.form("transpose", first), " ", second)
    return product.but(last=Edge.FUNCTION_LETTER)


def _vector(printer: Printer, node: Node) -> Printed:
    match node:
        case Name(name):
            printed = printer.setter.name(name, bold=True, as_typed=node.sense.clashes)
            return printed if printed.level is Level.SYMBOL else printer.setter.bracket(printed)
        case Index():
            return printer.indexed(node, bold=True)
        case Binary("+" | "-" as sign, left, right) if len(left.sense.shape) == len(
            right.sense.shape
        ):
            terms = _vector(printer, left), printer.setter.gap(sign, 1), _vector(printer, right)
            return printer.setter.bracket(row(Level.SUM, *terms))
    return printer.operand(node, Level.CLOSED)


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
    top = d = printer.setter.sign("partial" if printer.partial else ordinary)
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
    is_one_thing = function.level >= Level.FRACTION or (
        isinstance(body, Call) and function.level is Level.PRODUCT
    )
    if not is_one_thing or function.first is Edge.DIGIT:
        function = printer.setter.bracket(function)
    glue = printer.signs["of"] or " "
    whole = row(Level.PRODUCT, printer.fraction(top, bottom, "derivative"), glue, function)
    return _ended(printer, whole.but(first=Edge.DERIVATIVE, last=Edge.OPEN), "Derivative")


def _evaluated(printer: Printer, body: Node, variable: Node, point: Node) -> Printed:
    inner = printer.operand(body, Level.PRODUCT)
    where = row(Level.STATEMENT, printer.script(variable), printer.setter.gap("=", 0))
    whole = printer.setter.form(
        "at", printer.setter.evaluation_bar(inner), where.text + printer.script(point).text
    )
    return whole.but(level=Level.EVALUATED, height=max(inner.height, Height.BRACKETS))
