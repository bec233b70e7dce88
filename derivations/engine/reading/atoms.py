"""The TeX tree as a reader sees it: letters, words and signs, in their brackets, with scripts.

Fonts, sizes, colours and spaces are gone, but for what tells one symbol from another.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from ..syntax.names import GREEK
from ..tex import parser as tex
from ..tex.commands import COMMANDS, SYMBOLS, command_names
from .loose import BOLD

# A character from here on marks a place in a formula: it stands for a number of lines.
FIRST_MARK = 0xF0000
BRACE = "⏟"  # opens the group of a sum that has a brace under it

Kind = Literal["number", "letter", "word", "text", "sign", "group", "built", "table", "gap", "mark"]
Atoms = tuple["Atom", ...]


@dataclass(frozen=True)
class Atom:
    """A group's text is its opening bracket. What is "built", such as a fraction, has parts."""

    kind: Kind
    text: str
    parts: tuple[Atoms, ...] = ()
    below: Atoms | None = None
    above: Atoms | None = None
    primes: int = 0
    is_bold: bool = False
    width: int = 0  # of a table

    @property
    def is_bare(self) -> bool:
        return self.below is None and self.above is None and not self.primes

    def is_sign(self, signs: Collection[str]) -> bool:
        return self.kind == "sign" and self.text in signs

    def walk(self) -> Iterator[Atom]:
        yield self
        for part in (*self.parts, self.below or (), self.above or ()):
            for atom in part:
                yield from atom.walk()


def spelt(atoms: Iterable[Atom]) -> str:
    """Text that is the same for atoms that look the same."""

    def one(atom: Atom) -> str:
        parts = ",".join(map(spelt, atom.parts))
        scripts = (f"{s}({spelt(x)})" for s, x in (("_", atom.below), ("^", atom.above)) if x)
        inside = (
            f"{parts}{CLOSERS[atom.text]}" if atom.kind == "group" else f"({parts})" * bool(parts)
        )
        return atom.text + inside + "".join(scripts) + "'" * atom.primes

    return "".join(map(one, seen(atoms)))


def seen(atoms: Iterable[Atom]) -> list[Atom]:
    return [atom for atom in atoms if atom.kind not in ("mark", "gap")]


def split(atoms: Iterable[Atom], signs: Collection[str]) -> list[list[Atom]]:
    parts: list[list[Atom]] = [[]]
    for atom in seen(atoms):
        if atom.is_sign(signs):
            parts.append([])
        else:
            parts[-1].append(atom)
    return parts


def stem_of(atom: Atom) -> str:
    """Its name in a loose tree, without its scripts."""
    word = atom.text if atom.kind == "letter" else re.sub(r"\W+", "_", atom.text).strip("_")
    return BOLD * atom.is_bold + word


def label(atoms: Iterable[Atom]) -> str:
    """A script as a part of a name: `t+1` is `tplus1`."""
    words = {"+": "plus", "-": "minus", ":": "to", "∗": "star", "=": "is", "'": "prime"}
    return re.sub(r"[^A-Za-z0-9]", lambda sign: words.get(sign[0], ""), spelt(atoms)) or "x"


