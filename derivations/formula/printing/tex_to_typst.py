"""The author's LaTeX mathematics as Typst, read by TeX's own rules.

Ready-made converters change what some formulas mean (`x^23`, `\\frac{a}{b}^2`, `(0, 1]`) and pass
unknown commands through as code. Here every character is escaped and every command is looked up.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Collection
from functools import lru_cache

from ..errors import FormulaError, did_you_mean
from .names import GREEK
from .tex_commands import (
    ALIGNED,
    BRACKET_SIZES,
    COLOURS,
    COMMANDS,
    MATRIX_BRACKETS,
    SWITCHES,
    SYMBOLS,
    TEXTS,
)

MAX_NESTING = 40
_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|.[\u0300-\u036f]*", re.DOTALL)
_ENDS = {"", "}", "&", "\\\\", r"\right", r"\end"}
_SIZED = re.compile(r"\\([Bb]igg?)([lrm]?)")
_CLASSES = {"l": "opening", "r": "closing", "m": "relation", "": "normal"}
_SIDES = {"l": "& #1", "c": "#1", "r": "#1 &"}
_INFIXES = {r"\over": "frac(#1, #2)", r"\choose": "binom(#1, #2)"}
_STACKERS = (r"\overset", r"\underset", r"\stackrel")
_LENGTH = re.compile(r"-?[0-9]*\.?[0-9]+(em|pt|mm|cm|in)")
_ACCENTS = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "macron"}


def tex_tokens(latex: str) -> list[str]:
    return _TOKEN.findall(latex)


@lru_cache(maxsize=4096)
def tex_to_typst(latex: str) -> str:
    reader = _Reader(latex)
    typst = reader.lines()
    reader.expect("")
    return typst


def word(text: str, style: str = "upright(#1)") -> str:
    """Text in a formula. A string would bring spaces of its own, but for the empty ones here."""
    return f'class("normal", #h(0pt){_fill(style, quoted(text))}#h(0pt))'


def _fill(template: str, *parts: str) -> str:
    return re.sub("#([12])", lambda slot: parts[int(slot[1]) - 1] or '""', template)


def quoted(text: str) -> str:
    """Text as a Typst string."""
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


class _Reader:
    def __init__(self, latex: str) -> None:
        self.waiting = tex_tokens(latex)[::-1]
        self.nesting = 0

    def peek(self) -> str:
        while self.waiting and self.waiting[-1].isspace():
            self.waiting.pop()
        return self.waiting[-1] if self.waiting else ""

    def take(self) -> str:
        return self.peek() and self.waiting.pop()

    def skip(self, token: str) -> bool:
        return self.peek() == token and bool(self.take())

    def expect(self, token: str) -> None:
        if (found := self.take()) != token:
            raise FormulaError(f"`{token}` is missing." if token else f"`{found}` is out of place.")

    def lines(self) -> str:
        return " \\ ".join(" & ".join(row) for row in self.rows([]))

    def rows(self, rules: list[int]) -> list[list[str]]:
        """The numbers of the rows with a rule above them are added to `rules`."""
        rows: list[list[str]] = [[]]
        while True:
            while self.skip(r"\hline"):
                rules.append(len(rows) - 1)
            rows[-1].append(self.run())
            if self.skip("\\\\"):
                rows.append([])
                if self.waiting[-1:] == ["["]:  # the extra space of `\\[2pt]`
                    self.verbatim("]")
            elif not self.skip("&"):
                break
        return rows[:-1] if len(rows) > 1 and rows[-1] == [""] else rows

    def run(self, *ends: str) -> str:
        items: list[str] = []
        while self.peek() not in _ENDS and self.peek() not in ends:
            if self.peek() in _INFIXES:
                return _fill(_INFIXES[self.take()], " ".join(items), self.deeper(self.run))
            base = "" if self.peek() in "^_'" else self.number() or self.atom()
            items.append(self.scripted(base))
        return " ".join(filter(None, items))

    def number(self) -> str:
        upcoming = "".join(reversed(self.waiting[-40:]))
        found = re.match(r"[0-9]+(\.[0-9]+)?(?![\u0300-\u036f])", upcoming)
        return "".join(self.take() for _ in found[0]) if found else ""

    def scripted(self, base: str) -> str:
        scripts: dict[str, str] = {}
        while self.peek() in ("^", "_", "'", r"\limits", r"\nolimits"):
            token = self.take()
            corner = "b" if token == "_" else "t"
            if token.endswith("limits"):
                base = _fill("limits(#1)" if token == r"\limits" else "scripts(#1)", base)
            elif token == "'":
                count = 1
                while self.skip("'"):
                    count += 1
                base = _fill(f"attach(#1, tr: primes(#({count})))", base)
            elif corner in scripts:
                raise FormulaError(f"There are two `{token}` in a row. Group one with braces.")
            else:
                scripts[corner] = self.atom() or '""'
        corners = "".join(f", {corner}: {script}" for corner, script in scripts.items())
        return f"attach({base or quoted('')}{corners})" if scripts else base

    def atom(self) -> str:
        """One token with its arguments, or one group in braces."""
        return self.deeper(self._atom)

    def deeper(self, read: Callable[[], str]) -> str:
        self.nesting += 1
        if self.nesting > MAX_NESTING:
            raise FormulaError(f"It is nested too deeply: the limit is {MAX_NESTING} levels.")
        typst = read()
        self.nesting -= 1
        return typst

    def _atom(self) -> str:
        token = self.take()
        if token in _ENDS or token in "^_":
            where = f"before `{token}`" if token else "at the end"
            raise FormulaError(f"Something is missing {where}.")
        if token in COMMANDS:
            arguments = [self.atom() for _ in set(re.findall("#[12]", COMMANDS[token]))]
            typst = _fill(COMMANDS[token], *arguments)
            is_relation = token in _STACKERS and any(sign in arguments[1] for sign in "=≈∼≤≥→")
            return f'class("relation", {typst})' if is_relation else typst
        if token in SWITCHES:
            return _fill(SWITCHES[token], self.run())
        if token in TEXTS:
            return self.text(TEXTS[token])
        if sized := _SIZED.fullmatch(token):
            bracket = _fill(f"stretch(#1, size: #({BRACKET_SIZES[sized[1]]}))", self.bracket())
            return f'class("{_CLASSES[sized[2]]}", {bracket})'
        return self.construction(token)

    def construction(self, token: str) -> str:
        match token:
            case "{":
                group = self.lines()
                self.expect("}")
                return f'class("normal", {group})' if group in (r"\,", "−", r"\+", r"\=") else group
            case r"\left":
                opening, inner = self.bracket(), self.run()
                self.expect(r"\right")
                return f"lr({opening} {inner} {self.bracket()})"
            case r"\middle":
                return f"mid({self.bracket()})"
            case r"\sqrt" if self.skip("["):
                degree = self.run("]")
                self.expect("]")
                return _fill("root(#1, #2)", degree, self.atom())
            case r"\sqrt":
                return _fill("sqrt(#1)", self.atom())
            case r"\operatorname":
                limits = ", limits: #true" if self.skip("*") else ""
                return _fill(f"op(upright(#1){limits})", self.atom())
            case r"\color" | r"\textcolor":
                colour = self.choice("colour", COLOURS)
                coloured = self.run() if token == r"\color" else self.atom()
                return _fill(f'text(fill: #rgb("{COLOURS[colour]}"), #1)', coloured)
            case r"\hspace":
                if not _LENGTH.fullmatch(length := self.name().replace(" ", "")):
                    raise FormulaError(r"`\hspace` takes a length in em, pt, mm, cm or in.")
                return f"#h({length})"
            case r"\not":
                return unicodedata.normalize("NFC", _symbol(self.take()) + "\u0338")
            case r"\begin":
                return self.environment()
            case ":" if self.skip("="):
                return ":="
        symbol = _symbol(token)
        return f'class("normal", {_escaped(symbol)})' if symbol in "|‖" else _escaped(symbol)

    def bracket(self) -> str:
        token = self.take()
        if not token or token in "{}":
            raise FormulaError(r"A bracket is missing, such as `(` or `\{`.")
        return "" if token == "." else _escaped({"<": "⟨", ">": "⟩"}.get(token) or _symbol(token))

    def verbatim(self, closing: str) -> str:
        tokens: list[str] = []
        while self.waiting and (
            self.waiting[-1] != closing or tokens.count("{") > tokens.count("}")
        ):
            tokens.append(self.waiting.pop())
        self.expect(closing)
        return "".join(tokens)

    def text(self, style: str) -> str:
        content = self.verbatim("}") if self.skip("{") else self.take()
        parts = []
        for position, part in enumerate(re.split(r"(?<!\\)\$", content)):
            if position % 2:
                parts.append(tex_to_typst(part))
            elif command := re.search(r"\\[A-Za-z]+", part):
                raise FormulaError(f"`{command[0]}` cannot stand inside text. Move it outside.")
            elif part:
                words = re.sub(r"\\[ ,;]|~", " ", re.sub(r"(?<!\\)[{}]", "", part))
                words = re.sub(r"\\(.)", r"\1", " ".join(re.split(r"\s+", words)))
                parts.append(word(words, style))
        return " ".join(parts)

    def name(self) -> str:
        self.expect("{")
        return self.verbatim("}")

    def choice(self, kind: str, known: Collection[str]) -> str:
        if (name := self.name()) not in known:
            listed = ", ".join(known)
            raise FormulaError(f"The {kind} `{name}` is not supported. Use one of {listed}.")
        return name

    def environment(self) -> str:
        name = self.choice("environment", [*ALIGNED, *MATRIX_BRACKETS])
        columns = self.name() if name == "array" else ""
        rules: list[int] = []
        rows = [[cell or '""' for cell in row] for row in self.rows(rules)]
        for token in (r"\end", "{", *name, "}"):
            self.expect(token)
        if name == "cases":
            return _fill(ALIGNED[name], " , ".join(" & quad ".join(row) for row in rows))
        if name in ALIGNED:
            lines = (f"display({_in_pairs(row)})" for row in rows)
            return _fill(ALIGNED[name], " , ".join(lines))
        matrix = f"mat(delim: #({MATRIX_BRACKETS[name]}), {_cells(rows, columns, rules)})"
        return f"script({matrix})" if name == "smallmatrix" else matrix


def _in_pairs(row: list[str]) -> str:
    """Each pair of columns is an equation, with room before the next."""
    return " & ".join(f"wide {c}" if n and n % 2 == 0 else c for n, c in enumerate(row))


def _cells(rows: list[list[str]], columns: str, rules: list[int]) -> str:
    """The arguments of a matrix, given an array's `{l|cr}` and the rows with a rule above."""
    columns = re.sub(r".\{.*?\}|[^lcr|]", "", columns)
    sides = dict(enumerate(columns.replace("|", "")))
    bars = [len(columns[:at].replace("|", "")) for at, sign in enumerate(columns) if sign == "|"]
    # Typst draws rules between cells only.
    lines = {"vline": (bars, max(map(len, rows))), "hline": (rules, len(rows))}
    inner = (
        f"{kind}: ({''.join(f'{n},' for n in at if 0 < n < end)})"
        for kind, (at, end) in lines.items()
    )
    aligned = (
        " , ".join(_fill(_SIDES[sides.get(n, "c")], cell) for n, cell in enumerate(row))
        for row in rows
    )
    return f"augment: #({', '.join(inner)}), {' ; '.join(aligned)}"


def _symbol(token: str) -> str:
    from latex2mathml.symbols_parser import convert_symbol

    if token in SYMBOLS:
        return SYMBOLS[token]
    if not token.startswith("\\"):
        return token
    if len(token) == 2 and token[1] in "{}%$#&_":
        return token[1]
    if code := convert_symbol(token):
        return chr(int(code, 16))
    known = [*COMMANDS, *TEXTS, r"\sqrt", r"\operatorname", *("\\" + name for name in GREEK)]
    raise FormulaError(f"`{token}` is not a known command.{did_you_mean(token, known)}")


def _escaped(symbol: str) -> str:
    letter, *marks = list(unicodedata.normalize("NFD", symbol))
    if len(marks) == 1 and marks[0] in _ACCENTS and letter.isalpha():
        return f"{_ACCENTS[marks[0]]}({letter})"
    is_bracket = unicodedata.category(letter) in ("Ps", "Pe")  # Typst would look for its partner
    is_syntax = is_bracket or (symbol[0].isascii() and not symbol[0].isalnum())
    return "\\" + symbol if is_syntax else symbol
