"""Claims handed straight to the audit, whatever the prover would say."""

from typing import get_args

from derivations.engine.audit import second_opinion
from derivations.engine.prover.verdict import Audit
from derivations.engine.semantics.given import Given
from derivations.engine.syntax.parser import parse
from derivations.engine.syntax.tree import Logic

CONFIRMED = ("symbolic", "numeric")


def opinion(claim, given=()):
    """That of the weakest link, for a chain."""
    tree, lines = parse(claim), Given.read(given)
    if isinstance(tree, Logic):
        return second_opinion(parse("0 = 0"), "=>", tree, lines)
    links = zip(tree.operands, tree.operators, tree.operands[1:], strict=False)
    opinions = (second_opinion(*link, lines) for link in links)
    return max(opinions, key=lambda each: get_args(Audit).index(each.kind))


def kind(line):
    """Of a claim and its `given` lines, with semicolons between."""
    claim, *given = line.split("; ")
    return opinion(claim, given).kind
