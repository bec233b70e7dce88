"""A build is skipped only when nothing that it depends on has changed."""

import shutil
from pathlib import Path

import pytest
from PIL import Image

from handouts.formats import FORMATS
from handouts.pipeline.request import Source
from tests.handouts.pipeline.commands import (
    CHECKOUT,
    FALSE_STEP,
    QUIZ,
    TRUE_STEP,
    contents,
    edit,
    run,
)

UP_TO_DATE = "up to date"
WITH_INPUTS = """
## Data

![A picture](picture.png)

```data
file: scores.csv
```

The area is {value}`AUC`.
"""


def write(path, text):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(text)


CHANGES = {
    "sheet": lambda: edit("quiz.md", "A spam filter", "B spam filter"),
    "image": lambda: Image.new("RGB", (4, 4), "blue").save("picture.png"),
    "data": lambda: edit("scores.csv", "0.9", "0.1"),
    "new settings": lambda: write("handouts.toml", "term = 'Autumn'"),
    "new template": lambda: write("mine/latex/unused.tex", "text"),
    "font": lambda: write("fonts/readme.txt", "changed"),
    "deleted output": lambda: Path("out/students/quiz.tex").unlink(),
}


@pytest.mark.parametrize("change", CHANGES)
def test_after_a_change_the_output_is_that_of_a_first_build(build, change):
    write(
        "quiz.md", QUIZ.replace("course:", "templates: mine\nfonts: fonts\ncourse:") + WITH_INPUTS
    )
    write("scores.csv", "label,score\n1,0.9\n0,0.2\n1,0.6\n0,0.7\n")
    write("fonts/readme.txt", "fonts")
    Path("mine").mkdir()
    Image.new("RGB", (4, 4), "red").save("picture.png")
    build("quiz.md")
    assert UP_TO_DATE in build("quiz.md").out
    CHANGES[change]()
    assert UP_TO_DATE not in build("quiz.md").out
    build("quiz.md", "--out", "first")
    assert contents("out") == contents("first")


@pytest.mark.parametrize("flags", ["--seed 1", "--variants 1", "--engine none", "--format moodle"])
def test_other_flags_build_again(build, flags):
    build("quiz.md")
    assert UP_TO_DATE not in build("quiz.md", *flags.split()).out


def test_only_the_sheet_that_changed_is_built(build):
    shutil.copy("quiz.md", "other.md")
    build("quiz.md", "other.md")
    edit("other.md", "A spam filter", "B spam filter")
    result = build("quiz.md", "other.md")
    assert "6 of 6 steps proved" in result.out
    assert "(1 up to date)" in result.out


def test_a_sheet_saved_during_the_build_is_not_taken_as_proved(handouts, build, monkeypatch):
    read = Source.read

    def read_then_save(source):
        sheet = read(source)
        edit("quiz.md", TRUE_STEP, FALSE_STEP)
        return sheet

    with monkeypatch.context() as patch:
        patch.setattr(Source, "read", read_then_save)
        build("quiz.md")
    assert handouts("quiz.md", "--format", "latex").status == 1


def test_our_own_code_and_the_libraries_versions_count(handouts, tmp_path):
    for folder in ("derivations", "figures", "handouts", "templates"):
        shutil.copytree(CHECKOUT / folder, tmp_path / folder)
    script = shutil.copy(CHECKOUT / "build.py", tmp_path)

    def is_up_to_date():
        result = run(tmp_path, "quiz.md", "--format", "latex", script=script)
        assert result.status == 0, result.err
        return UP_TO_DATE in result.out

    assert [is_up_to_date(), is_up_to_date()] == [False, True]
    with open("derivations/engine/prover/checker.py", "a") as file:
        file.write("# changed\n")
    assert not is_up_to_date()
    Path("library-2.0.dist-info").mkdir()
    assert not is_up_to_date()


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[: len(content) // 2],
        lambda content: b"\xff" * len(content),
        lambda content: content.replace(b"1", b"2"),
    ],
)
def test_a_damaged_cache_is_rebuilt(build, damage):
    write("quiz.md", QUIZ + "\n```figure sigmoid\n```\n")
    build("quiz.md")
    before = contents("out")
    hidden = [name for name in before if name.startswith(".")]
    assert any(name.endswith(".pdf") for name in hidden)
    for name in hidden:
        Path("out", name).write_bytes(damage(before[name]))
    assert UP_TO_DATE not in build("quiz.md").out
    assert contents("out") == before


SPAWNING = """\
import multiprocessing, sys
sys.path.insert(0, {checkout!r})
from handouts.cli import main
from handouts.pipeline import workers

if __name__ == "__main__":
    multiprocessing.set_start_method("spawn")
    workers.cores = lambda: 2
    sys.exit(main())
"""


@pytest.mark.parametrize("engine", ["typst", "latex"])
def test_two_builds_give_identical_bytes_however_workers_start(tmp_path, request, engine):
    if engine == "latex":
        request.getfixturevalue("tex")
    write(tmp_path / "spawning.py", SPAWNING.format(checkout=str(CHECKOUT)))
    formats = ",".join(FORMATS) if engine == "typst" else "pdf"
    for folder, script in (("a", CHECKOUT / "build.py"), ("b", tmp_path / "spawning.py")):
        write(tmp_path / folder / "quiz.md", QUIZ + "\n```figure confusion_matrix\n```\n")
        flags = ("--variants", "2", "--engine", engine, "--format", formats)
        result = run(tmp_path / folder, "quiz.md", *flags, script=script)
        assert result.status == 0, result.err
    assert contents(tmp_path / "a") == contents(tmp_path / "b")
