"""What the `given` lines say of the unknown means, and what holds of those in any case."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, product

from ...syntax.errors import FormulaError
from ...syntax.operators import BINDERS
from ...syntax.source import to_text
from ...syntax.tree import Call, Definition, ForAll, Index, Name, Node, Number, Relation, Statement
from .. import terms
from ..averages import Ledger, outcome_of
from ..domain import Condition, Domain
from ..scope import Scope
from ..space import Independence, average_in, parts_of
from ..statements import any_of, conjuncts, denial
from ..terms import ONE, ZERO, Head, Term, delta, divide, mul, subtract, test
from .forms import averager_of, event
from .means import Averager

MAX_LINKED_EVENTS = 6


def implied_conditions(scope: Scope) -> Iterator[Condition]:
    """That a condition can happen, and the equations of independence that no factoring covers."""
    averager = averager_of(scope)
    for line in scope.given.lines:
        for conditions in _conditions_in(line, scope):
            yield Condition(test(averager.mean(event(scope, *conditions)), "+"), line)
    for name, weights in scope.reading.space.listed.items():
        for weight in weights.values() if name in averager.laws else ():
            line = Relation((weight, Number("0")), (">=",), place=weight.place)
            yield Condition(test(scope.number(weight), "+0"), line)
    for statement in scope.reading.space.of_events:
        yield from (Condition(x, statement.line) for x in _equations(statement, scope, averager))


def _conditions_in(node: Node, scope: Scope) -> Iterator[tuple[Node, ...]]:
    """Those that mention no index or parameter, which may vary."""
    match node:
        case Definition(Index() | Call()) | ForAll():
            return
        case Call(name) if name in BINDERS:
            return
        case Call() | Index() if average_in(node, scope.given) and parts_of(node)[1]:
            yield parts_of(node)[1]
    for child in node.children():
        yield from _conditions_in(child, scope)


def _equations(statement: Independence, scope: Scope, averager: Averager) -> Iterator[Term]:
    members = [_as_event(each, scope, statement) for each in statement.members]
    if len(members) > MAX_LINKED_EVENTS:
        reason = f"At most {MAX_LINKED_EVENTS} events can be independent given another."
        raise FormulaError(reason, statement.line.place)
    # An event must happen, and a variable takes each of its values in turn.
    ways = [
        [happening] if scope.is_event(each) else [happening, denial(happening)]
        for each in statement.conditions
        for happening in [_as_event(each, scope, statement)]
    ]
    for conditions in product(*ways):
        whole = averager.mean(mul(*conditions))
        yield test(whole, "+")
        for size in range(2, len(members) + 1):
            for group in combinations(members, size):
                each = (divide(averager.mean(mul(x, *conditions)), whole) for x in group)
                yield delta(averager.mean(mul(*group, *conditions)), mul(whole, *each))


def _as_event(node: Node, scope: Scope, statement: Independence) -> Term:
    variable = scope.reading.space.variables.get(to_text(node))
    if variable and variable.is_coin and not variable.size:
        return test(terms.variable(to_text(node)), "+")
    if not scope.is_event(node):
        raise FormulaError(
            "With a `|`, only events and Bernoulli variables can be independent."
            if statement.conditions
            else "`independent` takes events, or random variables by their declared names.",
            node.place,
        )
    return event(scope, node)


def informed(domain: Domain, names: frozenset[str], scope: Scope) -> Domain:
    """With what holds of the unknown means that are tied to the names, and of any one outcome."""
    variables = domain.ledger.variables_of(domain.about(names)[0])
    averager = averager_of(scope)
    coins = [name for name in variables if name in averager.coins]
    truths = [test(each, "+0") for each in _atoms(coins, averager)]
    tests, whole, choices = list(_almost_sure(scope, averager)), [], dict(domain.choices)
    for name in variables:
        outcome, law = outcome_of(name), averager.laws.get(name)
        if any(each.feature == mul(outcome, outcome) for each in domain.ledger.averages.values()):
            truths.append(test(averager.covariance(*[terms.variable(name)] * 2), "+0"))
        if scope.reading.space.variables[name].is_coin:
            choices[outcome.name] = ZERO, ONE
        elif law:
            tests += law.bounds_on(outcome, "<=" if law.record.is_discrete else "<")
            whole += [outcome.name] * law.record.is_discrete
    sides = (outcome_of(name) for name in variables if outcome_of(name).name in choices)
    sure = [*tests, *(any_of([delta(x, ZERO), delta(x, ONE)]) for x in sides)]
    ledger = domain.ledger + Ledger(averager.ledger.averages, truths, sure)
    return replace(domain, choices=choices, ledger=ledger).assuming(*tests, whole=whole)


def atoms_of(coins: tuple[str, ...], scope: Scope) -> dict[tuple[bool, ...], Term]:
    """The probability of each way for them to fall."""
    return _ways(coins, averager_of(scope))


def _ways(coins: tuple[str, ...], averager: Averager) -> dict[tuple[bool, ...], Term]:
    def side(name: str, happens: bool) -> Term:
        return terms.variable(name) if happens else subtract(ONE, terms.variable(name))

    ways = product((True, False), repeat=len(coins))
    return {way: averager.mean(mul(*map(side, coins, way))) for way in ways}


def _atoms(coins: list[str], averager: Averager) -> Iterator[Term]:
    """Those of each by itself follow from those of all, but are linear when those are not."""
    is_linked = len(coins) <= MAX_LINKED_EVENTS and not averager.are_independent(frozenset(coins))
    for group in [(name,) for name in coins] + [tuple(coins)] * is_linked:
        yield from _ways(group, averager).values()


def _almost_sure(scope: Scope, averager: Averager) -> Iterator[Term]:
    """What `P(X > 0) = 1` and `P(X < 0) = 0` say of any one outcome."""
    for line in scope.given.lines:
        match line:
            case Relation((Call("P", parts) as call, Number() as value), ("=",)):
                if not average_in(call, scope.given) or value.value not in (0, 1):
                    continue
                if not all(isinstance(part, Statement | Name) for part in parts):
                    continue
                happening = event(scope, *parts)
                leaves = averager.leaves(happening)
                places = {part for leaf in leaves for part in leaf.parts}
                if leaves and (len(leaves) == 1 or not places) and Head.SUM not in happening.heads:
                    outcomes = {leaf.name: outcome_of(leaf.name) for leaf in leaves}
                    sure = happening if value.value else denial(happening)
                    yield from conjuncts(terms.substitute(sure, outcomes))
