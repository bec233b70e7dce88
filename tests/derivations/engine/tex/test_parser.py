from contextlib import suppress
from dataclasses import fields

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derivations import FormulaError
from derivations.engine.tex import COMMANDS, MAX_LENGTH, MAX_NESTING, parse, to_mathml, to_typst
from derivations.engine.tex import parser as tree


def sketch(node):
    match node:
        case tree.Symbol(text) | tree.Verbatim(text) | tree.Bracket(text):
            return text
        case tree.Row(items) | tree.Text(items):
            return list(map(sketch, items))
        case tree.Command(name, arguments, option):
            return (name, *map(sketch, filter(None, (option, *arguments))))
        case tree.Scripted(base, scripts, primes):
            return (sketch(base), {sign: sketch(script) for sign, script in scripts}, primes)
        case tree.Fenced(opening, body, closing):
            return tuple(map(sketch, (opening, body, closing)))
        case tree.Table(name, rows):
            return (name, [list(map(sketch, row)) for row in rows])


def within(part):
    if isinstance(part, tuple):
        for each in part:
            yield from within(each)
    elif isinstance(part, tree.Node):
        yield part
        yield from within(tuple(getattr(part, field.name) for field in fields(part)))


def typed(place):
    return place.text[place.start : place.end]


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        ("x^23 + 0.25", [("x", {"^": "2"}, 0), "3", "+", "0.25"]),
        (r"\frac12 x", [(r"\frac", "1", "2"), "x"]),
        (r"\hat p_i'", [((r"\hat", "p"), {"_": "i"}, 1)]),
        (r"\sqrt[n]{x}", [(r"\sqrt", ["n"], ["x"])]),
        (r"{a + b \over c} d", [[(r"\over", ["a", "+", "b"], ["c"])], "d"]),
        (r"{\color{red} a b} c", [[(r"\color", "red", ["a", "b"])], "c"]),
        (r"\left\langle a \right. := \bigl{(}", [("⟨", ["a"], ""), ":=", (r"\bigl", "(")]),
        (r"\text{if $x$ is}", [(r"\text", ["if ", ["x"], " is"])]),
        (r"\kern-2pt x", [(r"\kern", "-2pt"), "x"]),
        (r"\nonesuch{a}", [r"\nonesuch", ["a"]]),
        (r"\begin{align} a &= b \\[2pt] \end{align}", [("align", [[["a"], ["=", "b"]]])]),
        (r"a \\ b", ("", [[["a"]], [["b"]]])),
    ],
)
def test_it_groups_as_tex_does(latex, expected):
    assert sketch(parse(latex)) == expected


def test_each_node_knows_where_it_was_typed():
    _, *nodes = within(parse(" \\frac{a} b^2\n+ \\text{if $y$} "))
    assert [typed(node.place) for node in nodes] == [
        *(r"\frac{a} b^2", r"\frac{a} b", "{a}", "a", "b", "2"),
        *("+", r"\text{if $y$}", "{if $y$}", "if ", "y", "y"),
    ]


@pytest.mark.parametrize("write", [to_typst, to_mathml])
@pytest.mark.parametrize(
    ("latex", "culprit"),
    [(r"a + \nonesuch b", r"\nonesuch"), ("a + x^2^3", "x^2^"), (r"\text{a $b }$}", "}")],
)
def test_an_error_knows_its_place(write, latex, culprit):
    with pytest.raises(FormulaError) as caught:
        write(latex)
    assert typed(caught.value.place) == culprit


@pytest.mark.parametrize("write", [to_typst, to_mathml])
@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ("{", "}"),
        (r"\frac{1}{", "}"),
        ("x^{", "}"),
        (r"\hat ", ""),
        (r"\rm ", ""),
        (r"a \over ", ""),
        (r"\left(", r"\right)"),
        (r"\begin{pmatrix}", r"\end{pmatrix}"),
    ],
)
def test_nesting_has_a_limit(write, opening, closing):
    assert "z" in write(opening * MAX_NESTING + "z" + closing * MAX_NESTING)
    with pytest.raises(FormulaError, match="too deeply"):
        write(opening * (MAX_NESTING + 1) + "z" + closing * (MAX_NESTING + 1))


def test_length_has_a_limit():
    assert len(parse("x" * MAX_LENGTH).items) == MAX_LENGTH
    with pytest.raises(FormulaError, match="longer than"):
        parse("x" * (MAX_LENGTH + 1))


SIGNS = [*"{}{}[]^_'&$<\"#ab1. \x00\u0302", "\\", "\\\\", r"\left", r"\right", "{a}", "{2pt}"]
SIGNS += [r"\begin{array}", r"\end{array}", r"\of", r"\limits", r"\hline"]


@settings(max_examples=500, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(SIGNS) | st.sampled_from(sorted(COMMANDS)), max_size=8))
def test_any_input_is_written_or_refused(pieces):
    with suppress(FormulaError):
        assert "\\\\ " not in to_typst(" ".join(pieces))
    with suppress(FormulaError):
        assert "<slot" not in to_mathml("".join(pieces))
