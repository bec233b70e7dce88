"""The lines about chance, and the ordinary lines that they imply."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from ..functions import DISTRIBUTIONS
from ..syntax.parser import parse_given
from ..syntax.tree import (
    Call,
    Conditional,
    Definition,
    Distributed,
    Index,
    Membership,
    Name,
    Node,
    Number,
    Relation,
)


def is_of_chance(line: Node) -> bool:
    """Whether it declares something random, or a table."""
    match line:
        case Distributed() | Membership(_, Name("events" | "random") | Call("iid" | "joint")):
            return True
    return False


def with_implied(lines: Sequence[Node]) -> list[Node]:
    """Each declaration of chance has one member, so that it ties no others to a claim."""
    if not any(map(is_of_chance, lines)):
        return list(lines)
    definitions = {x.target: x.body for x in lines if isinstance(x, Definition)}
    tables = {
        name
        for line in lines
        if isinstance(line, Membership) and getattr(line.domain, "function", "") == "joint"
        for name in line.members
    }
    found: list[Node] = []
    for line in lines:
        if isinstance(line, Membership) and is_of_chance(line):
            found += [type(line)((member,), line.domain) for member in line.members]
            found += _ranges(line, definitions)
        else:
            found += [line, *_possible(line, tables)]
    return list(dict.fromkeys(found))


def _ranges(line: Membership, definitions: Mapping[Node, Node]) -> Iterator[Node]:
    distribution = line.domain
    if isinstance(distribution, Call) and distribution.function == "iid":
        size, distribution = distribution.arguments[0], distribution.arguments[-1]
        yield from (*_counts(size), Relation((size, Number("1")), (">=",)))
    distribution = definitions.get(distribution, distribution)
    if isinstance(distribution, Call) and (record := DISTRIBUTIONS.get(distribution.function)):
        arguments = dict(zip(map(Name, record.parameters), distribution.arguments, strict=True))
        for each in (_put(parse_given(text), arguments) for text in record.ranges):
            yield from _counts(each.members[0]) if isinstance(each, Membership) else [each]


def _counts(size: Node) -> Iterator[Node]:
    yield from (Membership((x,), Name("counts")) for x in size.walk() if isinstance(x, Name))


def _put(node: Node, values: Mapping[Name, Node]) -> Node:
    return values.get(node, node) if isinstance(node, Name) else node.map(lambda x: _put(x, values))


def _possible(node: Node, tables: set[Node]) -> Iterator[Node]:
    """What a line conditions on can happen, unless it is inside a sum, a function or the like."""
    match node:
        case Call("P" | "E" | "Var" | "Cov" as name, [Conditional(_, given)]):
            if Name(name) not in tables:
                yield Relation((Call("P", given), Number("0")), (">",))
        case Index(Name("E"), [Conditional(_, given)]):
            yield Relation((Call("P", given), Number("0")), (">",))
        case Definition(Name(), body):
            yield from _possible(body, tables)
        case Call(_, [_, _, *_]) | Definition():
            pass
        case _:
            for child in node.children():
                yield from _possible(child, tables)
