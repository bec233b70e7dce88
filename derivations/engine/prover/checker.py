"""`check`: a glance for a counterexample, then a proof, then a long search."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any, get_args

from ..semantics import terms
from ..semantics.domain import Domain
from ..semantics.doubts import advice_on_refutation, read_and_warn
from ..semantics.given import Given
from ..semantics.statements import is_relation
from ..semantics.terms import Term, TooLarge
from ..syntax.errors import FormulaError
from ..syntax.operators import SIGNS_OF
from ..syntax.tree import Logic, Node, Relation
from .algebra.case import Setting
from .budget import allowance
from .claims import Claim, as_chain, endlessness, read_claims
from .prover import Prover
from .search.counterexamples import Refuter
from .search.distributions import DistributionRefuter
from .search.points import inhabited_domain
from .search.trials import truth_at
from .signs import spelt
from .verdict import Audit, Verdict, composed, weakest

# Units of work; the clock matters only on a very slow machine.
GLANCE_WORK, PROOF_WORK, SEARCH_WORK, TIDYING_WORK = 20_000, 400_000, 240_000, 50_000
FIRST_PROOF_WORK = 50_000
SECONDS = 9.0

PROVED = Verdict("proved", "proved")
UNDECIDED = Verdict("undecided", "undecided: neither proved nor tested within the budget")


def check(claim: Any, given: Any = None, *, audit: bool = False) -> Verdict:
    """Prove or refute a relation, on the domain that the `given` lines describe.

    With `audit`, SymPy gives a second opinion on a proof.

    >>> check("log(p/(1-p)) = log(p) - log(1-p)", given=["0 < p < 1"])
    proved
    >>> check("sqrt(x^2) = x")
    refuted at x = -1: the left side is 1 and the right side is -1
    """
    lines = Given.read(given)
    links = links_of(read_and_warn(claim, lines))
    seconds = SECONDS / len(links)
    verdicts = [_check_link(*link, lines, seconds) for link in links]
    if audit:
        audited = (_audited(*link, lines) for link, ok in zip(links, verdicts, strict=True) if ok)
        verdicts = [*sorted(audited, key=_doubt, reverse=True), *verdicts]
    return _weakest(verdicts)


def links_of(tree: Node) -> list[tuple[Node, str, Node]]:
    """Each operator of a chain, with its two sides."""
    tree = as_chain(tree) if isinstance(tree, Logic) else tree
    if not isinstance(tree, Relation):
        raise FormulaError(
            "A claim needs a relation: `=`, `<`, `<=`, `>`, `>=` or `~=`.", tree.place
        )
    composed(tree.operators, tree.operands[1:])
    return list(zip(tree.operands, tree.operators, tree.operands[1:], strict=False))


def _weakest(verdicts: list[Verdict]) -> Verdict:
    status = weakest(verdict.status for verdict in verdicts)
    return next(verdict for verdict in verdicts if verdict.status == status)


@lru_cache(maxsize=4096)
def _audited(left: Node, operator: str, right: Node, given: Given) -> Verdict:
    from ..audit import second_opinion

    opinion = second_opinion(left, operator, right, given)
    if opinion.kind != "disputed":
        return replace(PROVED, audit=opinion.kind)
    message = f"undecided: a proof was found, but SymPy disputes it {opinion.message}"
    return Verdict("undecided", message, audit=opinion.kind)


def _doubt(verdict: Verdict) -> int:
    return get_args(Audit).index(verdict.audit)


@lru_cache(maxsize=4096)
def _check_link(left: Node, operator: str, right: Node, given: Given, seconds: float) -> Verdict:
    with allowance(seconds=seconds):
        claims = read_claims(left, operator, right, given)
        domain = inhabited_domain(given)
        with suppress(TooLarge, RecursionError):
            verdicts = [PROVED]
            for n, claim in enumerate(claims):
                reread = partial(_claim_at, n, left, operator, right)
                verdicts.append(verdict := _verdict(claim, claim.within(domain), reread, seconds))
                if verdict.status == "refuted":
                    advice = advice_on_refutation(left, right, given=given)
                    return replace(verdict, message=verdict.message + advice)
            return _weakest(verdicts)
    return UNDECIDED


def _claim_at(position: int, left: Node, operator: str, right: Node, given: Given) -> Claim:
    return read_claims(left, operator, right, given)[position]


def _is_a_sure_rounding(claim: Claim) -> bool:
    """Bounds on a number that has no names in it, and is defined, settle `~=` with no algebra."""
    is_of_a_number = claim.rounded is not None and not claim.free
    return is_of_a_number and all(truth_at(test, {}) for test in claim.tests)


def _verdict(
    claim: Claim, domain: Domain, reread: Callable[[Given], Claim], seconds: float
) -> Verdict:
    with allowance(GLANCE_WORK):
        if _is_a_sure_rounding(claim):
            return PROVED
    has_means = bool(domain.ledger.among(domain.about(claim.free)[0]))
    refuter = DistributionRefuter(claim, domain, reread) if has_means else Refuter(claim, domain)
    with allowance(GLANCE_WORK):
        refuter.glance()
    provers = [Prover(test, domain) for test in claim.tests]
    if not refuter.failure and (has_means or _has_statements(claim, domain)):
        with allowance(FIRST_PROOF_WORK):
            if all(prover.proves() for prover in provers):
                return PROVED
        refuter.second_glance()
    if not refuter.failure:
        with allowance(PROOF_WORK, seconds * 0.6):
            if all(prover.proves() for prover in provers) or _both_endless(claim, domain):
                return PROVED
        with allowance(SEARCH_WORK, seconds * 0.3):
            refuter.search(_suspicions(provers[0].last_tried, refuter.names))
    if refuter.failure:
        from .search.refutations import refutation

        with allowance(TIDYING_WORK, seconds * 0.05):
            refuter.simplify()
        return refutation(refuter)
    if refuter.tally["holds"] > refuter.tally["unsure"]:
        count = refuter.tally["holds"]
        points = "1 point" if count == 1 else f"{count} points"
        return Verdict("tested", f"tested: no proof was found, and it holds at {points}")
    return UNDECIDED


def _has_statements(claim: Claim, domain: Domain) -> bool:
    tests = (*claim.tests, *(each.test for each in domain.conditions))
    return claim.in_matrix_notation and not all(map(is_relation, tests))


def _both_endless(claim: Claim, domain: Domain) -> bool:
    if claim.tests[0].name != "0":
        return False
    pairs = ([endlessness(side, sign) for side in (claim.left, claim.right)] for sign in (1, -1))
    return any(all(test and Prover(test, domain).proves() for test in pair) for pair in pairs)


def _suspicions(setting: Setting, names: frozenset[str]) -> list[Term]:
    spelling = {spelt(text): text for text in SIGNS_OF.values()}
    facts = (f for f in setting.facts if not f.is_given and f.subject.free <= names)
    return [terms.test(fact.subject, spelling[fact.signs]) for fact in facts]
