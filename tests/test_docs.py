"""The manual's examples and the docstrings' examples run, and its links lead somewhere."""

import doctest
import re
from importlib import import_module
from pathlib import Path

import pytest

from derivations import check

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
SOURCES = [
    p for name in ("derivations", "figures", "handouts") for p in ROOT.glob(f"{name}/**/*.py")
]
OPTIONS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def text_of(path):
    return path.read_text(encoding="utf-8")


def with_examples(paths):
    return [
        pytest.param(path, id=str(path.relative_to(ROOT)))
        for path in sorted(paths)
        if ">>> " in text_of(path)
    ]


@pytest.fixture(autouse=True)
def _in_an_empty_folder_without_a_screen(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")


@pytest.mark.parametrize("page", with_examples(PAGES))
def test_a_pages_examples_run(page):
    unfenced = re.sub(r"(?m)^```.*", "", text_of(page))
    examples = doctest.DocTestParser().get_doctest(unfenced, {}, page.name, str(page), 0)
    outcome = doctest.DocTestRunner(optionflags=OPTIONS).run(examples)
    assert outcome.attempted and not outcome.failed


@pytest.mark.parametrize("source", with_examples(SOURCES))
def test_a_modules_examples_run(source):
    name = ".".join(source.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    outcome = doctest.testmod(import_module(name), optionflags=OPTIONS)
    assert outcome.attempted and not outcome.failed


def test_links_lead_to_files():
    links = [
        page.parent / target
        for page in PAGES
        for target in re.findall(r"\]\(([\w./-]+)[^)]*\)", re.sub(r"`.*?`", "", text_of(page)))
        if not target.startswith("http")
    ]
    assert len(links) > len(PAGES)
    assert [link for link in links if not link.exists()] == []


def test_ci_runs_the_readmes_test_command():
    [command] = [line for line in text_of(PAGES[0]).splitlines() if "-m pytest" in line]
    assert command in text_of(ROOT / ".ci" / "run").splitlines()


@pytest.mark.parametrize(
    ("page", "given"),
    [
        ("formulas", "i, j in 1..K; z in reals(K); P in simplex(K); S in spd(K); 0 < t < 1"),
        ("probability", "X, Y in random; U in iid(n, Uniform(0, 1))"),
    ],
)
def test_the_provers_stated_weaknesses_are_real(page, given):
    text = text_of(ROOT / f"docs/{page}.md")
    rows = re.findall(r"\| `([^`]*)`(?:, with `[^`]*`)? \| `(tested|undecided)` \|", text)
    assert rows
    assert [(claim, check(claim, given.split(";")).status) for claim, _ in rows] == rows
