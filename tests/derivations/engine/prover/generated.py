"""Random claims: a formula, rewritten by laws of which many hold only on some domains."""

from fractions import Fraction

HALF = Fraction(1, 2)
NUMBERS = [0, 1, 1, 2, 2, 3, -1, HALF]
EXPONENTS = [2, 2, 3, -1, -2, HALF, -HALF, 3 * HALF, -3 * HALF, Fraction(2, 3), "w", 0]
REALS = [0, 1, -1, 2, -2, HALF, -HALF, 3, Fraction(7, 5), Fraction(1, 10), Fraction(-13, 4), 9]
RANGES = {
    "{} in reals": lambda x: True,
    "{} > 0": lambda x: x > 0,
    "{} >= 0": lambda x: x >= 0,
    "{} < 0": lambda x: x < 0,
    "{} != 0": lambda x: x != 0,
    "0 < {} < 1": lambda x: 0 < x < 1,
    "0 <= {} <= 1": lambda x: 0 <= x <= 1,
    "{} > 1": lambda x: x > 1,
    "{} in {{0, 1}}": lambda x: x in (0, 1),
    "{} in counts": lambda x: x >= 0 and x == int(x),
}
LINKS = {
    "": lambda p: True,
    "x < w": lambda p: p["x"] < p["w"],
    "x + w <= 1": lambda p: p["x"] + p["w"] <= 1,
    "x*w >= 0": lambda p: p["x"] * p["w"] >= 0,
    "i != j": lambda p: p["i"] != p["j"],
    "K >= 2": lambda p: p["K"] >= 2,
}
VECTORS = ["z in reals(K)", "P in simplex(K)", "y in onehot(K)", "a in positives(K)"]


class Domain:
    def __init__(self, rng):
        self.ranges = {name: rng.choice(list(RANGES)) for name in "xw"}
        self.link = rng.choice(["", "", "", *LINKS])
        if not list(self.points(rng, 60)):
            self.link = ""

    @property
    def given(self):
        ranges = [line.format(name) for name, line in self.ranges.items()]
        return [*ranges, "i, j in 1..K", *VECTORS, self.link]

    def points(self, rng, count):
        for _ in range(count):
            size = rng.randint(1, 4)
            weights = [rng.randint(1, 5) for _ in range(size)]
            hot = rng.randrange(size)
            point = {
                **{n: rng.choice(list(filter(RANGES[r], REALS))) for n, r in self.ranges.items()},
                "K": size,
                "i": rng.randint(1, size),
                "j": rng.randint(1, size),
                "z": [rng.choice(REALS) for _ in range(size)],
                "a": [rng.choice([x for x in REALS if x > 0]) for _ in range(size)],
                "P": [Fraction(weight, sum(weights)) for weight in weights],
                "y": [int(n == hot) for n in range(size)],
            }
            if LINKS[self.link](point):
                yield point


def formula(rng, depth, vectors, earlier=None):
    """Parts recur, since mistakes in algebra show where things cancel."""
    earlier = [] if earlier is None else earlier

    def inner():
        if earlier and rng.random() < 0.25:
            return rng.choice(earlier)
        part = rng.choice([formula, formula, positive])(rng, depth - 1, vectors, earlier)
        earlier.append(part)
        return part

    if depth == 0 or rng.random() < 0.1:
        if vectors and rng.random() < 0.7:
            entry = ("entry", rng.choice("zzPPya"), rng.choice("iij"))
            return rng.choice([entry] * 6 + [("delta", "i", "j"), "K"])
        return rng.choice(["x", "x", "w", rng.choice(NUMBERS)])
    roll = rng.random()
    if vectors and roll < 0.25:
        if rng.random() < 0.15:
            first, last = rng.choice([(2, "K"), (1, "j"), (1, ("-", "K", 1)), ("j", "K")])
            return ("Sum from", inner(), "i", first, last)
        return ("Sum", inner(), rng.choice("iij"))
    if roll < 0.6:
        return (rng.choice("++--***/"), inner(), inner())
    if roll < 0.72:
        return ("^", inner(), rng.choice(EXPONENTS))
    if roll < 0.92:
        return (rng.choice(["log", "log", "exp", "sqrt", "Abs", "sigma"]), inner())
    if roll < 0.97:
        return (rng.choice(["Max", "Min"]), inner(), inner())
    return ("if positive", inner(), inner(), inner())


def positive(rng, depth, vectors, earlier):
    """Few formulas are defined everywhere. These are, under any root, log or fraction bar."""

    def inner():
        return positive(rng, depth - 1, vectors, earlier)

    anything = formula(rng, min(max(depth - 1, 0), 1), vectors, earlier)
    if depth <= 0:
        entries = [("entry", name, rng.choice("ij")) for name in "aP"] * vectors
        bracket = ("+", 1, ("^", anything, 2))
        return rng.choice([2, HALF, ("exp", anything), bracket, bracket, *entries, *entries])
    return rng.choice(
        [
            lambda: (rng.choice("++*/"), inner(), inner()),
            lambda: ("/", inner(), ("^", inner(), rng.choice(EXPONENTS))),
            lambda: ("^", inner(), rng.choice(EXPONENTS)),
            lambda: ("log", ("+", 1, inner())),
            lambda: ("Sum", inner(), rng.choice("ij")) if vectors else ("sigma", anything),
        ]
    )()


