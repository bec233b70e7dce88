"""Real sheets on a phone, by keyboard, in the dark and on paper, measured in both browsers."""

import random
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from handouts import LECTURE
from handouts.formats import web as html
from handouts.sheet import read_sheet, realise
from tests.handouts.formats.paper.pages import texts
from tests.handouts.formats.web.test_browser import violations
from tests.handouts.pipeline.commands import CHECKOUT
from tests.handouts.sheet.sheets import block, sheet_of

HERE = Path(__file__).parent
PHONE, DESKTOP, PAPER = 375, 1100, 642  # the last is A4 within its margins
NEXT = ".controls button"

_chance = random.Random(0)
CASES = [(int(_chance.random() < score), score) for score in (_chance.random() for _ in range(30))]
SLIDER = (
    "## Thresholds\n"
    + block("data", "labels: {}\nscores: {}".format(*zip(*CASES, strict=True)))
    + block("figure threshold_roc slider")
)
TABLES = "".join(
    f"## Table {n}\n\n| row | of |\n|--|--|\n" + "".join(f"| row{n}x | {k} |\n" for k in range(12))
    for n in range(7)
)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Gives the address of a sheet's key, which it writes when it is first asked for."""
    folder = tmp_path_factory.mktemp("site")
    paths = [HERE / "awkward.md", LECTURE / "formula-sheet.md", CHECKOUT / "examples/regression.md"]

    def address(name):
        if not (folder / name).exists():
            text = {"slider": SLIDER, "tables": TABLES}.get(name)
            sheet = sheet_of(text) if text else read_sheet(*(p for p in paths if p.stem == name))
            key = realise(sheet, "0").solutions
            for path, content in (html.files(key) | html.assets(key.settings)).items():
                (folder / name / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / name / path).write_bytes(content)
        return next((folder / name).glob("*.html")).as_uri()

    return address


@pytest.fixture(params=["browser", "firefox"], ids=["chromium", "firefox"])
def visit(request, site):
    browser, pages = request.getfixturevalue(request.param), []

    def visit(name, width=PHONE, color_scheme="light"):
        page = browser.new_page(viewport={"width": width, "height": 660}, color_scheme=color_scheme)
        pages.append(page)
        page.goto(site(name))
        return page

    yield visit
    for page in reversed(pages):
        page.evaluate("localStorage.clear()")
        page.close()


def measure(page, what, *arguments):
    if not page.evaluate("'measure' in window"):
        page.evaluate((HERE / "measures.js").read_text())
    return page.evaluate(f"values => measure.{what}(...values)", arguments)


def shown(page, selector):
    return measure(page, "shown", selector)


def tap(page, selector):
    page.evaluate("s => document.querySelector(s).scrollIntoView({block: 'center'})", selector)
    page.mouse.click(*measure(page, "middleOf", selector))


def stepwise(page):
    tap(page, ".stepwise input")
    return page


def pixels(page, selector):
    """Of an element, as grey levels."""
    left, top, right, bottom = page.evaluate(
        """selector => {
            const element = document.querySelector(selector);
            element.scrollIntoView({block: 'center'});
            const box = element.getBoundingClientRect();
            return [box.left, box.top, box.right, box.bottom].map(Math.round);
        }""",
        selector,
    )
    return np.array(Image.open(BytesIO(page.screenshot())).convert("L"))[top:bottom, left:right]


@pytest.mark.parametrize("name", ["awkward", "regression"])
def test_what_is_wider_than_a_phone_scrolls_and_says_so(visit, name):
    page = visit(name)
    assert measure(page, "scrollers")
    assert measure(page, "cutOff") == measure(page, "withoutCue") == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_what_fits_does_not_scroll(visit):
    page = visit("awkward", DESKTOP)
    assert shown(page, ".condition .long")
    assert [each[:12] for each in measure(page, "scrollers")] == ["div: 200002a"]


def test_the_style_sheet_alone_shades_an_edge_that_has_more_beyond_it(visit):
    page = visit("awkward")
    table = "#problem-5 > .table"
    measure(page, "scrollers")

    def is_shaded():
        return pixels(page, table)[4, -4] < 230

    assert is_shaded()
    page.evaluate(f"document.querySelector('{table}').scrollLeft = 1000")
    assert not is_shaded()


def test_the_formula_sheet_fits_a_phone_without_scrolling(visit):
    page = visit("formula-sheet")
    assert measure(page, "cutOff") == measure(page, "scrollers") == []


def test_the_labels_of_figures_can_be_read_on_a_phone(visit):
    sizes = measure(visit("awkward"), "labelSizes")
    assert len(sizes) == 5  # two are the panels of one figure
    assert min(sizes) > 9.9


@pytest.mark.parametrize("width", [PHONE, DESKTOP])
def test_a_formula_breaks_only_at_its_signs_and_its_later_lines_hang(visit, width):
    page = visit("awkward", width)
    assert measure(page, "brokenPieces") == []
    hangs = measure(page, "hangs")
    assert len(hangs) >= 2
    assert min(hangs) > 20