CLOSERS = {"(": ")", "[": "]", "{": "}", "⟨": "⟩", "⌊": "⌋", "⌈": "⌉", "|": "|", "‖": "‖"}
CLOSERS[BRACE] = BRACE
_LETTERS = {letter: name for name, letter in GREEK.items()} | {"ς": "varsigma"}
_SAME_SIGNS = {"−": "-", "·": "⋅", "∙": "⋅", "*": "∗", "⊺": "⊤", "⩽": "≤", "⩾": "≥", "∥": "‖"}
_SAME_SIGNS |= {"⋯": "…", "⋮": "…", "⋱": "…", "≔": ":=", "∘": "⊙", "≃": "≈", "⋆": "∗", "÷": "/"}
_BOLD = command_names("mathbf boldsymbol bm pmb bf bold mathbfit mathbold vec overrightarrow")
_UPRIGHT = command_names("mathrm operatorname operatorname* mathit mathsf mathtt rm it sf mathop")
_STYLED = {r"\mathcal": "cal", r"\cal": "cal", r"\mathscr": "cal", r"\mathfrak": "frak"}
_STYLED |= dict.fromkeys(command_names("mathbb mathbbm mathds Bbb"), "bb")
_ACCENTS = {r"\hat": "hat", r"\widehat": "hat", r"\bar": "bar", r"\overline": "bar"}
_ACCENTS |= {r"\tilde": "tilde", r"\widetilde": "tilde", r"\check": "check", r"\dot": "dot"}
_LAST_ARGUMENT = command_names(
    "displaystyle textstyle scriptstyle small footnotesize large Large normalsize color textcolor "
    "boxed smash mathord mathbin mathrel mathopen mathclose mathnormal cancel bcancel xcancel"
)
_BRACES = command_names("underbrace overbrace underbracket overbracket")
_BUILT = dict.fromkeys(command_names("frac dfrac tfrac cfrac over"), "frac") | {r"\sqrt": "sqrt"}
_BUILT |= dict.fromkeys(command_names("binom dbinom tbinom choose"), "binom")
_UNSEEN = command_names(
    ", : > ; ! thinspace enspace phantom hphantom vphantom mathstrut strut allowbreak mspace mkern "
    "negthinspace thickspace space kern nobreakspace"
) | {"\\ ", "~", r"\/", r"\displaybreak", r"\qedhere", r"\medspace"}
_GAPS = command_names("quad qquad hspace hspace* hskip hfill")
_DEFINING = re.compile(r"(?i).*(def|∆|△|Delta|!|set).*")
_MATRICES = {"matrix": "", "smallmatrix": "", "array": "", "pmatrix": "", "bmatrix": ""}
_MATRICES |= {"vmatrix": "|"}
# Typed as plain letters, these are still one symbol.
_WORD = re.compile(
    "TP|FP|FN|TN|TPR|FPR|TNR|FNR|PPV|NPV|AUC|MSE|RMSE|MAE|RSS|SSE|SSR|SST|TSS|ELBO|KL|NLL|"
    "[Vv]ar|[Cc]ov|log|ln|exp|sin|cos|tan|det|tr|max|min|Pr|(?=.{4}).[a-z]*[aeiou][a-z]*"
)


def atoms_of(node: tex.Node, words: Collection[str] = ()) -> Atoms:
    """`words` are further runs of letters that are one symbol."""
    return _Flattener(frozenset(words)).row(node)


