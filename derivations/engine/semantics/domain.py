"""The values that the `given` lines allow."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product

from ..syntax.errors import FormulaError, did_you_mean
from ..syntax.operators import IMPLICATIONS, OPTIMA
from ..syntax.source import to_text
from ..syntax.tree import (
    Call,
    Definition,
    ForAll,
    Index,
    Logic,
    Membership,
    Name,
    Names,
    Node,
    Range,
    Relation,
    Set,
)
from .averages import Ledger
from .builtins import is_whole
from .given import Given
from .matrices import determinant, transposed
from .matrices import product as matrix_product
from .scope import Scope, pointing_at
from .shapes import SQUARE_KINDS, VECTOR_KINDS, declared_sizes
from .space import implied_ranges, is_about_chance
from .statements import everywhere, tests_of, truth
from .tables import Table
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
    substitute,
    subtract,
    test,
    variable,
)
from .vectors import Value, Vector, entrywise

# Stands for any entry in the conditions that all entries of a vector meet.
ANY_ENTRY = variable("'entry")
IS_POSITIVE = test(ANY_ENTRY, "+")
_SETS = ("counts", "functions", "events", "random", "iid", "joint")
_POSITIVE_KINDS = ("positives", "simplex", "stochastic")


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
    is_whole: bool = False
    mended: tuple[Term, ...] = ()  # of a table: it, made to satisfy each line of independence


@dataclass
class Domain:
    """A name that is mentioned nowhere is any real number."""

    conditions: list[Condition] = field(default_factory=list)
    whole: set[str] = field(default_factory=set)
    choices: dict[str, tuple[Term, ...]] = field(default_factory=dict)
    vectors: dict[str, VectorDomain] = field(default_factory=dict)
    functions: set[str] = field(default_factory=set)  # any smooth ones
    ledger: Ledger = field(default_factory=Ledger)
    order: tuple[str, ...] = ()  # in which these names are to be chosen

    def assuming(self, *tests: Term, whole: Iterable[str] = ()) -> Domain:
        """A part of it, perhaps with some new whole names."""
        conditions = [*self.conditions, *(Condition(each, Node()) for each in tests)]
        return replace(self, conditions=conditions, whole=self.whole.union(whole))

    def needs(self, name: str) -> frozenset[str]:
        """The names whose values must be known before this one can be chosen."""
        vector = self.vectors.get(name)
        found = (*vector.sizes, *vector.tests, *vector.choices) if vector else ()
        free = (term.free for term in (*found, *self.choices.get(name, ())))
        average = self.ledger.averages.get(name)
        earlier = self.order[: self.order.index(name)] if name in self.order else ()
        return frozenset(average.ties if average else earlier).union(*free) - {ANY_ENTRY.name}

    @property
    def restricted(self) -> list[str]:
        """The names that may have no value left: `y[i] < m for all i` says something of `m`."""
        vectors = self.vectors.items()
        narrowed = (n for n, v in vectors if v.choices or set(v.tests) - {IS_POSITIVE})
        return [*self.choices, *narrowed, *self.ledger.averages]

    def about(self, names: frozenset[str]) -> tuple[frozenset[str], list[Condition]]:
        """These names with all those tied to them, and the conditions that tie them."""
        while True:
            conditions = [c for c in self.conditions if not c.test.free.isdisjoint(names)]
            tied = names.union(*(c.test.free for c in conditions), *map(self.needs, names))
            tied |= {name for name in self.restricted if self.needs(name) & names}
            if tied == names:
                return names, conditions
            names = tied


def read_domain(scope: Scope, lines: Iterable[Node]) -> Domain:
    builder = _Builder(scope)
    for line in sorted(lines, key=lambda line: isinstance(line, ForAll)):
        builder.read(line)
    return builder.domain


def range_of(name: str, inside: Scope) -> tuple[str, list[Term]]:
    """The kind of an optimum's variable, and the tests on it, as the optimum's body sees them."""
    given = inside.given
    lines = (line for line in given.lines if not _holds_an_optimum(line, given))
    domain = read_domain(Scope(inside.reading), lines)
    tests = [each.test for each in domain.conditions if name in each.test.free]
    kind = "whole" if name in domain.whole else ""
    if name in domain.choices:
        tests.append(_is_among(variable(name), domain.choices[name]))
    if vector := domain.vectors.get(name):
        kind, entries = vector.kind, Scope(inside.reading).named(name)
        among = [_is_among(ANY_ENTRY, vector.choices)] if vector.choices else []
        for each in (*vector.tests, *among, *[is_whole(ANY_ENTRY)] * vector.is_whole):
            tests += everywhere(entrywise(partial(_of_entry, each), entries))
    held = {n: v.entry if isinstance(v, Vector) else v for n, v in inside.held.items()}
    return kind, [substitute(each, held) for each in tests]


def _of_entry(condition: Term, entry: Term) -> Term:
    return substitute(condition, {ANY_ENTRY.name: entry})


def _holds_an_optimum(line: Node, given: Given) -> bool:
    seen, waiting = set[str](), [line]
    while waiting:
        for node in waiting.pop().walk():
            name = getattr(node, "name", getattr(node, "unprimed", ""))
            if name in given.definitions.keys() - seen:
                seen.add(name)
                waiting.append(given.definitions[name].body)
            elif isinstance(node, Call) and name in OPTIMA and len(node.arguments) > 1:
                return True
    return False


class _Builder:
    def __init__(self, scope: Scope) -> None:
        self.given = scope.given
        self.scope = scope
        self.domain = Domain(ledger=scope.reading.ledger)

    def read(self, line: Node) -> None:
        match line:
            case _ if is_about_chance(line):
                self.declare_chance(line)
            case Relation() | Logic():
                self.require(line, *_tests(self.scope, line))
            case Membership(members, domain):
                for member in members:
                    self.declare(member, domain, line)
            case ForAll(statement, indices):
                if not self.restrict_entries(line):
                    self.require(line, *_tests_for_all(self.scope, statement, indices))
            case Definition():
                _ = self.given.definitions  # refuses a name that is defined twice
            case _:
                raise FormulaError("This is not a range, a membership or a definition.", line.place)

    def declare_chance(self, line: Node) -> None:
        """The sizes and the ranges that it implies."""
        space = self.scope.reading.space
        for member in line.members if isinstance(line, Membership) else ():
            if (name := to_text(member)) in space.tables:
                self.declare_table(pointing_at(line, Table, self.scope, name), line)
                continue
            if size := space.variables[name].size:
                self.require_sizes(line, self.scope.number(size))
            for implied in implied_ranges(space.variables[name]):
                if isinstance(implied, Membership):
                    self.declare(implied.members[0], implied.domain, line)
                else:
                    self.require(line, *_tests(self.scope, implied))

    def declare_table(self, table: Table, line: Node) -> None:
        if table.name in self.given.definitions:
            array = self.scope.named(table.name)
            self.require(line, *_membership_tests(array, "simplex", table.sizes))
        else:
            mended = tuple(each.array for each in table.mended)
            vector = VectorDomain("simplex", table.sizes, (IS_POSITIVE,), mended=mended)
            self.domain.vectors[table.name] = vector
        for statement, each in zip(table.statements, table.mended, strict=True):
            is_unchanged = entrywise(delta, table.array(table.as_written), each)
            self.require(statement.line, *everywhere(is_unchanged))

    def require_sizes(self, line: Node, *sizes: Term) -> None:
        self.require_limits(line, *sizes)
        self.require(line, *(test(subtract(size, ONE), "+0") for size in sizes))

    def require(self, line: Node, *tests: Term) -> None:
        known = {condition.test for condition in self.domain.conditions}
        self.domain.conditions += [Condition(each, line) for each in tests if each not in known]

    def declare(self, member: Node, domain: Node, line: Node) -> None:
        match domain:
            case Call(kind) if kind in VECTOR_KINDS:
                self.declare_vector(member, kind, declared_sizes(domain), line)
            case Name("functions") if isinstance(member, Name):
                self.domain.functions.add(member.name)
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
                    "After `in` comes `1..K`, `{0, 1}`, `counts`, `functions`, `events`, "
                    + "`random`, `iid(n)`, `joint(x, z)`, "
                    + ", ".join(f"`{kind}(K)`" for kind in VECTOR_KINDS)
                    + "; an interval is written `0 < p < 1`."
                    + did_you_mean(word, {*_SETS, *VECTOR_KINDS} - {word}),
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
        self.require_sizes(line, *sizes)
        if kind in SQUARE_KINDS and sizes != (sizes[0], sizes[0]):
            raise FormulaError(f"Such a matrix is square: `{kind}(n)`.", line.place)
        if member.name in self.given.definitions:
            self.require(line, *_membership_tests(self.scope.value(member), kind, sizes))
            return
        if kind == "onehot" and len(sizes) > 1:
            raise FormulaError("A one-hot vector has one subscript: `onehot(K)`.", line.place)
        tests = (IS_POSITIVE,) if kind in _POSITIVE_KINDS else ()
        new = VectorDomain(kind, sizes, tests)
        old = self.domain.vectors.get(member.name, new)
        declarations = self.given.memberships[member.name]
        is_refined = old.kind == kind or {old.kind, kind} <= {"reals", *SQUARE_KINDS}
        if (
            old.sizes != sizes
            or not is_refined
            or not all(isinstance(d, Call) for d in declarations)
        ):
            raise FormulaError(f"`{member.name}` is declared twice.", member.place)
        if old.kind in (kind, "reals"):
            self.domain.vectors[member.name] = new
        else:
            self.require(line, *_membership_tests(self.scope.value(member), kind, sizes))

    def restrict_entries(self, line: ForAll) -> bool:
        """Whether it bounds each entry by itself, as `0 < p[i], q[i] < 1 for all i` does."""
        statement, indices = line.statement, line.indices
        entries = [n for n in statement.walk() if isinstance(n, Index) and n.indices == indices]
        names = dict.fromkeys(n.base.name for n in entries if isinstance(n.base, Name))
        letters = {index.name for index in indices if isinstance(index, Name)}
        if len(letters) < len(indices) or not names:
            return False
        if not all(self.covers(name, indices) for name in names):
            return False
        scope = self.scope
        for letter in sorted(letters):
            scope = scope.binding(letter, fresh("i"))
        bound = {value.name for value in scope.local.values()}
        match statement:
            case Relation():
                typical = {scope.value(each) for each in entries}
                for each in _tests(scope, statement):
                    if each.free.isdisjoint(bound):  # the `m <= z[j]` of `z[i] <= m <= z[j]`
                        self.require(line, each)
                        continue
                    used = {part for part in each.walk() if part.head == Head.ENTRY}
                    general = substitute(each, {part.name: ANY_ENTRY for part in used})
                    if len(used) != 1 or not used <= typical or general.free & bound:
                        return False
                    self.restrict(used.pop().name, general)
                return True
            case Membership(members, Set(items)) if list(members) == entries:
                choices = tuple(map(scope.number, items))
                if any(choice.free & bound for choice in choices):
                    return False
                for name in names:
                    if (vector := self.domain.vectors[name]).choices:
                        self.restrict(name, _is_among(ANY_ENTRY, choices))
                    else:
                        self.domain.vectors[name] = replace(vector, choices=choices)
                return True
            case Membership(members, Name("counts")) if list(members) == entries:
                for name in names:
                    self.restrict(name, test(ANY_ENTRY, "+0"))
                    self.domain.vectors[name] = replace(self.domain.vectors[name], is_whole=True)
                return True
        return False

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

    def each(condition: Callable[..., Term], *operands: Value) -> list[Term]:
        return everywhere(entrywise(condition, *operands))

    if kind in _POSITIVE_KINDS:
        tests += each(lambda entry: test(entry, "+"), whole)
    if kind == "onehot":
        tests += each(lambda entry: delta(mul(entry, entry), entry), whole)
    if kind in ("simplex", "onehot"):
        tests.append(delta(whole.total(whole.entry), ONE))
    if kind not in SQUARE_KINDS:
        return tests
    if spans[0] != spans[1]:
        return [test(ZERO, "+")]
    ones = Vector(whole.spans[:1], lambda _: ONE, whole.written_out)
    if kind in ("symmetric", "spd"):
        tests += each(delta, whole, transposed(whole))
    if kind == "spd":  # by its leading minors
        minors = replace(ones, entry=lambda k: determinant(replace(whole, spans=((ONE, k),) * 2)))
        tests += each(lambda minor: test(minor, "+"), minors)
    if kind == "invertible":
        tests.append(test(determinant(whole), "+-"))
    if kind == "orthogonal":
        tests += each(delta, matrix_product(transposed(whole), whole), Vector(whole.spans, delta))
    if kind == "stochastic":
        tests += each(delta, matrix_product(whole, ones), ONE)
    return tests


def _tests(scope: Scope, statement: Node) -> list[Term]:
    """They all hold where the statement does."""
    if isinstance(statement, Logic) and statement.operator == "and":
        return [each for part in statement.operands for each in _tests(scope, part)]
    if not isinstance(statement, Relation) or statement.operators[0] in IMPLICATIONS:
        return [truth(statement, scope)]
    if "~=" in statement.operators:
        raise FormulaError("`~=` is for claims. Give a range, as `0.1 < p < 0.2`.", statement.place)
    groups = [side.items if isinstance(side, Names) else (side,) for side in statement.operands]
    return [
        each
        for lefts, operator, rights in zip(groups, statement.operators, groups[1:], strict=False)
        for left, right in product(lefts, rights)
        if not _goes_without_saying(operator, scope.value(left), scope.value(right))
        for each in tests_of(left, operator, right, scope)
    ]


def _tests_for_all(scope: Scope, statement: Node, indices: tuple[Node, ...]) -> list[Term]:
    names = [index.name for index in indices if isinstance(index, Name)]
    spans = [span for name in names if (span := scope.declared_span(name))]
    if (
        len(set(names)) < len(indices)
        or len(spans) < len(names)
        or isinstance(statement, Membership)
    ):
        raise FormulaError(
            "`for all` takes a relation and indices with declared ranges, as in "
            "`0 < p[i] < 1 for all i`, or an entry and a set: `y[i] in {0, 1} for all i`.",
            statement.place,
        )
    bound = [fresh(name) for name in names]
    for name, index, span in zip(names, bound, spans, strict=True):
        scope.reading.bound_spans[index] = span
        scope = scope.binding(name, index)
    tests = _tests(scope, statement)
    for index, span in zip(bound, spans, strict=True):
        tests = [
            test(Term(Head.PRODUCT, (each, index, *span)), "+") if index.name in each.free else each
            for each in tests
        ]
    return tests


def _goes_without_saying(operator: str, left: Value, right: Value) -> bool:
    """`x < oo` and `-oo < x`"""
    if isinstance(left, Vector) or isinstance(right, Vector):
        return False
    gap = infinite_sign(right) - infinite_sign(left)
    return gap > 0 if "<" in operator else gap < 0 and ">" in operator
