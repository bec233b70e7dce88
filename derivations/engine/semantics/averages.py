"""What a reading leaves unknown of the distributions, and what it knows of that in any case."""

from __future__ import annotations

from dataclasses import dataclass, field

from .terms import ONE, Term, entry, substitute, variable

OPAQUE = "E[#"  # begins the name of a mean that is no moment


@dataclass(frozen=True)
class Average:
    """An unknown mean, such as `E[X*Y]` or `P(A, B)`: a variable, or an entry with slots."""

    name: str
    feature: Term  # what it is the mean of, at any one outcome
    variables: frozenset[str]
    ties: frozenset[str]  # their outcomes, and the parameters of their distributions
    is_of_coins: bool = False  # the probability that some events all happen

    @staticmethod
    def slot(position: int) -> Term:
        return variable(f"#{position}")

    def feature_of(self, mean: Term) -> Term:
        slots = {self.slot(n).name: part for n, part in enumerate(mean.parts)}
        return substitute(self.feature, slots)


def is_unknown_mean(name: str) -> bool:
    return name.startswith(("P(", "E["))


def outcome_of(name: str, *place: Term) -> Term:
    """The value of a random variable, or of an entry of a sample, at any one outcome."""
    return entry(f"{name}#[]", *place) if place else variable(f"{name}#")


@dataclass
class Ledger:
    averages: dict[str, Average] = field(default_factory=dict)
    truths: list[Term] = field(default_factory=list)  # tests that hold under any distribution
    sure: list[Term] = field(default_factory=list)  # tests that an outcome passes almost surely

    def __add__(self, other: Ledger) -> Ledger:
        truths = list(dict.fromkeys(self.truths + other.truths))
        return Ledger(self.averages | other.averages, truths, self.sure + other.sure)

    @property
    def outcomes(self) -> frozenset[str]:
        """The names of the variables at any one outcome."""
        names = self.variables_of(frozenset(self.averages))
        return frozenset(outcome_of(x, *place).name for x in names for place in ((), (ONE,)))

    def among(self, names: frozenset[str]) -> list[Average]:
        return [self.averages[name] for name in sorted(names & self.averages.keys())]

    def variables_of(self, names: frozenset[str]) -> tuple[str, ...]:
        """The random variables that these names are means of."""
        return tuple(sorted(set().union(*(each.variables for each in self.among(names)))))
