"""Setting the smallest things with a notation table: forms, brackets, lists and names."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from .names import Anatomy, dissect, is_letter
from .notation import Notation
from .printed import Break, Edge, Height, Level, Printed, row

_SLOT = re.compile(r"#([1-3])")


@dataclass(frozen=True)
class Setter:
    table: Notation
    overrides: Mapping[str, str]
    displayed: bool  # known to be in display style, so brackets can have fixed sizes
    stems: Collection[str] = ()  # of all the names in the formula
    small: bool = False  # in a subscript or an exponent

    def form(self, name: str, *parts: Printed | str) -> Printed:
        texts = [part if isinstance(part, str) else part.text for part in parts]
        template = self.table.forms[name]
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
