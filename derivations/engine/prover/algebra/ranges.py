"""Other spellings of a polynomial, in which its sums over different ranges can cancel.

They may hide the sign of a sum, so neither is the normal form. Both raise Split where it matters
whether a range is empty.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from ...semantics import terms
from ...semantics.terms import Head, Term
from ..obstacles import Split, Stuck, Undefined
from .atoms import inverse
from .case import Case
from .poly import Poly, inside_of, power_of, product, total
from .runs import Run, limits_mention

MAX_PASSES = 8

_REPEATED = (Head.SUM, Head.PRODUCT)

Move = Callable[[], Poly | None]


def aligned(case: Case, poly: Poly) -> Poly:
    """Each sum is centred on a subscript and starts at 1. A triangular one has one order."""
    return _Aligner(case, poly.free, may_swap=True).settled(poly)


def cut_apart(case: Case, poly: Poly) -> Poly:
    """Each sum and product is cut where another starts or ends."""
    runs = [p for p in poly.term.walk() if p.head in _REPEATED and p.free <= poly.free]
    places = [case.known(run.parts[2 + end]) + end for run in runs for end in (0, 1)]
    return _Cutter(case, poly.free, list(dict.fromkeys(places))).settled(poly)


class _Rewriter:
    def __init__(self, case: Case, free: frozenset[str]) -> None:
        self.case, self.free = case, free
        self.done: dict[Term, Poly] = {}

    def moves(self, run: Run, base: Term) -> Iterable[Move]:
        raise NotImplementedError

    def is_left_alone(self, term: Term) -> bool:
        return term.heads.isdisjoint(_REPEATED)

    def settled(self, poly: Poly) -> Poly:
        for _ in range(MAX_PASSES):
            before, poly = poly, self.rewritten(poly)
            if poly == before:
                break
        return poly

    def rewritten(self, poly: Poly) -> Poly:
        for base in poly.atoms:
            if base not in self.done:
                self.done[base] = self.rewritten_atom(base)
        return total(
            product(
                power_of(base, e)
                if self.done[base] == power_of(base)
                else self.case.known(terms.power(self.done[base].term, terms.number(e)))
                for base, e in powers
            )
            * coefficient
            for powers, coefficient in poly.coefficients.items()
        )

    def rewritten_atom(self, base: Term) -> Poly:
        same = power_of(base)
        if self.is_left_alone(base):
            return same
        if base.head in (Head.EXP, Head.LOG, Head.GUARD, Head.CALL, Head.TEST):
            inside = self.rewritten(inside_of(base))
            return same if inside == inside_of(base) else self.case.known(base.over((inside.term,)))
        for move in self.moves(Run(self.case, base), base) if base.head in _REPEATED else ():
            try:
                if (moved := move()) is not None and moved != same:
                    return moved
            except (Stuck, Undefined):
                pass
            except Split as split:
                if split.subject.free <= self.free:
                    raise
        return same


class _Cutter(_Rewriter):
    def __init__(self, case: Case, free: frozenset[str], places: list[Poly]) -> None:
        super().__init__(case, free)
        self.places = places

    def moves(self, run: Run, base: Term) -> Iterator[Move]:
        return (partial(run.cut_before, place) for place in self.places)


class _Aligner(_Rewriter):
    def __init__(self, case: Case, free: frozenset[str], *, may_swap: bool) -> None:
        super().__init__(case, free)
        self.may_swap = may_swap

    def is_left_alone(self, term: Term) -> bool:
        return is_regular(self.case, term)

    def moves(self, run: Run, base: Term) -> Iterator[Move]:
        yield from (run.written_out, partial(self.inside, run), run.geometric)
        yield from (run.factor_by_factor, run.in_partial_fractions, run.narrowed, run.recentred)
        yield from (partial(run.from_the_start, start) for start in (1, 0, 2))
        if self.may_swap:
            yield partial(self.in_one_order, run, base)

    def inside(self, run: Run) -> Poly | None:
        if (body := self.settled(run.body)) == run.body:
            return None
        return self.case.known(run.over(body.term, run.first, run.last))

    def in_one_order(self, run: Run, base: Term) -> Poly | None:
        """Swapping gives an equation in triangular sums. It is solved for the longest of them."""
        if (swapped := run.swapped()) is None:
            return None
        nothing = _Aligner(self.case, self.free, may_swap=False).settled(swapped) - power_of(base)
        triangles = [each for each in nothing.atoms if _is_triangular(each)]
        line = nothing.linear_in(base)
        if line and line[0].number and base == max(triangles, key=lambda t: (t.size, t)):
            return -line[1] * inverse(line[0])
        return None


def _is_triangular(term: Term) -> bool:
    return term.head == Head.SUM and any(limits_mention(p, term.parts[1]) for p in term.walk())


def is_regular(case: Case, term: Term) -> bool:
    """Whether it has only sums over whole vectors, with plain subscripts and no test of one."""
    if term.heads.isdisjoint(_REPEATED):
        return True
    sizes = {size for vector in case.domain.vectors.values() for size in vector.sizes}
    for part in (inner for run in term.walk() if run.head in _REPEATED for inner in run.walk()):
        match part:
            case Term(Head.SUM, (body, _, first, last)):
                if first != terms.ONE or last not in sizes or Head.ENTRY not in body.heads:
                    return False
            case Term(Head.ENTRY, subscripts) if any(each.parts for each in subscripts):
                return False
            case Term(Head.TEST) if Head.ENTRY not in part.heads:
                return False
            case Term(Head.PRODUCT):
                return False
    return True
