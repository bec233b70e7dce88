"""Antiderivatives suggested by SymPy, in a subprocess because nothing else can stop it."""

from __future__ import annotations

import pickle
import subprocess
import sys
from functools import lru_cache
from typing import Any

from ...formula import terms
from ...formula.errors import FormulaError
from ...formula.given import Given
from ...formula.meaning import meaning
from ...formula.terms import Head, Term, substitute
from ..budget import seconds_left, spend

MAX_SECONDS = 5.0
WORK = 30_000

_PROGRAM = """
import pickle, sys, sympy
integrand, x = pickle.load(sys.stdin.buffer)
pickle.dump(sympy.integrate(integrand, x, conds="none"), sys.stdout.buffer)
"""


def suggested_antiderivative(integrand: Term, x: Term) -> list[Term]:
    """Guesses, for the caller to check."""
    from ...formula.from_sympy import from_sympy
    from ...formula.symbolic import term_to_sympy

    spend(WORK)
    if Head.ENTRY in integrand.heads:
        return []
    plain = {name: terms.variable(f"x{n}") for n, name in enumerate(sorted(integrand.free))}
    answer = _ask(term_to_sympy(substitute(integrand, plain)), term_to_sympy(plain[x.name]))
    if answer is None:
        return []
    try:
        guess = meaning(from_sympy(answer), Given())
    except FormulaError:
        return []
    if Head.INTEGRAL in guess.heads:
        return []
    guess = substitute(guess, {new.name: terms.variable(old) for old, new in plain.items()})
    return [guess, _with_logs_of_sizes(guess)]


@lru_cache(maxsize=256)
def _ask(integrand: Any, x: Any) -> Any:
    try:
        finished = subprocess.run(
            [sys.executable, "-P", "-c", _PROGRAM],
            input=pickle.dumps((integrand, x)),
            capture_output=True,
            timeout=max(0.0, min(MAX_SECONDS, seconds_left())),
            check=True,
        )
    except (subprocess.SubprocessError, OSError):
        return None
    return pickle.loads(finished.stdout)


def _with_logs_of_sizes(term: Term) -> Term:
    """SymPy writes log(x - 1) where a real antiderivative needs log|x - 1|."""
    parts = tuple(map(_with_logs_of_sizes, term.parts))
    return terms.log(terms.absolute(*parts)) if term.head == Head.LOG else term.over(parts)
