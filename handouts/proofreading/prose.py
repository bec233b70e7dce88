"""What the prose between displays says of the symbols: shapes, hypotheses and definitions."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from itertools import islice

from derivations import FormulaError
from derivations.engine.reading import Atoms, display_of, spelt

from .context import Context
from .declarations import sizes_in, take_in

_LONGEST_SENTENCE = 2_000  # a table can look like one
INLINE = re.compile(r"(?<!\\)\$((?:[^$\\]|\\.){1,500}?)\$|\\\((.{1,500}?)\\\)", re.DOTALL)
_MARKUP = re.compile(r"\]\([^()\s§]*\)|\\(?:emph|text[a-z]{2}|paragraph)\b|[][{}*]")
SENTENCE_END = re.compile(r"(?<=[.?!:])(?<!i\.e\.)(?<!e\.g\.)\s+(?=[A-Z\\§])|\n\s*\n")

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
_DENIAL = re.compile(
    r"(\b(no|not|never|non|without)|n't)[ -]"
    r"((necessarily|be|an?) )*((assum|suppos|requir|need|ha[vs])[^,;:]*)?$"
)


def sentences_of(prose: str) -> list[str]:
    parts = SENTENCE_END.split(_MARKUP.sub("", prose))
    return [" ".join(each.split()) for each in parts if each.strip()]


def learn(prose: str, context: Context, read: Callable[[str], Atoms]) -> None:
    formulas = iter([first or second for first, second in INLINE.findall(prose)])
    for sentence in sentences_of(INLINE.sub("§", prose.replace("§", " "))):
        lowered = sentence[:_LONGEST_SENTENCE].lower()
        own = [*islice(formulas, sentence.count("§"))][: lowered.count("§")]
        topics = (name for name, words in _TOPICS.items() if _said(words, lowered))
        context.topics |= dict.fromkeys(topics, context.section)
        if own:
            _learn_of_symbols(lowered, [_atoms(latex, context, read) for latex in own], context)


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
