"""One matplotlib figure per function. Each takes `ax=` and returns it.

Without `ax`, a function draws on a new pyplot figure of its printed size. With `answers=False`,
it leaves out what a question would ask, in its alt text too. Importing loads no matplotlib.
"""

import importlib as _importlib
import pkgutil as _pkgutil
import typing as _typing

from . import catalogue as _catalogue
from .catalogue import alt_text, render

# Each `@figure` in any module of this package is exported under its name.
for _module in _pkgutil.iter_modules(__path__):
    _importlib.import_module(f".{_module.name}", __name__)
globals().update({name: entry.function for name, entry in _catalogue.ENTRIES.items()})

__all__ = ["alt_text", "render"]
__all__ += sorted(_catalogue.ENTRIES)

if _typing.TYPE_CHECKING:

    def __getattr__(name: str) -> _catalogue.Draw: ...
