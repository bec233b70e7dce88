"""The names that a compiled formula takes: numbers, vectors, their sizes, and indices."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Set
from dataclasses import replace

from sympy import Symbol

from ..prover.settling import settled
from ..semantics.averages import Ledger
from ..semantics.domain import Domain
from ..semantics.given import Given
from ..semantics.meaning import domain_of, scope_of
from ..semantics.scope import Scope
from ..semantics.terms import GAP, Head, Term, choice, fresh
from ..semantics.vectors import Span, Vector
from ..syntax.errors import FormulaError
from ..syntax.tree import (
    Binary,
    Call,
    Definition,
    Index,
    Membership,
    Name,
    Node,
    Number,
    Relation,
    Tuple,
)
from .primitives import Array

MAX_FOLLOWED_SIZE = 24
_OF_MATRICES = {Head.DET, Head.INVERSE, Head.MATRIX_POWER}


class Signature:
    def __init__(self, tree: Node, given: Given, other_names: Iterable[str] = ()) -> None:
        self.given = given
        self.domain = _without_chance(domain_of(given))
        self.vectors = self.domain.vectors
        scope = scope_of(given)
        term, own_axes = _with_subscripts(scope, tree)
        self.term = settled(term, scope)
        if scope.reading.ledger.among(self.term.free):
            raise FormulaError(
                "The given lines do not settle a probability or a mean here.", tree.place
            )
        self.indices: dict[str, Span] = self._free_indices(scope) | own_axes
        tests = (self.term, *(condition.test for condition in self.domain.conditions))
        heads = frozenset().union(*(each.heads for each in tests))
        self.is_linear_algebra = bool(heads & _OF_MATRICES) or _uses_a_product(tree, given)
        has_arrays = Head.ARRAY in heads
        self.rank = max([1 + has_arrays, *(len(each.sizes) for each in self.vectors.values())])

        conditions = (condition.test.free for condition in self.domain.conditions)
        declared = given.memberships.keys() - given.definitions.keys()
        declared -= scope.reading.space.variables.keys()
        names = self.term.free.union(other_names, declared, *conditions)
        names = names.union(*map(self.domain.needs, names))
        self.symbols = {name: Symbol(f"x{n}") for n, name in enumerate(sorted(names))}
        self.arguments = sorted(names - own_axes.keys())

        lengths = [size for vector in self.vectors.values() for size in vector.sizes]
        self.sizes = frozenset().union(*(size.free for size in lengths))
        self.distributions = {
            name
            for name, vector in self.vectors.items()
            if vector.kind in ("simplex", "onehot") and len(vector.sizes) == 1
        }
        self.bounded = self._bounded()

    def is_large(self, arrays: Mapping[str, Array]) -> bool:
        """Whether this is linear algebra on too large a scale for errors to be followed."""
        return self.is_linear_algebra and any(
            max(array.shape[:-1], default=0) > MAX_FOLLOWED_SIZE
            or (name in self.sizes and (array > MAX_FOLLOWED_SIZE).any())
            for name, array in arrays.items()
        )

    def on_axes(self, known: Set[str], axes: tuple[str, ...]) -> Term:
        """The term, undefined in the cells of the result that a line such as `i != j` excludes."""
        term = self.term
        for condition in self.domain.conditions:
            unknown = condition.test.free - known
            if isinstance(condition.line, Relation) and unknown and unknown.issubset(axes):
                term = choice(condition.test, term, GAP)
        return term

    def _free_indices(self, scope: Scope) -> dict[str, Span]:
        """Those declared, in that order; then other names that are used as subscripts."""
        spans = {name: scope.declared_span(name) for name in self.given.memberships}
        found = {name: span for name, span in spans.items() if span and name in self.term.free}
        for part in self.term.walk():
            match part:
                case Term(Head.WITHIN, (Term(Head.VARIABLE) as subscript, first, last)):
                    if subscript.name in self.term.free - first.free - last.free:
                        found.setdefault(subscript.name, (first, last))
        return found

    def _bounded(self) -> set[str]:
        """The names that range over an interval with an end."""
        domain = self.domain
        names = {name for condition in domain.conditions for name in condition.test.free}
        names |= {n for n, vector in self.vectors.items() if vector.tests and not vector.choices}
        return names - domain.whole - domain.choices.keys()


def _without_chance(domain: Domain) -> Domain:
    """No argument stands for an unknown mean, so a fact about one cannot be checked."""
    conditions = [each for each in domain.conditions if not domain.ledger.among(each.test.free)]
    return replace(domain, conditions=conditions, ledger=Ledger())


def _uses_a_product(tree: Node, given: Given) -> bool:
    """In the formula, a condition, or a definition that those lead to."""
    conditions = (line for line in given.lines if not isinstance(line, Definition))
    lines = [Definition(Name(""), each) for each in (tree, *conditions)]
    reached = given.reached_from(*lines)
    lines += [line for name, line in given.definitions.items() if name in reached]
    lines += [line for name, own in given.sequences.items() if name in reached for line in own]
    nodes = (node for line in lines for node in line.walk())
    return any(isinstance(node, Binary) and node.operator == "@" for node in nodes)


def implied_vectors(tree: Node, given: Given) -> Given:
    """A SymPy result declares nothing, but `Sum(z[k], (k, 1, K))` shows that `z` has length K.

    Then `z[j]` shows how far `j` runs, and so `y[j]` how long `y` is.
    """
    declared = given.memberships.keys() | given.definitions.keys()
    ends: dict[Node, Node] = {}
    entries = []
    for node in tree.walk():
        match node:
            case Tuple((Name() as index, Number("1"), Name() as last)):
                ends.setdefault(index, last)
            case Index(Name(name) as base, indices) if name not in declared:
                entries.append((base, indices))
    lengths: dict[Node, tuple[Node, ...]] = {}
    for base, indices in entries * 3:
        if base in lengths:
            ends = dict(zip(indices, lengths[base], strict=False)) | ends
        elif all(index in ends for index in indices):
            lengths[base] = tuple(ends[index] for index in indices)
    return Given(
        tuple(Membership((base,), Call("reals", sizes)) for base, sizes in lengths.items())
    )


def _with_subscripts(scope: Scope, tree: Node) -> tuple[Term, dict[str, Span]]:
    """A formula that stands for a vector gets an index for each of its axes."""
    value = scope.value(tree)
    if not isinstance(value, Vector):
        return value, {}
    indices = {fresh("i"): span for span in value.spans if span}
    if len(indices) < len(value.spans):
        raise FormulaError("This is a vector of unknown length. Declare its index: `i in 1..K`.")
    return value.entry(*indices), {index.name: span for index, span in indices.items()}
