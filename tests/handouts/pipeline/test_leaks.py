"""Nothing of a solution reaches a folder for students, in any format."""

import io
from pathlib import Path

import pypdf
import pytest
from PIL import Image

from handouts.formats import FORMATS
from tests.handouts.pipeline.commands import contents, members, page_texts

SHEET = """\
---
title: Exam
---

## Product {points=2}

Multiply the numbers in the picture. <!-- {comment} -->

![The question](question.png)

- [{first}] It is even.
- [{second}] It is odd.

### Solution

{prose}

![{alt}](answer.png "{caption}")

```derive
7919 * {factor}
= @exact    # {reason}
```

```figure softmax_bars
logits: (1, {logit})
```

### Marking

{marking}
""".replace("{points=2}", "{{points=2}}")
WORDS = ("comment", "prose", "alt", "caption", "reason", "marking")
SECRETS = {word: f"Secret{word}" for word in WORDS}
ANSWER = str(7919 * 7907)


def write_sheet(colour, **fields):
    Path("exam.md").write_text(SHEET.format(**fields))
    Image.new("RGB", (40, 20), "white").save("question.png")
    Image.new("RGB", (40, 20), colour).save("answer.png")


def readable(files):
    """Each file's name and bytes, and what its PDFs and zips hold once opened."""
    for name, content in files.items():
        yield name.encode() + content
        if name.endswith(".zip"):
            yield from readable(members(content))
        if name.endswith(".pdf"):
            yield " ".join(page_texts(content)).encode()
            reader = pypdf.PdfReader(io.BytesIO(content))
            for number in range(1, reader.trailer["/Size"]):
                found = reader.get_object(number)
                yield repr(found).encode()
                if isinstance(found, pypdf.generic.StreamObject):
                    yield found.get_data()


def secrets_in(folder):
    everything = b"\n".join(readable(contents(folder)))
    return {secret for secret in (*SECRETS.values(), ANSWER) if secret.encode() in everything}


@pytest.mark.parametrize(
    ("engine", "folder", "flags"),
    [("typst", "students", ()), ("typst", "papers", ("--variants", 1)), ("latex", "students", ())],
    indirect=["engine"],
)
def test_students_files_do_not_depend_on_the_solution(handouts, engine, folder, flags):
    words = ("exam.md", "--engine", engine, "--format", ",".join(FORMATS), *flags)
    write_sheet("red", first=" ", second="x", factor=7907, logit=2, **SECRETS)
    assert handouts(*words).status == 0
    assert secrets_in("out/solutions") == {*SECRETS.values(), ANSWER} - {"Secretcomment"}
    assert secrets_in(f"out/{folder}") == set()

    # With every secret changed, what students get is the same to the byte.
    write_sheet("blue", first="x", second=" ", factor=2, logit=3, **dict.fromkeys(WORDS, "Other"))
    assert handouts(*words, "--out", "other").status == 0
    assert contents(f"other/{folder}") == contents(f"out/{folder}")


def test_a_picture_that_moves_into_the_solution_leaves_the_students_folder(build):
    picture = "![A plot](plot.png)\n"
    Image.new("RGB", (40, 20), "red").save("plot.png")
    Path("exam.md").write_text(f"## Plot\n\nDraw it.\n\n{picture}\n### Solution\n\nSo.\n")
    build("exam.md")
    assert len(contents("out/students")) == 2
    Path("exam.md").write_text(f"## Plot\n\nDraw it.\n\n### Solution\n\n{picture}")
    build("exam.md")
    assert list(contents("out/students")) == ["exam.tex"]
