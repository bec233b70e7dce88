"""The lecture's sheets, in the format that users write."""

from pathlib import Path

LECTURE = Path(__file__).parent
