"""A QTI 1.2 zip for Canvas: one quiz, which draws each question from a group of its variants."""

from __future__ import annotations

from functools import partial
from hashlib import sha256

from markupsafe import Markup

from ..document import Document
from ..errors import Fault, InputError
from .archive import zipped
from .web.markup import PlatformMarkup, render
from .web.questions import Question, Variants, pools

_MOST_DECIMALS = 4  # many versions of Canvas, and its app, cut an entry to these
_LONGEST_TEXT = 16_000  # Canvas drops a text over 16,384 characters, after adding a few itself


def files(variants: Variants) -> dict[str, bytes]:
    sheet = variants[0][0]
    groups = [part for pool in pools(variants, _MOST_DECIMALS) for part in pool.by_part()]
    if not groups:
        return {}
    # Canvas can overwrite a quiz of the same identifier, but removes no question from it. So only
    # a quiz with as many in every group, which replaces them all, has the same identifier.
    likeness = f"{sheet.name}\n{sheet.title}\n{[len(group) for group in groups]}"
    identifier = "quiz_" + sha256(likeness.encode()).hexdigest()[:16]
    write = PlatformMarkup(sheet.settings, "%24IMS-CC-FILEBASE%24/images")
    values = {"id": identifier, "title": sheet.title, "groups": groups, "write": write}
    values["importable"] = partial(_importable, sheet)
    contents = {
        f"{identifier}/{identifier}.xml": render("canvas/quiz.xml", sheet.settings, **values),
        f"{identifier}/assessment_meta.xml": render("canvas/meta.xml", sheet.settings, **values),
        # Last, since it lists the pictures that the questions showed.
        "imsmanifest.xml": render("canvas/manifest.xml", sheet.settings, **values),
    }
    contents |= {f"images/{name}": content for name, content in write.pictures.items()}
    return {f"{sheet.name}-canvas.zip": zipped(contents)}


def _importable(sheet: Document, question: Question, html: Markup) -> Markup:
    if len(html) > _LONGEST_TEXT:
        message = (
            f"Canvas would drop the text of question `{question.name}` of {sheet.name}: it has "
            f"{len(html):,} characters of HTML, and the limit is {_LONGEST_TEXT:,}. Shorten it, "
            "or the introduction and earlier parts that it repeats. Tables take the most. "
            "Or leave `canvas` out of `--format`."
        )
        raise InputError(Fault(None, message))
    return html
