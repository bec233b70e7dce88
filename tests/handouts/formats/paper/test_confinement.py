"""Nothing in a sheet makes TeX open another file, even where TeX itself would allow it."""

from dataclasses import replace

import pytest

from handouts import document as model
from handouts.errors import InputError
from handouts.formats import engines
from handouts.formats.paper import languages, slides
from tests.handouts.formats.paper.documents import PLACE, formula, paragraph, picture, prose, sheet
from tests.handouts.formats.paper.documents import tex as typed
from tests.handouts.formats.paper.pages import texts


@pytest.fixture
def private(tex, tmp_path_factory, monkeypatch):
    """The stem of some files that TeX is free to read."""
    for name in ("openin_any", "openout_any"):
        monkeypatch.setitem(engines._ENVIRONMENT, name, "a")
    folder = tmp_path_factory.mktemp("own")
    for suffix in ("tex", "sty", "aux"):
        (folder / f"private.{suffix}").write_text(r"\typeout{PRIVATE}")
    (folder / "private.png").write_bytes(picture(3, 3).files["png"])
    return (folder / "private").as_posix()


def log_of(document, files=languages.files):
    return engines.run_pdflatex(files(document), document).log


def with_template(folder, source, *blocks, **settings):
    (folder / "latex").mkdir()
    (folder / "latex" / "preamble.tex").write_text(source)
    return sheet(*blocks, templates=folder, **settings)


def test_an_own_template_is_trusted_but_runs_no_program(private, tmp_path):
    source = rf"\input{{{private}}} \newcommand{{\status}}{{\typeout{{shell \the\pdfshellescape}}}}"
    document = with_template(tmp_path, source, paragraph(typed(r"\status")))
    log = log_of(document)
    assert "PRIVATE" in log
    assert "shell 0" in log
    with pytest.raises(InputError, match="input"):
        languages.files(replace(document, introduction=(paragraph(typed(r"\input{x}")),)))


@pytest.mark.parametrize("files", [languages.files, slides.files])
@pytest.mark.parametrize(
    "source",
    [
        r"\input{/x}",
        r"\text{\includegraphics{/x}}",
        r"\pdffiledump length 9 {/x}",
        r"\immediate\openout1=/x",
        r"\csname input\endcsname{/x}",
        r"\UseName{input}{/x}",
        r"\begin{input}{/x}\end{input}",
        r"\begin {matrix}\end{input}",
        r"\mathpalette\begin{matrix}\end{matrix}",
        r"^^5cinput{/x}",
        r"\^^69nput{/x}",
        r"^\xspace^5cinput{/x}",
        r"\in\begin{equation}put{/x}\end{equation}",
        r"\verb\a\\input{/x}",
        r"\@input{/x}",
        r"\text{\fontfamily{/x}\selectfont a}",
        r"\setlength{\fit}{1pt}",
        "x %\u0301",
        r"\left( }",
        r"\fetch",
        r"\def\a{\input{/x}} \a",
        r"\in\def\a{}put{/x}",
        r"\def\arraystretch{\input{/x}}",
    ],
)
def test_mathematics_that_could_open_a_file_is_refused_at_its_line(files, source):
    document = sheet(paragraph(typed(source)), preamble=r"\newcommand{\fetch}{\input{/x}}")
    with pytest.raises(InputError, match="cannot be set") as caught:
        files(document)
    assert [fault.location for fault in caught.value.faults] == [PLACE]


@pytest.mark.parametrize(("notation", "line"), [({"a": r"\input{/x}"}, "a"), ({"b": "^"}, "a^b")])
def test_notation_is_vetted_alone_and_within_its_formula(notation, line):
    with pytest.raises(InputError, match="`notation`"):
        languages.files(sheet(paragraph(formula(line)), notation=notation))


@pytest.mark.parametrize(
    "preamble",
    [
        r"\input{/x}",
        r"^^5cinput{/x}",
        r"\usepackage{/x}",
        r"\usepackage{../x}",
        r"\usepackage{C:x}",
        r"\usepackage{~}",
        r"\usepackage{$HOME}",
        r"\usepackage[config=/x]{caption}",
        r"\def\mathsterling{/x} \usepackage{\mathsterling}",
        r"\def\blank{/x} \usepackage \blank",
        r"\makeatletter\@input{/x}",
        r"\makeatletter\def\@oddfoot{\input{/x}}",
        r"\let\alpha\input",
        r"\let\alpha\begin",
        r"\catcode`!=0 !input{/x}",
        r"\AtBeginDocument{\input{/x}}",
        r"\renewcommand{\blank}{\input{/x}}",
        r"\def\fetch{\input{/x}} \renewcommand{\log}{\fetch}",
        r"\renewcommand{\leadin}[2][\input{/x}]{#1}",
        r"\DeclareUnicodeCharacter{2603}{\input{/x}}",
        r"\setlength{\parskip}{1pt\input{/x}}",
        r"\providecommand{\input}{} \input{/x}",
        "\\parskip=1pt \\%\\input{/x}",
    ],
)
def test_a_preamble_that_could_open_a_file_is_refused(preamble):
    with pytest.raises(InputError, match="`preamble` setting cannot hold"):
        languages.files(sheet(preamble=preamble))


