"""`P`, `E`, `Var`, `Cov` and `pdf`, and the entropies of named distributions."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from ...functions import DISTRIBUTIONS, FUNCTIONS
from ...syntax.errors import FormulaError
from ...syntax.source import to_text
from ...syntax.tree import Call, Name, Node, Statement
from .. import builtins, terms
from ..scope import Scope
from ..space import AVERAGES, distribution_in, parts_of
from ..statements import all_of, denial, is_relation, truth
from ..terms import (
    ONE,
    ZERO,
    Head,
    Term,
    add,
    divide,
    fresh,
    mul,
    negative,
    replaced,
    subtract,
    test,
)
from ..vectors import Value, Vector, entrywise
from .laws import Law, line_in
from .listed import listed_law
from .means import Averager
from .models import Model, ModelAverager
from .unknowns import spelling

MAX_COMPARED_SIZE = 40  # of the formulas that an inequality is noted for


def averager_of(scope: Scope) -> Averager:
    """A derivative or a limit reaches the parameters of a distribution, as it does a definition."""
    reading, laws = scope.reading, _laws(replace(scope.outermost(held=True), is_averaged=False))
    at_rest = _laws(scope.outermost()) if scope.held else laws
    moving = {name for name, law in laws.items() if _spelt(law) != _spelt(at_rest.get(name))}
    if isinstance(model := scope.given.model, Model):
        return ModelAverager(reading.space, laws, reading.ledger, moving, model)
    return Averager(reading.space, laws, reading.ledger, moving)


def _laws(scope: Scope) -> dict[str, Law]:
    laws, space = {}, scope.reading.space
    for name, variable in space.variables.items():
        if variable.distribution:
            laws[name] = _law(scope.entering(name), variable.distribution)
        elif name in space.listed:
            laws[name] = listed_law(space.listed[name], scope.entering(name))
    return {name: law for name, law in laws.items() if law}


def _spelt(law: Law | None) -> list[str]:
    return list(map(spelling, law.arguments if law else ()))


def _names_in(node: Node, scope: Scope) -> set[str]:
    """With those of the definitions that it uses."""
    own = {getattr(part, "name", getattr(part, "function", "")) for part in node.walk()}
    definitions = scope.given.definitions
    return own | scope.given.reached_from(*(definitions[n] for n in own & definitions.keys()))


def event(scope: Scope, *statements: Node) -> Term:
    """The test that they all hold."""
    inside = replace(scope, is_averaged=True)
    for each in statements:
        if not isinstance(each, Statement) and not inside.is_event(each):
            raise FormulaError(
                f"`{to_text(each)}` is no event. Write a relation, such as `{to_text(each)} = 1`"
                + (f", or declare `{each.name} in events`." if isinstance(each, Name) else "."),
                each.place,
            )
    return all_of([truth(each, inside) for each in statements])


def _average(form: str, scope: Scope, *arguments: Node) -> Value:
    subjects, conditions = parts_of(Call(form, arguments))
    if not scope.reading.space.variables:
        example = "A, B in events" if form == "P" else "X, Y in random"
        raise FormulaError(f"`{form}` needs something random. Declare it, as `{example}`.")
    if form != "P" and len(subjects) != 1 + (form == "Cov"):
        raise FormulaError(f"`{form}` does not take {len(subjects)} argument(s).")
    averager, inside = averager_of(scope), replace(scope, is_averaged=True)
    condition = event(scope, *conditions) if conditions else ONE

    def mean(formula: Term) -> Term:
        weighted = mul(formula, condition)
        if not weighted.free.isdisjoint(scope.reading.stand_ins_for_chance):
            raise FormulaError(f"A random variable cannot be held fixed inside `{form}`.")
        if conditions and not averager.expansion.is_total(formula):
            weighted = terms.choice(condition, formula, ZERO)
        value = averager.mean(weighted)
        for name in sorted(weighted.free & averager.moving):
            value = averager.laws[name].provided_it_exists(value)
        value = divide(value, averager.mean(condition))
        _require_steady_facts(value, scope)
        return value

    def covariance(a: Term, b: Term) -> Term:
        first = mean(a)
        return subtract(mean(mul(a, b)), mul(first, first if a == b else mean(b)))

    note = partial(_note, averager)
    if form == "P":
        probability = mean(happening := event(scope, *subjects))
        note(probability, [happening], partial(_tail_bounds, averager, mean, happening))
        return probability
    if form == "E":
        value = entrywise(mean, formula := inside.value(subjects[0]))
        if isinstance(formula, Term) and formula.head == Head.MUL and isinstance(value, Term):
            a, b = formula.parts[0], mul(*formula.parts[1:])
            note(value, [a, b], lambda: _squares(lambda x, y: mean(mul(x, y)), a, b))
        return value
    a, b = inside.number(subjects[0]), inside.number(subjects[-1])
    value = covariance(a, a if form == "Var" else b)
    note(value, [a, b], lambda: [value] if form == "Var" else _squares(covariance, a, b))
    return value


def _note(
    averager: Averager, value: Term, formulas: list[Term], gaps: Callable[[], list[Term]]
) -> None:
    """What is never negative, and may bear on an unknown that a line mentions."""
    is_small = all(formula.size <= MAX_COMPARED_SIZE for formula in formulas)
    is_free = all(name == terms.written(name) for name in add(*formulas).free)
    if is_small and is_free and averager.ledger.among(value.free):
        with suppress(terms.TooLarge):
            averager.ledger.truths += [test(gap, "+0") for gap in gaps()]


def _squares(product: Callable[[Term, Term], Term], a: Term, b: Term) -> list[Term]:
    """The inequality of Cauchy and Schwarz."""
    first, second, mixed = product(a, a), product(b, b), product(a, b)
    return [first, second, subtract(mul(first, second), mul(mixed, mixed))]


def _tail_bounds(averager: Averager, mean: Callable[[Term], Term], happening: Term) -> list[Term]:
    """Those of Markov and Chebyshev, on the probability that r passes k."""
    subject, varies = happening.parts[0], averager.expansion.varies
    if not is_relation(happening) or happening.name in ("0", "+-") or subject.head != Head.ADD:
        return []
    tail = mean(happening if "+" in happening.name else denial(happening))
    r = add(*filter(varies, subject.parts))
    k = terms.call("Max", negative(add(*(x for x in subject.parts if not varies(x)))), ZERO)
    size = r.parts[0] if r.head == Head.ABS else r
    above = add(mean(r), mean(terms.call("Max", negative(r), ZERO)))
    return [subtract(above, mul(k, tail)), subtract(mean(mul(size, size)), mul(k, k, tail))]


def _require_steady_facts(value: Term, scope: Scope) -> None:
    """An unknown is a constant to a derivative, which it is not if a fact ties it to a name."""
    if not scope.held or not scope.reading.ledger.among(value.free):
        return
    for line in scope.given.lines:
        names = _names_in(line, scope) if isinstance(line, Statement) else set()
        if not names.isdisjoint(AVERAGES) and (tied := sorted(names & scope.held.keys())):
            raise FormulaError(
                f"`{tied[0]}` cannot vary here, since `{to_text(line)}` ties it to a distribution "
                "that is not known. Name the distribution, as in `X ~ Bernoulli(p)`."
            )


def _density(scope: Scope, subject: Node, point: Node) -> Value:
    """Of a distribution, of a variable that has one, or of a multiple of it plus a number."""
    place = scope.value(point)
    if law := _law(scope, subject):
        return entrywise(lambda x: law.provided_it_exists(law.density(x)), place)
    averager, x = averager_of(scope), fresh("x")
    formula = replace(scope, is_averaged=True).number(subject)
    leaves = averager.leaves(formula)
    known = averager.laws.get(leaves[0].name) if len(leaves) == 1 else None
    if not known or not (line := line_in(replaced(formula, leaves[0], x), x)):
        raise FormulaError(
            f"`{to_text(subject)}` has no named distribution. Give it one, as `X ~ Normal(0, 1)`.",
            subject.place,
        )
    slope, offset = line
    stretch = ONE if known.record.is_discrete or slope == ONE else terms.absolute(slope)

    def density(y: Term) -> Term:
        value = known.density(divide(y if offset == ZERO else subtract(y, offset), slope))
        value = terms.guard(divide(value, stretch), *leaves[0].parts)
        return known.provided_it_exists(value) if leaves[0].name in averager.moving else value

    return entrywise(density, place)


def _law(scope: Scope, node: Node) -> Law | None:
    if isinstance(node, Name) and scope.binds(node.name):
        return None
    distribution = distribution_in(node, scope.given)
    if not distribution:
        return None
    where = scope.outermost(held=True) if isinstance(node, Name) else scope
    arguments = tuple(map(where.number, distribution.arguments))
    return Law(DISTRIBUTIONS[distribution.function], arguments)


def _information(name: str, scope: Scope, *arguments: Node) -> Value:
    """`H` or `KL`, of named distributions or of vectors. `Bernoulli(p)` is both."""
    builtins.form_of(FUNCTIONS[name], len(arguments))
    named = [distribution_in(each, scope.given) for each in arguments]
    is_named = any(each and each.function not in FUNCTIONS for each in named)
    laws = [law for each in arguments if is_named and (law := _law(scope, each))]
    if not laws:
        return builtins.applied(FUNCTIONS[name], [scope.value(each) for each in arguments])
    if len(laws) < len(arguments):
        raise FormulaError(f"`{name}` takes two named distributions, or two vectors.")
    return laws[0].cross_entropy(laws[-1], less_its_own=name == "KL")


def _no_value(name: str, _scope: Scope, *_arguments: Node) -> Vector:
    form = DISTRIBUTIONS[name].form
    raise FormulaError(f"A distribution is no number. Write `X ~ {form}`, or `pdf({form}, x)`.")


FORMS: dict[str, Callable[..., Value]] = {
    **{form: partial(_average, form) for form in AVERAGES},
    "pdf": _density,
    **{name: partial(_information, name) for name in ("H", "KL")},
    **{name: partial(_no_value, name) for name in DISTRIBUTIONS.keys() - FUNCTIONS.keys()},
}