@dataclass(frozen=True)
class _Flattener:
    words: frozenset[str]
    is_bold: bool = False

    def row(self, node: tex.Node) -> Atoms:
        return bracketed(self.flat(node))

    def flat(self, node: tex.Node) -> list[Atom]:
        match node:
            case tex.Row(items):
                return self.items(items)
            case tex.Symbol(token):
                return self.symbol(token)
            case tex.Bracket(character):
                return [Atom("sign", _SAME_SIGNS.get(character, character))] if character else []
            case tex.Fenced(opening, body, closing):
                ends = [*self.flat(opening), *self.flat(closing)]
                if ends[1:] and CLOSERS.get(ends[0].text) == ends[1].text:
                    return [_group(ends[0].text, self.row(body))]
                return [*self.flat(opening), *self.flat(body), *self.flat(closing)]
            case tex.Scripted():
                return self.scripted(node)
            case tex.Command():
                return self.command(node)
            case tex.Table(name, rows):
                return self.table(name, rows)
        return [Atom("sign", "?")]

    def items(self, items: tuple[tex.Node, ...]) -> list[Atom]:
        atoms: list[Atom] = []
        position = 0
        while position < len(items):
            run = _run_of_letters(items, position)
            if (run in self.words or _WORD.fullmatch(run)) and not self.is_bold:
                position += len(run)
                last = items[position - 1]
                word = [Atom("word", run)]
                atoms += self.with_scripts(word, last) if isinstance(last, tex.Scripted) else word
                continue
            for item in items[position : position + max(len(run), 1)]:
                if isinstance(item, tex.Scripted) and item.base == tex.Row((), place=item.place):
                    atoms = self.with_scripts(atoms, item)  # as after a mark, or a macro's `{}`
                elif _is_in_a_number(atoms, items, position):
                    atoms[-1] = replace(atoms[-1], text=atoms[-1].text + ",")
                elif atoms and atoms[-1].kind == "number" and atoms[-1].text.endswith(","):
                    digits = self.flat(item)[0]
                    atoms[-1] = replace(digits, text=atoms[-1].text + digits.text)
                else:
                    atoms += self.flat(item)
            position += max(len(run), 1)
        return atoms

    def symbol(self, token: str) -> list[Atom]:
        if token in _UNSEEN:
            return []
        if token in _GAPS:
            return [Atom("gap", "")]
        if ord(token[0]) >= FIRST_MARK:
            return [Atom("mark", str(ord(token) - FIRST_MARK))]
        character = SYMBOLS.get(token, token)
        if character[0].isdigit() and character.isascii():
            return [Atom("number", character, is_bold=self.is_bold)]
        if character in _LETTERS or (character.isascii() and character.isalpha()):
            return [Atom("letter", _LETTERS.get(character, character), is_bold=self.is_bold)]
        if token in COMMANDS and token[1:].isalpha() and token not in SYMBOLS:
            return [Atom("word", token[1:])]
        return [Atom("sign", _SAME_SIGNS.get(character, character))]

    def scripted(self, node: tex.Scripted) -> list[Atom]:
        base = node.base
        if isinstance(base, tex.Command) and base.name in _BRACES:
            return self.flat(base)  # its script is a remark
        atoms = self.flat(base)
        is_braced = isinstance(base, tex.Row | tex.Command) and len(bracketed(atoms)) > 1
        # `\mathbf{Wx}^2` and `{\bf a b}_i` put their script on the last letter, as they look.
        if is_braced and any(atom.kind == "sign" for atom in bracketed(atoms)):
            atoms = [Atom("sign", "?")]
        return self.with_scripts(atoms, node)

    def with_scripts(self, atoms: list[Atom], node: tex.Scripted) -> list[Atom]:
        if not atoms:
            return [Atom("sign", "?")]
        scripts = {sign: _Flattener(self.words).row(script) for sign, script in node.scripts}
        last, primes = atoms[-1], node.primes
        if spelt(scripts.get("^", ())) == "T" and _is_upright(dict(node.scripts)["^"]):
            scripts["^"] = (Atom("sign", "⊤"),)
        if (above := scripts.get("^")) and all(atom.is_sign("′'") for atom in above):
            primes += len(scripts.pop("^"))
        if ("^" in scripts and last.above is not None) or (
            "_" in scripts and last.below is not None
        ):
            last = _group("(", (last,)) if last.kind != "sign" else Atom("sign", "?")
        below, above = scripts.get("_", last.below), scripts.get("^", last.above)
        return [*atoms[:-1], replace(last, below=below, above=above, primes=last.primes + primes)]

    def command(self, node: tex.Command) -> list[Atom]:
        name, last = node.name, node.arguments[-1]
        if name in _UNSEEN or name in _GAPS:
            return self.symbol(name)
        if name in _BRACES:
            inside = self.flat(last)
            signs = {atom.text for atom in bracketed(inside)[1:] if atom.kind == "sign"}
            return [_group(BRACE, bracketed(inside))] if set() < signs <= {*"+-"} else inside
        if name in _LAST_ARGUMENT or isinstance(last, tex.Bracket):
            return self.flat(last)
        if name in _BOLD:
            return replace(self, is_bold=True).flat(last)
        if isinstance(last, tex.Text):
            return self.text(last, name == r"\textbf")
        if name in _BUILT:
            parts = (*node.arguments, *filter(None, [node.option]))
            return [Atom("built", _BUILT[name], tuple(map(self.row, parts)))]
        inside = self.flat(last)
        if name in _UPRIGHT:
            is_word = inside[1:] and all(x.kind == "letter" and x.is_bare for x in inside)
            return [Atom("word", "".join(atom.text for atom in inside))] if is_word else inside
        if name in (r"\overset", r"\stackrel", r"\underset") and inside == [Atom("sign", "=")]:
            remark = spelt(self.flat(node.arguments[0]))
            return [Atom("sign", ":=" if _DEFINING.fullmatch(remark) else "=")]
        match inside:
            case [Atom("letter" | "number") as letter] if name in _STYLED:
                styled = _STYLED[name] + letter.text
                return [replace(letter, text="L" if styled == "calL" else styled, kind="letter")]
            case [Atom("letter") as letter] if name in _ACCENTS:
                return [replace(letter, text=letter.text + _ACCENTS[name])]
        return [Atom("built", _ACCENTS.get(name, name), (bracketed(inside),))]

    def text(self, node: tex.Text, is_bold: bool) -> list[Atom]:
        atoms = []
        spoken = " ".join(
            part.text.strip() for part in node.parts if isinstance(part, tex.Verbatim)
        )
        if node.parts[1:] and re.search(r"[A-Za-z]{2}", spoken):
            return [Atom("text", spoken.strip())]  # a remark, whatever formulas it holds
        for part in node.parts:
            if not isinstance(part, tex.Verbatim):
                atoms += self.flat(part)
            elif len(words := part.text.strip()) == 1:
                atoms += replace(self, is_bold=is_bold).symbol(words)
            elif words:
                atoms.append(Atom("text", unicodedata.normalize("NFC", words)))
        return atoms

    def table(self, name: str, rows: tuple[tuple[tex.Row, ...], ...]) -> list[Atom]:
        """A matrix; or else lines, with `&` and a sign for the end of each."""
        is_of_lines = name not in _MATRICES or (name == "array" and _has_relation(rows))
        if name in ("", "aligned", "gathered", "array") and is_of_lines:
            atoms: list[Atom] = []
            for row in rows:
                for number, cell in enumerate(row):
                    atoms += [Atom("sign", "&")] * bool(number) + self.flat(cell)
                atoms.append(Atom("sign", "\n"))
            return atoms[:-1]
        cells = tuple(self.row(cell) for row in rows for cell in row)
        is_matrix = name in _MATRICES and len(cells) == len(rows) * len(rows[0])
        table = Atom("table", "matrix" if is_matrix else name, cells, width=len(rows[0]))
        return [_group("|", (table,)) if _MATRICES.get(name) else table]


