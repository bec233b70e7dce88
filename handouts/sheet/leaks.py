"""Spotting, by a line's wording, a solution, an answer or a remark that students would be shown."""

from __future__ import annotations

import html
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import lru_cache

from derivations.engine.tex import tokens

# The words of a label, all in lower case and without accents. These two are also known mistyped.
_MISTYPED = ("solution", "answer")
_SECRETS = {
    *("solutions", "soln", "sol", "sols", "answers", "ans", "key"),
    *("marking", "markscheme", "grading", "rubric"),
    *("solucion", "soluciones", "respuesta", "respuestas", "solucao", "solucoes", "resposta"),
    *("respostas", "gabarito", "soluzione", "soluzioni", "risposta", "risposte", "corrige"),
    *("reponse", "reponses", "losung", "losungen", "loesung", "musterlosung", "antwort"),
    *("antworten", "oplossing", "uitwerking", "antwoord", "losning", "løsning", "svar"),
    *("rozwiazanie", "reseni", "cozum", "cevap", "loigiai", "đapan", "λυση", "решение", "ответ"),
    *("ответы", "解答", "答案", "解", "答え", "פתרון", "الحل"),
}
# Words that can stand beside a secret one in a label: "Model answer to part (a)".
_FILLER = {
    "alternate", "alternative", "and", "another", "brief", "by", "complete", "correct", "detailed",
    "example", "exercise", "expected", "explanation", "final", "for", "full", "guide", "hint", "ii",
    "iii", "instructor", "iv", "model", "my", "note", "notes", "of", "official", "only", "our",
    "outline", "part", "possible", "problem", "question", "reference", "sample", "scheme", "second",
    "sketch", "step", "suggested", "the", "to", "worked",
    "begin", "if", "start", "textbf", "section", "subsection", "subsubsection", "paragraph",
}  # fmt: skip
# With these, the label may also head a notice: "Homework solutions: on Friday".
_OCCASIONS = {
    "assignment", "exam", "homework", "hw", "lab", "midterm", "quiz", "test", "tutorial", "week",
    "worksheet", "accepted", "acceptable", "all", "selected", "intended", "right", "with", "manual",
}  # fmt: skip

