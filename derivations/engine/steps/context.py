"""What is known at one spot of a line: the `given` lines and the sums around the spot.

From those, what a name stands for: by the author's definition, or by a function's record.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, lru_cache, partial

from ..functions import FUNCTIONS, Action, Function
from ..prover.checker import check
from ..semantics.builtins import form_of, tree_of
from ..semantics.deltas import slope_in
from ..semantics.given import Given, parameters
from ..semantics.instances import MAX_TERMS_WRITTEN_OUT
from ..semantics.meaning import scope_of
from ..semantics.shapes import Shapes, declared_range, is_unspecified
from ..semantics.terms import variable
from ..syntax.errors import FormulaError
from ..syntax.operators import (
    GRADIENTS,
    INDEX_LETTERS,
    REPEATED,
    bound_names,
    free_names,
    name_of,
    nested,
    rebound,
    subscripted,
    substitute,
    unused_letter,
)
from ..syntax.tree import (
    Call,
    Definition,
    Index,
    Membership,
    Name,
    Node,
    Number,
    Range,
    Shape,
    Statement,
    Tuple,
    number,
)
from .algebra import Factor, Product, as_exponent, collected, key, negated, product_of, terms, total
from .style import DEFINITION, inline
from .trees import ONE, ZERO, Series, call, compared, is_arithmetic, is_call, minus, plus, times

SUBSTITUTION = "substitute the value"
ANY_INDEX = Name("'k")  # no author can write this name


@dataclass(frozen=True)
class Context:
    given: Given
    question: Node  # the line that the working starts from
    taken: frozenset[str]  # names that a summation index must not hide
    shapes: Shapes = field(compare=False)
    bound: tuple[Membership, ...] = ()  # the indices of the sums around this spot
    varying: frozenset[str] = frozenset()  # the variables of the derivatives around it
    in_matrices: bool = False  # whether the working is in matrix notation

    def __hash__(self) -> int:
        return hash(self.taken)  # far quicker than hashing the trees

    @classmethod
    def of(cls, line: Node, given: Given) -> Context:
        hidden = (outer_names(name, given) for name in given.definitions)
        question = explicit(line, given)
        taken = free_names(question).union(given.definitions, *hidden)
        return cls(given, question, taken, Shapes(given))

    def inside(self, node: Node) -> Context:
        """The context of the node's children."""
        match node:
            case Call("Subs", (_, Name() as name, value)) if self.in_matrices:
                return self if shape(name, self) else declaring(name, value, self)
        if not (series := Series.of(node, REPEATED)):
            return self
        bound = (*self.bound, Membership((Name(series.index),), series.span))
        return replace(self, taken=self.taken | {series.index}, bound=bound)

    def is_derivative(self, node: Node) -> bool:
        return is_call(node, "Derivative", *(set(GRADIENTS) - self.given.definitions.keys()))

    def has_derivative(self, node: Node) -> bool:
        return any(map(self.is_derivative, node.walk()))

    @cached_property
    def variables(self) -> list[Node]:
        """Those of the question's derivatives."""
        derivatives = filter(self.is_derivative, self.question.walk())
        return [list(derivative.children())[1] for derivative in derivatives]

    @cached_property
    def constrained(self) -> frozenset[str]:
        """The names of which the domain says more than their shapes."""
        lines = (line for line in self.given.lines if not isinstance(line, Definition))
        free = (
            line
            for line in lines
            if not (isinstance(line, Membership) and is_call(line.domain, "reals"))
        )
        return frozenset().union(*map(self.reach, free))

    def proves(self, claim: Node) -> bool:
        names = free_names(claim)
        ranges = (line for line in self.bound if not free_names(line.members[0]).isdisjoint(names))
        try:
            return bool(check(claim, self.given + Given(tuple(ranges))))
        except FormulaError:
            return False

    def built_in(self, node: Node, action: Action | None = None) -> Function | None:
        """The record of the function that is called, unless the author has defined that name."""
        name = node.function if isinstance(node, Call) else ""
        function = None if name in self.given.definitions else FUNCTIONS.get(name)
        return function if function and action in (None, function.action) else None

    def range_of(self, index: Node) -> Range | None:
        ranges = [line.domain for line in self.bound if line.members == (index,)]
        if ranges and isinstance(ranges[-1], Range):
            return ranges[-1]
        return declared_range(index, self.given)

    def new_index(self, span: Range, avoiding: frozenset[str] = frozenset()) -> str:
        """An index that the author declared for this range if one is free, else a new letter."""
        taken = self.taken | avoiding
        declared = self.given.memberships
        fitting = (name for name in declared if declared_range(Name(name), self.given) == span)
        mentioned = (node for line in self.given.lines for node in line.walk())
        letters = {node.name for node in mentioned if isinstance(node, Name)} & set(INDEX_LETTERS)
        return next((n for n in fitting if n not in taken), None) or unused_letter(taken | letters)

    def summed(self, summand: Callable[..., Node], shape: Shape, *about: Node) -> Node:
        """The sum over a new index for each range. They are none of the names in `about`."""
        if not shape:
            return summand()
        assert shape[0], "a formula that sums a vector of no length has no meaning"
        index = Name(self.new_index(shape[0], frozenset().union(*map(free_names, about))))
        inner = self.summed(partial(summand, index), shape[1:], index, *about)
        return call("Sum", inner, Tuple((index, *shape[0].children())))

    def apart(self, node: Node) -> Node:
        """The formula with a new name for each summation index that hides an outer name."""
        series = Series.of(node, REPEATED)
        if isinstance(node, Call) and series and series.index in self.taken:
            new = self.new_index(series.span, free_names(series.body))
            node = rebound(node, series.at(Name(new)), new)
        return node.map(self.inside(node).apart)

    def reach(self, node: Node, held: frozenset[str] = frozenset()) -> frozenset[str]:
        """The names that a formula depends on, through all definitions but those `held`."""
        found, waiting = set(), list(free_names(node))
        while waiting:
            name = waiting.pop()
            if name not in found:
                found.add(name)
                defined = name.removesuffix("()")
                if defined in self.given.definitions and name not in held:
                    waiting += outer_names(defined, self.given)
        return frozenset(found)

    def parts(self, node: Node, held: frozenset[str] = frozenset()) -> Iterator[Node]:
        """Every part of a formula, and of the definitions that it depends on."""
        yield from node.walk()
        names = {name.removesuffix("()") for name in self.reach(node, held)} - held
        for name, definition in self.given.definitions.items():
            if name in names:
                yield from explicit(definition.body, self.given).walk()


