"""Every formula on a page is printed as its `given` lines require."""

import pytest

from derivations.engine.printing import to_latex, to_speech
from derivations.engine.syntax.tree import Node
from tests.handouts.sheet.sheets import all_of, block, solution, variant_of

MATRICES = "## A\n" + block("given", "i, j in 1..n", "A, B in reals(n, n)", "C := A*B")
CHAIN = ("(A*B)[i, j]", "= (B*A)[i, j]", "= (2*B*A)[i, j]/2")


@pytest.mark.parametrize(
    "text",
    [
        "Find {formula}`A*B`.",
        "Note that {claim}`(A*B)[i, j] = (B*A)[i, j]`.",
        "Let {definition}`C`.",
        "- [x] {formula}`A*B`\n- [ ] {formula}`A*A`",
        block("given show", "g(W) := W*A"),
        block("given show", "D := B*A"),
        block("derive show", *CHAIN),
        block("derive gaps", *CHAIN),
        block("derive mistake", *CHAIN),
        "Find it.\n" + solution(*CHAIN),
    ],
)
def test_a_product_of_matrices_is_shown_to_be_entrywise(text):
    variant = variant_of(MATRICES + "\n" + text)
    formulas = all_of(Node, (variant.student, variant.solutions))
    assert formulas
    for formula in formulas:
        assert r"\odot" in to_latex(formula)
        assert "entrywise" in to_speech(formula)
