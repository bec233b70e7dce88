"""Arithmetic that a student can follow: `@values`, `{numbers}`, tables and columns of a file."""

import math
from dataclasses import replace
from decimal import ROUND_HALF_UP, Decimal

import pytest

from derivations import check
from derivations.engine import Given, parse
from handouts.document import Table
from handouts.sheet.approximation import Approximation
from tests.handouts.sheet.sheets import (
    all_of,
    block,
    faults_of,
    lines_of,
    solution,
    statuses,
    variant_of,
    warnings_of,
    words,
)


def worked(given, *lines):
    variant = variant_of("## A\n" + block("given", *given) + "Find it.\n" + solution(*lines))
    assert statuses(variant) == {"proved"}
    return variant


def cells(document):
    [table] = all_of(Table, document)
    return [[words(cell) for cell in row] for row in (table.header, *table.rows)]


@pytest.mark.parametrize(
    ("given", "lines", "printed"),
    [
        (["x := 2", "z := 3*x + 1"], ["z^2 + x", "= @values", "= @exact"], ["= 7^2 + 2", "= 51"]),
        (["p := 1/3", "q := 1 - p"], ["p*q", "= @values"], ["= 1/3*(2/3)"]),
        (["h := sigma(1)"], ["h + 1", "= @values", "~= @rounded"], ["~= 0.731 + 1", "~= 1.731"]),
        (["h := sigma(1)"], ["100*h", "= @values", "~= @rounded"], ["~= 100*0.73106", "~= 73.106"]),
        (["h := sigma(1)"], ["100*h", "~= @values", "~= @rounded(1)"], ["~= 100*0.731", "~= 73.1"]),
        (["h := sigma(1)"], ["h", "= @values", "~= @rounded"], ["~= 0.731"]),
        (["r := sqrt(2)"], ["r/r", "= @values", "= @exact"], ["~= 1.414/1.414", "~= 1"]),
        (["h := sigma((0, 1))"], ["2*h[1]", "= @values"], ["= 2*(1/2)"]),
        (["h := sigma(1)"], ["h*x + pi", "= @values"], ["~= 0.731*x + pi"]),
        (["w[0] := 8", "w[t+1] := w[t]/2"], ["w[2] - w[3]", "= @values"], ["= 2 - 1"]),
        (
            ["w := 2", "h := w^2", "L := 3*h"],
            ["Derivative(L, h)*Derivative(h, w)", "= @values"],
            ["= 3*4"],
        ),
        (
            ["h := sigma(1)"],
            ["h + 1 + 1", "= @values", "= 0.731 + 2", "~= @rounded"],
            ["~= 0.731 + 1 + 1", "= 0.731 + 2", "~= 2.731"],
        ),
        (
            ["r := sqrt(2)"],
            ["r^2/32", "= @values", "~= @rounded"],
            ["~= 1.414214^2/32", "~= 0.063"],
        ),
        (["h := sigma(1)", "k := 1 + 1"], ["k*t = h", "<=> @values"], ["<=> 2*t = h"]),
        (["p := 0.1*0.2"], ["p + 1", "= @numbers", "= @exact"], ["= 0.1*0.2 + 1", "= 1.02"]),
        (
            ["p := 0.1*0.2"],
            ["Derivative(p^2, p)", "= @numbers", "= @exact"],
            ["= Subs(Derivative(p^2, p), p, 0.1*0.2)", "= 0.04"],
        ),
    ],
)
def test_each_name_becomes_its_value(given, lines, printed):
    found = lines_of(worked(given, *lines).solutions)
    assert found[1:] == printed


def test_the_printed_line_and_the_exact_one_both_give_the_answer():
    draw = block("draw", "a, b in -3..3", "v in vector(2, {-20, 0.5, 7})")
    given = block("given", "h := sigma((a, b))", "y := v[1]*h[1] + v[2]*h[2]")
    shown = "{value}`a`, {value}`b`, {value}`v`\n"
    steps = solution("y", "= v[1]*h[1] + v[2]*h[2]", "= @values", "~= @rounded")
    for paper in range(1, 25):
        variant = variant_of(f"## A\n{draw}{given}{shown}{steps}", paper)
        a, b, v = eval(words(variant.student.problems[0].blocks))
        exact = sum(weight / (1 + math.exp(-z)) for weight, z in zip(v, (a, b), strict=True))
        answer = variant.solutions.problems[0].answer.value
        by_hand = eval(lines_of(variant.solutions)[2].partition(" ")[2])
        for value in (exact, by_hand):
            assert Decimal(f"{value:.12f}").quantize(answer, ROUND_HALF_UP) == answer
        assert statuses(variant) == {"proved"}


def test_the_answer_is_from_exact_values_even_if_the_last_line_is_rounded():
    answer = worked(["h := sigma(1)"], "3*h", "= @values").solutions.problems[0].answer
    assert (answer.value, answer.tolerance) == (Decimal("2.193"), Decimal("0.0005"))


def test_a_typed_answer_that_has_only_the_rounded_lines_digits_is_refuted():
    text = "## A\n" + block("given", "h := sigma(1)")
    assert "refuted" in statuses(variant_of(text + solution("3*h", "= @values", "~= 2.19300")))
    assert "refuted" in statuses(variant_of(text + solution("3*h", "= @values", "= 3*0.732")))


