"""Users' text stays text."""

from dataclasses import replace
from pathlib import Path

import matplotlib
import pytest

from handouts import document as model
from handouts.errors import InputError
from handouts.formats import engines
from handouts.formats.paper.text import beyond_pdflatex
from tests.handouts.formats.paper.documents import PLACE, paragraph, prose, sheet, tex
from tests.handouts.formats.paper.pages import each_engine, texts

MARKUP = (
    r"% & _ # $ ~ ^ \ < > { } [x] @a *b* `c` // /* -- ,, << \input{x} #panic() Gödel Łukasz",
    "a--b, and Column---name",
    "= no heading",
    "- no list",
    "1. no list",
    "/ no: term",
    "https://example.org",
)


@each_engine
def test_markup_is_printed_as_typed(engine):
    blocks = [paragraph(text) for text in MARKUP]
    blocks += [
        paragraph(model.Code(MARKUP[0])),
        paragraph(model.Styled("strong", prose("f")), "(x).y"),
        paragraph("c-", "-", "-d"),
    ]
    [page] = texts(engines.pdf(sheet(*blocks), engine))
    for text in (*MARKUP, "f(x).y", "c---d"):
        assert text.replace(" ", "") in page.replace(" ", "")
    assert page.replace(" ", "").count(MARKUP[0].replace(" ", "")) == 2


@each_engine
@pytest.mark.parametrize("make", [engines.pdf, engines.slides_pdf])
def test_markup_is_text_wherever_it_stands(engine, make):
    text = r"[a]$#%&_\}"
    cell = prose(text)
    table = model.Table((cell,), ((cell,), (prose("*"),)), ("left",))
    blocks = table, model.Items(((paragraph(text),),)), model.Choices((model.Option(cell),))
    document = replace(
        sheet(course=text),
        title=text,
        problems=(model.Problem("1", cell, blocks),),
        recipient=model.Recipient("", text, text),
    )
    assert "".join(texts(make(document, engine))).replace(" ", "").count(text) >= 7


@each_engine
def test_every_character_that_pdflatex_is_trusted_with_is_set(engine):
    candidates = "".join(map(chr, range(0xA1, 0x3000))) + "𝔼"
    lacking = set(beyond_pdflatex(candidates))
    characters = " ".join(c for c in candidates if c not in lacking)
    document = sheet(paragraph(characters, " p̂ ", tex(r"σ ≥ p̂ × \text{é ≤ 5%}")))
    page = "".join(texts(engines.pdf(document, engine)))
    assert all(character in page for character in "σ≥éß")


@pytest.mark.parametrize("name", ["Nguyễn", "Иван"])
def test_auto_uses_typst_for_what_pdflatex_cannot_set(tex, name):
    plain = sheet(paragraph("σ ≥ é"))
    paper = replace(plain, recipient=model.Recipient("", name))
    assert (engines.choose("auto", plain), engines.choose("auto", paper)) == ("latex", "typst")
    assert name in texts(engines.pdf(paper, "typst"))[0]
    with pytest.raises(InputError, match=r"class list.*--engine typst"):
        engines.pdf(paper, "latex")


def test_a_glyph_in_no_font_names_its_place_and_the_setting():
    with pytest.raises(InputError, match=r"王 \(U\+738B\).*`fonts` setting") as caught:
        engines.pdf(sheet(paragraph("Ask 王 for help.")), "typst")
    assert [fault.location for fault in caught.value.faults] == [PLACE]


def test_the_fonts_setting_supplies_a_glyph():
    font = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")
    with pytest.raises(InputError):
        engines.pdf(sheet(paragraph("ⵣ")), "typst")
    assert "ⵣ" in texts(engines.pdf(sheet(paragraph("ⵣ"), fonts=(font,)), "typst"))[0]
