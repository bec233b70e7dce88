"""What each command of LaTeX takes, and how Typst and MathML say it. A new command is one row.

A signature has a letter for each argument:

    m  mathematics: one token with its own arguments, or a group in braces
    o  mathematics in [ ], if there is any
    t  text, with mathematics between dollar signs
    v  a name or a length, as it was typed
    d  a bracket
    r  the rest of the group
    <  (first) what stands before the command in its group
    u  all up to `\\of`

In a template, #1 and #2 stand for the arguments, and #0 for the one in [ ]. A command with a
template for Typst works in every format, so sheets may also hand it to TeX: it must open no file.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Usage:
    signature: str
    typst: str | None  # None where the format lacks it, or its writer has a rule for it
    mathml: str | None


def command_names(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


def _symbols() -> Iterator[tuple[str, str, list[str]]]:
    for line in Path(__file__).with_name("symbols.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            kind = line.strip("[]")
        elif line and not line.startswith("#"):
            code, *names = line.split()
            yield chr(int(code, 16)), kind, names


_TABLE = list(_symbols())
SYMBOLS = {name: character for character, _, names in _TABLE for name in names}
KINDS = {character: kind for character, kind, _ in _TABLE}  # such as "relation" or "open"

COMMANDS: dict[str, Usage] = {}


def _add(names: str, signature: str, typst: str | None, mathml: str | None) -> None:
    """NAME in a template stands for each name in turn."""
    for name in names.split():
        own = (template and template.replace("NAME", name) for template in (typst, mathml))
        COMMANDS["\\" + name] = Usage(signature, *own)


def _pairs(table: str) -> Iterator[tuple[str, str]]:
    words = table.split()
    return zip(words[::2], words[1::2], strict=True)


def _style(content: str, display: bool, level: int = 0) -> str:
    return f'<mstyle displaystyle="{str(display).lower()}" scriptlevel="{level}">{content}</mstyle>'


def _font(variant: str) -> str:
    return f'<slot mathvariant="{variant}">#1</slot>'


def _sized(bracket: str, size: str) -> str:
    return f'<mo stretchy="true" minsize="{size}" maxsize="{size}" symmetric="true">{bracket}</mo>'


def _stack(opening: str, closing: str, size: str = "2.047em") -> str:
    return f'{_sized(opening, size)}<mfrac linethickness="0">#1#2</mfrac>{_sized(closing, size)}'


def _space(width: str) -> str:
    return f'<mspace width="{width}"/>'


def _over(mark: str) -> str:
    return f"<mover>#1<mo>{mark}</mo></mover>"


def _under(mark: str) -> str:
    return f"<munder>#1<mo>{mark}</mo></munder>"


# Fractions and roots
_FRACTION = "<mfrac>#1#2</mfrac>"
_add("frac", "mm", "frac(#1, #2)", _FRACTION)
_add("cfrac", "mm", "frac(#1, #2)", f"<mfrac>{_style('#1', False)}{_style('#2', False)}</mfrac>")
_add("dfrac", "mm", "display(frac(#1, #2))", _style(_FRACTION, True))
_add("tfrac", "mm", "inline(frac(#1, #2))", _style(_FRACTION, False))
_add("binom", "mm", "binom(#1, #2)", _stack("(", ")"))
_add("dbinom", "mm", "binom(#1, #2)", _style(_stack("(", ")"), True))
_add("tbinom", "mm", "binom(#1, #2)", _style(_stack("(", ")", "1.2em"), False))
_add("over", "<r", "frac(#1, #2)", _FRACTION)
_add("choose", "<r", "binom(#1, #2)", _stack("(", ")"))
_add("brace", "<r", None, _stack("{", "}"))
_add("brack", "<r", None, _stack("[", "]"))
_add("atop", "<r", None, '<mfrac linethickness="0">#1#2</mfrac>')
_add("above", "<vr", None, '<mfrac linethickness="#2">#1#3</mfrac>')
_add("atopwithdelims", "<ddr", None, _stack("#2", "#3").replace("#1#2", "#1#4"))
_BRACKETED = '<mrow><mo>{}</mo><mfrac linethickness="{}">{}</mfrac><mo>{}</mo></mrow>'
_add("abovewithdelims", "<ddvr", None, _BRACKETED.format("#2", "#4", "#1#5", "#3"))
_add("genfrac", "ddvvmm", None, _BRACKETED.format("#1", "#3", "#5#6", "#2"))
_add("sqrt", "om", "sqrt(#1)", "<msqrt>#1</msqrt>")
_add("sqrt[]", "om", "root(#0, #1)", "<mroot>#1#0</mroot>")
_add("root", "um", None, "<mroot>#2#1</mroot>")
_add("leftroot uproot mathversion", "v", None, "")

# Marks over and under
_add("overset stackrel", "mm", "attach(limits(#2), t: #1)", "<mover>#2#1</mover>")
_add("underset", "mm", "attach(limits(#2), b: #1)", "<munder>#2#1</munder>")
_add("overbrace", "m", "limits(NAME(#1))", _over("⏞"))
_add("underbrace", "m", "limits(NAME(#1))", _under("⏟"))
_add("underline", "m", "NAME(#1)", _under("―"))
_add("hat widehat", "m", "hat(#1)", '<mover accent="true">#1<mo>^</mo></mover>')
_add("tilde widetilde", "m", "tilde(#1)", _over("~"))
_add("bar", "m", "macron(#1)", _over("¯"))
_add("check", "m", "caron(#1)", _over("ˇ"))
_add("ddot", "m", "dot.double(#1)", _over("¨"))
_add("vec overrightarrow", "m", "arrow(#1)", _over("→"))
for _name, _mark in _pairs("dot ˙  breve ˘  acute ´  grave `  overline ―"):
    _add(_name, "m", "NAME(#1)", _over(_mark))
for _name, _mark in _pairs("""
    dddot \u20db  ddddot \u20dc  mathring ˚  widecheck ˇ  overbracket ⎴  overparen ⏜
    overleftarrow ←  overleftrightarrow ↔"""):
    _add(_name, "m", None, _over(_mark))
for _name, _mark in _pairs("""
    underbar ―  underbracket ⎵  underparen ⏝  underleftarrow ←  underrightarrow →
    underleftrightarrow ↔"""):
    _add(_name, "m", None, _under(_mark))
_LABEL = (
    '<mpadded width="+0.833em" voffset="-.2em" height="-.2em">{}<mspace depth=".25em"/></mpadded>'
)
for _name, _mark in _pairs("""
    xrightarrow →  xleftarrow ←  xleftrightarrow ↔  xRightarrow ⇒  xLeftarrow ⇐  xLeftrightarrow ⇔
    xmapsto ↦  xhookleftarrow ↩  xhookrightarrow ↪  xtwoheadleftarrow ↞  xtwoheadrightarrow ↠
    xleftharpoonup ↼  xleftharpoondown ↽  xrightharpoonup ⇀  xrightharpoondown ⇁  xtofrom ⇄
    xleftrightharpoons ⇋  xrightleftharpoons ⇌  xlongequal ="""):
    _typst = f"attach(limits(stretch({_mark})), t: #1)" if _mark in "→←" else None
    _arrow, _above = f'<mstyle scriptlevel="0"><mo>{_mark}</mo></mstyle>', _LABEL.format("#1")
    _add(_name, "om", _typst, f"<mover>{_arrow}{_above}</mover>")
    _both = f"<munderover>{_arrow}#0{_above}</munderover>"
    _add(f"{_name}[]", "om", _typst and _typst.replace("#1", "#1, b: #0"), _both)
_add("sideset", "mmm", None, "#1#3#2")
_add("skew", "vm", None, "#2")

# Fonts, sizes and colours
_add("mathrm", "m", "upright(#1)", _font("normal"))
_add("mathit", "m", "italic(#1)", _font("italic"))
_add("mathbf", "m", "upright(bold(#1))", _font("bold"))
_add("boldsymbol bm", "m", "bold(#1)", _font("bold-italic"))
_add("pmb", "m", "bold(#1)", _font("bold"))
_add("mathscr", "m", "scr(#1)", _font("script"))
_add("mathcal", "m", "cal(#1)", _font("script"))
_add("mathbb mathbbm mathds", "m", "bb(#1)", _font("double-struck"))
_add("mathfrak", "m", "frak(#1)", _font("fraktur"))
_add("mathsf", "m", "upright(sans(#1))", _font("sans-serif"))
_add("mathtt", "m", "mono(#1)", _font("monospace"))
for _name, _variant in _pairs("""
    Bbb double-struck  bold bold  mit italic  scr script  tt monospace  oldstyle normal
    mathsfit sans-serif-italic  mathbfit bold-italic  mathbold bold-italic
    mathsfbf sans-serif-bold  mathsfbfit sans-serif-bold-italic"""):
    _add(_name, "m", None, _font(_variant))
_add("rm", "r", "upright(#1)", _font("normal"))
_add("bf", "r", "upright(bold(#1))", _font("bold"))
_add("cal", "r", "cal(#1)", _font("script"))
for _name, _variant in _pairs("it italic  sf sans-serif  frak fraktur"):
    _add(_name, "r", None, _font(_variant))
_add("displaystyle", "r", "display(#1)", _style("#1", True))
_add("textstyle", "r", "inline(#1)", _style("#1", False))
_add("scriptstyle", "r", "script(#1)", _style("#1", False, 1))
_add("scriptscriptstyle", "r", None, _style("#1", False, 2))
for _name, _size in _pairs("""
    tiny 0.5  Tiny 0.6  scriptsize 0.7  footnotesize 0.85  small 0.85  normalsize 1  large 1.2
    Large 1.44  LARGE 1.73  huge 2.07  Huge 2.49"""):
    _add(_name, "r", None, f'<mstyle mathsize="{_size}em">#1</mstyle>')
_add("color", "ovr", None, '<mstyle mathcolor="#1">#2</mstyle>')
_add("textcolor", "ovm", None, '<mstyle mathcolor="#1">#2</mstyle>')

# Text. Typst's template is for each stretch of words.
_add("text textrm textnormal mbox", "t", "upright(#1)", "#1")
_add("textbf", "t", "bold(upright(#1))", _font("bold"))
_add("textit emph", "t", "italic(#1)", _font("italic"))
_add("texttt", "t", "mono(upright(#1))", _font("monospace"))
_add("textsf", "t", "sans(upright(#1))", _font("sans-serif"))
_add("textmd textup hbox", "t", None, "#1")
_add("colorbox", "vt", None, "#2")
_add("fcolorbox", "vvt", None, "#3")
_add("TeX LaTeX", "", None, "<mtext>NAME</mtext>")

# Operators
_MOVABLE = '<mo movablelimits="true">{}</mo>'
_add("arccos arcsin arctan cos cosh cot coth csc deg dim exp hom ker", "", "NAME", "<mi>NAME</mi>")
_add("lg ln log sec sin sinh tan tanh", "", "NAME", "<mi>NAME</mi>")
_add("arcctg arctg ch cosec cotg ctg cth sh tg th", "", None, "<mi>NAME</mi>")
_add("arg inf lim max min sup", "", "NAME", "<mo>NAME</mo>")
_add("det gcd Pr", "", "NAME", _MOVABLE.format("NAME"))
_add("liminf", "", "NAME", _MOVABLE.format("lim\u2006inf"))
_add("limsup", "", "NAME", _MOVABLE.format("lim\u2006sup"))
for _name, _words in _pairs("""
    varliminf lim_inf  varlimsup lim_sup  injlim inj_lim  varinjlim inj_lim  projlim proj_lim
    varprojlim proj_lim  plim plim  intop ∫"""):
    _add(_name, "", None, _MOVABLE.format(_words.replace("_", "\u2006")))
_add("idotsint", "", None, "<mrow><mo>∫</mo><mo>⋯</mo><mo>∫</mo></mrow>")
_add("operatorname", "m", "op(upright(#1))", _font("normal"))
_add("operatorname*", "m", "op(upright(#1), limits: #true)", _font("normal"))
_add("operatornamewithlimits", "m", None, _font("normal"))
_MOD = f"<mi>mod</mi>{_space('0.167em')}"
_add("mod", "", 'quad "mod" thin', _space("1em") + _MOD)
_AFTERWORD = _space("1em") + '<mo stretchy="false">(</mo>{}#1<mo stretchy="false">)</mo>'
_add("pmod", "m", r'quad \( "mod" #1 \)', _AFTERWORD.format(_MOD))
_add("pod", "m", None, _AFTERWORD.format(""))
_add("bmod", "", 'class("binary", "mod")', "<mo>mod</mo>")
for _name, _kind in _pairs("mathop large  mathrel relation  mathbin binary  mathord normal"):
    _add(_name, "m", f'class("{_kind}", #1)', "<mrow>#1</mrow>")
_add("not", "m", None, '<mrow class="struck">#1</mrow>')

# Symbols that the table lacks, or that Typst would space otherwise than LaTeX
_add("iff", "", "thick ⟺ thick", None)
_add("implies", "", "thick ⟹ thick", None)
_add("lvert", "", r'class("opening", \|)', None)
_add("rvert", "", r'class("closing", \|)', None)
_add("lVert", "", 'class("opening", ‖)', None)
_add("rVert", "", 'class("closing", ‖)', None)
_add("colon", "", 'class("punctuation", :)', None)
_add("top", "", 'class("normal", ⊤)', None)
for _name, _mark in _pairs("mathellipsis …  mathparagraph ¶  mathsection §  mathunderscore _"):
    _add(_name, "", None, f"<mi>{_mark}</mi>")
COMMANDS[":="] = Usage("", ":=", "<mi>:</mi><mo>=</mo>")

# Brackets
for _name, _in_typst, _in_mathml in (
    ("big", "1.2em", "1.2em"),
    ("Big", "1.75em", "1.623em"),
    ("bigg", "2.35em", "2.047em"),
    ("Bigg", "2.95em", "2.470em"),
):
    for _side, _kind in {"l": "opening", "r": "closing", "m": "relation", "": "normal"}.items():
        _typst = f'class("{_kind}", stretch(#1, size: #({_in_typst})))'
        _add(_name + _side, "d", _typst, _sized("#1", _in_mathml))
_add("middle", "d", "mid(#1)", '<mo stretchy="true">#1</mo>')
_BRA, _KET = '<mo stretchy="false">⟨</mo>', '<mo stretchy="false">⟩</mo>'
_add("bra", "m", None, f"<mrow>{_BRA}#1<mo>∣</mo></mrow>")
_add("ket", "m", None, f"<mrow><mo>∣</mo>#1{_KET}</mrow>")
_add("braket", "m", None, f"<mrow>{_BRA}#1{_KET}</mrow>")

# Space
_add(", thinspace", "", "thin", _space("0.167em"))
_add(": >", "", "med", _space("0.222em"))
_add(";", "", "thick", _space("0.278em"))
_add("!", "", "#h(-0.1667em)", _space("-0.167em"))
_add("enspace", "", "#h(0.5em)", _space("0.5em"))
_add("quad", "", "quad", _space("1em"))
_add("qquad", "", "wide", _space("2em"))
for _name, _width in _pairs("""
    thickspace 0.278  negthinspace -0.167  negmedspace -0.222  negthickspace -0.278"""):
    _add(_name, "", None, _space(f"{_width}em"))
_add("hspace hspace* hskip kern mkern mskip mspace", "v", None, _space("#1"))
_add("rule", "ovv", None, '<mspace width="#1" height="#2"/>')
_STRUT = '<mpadded width="0px"><mphantom><mo stretchy="false">(</mo></mphantom></mpadded>'
_add("mathstrut", "", "", _STRUT)
_add("strut", "", None, _STRUT)
_add("allowbreak", "", "", "")
_add("hfil mathaccent mathchar mathsurround", "", None, "")
_add("space nobreakspace", "", None, "<mtext>\u00a0</mtext>")
COMMANDS["\\ "] = Usage("", "space", "<mtext>\u00a0</mtext>")
COMMANDS["~"] = Usage("", "space.nobreak", "<mtext>\u00a0</mtext>")

# Boxes
_add("boxed", "m", "overline(underline(lr(| thin #1 thin |)))", '<mrow class="box">#1</mrow>')
_add("fbox", "t", None, '<mrow class="box">#1</mrow>')
_add("cancel", "m", "NAME(#1)", '<mrow class="struck">#1</mrow>')
_add("bcancel xcancel sout", "m", None, '<mrow class="struck">#1</mrow>')
_add("phantom", "m", "std.hide(#1)", "<mphantom>#1</mphantom>")
_add("hphantom", "m", None, '<mpadded height="0" depth="0"><mphantom>#1</mphantom></mpadded>')
_add("vphantom", "m", None, '<mpadded width="0"><mphantom>#1</mphantom></mpadded>')
_add("smash", "om", "#1", '<mpadded height="0px" depth="0px">#1</mpadded>')
_add("mathclap mathllap mathrlap", "m", None, '<mpadded width="0px">#1</mpadded>')
_add("clap llap rlap", "t", None, '<mpadded width="0px">#1</mpadded>')
_add("raise", "vm", None, '<mpadded voffset="#1">#2</mpadded>')
_add("lower", "vm", None, '<mpadded voffset="-#1">#2</mpadded>')
_add("moveleft moveright", "vm", None, "#2")
_add("mathchoice", "mmmm", None, "#2")
# A page shows what these hold, and no more.
_add("mathopen mathclose mathinner mathpunct mathnormal mathlarger mathsmaller", "m", None, "#1")
_add("mathpzc mathbbold mathmbox mathmakebox vcenter shoveleft shoveright", "m", None, "#1")
_add("matrix displaylines eqalign eqalignno", "m", None, "#1")
_add("pmatrix", "m", None, "<mrow><mo>(</mo>#1<mo>)</mo></mrow>")
_add("cases", "m", None, "<mrow><mo>{</mo>#1</mrow>")
_add("substack", "m", "#1", '<mstyle scriptlevel="1">#1</mstyle>')

# Each with its brackets.
ENVIRONMENTS = {
    "cases": ("{", ""),
    **dict.fromkeys(("aligned", "gathered", "matrix", "smallmatrix", "array"), ("", "")),
    "pmatrix": ("(", ")"),
    "bmatrix": ("[", "]"),
    "Bmatrix": ("{", "}"),
    "vmatrix": ("|", "|"),
    "Vmatrix": ("‖", "‖"),
}
