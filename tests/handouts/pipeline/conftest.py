from pathlib import Path

import pytest

from handouts import cli
from handouts.pipeline import workers
from tests.handouts.pipeline.commands import QUIZ, Result


@pytest.fixture
def handouts(tmp_path, monkeypatch, capsys):
    """Runs the command in this process, in an empty folder but for quiz.md."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(workers, "cores", lambda: 1)
    Path("quiz.md").write_text(QUIZ, encoding="utf-8")

    def run(*words):
        status = cli.main([str(word) for word in words])
        return Result(status, *capsys.readouterr())

    return run


@pytest.fixture
def build(handouts):
    """Builds LaTeX alone, which is quick, and expects success."""

    def run(*words):
        result = handouts("--format", "latex", *words)
        assert result.status == 0, result.err
        return result

    return run
