"""The textbook's notation for each built-in function. Any other prints as `f(x)`."""

from __future__ import annotations

from dataclasses import replace
from itertools import zip_longest
from typing import TYPE_CHECKING

from ..tree import Binary, Call, Index, Name, Node, Number, Range, Relation, Side, Tuple, number
from .cases import print_cases
from .entrywise import entrywise_power
from .names import dissect, is_letter
from .printed import Edge, Height, Level, Printed, row

if TYPE_CHECKING:
    from .printer import Printer

# Upright, a function of the author's with such a name could not be told from the usual one.
_STANDARD = ("log", "exp", "tanh", "sqrt", "Abs", "Max", "Min")
_HALF = Binary("/", Number("1"), Number("2"))


def print_call(printer: Printer, call: Call, followed: bool) -> Printed:
    setter, script = printer.setter, printer.script
    is_array, on_matrix = bool(call.sense.shape), call.sense.by_entry and len(call.sense.shape) > 1
    match call.function, call.arguments:
        case _ if call.sense.is_defined:
            pass
        case "Abs", [argument] if is_array:  # bars would be a norm or a determinant
            return _applied(printer, setter.sign("abs"), printer.print(argument))
        case "sqrt", [argument] if on_matrix:
            return entrywise_power(printer, argument, _HALF)
        case "log" | "exp" | "tanh" as name, [argument, *base] if on_matrix:
            sign = setter.form("log base", script(base[0])) if base else setter.sign(name)
            marked = setter.form("entrywise", sign).but(first=Edge.OPERATOR)
            return _bracketed(printer, marked, printer.print(argument))
        case "log" | "tanh" as name, [argument]:
            return _operator_function(printer, setter.sign(name), argument, followed)
        case "log", [argument, base]:
            log = setter.form("log base", script(base)).but(first=Edge.OPERATOR)
            return _operator_function(printer, log, argument, followed)
        case "exp", [argument]:
            return _exponential(printer, argument, call.sense.clashes)
        case "sqrt", [argument]:
            inner = printer.print(argument)
            root = setter.form("root", inner)
            return root.but(level=Level.POWER, height=inner.height, last=Edge.BRACKET)
        case "Abs", [argument]:
            return setter.bracket(printer.print(argument), "absolute")
        case "Max" | "Min" as name, arguments:
            return _applied(printer, setter.sign(name), printer.listed(arguments))
        case "delta", [_, _] as pair if not (is_array or call.sense.clashes):
            return setter.name("delta", [script(index, subscript=True) for index in pair])
        case "dot", [left, right]:
            return _dot(printer, left, right)
        case "KL", [_, _] as pair:
            divergence = setter.sign("KL").but(first=Edge.LETTER)
            return _applied(printer, divergence, printer.listed(pair, "against"))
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
    function = _function_name(printer, call)
    if on_matrix:
        whole = setter.bracket(function) if function.level is Level.POWER else function
        function = setter.form("entrywise", whole).but(first=whole.first)
    return _applied(printer, function, printer.listed(call.arguments))


def has_partials(node: Node) -> bool:
    """Whether it needs a `∂`. Then so does the rest of its line, or of its derivation."""
    calls = (part for part in node.walk() if isinstance(part, Call))
    return not all(_is_ordinary(call) for call in calls if call.function == "Derivative")


def _is_ordinary(call: Call) -> bool:
    """Whether the function is seen to have no other variable, so that `d` will do for `∂`."""
    body, *variables = call.arguments
    names = {node.name for node in body.walk() if isinstance(node, Name)} - {"pi", "oo"}
    return len(names) <= 1 and all(
        isinstance(variable, Number) or (isinstance(variable, Name) and names <= {variable.name})
        for variable in variables
    )


def _function_name(printer: Printer, call: Call) -> Printed:
    name = call.function
    if name in printer.setter.overrides or is_letter(dissect(name).stem) or not name.isalnum():
        return printer.setter.name(name)
    form = "own function" if call.sense.is_defined and name in _STANDARD else "function"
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


def _exponential(printer: Printer, argument: Node, e_is_taken: bool) -> Printed:
    exponent = printer.script(argument)
    crowded = exponent.height > Height.BRACKETS or len(list(argument.walk())) > 12
    if crowded or e_is_taken:
        return _bracketed(printer, printer.setter.sign("exp"), printer.print(argument))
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
