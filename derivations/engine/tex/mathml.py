"""The tree of an author's LaTeX as MathML Core, the part of MathML that every browser draws.

Every element comes from a template of ours and every character is escaped, so no markup of the
author's reaches the page. A `<slot>` holds an argument until it is known to be one element.

Browsers put no space after `log`, full space around `=` in a subscript, and break no lines. So
TeX's rules for both are applied here.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from html import escape
from xml.etree.ElementTree import Element, fromstring, tostring

from ..syntax.errors import FormulaError
from .commands import COMMANDS, ENVIRONMENTS, KINDS, SYMBOLS, command_names
from .parser import (
    Bracket,
    Command,
    Fenced,
    Node,
    Row,
    Scripted,
    Symbol,
    Table,
    Text,
    Verbatim,
    parse,
)
from .strings import tokens

# A platform's MathJax is handed the source, so these are refused even where a page would drop them.
_REFUSED = command_names("""
    href url style class cssId data require unicode def let newcommand renewcommand newenvironment
    renewenvironment ( ) [ ]
""")
_FIXED = {*"()[]|", r"\|", r"\{", r"\}", *command_names("surd lVert rVert")}
_OPERATORS = {*"+-*/=,?!<>.", *command_names("div dots times lvert rvert bigotimes")}
_ORDINARY = "∂∞∇⊤∀∃∅∼"
_UPRIGHT = "ΓΔΘΛΞΠΣΥΦΨΩ∇∞"
_WITH_LIMITS = {*"∑∏⋃⋂", "lim", "max", "min", "sup", "inf", "arg\u2009max", "arg\u2009min"}
_SCRIPTS = {"_": ("msub", "munder"), "^": ("msup", "mover"), "_^": ("msubsup", "munderover")}
_NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
_PRIMES = {2: "″", 3: "‴", 4: "⁗"}
_SIDES = {"l": "left", "c": "center", "r": "right"}
# Chromium centres only the forms of accents that stand alone, and stretches only combining ones.
_ACCENTS = {"^": "ˆ", "~": "˜", "¯": "¯", "―": "¯", "˙": "˙", "¨": "¨", "ˇ": "ˇ", "→": "→"}
_COMBINING = {"\u0302": "^", "\u0303": "~", "\u0304": "¯"}
_WIDE_ACCENTS = {"^": "\u0302", "~": "\u0303", "→": "\u20d7"}
_SCRIPTED = {tag for tags in _SCRIPTS.values() for tag in tags}
_ROWS = {"mrow", "mstyle", "msqrt", "mtd", "mpadded", "mphantom"}
_OPERANDS = {"ordinary", "close", "inner"}
# Fewer symbols than this fit on a phone. A longer piece may be broken, even inside brackets.
_LONG_PIECE = 16


@lru_cache(maxsize=4096)
def to_mathml(latex: str, *, display: bool = False) -> str:
    """One or more `<math>` elements: browsers can break a line between them, never inside one."""
    if refused := next((token for token in tokens(latex) if token in _REFUSED), None):
        raise FormulaError(f"`{refused}` is not allowed in mathematics.")
    tree = parse(latex)
    items = tree.items if isinstance(tree, Row) else (tree,)
    row = _finished(fromstring(f"<mrow>{''.join(_mathml(i, display) for i in items)}</mrow>"))
    _set_spacing(row)
    elements = []
    for piece in _breakable_pieces(row, before_operators=display):
        math = Element("math", {"displaystyle": "true"} if display else {})
        math.extend(piece)
        _free_enlarged_brackets(math)
        elements.append(tostring(math, encoding="unicode", short_empty_elements=False))
    return "".join(elements)


def _mathml(node: Node, is_displayed: bool = False) -> str:
    """`is_displayed` says that the node stands at the top level of a displayed formula."""
    match node:
        case Symbol(token) if token in COMMANDS and (mathml := COMMANDS[token].mathml) is not None:
            return mathml
        case Symbol():
            return _symbol(node)
        case Row(items, braced):
            row = "".join(map(_mathml, items))
            return f"<mrow>{row}</mrow>" if braced else row
        case Text(parts):
            return "".join(
                f"<mtext>{_escaped(part.words.replace(' ', chr(0xA0)))}</mtext>"
                if isinstance(part, Verbatim)
                else _mathml(part)
                for part in parts
            )
        case Verbatim(text):  # the value of an attribute
            value = text.replace(" ", "")
            return value if re.fullmatch(r"[\w.+#-]+", value) else ""
        case Bracket(character):
            return _escaped(character)
        case Fenced(opening, body, closing):
            return _fenced(_mathml(opening), _mathml(body), _mathml(closing))
        case Scripted():
            return _scripted(node, is_displayed)
        case Table():
            return _table(node)
    assert isinstance(node, Command)
    return _command(node)


def _escaped(text: str) -> str:
    return escape(_NOT_IN_XML.sub(" ", text), quote=False)


def _symbol(symbol: Symbol) -> str:
    token = symbol.token
    if token.startswith("\\") and token not in SYMBOLS:
        raise FormulaError(f"`{token}` is not a command that web pages know.", symbol.place)
    if len(token) == 2 and token[1] in _COMBINING:
        return f"<mover><mi>{_escaped(token[0])}</mi><mo>{_COMBINING[token[1]]}</mo></mover>"
    character = SYMBOLS.get(token, token)
    text = _escaped({r"\cdot": "·", r"\setminus": "⧵", "*": "*"}.get(token, character))
    if token in _FIXED:
        return f'<mo stretchy="false">{text}</mo>'
    is_sign = token in SYMBOLS and "\u2190" <= character <= "\u22ff" and character not in _ORDINARY
    tag = "mn" if token[0].isdecimal() else "mo" if is_sign or token in _OPERATORS else "mi"
    return f"<{tag}>{text}</{tag}>"


def _fenced(opening: str, body: str, closing: str) -> str:
    return (
        f'<mrow><mo stretchy="true" form="prefix">{opening}</mo>{body}'
        f'<mo stretchy="true" form="postfix">{closing}</mo></mrow>'
    )


def _scripted(node: Scripted, is_displayed: bool) -> str:
    base = _mathml(node.base) or "<mi/>"
    scripts = {sign: _mathml(script) for sign, script in node.scripts}
    primes = node.primes
    if scripts.get("^") in ("<mi>′</mi>", "<mrow><mi>′</mi></mrow>"):
        del scripts["^"]
        primes += 1
    if primes:
        prime = f"<mi>{_PRIMES.get(primes, '′' * primes)}</mi>"
        if not scripts:  # the font's prime is raised already
            return f"<mrow>{base}{prime}</mrow>"
        scripts["^"] = prime + scripts.get("^", "")
    if not (signs := "".join(sign for sign in "_^" if sign in scripts)):
        return base
    is_brace = isinstance(node.base, Command) and node.base.name in (r"\overbrace", r"\underbrace")
    is_large = is_displayed and base in ("<mo>∑</mo>", "<mo>∏</mo>")
    is_stacked = (is_brace or is_large) if node.limits is None else node.limits
    bare = re.fullmatch("<m[io][^>]*>([^<]*)</m[io]>", base)
    if not is_stacked and "_" in signs and bare and bare[1] in _WITH_LIMITS:
        base, is_stacked = f'<mo movablelimits="true">{bare[1]}</mo>', True
    tag = _SCRIPTS[signs][is_stacked]
    slots = "".join(f"<slot>{part}</slot>" for part in (base, *map(scripts.get, signs)))
    return f"<{tag}>{slots}</{tag}>"


def _command(node: Command) -> str:
    name, arguments = node.name, node.arguments
    template = COMMANDS.get(f"{name}[]" if node.option else name, COMMANDS[name]).mathml or ""
    match name, arguments:
        case r"\not", [Symbol(token) | Row([Symbol(token)])] if token in SYMBOLS or token in "=<>":
            negated = unicodedata.normalize("NFC", SYMBOLS.get(token, token) + "\u0338")
            if len(negated) == 1:
                return f"<mo>{negated}</mo>"
        case r"\mathop", [Row([Command(r"\mathrm", [words])])] if operator := _operator(words):
            return f"<mo>{operator}</mo>"
        case _, [words] if name.startswith(r"\operatorname") and (operator := _operator(words)):
            limits = "" if name == r"\operatorname" else ' movablelimits="true"'
            return f"<mo{limits}>{operator}</mo>"
        case _, [Row([Symbol(token) as letter])] if "mathvariant" in template and len(token) == 1:
            if token.isalpha() and name != r"\mathrm":
                arguments = (letter,)  # which needs no row around it
    parts = [
        _mathml(each)
        if isinstance(each, Verbatim | Bracket | Text)
        else f"<slot>{_mathml(each)}</slot>"
        for each in (*arguments, node.option)
        if each
    ]
    return re.sub(r"#(\d)", lambda slot: parts[int(slot[1]) - 1], template)


def _operator(name: Node) -> str:
    r"""The name in `\operatorname{arg\,max}`, if it is only letters and spaces."""
    items = name.items if isinstance(name, Row) else (name,)
    typed = "".join(item.token if isinstance(item, Symbol) else "?" for item in items)
    words = re.sub(r"\\[, ]|(?<=^arg)(?=(max|min)$)", "\u2009", typed)
    return words if re.fullmatch("[A-Za-z\u2009]+", words) else ""


def _table(table: Table) -> str:
    name = table.name
    if name and name not in ENVIRONMENTS:
        raise FormulaError(f"The environment `{name}` is not one that web pages know.", table.place)
    sides = {"cases": "l", "aligned": "rl"}.get(name, table.sides)
    rows = ""
    for number, row in enumerate(table.rows, 1):
        # MathML Core leaves an array's rules to the style sheet.
        rows += '<mtr class="ruled">' if number in table.rules else "<mtr>"
        for column, cell in enumerate(row):
            side = f' columnalign="{_SIDES[sides[column % len(sides)]]}"' if sides else ""
            rule = ' class="ruled"' if column + 1 in table.bars and column + 1 < len(row) else ""
            operand = "<mi/>" if name == "aligned" and column % 2 else ""  # for space before a sign
            rows += f"<mtd{side}{rule}>{operand}{_mathml(cell)}</mtd>"
        rows += "</mtr>"
    style = ' displaystyle="true"' if name == "aligned" else ""
    mathml = f"<mtable{style}>{rows}</mtable>"
    opening, closing = ENVIRONMENTS.get(name, ("", ""))
    if name == "cases":
        return f'<mrow><mo stretchy="true" form="prefix">{opening}</mo>{mathml}</mrow>'
    if name == "smallmatrix":
        return f'<mstyle scriptlevel="1">{mathml}</mstyle>'
    return _fenced(opening, mathml, closing) if opening else mathml


def _finished(element: Element, variant: str | None = None) -> Element:
    """What takes the element's place, with slots, fonts and accents as browsers need them."""
    variant = element.attrib.pop("mathvariant", variant)
    element[:] = [_finished(child, variant) for child in element]
    if element.tag == "slot":
        element.tag = "mrow"
        return element[0] if len(element) == 1 else element
    if element.text and variant and variant != "normal":
        element.text = "".join(_styled(letter, variant) for letter in element.text)
    if element.tag == "mi" and element.text and (variant == "normal" or element.text in _UPRIGHT):
        element.set("mathvariant", "normal")
    elif element.tag == "mspace" and element.get("width", "").startswith("-"):
        element.set("style", f"margin-left:{element.attrib.pop('width')}")
    elif element.tag == "mover":
        _set_accent(element)
    return element


