"""What the words around a display suggest: a definition, an equation to solve, or a claim."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from derivations.engine.reading import Display

from .prose import INLINE, SENTENCE_END, sentences_of

_DEFINES = re.compile(
    r"(?i)\b(let|defin(e[sd]?|ing)|consider|suppose|assum\w+|take|instead|replac\w+|example|"
    r"another|choos\w+|chosen|denot\w+|modif\w+|change\w*|new|alternativ\w+|"
    r"variant|case|if)\b"
)
_STIPULATES = re.compile(
    r"(?i)\b(conditions?|such that|satisf\w+|iff|only (if|when|for)|unless|constraints?|called|"
    r"(?<!no )assum\w+|suppos\w+|choos\w+|say that|means|set(ting)?|equat(e|ing))\b"
)
_SOLVES = re.compile(
    r"(?i)\b(solv\w+|solutions?|stationary|optim\w+|m(ax|in)im\w+|equilibrium|fixed point|if|"
    r"boundary|roots?|cross(es|ing)|intersect\w*|requir\w+|we need|must|when(ever)?|want)\b"
)
_LIMITED = "the words around it limit it"  # as "up to", "this is wrong" or "if x > 0" do
_DISOWNS = re.compile(
    r"(?i)\b((is|was|be|goes|went|s) wrong|wrong (step|proof|\w+tion|argument)|incorrect\w*|"
    r"mistakes?|false(?! (pos|neg|alarm))|fallacy|spot the|erroneous\w*|tempt\w+|"
    r"not (true|hold|the case)|without loss|abus\w+)\b"
)
_LOOSENS = re.compile(
    r"(?i)\b(up to|proportional|ignor\w+|neglect\w*|omit\w*|drop(s|ped|ping)?|absorb\w*|"
    r"approximat\w+|roughly|irrelevant|rescal\w+)\b"
)
_REWRITES = re.compile(
    r"(?i)\b(expand\w*|rewrit\w+|simplif\w+|written out|multipl\w+ out|collect\w*|rearrang\w+|"
    r"factor(ing|is\w+|iz\w+)|completing the square|substitut\w+|cancel\w*|and subtract\w*)\b"
)
_CONTINUES = re.compile(
    r"[\s,]*(where|with|since|because|as|using|which|given|by|and|but|"
    r"(?P<condition>if|for(?! (all|any|every|each))|provided|when(ever)?|assuming|unless|only))\b"
)


@dataclass(frozen=True)
class Lead:
    """What the words around a display suggest of it."""

    may_define: bool = False
    may_stipulate: bool = False  # so that an equation may be a condition
    may_be_solved: bool = False  # which a stipulation may be too
    rewrites: bool = False
    limit: str = ""  # why nothing in it can be a finding
    is_silenced: bool = False  # by a comment

    @classmethod
    def of(cls, before: str, after: str) -> Lead:
        sentences = sentences_of(INLINE.sub("§", before))
        last, near = " ".join(sentences[-1:]), " ".join(sentences[-2:])
        then = " ".join(sentences_of(INLINE.sub("§", after))[:1])
        going_on = _CONTINUES.match(then)
        own = f"{last} {then}" if then[:1].islower() else last
        is_disowned = _DISOWNS.search(f"{near} {then}") or _LOOSENS.search(own)
        limit = _LIMITED if is_disowned or (going_on and going_on["condition"]) else ""
        stipulates = _STIPULATES.search(last)
        return cls(
            may_define=bool(_DEFINES.search(last)),
            may_stipulate=bool(stipulates),
            may_be_solved=bool(stipulates or _SOLVES.search(last)),
            rewrites=bool(_REWRITES.search(last)),
            limit=limit,
        )

    def within(self, display: Display) -> Lead:
        """With the display's own words and conditions, such as an `x > 0` beside an equation."""
        kinds = [{*chain.relations} for chain in display.chains if chain.relations]
        is_qualified = any("=" in x for x in kinds) and any(not x & {"=", "~="} for x in kinds)
        is_limited = is_qualified or display.has_conditions or _LOOSENS.search(display.remarks)
        return replace(
            self,
            may_stipulate=self.may_stipulate or display.is_solving,
            may_be_solved=self.may_be_solved or display.is_solving,
            limit=_LIMITED if is_limited else self.limit,
        )


def continuation(prose: str) -> str:
    """Its first sentence, if that belongs to the display above, as "where A is symmetric" does."""
    return SENTENCE_END.split(prose)[0] if _CONTINUES.match(prose) else ""