def _is_upright(node: tex.Node) -> bool:
    match node:
        case tex.Row([only]):
            return _is_upright(only)
    return isinstance(node, tex.Command) and (node.name in _UPRIGHT or node.name == r"\text")


def _is_in_a_number(before: list[Atom], items: tuple[tex.Node, ...], position: int) -> bool:
    r"""As the comma of `11{,}530` is, and the space of `11\,530`."""
    match before[-1:], items[position : position + 2]:
        case [Atom("number", _, _, None, None)], [separator, tex.Symbol(digits)]:
            match separator:
                case tex.Row([tex.Symbol(",")]):
                    return digits[0] in "0123456789"
                case tex.Symbol(r"\,"):
                    return bool(re.fullmatch(r"[1-9][\d,]* \d{3}", f"{before[-1].text} {digits}"))
    return False


def _has_relation(rows: tuple[tuple[tex.Row, ...], ...]) -> bool:
    return any(getattr(x, "token", "") == "=" for row in rows for cell in row for x in cell.items)


def _run_of_letters(items: tuple[tex.Node, ...], start: int) -> str:
    """Those typed with no space between them. Only the last may have a script."""
    run, end = "", None
    for item in items[start : start + 20]:
        base = item.base if isinstance(item, tex.Scripted) else item
        is_letter = isinstance(base, tex.Symbol) and base.token.isascii() and base.token.isalpha()
        if not is_letter or end not in (None, base.place.start):
            break
        assert isinstance(base, tex.Symbol)
        run, end = run + base.token, base.place.end
        if base is not item:
            break
    return run


def _group(opening: str, body: Atoms, closing: Atom | None = None) -> Atom:
    return replace(closing or Atom("sign", ""), kind="group", text=opening, parts=(body,))


def bracketed(atoms: Iterable[Atom]) -> Atoms:
    """With each pair of brackets as one group. One that has no partner stays a sign."""
    open_: list[list[Atom]] = [[]]
    for atom in atoms:
        if atom.is_sign("([{⟨⌊⌈") and atom.is_bare:
            open_.append([atom])
        elif open_[1:] and atom.is_sign([CLOSERS[open_[-1][0].text]]):
            opening, *body = open_.pop()
            open_[-1].append(_group(opening.text, _between_bars(body), atom))
        else:
            open_[-1].append(atom)
    return _between_bars([atom for level in open_ for atom in level])


def _between_bars(atoms: list[Atom]) -> Atoms:
    """A bar closes the last one of its kind, if something stands between them."""
    done: list[Atom] = []
    opened: list[int] = []
    position = 0
    while position < len(atoms):
        atom, position = atoms[position], position + 1
        awaited = done[opened[-1]].text if opened else ""
        is_double = atoms[position:] and atom.is_bare and atoms[position].is_sign("|")
        if atom.is_sign("|") and is_double and awaited != "|":
            atom, position = replace(atoms[position], text="‖"), position + 1
        if atom.is_sign([awaited]) and done[-1].kind != "sign":
            start = opened.pop()
            done[start:] = [_group(awaited, tuple(done[start + 1 :]), atom)]
            continue
        if atom.is_sign("|‖"):
            opened.append(len(done))
        elif atom.is_sign(("=", "\n")):
            opened.clear()
        done.append(atom)
    return tuple(done)
