"""The functions of vectors and distributions."""

from .record import Action, Function, Layout, Sign

DOT = Function(
    "dot(w, h) := Sum(w*h)",
    action=Action.VECTORS_TO_NUMBER,
    layout=Layout.INNER_PRODUCT,
    title="the dot product",
)

SOFTMAX = Function(
    "softmax(z) := exp(z)/Sum(exp(z))", action=Action.VECTOR_TO_VECTOR, title="the softmax"
)

BERNOULLI = Function(
    "Bernoulli(p) := (1 - p, p)", action=Action.DISTRIBUTION, domain="p*(1 - p) >= 0"
)

CROSS_ENTROPY = Function(
    "H(P, Q) := -Sum(P*log(Q))",
    other_forms=("H(P) := -Sum(P*log(P))",),
    action=Action.VECTORS_TO_NUMBER,
)

KL_DIVERGENCE = Function(
    # Not P*log(P/Q), which would be undefined for an outcome that neither distribution allows.
    "KL(P, Q) := Sum(P*log(P) - P*log(Q))",
    action=Action.VECTORS_TO_NUMBER,
    worked_as=("Sum(P*log(P/Q))", "H(P, Q) - H(P)"),
    layout=Layout.DIVERGENCE,
    sign=Sign(r"D_{\mathrm{KL}}", 'D_("KL")', "the KL divergence"),
    title="the KL divergence",
)