def _styled(letter: str, variant: str) -> str:
    """The Unicode letter in a style, such as 𝐰 or 𝔼: MathML Core has no `mathvariant` for it."""
    style = variant.upper().replace("-ITALIC", "" if letter in "0123456789∇" else " ITALIC")
    style = style.replace("-BOLD", " BOLD")
    name = re.sub(r"LATIN |GREEK |LETTER ", "", unicodedata.name(letter, ""))
    # A few letters, such as ℒ and ℝ, were in Unicode first and go by other names.
    older = f"{style.replace('FRAKTUR', 'BLACK-LETTER')} {name}"
    for candidate in (f"MATHEMATICAL {style} {name}", older):
        try:
            return unicodedata.lookup(candidate)
        except KeyError:
            continue
    return "ℎ" if (letter, variant) == ("h", "italic") else letter


def _free_enlarged_brackets(math: Element) -> None:
    """Chromium enlarges a bracket that bears a script only if it is not alone under it."""
    for scripted in [each for each in math.iter() if each.tag in ("msub", "msup", "msubsup")]:
        if "minsize" in scripted[0].attrib:
            base = Element("mrow")
            base.extend([Element("mi"), scripted[0]])
            scripted[0] = base


def _set_accent(over: Element) -> None:
    base, mark = over
    is_wide = len(base) > 1
    if is_wide and mark.text in ("¯", "―"):
        over.tag, over.attrib = "mrow", {"class": "overlined"}
        over.remove(mark)
    elif is_wide and mark.text in _WIDE_ACCENTS:
        over.set("accent", "true")
        mark.text = _WIDE_ACCENTS[mark.text]
        mark.set("stretchy", "true")
    elif not is_wide and mark.text in _ACCENTS:
        over.set("accent", str(mark.text != "→").lower())  # an arrow is set small
        mark.text = _ACCENTS[mark.text]
        mark.set("stretchy", "false")
        if re.fullmatch("[A-Za-zα-ω]", "".join(base.itertext())):
            mark.set("class", "over-italic")


