"""Figures of a sheet's own formulas, read as the lines and labels that they are drawn from."""

import io
import math

import numpy as np
import pypdfium2
import pytest
from matplotlib.figure import Figure
from PIL import Image

from handouts.document import Picture
from tests.handouts.sheet.sheets import all_of, block, faults_of, variant_of, warnings_of


def picture_of(document):
    [picture] = all_of(Picture, document)
    return picture


def chart_of(document):
    return picture_of(document).files.render.__self__


def figure(kind, *lines, given=()):
    return variant_of("## A\n" + block("given", *given) + block(f"figure {kind}", *lines))


def pieces(stroke):
    """The stretches that are joined up."""
    points = np.column_stack([stroke.x, stroke.y])
    parts = np.split(points, np.flatnonzero(np.isnan(points[:, 1])))
    return [part[~np.isnan(part[:, 1])] for part in parts if len(part) > 2]


@pytest.mark.parametrize(
    ("formula", "function", "breaks"),
    [
        ("1/(x - 1/3)", lambda x: 1 / (x - 1 / 3), [1 / 3]),
        ("1/x^2", lambda x: x**-2.0, [0]),
        ("tan(x)", np.tan, [-math.pi / 2, math.pi / 2]),
        ("log(Abs(x - 0.77))", lambda x: np.log(abs(x - 0.77)), [0.77]),
        ("floor(x/2 + 0.2)", lambda x: np.floor(x / 2 + 0.2), [-0.4, 1.6]),
        ("Abs(x - 0.123)", lambda x: abs(x - 0.123), []),
        ("sigma(500*x)", lambda x: (1 + np.tanh(250 * x)) / 2, []),
        ("1/(x^2 + 0.001)", lambda x: 1 / (x**2 + 0.001), []),
    ],
)
def test_a_curve_is_true_between_its_points_and_parted_only_where_it_breaks(
    formula, function, breaks
):
    chart = chart_of(figure("plot", f"of: {formula}", "over: -2 <= x <= 2.1").student)
    parts, up = pieces(chart.strokes[0]), chart.axes[1]
    assert [part[0, 0] for part in parts[1:]] == pytest.approx(breaks, abs=1e-6)
    for part in parts:
        x = np.linspace(part[0, 0], part[-1, 0], 2001)
        is_shown = (up.low <= function(x)) & (function(x) <= up.high)
        error = abs(np.interp(x, *part.T) - function(x))[is_shown]
        assert error.max() < 0.01 * (up.high - up.low)
    assert up.high - up.low < 1001


def test_a_jump_has_a_full_dot_at_its_exact_value():
    for sign, value in ((">", 0), (">=", 1)):
        step = f"of: Piecewise((1, x {sign} 0.1), (0, otherwise))"
        *_, hollow, full = chart_of(figure("plot", step, "over: -1 <= x <= 1").student).strokes
        assert (hollow.y, full.x, full.y) == ((0, 1), (0.1,), (value,))


def test_a_tangent_touches_at_the_problems_own_value_of_the_variable():
    lines = "of: L", "over: -1 <= w <= 4", "tangent: w", "point: (0, 5) # P"
    variant = figure("plot", *lines, given=["w := 3", "w > 2", "L := (w - 1)^2"])
    curve, tangent, dots = chart_of(variant.student).strokes
    assert (curve.y[0], curve.y[-1]) == (4, 9)
    assert (tangent.x, tangent.y) == ((-1, 4), (-12, 8))
    assert (dots.x, dots.y) == ((0, 3), (5, 4))
    assert "A tangent touches it at (3, 4)." in picture_of(variant.student).alt


def test_each_paper_plots_its_own_values_and_the_alt_text_names_none():
    text = (
        "## A\n"
        + block("draw", "a in {2, 7}")
        + block("figure plot", "of: sigma(a*z)", "over: -4 <= z <= 4")
    )
    documents = [variant_of(text, paper).student for paper in range(1, 9)]
    ends = {round(-math.log(chart_of(each).strokes[0].y[0]) / 4) for each in documents}
    assert ends == {2, 7}
    assert len({picture_of(each).name for each in documents}) == 2
    assert all("sigma of open bracket a times z" in picture_of(each).alt for each in documents)


