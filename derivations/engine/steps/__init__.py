"""Worked solutions: a derivative taken one named rule at a time, then put in the textbook's form.

A `Rule` differentiates and a `Move` simplifies. A subclass of either, in any module of this
package, is used with no listing. Neither is trusted: the caller checks each line.
"""

from importlib import import_module
from pkgutil import iter_modules

from .refusals import refusal  # noqa: F401
from .solution import worked_lines  # noqa: F401

for _module in iter_modules(__path__):
    import_module(f".{_module.name}", __name__)
