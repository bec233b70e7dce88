"""A term as a SymPy expression over arrays. Users' names are replaced by numbered symbols."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from copy import copy
from fractions import Fraction
from functools import cache, lru_cache, partial
from itertools import pairwise

from sympy import Add, Function, Mul, Rational, S, Symbol, ordered, sift

from ..semantics import builtins, deltas, terms
from ..semantics.recurrences import recurrence_of
from ..semantics.terms import Head, Term, TooLarge
from ..semantics.vectors import Span
from ..syntax.errors import FormulaError
from . import primitives
from .primitives import UNDEFINED, At, Choice, Delta, Either, Expr, Index, Product, Sign
from .rewrites import add, exp, is_distribution, log, multiply, power, split
from .sequences import Earlier, Rules
from .signature import Signature

MAX_CASES = 8
MAX_SLOT = 28  # NumPy broadcasts at most 32 axes

_WITHOUT_CODE = (Head.INTEGRAL, Head.LIMIT, Head.INFINITY, *terms.OPTIMA)
_WITH_A_SLOT = (Head.SUM, Head.PRODUCT, Head.ARRAY)
_OPERATIONS: dict[Head, Callable[..., Expr]] = {
    Head.ADD: add,
    Head.MUL: multiply,
    Head.POWER: power,
    Head.EXP: exp,
    Head.LOG: log,
    Head.ABS: primitives.Abs,
    Head.MAX: primitives.Max,
    Head.MIN: primitives.Min,
}


class Translation:
    """The lowest slots hold the vectors' own axes, then come the result's, then the sums'."""

    def __init__(self, signature: Signature, axes: tuple[str, ...]) -> None:
        self.signature = signature
        self.values: dict[str, Expr] = dict(signature.symbols)
        self.shapes = {
            name: tuple((terms.ONE, size) for size in vector.sizes)
            for name, vector in signature.vectors.items()
        }
        self.sequences: dict[str, Rules] = {}  # by the name of the operation that follows them
        self.earlier: dict[str, Callable[..., Expr]] = {}  # in a sequence's rule, its own terms
        self.first_sum_slot = signature.rank + len(axes)
        self.of = cache(self.translated)
        for slot, name in enumerate(reversed(axes), signature.rank):
            self.values[name] = Index(slot, *map(self.of, signature.indices[name]))
        self.spans: dict[Term, Span] = {  # of the indices in scope
            terms.variable(name): span for name, span in signature.indices.items()
        }
        self.distributions = {self.values[name] for name in signature.distributions}

    def by_cases(self, term: Term, cases: int = 1) -> Expr:
        """A label inside a logarithm or a power hides its form: take each value in turn."""
        for name, choices in self.signature.domain.choices.items():
            if cases * len(choices) <= MAX_CASES and _hides(term, name, choices):
                rising = sorted(choices, key=lambda choice: choice.value)
                result, *others = (
                    self.by_cases(terms.substitute(term, {name: choice}), cases * len(choices))
                    for choice in rising
                )
                # The nearest is meant, since no float is exactly 0.8.
                for (low, high), value in zip(pairwise(rising), others, strict=True):
                    middle = terms.number(Fraction(low.value + high.value, 2))
                    is_above = terms.compared(terms.variable(name), ">", middle)
                    result = Choice(self.of(is_above), value, result)
                return result
        return self.of(term)

    def translated(self, term: Term) -> Expr:
        match term:
            case Term(Head.NUMBER):
                return Rational(term.value.numerator, term.value.denominator)
            case Term(Head.VARIABLE):
                return self.values[term.name]
            case Term(Head.ENTRY, subscripts) if term.name in self.earlier:
                return self.earlier[term.name](self, *subscripts)
            case Term(Head.ENTRY, subscripts):
                return self.entry(self.values[term.name], self.shapes[term.name], subscripts)
            case Term(Head.GUARD | Head.WITHIN, (value, *_)) | Term(Head.SLOPE, (_, _, value)):
                return self.of(value)
            case Term(Head.SLOPE, (_, _, away_from_kinks, right, left)):
                at_kink = terms.choice(terms.delta(right, left), right, terms.KINK)
                return Either(self.of(away_from_kinks), self.of(at_kink))
            case Term(Head.TEST, (subject,)):
                return _test(self.of(subject), term.name)
            case Term(Head.CHOICE, (test, patch, usual)) if term.name == terms.PATCH:
                return Either(self.of(usual), self.of(terms.choice(test, patch, terms.GAP)))
            case Term(Head.CHOICE, (test, value, otherwise)):
                if self.of(test).is_Number:
                    return self.of(value if self.of(test) else otherwise)
                return Choice(*map(self.of, term.parts))
            case Term(Head.MAX, (terms.ZERO, other) | (other, terms.ZERO)):
                return primitives.Relu(self.of(other))
            case Term(Head.CALL, (argument,), function=record) if record:
                value = Function(f"call_{term.name}")(self.of(argument))
                if not record.domain:
                    return value
                is_inside = self.of(builtins.at(record, record.domain, argument))
                return Choice(is_inside, value, UNDEFINED)
            case Term(Head.SUM | Head.PRODUCT):
                return self.repeated(term)
            case Term(Head.PI):
                return primitives.PI
            case Term(Head.GAP | Head.KINK | Head.UNKNOWN):
                return UNDEFINED
            case Term(Head.DET | Head.INVERSE | Head.MATRIX_POWER):
                return self.of_matrix(term)
            case Term(Head.GREATEST | Head.PLACE):
                return self.extreme(term)
            case Term(Head.TERM):
                return self.term_of_sequence(term)
            case Term(Head.UNSPECIFIED):
                raise FormulaError(
                    f"`{term.name}` is any function, so it has no values. "
                    f"Give one to compile, as `{term.name}(z) := tanh(z)`."
                )
            case Term(head) if head in _WITHOUT_CODE:
                raise FormulaError(
                    "`Integral`, `Limit`, `oo` and optima cannot be compiled. "
                    "Derive the closed form and compile that."
                )
        return _OPERATIONS[term.head](*map(self.of, term.parts))

    def own_indices(self, spans: Sequence[Span]) -> list[Expr]:
        """Those of an array that lies as an argument does."""
        return [Index(len(spans) - n, *map(self.of, span)) for n, span in enumerate(spans, 1)]

    def entry(self, array: Expr, spans: Sequence[Span], subscripts: Sequence[Term]) -> Expr:
        for index, subscript in zip(self.own_indices(spans)[::-1], subscripts[::-1], strict=True):
            array = At(array, index, self.of(subscript))
        return array

    def anew(self, values: dict[str, Expr], spans: dict[Term, Span]) -> Translation:
        inner = copy(self)
        inner.of, inner.values, inner.spans = cache(inner.translated), values, spans
        return inner

    def under(self, binder: Term) -> tuple[Translation, Expr]:
        """That of the binder's body, and its index."""
        body, bound, first, last = binder.parts
        # Numbered from the inside out, so that equal sums are spelt alike wherever they stand.
        # The slot above is kept free, for a rule that nests a sum in another.
        slot = self.first_sum_slot + 2 * _nesting(body)
        if slot > MAX_SLOT:
            raise TooLarge("These sums are nested too deeply to compile.")
        index = Index(slot, self.of(first), self.of(last))
        values, spans = self.values | {bound.name: index}, self.spans | {bound: (first, last)}
        return self.anew(values, spans), index

    def laid_out(self, array: Term) -> tuple[Expr, list[Span]]:
        """An ARRAY, or a number, lying as an argument does. With it, its ranges."""
        if array.head != Head.ARRAY:
            return self.of(array), []
        inner, index = self.under(array)
        body, _, first, last = array.parts
        values, spans = inner.laid_out(body)
        spans = [(first, last), *spans]
        return At(values, index, self.own_indices(spans)[0]), spans

    def of_matrix(self, term: Term) -> Expr:
        matrix, spans = self.laid_out(term.parts[0])
        operands = matrix, *self.own_indices(spans)
        if term.head == Head.DET:  # in this form, its log neither overflows nor underflows
            return multiply(primitives.DetSign(*operands), exp(primitives.LogDet(*operands)))
        operation = primitives.Inverse if term.head == Head.INVERSE else primitives.MatrixPower
        result = operation(*operands, *map(self.of, term.parts[1:-2]))
        return self.entry(result, spans, term.parts[-2:])

    def extreme(self, term: Term) -> Expr:
        [array] = term.parts
        inner, index = self.under(array)
        entries = inner.of(array.parts[0])
        top = primitives.Largest(entries, index)
        if term.head == Head.GREATEST:
            return top
        is_top = Delta(entries, top)
        count, place = (primitives.Total(each, index) for each in (is_top, is_top * index))
        return Choice(Delta(count, 1), place, UNDEFINED)

    def term_of_sequence(self, term: Term) -> Expr:
        recurrence, names = recurrence_of(term), sorted(term.parts[0].free)
        members, direction = list(recurrence.members), recurrence.direction
        step, table, *outer = parameters = [Symbol(f"p{n}") for n in range(len(names) + 2)]

        def term_by(look_up: Callable[..., Expr], name: str) -> Callable[..., Expr]:
            def at(here: Translation, place: Term, *subscripts: Term) -> Expr:
                member = recurrence.members[name]
                steps = direction * here.of(terms.subtract(place, member.first))
                return here.entry(look_up(members.index(name), steps), member.spans, subscripts)

            return at

        def body(name: str) -> Expr:
            member = recurrence.members[name]
            inner = self.anew(dict(zip(names, outer, strict=True)), {})
            inner.values[recurrence.place.name] = inner.of(member.first) + direction * step
            inner.earlier = {each: term_by(partial(Earlier, table), each) for each in members}
            return inner.laid_out(member.array)[0]

        rules = Rules(parameters, list(map(body, members)))
        known = (name for name, other in self.sequences.items() if other == rules)
        self.sequences[operation := next(known, f"sequence{len(self.sequences)}")] = rules
        arguments = [self.values[name] for name in names]
        look_up = term_by(lambda *which: Function(operation)(*which, *arguments), term.name)
        return look_up(self, *term.parts[1:])

    def repeated(self, term: Term) -> Expr:
        body, bound, first, last = term.parts
        inner, index = self.under(term)
        if not (first.free | last.free) <= self.signature.sizes:
            # The index covers the widest range in the batch; each sum takes its own part of it.
            inside = terms.mul(terms.subtract(bound, first), terms.subtract(last, bound))
            empty = terms.ZERO if term.head == Head.SUM else terms.ONE
            body = terms.choice(terms.test(inside, "+0"), body, empty)
            body = terms.choice(terms.test(terms.subtract(last, first), "+0"), body, empty)
        if term.head == Head.PRODUCT:
            return Product(inner.of(body), index)
        return inner.total(inner.of(body), bound)

    def total(self, body: Expr, bound: Term) -> Expr:
        """With deltas contracted: the sum of `a + delta(i, j)*b` is that of `a`, plus `b` at j."""
        if body == 0:
            return body
        index = self.of(bound)
        for delta in ordered(body.atoms(Delta)):
            if (place := self.place_of(delta, bound)) and (parts := _linear(body, delta)):
                without, coefficient = parts
                return add(self.total(without, bound), _rebuilt(coefficient, index, self.of(place)))
        varying, constant = sift(Mul.make_args(body), lambda f: f.has(index), binary=True)
        summand = Mul(*varying)
        if summand == 1:
            _, first, last = index.args
            count = last - first + 1
            return multiply(*constant, count if count == 1 else primitives.Relu(count))
        if is_distribution(summand, index, self.distributions):
            return Mul(*constant)
        return multiply(*constant, primitives.Total(summand, index))

    def place_of(self, delta: Expr, bound: Term) -> Term | None:
        """The other index of a delta, if the sum surely has a term there."""
        indices = {self.values.get(index.name): index for index in self.spans}
        sides = (indices.get(side, terms.UNKNOWN) for side in delta.args)
        place = deltas.place_of(terms.delta(*sides), bound)
        if place is None or place not in self.spans:
            return None
        known = set(map(self.of, deltas.margins(place, *self.spans[place])))
        is_inside = deltas.lies_within(
            place,
            *self.spans[bound],
            is_whole=self.spans.__contains__,
            is_nonnegative=lambda margin: self.of(margin) in known,
        )
        return place if is_inside else None


