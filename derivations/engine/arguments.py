"""Checks the arguments of a definition and puts them into its formula.

A number must lie in the domain. A symbol passes unless its assumptions rule it out.
SymPy is imported on first use, so that reading the derivations does not wait for it.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable, Iterator, Mapping, Set
from decimal import Decimal
from fractions import Fraction
from functools import cache
from numbers import Integral, Rational, Real
from typing import Any, Literal

from .syntax.parser import parse
from .syntax.tree import Binary, Name, Node, Number

Unit = Literal["nats", "bits"]

# How far from 1 a sum of floats may be: those of a softmax seldom add up to 1 exactly.
_FLOAT_TOLERANCE = 1e-6
# A float with more digits than this was computed, not typed.
_MAX_TYPED_DIGITS = 6

_OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_parse = cache(parse)


def evaluate(formula: str, unit: Unit = "nats", **values: Any) -> Any:
    """The formula at these values. If it is an amount of information, `unit` converts it."""
    import sympy

    from .semantics.symbolic import to_sympy

    length = common_length(**values)
    sized = {
        value: sympy.IndexedBase(value.label, shape=(length,))
        for value in values.values()
        if isinstance(value, sympy.IndexedBase) and value.shape is None
    }
    values = {name: v if isinstance(v, list) else sized.get(v, v) for name, v in values.items()}
    result = to_sympy(formula, **values)
    if is_bits(unit):
        result /= sympy.log(2)
    own = {stand_in: base for base, stand_in in sized.items()}
    if isinstance(result, list):
        return [_tidied(entry.xreplace(own)) for entry in result]
    return _tidied(result.xreplace(own))


def _tidied(result: Any) -> Any:
    import sympy

    if result.is_number and result.has(sympy.Float):
        return result.evalf()
    if result.is_number and result.has(sympy.log):
        # Left as log(1 - 1/(1 + exp(-800))), SymPy would evaluate it to -317.
        result = result.replace(sympy.log, lambda x: sympy.log(x.together() if x.is_Add else x))
        return sympy.expand_mul(sympy.expand_log(result))  # log(4)/log(2) is 2
    return result


def compare_distributions(formula: str, unit: Unit, **pair: Any) -> Any:
    """A score of a model (the second of the pair) against the truth (the first).

    It is infinite if the model rules out an outcome that the truth allows.
    """
    import sympy

    pair = {name: distribution(values, name) for name, values in pair.items()}
    if not any(isinstance(entries, list) for entries in pair.values()):
        return evaluate(formula, unit, **pair)
    subscripts = range(1, common_length(**pair) + 1)
    pair = {k: v if isinstance(v, list) else [v[i] for i in subscripts] for k, v in pair.items()}
    truth, model = pair.values()
    allowed = [i for i, q in enumerate(model) if not q.is_zero]
    finite = evaluate(formula, unit, **{name: [v[i] for i in allowed] for name, v in pair.items()})
    ruled_out = sum(p for p, q in zip(truth, model, strict=True) if q.is_zero)
    return sympy.Piecewise((finite, sympy.Eq(ruled_out, 0)), (sympy.oo, True))


def is_bits(unit: Unit) -> bool:
    if unit not in ("nats", "bits"):
        raise ValueError(f"The unit is 'nats' or 'bits', not {unit!r}.")
    return unit == "bits"


def real(value: Any, name: str) -> Any:
    """The value as a SymPy expression. A short decimal is exact, as in a formula."""
    import sympy

    is_whole_vector = isinstance(value, sympy.IndexedBase | sympy.MatrixExpr)
    if isinstance(value, sympy.Expr) and value.is_scalar and not is_whole_vector:
        if value is not sympy.nan and value.is_real is not False:
            return value
    elif isinstance(value, Rational):
        return sympy.Rational(int(value.numerator), int(value.denominator))
    elif not isinstance(value, Real):
        raise TypeError(
            f"{name} must be one number or SymPy expression, not {type(value).__name__}. "
            "For arrays, use derivations.arrays."
        )
    elif math.isfinite(value):
        is_short = len(Decimal(str(value)).normalize().as_tuple().digits) <= _MAX_TYPED_DIGITS
        return sympy.Rational(str(value)) if is_short else sympy.Float(float(value))
    raise ValueError(f"{name} must be a finite real number, not {value}.")


def probability(value: Any, name: str) -> Any:
    p = real(value, name)
    if p.is_negative or (1 - p).is_negative:
        raise ValueError(f"{name} is a probability, so it must be from 0 to 1, not {value}.")
    return p


def vector(values: Any, name: str) -> Any:
    """A list of SymPy expressions, or an `IndexedBase` as it is."""
    import sympy

    if isinstance(values, sympy.IndexedBase):
        return values
    is_listed = isinstance(values, Iterable | sympy.MatrixBase)
    if not is_listed or isinstance(values, str | Mapping | Set):
        raise TypeError(f"{name} must be a list or an IndexedBase, not {type(values).__name__}.")
    entries = [real(entry, f"Each entry of {name}") for entry in values]
    if not entries:
        raise ValueError(f"{name} needs at least one entry.")
    return entries


def distribution(values: Any, name: str) -> Any:
    values = list(values) if isinstance(values, Iterator) else values  # it is read twice
    entries = vector(values, name)
    if not isinstance(entries, list):
        return entries
    first, *others = (probability(entry, f"Each entry of {name}") for entry in entries)
    total = sum(others, first).expand()
    is_exact = all(isinstance(value, Rational) for value in values)
    if total.is_number and abs(total - 1) > (0 if is_exact else _FLOAT_TOLERANCE):
        shown = total if is_exact else f"{float(total):.10g}"
        raise ValueError(f"{name} is a distribution, so it must sum to 1, not {shown}.")
    return entries


def class_of(z: Any, value: Any) -> Any:
    """A subscript of the vector z."""
    i = real(value, "i")
    last = len(z) if isinstance(z, list) else z.shape[0] if z.shape else i
    if i.is_integer is False or (i - 1).is_negative or (last - i).is_negative:
        raise ValueError(f"Classes count from 1 to the number of logits: there is no class {i}.")
    return i


def common_length(**values: Any) -> Any:
    """The length of the vectors among the values. It is K if none of them has a length."""
    import sympy

    lengths = {
        name: len(value) if isinstance(value, list) else value.shape[0]
        for name, value in values.items()
        if isinstance(value, list) or (isinstance(value, sympy.IndexedBase) and value.shape)
    }
    if len(set(lengths.values())) > 1:
        found = " and ".join(f"{name} has {length}" for name, length in lengths.items())
        raise ValueError(f"These need the same number of entries, but {found}.")
    return next(iter(lengths.values()), sympy.Symbol("K"))


def density(value: Any, over: Any, name: str) -> Any:
    """A density whose area over the interval (x, a, b) is not known to differ from 1."""
    import sympy

    f = real(value, name)
    area = sympy.integrate(f, over)
    if area.is_number and abs(area - 1) > _FLOAT_TOLERANCE:
        raise ValueError(f"{name} is a density, so it must enclose an area of 1, not {area}.")
    return f


def ratio(formula: str, **counts: Any) -> Any:
    """The value of `top / bottom`: exact for exact counts, and None where it is 0/0.

    Arrays give an array of floats, with nan where it is 0/0.
    """
    counts = {name: _count(name, count) for name, count in counts.items()}
    top, bottom = (_value(side, counts) for side in _parse(formula).children())
    if getattr(bottom, "ndim", 0):
        import numpy as np

        with np.errstate(invalid="ignore"):
            return top / bottom
    if bottom == 0:
        return None
    return Fraction(top, bottom) if isinstance(bottom, int) else top / bottom


def _count(name: str, count: Any) -> Any:
    if isinstance(count, str) or count is None:
        raise TypeError(f"{name} must be a number or a SymPy expression, not {count!r}.")
    if hasattr(count, "free_symbols"):
        is_count = not count.is_negative
    elif isinstance(count, list | tuple) or getattr(count, "shape", None):
        import numpy as np

        count = np.asarray(count, dtype=float)
        is_count = (count >= 0).all()
    else:
        count = int(count) if isinstance(count, Integral) else count
        is_count = count >= 0
    if not is_count:
        raise ValueError(f"{name} is a count, so it must be 0 or more.")
    return count


def _value(node: Node, counts: dict[str, Any]) -> Any:
    match node:
        case Name(name):
            return counts[name]
        case Number(digits):
            return int(digits)
        case Binary(sign, left, right):
            return _OPERATIONS[sign](_value(left, counts), _value(right, counts))
    raise ValueError("A metric is a ratio of sums and products of counts.")
