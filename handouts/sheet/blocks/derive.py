"""The `derive` block: its steps on one paper, and the two exercises made from it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import product
from typing import Any, ClassVar, Self

from derivations import Step
from derivations.engine import (
    IMPLICATIONS,
    Call,
    Given,
    Logic,
    Name,
    Node,
    Relation,
    Statement,
    arithmetic_lines,
    conclusion,
    free_names,
    hidden_assumptions,
    is_written_out,
    is_wrong,
    leading_relation,
    links_of,
    literal,
    names_in,
    parse,
    read_line,
    slips,
    with_numbers,
    worked_steps,
)
from derivations.topics import LIBRARY

from ...document import Blocks, Chain, Conditions, Display, Formula, Line, Paragraph, Text
from ...errors import Complaint, Location, unknown
from ...settings import read_decimals
from ..approximation import Approximation, step_to_values
from ..markup import Fence, FencedBlock, flag, library_name
from ..prose import fill_phrase, read_reason
from ..scope import UNDEFINED, Fact, Scope
from ..values import COUNTS, Seed, with_metrics

_PUT_IN = ("@numbers", "@values")
_AT_THE_VALUES = (*_PUT_IN, "@exact", "@rounded")
_COMPUTED = (*_AT_THE_VALUES, "@steps")
_NONZERO_COUNTS = Given.read([f"{', '.join(COUNTS)} in counts", f"{', '.join(COUNTS)} > 0"])

_differentiated = lru_cache(maxsize=256)(worked_steps)


@dataclass(frozen=True)
class Written:
    """A line as the author wrote it. The first has no relation."""

    relation: str
    content: Node | str  # a formula, or one of the computed words
    reason: str
    assumed: bool
    location: Location
    decimals: int | None = None

    @property
    def uses_values(self) -> bool:
        return self.content in _AT_THE_VALUES


def _numbers(text: str) -> tuple[int, ...]:
    if not re.fullmatch(r"(\d{1,3}(,\d{1,3})*)?", text):
        raise Complaint(f"List step numbers with no spaces, as in `2,4`, not `{text}`.")
    return tuple(map(int, text.split(","))) if text else ()


@dataclass(frozen=True)
class DeriveBlock(FencedBlock):
    name = "derive"
    noun = "derivation"
    options: ClassVar = {"from": library_name, "bare": flag, "gaps": _numbers, "mistake": _numbers}
    shown_by = ("show", "gaps", "mistake")
    holds_prose = False

    location: Location
    lines: tuple[Written, ...]
    library: str
    bare: bool
    # Step numbers, from 1. Empty leaves the choice to us; None is no such exercise.
    gaps: tuple[int, ...] | None
    mistake: tuple[int, ...] | None

    @classmethod
    def read(cls, fence: Fence) -> Self:
        option = fence.options.get
        exercises = fence.options.keys() & {"gaps", "mistake"}
        if len(exercises) > 1 or (exercises and fence.passage.is_secret):
            raise Complaint(
                "Use one of `gaps` and `mistake`, in the question and not its solution."
            )
        lines, library, bare = _read_lines(fence), option("from", ""), option("bare", False)
        return cls(fence.location, lines, library, bare, option("gaps"), option("mistake"))

    def fill(self, scope: Scope) -> Blocks:
        faults_before = len(scope.outcome.faults)
        own = self._scope(scope)
        own.doubt(
            (line.content for line in self.lines if isinstance(line.content, Node)), self.location
        )
        start, placed, ending = self._steps(own)
        steps = [step for step, _ in placed]
        if len(scope.outcome.faults) > faults_before:
            return ()
        if steps:
            # It refuses `<=` followed by `>=`.
            conclusion([step for step in steps if not isinstance(step, Approximation)])
        for step, location in placed:
            with scope.outcome.faults.catching(location):
                scope.note(step, location)
        if len(scope.outcome.faults) > faults_before:
            return ()
        chain = Chain(start, (*_lines(placed, scope), *ending))
        if self.gaps is not None:
            chain = self._with_gaps(chain, scope)
        self._record(placed, own)
        if self.mistake is not None:
            chain = self._with_mistake(chain, steps, own)
        chain = _for_print(chain, own)
        if (scope.in_solution or self.gaps is not None) and is_written_out(chain.end):
            scope.findings.results.append((chain.start, chain.end))
        if scope.in_solution:  # where there are no gaps and no mistake
            scope.findings.last_chain = chain, own
            scope.findings.is_rounded = (self.lines or steps)[-1].relation == "~="
            is_rough = steps and isinstance(steps[-1], Approximation)
            scope.findings.exact_end = steps[-1].before if is_rough else None
            asks = self.lines and self.lines[-1].content == "@rounded"
            scope.findings.decimals = scope.decimals(self.lines[-1].decimals) if asks else None
        stated = LIBRARY[self.library].given.lines if self.library and not self.bare else ()
        return (Conditions(own.for_print(*stated)), chain) if stated else (chain,)

    def _scope(self, scope: Scope) -> Scope:
        """A library derivation brings its own conditions, and meets ours only if continued."""
        if not self.library:
            return scope
        theirs = LIBRARY[self.library].given
        if not self.lines:
            return replace(scope, domain=theirs, values={}, data=None)
        scope = replace(scope, domain=theirs + scope.domain)
        scope.require_consistency()
        return scope

    def _steps(self, scope: Scope) -> tuple[Node, list[tuple[Step, Location]], list[Line]]:
        """Its start, its steps, and the lines after them if its value is 0/0 or infinite."""
        lines = self.lines
        if self.library:
            derivation = LIBRARY[self.library]
            start, steps = derivation.start, [(step, self.location) for step in derivation.steps]
            if _fixes_a_vector(scope, derivation.given):
                steps = [(replace(step, given=scope.general), at) for step, at in steps]
        else:
            assert isinstance(lines[0].content, Node)
            start, steps, lines = lines[0].content, [], lines[1:]
        steps += _worked(steps[-1][0].formula if steps else start, lines, scope)
        if not (ending := _no_value(start, lines, scope)):
            return start, steps, []
        last = steps[-1][0].formula if steps else start
        computed = next(line for line in lines if line.uses_values)
        if computed.content not in _PUT_IN or isinstance(last, Name):
            return start, steps, [Line("=", ending)]
        numbers = with_numbers(last, scope.general, scope.known)
        why = fill_phrase(read_reason(computed.reason, self.location), scope)
        return start, steps, [Line("=", numbers, why), Line("=", ending)]

    def _record(self, placed: Sequence[tuple[Step, Location]], scope: Scope) -> None:
        """The values that its computed steps print, or that students need for them."""
        computed = {line.location: line.content for line in self.lines if line.uses_values}
        gaps = () if self.gaps is None else self._gaps(len(placed))
        for number, (step, location) in enumerate(placed, 1):
            if location not in computed:
                continue
            formulas = [step.before]
            if computed[location] == "@numbers" and not scope.in_solution:
                formulas = list(map(Name, sorted(Fact(step.before, scope).names)))
            if computed[location] == "@values" and not scope.in_solution:
                formulas = list(
                    map(Name, sorted(names_in(step.before) & scope.particular.definitions.keys()))
                )
            for formula in formulas:
                scope.prints(formula, key_only=scope.in_solution or number in gaps)

    def _gaps(self, count: int) -> Sequence[int]:
        return self.gaps or range(1, max(count, 2))

    def _with_gaps(self, chain: Chain, scope: Scope) -> Chain:
        count = len(chain.lines)
        gaps = _existing(self._gaps(count), count)
        lines = [
            replace(line, formula=None) if number in gaps and scope.for_students else line
            for number, line in enumerate(chain.lines, 1)
        ]
        return Chain(chain.start, tuple(lines), boxed=False, numbered=True)

    def _with_mistake(self, chain: Chain, steps: Sequence[Step], scope: Scope) -> Chain:
        allowed = _existing(self.mistake or range(1, len(steps) + 1), len(steps))
        number, wrong = _planted(steps, allowed, scope.seed.of("mistake"))
        lines = list(chain.lines)
        lines[number - 1] = replace(lines[number - 1], formula=wrong)
        if not scope.for_students:
            lines[number - 1] = replace(lines[number - 1], status="refuted")
            scope.findings.corrections += [
                Paragraph((Text(f"Line {number} is wrong. It should read"),)),
                Display(Formula(*scope.for_print(steps[number - 1].formula))),
            ]
        return Chain(chain.start, tuple(lines), boxed=False, numbered=True)


def _read_lines(fence: Fence) -> tuple[Written, ...]:
    is_continued = "from" in fence.arguments
    is_solving = any(leading_relation(text)[0] in IMPLICATIONS for text, _ in fence.lines())
    lines: list[Written] = []
    for position, (text, location) in enumerate(fence.lines()):
        with fence.faults.catching(location):
            written = _read_written(text, location, is_solving)
            lines += written
            if not written[0].relation and (position or is_continued):
                raise Complaint("A step starts with its relation, as in `= a + b`.")
            if written[0].relation and not (position or is_continued):
                raise Complaint("The first line is the formula to start from, with no relation.")
    if not is_continued and max(len(lines), len(list(fence.lines()))) < 2:
        raise Complaint("Write a first line and then a step a line, or name one: `from=NAME`.")
    return tuple(lines)


def _read_written(text: str, location: Location, is_solving: bool) -> list[Written]:
    """Usually one; `a = b = c` on one line is three."""
    if text.startswith("@"):
        text = f"{_relations_before(text, is_solving)[0]} {text}"
    relation, source, reason, assumed = read_line(text, location.line)
    if not source.startswith("@"):
        if re.search(rf"({'|'.join(_COMPUTED)})\b", source):
            raise Complaint("A computed step stands alone on its line, as in `= @numbers`.")
        sides, signs = links_of(parse(source, location.line), relation, is_solving=is_solving)
        return [
            Written(sign, side, reason if side is sides[-1] else "", assumed, location)
            for sign, side in zip((relation or "", *signs), sides, strict=True)
        ]
    name, argument = re.findall(r"(@\w*)(.*)", source)[0]
    argument = argument.strip(" ()\t")
    if name not in _COMPUTED:
        raise Complaint(unknown("computed step", name, _COMPUTED))
    if argument and name != "@rounded":
        raise Complaint(f"`{name}` stands alone after its relation. Remove `{argument}`.")
    allowed = _relations_before(name, is_solving)
    if relation not in allowed or assumed:
        raise Complaint(f"Write `{allowed[0]} {name}`, with no `assume`.")
    decimals = read_decimals(argument) if argument else None
    return [Written(relation, name, reason, False, location, decimals)]


def _relations_before(computed: str, is_solving: bool) -> tuple[str, ...]:
    if computed.startswith("@rounded"):
        return ("=>",) if is_solving else ("~=",)
    if is_solving:
        return IMPLICATIONS
    return ("=", "~=") if computed.startswith("@values") else ("=",)


def _worked(start: Node, lines: Sequence[Written], scope: Scope) -> Iterator[tuple[Step, Location]]:
    """The steps from `start`, each with the conditions that it is to be checked on."""
    above, given = start, scope.general
    puts_numbers_in = any(line.uses_values for line in lines)
    ending = _no_value(start, lines, scope)
    if ending:
        given = _for_any_counts(scope)
    # Those of the answer, which a line with rounded values must lead to.
    decimals = scope.decimals(next((x.decimals for x in lines if x.content == "@rounded"), None))
    rough: Approximation | None = None  # the line above, if `above` is what it stands for
    for line in lines:
        if line.uses_values:
            if ending:
                return
            given = scope.particular
        steps = None
        with scope.outcome.faults.catching(line.location):
            if line.content == "@values":
                steps = (
                    []
                    if rough
                    else step_to_values(above, line.relation, line.reason, decimals, scope)
                )
            elif rough and isinstance(line.content, Node) and line.relation == "=":
                steps = [rough.continued(line.content, line.reason, line.assumed)]
            elif rough and line.content == "@rounded" and rough.formula == rough.rounded:
                steps = []
            else:
                steps = _steps(above, line, given, scope)
        if steps is None:
            return
        for step in steps:
            is_general = puts_numbers_in and given is scope.general
            yield _unless_a_coincidence(step, scope) if is_general else step, line.location
            rough = step if isinstance(step, Approximation) else None
            above = rough.before if rough else step.formula


def _for_any_counts(scope: Scope) -> Given:
    return with_metrics(scope.domain) + _NONZERO_COUNTS


def _unless_a_coincidence(step: Step, scope: Scope) -> Step:
    """`precision = TP/(TP + FN)` is wrong, even for data in which `FP` equals `FN`."""
    if not scope.data or step.relation != "=" or any(map(scope.has_own, COUNTS)):
        return step
    general = replace(step, given=_for_any_counts(scope))
    sides = [free_names(side, general.given) for side in (step.before, step.formula)]
    is_about_counts = all(names and names <= {*COUNTS} for names in sides)
    return general if is_about_counts and general.status == "refuted" else step


def _no_value(start: Node, lines: Sequence[Written], scope: Scope) -> Node | None:
    """The word that ends a calculation when real data gives 0/0 or infinity."""
    if not scope.has_fixed_data or free_names(start, scope.particular):
        return None
    value = scope.value(start) if any(line.uses_values for line in lines) else None
    return value if value in (UNDEFINED, Name("oo")) else None


def _steps(above: Node, line: Written, given: Given, scope: Scope) -> list[Step]:
    match line.content:
        case "@steps":
            return _differentiated(above, given, line.relation)
        case "@numbers":
            formula = scope.with_numbers(above)
            if not free_names(above, given) and scope.value(above) == UNDEFINED:
                raise Complaint("The line above is undefined for this data. Use another form.")
        case "@exact":
            formula = scope.value(above)
            if working := arithmetic_lines(above, given, scope.value):
                return _calculation(above, [*working, (formula, "")], line.reason, given)
        case "@rounded" if isinstance(above, Statement):
            formula = _rounded_solution(above, scope.decimals(line.decimals), scope)
        case "@rounded":
            formula = scope.value(above, scope.decimals(line.decimals))
            if _loses_nothing(above, formula, scope):
                line = replace(line, relation="=")
        case Node() as formula:
            pass
    if formula == above and isinstance(line.content, str):
        return []
    return [Step(above, line.relation, formula, line.reason, given, line.assumed)]


def _rounded_solution(statement: Node, decimals: int, scope: Scope) -> Node:
    """`x = 2/3` gives `x ~= 0.667`."""
    match statement:
        case Logic("and" | "or"):
            return statement.map(lambda part: _rounded_solution(part, decimals, scope))
        case Relation((unknown, value), ("=",)):
            rounded = scope.value(value, decimals)
            sign = "=" if _loses_nothing(value, rounded, scope) else "~="
            return Relation((unknown, rounded), (sign,))
    raise Complaint("`@rounded` needs a solved equation above it, such as `x = 2/3`.")


def _calculation(
    above: Node, lines: Sequence[tuple[Node, str]], reason: str, given: Given
) -> list[Step]:
    """The author's reason stands beside the first line."""
    steps: list[Step] = []
    for formula, own in lines:
        if formula != above:
            steps.append(Step(above, "=", formula, own if steps else reason or own, given))
        above = formula
    return steps


