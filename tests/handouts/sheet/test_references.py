"""Numbered equations, and markup in titles and reasons."""

import pytest

import handouts
from handouts.document import Equation, Formula, Line, Styled, Tex, Text
from tests.handouts.pipeline.commands import page_texts
from tests.handouts.sheet.sheets import all_of, block, faults_of, solution, variant_of, words

NUMBERED = """\
# On $\\sigma(z)$

See {eq}`second`.

$$
a
- b
$$ {#first}

## A

Use {eq}`first`.

### Solution

So $$c$$ {#own} follows, as {eq}`own` and {eq}`first` say.

## B

{claim}`x + x = 2*x` {#second}
"""


def test_equations_have_the_same_numbers_on_the_paper_and_in_its_key():
    variant = variant_of(NUMBERED)
    assert [each.number for each in all_of(Equation, variant.student)] == ["1", "2"]
    assert [each.number for each in all_of(Equation, variant.solutions)] == ["1", "S1", "2"]
    assert "See (2).AUse (1)." in words(variant.student)
    assert "as (S1) and (1) say." in words(variant.solutions)
    assert len(variant.checks) == 1


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("See {eq}`second`", "See {eq}`secnd`", "Did you mean `second`?"),
        ("See {eq}`second`", "See {eq}`own`", "students do not see"),
        ("{#second}", "{#first}", "has the label `first` too"),
    ],
)
def test_a_reference_that_leads_nowhere_is_refused(old, new, message):
    assert message in faults_of(NUMBERED.replace(old, new))[-1][1]


@pytest.mark.parametrize("engine", ["typst", "latex"], indirect=True)
def test_every_format_sets_the_numbers_and_the_title(engine):
    formats = "pdf,html,slides,moodle"
    built = handouts.build({"a.md": NUMBERED}, engine=engine, format=formats)
    for name in ("a.pdf", "a-slides.pdf"):
        text = " ".join(page_texts(built.students[name]))
        assert text.count("(1)") >= 2 and "sigma" not in text and "$" not in text
    page = built.students["a.html"].decode()
    assert "<title>On σ(z)</title>" in page and "<h1>On <math>" in page
    assert page.count("(1)") == 2


def test_an_earlier_copy_of_a_template_lacks_no_new_block(tmp_path):
    (tmp_path / "own/html").mkdir(parents=True)
    paragraph = "{% macro paragraph(block, write) %}<p>mine</p>{% endmacro %}"
    (tmp_path / "own/html/blocks.html").write_text(paragraph)
    text = "---\ntemplates: own\n---\nText\n\n$$a$$ {#a}\n"
    page = handouts.build({tmp_path / "a.md": text}, format="html").students["a.html"]
    assert b"<p>mine</p>" in page and b"(1)" in page


@pytest.mark.parametrize("title", ["$5 and $10", "a*b*c and _x_"])
def test_a_title_without_mathematics_stays_as_it_was_typed(title):
    document = variant_of(f"# {title}\n\n## A\n\nWhy?").student
    assert (document.title, document.heading) == (title, ())


def reason_of(text):
    sheet = "## A\n" + block("given", "a := 2") + solution("a + a", f"= 2*a  # {text}")
    return all_of(Line, variant_of(sheet).solutions)[0].reason


def test_a_reason_takes_roles_and_emphasis():
    reason = reason_of("*add* {value}`a` to p*q*r, as $x^*$ is")
    assert words(reason) == "add 2 to p*q*r, as  is"
    assert [len(all_of(kind, reason)) for kind in (Styled, Formula, Tex)] == [1, 1, 1]


@pytest.mark.parametrize(
    "text", ["p*q*r", "w_1 and w_2", "2 * x * y", "(a)*(b)*c", "it's [so](x)", "w* and b*"]
)
def test_a_plain_reason_stays_as_it_was_typed(text):
    assert reason_of(text) == (Text(text),)
