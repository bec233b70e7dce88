r"""The LaTeX that a sheet may hand to TeX: commands that set text and mathematics, and no others.

TeX can read any file, and no switch stops it on every distribution. So these may never be listed:
- what opens a file or chooses a font by name: \input, \includegraphics, \fontfamily;
- what builds a command, or changes how characters are read: \csname, \catcode, \verb;
- what has its argument read a second time: \section and \caption, through the .aux file;
- what runs one argument on another: \mathpalette, \expandafter.
"""

from __future__ import annotations

import re
from collections.abc import Mapping

from latex2mathml.symbols_parser import convert_symbol

from derivations.formula.errors import FormulaError, did_you_mean
from derivations.formula.printing import tex_commands
from derivations.formula.printing.names import GREEK

OWN_TEMPLATE = "latex/preamble.tex"


def commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


LENGTHS = commands("""
    abovedisplayskip abovedisplayshortskip arraycolsep arrayrulewidth baselineskip belowdisplayskip
    belowdisplayshortskip columnwidth emergencystretch evensidemargin extrarowheight fboxrule
    fboxsep fill footskip headheight headsep hoffset itemsep jot linewidth medmuskip oddsidemargin
    paperheight paperwidth parindent parskip tabcolsep textheight textwidth thickmuskip thinmuskip
    topmargin topsep voffset clubpenalty widowpenalty tolerance
    binoppenalty relpenalty hyphenpenalty exhyphenpenalty pretolerance hbadness vbadness hfuzz vfuzz
    columnsep footnotesep leftmargin labelsep lineskip marginparsep marginparwidth mathsurround
    nulldelimiterspace parsep partopsep scriptspace delimiterfactor delimitershortfall
    smallskipamount medskipamount bigskipamount
""")
_MATHEMATICS = commands("""
    above abovewithdelims atop atopwithdelims brace brack choose over genfrac root of leftroot
    uproot left middle right big bigl bigm bigr Big Bigl Bigm Bigr bigg biggl biggm biggr Bigg Biggl
    Biggm Biggr limits nolimits displaylimits not operatorname operatornamewithlimits sideset skew
    mathchoice mathclose mathinner mathopen mathpunct mathnormal scriptscriptstyle boldmath
    unboldmath Bbb bold frak mit scr oldstyle idotsint intop ointop injlim projlim varinjlim
    varprojlim varliminf varlimsup pod varGamma varDelta varTheta varLambda varXi varPi varSigma
    varUpsilon varPhi varPsi varOmega cdotp joinrel relbar Relbar mapstochar arrowvert Arrowvert
    bracevert underleftrightarrow cr hline hdashline cline vline multicolumn hdotsfor shoveleft
    shoveright displaylines eqalign eqalignno cases matrix pmatrix bordermatrix buildrel Acute Bar
    Breve Check Ddot Grave Hat Tilde hdots mathellipsis mathparagraph mathsection overunderset
    mathunderscore lhook rhook leftarrowfill rightarrowfill upbracefill downbracefill doublecap
    doublecup nleqq nsupseteqq shortparallel varbigtriangledown varbigtriangleup nobreakdash
    overwithdelims lefteqn noalign crcr nonscript sp sb hm mathchar mathaccent mathversion
    begingroup endgroup bgroup egroup
""")
_TEXT = commands("""
    textmd textup textsl textsc textsuperscript textsubscript it sf tt sl sc em normalfont bfseries
    mdseries itshape slshape scshape upshape rmfamily sffamily ttfamily tiny Tiny scriptsize
    footnotesize small normalsize large Large LARGE huge Huge color textcolor colorbox fcolorbox TeX
    LaTeX today thepage arabic roman Roman alph Alph textbackslash textasciitilde textasciicircum
    textunderscore textless textgreater textbar textbullet textdegree textdollar texteuro textendash
    textemdash textellipsis textquotesingle textquoteleft textquoteright textquotedblleft
    textquotedblright texttimes textmu textperthousand textperiodcentered dag ddag P copyright ss ae
    AE oe OE aa AA o O l L i j b c d H k r t u v
    textcircled textsterling textyen textcent textpm textminus textdiv textonehalf textonequarter
    textthreequarters textcelsius textohm textdagger textdaggerdbl textsection textparagraph
    textleftarrow textrightarrow textuparrow textdownarrow textlangle textrangle textbraceleft
    textbraceright textasteriskcentered textquotedbl textvisiblespace textregistered texttrademark
    textcopyright textnumero guillemotleft guillemotright guillemetleft guillemetright lq rq char
    symbol oldstylenums fontsize selectfont normalcolor
""")
_SPACE_AND_BOXES = commands("""
    hspace vspace hskip vskip kern mkern mskip mspace space enskip thickspace negthinspace
    negmedspace negthickspace nobreakspace hfil hfill vfill dotfill hrulefill smallskip medskip
    bigskip strut hphantom vphantom rule hrule vrule hbox vbox vcenter fbox makebox framebox parbox
    raisebox scalebox resizebox rotatebox reflectbox llap rlap clap lower raise moveleft moveright
    par newline linebreak nolinebreak nobreak newpage clearpage pagebreak nopagebreak noindent
    leavevmode centering raggedright raggedleft item toprule midrule bottomrule relax undefined
    cmidrule addlinespace tabularnewline shortstack ooalign hidewidth hss vss vtop stretch penalty
    break null unskip ignorespaces width height depth totalheight
""")
# mathtools, cancel, braket, nicefrac, xfrac, physics, some small ones, and what MathJax adds.
_PACKAGES = commands("""
    mathclap mathllap mathrlap mathmbox mathmakebox cramped prescript splitfrac splitdfrac
    adjustlimits smashoperator vcentcolon eqqcolon Coloneqq dblcolon Aboxed MoveEqLeft vdotswithin
    xLeftarrow xRightarrow xLeftrightarrow xleftrightarrow xhookleftarrow xhookrightarrow xmapsto
    xleftharpoondown xleftharpoonup xrightharpoondown xrightharpoonup xleftrightharpoons
    xrightleftharpoons xlongequal xtofrom xtwoheadleftarrow xtwoheadrightarrow bcancel xcancel
    cancelto sout bra ket braket Bra Ket Braket set Set nicefrac sfrac abs norm eval order dd dv pdv
    fdv vb va vu grad curl laplacian tr Tr rank erf expval ev pqty bqty Bqty vqty mqty qq ip op
    Eqcolon Eqqcolon colonapprox colonsim nuparrow ndownarrow xlongleftarrow xlongrightarrow
    crampedclap crampedllap crampedrlap crampedsubstack xmathstrut widecheck mathsfit mathpzc
    mathbbold plim arcctg arctg ch cosec cotg ctg cth sh tg th
    centernot ding euro mathlarger mathsmaller vv accentset underaccent undertilde
""")
_ENVIRONMENTS = [
    *tex_commands.ALIGNED,
    *(f"{name}{star}" for name in tex_commands.MATRIX_BRACKETS for star in ("", "*")),
    *("alignedat", "subarray", "multlined", "lgathered", "rgathered", "CD", "tabular", "center"),
    *("cases*", "dcases*", "rcases", "rcases*", "drcases", "psmallmatrix", "bsmallmatrix"),
    *("minipage", "small", "subequations"),
]
_IN_EVERY_FORMAT = {
    *tex_commands.COMMANDS,
    *tex_commands.SWITCHES,
    *tex_commands.TEXTS,
    *tex_commands.SYMBOLS,
    *("\\" + name for name in GREEK),
}
_LISTED = LENGTHS | _MATHEMATICS | _TEXT | _SPACE_AND_BOXES | _PACKAGES | _IN_EVERY_FORMAT

