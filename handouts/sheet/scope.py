"""What is known at one spot of one paper: its conditions, its values and who will read it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal, Protocol

from derivations import FormulaError, Step
from derivations.engine import (
    Call,
    Definition,
    Distributed,
    Given,
    Name,
    Node,
    Number,
    Relation,
    Shape,
    Statement,
    Transpose,
    Tuple,
    Undefined,
    average_in,
    decimal_text,
    did_you_mean,
    doubts,
    drawn_values,
    entries_of,
    entrywise,
    fingerprint,
    free_names,
    in_context,
    inhabited_domain,
    is_met,
    is_row,
    is_unknown_mean,
    is_written_out,
    literal,
    names_in,
    significant_text,
    to_text,
    value_of,
    with_numbers,
)

from ..document import Anchor, Block, Blocks, Chain, NamedValue, Prose
from ..errors import Complaint, Faults, Location
from ..settings import Settings
from .values import CASES, THRESHOLD, Data, Seed, as_float, with_metrics

UNDEFINED = Name("undefined")
FINE_DIGITS = 20
_MAX_SHORT_DENOMINATOR, _MAX_SHORT_DECIMALS = 1000, 4  # of a value that is written in full
_MAX_POWER = 300  # of ten, in a value that is rounded to be compared

Rounding = Callable[[Fraction, int], str]
# Gives blocks of a document once its values are known. No closure: sheets go to other processes.
Piece = Callable[["Scope"], Blocks]
Placed = list[tuple[Piece, Location]]


class DataSource(Protocol):
    @property
    def is_drawn(self) -> bool: ...

    def realise(self, scope: Scope) -> Data: ...


@dataclass
class Passage:
    """What stands under one heading, and the names that it brings in."""

    location: Location
    kind: Literal["question", "hint", "solution", "marking"] = "question"
    pieces: Placed = field(default_factory=list)
    given: list[Node] = field(default_factory=list)
    draws: list[Node] = field(default_factory=list)
    data: DataSource | None = None
    labels: list[tuple[str, Location]] = field(default_factory=list)  # of its equations
    # A block that brings in names could not be read, so using them would only add false errors.
    incomplete: bool = False

    @property
    def is_secret(self) -> bool:
        return self.kind in ("solution", "marking")

    @property
    def varies(self) -> bool:
        return bool(self.draws) or (self.data is not None and self.data.is_drawn)


@dataclass(frozen=True)
class CheckedStep:
    file: Path
    line: int
    claim: str
    status: str
    counterexample: dict[str, str] | None = field(default=None, hash=False)
    message: str = ""
    audit: str | None = None


@dataclass(frozen=True)
class Target:
    """Where a link leads, and where it was typed."""

    address: str
    location: Location
    is_secret: bool = False  # only the key has it


@dataclass
class Outcome:
    """What filling in one problem, or a whole paper, found."""

    faults: Faults = field(default_factory=Faults)
    checks: list[CheckedStep] = field(default_factory=list)
    links: list[Target] = field(default_factory=list)
    unlucky: bool = False  # a fault that other drawn values might not have
    left_no_option: set[str] | None = None  # the drawn names, if a choice has no right option
    needs_another_paper: bool = False  # since those were drawn in the introduction
    accepts_small_options: bool = True  # those that differ only beyond the set decimals

    def add(self, other: Outcome) -> None:
        self.faults += [fault for fault in other.faults if fault not in self.faults]
        self.faults.warnings += other.faults.warnings
        self.checks += other.checks
        self.links += other.links
        self.needs_another_paper |= other.needs_another_paper


@dataclass(frozen=True)
class Quantity:
    """An option that is a number or a formula."""

    meant: Node
    shown: Node  # after any rounding
    unit: str
    is_right: bool
    location: Location
    printed: Prose


@dataclass(frozen=True)
class Expected:
    """A line of a `mistakes` block."""

    formula: Node
    sentence: Prose
    scope: Scope
    location: Location


@dataclass
class Findings:
    """What the blocks of one problem or part leave for later blocks, and for its key."""

    corrections: list[Block] = field(default_factory=list)
    shuffled_lists: int = 0
    quantities: Sequence[Quantity] = ()  # the options of its last multiple choice
    fixed_ticks: list[Location] = field(default_factory=list)  # that the draw may make wrong
    has_conditional_ticks: bool = False
    close_options: list[tuple[Quantity, Quantity]] = field(default_factory=list)
    mistakes: list[Expected] = field(default_factory=list)
    results: list[NamedValue] = field(default_factory=list)  # that the key arrives at
    last_chain: tuple[Chain, Scope] | None = None  # the last derivation of its solution
    is_rounded: bool = False  # whether that ends in a rounding, even one that loses nothing
    exact_end: Node | None = None  # what its last line stands for, if that has rounded values
    decimals: int | None = None  # that its last line, if it is `@rounded`, asks for
    shown: list[Fact] = field(default_factory=list)  # values that students see
    worked_out: list[Fact] = field(default_factory=list)  # what the key derives or fills in
    remarked: list[Fact] = field(default_factory=list)  # values in the solution's prose


@dataclass(frozen=True)
class Scope:
    settings: Settings
    seed: Seed
    outcome: Outcome
    for_students: bool
    findings: Findings = field(default_factory=Findings)
    domain: Given = field(default_factory=Given)  # true of every value that could be drawn
    values: Mapping[str, Node] = field(default_factory=dict)  # drawn, or taken from data
    data: Data | None = None
    shuffle: bool = False
    in_solution: bool = False
    audit: bool = False  # whether proofs get a second opinion
    rounding: Rounding = decimal_text
    equations: Mapping[tuple[Path, str], str] = field(default_factory=dict)  # numbers, by label
    is_preview: bool = False  # so it shows what it can, and where each block was typed
    lacks_names: bool = False  # in a preview, after a fault that makes every verdict doubtful

    def entering(self, passage: Passage, seed: Seed) -> Scope:
        """This scope with the passage's names added and its values drawn."""
        scope = replace(self, seed=seed, in_solution=passage.is_secret)
        if passage.given or passage.draws:
            domain = self.domain + Given((*passage.given, *passage.draws))
            drawn = drawn_values(passage.draws, domain, self.values, seed.choose)
            scope = replace(scope, domain=domain, values={**self.values, **drawn})
            scope.doubt((*passage.given, *passage.draws), passage.location)
        if passage.data:
            scope = replace(scope, data=passage.data.realise(scope))
        elif scope.data and scope.has_own(THRESHOLD) and not self.has_own(THRESHOLD):
            scope = replace(scope, data=scope.data.at(scope.number(Name(THRESHOLD))))
        if passage.given or passage.draws or passage.data:
            scope.require_consistency()
        return scope

    def has_own(self, name: str) -> bool:
        """Whether the author has drawn or defined the name."""
        return name in self.values or name in self.domain.definitions

    def require_consistency(self) -> None:
        """Steps are proved on the domain, so they say nothing of values outside it."""
        if both := self.values.keys() & self.domain.definitions.keys():
            name = min(both)
            definition = self.domain.definitions[name]
            raise FormulaError(
                f"`{name}` is both drawn and defined, as `{to_text(definition)}`. Rename one.",
                definition.place,
            )
        try:
            if (self.values or self.data) and not self.for_students:
                inhabited_domain(self.particular)
        except FormulaError as error:
            advice = "Put the condition beside the values that it is about, or change them."
            fault = self.unlucky(error.reason.rstrip("."), advice)
            raise FormulaError(str(fault), error.place) from None

    def passage(self, passage: Passage) -> Blocks:
        opening = (Anchor(passage.location),) if self.is_preview else ()
        return opening + self.fill(passage.pieces)

    def fill(self, pieces: Placed) -> Blocks:
        blocks: list[Block] = []
        for piece, location in pieces:
            with self.outcome.faults.catching(location):
                blocks += piece(self)
            blocks += [Anchor(location)] if self.is_preview else []
        return tuple(blocks)

    @cached_property
    def general(self) -> Given:
        """What a step is checked on before its numbers are put in."""
        return self.data.added_to(self.domain) if self.data else self.domain

    @cached_property
    def particular(self) -> Given:
        """What holds on this paper."""
        return self.general.at(self.known)

    @cached_property
    def known(self) -> dict[str, Node]:
        """The names that stand for a number on this paper."""
        constants = {
            name: line.body
            for name, line in self.domain.definitions.items()
            if isinstance(line.target, Name) and not names_in(line.body)
        }
        measured = self.data.values_beside(self.domain) if self.data else {}
        return {**measured, **constants, **self.values}

    @property
    def is_drawn(self) -> bool:
        """Whether anything here differs from paper to paper."""
        return bool(self.values or (self.data and self.data.is_drawn))

    @property
    def has_fixed_data(self) -> bool:
        """Whether there is data, and nothing that could be drawn again."""
        return self.data is not None and not self.is_drawn

    def value(
        self, formula: Node, decimals: int | None = None, write: Rounding | None = None
    ) -> Node:
        """The exact value, or the value to so many decimals."""
        if isinstance(formula, Statement):  # an equation keeps its unknown
            return formula.map(lambda side: self._value_if_fixed(side, decimals))
        if isinstance(formula, Name):
            typed = self.known.get(formula.name)
            if typed == Name("oo") or (typed and decimals is None and is_written_out(typed)):
                return typed
        if entries := self.entries(formula):
            values = tuple(self.value(entry, decimals, write) for entry in entries)
            if len(values) == 1:  # a matrix of one row, or a vector of one entry
                return Transpose(values[0]) if isinstance(values[0], Tuple) else values[0]
            return Transpose(Tuple(values)) if is_row(self.shape(formula)) else Tuple(values)
        try:
            return value_of(formula, self.particular, decimals, write or self.rounding)
        except Undefined:
            if self.has_fixed_data:  # real data may give 0/0; anywhere else it is a fault
                return UNDEFINED
            problem = f"`{to_text(formula)}` is undefined"
            raise self.unlucky(problem, "Exclude such values.") from None
        except FormulaError:
            self._require_known_names(formula)
            raise

    def with_numbers(self, formula: Node) -> Node:
        """As it was typed, with the values put in."""
        filled = with_numbers(formula, self.general, self.known, self.value_if_settled)
        if not self.known and filled == formula:
            raise Complaint("There are no numbers to put in. Draw some, or define `p := 1/4`.")
        return filled

    def is_settled(self, formula: Node) -> bool:
        with suppress(FormulaError):  # as for the bare name of a sequence
            return not free_names(formula, self.particular)
        return False

    def value_if_settled(self, formula: Node) -> Node | None:
        return None if free_names(formula, self.particular) else self.value(formula)

    def is_short(self, formula: Node) -> bool:
        """Whether its exact value is one to calculate with by hand, such as 3, 0.125 or 2/7."""
        if entries := self.entries(formula):
            return all(map(self.is_short, entries))
        # Many digits rule most values out, and cost less than an exact value.
        if (fine := literal(self.fine_value(formula))) is None:
            return True
        near = fine.limit_denominator(_MAX_SHORT_DENOMINATOR)
        decimals = max(self.settings.decimals, _MAX_SHORT_DECIMALS)
        if 10**decimals % fine.denominator and abs(fine - near) * 10**15 > abs(fine):
            return False
        value = literal(exact := self.value(formula))
        return value is not None and len(to_text(exact)) <= FINE_DIGITS

    def short_value(self, formula: Node, decimals: int | None = None) -> Node:
        """Exact if it is short, and else rounded."""
        return self.value(formula, None if self.is_short(formula) else self.decimals(decimals))

    def meets(self, condition: Node) -> bool:
        try:
            answer = is_met(condition, self.particular)
        except FormulaError:
            self._require_known_names(condition)
            raise
        if answer is None:
            raise self.unlucky(f"`{to_text(condition)}` is undefined", "Exclude such values.")
        return answer

    def prints_whether(self, condition: Node, *, key_only: bool = False) -> None:
        """As `prints`, where the page shows only if a condition holds."""
        cases = Tuple((Number("1"), condition)), Tuple((Number("0"), Name("otherwise")))
        with suppress(FormulaError):  # one about whole matrices has no cases
            self.prints(Call("Piecewise", cases), key_only=key_only)

    def _value_if_fixed(self, side: Node, decimals: int | None) -> Node:
        is_fixed = isinstance(side, Statement) or not free_names(side, self.particular)
        return self.value(side, decimals) if is_fixed else side

    def entries(self, formula: Node) -> tuple[Node, ...]:
        """Those of a vector, or the rows of a matrix, as they are written if they are."""
        return self._written_entries(formula) or entries_of(formula, self.particular)

    def _written_entries(self, formula: Node) -> tuple[Node, ...]:
        if isinstance(formula, Name) and formula.name in self.particular.definitions:
            formula = self.particular.definitions[formula.name].body
        return formula.items if isinstance(formula, Tuple) else ()

    def shape(self, formula: Node) -> Shape:
        return _shape(formula, self.particular)

    def as_drawn(self, line: Node) -> Node:
        """`w := (a, b)`, `X ~ Poisson(a)` and `P(A) = a` only name drawn values, so they are
        printed with them."""

        def filled(node: Node) -> Node:
            if isinstance(node, Name) and node.name in self.values:
                self.prints(node)
                return self.values[node.name]
            if isinstance(node, Name) and (entries := self._written_entries(node)):
                row = Tuple(tuple(map(filled, entries)))
                return node if row.items == entries else row
            return entrywise(node, filled)

        match line:
            case Definition(Name() as name, Tuple() | Transpose(Tuple()) | Name() as body):
                return Definition(name, filled(body))
            case Distributed(members, distribution):
                return Distributed(members, distribution.map(filled))
            case Relation([average, value], ["="]) if average_in(average, self.domain):
                return Relation((average, filled(value)), ("=",))
        return line

    def prints(self, formula: Node, decimals: int | None = None, *, key_only: bool = False) -> None:
        """Records that the formula's value is on the page; `key_only` if students work it out."""
        if self.for_students:
            return
        for entry in (entries := self.entries(formula)):
            self.prints(entry, decimals, key_only=key_only)
        if not entries:
            findings = self.findings
            prose = findings.remarked if self.in_solution else findings.shown
            (findings.worked_out if key_only else prose).append(Fact(formula, self, decimals))

    def printed_value(self, formula: Node, decimals: int | None = None) -> Node:
        value = self.value(formula, decimals)
        self.prints(formula, decimals)
        return value

    def doubt(self, trees: Iterable[Node], location: Location) -> None:
        """Warns of formulas that may not mean what was intended."""
        for tree in () if self.for_students else trees:
            for node, message in doubts(tree, self.domain):
                line = (node.place and node.place.line) or location.line
                self.outcome.faults.warn(Location(location.file, line), message)

    def for_print(self, *lines: Node) -> tuple[Node, ...]:
        """Lines that are read together, knowing their shapes: `A*B` of matrices is no product."""
        return in_context(lines, self.particular)

    def decimals(self, own: int | None) -> int:
        """Those that a step or a role asks for, or else the set ones."""
        return self.settings.decimals if own is None else own

    def fine_value(self, formula: Node) -> Node:
        """To more significant digits than a sheet prints. It costs less than an exact value."""
        return self.value(formula, FINE_DIGITS, significant_text)

    def number(self, formula: Node) -> object:
        """The value as an int, a float or a list of them."""
        value = formula if is_written_out(formula) else self.fine_value(formula)
        value = value.operand if isinstance(value, Transpose) else value
        if isinstance(value, Tuple):
            return list(map(self.number, value.items))
        if (fraction := literal(value)) is None:
            raise Complaint(f"`{to_text(formula)}` is not a finite number here.")
        size = as_float(fraction)
        return int(fraction) if fraction.denominator == 1 and abs(size) < 2**53 else size

    def unlucky(self, problem: str, advice: str) -> Complaint:
        """A fault that another draw may avoid."""
        self.outcome.unlucky = True
        values = ", ".join(f"{name} = {to_text(value)}" for name, value in self.values.items())
        return Complaint(f"{problem}{f' for {values}' if values else ''}. {advice}")

    def note(self, step: Step, location: Location, advice: str = "") -> None:
        """Checks the step and records its verdict. The advice is for a refuted one."""
        if self.for_students or self.outcome.unlucky or self.lacks_names:
            return
        step = replace(step, audit=True) if self.audit else step
        counterexample, message = None, ""
        if step.status not in ("proved", "assumed"):
            message = ". ".join(filter(None, (step.verdict.message, advice)))
            if point := step.verdict.counterexample:
                counterexample = {name: str(value) for name, value in point.items()}
        verdict = step.status, counterexample, message, step.verdict.audit
        checked = CheckedStep(location.file, location.line or 0, step.claim, *verdict)
        self.outcome.checks.append(checked)

    def _require_known_names(self, formula: Node) -> None:
        unknown = free_names(formula, self.particular)
        if unknown and not any(map(is_unknown_mean, unknown)):
            name = min(unknown)
            guess = did_you_mean(name, self.particular.definitions)
            raise FormulaError(
                f"`{name}` has no value.{guess} Draw it, or define it in a `given` block.",
                formula.place,
            )


