"""What an exercise does with formulas: it draws values for their names, and plants slips in them.

Papers already handed out depend on the order of the choices made here, and of the slips.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import product

from .functions import FUNCTIONS, Action, Layout
from .prover.settling import settled
from .prover.values import exact, holds, literal
from .semantics.given import Given
from .semantics.meaning import domain_of, scope_of
from .semantics.statements import truth
from .semantics.terms import ONE, Term
from .syntax.errors import FormulaError, did_you_mean
from .syntax.operators import BINDERS
from .syntax.parser import parse_given
from .syntax.source import to_text
from .syntax.tree import (
    Binary,
    Call,
    Definition,
    ForAll,
    Logic,
    Membership,
    Name,
    Names,
    Negation,
    Node,
    Number,
    Range,
    Relation,
    Set,
    Statement,
    Transpose,
    Tuple,
    number,
)

MAX_TRIES = 10_000
MAX_DRAWN_SIZE = 9  # so that an entry's name has a digit for each subscript
_DRAWN_ARRAY = re.compile(r"(.*?)(?:\bin\b|∈)\s*(vector|matrix)\s*\((.*)\)\s*")
_EASILY_DROPPED = 4  # the size of a factor such as `1 - sigma(z)`
_OF_SIZES = {name for name, each in FUNCTIONS.items() if each.layout is Layout.CONSTANT}
_TURNED = {"<": ">", ">": "<", "<=": ">=", ">=": "<="}

# For an attempt, a name and a count, one of the whole numbers below the count.
Choose = Callable[[int, str, int], int]


def names_in(formula: Node) -> set[str]:
    """The names as they are typed."""
    return {node.name for node in formula.walk() if isinstance(node, Name)}


@lru_cache(maxsize=4096)
def free_names(formula: Node, given: Given) -> frozenset[str]:
    """The names that the formula depends on once definitions are unfolded."""
    scope = scope_of(given)
    value = truth(formula, scope) if isinstance(formula, Statement) else scope.value(formula)
    if not isinstance(value, Term):
        value = value.array if all(value.spans) else value.entry(*(ONE for _ in value.spans))
    return settled(value, scope).free


def is_scalar(formula: Node) -> bool:
    """Whether a formula that knows its context is one quantity: no statement and no vector."""
    is_statement = isinstance(formula, Statement | Definition | Membership | ForAll)
    return not (is_statement or isinstance(formula, Tuple) or formula.sense.shape)


def parse_draw(text: str, line: int | None) -> list[Node]:
    """A line of a draw: where names take their values from, a condition or a definition."""
    array = _DRAWN_ARRAY.fullmatch(text)
    texts = _by_entries(*array.groups()) if array else [text]
    return [_draw_line(each, line) for each in texts]


def _by_entries(names: str, kind: str, arguments: str) -> Iterator[str]:
    """`w in vector(2, 0..3)` is `w_1, w_2 in 0..3` and `w := (w_1, w_2)`."""
    rank, example = (1, "vector(3, -2..2)") if kind == "vector" else (2, "matrix(2, 2, {0, 1})")
    *sizes, source = (part.strip() for part in arguments.split(",", rank))
    allowed = [*map(str, range(1, MAX_DRAWN_SIZE + 1))]
    if len(sizes) < rank or not {*sizes} <= {*allowed} or {*sizes} == {"1"}:
        raise FormulaError(
            f"Write `{example}`, with two entries or more and sizes up to {MAX_DRAWN_SIZE}."
        )
    height, width = map(int, [*sizes, "1"][:2])
    for name in (each.strip() for each in names.split(",")):
        rows = [
            ", ".join(f"{name}_{i}{j if rank == 2 else ''}" for j in range(1, width + 1))
            for i in range(1, height + 1)
        ]
        yield f"{', '.join(rows)} in {source}"
        yield f"{name} := " + (f"({', '.join(rows)})" if width == 1 else f"[[{'], ['.join(rows)}]]")


def _draw_line(text: str, line: int | None) -> Node:
    match tree := parse_given(text, line):
        case Membership(members, Range() | Set()) if all(isinstance(m, Name) for m in members):
            return tree
        case Relation() | Logic() | Definition():
            return tree
    raise FormulaError(
        "A value is drawn from a range, `n in 20..60`, or a set, `p in {0.1, 0.2}`, and so are the "
        "entries of `w in vector(3, -2..2)`. Move this line to a `given` block.",
        tree.place,
    )


def drawn_values(
    lines: Sequence[Node], domain: Given, outer: Mapping[str, Node], choose: Choose
) -> dict[str, Node]:
    """Values for the names that `lines` draw, meeting every condition of `domain` on them."""
    domain_of(domain)  # refuses lines that make no sense
    sources = _sources(lines, outer)
    conditions = _conditions(tuple(lines), domain, frozenset(sources), frozenset(outer))
    failed: dict[tuple[Node, ...], Node] = {}
    for attempt in range(MAX_TRIES):
        values: dict[str, Node] = {}
        for name, source in sources.items():
            so_far = partial(domain.at, {**outer, **values})  # put off, as few sources need it
            value = _pick(source, so_far, partial(choose, attempt, name))
            if value is None:
                failed[tuple(values.values())] = source
                break
            values[name] = value
        if (key := tuple(values.values())) in failed:
            continue
        given = domain.at({**outer, **values})
        unmet = next((each for each in conditions if not holds(each, given)), None)
        if unmet is None:
            return values
        failed[key] = unmet
    culprits = list(failed.values())
    culprit = max(dict.fromkeys(culprits), key=culprits.count)
    why = "is empty" if isinstance(culprit, Range) else "fails"
    raise FormulaError(
        f"None of {MAX_TRIES:,} draws meets the conditions: most often `{to_text(culprit)}` {why}. "
        "Loosen it, widen the ranges, or compute one value from the others with `:=`.",
        culprit.place,
    )


def is_met(condition: Node, given: Given) -> bool | None:
    """None if neither it nor its denial can be shown, as where a side is undefined."""
    if holds(condition, given):
        return True
    return False if holds(Logic("not", (condition,)), given) else None


def _sources(lines: Sequence[Node], outer: Mapping[str, Node]) -> dict[str, Node]:
    sources: dict[str, Node] = {}
    for line in lines:
        if isinstance(line, Membership):
            for name in map(to_text, line.members):
                if name in sources or name in outer:
                    raise FormulaError(f"`{name}` already has a value. Rename one.", line.place)
                sources[name] = line.domain
    for position, source in enumerate(sources.values()):
        if not_yet_drawn := names_in(source).intersection(list(sources)[position:]):
            name = min(not_yet_drawn)
            raise FormulaError(f"`{name}` has no value yet. Draw it on a line above.", source.place)
    return sources


def _pick(source: Node, given: Callable[[], Given], below: Callable[[int], int]) -> Node | None:
    if isinstance(source, Set):
        item = source.items[below(len(source.items))]
        return exact(item, given()) if names_in(item) - {"pi"} else item
    first, last = (_whole_number(end, given) for end in source.children())
    return number(first + below(last - first + 1)) if first <= last else None


def _whole_number(formula: Node, given: Callable[[], Given]) -> int:
    value = literal(formula)
    if value is None:
        value = literal(exact(formula, given()))
    if value is None or value.denominator > 1:
        raise FormulaError(
            f"A range runs over whole numbers, and `{to_text(formula)}` is not one. "
            "List the values instead: `p in {0.1, 0.2, 0.3}`.",
            formula.place,
        )
    return int(value)


@lru_cache(maxsize=256)
def _conditions(
    own: tuple[Node, ...], domain: Given, drawn: frozenset[str], outer: frozenset[str]
) -> list[Node]:
    """The comparisons that this draw decides, whether they stand in it or in a `given` block."""
    found = []
    for line in domain.lines:
        for comparison in _comparisons(line):
            names = frozenset().union(*(free_names(side, domain) for side in comparison.children()))
            missing = sorted(names - drawn - outer)
            if missing and line in own:
                raise FormulaError(
                    f"`{missing[0]}` is not drawn.{did_you_mean(missing[0], drawn)} Draw it from "
                    "a range or a set, as `p in {0.1, 0.2}`, or move this line to a `given` block.",
                    line.place,
                )
            if not missing and (names & drawn or line in own):
                found.append(comparison)
    return found


def _comparisons(line: Node) -> Iterator[Node]:
    """`0 < p, q` is `0 < p` and `0 < q`."""
    if isinstance(line, Logic):
        yield line
    if isinstance(line, Relation):
        groups = [side.items if isinstance(side, Names) else (side,) for side in line.operands]
        for operands in product(*groups):
            yield Relation(operands, line.operators, place=line.place)


def other_values(value: Node, sources: Sequence[Node]) -> list[Node]:
    """The neighbours of a drawn value, and then its negative and the ends of its range."""
    here = literal(value) or 0
    others = [number(here + sign * size) for size in range(1, 7) for sign in (1, -1)]
    others.append(number(-here))
    for source in sources:
        if isinstance(source, Set):
            return [item for item in source.items if item != value]
        if isinstance(source, Range):
            others += [end for end in source.children() if literal(end) is not None]
    return others


def entrywise(formula: Node, change: Callable[[Node], Node]) -> Node:
    """With `change` applied to its operands, if it is a vector or arithmetic on numbers."""
    record = FUNCTIONS.get(formula.function) if isinstance(formula, Call) else None
    is_of_numbers = record is not None and record.action is Action.ENTRYWISE
    is_arithmetic = is_of_numbers or isinstance(formula, Tuple | Negation | Binary | Transpose)
    return formula.map(change) if is_arithmetic else formula


def slips(line: Node) -> Iterator[Node]:
    """The line with one sign, factor, fraction, number, transpose or root wrong."""
    match line:
        case Relation(_, [sign]) if sign in _TURNED:
            yield replace(line, operators=(_TURNED[sign],))
        case Logic("and" | "or", [first, second]):
            yield from (first, second)
    if isinstance(line, Statement | Tuple):
        parts = tuple(line.children())
        for changed in _with_one_slip(parts, slips):
            yield (
                replace(line, items=changed)
                if isinstance(line, Tuple)
                else replace(line, operands=changed)
            )
    yield from _slips(line)


def _with_one_slip(
    parts: tuple[Node, ...], slips_of: Callable[[Node], Iterator[Node]], count: int | None = None
) -> Iterator[tuple[Node, ...]]:
    for position, part in enumerate(parts[:count]):
        for slip in slips_of(part):
            yield (*parts[:position], slip, *parts[position + 1 :])


def _slips(formula: Node) -> Iterator[Node]:
    match formula:
        case Transpose(operand) if not isinstance(operand, Tuple):
            yield operand
        case Call("inv", [operand]):
            yield replace(operand, bracketed=False)
        case Negation(operand):
            yield operand
        case Number(digits) if digits.isdecimal():
            yield Number(str(int(digits) + 1))
        case Binary(operator, left, right):
            if operator == "@":
                yield _swapped(left, right)
            elif operator in "+-":
                yield replace(formula, operator="+" if operator == "-" else "-")
            elif operator == "/" and left != Number("1"):
                yield replace(formula, left=right, right=left)
            elif operator in "*^" and len(list(right.walk())) <= _EASILY_DROPPED:
                yield left
            yield from (replace(formula, left=slip) for slip in _slips(left))
            yield from (replace(formula, right=slip) for slip in _slips(right))
    if isinstance(formula, Negation):
        yield from map(Negation, _slips(formula.operand))
    if isinstance(formula, Transpose):
        yield from map(Transpose, _slips(formula.operand))
    if isinstance(formula, Call) and formula.function not in _OF_SIZES:
        # A slip in an index, a variable, a limit or a base would be nonsense.
        only_first = formula.function in BINDERS or formula.function == "log"
        for changed in _with_one_slip(formula.arguments, _slips, 1 if only_first else None):
            yield replace(formula, arguments=changed)


def _swapped(left: Node, right: Node) -> Node:
    """The last two factors change places, and a number before them stays in front."""
    match left:
        case Binary("*" | "@" as operator, front, factor) if not left.bracketed:
            return Binary("@", Binary(operator, front, right), factor)
        case Negation(factor):
            return Binary("@", Negation(right), factor)
    return Binary("@", right, left)