_STAFF = (
    r"((course|teaching) )?(instructor|teacher|lecturer|tutor|g?ta|gsi|marker|grader|examiner"
    r"|demonstrator|facilitator|staff|teaching assistant)( ?s)?"
)
# A question may be about these: a teacher network, a genetic marker, the price "for staff".
_ALSO_SUBJECTS = re.compile(r"(?i)\b(teacher|staff|tutor|lecturer|marker)s?\b")
_WRITING = r"(note|comment|remark|guide|guideline|guidance|instruction|copy|version|edition|key)s?"
_READERS = rf"(the )?{_STAFF}( (and |or )?{_STAFF})?"
_RULES = (
    r"(criteri(a|on)|guide(lines?)?|guidance|instructions?|rubrics?|scheme|key|notes?|breakdown)"
)
_ABOUT = r"( (on|for|to) (the )?(question|problem|part|exercise|q))?( [a-z])?"
_ON_MARKING = re.compile(
    rf"((detailed|suggested|the) )?((marking|grading) {_RULES}|mark(s|ing)? scheme"
    rf"|notes? (on|for) (marking|grading)|how to (mark|grade)( this)?){_ABOUT}"
)
_FOR_STAFF = re.compile(
    rf"(({_WRITING} (for|to)|(only )?for) {_READERS}( eyes)?( only)?"
    rf"|{_READERS}( only( \w+)?| {_WRITING}( only)?| eyes only)"
    rf"|(not for|(hide|hidden) from|(do not|don t) (show|give)( to)?) (the )?students?){_ABOUT}"
)
_PERHAPS_FOR_STAFF = re.compile(
    rf"((assessment|evaluation) (rubric|scheme)|(assessment|scoring) {_RULES}|(partial|full) credit"
    r"|(marks?|points?) (allocation|breakdown)|(teaching|private|internal|hidden|author s) notes?"
    r"|notes? to (my)?self|todo|fixme|spoilers?|confidential|do not (distribute|release|share)"
    rf"|internal only|(for )?(internal|{_READERS}) use( only)?"
    r"|(remove|delete)( this)? before \w+ing|(correct|right) (option|choice|response)s?"
    rf"|bareme|bewertungsschema|erwartungshorizont){_ABOUT}"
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
COMMENT = Leak("Students would see this. A comment is written `<!-- like this -->`.")
PERCENT = Leak(
    "A `%` starts no comment in a sheet, so students would see what follows. Write "
    "`<!-- a comment -->` outside any `$` signs, or `\\%` for the sign."
)
MARK = Leak("Students would see this mark. Start the right option with `- [x]`, and add no other.")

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


# An author's own remarks: comments in other notations, and marks on options.
_ARROW = r"(<[-=–—]+|[←⇐⟵⬅👈]\ufe0f?)"
_VERDICT = (
    r"[*_]*(?i:(the |this is )?((in)?correct|wrong|distractor|right answer|answer|ans)"
    r"( answer| option| choice| one)?)[*_]*"
)
_ITEM = r"[\s>]*([-*+]|\(?\w{1,2}[.)])\s+"
_OPTION = rf"{_ITEM}\[.?\]\s"
_TICKS, _CROSSES = "✓✔✅☑🗸", "❌✗✘"
# With an operator after it, the arrow assigns: `acc <- correct / total`.
_POINTED_AT = rf"{_ARROW} ?{_VERDICT}(?!\w| ?[-+*/] ?\w+\W*$|[(\[])"
_MARKED = rf".*({_POINTED_AT}|\S\s+[(\[]{_VERDICT}([)\]]\W*$|[:,;!]| because| [-–—]))"

# A short word before a full stop may be an abbreviation: "avg. % error".
_ENDS_A_SENTENCE = r"([?!]|(\s\w|\bit|\w{7}|[\d□◇)])\.)[*_)]{0,3}"
# The sign stands for its word after a number, a computed value, a name or one of these words.
_BEFORE_A_PERCENTAGE = (
    r"(?i:\d|[◇(\[|/=,:-]|\b(\w|an|the|in|as|of|by|per|to|what|which|that|its|and|or|vs\.?|many"
    r"|one|two|three|four|five|six|seven|eight|nine|ten|\w+ty|hundred|operator|sign|symbol))[*_]*"
)
_SAYS_SOMETHING = (
    r"%\s*(?!(of|signs?|symbols?|operator|(is|means|denotes) (the|an?)|change|errors?|variance"
    r"|points?|\w(?! ?=))\b|\d+\b\W*$)[\w□◇\\]"
)
_STARTS_A_REMARK = r"(?i:todo|fixme|note|ans|answer|solution|(it|this) is|should be \d|right one)\b"

_IN_PROSE = {
    r"\s*(%|/\*|\{#)|.*(<!\s+-|<!?[–—]|%%|< !--|<!-(?!-)|\{>>)": COMMENT,
    rf".*{_ENDS_A_SENTENCE}\s*(?!%[0-9A-F]{{2}})({_SAYS_SOMETHING}|% -?\d)": PERCENT,
    rf"(?!.*{_BEFORE_A_PERCENTAGE} %)[^|]*\S {_SAYS_SOMETHING}": PERCENT.doubted,
    rf".*([^\s|]\s\s{_SAYS_SOMETHING}|%\s*{_STARTS_A_REMARK})": PERCENT.doubted,
    r".*(\s/\*\s.*\*/|\s\{#\s|[^\s-]\s*-->\s*$)|\s*(//\s|-->\s*$)": COMMENT.doubted,
    r".*[?!.]\s+(//|#)\s+(?!of\b)\w": COMMENT.doubted,
    r".*\?\s+([-=]+>|[→⇒])\s*-?[\d□◇]": ANSWER.doubted,
    rf"{_ITEM}(\([xX]\)\s|.*([✓✔✅]|(?<!\w)\(correct\)|(<-+|←) ?correct)\W*$)": MARK,
    rf"{_OPTION}({_MARKED}|[\s*_(]*[{_TICKS}][^{_CROSSES}]*\w$)": MARK,
    rf"{_ITEM}({_MARKED}|.*[{_TICKS}{_CROSSES}])|\s*{_POINTED_AT}": MARK.doubted,
    rf"{_OPTION}.*\S(\s+([-–—]+|[-=]+>|→|%|#|//) ?{_VERDICT}\W*$|\s+\((right|true|false)\)\s*$"
    rf"|\s+[*_]+{_VERDICT}\W*$|\s+\*\s*$|\s+(CORRECT|WRONG)\b"
    rf"|\s*{_ARROW} ?(this|here|right|common|mistake|trap|$))": MARK.doubted,
}
_NOT_PROSE = re.compile(r"`[^`]*`|\$\$.*?(\$\$|$)|\$(?=\S)[^$]+(?<=\S)\$")
_CODE_OR_TEX = re.compile(r"`[^`]*`|\$\$(.*?)(?:\$\$|$)|\$(?=\S)([^$]+)(?<=\S)\$(?!\d)")
_QUANTITY = re.compile(r"\{\w+\}`[^`]*`|\$[\w.\\{}]+\$|\$[^$]*[\d}]\$(?= % (are|were|is|was)\b)")
_TAKES_WORDS = re.compile(r"\\(text\w*|mathrm|mbox|operatorname|begin|end)")


def leaks_in(line: str) -> Iterator[Leak]:
    """By a heading in any markup, or a label such as `Answer: 4`."""
    line = _plain(line)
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
    line = re.sub(r"`[^`]*`", "□", _MATHEMATICS.sub("□", _plain(line)))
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
    title = _plain(title)
    words, labels = _telling_words(title), re.split(r"[:,(\[–—]|\s-+\s", title)
    rest = [word for word in words if not _is_secret(word)]
    if (
        any(map(is_secret_label, labels))
        or re.match(r"\W*(solution|answer)s? (to|for)\b", title, re.I)
        or (rest != words and rest in map(_telling_words, earlier))
    ):
        yield SOLUTION
    elif any(map(_is_doubtful_label, labels)) or any(map(_names_its_readers, labels[1:])):
        yield SOLUTION.doubted


def _names_its_readers(label: str) -> bool:
    """As in `Common errors (staff)` and `Proof (hidden)`."""
    said = " ".join(_words_of(label))
    return label.endswith((")", "]")) and (_is_staff(said) or said in ("hidden", "private"))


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
            yield SOLUTION.doubted if _may_be_a_subject(label) else SOLUTION
        elif _is_doubtful_label(label):
            yield SOLUTION.doubted


def _leaks_in_aside(aside: re.Match[str]) -> Iterator[Leak]:
    label, sign = aside["label"].lower(), aside["sign"]
    rest = re.split(r"[)\]}]", aside.string[aside.end() : aside.end() + _LONGEST_LABEL])[0]
    if not re.search(r"[^\W_]|□", rest) or (_BLANK.search(rest) and not re.search(r"\d", rest)):
        return  # room to write in
    if label == "key":  # as often of a dictionary, or of attention
        yield from [ANSWER.doubted] if re.fullmatch(r" ?[A-E]", rest) else []
    elif sign and _says(_FOR_STAFF, label):
        yield SOLUTION if aside["bracket"] and not _may_be_a_subject(label) else SOLUTION.doubted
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
        or _is_doubtful_label(label)
        or (aside["bracket"] == "[" and _is_staff(label))
    ):
        yield SOLUTION.doubted


