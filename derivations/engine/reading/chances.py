"""The grammar of probabilities and means."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ..syntax.tree import Call, Conditional, Logic, Name, Node, Number, Relation
from .atoms import Atom, label, spelt, split
from .cursor import Cursor
from .loose import CHANCE, Unclear, flattened

PROBABILITIES = {"P": "P", "Pr": "P", "bbP": "P", "p": "p", "q": "q"}
MEAN_NAMES = {"bbE": "E", "E": "E", "var": "Var", "bbV": "Var", "cov": "Cov"}


def probability(reader: Cursor, head: Atom, name: str, group: Atom) -> Node:
    """Of its outcomes, and of its looks in case those are of no use. What follows `;` is lost."""
    subjects, *given = split(split(group.parts[0], ";")[0], "|∣")
    if given[1:]:
        raise Unclear("it has two conditions")
    event = partial(_event, reader)
    of, *conditions = (tuple(map(event, split(each, ","))) for each in (subjects, *given))
    function = CHANCE + PROBABILITIES[head.text] + name.removeprefix(head.text)
    outcomes = Conditional(of, conditions[0] if conditions else ())
    return Call(function, (outcomes, reader.opaque(head, group)))


def _event(reader: Cursor, atoms: Sequence[Atom]) -> Node:
    def complement(*atoms: Atom) -> Node:
        return Logic("not", (_event(reader, atoms),))

    for signs, operator in (("∪∨", "or"), ("∩∧", "and")):
        if (parts := split(atoms, signs))[1:]:
            return Logic(operator, tuple(_event(reader, part) for part in parts))
    match atoms:
        case [Atom("sign", "¬" | "∼") | Atom("text", "not"), *rest]:
            return complement(*rest)
        case [atom] if spelt(atom.above or ()) in ("c", "C", "∁"):
            return complement(replace(atom, above=None))
        case [Atom("built", "bar", [body], None, None)]:
            return complement(*body)
        case [Atom("letter") as atom] if re.fullmatch("[A-Z]bar", atom.text):
            return complement(replace(atom, text=atom.text[0]))
        case [Atom("group", "(", [body], None, None)]:
            return _event(reader, body)
        case [Atom("letter" | "word" | "text") as atom]:
            name = flattened(reader.symbol(replace(atom, above=None))[0])
            above = f"_{label(atom.above)}" if atom.above else ""
            return Name(name + above + "_prime" * atom.primes)
        case [variable, Atom("sign", "="), atom]:
            value = Number(atom.text) if atom.kind == "number" else _event(reader, [atom])
            return Relation((_event(reader, [variable]), value), ("=",))
    raise Unclear("a probability is not of plain events")


def mean(reader: Cursor, head: Atom) -> Node | None:
    """None if the atom names no mean, variance or covariance."""
    word = head.text if head.kind == "letter" else head.text.lower()
    own = *reader.quantities, *(reader.functions if reader.ahead("(") else ())
    is_quantity = word == "E" and "E" in own and not head.is_bold
    inside = reader.ahead("([{")
    if word not in MEAN_NAMES or not inside or is_quantity:
        return None
    group = reader.take()
    if any(x.is_sign("|∣") for x in inside):
        return reader.scripts(reader.opaque(head, group), group)
    call = Call(MEAN_NAMES[word], reader.arguments(inside))
    match split(head.below or (), "∼")[-1]:
        case [Atom("letter", "p" | "q"), Atom("group", "(")] as law:
            call = Call("under", (call, reader.inner(law)))
        case [_, *_]:
            call = Call("under", (call, Name(label(head.below or ()))))
    return reader.scripts(reader.raised(call, head.above), group)
