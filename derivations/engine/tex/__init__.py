"""An author's LaTeX mathematics: `Macros` makes it standard, and `parse` reads it as a tree.

`to_typst`, `to_mathml` and `to_speech` write from that tree. A formula may have `MAX_LENGTH`
characters and `MAX_NESTING` levels. Beyond either, as for any other fault, it is a `FormulaError`.
"""

# ruff: noqa: F401

from functools import partial
from typing import TYPE_CHECKING

from ..exports import exported

if TYPE_CHECKING:
    from .commands import COMMANDS, ENVIRONMENTS, SYMBOLS, command_names
    from .macros import (
        CLOSING,
        OPENING,
        Definition,
        Macro,
        Macros,
        definition_at,
        definitions,
        uncommented,
    )
    from .mathml import to_mathml
    from .parser import MAX_LENGTH, MAX_NESTING, Command, Row, Scripted, Symbol, parse
    from .speech import to_speech
    from .strings import quoted, tokens, word
    from .typst import to_typst
else:
    __getattr__ = partial(exported, __name__)
