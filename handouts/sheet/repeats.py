"""Papers that happen to draw a problem alike share the work of filling it in."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import cache, lru_cache
from typing import Any, TypeVar

from .values import Choice, Seed

Result = TypeVar("Result")

_KEPT_FOR_A_PROBLEM = 40


def once_for_each_draw(name: Hashable, seed: Seed, make: Callable[[Seed], Result]) -> Result:
    """`make(seed)`, where the result rests only on the name and on the seed's choices."""
    earlier = _results(name)
    choose = cache(lambda path, count: seed.of(*path).below(count))
    for choices, result in earlier:
        if all(choose(path, count) == chosen for path, count, chosen in choices):
            return result
    made: list[Choice] = []
    result = make(Seed(seed.path, made))
    if len(earlier) < _KEPT_FOR_A_PROBLEM:
        earlier.append(([(path[len(seed.path) :], *rest) for path, *rest in made], result))
    return result


@lru_cache(maxsize=64)
def _results(name: Hashable) -> list[tuple[list[Any], Any]]:
    return []
