"""What is known at one spot of one paper: its conditions, its values and who will read it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from derivations.derivation import Step
from derivations.engine.decimals import decimal_text, significant_text
from derivations.formula.domain import domain_of
from derivations.formula.doubts import doubts
from derivations.formula.errors import FormulaError, did_you_mean
from derivations.formula.given import Given
from derivations.formula.printing import in_context
from derivations.formula.source import to_text
from derivations.formula.tree import Name, Node, Tuple
from derivations.proof.search.samples import inhabited_domain
from derivations.proof.values import Rounding, Undefined

from ..document import Block, Blocks, Chain
from ..errors import Complaint, Faults, Location
from ..settings import Settings
from .data import THRESHOLD, Data
from .draws import drawn_values
from .facts import Fact
from .lots import Lot
from .model import CheckedStep, Passage, Piece
from .numbers import as_float, free_names, is_written_out, literal, value_of

if TYPE_CHECKING:
    from .questions import Question

UNDEFINED = Name("undefined")

FINE_DIGITS = 20


@dataclass
class Outcome:
    """What filling in one problem, or a whole paper, found."""

    faults: Faults = field(default_factory=Faults)
    checks: list[CheckedStep] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)  # its own text, then its parts
    unlucky: bool = False  # a fault that other drawn values might not have
    accepts_small_options: bool = True  # those that differ only beyond the set decimals


@dataclass(frozen=True)
class Quantity:
    """An option that is a number or a formula."""

    meant: Node
    shown: Node  # after any rounding
    unit: str
    is_right: bool
    location: Location


@dataclass
class Findings:
    """What the blocks of one problem or part leave for later blocks, and for its key."""

    corrections: list[Block] = field(default_factory=list)
    shuffled_lists: int = 0
    quantities: Sequence[Quantity] = ()  # the options of its last multiple choice
    last_chain: tuple[Chain, Scene] | None = None  # the last derivation of its solution
    is_rounded: bool = False  # whether that ends in a rounding, even one that loses nothing
    decimals: int | None = None  # that its last line, if it is `@rounded`, asks for
    shown: list[Fact] = field(default_factory=list)  # values that students see
    worked_out: list[Fact] = field(default_factory=list)  # what the key derives or fills in
    remarked: list[Fact] = field(default_factory=list)  # values in the solution's prose


@dataclass(frozen=True)
class Scene:
    settings: Settings
    lot: Lot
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

    def entering(self, passage: Passage, lot: Lot) -> Scene:
        """This scene with the passage's names added and its values drawn."""
        scene = replace(self, lot=lot, in_solution=passage.is_secret)
        if passage.given or passage.draws:
            domain = self.domain + Given((*passage.given, *passage.draws))
            domain_of(domain)  # refuses lines that make no sense
            drawn = drawn_values(passage.draws, domain, self.values, lot)
            scene = replace(scene, domain=domain, values={**self.values, **drawn})
            scene.doubt((*passage.given, *passage.draws), passage.location)
        if passage.data:
            scene = replace(scene, data=passage.data.realise(scene))
        elif scene.data and scene.has_own(THRESHOLD) and not self.has_own(THRESHOLD):
            scene = replace(scene, data=scene.data.at(scene.number(Name(THRESHOLD))))
        if passage.given or passage.draws or passage.data:
            scene.require_consistency()
        return scene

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

    def fill(self, pieces: Iterable[tuple[Piece, Location]]) -> Blocks:
        blocks: list[Block] = []
        for piece, location in pieces:
            with self.outcome.faults.catching(location):
                blocks += piece.fill(self)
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
            if isinstance(line.target, Name) and is_written_out(line.body)
        }
        measured = self.data.values_beside(self.domain) if self.data else {}
        return {**measured, **constants, **self.values}

    @property
    def has_fixed_data(self) -> bool:
        """Whether there is data, and nothing that could be drawn again."""
        return self.data is not None and not self.data.is_drawn and not self.values

    def value(
        self, formula: Node, decimals: int | None = None, write: Rounding | None = None
    ) -> Node:
        """The exact value, or the value to so many decimals."""
        if isinstance(formula, Name):
            typed = self.known.get(formula.name)
            if typed == Name("oo") or (typed and decimals is None and is_written_out(typed)):
                return typed
        if entries := self.entries(formula):
            return Tuple(tuple(self.value(entry, decimals, write) for entry in entries))
        try:
            return value_of(formula, self.particular, decimals, write or self.rounding)
        except Undefined:
            return self.undefined(formula)
        except FormulaError:
            self._require_known_names(formula)
            raise

    def entries(self, formula: Node) -> tuple[Node, ...]:
        """Those of a vector that is written out, here or in its definition."""
        if isinstance(formula, Name) and formula.name in self.particular.definitions:
            formula = self.particular.definitions[formula.name].body
        return formula.items if isinstance(formula, Tuple) else ()

    def prints(self, formula: Node, decimals: int | None = None, *, key_only: bool = False) -> None:
        """Records that the formula's value is on the page; `key_only` if students work it out."""
        if self.for_students:
            return
        for entry in self.entries(formula):
            self.prints(entry, decimals, key_only=key_only)
        if not self.entries(formula):
            findings = self.findings
            prose = findings.remarked if self.in_solution else findings.shown
            (findings.worked_out if key_only else prose).append(Fact(formula, self, decimals))

    def doubt(self, trees: Iterable[Node], location: Location) -> None:
        """Warns of formulas that may not mean what was intended."""
        for tree in () if self.for_students else trees:
            for node, message in doubts(tree, self.domain):
                line = (node.place and node.place.line) or location.line
                self.outcome.faults.warn(Location(location.file, line), message)

    def for_print(self, *lines: Node) -> tuple[Node, ...]:
        """Lines that are read together, knowing their shapes: `A*B` of matrices is no product."""
        return in_context(lines, self.particular)

    def fine_value(self, formula: Node) -> Node:
        """To more significant digits than a sheet prints. It costs less than an exact value."""
        return self.value(formula, FINE_DIGITS, significant_text)

    def number(self, formula: Node) -> object:
        """The value as an int, a float or a list of them."""
        value = formula if is_written_out(formula) else self.fine_value(formula)
        if isinstance(value, Tuple):
            return list(map(self.number, value.items))
        if (fraction := literal(value)) is None:
            raise Complaint(f"`{to_text(formula)}` is not a finite number here.")
        size = as_float(fraction)
        return int(fraction) if fraction.denominator == 1 and abs(size) < 2**53 else size

    def undefined(self, formula: Node) -> Node:
        """Real data may give 0/0. Anywhere else it is a fault."""
        if self.has_fixed_data:
            return UNDEFINED
        raise self.unlucky(f"`{to_text(formula)}` is undefined", "Exclude such values.")

    def unlucky(self, problem: str, advice: str) -> Complaint:
        """A fault that another draw may avoid."""
        self.outcome.unlucky = True
        values = ", ".join(f"{name} = {to_text(value)}" for name, value in self.values.items())
        return Complaint(f"{problem}{f' for {values}' if values else ''}. {advice}")

    def note(self, step: Step, location: Location, advice: str = "") -> None:
        """Checks the step and records its verdict. The advice is for a refuted one."""
        if self.for_students or self.outcome.unlucky:
            return
        step = replace(step, audit=True) if self.audit else step
        counterexample, message = None, ""
        if step.status not in ("proved", "assumed"):
            message = ". ".join(filter(None, (step.verdict.message, advice)))
            if point := step.verdict.counterexample:
                counterexample = {name: str(value) for name, value in point.items()}
        self.outcome.checks.append(
            CheckedStep(
                location.file,
                location.line or 0,
                step.claim,
                step.status,
                counterexample,
                message,
                step.verdict.audit,
            )
        )

    def _require_known_names(self, formula: Node) -> None:
        if unknown := free_names(formula, self.particular):
            name = min(unknown)
            guess = did_you_mean(name, self.particular.definitions)
            raise FormulaError(
                f"`{name}` has no value.{guess} Draw it, or define it in a `given` block.",
                formula.place,
            )
