"""The warning for options that differ only in their last digit."""

import re
from pathlib import Path

import pytest

from tests.handouts.sheet.sheets import block, warnings_of


def choice(right, wrong):
    return f"\nWhich is right?\n\n- [always] {right}\n- [ ] {wrong}\n- [if a < 0] neither\n"


def problem(right, wrong, drawn="a in 731..731"):
    return (
        "## Pick\n" + block("draw", drawn) + "\nLet {value}`a` be given.\n" + choice(right, wrong)
    )


@pytest.mark.parametrize(
    ("right", "wrong", "warns"),
    [
        ("{rounded}`a/1000`", "{rounded}`(a + 1)/1000`", True),
        ("{rounded}`a/999.9`", "{rounded}`(a + 5)/999.9`", True),
        ("{rounded}`-a/999.9`", "-0.732", True),
        ("{rounded}`(a + 8)/999.9`", "0.740", True),
        ("{rounded}`a/999.9, 2`", "{rounded}`(a + 10)/999.9, 2`", True),
        ("{rounded}`a/999.9, 2`", "{rounded}`(a + 50)/999.9, 2`", False),
        ("{rounded}`a/999.9, 1`", "{rounded}`(a + 100)/999.9, 1`", False),
        ("{rounded}`a/999.9`", "{rounded}`(a + 10)/999.9`", False),
        ("{rounded}`a/999.9`", "{rounded}`-(a + 1)/999.9`", False),
        ("{rounded}`a/999.9` bits", "{rounded}`(a + 1)/999.9` nats", False),
        ("{value}`a`", "{value}`a + 1`", False),
        ("{rounded}`a`", "{rounded}`a + 1`", False),
        ("{value}`a + 0.1`", "{value}`a + 0.2`", False),
        ("{value}`a/999`", "{value}`(a + 2)/999`", False),
        ("0.731", "0.732", False),
        ("0.1", "0.2", False),
    ],
)
def test_which_options_are_too_close(right, wrong, warns):
    lines = [
        line for line, message in warnings_of(problem(right, wrong)) if "last digit" in message
    ]
    assert lines == [1] * warns


def test_it_is_told_once_for_a_problem_with_the_options_of_one_paper(handouts):
    close = "{rounded}`a/(a + 100)`", "{rounded}`(a + 2)/(a + 102)`"
    text = problem(*close, drawn="a in 200..300") + "\n### Part\n" + choice(*close)
    Path("quiz.md").write_text(text)
    for _ in ("built", "up to date"):
        result = handouts("quiz.md", "--variants", "5", "--format", "latex")
        assert (result.status, result.out.count("last digit")) == (0, 1)
        assert "quiz.md:1: warning: Two options" in result.out
        told = re.search(r"(\S+) on line 11, and (\S+) on line 12 \(paper (\S+)\)", result.out)
        paper = Path(f"out/papers/{told[3]}.tex").read_text()
        assert told[1] in paper and told[2] in paper
