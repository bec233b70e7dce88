"""The screen on a sheet's lines: what Markdown would misread, and what would leak to students."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from markdown_it.tree import SyntaxTreeNode

from ..errors import Complaint, Faults, Location
from .blocks import BLOCKS
from .body import opening_of, rows_of
from .leaks import (
    ANSWER,
    COMMENT,
    MARK,
    SOLUTION,
    Leak,
    is_on_marking,
    is_secret_label,
    is_solution_label,
    leaks_in,
    leaks_in_prose,
    leaks_in_title,
    remarks_in_prose,
    remarks_in_tex,
    without_formulas,
)

MAX_NESTING = 4

_CONTAINERS = ("bullet_list", "ordered_list", "blockquote")
_LATEX_BRACKETS = r".*\\[(\[](?=.{0,99}\\[)\]]).{0,99}(?<!\\)([=^_]|\\[a-z])"
_LATEX_DISPLAY = r"\s*\\(\[\s*$|begin\{(align|equation)\*?\})"
_SPACED_DOLLARS = r".*(?<!\\)\$ (?!\d)(?=[^$]* \$)[^$]*[=^_\\]"
_FOOTNOTE = r"\s*\[\^.+\]:"
_LINK_TO_NO_ADDRESS = r"\s*\[[^\[\]^]+\]:\s*(?![#<]|\S*(:|\.[a-z]{2}))\S+\s*$"
_CAPTION = re.compile(r"\s*(caption|alt):")
_ON_MARKING = re.compile(r"\W*(Grading|Marking|Scoring|Assessment|Partial credit|Mark scheme)\b")

_MISTYPED = {
    r"\s*##+[^\s#]": "A heading needs a space after its `#` signs.",
    _LATEX_BRACKETS: "This LaTeX would be printed as text. Put it between `$` signs.",
    _LATEX_DISPLAY: "This LaTeX would be printed as text. Put it between `$$` signs.",
    _SPACED_DOLLARS: "Leave no space inside the `$` signs: `$x = 1$`.",
    _FOOTNOTE: "Sheets have no footnotes. Put this in the text, in brackets.",
    _LINK_TO_NO_ADDRESS: "Markdown would take this for a link, and drop it. Start it with `\\`.",
}

# Fences, code spans and escapes are matched only so that a `<!--` in them is passed over.
_COMMENT = re.compile(
    r"""^[ \t]*(?P<fence>`{3,}|~{3,})[^`\n]*\n.*?(?:^[ \t]*(?P=fence)|\Z)
    | `[^`\n]+`
    | \\[\\<]
    | (?P<comment><!--.*?(?:-->|\Z))
    | (?P<end>-->)""",
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
_SHOW = re.compile(r" ?<!--\s*show\s*-->")
_MORE_ON_THE_LINE = re.compile(r"[ \t]*(?!<!--)\S")
_NESTED = Leak(
    "A comment ends at its first `-->`, even with another `<!--` in it, so students would see "
    "what follows. Give each comment its own `<!--` and `-->`."
)
_HIDDEN_HEADING = Leak(
    "This comment hides a solution's heading, so students would see what follows. "
    "Write `### Solution`, or put the whole solution in the comment."
)