# `\begin{x}` and `\setlength{\x}` run `\x`, so each is one word together with its argument.
_WORD = re.compile(
    rf"(?P<phrase>\\(?:begin|end) *\{{(?:{'|'.join(map(re.escape, _ENVIRONMENTS))})\}}"
    r"|\\renewcommand\{\\arraystretch\}\{[\d.]+\}"
    rf"|\\(?:set|addto)length\{{(?:{'|'.join(map(re.escape, sorted(LENGTHS)))})\}})"
    r"|\\(?:begin|end) *\{[^{}]*\}|\\[A-Za-z]+|\\@|\\?\^\^|\\$|(?P<sign>\\.)|[%{}]",
    re.DOTALL,
)


def vetted(latex: str, further: Mapping[str, str]) -> str:
    """The LaTeX, if it is all allowed. `further` allows more commands, and says how to write them.

    It is read as TeX will read it, so it must be whole: two harmless halves can spell `\\input`.
    """
    depth = 0

    def word(found: re.Match[str]) -> str:
        nonlocal depth
        text = found[0]
        depth += (text == "{") - (text == "}")
        if depth < 0:
            raise FormulaError("`}` closes nothing.")
        if text in further:
            return further[text]
        if found["phrase"] or found["sign"] or text in "{}" or is_listed(text):
            return text
        raise FormulaError(_objection(text))

    written = _WORD.sub(word, latex)
    if depth:
        raise FormulaError("A `{` is never closed.")
    return written


def is_listed(command: str) -> bool:
    return command in _LISTED or is_symbol(command)


def is_symbol(command: str) -> bool:
    return command[1:].isalpha() and bool(convert_symbol(command))


def _objection(word: str) -> str:
    if word.endswith("^^"):
        return "There are two `^` in a row, which TeX reads as the code of a character."
    advice = (
        f"{did_you_mean(word, sorted(_IN_EVERY_FORMAT))} Define a macro in the `preamble` setting, "
        f"and anything more in your own template `{OWN_TEMPLATE}`."
    )
    return f"`{word}` is not a command that a sheet can use.{advice}"
