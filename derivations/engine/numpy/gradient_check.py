"""Comparing a hand-written NumPy function with a derived gradient, at seeded points."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..semantics.shapes import SQUARE_KINDS
from ..semantics.terms import Term
from ..syntax.tree import Name
from .arguments import Batch, Validator, as_numbers, by_row, numbers_in, show
from .function import NumpyFunction, to_numpy
from .primitives import Array
from .program import Program
from .signature import Signature

POINTS = 200
MAX_ROUNDS = 500  # of drawing again

Point = dict[str, Any]


@dataclass(frozen=True, repr=False, eq=False)
class GradientCheck:
    """True if the function agreed at every input. The other fields are of the worst input."""

    passed: bool
    worst: Point
    expected: Array
    found: Array
    error: float
    message: str

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return self.message


def check_gradient(
    function: Callable[..., Any],
    gradient: Any,
    given: Any = None,
    *,
    at: Mapping[str, Any] | None = None,
    tolerance: float = 1e-6,
) -> GradientCheck:
    """Call `function` at one input at a time, and compare it with a derivation or a formula.

    Its parameters are named as in the formula. Names that `at` does not fix, at a value or a batch
    of them, are drawn from the `given` domain. The error is relative to the size of the gradient
    there plus its median size, so that neither a tiny scale nor a zero misleads.
    """
    if not tolerance >= 0:
        raise ValueError(f"`tolerance` must be 0 or more, not {tolerance}.")
    truth = gradient if isinstance(gradient, NumpyFunction) else to_numpy(gradient, given)
    parameters = _parameters(function, truth)
    definitions = truth.signature.given.definitions
    defined = {
        name: to_numpy(Name(name), truth.signature.given)
        for name in parameters.values()
        if name in definitions
    }
    names = {*parameters.values(), *truth.arguments}.union(*(f.arguments for f in defined.values()))
    trials = []
    for point in _points(truth, names - defined.keys(), at or {}):
        expected = np.asarray(truth(**point))
        if not np.isnan(expected).any():  # such as a kink
            point |= {name: _value_of(f, point) for name, f in defined.items()}
            trials.append((point, expected, _call(function, parameters, point)))
    if not trials:
        raise ValueError("The gradient is undefined at every input. State its domain in `given`.")
    return _verdict(trials, tolerance)


def _parameters(function: Callable[..., Any], truth: NumpyFunction) -> dict[str, str]:
    """The formula's name for each parameter that is to be passed."""
    found: dict[str, str] = {}
    for key, parameter in inspect.signature(function).parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            found |= {name: name for name in truth.arguments if name not in found.values()}
        elif key in truth.signature.given.definitions:
            found[key] = key
        elif parameter.kind is not parameter.VAR_POSITIONAL:
            try:
                found[key] = truth.name_of(key)
            except TypeError as error:
                if parameter.default is parameter.empty:
                    raise TypeError(f"Name the parameters as in the formula: {error}") from None
    return found


def _points(truth: NumpyFunction, names: set[str], at: Mapping[str, Any]) -> list[Point]:
    signature = truth.signature
    batch = Batch(signature, {truth.name_of(key): value for key, value in at.items()})
    if not batch.size:
        raise ValueError("`at` holds no inputs.")
    count = POINTS if batch.size == 1 else batch.size
    with np.errstate(all="ignore"):
        arrays = sample(signature, names, batch.rows(slice(None)), count)
    shown = sorted(names | batch.lengths.keys())
    columns = {n: np.broadcast_to(arrays[n], (*arrays[n].shape[:-1], count)) for n in shown}
    for name in columns.keys() & (signature.domain.whole | signature.indices.keys()):
        if (columns[name] % 1 == 0).all():
            columns[name] = columns[name].astype(int)
    points = [{name: columns[name][..., row][()] for name in shown} for row in range(count)]
    return list({tuple(v.tobytes() for v in point.values()): point for point in points}.values())


def _value_of(definition: NumpyFunction, point: Point) -> Array:
    return definition(**{n: point[n] for n in point if n in definition.signature.arguments})


def _call(function: Callable[..., Any], parameters: dict[str, str], point: Point) -> Array:
    # Copies, as `p[k] -= 1` is a usual way to write a gradient.
    values = {key: point[name].copy() for key, name in parameters.items()}
    kinds = inspect.signature(function).parameters.items()
    unnamed = [values.pop(k) for k, p in kinds if p.kind is p.POSITIONAL_ONLY and k in values]
    try:
        with np.errstate(all="ignore"):
            return as_numbers("What the function returns", function(*unnamed, **values)).copy()
    except Exception as error:
        error.add_note(f"The function was called at {_described(point)}.")
        raise