def _set_spacing(element: Element, in_script: bool = False) -> None:
    """Replace the browser's spacing by TeX's, here and below."""
    if element.tag == "mo":
        element.attrib |= {"lspace": "0", "rspace": "0"}
    for position, child in enumerate(element):
        _set_spacing(child, in_script or (element.tag in _SCRIPTED and position > 0))
    if element.tag not in _ROWS or len(element) < 2:
        return
    spaced, before = [], None
    for child, kind in _with_kinds(element):
        if before and kind and (gap := _gap(before, kind, in_script)):
            spaced.append(Element("mspace", width=f"{gap / 18:.3f}em"))
        spaced.append(child)
        before = kind or before
    element[:] = spaced


def _breakable_pieces(row: Element, *, before_operators: bool) -> Iterator[list[Element]]:
    """A long row, cut at its relations and its plus and minus signs."""
    if _length(row) < _LONG_PIECE:
        yield list(row)
        return
    piece: list[Element] = []
    depth, length, cut = 0, 0, False
    for child, kind in _with_kinds(row):
        depth += (kind == "open") - (kind == "close")
        is_long = length >= _LONG_PIECE
        joins = kind == "relation" or (kind == "binary" and (child.text in ("+", "−") or is_long))
        breaks = joins and (depth <= 0 or is_long)
        if piece and (breaks if before_operators else cut and kind):
            yield piece
            piece, length, cut = [], 0, False
        piece.append(child)
        length += _length(child)
        cut = cut or breaks
    yield piece