@lru_cache(maxsize=20_000)
def shape(node: Node, context: Context) -> Shape:
    return context.shapes.of(node)


@lru_cache(maxsize=256)
def declaring(name: Name, like: Node, context: Context) -> Context:
    """The context in which a new name stands for any array of the shape of this one."""
    sizes = [span.last for span in shape(like, context) if span]
    if not sizes:
        return context
    given = context.given + Given((Membership((name,), call("reals", *sizes)),))
    return replace(context, given=given, shapes=Shapes(given), taken=context.taken | {name.name})


def acts_on_entries(node: Node, context: Context) -> bool:
    """Whether it is arithmetic or a built-in or unspecified function of numbers."""
    if not isinstance(node, Call):
        return is_arithmetic(node)
    if node.primes or is_unspecified(node.function, context.given):
        return True
    if function := context.built_in(node, Action.ENTRYWISE):
        return len(node.arguments) > 1 or not function.is_associative
    return node.function == "indicator" and node.function not in context.given.definitions


def with_operands(node: Node, change: Callable[[Node], Node]) -> Node:
    """An entrywise operation on other operands. Those of an indicator are in its statement."""

    def changed(part: Node) -> Node:
        return part.map(changed) if isinstance(part, Statement) else change(part)

    return node.map(changed)


