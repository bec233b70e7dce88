"""What the prose between displays says: its hypotheses, and whether a claim is to follow."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from derivations import FormulaError
from derivations.engine.reading import Atoms, Display, display_of, spelt

from .context import Context
from .declarations import sizes_in, take_in

INLINE = re.compile(r"(?<!\\)\$((?:[^$\\]|\\.){1,500}?)\$|\\\((.{1,500}?)\\\)", re.DOTALL)
_MARKUP = re.compile(r"\]\([^()\s§]*\)|\\(?:emph|text[a-z]{2}|paragraph)\b|[][{}*]")
_SENTENCE_END = re.compile(r"(?<=[.?!:])(?<!i\.e\.)(?<!e\.g\.)\s+(?=[A-Z\\§])|\n\s*\n")

# In a sentence, ¤ stands for a size such as `n × d`, and § for any other formula.
# These say what the nearest ones are.
_KINDS = {
    "symmetric": r"symmetric|covariance|hessian|gram matrix|kernel matrix|precision matrix",
    "spd": r"positive[- ]*(semi)?-?definite",
    "orthonormal": r"orthonormal|orthogonal|rotation",
    "simplex": r"(sums?|adds?( up)?|summing) to (one|1|§)|distributions?|probabilities|one-hot",
    "unit": r"unit[- ](vector|length|norm)|normali[sz]ed",
    "centred": r"cent(e)?red|zero[- ]mean|mean (zero|0)",
    "independent": r"independent|i\.?i\.?d\.?",
    "vector": r"vectors?",
    "conditional": r"conditionally",
    "random": r"random variables?",
    "constant": r"constants?|fixed|deterministic",
    "special array": r"idempotent|projection|commute|eigen\w+|singular|"
    r"permutation|stochastic matrix",
    "diagonal": r"diagonal(?! (entr|element|of))",
    "triangular": r"triangular",
    "special law": r"gaussian|normal(ly)?|uniform(ly)?|poisson|exponentially|binomial|bernoulli|"
    r"indicator|binary",
    "complex": r"complex|imaginary",
}
_TOPICS = {
    "matrices": r"matri(x|ces)",
    "independence": r"independen|i\.?i\.?d\b|uncorrelated|markov|naive|graph|"
    r"factori[sz]|sample",
    "columns": r"shape (of|as)|denominator layout",
    "binary": r"binary|label|indicator|bernoulli",
    "centred": _KINDS["centred"],
    "symmetric": r"symmetric",
}
_SIZES = re.compile(r"[^=∈×]{1,9}×[^=×]{1,9}")
_LIST = r"§(?:(?:,| and|, and) §)*"
_INTRODUCED = re.compile(
    rf"\b(?:let|denote by|call|write) {_LIST}|"
    rf"{_LIST} (?:denotes?|is (?:an?|the|now)|are|stands? for)\b"
)
_STRAIGHT_AFTER = re.compile(
    r"(?: (?!(?:of|and|while|but|so|is|are|with|for|in|to|by|from|over|given) )[\w-]+){0,2}"
    rf",? {_LIST}"
)
_IS_A = re.compile(r",? (?:is |are |be |denotes? )?(?:an?|the|its|our)? ?(?:\w+ ){0,4}")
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
_DENIAL = re.compile(
    r"(\b(no|not|never|non|without)|n't)[ -]"
    r"((necessarily|be|an?) )*((assum|suppos|requir|need|ha[vs])[^,;:]*)?$"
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
        sentences = _sentences(INLINE.sub("§", before))
        last, near = " ".join(sentences[-1:]), " ".join(sentences[-2:])
        then = " ".join(_sentences(INLINE.sub("§", after))[:1])
        going_on = _CONTINUES.match(then)
        own = f"{last} {then}" if then[:1].islower() else last
        is_disowned = _DISOWNS.search(f"{near} {then}") or _LOOSENS.search(own)
        limit = _LIMITED if is_disowned or (going_on and going_on["condition"]) else ""
        stipulates = _STIPULATES.search(last)
        defines, solves = _DEFINES.search(last), stipulates or _SOLVES.search(last)
        return cls(
            bool(defines), bool(stipulates), bool(solves), bool(_REWRITES.search(last)), limit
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
    return _SENTENCE_END.split(prose)[0] if _CONTINUES.match(prose) else ""


def _sentences(prose: str) -> list[str]:
    parts = _SENTENCE_END.split(_MARKUP.sub("", prose))
    return [" ".join(each.split()) for each in parts if each.strip()]


def learn(prose: str, context: Context, read: Callable[[str], Atoms]) -> None:
    formulas = iter([first or second for first, second in INLINE.findall(prose)])
    for sentence in _sentences(INLINE.sub("§", prose.replace("§", " "))):
        lowered = sentence.lower()
        topics = (name for name, words in _TOPICS.items() if _said(words, lowered))
        context.topics |= dict.fromkeys(topics, context.section)
        if own := [_atoms(next(formulas), context, read) for _ in range(sentence.count("§"))]:
            _learn_of_symbols(lowered, own, context)


def _said(words: str, sentence: str) -> list[re.Match[str]]:
    """Where they stand, and are not denied."""
    found = re.finditer(rf"\b(?:{words})", sentence)
    return [each for each in found if not _DENIAL.search(sentence, 0, each.start())]


def _atoms(latex: str, context: Context, read: Callable[[str], Atoms]) -> Atoms:
    if re.fullmatch(r"[A-Z]{3,5}", latex.strip()) and "matrices" not in context.topics:
        context.words.add(latex.strip())
    with suppress(FormulaError):
        return read(latex)
    return ()


def _learn_of_symbols(sentence: str, formulas: list[Atoms], context: Context) -> None:
    sizes = [atoms for atoms in formulas if _SIZES.fullmatch(spelt(atoms))]
    about = [_subjects(atoms, context) for atoms in formulas if atoms not in sizes]
    marks = iter("¤" if atoms in sizes else "§" for atoms in formulas)
    sentence = re.sub("§", lambda _: next(marks), sentence.replace("¤", " "))

    def named(start: int, end: int) -> list[str]:
        span = about[sentence.count("§", 0, start) : sentence.count("§", 0, end)]
        return [name for names in span for name in names]

    for found in _INTRODUCED.finditer(sentence):
        for name in named(*found.span()):
            if name in context.defined and context.defined[name].section < context.section:
                context.forget(name)
    for found, atoms in zip(re.finditer("¤", sentence), sizes, strict=True):
        start, end = _reach(sentence, found)
        is_of_a_matrix = re.match(r"[ -](\S+ ){0,3}(matri|vector)", sentence[found.end() :])
        is_before = is_of_a_matrix and _STRAIGHT_AFTER.match(sentence, found.end())
        is_after = _IS_A.fullmatch(sentence, end, found.start())
        is_plain = is_before or (is_after and (is_of_a_matrix or is_after[0] in (" is ", " are ")))
        for name in named(start, end):
            context.state_shape(name, sizes_in(atoms) if is_plain else None)
    if _said(_KINDS["independent"], sentence):
        for kinds in context.kinds.values():  # the last such statement is the one in force
            kinds -= {"independent", "conditional"}
    for kind, words in _KINDS.items():
        for found in _said(rf"(?:{words})(?!\w)", sentence):
            start, end = _reach(sentence, found)
            other = re.compile(rf"(?: independent)? of {_LIST}").match(sentence, found.end())
            names = []
            if other and kind in ("independent", "conditional"):
                start, end = max(sentence.rfind("§", 0, found.start()), 0), found.start()
                names = named(*other.span())
            for name in (*named(start, end), *names):
                context.kinds.setdefault(name, set()).add(kind)


def _reach(sentence: str, word: re.Match[str]) -> tuple[int, int]:
    """The formulas straight after a word, as in "symmetric matrix A", or else those before it."""
    if after := _STRAIGHT_AFTER.match(sentence, word.end()):
        return after.span()
    before = [*re.finditer(_LIST, sentence[: word.start()])]
    if not before:
        return word.end(), len(sentence)
    is_apart = re.search(r"[,;] (?!which|an?\b)", sentence[before[-1].end() : word.start()])
    return (0, 0) if is_apart else before[-1].span()


def _subjects(atoms: Atoms, context: Context) -> list[str]:
    """The symbols that a formula in the prose is about. What it states is taken in."""
    if listed := re.search(
        r"([A-Za-z]+)[_^]\(+1\)+(,[^…]*)?,?…,?\1[_^]\(+([A-Za-z])\)", spelt(atoms)
    ):
        for key in (f"{listed[1]}[]", f"*{listed[1]}[]"):
            context.lengths[key] = listed[3]
        return [listed[1], f"{listed[1]}[]"]
    return take_in(display_of(atoms).chains, context, is_inline=True)