def _linear(expression: Expr, delta: Expr) -> tuple[Expr, Expr] | None:
    """The `a` and `b` of `a + delta*b`."""
    if expression == delta:
        return S.Zero, S.One
    holding, others = sift(expression.args, lambda part: part.has(delta), binary=True)
    if not holding:
        return expression, S.Zero
    if not (expression.is_Add or (expression.is_Mul and len(holding) == 1)):
        return None
    parts = [pair for part in holding if (pair := _linear(part, delta))]
    if len(parts) < len(holding):
        return None
    without, coefficients = zip(*parts, strict=True)
    if expression.is_Add:
        return add(*others, *without), add(*coefficients)
    return multiply(*others, *without), multiply(*others, *coefficients)


def _rebuilt(expression: Expr, index: Expr, subscript: Expr) -> Expr:
    """The expression at one subscript, where more of it may cancel."""
    if expression == index:
        return subscript
    if not expression.has(index):
        return expression
    parts = [_rebuilt(part, index, subscript) for part in expression.args]
    return {Add: add, Mul: multiply}.get(expression.func, expression.func)(*parts)


def _hides(term: Term, name: str, choices: tuple[Term, ...]) -> bool:
    if name not in term.free or any(choice.head != Head.NUMBER for choice in choices):
        return False
    is_inexact = any(float(choice.value) != choice.value for choice in choices)
    heads = (Head.LOG, Head.POWER, *[Head.TEST] * is_inexact)
    return any(part.head in heads and name in part.free for part in term.walk())


@lru_cache(maxsize=4096)
def _nesting(term: Term) -> int:
    if term.heads.isdisjoint(_WITH_A_SLOT):
        return 0
    return max(map(_nesting, term.parts)) + (term.head in _WITH_A_SLOT)


def _test(subject: Expr, signs: str) -> Expr:
    if subject.has(primitives.DetSign):  # the size of a determinant may underflow
        subject = split(subject)[0]
    if subject.is_Number:
        return S(int(("+" if subject > 0 else "-" if subject < 0 else "0") in signs))
    if signs == "0" and subject.is_Add and len(subject.args) == 2:
        left, right = sorted(subject.args, key=lambda side: side.could_extract_minus_sign())
        return Delta(left, -right)
    return Sign(subject, *(int(sign in signs) for sign in "-0+"))
