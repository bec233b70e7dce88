"""Fixtures that keep the tests apart from the machine: its speed, and the programs it has."""

import gc
import os
import shutil

import pytest

from derivations.engine.prover import checker, survey
from derivations.engine.prover.analysis import integrals

gc.set_threshold(20_000)  # as the command does


@pytest.fixture(autouse=True)
def _without_the_clock(monkeypatch):
    """Counted work alone ends a check, so that a busy machine changes no verdict."""
    monkeypatch.setattr(checker, "SECONDS", 1000.0)
    monkeypatch.setattr(survey, "SECONDS", 1000.0)
    monkeypatch.setattr(integrals, "MAX_SECONDS", 30.0)


def _program(*names, advice):
    """A user's machine may lack it, but CI must have it."""
    for name in names:
        if path := shutil.which(name):
            return path
    stop = pytest.fail if os.environ.get("CI") else pytest.skip
    return stop(f"{names[0]} is not on the PATH. {advice}")


@pytest.fixture(scope="session")
def tex():
    """The path of pdflatex."""
    return _program(
        "pdflatex",
        advice="Install texlive-latex-recommended, texlive-fonts-recommended and lmodern.",
    )


@pytest.fixture(scope="session")
def chromium():
    """The path of Chromium."""
    return _program("chromium", "chromium-browser", "google-chrome", advice="Install chromium.")


@pytest.fixture(scope="module")
def browser(chromium):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    from tests.handouts.formats.web.firefox import launched

    program = _program("firefox-esr", advice="Install firefox-esr.")
    with launched(program, tmp_path_factory.mktemp("firefox")) as running:
        yield running


@pytest.fixture
def engine(request):
    """The name of an engine, given as an indirect parameter, once it is known to be there."""
    if request.param == "latex":
        request.getfixturevalue("tex")
    return request.param
