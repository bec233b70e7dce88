"""Documents for the tests: one with every kind of block, and one where nothing fits."""

import io
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

from PIL import Image

from derivations.engine.syntax.parser import parse, parse_given
from handouts import document as model
from handouts.errors import Location
from handouts.settings import Settings

PLACE = Location(Path("quiz.md"), 12)


def prose(*parts):
    return tuple(model.Text(part, PLACE) if isinstance(part, str) else part for part in parts)


def paragraph(*parts):
    return model.Paragraph(prose(*parts))


def formula(text):
    return model.Formula(parse(text))


def tex(source):
    return model.Tex(source, PLACE)


def line(text, *reason, relation="=", status="proved"):
    return model.Line(relation, parse(text) if text else None, prose(*reason), status)


def chain(start, *lines, **options):
    return model.Chain(parse(start), lines, **options)


def picture(width, height):
    png = io.BytesIO()
    Image.new("RGB", (width, height), "steelblue").save(png, "png")
    caption = prose("A rectangle of width ", tex("w"), ".")
    return model.Picture(f"box-{width}-{height}", {"png": png.getvalue()}, "A rectangle", caption)


def table(*rows):
    header, *body = (tuple(prose(cell) for cell in row) for row in rows)
    return model.Table(header, tuple(body), ("left",) + ("right",) * (len(header) - 1))


def sheet(*blocks, **settings):
    problem = model.Problem("1", prose("Entropy"), blocks)
    return model.Document("quiz", "Quiz", Settings(**settings), (), (problem,), False)


ENTROPY = chain(
    "Derivative(H(p), p)",
    line("Derivative(-p*log(p) - (1-p)*log(1-p), p)", "definition"),
    line("-log(p) - p*(1/p) + log(1-p) + (1-p)/(1-p)", "product rule", status="tested"),
    line("-log(p) + log(1-p)", "since ", tex(r"p \ne 0"), status="assumed"),
    line("log((1-p)/p)", "log of a quotient"),
)
GIBBS = chain(
    "-KL(P, Q)",
    line("Sum(P[i]*log(Q[i]/P[i]), i)", "invert the ratio"),
    line("Sum(P[i]*(Q[i]/P[i] - 1), i)", tex(r"\log t \le t - 1"), relation="<="),
    line(None, "fill this in"),
    line("0", "both sum to 1", status="refuted"),
    numbered=True,
)
_GIVEN = ("0 < p < 1", "P, Q in simplex(K)", "phat[i] := exp(z[i])/Sum(exp(z[j]), j)")
_OPTIONS = (model.Option(prose(formula("1/2")), True), model.Option(prose("None of these.")))
_QUESTION = paragraph(
    "A coin lands heads with probability ",
    formula("p"),
    ". Find the ",
    model.Styled("emphasis", prose("slope")),
    " of its entropy, for σ ≥ 0 and ",
    tex(r"p \in (0, 1]"),
    '. The "naïve" way costs $5 & isn\'t 100% right; see ',
    model.Link("https://example.org/a_b%20c#d", prose("the notes")),
    " and ",
    model.Code("np.log1p(-p)"),
    ".",
)
_SOLUTION = (
    paragraph("Differentiate term by term."),
    model.Conditions(tuple(map(parse_given, _GIVEN))),
    ENTROPY,
    paragraph("The slope is zero only for a fair coin."),
)
_PARTS = (
    model.Problem(
        "a",
        (),
        (paragraph("Bound the divergence."), model.Aside("solution", (GIBBS,))),
        points=Decimal(1),
    ),
    model.Problem(
        "b",
        prose("Choose"),
        (paragraph("Where is the maximum?"), model.Choices(_OPTIONS), model.Space(20)),
        points=Decimal("2.50"),
        beyond_lecture=True,
    ),
)
_MATERIAL = (
    table(("", "predicted +", "predicted −"), ("actual +", "40", "10"), ("actual −", "5", "145")),
    picture(200, 80),
    model.Items(
        ((paragraph("One."),), (paragraph("Two."), model.Items(((paragraph("In."),),)))), 1
    ),
    model.Display(tex(r"\frac{y}{p}(1-p) = \bigl(a + b\bigr)^2")),
    model.Listing("def f(x):\n    return x['a'] -- 1  # \\ {}"),
)
EVERYTHING = model.Document(
    "quiz",
    "Quiz 2: entropy",
    Settings(course="COMP 1234", term="Winter", name_lines=True),
    (paragraph("Logarithms are natural. Show your work."),),
    (
        model.Problem(
            "1",
            prose("Bernoulli entropy"),
            (
                _QUESTION,
                model.Aside("hint", (paragraph("Use the product rule."),)),
                model.Aside("solution", _SOLUTION),
                model.Aside("marking", (paragraph("One point for each line."),)),
            ),
            points=Decimal(4),
        ),
        model.Problem("2", prose("Gibbs"), (), _PARTS, Decimal("3.5"), beyond_lecture=True),
        model.Problem("3", (), _MATERIAL),
    ),
    True,
    model.Recipient("", "Student One", "A001"),
)

_LONG_SUM = " + ".join(f"0.{n}5*log(0.{n}25, 2)" for n in range(1, 12))
_WORDS = "a reason that goes on well past the point at which any line would have ended " * 2
_WIDE = (
    chain(
        "L",
        line(f"-(1/11)*({_LONG_SUM})", _WORDS),
        line("x + y", _WORDS),
        line(f"({_LONG_SUM})/(1 + x)", "one fraction"),
        line(_LONG_SUM, "boxed"),
    ),
    chain(_LONG_SUM, *(line(f"{n}/x + log({n})", "again") for n in range(1, 26))),
    model.Conditions((parse_given(f"L := {_LONG_SUM}"), parse_given("x > 0"))),
    paragraph("Inline: ", formula(_LONG_SUM), " and ", tex(" + ".join(["x_i^2"] * 50)), "."),
    model.Display(tex(r"\frac{" + "a b " * 70 + "}{2}")),
    paragraph("https://example.org/" + "abcdefghij" * 15, " ", model.Code("x_" * 70)),
    model.Listing("y = " + "x + " * 60),
    table(("name", "meaning", "n"), *[("entropy", _WORDS, "1")] * 3),
    table(*[[f"{n}.{row}25" for n in range(24)] for row in range(3)]),
    table(*[(str(n), "0.5") for n in range(70)]),
    picture(1500, 100),
    picture(100, 1500),
    model.Choices((model.Option(prose(_WORDS), True), model.Option(prose(formula(_LONG_SUM))))),
)
OVERSIZED = replace(
    EVERYTHING,
    title=_WORDS.upper(),
    settings=Settings(course=_WORDS.upper(), paper="a4", font_size=12, name_lines=True),
    recipient=model.Recipient("", "Student " * 14, "1234567890" * 4),
    has_solutions=False,
    problems=(model.Problem("1", prose(_WORDS), (), (model.Problem("a", (), _WIDE),), Decimal(9)),),
)
