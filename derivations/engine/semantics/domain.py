"""The values that the `given` lines allow."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import product

from ..syntax.errors import FormulaError, did_you_mean
from ..syntax.tree import (
    Call,
    Definition,
    ForAll,
    Index,
    Membership,
    Name,
    Names,
    Node,
    Range,
    Relation,
    Set,
)
from .given import Given
from .meaning import Reading, Scope
from .shapes import VECTOR_KINDS
from .terms import (
    ONE,
    ZERO,
    Head,
    Term,
    add,
    comparisons,
    delta,
    fresh,
    infinite_sign,
    mul,
    number,
    substitute,
    subtract,
    test,
    variable,
)
from .vectors import Value, Vector

# Stands for any entry in the conditions that all entries of a vector meet.
ANY_ENTRY = variable("'entry")
IS_POSITIVE = test(ANY_ENTRY, "+")


@dataclass(frozen=True)
class Condition:
    test: Term
    line: Node


@dataclass(frozen=True)
class VectorDomain:
    kind: str
    sizes: tuple[Term, ...]
    tests: tuple[Term, ...] = ()  # on ANY_ENTRY
    choices: tuple[Term, ...] = ()  # the values an entry may take, if they are few


@dataclass
class Domain:
    """A name that is mentioned nowhere is any real number."""

    conditions: list[Condition] = field(default_factory=list)
    whole: set[str] = field(default_factory=set)
    choices: dict[str, tuple[Term, ...]] = field(default_factory=dict)
    vectors: dict[str, VectorDomain] = field(default_factory=dict)

    def needs(self, name: str) -> frozenset[str]:
        """The names whose values must be known before this one can be chosen."""
        vector = self.vectors.get(name)
        found = (*vector.sizes, *vector.tests, *vector.choices) if vector else ()
        free = (term.free for term in (*found, *self.choices.get(name, ())))
        return frozenset().union(*free) - {ANY_ENTRY.name}

    @property
    def restricted(self) -> list[str]:
        """The names that may have no value left: `y[i] < m for all i` says something of `m`."""
        vectors = self.vectors.items()
        narrowed = (n for n, v in vectors if v.choices or set(v.tests) - {IS_POSITIVE})
        return [*self.choices, *narrowed]

    def about(self, names: frozenset[str]) -> tuple[frozenset[str], list[Condition]]:
        """These names with all those tied to them, and the conditions that tie them."""
        while True:
            conditions = [c for c in self.conditions if not c.test.free.isdisjoint(names)]
            tied = names.union(*(c.test.free for c in conditions), *map(self.needs, names))
            tied |= {name for name in self.restricted if self.needs(name) & names}
            if tied == names:
                return names, conditions
            names = tied


@lru_cache(maxsize=256)
def domain_of(given: Given) -> Domain:
    builder = _Builder(given)
    for line in sorted(given.lines, key=lambda line: isinstance(line, ForAll)):
        builder.read(line)
    return builder.domain


class _Builder:
    def __init__(self, given: Given) -> None:
        self.given = given
        self.scope = Scope(Reading(given))
        self.domain = Domain()

    def read(self, line: Node) -> None:
        match line:
            case Relation():
                self.require(line, *_tests(self.scope, line))
            case Membership(members, domain):
                for member in members:
                    self.declare(member, domain, line)
            case ForAll():
                self.restrict_entries(line)
            case Definition():
                _ = self.given.definitions  # refuses a name that is defined twice
            case _:
                raise FormulaError("This is not a range, a membership or a definition.", line.place)

    def require(self, line: Node, *tests: Term) -> None:
        known = {condition.test for condition in self.domain.conditions}
        self.domain.conditions += [Condition(each, line) for each in tests if each not in known]

    def declare(self, member: Node, domain: Node, line: Node) -> None:
        match domain:
            case Call(kind, sizes) if kind in VECTOR_KINDS:
                self.declare_vector(member, kind, sizes, line)
            case Range(first, last):
                value, low, high = map(self.scope.number, (member, first, last))
                self.require_whole(line, value)
                self.require_limits(line, low, high)
                self.require(line, *comparisons([low, value, high], ("<=", "<=")))
                self.require(line, test(subtract(high, low), "+0"))
            case Name("counts"):
                value = self.scope.number(member)
                self.require_whole(line, value)
                self.require(line, test(value, "+0"))
            case Name("reals"):
                self.scope.number(member)
            case Set(items):
                value, choices = self.scope.number(member), tuple(map(self.scope.number, items))
                if value.head == Head.VARIABLE and value.name not in self.domain.choices:
                    self.domain.choices[value.name] = choices
                else:
                    self.require(line, _is_among(value, choices))
            case _:
                word = getattr(domain, "function", getattr(domain, "name", ""))
                raise FormulaError(
                    "After `in` comes `1..K`, `{0, 1}`, `counts`, `reals(K)`, `positives(K)`, "
                    "`simplex(K)` or `onehot(K)`; an interval is written `0 < p < 1`."
                    + did_you_mean(word, {"counts", *VECTOR_KINDS} - {word}),
                    domain.place,
                )

    def require_limits(self, line: Node, *limits: Term) -> None:
        """The `K` of `1..K`, or of `1..K - 1`, is whole."""
        for limit in limits:
            self.domain.whole.update(limit.free)
        self.require_whole(line, *limits)

    def require_whole(self, line: Node, *values: Term) -> None:
        for value in values:
            if value.head == Head.VARIABLE:
                self.domain.whole.add(value.name)
            elif value.head != Head.NUMBER or value.value.denominator > 1:
                self.require(line, delta(Term(Head.WITHIN, (value, value, value)), value))

    def declare_vector(
        self, member: Node, kind: str, lengths: tuple[Node, ...], line: Node
    ) -> None:
        assert isinstance(member, Name)
        sizes = tuple(map(self.scope.number, lengths))
        self.require_limits(line, *sizes)
        self.require(line, *(test(subtract(size, ONE), "+0") for size in sizes))
        if member.name in self.given.definitions:
            self.require(line, *_membership_tests(self.scope.value(member), kind, sizes))
            return
        if kind == "onehot" and len(sizes) > 1:
            raise FormulaError("A one-hot vector has one subscript: `onehot(K)`.", line.place)
        tests = (IS_POSITIVE,) if kind in ("positives", "simplex") else ()
        if len(set(self.given.memberships[member.name])) > 1:
            raise FormulaError(f"`{member.name}` is declared twice.", member.place)
        self.domain.vectors[member.name] = VectorDomain(kind, sizes, tests)

    def restrict_entries(self, line: ForAll) -> None:
        """`0 < p[i], q[i] < 1 for all i` or `y[i] in {0, 1} for all i`."""
        statement, indices = line.statement, line.indices
        entries = [n for n in statement.walk() if isinstance(n, Index) and n.indices == indices]
        names = dict.fromkeys(n.base.name for n in entries if isinstance(n.base, Name))
        letters = {index.name for index in indices if isinstance(index, Name)}
        refusal = FormulaError(
            "`for all` bounds each entry of a declared vector by itself, over its whole length, "
            "and alike for each: `0 < p[i] < 1 for all i` or `y[i] in {0, 1} for all i`.",
            statement.place,
        )
        if len(letters) < len(indices) or not names:
            raise refusal
        if not all(self.covers(name, indices) for name in names):
            raise refusal
        scope = self.scope
        for letter in sorted(letters):
            scope = scope.binding(letter, fresh("i"))
        bound = {value.name for value in scope.local.values()}
        match statement:
            case Relation():
                typical = {scope.number(each) for each in entries}
                for each in _tests(scope, statement):
                    if each.free.isdisjoint(bound):  # the `m <= z[j]` of `z[i] <= m <= z[j]`
                        self.require(line, each)
                        continue
                    used = {part for part in each.walk() if part.head == Head.ENTRY}
                    general = substitute(each, {part.name: ANY_ENTRY for part in used})
                    if len(used) != 1 or not used <= typical or general.free & bound:
                        raise refusal
                    self.restrict(used.pop().name, general)
            case Membership(members, Set(items)) if list(members) == entries:
                choices = tuple(map(scope.number, items))
                if any(choice.free & bound for choice in choices):
                    raise refusal
                for name in names:
                    if (vector := self.domain.vectors[name]).choices:
                        self.restrict(name, _is_among(ANY_ENTRY, choices))
                    else:
                        self.domain.vectors[name] = replace(vector, choices=choices)
            case _:
                raise refusal

    def restrict(self, name: str, condition: Term) -> None:
        vector = self.domain.vectors[name]
        self.domain.vectors[name] = replace(vector, tests=(*vector.tests, condition))

    def covers(self, name: str, indices: tuple[Node, ...]) -> bool:
        vector = self.scope.named(name)
        if name not in self.domain.vectors or not isinstance(vector, Vector):
            return False
        spans = [self.scope.declared_span(getattr(index, "name", "")) for index in indices]
        return len(spans) == len(vector.spans) and all(
            mine in (None, theirs) for mine, theirs in zip(spans, vector.spans, strict=True)
        )


def _is_among(value: Term, choices: tuple[Term, ...]) -> Term:
    return test(mul(*(subtract(value, choice) for choice in choices)), "0")


def _membership_tests(vector: Value, kind: str, sizes: tuple[Term, ...]) -> list[Term]:
    """What declaring a defined vector says of it: `(0.5, 0.6)` is not `in simplex(2)`."""
    if not isinstance(vector, Vector) or len(vector.spans) != len(sizes):
        return [test(ZERO, "+")]
    spans = [span or (ONE, size) for span, size in zip(vector.spans, sizes, strict=True)]
    lengths = (add(subtract(last, first), ONE) for first, last in spans)
    tests = [delta(length, size) for length, size in zip(lengths, sizes, strict=True)]
    whole = replace(vector, spans=tuple(spans))

    def everywhere(condition: Callable[[Term], Term]) -> list[Term]:
        if whole.written_out:
            ranges = (range(int(first.value), int(last.value) + 1) for first, last in spans)
            return [condition(whole.entry(*map(number, place))) for place in product(*ranges)]
        misses = whole.total(lambda *place: subtract(ONE, condition(whole.entry(*place))))
        return [test(misses, "0")]

    if kind in ("positives", "simplex"):
        tests += everywhere(lambda entry: test(entry, "+"))
    if kind == "onehot":
        tests += everywhere(lambda entry: delta(mul(entry, entry), entry))
    if kind in ("simplex", "onehot"):
        tests.append(delta(whole.total(whole.entry), ONE))
    return tests


def _tests(scope: Scope, relation: Relation) -> list[Term]:
    if "~=" in relation.operators:
        raise FormulaError("`~=` is for claims. Give a range, as `0.1 < p < 0.2`.", relation.place)
    groups = [side.items if isinstance(side, Names) else (side,) for side in relation.operands]
    sides = [[scope.number(item) for item in group] for group in groups]
    return [
        comparisons(list(pair), (operator,))[0]
        for left, operator, right in zip(sides, relation.operators, sides[1:], strict=False)
        for pair in product(left, right)
        if not _goes_without_saying(operator, *pair)
    ]


def _goes_without_saying(operator: str, left: Term, right: Term) -> bool:
    """`x < oo` and `-oo < x`"""
    gap = infinite_sign(right) - infinite_sign(left)
    return gap > 0 if "<" in operator else gap < 0 and ">" in operator