@pytest.mark.parametrize(
    "preamble",
    [
        r"\def\jobname{FILE}",
        r"\def\blank{FILE} \let\jobname\blank",
        r"\def\mathsterling{FILE} \let\jobname\mathsterling",
        r"\renewcommand{\keepwithnext}[3]{#2{input}{FILE}\end{input}}",
        r"\def\fit#1#2#3{\tallcell#3} \def\tallcell#1{#1{FILE.png}}",
    ],
)
def test_harmless_commands_cannot_be_redefined_to_open_a_file(private, preamble):
    blocks = paragraph("See"), model.Items(((picture(9, 9),),))
    log = log_of(sheet(*blocks, preamble=preamble.replace("FILE", private)))
    assert "PRIVATE" not in log
    assert f"<use {private}" not in log


@pytest.mark.parametrize("files", [languages.files, slides.files])
def test_text_opens_no_file_wherever_it_stands(private, files):
    text = rf"}}\input{{{private}}} ^^5cinput{{{private}}}"
    words = prose(text, model.Code(text), model.Link(f"https://a.example/{text}", prose(text)))
    blocks = (
        model.Paragraph(words),
        model.Listing(text),
        model.Table((words,), ((words,),), ("left",)),
        model.Choices((model.Option(words),)),
        model.Chain(formula("x").tree, (model.Line("=", formula("x").tree, words),)),
        replace(picture(9, 9), alt=text, caption=words),
    )
    document = replace(
        sheet(course=text, term=text),
        title=text,
        problems=(model.Problem("1", words, blocks),),
        recipient=model.Recipient(text, text, text),
    )
    assert "PRIVATE" not in log_of(document, files)


def test_a_papers_preamble_still_works(tex):
    preamble = r"""
        \usepackage{mathtools, amsthm}  % with a comment
        \makeatletter \newcommand{\unused}{\@ifstar\a\b} \makeatother
        \newcommand{\figref}[1]{Figure~\ref{#1}} \def\1{\mathbf{1}}
        \newtheorem{lemma}{Lemma}[section]
        \DeclareMathAlphabet{\mathsfit}{\encodingdefault}{\sfdefault}{m}{sl}
        \definecolor{accent}{rgb}{0.5, 0, 0} \geometry{margin=1in} \linespread{1.05}
        \setlength\parskip{0.5\baselineskip} \parindent=0pt
        \renewcommand{\familydefault}{\sfdefault}
        \renewcommand{\thepage}{Leaf \arabic{page}}
        \renewcommand{\problem}[2]{\par{\bfseries Task #1}\par}
        \let\oldlog\log \renewcommand{\log}{\oldlog_7}
        \DeclareUnicodeCharacter{2603}{snow$^2$}
    """
    maths = r"\sum_{\mathclap{k}} \1 \mathsfit{Q} \begin{bmatrix*}[r] 5 \end{bmatrix*} \oldlog z"
    document = sheet(paragraph(typed(maths), formula("log(y)"), "☃"), preamble=preamble)
    [page] = texts(engines.pdf(document, "latex"), margin=0)
    for expected in ("Task1.Entropy", "Leaf1", "logz", "log7y", "snow2"):
        assert expected in "".join(page.split())


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (r"\def\arraystretch{1.5} \begin{array}{c} 1 \\ \noalign{\smallskip} 2 \end{array}", "12"),
        (r"\setlength\arraycolsep{2pt} \begin{matrix} 1 & 2 \end{matrix}", "12"),
        (r"\newcommand{\twice}[1]{#1#1} \def\w{7} \twice{\w}", "77"),
        (r"\shortstack{a\\b} \protect\overline{x} \text{\fontsize{8}{9}\selectfont\char65}", "xA"),
    ],
)
def test_the_habits_of_lecture_notes_are_allowed(tex, source, expected):
    [page] = texts(engines.pdf(sheet(paragraph(typed(source))), "latex"))
    assert expected in "".join(page.split())
