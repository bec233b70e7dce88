"""Random claims about chance, judged by summing over a table of outcomes in fractions."""

import operator
import random
import re
import sys
from collections import Counter
from fractions import Fraction
from itertools import combinations, product

import pytest

from derivations import FormulaError, check
from derivations.engine import Given, hidden_assumptions, parse, to_text
from derivations.engine.prover.budget import allowance
from derivations.engine.syntax import tree
from tests.derivations.engine.prover.test_soundness import prover_alone

EVENTS, NUMBERS = "ABC", "XYZ"
DECLARED = ["A, B, C in events", "X, Y, Z in random"]
OPERATIONS = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv,
    "^": operator.pow, "=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le,
    ">": operator.gt, ">=": operator.ge,
}  # fmt: skip
FUNCTIONS = {"Abs": abs, "Max": max, "indicator": int}


def value(node, table, at):
    """`table` lists the outcomes with their weights, and `at` is one of them, or the constants."""

    def mean(formula, given):
        rows = [(w, {**at, **row}) for w, row in table]
        rows = [(w, row) for w, row in rows if all(value(each, table, row) for each in given)]
        return sum(w * formula(row) for w, row in rows) / Fraction(sum(w for w, _ in rows))

    match node:
        case tree.Number():
            return node.value
        case tree.Name(name):
            return at[name]
        case tree.Negation(x):
            return -value(x, table, at)
        case tree.Binary(sign, a, b) | tree.Relation([a, b], [sign]):
            return OPERATIONS[sign](Fraction(value(a, table, at)), value(b, table, at))
        case tree.Logic(word, parts):
            truths = [value(part, table, at) for part in parts]
            return {"and": all(truths), "or": any(truths), "not": not truths[0]}[word]
        case tree.Call(name, arguments) if name in FUNCTIONS:
            return FUNCTIONS[name](*(value(each, table, at) for each in arguments))
    name, parts = getattr(node, "function", "E"), getattr(node, "arguments", None) or node.indices
    parts, given = parts, ()
    if isinstance(parts[0], tree.Conditional):
        parts, given = parts[0].subjects, parts[0].conditions
    if name == "P":
        return mean(lambda row: all(value(each, table, row) for each in parts), given)
    a, b = (lambda row, part=part: value(part, table, row) for part in (parts[0], parts[-1]))
    if name == "E":
        return mean(a, given)
    return mean(lambda row: a(row) * b(row), given) - mean(a, given) * mean(b, given)


def is_independent(names, table):
    def chance(place):
        return sum(w for w, row in table if place.items() <= row.items())

    for values in product(*({row[name] for _, row in table} for name in names)):
        place = dict(zip(names, values, strict=True))
        whole = Fraction(1)
        for name in names:
            whole *= chance({name: place[name]})
        if whole != chance(place):
            return False
    return True


def drawn_table(rng, names):
    """Independent blocks of a few outcomes; or three names that are independent only in pairs."""

    def outcome(name):
        return rng.choice((0, 1) if name in EVENTS else (-1, 0, 1, 2, 3))

    if rng.random() < 0.15:
        rows = ((0, 0, 0), (0, 1, 1), (1, 0, 1), (1, 1, 0))
        return [(Fraction(1, 4), dict(zip(names, row, strict=True))) for row in rows]
    colours, table = {name: rng.randrange(3) for name in names}, [(Fraction(1), {})]
    for colour in set(colours.values()):
        weights = [rng.randint(1, 3) for _ in range(rng.randint(2, 4))]
        block = [name for name in names if colours[name] == colour]
        rows = [(Fraction(w, sum(weights)), {x: outcome(x) for x in block}) for w in weights]
        table = [(a * b, old | new) for a, old in table for b, new in rows]
    return table


class Writer:
    def __init__(self, rng, names):
        self.pick, self.roll = rng.choice, rng.random
        self.events = [name for name in names if name in EVENTS]
        self.numbers = [name for name in names if name in NUMBERS]

    def event(self, depth=1):
        if depth and self.roll() < 0.4:
            a, b = self.event(depth - 1), self.event(depth - 1)
            return self.pick([f"({a} and {b})", f"({a} or {b})", f"(not {a})"])
        if self.events and (not self.numbers or self.roll() < 0.6):
            return self.pick(self.events)
        return f"({self.formula(0)} {self.pick(['>', '<=', '=', '>='])} {self.pick('01c')})"

    def formula(self, depth=1):
        if not self.numbers:
            return f"indicator({self.event(0)})"
        if not depth or self.roll() < 0.3:
            return self.pick(self.numbers)
        a, b = self.formula(depth - 1), self.formula(depth - 1)
        forms = [f"({a} + {b})", f"({a}*{b})", f"({a} - c)", f"{a}^2", f"Abs({a})", f"(c*{a})"]
        return self.pick([*forms, f"Max({a}, {b})", f"({a} - E[{b}])^2"])

    def average(self):
        given = f" | {self.event(0)}" if self.roll() < 0.2 else ""
        if not self.numbers or self.roll() < 0.3:
            return f"P({self.event()}{given})"
        a, b = self.formula(), self.formula(0)
        return self.pick([f"E[{a}{given}]", f"E[{a}]", f"Var({a})", f"Cov({a}, {b})"])

    def side(self):
        a, b = self.average(), self.average()
        return self.pick(
            [a, a, a, f"{a} + {b}", f"{a}*{b}", f"{a} - {b}", f"{a}^2", f"2*{a}", "0", "1"]
        )