def swapped(f, old, new):
    if not isinstance(f, tuple):
        return new if f == old else f
    parts = tuple(swapped(part, old, new) for part in f)
    if f[0].startswith("Sum") and not isinstance(new, str):
        return (*parts[:2], f[2], *parts[3:])  # a number cannot be the index of a sum
    return parts


def laws(f, other):
    """Other ways to write f, if the domain allows."""
    yield from [("/", ("*", f, other), other), ("-", ("+", f, other), other)]
    yield from [("exp", ("log", f)), ("log", ("exp", f)), ("sqrt", ("^", f, 2))]
    match f:
        case ("+" | "*" | "Max" | "Min" as operator, a, b):
            yield from [(operator, b, a)] * 2
    match f:
        case ("*", a, ("+" | "-" as operator, b, c)):
            yield from [(operator, ("*", a, b), ("*", a, c))] * 9
        case ("log", ("*" | "/" as operator, a, b)):
            yield from [("+" if operator == "*" else "-", ("log", a), ("log", b))] * 9
        case ("log", ("^", a, b)):
            yield from [("*", b, ("log", a)), ("*", b, ("log", ("Abs", a)))] * 5
        case ("exp", ("+", a, b)):
            yield from [("*", ("exp", a), ("exp", b))] * 9
        case ("sqrt", ("*" | "/" as operator, a, b)):
            yield from [(operator, ("sqrt", a), ("sqrt", b))] * 9
        case ("^", ("^", a, b), c):
            yield from [("^", a, ("*", b, c))] * 9
        case ("^", a, b):
            yield from [("exp", ("*", b, ("log", a))), ("*", a, ("^", a, ("-", b, 1)))] * 3
        case ("Abs", a):
            yield from [a, ("Max", a, ("-", 0, a)), ("if positive", a, a, ("-", 0, a))] * 3
        case ("Max", a, b):
            yield from [a, ("/", ("+", ("+", a, b), ("Abs", ("-", a, b))), 2)] * 3
        case ("sigma", a):
            yield from [("-", 1, ("sigma", ("-", 0, a)))] * 6
        case ("Sum", ("+" | "-" as operator, a, b), i):
            yield from [(operator, ("Sum", a, i), ("Sum", b, i))] * 9
        case ("Sum", ("*" | "/" as operator, a, b), i):
            yield from [(operator, ("Sum", a, i), b), ("*", a, ("Sum", b, i))] * 5
        case ("Sum", ("Sum", a, i), j):
            yield from [("Sum", ("Sum", a, j), i)] * 9
        case ("Sum", a, i):
            j = "j" if i == "i" else "i"
            rest = ("Sum from", a, i, 2, "K")
            yield from [
                ("Sum", swapped(a, i, j), j),
                ("+", swapped(a, i, 1), rest),
                ("*", "K", a),
            ] * 3
        case ("entry", _, "j"):
            yield from [("Sum", ("*", ("delta", "i", "j"), swapped(f, "j", "i")), "i")] * 6


def rewritten(rng, f, vectors):
    can_descend = isinstance(f, tuple) and f[0] not in ("entry", "delta")
    if can_descend and rng.random() < 0.45:
        position = 1 if f[0].startswith("Sum") else rng.randrange(1, len(f))
        return (*f[:position], rewritten(rng, f[position], vectors), *f[position + 1 :])
    return rng.choice(list(laws(f, formula(rng, 1, vectors))))


def mutated(rng, f):
    if not isinstance(f, tuple) or f[0] in ("entry", "delta") or rng.random() < 0.3:
        return rng.choice([("-", 0, f), ("*", 2, f), ("+", f, 1), ("Abs", f), swapped(f, "i", "j")])
    position = 1 if f[0].startswith("Sum") else rng.randrange(1, len(f))
    return (*f[:position], mutated(rng, f[position]), *f[position + 1 :])


def claim(rng):
    """A left side, a relation and a right side."""
    vectors = rng.random() < 0.55
    left = right = formula(rng, rng.randint(2, 3), vectors)
    if rng.random() < 0.35:
        right = rng.choice([0, 1, formula(rng, 2, vectors), mutated(rng, left)])
        return (left, rng.choice(["<", "<="]), right)[:: rng.choice([1, -1])]
    for _ in range(rng.randint(1, 2)):
        right = rewritten(rng, right, vectors)
    if rng.random() < 0.2:
        right = mutated(rng, right)
    if rng.random() < 0.25:
        by = ("entry", rng.choice("zP"), "j") if vectors else "x"
        left, right = (("Derivative", side, by) for side in (left, right))
    return left, "=", right
