"""What there is to know about a built-in function, and about a distribution."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from enum import Enum, auto
from typing import NamedTuple


class Action(Enum):
    """What a function takes and gives."""

    ENTRYWISE = auto()  # numbers to a number; given vectors, it acts on each entry
    VECTORS_TO_NUMBER = auto()
    VECTOR_TO_VECTOR = auto()
    DISTRIBUTION = auto()  # numbers to the probabilities of the outcomes 0, 1, ...
    ON_ARRAYS = auto()  # as its `shapes` say


class Layout(Enum):
    """Where a function's arguments stand on the page."""

    NAMED = auto()  # σ(z), softmax(z): as a function of the author's would be
    OPERATOR = auto()  # log p, but log(1 - p); a second argument is a base
    BRACKETED = auto()  # max(a, b)
    DIVERGENCE = auto()  # D(P ‖ Q)
    POWER_OF_E = auto()
    ROOT = auto()
    BARS = auto()
    SUBSCRIPTS = auto()  # δᵢⱼ
    INNER_PRODUCT = auto()
    OUTER_PRODUCT = auto()
    NORM = auto()
    INVERSE = auto()
    MATRIX_POWER = auto()
    CONSTANT = auto()  # I, with no size shown
    FLOOR = auto()
    CEILING = auto()
    FACTORIAL = auto()  # n!
    BINOMIAL = auto()
    INFIX = auto()  # a mod b


class Sign(NamedTuple):
    """A function's sign in each notation."""

    latex: str
    typst: str
    words: str


@dataclass(frozen=True, eq=False)
class Function:
    """Each text is in the formula language, where `Sum(v)` adds up the entries of a vector.

    A form with a definition, as `sigma(z) := 1/(1 + exp(-z))`, needs nothing more. A form without
    one, as `sin(x)`, is a primitive: it has one argument, is analytic on its domain except at its
    `breaks`, and needs `arb` and `sympy`, and a `derivative` if it is to have one. The prover takes
    every field on trust, so one test holds them against each other.
    """

    form: str
    _: KW_ONLY
    other_forms: tuple[str, ...] = ()  # with other numbers of arguments
    is_associative: bool = False  # so it takes two arguments or more
    spellings: tuple[str, ...] = ()  # other names that are read as this one
    action: Action = Action.ENTRYWISE
    shapes: tuple[str, ...] = ()  # of its arguments and result, as "(n,n)->()"
    domain: str = ""  # one comparison, which for a primitive is strict
    wholes: tuple[str, ...] = ()  # parameters at which it has a value only if they are whole

    derivative: str = ""  # of a function of one number, away from its breaks
    breaks: str = ""  # a formula that is 0 just where it has a kink or a jump
    # Equal forms that a worked solution prefers to the definition. The first whose logs have
    # positive arguments is taken.
    worked_as: tuple[str, ...] = ()

    # Of a primitive.
    values: Mapping[str, str] = field(default_factory=dict)  # at some arguments
    bounds: tuple[int | None, int | None] = (None, None)  # that it never passes
    limits: tuple[str, str] | None = None  # at -oo and oo, if both are finite
    is_increasing: bool = False  # strictly, on a domain without gaps
    positive_if: str = ""  # one comparison
    parity: int = 0  # 1 if f(-x) is f(x), and -1 if it is -f(x)
    # The a and b of f(x + 1) = a*f(x) + b, with a never 0. Its domain then holds each x > 0.
    recurrence: tuple[str, str] | None = None

    # Its name in each library. What NumPy lacks is computed entry by entry, under SymPy's name.
    arb: str = ""
    sympy: str = ""
    numpy: str = ""

    layout: Layout = Layout.NAMED
    sign: Sign | None = None
    title: str = ""  # beside a step, if not its sign: "definition of the sigmoid"

    @property
    def name(self) -> str:
        return self.form.partition("(")[0]

    @property
    def is_primitive(self) -> bool:
        return ":=" not in self.form

    @property
    def is_entire(self) -> bool:
        """Of a primitive: whether it has a derivative at every real number."""
        return bool(self.derivative) and not self.domain and not self.breaks


@dataclass(frozen=True, eq=False)
class Distribution:
    """Each text is in the formula language, in the parameters of the `form` and the outcome `x`.

    The first four fields define it. The others spare an integral or a series, which the prover may
    not manage and cannot differentiate. It takes them on trust, so one test holds them against the
    density. The audit reads none of them.
    """

    form: str
    _: KW_ONLY
    ranges: tuple[str, ...]  # of its parameters, as `given` lines
    support: tuple[str, str]
    density: str  # on the support; a product of factors that are not negative
    is_discrete: bool = False  # its outcomes are whole, and the density is their probability

    moment: Callable[[int], str] | None = None  # the mean of x^k, for k from 1 up
    means: Mapping[str, str] = field(default_factory=dict)  # of other formulas in x
    cdf: str = ""  # on the support, if it is not discrete
    sum_of_copies: str = ""  # the distribution of a sum of so many independent `copies`
    is_stable: bool = False  # a sum of multiples is one too; its parameters are mean and variance
    has_one_shape: bool = False  # any two differ only by a shift and a stretch
    is_symmetric: bool = False

    sympy: str = ""  # the same in `sympy.stats`, from which the audit takes its moments
    sign: Sign | None = None

    @property
    def name(self) -> str:
        return self.form.partition("(")[0]

    @property
    def parameters(self) -> list[str]:
        return self.form.partition("(")[2].removesuffix(")").split(", ")
