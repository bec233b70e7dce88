"""What each command does. Each imports what it needs, so that `--help` is quick."""

from __future__ import annotations

import json
from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace

from .errors import refusal
from .formats import ALWAYS_WRITTEN, DEFAULT_FORMATS, FORMATS
from .invocation import command
from .pipeline.request import Request, Source, find_sources

Say = Callable[[str], None]


def run(flags: Namespace, say: Say) -> bool:
    """False if `check` has listed a step that does not pass."""
    match flags.command:
        case "check":
            return _check(flags, say)
        case "build":
            _build(replace(_sheets_request(flags, say), prune=flags.prune), say)
        case "new":
            _new(flags)
        case "list":
            _list()
        case "evaluate":
            _evaluate(flags, say)
    return True


def _build(request: Request, say: Say) -> None:
    from .pipeline.building import build

    print(build(request, say))


def _check(flags: Namespace, say: Say) -> bool:
    from .pipeline.rebuilding import rehearse

    request = _sheets_request(flags, say)
    sheets, tally = rehearse(request, quietly=flags.json)
    if flags.json:
        keys = ["file", "line", "claim", "status", "counterexample"]
        keys += ["audit"] if request.audit else []
        listed = [
            {key: getattr(step, key) for key in keys}
            | ({"paper": paper} if request.is_exam else {})
            for sheet in sheets
            for step, paper in sheet.steps()
        ]
        print(json.dumps(listed, indent=2, default=str))
        for warning in tally.warnings:
            say(str(warning))
    else:
        print(tally)
    return tally.passes(request.strict)


def _new(flags: Namespace) -> None:
    from .sheet import STARTER

    path = flags.sheet
    if path.exists() or path.is_symlink():
        raise refusal(path, "This exists already, and is left as it is. Choose another name.")
    if path.suffix.lower() != ".md":
        raise refusal(path, f"A sheet is Markdown. Name it {path.stem}.md.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("x", encoding="utf-8") as file:
        file.write(STARTER)
    print(f"Wrote {path}. Build it with: {command(path)}")


def _list() -> None:
    from derivations.topics import LIBRARY

    from .sheet import lecture_problems

    print("Problems, for `## {from=NAME}`:")
    for name, (_, home) in lecture_problems().items():
        print(f"  {name:<44} {home.title}")
    print("\nDerivations, for `derive from=NAME`:")
    for name, derivation in LIBRARY.items():
        print(f"  {name:<44} {derivation.title}")


def _evaluate(flags: Namespace, say: Say) -> None:
    from .evaluation import evaluate

    evaluation = evaluate(flags.file, flags.label, flags.score, flags.positive, flags.threshold)
    if flags.json:
        print(evaluation.json())
        return
    print(evaluation.report(), end="\n\n", flush=True)
    path = flags.file.with_name(f"{flags.file.stem}-evaluation.md")
    _build(_request((Source(path, path.parent, evaluation.sheet_text()),), flags), say)


def _request(sources: tuple[Source, ...], flags: Namespace) -> Request:
    wanted = {*ALWAYS_WRITTEN, *(flags.format or DEFAULT_FORMATS)}
    formats = tuple(name for name in FORMATS if name in wanted)
    return Request(sources, flags.out, flags.engine, formats)


def _sheets_request(flags: Namespace, say: Say) -> Request:
    request = _request(find_sources(flags.sheets), flags)
    if flags.variants or flags.students:
        from .pipeline.recipients import class_papers, numbered_papers

        papers = (
            class_papers(flags.students, say) if flags.students else numbered_papers(flags.variants)
        )
        request = replace(request, papers=papers, class_list=flags.students)
    return replace(request, seed=flags.seed, strict=flags.strict, audit=flags.audit)
