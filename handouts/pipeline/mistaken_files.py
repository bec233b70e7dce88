"""Files named as sheets by mistake. Any text is valid Markdown, and would be published."""

from __future__ import annotations

import re
from pathlib import Path

from ..class_headings import headed_columns
from ..errors import refusal
from ..text_files import read_text

ADVICE = "A class list follows --students, and a file of scores follows `evaluate`."

# Front matter, a problem's heading, a block or a role.
_OF_A_SHEET = re.compile(r"\A\s*---\s*\n\s*[\w-]+:|^ {0,3}(##\s|```|~~~)|\{\w+\}`", re.MULTILINE)
_LINES_WITH_A_HEADER = 200


def require_sheet(path: Path) -> None:
    text = read_text(path)
    if _OF_A_SHEET.search(text):
        return
    for number, line in enumerate(text.splitlines()[:_LINES_WITH_A_HEADER], 1):
        columns = headed_columns(re.split(r"[,;|\t]", line))
        if columns and columns.name and columns.ids:
            advice = "Put --students before it; or, if it is a sheet, start a problem: `## Title`."
            message = f"This looks like a class list, and would be published. {advice}"
            raise refusal(path, message, number)
    if path.suffix.lower() == ".txt" and not path.stem.lower().endswith(".md"):
        advice = f"If it is one after all, name it {path.stem}.md."
        raise refusal(path, f"This does not look like a sheet. {ADVICE} {advice}")
