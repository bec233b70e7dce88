"""Every way of proving a test, in the order in which they are tried."""

from contextlib import suppress
from dataclasses import replace

from ..semantics.averages import Ledger
from ..semantics.domain import Domain
from ..semantics.statements import is_relation
from ..semantics.terms import OPTIMA, Term, TooLarge
from . import matrices
from .budget import allowance
from .convexity import by_convexity
from .cuts import Cutter, setting_of
from .logic import Logic, has_premises
from .obstacles import Impossible, Split
from .optima import without_optima
from .region import Region
from .sequences.induction import by_induction

# Each leaves work for what is tried after it.
DIRECT_WORK, INDEX_FORM_WORK, MATRIX_WORK = 250_000, 60_000, 120_000


class Prover:
    """Shows that a statement is defined and true on the whole domain."""

    def __init__(self, test: Term, domain: Domain) -> None:
        self.test, self.domain = test, domain
        self.whole = setting_of(domain, test.free)
        self.last_tried = self.whole  # after a failure, the likeliest home of a counterexample

    def proves(self) -> bool:
        test, domain = self.test, self.domain
        with suppress(TooLarge, RecursionError):
            # These two move a variable, which a distribution may depend on.
            plain = replace(domain, ledger=Ledger())
            if by_induction(test, plain, lambda *goal: Prover(*goal).proves()):
                return True
            if is_relation(test):
                if by_convexity(test, plain, self.relation):
                    return True
                if not has_premises(domain, test.free):
                    return self.relation(test, domain)
                with allowance(DIRECT_WORK):
                    if self.relation(test, domain):
                        return True
            return Logic(self.relation).proves(test, domain)
        return False

    def relation(self, test: Term, domain: Domain) -> bool:
        """One between numbers."""
        is_own = test == self.test
        if not test.heads.isdisjoint(OPTIMA):
            with suppress(Split, Impossible):
                test = without_optima(Region(setting_of(domain, test.free)), test)
        cutter = Cutter(test, domain)
        try:
            if matrices.are_involved(test, domain):
                with allowance(INDEX_FORM_WORK):
                    if test.heads.isdisjoint(matrices.HEADS) and cutter.proves():
                        return True
                with allowance(MATRIX_WORK):
                    if Cutter(*matrices.restated_goal(test, domain)).proves():
                        return True
            return cutter.proves()
        finally:
            if is_own:
                self.last_tried = cutter.last_tried