def contractions(term: Product, index: str, context: Context) -> Iterator[tuple[Node, Node]]:
    """For each delta that lets only one value of the index through: it, and the term there."""
    indices = [index, *(name_of(line.members[0]) for line in context.bound)]
    scope = scope_of(context.given, {name: variable(name) for name in indices})
    for position, factor in enumerate(term.factors):
        is_delta = is_call(factor.base, "delta") and factor.power > 0
        if is_delta and (slope := slope_in(scope.number(factor.base), variable(index))):
            mine, other = list(factor.base.children())[::slope]
            place = total(collected(terms(other) + terms(negated(mine)) + terms(Name(index))))
            if index not in free_names(place):
                yield place, substitute(term.spliced(position, Product()).tree(), {index: place})


@lru_cache(maxsize=1024)
def outer_names(name: str, given: Given) -> frozenset[str]:
    """The names in a definition's body, other than its parameters."""
    definition = given.definitions[name]
    return free_names(explicit(definition.body, given)) - set(parameters(definition))


def explicit(node: Node, given: Given) -> Node:
    """The one spelling that the rules read: a range on each sum, a variable to each derivative."""
    node = nested(node) if isinstance(node, Call) else node
    node = replace(node, place=None, bracketed=False).map(lambda part: explicit(part, given))
    match node:
        case Index(base, indices):
            return subscripted(base, *indices)
        case Call(name, (body, i)) if name in REPEATED and (span := declared_range(i, given)):
            return call(name, body, Tuple((i, *span.children())))
        case Call("grad", arguments) if "grad" not in given.definitions:
            return call("Derivative", *arguments)
    return node


def abbreviated(node: Node, given: Given) -> Node:
    """`Sum(f, i)` for `Sum(f, (i, 1, K))`, where that is the declared range of `i`."""
    node = node.map(lambda part: abbreviated(part, given))
    match node, Series.of(node, REPEATED):
        case Call(name), Series(body, index, span) if declared_range(Name(index), given) == span:
            return call(name, body, Name(index))
    return node


@lru_cache(maxsize=20_000)
def definition_of(node: Node, context: Context) -> Node | None:
    """The body of the author's definition of `L`, `f(x)` or `phat[i]`, its arguments put in."""
    match node:
        case Name(name):
            arguments: tuple[Node, ...] = ()
        case Call(name, arguments) | Index(Name(name), arguments):
            pass
        case _:
            return None
    definition = context.given.definitions.get(name)
    if definition is None or len(names := parameters(definition)) > len(arguments):
        return None
    body = explicit(definition.body, context.given)
    body = substitute(body, dict(zip(names, arguments, strict=False)))
    return entry(body, context, *arguments[len(names) :])


def unfolded(node: Node, context: Context) -> Node | None:
    if body := definition_of(node, context):
        return body
    match node:
        case Call("Expectation", (body, Name(index), P)):

            def weighted(at: Node) -> Node:
                return times(entry(P, context, at), substitute(body, {index: at}))

            return _added_up(weighted, context, node, P)
        case Call() if context.built_in(node, Action.VECTORS_TO_NUMBER):
            return spelt_out(node, context)
        case Index(base, indices) if (opened := entry(base, context, *indices)) != node:
            return opened
    return evaluated(node, context)


def evaluated(node: Node, context: Context) -> Node | None:
    """`3^2` for `Subs(t^2, t, 3)`. The value also goes into the definitions that use `t`."""
    if not is_call(node, "Subs") or not bound_names(node):
        return None
    [name], (body, _, point) = bound_names(node), node.children()

    def opened(part: Node) -> Node:
        is_opened = part != Name(name) and name in context.reach(part, held=frozenset([name]))
        inside = part.map(opened) if is_opened else part
        definition = is_opened and name_of(part) != name and definition_of(inside, context)
        return opened(definition) if definition else inside

    return None if context.has_derivative(body) else substitute(opened(body), {name: point})


