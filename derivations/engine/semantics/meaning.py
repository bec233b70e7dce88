"""From the tree as typed to the term it means, under the `given` lines."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

from ..syntax.tree import Node
from .averages import Ledger
from .domain import Domain, read_domain
from .forms import FORMS
from .given import Given
from .probability import facts
from .probability.forms import FORMS as FORMS_OF_CHANCE
from .probability.forms import averager_of
from .probability.models import ModelAverager
from .scope import Reading, Scope
from .sequences import term_of
from .tables import probability_in
from .terms import Term
from .vectors import Value

_FORMS = FORMS | FORMS_OF_CHANCE


def scope_of(
    given: Given, local: Mapping[str, Value] | None = None, held: Mapping[str, Value] | None = None
) -> Scope:
    return Scope(Reading(given, _FORMS, term_of, probability_in), local or {}, held or {})


def meaning(tree: Node, given: Given) -> Term:
    """The term of a formula that stands for one number."""
    return scope_of(given).number(tree)


def value_of(tree: Node, given: Given) -> Value:
    return scope_of(given).value(tree)


@lru_cache(maxsize=256)
def domain_of(given: Given) -> Domain:
    scope = scope_of(given)
    domain = read_domain(scope, given.lines)
    if scope.reading.space.variables:
        domain.conditions += facts.implied_conditions(scope)
        if isinstance(averager := averager_of(scope), ModelAverager):
            return averager.unknowns.added_to(domain)
    return domain


def informed(domain: Domain, ledger: Ledger, names: frozenset[str], given: Given) -> Domain:
    """With the unknown means of one more reading, and all that is known of those that matter."""
    if not (ledger.averages or domain.ledger.averages):
        return domain
    wider = replace(domain, ledger=domain.ledger + ledger)
    if not wider.ledger.among(wider.about(names)[0]):
        return domain
    return facts.informed(wider, names, scope_of(given))
