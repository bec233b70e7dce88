"""Weights that are shared: across places in a convolution, and across time in a recurrence.

A kernel of width k moves in strides of s over n inputs, with p zeros added at each end. As in
most libraries, it is not flipped.
"""

from ..engine.derivation import Derivation

convolution_output_size = Derivation(
    """
    (j - 1)*s + k <= n + 2*p
    <=> j - 1 <= (n + 2*p - k)/s              # $s$ is positive
    <=> j <= floor((n + 2*p - k)/s) + 1       # $j$ is whole
    """,
    given=["j, n, p, k, s in counts", "s >= 1"],
    title="The size of a convolution's output",
)

same_padding = Derivation(
    """
    floor((n + 2*p - k)/1) + 1
    = floor(n - 1) + 1      # put in $k$
    = n                     # $n$ is whole
    """,
    given=["n, p in counts", "k := 2*p + 1"],
    title="The padding that keeps the size",
)

kernel_gradient = Derivation(
    r"""
    Derivative(L, w[j])
    = Sum(Derivative(L, z[i]) * Derivative(z[i], w[j]), i)     # $w_j$ reaches every output
    = Sum((z[i] - y[i]) * x[i + j - 1], i)                     # where it multiplies $x_{i+j-1}$
    """,
    given=[
        "i in 1..m",
        "j, r in 1..k",
        "w in reals(k)",
        "x in reals(m + k - 1)",
        "y in reals(m)",
        "z[i] := Sum(w[r]*x[i + r - 1], r)",
        "L := 1/2*Sum((z[i] - y[i])^2, i)",
    ],
    title="The gradient by a kernel's weight",
)

# A linear recurrence with one unit

_RECURRENCE = ["x in reals(3)", "h[0] := c", "h[t+1] := w*h[t] + x[t+1]"]

recurrence_unrolled = Derivation(
    """
    h[3]
    = w*h[2] + x[3]                              # the rule
    = w*(w*h[1] + x[2]) + x[3]                   # again
    = w^3*h[0] + w^2*x[1] + w*x[2] + x[3]        # and again
    """,
    given=_RECURRENCE,
    title="A recurrence, unrolled",
)

gradient_through_time = Derivation(
    """
    Derivative(h[3], w)
    = h[2] + w*Derivative(h[2], w)                  # product rule
    = h[2] + w*(h[1] + w*Derivative(h[1], w))       # one step further back
    = h[2] + w*h[1] + w^2*h[0]                      # $h_0$ does not depend on $w$
    """,
    given=_RECURRENCE,
    title="Backpropagation through time",
)

recurrence_memory = Derivation(
    """
    Derivative(h[t], x[j])
    = Derivative(w^t*c + Sum(w^(t - i)*x[i], (i, 1, t)), x[j])     # unroll
    = w^(t - j)                                                    # $x_j$ is in one term
    """,
    given=["x in reals(T)", "t in 1..T", "j in 1..t", *_RECURRENCE[1:]],
    title="How much a recurrence remembers",
)
