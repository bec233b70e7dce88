"""Reading the macros that a piece of LaTeX defines."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from derivations.formula.errors import FormulaError
from derivations.formula.printing.tex_to_typst import tex_tokens

LONGEST = 20_000  # characters in one formula, with its macros expanded

_DEFINITION = re.compile(
    r"\\(?P<kind>(?:new|renew|provide)command|def"
    r"|Declare(?:RobustCommand|MathOperator|PairedDelimiterX?))"
    r"(?P<star>\*?)\s*\{?(?P<name>\\(?:[A-Za-z]+|\d))\}?\s*"
    r"(?:\[(?P<count>\d)\](?:\[(?P<default>[^]]*)\])?|(?:#(?P<last>\d))*)\s*(?=[{\\])"
)


@dataclass(frozen=True)
class Macro:
    body: str
    count: int = 0  # of arguments
    default: str | None = None  # for the first, which is then optional

    @property
    def arity(self) -> tuple[int, bool]:
        return self.count, self.default is not None

    def applied(self, waiting: list[str]) -> list[str]:
        """What it stands for. Its arguments are taken from the end of `waiting`."""
        arguments = []
        if self.default is not None:
            given = waiting[-1:] == ["["] and waiting.pop()
            arguments.append(_until("]", waiting) if given else tex_tokens(self.default))
        while len(arguments) < self.count:
            arguments.append(_argument(waiting))
        tokens: list[str] = []
        for position, part in enumerate(re.split(rf"(?<!\\)#([1-{self.count or 1}])", self.body)):
            tokens += arguments[int(part) - 1] if position % 2 and arguments else tex_tokens(part)
        return tokens


@dataclass(frozen=True)
class Definition:
    kind: str  # such as "newcommand"
    name: str
    macro: Macro
    start: int  # in the text that holds it
    end: int


def uncommented(latex: str) -> str:
    return re.sub(r"(\\.)|%.*", r"\1", latex)


def definitions(latex: str) -> Iterator[Definition]:
    starts = (found.start() for found in _DEFINITION.finditer(latex))
    return filter(None, (definition_at(latex, start) for start in starts))


def definition_at(latex: str, start: int) -> Definition | None:
    if not (found := _DEFINITION.match(latex, start)):
        return None
    rest = latex[found.end() : found.end() + LONGEST]
    waiting = tex_tokens(rest)[::-1]
    try:
        body = "".join(_argument(waiting))
        count = int(found["count"] or found["last"] or 0)
        if found["kind"].startswith("DeclarePairedDelimiter"):
            closing = "".join(_argument(waiting))
            inner = "".join(_argument(waiting)) if found["kind"].endswith("X") else "#1"
            macro = _delimited(body, inner, closing, count or 1)
        elif found["kind"] == "DeclareMathOperator":
            macro = Macro(rf"\operatorname{found['star']}{{{body}}}")
        else:
            macro = Macro(" ".join(body.split()), count, found["default"])
    except FormulaError:
        return None
    end = found.end() + len(rest) - len("".join(waiting))
    return Definition(found["kind"], found["name"], macro, start, end)


def _delimited(opening: str, inner: str, closing: str, count: int) -> Macro:
    """Its brackets always grow, so the size that may come first in `[ ]` goes unused."""
    inner = re.sub(r"(?<!\\)#(\d)", lambda parameter: f"#{int(parameter[1]) + 1}", inner)
    inner = " ".join(inner.replace(r"\delimsize", r"\middle").split())
    return Macro(rf"\left{opening} {inner} \right{closing}", count + 1, "")


def _argument(waiting: list[str]) -> list[str]:
    while waiting and waiting[-1].isspace():
        waiting.pop()
    if not waiting or waiting[-1] == "}":
        raise FormulaError("A macro lacks an argument.")
    token = waiting.pop()
    return _until("}", waiting) if token == "{" else [token]


def _until(closing: str, waiting: list[str]) -> list[str]:
    tokens, depth = list[str](), 0
    while waiting:
        token = waiting.pop()
        if token == closing and depth == 0:
            return tokens
        depth += (token == "{") - (token == "}")
        tokens.append(token)
    raise FormulaError(f"`{closing}` is missing.")
