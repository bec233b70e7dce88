"""Spotting a line that was meant to start a solution, before students are shown what follows."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from .labels import (
    is_doubtful_label,
    is_for_staff,
    is_secret,
    is_secret_label,
    is_solution_label,
    is_staff,
    may_be_a_subject,
    plain,
    telling_words,
    words_of,
)


@dataclass(frozen=True)
class Leak:
    """Text that seems not to be meant for students. Unless it is plain, it is only warned of."""

    advice: str
    is_plain: bool = True

    @property
    def doubted(self) -> Leak:
        return replace(self, is_plain=False)

    def __str__(self) -> str:
        return f"{self.advice} If they are meant to see it, end the line with `<!-- show -->`."


SOLUTION = Leak(
    "This looks like the start of a solution or of a note to the staff, but students would see "
    "it. Write `### Solution` (or `### Marking`) on a line of its own."
)
ANSWER = Leak("This looks like an answer, but students would see it. Put it under `### Solution`.")
MARKUP = Leak(
    "This markup hides nothing in a sheet, so students would see what it holds. Put that under "
    "`### Solution`, or in `<!-- a comment -->`."
)

_LONGEST_LABEL = 300  # with the start of what follows it
_RUN_ON_HEADING = re.compile(r"\S\s*(?<!#)##+\s*(solution|marking|answer)", re.I)
_MATHEMATICS = re.compile(r"\$[^$]+\$|\{\w+\}`[^`]+`")
_BETWEEN_SENTENCES = re.compile(r"(?<=\?)\s+|(?<=[^.][\w□)]\.)\s+")
_LEADING_MARKS = re.compile(r"^(?:[\W_]|\d+[.)]|\w[.)]\s)*")
_LABEL = re.compile(r"(.*?)(?:\(.*\)\s*(?=:))?([:.=!|–—*]|\s-+\s|__|</|\)\s(?=[A-Z])|$)(.*)")
_BLANK = re.compile(r"(\\?_){4}|\.{4}")
_THE_ANSWER_IS = r"(?i:(the )?((correct |right )?(answer|solution)|correct (option|choice)) is) "
_GIVES_THE_ANSWER = re.compile(rf"{_THE_ANSWER_IS}(-?\d|□|[A-E]\b)")
_MAY_GIVE_THE_ANSWER = re.compile(
    rf"{_THE_ANSWER_IS}(\W*(?i:yes|no|true|false)\W*([.,]|$)|\([a-e]\)|\*+\w)"
    r"|(?i:correct)\**:\W*[A-Ea-e]\W*$|Award \S+ (marks?|points?)\b|(Also a|A)ccept -?[\d□]"
    r"|(?i:should be) -?[\d□][\d./]*\)"
)
# "[ans: 3]", "(Answer 3)", "-> answer = 3"
_ASIDE = re.compile(
    r"(?:(?P<bracket>(?<![\w\]])[(\[{]|\s(?=(?i:ans|soln)\b))|[→⇒←;]|[-=]>|<-+|\s\*\*|\s[-–—]+\s)"
    r"[\s*_]{0,9}(?P<label>[^\W\d_](?:[^\W\d_]|[ '’-]){0,40}?)[*_]{0,2}\.?"
    r"(?: ?(?P<sign>[:=])|(?: is)?(?= (?:-?\d[\d./%]{0,20}|□|[A-E])\.?(?:[)\]]|$)))"
)
_VALUE = re.compile(r"[\s*_]*((\w ?= ?)?[-−≈~]? ?[.$]?[\d□]|([A-E]|(?i:yes|no|true|false))\W*$)")
_FORM_OF_AN_ANSWER = re.compile(
    r"(?i)\W*(in|to|as|rounded|see) \w|.*\b(decimals?|digits|fraction|number|sentences?|words?"
    r"|exact|(yes|true)( or |/)(no|false))\b"
)
_ONLY_ITS_FORM = re.compile(
    r"(?i)\W*(in \w+|(yes|true)( or | ?/ ?)(no|false)|(rounded )?to \w+ decimal(s| places))\W*"
)

_HIDING = re.compile(
    r"<(details|summary)\b|<\w[^<>]*(\shidden\b|display: ?none|visibility: ?hidden)"
    r"|\\(iffalse|ifprintanswers|correctchoice)\b|\\fillin\[|\{%-? ?comment\b",
    re.I,
)
_MAY_HIDE = re.compile(
    r"\s*(\?\?\?\+? \w|>!|:::.*(collapse=.?true|dropdown|toggle)|:::+ *\{?\.?notes\b)"
    r"|.*(</answer>|<aside class=.?notes|<\w[^<>]*[^-]color[:=][ '\"]*(white|#fff))"
)
# A block's kind, or its classes, in HTML, LaTeX, Pandoc, Hugo, Liquid or kramdown.
_KINDS = re.compile(
    r"""<\w[^<>]{0,200}?\b(?:class|id|data-[\w-]+)=("[^"]*"|'[^']*'|[\w-]+)
    | ^\s*<([\w-]+)>\s*$ | </(solution|sol)> | <(solution)> | \]\{(\.[^{}]{0,200})\}
    | \\begin\{(\w+?)(?:or\w+)?\*?\} | \\if(?:show)?(\w+) | \\(\w+)\{
    | \{(?:\{[<%]|%|:)([^{}]{0,200})\}""",
    re.VERBOSE,
)
# The same and then a title, in Quarto, MyST, MkDocs, Obsidian or reStructuredText.
_CALLOUT = re.compile(
    r"[\s>]*(?::{3,}|!!!|\?\?\?\+?|\[!|:class:|\.\.(?= [\w-]+::))\s*(\{[^{}]*\}|[\w-]+)(.*)"
)
_TITLE = re.compile(r"""\btitle=("[^"]*"|'[^']*'|\w+)""")
_REVEALING = re.compile(r"(?i)\b(click( here)?|show|reveal|see|view|expand)\b")
_HIDDEN = re.compile(r"\b(hidden|hide|spoiler|secret)(?![\w-])")
_PERHAPS_HIDDEN = {"comment", "private", "todo"}
_ROOM_TO_WRITE = {"area", "blank", "box", "field", "line", "lines", "space"}


def leaks_in(line: str) -> Iterator[Leak]:
    """By a heading in any markup, or a label such as `Answer: 4`."""
    line = plain(line)
    if _HIDING.search(line):
        yield MARKUP
    if _RUN_ON_HEADING.search(line):
        yield SOLUTION
    line = _MATHEMATICS.sub("□", re.sub(r"<\w+(\s[^<>]*)?>", "", line))
    first, *later = _BETWEEN_SENTENCES.split(line)
    yield from _labelled(first, is_first=True)
    for sentence in later:
        yield from _labelled(sentence)


def leaks_in_prose(line: str) -> Iterator[Leak]:
    """By an answer in brackets, or by another tool's markup. In code, both are ordinary."""
    line = re.sub(r"`[^`]*`", "□", _MATHEMATICS.sub("□", plain(line)))
    titles, untitled = _TITLE.findall(line), _TITLE.sub("", line)
    kinds = ["".join(groups) for groups in _KINDS.findall(untitled)]
    if callout := _CALLOUT.match(untitled):
        kinds, titles = [*kinds, callout[1]], [*titles, callout[2]]
    for kind in kinds:
        yield from _leaks_in_kind(kind)
    if _MAY_HIDE.match(line):
        yield MARKUP.doubted
    for title in titles:
        leaks = leaks_in_title(_REVEALING.sub("", title))
        yield from (replace(MARKUP, is_plain=leak.is_plain) for leak in leaks)
    if line.lstrip().startswith("|"):
        line = line.replace("|", "] [")  # a cell is read as a bracket is
    for aside in _ASIDE.finditer(line):
        yield from _leaks_in_aside(aside)


def leaks_in_title(title: str, earlier: Iterable[str] = ()) -> Iterator[Leak]:
    """As `Solutions`, `Precision (answer)`, or `Precision solution` after `Precision`."""
    title = plain(title)
    words, labels = telling_words(title), re.split(r"[:,(\[–—]|\s-+\s", title)
    rest = [word for word in words if not is_secret(word)]
    if (
        any(map(is_secret_label, labels))
        or re.match(r"\W*(solution|answer)s? (to|for)\b", title, re.I)
        or (rest != words and rest in map(telling_words, earlier))
    ):
        yield SOLUTION
    elif any(map(is_doubtful_label, labels)) or any(map(_names_its_readers, labels[1:])):
        yield SOLUTION.doubted


def _names_its_readers(label: str) -> bool:
    """As in `Common errors (staff)` and `Proof (hidden)`."""
    said = " ".join(words_of(label))
    return label.endswith((")", "]")) and (is_staff(said) or said in ("hidden", "private"))


def _labelled(sentence: str, *, is_first: bool = False) -> Iterator[Leak]:
    text = _LEADING_MARKS.sub("", sentence)
    match = _LABEL.match(text[:_LONGEST_LABEL])
    assert match
    label, sign, rest = match.groups()
    if given := _GIVES_THE_ANSWER.match(text):
        # "Let x = 0. The solution is $w$" may only set the question up.
        yield ANSWER if is_first or "solution" not in given[0].lower() else ANSWER.doubted
    elif _MAY_GIVE_THE_ANSWER.match(text):
        yield ANSWER.doubted
    if _BLANK.search(text) and not re.search(r"\d", rest):  # a line to write on
        return
    if sign not in (":", "=") and re.match(r"Answer[*_]* (?!key|to |for )[a-z]", text):
        return  # an instruction
    if not sign and label.rstrip().endswith((" the", " of", " for", " to", " and")):
        return  # a sentence that goes on below
    if label.strip("*_ ").lower() == "answer" and _ONLY_ITS_FORM.fullmatch(rest):
        return
    says_more = sign in (":", "*") or rest.startswith("*")
    if is_first or (says_more and rest.strip("*_: ")):
        if is_secret_label(label):
            yield SOLUTION.doubted if may_be_a_subject(label) else SOLUTION
        elif is_doubtful_label(label):
            yield SOLUTION.doubted


def _leaks_in_aside(aside: re.Match[str]) -> Iterator[Leak]:
    label, sign = aside["label"].lower(), aside["sign"]
    rest = re.split(r"[)\]}]", aside.string[aside.end() : aside.end() + _LONGEST_LABEL])[0]
    if not re.search(r"[^\W_]|□", rest) or (_BLANK.search(rest) and not re.search(r"\d", rest)):
        return  # room to write in
    if label == "key":  # as often of a dictionary, or of attention
        yield from [ANSWER.doubted] if re.fullmatch(r" ?[A-E]", rest) else []
    elif sign and is_for_staff(label):
        yield SOLUTION if aside["bracket"] and not may_be_a_subject(label) else SOLUTION.doubted
    elif is_solution_label(label) and not label.startswith(("mark", "grad")):
        if _FORM_OF_AN_ANSWER.match(rest) or re.match("example|sample|possible", label):
            return
        # Not "(solution A: 5% salt)", "(answer = yes)" or MATLAB's "ans = 3".
        is_bare = not re.search(r"\b\w$", label)
        is_assigned = sign == "=" and (aside["bracket"] == " " or not re.search(r"[\d□]", rest))
        is_given = aside["bracket"] and (sign or label == "ans") and _VALUE.match(rest)
        yield ANSWER if is_given and is_bare and not is_assigned else ANSWER.doubted
    elif sign and (
        is_secret_label(label)
        or is_doubtful_label(label)
        or (aside["bracket"] == "[" and is_staff(label))
    ):
        yield SOLUTION.doubted


def _leaks_in_kind(kind: str) -> Iterator[Leak]:
    """As `exercise-solution`, `.content-hidden` or `instructorNote`."""
    words = {*words_of(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", kind))} - {"key", "marker"}
    if _HIDDEN.search(kind) or any(is_secret(word) or is_staff(word) for word in words):
        is_room = words & _ROOM_TO_WRITE and words & {"answer", "answers"}
        yield MARKUP.doubted if is_room else MARKUP
    elif words & _PERHAPS_HIDDEN:
        yield MARKUP.doubted