def _loses_nothing(formula: Node, rounded: Node, scope: Scope) -> bool:
    """More digits rule most values out, and cost less than an exact value."""
    if entries := scope.entries(formula):
        shown = scope.entries(rounded) or (rounded,)
        return len(entries) == len(shown) and all(
            map(partial(_loses_nothing, scope=scope), entries, shown)
        )
    value = literal(rounded)
    finer = (scope.fine_value, scope.value)
    return value is not None and all(literal(find(formula)) == value for find in finer)


def _for_print(chain: Chain, scope: Scope) -> Chain:
    formulas = iter(
        scope.for_print(chain.start, *(each.formula for each in chain.lines if each.formula))
    )
    start = next(formulas)
    lines = (replace(line, formula=line.formula and next(formulas)) for line in chain.lines)
    return replace(chain, start=start, lines=tuple(lines))


def _fixes_a_vector(scope: Scope, theirs: Given) -> bool:
    """If so the library's proof may not apply: `P := (0.5, 0.6)` is not `in simplex(2)`."""
    defined = theirs.memberships.keys() & (scope.domain.definitions.keys() - theirs.definitions)
    return any(isinstance(kind, Call) for name in defined for kind in theirs.memberships[name])


def _lines(placed: Sequence[tuple[Step, Location]], scope: Scope) -> Iterator[Line]:
    above = None
    for step, location in placed:
        # In an exercise, a mark on one step would tell students something of the others.
        is_unmarked = (scope.for_students and not step.assumed) or scope.lacks_names
        status: Any = "proved" if is_unmarked else step.status
        relation = step.relation
        if isinstance(step, Approximation) and step.above:
            relation = "="
        elif isinstance(above, Approximation) and relation == "=":
            relation = "~="
        reason = fill_phrase(read_reason(step.reason, location), scope)
        yield Line(relation, step.formula, reason, status, location)
        above = step


def _existing(numbers: Sequence[int], count: int) -> Sequence[int]:
    for number in numbers:
        if not 1 <= number <= count:
            raise Complaint(f"There is no step {number}. The steps are 1 to {count}.")
    return numbers


def _planted(steps: Sequence[Step], allowed: Sequence[int], seed: Seed) -> tuple[int, Node]:
    """The number of one of the allowed steps, and a refuted formula to put in its place."""
    # The last line is the likeliest to be known by heart, so it is the last resort.
    numbers = sorted(seed.shuffled(allowed), key=lambda number: number == len(steps))
    for is_of_chance, number in product((True, False), numbers):
        step = steps[number - 1]
        if step.assumed:
            continue
        found = (
            hidden_assumptions(step.formula, step.given) if is_of_chance else slips(step.formula)
        )
        for wrong in seed.of(number).shuffled(list(found)):
            if wrong != step.before and is_wrong(replace(step, formula=wrong)):
                return number, wrong
    raise Complaint(
        "No slip here could be refuted. Choose a step with a sign, a factor or a number."
    )
