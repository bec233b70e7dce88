"""From a loose tree to a formula of ours, in which each product is of numbers or of matrices."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from ..syntax.source import to_text
from ..syntax.tree import (
    Binary,
    Call,
    Conditional,
    Index,
    Logic,
    Name,
    Negation,
    Node,
    Number,
    Relation,
    Transpose,
    Tuple,
)
from .loose import (
    BINDERS,
    BOLD,
    CHANCE,
    DERIVATIVES,
    DOT,
    HADAMARD,
    MEANS,
    OVER_ALL,
    Doubts,
    Unclear,
    flattened,
    is_symbol,
)
from .sizes import ONE, Form, Misfit, Size, alike, described, form_of, rank_of
from .symbols import Sorted, Symbols
from .usage import keys_in, reached

_ENTRYWISE = {"exp", "sqrt", "sin", "cos", "tan", "atan", "sinh", "cosh", "tanh", "sigma"}
_ENTRYWISE |= {"relu", "softplus", "sign", "erf", "floor", "ceil"}
_NORMS = {"norm": 1, "norm2": 1, "norm1": 1, "Abs": 1, "normF": 2}  # with the rank that each takes
_OF_ONE = (*_ENTRYWISE, *_NORMS, "log", "ln", "det", "trace", "diag", "softmax")
_OF_NUMBERS = {"factorial": 1, "binomial": 2, "Gamma": 1}
_MOSTLY_VECTORS = frozenset("bhuvwxyz")
_ONE = Number("1")
MAX_EVENTS, MAX_TABLE_INDICES = 4, 5
LAYOUT = "whether a gradient is a row"
UNDOTTED = "whether two vectors side by side are a dot product"


@dataclass
class Sorter(Symbols):
    doubts: Doubts = field(default_factory=Doubts)
    events: set[str] = field(default_factory=set)
    tables: set[str] = field(default_factory=set)
    table_indices: dict[str, Size] = field(default_factory=dict)
    laws: set[str] = field(default_factory=set)  # the subscripts of its means

    def sorted(self, tree: Node) -> Sorted:
        match tree:
            case Number(digits):
                return Number(digits), None
            case Name(name):
                return self.symbol(name)
            case Index(Name()):
                return self.entry(tree)
            case Index(base):
                node, form = self.sorted(base)
                return self.subscripted(node, tree, [x for x in form or () if x is not ONE]), None
            case Negation(operand):
                node, form = self.sorted(operand)
                return _negated(node), form
            case Transpose(operand):
                node, form = self.sorted(operand)
                if is_symbol(operand) and not form:
                    raise Unclear("the transpose of a number is not read")
                return _transposed(node, form)
            case Binary("^", base, exponent):
                return self.power(base, exponent)
            case Binary(operator, left, right):
                return self.operation(operator, self.sorted(left), self.sorted(right))
            case Call():
                return self.called(tree)
        raise Unclear("it is no formula")

    def operation(self, operator: str, left: Sorted, right: Sorted) -> Sorted:
        (a, one), (b, other) = left, right
        if operator in "+-":
            if bool(one) != bool(other) and Number("0") in (a, b):
                return Binary(operator, a, b), one or other
            return Binary(operator, a, b), alike(one, other)
        if operator == "/":
            return Binary("/", a, b), alike(None, other) or one
        is_free = isinstance(b, Name) and b.name not in (*self.usage.numbers, *self.known.shapes)
        if rank_of(one) == 2 and not other and is_free and to_text(b) in _MOSTLY_VECTORS:
            raise Misfit("a number follows a matrix")
        if not (one and other):
            return Binary("*", a, b), one or other
        if operator == HADAMARD:
            return Binary("*", a, b), alike(one, other)
        if one[1] is other[1] is ONE and (operator == DOT or self.doubts.turned == UNDOTTED):
            alike(one, other)
            return Call("dot", (a, b)), None
        try:
            one[1].match(other[0], of_factors=True)
        except Misfit as misfit:
            raise Misfit(f"{described(one)} times {described(other)}", misfit.stated) from None
        if one[1] is ONE and not isinstance(b, Transpose):
            b = replace(b, bracketed=True)
        return Binary("@", a, b), form_of(one[0], other[1])

    def power(self, base: Node, exponent: Node) -> Sorted:
        is_own = "e" in (*self.usage.definitions, *self.parameters) and isinstance(exponent, Number)
        if base == Name("e") and not is_own:
            has_entries = any(isinstance(x, Index) for x in exponent.walk())
            if "i" in {*keys_in(exponent)} - self.usage.bound and not has_entries:
                raise Unclear("`i` may be imaginary")
            node, form = self.sorted(exponent)
            if rank_of(form) == 2:
                raise Unclear("it has the exponential of a matrix")
            return Call("exp", (node,)), form
        (node, form), power = self.sorted(base), self.number(exponent)
        if not form:
            return Binary("^", node, power), None
        if isinstance(power, Negation):
            node, power = Call("inv", (node,)), power.operand
        if rank_of(form) == 1 or not (isinstance(power, Number) and power.digits.isdecimal()):
            raise Unclear("the power of an array is not read")
        form[0].match(form[1])
        return node if power == _ONE else Call("matrix_power", (node, power)), form

    def called(self, call: Call) -> Sorted:
        function, arguments = call.unprimed, call.arguments
        if function in self.usage.definitions or (call.primes and function not in _ENTRYWISE):
            return self.call(call)
        if function.startswith(CHANCE):
            return self.chance(call)
        if function in BINDERS:
            return self.repeated(call)
        if function in DERIVATIVES:
            return self.derivative(call)
        if function in (*MEANS, "under"):
            return self.mean(call), None
        match function, arguments:
            case "?", _:
                return self.opaque(call)
            case "Limit", [body, Name(name), point]:
                with self.within(bound={**self.bound, name: None}, is_in_a_derivative=True):
                    inside = self.number(body)
                return Call("Limit", (inside, self.name(name), self.number(point))), None
            case "percent", [share]:
                return Binary("/", self.number(share), Number("100")), None
            case "zeros", []:
                return Number("0"), None
            case "ones", []:
                return Call("ones", (self.size(size := Size()),)), (size, ONE)
            case "rows", [Number(width), *cells]:
                return self.written_out(int(width), cells)
            case "Max" | "Min", [_, _, *_]:
                return Call(function, tuple(map(self.number, arguments))), None
            case "ln", [inside, base]:
                return Call("log", (self.number(inside), self.number(base))), None
            case "dot", [one, other]:
                return self.operation(DOT, self.sorted(one), self.sorted(other))
            case _ if _OF_NUMBERS.get(function) == len(arguments):
                return Call(function, tuple(map(self.number, arguments))), None
            case _, [only] if found := self.of_one(call, only):
                return found
        return self.call(call)

    def of_one(self, call: Call, argument: Node) -> Sorted | None:
        function = call.unprimed
        if function not in _OF_ONE:
            return None
        node, form = self.sorted(argument)
        rank = rank_of(form)
        if function in ("log", "ln"):
            if rank == 2:
                raise Unclear("it has the logarithm of a matrix")
            base = self.known.log_base if function == "log" else ""
            return Call("log", (node, Number(base)) if base else (node,)), form
        if function in _ENTRYWISE or (function == "Abs" and not form):
            return Call(call.function, (node,)), form
        if form and rank == 2 and function in ("det", "trace", "Abs"):
            form[0].match(form[1])
            return Call("trace" if function == "trace" else "det", (node,)), None
        if form and form[1] is ONE and function in ("diag", "softmax"):
            return Call(function, (node,)), (form[0], form[0]) if function == "diag" else form
        if function == "trace" and not form:
            return node, None
        if is_guessed := function in ("norm", "norm2") and rank == 2:
            self.doubts.guesses.append("it is not plain which norm of a matrix is meant")
        if is_guessed or _NORMS.get(function) == rank:
            return Call("norm", (node, _ONE) if function == "norm1" else (node,)), None
        raise Misfit(f"`{function}` is taken of {described(form)}")

    def written_out(self, width: int, cells: list[Node]) -> Sorted:
        entries = list(map(self.number, cells))
        rows = [Tuple(tuple(entries[k : k + width])) for k in range(0, len(entries), width)]
        sizes = [ONE if n == 1 else Size(str(n)) for n in (len(rows), width)]
        if len(entries) == 1:
            return entries[0], None
        node = Tuple(tuple(entries if width == 1 else rows)) if rows[1:] else Transpose(rows[0])
        return node, form_of(*sizes)

    def repeated(self, call: Call) -> Sorted:
        body, limits = call.arguments
        index, first, last = limits.children()
        name, function = flattened(index), call.function
        variable = name.removesuffix("_prime")
        is_of_a_table = any(Name(name) in x.walk() for x in self.usage.outcomes)
        if is_of_a_table and (first == OVER_ALL or first == Negation(last)):
            size: Size | None = self.table_indices.setdefault(variable, Size())
            function = "Sum" if function == "Integral" else function
            if size and first == OVER_ALL != last:
                size.match(Size(flattened(last)))
        elif function == "Integral" and first == OVER_ALL:
            raise Unclear("an integral has no limits")
        elif first == OVER_ALL:
            size = Size("" if last == OVER_ALL else flattened(last))
            entries = (x for x in body.walk() if isinstance(x, Index) or self.is_unknown(x))
            if not any(Name(name) in entry.children() for entry in entries):
                raise Unclear("the range of a sum is not known")
        else:
            is_plain = (
                function != "Integral" and first != Number("0") and not isinstance(first, Negation)
            )
            end = getattr(last, "name", None) or getattr(last, "digits", "")
            is_size = is_plain and end not in ("", "oo", "1", *self.bound, *self.usage.definitions)
            size = Size(end) if is_size else None
        is_whole = size and (first == OVER_ALL or (is_of_a_table and first == Negation(last)))
        ends = (
            (_ONE, self.size(size))
            if size and is_whole
            else (self.number(first), self.number(last))
        )
        if size and not is_whole and size.name and not size.name.isdecimal():
            ends = ends[0], self.size(size)
        in_calculus = self.is_in_a_derivative or function == "Integral"
        with self.within(bound={**self.bound, name: size}, is_in_a_derivative=in_calculus):
            inside, form = self.sorted(body)
        if form and function != "Sum":
            raise Unclear("arrays are multiplied or integrated in turn")
        is_bare = self.known.is_alone and first == OVER_ALL
        span = self.name(name) if is_bare else Tuple((self.name(name), *ends))
        return Call(function, (inside, span)), form

    def is_unknown(self, node: Node) -> bool:
        known = (*_OF_ONE, *_OF_NUMBERS, "Max", "Min", *self.usage.definitions)
        return isinstance(node, Call) and node.function not in known

    def derivative(self, call: Call) -> Sorted:
        body, *variables = call.arguments
        if not variables:
            line = self.known.definitions.get(getattr(body, "name", ""))
            applied = line.target if line else body
            calls = (
                x for x in self.usage.nodes if isinstance(x, Call) and x.function in DERIVATIVES
            )
            others = {variable for each in calls for variable in each.arguments[1:]}
            match applied:
                case Call(name, [only]) if name in self.usage.definitions and others <= {only}:
                    variables = [only]
                case _:
                    raise Unclear("a gradient's variable is not read")
        by = variables[0]
        if isinstance(by, Binary) and (by.operator, by.right) == ("^", Number("2")):
            slope = Call("Derivative", (body, by.left))  # as by a variance
            return self.sorted(Binary("/", slope, Binary("*", Number("2"), by.left)))
        if not is_symbol(by) or by == Name("pi"):
            raise Unclear("a derivative's variable is not read")
        lines = reached([body], self.usage.definitions).values()
        trees = [body, *(line.body for line in lines)]
        stems = {_stem(key) for tree in trees for key in keys_in(tree)}
        is_absent = stems.isdisjoint(map(_stem, [*keys_in(by)][:2]))
        if is_absent and stems and not self.known.is_alone:
            raise Unclear("it is not said how one quantity depends on another")
        with self.within(is_in_a_derivative=True):
            (node, form), (variable, along) = self.sorted(body), self.sorted(by)
        if not isinstance(variable, Name | Index):
            raise Unclear("a derivative's variable is not read")
        if not along:
            if call.function == "hessian":
                return Call("Derivative", (node, variable, variable)), form
            return Call("Derivative", (node, variable)), form
        if call.function == "hessian" and not form and rank_of(along) == 1:
            return Call("hessian", (node, variable)), (along[0], along[0])
        if form and form[1] is along[1] is ONE and call.function != "hessian":
            jacobian = Call("jacobian", (node, variable)), (form[0], along[0])
            is_turned = self.doubts.takes_second("the layout of a Jacobian")
            return _transposed(*jacobian) if is_turned != (call.function == "grad") else jacobian
        if form or call.function == "hessian":
            raise Unclear("an array is differentiated by a matrix")
        gradient = Call("grad", (node, variable)), along
        is_turned = call.function == "Derivative" and self.doubts.takes_second(LAYOUT)
        return _transposed(*gradient) if is_turned else gradient

    def mean(self, call: Call) -> Node:
        law: Node = Name("")
        if call.function == "under":
            inner, law = call.arguments
            assert isinstance(inner, Call)
            call = inner
        if isinstance(law, Call) and law.function.startswith(CHANCE) and call.function == "E":
            total: Node = Binary("*", law, call.arguments[0])
            for variable in getattr(law.arguments[0], "subjects", ()):
                total = Call("Sum", (total, Tuple((variable, OVER_ALL, OVER_ALL))))
            self.usage.random = set()
            return self.number(total)
        self.laws.add(str(law))
        has_its_arguments = len(call.arguments) == 1 + (call.function == "Cov")
        if len(self.laws) > 1 or self.is_in_a_derivative or not has_its_arguments:
            raise Unclear("it is not plain what a mean is taken over")
        with self.within(leaves=set()):
            nodes, inside = tuple(map(self.number, call.arguments)), self.leaves
        self.leaves |= inside
        if inside.isdisjoint(self.usage.random) and inside - self.known.constants:
            if not inside.isdisjoint(self.usage.numbers) or any("(" in key for key in inside):
                raise Unclear("it is not plain what is random")
            self.doubts.guesses.append("it is not plain what is random")
            self.usage.random |= inside - self.known.constants
        return Index(Name("E"), nodes) if call.function == "E" else Call(call.function, nodes)

    def chance(self, call: Call) -> Sorted:
        outcomes, looks = call.arguments
        assert isinstance(outcomes, Conditional) and isinstance(looks, Call)
        everything = [node for each in self.usage.outcomes for node in each.walk()]
        values = {node.digits for node in everything if isinstance(node, Number)}
        own = {node.name for node in outcomes.walk() if isinstance(node, Name)}
        letters = {flattened(each) for each in looks.arguments[1:]} - own
        is_summed = any(getattr(node, "name", "") in self.usage.bound for node in everything)
        of_events = bool(values) or any(isinstance(node, Logic) for node in everything)
        is_few = len({node for node in everything if isinstance(node, Name)}) <= MAX_EVENTS
        is_plain = not (is_summed or any(isinstance(node, Relation) for node in everything))
        of_events |= (
            call.function == CHANCE + "P" and is_plain and is_few and not self.table_indices
        )
        is_odd = not values <= {"0", "1"} or (of_events and is_summed)
        is_indexed = letters & self.usage.bound or any(
            map(self.hidden_indices, own - self.bound.keys())
        )
        if is_odd or is_indexed or self.is_in_a_derivative or self.parameters:
            return self.opaque(looks)
        table = call.function.removeprefix(CHANCE)
        self.leaves.add(table + "()")
        convert = self.event if of_events else self.table_index
        subjects, conditions = (
            tuple(map(convert, x)) for x in (outcomes.subjects, outcomes.conditions)
        )
        if of_events:
            self.tables.add(table)
            if len(self.tables) > 1 or len(self.events) > MAX_EVENTS:
                raise Unclear("it has too many events")
        else:
            table = self.name("Pr()" if table == "P" else table + "()").name
            self.tables.add(table)
            if len(self.table_indices) > MAX_TABLE_INDICES:
                raise Unclear("it has too many random variables")
        arguments = (Conditional(subjects, conditions),) if conditions else subjects
        return Call("P" if of_events else table, arguments), None

    def event(self, event: Node) -> Node:
        match event:
            case Logic():
                return event.map(self.event)
            case Relation([variable, Number("0")]):
                return Logic("not", (self.event(variable),))
            case Relation([variable, _]):
                return self.event(variable)
        self.events.add(name := self.name(flattened(event)).name)
        return Name(name)

    def table_index(self, outcome: Node) -> Node:
        """`X = x` is the index `x`, and a summed `z'` is another value of `z`."""
        name = flattened(outcome.operands[1] if isinstance(outcome, Relation) else outcome)
        variable = name.removesuffix("_prime") if name in self.bound else name
        size = self.table_indices.setdefault(variable, Size())
        if name in self.bound:
            self.subscript(Name(name), size)
        else:
            self.leaves.add(variable)
        index = self.name(variable)
        return index if variable == name else Relation((index, self.name(name)), ("=",))


def _stem(key: str) -> str:
    """The same for a matrix and for its entries."""
    return key.lstrip(BOLD).replace("[]", "").lower()


def _negated(node: Node) -> Node:
    """The sign goes to the first factor, where it is written."""
    if isinstance(node, Binary) and node.operator in "*/@":
        return replace(node, left=_negated(node.left))
    return Negation(node)


def _transposed(node: Node, form: Form) -> Sorted:
    if not form:
        return node, None
    return node.operand if isinstance(node, Transpose) else Transpose(node), (form[1], form[0])
