"""A sheet that is read again when it, or a file that it uses, has changed."""

from __future__ import annotations

import threading
import time
import traceback
from pathlib import Path

from watchfiles import watch

from ..errors import Fault, InputError, as_input_errors
from ..formats import web
from ..pipeline import fingerprints
from ..pipeline.jobs import appearance_files, drop_edited
from ..settings import Settings
from ..sheet import Sheet, read_unfinished
from .page import View, page, page_of_faults

_MAX_PICTURES = 500


class Watched:
    """Any thread may ask. One answers at a time."""

    def __init__(self, path: Path, seed: str) -> None:
        self._path, self._seed = path, seed
        self._lock = threading.Lock()
        self._stamps = {path: "unread"}
        self._sheet: Sheet | None = None
        self._faults: list[Fault] = []
        self._pictures: dict[str, bytes] = {}

    def page(self, view: View) -> bytes:
        with self._lock:
            try:
                with as_input_errors():
                    self._refresh()
                    if self._sheet:
                        html, pictures = page(
                            self._sheet, self._faults, self._seed, view, self._edition
                        )
                        latest = [*self._pictures.items(), *pictures.items()][-_MAX_PICTURES:]
                        self._pictures = dict(latest)
                        return html
                faults = self._faults
            except InputError as error:
                faults = [*self._faults, *error.faults]
            except Exception:  # the next save may well mend it
                faults = [
                    Fault(None, f"Internal error. Please report it.\n{traceback.format_exc()}")
                ]
            return page_of_faults(self._path.name, faults, view, self._edition)[0]

    def file(self, name: str) -> bytes | None:
        """One that a page has linked to. None is ever read from the disk by its name."""
        with self._lock:
            if name.startswith("figures/"):
                return self._pictures.get(name.removeprefix("figures/"))
            try:
                return web.assets(self._sheet.settings if self._sheet else Settings()).get(name)
            except InputError:  # which the page tells of
                return web.assets(Settings()).get(name)

    def has_changed(self, edition: str, seconds: float) -> bool:
        """Whether a page of that edition is out of date, or becomes so within that time."""

        def is_stale() -> bool:
            return fingerprints.of_values(_stamped(paths)) != edition

        with self._lock:
            paths = list(self._stamps)
        if is_stale():
            return True
        # Many editors save by replacing the file, so it is the folders that are watched.
        folders = {p if p.is_dir() else p.parent for path in paths for p in (path, path.resolve())}
        end = time.monotonic() + seconds
        # It also looks twice a second, for a shared disk that reports no change.
        for _ in watch(
            *filter(Path.is_dir, folders | {Path(self._path.anchor or ".")}),
            watch_filter=None,
            debounce=100,
            step=20,
            rust_timeout=500,
            yield_on_timeout=True,
            recursive=False,
            ignore_permission_denied=True,
        ):
            if (changed := is_stale()) or time.monotonic() > end:
                return changed
        return False

    @property
    def _edition(self) -> str:
        return fingerprints.of_values(self._stamps)

    def _refresh(self) -> None:
        # Taken before reading, so that a save in the meantime is not missed.
        before = _stamped(list(self._stamps))
        if before == self._stamps:
            return
        self._stamps, self._sheet, self._faults = before, None, []
        try:
            self._sheet, self._faults = read_unfinished(self._path)
        except InputError as error:
            self._faults = [*error.faults]
            return
        used = [self._path, *self._sheet.inputs, *appearance_files(self._sheet.settings)]
        self._stamps = {path: before.get(path) or fingerprints.of_paths([path]) for path in used}
        drop_edited([self._sheet.settings])


def _stamped(paths: list[Path]) -> dict[Path, str]:
    return {path: fingerprints.of_paths([path]) for path in paths}
