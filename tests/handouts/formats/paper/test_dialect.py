"""The LaTeX that instructors type says the same by either engine and on the web."""

import re
import unicodedata
from xml.etree.ElementTree import fromstring

import pytest

from derivations.engine.syntax.errors import FormulaError
from handouts import document as model
from handouts.formats import engines
from handouts.formats._notation import Dialect
from handouts.formats.web import PageMarkup
from tests.handouts.formats.paper.documents import formula, paragraph, sheet, tex
from tests.handouts.formats.paper.pages import each_engine, texts

PREAMBLE = r"""
% \newcommand{\cost}{wrong}
\newcommand\cost{c}
\renewcommand{\vec}[1]{v#1}
\newcommand{\mean}[2][n]{%
  \frac{#2}{#1}}
\def\pair#1#2{#2#1}
\DeclareMathOperator*{\Var}{Var}
\DeclarePairedDelimiterX{\against}[2]{(}{)}{#1\;\delimsize\|\;#2}
"""
# Each with the letters and digits that it shows.
TYPED = {
    r"\begin{align} a &= b \label{x} \\[2pt] &= c \nonumber \end{align}": "abc",
    r"\begin{equation}\begin{split} a &= b \\ &= c \end{split}\end{equation}": "abc",
    r"\begin{alignat}{2} a &= b & c &= d \end{alignat}": "abcd",
    r"\begin{eqnarray*} a &=& b \\ c &\le& d \end{eqnarray*}": "abcd",
    r"\begin{aligned}[t] a &= b && \text{why} \end{aligned}": "abwhy",
    r"\begin{dcases} 1 & \text{if } x \\ 0 & y \end{dcases} \tag{7}": "1ifx0y7",
    r"\left[\begin{array}{c|r} 1 & 2 \\ \hline 3 & 4 \end{array}\right]": "1234",
    r"\begin{vmatrix} a \\ b \end{vmatrix} \begin{smallmatrix} c \end{smallmatrix}": "abc",
    r"\arg\max_k \argmin_j \operatorname*{arg\,max}_n": "argmaxkargminjargmaxn",
    r"\operatorname*{soft\,max}_k \mathop{\mathrm{arg\,min}}_j": "softmaxkargminj",
    r"\R \mathbbm{1} \bm{w} \mathscr{L} \coloneqq \cancel{x} \lt 5%": "R1wLx5",
    r"\textcolor{red}{x} {\color{blue} y} \hspace{1em} {n \choose k} \pmod{2}": "xynkmod2",
    r"\cost \vec x \mean{s} \mean[m]{t} \pair ab \Var": "cvxsntmbaVar",
    r"D\against{P}{Q} \against[\big]{a}{b}": "DPQab",
}
DOCUMENT = sheet(
    *(block for source in TYPED for block in (paragraph("Next"), model.Display(tex(source)))),
    paragraph("Next", formula("J"), "Next"),
    preamble=PREAMBLE,
    notation={"J": r"\vec{\cost}"},
)


def letters(text):
    return sorted(re.findall("[A-Za-z0-9]", unicodedata.normalize("NFKC", text)))


@each_engine
def test_paper_shows_what_was_typed(engine):
    _, *shown, _ = "".join(texts(engines.pdf(DOCUMENT, engine), margin=60)).split("Next")
    assert list(map(letters, shown)) == list(map(letters, [*TYPED.values(), "vc"]))


@pytest.mark.parametrize(("source", "expected"), TYPED.items())
def test_the_web_shows_what_was_typed(source, expected):
    markup = PageMarkup(DOCUMENT.settings, "").latex(tex(source), display=True)
    shown = "".join(fromstring(f"<p>{markup}</p>").itertext())
    assert letters(shown) == letters(expected)
    assert not set("&*") & set(shown)


@pytest.mark.parametrize("source", [r"a \\ b", r"\begin{gather} a \\ b \end{gather}"])
def test_lines_do_not_run_together_on_the_web(source):
    assert PageMarkup(DOCUMENT.settings, "").latex(tex(source)).count("<mtr>") == 2


def test_a_macro_does_not_run_into_the_next_letter():
    dialect = Dialect(r"\def\a{\alpha} \DeclarePairedDelimiter\abs{\lvert}{\rvert}")
    assert dialect.standard(r"\a{}\abs*{x}y") == r"\alpha{}\left\lvert x \right\rvert y"


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("x % the answer is 5", "would hide"),
        (r"\eqref{a}", "no numbers"),
        (r"\loop", "longer than"),
        ("x" * 20_001, "longer than"),
        (r"\tag", "lacks an argument"),
        (r"\frac{1}{2", "never closed"),
        ("x}", "closes nothing"),
        ("{" * 2000 + "}" * 2000, "too deeply"),
    ],
    ids=lambda value: value[:20],
)
def test_what_no_format_can_set_is_refused(source, reason):
    with pytest.raises(FormulaError, match=reason):
        Dialect(r"\def\loop{\loop}").standard(source)
