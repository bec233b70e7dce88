"""The machinery behind the topics: reading, printing, proving and compiling formulas.

The names below, and the package `tex` for an author's LaTeX, are all that `handouts` and `figures`
may take from it. They are not public. Each is imported on first use.
"""

# ruff: noqa: F401

from functools import partial
from typing import TYPE_CHECKING

from ..exports import exported

if TYPE_CHECKING:
    from ..derivation import conclusion, read_line, worked_steps
    from ..formula.domain import domain_of
    from ..formula.doubts import doubts
    from ..formula.errors import did_you_mean
    from ..formula.given import Given
    from ..formula.instances import with_numbers
    from ..formula.meaning import meaning
    from ..formula.parser import parse, parse_given
    from ..formula.printing import (
        LATEX,
        SPEECH,
        TYPST,
        Break,
        Notation,
        Piece,
        Printer,
        has_partials,
        in_context,
        low_quotients,
        relation_latex,
        to_latex,
        to_speech,
    )
    from ..formula.printing.names import GREEK
    from ..formula.source import to_text
    from ..formula.tree import (
        Binary,
        Call,
        Definition,
        ForAll,
        Membership,
        Name,
        Names,
        Negation,
        Node,
        Number,
        Range,
        Relation,
        Set,
        Tuple,
    )
    from ..proof.search.samples import inhabited_domain
    from ..proof.values import Undefined, exact, fingerprint, holds
    from ..proof.verdict import Audit
    from .arguments import Unit
    from .decimals import (
        SIGNIFICANT_DIGITS,
        decimal_text,
        fixed_text,
        places,
        significant_text,
        small_below,
    )
    from .edits import entrywise, slips
    from .literals import from_python, is_written_out, literal, places_shown, value_of
else:
    __getattr__ = partial(exported, __name__)
