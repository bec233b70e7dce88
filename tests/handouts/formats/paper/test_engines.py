import io
import subprocess
import zipfile

import pypdf
import pytest
import typst

from handouts.errors import InputError
from handouts.formats import engines, overleaf
from handouts.formats.engines import folder_of
from handouts.formats.paper import languages, slides
from tests.handouts.formats.paper.documents import EVERYTHING, PLACE, formula, paragraph, sheet
from tests.handouts.formats.paper.documents import tex as latex
from tests.handouts.formats.paper.pages import each_engine, texts


@each_engine
def test_two_builds_give_the_same_bytes(engine):
    first = engines.pdf(EVERYTHING, engine)
    assert first == engines.pdf(EVERYTHING, engine)
    assert "/CreationDate" not in pypdf.PdfReader(io.BytesIO(first)).metadata


def test_typst_writes_pdf_ua_with_formulas_read_aloud():
    pdf = engines.pdf(sheet(paragraph(formula("phat - y"), " and ", latex("a^2"))), "typst")
    reader = pypdf.PdfReader(io.BytesIO(pdf))
    assert b"<pdfuaid:part>1" in reader.root_object["/Metadata"].get_data()
    assert list(alt_texts(reader.root_object["/StructTreeRoot"])) == ["p hat minus y", "a squared"]


def alt_texts(element):
    element = element.get_object()
    if isinstance(element, list):
        for child in element:
            yield from alt_texts(child)
    elif isinstance(element, dict):
        yield from (
            [element["/Alt"]]
            if "/Alt" in element
            else alt_texts(element.get("/K", pypdf.generic.NullObject()))
        )


@pytest.mark.parametrize("files", [languages.files, slides.files])
def test_typst_has_no_warning_such_as_of_content_dropped(files):
    with folder_of(files(EVERYTHING, "typst"), "main.typ") as folder:
        _, warnings = typst.compile_with_warnings(folder / "main.typ", ignore_system_fonts=True)
    assert [warning.message for warning in warnings] == []


def test_without_tex_auto_is_typst(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert engines.choose("auto", EVERYTHING) == "typst"
    assert engines.choose("none", EVERYTHING) == "none"
    with pytest.raises(InputError, match="not installed"):
        engines.choose("latex", EVERYTHING)


@each_engine
@pytest.mark.parametrize("make", [engines.pdf, engines.slides_pdf])
@pytest.mark.parametrize("source", [r"\farc{1}{2}", "x^2^3", r"\frac{1}{2"])
def test_bad_latex_is_an_error_at_its_line(engine, make, source):
    with pytest.raises(InputError) as caught:
        make(sheet(paragraph(latex("a + b + c + d"), " and ", latex(source))), engine)
    [fault] = caught.value.faults
    assert fault.location == PLACE
    assert f"`${source}$` cannot be set" in fault.message


@each_engine
def test_notation_is_used_and_bad_notation_is_named(engine):
    question = paragraph(formula("J"))
    assert "cost" in texts(engines.pdf(sheet(question, notation={"J": r"\text{cost}"}), engine))[0]
    with pytest.raises(InputError, match="`notation`"):
        engines.pdf(sheet(question, notation={"J": r"\nonesuch"}), engine)


def test_the_preamble_is_used_and_a_bad_one_is_named(tex):
    document = sheet(paragraph(latex(r"\cost")), preamble=r"\newcommand{\cost}{\text{outlay}}")
    assert "outlay" in texts(engines.pdf(document, "latex"))[0]
    with pytest.raises(InputError, match=r"nonesuch\.sty.*`preamble`"):
        engines.pdf(sheet(preamble=r"\usepackage{nonesuch}"), "latex")


def test_a_broken_template_is_placed(tmp_path):
    (tmp_path / "typst").mkdir()
    own = tmp_path / "typst" / "sheet.typ.j2"
    own.write_text("line one\n<% if %>")
    with pytest.raises(InputError, match=r"sheet\.typ\.j2:2: "):
        engines.pdf(sheet(templates=tmp_path), "typst")


def test_the_overleaf_zip_compiles_alone(tex, tmp_path):
    zipfile.ZipFile(io.BytesIO(overleaf.files(EVERYTHING)["quiz.zip"])).extractall(tmp_path)
    subprocess.run(["pdflatex", "-interaction=batchmode", "main.tex"], cwd=tmp_path, check=True)
    assert "Bernoulli entropy" in texts((tmp_path / "main.pdf").read_bytes())[0]
