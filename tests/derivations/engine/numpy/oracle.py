"""A formula's value by brute force: as written, one number at a time, with thousands of bits."""

from functools import partial

import mpmath

from derivations.engine.semantics.given import Given
from derivations.engine.semantics.meaning import meaning
from derivations.engine.semantics.terms import Head
from derivations.engine.syntax.parser import parse

mp = mpmath.MPContext()
mp.prec = 2490  # mpmath's logarithm slows down beyond


def oracle(formula, given):
    """A function from a point to the true value, which is nan where the formula is undefined."""
    term = meaning(parse(formula), Given.read(given))
    return partial(value_of, term)


def value_of(term, point):
    return _value(term, point, {})


def _value(term, point, known):
    key = (term, *(point[name] for name in sorted(term.free) if "'" in name))
    if key not in known:
        known[key] = _computed(term, point, known)
    return known[key]


def _computed(term, point, known):
    def of(part, **bound):
        return _value(part, point | bound, known)

    head, parts = term.head, term.parts
    if head == Head.NUMBER:
        return mp.mpf(term.value.numerator) / term.value.denominator
    if head in (Head.VARIABLE, Head.ENTRY):
        value = point[term.name]
        for subscript in parts:
            value = value[int(of(subscript)) - 1]
        return mp.mpf(float(value))
    if head in (Head.SUM, Head.PRODUCT):
        body, index, first, last = parts
        values = [of(body, **{index.name: n}) for n in range(int(of(first)), int(of(last)) + 1)]
        return sum(values, mp.zero) if head == Head.SUM else mp.fprod(values)
    if head == Head.CHOICE:
        test = of(parts[0])
        return test if mp.isnan(test) else of(parts[1] if test else parts[2])
    if head in (Head.GUARD, Head.WITHIN, Head.SLOPE):
        return of(parts[2 if head == Head.SLOPE else 0])
    values = list(map(of, parts))
    if head == Head.MUL and 0 in values:  # 0 log 0 = 0
        values = [
            0 if p.head == Head.LOG else value for p, value in zip(parts, values, strict=True)
        ]
    if any(map(mp.isnan, values)):
        return mp.nan
    if head == Head.TEST:
        return mp.mpf("0+-"[int(mp.sign(values[0]))] in term.name)
    if head == Head.CALL:
        return getattr(mp, term.function.sympy)(*values)
    try:
        value = _OPERATIONS[head](*values) if head in _OPERATIONS else mp.nan
    except ZeroDivisionError:
        return mp.nan
    return mp.nan if isinstance(value, mp.mpc) else value


_OPERATIONS = {
    Head.ADD: lambda *values: sum(values),
    Head.MUL: lambda *values: mp.fprod(values),
    Head.POWER: mp.power,
    Head.EXP: mp.exp,
    Head.LOG: mp.log,
    Head.ABS: abs,
    Head.MAX: max,
    Head.MIN: min,
    Head.PI: lambda: +mp.pi,
}
