"""However a build is stopped, a paper and its key are from one build, and the message is true."""

import errno
import os
import shutil
import signal
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest

from handouts.pipeline.output import CACHE
from tests.handouts.pipeline.commands import BUILD, contents, visible

posix = pytest.mark.skipif(os.name != "posix", reason="sends signals")

NEW = ("quiz.md", "--format", "latex", "--variants", 2, "--seed", "new")
MOVES = 15  # 8 files go; 6 arrive, and then the manifest


@pytest.fixture
def at_move(build, monkeypatch):
    """Given `old` and `new`, makes `out` a copy of `old` in which `event(n)` precedes move n."""
    build("quiz.md", "--variants", 3, "--out", "old")
    build(*NEW, "--out", "new")
    move = Path.replace

    def arrange(event):
        shutil.rmtree("out", ignore_errors=True)
        shutil.copytree("old", "out")
        moves = count()

        def watched(source, target):
            if CACHE not in source.parts:
                event(next(moves))
            return move(source, target)

        monkeypatch.setattr(Path, "replace", watched)

    return arrange


def failing(moves, error):
    def event(n):
        if n in moves:
            raise error

    return event


def assert_of_one_build(folder):
    files = visible(folder)
    assert files.items() <= visible("old").items() or files.items() <= visible("new").items()
    assert all(name.replace("papers", "solutions") in files for name in files)


def test_a_kill_at_any_move_mixes_nothing_and_any_next_build_undoes_it(at_move, build):
    at_move(lambda n: n < MOVES and shutil.copytree("out", f"killed-{n}"))
    build(*NEW)
    assert contents("out") == contents("new")
    Path("other.md").write_text("## Why\n\nSay why.\n")
    for n in range(MOVES):
        assert_of_one_build(f"killed-{n}")
        shutil.rmtree(f"killed-{n}/{CACHE}")
        assert "was cut short" in build("other.md", "--out", f"killed-{n}").err
        files = visible(f"killed-{n}")
        assert {name: files[name] for name in files if "other" not in name} == visible("old")


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [
        (PermissionError(errno.EACCES, "In use"), 2, "open elsewhere. Nothing was written."),
        (KeyboardInterrupt(), 130, "Interrupted. Nothing was written."),
    ],
)
def test_a_move_that_fails_leaves_the_earlier_build(at_move, handouts, error, status, message):
    for n in range(MOVES):
        at_move(failing([n], error))
        result = handouts(*NEW)
        assert (result.status, contents("out")) == (status, contents("old"))
        assert message in result.err
        assert ".handouts-swap" not in result.err
    at_move(failing([MOVES], error))
    assert handouts(*NEW).status == 0


def test_a_swap_that_cannot_be_undone_says_so_and_mixes_nothing(at_move, handouts, build):
    at_move(failing(range(9, 11), OSError(errno.EIO, "Input/output error")))
    result = handouts(*NEW)
    assert result.status == 2
    assert "Some files are missing" in result.err
    assert "Nothing was written" not in result.err
    assert_of_one_build("out")
    assert "edited" not in build(*NEW).err
    assert contents("out") == contents("new")


def test_a_full_disk_is_found_before_any_file_moves(at_move, handouts, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    at_move(pytest.fail)
    monkeypatch.setattr(os, "fsync", full)
    result = handouts(*NEW)
    assert (result.status, contents("out")) == (2, contents("old"))
    assert "No space left on device" in result.err


def test_a_folder_on_another_disk_is_filled_by_copying(at_move, build):
    # Each move but the manifest's fails, and is followed by the move of a copy.
    at_move(failing(range(0, 2 * MOVES - 2, 2), OSError(errno.EXDEV, "Cross-device link")))
    build(*NEW)
    assert contents("out") == contents("new")


@posix
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_among_the_moves_lets_them_finish(at_move, handouts, number):
    before = signal.signal(number, signal.default_int_handler)
    try:
        at_move(lambda n: n >= 3 and signal.raise_signal(number))
        result = handouts(*NEW)
    finally:
        assert signal.signal(number, before) == signal.default_int_handler
    assert (result.status, contents("out")) == (128 + number, contents("new"))
    assert "Every file is in place" in result.err
    assert "To get them back" in result.err


@posix
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_before_them_stops_every_worker_quietly(build, number):
    build("quiz.md")
    before = contents("out")
    command = [sys.executable, BUILD, "quiz.md", "--variants", "60", "--engine", "typst"]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as process:
        assert "Writing...\n" in iter(process.stderr.readline, "")
        os.killpg(process.pid, number)
        assert process.stderr.read() == "Interrupted. Nothing was written.\n"
    assert process.returncode == 128 + number
    assert contents("out") == before
