"""Lines that Markdown accepts, but does not read as their author meant."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from markdown_it.tree import SyntaxTreeNode

from .blocks import OWN_BLOCKS
from .labels import is_secret_label
from .leaks import ANSWER, Leak, leaks_in, leaks_in_prose
from .remarks import COMMENT, MARK, remarks_in_prose, remarks_in_tex, without_formulas

MAX_NESTING = 4

_CONTAINERS = ("bullet_list", "ordered_list", "blockquote")
_LATEX_BRACKETS = r".*\\[(\[](?=.{0,99}\\[)\]]).{0,99}(?<!\\)([=^_]|\\[a-z])"
_LATEX_DISPLAY = r"\s*\\(\[\s*$|begin\{(align|equation)\*?\})"
_SPACED_DOLLARS = r".*(?<!\\)\$ (?!\d)(?=[^$]* \$)[^$]*[=^_\\]"
_FOOTNOTE = r"\s*\[\^.+\]:"
_LINK_TO_NO_ADDRESS = r"\s*\[[^\[\]^]+\]:\s*(?![#<]|\S*(:|\.[a-z]{2}))\S+\s*$"
_CAPTION = re.compile(r"\s*(caption|alt):")

_MISTYPED = {
    r"\s*##+[^\s#]": "A heading needs a space after its `#` signs.",
    _LATEX_BRACKETS: "This LaTeX would be printed as text. Put it between `$` signs.",
    _LATEX_DISPLAY: "This LaTeX would be printed as text. Put it between `$$` signs.",
    _SPACED_DOLLARS: "Leave no space inside the `$` signs: `$x = 1$`.",
    _FOOTNOTE: "Sheets have no footnotes. Put this in the text, in brackets.",
    _LINK_TO_NO_ADDRESS: "Markdown would take this for a link, and drop it. Start it with `\\`.",
}


def lines_of(node: SyntaxTreeNode) -> range:
    return range(*node.map) if node.map else range(0)


def misread_lines(
    text: Sequence[str], span: range, nodes: Sequence[SyntaxTreeNode]
) -> Iterator[tuple[int, str]]:
    """Each such line under one heading, counted from 0, and what to tell the author."""
    blocks = [block for node in nodes for block in node.walk()]
    for block in blocks:
        if block.type == "table":
            yield from _overlong_rows(text, lines_of(block))
        elif block.type in _CONTAINERS and _nesting(block) == MAX_NESTING + 1:
            yield lines_of(block).start, f"Lists nest at most {MAX_NESTING} deep. Unindent this."
    code = _fenced(blocks)
    for number in span:
        if number not in code:
            prose = without_formulas(text[number])
            yield from ((number, say) for kind, say in _MISTYPED.items() if re.match(kind, prose))


def leaking_lines(
    text: Sequence[str], span: range, nodes: Sequence[SyntaxTreeNode]
) -> Iterator[tuple[int, Leak]]:
    """The lines under one of the students' headings that seem not to be meant for them."""
    blocks = [block for node in nodes for block in node.walk()]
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
        return "own" if block.info.startswith(OWN_BLOCKS) else "code"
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
    rows = [row for group in block.children for row in group.children]
    columns = zip(
        *([cell.children[0].content for cell in row.children] for row in rows), strict=True
    )
    return any(
        cells
        and header.lower() != "key"
        and is_secret_label(header)
        and all(re.search(r"[^\W_]", cell) for cell in cells)
        for header, *cells in [*columns][1:]
    )


def _options_that_stand_out(block: SyntaxTreeNode, text: Sequence[str]) -> list[int]:
    """The right options, if they and no others are in bold or italics."""
    items = [lines_of(item).start for item in block.children if item.type == "list_item"]
    right = [number for number in items if re.search(r"\[[xX]\] ", text[number])]
    styled = [number for number in items if re.search(r"\] +([*_]+)\S.*\1\.?\s*$", text[number])]
    return right if right == styled != items else []


def _fenced(blocks: Sequence[SyntaxTreeNode]) -> set[int]:
    verbatim = ("fence", "math_block")
    return {number for block in blocks if block.type in verbatim for number in lines_of(block)}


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
