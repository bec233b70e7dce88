"""What checking a claim found."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

Status = Literal["proved", "assumed", "tested", "undecided", "refuted"]
Audit = Literal["symbolic", "numeric", "none", "disputed"]

_STRONGEST_FIRST: tuple[Status, ...] = ("proved", "tested", "assumed", "undecided", "refuted")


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
