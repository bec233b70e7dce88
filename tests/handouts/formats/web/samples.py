"""A quiz with every kind of block, built by hand as a student's document and its key."""

from dataclasses import replace
from decimal import Decimal
from io import BytesIO

from PIL import Image

from derivations.engine.syntax.parser import parse, parse_given
from handouts.document import (
    Answer,
    Aside,
    Chain,
    Choices,
    Code,
    Conditions,
    Display,
    Document,
    Items,
    Line,
    Link,
    Listing,
    OperatingPoint,
    Option,
    Paragraph,
    Picture,
    Problem,
    Space,
    Styled,
    Table,
    Tex,
)
from handouts.settings import Settings
from tests.handouts.formats.paper.documents import paragraph, prose

SETTINGS = Settings(course="COMP 1234", term="Winter", notation={"L": r"\mathcal{L}"})
# Markup, entities, mathematics and Moodle syntax, all of which must come out as typed.
AWKWARD = (
    "<script>alert(1)</script> &amp; \"q\" 'r' ]]> \\(x\\) $$y$$ {1:SA:=a} {#1} @@PLUGINFILE@@ é"
)
SWEEP = (
    OperatingPoint("∞", tp=0, fp=0, fn=3, tn=8),
    OperatingPoint("0.9", tp=1, fp=0, fn=2, tn=8),
    OperatingPoint("0.6", tp=2, fp=1, fn=1, tn=7),
    OperatingPoint("0.4", tp=3, fp=2, fn=0, tn=6),
    OperatingPoint("0.1", tp=3, fp=8, fn=0, tn=0),
)


def picture(name, **options):
    png = BytesIO()
    Image.new("RGB", (40, 10), "grey").save(png, "PNG")
    svg = b'<svg xmlns="http://www.w3.org/2000/svg" width="400" height="60"><circle r="50"/></svg>'
    return Picture(name, {"svg": svg, "png": png.getvalue()}, **{"alt": "A shape", **options})


def solution(*blocks):
    return Aside("solution", blocks)


def numeric(label, value, *, text="Find it.", points=2, tolerance="0.001", decimals=None):
    chain = Chain(parse("precision"), (Line("~=", parse(value), prose("SECRET reason")),))
    return Problem(
        label,
        prose("Precision"),
        (paragraph(text), solution(chain, picture("secret"))),
        points=Decimal(points),
        answer=Answer(parse(value), Decimal(value), Decimal(tolerance), decimals),
    )


def choice(label, *right):
    contents = ((Tex(r"\frac{1}{2} < x"),), prose("a ~ b # c }"), prose("none"), prose("all"))
    options = tuple(Option(content, index in right) for index, content in enumerate(contents))
    return Problem(label, (), (paragraph("Pick."), Choices(options)), points=Decimal(1))


def derivation(label):
    lines = (
        Line("=", parse("-Sum(y[i] * (delta(i, j) - phat[j]), (i, 1, K))"), prose("SECRET rule")),
        Line("=", parse("-y[j] + phat[j] * Sum(y[i], (i, 1, K))"), (Tex(r"\delta"),), "tested"),
        Line("=", parse("phat[j] - y[j]"), prose("labels sum to 1"), "assumed"),
    )
    given = Conditions((parse_given("0 < p < 1"), parse_given("y in onehot(K)")))
    chain = Chain(parse("Derivative(L, z[j])"), lines)
    blocks = (
        paragraph("Differentiate the loss."),
        Aside("hint", (paragraph("Use the chain rule."),)),
        Space(30),
        solution(given, chain, paragraph("SECRET meaning")),
        Aside("marking", (paragraph("MARKING note"),)),
    )
    return Problem(label, prose("Softmax"), blocks, points=Decimal("2.5"), beyond_lecture=True)


def with_parts(label, *parts):
    blocks = (paragraph("A filter flags messages."), picture("shown", caption=prose("The filter.")))
    points = sum(part.points for part in parts)
    return Problem(label, prose("Spam / ham"), blocks, parts, points)


def without_solutions(problem):
    blocks = tuple(
        Choices(tuple(Option(option.content) for option in block.options))
        if isinstance(block, Choices)
        else block
        for block in problem.blocks
        if not isinstance(block, Aside) or block.kind == "hint"
    )
    parts = tuple(map(without_solutions, problem.parts))
    return replace(problem, blocks=blocks, parts=parts, answer=None)


def variant(*problems, introduction=(), title="Quiz 2", settings=SETTINGS):
    key = Document("quiz", title, settings, introduction, problems, has_solutions=True)
    return replace(key, problems=tuple(map(without_solutions, problems)), has_solutions=False), key


def everything(settings=SETTINGS):
    long_sum = " + ".join(f"a_{{{index}}} x^{{{index}}}" for index in range(12))
    introduction = (
        paragraph(AWKWARD),
        Paragraph((Styled("strong", prose("See ")), Link("https://example.org", (Code("a<b"),)))),
        Display(Tex(long_sum)),
        Display(Tex(rf"\frac{{{long_sum}}}{{2}}")),
        Items(((paragraph("one"),), (paragraph("two"),)), start=3),
        Listing("if a < b:\n    pass"),
        Table(((), prose("count")), ((prose("spam"), prose("40")),), ("left", "right")),
        picture("roc", sweep=SWEEP, alt=AWKWARD, width=0.5),
    )
    parts = with_parts("2", numeric("a", "0.811"), choice("b", 1))
    return variant(derivation("1"), parts, introduction=introduction, settings=settings)
