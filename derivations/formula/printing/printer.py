"""The walk over the tree that decides every bracket and every multiplication dot."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from copy import copy
from dataclasses import replace

from ..given import Given
from ..operators import bound_names, free_names
from ..tree import Binary, Call, Definition, Index, Name, Negation, Node, Number, Relation, Tuple
from .calls import has_partials, print_call
from .context import in_context
from .entrywise import is_entrywise, print_entrywise, spread
from .names import dissect
from .notation import Notation
from .printed import Break, Edge, Height, Level, Printed, row
from .setter import Setter
from .statements import print_statement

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
        self.functions = _FUNCTION_LETTERS | {call.function for call in calls}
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
            self._printed[key] = node, self._print(node, followed)
        return self._printed[key][1]

    def _print(self, node: Node, followed: bool) -> Printed:
        match node:
            case Number(digits):
                return self._number(digits)
            case Name():
                return self._variable(node)
            case Index():
                return self.indexed(node)
            case Call():
                return print_call(self, node, followed)
            case Negation(operand):
                return self._negative(self.operand(operand, Level.EVALUATED, followed))
            case Binary("+" | "-"):
                return self._terms(node)
            case Binary() if is_entrywise(node):
                return print_entrywise(self, node, followed)
            case Binary("*", left, right):
                return self._product(left, right, followed)
            case Binary("/", top, bottom) if node in self.slashed:
                return self._slash(top, bottom)
            case Binary("/", top, bottom):
                return self._quotient(top, bottom)
            case Binary("^", base, exponent):
                return self.power(self.operand(base, Level.CLOSED), self.script(exponent))
            case Tuple(items):
                return self.setter.bracket(self.listed(items))
        return print_statement(self, node)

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
                return small._slash(top, bottom)
        return small.print(node)

    def small(self, subscript: bool = False) -> Printer:
        small = copy(self)
        small.setter = replace(self.setter, small=True)
        small.in_subscript = subscript
        return small

    def power(self, base: Printed, exponent: Printed, form: str = "power") -> Printed:
        named = f"{form} {exponent.text}"
        form = named if named in self.setter.table.forms else form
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

    def _variable(self, node: Name) -> Printed:
        printed = self.setter.name(node.name, as_typed=node.sense.clashes)
        if printed.last is not Edge.LETTER:
            return printed
        if node.name in _PREFIXES and node.name not in self.setter.overrides:
            return printed.but(last=Edge.PREFIX)
        is_called = not self.functions.isdisjoint((node.name, dissect(node.name).stem))
        return printed.but(last=Edge.FUNCTION_LETTER) if is_called else printed

    def _terms(self, node: Binary) -> Printed:
        left, right = node.left, node.right
        first = self.operand(left, Level.SUM, leading=True)
        second = self.operand(right, Level.EVALUATED)
        if (hanging := _hanging_indices(left)) and hanging & free_names(right):
            first = self.setter.bracket(first)
        if _is_evaluation(right) and second.level < Level.CLOSED and _varies(left, right):
            second = self.setter.bracket(second)
        first, second = spread(self, left, first, node), spread(self, right, second, node)
        return row(Level.SUM, first, self.setter.gap(node.operator, 1), second)

    def _number(self, digits: str) -> Printed:
        mantissa, _, exponent = digits.lower().partition("e")
        printed = Printed((mantissa,), Level.SYMBOL, first=Edge.DIGIT, last=Edge.DIGIT)
        if not exponent:
            return printed
        size: Node = Number(str(abs(int(exponent))))
        scale = self.print(Binary("^", Number("10"), Negation(size) if "-" in exponent else size))
        if mantissa == "1":
            return scale
        return row(Level.PRODUCT, printed, f" {self.signs['cross']} ", scale)

    def _negative(self, operand: Printed) -> Printed:
        level = min(operand.level, Level.PRODUCT)
        return row(level, self.signs["negative"], operand).but(first=Edge.MINUS)

    def _quotient(self, top: Node, bottom: Node) -> Printed:
        unsigned = _without_leading_minus(top)
        fraction = self.fraction(
            self.inside_fraction(unsigned or top), self.inside_fraction(bottom)
        )
        return self._negative(fraction) if unsigned else fraction

    def _slash(self, top: Node, bottom: Node) -> Printed:
        first = self.operand(top, Level.PRODUCT, followed=True, leading=True)
        second = self.operand(bottom, Level.POWER, followed=True)
        slash = self.signs["slash"]
        return row(Level.EVALUATED, first, Break(slash, slash, 2), second)

    def _product(self, left: Node, right: Node, followed: bool) -> Printed:
        first = self.operand(left, Level.PRODUCT, followed=True, leading=True)
        second = self.operand(right, Level.PRODUCT, followed)
        gap = self.setter.gap("dot", 3)
        like_a_call = isinstance(right, Negation) or (
            isinstance(right, Tuple) and first.last is not Edge.DIGIT
        )
        dotted = _needs_dot(first, second) or like_a_call or _bars_meet(left, right)
        if not (self.setter.table.spoken or self.in_subscript or dotted):
            glue = self.signs["thin" if _needs_room(first.last, second.first) else "beside"]
            gap = Break(glue, gap.opening, gap.cost)
        return row(Level.PRODUCT, first, gap, second)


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
    alone = alone and isinstance(node, Relation | Definition)
    return [quotient for child in node.children() for quotient in low_quotients(child, alone)]


def _is_short_quotient(quotient: Node) -> bool:
    _, *parts = quotient.walk()
    return len(parts) <= 8 and not any(
        (isinstance(part, Binary) and part.operator == "/")
        or (isinstance(part, Call) and part.function in ("Derivative", "Sum", "Product"))
        for part in parts
    )


def _without_leading_minus(node: Node) -> Node | None:
    """`-y*x/p` has its minus before the bar; `(-y)/p` has it above."""
    match node:
        case Negation(operand) if not node.bracketed:
            return operand
        case Binary("*", left, _) if not node.bracketed:
            unsigned = _without_leading_minus(left)
            return unsigned and replace(node, left=unsigned)
    return None


def _hanging_indices(node: Node) -> set[str]:
    """Those of its sums and limits that no bracket ends: `Σ z_i + z_i` would read as one sum."""
    match node:
        case Binary("+" | "-", left, right) if not node.bracketed:
            return _hanging_indices(left) | _hanging_indices(right)
        case Binary("*", _, last) | Negation(last) if not node.bracketed:
            return _hanging_indices(last)
        case Call("Sum" | "Product" | "Limit" | "log" | "Derivative", [body, *_]):
            if node.bracketed or node.sense.is_defined:
                return set()
            is_enclosed = isinstance(body, Binary) and body.operator in "+-"
            return bound_names(node) | (set() if is_enclosed else _hanging_indices(body))
    return set()


def _is_evaluation(node: Node) -> bool:
    return isinstance(node, Call) and node.function == "Subs" and len(node.arguments) == 3


def _varies(terms: Node, evaluation: Node) -> bool:
    """Whether it would matter if the bar of `x + x|_{x=0}` took in the terms before it."""
    _, variable, _ = evaluation.children()
    return not free_names(terms).isdisjoint(free_names(variable))


def _bars_meet(left: Node, right: Node) -> bool:
    """Without a dot, `|x|y|z|` could be one absolute value inside another."""
    return all(
        any(isinstance(node, Call) and node.function == "Abs" for node in side.walk())
        for side in (right, left)
    )


def _needs_dot(first: Printed, second: Printed) -> bool:
    before, after = first.last, second.first
    if after in (Edge.DIGIT, Edge.FRACTION, Edge.WORD):
        return True
    if before is Edge.DIGIT:
        return first.parts[-1] in ("0", "1")  # such a factor is there to be seen
    if before in (Edge.WORD, Edge.INITIALS, Edge.ARGUMENT, Edge.PREFIX) or after is Edge.INITIALS:
        return True
    if before is Edge.DERIVATIVE:
        return after is not Edge.DERIVATIVE
    if before is Edge.FRACTION:
        return after is Edge.DERIVATIVE
    return before is Edge.FUNCTION_LETTER and after is Edge.BRACKET


def _needs_room(before: Edge, after: Edge) -> bool:
    if after in (Edge.DERIVATIVE, Edge.INITIALS):
        return True
    return (before, after) == (Edge.FRACTION, Edge.LETTER)