def _leaks_in_kind(kind: str) -> Iterator[Leak]:
    """As `exercise-solution`, `.content-hidden` or `instructorNote`."""
    words = {*_words_of(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", kind))} - {"key", "marker"}
    if _HIDDEN.search(kind) or any(_is_secret(word) or _is_staff(word) for word in words):
        is_room = words & _ROOM_TO_WRITE and words & {"answer", "answers"}
        yield MARKUP.doubted if is_room else MARKUP
    elif words & _PERHAPS_HIDDEN:
        yield MARKUP.doubted


def without_formulas(line: str) -> str:
    """With a box for each piece of code or mathematics."""
    return _NOT_PROSE.sub("□", line)


def remarks_in_prose(line: str) -> Iterator[Leak]:
    prose = without_formulas(_QUANTITY.sub("◇", line))
    prose = re.sub(r"\]\([^()]*\)|https?://\S+", "]", prose)
    yield from (leak for pattern, leak in _IN_PROSE.items() if re.match(pattern, prose))
    for displayed, inline in _CODE_OR_TEX.findall(line):
        yield from remarks_in_tex(displayed or inline, is_displayed=bool(displayed))


def remarks_in_tex(line: str, *, is_displayed: bool = True) -> Iterator[Leak]:
    """After a digit, `%` is printed as the sign. Anywhere else it is refused with the formula."""
    if re.search(r"(?i)\\text\w*\{ ?(answer|ans\.?|solution)[: }=]+[\\,; ]*-?\d", line):
        yield ANSWER.doubted
    tex = _without_words(line).replace("$$", "")
    found = re.search(r"\d( ?)%(?!\s*(?:of|CI|confidence)\b)(.*)", tex)
    if not found:
        return
    is_spaced, rest = found.groups()
    starts_with_a_word = re.match(r"\s*[^\W\d_]{2}", rest) and not re.search(r"\d ?\\?%", rest)
    if starts_with_a_word and is_spaced and is_displayed and "=" in tex[: found.start()]:
        yield PERCENT
    elif starts_with_a_word or re.match(r"\s*[^\W\d_] ?=|.*\s[^\W\d_]{2,} [^\W\d_]{2}", rest):
        yield PERCENT.doubted


def _without_words(latex: str) -> str:
    r"""With `\text` for each `\text{...}`. On tokens, as one line of a formula has no tree."""
    kept: list[str] = []
    command = None  # where the one stands whose words these are
    for token in tokens(latex):
        if token == "}" and command is not None:
            kept[command:], command = [r"\text", ""], None  # which takes no further group
            continue
        if "{" in token or "}" in token:
            opens_words = token == "{" and kept and _TAKES_WORDS.fullmatch(kept[-1])
            command = len(kept) - 1 if opens_words else None
        kept.append(token)
    return "".join(kept)


def is_secret_label(label: str) -> bool:
    """Whether the words say that what follows is not for students, and nothing else."""
    return is_solution_label(label) or _says(_FOR_STAFF, label) or is_on_marking(label)


def is_solution_label(label: str) -> bool:
    letters, words = _words_of(label), _telling_words(label)
    if {"note", "notes"} & {*letters} and any(map(_is_staff, letters)):
        return all(map(_is_staff, words))
    # Joined, they catch "S O L U T I O N" and "mark scheme".
    return _is_secret("".join(letters)) or (bool(words) and all(map(_is_secret, words)))


def _is_doubtful_label(label: str) -> bool:
    """Whether they may say so, but are also written for students."""
    words = [word for word in _telling_words(label) if word not in _OCCASIONS]
    return _says(_PERHAPS_FOR_STAFF, label) or (
        bool(words)
        and all(_is_secret(word) or _is_staff(word) for word in words)
        and any(map(_is_secret, words))
    )


def is_on_marking(label: str) -> bool:
    return _says(_ON_MARKING, label)


def _says(wording: re.Pattern[str], label: str) -> bool:
    return bool(wording.fullmatch(" ".join(_words_of(label))))


def _may_be_a_subject(label: str) -> bool:
    """Whether the staff that it names could be what the question is about."""
    return bool(_ALSO_SUBJECTS.search(label)) and not is_solution_label(label)


def _is_staff(word: str) -> bool:
    return bool(re.fullmatch(_STAFF, word))


@lru_cache(maxsize=4096)
def _is_secret(word: str) -> bool:
    return word in _SECRETS or any(_is_slip_for(word, secret) for secret in _MISTYPED)


def _words_of(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", _plain(text).lower())


def _telling_words(text: str) -> list[str]:
    return [w for w in _words_of(text) if w not in _FILLER and not re.fullmatch("[a-z]", w)]


def _plain(line: str) -> str:
    """Without accents, invisible characters, entities and full-width forms."""
    if line.isascii():
        return html.unescape(line)
    letters = unicodedata.normalize("NFKD", html.unescape(line))
    return "".join(letter for letter in letters if unicodedata.category(letter) not in ("Mn", "Cf"))


def _is_slip_for(word: str, secret: str) -> bool:
    # "Evolution" and "resolution" are words of their own.
    if abs(len(word) - len(secret)) > 1 or (word[0] != secret[0] and word[0].isascii()):
        return False
    return sorted(word) == sorted(secret) or SequenceMatcher(None, word, secret).ratio() > 0.83
