"""The `handouts` command. Each command imports what it needs, so that `--help` is quick."""

from __future__ import annotations

import io
import json
import sys
from argparse import Namespace
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor
from dataclasses import replace
from functools import partial

from . import arguments
from .errors import InputError, refusal
from .formats import ALWAYS_WRITTEN, DEFAULT_FORMATS, FORMATS
from .pipeline.request import DEFAULT_SEED, Request, Source, find_sources, read_all
from .pipeline.tally import NotProved, Tally

SUCCESS, NOT_PROVED, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130


def main(words: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # σ must not stop a Windows console
    flags = arguments.parse(sys.argv[1:] if words is None else words)
    commands = {"build": _build, "check": _check, "new": _new, "list": _list, "evaluate": _evaluate}
    try:
        return commands[flags.command](flags)
    except NotProved as error:
        reason = "A step is refuted" if error.tally.counts["refuted"] else "--strict needs proofs"
        _tell(f"{error.tally}\n{reason}, so nothing was written.")
        return NOT_PROVED
    except InputError as error:
        _tell(str(error))
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        sys.stdout = io.StringIO()
    except OSError as error:
        place = f"{error.filename2 or error.filename}: " if error.filename else ""
        _tell(f"{place}{error.strerror}. Check that it can be written and is not open elsewhere.")
    except BrokenExecutor:
        _tell("A worker process was killed, perhaps for lack of memory. Nothing was written.")
    except KeyboardInterrupt:
        _tell("Interrupted. No file is half written.")
        return INTERRUPTED
    return BAD_INPUT


def _build(flags: Namespace) -> int:
    request = _request(find_sources(flags.sheets), flags)
    if flags.variants or flags.students:
        from .pipeline.recipients import class_papers, numbered_papers

        papers = (
            class_papers(flags.students, _tell)
            if flags.students
            else numbered_papers(flags.variants)
        )
        request = replace(request, papers=papers)
    return _run(replace(request, seed=flags.seed, strict=flags.strict))


def _check(flags: Namespace) -> int:
    from .pipeline.workers import Workers
    from .sheet import realise

    sheets = read_all(find_sources(flags.sheets))
    with Workers() as workers:
        jobs = [partial(realise, sheet, DEFAULT_SEED) for sheet in sheets]
        [results] = workers.run(None if flags.json else "Proving", [jobs])
    steps = [step for result in results for step in result.checks]
    tally = Tally.of(steps, (warning for result in results for warning in result.warnings))
    if flags.json:
        keys = ("file", "line", "claim", "status", "counterexample")
        listed = [{key: getattr(step, key) for key in keys} for step in steps]
        print(json.dumps(listed, indent=2, default=str))
        for warning in tally.warnings:
            _tell(str(warning))
    else:
        print(tally)
    return SUCCESS if tally.passes(flags.strict) else NOT_PROVED


def _new(flags: Namespace) -> int:
    from .sheet import STARTER

    path = flags.sheet
    if path.exists() or path.is_symlink():
        raise refusal(path, "This exists already, and is left as it is. Choose another name.")
    if path.suffix.lower() != ".md":
        raise refusal(path, f"A sheet is Markdown. Name it {path.stem}.md.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("x", encoding="utf-8") as file:
        file.write(STARTER)
    quoted = f'"{path}"' if " " in str(path) else path
    print(f"Wrote {path}. Build it with: {arguments.program()} {quoted}")
    return SUCCESS


def _list(flags: Namespace) -> int:
    from derivations.topics import LIBRARY

    from .sheet import lecture_problems

    print("Problems, for `## {from=NAME}`:")
    for name, (_, home) in lecture_problems().items():
        print(f"  {name:<44} {home.title}")
    print("\nDerivations, for `derive from=NAME`:")
    for name, derivation in LIBRARY.items():
        print(f"  {name:<44} {derivation.title}")
    return SUCCESS


def _evaluate(flags: Namespace) -> int:
    from .evaluation import evaluate

    evaluation = evaluate(flags.file, flags.label, flags.score, flags.positive, flags.threshold)
    if flags.json:
        print(evaluation.json())
        return SUCCESS
    print(evaluation.report(), end="\n\n", flush=True)
    path = flags.file.with_name(f"{flags.file.stem}-evaluation.md")
    return _run(_request((Source(path, path.parent, evaluation.sheet_text()),), flags))


def _request(sources: tuple[Source, ...], flags: Namespace) -> Request:
    wanted = {*ALWAYS_WRITTEN, *(flags.format or DEFAULT_FORMATS)}
    formats = tuple(name for name in FORMATS if name in wanted)
    return Request(sources, flags.out, flags.engine, formats)


def _run(request: Request) -> int:
    from .pipeline.building import build

    print(build(request, _tell))
    return SUCCESS


def _tell(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
