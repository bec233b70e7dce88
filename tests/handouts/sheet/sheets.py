"""Writing small sheets, and reading the documents that they give."""

from dataclasses import fields, is_dataclass
from pathlib import Path

import pytest

from derivations.engine.syntax.source import to_text
from derivations.engine.syntax.tree import Node
from handouts.document import Chain, Formula, Recipient, Text
from handouts.errors import InputError
from handouts.sheet import read_sheet, realise

PRECISION = """\
## Precision {points=2}

```draw
TP in 20..60
FP in 5..25
```

```given
precision := TP / (TP + FP)
```

A spam filter flags {value}`TP + FP` messages, and {value}`TP` of them are spam.

### Solution

```derive
precision
= TP / (TP + FP)    # definition
= @numbers          # put the counts in
~= @rounded
```
"""


def block(info, *lines):
    return "\n".join([f"\n```{info}", *lines, "```\n"])


def solution(*lines, options=""):
    return "\n### Solution\n" + block(f"derive {options}", *lines)


def sheet_of(text, folder=Path("no such folder")):
    return read_sheet(folder / "quiz.md", text=text)


def variant_of(text, paper=None, seed="0", **folder):
    return realise(sheet_of(text, **folder), seed, Recipient(str(paper)) if paper else None)


def faults_of(text, **folder):
    """Each fault as (line, message)."""
    with pytest.raises(InputError) as caught:
        variant_of(text, **folder)
    return [(fault.location.line, fault.message) for fault in caught.value.faults]


def warnings_of(text, **options):
    """Each warning as (line, message)."""
    return [(each.location.line, each.message) for each in variant_of(text, **options).warnings]


def everything_in(value):
    yield value
    if isinstance(value, tuple):
        for item in value:
            yield from everything_in(item)
    elif is_dataclass(value) and not isinstance(value, Node):
        for field in fields(value):
            yield from everything_in(getattr(value, field.name))


def all_of(kind, value):
    return [item for item in everything_in(value) if isinstance(item, kind)]


def words(value):
    """The prose, with formulas as they would be typed."""
    items = all_of(Text | Formula, value)
    return "".join(item.text if isinstance(item, Text) else to_text(item.tree) for item in items)


def lines_of(value):
    """The last derivation, a line each; a gap is `?`."""
    chain = all_of(Chain, value)[-1]
    steps = (f"{s.relation} {to_text(s.formula) if s.formula else '?'}" for s in chain.lines)
    return [to_text(chain.start), *steps]


def statuses(variant):
    return {step.status for step in variant.checks}
