"""Sizes that a text leaves unsaid, found from how its arrays are multiplied and added."""

from __future__ import annotations

from ..syntax.errors import FormulaError


class Misfit(FormulaError):
    """Arrays that do not fit. `stated` has the two sizes, if factors are said to have them."""

    def __init__(self, reason: str, stated: tuple[str, ...] = ()) -> None:
        super().__init__(reason)
        self.stated = stated


class Size:
    """A name, a numeral, or as yet unknown."""

    def __init__(self, name: str = "", is_stated: bool = False) -> None:
        self._name, self._is_stated = name, is_stated
        self._same_as: Size | None = None

    @property
    def root(self) -> Size:
        return self._same_as.root if self._same_as else self

    @property
    def name(self) -> str:
        return self.root._name

    def match(self, other: Size, of_factors: bool = False) -> None:
        one, two = self.root, other.root
        if one is two or (one._name and one._name == two._name):
            return
        if (one._name and two._name) or ONE in (one, two):
            is_stated = of_factors and self._is_stated and other._is_stated
            reason = f"a size of {one._name or 'any'} meets one of {two._name or 'any'}"
            raise Misfit(reason, (one._name, two._name) if is_stated else ())
        unknown, known = (two, one) if one._name else (one, two)
        unknown._same_as = known


ONE = Size("1")
# The rows and the columns. A number has neither, and a vector is a column.
Form = tuple[Size, Size] | None


def form_of(rows: Size, columns: Size) -> Form:
    return None if rows is columns is ONE else (rows, columns)


def rank_of(form: Form) -> int:
    return sum(size is not ONE for size in form or ())


def alike(one: Form, other: Form) -> Form:
    if bool(one) != bool(other):
        raise Misfit("a number meets an array")
    for size, twin in zip(one or (), other or (), strict=True):
        size.match(twin)
    return one


def described(form: Form) -> str:
    return " by ".join(size.name or "?" for size in form) if form else "a number"
