"""A derivation: a formula, then one checked step a line."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NoReturn

from .prover.verdict import Status, Verdict, composed, weakest
from .semantics.doubts import read_and_warn, warn_of_doubts
from .semantics.given import Given, as_tree
from .semantics.shapes import Shapes
from .syntax.errors import FormulaError, Place, ShapeError
from .syntax.operators import IMPLICATIONS, name_of
from .syntax.parser import parse, require_statements
from .syntax.source import to_text
from .syntax.tokens import leading_relation
from .syntax.tree import Call, Node, Relation, Statement, Tuple

if TYPE_CHECKING:
    from .printing.display import Display

_ASSUMED = re.compile(r"assume\b\s*:\s*", re.IGNORECASE)


@dataclass(frozen=True, repr=False)
class Step:
    """`before relation formula`, and the reason for it. It is checked when first asked."""

    before: Node
    relation: str
    formula: Node
    reason: str = ""
    given: Given = field(default_factory=Given)
    assumed: bool = False
    line: int | None = None
    audit: bool = False  # whether a proof gets a second opinion

    @property
    def claim(self) -> str:
        return f"{to_text(self.before)} {self.relation} {to_text(self.formula)}"

    @cached_property
    def verdict(self) -> Verdict:
        from .prover.checker import check

        claim = Relation((self.before, self.formula), (self.relation,))
        return check(claim, self.given, audit=self.audit)

    @property
    def is_checked(self) -> bool:
        return "verdict" in vars(self)

    @property
    def status(self) -> Status:
        """An assumption spares a step its proof, but not a counterexample or a dispute."""
        status = self.verdict.status
        is_contested = status == "refuted" or self.verdict.audit == "disputed"
        return "assumed" if self.assumed and not is_contested else status

    def __repr__(self) -> str:
        return f"Step({self.claim!r}, {self.reason!r})"


class RefutedStep(ValueError):
    def __init__(self, step: Step) -> None:
        super().__init__(step)
        self.step = step

    def __str__(self) -> str:
        line = f"line {self.step.line}: " if self.step.line else ""
        return f"{line}{self.step.claim}\n    is {self.step.verdict.message}"


class Derivation:
    """Nothing is read or proved until it is needed; `derive` does both at once."""

    def __init__(
        self, text: str, given: Any = None, *, title: str = "", first_line: int = 1
    ) -> None:
        self.title = title
        self._text, self._given, self._first_line = text, given, first_line

    @classmethod
    def of(
        cls, start: Node, steps: Sequence[Step], given: Any = None, *, title: str = ""
    ) -> Derivation:
        derivation = cls("", given, title=title)
        derivation.__dict__["_chain"] = start, tuple(steps)
        return derivation

    @cached_property
    def given(self) -> Given:
        return Given.read(self._given)

    @cached_property
    def _chain(self) -> tuple[Node, tuple[Step, ...]]:
        return _read_chain(self._text, self.given, self._first_line)

    @property
    def start(self) -> Node:
        return self._chain[0]

    @property
    def steps(self) -> tuple[Step, ...]:
        return self._chain[1]

    @property
    def status(self) -> Status:
        """That of its weakest step."""
        return weakest(step.status for step in self.steps)

    @cached_property
    def result(self) -> Any:
        """The last line as a SymPy expression, with its definitions unfolded."""
        from .semantics.symbolic import to_expression

        return to_expression(self.steps[-1].formula if self.steps else self.start, self.given)

    def latex(self) -> str:
        """An `aligned` environment: a step a line, with its reason."""
        return _display(self).aligned_latex()

    def _repr_latex_(self) -> str:
        return f"$${_display(self).titled_latex()}$$"

    def _latex(self, _printer: Any) -> str:
        return self.latex()

    def _sympy_(self) -> Any:
        return self.result

    if not TYPE_CHECKING:  # Type checkers would otherwise accept any name.

        def __getattr__(self, name: str) -> NoReturn:
            advice = "Its last line is the SymPy expression `.result`."
            raise AttributeError(f"A derivation has no `{name}`. {advice}")

    def __repr__(self) -> str:
        return _display(self).plain_text()


def derive(text: str, given: Any = None, *, audit: bool = False) -> Derivation:
    """Read a derivation and check every step. A refuted step raises an error naming its line.

    With `audit`, SymPy gives a second opinion on each proof.

    >>> derive('''
    ...     Derivative(sigma(z), z)
    ...     = exp(-z) / (1 + exp(-z))^2  # chain rule
    ...     = sigma(z) * (1 - sigma(z))  # split the fraction
    ... ''').status
    'proved'
    """
    derivation = Derivation(text, given)
    lines = (derivation.start, *(step.formula for step in derivation.steps))
    warn_of_doubts(Tuple(lines), derivation.given)
    if audit:
        steps = [replace(step, audit=True) for step in derivation.steps]
        derivation = Derivation.of(derivation.start, steps, derivation.given)
    for step in derivation.steps:
        if step.status == "refuted":
            raise RefutedStep(step)
    return derivation


def differentiate(formula: Any, variable: Any, given: Any = None) -> Derivation:
    """The worked derivative of a formula: a named rule on each line, and each line checked.

    The formula is text, a SymPy expression, or a derivation, whose last line is taken with its own
    `given` lines. The variable is a name (`"z"`), also of a vector or a matrix, an entry
    (`"W[i, j]"`) or a defined quantity.

    >>> differentiate("log(1 + exp(z))", "z").steps[-1].reason
    'definition of the sigmoid'

    Raises FormulaError if the derivative is undefined somewhere on the domain.
    """
    given = Given.read(given)
    if isinstance(formula, Derivation):
        formula, given = formula.steps[-1].formula, formula.given + given
    function, by = read_and_warn(formula, given), as_tree(variable)
    if isinstance(function, Statement):
        raise FormulaError("Give one formula to differentiate, not a relation.", function.place)
    if not name_of(by):
        raise FormulaError("The variable is a name, as `z`, or an entry, as `z[j]`.", by.place)
    shapes = Shapes(given)
    by_array = "jacobian" if shapes.of(function) else "grad"
    start = Call(by_array if shapes.of(by) else "Derivative", (function, by))
    return Derivation.of(start, worked_steps(start, given), given)


def worked_steps(derivative: Node, given: Given, relation: str = "=") -> list[Step]:
    """The checked steps from a line that holds derivatives to its simplest form without them."""
    from .steps import refusal, worked_lines

    if isinstance(derivative, Statement):
        return _worked_on_the_left(derivative, given, relation)
    steps: list[Step] = []
    for formula, reason in worked_lines(derivative, given):
        step = Step(steps[-1].formula if steps else derivative, "=", formula, reason, given)
        # A rule may need more than the derivative does: `x*Abs(x)` has no product rule at 0.
        if step.status == "refuted":
            problem = f"The step to `{to_text(formula)}` does not hold"
            raise refusal(problem, step.verdict, derivative, given)
        steps.append(step)
    return steps


def _worked_on_the_left(equation: Node, given: Given, relation: str) -> list[Step]:
    """From `Derivative(f, x) = 0`, with the same right side on each line."""
    if not isinstance(equation, Relation) or equation.operators[0] in IMPLICATIONS:
        raise FormulaError("`@steps` needs one equation, as `grad(f, w) = 0`.", equation.place)
    left, *rest = equation.operands

    def around(side: Node) -> Node:
        return Relation((side, *rest), equation.operators)

    return [
        Step(around(step.before), relation, around(step.formula), step.reason, given)
        for step in worked_steps(left, given)
    ]


def read_line(text: str, line: int | None = None) -> tuple[str | None, str, str, bool]:
    """A line's leading relation, its formula, its reason, and whether it is assumed."""
    mathematics, _, reason = (part.strip() for part in text.partition("#"))
    relation, formula = leading_relation(mathematics)
    if relation and not formula:
        place = Place(mathematics, 0, len(mathematics), line)
        raise FormulaError(f"A formula is missing after `{relation}`.", place)
    assumed = _ASSUMED.match(reason)
    return relation, formula, reason[assumed.end() :] if assumed else reason, bool(assumed)


