"""Pages as a reader meets them: opened from a folder, in Chromium."""

from dataclasses import replace

import pytest
from axe_playwright_python.sync_playwright import Axe

from handouts import LECTURE
from handouts.formats import web as html
from handouts.sheet import read_sheet, realise
from tests.handouts.formats.web.samples import AWKWARD, SETTINGS, everything

DESKTOP, PHONE = 1100, 320
# With preload, axe would itself request the style sheet.
WCAG_21_AA = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"], "preload": False}


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a document's page. A console error or a network request then fails the test."""
    pages, problems = [], []

    def note_request(request):
        if not request.url.startswith((tmp_path.as_uri(), "data:")):
            problems.append(request.url)

    def visit(document, width=DESKTOP, **options):
        files = html.files(document) | html.assets(document.settings)
        entries = [(document.name, document.title)]
        files |= html.index(entries, document.settings, document.has_solutions)
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(content)
        page = browser.new_page(viewport={"width": width, "height": 700}, **options)
        pages.append(page)
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", problems.append)
        page.on("requestfailed", problems.append)
        page.on("request", note_request)
        page.goto((tmp_path / f"{document.name}.html").as_uri())
        return page

    yield visit
    for page in pages:
        page.close()
    assert problems == []


def violations(page):
    page.evaluate("document.fonts.ready.then(() => new Promise(requestAnimationFrame))")
    found = Axe().run(page, options=WCAG_21_AA).response["violations"]
    return [(rule["id"], rule["nodes"][0]["html"][:200]) for rule in found]


@pytest.mark.parametrize(("version", "width"), [(0, DESKTOP), (1, DESKTOP), (1, PHONE)])
def test_a_page_is_accessible_and_fits_the_screen(visit, version, width):
    page = visit(everything()[version], width)
    assert violations(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") == width


def test_the_index_is_accessible_and_leads_back(visit):
    page = visit(everything()[0])
    page.get_by_role("link", name="All handouts").click()
    page.wait_for_url("**/index.html")
    assert violations(page) == []
    page.get_by_role("link", name="Quiz 2").click()
    page.wait_for_url("**/quiz.html")
    assert page.locator("h1").inner_text() == "Quiz 2"


def test_the_audit_finds_a_picture_without_alt_text(visit):
    page = visit(everything()[0])
    page.evaluate("document.querySelector('img').removeAttribute('alt')")
    assert [rule for rule, _ in violations(page)] == ["image-alt"]


def test_text_stays_text(visit):
    page = visit(everything()[0])
    assert page.locator("main p").first.inner_text() == AWKWARD
    assert page.locator("img").first.get_attribute("alt") == AWKWARD


def test_steps_are_aligned_marked_and_set_in_our_font(visit):
    page = visit(everything()[1])
    chain = page.locator(".chain").first
    assert len({sign.bounding_box()["x"] for sign in chain.locator(".relation").all()}) == 1
    assert chain.locator(".mark").all_inner_texts() == ["tested, not proved", "assumed"]
    loaded = "document.fonts.ready.then(fonts => [...fonts].filter(f => f.status == 'loaded'))"
    assert "Page Math" in page.evaluate(f"{loaded}.then(fonts => fonts.map(f => f.family))")


def test_steps_are_revealed_in_turn_and_all_printed(visit):
    page = visit(everything()[1])
    solution = page.locator(".solution").first
    page.get_by_label("Reveal one step at a time").press("Space")
    shown = []
    for _ in range(5):
        assert not solution.get_by_text("SECRET meaning").is_visible()
        solution.get_by_role("button", name="Next step").press("Enter")
        shown.append(solution.locator(".step:visible").count())
    assert shown == [0, 1, 2, 3, 3]  # the conditions, three steps, the meaning
    assert solution.get_by_text("SECRET meaning").is_visible()
    assert violations(page) == []
    solution.get_by_role("button", name="Start again").click()
    assert page.locator(".step:visible").count() == 0
    page.emulate_media(media="print")
    assert page.locator(".step:visible").count() == 4


def test_without_javascript_everything_shows_but_the_controls(visit):
    page = visit(everything()[1], java_script_enabled=False)
    assert page.locator(".step:visible").count() == 4
    assert page.locator("input:visible, button:visible").count() == 0
    assert page.locator(".slider td b").all_inner_texts() == ["2", "1", "1", "7"]


@pytest.mark.parametrize(
    ("orientation", "cells"),
    [("positive-first", "TP 3 FN 0 FP 2 TN 6"), ("negative-first", "TN 6 FP 2 FN 0 TP 3")],
)
def test_a_key_moves_the_point_and_the_matrix_together(visit, orientation, cells):
    page = visit(everything(replace(SETTINGS, confusion_matrix=orientation))[1])
    slider = page.get_by_role("slider", name="Threshold")
    slider.press("ArrowLeft")
    assert " ".join(page.locator(".slider td").all_inner_texts()).split() == cells.split()
    assert slider.get_attribute("aria-valuetext").startswith("0.4: TP 3")
    frame, point = (
        page.locator(shape).evaluate("e => { const b = e.getBBox(); return [b.x, b.y, b.width] }")
        for shape in (".slider .frame", ".slider circle")
    )
    across, down = ((point[axis] + point[2] / 2 - frame[axis]) / frame[2] for axis in (0, 1))
    assert (across, 1 - down) == (2 / 8, 3 / 3)


def test_the_lectures_roc_page_has_a_slider_and_is_accessible(visit):
    paper = realise(read_sheet(LECTURE / "5-metrics-and-roc.md"), "seed")
    assert visit(paper.student).get_by_role("slider").count() == 1
    page = visit(paper.solutions, PHONE)
    assert violations(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE
