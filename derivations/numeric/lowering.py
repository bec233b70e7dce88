"""A term as a SymPy expression over arrays. Users' names are replaced by numbered symbols."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from copy import copy
from functools import lru_cache

from sympy import Rational, S

from ..formula import terms
from ..formula.errors import FormulaError
from ..formula.terms import Head, Term
from . import exponentials, heads
from .heads import UNDEFINED, At, Choice, Delta, Either, Expr, Index, Product, Sign
from .signature import Signature
from .sums import Sums

MAX_CASES = 8
MAX_SLOT = 28  # NumPy broadcasts at most 32 axes

_OPERATIONS: dict[Head, Callable[..., Expr]] = {
    Head.ADD: exponentials.add,
    Head.MUL: exponentials.multiply,
    Head.POWER: exponentials.power,
    Head.EXP: exponentials.exp,
    Head.LOG: exponentials.log,
    Head.ABS: heads.Abs,
    Head.MAX: heads.Max,
    Head.MIN: heads.Min,
}


class Lowering:
    """The lowest slots hold the vectors' own axes, then come the result's, then the sums'."""

    def __init__(self, signature: Signature, axes: tuple[str, ...]) -> None:
        self.signature = signature
        self.values: dict[str, Expr] = dict(signature.symbols)
        self.first_sum_slot = signature.rank + len(axes)
        self.done: dict[Term, Expr] = {}
        for slot, name in enumerate(reversed(axes), signature.rank):
            self.values[name] = Index(slot, *map(self.of, signature.indices[name]))
        self.sums = Sums({self.values[name] for name in signature.distributions}, {})
        for name in signature.indices.keys() & signature.symbols.keys() - set(axes):
            self.sums.ranges[self.values[name]] = tuple(map(self.of, signature.indices[name]))

    def by_cases(self, term: Term, cases: int = 1) -> Expr:
        """A label inside a logarithm or a power hides its form: take each value in turn."""
        for name, choices in self.signature.domain.choices.items():
            if cases * len(choices) <= MAX_CASES and _hides(term, name, choices):
                *others, result = (
                    self.by_cases(terms.substitute(term, {name: choice}), cases * len(choices))
                    for choice in choices
                )
                for choice, value in zip(choices, others, strict=False):
                    result = Choice(Delta(self.values[name], self.of(choice)), value, result)
                return result
        return self.of(term)

    def of(self, term: Term) -> Expr:
        if term not in self.done:
            self.done[term] = self.lowered(term)
        return self.done[term]

    def lowered(self, term: Term) -> Expr:
        match term:
            case Term(Head.NUMBER):
                return Rational(term.value.numerator, term.value.denominator)
            case Term(Head.VARIABLE):
                return self.values[term.name]
            case Term(Head.ENTRY, subscripts):
                return self.entry(term.name, subscripts)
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
                return heads.Relu(self.of(other))
            case Term(Head.SUM | Head.PRODUCT):
                return self.repeated(term)
            case Term(Head.PI):
                return heads.PI
            case Term(Head.GAP | Head.KINK | Head.UNKNOWN):
                return UNDEFINED
            case Term(Head.INTEGRAL | Head.LIMIT | Head.INFINITY):
                raise FormulaError(
                    "`Integral`, `Limit` and `oo` cannot be compiled. "
                    "Derive the closed form and compile that."
                )
        return _OPERATIONS[term.head](*map(self.of, term.parts))

    def entry(self, name: str, subscripts: tuple[Term, ...]) -> Expr:
        value, sizes = self.values[name], self.signature.vectors[name].sizes
        for slot, (size, subscript) in enumerate(zip(sizes[::-1], subscripts[::-1], strict=True)):
            value = At(value, Index(slot, 1, self.of(size)), self.of(subscript))
        return value

    def repeated(self, term: Term) -> Expr:
        body, bound, first, last = term.parts
        # Numbered from the inside out, so that equal sums are spelt alike wherever they stand.
        # The slot above is kept free, for a rule that nests a sum in another.
        slot = self.first_sum_slot + 2 * _nesting(body)
        if slot > MAX_SLOT:
            raise terms.TooLarge("These sums are nested too deeply to compile.")
        index = Index(slot, self.of(first), self.of(last))
        inner = self.binding({bound.name: index})
        if not (first.free | last.free) <= self.signature.sizes:
            # The index covers the widest range in the batch; each sum takes its own part of it.
            inside = terms.mul(terms.subtract(bound, first), terms.subtract(last, bound))
            empty = terms.ZERO if term.head == Head.SUM else terms.ONE
            body = terms.choice(terms.test(inside, "+0"), body, empty)
            body = terms.choice(terms.test(terms.subtract(last, first), "+0"), body, empty)
        if term.head == Head.PRODUCT:
            return Product(inner.of(body), index)
        return self.sums.total(inner.of(body), index)

    def binding(self, values: Mapping[str, Expr]) -> Lowering:
        inner = copy(self)
        inner.values, inner.done = {**self.values, **values}, {}
        return inner


def _hides(term: Term, name: str, choices: tuple[Term, ...]) -> bool:
    if name not in term.free or any(choice.head != Head.NUMBER for choice in choices):
        return False
    return any(part.head in (Head.LOG, Head.POWER) and name in part.free for part in term.walk())


@lru_cache(maxsize=4096)
def _nesting(term: Term) -> int:
    if term.heads.isdisjoint((Head.SUM, Head.PRODUCT)):
        return 0
    return max(map(_nesting, term.parts)) + (term.head in (Head.SUM, Head.PRODUCT))


def _test(subject: Expr, signs: str) -> Expr:
    if subject.is_Number:
        return S(int(("+" if subject > 0 else "-" if subject < 0 else "0") in signs))
    if signs == "0" and subject.is_Add and len(subject.args) == 2:
        left, right = sorted(subject.args, key=lambda side: side.could_extract_minus_sign())
        return Delta(left, -right)
    return Sign(subject, *(int(sign in signs) for sign in "-0+"))