def is_wrong(step: Step) -> bool:
    """Whether it is refuted, or has shapes that do not fit, as after a lost transpose."""
    try:
        return step.status == "refuted"
    except ShapeError:
        return True


def conclusion(steps: Sequence[Step]) -> str:
    """The relation between the first line and the last. It is an error if there is none."""
    return composed([step.relation for step in steps], [step.formula for step in steps])


def _display(derivation: Derivation) -> Display:
    """Showing a derivation proves nothing."""
    from .printing.display import Display, Row

    def remark(step: Step) -> str:
        if step.assumed:
            return f"assume: {step.reason}"
        if step.is_checked and step.status != "proved":
            return f"{step.reason} ({step.status}, not proved)".strip()
        return step.reason

    rows = [Row(step.relation, step.formula, remark(step)) for step in derivation.steps]
    return Display(derivation.title, derivation.given, derivation.start, rows)


def _read_chain(text: str, given: Given, first_line: int) -> tuple[Node, tuple[Step, ...]]:
    formulas: list[Node] = []
    steps: list[Step] = []
    lines = [(n, *read_line(line, n)) for n, line in enumerate(text.splitlines(), first_line)]
    is_solving = any(relation in IMPLICATIONS for _, relation, *_ in lines)
    for number, relation, source, reason, assumed in lines:
        if not source:
            continue
        tree = parse(source, number)
        if (relation is None) == bool(formulas):
            advice = "Each line after the first starts with a relation, such as `=`."
            opening = "The first line is the formula to start from, with no relation before it."
            raise FormulaError(advice if formulas else opening, Place(source, 0, 1, number))
        operands, operators = links_of(tree, relation, is_solving=is_solving)
        for operator, formula in zip((relation, *operators), operands, strict=True):
            if operator:
                own_reason = reason if formula is operands[-1] else ""
                steps.append(
                    Step(formulas[-1], operator, formula, own_reason, given, assumed, number)
                )
            formulas.append(formula)
    if not steps:
        raise FormulaError("A derivation needs a formula and at least one step, such as `= ...`.")
    conclusion(steps)
    return formulas[0], tuple(steps)


def links_of(
    line: Node, relation: str | None, *, is_solving: bool
) -> tuple[tuple[Node, ...], tuple[str, ...]]:
    """The formulas of a line and the relations between them. In solving, `x = 1` is one formula."""
    is_chain = isinstance(line, Relation) and (line.operators[0] in IMPLICATIONS or not is_solving)
    operands, operators = (
        (line.operands, line.operators)
        if isinstance(line, Relation) and is_chain
        else ((line,), ())
    )
    signs = [sign for sign in (relation, *operators) if sign]
    if is_solving or set(signs) & set(IMPLICATIONS):
        if not set(signs) <= set(IMPLICATIONS):
            raise FormulaError(
                "Where steps are joined by `<=>` or `=>`, every step starts with one of them.",
                line.place,
            )
        require_statements(relation or "<=>", list(operands))
    return operands, operators
