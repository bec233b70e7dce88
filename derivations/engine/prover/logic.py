"""A statement holds if it is defined, and each way for it to be false is a contradiction."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import permutations

from ..semantics.domain import Domain
from ..semantics.statements import FALSE, TRUE, all_of, denial, for_each, fork, is_relation
from ..semantics.terms import ONE, Head, Term, TooLarge, substitute, test
from . import matrices
from .budget import allowance, spend
from .cuts import as_fact, setting_of
from .quantifiers import (
    Proves,
    Values,
    at_new_indices,
    extremes,
    instances,
    norms,
    solved_vector,
    witnesses,
)
from .solver import clash

SOLVING_WORK, WORK_PER_GOAL = 120_000, 100_000


@dataclass(frozen=True)
class Path:
    """A part of the domain, and relations between numbers that hold together in it."""

    domain: Domain
    relations: tuple[Term, ...] = ()
    universals: tuple[Term, ...] = ()  # those that hold for each index; also in the domain

    @property
    def names(self) -> frozenset[str]:
        return frozenset().union(*(each.free for each in (*self.relations, *self.universals)))

    def without(self, goal: Term | None = None) -> Domain:
        return self.domain.assuming(*(each for each in self.relations if each != goal))

    def using(self, premise: Term, values: Values) -> Path:
        """With these values put in, which leaves the premise nothing to say."""

        def rest(tests: Iterable[Term]) -> tuple[Term, ...]:
            return tuple(substitute(each, values) for each in tests if each != premise)

        conditions = rest(each.test for each in self.domain.conditions)
        domain = replace(self.domain, conditions=[]).assuming(*conditions)
        return Path(domain, rest(self.relations), rest(self.universals))

    def where(self, statement: Term) -> Iterator[Path]:
        """Paths that cover all of this one in which the statement is true."""
        spend(5)
        if statement == FALSE or denial(statement) in (*self.relations, *self.universals):
            return
        if statement in (TRUE, *self.relations):
            yield self
        elif parts := fork(statement):
            first, then, otherwise = parts
            for premise, rest in ((first, then), (denial(first), otherwise)):
                for path in self.where(premise) if rest != FALSE else ():
                    yield from path.where(rest)
        elif is_relation(statement):
            yield replace(self, relations=(*self.relations, statement))
        elif for_each(statement)[0]:
            yield Path(
                self.domain.assuming(statement), self.relations, (*self.universals, statement)
            )
        else:
            for domain, miss in witnesses(denial(statement), self.domain.assuming(statement)):
                yield from replace(self, domain=domain).where(denial(miss))


def has_premises(domain: Domain, names: frozenset[str]) -> bool:
    """Whether some given line says more once it is taken apart or solved."""
    tests = (each.test for each in domain.about(names)[1])
    return any(not is_relation(each) or _is_curved(each) for each in tests)


def _is_curved(relation: Term) -> bool:
    products = (part.parts for part in relation.walk() if part.head == Head.MUL)
    return not relation.heads.isdisjoint((Head.POWER, Head.EXP, Head.LOG, Head.CALL)) or any(
        sum(bool(factor.free) for factor in factors) > 1 for factors in products
    )


@dataclass(frozen=True)
class Logic:
    relation: Proves  # proves one between numbers

    def proves(self, statement: Term, domain: Domain) -> bool:
        given = [each for each in domain.about(statement.free)[1] if not is_relation(each.test)]
        whole = Path(replace(domain, conditions=[c for c in domain.conditions if c not in given]))
        return all(
            self.is_defined(statement, path)
            and all(map(self.is_empty, path.where(denial(statement))))
            for path in whole.where(all_of([TRUE, *(each.test for each in given)]))
        )

    def is_defined(self, statement: Term, path: Path) -> bool:
        """A later part need only be defined where the first leaves the answer open."""
        if statement in (TRUE, FALSE):
            return True
        if parts := fork(statement):
            first, then, otherwise = parts
            if not self.is_defined(first, path):
                return False
            if then == denial(otherwise):
                return self.is_defined(then, path)
            return all(
                self.is_defined(rest, path)
                or all(self.is_defined(rest, p) for p in path.where(premise))
                for premise, rest in ((first, then), (denial(first), otherwise))
            )
        if not is_relation(statement):
            spans, body = for_each(statement if for_each(statement)[0] else denial(statement))
            count = ONE
            for index, span in reversed(spans.items()):
                count = Term(Head.SUM, (count, index, *span))
            domain, instance = at_new_indices(spans, body, path.domain)
            inside = replace(path, domain=domain)
            return self.is_defined(test(count, "+"), path) and self.is_defined(instance, inside)
        domain = path.without().assuming(*norms(path.domain, statement))
        has_value = self.attempt(test(statement.parts[0], "+0-"), domain)
        return has_value or (bool(path.relations) and self.is_empty(path))

    def is_empty(self, path: Path) -> bool:
        if path.universals and path.relations:
            if (simpler := _with_a_vector_solved(path)) and self.is_empty(simpler):
                return True
            if self.denies(path, path.relations[-1]):
                return True
        for relation in path.relations if len(path.relations) > 1 else ():
            for is_extreme, values in extremes(relation, path.domain):
                if self.attempt(is_extreme, path.domain) and self.is_empty(
                    path.using(relation, values)
                ):
                    return True
        found = [
            each
            for universal in path.universals
            for each in instances(universal, path.relations, path.domain, self.relation)
        ]
        return all(map(self.is_contradictory, path.where(all_of([TRUE, *found]))))

    def is_contradictory(self, path: Path) -> bool:
        domain = path.domain.assuming(*norms(path.domain, *path.relations))
        # Solving a number at a time is slow for matrices, and rarely of use.
        of_matrices = [each for each in path.relations if matrices.are_involved(each, domain)]
        if any(self.denies(replace(path, domain=domain), each) for each in reversed(of_matrices)):
            return True
        setting = replace(setting_of(domain, path.names), unrolls=True)
        relations = list(map(as_fact, path.relations))
        with allowance(SOLVING_WORK):
            if clash(setting, relations):
                return True
        curved = [fact for fact in setting.facts if _is_curved(fact.subject)]
        straight = replace(setting, facts=tuple(f for f in setting.facts if f not in curved))
        with allowance(SOLVING_WORK):
            if curved and clash(straight, [*curved, *relations]):
                return True
        path = replace(path, domain=domain)
        others = [each for each in path.relations if each not in of_matrices]
        if any(self.denies(path, each) for each in reversed(others)):
            return True
        return any(
            self.denies_on_each_side(path, *pair) for pair in permutations(path.relations, 2)
        )

    def denies_on_each_side(self, path: Path, equation: Term, exclusion: Term) -> bool:
        """That f has no root but r: it has one sign above r, and one below."""
        if (equation.name, exclusion.name) != ("0", "+-"):
            return False

        def has_one_sign(side: str) -> bool:
            beside = replace(path, domain=path.domain.assuming(test(exclusion.parts[0], side)))
            others = tuple(each for each in path.relations if each != equation)
            signs = (test(equation.parts[0], signs) for signs in ("0-", "+0"))
            return any(self.denies(replace(beside, relations=others), each) for each in signs)

        return all(map(has_one_sign, "+-"))

    def denies(self, path: Path, relation: Term) -> bool:
        return self.attempt(denial(relation), path.without(relation))

    def attempt(self, relation: Term, domain: Domain) -> bool:
        with suppress(TooLarge, RecursionError), allowance(WORK_PER_GOAL):
            return self.relation(relation, domain)
        return False


def _with_a_vector_solved(path: Path) -> Path | None:
    """With the value that an equation gives a vector put in its place."""
    for universal in path.universals:
        if found := solved_vector(universal, path.domain):
            return replace(path, domain=found[0]).using(universal, found[1])
    return None
