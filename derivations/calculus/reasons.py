"""The words beside a line."""

from __future__ import annotations

from collections.abc import Iterable

from ..formula.given import Given
from ..formula.printing import to_latex
from ..formula.tree import Call, Name, Node
from .trees import name_of

_DEFINITION = "definition of "
_IMPLIED_BY = {
    "power rule": "power and chain rules",
    r"derivative of $\log$": r"chain rule for $\log$",
    r"derivative of $\exp$": r"chain rule for $\exp$",
}
SUBSTITUTION = "substitute the value"
_BUILT_IN = {
    "dot": "the dot product",
    "KL": "the KL divergence",
    "Expectation": "the expectation",
    "sigma": "the sigmoid",
    "tanh": r"$\tanh$",
    "softmax": "the softmax",
}


def inline(node: Node) -> str:
    return f"${to_latex(node)}$"


def definition_reason(quantity: Node, given: Given) -> str:
    name = name_of(quantity)
    if not name:
        function = next(part for part in quantity.walk() if isinstance(part, Call) or name_of(part))
        name = function.function if isinstance(function, Call) else ""
    if name in given.definitions or name == "H":
        return _DEFINITION + inline(Name(name))
    if name == "Subs":
        return SUBSTITUTION
    return _DEFINITION + _BUILT_IN[name] if name in _BUILT_IN else "entry by entry"


def joined(reasons: Iterable[str]) -> str:
    """Each reason once, and all the definitions together."""
    distinct = list(dict.fromkeys(reasons))
    distinct = [reason for reason in distinct if _IMPLIED_BY.get(reason) not in distinct]
    definitions = [reason for reason in distinct if reason.startswith(_DEFINITION)]
    if len(definitions) < 2:
        return "; ".join(distinct)
    *names, last = (reason.removeprefix(_DEFINITION) for reason in definitions)
    others = [reason for reason in distinct if reason not in definitions]
    return "; ".join([f"definitions of {', '.join(names)} and {last}", *others])
