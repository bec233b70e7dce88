"""`handouts preview`, in a process of its own, as a browser meets it."""

import os
import re
import subprocess
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from handouts.preview.page import View
from handouts.preview.watched import Watched
from tests.handouts.formats.lms.platforms import as_read
from tests.handouts.pipeline.commands import BUILD, CHECKOUT, FALSE_STEP, QUIZ, TRUE_STEP, run
from tests.handouts.sheet.sheets import block

LONG = QUIZ + "".join(
    f"\n## More {n}\n\nQuestion {n}?\n\n### Solution\n\nSecret {n}.\n" for n in range(30)
)
KEY, STUDENTS = View(True, None), View(False, None)
PATIENCE = 60_000  # milliseconds, for a busy machine


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("preview")


@pytest.fixture(scope="module")
def address(folder):
    (folder / "quiz.md").write_text(LONG)
    command = [sys.executable, BUILD, "preview", "quiz.md", "--port", "0"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
        finally:
            server.terminate()


@pytest.fixture
def save(folder, address):
    """As many editors do it: by writing another file, and moving that."""

    def save(text, name="quiz.md"):
        (folder / "saving").write_text(text)
        os.replace(folder / "saving", folder / name)

    save(LONG)
    return save


@pytest.fixture
def tab(browser, address, save):
    page, problems = browser.new_page(viewport={"width": 900, "height": 600}), []
    page.on("pageerror", problems.append)
    page.on("console", lambda message: problems.append(message.text))
    page.goto(address)
    yield page
    page.close()
    assert problems == []


def shows(tab, text):
    expect(tab.locator("body")).to_contain_text(text, timeout=PATIENCE)
    tab.wait_for_load_state()


def status(address, path, host=None):
    connection = HTTPConnection("127.0.0.1", urlsplit(address).port)
    connection.request("GET", path, headers={"Host": host} if host else {})
    return connection.getresponse().status


def test_a_save_shows_at_the_same_place_even_after_a_broken_one(tab, save):
    tab.evaluate("scrollTo(0, 2000)")
    save(LONG.replace("Question 9?", "Reworded?"))
    shows(tab, "Reworded?")
    assert tab.evaluate("scrollY") == 2000
    save("")
    shows(tab, "The sheet is empty")
    save(LONG)
    shows(tab, "Question 9?")
    assert tab.evaluate("scrollY") == 2000


def test_a_wrong_step_has_its_counterexample_under_it(tab, save):
    save(LONG.replace(TRUE_STEP, FALSE_STEP))
    shows(tab, "1 error")
    expect(tab.locator(".step:has(.refuted) + .notice")).to_contain_text("refuted at")
    shows(tab, "Secret 29.")
    tab.get_by_role("link", name="Students").click()
    shows(tab, "1 error: see the key")
    assert "refuted" not in tab.content()


def test_the_key_the_students_page_and_the_variants_are_a_click_apart(tab):
    tab.locator("#problem-12").evaluate("problem => problem.scrollIntoView()")
    tab.get_by_role("link", name="Students").click()
    tab.wait_for_url("**/students")
    expect(tab.locator("#problem-12")).to_be_in_viewport()
    assert "Secret" not in tab.content()
    questions = set()
    for number in (1, 2, 3):
        tab.get_by_role("link", name="Next variant").click()
        tab.wait_for_url(f"**/students?variant={number}")
        questions.add(tab.locator("#problem-1").inner_text())
    assert len(questions) == 3


def test_a_file_that_the_sheet_uses_is_watched_even_before_it_exists(tab, save):
    save("## {from=bank.md}\n")
    shows(tab, "There is no file `bank.md`")
    save("## Banked\n" + block("figure plot", "of: x^2", "over: 0 <= x <= 1"), "bank.md")
    shows(tab, "Banked")
    assert tab.locator("img").evaluate("image => image.naturalWidth") > 0
    save("course = 'COMP 99'", "handouts.toml")
    shows(tab, "COMP 99")


def test_it_serves_its_own_output_alone_and_only_under_its_own_name(address, save):
    port = urlsplit(address).port
    assert [status(address, "/", host) for host in (None, f"localhost:{port}")] == [200, 200]
    for host in (f"example.org:{port}", "127.0.0.1", f"127.0.0.1.example.org:{port}"):
        assert {status(address, path, host) for path in ("/", "/assets/page.css")} == {403}
    for path in ("/quiz.md", "/figures/../quiz.md", "/preview/page.html", "/assets/"):
        assert status(address, path) == 404
    assert status(address, "/?variant=0") == 400


def test_a_port_that_is_taken_and_a_lost_sheet_are_bad_input(address, folder):
    taken = run(folder, "preview", "quiz.md", "--port", str(urlsplit(address).port))
    assert (taken.status, "cannot be used" in taken.err) == (2, True)
    assert run(folder, "preview", "lost.md").status == 2


def pages(tmp_path, text):
    (tmp_path / "a.md").write_text(text)
    watched = Watched(tmp_path / "a.md", "0")
    return [as_read(watched.page(view).decode()) for view in (KEY, STUDENTS)]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("{value}`TP + FP`", "{value}`TP + `", "a.md:17"),
        ("{value}`TP + FP`", "{value}`TQ`", "`TQ` has no value"),
        ("A spam", "$\\frac{1}{$ A spam", "cannot be set"),
        ("precision := TP / (TP + FP)", "precision := TP / (", "a.md:14"),
        ("(TP + FP)\n```", "(TP + FP)\n", "never closed"),
        ("FP in 5..25", "FP in 5..25\nFP > 99", "None of 10,000 draws"),
        ("= @numbers", "= @numb", "Unknown computed step"),
        ("course: COMP 1234\n---", "course: [\n---\n```given\nq :=\n```", "front matter"),
    ],
)
def test_a_half_typed_sheet_shows_the_rest_and_no_solution_to_students(tmp_path, old, new, message):
    assert old in LONG
    key, students = pages(tmp_path, LONG.replace(old, new))
    assert message in key and "are spam" in key and "Secret 29." in key
    assert "the error" not in key and "refuted" not in key
    assert "are spam" in students and "Secret" not in students and "definition" not in students


def test_no_beginning_of_a_sheet_breaks_the_preview(tmp_path):
    text = (CHECKOUT / "examples" / "final.md").read_text()
    for end in range(5, 3000, 173):
        assert not any("Internal error" in page for page in pages(tmp_path, text[:end]))