@pytest.mark.parametrize(
    ("formula", "at_1"),
    [
        ("a*x + n", -1),
        ("w[n]*x", 7),
        ("Sum(x^k, (k, 1, n))", 2),
        ("Sum(w[i], i)*x", 12),
        ("E[X]*x", 2),
    ],
)
def test_a_drawn_whole_number_may_be_a_factor_a_subscript_or_a_count(formula, at_1):
    draw = block("draw", "a in -3..-3", "n in 2..2", "w := (5, 7)")
    given = block("given", "i in 1..2", "X ~ Poisson(n)")
    plot = block("figure plot", f"of: {formula}", "over: 0 <= x <= 1")
    assert chart_of(variant_of(f"## A\n{draw}{given}{plot}").student).strokes[0].y[-1] == at_1


BLANKS = {
    "plot": ["of: a*x^2", "over: -1 <= x <= 1", "range: 0 <= y <= 9", "tangent: 1/2"],
    "contours": [
        "of: u^2 + v^2",
        "over: -2 <= u <= 2",
        "over: -2 <= v <= 2",
        "start: (1, 1)",
        "rate: a/20",
        "steps: 3",
    ],
    "scatter": [
        "x: (0, 1)",
        "y: (1, 0)",
        "over: -2 <= u <= 2",
        "over: -2 <= v <= 2",
        "boundary: v = a*u",
    ],
    "network": ["weights: (a, 1)", "biases: a"],
}


@pytest.mark.parametrize("kind", BLANKS)
def test_what_students_are_to_draw_leaves_no_trace_in_their_figure(kind):
    one, other = (figure(f"{kind} blank", *BLANKS[kind], given=[f"a := {a}"]) for a in (2, 3))
    assert picture_of(one.student) == picture_of(other.student)
    assert picture_of(one.solutions).name != picture_of(other.solutions).name
    hidden = "## A\n" + block("draw", "a in 2..5") + block(f"figure {kind} blank", *BLANKS[kind])
    assert "the drawn `a`" in warnings_of(hidden)[0][1]


@pytest.mark.parametrize("kind", BLANKS)
def test_each_kind_is_drawn_as_every_kind_of_file_and_alike_each_time(kind):
    files, again = (
        picture_of(figure(kind, *BLANKS[kind], given=["a := 2"]).student).files for _ in "12"
    )
    assert dict(files) == dict(again)
    assert np.ptp(np.asarray(Image.open(io.BytesIO(files["png"])).convert("L"))) > 200
    assert len(pypdfium2.PdfDocument(files["pdf"])) == 1


def test_descent_follows_the_gradient_across_true_contours():
    over = "over: -3 <= w[1] <= 3", "over: -2 <= w[2] <= 2"
    lines = "of: w.T @ A @ w", *over, "start: (2, 1)", "rate: 0.1", "steps: 2"
    given = ["w in reals(2)", "A := [[1, 0], [0, 3]]"]
    contours, path = chart_of(figure("contours", *lines, given=given).student).strokes
    assert [*path.x, *path.y] == pytest.approx([2, 1.6, 1.28, 1, 0.4, 0.16])
    for line in pieces(contours):
        assert np.ptp(line[:, 0] ** 2 + 3 * line[:, 1] ** 2) < 0.01


def test_a_scatter_has_a_class_to_a_marker_and_its_boundary():
    lines = "x: (0, 1, 2)", "y: (1, 0, 2)", "labels: (1, -1, 1)", "boundary: v = 2*u - 1"
    variant = figure("scatter", *lines, "over: -1 <= u <= 3", "over: -1 <= v <= 3")
    negative, positive, boundary = chart_of(variant.student).strokes
    assert (negative.x, positive.x, positive.name.plain) == ((1,), (0, 2), "class 1")
    [line] = pieces(boundary)
    assert line[:, 1] == pytest.approx(2 * line[:, 0] - 1)


def test_a_weight_stands_on_the_edge_from_its_column_to_its_row():
    chart = chart_of(figure("network", "weights: [[11, 12, 13], [21, 22, 23]]").student)
    at = {label.words.plain: np.array(label.at) for label in chart.labels}
    for row, column in np.ndindex(2, 3):
        start, end = at[f"x[{column + 1}]"], at[f"y[{row + 1}]"]
        (a, b), (c, d) = at[f"{row + 1}{column + 1}"] - start, end - start
        assert a * d == pytest.approx(b * c)


