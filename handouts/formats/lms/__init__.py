"""Quizzes for Moodle and Canvas."""

from __future__ import annotations

import re
from base64 import b64encode
from collections.abc import Iterator
from functools import partial
from hashlib import sha256

from markupsafe import Markup, escape

from ...document import Document, Prose
from ...errors import Fault, InputError
from .._archive import zipped
from ..web import PageMarkup, render
from .questions import Pool, Question, Variants, pools

_FOR_MATHJAX = {r"\\bm(?![a-zA-Z])": r"\\boldsymbol", r"\\math(bbm|ds)(?![a-zA-Z])": r"\\mathbb"}

_LONGEST_NAME = 200  # Moodle stores 255 characters, and a variant's number is added
_MOODLE_DECIMALS = 12  # some versions of Moodle add 1e-14 to every tolerance
_UNSTAMPED = "(edition \ue000)"

_CANVAS_DECIMALS = 4  # many versions of Canvas, and its app, cut an entry to these
_LONGEST_TEXT = 16_000  # Canvas drops a text over 16,384 characters, after adding a few itself


class PlatformMarkup(PageMarkup):
    """Moodle and Canvas load no style sheet of ours, and set LaTeX themselves with MathJax."""

    macro_files = ("html/blocks.html", "lms/blocks.html")
    picture_suffixes = ("png", "jpg")

    def text(self, text: str) -> Markup:
        # A tag in the middle keeps \(, $$ and a Moodle gap such as {1:SA:=a} from taking effect.
        return Markup(re.sub(r"[\\${]|@(?=@)", r"<span>\g<0></span>", str(escape(text))))

    def _set(self, latex: str, display: bool) -> Markup:
        super()._set(latex, display)  # what a page would refuse is refused here too
        for pattern, replacement in _FOR_MATHJAX.items():
            latex = re.sub(pattern, replacement, latex)
        # Canvas does not detect \[ \].
        style = r"\displaystyle " if display else ""
        return escape(rf"\({style}{_without_gaps(latex)}\)")

    def attribute(self, text: str) -> str:
        return _without_gaps(text)


def _without_gaps(text: str) -> str:
    """Where no tag can go, a space keeps Moodle from finding a gap."""
    return re.sub(r"\{(?=\d*:|#\d+\})", "{ ", text)


class MoodleMarkup(PlatformMarkup):
    """Moodle's MathJax filter turns every tag between a `{` and the next `}` into text.

    So a brace that may have no partner is written as an entity.
    """

    def text(self, text: str) -> Markup:
        return Markup(str(super().text(text)).replace("{", "&#123;"))

    def _set(self, latex: str, display: bool) -> Markup:
        html = super()._set(latex, display)
        return Markup(re.sub(r"\\.", lambda sign: sign[0].replace("{", "&#123;"), html))

    def attribute(self, text: str) -> Markup:
        # The filter would also put tags around what it takes for mathematics.
        html = Markup.escape(super().attribute(text))
        return Markup(re.sub(r"[{\\$]", lambda sign: f"&#{ord(sign[0])};", html))

    def in_a_gap(self, prose: Prose) -> Markup:
        """Feedback, which a `}` or a `~` would end, and whose entities are decoded once more."""
        html = str(self.prose(prose)).replace("~", "&#126;").replace("&", "&amp;")
        return Markup(re.sub(r"[}#]", r"\\\g<0>", html))


def moodle(variants: Variants) -> dict[str, bytes]:
    """Moodle XML: a category for each problem, holding its variants."""
    sheet = variants[0][0]
    categories = [each for pool in pools(variants, _MOODLE_DECIMALS) for each in _categories(pool)]
    if not categories:
        return {}
    quiz = render(
        "moodle/quiz.xml",
        sheet.settings,
        title=f"{sheet.title[: _LONGEST_NAME - 20]} {_UNSTAMPED}",
        categories=categories,
        new_markup=partial(MoodleMarkup, sheet.settings, "@@PLUGINFILE@@"),
        base64=lambda content: b64encode(content).decode(),
        path_segment=_path_segment,
        fraction=_fraction,
    )
    # An import only adds questions, so changed ones need new categories or they join the old.
    stamp = f"(edition {sha256(quiz).hexdigest()[:6]})"
    return {f"{sheet.name}-moodle.xml": quiz.replace(_UNSTAMPED.encode(), stamp.encode())}


def _categories(pool: Pool) -> Iterator[Pool]:
    """Parts stay together, with the same numbers, if they can all be gaps of one question."""
    is_whole = pool.bank and not any(parts[1:] for parts in pool.variants)
    if is_whole or all(_fits_a_gap(part) for parts in pool.variants for part in parts):
        yield pool
    else:
        for questions in pool.by_part():
            yield Pool(questions[0].name, tuple((question,) for question in questions))


def _fits_a_gap(part: Question) -> bool:
    has_whole_points = part.points >= 1 and part.points % 1 == 0
    return has_whole_points and (part.numeric is not None or part.right_options == 1)


def _path_segment(name: str) -> str:
    return " ".join(name.replace("/", "∕").split())[:_LONGEST_NAME]


def _fraction(question: Question, correct: bool) -> str:
    """An option's share of the grade. Where several are right, ticking all earns nothing."""
    right = question.right_options
    if correct:
        return _percent(right)
    return "0" if right == 1 else f"-{_percent(min(len(question.options) - right, 10))}"


def _percent(shares: int) -> str:
    return f"{100 / shares:.5f}".rstrip("0").rstrip(".")


def canvas(variants: Variants) -> dict[str, bytes]:
    """A QTI 1.2 zip: one quiz, which draws each question from a group of its variants."""
    sheet = variants[0][0]
    groups = [part for pool in pools(variants, _CANVAS_DECIMALS) for part in pool.by_part()]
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
