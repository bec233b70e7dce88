"""The sheets that come with the program."""

from pathlib import Path

from .course import COURSE
from .lecture import LECTURE

# By the names that messages and manifests give them.
HOMES = {"the lecture": LECTURE, "the course": COURSE}


def built_in_sheets(*, course: bool) -> list[Path]:
    """The lecture's, and perhaps those of the rest of the course."""
    return [path for x in (LECTURE, *[COURSE] * course) for path in sorted(x.glob("*.md"))]


def home_of(sheet: Path) -> str:
    """Nothing, for a sheet of the user's."""
    return next((name for name, folder in HOMES.items() if sheet.parent == folder), "")
