"""A fault of the program never looks like a verdict, or like bad input."""

import decimal
import os
from pathlib import Path

import pytest

from handouts.pipeline import jobs
from tests.handouts.pipeline.commands import CHECKOUT, names, run

IN_A_WORKER = """\
import os, sys
sys.path.insert(0, {checkout!r})
from handouts.cli import main
from handouts.pipeline import jobs, workers

def draft(*arguments, **options):
    class Unpicklable(Exception): ...
    {fault}

jobs.draft, workers.cores = draft, lambda: 2
if __name__ == "__main__":
    sys.exit(main())
"""


class Panic(BaseException):
    pass


def assert_is_our_fault(result, sign):
    assert result.status == 70
    assert "fault of the program" in result.err
    assert "Traceback" in result.err
    assert sign in result.err
    assert result.out == ""


@pytest.mark.parametrize("words", ["quiz.md", "check quiz.md --json"])
@pytest.mark.parametrize("job", ["draft", "document"])
@pytest.mark.parametrize(
    "kind", [decimal.Overflow, ValueError, TimeoutError, StopIteration, SystemExit, Panic]
)
def test_in_the_main_process(handouts, monkeypatch, words, job, kind):
    def fail(*arguments, **options):
        raise kind(1)

    monkeypatch.setattr(jobs, job, fail)
    assert_is_our_fault(handouts(*words.split(), "--format", "latex"), kind.__name__)
    assert not Path("out/students").exists()


@pytest.mark.parametrize(
    ("fault", "sign"),
    [("raise Unpicklable('the ' + 'cause')", "the cause"), ("os._exit(1)", "worker process died")],
)
def test_in_a_worker(handouts, tmp_path, fault, sign):
    Path("faulty.py").write_text(IN_A_WORKER.format(checkout=str(CHECKOUT), fault=fault))
    assert_is_our_fault(run(tmp_path, "quiz.md", "--variants", "2", script="faulty.py"), sign)
    assert names(".") == ["faulty.py", "quiz.md"]


def test_in_a_broken_installation(handouts, tmp_path):
    Path("markdown_it.py").write_text("raise ImportError('broken')")
    result = run(tmp_path, "check", "quiz.md", env=os.environ | {"PYTHONPATH": str(tmp_path)})
    assert_is_our_fault(result, "ImportError: broken")
