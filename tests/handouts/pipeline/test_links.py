"""A relative link leads to a file, or its author is told."""

from pathlib import Path

import pytest

from tests.handouts.pipeline.commands import contents


@pytest.fixture
def warnings(handouts):
    """Builds a sheet whose third line is the text."""

    def build(text, *words):
        if text:
            Path("quiz.md").write_text(f"## One\n\n{text}\n")
        result = handouts("quiz.md", *words, "--format", "html")
        assert result.status == 0, result.err
        return [line for line in result.out.splitlines() if ": warning: " in line]

    return build


@pytest.mark.parametrize(
    ("address", "words"),
    [
        ("notes.pdf#page=2", "copies `notes.pdf`. If students may have it, copy it to `students/`"),
        ("my%20notes.txt", "`my notes.txt`"),
        ("quiz.md", "source holds its solutions"),
        ("quiz.pdf", "leads nowhere"),  # no PDF is asked for
        ("www.example.org", "`https://` address"),
        ("../solutions/quiz.html", "outside the folder"),
        ("a/../../notes.pdf", "outside the folder"),
        ("/notes.pdf", "outside the folder"),
        ("x" * 300, "leads nowhere"),
    ],
)
def test_a_link_that_leads_nowhere_is_a_warning_and_copies_nothing(warnings, address, words):
    Path("notes.pdf").write_text("SECRET")
    [warning] = warnings(f"See\n[this]({address}).\n\n### Solution\n\nSECRET")
    assert warning.startswith("quiz.md:4: ") and words in warning
    assert not any(b"SECRET" in content for content in contents("out/students").values())


@pytest.mark.parametrize(
    "address",
    ["https://example.org/a", "mailto:a@example.org", "#problem-1", "./quiz.html#x", "index.html"],
)
def test_a_link_that_leads_somewhere_is_no_warning(warnings, address):
    assert warnings(f"See [this]({address}).") == []


def test_the_warning_lasts_for_as_long_as_the_authors_copy_is_missing(warnings):
    assert len(warnings("[Data](data.csv)")) == len(warnings("")) == 1
    Path("out/students/data.csv").touch()
    assert "Copy it to `solutions/` in" in warnings("")[0]
    Path("out/solutions/data.csv").touch()
    assert warnings("") == []
    Path("out/students/data.csv").unlink()
    assert len(warnings("")) == 1


def test_another_sheet_counts_once_it_is_built(warnings):
    Path("next.md").write_text("## Two\n\n[Back](quiz.html)\n")
    assert len(warnings("[Next](next.html)")) == 1
    assert warnings("[The next](next.html)", "next.md") == warnings("[Next](next.html)") == []


def test_a_solutions_link_is_for_the_key_alone(warnings):
    [warning] = warnings("Why?\n\n### Solution\n\n[Code](answer.py)")
    assert "`solutions/`" in warning and "students" not in warning


def test_papers_have_no_index_and_share_one_warning(warnings):
    [warning] = warnings("[All](index.html)", "--variants", "3")
    assert "to `papers/` in" in warning
