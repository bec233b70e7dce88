"""The sheet format: from Markdown to the document model."""

# ruff: noqa: F401

from pathlib import Path

from .outline import Sheet
from .reader import lecture_problems, read_sheet
from .scope import CheckedStep
from .variant import realise

STARTER = (Path(__file__).parent / "starter.md").read_text(encoding="utf-8")
