"""The roles that print formulas and values, or quote a derivation of the library."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import pairwise
from typing import Self

from derivations import Derivation, FormulaError, Step
from derivations.engine import (
    Distributed,
    Logic,
    Name,
    Node,
    Relation,
    as_chain,
    conclusion,
    in_context,
    names_in,
    parse,
    parse_given,
    to_text,
)
from derivations.topics import LIBRARY

from ...document import Prose
from ...errors import Complaint, Location, unknown
from ...settings import read_decimals
from ..markup import Role, as_prose, library_name
from ..scope import Fact, Scope


class AsTyped(Role):
    name = "formula"
    is_quantity = True

    @classmethod
    def read(cls, text: str, location: Location) -> Self:
        try:
            return super().read(text, location)
        except FormulaError:
            with suppress(FormulaError):
                return cls(parse_given(text, location.line), location)
            raise

    def doubt(self, scope: Scope) -> None:
        if Name("e") not in self.formula.walk():  # only printed, `e^x` reads as it was meant
            super().doubt(scope)

    def trees(self, scope: Scope) -> Sequence[Node]:
        _refuse_misspelling(self.formula, scope)
        return [self.formula]


class Claim(Role):
    name = "claim"

    @classmethod
    def read(cls, text: str, location: Location) -> Self:
        if isinstance((role := super().read(text, location)).formula, Relation | Logic):
            return role
        raise Complaint("A claim needs a relation, as in `a = b`. For a formula, use {formula}.")

    def trees(self, scope: Scope) -> Sequence[Node]:
        assert isinstance(self.formula, Relation | Logic)
        chain = as_chain(self.formula)
        for (left, right), relation in zip(pairwise(chain.operands), chain.operators, strict=True):
            scope.note(Step(left, relation, right, given=scope.general), self.location)
        return [self.formula]


class Defined(Role):
    name = "definition"

    def trees(self, scope: Scope) -> Sequence[Node]:
        name, definitions = to_text(self.formula), scope.general.definitions
        if name in scope.general.sequences:
            return scope.general.sequences[name]
        for line in scope.general.lines:
            if isinstance(line, Distributed) and self.formula in line.members:
                return [scope.as_drawn(Distributed((self.formula,), line.domain))]
        if name not in scope.values and name not in definitions:
            raise Complaint(unknown("name", name, [*definitions, *scope.values]))
        if name in scope.known:
            scope.prints(self.formula)
        if name in scope.values:
            return [Relation((self.formula, scope.values[name]), ("=",))]
        return [scope.as_drawn(definitions[name])]


class Value(Role):
    name = "value"
    is_quantity = True

    def trees(self, scope: Scope) -> Sequence[Node]:
        return [scope.printed_value(self.formula)]


class WithNumbers(Role):
    name = "numbers"
    is_quantity = True

    def trees(self, scope: Scope) -> Sequence[Node]:
        for name in sorted(Fact(self.formula, scope).names & scope.known.keys()):
            scope.prints(Name(name))
        return [scope.with_numbers(self.formula)]


@dataclass(frozen=True)
class Rounded(Role):
    name = "rounded"
    is_quantity = True

    decimals: int | None = None

    @classmethod
    def read(cls, text: str, location: Location) -> Self:
        formula, comma, decimals = text.rpartition(",")
        if comma and decimals.strip().isdecimal():
            return cls(parse(formula, location.line), location, read_decimals(decimals))
        return super().read(text, location)

    def trees(self, scope: Scope) -> Sequence[Node]:
        return [scope.printed_value(self.formula, scope.decimals(self.decimals))]


def _refuse_misspelling(formula: Node, scope: Scope) -> None:
    """Any name may be printed, but `precison` beside a defined `precision` is a slip."""
    for node in formula.walk():
        if isinstance(node, Name) and len(node.name) > 4 and node.name.isalpha():
            known = {name for line in scope.general.lines for name in names_in(line)}
            close = get_close_matches(node.name, known, n=1, cutoff=0.82)
            if close and node.name not in known and close[0].isalpha():
                raise FormulaError(
                    f"Unknown name `{node.name}`. Did you mean `{close[0]}`? "
                    f"If not, declare it in a `given` block: `{node.name} in reals`.",
                    node.place,
                )


class _Quotation(Role):
    @classmethod
    def read(cls, text: str, location: Location) -> Self:
        return cls(Name(library_name(text)), location)

    @property
    def derivation(self) -> Derivation:
        return LIBRARY[to_text(self.formula)]

    def fill(self, scope: Scope) -> Prose:
        return as_prose(in_context(tuple(self.trees(scope)), self.derivation.given))


class GivenLines(_Quotation):
    name = "conditions"

    def trees(self, scope: Scope) -> Sequence[Node]:
        return self.derivation.given.lines


class Start(_Quotation):
    name = "start"

    def trees(self, scope: Scope) -> Sequence[Node]:
        return [self.derivation.start]


class Result(_Quotation):
    name = "result"

    def trees(self, scope: Scope) -> Sequence[Node]:
        for step in self.derivation.steps:
            scope.note(step, self.location)
        return [self.derivation.steps[-1].formula]


class Statement(Result):
    name = "statement"

    def trees(self, scope: Scope) -> Sequence[Node]:
        sides = self.derivation.start, *super().trees(scope)
        return [Relation(sides, (conclusion(self.derivation.steps),))]
