"""Every true claim of the lists is proved, and every false one is refuted."""

import tomllib
from pathlib import Path

import pytest

from derivations import check


def claims(kind, files="**/*.toml"):
    for path in sorted(Path(__file__).parent.glob(files)):
        for group in tomllib.loads(path.read_text(encoding="utf-8"))["group"]:
            for entry in group.get(kind, []):
                entry = {"claim": entry} if isinstance(entry, str) else entry
                given = group.get("given", []) + entry.get("given", [])
                yield pytest.param(entry["claim"], given, id=f"{group['name']}: {entry['claim']}")


@pytest.mark.parametrize(("claim", "given"), list(claims("true")))
def test_a_true_claim_is_proved(claim, given):
    assert check(claim, given).status == "proved"


@pytest.mark.parametrize(("claim", "given"), list(claims("false")))
def test_a_false_claim_is_refuted(claim, given):
    assert check(claim, given).status == "refuted"
