"""Random claims go straight to the prover, and SymPy judges what it proves.

For a longer run: `python -m tests.derivations.engine.prover.test_fuzzing FIRST_SEED LAST_SEED`.
"""

import random
import sys
from itertools import islice

import pytest

from derivations import FormulaError
from derivations.engine.audit import second_opinion
from derivations.engine.prover.search.points import inhabited_domain
from derivations.engine.semantics.given import Given
from derivations.engine.syntax.parser import parse
from tests.derivations.engine.prover import generated, naive, oracle
from tests.derivations.engine.prover.test_soundness import prover_alone


def rewriting(rng):
    domain, (left, relation, right) = generated.Domain(rng), generated.claim(rng)
    return f"{oracle.text(left)} {relation} {oracle.text(right)}", domain.given


KINDS = [rewriting, *naive.KINDS]


def opinions_of_proofs(kind, seeds):
    for seed in seeds:
        claim, lines = kind(random.Random(seed))
        try:
            if not prover_alone(claim, lines):
                continue
            inhabited_domain(Given.read(lines))  # `check` refuses lines that allow no values
        except FormulaError:
            continue
        tree = parse(claim)
        (left, right), [relation] = tree.operands, tree.operators
        yield second_opinion(left, relation, right, Given.read(lines)), claim, lines


@pytest.mark.parametrize("kind", KINDS)
def test_sympy_disputes_no_proof(kind):
    opinions = list(islice(opinions_of_proofs(kind, range(300)), 8))
    assert [each for each in opinions if each[0].kind == "disputed"] == []
    assert sum(opinion.kind != "none" for opinion, *_ in opinions) >= 4


if __name__ == "__main__":
    for kind in KINDS:
        opinions = list(opinions_of_proofs(kind, range(*map(int, sys.argv[1:]))))
        disputed = [each for each in opinions if each[0].kind == "disputed"]
        print(f"{kind.__name__}: {len(opinions)} proved", *disputed, sep="\n  ", flush=True)
