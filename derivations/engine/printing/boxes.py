"""Boxes of printed mathematics, and the setting of the smallest: signs, brackets and names."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, IntEnum, auto

from ..syntax.names import Anatomy, dissect, is_letter

_SLOT = re.compile(r"#([1-3])")


class Level(IntEnum):
    """How well it holds together without brackets."""

    STATEMENT = auto()
    SUM = auto()
    EVALUATED = auto()  # `f|_{x=0}` and `a/b`, which would take in a factor beside them
    PRODUCT = auto()
    FRACTION = auto()
    POWER = auto()
    CLOSED = auto()
    SYMBOL = auto()


class Height(IntEnum):
    LINE = auto()
    BRACKETS = auto()
    OPERATOR = auto()
    FRACTION = auto()
    STACK = auto()


class Edge(Enum):
    """What it begins or ends with."""

    LETTER = auto()
    FUNCTION_LETTER = auto()  # before a bracket, it would read as a function
    PREFIX = auto()  # `d`, which makes `d x` a differential
    WORD = auto()
    INITIALS = auto()  # `TP`, which a number can stand against
    DIGIT = auto()
    MINUS = auto()
    BRACKET = auto()
    FRACTION = auto()
    DERIVATIVE = auto()
    OPERATOR = auto()  # `log`, `max`, a summation sign
    ARGUMENT = auto()  # the end of `log(1 - p)`
    OPEN = auto()  # the end of `log p` or of a summand, which would swallow the next factor


@dataclass(frozen=True)
class Break:
    """Where a line may break. A new line would begin with `opening` in place of `glue`."""

    glue: str
    opening: str
    cost: int


@dataclass(frozen=True)
class Piece:
    before: Break
    text: str


@dataclass(frozen=True)
class Printed:
    """With what its neighbours need to know to stand beside it."""

    parts: tuple[str | Break, ...]
    level: Level = Level.CLOSED
    height: Height = Height.LINE
    first: Edge = Edge.LETTER
    last: Edge = Edge.LETTER

    @property
    def text(self) -> str:
        return "".join(part if isinstance(part, str) else part.glue for part in self.parts)

    def but(self, **changes: Level | Height | Edge) -> Printed:
        return replace(self, **changes)  # type: ignore[arg-type]

    def nested(self) -> Printed:
        """Inside brackets, where a break is less welcome than any outside them."""
        parts = (p if isinstance(p, str) else replace(p, cost=p.cost + 3) for p in self.parts)
        return replace(self, parts=tuple(parts))

    def pieces(self) -> list[Piece]:
        pieces = [Piece(Break("", "", 0), "")]
        for part in self.parts:
            if isinstance(part, Break):
                pieces.append(Piece(part, ""))
            else:
                pieces[-1] = Piece(pieces[-1].before, pieces[-1].text + part)
        return pieces


def row(level: Level, *items: Printed | Break | str) -> Printed:
    """The items side by side."""
    parts: list[str | Break] = []
    for item in items:
        parts += item.parts if isinstance(item, Printed) else [item]
    printed = [item for item in items if isinstance(item, Printed)]
    height = max(item.height for item in printed)
    return Printed(tuple(parts), level, height, printed[0].first, printed[-1].last)


@dataclass(frozen=True, eq=False)
class Notation:
    signs: Mapping[str, str]  # #1, #2 and #3 stand for the parts
    letters: Mapping[str, str]
    # For each kind of bracket, the opening and the closing one.
    brackets: Mapping[str, tuple[str, str]]
    # How those are enlarged. None stands for "as high as what they hold".
    sizes: Mapping[Height | None, tuple[str, str]]
    word: Callable[[str], str]
    from_latex: Callable[[str], str]
    # Used in place of a sign where `is_brief` holds of its parts: `x^2`, not `x^{2}`.
    brief_forms: Mapping[str, str] = field(default_factory=dict)
    is_brief: Callable[[str], bool] = lambda _: False
    spoken: bool = False


@dataclass(frozen=True)
class Setter:
    table: Notation
    overrides: Mapping[str, str]
    displayed: bool  # known to be in display style, so brackets can have fixed sizes
    stems: Collection[str] = ()  # of all the names in the formula
    small: bool = False  # in a subscript or an exponent

    def form(self, name: str, *parts: Printed | str) -> Printed:
        texts = [part if isinstance(part, str) else part.text for part in parts]
        template = self.table.signs[name]
        # What a script is attached to has no bearing on how the script is delimited.
        delimited = texts if name == "fraction" else texts[-1:]
        if name in self.table.brief_forms and all(map(self.table.is_brief, delimited)):
            template = self.table.brief_forms[name]
        return Printed((_SLOT.sub(lambda slot: texts[int(slot[1]) - 1], template),))

    def sign(self, name: str) -> Printed:
        return Printed((self.table.signs[name],), first=Edge.OPERATOR)

    def gap(self, sign: str, cost: int) -> Break:
        return Break(f" {self.table.signs[sign]} ", f"{self.table.signs[sign]} ", cost)

    def listed(self, items: Sequence[Printed], separator: str = "comma") -> Printed:
        if len(items) == 1:
            return items[0]
        glue = self.table.signs[separator]
        return row(Level.STATEMENT, *[part for item in items for part in (glue, item)][1:])

    def bracket(self, inner: Printed, kind: str = "round") -> Printed:
        size = self._bracket_size(inner.height)
        opening, closing = (
            template.replace("#1", bracket)
            for template, bracket in zip(
                self.table.sizes[size], self.table.brackets[kind], strict=True
            )
        )
        # Brackets that stretch must stay on one line with their partners.
        content = inner.nested().parts if size else (inner.text,)
        height = max(inner.height, Height.BRACKETS)
        parts = (opening, *content, closing)
        return Printed(parts, Level.CLOSED, height, Edge.BRACKET, Edge.BRACKET)

    def evaluation_bar(self, inner: Printed) -> Printed:
        opening, closing = self.table.brackets["evaluated"]
        if inner.height > Height.BRACKETS or self.small:
            before, after = self.table.sizes[None]
            text = f"{before.replace('#1', opening)} {inner.text} {after.replace('#1', closing)}"
        else:
            text = f"{inner.text} {self.table.sizes[Height.BRACKETS][1].replace('#1', closing)}"
        return Printed((text,))

    def _bracket_size(self, height: Height) -> Height | None:
        if self.small:
            return Height.LINE if height < Height.FRACTION else None
        if self.displayed:
            return height if height < Height.STACK else None
        return min(height, Height.BRACKETS) if height < Height.FRACTION else None

    def name(
        self, name: str, indices: Sequence[Printed] = (), bold: bool = False, as_typed: bool = False
    ) -> Printed:
        """`as_typed` makes a word of `z1`, which would otherwise print as `z[1]` does."""
        is_whole = as_typed or name in self.overrides or name == "oo"
        anatomy = Anatomy(name) if is_whole else dissect(name)
        printed = self._stem(anatomy.stem)
        edge = printed.first
        if bold:
            printed = self.form("bold", printed)
        for accent in anatomy.accents:
            printed = self.form(accent, printed)
        subscripts = [*map(self._stem, anatomy.subscripts), *indices]
        has_scripts = bool(re.search("[_^']", self.overrides.get(anatomy.stem, "")))
        if subscripts:
            base = self.bracket(printed) if has_scripts else printed
            printed = self.form("subscript", base, self.indices(subscripts))
        raised = not subscripts and re.search("[\\^']", self.overrides.get(anatomy.stem, ""))
        return printed.but(level=Level.POWER if raised else Level.SYMBOL, first=edge, last=edge)

    def indices(self, indices: Sequence[Printed]) -> Printed:
        """`ij`, but `1, 2` and `i, j + 1`."""
        letters = all(self.table.is_brief(i.text) and i.text.isalpha() for i in indices)
        return self.listed(indices, "between indices" if letters else "comma")

    def _stem(self, stem: str) -> Printed:
        if stem in self.overrides:
            latex = self.overrides[stem].strip()
            wordy = re.search(r"(?<![\\A-Za-z])[A-Za-z]{2}", re.split("[_^]", latex)[0])
            edge = Edge.WORD if wordy else Edge.LETTER
            return Printed((self.table.from_latex(latex),), first=edge)
        if len(stem) == 1 and stem.isupper() and self.table.spoken and stem.lower() in self.stems:
            return Printed((f"capital {stem}",))
        if stem in self.table.letters or is_letter(stem) or (stem.isascii() and stem.isdigit()):
            return Printed((self.table.letters.get(stem, stem),))
        return Printed(
            (self.table.word(stem),), first=Edge.INITIALS if stem.isupper() else Edge.WORD
        )
