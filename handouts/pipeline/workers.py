"""Runs jobs on every core."""

from __future__ import annotations

import gc
import multiprocessing
import os
import sys
import threading
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import TypeVar

from ..errors import InputError
from . import interrupts

Name = TypeVar("Name")
Result = TypeVar("Result")

_MAX_WORKERS = 61  # Windows allows no more
_LARGEST_BATCH = 4  # small, since Ctrl-C waits for the batches that have begun
_MAX_FAILURES = 12  # one fault of a sheet fails every paper, so there is no use in going on


class Workers(ExitStack):
    """A pool that starts when there is more than one job. Jobs and results must pickle."""

    def __init__(self, parallel: bool, progress: bool) -> None:
        super().__init__()
        self.parallel = parallel  # False keeps all work in this process
        self.progress = progress
        self._pool: ProcessPoolExecutor | None = None

    def run(
        self,
        label: str,
        groups: Mapping[Name, Sequence[Callable[[], Result]]],
        receive: Callable[[Name, Result], None],
        meanwhile: Callable[[], None] | None = None,
    ) -> None:
        """Hands on each result in turn, with its group's name. Raises all faults at the end.

        `meanwhile` is for the first worker that is left with nothing to do.
        """
        jobs = [job for group in groups.values() for job in group]
        names = (name for name, group in groups.items() for _ in group)
        failures: list[InputError] = []
        with progress(label if self.progress else None, len(jobs)) as advance:
            results = self.results(jobs)
            if meanwhile and self._pool:
                self._pool.submit(meanwhile)
            for name, result in zip(names, results, strict=True):
                if isinstance(result, InputError):
                    failures.append(result)
                else:
                    receive(name, result)
                if len(failures) == _MAX_FAILURES:
                    break
                advance()
        if failures:
            raise InputError(*dict.fromkeys(fault for error in failures for fault in error.faults))

    def dismiss(self) -> None:
        """Ends the workers. Later jobs get new ones."""
        if self._pool:
            self._pool.shutdown()
            self._pool = None

    def results(self, jobs: Sequence[Callable[[], Result]]) -> Iterator[Result | InputError]:
        count = cores()
        if len(jobs) < 2 or count < 2 or not self.parallel:
            return (_attempt(job) for job in jobs)  # `map` would end quietly on a StopIteration
        if self._pool is None:
            # A fork would wait for threads that it does not have: Typst's, or the caller's own.
            has_threads = "typst" in sys.modules or threading.active_count() > 1
            context = multiprocessing.get_context("spawn" if has_threads else None)
            self._pool = ProcessPoolExecutor(count, context, _follow_parent, gc.get_threshold())
            self.callback(self._pool.shutdown, cancel_futures=True)
        batch = max(1, min(_LARGEST_BATCH, len(jobs) // (count * 16)))
        return self._pool.map(_attempt_apart, jobs, chunksize=batch)


def cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, _MAX_WORKERS)


def _attempt(job: Callable[[], Result]) -> Result | InputError:
    try:
        return job()
    except InputError as error:
        return error


def _attempt_apart(job: Callable[[], Result]) -> Result | InputError:
    """Not every exception can be pickled, so an unexpected one reaches the parent as text."""
    try:
        return _attempt(job)
    except OSError:
        raise
    except BaseException:
        raise RuntimeError(f"In a worker process:\n{traceback.format_exc()}") from None


def _follow_parent(*thresholds: int) -> None:
    """Collects garbage as the parent does, leaves Ctrl-C to it, and ends if it is killed."""
    gc.set_threshold(*thresholds)
    interrupts.leave_to_parent()

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def progress(label: str | None, total: int) -> Iterator[Callable[[], object]]:
    """A bar on a terminal, a line in a log."""
    if not (label and total and sys.stderr.isatty()):
        if label and total:
            print(f"{label}...", file=sys.stderr, flush=True)
        yield lambda: None
        return
    from tqdm import tqdm

    class Bar(tqdm):
        monitor_interval = 0  # no thread, since the pool may fork

    # Given no size, tqdm draws nothing on a terminal that reports none, as a container's may.
    size = {"ncols": 60, "nrows": 20}
    look = "{desc} {bar:20} {n:,}/{total:,}, {remaining} left"
    with Bar(desc=label, total=total, leave=False, miniters=1, bar_format=look, **size) as bar:
        yield bar.update
