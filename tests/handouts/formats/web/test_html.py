import json
import re
from dataclasses import asdict, replace
from io import BytesIO
from pathlib import Path

import pytest
from fontTools.ttLib import TTFont

from derivations import confusion
from handouts import pictures
from handouts.document import Link, Paragraph, Tex
from handouts.errors import InputError, Location
from handouts.formats import web as html
from tests.handouts.formats.paper.documents import prose
from tests.handouts.formats.web.samples import SETTINGS, everything, variant
from tests.handouts.sheet.sheets import block, variant_of


def page_of(*inlines, settings=SETTINGS):
    student, _ = variant(introduction=(Paragraph(inlines),), settings=settings)
    return html.files(student)["quiz.html"].decode()


def test_only_the_key_holds_solutions_and_their_pictures():
    student, key = map(html.files, everything())
    assert set(key) - set(student) == {"figures/secret.svg"}
    for secret in (b"SECRET", b"MARKING", b"0.811", b"correct"):
        assert secret in key["quiz.html"]
        assert secret not in student["quiz.html"]


@pytest.mark.parametrize(
    ("address", "is_linked"),
    [
        ("https://example.org/a?b=1&c=2", True),
        ("mailto:someone@example.org", True),
        ("notes.pdf#page=2", True),
        ("javascript:alert(1)", False),
        (" JaVa\tScript:alert(1)", False),
        ("data:text/html,x", False),
        ("file:///notes", False),
    ],
)
def test_links_lead_only_to_safe_addresses(address, is_linked):
    page = page_of(Link(address, prose("notes")))
    assert ("notes</a>" in page) == is_linked
    assert ">notes<" in page


def test_unreadable_latex_is_an_error_at_its_place():
    with pytest.raises(InputError, match=r"quiz.md:7: .*\\Reals` is not a command"):
        page_of(Tex(r"x \in \Reals", Location(Path("quiz.md"), 7)))


def test_the_preamble_can_define_commands():
    preamble = "\\usepackage{bm}\n\\newcommand{\\Reals}{\\mathbb{R}} % the {reals}\n"
    page = page_of(Tex(r"x \in \Reals"), settings=replace(SETTINGS, preamble=preamble))
    assert "ℝ" in page
    assert "<mi>r</mi>" not in page


def test_the_slider_rounds_halves_up_and_says_undefined():
    _, key = everything(replace(SETTINGS, decimals=2))
    page = html.files(key)["quiz.html"].decode()
    positions = json.loads(re.search("data-positions='(.*?)'", page)[1])
    assert [at["fpr"] for at in positions] == ["1.00", "0.25", "0.13", "0.00", "0.00"]
    assert positions[-1]["precision"] == "undefined"


def test_the_index_links_to_each_page_even_one_named_index():
    student, _ = variant()
    [page] = html.files(replace(student, name="index"))
    index = html.index([("index", "A & B"), ("week #2", "C")], SETTINGS, False)["index.html"]
    assert page != "index.html"
    assert f'<a href="{page}">A &amp; B</a>' in index.decode()
    assert b'href="week%20%232.html"' in index


def test_a_template_can_be_overridden(tmp_path):
    (tmp_path / "html").mkdir()
    (tmp_path / "html" / "page.css").write_text("p { color: navy }")
    assets = html.assets(replace(SETTINGS, templates=tmp_path))
    assert assets["assets/page.css"] == b"p { color: navy }"


@pytest.mark.parametrize("name", ["blocks.html", "sheet.html"])
def test_a_broken_template_is_an_error_at_its_line(tmp_path, name):
    (tmp_path / "html").mkdir()
    (tmp_path / "html" / name).write_text("\n{% if %}")
    with pytest.raises(InputError, match=f"{name}:2"):
        page_of(settings=replace(SETTINGS, templates=tmp_path))


@pytest.mark.parametrize("threshold", [-1, 0.1237, 0.5, 0.9, 2])
def test_the_slider_starts_with_the_counts_of_its_figure(threshold):
    labels, scores = [k % 3 == 0 for k in range(1000)], [k / 1000 for k in range(1000)]
    parameters = {"labels": labels, "scores": scores, "threshold": threshold}
    picture = pictures.figure("threshold_roc", parameters, slider=True)
    student, _ = variant(introduction=(replace(picture, files={"svg": b""}),))
    page = html.files(student)["quiz.html"].decode()
    shown = {name: int(n) for name, n in re.findall(r'data-shows="([tf][pn])">(\d+)', page)}
    assert shown == asdict(confusion(labels, scores, threshold=threshold))


def test_the_font_has_the_symbols_and_stretches_brackets():
    woff = html.assets(SETTINGS)["assets/stix-two-math.woff"]
    font = TTFont(BytesIO(woff))
    characters = font.getBestCmap()
    assert set(map(ord, "𝐰⊤𝔼ℒ𝜽ℝ∼∑∫√‖≈≤ˆ𝑝ℎ𝜎𝜕∞é")) <= set(characters)
    assert characters[ord("(")] in font["MATH"].table.MathVariants.VertGlyphCoverage.glyphs
    assert "Open Font License" in font["name"].getDebugName(13)
    assert len(woff) < 250_000


def test_what_an_introduction_fills_in_can_be_held_back_too():
    paper = variant_of(block("given", "TP := 4321") + block("table confusion blank") + "## Go\nOn.")
    student, key = (html.files(each)["quiz.html"] for each in (paper.student, paper.solutions))
    asked, answered = key.split(b'<div class="asked" hidden>')[1].split(b'<div class="answered">')
    assert (b"321" in asked, b"321" in answered, b"answered" in student) == (False, True, False)
