"""The functions of linear algebra. `semantics.matrices` gives the primitives their meaning."""

from .record import Action, Function, Layout, Sign

DET = Function(
    "det(A)",
    action=Action.ON_ARRAYS,
    shapes=("(n,n)->()",),
    layout=Layout.BRACKETED,
    sign=Sign(r"\det", "det", "the determinant"),
    title="the determinant",
)

INV = Function("inv(A)", action=Action.ON_ARRAYS, shapes=("(n,n)->(n,n)",), layout=Layout.INVERSE)

MATRIX_POWER = Function(
    "matrix_power(A, k)",
    action=Action.ON_ARRAYS,
    shapes=("(n,n),()->(n,n)",),
    layout=Layout.MATRIX_POWER,
)

DIAG = Function(
    "diag(A)",
    action=Action.ON_ARRAYS,
    shapes=("(n)->(n,n)", "(n,n)->(n)"),
    layout=Layout.BRACKETED,
    sign=Sign(r"\operatorname{diag}", 'op("diag")', "diag"),
)

TRACE = Function(
    "trace(A) := Sum(diag(A))",
    action=Action.ON_ARRAYS,
    shapes=("(n,n)->()",),
    layout=Layout.BRACKETED,
    sign=Sign(r"\operatorname{tr}", 'op("tr")', "the trace"),
    title="the trace",
)

OUTER = Function(
    "outer(u, v) := u @ v.T",
    action=Action.ON_ARRAYS,
    shapes=("(n),(m)->(n,m)",),
    layout=Layout.OUTER_PRODUCT,
    title="the outer product",
)

NORM = Function(
    "norm(x) := sqrt(Sum(x^2))",
    other_forms=("norm(x, p) := Sum(Abs(x)^p)^(1/p)",),
    action=Action.ON_ARRAYS,
    shapes=("(n)->()", "(n,m)->()", "(n),()->()"),
    layout=Layout.NORM,
    title="the norm",
)

MEAN = Function(
    "mean(z)",
    action=Action.ON_ARRAYS,
    shapes=("(n)->()", "(n,m)->()"),
    layout=Layout.BRACKETED,
    sign=Sign(r"\operatorname{mean}", 'op("mean")', "the mean"),
    title="the mean",
)

EYE = Function(
    "eye(n)",
    action=Action.ON_ARRAYS,
    shapes=("n->(n,n)",),
    layout=Layout.CONSTANT,
    sign=Sign("I", "I", "the identity matrix"),
)

ZEROS = Function(
    "zeros(n)",
    other_forms=("zeros(n, m)",),
    action=Action.ON_ARRAYS,
    shapes=("n->(n)", "n,m->(n,m)"),
    layout=Layout.CONSTANT,
    sign=Sign(r"\mathbf{0}", "bold(0)", "zeros"),
)

ONES = Function(
    "ones(n)",
    other_forms=("ones(n, m)",),
    action=Action.ON_ARRAYS,
    shapes=("n->(n)", "n,m->(n,m)"),
    layout=Layout.CONSTANT,
    sign=Sign(r"\mathbf{1}", "bold(1)", "ones"),
)
