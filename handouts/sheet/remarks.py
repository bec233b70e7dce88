"""Spotting an author's own remarks: comments in other notations, and marks on options."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .leaks import ANSWER, Leak

COMMENT = Leak("Students would see this. A comment is written `<!-- like this -->`.")
PERCENT = Leak(
    "A `%` starts no comment in a sheet, so students would see what follows. Write "
    "`<!-- a comment -->` outside any `$` signs, or `\\%` for the sign."
)
MARK = Leak("Students would see this mark. Start the right option with `- [x]`, and add no other.")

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
_MATHEMATICS = re.compile(r"`[^`]*`|\$\$(.*?)(?:\$\$|$)|\$(?=\S)([^$]+)(?<=\S)\$(?!\d)")
_QUANTITY = re.compile(r"\{\w+\}`[^`]*`|\$[\w.\\{}]+\$|\$[^$]*[\d}]\$(?= % (are|were|is|was)\b)")
_TEXT_IN_TEX = re.compile(r"\\(text\w*|mathrm|mbox|operatorname|begin|end)\{[^{}]*\}")


def without_formulas(line: str) -> str:
    """With a box for each piece of code or mathematics."""
    return _NOT_PROSE.sub("□", line)


def remarks_in_prose(line: str) -> Iterator[Leak]:
    prose = without_formulas(_QUANTITY.sub("◇", line))
    prose = re.sub(r"\]\([^()]*\)|https?://\S+", "]", prose)
    yield from (leak for pattern, leak in _IN_PROSE.items() if re.match(pattern, prose))
    for displayed, inline in _MATHEMATICS.findall(line):
        yield from remarks_in_tex(displayed or inline, is_displayed=bool(displayed))


def remarks_in_tex(line: str, *, is_displayed: bool = True) -> Iterator[Leak]:
    """After a digit, `%` is printed as the sign. Anywhere else it is refused with the formula."""
    if re.search(r"(?i)\\text\w*\{ ?(answer|ans\.?|solution)[: }=]+[\\,; ]*-?\d", line):
        yield ANSWER.doubted
    tex = _TEXT_IN_TEX.sub(r"\\text", line).replace("$$", "")
    found = re.search(r"\d( ?)%(?!\s*(?:of|CI|confidence)\b)(.*)", tex)
    if not found:
        return
    is_spaced, rest = found.groups()
    starts_with_a_word = re.match(r"\s*[^\W\d_]{2}", rest) and not re.search(r"\d ?\\?%", rest)
    if starts_with_a_word and is_spaced and is_displayed and "=" in tex[: found.start()]:
        yield PERCENT
    elif starts_with_a_word or re.match(r"\s*[^\W\d_] ?=|.*\s[^\W\d_]{2,} [^\W\d_]{2}", rest):
        yield PERCENT.doubted
