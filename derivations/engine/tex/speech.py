"""The tree of an author's LaTeX in words, for a screen reader.

It says what is printed, from left to right, in the words that printed formulas use. A sign that
has no words here stays a character, which screen readers have their own name for.
"""

from __future__ import annotations

import re
from collections.abc import Callable

from .commands import COMMANDS, SYMBOLS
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

# The words for a sign of the printer, given its name and those of its parts.
Say = Callable[..., str]


def _table(rows: str) -> dict[str, str]:
    """Two spaces or a line break part the entries, and a colon the keys from their value."""
    entries = (entry.split(": ") for entry in re.split(r"\s\s+", rows.strip()))
    return {key: value for keys, value in entries for key in keys.split()}


# The printer's names for characters and commands.
_SIGNS = _table(r"""
    +: +  −: -  =: =  ≠: !=  <: <  ≤: <=  >: >  ≥: >=  ≈: ~=  ∈: in  :=: :=  /: slash  ⋅: dot
    ×: cross  ∂: partial  ∑: Sum  ∏: Product  ∫: Integral
    \frac \dfrac \tfrac \cfrac \over: fraction  \sqrt: root
    \hat \widehat: hat  \bar \overline: bar  \tilde \widetilde: tilde
""")
# Words for what the printer has no sign for.
_WORDS = _table(r"""
    ( [: open bracket  ) ]: close bracket  {: open brace  }: close brace  | ∣: vertical bar
    ‖: double bar  !: factorial  ′: prime  ∗: star  ∞: infinity  →: to  … ⋯: and so on
    \binom \dbinom \tbinom \choose: {0} choose {1},  \not: not {0}
    \overset \stackrel: {1} with {0} above,  \underset: {1} with {0} below,
""")
_SPELLS_A_WORD = re.compile(r"\\(operatorname\*?|mathrm|mathit|mathsf|mathtt|rm)")
# Fonts, sizes, colours and classes, which change only how the last argument looks.
_SILENT = re.compile(
    r"\\(math.*|text.*|.*style|[bB]igg?[lmr]?|middle|boldsymbol|bm|pmb|bf|cal|color|emph|mbox"
    r"|(over|under)brace|boxed|smash|substack|hspace\*?)"
)


def to_speech(latex: str, say: Say) -> str:
    """Commas mark pauses, and may come doubled."""
    return _speech(parse(latex), say)


def _speech(node: Node, say: Say) -> str:
    match node:
        case Symbol(token) | Bracket(token):
            return _symbol(token, say)
        case Row(parts) | Text(parts):
            spoken = (p.words if isinstance(p, Verbatim) else _speech(p, say) for p in parts)
            return " ".join(spoken).strip()
        case Fenced(opening, body, closing):
            return " ".join(_speech(part, say) for part in (opening, body, closing))
        case Scripted():
            return _scripted(node, say)
        case Table(name, rows):
            between = ", " if name.endswith(("matrix", "array", "cases")) else " "
            lines = "; ".join(between.join(_speech(cell, say) for cell in row) for row in rows)
            if name.endswith("matrix"):
                kind = "determinant" if name == "vmatrix" else "matrix"
                return f"the {kind} {lines}; end {kind},"
            return say("cases", lines) if name == "cases" else lines
        case Command():
            return _command(node, say)
    return ""  # a length or a colour


def _symbol(token: str, say: Say) -> str:
    character, name = SYMBOLS.get(token, token), token.removeprefix("\\")
    if character in _SIGNS:
        return say(_SIGNS[character])
    if "Α" <= character <= "ϵ":
        name = name.removeprefix("var")
        return f"capital {name.lower()}" if name.istitle() else name
    if token in COMMANDS and token not in SYMBOLS:  # an operator such as `\log`, or a space
        return name if re.search("<m[io]", COMMANDS[token].mathml or "") else ""
    return _WORDS.get(character, character)


def _scripted(node: Scripted, say: Say) -> str:
    base = _speech(node.base, say) + " prime" * node.primes
    scripts = {sign: _speech(script, say) for sign, script in node.scripts}
    below, above = scripts.get("_"), scripts.get("^")
    operator = node.base.token if isinstance(node.base, Symbol) else ""
    if below and operator in (r"\sum", r"\prod", r"\int", r"\max", r"\min"):
        return (say("from to", base, below, above) if above else say("over", base, below)) + ","
    if isinstance(node.base, Command) and node.base.name.endswith("brace") and scripts:
        return f"{base}, labelled {', '.join(scripts.values())},"
    if below:
        base = say("base" if operator == r"\log" else "subscript", base, below)
    if above in ("2", "3"):
        return say(f"power {above}", base)
    if above in ("prime", "star"):
        return f"{base} {above}"
    if above == "⊤":
        return say("transpose", base)
    return say("power", base, above) if above else base


def _command(node: Command, say: Say) -> str:
    name, parts = node.name, [_speech(argument, say) for argument in node.arguments]
    option = _speech(node.option, say) if node.option else ""
    if name == r"\sqrt" and option:
        return f"the root of degree {option} of {parts[0]}, end root,"
    if name in _SIGNS:
        return say(_SIGNS[name], *parts)
    if name in _WORDS:
        return _WORDS[name].format(*parts)
    if (name, parts) == (r"\mathbb", ["R"]):
        return say("reals")
    if _SPELLS_A_WORD.fullmatch(name):
        return re.sub(r"(?<=\b[A-Za-z]) (?=[A-Za-z]\b)", "", parts[-1])
    if name.endswith("phantom"):
        return ""
    if _SILENT.fullmatch(name):
        return parts[-1]
    return f"{name[1:]} {option} {' '.join(parts)},"
