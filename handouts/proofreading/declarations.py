"""Formulas that claim nothing but tell of a symbol: its shape, range, distribution or value."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from derivations import FormulaError
from derivations.engine import Call, Definition, Index, Name, Node, Relation
from derivations.engine.reading import ROWS, Atom, Chain, flattened, is_symbol, key_of, seen, spelt

from .context import UNREAD, Context, as_definition, letters_of, plain, symbols_of

_ORDERS = {"<", ">", "<=", ">=", "!="}
# A parameter is a letter or a numeral. The second of a Gaussian is plainly a variance only if it
# is a square, or 1.
_PLAIN = r"(?:[A-Za-z]|mu|lambda|theta|sigma|\d[\d.]*)"
_LAWS = {
    "Bernoulli": rf"Ber(?:n|noulli)?\(({_PLAIN})\)",
    "Poisson": rf"Poi(?:s|sson)?\(({_PLAIN})\)",
    "Normal": rf"(?:calN|N|Normal)\(({_PLAIN},(?:1|{_PLAIN}\^\(2\)))\)",
}


def take_in(chains: Sequence[Chain], context: Context, *, is_inline: bool) -> list[str]:
    """In prose it takes in equations too. It gives the symbols that the chains are about."""
    subjects: list[str] = []
    waiting: list[Node] = []  # the `x, y` of `x, y \in R`
    for chain in chains:
        grammar = context.grammar([atom for formula in chain.formulas for atom in formula])
        trees: list[Node | None] = [None] * len(chain.formulas)
        for position, formula in enumerate(chain.formulas):
            with suppress(FormulaError):
                trees[position] = grammar.formula(formula)
        read = [*filter(None, trees)]
        waiting = [*waiting, read[0]] if is_symbol(trees[0]) else []
        subjects += _keys(waiting[-1:])
        match chain.relations:
            case []:
                continue
            case ["in", *_]:
                _declare([*_keys(waiting)], chain.formulas[1], context)
            case ["~", *_]:
                _distribute([*_keys(waiting)], chain.formulas[1], context)
            case ["=" | ":=", *_]:
                if is_inline:
                    _equate(chain, trees[0], trees[1], context)
            case relations if {*relations} <= _ORDERS and read == trees:
                for first in waiting or read[:1]:
                    context.assume(Relation((first, *read[1:]), (*relations,)))
            case [relation, *_] if relation not in (*_ORDERS, "←", "⟵"):
                context.muddle(letters_of(chain.formulas[0])[:1])
        waiting = []
    return subjects


def _keys(symbols: Sequence[Node]) -> Iterator[str]:
    for symbol in symbols:
        yield flattened(symbol)
        if isinstance(symbol, Index) and isinstance(symbol.indices[0], Name):
            yield flattened(symbol.base) + "[]" * len(symbol.indices)


def _declare(names: list[str], members: list[Atom], context: Context) -> None:
    for name in names:
        context.state_shape(name, _stated_shape(members))
        if re.fullmatch(r"\{[-+]?\d(,[-+]?\d)+\}", listed := spelt(members)):
            context.choices[plain(name)] = listed.replace("+", "")


def _distribute(names: list[str], law: list[Atom], context: Context) -> None:
    matches = ((ours, re.fullmatch(looks, spelt(law))) for ours, looks in _LAWS.items())
    named = [f"{ours}({found[1].replace('(2)', '2')})" for ours, found in matches if found]
    is_plain = context.defined.keys().isdisjoint(letters_of(law))
    for name in names:
        context.kinds.setdefault(name, set()).update(("random", "special law"))
        context.muddle([name])
        context.laws.pop(name, None)
        if named and is_plain:
            context.laws[name] = named[0].replace(",", ", ")


def _equate(chain: Chain, left: Node | None, right: Node | None, context: Context) -> None:
    """`z = wx + b` defines, and so does `E[X] = \\mu`, but `t = 1` may be a case."""
    is_mean = isinstance(left, Call) and left.function in ("E", "Var")
    if is_mean and right and (line := as_definition(chain.formulas[1], left)):
        context.define(line, is_inline=True)
    elif (line := as_definition(chain.formulas[0], right)) and _is_general(line):
        old = context.defined.get(key_of(line))
        if old and not old.is_inline and old.section == context.section:
            context.muddle([key_of(line)])
        else:
            context.define(line, is_inline=True)
    elif left and right:
        context.assume(Relation((left, right), ("=",)))
    else:
        context.muddle(letters_of(chain.formulas[0]))


def _is_general(line: Definition) -> bool:
    body = line.body
    is_an_array = isinstance(body, Call) and body.function == ROWS
    return body == UNREAD or is_an_array or (any(symbols_of(body)) and not is_symbol(body))


def _stated_shape(atoms: Sequence[Atom]) -> tuple[str, ...] | None:
    """For `\\mathbb{R}^{n \\times d}`."""
    match seen(atoms):
        case [Atom("letter", "bbR" | "R") as reals] if reals.below is None:
            return sizes_in(reals.above) if reals.above else ()
    return None


def sizes_in(atoms: Sequence[Atom]) -> tuple[str, ...] | None:
    """For `n \\times d`. A size that is no plain name is left unstated."""
    sizes = spelt(atoms).split("×")
    sizes = [] if sizes in (["+"], ["1"]) else sizes[:1] if sizes[1:] == ["1"] else sizes
    plain_sizes = (x if re.fullmatch(r"[A-Za-z]|\d{1,2}", x) else "" for x in sizes)
    return None if sizes[2:] else tuple(plain_sizes)