def example(seed):
    """A claim, and given lines that one table is known to meet."""
    rng = random.Random(seed)
    names = rng.choice(["ABC", "XYZ", "XYZ", "AXY"])
    table, writer, at = drawn_table(rng, names), Writer(rng, names), {"c": rng.choice((-1, 0, 2))}
    sets = (each for size in (2, 3) for each in combinations(names, size))
    lines = [f"independent({', '.join(x)})" for x in sets if is_independent(x, table)]
    lines = [line for line in lines if rng.random() < 0.7]
    for _ in range(rng.choice((0, 0, 1, 2))):
        moments = [form.format(x) for x in writer.numbers for form in ("E[{}]", "Var({})")]
        average = rng.choice(moments) if moments and rng.random() < 0.5 else writer.average()
        try:
            found = Fraction(value(parse(average), table, at))
        except ZeroDivisionError:
            continue
        lines.append(f"{average} {rng.choice(['=', '=', '<=', '>='])} {found}")
    left = writer.side()
    slips = list(map(to_text, hidden_assumptions(parse(left), Given.read(DECLARED))))
    right = rng.choice(slips) if slips and rng.random() < 0.5 else writer.side()
    claims = [f"{left} {sign} {right}" for sign in ("=", "<=", ">=", "<", ">")]
    # Only a claim that fails on the table can expose a false proof.
    failing = [claim for claim in claims[1:] if not holds(claim, table, at)]
    return rng.choice(failing if rng.random() < 0.5 else claims), lines, table, at


def holds(claim, table, at):
    try:
        return value(parse(claim), table, at)
    except ZeroDivisionError:
        return False


def confirm(seed):
    claim, lines, table, at = example(seed)
    if prover_alone(claim, DECLARED + lines, work=30_000):
        assert holds(claim, table, at), (seed, claim, lines, table)
        return "proved"
    verdict = None
    with allowance(60_000):
        try:
            verdict = check(claim, DECLARED + lines)
        except FormulaError:
            return "no distribution found"
    found = (verdict.counterexample or {}) if verdict is not None else {}
    columns = {x: found[x] for x in (*EVENTS, *NUMBERS, "probability") if x in found}
    numbers = [*(x for column in columns.values() for x in column), found.get("c", 0)]
    if not columns or not all(getattr(x, "is_Rational", True) for x in numbers):
        return "other"
    rows = [
        dict(zip(columns, (Fraction(str(x)) for x in row), strict=True))
        for row in zip(*columns.values(), strict=True)
    ]
    table = [(row.pop("probability"), dict.fromkeys(EVENTS + NUMBERS, 0) | row) for row in rows]
    at = {"c": Fraction(str(found.get("c", 0)))}
    assert sum(w for w, _ in table) == 1 and min(w for w, _ in table) > 0, (seed, verdict)
    assert not holds(claim, table, at), (seed, claim, lines, verdict)
    for line in lines:
        names = [name for name in EVENTS + NUMBERS if re.search(rf"\b{name}\b", line)]
        if line.startswith("independent"):
            assert is_independent(names, table), (seed, claim, lines, verdict)
        elif set(names) <= columns.keys():
            assert holds(line, table, at), (seed, claim, lines, verdict)
    return "refuted"


def test_proofs_hold_on_a_table_and_counterexamples_fail_on_theirs():
    outcomes = Counter(map(confirm, range(80)))
    assert outcomes["proved"] >= 5 and outcomes["refuted"] >= 40
    assert not outcomes["no distribution found"]


@pytest.mark.parametrize(
    ("claim", "lines", "outcomes"),
    [
        ("E[X*Y] = E[X]*E[Y]", [], 2),
        ("Var(X + Y) = Var(X) + Var(Y)", [], 2),
        ("E[X^2*Y] = E[X^2]*E[Y]", ["Cov(X, Y) = 0"], 3),
        ("P(A | B) = P(B | A)", ["P(A) > 0", "P(B) > 0"], 2),
        ("P(A, B) = P(A)*P(B)", [], 2),
        ("P(A, B, C) = P(A)*P(B)*P(C)", [f"independent({x})" for x in ("A, B", "B, C", "A, C")], 4),
    ],
)
def test_a_hidden_assumption_is_refuted_by_the_smallest_table(claim, lines, outcomes):
    assert len(check(claim, DECLARED + lines).counterexample["probability"]) == outcomes


if __name__ == "__main__":
    print(Counter(map(confirm, range(*map(int, sys.argv[1:])))))
