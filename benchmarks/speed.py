"""Times each piece of work beside its yardstick, and prints the ratios.

python benchmarks/speed.py              every row
python benchmarks/speed.py idle edit    some rows
"""

import argparse
import os
import platform

import builds
import evaluation
import library
from measuring import Comparison

ROWS = {
    "check": library.check,
    "course": library.course,
    "probability": lambda: library.course("probability", "probability"),
    "lecture": builds.lecture,
    "idle": builds.idle,
    "edit": builds.edit,
    "preview": builds.preview,
    "audit": builds.audit,
    "variants": builds.variants,
    "final": lambda: builds.variants(builds.FINAL, "final exams"),
    "scaling": builds.scaling,
    "proofread": builds.proofreading,
    "arrays": library.arrays,
    "matrices": library.matrices,
    "import": library.importing,
    "curves": evaluation.speed,
    "scores": evaluation.memory,
}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("rows", nargs="*", metavar="ROW", help=", ".join(ROWS))
    rows = parser.parse_args().rows or ROWS
    if unknown := [row for row in rows if row not in ROWS]:
        parser.error(f"no row is named {unknown[0]}; choose from {', '.join(ROWS)}")
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
    print(Comparison.HEADING)
    for row in rows:
        for comparison in ROWS[row]():
            print(comparison, flush=True)


if __name__ == "__main__":
    main()
