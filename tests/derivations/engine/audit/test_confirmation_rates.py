"""How much the audit confirms, of the lecture and of the prover's lists of claims.

The suite audits a seeded sample. Run as a module, this audits it all.
"""

from collections import Counter
from dataclasses import replace
from random import Random

from derivations.topics import LIBRARY
from handouts import LECTURE
from handouts.sheet import read_sheet, realise
from tests.derivations.engine.audit.opinions import CONFIRMED, opinion
from tests.derivations.engine.prover.test_claims import claims

SEED, SHARE = 0, 0.1


def sample(items, share, name):
    """Each item draws its own lot, so the sample changes little as the list grows."""
    lots = sorted(items, key=lambda item: Random(f"{SEED} {name(item)}").random())
    return lots[: max(1, round(share * len(lots)))]


def rates(title, opinions):
    counts = Counter(kind for _, kind in opinions)
    print(f"{title}: {dict(counts.most_common())}")
    return Counter({kind: count / counts.total() for kind, count in counts.items()})


def of_kind(opinions, *kinds):
    return [claim for claim, kind in opinions if kind in kinds]


def audited_claims(truth, share, files="*.toml"):
    chosen = sample(claims(truth, files), share, lambda claim: claim.id)
    opinions = [(each.id, opinion(*each.values).kind) for each in chosen]
    return opinions, rates(f"{truth} claims of {files}", opinions)


def assert_confirmed(title, opinions):
    rate = rates(title, opinions)
    assert of_kind(opinions, "disputed", None) == []
    assert rate["symbolic"] + rate["numeric"] >= 0.95, of_kind(opinions, "none")
    assert rate["symbolic"] >= 0.8


def test_the_librarys_steps_are_confirmed(share=SHARE):
    steps = [replace(step, audit=True) for each in LIBRARY.values() for step in each.steps]
    steps = sample(steps, share, lambda step: step.claim)
    assert_confirmed("library", [(step.claim, step.verdict.audit) for step in steps])


def test_the_steps_of_the_lectures_sheets_are_confirmed(share=SHARE):
    paths = sample(LECTURE.glob("*.md"), share, lambda path: path.name)
    variants = [realise(read_sheet(path), "0", audit=True) for path in paths]
    assert_confirmed("sheets", [(s.claim, s.audit) for each in variants for s in each.checks])


def test_no_true_claim_is_disputed(share=SHARE):
    opinions, rate = audited_claims("true", share)
    assert of_kind(opinions, "disputed") == []
    assert rate["none"] <= 0.1


def test_no_false_claim_is_confirmed(share=SHARE):
    opinions, rate = audited_claims("false", share)
    assert of_kind(opinions, *CONFIRMED) == []
    assert rate["disputed"] >= 0.9


def test_the_claims_of_a_course_are_confirmed_if_true(share=SHARE / 3):
    opinions, rate = audited_claims("true", share, "course/*.toml")
    assert of_kind(opinions, "disputed") == []
    assert rate["none"] <= 0.15


def test_the_claims_of_a_course_are_disputed_if_false(share=SHARE):
    opinions, rate = audited_claims("false", share, "course/*.toml")
    assert of_kind(opinions, *CONFIRMED) == []
    assert rate["disputed"] >= 0.9


def test_claims_about_chance_are_confirmed_if_true(share=SHARE / 2):
    opinions, rate = audited_claims("true", share, "probability/*.toml")
    assert of_kind(opinions, "disputed") == []
    assert rate["none"] <= 0.2


def test_claims_about_chance_are_disputed_if_false(share=SHARE):
    _, rate = audited_claims("false", share, "probability/*.toml")
    assert rate["disputed"] >= 0.75


if __name__ == "__main__":
    for test in [value for name, value in globals().items() if name.startswith("test_")]:
        test(share=1)
