"""The lecture's mathematics, one topic a module. A new module needs no listing here.

`LIBRARY` holds every derivation of these modules under its variable's name, which is how a sheet
asks for it. A derivation is proved when its status is first read.
"""

from collections.abc import Mapping
from importlib import import_module
from pkgutil import iter_modules
from types import MappingProxyType

from ..engine.derivation import Derivation

__all__ = ["LIBRARY"]

TOPICS = tuple(import_module(f".{module.name}", __name__) for module in iter_modules(__path__))

LIBRARY: Mapping[str, Derivation] = MappingProxyType(
    {
        name: value
        for topic in TOPICS
        for name, value in vars(topic).items()
        if isinstance(value, Derivation)
    }
)
