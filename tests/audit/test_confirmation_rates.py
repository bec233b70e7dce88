"""The audit of the whole lecture, and of the prover's lists of claims. `-s` shows the counts."""

from collections import Counter
from dataclasses import replace

from derivations.topics import LIBRARY
from handouts import LECTURE
from handouts.sheet import read_sheet, realise
from tests.audit.opinions import CONFIRMED, opinion
from tests.proof.test_claims import claims


def shares(title, kinds):
    counts = Counter(kinds)
    print(f"\n{title}: {dict(counts.most_common())}")
    return Counter({kind: count / counts.total() for kind, count in counts.items()})


def of_kind(opinions, *kinds):
    return [claim for claim, kind in opinions if kind in kinds]


def audited_claims(truth):
    opinions = [(each.id, opinion(*each.values).kind) for each in claims(truth)]
    return opinions, shares(f"{truth} claims", (kind for _, kind in opinions))


def assert_confirmed(title, opinions):
    share = shares(title, (kind for _, kind in opinions))
    assert of_kind(opinions, "disputed", None) == []
    assert share["symbolic"] + share["numeric"] >= 0.95, of_kind(opinions, "none")
    assert share["symbolic"] >= 0.8


def test_the_librarys_steps_are_confirmed():
    steps = [replace(step, audit=True) for each in LIBRARY.values() for step in each.steps]
    assert_confirmed("library", [(step.claim, step.verdict.audit) for step in steps])


def test_the_steps_of_the_lectures_sheets_are_confirmed():
    variants = [realise(read_sheet(path), "0", audit=True) for path in sorted(LECTURE.glob("*.md"))]
    assert_confirmed("sheets", [(s.claim, s.audit) for each in variants for s in each.checks])


def test_no_true_claim_is_disputed():
    opinions, share = audited_claims("true")
    assert of_kind(opinions, "disputed") == []
    assert share["none"] <= 0.1


def test_no_false_claim_is_confirmed():
    opinions, share = audited_claims("false")
    assert of_kind(opinions, *CONFIRMED) == []
    assert share["disputed"] >= 0.9
