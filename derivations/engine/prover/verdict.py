"""What checking a claim found, and what a chain of claims says about its two ends."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from ..syntax.errors import FormulaError
from ..syntax.tree import Node

Status = Literal["proved", "assumed", "tested", "undecided", "refuted"]
Audit = Literal["symbolic", "numeric", "none", "disputed"]

_STRONGEST_FIRST: tuple[Status, ...] = ("proved", "tested", "assumed", "undecided", "refuted")
_FOLLOWED_BY = {
    ("<", "<"): "<", ("<", "<="): "<", ("<=", "<"): "<", ("<=", "<="): "<=",
    (">", ">"): ">", (">", ">="): ">", (">=", ">"): ">", (">=", ">="): ">=",
    ("<=>", "<=>"): "<=>", ("<=>", "=>"): "=>", ("=>", "<=>"): "=>", ("=>", "=>"): "=>",
}  # fmt: skip


def weakest(statuses: Iterable[Status]) -> Status:
    return max(statuses, key=_STRONGEST_FIRST.index, default="proved")


@dataclass(frozen=True, repr=False)
class Verdict:
    """True only if the claim is proved.

    The counterexample of a refuted claim maps names to SymPy numbers, or to tuples of them.
    `audit` is what SymPy made of a proof, if it was asked. A disputed proof is undecided.
    """

    status: Status
    message: str
    counterexample: dict[str, Any] | None = field(default=None, hash=False)
    audit: Audit | None = None

    def __bool__(self) -> bool:
        return self.status == "proved"

    def __repr__(self) -> str:
        return self.message


def composed(operators: Sequence[str], formulas: Sequence[Node]) -> str:
    """Each operator leads to a formula. A bound may be rounded at the end, and stays the bound."""
    overall, latest = "=", "="
    for operator, formula in zip(operators, formulas, strict=True):
        if operator == "=":
            continue
        if latest != "=" and (latest, operator) not in _FOLLOWED_BY:
            if operator != "~=" or latest == "~=":
                raise FormulaError(
                    f"`{latest}` followed by `{operator}` concludes nothing about the two ends. "
                    "Make this two separate claims.",
                    formula.place,
                )
        else:
            overall = _FOLLOWED_BY.get((overall, operator), operator)
        latest = operator
    return overall
