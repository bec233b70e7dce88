"""The rows that run the command."""

import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from itertools import count
from pathlib import Path
from urllib.request import urlopen

from measuring import CHECKOUT, Comparison, in_turn, python, python_with_memory, run, seconds

BUILD = CHECKOUT / "build.py"
EXAM = CHECKOUT / "benchmarks" / "exam.md"
FINAL = CHECKOUT / "examples" / "final.md"
IMPORT = "import sympy, matplotlib.pyplot"
VARIANTS = 300
PDFLATEX_SAMPLE = 10  # papers, and as many keys

_scratch = tempfile.TemporaryDirectory()
_yardstick = partial(python, "-c", IMPORT)


def lecture():
    def cold():
        return python(BUILD, "--engine", "typst", cwd=_new_folder())

    ours, theirs = in_turn(cold, _yardstick, repeats=3)
    yield Comparison("the lecture, cold, by Typst", ours, f"`{IMPORT}`", theirs, 8)


def idle():
    rebuild = partial(python, BUILD, "--engine", "typst", cwd=_new_folder())
    rebuild()
    ours, helping, theirs = in_turn(rebuild, partial(python, BUILD, "--help"), _yardstick)
    yield Comparison("the lecture, nothing changed", ours, "the same import", theirs, 0.5)
    yield Comparison("`--help`", helping, "the same import", theirs, 0.5)


def edit():
    """Copies of the lecture's sheets are built, then each in turn has a step's reason changed."""
    folder = _new_folder()
    edited = _lecture_sheets(folder)
    rebuild = partial(python, BUILD, *sorted(folder.glob("*.md")), "--engine", "typst", cwd=folder)
    rebuild()
    edits = count()

    def edit_and_rebuild(sheet):
        _edit(sheet, next(edits))
        return rebuild()

    *ours, theirs = in_turn(*(partial(edit_and_rebuild, s) for s in edited), _yardstick, repeats=3)
    for which, taken in (("median", statistics.median(ours)), ("slowest", max(ours))):
        yield Comparison(f"one step edited, {which} sheet", taken, "the same import", theirs, 2)


def audit():
    check = partial(python, BUILD, "check", "--strict")
    ours, theirs = in_turn(partial(check, "--audit"), check, repeats=1)
    yield Comparison("`check --strict --audit` on the lecture", ours, "no `--audit`", theirs, 10)


def preview():
    """From a save until the page is told of it, and has been fetched with its figures."""
    folder, edits, times = _new_folder(), count(), []

    def fetched(address):
        with urlopen(address) as response:
            return response.read()

    def edition(page):
        return re.search(rb'data-edition="(\w+)"', page)[1].decode()

    def shown(address):
        page = fetched(address)
        for figure in re.findall(rb'<img src="(.*?)"', page):
            fetched(address + figure.decode())
        return page

    def save_and_wait(sheet, address):
        with ThreadPoolExecutor() as browser:
            told = browser.submit(fetched, f"{address}changed?since={edition(shown(address))}")
            time.sleep(0.2)  # until it waits
            return seconds(lambda: (_edit(sheet, next(edits)), told.result(), shown(address)))

    for sheet in _lecture_sheets(folder):
        command = [sys.executable, BUILD, "preview", sheet, "--port", "0"]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        ) as server:
            address = server.stdout.readline().split()[-1]
            times.append(in_turn(partial(save_and_wait, sheet, address), _yardstick, repeats=3))
            server.terminate()
    ours, theirs = map(statistics.median, zip(*times, strict=True))
    yield Comparison(
        "`preview`, from save to page, median sheet", ours, "the same import", theirs, 0.4
    )


def variants(exam=EXAM, name="variants"):
    folder, ours, megabytes = _exam(VARIANTS, exam)
    work = f"{VARIANTS} {name} with keys, by Typst"
    yield Comparison(f"{work}: memory", megabytes, "the limit", 1000, 1, unit="MB")
    if not shutil.which("pdflatex"):
        print("pdflatex is not installed, so the variants have no yardstick.", file=sys.stderr)
        return
    sample = [
        source
        for kind in ("papers", "solutions")
        for source in sorted(folder.glob(f"out/{kind}/*.tex"))[:PDFLATEX_SAMPLE]
    ]
    passes = [
        seconds(partial(run, "pdflatex", "-interaction=nonstopmode", tex.name, cwd=tex.parent))
        for tex in sample
    ]
    beside = f"{2 * VARIANTS} `pdflatex` passes, estimated from {len(sample)}"
    yield Comparison(work, ours, beside, statistics.mean(passes) * 2 * VARIANTS, 1 / 5)


def scaling():
    many, few = _exam(10 * VARIANTS, EXAM)[1], _exam(VARIANTS, EXAM)[1]
    yield Comparison(f"{10 * VARIANTS:,} variants", many, f"{VARIANTS} variants", few, 11)


@cache
def _exam(papers, exam):
    folder = _new_folder()
    flags = ("--variants", str(papers), "--engine", "typst")
    return folder, *python_with_memory(BUILD, exam, *flags, cwd=folder)


def _lecture_sheets(folder):
    """Copies them all, and gives those that have a step."""
    sheets = [Path(shutil.copy(p, folder)) for p in sorted(CHECKOUT.glob("handouts/lecture/*.md"))]
    return [s for s in sheets if _first_step(s.read_text(encoding="utf-8").split("\n"))]


def _edit(sheet, number):
    lines = sheet.read_text(encoding="utf-8").split("\n")
    step = _first_step(lines)
    lines[step] = f"{lines[step].partition('#')[0]}# edit {number}"
    sheet.write_text("\n".join(lines), encoding="utf-8")


def _first_step(lines):
    return next((k for k, line in enumerate(lines) if line.startswith("= ")), None)


def _new_folder():
    return Path(tempfile.mkdtemp(dir=_scratch.name))


def proofreading():
    """A book whose chapters are copies of the lecture's keys, and one a quarter as long."""
    folder, runs = _new_folder(), []
    python(BUILD, "--engine", "none", "--format", "latex", cwd=folder)
    for copies in (4, 16):
        for copy in range(copies):
            shutil.copytree(folder / "out/solutions", folder / f"book{copies}/{copy}")
        runs.append(python_with_memory(BUILD, "proofread", f"book{copies}", cwd=folder))
    summary = run(sys.executable, BUILD, "proofread", "out/solutions", cwd=folder)
    displays = 16 * int(re.search(r"(\d+) displays", summary)[1])
    (_, less), (taken, more) = runs
    yield Comparison(
        f"`proofread`, {displays:,} displays", taken, "100 a second", displays / 100, 1
    )
    yield Comparison("its memory", more, "a quarter of them", less, 1.2, "MB")
