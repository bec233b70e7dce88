"""Ctrl-C and its kin stop a command at once, unless it has begun to move files into place."""

from __future__ import annotations

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

SIGNALS = [s for s in signal.Signals if s.name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")]


@dataclass
class Interrupt:
    number: int = signal.SIGINT
    has_come: bool = False
    must_wait: bool = False

    def receive(self, number: int, _frame: object) -> None:
        self.number, self.has_come = number, True
        if not self.must_wait:
            raise KeyboardInterrupt


_current = Interrupt()


@contextmanager
def handled() -> Iterator[Interrupt]:
    """Each of the signals acts as Ctrl-C does, but for one that is ignored, as under `nohup`."""
    global _current
    _current = Interrupt()
    with ExitStack() as restoring:
        for number in SIGNALS if threading.current_thread() is threading.main_thread() else ():
            if signal.getsignal(number) not in (signal.SIG_IGN, None):
                restoring.callback(signal.signal, number, signal.signal(number, _current.receive))
        yield _current


def postpone() -> None:
    """From now until the command ends, a signal is only noted."""
    _current.must_wait = True


def leave_to_parent() -> None:
    """For a worker, which may have inherited our handlers."""
    for number in SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.SIG_IGN if number == signal.SIGINT else signal.SIG_DFL)
