r"""`x_1 + \dots + x_n` as a sum, and `x_1 x_2 \cdots x_n` as a product."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from .atoms import Atom, Atoms, seen, spelt

_MOST_SPELT_OUT = 3


def without_dots(atoms: Sequence[Atom]) -> Sequence[Atom]:
    """Dots that follow no such pattern are left."""
    row = seen(atoms)
    for at in (n for n, atom in enumerate(row[:-1]) if atom.is_sign("…")):
        between = row[at + 1 : at + 2] if row[at + 1].is_sign("+⋅×") else []
        start = at + 1 + len(between)
        last = [*takewhile(lambda atom: not atom.is_sign("+-"), row[start:])]
        for end in dict.fromkeys(
            x.text for atom in last for x in atom.walk() if x.kind == "letter"
        ):
            if (first := _first_of(row[:at], last, end, between)) is not None:
                whole = _repeated(last, end, "∑" if spelt(between) == "+" else "∏", row)
                return without_dots([*row[:first], whole, *row[start + len(last) :]])
    return atoms


def _first_of(before: list[Atom], last: list[Atom], end: str, between: list[Atom]) -> int | None:
    """Where the members start that are spelt out, if they are `last` with 1, 2, ... for `end`."""
    run: list[Atom] = []
    for number in range(1, _MOST_SPELT_OUT + 1):
        run += [*_with(last, end, Atom("number", str(number))), *between]
        first = len(before) - len(run)
        if first >= 0 and spelt(before[first:]) == spelt(run):
            is_whole = spelt(between) != "+" or not first or before[first - 1].is_sign("+")
            return first if is_whole else None
    return None


def _repeated(last: list[Atom], end: str, sign: str, row: list[Atom]) -> Atom:
    used = {x.text for atom in row for x in atom.walk()}
    index = Atom("letter", next((letter for letter in "ijklm" if letter not in used), "iota"))
    start = index, Atom("sign", "="), Atom("number", "1")
    operator = Atom("sign", sign, below=start, above=(Atom("letter", end),))
    return Atom("group", "(", ((operator, *_with(last, end, index)),))


def _with(atoms: Sequence[Atom], letter: str, other: Atom) -> Atoms:
    def changed(atom: Atom) -> Atom:
        below, above = (x and _with(x, letter, other) for x in (atom.below, atom.above))
        parts = tuple(_with(part, letter, other) for part in atom.parts)
        is_it = (atom.kind, atom.text) == ("letter", letter)
        return replace(other if is_it else atom, parts=parts, below=below, above=above)

    return tuple(map(changed, atoms))
