"""The sheets for what comes before and after the lecture, in the format that users write."""

from pathlib import Path

COURSE = Path(__file__).parent
