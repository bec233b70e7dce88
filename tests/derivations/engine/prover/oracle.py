"""A second reading of formulas, which shares no code with the product.

A formula is a nested tuple. `text` spells it for `check`; `value` evaluates it with mpmath.
"""

from fractions import Fraction

import mpmath

mp = mpmath.MPContext()
mp.dps = 150
NOISE = mp.mpf(10) ** -60
STEP = Fraction(1, 10**30)


class NoValue(Exception):
    pass


class CannotTell(Exception):
    pass


def text(formula):
    if not isinstance(formula, tuple):
        return formula if isinstance(formula, str) else f"({formula})"
    head, *parts = formula
    spelt = [text(part) for part in parts]
    if head in "+-*/^":
        return f"({spelt[0]} {head} {spelt[1]})"
    if head == "entry":
        return f"{spelt[0]}[{spelt[1]}]"
    if head == "if positive":
        return f"Piecewise(({spelt[1]}, {spelt[0]} > 0), ({spelt[2]}, True))"
    if head == "Sum from":
        return f"Sum({spelt[0]}, ({spelt[1]}, {spelt[2]}, {spelt[3]}))"
    return f"{head}({', '.join(spelt)})"


def real(number):
    if isinstance(number, int | Fraction):
        return mp.mpf(number.numerator) / number.denominator
    return number


def is_exact(*numbers):
    return all(isinstance(number, int | Fraction) for number in numbers)


def sign(number, noise=NOISE):
    if not is_exact(number) and abs(number) < noise:
        raise CannotTell
    return (number > 0) - (number < 0)


def combine(operator, a, b):
    if not is_exact(a, b):
        if operator == "*" and any(is_exact(n) and n == 0 for n in (a, b)):
            return 0
        a, b = real(a), real(b)
        if max(abs(a), abs(b)) > 1e40:
            raise CannotTell
    return {"+": a + b, "-": a - b, "*": a * b}[operator]


def power(base, exponent):
    if abs(exponent) > 200:
        raise CannotTell
    if sign(base) == 0:
        if sign(exponent) < 0:
            raise NoValue
        return int(sign(exponent) == 0)
    if is_exact(exponent) and exponent.denominator == 1:
        return (Fraction(base) if is_exact(base) else base) ** int(exponent)
    if sign(base) < 0:
        raise NoValue if is_exact(exponent) else CannotTell
    return real(base) ** real(exponent)


def factors(formula):
    """The factors of a product, a divisor being one of them."""
    match formula:
        case ("*", a, b):
            return factors(a) + factors(b)
        case ("/", a, b):
            return [*factors(a), ("^", b, -1)]
        case ("^", a, 1) | ("+", a, 0) | ("+", 0, a) | ("-", a, 0):
            return factors(a)
        case ("-", 0, a):
            return [-1, *factors(a)]
    return [formula]


def product(formula, point):
    result, has_log_of_zero = 1, False
    for factor in factors(formula):
        if isinstance(factor, tuple) and factor[0] == "log" and sign(value(factor[1], point)) == 0:
            has_log_of_zero = True
        else:
            result = combine("*", result, value(factor, point))
    if has_log_of_zero and sign(result) != 0:
        raise NoValue
    return result


def slope(body, by, point):
    def moved(step):
        if isinstance(by, str):
            return {**point, by: combine("+", point[by], step)}
        entries = list(point[by[1]])
        position = value(by[2], point) - 1
        entries[position] = combine("+", entries[position], step)
        return {**point, by[1]: entries}

    here = value(body, point)
    try:
        sides = [real(combine("-", value(body, moved(s)), here)) / real(s) for s in (STEP, -STEP)]
    except NoValue:
        raise CannotTell from None  # at the edge of where the function is defined
    if max(map(abs, sides)) > 1e10:
        raise CannotTell  # so steep that its curvature would pass for a kink
    if abs(sides[0] - sides[1]) > 1e-6:
        raise NoValue
    if abs(sides[0] - sides[1]) > 1e-22 or 0 < abs(sides[0]) < 1e-10:
        raise CannotTell
    return (sides[0] + sides[1]) / 2


def value(formula, point):
    match formula:
        case str():
            return point[formula]
        case int() | Fraction():
            return formula
        case ("*" | "/", _, _):
            return product(formula, point)
        case ("+" | "-" as operator, a, b):
            return combine(operator, value(a, point), value(b, point))
        case ("^", a, b):
            return power(value(a, point), value(b, point))
        case ("sqrt", a):
            return power(value(a, point), Fraction(1, 2))
        case ("exp", a):
            if abs(exponent := value(a, point)) > 90:
                raise CannotTell
            return 1 if is_exact(exponent) and exponent == 0 else mp.exp(real(exponent))
        case ("log", a):
            if sign(argument := value(a, point)) <= 0:
                raise NoValue
            return 0 if is_exact(argument) and argument == 1 else mp.log(real(argument))
        case ("sigma", a):
            return value(("/", 1, ("+", 1, ("exp", ("-", 0, a)))), point)
        case ("Abs", a):
            return abs(value(a, point))
        case ("Max" | "Min" as which, a, b):
            return (max if which == "Max" else min)(value(a, point), value(b, point), key=real)
        case ("if positive", condition, a, b):
            return value(a if sign(value(condition, point)) > 0 else b, point)
        case ("delta", a, b):
            return int(value(a, point) == value(b, point))
        case ("entry", name, subscript):
            if not 1 <= (position := value(subscript, point)) <= len(point[name]):
                raise NoValue
            return point[name][position - 1]
        case ("Sum", body, index):
            return value(("Sum from", body, index, 1, "K"), point)
        case ("Sum from", body, index, first, last):
            total = 0
            for each in range(value(first, point), value(last, point) + 1):
                total = combine("+", total, value(body, {**point, index: each}))
            return total
        case ("Derivative", body, by):
            return slope(body, by, point)
    raise AssertionError(formula)


def holds(left, relation, right, point):
    """True or False; raises CannotTell where rounding decides."""
    try:
        gap = combine("-", value(left, point), value(right, point))
    except NoValue:
        return False
    if is_exact(gap) or abs(gap) > 1e-15:
        return {"=": gap == 0, "<": gap < 0, "<=": gap <= 0}[relation]
    if relation == "<" or abs(gap) > 1e-28:
        raise CannotTell
    return "nearly"
