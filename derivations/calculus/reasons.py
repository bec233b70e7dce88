"""The words beside a line."""

from __future__ import annotations

from collections.abc import Iterable

from ..engine.functions import FUNCTIONS, Function
from ..formula.given import Given
from ..formula.printing import to_latex
from ..formula.tree import Call, Name, Node
from .trees import name_of

_DEFINITION = "definition of "
SUBSTITUTION = "substitute the value"


def inline(node: Node) -> str:
    return f"${to_latex(node)}$"


def title(function: Function) -> str:
    return function.title or (
        f"${function.sign.latex}$" if function.sign else inline(Name(function.name))
    )


def definition_reason(quantity: Node, given: Given) -> str:
    first = next(part for part in quantity.walk() if isinstance(part, Call) or name_of(part))
    name = first.function if isinstance(first, Call) else name_of(quantity)
    if name in given.definitions:
        return _DEFINITION + inline(Name(name))
    function = FUNCTIONS.get(name)
    is_opened = function and (first is quantity or function.title or function.sign)
    if function and is_opened and not function.is_primitive:
        return _DEFINITION + title(function)
    others = {"Subs": SUBSTITUTION, "Expectation": _DEFINITION + "the expectation"}
    return others.get(name, "entry by entry")


def joined(reasons: Iterable[str]) -> str:
    """Each reason once, and all the definitions together."""
    distinct = list(dict.fromkeys(reasons))
    implied = [_without_chain(reason) for reason in distinct if _without_chain(reason) != reason]
    distinct = [reason for reason in distinct if reason not in implied]
    definitions = [reason for reason in distinct if reason.startswith(_DEFINITION)]
    if len(definitions) < 2:
        return "; ".join(distinct)
    *names, last = (reason.removeprefix(_DEFINITION) for reason in definitions)
    others = [reason for reason in distinct if reason not in definitions]
    return "; ".join([f"definitions of {', '.join(names)} and {last}", *others])


def _without_chain(reason: str) -> str:
    return reason.replace("chain rule for", "derivative of").replace("and chain rules", "rule")