@pytest.mark.parametrize(
    ("kind", "lines", "message"),
    [
        ("plot", ["of: x"], "such as `over: -4 <= z <= 4`"),
        ("plot", ["of: x", "over: x in 0..1"], "Write a range"),
        ("plot", ["of: x", "over: 1 <= x <= 0"], "is empty"),
        ("plot", ["of: a*x", "over: 0 <= x <= 1"], "`a` has no value"),
        ("plot", ["of: (x, x)", "over: 0 <= x <= 1"], "no single number"),
        ("plot", ["of: y = x", "over: 0 <= x <= 1"], "with no relation"),
        ("plot", ["of: log(x)", "over: -2 <= x <= -1"], "undefined on this whole range"),
        ("plot", ["of: Abs(x)", "over: -1 <= x <= 1", "tangent: 0"], "is undefined"),
        ("plot", ["of: x", "over: 0 <= x <= 1", "point: 2"], "outside the plot"),
        ("plot", ["of: x"] * 7 + ["over: 0 <= x <= 1"], "at most 6 times"),
        ("plot", ["of: x # 漢", "over: 0 <= x <= 1"], "No font"),
        ("contours", ["of: u", "over: 0 <= u <= 1", "over: 0 <= u <= 1"], "a name of its own"),
        ("contours", BLANKS["contours"][:4], "A path needs all"),
        ("scatter", ["x: (1, 2, 0)", *BLANKS["scatter"][1:4]], "a vector of 3 entries"),
        ("network", ["weights: [[1, 2], [3, 4]]", "weights: (1, 2, 3)"], "a column for each"),
        ("network", ["weights: (1, 2, 3, 4, 5)"], "at most 4 units"),
    ],
)
def test_a_figure_that_cannot_be_drawn_says_why(kind, lines, message):
    assert message in faults_of("## A\n" + block(f"figure {kind}", *lines))[0][1]


@pytest.mark.parametrize("suffix", ["pdf", "svg"])
def test_a_vector_image_keeps_its_look_and_loses_its_words(tmp_path, suffix):
    drawn = Figure((2, 1), facecolor="red")
    drawn.text(0.1, 0.1, "hidden", color="red")
    drawn.savefig(tmp_path / f"net.{suffix}", metadata={"Title": "hidden"})
    files = picture_of(variant_of(f"## A\n\n![A net](net.{suffix})", folder=tmp_path).student).files
    [page] = pypdfium2.PdfDocument(files["pdf"])
    assert page.get_size() == pytest.approx((144, 72), abs=1)
    assert page.render().to_pil().getpixel((70, 20))[:3] == (255, 0, 0)
    assert not page.get_textpage().get_text_range()
    assert all(b"hidden" not in content for content in files.values())


def test_an_svg_brings_no_script_and_no_other_file(tmp_path):
    Image.new("RGB", (9, 9), "blue").save(tmp_path / "key.png")
    svg = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9">{}</svg>'
    (tmp_path / "a.svg").write_text(svg.format('<script>go()</script><rect width="9" height="9"/>'))
    (tmp_path / "b.svg").write_text(svg.format(f'<image href="{tmp_path}/key.png" width="9"/>'))
    files = picture_of(variant_of("## A\n\n![A](a.svg)", folder=tmp_path).student).files
    assert b"script" not in files["svg"]
    assert "cannot be read as SVG" in faults_of("## A\n\n![B](b.svg)", folder=tmp_path)[0][1]


def test_a_damaged_pdf_or_one_of_several_pages_is_refused(tmp_path):
    (tmp_path / "bad.pdf").write_bytes(b"%PDF-1.4 and no more")
    book = pypdfium2.PdfDocument.new()
    book.new_page(99, 99), book.new_page(99, 99)
    book.save(tmp_path / "two.pdf")
    found = faults_of("## A\n\n![A](bad.pdf)\n\n![B](two.pdf)", folder=tmp_path)
    assert "cannot be read as PDF" in found[0][1] and "several pages" in found[1][1]
