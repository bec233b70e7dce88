"""One relation between two formulas, as tests on terms."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal

from ..semantics import terms
from ..semantics.averages import Ledger
from ..semantics.domain import Domain
from ..semantics.given import Given
from ..semantics.meaning import informed, scope_of
from ..semantics.scope import Scope, pointing_at
from ..semantics.shapes import uses_matrix_notation
from ..semantics.statements import (
    implied,
    rounded_number,
    rounds_to,
    sides_of,
    truth,
    written_entry,
)
from ..semantics.terms import ZERO, Head, Term, TooLarge, fresh, infinite_sign, subtract, test
from ..semantics.vectors import Value, Vector
from ..syntax.errors import FormulaError, Place
from ..syntax.names import Anatomy, dissect
from ..syntax.operators import IMPLICATIONS, SIGNS_OF
from ..syntax.tree import Logic, Name, Node, Number, Relation
from .evaluator import Evaluator
from .intervals import signs_of
from .obstacles import Obstacle
from .settling import settled

MAX_DIGITS = 10_000
ALWAYS = Relation((Number("0"), Number("0")), ("=",))  # the premise of a statement by itself


@dataclass(frozen=True)
class Claim:
    """It holds where all its tests do."""

    left: Term
    right: Term
    tests: tuple[Term, ...]
    rounded: Decimal | None = None  # the number after `~=`, with the digits shown
    wholes: tuple[Term, ...] = ()  # the two arrays, if the sides are entries of them
    subscripts: tuple[Term, ...] = ()  # of those entries: numbers, or new names for any
    connective: str = ""  # `<=>` or `=>`, if the sides are tests
    in_matrix_notation: bool = False  # so a counterexample should be in whole numbers
    given: Given = field(default_factory=Given)
    ledger: Ledger = field(default_factory=Ledger, compare=False)

    def within(self, domain: Domain) -> Domain:
        """The domain, with all that a proof may use."""
        return informed(self.with_subscripts(domain), self.ledger, self.free, self.given)

    def with_subscripts(self, domain: Domain) -> Domain:
        """The domain, with the ranges of the new subscripts."""
        array = self.wholes[0] if self.wholes else ZERO
        for index in self.subscripts:
            array, _, first, last = array.parts
            if index.free:
                inside = terms.comparisons([first, index, last], ("<=", "<="))
                domain = domain.assuming(*inside, whole=index.free)
        return domain

    @property
    def sides(self) -> list[Term]:
        return [side for side in (self.left, self.right) if not infinite_sign(side)]

    @property
    def free(self) -> frozenset[str]:
        return self.left.free | self.right.free


def as_chain(statement: Relation | Logic) -> Relation:
    return Relation((ALWAYS, statement), ("=>",)) if isinstance(statement, Logic) else statement


def read_claims(left: Node, operator: str, right: Node, given: Given) -> list[Claim]:
    """One claim, or one for each entry of arrays that are written out."""
    _refuse_lookalikes(left, right, *given.lines)
    claims = pointing_at(right, _claims, left, operator, right, scope := scope_of(given))
    has_matrices = bool(claims[0].wholes) or uses_matrix_notation(left, right, *given.lines)
    return [
        replace(claim, in_matrix_notation=has_matrices, given=given, ledger=scope.reading.ledger)
        for claim in claims
    ]


def _claims(left: Node, operator: str, right: Node, scope: Scope) -> list[Claim]:
    if operator in IMPLICATIONS:
        premise, conclusion = truth(left, scope), truth(right, scope)
        holds = implied(premise, operator, conclusion)
        refuse_enormous_numbers(holds, right.place)
        return [Claim(premise, conclusion, (holds,), connective=operator)]
    a, b = sides_of(left, operator, right, scope)
    if not isinstance(a, Vector) or not isinstance(b, Vector):
        return [_of_numbers(left, operator, right, a, b)]
    if operator == "!=":
        return _claims(ALWAYS, "=>", Relation((left, right), (operator,)), scope)
    wholes = a.array, b.array
    # An induction needs its hypothesis for all the entries at once.
    is_joint = operator != "~=" and any(Head.TERM in whole.heads for whole in wholes)
    is_listed = (a.written_out or b.written_out) and not is_joint
    places = a.places if is_listed else [tuple(fresh("i") for _ in a.spans)]
    return [
        replace(claim, wholes=wholes, subscripts=place)
        for place in places
        for shown in [written_entry(right, place) if operator == "~=" else right]
        for claim in [_of_numbers(left, operator, shown, a.entry(*place), b.entry(*place))]
    ]


def _of_numbers(left: Node, operator: str, right: Node, a: Value, b: Value) -> Claim:
    assert isinstance(a, Term) and isinstance(b, Term)
    refuse_enormous_numbers(a, left.place)
    refuse_enormous_numbers(b, right.place)
    if infinite_sign(a) or infinite_sign(b):
        limit, infinity = (b, a) if infinite_sign(a) else (a, b)
        if operator != "=" or (endless := endlessness(limit, infinite_sign(infinity))) is None:
            place = (left if infinite_sign(a) else right).place
            raise FormulaError("Values are finite: only a `Limit` may equal `oo`.", place)
        return Claim(a, b, (endless,))
    if operator == "~=":
        rounded = rounded_number(right)
        return Claim(a, b, rounds_to(a, rounded), rounded)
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
    scope = scope_of(given)
    term = settled(scope.number(side), scope)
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