@dataclass(frozen=True, eq=False)
class Fact:
    """A formula's value at one spot of one paper."""

    formula: Node
    scope: Scope
    decimals: int | None = None  # if it is printed rounded

    @cached_property
    def given(self) -> Given:
        """Drawn names and the data's counts are left free."""
        data = self.scope.data
        return _with_data(self.scope.domain, data.threshold_formula) if data else self.scope.domain

    @cached_property
    def names(self) -> frozenset[str]:
        try:
            return free_names(self.formula, self.given)
        except FormulaError:  # a vector, which only a whole `draw` can be
            return frozenset([to_text(self.formula)])

    @property
    def data_names(self) -> frozenset[str]:
        data = self.scope.data
        measured = {CASES, *data.values} - {THRESHOLD} if data else set()
        return self.names & measured

    def drawn_as_in(self, scope: Scope) -> set[str]:
        """Two parts may each draw an `x`. Only one draw gives the very same node."""
        own = self.scope.values
        return {n for n in self.names if n in own and own[n] is scope.values.get(n)}

    def at(self, changes: Mapping[str, Node], scope: Scope) -> str:
        """Its value if `scope` had drawn otherwise, as far as is needed to compare two."""
        values = {n: self.scope.known[n] for n in sorted(self.names) if n in self.scope.known}
        values |= {n: changes[n] for n in self.drawn_as_in(scope) | self.data_names if n in changes}
        value = fingerprint(self.formula, self.given, values)
        if value and self.decimals is not None and abs(Decimal(value).adjusted()) < _MAX_POWER:
            return decimal_text(Fraction(value), self.decimals)
        return value or str(values)


@lru_cache(maxsize=1024)
def _shape(formula: Node, given: Given) -> Shape:
    return in_context([formula], given)[0].sense.shape


@lru_cache(maxsize=256)
def _with_data(domain: Given, threshold: Node | None) -> Given:
    return with_metrics(domain.at({THRESHOLD: threshold}) if threshold else domain)