class Screen:
    """Lines count from 0. Until a sheet `has_asked` something, it may be stating its rules."""

    def __init__(self, text: str, path: Path, faults: Faults) -> None:
        self.path, self.faults = path, faults
        # The lines that the author says students are meant to see.
        self.shown = {number for number, line in enumerate(text.split("\n")) if _SHOW.search(line)}
        self._refuse(self._refusals(_leaking_comments(text)))
        self.text = _without_comments(text, path, faults)
        self.lines = self.text.split("\n")

    def passage(
        self, span: range, nodes: Sequence[SyntaxTreeNode], is_secret: bool, has_asked: bool
    ) -> None:
        """The lines under one heading."""

        def states_rules(number: int, leak: Leak) -> bool:
            is_label = leak in (SOLUTION, SOLUTION.doubted)
            return is_label and not has_asked and bool(_ON_MARKING.match(self.lines[number]))

        blocks = [block for node in nodes for block in node.walk()]
        found = dict(_misread_lines(self.lines, span, blocks))
        if not is_secret:
            leaks = _leaking_lines(self.lines, span, blocks)
            found |= self._refusals(each for each in leaks if not states_rules(*each))
        self._refuse(found)

    def title(self, title: str, earlier: Iterable[str], at: Location, has_asked: bool) -> None:
        leaks = [*leaks_in_title(title, earlier)]
        if is_on_marking(title) and not has_asked:
            leaks = [leak.doubted for leak in leaks]
        leaks += [*leaks_in_prose(title), *remarks_in_prose(f"Title {title}")]
        assert at.line
        for refusal in self._refusals((at.line - 1, leak) for leak in leaks).values():
            raise Complaint(refusal)

    def _refusals(self, leaks: Iterable[tuple[int, Leak]]) -> dict[int, str]:
        """Why each line is refused. One that is only doubted gets a warning."""
        worst: dict[int, Leak] = {}
        for number, leak in leaks:
            if number not in self.shown and (number not in worst or not worst[number].is_plain):
                worst[number] = leak
        for number, leak in worst.items():
            if not leak.is_plain:
                self.faults.warn(Location(self.path, number + 1), str(leak))
        return {number: str(leak) for number, leak in worst.items() if leak.is_plain}

    def _refuse(self, refusals: Mapping[int, str]) -> None:
        for number, message in refusals.items():
            self.faults.add(Location(self.path, number + 1), message)


def lines_of(node: SyntaxTreeNode) -> range:
    return range(*node.map) if node.map else range(0)


def blanked(text: str) -> str:
    """Only its line ends, so that the lines below keep their numbers."""
    return "\n" * text.count("\n")


def _without_comments(text: str, path: Path, faults: Faults) -> str:
    def removed(match: re.Match[str]) -> str:
        comment = match["comment"]
        if comment is None:
            return _SHOW.sub("", match[0]) if match["fence"] else match[0]
        if not comment.endswith("-->"):
            place = Location(path, text.count("\n", 0, match.start()) + 1)
            faults.add(place, "This comment is never closed. End it with `-->`.")
        return blanked(comment)

    return _COMMENT.sub(removed, text)


def _leaking_comments(text: str) -> Iterator[tuple[int, Leak]]:
    """Where a comment ends sooner than its author seems to think."""
    still_open = 0  # comments with a `<!--` in them
    number = counted = 0
    last_closed = None
    for match in _COMMENT.finditer(text):
        number, counted = number + text.count("\n", counted, match.end()), match.end()
        is_followed = bool(_MORE_ON_THE_LINE.match(text, match.end()))
        if match["end"] and still_open:
            still_open -= 1
            yield number, _NESTED.doubted if is_followed else _NESTED
        elif match["end"] and number == last_closed and is_followed:
            yield number, _NESTED.doubted
        elif (match["comment"] or "").endswith("-->"):
            last_closed = number
            inside = match["comment"][4:-3]
            swallowed, is_nested, _ = inside.rpartition("<!--")
            still_open += bool(is_nested)
            if any(map(is_secret_label, re.findall(r"(?m)^#+ .*", swallowed))):
                yield number, _NESTED
            elif is_nested and is_followed:
                yield number, _NESTED.doubted
            last_line = inside.strip().rpartition("\n")[2]
            if is_secret_label(last_line) and not re.search(r"[:=]\W*\w", last_line):
                is_plain = is_solution_label(last_line)
                yield number, _HIDDEN_HEADING if is_plain else _HIDDEN_HEADING.doubted


def _misread_lines(
    text: Sequence[str], span: range, blocks: Sequence[SyntaxTreeNode]
) -> Iterator[tuple[int, str]]:
    """Lines that Markdown accepts, but does not read as their author meant."""
    for block in blocks:
        if block.type == "table":
            yield from _overlong_rows(text, lines_of(block))
        elif block.type in _CONTAINERS and _nesting(block) == MAX_NESTING + 1:
            yield lines_of(block).start, f"Lists nest at most {MAX_NESTING} deep. Unindent this."
    code = {n for block in blocks if block.type in ("fence", "math_block") for n in lines_of(block)}
    for number in span:
        if number not in code:
            prose = without_formulas(text[number])
            yield from ((number, say) for kind, say in _MISTYPED.items() if re.match(kind, prose))


