"""From the tree as typed to the term it means, under the `given` lines."""

from collections.abc import Mapping
from functools import lru_cache

from ..syntax.tree import Node
from .domain import Domain, read_domain
from .forms import FORMS
from .given import Given
from .scope import Reading, Scope
from .sequences import term_of
from .terms import Term
from .vectors import Value


def scope_of(
    given: Given, local: Mapping[str, Value] | None = None, held: Mapping[str, Value] | None = None
) -> Scope:
    return Scope(Reading(given, FORMS, term_of), local or {}, held or {})


def meaning(tree: Node, given: Given) -> Term:
    """The term of a formula that stands for one number."""
    return scope_of(given).number(tree)


def value_of(tree: Node, given: Given) -> Value:
    return scope_of(given).value(tree)


@lru_cache(maxsize=256)
def domain_of(given: Given) -> Domain:
    return read_domain(scope_of(given), given.lines)
