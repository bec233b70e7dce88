"""The walk over a tree, which decides every bracket. Other modules lay out each kind of node."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from copy import copy
from dataclasses import replace
from functools import singledispatch

from ..functions import DISTRIBUTIONS
from ..semantics.given import Given
from ..syntax.names import dissect
from ..syntax.tree import (
    Binary,
    Call,
    Definition,
    Index,
    Membership,
    Name,
    Negation,
    Node,
    Number,
    Statement,
    Tuple,
)
from .boxes import Break, Edge, Height, Level, Notation, Printed, Setter, row
from .context import in_context

# Readers take `f(1 - p)` for a function even where the formula at hand never calls `f`.
_FUNCTION_LETTERS = {
    "sigma",
    "delta",
    "phi",
    "varphi",
    "psi",
    "ell",
    "Gamma",
    "Phi",
    *"fgEFGHIJLPQ",
}
# Against the next letter, these would make a differential or a difference of it.
_PREFIXES = ("d", "Delta")
_TALLEST_COLUMN = 10


class Printer:
    def __init__(
        self,
        whole: Node,
        table: Notation,
        overrides: Mapping[str, str],
        displayed: bool = False,
        slashed: Collection[Node] = (),
        partial: bool = False,
    ) -> None:
        """`slashed` are the quotients and derivatives to print as `a/b`, which is lower."""
        self.whole = whole
        self.slashed = slashed
        self.signs = table.signs
        self.in_subscript = False
        self._printed: dict[tuple[int, ...], tuple[Node, Printed]] = {}
        nodes = list(whole.walk())
        calls = [node for node in nodes if isinstance(node, Call)]
        self.functions = _FUNCTION_LETTERS | {call.unprimed for call in calls}
        names = {node.name for node in nodes if isinstance(node, Name)} | {
            call.function for call in calls
        }
        self.setter = Setter(table, overrides, displayed, {dissect(name).stem for name in names})
        self.partial = partial or has_partials(whole)

    def print(self, node: Node, followed: bool = False) -> Printed:
        """`followed` says that a factor comes next, which `log p` would swallow."""
        if node is self.whole and not node.sense.is_known:
            (node,) = in_context([node], Given())
        # A part may be tried in two ways, which unremembered would double the work at each level.
        key = id(node), followed, self.setter.small, self.setter.displayed, self.in_subscript
        if key not in self._printed:
            self._printed[key] = node, laid_out(node, self, followed)
        return self._printed[key][1]

    def operand(
        self, node: Node, lowest: Level, followed: bool = False, leading: bool = False
    ) -> Printed:
        """The node in brackets if it needs them here, or if the author grouped it on purpose."""
        printed = self.print(node, followed and not node.bracketed)
        if (
            printed.level < lowest
            or (printed.first is Edge.MINUS and not leading)
            or (printed.last is Edge.OPEN and followed)
            or (node.bracketed and printed.level <= Level.PRODUCT)
        ):
            return self.setter.bracket(self.print(node) if followed else printed)
        return printed

    def listed(self, nodes: tuple[Node, ...], separator: str = "comma") -> Printed:
        return self.setter.listed([self.print(node) for node in nodes], separator)

    def script(self, node: Node, subscript: bool = False) -> Printed:
        """An exponent, a subscript or a limit: small, and with a slash for a lone quotient."""
        small = self.small(subscript)
        match node:
            case Binary("/", top, bottom) if not is_entrywise(node):
                return small.slash(top, bottom)
        return small.print(node)

    def small(self, subscript: bool = False) -> Printer:
        small = copy(self)
        small.setter = replace(self.setter, small=True)
        small.in_subscript = subscript
        return small

    def power(self, base: Printed, exponent: Printed, form: str = "power") -> Printed:
        named = f"{form} {exponent.text}"
        form = named if named in self.setter.table.signs else form
        # The exponent hangs on the last part alone, so a line may still break inside the base.
        raised = self.setter.form(form, str(base.parts[-1]), exponent)
        last = Edge.BRACKET if base.last is Edge.DIGIT else base.last
        last = Edge.LETTER if last is Edge.PREFIX else last
        parts = (*base.parts[:-1], raised.text)
        return Printed(parts, Level.POWER, base.height, base.first, last)

    def indexed(self, node: Index, bold: bool = False) -> Printed:
        base: Node = node
        indices: tuple[Node, ...] = ()
        while isinstance(base, Index):
            indices = base.indices + indices
            base = base.base
        printed = [self.script(index, subscript=True) for index in indices]
        if isinstance(base, Name):
            return self.setter.name(base.name, printed, bold, as_typed=base.sense.clashes)
        whole = self.operand(base, Level.CLOSED)
        if whole.last is not Edge.BRACKET:
            whole = self.setter.bracket(whole)
        lowered = self.setter.form("subscript", whole, self.setter.indices(printed))
        return replace(whole, parts=lowered.parts)

    def fraction(self, top: Printed, bottom: Printed, form: str = "fraction") -> Printed:
        stacked = max(top.height, bottom.height) >= Height.FRACTION
        return self.setter.form(form, top, bottom).but(
            level=Level.FRACTION,
            height=Height.STACK if stacked else Height.FRACTION,
            first=Edge.FRACTION,
            last=Edge.FRACTION,
        )

    def inside_fraction(self, node: Node) -> Printed:
        inner = copy(self)
        inner.setter = replace(self.setter, displayed=False)
        return inner.print(node)

    def slash(self, top: Node, bottom: Node) -> Printed:
        first = self.operand(top, Level.PRODUCT, followed=True, leading=True)
        second = self.operand(bottom, Level.POWER, followed=True)
        slash = self.signs["slash"]
        return row(Level.EVALUATED, first, Break(slash, slash, 2), second)


@singledispatch
def laid_out(node: Node, printer: Printer, followed: bool) -> Printed:
    """One function is registered for each kind of node."""
    raise TypeError(f"{node!r} is not a formula.")


@laid_out.register
def _variable(node: Name, printer: Printer, _followed: bool) -> Printed:
    printed = printer.setter.name(node.name, as_typed=node.sense.clashes)
    if printed.last is not Edge.LETTER:
        return printed
    if node.name in _PREFIXES and node.name not in printer.setter.overrides:
        return printed.but(last=Edge.PREFIX)
    is_called = not printer.functions.isdisjoint((node.name, dissect(node.name).stem))
    return printed.but(last=Edge.FUNCTION_LETTER) if is_called else printed


@laid_out.register
def _number(node: Number, printer: Printer, _followed: bool) -> Printed:
    mantissa, _, exponent = node.digits.lower().partition("e")
    printed = Printed((mantissa,), Level.SYMBOL, first=Edge.DIGIT, last=Edge.DIGIT)
    if not exponent:
        return printed
    size: Node = Number(str(abs(int(exponent))))
    scale = printer.print(Binary("^", Number("10"), Negation(size) if "-" in exponent else size))
    if mantissa == "1":
        return scale
    return row(Level.PRODUCT, printed, f" {printer.signs['cross']} ", scale)


@laid_out.register
def _entry(node: Index, printer: Printer, _followed: bool) -> Printed:
    if node.sense.chance:
        return printer.print(Call("E", node.indices, sense=node.sense))
    return printer.indexed(node)


def applied(printer: Printer, function: Printed, inner: Printed, kind: str = "round") -> Printed:
    # Aloud, a pause does for the brackets: "f of x, squared".
    paused = printer.setter.table.spoken and inner.level is Level.SYMBOL
    argument = row(inner.level, inner, ",") if paused else printer.setter.bracket(inner, kind)
    return row(Level.CLOSED, function, printer.signs["of"], argument).but(last=Edge.BRACKET)


def is_entrywise(node: Node) -> bool:
    """Whether it needs a mark, so as not to read as matrix algebra. 2v and v/2 do not."""
    match node:
        case Binary("*", left, right):
            return bool(left.sense.shape and right.sense.shape)
        case Binary("/", _, bottom):
            return bool(bottom.sense.shape)
        case Binary("^"):
            return bool(node.sense.shape)
    return False


def is_upright(node: Node) -> bool:
    """Whether it is written out in square brackets, and not as a list in round ones."""
    if not isinstance(node, Tuple) or len(node.sense.shape) > 2:
        return False
    if all(isinstance(item, Tuple) for item in node.items):
        return len({len(list(item.children())) for item in node.items}) == 1
    is_column = len(node.sense.shape) == 1 and len(node.items) <= _TALLEST_COLUMN
    return is_column and node.sense.in_matrix_notation


def has_partials(node: Node) -> bool:
    """Whether it needs a `∂`. Then so does the rest of its line, or of its derivation."""
    calls = (part for part in node.walk() if isinstance(part, Call))
    return not all(_is_ordinary(call) for call in calls if call.function == "Derivative")


def _is_ordinary(call: Call) -> bool:
    """Whether the function is seen to have no other variable, so that `d` will do for `∂`."""
    body, *variables = call.arguments
    names = {node.name for node in body.walk() if isinstance(node, Name)} - {"pi", "oo"}
    if any(variable.sense.shape for variable in variables):
        return False
    return len(names) <= 1 and all(
        isinstance(variable, Number) or (isinstance(variable, Name) and names <= {variable.name})
        for variable in variables
    )


def low_quotients(node: Node, alone: bool = True) -> list[Node]:
    """Those that take a slash in a line of text, where a fraction's letters would be tiny."""
    match node:
        case Binary("/", Number() | Negation(Number()), Number()):
            return [node]
        case Binary("/") if alone and _is_short_quotient(node):
            return [node]
        case Call("Derivative", [Name() | Index(Name()), Name() | Index(), *_]) if alone:
            return [node]
        case Binary():
            return []
    is_parameter = getattr(node, "function", "") in (*DISTRIBUTIONS, "iid")
    alone = alone and (is_parameter or isinstance(node, Statement | Definition | Membership))
    return [quotient for child in node.children() for quotient in low_quotients(child, alone)]


def _is_short_quotient(quotient: Node) -> bool:
    _, *parts = quotient.walk()
    return len(parts) <= 8 and not any(
        (isinstance(part, Binary) and part.operator == "/")
        or (isinstance(part, Call) and part.function in ("Derivative", "Sum", "Product"))
        for part in parts
    )
