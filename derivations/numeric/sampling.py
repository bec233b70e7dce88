"""Seeded points of a domain: ordinary, readable values, away from the ends of their ranges."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Set

import numpy as np

from ..formula.terms import Head, Term
from .primitives import Array
from .program import Program
from .signature import Signature
from .validation import Validator, by_row

MAX_ROUNDS = 500


def sample(
    signature: Signature, names: Set[str], fixed: Mapping[str, Array], count: int
) -> dict[str, Array]:
    """Arrays for the names that are not fixed, and those that are, laid out as a batch's."""
    sampler = _Sampler(signature, fixed)
    names = set(names).union(*map(signature.domain.needs, names))
    limits = (limit.free for span in signature.indices.values() for limit in span)
    sizes = names & signature.sizes.union(*limits)
    sampler.draw(sizes, 1)
    sampler.draw(names, count)
    return sampler.arrays


class _Sampler:
    def __init__(self, signature: Signature, fixed: Mapping[str, Array]) -> None:
        self.signature = signature
        self.domain = signature.domain
        self.arrays = dict(fixed)
        self.random = np.random.default_rng(0)

    def draw(self, names: Set[str], count: int) -> None:
        """Draw all, then again those that break a rule, in the rows where they do."""
        new = sorted(names - self.arrays.keys(), key=lambda n: (len(self.domain.needs(n)), n))
        for position, name in enumerate(new):
            # Lengths differ where they may, so that a transposed result is noticed.
            is_length = count == 1 and name in self.domain.whole
            self.arrays[name] = np.full(1, 3.0 + position) if is_length else self.fresh(name, count)
        rules = Validator(self.signature, self.arrays.keys()).rules
        for _ in range(MAX_ROUNDS):
            broken = [(r, held) for r in rules if not (held := r.holds(self.arrays)).all()]
            if not broken:
                return
            for rule, held in broken:
                for name in sorted(set(new).intersection(rule.names)):
                    old = self.arrays[name]
                    keep = held if held.shape[:-1] == old.shape[:-1] else by_row(held)
                    self.arrays[name] = np.where(keep, old, self.fresh(name, count))
        rule = broken[0][0]
        listed = ", ".join(f'"{name}": ...' for name in rule.names)
        raise ValueError(f"Found no inputs to try: {rule.demand}. Pass some: `at={{{listed}}}`.")

    def fresh(self, name: str, count: int) -> Array:
        vector = self.domain.vectors.get(name)
        lengths = tuple(int(self.value(size).flat[0]) for size in vector.sizes) if vector else ()
        shape = (*lengths, count)
        if choices := vector.choices if vector else self.domain.choices.get(name):
            return np.choose(
                self.random.choice(len(choices), shape), list(map(self.value, choices))
            )
        if vector and vector.kind == "onehot":
            return np.eye(lengths[0])[:, self.random.choice(lengths[0], count)]
        if vector and vector.kind == "simplex":
            entries = int(np.prod(lengths))
            shares = self.random.dirichlet(np.ones(entries), count)
            tallies = 1 + self.random.multinomial(-entries % 100 or 100, shares)
            return (tallies / tallies.sum(-1, keepdims=True)).T.reshape(shape)
        own = [each.test for each in self.domain.conditions if name in each.test.free]
        ends = _numbers_in(vector.tests if vector else own)
        if name in self.domain.whole or name in self.signature.indices:
            return np.rint(self.random.choice(ends, shape)) + self.random.integers(-2, 9, shape)
        return self.reals(ends, shape)

    def reals(self, ends: Array, shape: tuple[int, ...]) -> Array:
        """Between two neighbouring numbers of the conditions, or a little beyond them all."""
        marks = np.unique([*ends, -1, 1, ends.min() - 5, ends.max() + 5])
        gap = self.random.choice(marks.size - 1, shape)
        part = self.random.integers(10, 91, shape) / 100
        values = marks[gap] + part * np.diff(marks)[gap]
        return np.vectorize(lambda value: float(f"{value:.12g}"))(values)

    def value(self, term: Term) -> Array:
        return Program(term, self.signature, ()).estimate(self.arrays).value


def _numbers_in(tests: Iterable[Term]) -> Array:
    sizes = [
        float(part.value) for test in tests for part in test.walk() if part.head == Head.NUMBER
    ]
    return np.array([0.0, *sizes, *np.negative(sizes)])
