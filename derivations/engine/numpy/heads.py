"""The operations of a compiled formula besides SymPy's sum, product and whole power.

SymPy knows no rule about them, so only the rules of this package rewrite them. Each is computed
by the function of the same name in `primitives`.
"""

from typing import Any

from sympy import Function

Expr = Any

# Each index has an array axis of its own, its slot: Index(slot, first, last).
Index = Function("index")
At = Function("at")  # (values, index, subscript): the values where the index equals the subscript
Stack = Function("stack")  # (index, *values): the values laid along the index
Total = Function("total")  # (body, index)
Product = Function("product")  # (body, index)

Sign = Function("has_sign")  # (subject, if negative, if zero, if positive), each 0 or 1
Delta = Function("delta")
Choice = Function("choice")  # (test, value, otherwise)
Either = Function("either")  # (value, stand-in where it is undefined)
UNDEFINED = Function("undefined")()
PI = Function("pi")()

Exp = Function("exp")
Log = Function("log")
Power = Function("power")
Abs = Function("absolute")
Max = Function("maximum")
Min = Function("minimum")

Expm1 = Function("expm1")
Log1p = Function("log1p")
Tanh = Function("tanh")
Expit = Function("expit")
Relu = Function("relu")
Softplus = Function("softplus")
Weighted = Function("weighted")  # (weight, logarithm), with 0 log 0 = 0

# All of (logits, index). The complement is 1 - softmax.
LogSumExp = Function("logsumexp")
Softmax = Function("softmax")
LogSoftmax = Function("log_softmax")
LogComplement = Function("log_complement")
Complement = Function("complement")  # (softmax, index)
Residual = Function("residual")  # (softmax, targets, index): their difference


def call_name(function: str) -> str:
    """That of a primitive function with a record, set apart from the names above."""
    return f"call_{function}"