def spelt_out(f: Node, context: Context) -> Node | None:
    """A built-in function, or an entry of one, as its record defines it."""
    whole, subscripts = (f.base, f.indices) if isinstance(f, Index) else (f, ())
    if not (function := context.built_in(whole)):
        return None
    arguments = tuple(whole.children())
    names, definition = form_of(function, len(arguments))

    def at(text: Node, *place: Node) -> Node:
        match text:
            case Name(name) if name in names:
                return entry(arguments[names.index(name)], context, *place)
            case Call("Sum", (summand,)):
                return _added_up(partial(at, summand), context, f, *arguments)
        return text.map(lambda part: at(part, *place))

    preferred = (at(tree_of(text), *subscripts) for text in function.worked_as)
    usable = (form for form in preferred if _logs_are_defined(form, context))
    return next(usable, None) or (definition and at(definition, *subscripts))


def _logs_are_defined(form: Node, context: Context) -> bool:
    """An outcome that a distribution rules out has no logarithm to differentiate."""
    arguments = (next(part.children()) for part in form.walk() if is_call(part, "log"))
    return all(context.inside(form).proves(compared(u, ">", ZERO)) for u in arguments)


def at_argument(function: Function, text: str, argument: Node) -> Node:
    """A text of the record of a function of one number, such as its derivative."""
    [name], _ = form_of(function, 1)
    return substitute(tree_of(text), {name: argument})


def _added_up(term: Callable[..., Node], context: Context, whole: Node, *vectors: Node) -> Node:
    spans = shape(vectors[0], context)
    # The denominator of an entry stays one sum, so that it can be recognised afterwards.
    is_listed = not isinstance(whole, Index) and any(is_written_out(v, context) for v in vectors)
    if is_listed and len(spans) == 1 and spans[0] and (few := positions(spans[0])):
        return plus(*map(term, few))
    return context.summed(term, spans, whole)


def positions(span: Range) -> list[Node]:
    """The numbers in a range, if they are few enough to write out."""
    first, last = as_exponent(span.first), as_exponent(span.last)
    if isinstance(first, Fraction) and isinstance(last, Fraction):
        numbers = range(int(first), int(last) + 1)
        return list(map(number, numbers)) if len(numbers) <= MAX_TERMS_WRITTEN_OUT else []
    return []


def is_written_out(vector: Node, context: Context) -> bool:
    if body := definition_of(vector, context):
        return is_written_out(body, context)
    if is_arithmetic(vector) and not isinstance(vector, Call):
        return any(is_written_out(part, context) for part in vector.children())
    return isinstance(vector, Tuple) or bool(context.built_in(vector, Action.DISTRIBUTION))


def entry(vector: Node, context: Context, *subscripts: Node) -> Node:
    """`z[i]/T` for the entry i of `z/T`. A number is its own entry."""
    if not subscripts or not shape(vector, context):
        return vector
    if acts_on_entries(vector, context):
        return with_operands(vector, lambda part: entry(part, context, *subscripts))
    match vector, subscripts:
        case Call(), (outcome,) if context.built_in(vector, Action.DISTRIBUTION):
            match spelt_out(vector, context), outcome:
                case Tuple(items), Number():
                    return items[int(outcome.value)]
                case Tuple((failure, success)), _:
                    return plus(times(outcome, success), times(minus(ONE, outcome), failure))
        case Tuple(items), (Number() as position, *rest):
            return entry(items[int(position.value) - 1], context, *rest)
        case Call(), _ if body := definition_of(vector, context):
            return entry(body, context, *subscripts)
    return subscripted(vector, *subscripts)


def title(function: Function) -> str:
    sign = function.sign
    return function.title or (f"${sign.latex}$" if sign else inline(Name(function.name)))


def definition_reason(quantity: Node, given: Given) -> str:
    first = next(part for part in quantity.walk() if isinstance(part, Call) or name_of(part))
    name = first.function if isinstance(first, Call) else name_of(quantity)
    if name in given.definitions:
        return DEFINITION + inline(Name(name))
    function = FUNCTIONS.get(name)
    is_opened = function and (first is quantity or function.title or function.sign)
    if function and is_opened and (not function.is_primitive or function.shapes):
        return DEFINITION + title(function)
    others = {"Subs": SUBSTITUTION, "Expectation": DEFINITION + "the expectation"}
    return others.get(name, "entry by entry")


