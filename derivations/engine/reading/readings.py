"""One way to read some loose trees together, with the `given` lines that it takes."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, count, islice

from ..syntax.errors import FormulaError
from ..syntax.operators import free_names
from ..syntax.source import to_text
from ..syntax.tree import (
    Binary,
    Call,
    Conditional,
    Definition,
    Index,
    Name,
    Negation,
    Node,
    Number,
    Relation,
)
from ..tex import Macros, parse
from .atoms import atoms_of
from .grammar import Grammar
from .loose import BINDERS, BOLD, MEANS, Doubts, Unclear, is_bold
from .sizes import ONE, Misfit, Size, alike
from .sorter import Sorter
from .statements import display_of
from .symbols import CAPITAL
from .usage import Known, Usage

_MAX_GUESSES = 40


@dataclass(frozen=True)
class Reading:
    """All names are ours."""

    sides: tuple[Node, ...]
    leaves: tuple[frozenset[str], ...]  # what each side rests on, once definitions are unfolded
    definitions: tuple[Definition, ...]
    facts: tuple[Node, ...]
    declarations: tuple[str, ...]  # of all that is no real number, but for the arrays
    arrays: dict[str, tuple[str, ...]]
    numbers: tuple[str, ...]
    sizes: tuple[str, ...]
    indices: tuple[str, ...]
    random: tuple[str, ...]  # and the events, or a table's indices
    names: dict[str, str]  # by the text's
    unknowns: frozenset[str]  # functions or terms, of which nothing is known


def reading_of(
    trees: Sequence[Node], known: Known, doubts: Doubts, facts: Sequence[Relation] = ()
) -> Reading:
    """Plain small letters are numbers, but for the fewest that must be vectors for all to fit."""
    usage = Usage([*trees, *(side for fact in facts for side in fact.operands)], known)
    failures: list[FormulaError] = []
    for as_matrices, guesses in _guesses(usage, known, doubts):
        for vectors in islice(guesses, _MAX_GUESSES):
            sorter = Sorter(known, usage, frozenset(vectors), as_matrices, doubts=doubts)
            try:
                return _finished(trees, facts, sorter)
            except Misfit as misfit:
                failures.append(misfit)
                if misfit.stated:
                    raise
            except Unclear as unclear:
                failures.append(unclear)
                break
    raise failures[-1 if any(map(is_bold, usage.symbols)) else 0]


def _guesses(
    usage: Usage, known: Known, doubts: Doubts
) -> Iterator[tuple[bool, Iterable[Collection[str]]]]:
    """Whether plain capitals are matrices, with the sets of plain letters that may be vectors."""
    is_plain = not any(map(is_bold, usage.symbols))
    has_arrays = usage.looks_like_matrices or any(
        is_bold(key) or known.shapes.get(key) for key in usage.symbols
    )
    free = usage.symbols - usage.numbers - usage.definitions.keys() - known.shapes.keys()
    letters = sorted((x for x in free if x[0].islower() and is_plain), key=lambda x: (len(x), x))
    named, trailing = known.vectors.intersection(letters), usage.trailing.intersection(letters)

    def subsets(*likeliest: Collection[str]) -> Iterator[Collection[str]]:
        yield from dict.fromkeys(map(frozenset, (*likeliest, (), named)))
        yield from (x for n in range(len(letters)) for x in combinations(letters, n + 1))

    if (has_arrays or known.has_matrices) and (is_plain or _has_plain_matrices(usage, doubts)):
        yield True, subsets(trailing, named | trailing)
        if usage.looks_like_matrices and is_plain:
            return
    yield False, subsets() if has_arrays else [()]


def _has_plain_matrices(usage: Usage, doubts: Doubts) -> bool:
    """Some authors set their vectors in bold, and their matrices not."""
    capitals = {key for key in usage.symbols - usage.numbers if CAPITAL.match(key.lstrip(BOLD))}
    is_likely = bool(capitals) and not any(map(is_bold, capitals))
    return is_likely and not doubts.takes_second("whether a capital is a matrix", is_open=False)


def _finished(trees: Sequence[Node], facts: Sequence[Relation], sorter: Sorter) -> Reading:
    sides, forms, leaves = [], [], []
    for tree in trees:
        with sorter.within(leaves=set()):
            side, form = sorter.sorted(tree)
            sides.append(side)
            forms += [] if side == Number("0") else [form]
            leaves.append(sorter.leaves)
    for form in forms[1:]:
        alike(forms[0], form)
    stated = []
    for fact in facts:
        nodes, own = zip(*map(sorter.sorted, fact.operands), strict=True)
        if Number("0") not in nodes:
            alike(*own[:2])
        stated.append(Relation(nodes, fact.operators))
    for key, sizes in sorter.arrays.items():
        if sizes and not sizes[0].name and key in sorter.known.lengths:
            sizes[0].match(Size(sorter.known.lengths[key]))
    taken = {*sorter.names.values(), *sorter.usage.symbols}
    unused = (name for k in count(1) if (name := f"n{k}") not in taken and f"n_{k}" not in taken)

    def name_of(size: Size) -> str:
        if not size.name:
            size.match(Size(next(unused)))
        return size.name if size.name.isdecimal() else sorter.name(size.name).name

    def sized(node: Node) -> Node:
        if isinstance(node, Name) and node.name.startswith("#"):
            name = name_of(sorter.sizes[int(node.name[1:])])
            return Number(name) if name.isdecimal() else Name(name)
        return node.map(sized)

    def ours(keys: set[str]) -> set[str]:
        return {sorter.names.get(key, key) for key in keys}

    every = sorter.leaves.union(*leaves)
    arrays = {
        sorter.names[key]: tuple(name_of(size) for size in sizes if size is not ONE)
        for key, sizes in sorter.arrays.items()
        if key in every and sizes
    }
    ranges = {
        sorter.name(k).name: name_of(s)
        for k, s in (sorter.free_indices | sorter.table_indices).items()
    }
    declarations = [f"{index} in 1..{size}" for index, size in ranges.items()]
    random = sorted(ours(sorter.usage.random & every))
    for name in random:
        if name in arrays and not (sorter.known.has_samples and len(arrays[name]) == 1):
            raise Unclear("it has a random array")
        declarations.append(
            f"{name} in iid({arrays.pop(name)[0]})" if name in arrays else f"{name} in random"
        )
    variables = sorted(sorter.events or ours({*sorter.table_indices}))
    if sorter.events:
        declarations.append(f"{', '.join(variables)} in events")
    elif sorter.tables:
        declarations.append(f"{', '.join(sorted(sorter.tables))} in joint({', '.join(variables)})")
    declarations += [f"{name} in functions" for name in sorted(sorter.functions)]
    lines = tuple(sized(each.line) for each in sorter.defined.values())
    sides = list(map(sized, sides))
    conditions = tuple(map(sized, stated))
    all_sizes = {
        *ranges.values(),
        *(s for x in arrays.values() for s in x),
        *map(name_of, sorter.sizes),
    }
    all_sizes |= {
        name_of(size) for key, sizes in sorter.arrays.items() if key in every for size in sizes
    }
    size_names = {name for name in all_sizes if not name.isdecimal()}
    indices = ours({*sorter.free_indices} - sorter.table_indices.keys())
    others = {*arrays, *size_names, *ranges, *random}
    return Reading(
        tuple(sides),
        tuple(frozenset(ours(each) - size_names - indices) for each in leaves),
        tuple(line for line in lines if isinstance(line, Definition)),
        conditions,
        tuple(declarations),
        arrays,
        tuple(
            sorted(
                ours({key for key in every if not key.endswith("()")} - sorter.usage.sequences)
                - others
            )
        ),
        tuple(sorted(size_names)),
        tuple(sorted(indices)),
        tuple(random or variables),
        sorter.names,
        frozenset(sorter.unknown | sorter.functions - ours(sorter.usage.sequences)),
    )


def where_defined(reading: Reading) -> list[str]:
    """Lines that keep its divisors from 0 and so on, as far as no index or parameter is in them."""
    plain = (line.body for line in reading.definitions if isinstance(line.target, Name))
    waiting, lines = [*reading.sides, *plain], []
    while waiting:
        match node := waiting.pop():
            case Binary("/", _, bottom) | Binary("^", bottom, Negation()):
                lines += [f"{to_text(bottom)} != 0"] if free_names(bottom) else []
            case Call("log" | "sqrt", [base, *_]) | Binary("^", base, Name() | Binary() | Index()):
                lines += [f"{to_text(base)} > 0"] if free_names(base) else []
            case Call("inv", [matrix]):
                lines.append(f"det({to_text(matrix)}) != 0")
            case Call("P", [Conditional(_, conditions)]):
                lines.append(f"P({', '.join(map(to_text, conditions))}) > 0")
        is_binder = isinstance(node, Call) and node.function in (*BINDERS, "Limit", *MEANS)
        waiting += [] if is_binder or isinstance(node, Index) else node.children()
    return list(dict.fromkeys(lines))


def from_latex(text: str) -> str:
    r"""The formula or the relation, as text in our language.

    >>> from_latex(r"\frac{\partial}{\partial z} \log(1 + e^{-z}) = \sigma(z) - 1")
    'Derivative(log(1 + exp(-z)), z) = sigma(z) - 1'
    >>> from_latex(r"\|X w - y\|^2 + \lambda w^\top w")
    'norm(X @ w - y)^2 + lambda*w.T @ w'

    Raises FormulaError for what has no reading, or more than one.
    """
    source = text.strip().strip("$").removeprefix("\\[").removesuffix("\\]")
    source = source.removeprefix("\\(").removesuffix("\\)")
    atoms = atoms_of(parse(Macros().standard(source)))
    try:
        display = display_of(atoms)
        if len(display.chains) != 1 or display.remarks:
            raise Unclear("it is not one formula, or one chain of them")
        (chain,) = display.chains
        if unknown := {*chain.relations} - {"=", "~=", "<", ">", "<=", ">=", "!="}:
            raise Unclear(f"we have no relation `{min(unknown)}`")
        grammar = Grammar.of(atoms)
        doubts = Doubts(guesses=grammar.doubts.guesses)
        trees = list(map(grammar.formula, chain.formulas))
        reading = reading_of(trees, Known(is_alone=True), doubts)
        if doubts.guesses:
            raise Unclear(doubts.guesses[0])
        if grammar.doubts.open:
            raise Unclear(f"{grammar.doubts.open[0]} can be read in two ways")
        if any(name.startswith("unknown") for name in reading.names.values()):
            raise Unclear("it has a function that our language lacks")
    except (Unclear, Misfit) as error:
        raise FormulaError(f"This LaTeX cannot be read: {error.reason}.") from None
    relation = Relation(reading.sides, tuple(chain.relations))
    return to_text(relation if chain.relations else reading.sides[0])
