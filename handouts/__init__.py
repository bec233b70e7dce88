"""Sheets written in Markdown become worksheets, solutions, pages, slides and quizzes.

>>> import handouts
>>> sheet = "## Square\\n\\n```derive show\\n(x + 1)^2\\n= x^2 + 2*x + 1\\n```"
>>> handouts.check({"square.md": sheet}, format="latex")
1 of 1 step proved.
"""

import typing as _typing

from .lecture import LECTURE as LECTURE

__all__ = ["Finding", "InputError", "Result", "build", "check", "proofread"]

if _typing.TYPE_CHECKING:
    from .errors import InputError
    from .library import Finding, Result, build, check, proofread
else:  # Imported on first use, so that the command can report a broken installation.

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'handouts' has no attribute '{name}'")
        from . import errors, library

        return getattr(errors if name == "InputError" else library, name)

    def __dir__() -> list[str]:
        return [*__all__]
