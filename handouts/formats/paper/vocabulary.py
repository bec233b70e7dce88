r"""The LaTeX that a sheet may hand to TeX: commands that set text and mathematics, and no others.

TeX can read any file, and no switch stops it on every distribution. So these may never be listed:
- what opens a file or chooses a font by name: \input, \includegraphics, \fontfamily;
- what builds a command, or changes how characters are read: \csname, \catcode, \verb;
- what has its argument read a second time: \section and \caption, through the .aux file;
- what runs one argument on another: \mathpalette, \expandafter.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from derivations import FormulaError
from derivations.engine import GREEK, did_you_mean, tex
from derivations.engine.tex import (
    Definition,
    Macro,
    command_names,
    definition_at,
    definitions,
    uncommented,
)

from ...errors import Fault, InputError
from ...jinja import environment
from ...settings import Settings
from .._notation import Dialect, dialect_of

OWN_TEMPLATE = "latex/preamble.tex"

LENGTHS = command_names("""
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
_MATHEMATICS = command_names("""
    above abovewithdelims atop atopwithdelims brace brack genfrac root of leftroot uproot left right
    limits nolimits displaylimits operatornamewithlimits sideset skew mathchoice mathclose mathinner
    mathopen mathpunct mathnormal scriptscriptstyle boldmath unboldmath Bbb bold frak mit scr
    oldstyle idotsint intop ointop injlim projlim varinjlim varprojlim varliminf varlimsup pod
    joinrel relbar Relbar mapstochar arrowvert Arrowvert bracevert underleftrightarrow cr hline
    hdashline cline vline multicolumn hdotsfor shoveleft shoveright displaylines eqalign eqalignno
    cases matrix pmatrix bordermatrix buildrel Acute Bar Breve Check Ddot Grave Hat Tilde hdots
    mathellipsis mathparagraph mathsection overunderset mathunderscore lhook rhook leftarrowfill
    rightarrowfill upbracefill downbracefill doublecap doublecup nleqq nsupseteqq shortparallel
    varbigtriangledown varbigtriangleup nobreakdash overwithdelims lefteqn noalign crcr nonscript sp
    sb hm mathchar mathaccent mathversion begingroup endgroup bgroup egroup
""")
_TEXT = command_names("""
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
_SPACE_AND_BOXES = command_names("""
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
_PACKAGES = command_names("""
    mathclap mathllap mathrlap mathmbox mathmakebox cramped prescript splitfrac splitdfrac
    adjustlimits smashoperator vcentcolon dblcolon Aboxed MoveEqLeft vdotswithin xLeftarrow
    xRightarrow xLeftrightarrow xleftrightarrow xhookleftarrow xhookrightarrow xmapsto
    xleftharpoondown xleftharpoonup xrightharpoondown xrightharpoonup xleftrightharpoons
    xrightleftharpoons xlongequal xtofrom xtwoheadleftarrow xtwoheadrightarrow bcancel xcancel
    cancelto sout bra ket braket Bra Ket Braket set Set nicefrac sfrac abs norm eval order dv pdv
    fdv vb va vu grad curl laplacian tr Tr rank erf expval ev pqty bqty Bqty vqty mqty qq ip op
    Eqcolon Eqqcolon colonapprox colonsim nuparrow ndownarrow xlongleftarrow xlongrightarrow
    crampedclap crampedllap crampedrlap crampedsubstack xmathstrut widecheck mathsfit mathpzc
    mathbbold plim arcctg arctg ch cosec cotg ctg cth sh tg th centernot ding mathlarger mathsmaller
    vv accentset underaccent undertilde
""")
_ENVIRONMENTS = [
    *tex.ENVIRONMENTS,
    *(f"{name}*" for name in tex.ENVIRONMENTS if name.endswith(("matrix", "array"))),
    *("alignedat", "subarray", "multlined", "lgathered", "rgathered", "CD", "tabular", "center"),
    *("cases*", "dcases*", "rcases", "rcases*", "drcases", "psmallmatrix", "bsmallmatrix"),
    *("minipage", "small", "subequations"),
]
_IN_EVERY_FORMAT = {
    *(
        name
        for name, usage in tex.COMMANDS.items()
        if usage.typst is not None and name[-1] not in "*]"
    ),
    *command_names(
        f"vert Vert dots dotsb dotsc sim ast cdot emptyset setminus hbar {' '.join(GREEK)}"
    ),
}
_LISTED = LENGTHS | _MATHEMATICS | _TEXT | _SPACE_AND_BOXES | _PACKAGES | _IN_EVERY_FORMAT

# Not `tex.tokens`, which are not quite TeX's: they know no `^^5c`, and they join a combining accent
# to the `%`, `^` or brace before it, which TeX would still obey.
# `\begin{x}` and `\setlength{\x}` run `\x`, so each is one word together with its argument.
_WORD = re.compile(
    rf"(?P<phrase>\\(?:begin|end) *\{{(?:{'|'.join(map(re.escape, _ENVIRONMENTS))})\}}"
    r"|\\renewcommand\{\\arraystretch\}\{[\d.]+\}"
    rf"|\\(?:set|addto)length\{{(?:{'|'.join(map(re.escape, sorted(LENGTHS)))})\}})"
    r"|\\(?:begin|end) *\{[^{}]*\}|\\[A-Za-z]+|\\@|\\?\^\^|\\$|(?P<sign>\\.)|[%{}]",
    re.DOTALL,
)

_TEMPLATES = ("latex/macros.tex", "latex/sheet.tex.j2", "slides/slides.tex.j2", OWN_TEMPLATE)

# Their arguments may name a package, a font or a driver. With no slash, colon or command in it,
# such a name finds only what is on TeX's own search path.
_TAKING_NAMES = command_names("""
    usepackage RequirePackage PassOptionsToPackage usetikzlibrary usetheme usecolortheme
    usefonttheme geometry hypersetup microtypesetup definecolor colorlet setbeamercolor pagestyle
    thispagestyle pagenumbering setcounter mathtoolsset
""")
_FONT_DEFAULT = re.compile(r"\\(encoding|family|rm|sf|tt)default")
_NAMES = re.compile(rf"(?=.*\{{)([\w\s,=.*!+(){{}}\[\]-]|{_FONT_DEFAULT.pattern}\b)+")
_ALPHABET = re.compile(rf"\\(Declare|Set)MathAlphabet\{{\\math[a-z]+\}}{_NAMES.pattern}")
_TAKING_TEXT = LENGTHS | command_names("""
    setlength addtolength linespread setstretch singlespacing onehalfspacing doublespacing
    raggedright raggedbottom flushbottom sloppy frenchspacing nonfrenchspacing allowdisplaybreaks
    everymath everydisplay boldmath color pagecolor hyphenation DeclareUnicodeCharacter
    AtBeginDocument fancyhf fancyhead fancyfoot lhead chead rhead lfoot cfoot rfoot relax
    DeclareMathSizes
""")
# What comes along in a paper's preamble, and sets up nothing that a sheet can use.
_IDLE = command_names("""
    makeatletter makeatother title author date newtheorem theoremstyle numberwithin newenvironment
    newcounter newlength graphicspath bibliographystyle setlist captionsetup lstset tikzset
    pgfplotsset sisetup newcolumntype urlstyle
""")
_IRREGULAR = command_names("sqrt operatorname")  # a new definition would lose their [ ] or star
_PARAMETERS = command_names("arraystretch baselinestretch headrulewidth footrulewidth thepage")

_HEAD = re.compile(r"\\let *(?P<alias>\\[A-Za-z]+) *=? *(?P<meaning>\\[A-Za-z]+)|\\[A-Za-z@]+|")
_UNBRACED_LENGTH = re.compile(r"(\\(?:set|addto)length) *(\\[A-Za-z]+)")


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
    return command[1:].isalpha() and command in tex.SYMBOLS


def _objection(word: str) -> str:
    if word.endswith("^^"):
        return "There are two `^` in a row, which TeX reads as the code of a character."
    advice = (
        f"{did_you_mean(word, sorted(_IN_EVERY_FORMAT))} Define a macro in the `preamble` setting, "
        f"and anything more in your own template `{OWN_TEMPLATE}`."
    )
    return f"`{word}` is not a command that a sheet can use.{advice}"


class Preamble:
    r"""The `preamble` setting, written out again with only what cannot make TeX open another file.

    The author's own macros are left out. `Dialect` has expanded them, and under a name such as
    `\jobname` a harmless body would choose a file.

    `latex` is for the templates, and `vetted` passes the mathematics that is set under it.
    """

    def __init__(self, setting: str, dialect: Dialect, templates: str) -> None:
        self._dialect = dialect
        self._layout = {found.name: found.macro for found in definitions(uncommented(templates))}
        self._further = {name: name for name in self._layout}
        self.vetted = lru_cache(maxsize=4096)(lambda latex: vetted(latex, self._further))
        self.latex = "\n".join(filter(None, self._statements(setting)))

    def _statements(self, setting: str) -> Iterator[str]:
        text = _UNBRACED_LENGTH.sub(r"\1{\2}", " ".join(uncommented(setting).split()))
        start = 0
        while start < len(text):
            head, definition = _HEAD.match(text, start), definition_at(text, start)
            assert head
            end = definition.end if definition else _next_command(text, head.end())
            statement = text[start:end].strip()
            try:
                yield self._redefinition(definition) if definition else self._other(head, statement)
            except FormulaError as error:
                message = f"The `preamble` setting cannot hold `{statement[:80]}`. {error.reason}"
                raise InputError(Fault(None, message)) from None
            start = end

    def _other(self, head: re.Match[str], statement: str) -> str:
        command, arguments = head[0], statement.removeprefix(head[0])
        if not statement or command in _IDLE:
            return ""
        if head["alias"] and not arguments:
            return self._alias(head["alias"], head["meaning"])
        if _ALPHABET.fullmatch(statement) or (
            command in _TAKING_NAMES and _NAMES.fullmatch(arguments)
        ):
            return statement
        if command in ("\\setlength", "\\addtolength"):
            return self._text(statement)
        if command in _TAKING_TEXT:
            return f"{command} {self._text(arguments)}"
        raise FormulaError(f"Move it to your own template `{OWN_TEMPLATE}`, where anything goes.")

    def _alias(self, alias: str, meaning: str) -> str:
        if meaning in self._layout or (meaning in self._dialect.macros and not is_listed(meaning)):
            return ""  # as when `\abs` is swapped with `\abs*`, which are the same here
        meaning = vetted(meaning, self._further)
        if self._built_in(alias) is None or alias in self._layout:
            self._further[alias] = rf"\alias{alias[1:]}"
        return rf"\let{self._further.get(alias, alias)}{meaning}"

    def _redefinition(self, definition: Definition) -> str:
        """Of a command that templates or formulas use, and with as many arguments as they give."""
        name, macro = definition.name, definition.macro
        if _FONT_DEFAULT.fullmatch(name) and _NAMES.fullmatch(body := f"{{{macro.body}}}"):
            return rf"\renewcommand{{{name}}}{body}"
        built_in = self._built_in(name)
        if not built_in or built_in.arity != macro.arity or definition.kind == "providecommand":
            return ""
        count = f"[{macro.count}]" if macro.count else ""
        default = "" if macro.default is None else f"[{{{self._text(macro.default)}}}]"
        body = self._text(macro.body)
        return rf"\providecommand{{{name}}}{{}}\renewcommand{{{name}}}{count}{default}{{{body}}}"

    def _built_in(self, name: str) -> Macro | None:
        if name in _IN_EVERY_FORMAT and name in tex.COMMANDS and name not in _IRREGULAR:
            signature = tex.COMMANDS[name].signature
            if set(signature) <= {"o", "m"}:
                return Macro("", signature.count("m"))
        return self._layout.get(name, Macro("") if is_symbol(name) or name in _PARAMETERS else None)

    def _text(self, latex: str) -> str:
        expanded = self._dialect.expanded(_sealed(latex))
        return _sealed(vetted(expanded, self._further), caret=r"\sp ")


def preamble_of(settings: Settings) -> Preamble:
    templates = environment(settings.templates)
    assert templates.loader
    sources = "\n".join(templates.loader.get_source(templates, name)[0] for name in _TEMPLATES)
    return _remembered(settings.preamble, dialect_of(settings), sources)


_remembered = lru_cache(maxsize=32)(Preamble)


def _next_command(text: str, start: int) -> int:
    """Where the next one stands that is outside all brackets."""
    depth = 0
    for found in re.compile(r"\\.|[][{}]").finditer(text, start):
        if depth <= 0 and re.match(r"\\[A-Za-z@]", found[0]):
            return found.start()
        depth += (found[0] in "[{") - (found[0] in "]}")
    return len(text)


def _sealed(latex: str, caret: str = "^") -> str:
    r"""Each parameter in braces, so that a macro cannot take apart what a template gives it.

    A package may also copy a macro into the .aux file, where two `^` could come to touch.
    """
    return re.sub(
        r"\\.|\{#\d\}|(#\d)|(\^)",
        lambda found: f"{{{found[1]}}}" if found[1] else caret if found[2] else found[0],
        latex,
    )