def test_no_answer_shows_before_the_last_step(visit):
    page = stepwise(visit("awkward"))
    answers = ".mark, .marking, #problem-5 .part td:not(:empty, :first-child)"
    assert shown(page, answers) == []
    assert "SECRET" not in page.evaluate("document.body.innerText")
    assert len(shown(page, ".blank")) == 1
    assert shown(page, ".choices li") == ["seven", "eight"]
    tap(page, f"#problem-2 {NEXT}")
    assert shown(page, answers) == ["correct"]
    filled = []
    for _ in range(2):
        tap(page, f"#problem-5 {NEXT}")
        filled.append(len(shown(page, "#problem-5 .part td:not(:empty, :first-child)")))
    assert filled == [0, 40]
    page.emulate_media(media="print")
    assert shown(page, ".blank") == []
    assert shown(page, ".mark") == ["correct", "the error"]


def test_the_focus_and_each_new_step_stay_in_view(visit):
    page = stepwise(visit("awkward"))
    key = "Tab"
    for _ in range(60):
        page.keyboard.press(key)
        focus = measure(page, "focus")
        assert focus["isInView"] and (key == "Tab" or focus["isStepInView"]), focus
        if not shown(page, f"{NEXT}:first-child[aria-disabled=false]"):
            break
        is_next = focus["text"] in ("Next step", "Show the answer") and not focus["isSpent"]
        key = "Enter" if is_next else "Tab"
    assert shown(page, ".mark") == ["correct", "the error"]
    assert "SECRET result." in shown(page, "p")


@pytest.mark.parametrize("width", [PHONE, DESKTOP])
def test_the_button_stays_under_the_finger(visit, width):
    page = stepwise(visit("awkward", width))
    tap(page, NEXT)
    finger = measure(page, "middleOf", NEXT)
    for _ in range(7):  # two more than there are steps
        page.mouse.click(*finger)
        assert measure(page, "middleOf", NEXT) == pytest.approx(finger, abs=3)
    assert len(shown(page, "#problem-1 :is(.step, figure, .marking)")) == 7


def test_a_reload_keeps_the_mode_and_the_steps_so_far(visit):
    page = stepwise(visit("awkward"))
    tap(page, NEXT)
    page.reload()
    assert (len(shown(page, ".solution .step")), shown(page, ".mark")) == (1, [])
    stepwise(page).reload()
    assert (len(shown(page, ".solution .step")), shown(page, "button")) == (3, [])


def test_a_count_by_hand_agrees_at_every_stop_and_the_figure_follows(visit):
    page = visit("slider")
    assert shown(page, "img") == []  # which would stay at one threshold
    assert measure(page, "slider")["threshold"] == "0.5"
    page.evaluate("document.querySelector('.slider input').focus()")
    page.keyboard.press("Home")
    counts = set()
    for _ in range(len(CASES) + 2):
        now = measure(page, "slider")
        threshold = float(now["threshold"].replace("∞", "inf"))
        flagged = [label for label, score in CASES if score >= threshold]
        rows = [row for row in now["rows"] if float(row[0]) >= threshold]
        by_table = [sum(int(row[column]) for row in rows) for column in (1, 2)]
        assert [int(now["tp"]), int(now["fp"])] == [flagged.count(1), flagged.count(0)] == by_table
        assert rows == [row for row in now["rows"] if row[3] == "positive"]
        assert now["line"] == pytest.approx(min(threshold, 1), abs=0.001)
        counts.add(len(flagged))
        page.keyboard.press("ArrowRight")
    assert counts == set(range(len(CASES) + 1))


@pytest.mark.parametrize(("name", "picture"), [("awkward", "img"), ("slider", ".scores")])
def test_the_dark_theme_has_contrast_in_its_text_and_its_figures(visit, name, picture):
    page = visit(name, color_scheme="dark")
    page.evaluate("document.querySelector('details')?.toggleAttribute('open', true)")
    assert violations(page) == []
    assert np.median(pixels(page, "h1")) < 40
    figure = pixels(page, picture)[6:-6, 6:-6]
    assert np.median(figure) - figure.min() > 150


def test_on_paper_nothing_is_cut_off_or_over_its_reason(visit):
    page = visit("awkward", PAPER, "dark")
    page.emulate_media(media="print")
    assert measure(page, "overReasons") == measure(page, "cutOff") == []
    assert measure(page, "scrollers") == []
    assert page.evaluate("getComputedStyle(document.body).color") == "rgb(27, 27, 27)"


def test_a_printed_table_stays_whole_and_with_its_heading(visit):
    pages = texts(visit("tables", DESKTOP).pdf())
    assert len(pages) > 2
    for n in range(7):
        assert [page.count(f"row{n}x") for page in pages if f"Table {n}" in page] == [12]
