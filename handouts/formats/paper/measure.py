"""How large text and mathematics are in Computer Modern: near enough to choose where lines break.

The templates shrink whatever turns out wider than was thought, so an error never overflows.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from derivations.engine import tex

_SCRIPT = 0.75
_OPERATOR_ROOM = 0.45
_RELATIONS = (
    r"= < > \le \leq \ge \geq \ne \neq \approx \in \to \sim \mid \Leftrightarrow \Rightarrow"
)
_ROOM = dict.fromkeys(_RELATIONS.split(), 0.56) | dict.fromkeys(
    ("+", "-", r"\cdot", r"\times", r"\pm", r"\odot", r"\oslash"), _OPERATOR_ROOM
)
_WIDTHS = {
    token: width
    for width, tokens in {
        0.0: r"\hat \bar \tilde \mathbf \mathcal \mathbb \mathrm \mathit \boldsymbol \displaystyle",
        0.1: r"\left \right \bigl \bigr",
        0.17: r"\, \operatorname",
        0.22: r"\Bigl \Bigr",
        0.28: r". : ! | \cdot \lvert \rvert \vert [ ] \;",
        0.35: r"\biggl \biggr i l t",
        0.39: r"( ) \langle \rangle \lfloor \rfloor \lceil \rceil",
        0.45: ", j c s r",
        0.5: "0 1 2 3 4 5 6 7 8 9 / p q e z y",
        0.78: r"+ - \times \pm \odot \oslash " + _RELATIONS,
        0.9: r"m M W K H N \sqrt",
        1.0: r"\quad \infty &",
        1.3: r"\int \dots \ln",
        1.6: r"\sum \prod \log \exp \lim \det \sin \cos \tan",
        2.1: r"\max \min \tanh \qquad",
        2.8: r"\iff \implies \bmod",
    }.items()
    for token in tokens.split()
}
_ENVIRONMENT = re.compile(r"\\begin\{(\w+)\}(.*?)\\end\{\1\}", re.DOTALL)


def text_width(text: str) -> float:
    return sum(map(_letter_width, text))


def _letter_width(letter: str) -> float:
    if letter in " .,:;!'’()fijlrt":
        return 0.33
    return 1.0 if letter >= "\u2e80" else 0.75 if letter.isupper() or letter in "mw" else 0.51


@lru_cache(maxsize=4096)
def math_width(latex: str, displayed: bool = True) -> float:
    blocks = [body.split("\\\\") for _, body in _ENVIRONMENT.findall(latex)]
    stacked = sum(1 + max(math_width(row, False) for row in rows) for rows in blocks)
    tokens = iter(tex.tokens(_ENVIRONMENT.sub("", latex)))
    return stacked + _run(tokens, 0 if displayed else 1)


def math_height(latex: str) -> float:
    """The height of a displayed line, from the top of its ink to the bottom."""
    rows = max((body.count("\\\\") + 1 for _, body in _ENVIRONMENT.findall(latex)), default=0)
    if rows:
        return rows * (2.6 if "aligned" in latex and r"\frac" in latex else 1.5)
    if re.search(r"\\(sum|prod)", latex):
        return 3.1 if re.search(r"\\(sum|prod)_\{[^}]*\}\^", latex) else 2.7
    if re.search(r"\\(d?frac|int|binom)", latex):
        return 3.0 if r"\left" in latex else 2.4
    return 1.7 if re.search(r"\\lim|(min|max)\}?_", latex) else 1.2


def _run(tokens: Iterator[str], depth: int) -> float:
    """Up to the closing brace. Depth 0 is display style, 1 is text style and 2 is a script."""
    width = 0.0
    while (token := next(tokens, "}")) != "}":
        width += _item(token, tokens, depth)
    return width


def _argument(tokens: Iterator[str], depth: int) -> float:
    return _item(next((token for token in tokens if not token.isspace()), " "), tokens, depth)


def _item(token: str, tokens: Iterator[str], depth: int) -> float:
    scale = _SCRIPT if depth > 1 else 1
    if token.isspace():
        return 0
    if token == "{":
        return _run(tokens, depth)
    if token in ("^", "_"):
        return 0.05 + _argument(tokens, 2)
    if token in (r"\frac", r"\dfrac", r"\tfrac", r"\binom"):
        return 0.24 + max(_argument(tokens, depth + 1), _argument(tokens, depth + 1))
    if token in (r"\text", r"\operatorname"):
        return scale * text_width("".join(iter(lambda: next(tokens, "}"), "}"))[1:])
    room = _ROOM.get(token, 0) if depth < 2 else 0
    return room + scale * _WIDTHS.get(token, 0.76 if token.isupper() else 0.57)