def _verdict(trials: list[tuple[Point, Array, Array]], tolerance: float) -> GradientCheck:
    for point, expected, found in trials:
        if found.shape != expected.shape:
            message = (
                f"Wrong shape at {_described(point)}: the function gives {found.shape}, "
                f"the gradient has {expected.shape}."
            )
            return GradientCheck(False, point, expected[()], found[()], np.inf, message)
    all_expected = np.array([expected.ravel() for _, expected, _ in trials])
    all_found = np.array([found.ravel() for _, _, found in trials])
    errors = _errors(all_expected, all_found)
    point, expected, found = trials[errors.argmax()]
    wrong = np.count_nonzero(errors > tolerance)
    if wrong:
        message = (
            f"Wrong at {wrong} of {len(trials)} inputs. The worst is {_described(point)}:\n"
            f"  the function gives {show(found, 7)}\n  the gradient is    {show(expected, 7)}"
            + _common_factor(all_expected, all_found, tolerance)
        )
    else:
        message = f"Agrees at all {len(trials)} inputs, to within {tolerance:g}."
    return GradientCheck(not wrong, point, expected[()], found[()], float(errors.max()), message)


def _errors(expected: Array, found: Array) -> Array:
    """The largest error of each row; infinite where only one side is finite."""
    sizes = abs(expected)
    usual = sizes[(sizes > 0) & np.isfinite(sizes)]
    with np.errstate(all="ignore"):
        errors = abs(found - expected) / (sizes + (np.median(usual) if usual.size else 1))
    return np.where(found == expected, 0, np.where(np.isnan(errors), np.inf, errors)).max(axis=1)


def _common_factor(expected: Array, found: Array, tolerance: float) -> str:
    with np.errstate(all="ignore"):
        factor = (found * expected).sum() / (expected * expected).sum()
        is_common = (_errors(factor * expected, found) <= tolerance).all()
    if is_common and np.unique(expected).size > 2:
        return f"\nEverywhere, it is {factor:.4g} times the gradient."
    return ""


def _described(point: Point) -> str:
    return ", ".join(f"{name} = {show(value, 12)}" for name, value in point.items()) or "any input"


def sample(
    signature: Signature, names: Set[str], fixed: Mapping[str, Array], count: int
) -> dict[str, Array]:
    """The fixed arrays, and for other names readable values away from the ends of their ranges."""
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
        validator = Validator(self.signature, self.arrays.keys())
        rules = validator.finite + validator.rules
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
            picks = self.random.choice(len(choices), shape)
            return np.choose(picks, list(map(self.value, choices)))
        if vector and vector.kind == "onehot":
            return np.eye(lengths[0])[:, self.random.choice(lengths[0], count)]
        if vector and vector.kind == "simplex":
            return self.distributions(int(np.prod(lengths)), count).T.reshape(shape)
        if vector and vector.kind in SQUARE_KINDS:
            return np.moveaxis(self.squares(vector.kind, lengths[0], count), 0, -1)
        own = [each.test for each in self.domain.conditions if name in each.test.free]
        numbers = numbers_in(*(vector.tests if vector else own))
        ends = np.array([0.0, *numbers, *-numbers])
        if name in self.domain.whole or name in self.signature.indices:
            return np.rint(self.random.choice(ends, shape)) + self.random.integers(-2, 9, shape)
        return self.reals(ends, shape)

    def distributions(self, entries: int, count: int) -> Array:
        shares = self.random.dirichlet(np.ones(entries), count)
        tallies = 1 + self.random.multinomial(-entries % 100 or 100, shares)
        return tallies / tallies.sum(-1, keepdims=True)

    def squares(self, kind: str, size: int, count: int) -> Array:
        if kind == "stochastic":
            return self.distributions(size, count * size).reshape(count, size, size)
        entries = self.random.integers(-20, 21, (count, size, size)) / 10
        if kind == "orthogonal":
            return np.linalg.qr(entries)[0]
        if kind == "spd":
            return (entries @ entries.swapaxes(1, 2) + np.eye(size)).round(2)
        return (entries + entries.swapaxes(1, 2)).round(1) if kind == "symmetric" else entries

    def reals(self, ends: Array, shape: tuple[int, ...]) -> Array:
        """Between two neighbouring numbers of the conditions, or a little beyond them all."""
        marks = np.unique([*ends, -1, 1, ends.min() - 5, ends.max() + 5])
        gap = self.random.choice(marks.size - 1, shape)
        part = self.random.integers(10, 91, shape) / 100
        values = marks[gap] + part * np.diff(marks)[gap]
        return np.vectorize(lambda value: float(f"{value:.12g}"))(values)

    def value(self, term: Term) -> Array:
        return Program(term, self.signature).values(self.arrays)
