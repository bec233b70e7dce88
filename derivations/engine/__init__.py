"""The machinery behind the topics: reading, printing, proving and compiling formulas.

The names below, and the packages `tex` and `reading` for an author's LaTeX, are all that `handouts`
and `figures` may take from it. They are not public. Each is imported on first use.
"""

# ruff: noqa: F401

from functools import partial
from typing import TYPE_CHECKING

from .exports import exported

if TYPE_CHECKING:
    from .arguments import Unit
    from .arithmetic import arithmetic_lines
    from .assumptions import hidden_assumptions
    from .derivation import conclusion, is_wrong, links_of, read_line, worked_steps
    from .exercises import (
        drawn_values,
        entrywise,
        free_names,
        is_met,
        is_scalar,
        names_in,
        other_values,
        parse_draw,
        slips,
    )
    from .numpy.graphs import Graph
    from .printing import (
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
    from .prover.claims import as_chain
    from .prover.search.points import inhabited_domain
    from .prover.survey import Showing, Survey, within
    from .prover.values import (
        MAX_ENTRIES_SHOWN,
        Undefined,
        entries_of,
        fingerprint,
        from_python,
        is_written_out,
        literal,
        places_shown,
        value_of,
    )
    from .prover.verdict import Audit
    from .semantics.averages import is_unknown_mean
    from .semantics.doubts import doubts
    from .semantics.given import Given
    from .semantics.instances import with_numbers, with_values
    from .semantics.shapes import is_row
    from .semantics.space import average_in
    from .syntax.decimals import (
        SIGNIFICANT_DIGITS,
        decimal_text,
        fixed_text,
        places,
        significant_text,
        small_below,
    )
    from .syntax.errors import did_you_mean
    from .syntax.names import GREEK
    from .syntax.operators import IMPLICATIONS, substitute
    from .syntax.parser import parse, parse_given
    from .syntax.source import to_text
    from .syntax.tokens import leading_relation
    from .syntax.tree import (
        Binary,
        Call,
        Definition,
        Distributed,
        Index,
        Logic,
        Membership,
        Name,
        Negation,
        Node,
        Number,
        Range,
        Relation,
        Set,
        Shape,
        Statement,
        Transpose,
        Tuple,
    )
else:
    __getattr__ = partial(exported, __name__)
