"""An author's LaTeX as formulas of ours.

`atoms` flattens the TeX tree, `statements` cuts a display into chains, `grammar` reads a formula
as a `loose` tree, and `sorter` decides what in it is a matrix, an index or a random variable.
"""

# ruff: noqa: F401

from .atoms import FIRST_MARK, Atom, Atoms, atoms_of, seen, spelt, stem_of
from .chances import MEAN_NAMES, PROBABILITIES
from .grammar import FUNCTIONS, Grammar
from .loose import (
    BOLD,
    CHANCE,
    DERIVATIVES,
    HADAMARD,
    MEANS,
    OPAQUE,
    ROWS,
    Doubts,
    Unclear,
    bound_in,
    flattened,
    is_bold,
    is_sealed,
    is_symbol,
)
from .mends import OF_SHAPES, Mend, mends
from .readings import Reading, from_latex, reading_of, where_defined
from .sizes import Misfit
from .sorter import LAYOUT, UNDOTTED
from .statements import Chain, Display, display_of
from .usage import Known, key_of, keys_in, reached