def _leaking_lines(
    text: Sequence[str], span: range, blocks: Sequence[SyntaxTreeNode]
) -> Iterator[tuple[int, Leak]]:
    """The lines under one of the students' headings that seem not to be meant for them."""
    kinds = {n: kind for block in blocks if (kind := _kind(block)) for n in lines_of(block)}
    for number in span:
        line, kind = text[number], kinds.get(number)
        if kind == "own" and (caption := _CAPTION.match(line)):
            line, kind = line[caption.end() :], None
        elif number and _continues_sentence(line, text[number - 1]):
            line = f"continued {text[number - 1].split()[-1]} {line.lstrip()}"  # and is no label
        yield from ((number, leak) for leak in _leaks(line, kind))
    for block in blocks:
        if _has_column_of_answers(block):
            yield lines_of(block).start, ANSWER.doubted
        yield from ((number, MARK.doubted) for number in _options_that_stand_out(block, text))


def _kind(block: SyntaxTreeNode) -> str | None:
    if block.type == "fence" and block.info != "math":
        if (kind := BLOCKS.get(opening_of(block)[0])) and kind.holds_prose:
            return None
        return "own" if block.info.startswith(tuple(BLOCKS)) else "code"
    return {"fence": "tex", "math_block": "tex", "thead": "own", "paragraph": "paragraph"}.get(
        block.type
    )


def _leaks(line: str, kind: str | None) -> Iterator[Leak]:
    # In a table's header and in our own blocks, "Answer" or "answer := 1" is no label.
    if kind == "own" and not line.lstrip().startswith("##"):
        return
    if kind == "code":
        yield from _leaks_in_code(line)
        return
    yield from leaks_in(line)
    if kind == "tex":
        yield from remarks_in_tex(line)
    else:
        yield from leaks_in_prose(line)
        yield from remarks_in_prose(line)
    # On a line of its own this defines a link, and is dropped. In a paragraph it is text.
    if kind == "paragraph" and re.search(r"\[(//|comment)\]: ", line):
        yield COMMENT


def _leaks_in_code(line: str) -> Iterator[Leak]:
    """A name such as `answer`, and a comment such as `# TODO`, are ordinary there."""
    code, _, comment = line.partition(" # ")
    if not re.match(r"\s*\w[\w, ]*=", code):
        yield from (leak for leak in leaks_in(line) if leak.is_plain)
    elif not re.match(r"[^=]*(key|_)", code):
        yield from (leak.doubted for leak in leaks_in(code))
    if re.match(r"SOLUTION\b", comment):
        yield ANSWER
    elif re.match(r"(?i)(answer|ans|solution) ?[:=] ?\S", comment):
        yield ANSWER.doubted


def _has_column_of_answers(block: SyntaxTreeNode) -> bool:
    if block.type != "table":
        return False
    rows = ([cell.children[0].content for cell in row.children] for row in rows_of(block))
    return any(
        cells
        and header.lower() != "key"
        and is_secret_label(header)
        and all(re.search(r"[^\W_]", cell) for cell in cells)
        for header, *cells in [*zip(*rows, strict=True)][1:]
    )


def _options_that_stand_out(block: SyntaxTreeNode, text: Sequence[str]) -> list[int]:
    """The right options, if they and no others are in bold or italics."""
    items = [lines_of(item).start for item in block.children if item.type == "list_item"]
    right = [number for number in items if re.search(r"\[[xX]\] ", text[number])]
    styled = [number for number in items if re.search(r"\] +([*_]+)\S.*\1\.?\s*$", text[number])]
    return right if right == styled != items else []


def _continues_sentence(line: str, above: str) -> bool:
    """Whether the line is wrapped prose, as in "Explain your / answer."."""
    if line.lstrip().startswith("%"):
        return above.rstrip()[-1:].isdigit()
    is_open = re.fullmatch(r"(?!\s*(#|```|\$\$)).*[\w,$`]\s*", above)
    return bool(is_open and re.match(r"\s*(?!(solution|answer)s?\s*[:=])[a-z]", line))


def _overlong_rows(text: Sequence[str], rows: range) -> Iterator[tuple[int, str]]:
    def cells(number: int) -> int:
        return len(re.split(r"(?<!\\)\|", text[number].strip(" \t>").strip("|")))

    for number in rows[2:]:
        if cells(number) > cells(rows[1]):
            yield (
                number,
                "This row has more cells than the header. Write `\\|` for a bar in a cell.",
            )


def _nesting(node: SyntaxTreeNode | None) -> int:
    return (node.type in _CONTAINERS) + _nesting(node.parent) if node else 0
