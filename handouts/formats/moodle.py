"""Moodle XML: a category for each problem, holding its variants."""

from __future__ import annotations

import re
from base64 import b64encode
from collections.abc import Iterator
from functools import partial
from hashlib import sha256

from markupsafe import Markup

from .web.markup import PlatformMarkup, render
from .web.questions import Pool, Question, Variants, pools

_LONGEST_NAME = 200  # Moodle stores 255 characters, and a variant's number is added
_MOST_DECIMALS = 12  # some versions of Moodle add 1e-14 to every tolerance
_UNSTAMPED = "(edition \ue000)"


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


def files(variants: Variants) -> dict[str, bytes]:
    sheet = variants[0][0]
    categories = [each for pool in pools(variants, _MOST_DECIMALS) for each in _categories(pool)]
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
    if all(_fits_a_gap(part) for parts in pool.variants for part in parts):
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
