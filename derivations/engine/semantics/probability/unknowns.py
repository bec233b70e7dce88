"""The means that no closed form gives. Each is an unknown number, with a name."""

from __future__ import annotations

import hashlib
import re
from collections import Counter
from collections.abc import Collection
from functools import partial
from itertools import count

from .. import terms
from ..averages import OPAQUE, Average, outcome_of
from ..space import Space
from ..terms import BINDERS, Head, Term, guard, substitute, variable
from .polynomials import Expansion, Product

_BOUND_NAME = re.compile(r"\w+'\d{12}")


def named_mean(product: Product, space: Space, tied: Collection[str]) -> tuple[Term, Average]:
    """The unknown for the mean of a product. `tied` are the parameters of its distributions."""
    feature, expansion = terms.mul(*product), Expansion(space.variables)
    random = feature.free.intersection(space.variables)
    outcome = {name: partial(outcome_of, name) for name in random}
    ties = frozenset(tied).union(outcome_of(name).name for name in random)
    if all(factor.head == Head.VARIABLE for factor in product):
        variables = [space.variables[name] for name in random]
        are_coins = all(each.is_coin and not each.size for each in variables)
        name = _name_of_moment(product, are_events=all(each.is_event for each in variables))
        return variable(name), Average(name, substitute(feature, outcome), random, ties, are_coins)
    slots: list[Term] = []
    template = _template(feature, random, slots)
    name = f"{OPAQUE}{hashlib.sha256(spelling(template).encode()).hexdigest()[:20]}]"
    mean = terms.entry(name, *slots) if slots else variable(name)
    if not expansion.is_total(feature):
        mean = guard(mean, substitute(feature, outcome))
    elif Head.SUM in feature.heads:  # its terms must be defined, and are not among the slots
        mean = guard(mean, substitute(feature, dict.fromkeys(random, _zero)))
    return mean, Average(name, substitute(template, outcome), random, ties)


def _zero(*place: Term) -> Term:
    return guard(terms.ZERO, *place)


def _name_of_moment(product: Product, *, are_events: bool) -> str:
    powers = Counter(factor.name for factor in product)
    if are_events:
        return f"P({', '.join(powers)})"
    return f"E[{'*'.join(name if n == 1 else f'{name}^{n}' for name, n in powers.items())}]"


def _template(term: Term, varying: frozenset[str], slots: list[Term]) -> Term:
    """With a slot for each constant. So the unknown is a function of those, and Subs can reach
    them, a derivative knows that it cannot, and the algebra sees when two are equal."""
    if term.free.isdisjoint(varying):
        slots.append(term)
        return Average.slot(len(slots) - 1)
    if term.head in BINDERS:
        varying |= {term.parts[1].name}
    parts = list(term.parts)
    if term.head in (Head.ADD, Head.MUL):
        fixed = [part for part in parts if part.free.isdisjoint(varying)]
        parts = [part for part in parts if part not in fixed]
        parts.sort(key=lambda part: spelling(_template(part, varying, [])))
        parts += [term.over(tuple(fixed))] if fixed else []
    keeps_last = term.head in (Head.POWER, Head.UNSPECIFIED) and parts[-1].head == Head.NUMBER
    kept = [parts.pop()] if keeps_last else []
    return term.over((*(_template(part, varying, slots) for part in parts), *kept))


def spelling(term: Term) -> str:
    """The same for two terms that differ only in the names that they bind."""
    serials = count()
    known = {name: name for name in term.free}
    return _BOUND_NAME.sub(lambda name: known.setdefault(name[0], f"'{next(serials)}"), term)
