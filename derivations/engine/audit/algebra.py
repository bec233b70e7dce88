"""The symbolic opinion: both sides have a value, and compare so, on each region of the domain.

It rests on the lowest terms, the signs and the zeros that SymPy finds for an ordinary expression.
A condition becomes something that SymPy can assume by a change of variable: `x > a` puts
`a + u` for x, with u positive. A condition that cannot is dropped, which only widens the region.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache, reduce
from operator import mul
from typing import Any, NamedTuple

import sympy
from sympy import Expr, S

from .effort import attempt
from .expressions import (
    CALCULUS,
    SIGNS,
    UNDEFINED,
    BySign,
    Comparison,
    Optimum,
    Slope,
    Unspecified,
    ordinary,
    parts,
    put,
    symbols_in,
    worked_out,
)

ANY_SIGN = frozenset({-1, 0, 1})
NO_NUMBER = (S.NaN, S.ComplexInfinity, S.Infinity, S.NegativeInfinity, sympy.AccumBounds)
SOLVING_CALLS = 60_000
MAX_DEGREE = 12

Fact = tuple[Expr, frozenset[int]]  # an ordinary expression, and the signs that it has
ZERO, NOT_ZERO, POSITIVE, NOT_NEGATIVE = (SIGNS[each] for each in ("=", "!=", ">", ">="))
INFINITIES = (S.Infinity, S.NegativeInfinity)


def vanishes(expression: Expr) -> bool:
    if expression == 0:
        return True
    if expression.has(*NO_NUMBER):
        return False
    return fraction(expression)[0] == 0 or reduced(expression)[0] == 0


@lru_cache(maxsize=4096)
def signs(expression: Expr) -> frozenset[int]:
    """Those that it may have, given what its symbols assume."""
    if len(known := _assumed_signs(expression)) == 1 or expression.has(*NO_NUMBER):
        return known
    top, bottom = reduced(expression)
    return known & _assumed_signs(top / bottom) & _assumed_signs(sympy.factor(top) / bottom)


def _assumed_signs(x: Expr) -> frozenset[int]:
    if x.is_extended_real is False:
        return ANY_SIGN
    answers = {-1: x.is_extended_negative, 0: x.is_zero, 1: x.is_extended_positive}
    return frozenset(sign for sign, answer in answers.items() if answer is not False)


def reduced(expression: Expr) -> tuple[Expr, Expr]:
    top, bottom = fraction(_split(expression))
    # Roots that were multiplied together in the first pass have left new terms to collect.
    top, more = fraction(top)
    for root in top.atoms(sympy.CRootOf):
        x = sympy.Dummy()
        top = put(sympy.rem(put(top, {root: x}), root.poly.as_expr(x), x), {x: root})
    return top, bottom * more


@lru_cache(maxsize=4096)
def _split(expression: Expr) -> Expr:
    """With each log, exponential and root taken apart as far as signs allow."""
    if not isinstance(expression, sympy.Add | sympy.Mul | sympy.Pow | sympy.Function):
        return expression
    first, *rest = map(_split, expression.args)
    if expression.is_Pow and not rest[0].is_Integer and _factored(first).is_positive:
        return _exp(rest[0] * _log(first))
    return {sympy.log: _log, sympy.exp: _exp}.get(expression.func, expression.func)(first, *rest)


@lru_cache(maxsize=4096)
def _factored(expression: Expr) -> Expr:
    top, bottom = fraction(expression)
    return sympy.factor(top) / sympy.factor(bottom)


def _log(argument: Expr) -> Expr:
    terms, rest = [], S.One
    for factor in sympy.Mul.make_args(_factored(argument)):
        base, exponent = factor.as_base_exp()
        if factor.is_Rational and factor != 0:
            primes = sympy.factorrat(abs(factor), limit=10_000)
            terms += [times * sympy.log(prime) for prime, times in primes.items()]
            rest *= sympy.sign(factor)
        elif base.is_positive and exponent.is_real:
            terms.append(exponent * (_log(base) if base.is_Rational else sympy.log(base)))
        else:
            rest *= factor
    return sympy.Add(*terms, sympy.log(rest))


def _exp(argument: Expr) -> Expr:
    top, bottom = fraction(argument)
    return sympy.Mul(*(sympy.exp(term / bottom) for term in sympy.Add.make_args(top)))


@lru_cache(maxsize=4096)
def fraction(expression: Expr) -> tuple[Expr, Expr]:
    """In lowest terms, with whatever is not a sum, a product or a whole power as a variable."""
    variables = list(sympy.ordered(variables_of(expression)))
    if not variables:
        return expression.as_numer_denom()
    field, *generators = sympy.field(sympy.symbols(f"x:{len(variables)}"), sympy.ZZ)
    done = dict(zip(variables, generators, strict=True))

    def converted(part: Expr) -> Any:
        if part not in done:
            base, times = _as_power(part)
            if part.is_Rational:
                done[part] = field(part.p) / part.q
            elif part.is_Add:
                done[part] = sum(map(converted, part.args), field.zero)
            elif part.is_Mul:
                done[part] = reduce(mul, map(converted, part.args))
            else:
                done[part] = converted(base) ** times
        return done[part]

    result = converted(expression)
    return result.numer.as_expr(*variables), result.denom.as_expr(*variables)


def variables_of(expression: Expr) -> set[Expr]:
    if expression.is_Rational:
        return set()
    if expression.is_Add or expression.is_Mul:
        return set().union(*map(variables_of, expression.args))
    base, times = _as_power(expression)
    return {expression} if times == 1 else variables_of(base)


def _as_power(expression: Expr) -> tuple[Expr, int]:
    """`exp(-3*x/2)` is `exp(x/2)` to the power -3."""
    if not isinstance(expression, sympy.Pow | sympy.exp):
        return expression, 1
    base, exponent = expression.as_base_exp()
    times = exponent.as_coeff_Mul(rational=True)[0].p
    is_taken_out = times != 1 and abs(times) <= 64
    return (base ** (exponent / times), times) if is_taken_out else (expression, 1)


@lru_cache(maxsize=1024)
def landmarks(literal: Expr) -> tuple[Expr, ...]:
    """Ordinary expressions at whose zeros this one may have a kink, a jump or no value."""
    found = []
    for part in parts(literal):
        is_power = part.is_Pow and not (part.exp.is_Integer and part.exp.p >= 0)
        if is_power or isinstance(part, sympy.log | BySign):
            found.append(ordinary(part.args[0]))
        elif isinstance(part, sympy.floor):
            found += [ordinary(part.args[0]) - step for step in (0, 1, -1)]
        elif isinstance(part, Slope):
            function, t, at = part.args
            found += [put(each, {t: ordinary(at)}) for each in landmarks(function)]
    return tuple(x for x in dict.fromkeys(found) if not x.is_number and not x.is_positive)


@lru_cache(maxsize=8192)
def roots(expression: Expr, x: Expr) -> tuple[Expr, ...]:
    """Some real zeros of an expression in x alone. They are only suggestions."""
    if expression.free_symbols != {x} or expression.has(*CALCULUS):
        return ()
    found = attempt(SOLVING_CALLS, _roots, expression, x) or ()
    return tuple(dict.fromkeys(root for root in found if root.is_number and root.is_real))


def _roots(expression: Expr, x: Expr) -> list[Expr]:
    expression = expression.replace(Unspecified, Unspecified.formula)
    if kink := next((part for part in parts(expression) if isinstance(part, BySign)), None):
        pieces = [kink.args[0], *(put(expression, {kink: piece}) for piece in kink.args[1:])]
        return [root for piece in pieces for root in roots(piece, x)]
    top = expression.as_numer_denom()[0]
    if top.is_Mul or top.is_Pow:
        return [root for factor in top.args for root in roots(factor, x)]
    if not top.is_polynomial(x):
        [inner] = [each for each in variables_of(top) if each.has(x)]  # or else give up
        u = sympy.Dummy(real=True)
        levels = roots(top.subs(inner, u), u)
        return [r for level in levels for each in _undone(inner, level, x) for r in roots(each, x)]
    polynomial = sympy.Poly(top, x)
    if polynomial.degree() == 1:
        return [-polynomial.TC() / polynomial.LC()]
    if polynomial.degree() > MAX_DEGREE:
        return []
    is_numerical = polynomial.domain.is_Numerical
    return list(polynomial.real_roots() if is_numerical else sympy.roots(polynomial))


def _undone(function: Expr, level: Expr, x: Expr) -> list[Expr]:
    """Each is 0 at some of the places where this function or power reaches the level."""
    if isinstance(function, sympy.log):
        return [function.args[0] - sympy.exp(level)]
    base, exponent = function.as_base_exp()
    if exponent.has(x):
        return [exponent * sympy.log(base) - sympy.log(level)]
    if exponent != 1:
        return [base - level ** (1 / exponent)]
    [argument], u = function.args, sympy.Dummy(real=True)
    places = sympy.solve(function.func(u) - level, u, check=False, simplify=False)
    return [argument - place for place in places]


class Need(NamedTuple):
    """The subject must have one of these signs, wherever the facts hold."""

    subject: Expr
    signs: frozenset[int]
    facts: tuple[Fact, ...] = ()


def needs_of(*literals: Expr) -> list[Need]:
    """They are enough for a value, but ask too much of a derivative where two pieces meet.

    What depends on the variable of a limit or an integral is left to the search."""
    return list(dict.fromkeys(need for each in literals for need in _needs(each, frozenset())))


@lru_cache(maxsize=8192)
def _needs(literal: Expr, moving: frozenset[Expr]) -> tuple[Need, ...]:
    """It must also be smooth in the `moving` symbols."""
    return tuple(dict.fromkeys(_each_need(literal, moving)))


def _each_need(literal: Expr, moving: frozenset[Expr]) -> Iterator[Need]:
    moves = bool(moving and moving & symbols_in(literal))
    if literal == UNDEFINED or isinstance(literal, Optimum):  # Only the search finds an optimum.
        yield Need(S.One, ZERO)
    elif isinstance(literal, BySign):
        yield from _of_pieces(literal, moving)
    elif isinstance(literal, Slope):
        yield from _of_slope(literal, moving)
    elif literal.is_Mul and not moves:
        yield from _of_product(literal)
    else:
        inside = (need for part in literal.args for need in _needs(part, moving))
        if isinstance(literal, sympy.Sum):
            ranges = tuple((k - ordinary(first), NOT_NEGATIVE) for k, first, _ in literal.limits)
            inside = (need._replace(facts=(*ranges, *need.facts)) for need in inside)
        elif isinstance(literal, CALCULUS):
            bound = literal.args[1:2] if isinstance(literal, sympy.Limit) else literal.variables
            inside = (need for need in inside if _symbols(need).isdisjoint(bound))
        yield from inside
        if isinstance(literal, sympy.Sum | sympy.Integral):
            yield Need(ordinary(literal), ANY_SIGN)  # It converges.
        elif isinstance(literal, sympy.floor) and moves:
            yield Need(ordinary(literal.args[0] - literal), NOT_ZERO)
        elif isinstance(literal, sympy.log):
            yield Need(ordinary(literal.args[0]), POSITIVE)
        elif literal.is_Pow and not (literal.exp.is_Integer and literal.exp.p >= 0):
            yield from _of_power(ordinary(literal.base), ordinary(literal.exp), moves)


def _symbols(need: Need) -> frozenset[Expr]:
    return symbols_in(need.subject).union(*(symbols_in(subject) for subject, _ in need.facts))


def _of_pieces(literal: Expr, moving: frozenset[Expr]) -> Iterator[Need]:
    written, *pieces = literal.args
    subject = ordinary(written)
    yield from _needs(written, moving)
    if moving & symbols_in(written):
        yield Need(subject, NOT_ZERO)
    for piece in dict.fromkeys(pieces):
        taken = frozenset(sign for sign in (-1, 0, 1) if pieces[sign + 1] == piece)
        if piece == UNDEFINED:
            yield Need(subject, ANY_SIGN - taken)
        else:
            for need in _needs(piece, moving):
                yield need._replace(facts=((subject, taken), *need.facts))


def _of_slope(literal: Expr, moving: frozenset[Expr]) -> Iterator[Need]:
    function, t, at = literal.args
    yield from _needs(at, moving)
    place = {t: ordinary(at)}
    for subject, wanted, facts in _needs(function, moving | {t}):
        yield Need(put(subject, place), wanted, tuple((put(x, place), its) for x, its in facts))


def _of_product(literal: Expr) -> Iterator[Need]:
    """A log may be of 0 if the other factors come to 0."""
    factors = _factors(literal)
    logs = [each for each in factors if isinstance(each, sympy.log)]
    others = [each for each in factors if each not in logs]
    for part in (*others, *(each.args[0] for each in logs)):
        yield from _needs(part, frozenset())
    for argument in (ordinary(each.args[0]) for each in logs):
        yield Need(argument, NOT_NEGATIVE)
        if not argument.is_positive:
            yield Need(sympy.Mul(*map(ordinary, others)), ZERO, ((argument, ZERO),))


def _factors(literal: Expr) -> list[Expr]:
    return [x for part in literal.args for x in _factors(part)] if literal.is_Mul else [literal]


def _of_power(base: Expr, exponent: Expr, moves: bool) -> Iterator[Need]:
    if not exponent.is_integer:
        yield Need(base, POSITIVE if moves else NOT_NEGATIVE)
    if moves or exponent.is_negative:
        yield Need(base, NOT_ZERO)
    else:
        yield Need(exponent, NOT_NEGATIVE, ((base, ZERO),))


def is_shown(test: Comparison, conditions: Sequence[Comparison]) -> bool:
    left, right = ordinary(test.left), ordinary(test.right)
    if right in INFINITIES:
        left, right = right, left
    return _holds(left, right, test.signs, _facts(conditions))


def is_met(need: Need, conditions: Sequence[Comparison]) -> bool:
    """It never arises, or it holds, or the conditions rule out the region where it would fail."""
    given = _facts(conditions)
    if need.signs == NOT_ZERO and _has_no_zero_factor(need.subject, given):
        return True
    if any(_holds(subject, S.Zero, ANY_SIGN - its, given) for subject, its in need.facts):
        return True
    facts, failure = (*need.facts, *given), (need.subject, ANY_SIGN - need.signs)
    regions = facts, (failure, *facts)
    return any(_holds(need.subject, S.Zero, need.signs, region) for region in regions)


def _has_no_zero_factor(subject: Expr, facts: Sequence[Fact]) -> bool:
    """Those that it shares with something which is not 0 are left out, as of `det(A @ B)`."""
    others = [fraction(each)[0] for each, its in facts if 0 not in its and not each.has(*NO_NUMBER)]
    if not others or subject.has(*NO_NUMBER):
        return False
    rest, _ = fraction(subject)
    for other in others:
        while symbols_in(other) and symbols_in(rest):
            smaller, left_over = fraction(rest / other)
            if not symbols_in(fraction(other / left_over)[0]):
                break
            rest = smaller
    return 0 not in signs(rest)


def _facts(conditions: Sequence[Comparison]) -> tuple[Fact, ...]:
    """If a product is not 0, nor are its factors."""
    facts = [(ordinary(condition.gap), condition.signs) for condition in conditions]
    products = (subject for subject, its in facts if 0 not in its and subject.is_Mul)
    powers = (factor.as_base_exp() for each in products for factor in each.args)
    return (*((base, NOT_ZERO) for base, n in powers if n.is_Rational), *facts)


@lru_cache(maxsize=4096)
def _holds(left: Expr, right: Expr, wanted: frozenset[int], facts: tuple[Fact, ...]) -> bool:
    if not (left.has(*CALCULUS) or right.has(*CALCULUS)) and _is_plain(left, right, wanted):
        return True
    if left not in INFINITIES and _follows_from_one(left - right, wanted, facts):
        return True
    fact = _next_fact(left - right if left not in INFINITIES else right, facts)
    if fact is None:
        done = worked_out(left), worked_out(right)
        return done != (left, right) and _holds(*done, wanted, facts)
    subject, allowed = fact
    others = [other for other in facts if other is not fact]
    for sign in sorted(allowed & signs(subject)):
        changes = [_pieces(subject, sign, left, right), *_change_of_variable(subject, sign)]
        sides, rest = [left, right], others
        for change in changes:
            sides = [put(side, change) for side in sides]
            rest = [(put(other, change), its) for other, its in rest]
        is_empty = not all(its & signs(other) for other, its in rest)
        if not (is_empty or _holds(*sides, wanted, tuple(rest))):
            return False
    return True


def _is_plain(left: Expr, right: Expr, wanted: frozenset[int]) -> bool:
    if left.has(*NO_NUMBER) or right.has(*NO_NUMBER):
        return wanted == {0} and left == right and left in INFINITIES
    return vanishes(left - right) if wanted == {0} else signs(left - right) <= wanted


def _follows_from_one(gap: Expr, wanted: frozenset[int], facts: Sequence[Fact]) -> bool:
    """Whether it is the subject of a fact, times something whose sign is enough."""
    for subject, its in facts if not gap.has(*CALCULUS, *NO_NUMBER) else ():
        if symbols_in(subject) and symbols_in(subject) <= symbols_in(gap) and not vanishes(subject):
            top, bottom = reduced(gap / subject)
            if 0 in (below := signs(bottom)):
                continue
            if {a * b * c for a in its for b in below for c in signs(top)} <= wanted:
                return True
    return False


def _next_fact(gap: Expr, facts: Sequence[Fact]) -> Fact | None:
    """A condition that bears on the gap, or else the innermost kink, with every sign open."""
    bearing = (fact for fact in facts if symbols_in(fact[0]) & symbols_in(gap))
    if smooth := [fact for fact in bearing if not fact[0].has(BySign)]:
        return min(smooth, key=lambda fact: (0 not in fact[1] or len(fact[1]) > 1, 0 in fact[1]))
    for part in parts(gap):
        if isinstance(part, BySign):
            subject = part.args[0]
            if not subject.has(BySign) and subject.free_symbols <= gap.free_symbols:
                return subject, ANY_SIGN
    return None


def _pieces(subject: Expr, sign: int, *sides: Expr) -> dict[Expr, Expr]:
    """The piece that each kink in this subject takes."""
    kinks = (part for side in sides for part in parts(side) if isinstance(part, BySign))
    turns = {subject: sign, -subject: -sign}
    return {kink: kink.args[2 + turns[kink.args[0]]] for kink in kinks if kink.args[0] in turns}


def _change_of_variable(subject: Expr, sign: int) -> Iterator[dict[Expr, Expr]]:
    """At most one, after which the subject has this sign. It reaches every such point."""
    top, bottom = sympy.together(subject).as_numer_denom()
    if len(signs(subject)) == 1 or not bottom.is_positive:
        return
    u = sympy.Dummy("u", positive=True)
    for x in sorted(top.free_symbols, key=lambda x: (bool(x.is_positive), x.sort_key())):
        slope = top.diff(x)
        if slope.has(x) or top.has(*CALCULUS) or not (slope.is_positive or slope.is_negative):
            continue
        root = -put(top, {x: S.Zero}) / slope
        side = sign if slope.is_positive else -sign
        if not x.is_positive or (side >= 0 and root.is_positive):
            yield {x: root + side * u}
            return
        if root.is_positive:  # x lies between 0 and the root
            yield {x: root / (1 + u)}
            return
