"""Reads printed LaTeX as a student would, and gives its value. It shares no code with the printer.

Spaces cannot be seen, so `2 3` is 23. Where two readers might differ, it takes the reading that the
printer is least likely to have meant, or refuses. With matrices it does matrix algebra unless a
sign says otherwise.
"""

import re
from functools import reduce

import numpy as np

_INVISIBLE = re.compile(r"\\(?:left|right|[Bb]igg?[lr])(?![a-z])\.?|\\,")
_TOKEN = re.compile(r"\\(?:text|mathbf|operatorname)\{\w+\}|\\hat\{\w\}|\\[A-Za-z]+|\S")
_ENDS_A_TERM = {"+", "-", ")", "}", r"\rvert", r"\vert", ""}
_ENTRYWISE = {r"\odot": np.multiply, r"\oslash": np.divide}
_ENDS_A_PRODUCT = _ENDS_A_TERM | {*_ENTRYWISE}
_NAMES = {r"\text{TP}": "TP", r"\hat{p}": "phat", r"\sigma": "sigma"}
FUNCTIONS = {"f": lambda x: x * x + 3, "sigma": lambda x: x / 7 + 2}


def log(x):
    """Any function would do that is defined for all numbers and obeys no law."""
    return np.arctan(x) + 2


def power(base, exponent):
    return np.arctan(base + 2 * np.arctan(exponent)) + 2


def number(value):
    assert np.ndim(value) == 0, "of a matrix, this would be matrix algebra"
    return value


def times(left, right):
    return left @ right if np.ndim(left) and np.ndim(right) else left * right


def plus(left, right):
    """A number is added to a matrix as a multiple of the identity."""
    if np.ndim(left) == np.ndim(right):
        return left + right
    return sum(each if np.ndim(each) else each * np.eye(2) for each in (left, right))


def depends(part, name, values):
    return not np.allclose(part(values), part(values | {name: values[name] + 1}), equal_nan=True)


def read(latex, values):
    reader = Reader(_TOKEN.findall(_INVISIBLE.sub(" ", latex)))
    value = reader.sum()
    assert reader.peek() == "", f"cannot read on from {reader.tokens}"
    return value(values)


class Reader:
    """Each method returns a function of the names' values."""

    def __init__(self, tokens):
        self.tokens = tokens
        self.open_sums = 0  # summation signs that no bracket has ended

    def peek(self):
        return self.tokens[0] if self.tokens else ""

    def skip(self, token):
        return self.peek() == token and bool(self.tokens.pop(0))

    def until(self, closing):
        open_sums, inner = self.open_sums, self.sum()
        self.open_sums = open_sums
        assert self.skip(closing)
        return inner

    def argument(self):
        if self.skip("{"):
            return self.until("}")
        return Reader([self.tokens.pop(0)]).primary()

    def sum(self):
        outside = self.open_sums
        total = self.term(-1 if self.skip("-") else 1, None, False)
        while self.peek() in ("+", "-"):
            sign = -1 if self.tokens.pop(0) == "-" else 1
            total = self.term(sign, total, self.open_sums > outside)
        return total

    def term(self, sign, before, follows_a_sum):
        """With the terms before it."""
        product, point = self.entrywise(), None
        if self.skip(r"\vert"):
            assert all(map(self.skip, "_{x="))
            point = self.until("}")

        def own(v):
            return sign * product(v | {"x": point(v)} if point else v)

        def total(v):
            assert not (follows_a_sum and depends(own, "i", v)), "is this under the sum?"
            assert not (point and depends(before, "x", v)), "is the bar for both terms?"
            return plus(before(v), own(v))

        return total if before else own

    def entrywise(self):
        parts, signs = [self.product()], []
        while self.peek() in _ENTRYWISE:
            signs.append(self.tokens.pop(0))
            parts.append(self.product())
        assert len(signs) < 2 or {*signs} == {r"\odot"}, "which comes first?"
        if not signs:
            return parts[0]
        return lambda v: reduce(_ENTRYWISE[signs[0]], (part(v) for part in parts))

    def product(self):
        factors = [self.factor()]
        while self.peek() not in _ENDS_A_PRODUCT:
            if self.skip("/"):
                below = self.product()
                factors.append(lambda v, below=below: 1 / number(below(v)))
            else:
                self.skip(r"\cdot")
                factors.append(self.factor())
        return lambda v: reduce(times, (factor(v) for factor in factors))

    def factor(self):
        if self.skip(r"\sum"):
            assert all(map(self.skip, "_i"))
            self.open_sums += 1
            body = self.product()
            return lambda v: sum(body(v | {"i": i}) for i in (1, 2))
        if self.peek() in (r"\log", r"\exp"):
            return self.operator_function(self.tokens.pop(0))
        base = self.primary()
        if not self.skip("^"):
            return base
        is_marked = self.tokens[:2] == ["{", r"\circ"] and self.tokens.pop(1)
        exponent, allowed = self.argument(), np.asarray if is_marked else number
        assert self.peek() != "^", "a double superscript"
        return lambda v: power(allowed(base(v)), allowed(exponent(v)))

    def operand_kind(self):
        """What a function may be given: any array if it bears a ring, and else a number."""
        if self.tokens[:4] != ["^", "{", r"\circ", "}"]:
            return number
        del self.tokens[:4]
        return np.asarray

    def operator_function(self, name):
        allowed = self.operand_kind()
        if self.skip("("):
            argument = self.until(")")
            assert self.peek() in _ENDS_A_PRODUCT | {r"\cdot", "/"}, "where does the argument end?"
        else:
            argument = self.product()
        if name == r"\log":
            return lambda v: log(allowed(argument(v)))
        return lambda v: power(v["e"], allowed(argument(v)))

    def primary(self):
        token = self.tokens.pop(0)
        assert token not in _ENDS_A_TERM, f"{token} where a factor should be"
        if token.isdigit():
            while self.peek().isdigit() or self.peek() == ".":
                token += self.tokens.pop(0)
            assert self.peek() != r"\frac", "a mixed number"
            return lambda v: float(token)
        if token == "(":
            return self.until(")")
        if token == r"\lvert":
            inner = self.until(r"\rvert")
            return lambda v: abs(number(inner(v)))
        if token == r"\operatorname{abs}":
            inner = self.primary()
            return lambda v: abs(inner(v))
        if token == r"\mathbf{1}":
            return lambda v: np.ones((2, 2))
        if token == r"\frac":
            top, bottom = self.argument(), self.argument()
            assert self.peek() != "^", "is the power the numerator's?"
            return lambda v: top(v) / number(bottom(v))
        name = _NAMES.get(token, token)
        allowed = self.operand_kind()
        if name in FUNCTIONS and self.skip("("):
            argument = self.until(")")
            return lambda v: FUNCTIONS[name](allowed(argument(v)))
        if self.skip("_"):
            index = self.argument()
            return lambda v: v[name] + index(v)
        return lambda v: v[name]
