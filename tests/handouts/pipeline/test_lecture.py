"""The lecture and the examples, built as the README says."""

import re
import shutil
import subprocess

import pytest

from handouts import LECTURE
from handouts.pipeline.jobs import FIGURE_NAMES
from tests.handouts.formats.paper.pages import ink_in_margins
from tests.handouts.pipeline.commands import CHECKOUT, names, run

SHEETS = sorted(path.stem for path in LECTURE.glob("*.md"))


def test_the_lecture_is_proved_and_fits_the_page_in_typst(tmp_path):
    result = run(tmp_path, "--engine", "typst", "--strict")
    assert result.status == 0, result.err
    assert re.match(r"(\d{3,}) of \1 steps proved\.\nBuilt 6 sheets", result.out)
    out = tmp_path / "out"
    suffixes = ("pdf", "png", "svg")
    assert names(out / "figures") == sorted(f"{n}.{s}" for n in FIGURE_NAMES for s in suffixes)
    for folder in ("students", "solutions"):
        for name in SHEETS:
            assert ink_in_margins(out / folder / f"{name}.pdf") == [], (folder, name)
            assert f"{name}.html" in (out / folder / "index.html").read_text()
    assert "all up to date" in run(tmp_path, "--engine", "typst").out


def test_the_lecture_compiles_in_tex_with_no_overfull_line(tmp_path, tex):
    for name in SHEETS:
        shutil.copy(LECTURE / f"{name}.md", tmp_path)
    result = run(tmp_path, *(f"{name}.md" for name in SHEETS), "--format", "latex")
    assert result.status == 0, result.err
    sources = list(tmp_path.glob("out/*/*.tex"))
    assert len(sources) == 2 * len(SHEETS)
    for source in sources:
        command = [tex, "-interaction=nonstopmode", "-no-shell-escape", source.name]
        done = subprocess.run(command, cwd=source.parent, capture_output=True)
        log = source.with_suffix(".log").read_text(errors="replace")
        assert done.returncode == 0, log
        assert re.findall(r"Overfull.*|Missing character.*", log) == [], source
        assert ink_in_margins(source.with_suffix(".pdf")) == [], source


@pytest.mark.parametrize("example", sorted(CHECKOUT.glob("examples/*.md")), ids=lambda p: p.stem)
def test_an_example_is_proved_and_fits_the_page(handouts, tmp_path, example):
    result = handouts(example, "--strict", "--engine", "typst", "--format", "pdf", "--variants", 2)
    assert result.status == 0, result.err
    pdfs = list(tmp_path.glob(f"out/*/{example.stem}-00?.pdf"))
    assert len(pdfs) == 4  # two papers and their keys
    for pdf in pdfs:
        assert ink_in_margins(pdf) == [], pdf
