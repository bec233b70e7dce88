"""The sheet format: from Markdown to the document model."""

# ruff: noqa: F401

from pathlib import Path

from .reader import lecture_problems, read_sheet, read_unfinished
from .scope import CheckedStep, Target
from .variant import Sheet, Variant, realise

STARTER = (Path(__file__).parent / "starter.md").read_text(encoding="utf-8")