def _length(element: Element) -> int:
    return sum(map(len, element.itertext()))


def _with_kinds(row: Element) -> Iterator[tuple[Element, str | None]]:
    """Each child with its part in the formula; a space has none."""
    before, open_bars = None, set[str]()
    for child in row:
        kind = _kind(child)
        if kind == "bar":
            sign = next(each for each in child.iter() if each.text)
            bar = f"{sign.text}{sign.get('minsize')}"
            kind = "close" if bar in open_bars or child.tag in _SCRIPTED else "open"
            open_bars = open_bars | {bar} if kind == "open" else open_bars - {bar}
        if kind == "binary" and before not in _OPERANDS:
            kind = "ordinary"  # a sign
        yield child, kind
        before = kind or before


def _kind(element: Element) -> str | None:
    if element.tag == "mspace":
        return None
    if element.tag in _SCRIPTED:
        stacked_on = element[0]
        while element.tag in ("mover", "munder") and len(stacked_on) == 1:
            stacked_on = stacked_on[0]
        return _kind(stacked_on)
    if element.get("class") == "struck" and len(element) == 1:  # as in `\not\perp`
        return _kind(element[0])
    if element.tag == "mfrac" or (len(element) and element[0].get("form") == "prefix"):
        return "inner"
    if element.tag not in ("mi", "mo"):
        return "ordinary"
    if side := element.get("form"):
        return "open" if side == "prefix" else "close"
    text = element.text or ""
    if len(text) > 1 and text[:2].isalpha():
        return "operator"
    return KINDS.get(text, "ordinary")


def _gap(left: str, right: str, in_script: bool) -> int:
    """The space between two symbols, in eighteenths of an em."""
    if left == "open" or right in ("close", "punctuation") or left == right == "relation":
        return 0
    if "relation" in (left, right):
        return 0 if in_script else 5
    if "binary" in (left, right):
        return 0 if in_script else 4
    if right == "operator" or (left, right) == ("operator", "ordinary"):
        return 3
    return 3 if not in_script and (left == "punctuation" or "inner" in (left, right)) else 0
