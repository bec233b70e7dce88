"""Every step of the library is proved, and no slip in one goes unnoticed."""

from dataclasses import replace
from itertools import islice
from random import Random

import pytest

from derivations.engine.derivation import Derivation
from derivations.engine.syntax.tree import Binary, Call, Index, Logic, Negation, Number
from derivations.topics import LIBRARY, TOPICS
from tests.derivations.topics.references import EQUALITIES, INEQUALITIES, value_of

SLIPS_PER_STEP = 4  # a seeded sample; None tries them all
OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "!=": "="}


def slips(node):
    """The formula with one sign changed, one term or factor dropped, or one number doubled."""
    match node:
        case Binary("+" | "-" as sign, left, right):
            yield from (replace(node, operator="+" if sign == "-" else "-"), left, right)
        case Binary("*", left, right):
            yield from (left, right)
        case Negation(operand):
            yield operand
        case Number(digits) if digits.isdecimal():
            yield Number(str(2 * int(digits) or 1))
    # Past its first argument, a call holds indices, limits and bases.
    for child in node.arguments[:1] if isinstance(node, Call) else node.children():
        for slip in () if isinstance(node, Index) else slips(child):
            yield node.map(lambda each, old=child, new=slip: new if each is old else each)


def is_false_at_its_point(name, step):
    """Some slips change nothing (0*p for 0), so SymPy says which of them must be caught."""
    gap = (value_of(name, step.before) - value_of(name, step.formula)).evalf(30)
    if not gap.is_comparable:
        return False
    return {"=": abs(gap), "<": gap, ">": -gap}[step.relation[0]] > 1e-12


@pytest.mark.parametrize("name", LIBRARY)
def test_every_step_is_proved(name):
    steps = LIBRARY[name].steps
    assert steps
    assert [step.claim for step in steps if step.status != "proved"] == []


@pytest.mark.parametrize("name", LIBRARY)
def test_no_line_repeats_the_one_above(name):
    assert all(step.formula != step.before for step in LIBRARY[name].steps)


def test_no_derivation_hides_another():
    written = {id(d) for topic in TOPICS for d in vars(topic).values() if isinstance(d, Derivation)}
    assert written == set(map(id, LIBRARY.values()))


@pytest.mark.parametrize("name", LIBRARY)
def test_no_step_survives_being_shifted_or_reversed(name):
    """These are false wherever the step is true, so they need no reference."""
    for step in LIBRARY[name].steps:
        if step.relation in OPPOSITES:
            wrong = replace(step, relation=OPPOSITES[step.relation])
        elif step.relation == "<=>":
            wrong = replace(step, formula=Logic("not", (step.formula,)))
        else:
            wrong = replace(step, formula=Binary("+", step.formula, Number("1")))
        assert wrong.status == "refuted", wrong.claim


@pytest.mark.parametrize("name", EQUALITIES | INEQUALITIES)
def test_corrupting_any_step_is_caught(name):
    for step in LIBRARY[name].steps:
        line = step.formula
        wrong = [Negation(line), Binary("*", Number("2"), line), *slips(line)]
        wrong += [Binary(sign, line, Number("1")) for sign in "+-"]
        corrupted = [replace(step, formula=each) for each in dict.fromkeys(wrong)]
        Random(step.claim).shuffle(corrupted)
        must_fail = (each for each in corrupted if is_false_at_its_point(name, each))
        false = list(islice(must_fail, SLIPS_PER_STEP))
        assert false
        assert [each.claim for each in false if each.status != "refuted"] == []
