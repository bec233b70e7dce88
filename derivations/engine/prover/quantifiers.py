"""What follows from a statement about each entry, and from its denial."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice, product

from ..semantics import terms
from ..semantics.domain import ANY_ENTRY, Domain, VectorDomain
from ..semantics.statements import denial, everywhere, for_each, is_relation
from ..semantics.terms import ONE, Head, Term, fresh, number, substitute, test
from ..semantics.vectors import Span, entrywise, free_vector
from .optima.problem import Problem

MAX_LISTED = 4  # a range as short as this is written out
MAX_INSTANCES = 16
MAX_SQUARED = 24  # the size of an entry whose square is worth multiplying out

Proves = Callable[[Term, Domain], bool]
Values = dict[str, Callable[..., Term]]


def at_new_indices(spans: dict[Term, Span], body: Term, domain: Domain) -> tuple[Domain, Term]:
    """The body at any indices in their ranges, which the domain gains."""
    new = {index.name: fresh(index.name) for index in spans}
    chains = ([first, index, last] for index, (first, last) in spans.items())
    inside = [
        substitute(t, new) for chain in chains for t in terms.comparisons(chain, ("<=", "<="))
    ]
    return domain.assuming(*inside, whole=(i.name for i in new.values())), substitute(body, new)


def witnesses(universal: Term, domain: Domain) -> Iterator[tuple[Domain, Term]]:
    """Instances, one of which is false if the statement is."""
    spans, body = for_each(universal)
    listed = [_listed(span) for span in spans.values()]
    if not all(listed):
        yield at_new_indices(spans, body, domain)
    for place in product(*listed):
        yield domain, _at(spans, body, *place)


def instances(
    universal: Term,
    relations: Sequence[Term],
    domain: Domain,
    proves: Proves,
) -> Iterator[Term]:
    """The statement at the subscripts that the relations use, if those are surely in its range."""
    spans, body = for_each(universal)
    used = {
        subscript
        for relation in relations
        for part in relation.walk()
        if part.head == Head.ENTRY
        for subscript in part.parts
        if subscript.free <= relation.free
    }

    def places(span: Span) -> list[Term]:
        within = {s: test(Term(Head.WITHIN, (s, *span)), "+0-") for s in sorted(used) or span[:1]}
        return _listed(span) or [s for s, defined in within.items() if proves(defined, domain)]

    if all(end.free <= universal.free for span in spans.values() for end in span):
        for place in islice(product(*map(places, spans.values())), MAX_INSTANCES):
            yield _at(spans, body, *place)


def norms(domain: Domain, *relations: Term) -> Iterator[Term]:
    """An array is 0 just if the sum of its squares is, or that of its absolute values."""
    heads = frozenset().union(*(relation.heads for relation in relations))
    for condition in domain.conditions if Head.SUM in heads else ():
        for statement, signs in ((condition.test, "0"), (denial(condition.test), "+")):
            spans, body = for_each(statement)
            if spans and body.name == "0" and is_relation(body) and body.size <= MAX_SQUARED:
                sizes = [terms.power(body.parts[0], number(2))]
                for size in [*sizes, terms.absolute(body.parts[0])] if Head.ABS in heads else sizes:
                    for index, span in reversed(spans.items()):
                        size = Term(Head.SUM, (size, index, *span))
                    yield test(size, signs)


def solved_vector(universal: Term, domain: Domain) -> tuple[Domain, Values] | None:
    """`w = u` gives w the value u, and `w[i] > u[i] for all i` the value u + a positive vector."""
    spans, body = for_each(universal)
    subject = body.parts[0]
    addends = subject.parts if subject.head == Head.ADD else (subject,)
    for addend, sign in product(addends, (ONE, terms.MINUS_ONE)):
        entry = addend if sign == ONE else addend.parts[-1] if addend.parts else addend
        vector = domain.vectors.get(entry.name)
        if not vector or addend != terms.mul(sign, terms.entry(entry.name, *spans)):
            continue
        rest = list(addends)
        rest.remove(addend)
        is_whole = list(spans.values()) == [(ONE, size) for size in vector.sizes]
        if not is_whole or any(entry.name in each.free for each in rest):
            continue
        value = terms.negative(terms.add(*rest))
        if body.name != "0":
            slack = fresh("s").name
            new = VectorDomain("reals", vector.sizes, (test(ANY_ENTRY, body.name),))
            domain = replace(domain, vectors={**domain.vectors, slack: new})
            value = terms.add(value, terms.entry(slack, *spans))
        return domain, {entry.name: partial(_at, spans, terms.mul(sign, value))}
    return None


def extremes(relation: Term, domain: Domain) -> Iterator[tuple[Term, Values]]:
    """If f <= 0, and only v makes f as small as 0, the vector is v: that test, and the value."""
    subject = relation.parts[0]
    sides = [
        side for side, sign in ((ONE, "+"), (terms.MINUS_ONE, "-")) if sign not in relation.name
    ]
    for name, side in product(sorted(subject.free & domain.vectors.keys()), sides):
        vector, unknown = domain.vectors[name], fresh(name)
        if vector.kind in ("positives", "simplex") or (vector.kind == "reals" and vector.tests):
            entries = free_vector(unknown.name, tuple((ONE, size) for size in vector.sizes))
            each = (entrywise(partial(_of_entry, bound), entries) for bound in vector.tests)
            function = terms.mul(side, substitute(subject, {name: entries.entry}))
            tests = tuple(found for bound in each for found in everywhere(bound))
            problem = Problem(function, unknown, tests, vector.sizes, vector.kind)
            first = problem.asked(tuple(ONE for _ in vector.sizes))
            yield (
                test(terms.guard(problem.asked(None), first), "0"),
                {name: partial(_best, problem)},
            )


def _of_entry(bound: Term, entry: Term) -> Term:
    return substitute(bound, {ANY_ENTRY.name: entry})


def _best(problem: Problem, *place: Term) -> Term:
    return problem.asked(place)


def _at(spans: dict[Term, Span], body: Term, *place: Term) -> Term:
    return substitute(body, {index.name: each for index, each in zip(spans, place, strict=True)})


def _listed(span: Span) -> list[Term]:
    first, last = span
    is_short = first == ONE and last.head == Head.NUMBER and last.value in range(MAX_LISTED + 1)
    return [number(n + 1) for n in range(int(last.value))] if is_short else []
