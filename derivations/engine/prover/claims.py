"""One relation between two formulas, as tests on terms."""

from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from ..semantics import terms
from ..semantics.given import Given
from ..semantics.meaning import meaning
from ..semantics.terms import Head, Term, TooLarge, infinite_sign, subtract, test
from ..syntax.errors import FormulaError, Place
from ..syntax.names import Anatomy, dissect
from ..syntax.operators import SIGNS_OF
from ..syntax.tree import Name, Negation, Node, Number
from .evaluator import Evaluator
from .intervals import signs_of
from .obstacles import Obstacle

MAX_DIGITS = 10_000


@dataclass(frozen=True)
class Claim:
    """It holds where all its tests do."""

    left: Term
    right: Term
    tests: tuple[Term, ...]
    rounded: Decimal | None = None  # the number after `~=`, with the digits shown

    @property
    def sides(self) -> list[Term]:
        return [side for side in (self.left, self.right) if not infinite_sign(side)]

    @property
    def free(self) -> frozenset[str]:
        return self.left.free | self.right.free


def read_claim(left: Node, operator: str, right: Node, given: Given) -> Claim:
    _refuse_lookalikes(left, right, *given.lines)
    a, b = read_side(left, given), read_side(right, given)
    if infinite_sign(a) or infinite_sign(b):
        limit, infinity = (b, a) if infinite_sign(a) else (a, b)
        if operator != "=" or (endless := endlessness(limit, infinite_sign(infinity))) is None:
            place = (left if infinite_sign(a) else right).place
            raise FormulaError("Values are finite: only a `Limit` may equal `oo`.", place)
        return Claim(a, b, (endless,))
    if operator == "~=":
        rounded = _rounded_number(right)
        return Claim(a, b, _rounds_to(a, rounded), rounded)
    return Claim(a, b, (test(subtract(a, b), SIGNS_OF[operator]),))


def _refuse_lookalikes(*trees: Node) -> None:
    """What is proved of `phat` and `p_hat` would be read as being about one name."""
    spellings: dict[Anatomy, str] = {}
    for node in (node for tree in trees for node in tree.walk() if isinstance(node, Name)):
        first = spellings.setdefault(dissect(node.name), node.name)
        if first != node.name:
            raise FormulaError(
                f"`{first}` and `{node.name}` are two names that print alike. Spell it one way.",
                node.place,
            )


def read_side(side: Node, given: Given) -> Term:
    """The meaning of a formula, unless it holds a number too large to work with."""
    term = meaning(side, given)
    refuse_enormous_numbers(term, side.place)
    return term


def refuse_enormous_numbers(term: Term, place: Place | None) -> None:
    constants = (
        part for part in term.walk() if part.head in (Head.POWER, Head.EXP) and not part.free
    )
    for part in sorted(constants, key=lambda part: part.size):
        if _is_enormous(part):
            raise TooLarge(
                f"This formula holds a number of more than {MAX_DIGITS} digits, the limit.", place
            )


def _is_enormous(constant: Term) -> bool:
    if constant.head == Head.POWER and constant.parts[1] == terms.MINUS_ONE:
        return False
    size = constant.parts[0]
    if constant.head == Head.POWER:
        size = terms.mul(terms.log(terms.absolute(size)), constant.parts[1])
    largest = terms.mul(terms.number(MAX_DIGITS), terms.log(terms.number(10)))
    excess = subtract(terms.absolute(size), largest)
    with suppress(Obstacle):
        return signs_of(Evaluator({}, digits=10)(excess)) == {1}
    return False


def endlessness(limit: Term, sign: int) -> Term | None:
    """The test that a limit is `oo` (sign 1) or `-oo`: then 1/max(±f, 1) tends to 0."""
    if limit.head == Head.MUL and limit.parts[:-1] == (terms.MINUS_ONE,):
        return endlessness(limit.parts[-1], -sign)
    if limit.head != Head.LIMIT:
        return None
    body, *rest = limit.parts
    at_least_one = Term(Head.MAX, (terms.mul(terms.number(sign), body), terms.ONE))
    return test(limit.over((terms.divide(terms.ONE, at_least_one), *rest)), "0")


def _rounded_number(shown: Node) -> Decimal:
    size = shown.operand if isinstance(shown, Negation) else shown
    if not isinstance(size, Number):
        raise FormulaError("After `~=` comes a rounded number, such as `0.811`.", shown.place)
    return Decimal(size.digits if size is shown else f"-{size.digits}")


def _rounds_to(value: Term, rounded: Decimal) -> tuple[Term, Term]:
    """Halves round away from zero."""
    centre, half = Fraction(rounded), Fraction(10) ** int(rounded.as_tuple().exponent) / 2
    return (
        test(subtract(value, terms.number(centre - half)), "+0" if centre > 0 else "+"),
        test(subtract(value, terms.number(centre + half)), "0-" if centre < 0 else "-"),
    )
