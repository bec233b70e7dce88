"""The first line of a working about chance, which puts in the formulas of densities and means."""

from __future__ import annotations

from ..functions import DISTRIBUTIONS
from ..semantics.builtins import tree_of
from ..semantics.given import Given
from ..semantics.meaning import scope_of
from ..semantics.space import average_in, distribution_in, distribution_of, space_of
from ..syntax.errors import FormulaError
from ..syntax.operators import substitute
from ..syntax.source import to_text
from ..syntax.tree import Call, Definition, Name, Node
from .style import Line, joined


def without_chance(formula: Node, given: Given) -> list[Line]:
    """One line, or none if the formula is free of chance."""
    reasons: list[str] = []
    scope_of(given).value(formula)  # refuses what cannot be read, such as a circular definition

    def opened(node: Node) -> Node:
        match node:
            case Name(name) if isinstance(line := given.definitions.get(name), Definition):
                is_plain = isinstance(line.target, Name)
                return body if is_plain and (body := opened(line.body)) != line.body else node
            case Call(name) if name in given.definitions:
                return node.map(opened)
            case Call("pdf", [subject, point]) if named := distribution_of(subject, given):
                record = DISTRIBUTIONS[named.function]
                values = dict(zip(record.parameters, named.arguments, strict=True))
                reasons.append("the density")
                return substitute(tree_of(record.density), values | {"x": point})
        if not _is_of_chance(node, given):
            return node.map(opened)
        reasons.append("closed form")
        return _closed_form(node, given)

    plain = opened(formula)
    return [Line(plain, joined(reasons))] if reasons else []


def _is_of_chance(node: Node, given: Given) -> bool:
    match node:
        case Call("H" | "KL", arguments):
            named = (distribution_in(each, given) for each in arguments)
            return any(each and each.function != "Bernoulli" for each in named)
        case Call(name) if name == "pdf" or name in space_of(given).tables:
            return True
    return bool(average_in(node, given))


def _closed_form(node: Node, given: Given) -> Node:
    import sympy

    from ..semantics.symbolic import term_to_sympy
    from ..syntax.from_sympy import from_sympy

    scope = scope_of(given)
    term = scope.number(node)
    if not scope.reading.ledger.among(term.free):
        value = sympy.expand(term_to_sympy(term), power_exp=False, log=False)
        if not value.has(sympy.Piecewise, sympy.Integral, sympy.Sum, sympy.nan):
            return from_sympy(value)
    raise FormulaError(
        f"`{to_text(node)}` has no closed form to differentiate. Write these steps out yourself: "
        "they are checked like any others.",
        node.place,
    )