def with_built_ins(product: Product, context: Context) -> Product:
    return _with_softmaxes(_with_sigmoids(product, context), context)


def recognised(node: Node, context: Context) -> Node:
    return with_built_ins(product_of(node), context).tree()


def _with_sigmoids(product: Product, context: Context) -> Product:
    """`sigma(z)*(1 - sigma(z))` for `exp(-z)/(1 + exp(-z))^2`."""
    for position, factor in enumerate(product.factors):
        exponential = _beside_one(factor.base)
        if exponential and factor.is_whole and factor.is_below and sigma_is_usual(context):
            inside = (term for f in product.factors if f.is_bracket for term in terms(f.base))
            if any(term.power_of(exponential) for term in inside):
                continue  # the exponential would stay in the bracket, beside the sigmoid
            [argument] = exponential.children()
            falls = terms(argument)[0].coefficient < 0
            sigmoid = call("sigma", negated(argument) if falls else argument)
            complement = minus(ONE, sigmoid)
            paired = min(max(product.power_of(exponential), Fraction()), -factor.power)
            alone = -factor.power - paired
            powers = (alone, paired) if falls else (paired, alone)
            folded = Product(factors=(Factor(sigmoid, powers[0]), Factor(complement, powers[1])))
            rest = product.spliced(position, folded).divided(Factor(exponential, paired))
            return _with_sigmoids(rest, context)
    return product


def _beside_one(node: Node) -> Node | None:
    """The `exp(u)` of `1 + exp(u)`."""
    match [term for term in terms(node) if term != Product()], len(terms(node)):
        case [Product(1, (Factor(Call("exp") as exponential, 1),))], 2:
            return exponential
    return None


def sigma_is_usual(context: Context) -> bool:
    if "sigma" not in context.given.definitions:
        return True
    [name], usual = form_of(FUNCTIONS["sigma"], 1)
    same = compared(call("sigma", Name(name)), "=", usual or ONE)
    return context.proves(substitute(same, {name: Name("'z")}))


def _with_softmaxes(product: Product, context: Context) -> Product:
    """`softmax(z)[i]` for `exp(z[i])/Sum(exp(z[k]), k)`."""
    if "softmax" in context.given.definitions:
        return product
    for below in product.factors:
        logits = _logits(below.base, context) if below.is_whole and below.is_below else None
        for position, above in enumerate(product.factors if logits else ()):
            if logits and above.is_whole and not above.is_below:
                for subscript in subscripts_in(above.base):
                    if key(above.base) == key(call("exp", entry(logits, context, subscript))):
                        share = Factor(Index(call("softmax", logits), (subscript,)))
                        folded = product.spliced(position, Product(factors=(share, above)))
                        rest = folded.divided(Factor(above.base), Factor(below.base, Fraction(-1)))
                        return _with_softmaxes(rest, context)
    return product


def _logits(node: Node, context: Context) -> Node | None:
    """The `z/T` of `Sum(exp(z[k]/T), k)`."""
    match Series.of(node):
        case Series(Call("exp", (logit,)), index, span):
            vector = _without_subscript(logit, Name(index))
            if index not in free_names(vector) and shape(vector, context) == (span,):
                same = substitute(entry(vector, context, ANY_INDEX), {ANY_INDEX.name: Name(index)})
                return vector if same == logit else None
    return None


def _without_subscript(node: Node, index: Node) -> Node:
    if isinstance(node, Index) and node.indices[-1] == index:
        return Index(node.base, node.indices[:-1]) if node.indices[:-1] else node.base
    return node.map(lambda part: _without_subscript(part, index))


def subscripts_in(node: Node) -> list[Node]:
    entries = (part for part in node.walk() if isinstance(part, Index))
    subscripts = dict.fromkeys(index for part in entries for index in part.indices)
    return [index for index in subscripts if free_names(index) <= free_names(node)]
