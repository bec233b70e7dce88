"""Commands for the user to copy and run."""

from __future__ import annotations

import os
import shlex
import subprocess
import sys


def command(*words: object) -> str:
    """Our command as the user typed it, then the words, quoted for the shell."""
    program = ["python", sys.argv[0]] if sys.argv[0].endswith("build.py") else ["handouts"]
    quoted = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return quoted([*program, *map(str, words)])
