"""Random claims as a careless student would make them: each rule applied, no condition checked."""

from tests.derivations.engine.prover.generated import RANGES

SMALL = ["0", "0", "1", "1", "2", "(-1)", "(1/2)"]
RELATIONS = ["<", "<=", ">", ">=", "=", "!="]


def ranges(rng, names):
    return [rng.choice([*RANGES, "{} = 0", "{} in reals"]).format(name) for name in names]


def with_slope(rng, depth):
    """A formula, and its derivative by x wherever nothing goes wrong."""
    if depth == 0:
        constant = rng.choice([*SMALL, "a"])
        return rng.choice([("x", "1")] * 2 + [(constant, "0"), (f"(x - {constant})", "1")])
    (u, du), (v, dv), (c, _) = (with_slope(rng, rng.randrange(depth)) for _ in range(3))
    n = rng.choice(["2", "2", "3", "0", "(-1)", "(1/2)", "(3/2)", "a"])
    case = f"{c} {rng.choice(RELATIONS)} 0"

    def either(condition, chosen, otherwise):
        return f"Piecewise(({chosen}, {condition}), ({otherwise}, otherwise))"

    step = either(case, 1, 0)
    return rng.choice(
        [
            (f"({u} + {v})", f"({du} + {dv})"),
            (f"({u}*{v})", f"({du}*{v} + {u}*{dv})"),
            (f"({u}/{v})", f"(({du}*{v} - {u}*{dv})/{v}^2)"),
            (f"({u}^{n})", f"({n}*{u}^({n} - 1)*{du})"),
            (f"(0^({u}^2))", "0"),
            (f"exp({u})", f"(exp({u})*{du})"),
            (f"log({u})", f"({du}/{u})"),
            (f"Abs({u})", either(f"{u} >= 0", du, f"-{du}")),
            (f"Max({u}, {v})", either(f"{u} > {v}", du, dv)),
            (f"Min({u}, {v})", either(f"{u} <= {v}", du, dv)),
            (either(case, u, v), either(case, du, dv)),
            (f"({step}*{u})", f"({step}*{du})"),
        ]
    )


def derivative(rng):
    f, slope = with_slope(rng, rng.randint(1, 3))
    if rng.random() < 0.2:
        return f"Derivative(w*{f}, w, x) = {slope}", ranges(rng, "xa")
    return f"Derivative({f}, x) = {slope}", ranges(rng, "xa")


def integral(rng):
    f, slope = with_slope(rng, rng.randint(1, 2))
    start, end = rng.sample([*SMALL, "w"], 2)
    difference = f"Subs({f}, x, {end}) - Subs({f}, x, {start})"
    claims = [
        f"Integral({slope}, (x, {start}, {end})) = {difference}",
        f"Derivative(Integral({f}, (x, {start}, w)), w) = Subs({f}, x, w)",
    ]
    return rng.choice(claims), ranges(rng, "wa")


def limit(rng):
    (f, slope), point = with_slope(rng, rng.randint(1, 2)), rng.choice([*SMALL, "a"])
    side, there = rng.choice(["", ", '+'", ", '-'"]), f"Subs({f}, x, {point})"
    claims = [
        f"Limit({f}, x, {point}{side}) = {there}",
        f"Limit(({f} - {there})/(x - {point}), x, {point}{side}) = Subs({slope}, x, {point})",
        f"Limit(Subs({f}, x, exp(-t)), t, oo) = Subs({f}, x, 0)",
        f"Limit(exp(-t)*Subs({f}, x, exp(t)), t, {rng.choice(['oo', '-oo'])}) = {point}",
    ]
    return rng.choice(claims), ranges(rng, "a")


def solving(rng):
    outer = rng.choice(
        ["{}", "log({})", "log(1 + {})", "sqrt(1 + {})", "exp({})", "({})^2", "1/({})"]
    )
    factor, root = (
        rng.choice(["a", "x", "a*w", "(a - w)", "exp(a)", "a^2"]),
        rng.choice([*SMALL, "w"]),
    )
    left, right = outer.format(f"{factor}*x"), outer.format(f"{factor}*{root}")
    if rng.random() < 0.4:
        return f"delta({left}, {right}) = delta(x, {root})", ranges(rng, "aw")
    return f"x = {root}", [f"{left} = {right}", *ranges(rng, "aw")]


def signs(rng):
    def product():
        factors = rng.sample(["x", "w", "a", "(x - w)"], rng.randint(1, 3))
        return "*".join(f"{f}^({rng.choice([1, 1, 1, -1, -1, 2, 3, -2])})" for f in factors)

    known = product()
    claimed = rng.choice([product(), known.replace("^(1)", "^(-1)", 1), f"{known}*{product()}"])
    relation, other = rng.choices([">", ">", ">=", "!=", "<"], k=2)
    return f"{claimed} {relation} 0", [f"{known} {other} 0", *ranges(rng, "a")]


def for_all(rng):
    first, second, third = rng.sample(["z[i]", "z[j]", "m", "m", "0", "1"], 3)
    up, again = rng.choices(["<", "<=", "<="], k=2)
    lines = [
        f"{first} {up} {second} {again} {third} for all i",
        f"z[i] in {{0, {rng.choice(['1', 'm', '-1'])}}} for all i",
        f"Sum({rng.choice(['z[i]', 'Abs(z[i])', 'Max(z[i], 0)'])}, i) {rng.choice(RELATIONS)} m",
    ]
    left = rng.choice(["Sum(z[i], i)", "Sum(z[i]^2, i)", "Sum(Abs(z[i]), i)", "z[i]", "z[j]", "m"])
    right = rng.choice(["K*m", "m", "0", "K", "z[j]", "Sum(z[i], i)"])
    given = ["i, j in 1..K", "z in reals(K)", *rng.sample(lines, rng.randint(1, 2))]
    return f"{left} {rng.choice(['=', '<=', '>=', '<'])} {right}", given


def series(rng):
    first, last = rng.choice([("0", "oo"), ("1", "oo"), ("-oo", "0"), ("0", "n"), ("2", "n")])
    top = "0" if last == "oo" else f"r^({last} + 1)"
    bottom = "0" if first == "-oo" else f"r^{first}"
    claim = f"Sum(r^k, (k, {first}, {last})) = ({bottom} - {top})/(1 - r)"
    return claim, ["n in counts", *ranges(rng, "r")]


KINDS = [derivative, integral, limit, solving, signs, for_all, series]