@pytest.mark.parametrize(
    "change",
    [
        {"roundings": ((parse("h"), parse("0.732")),)},
        {"formula": parse("3*0.732")},
        {"before": parse("4*h")},
        {"above": parse("3*0.7311")},
    ],
)
def test_an_approximation_is_refuted_if_any_part_of_it_is_wrong(change):
    line = parse("3*h"), "~=", parse("3*0.731"), "", Given.read("h := sigma(1)")
    step = Approximation(*line, roundings=((parse("h"), parse("0.731")),), rounded=parse("2.193"))
    assert (step.status, replace(step, **change).status) == ("proved", "refuted")


@pytest.mark.parametrize("claim", ["0*(1/0) ~= 0.0", "0*log(x) ~= 0.0", "0.0625 ~= 0.062"])
def test_a_rounding_needs_a_number_that_is_defined(claim):
    assert check(claim).status == "refuted"


def test_numbers_in_prose_count_as_shown():
    text = "## A\n" + block("draw", "TP, FP in 3..3") + "Work out {numbers}`TP / (TP + FP)`.\n"
    variant = variant_of(text + solution("TP / (TP + FP)", "= @exact"))
    assert "Work out 3/(3 + 3)." in words(variant.student)
    assert variant.warnings == ()


DESCENT = "## A\n" + block("given", "L := (x - 1)^2", "w[0] := 4", "w[t+1] := w[t]/2")


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (
            ["over: t in 0..1", "of: w[t]", "of: sqrt(w[t]) # root"],
            [["t", "w[t]", "root"], ["0", "4", "2.000"], ["1", "2", "1.414"]],
        ),
        (["of: L", "over: x in {0.5, 3}"], [["x", "L"], ["0.5", "0.25"], ["3", "4"]]),
        (["of: w[1]", "of: 1/3", "decimals: 1"], [["w[1]", "1/3"], ["2.0", "0.3"]]),
        (
            ["of: u - 10*v", "over: u in 1..2", "over: v in {0, 1}"],
            [["u - 10*v", "v = 0", "v = 1"], ["u = 1", "1", "-9"], ["u = 2", "2", "-8"]],
        ),
    ],
)
def test_a_table_holds_any_values(lines, expected):
    assert cells(variant_of(DESCENT + block("table values", *lines)).student) == expected


def test_a_blank_table_is_filled_in_the_key_alone():
    table = block("table values blank", "over: t in 1..2", "of: w[t]^2", "show: w[t]")
    variant = variant_of(DESCENT + table)
    assert cells(variant.student)[1:] == [["1", "", "2"], ["2", "", "1"]]
    assert cells(variant.solutions)[1:] == [["1", "4", "2"], ["2", "1", "1"]]


def test_a_blank_table_needs_its_drawn_values_shown():
    text = (
        "## A\n"
        + block("draw", "a in 2..9")
        + block("table values blank", "of: a*t", "over: t in 1..2")
    )
    assert "the drawn `a`" in warnings_of(text)[0][1]
    assert warnings_of(text + "{value}`a`") == []


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["over: t in 0..1"], "Say what the table holds"),
        (["of: t", "over: t in 1..10^9"], "at most 40 rows"),
        (["of: t", "over: 0 < t < 1"], "Write a name and its values"),
        (["of: 1/t", "over: t in 0..1"], "is undefined"),
        (["of: q*t", "over: t in 0..1"], "`q` has no value"),
    ],
)
def test_a_table_that_cannot_be_filled_is_refused(lines, message):
    assert message in faults_of(DESCENT + block("table values", *lines))[0][1]


def with_file(folder, content, *lines):
    (folder / "homes.csv").write_bytes(content)
    return "## A\n" + block("columns", "file: homes.csv", *lines)


@pytest.mark.parametrize(
    "content",
    [
        b"Area,Price\n1,2.5\n3,-4\n",
        b"\xef\xbb\xbfArea;Price\r\n1;2,5\r\n3;-4\r\n\r\n",
        "Name\tarea\tPrice\nZoë\t1\t2.50\nBob\t3.0\t-4\n".encode("utf-16"),
    ],
)
def test_columns_become_vectors_and_matrices(tmp_path, content):
    text = with_file(tmp_path, content, "y: Price", "X: Area, Price")
    variant = variant_of(text + "{value}`y` {value}`X.T @ y`", folder=tmp_path)
    assert words(variant.student.problems[0].blocks) == "(2.5, -4) (-9.5, 22.25)"


@pytest.mark.parametrize(
    ("content", "line", "message"),
    [
        (b"a,b\n1,2\n3,\n5,6\n", "x: b", 'Row 3, column "b" has no number'),
        (b"a;b\n1,200;2\n3,400;4\n", "x: a", "could be 1.200 or 1200"),
        (b"Area,b\n1,2\n3,4\n", "x: Aria", "Did you mean `Area`?"),
        (b"a,b\nA,1\nB,2\nTotal,3\n", "x: b", "Row 4 seems to sum up"),
        (b"a\n" + b"1\n" * 101, "x: a", "from 2 to 100 entries"),
    ],
)
def test_a_column_that_is_in_doubt_is_refused(tmp_path, content, line, message):
    assert message in faults_of(with_file(tmp_path, content, line), folder=tmp_path)[0][1]


def test_some_rows_can_be_taken(tmp_path):
    text = with_file(tmp_path, b"a,b\n1,NA\n2,5\n3,6\n", "rows: 2..3", "x: b") + "{value}`x`"
    assert words(variant_of(text, folder=tmp_path).student).endswith("(5, 6)")
