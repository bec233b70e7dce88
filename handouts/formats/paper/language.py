"""What sets LaTeX and Typst apart, beyond their templates."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from jinja2 import Template

from derivations.formula.printing import Notation

from ...settings import Settings
from ...templating import environment

# Braces, and the # and % beside them, belong to the languages themselves.
_SYNTAX = {
    "block_start_string": "<%",
    "block_end_string": "%>",
    "variable_start_string": "<<",
    "variable_end_string": ">>",
    "comment_start_string": "<%#",
    "comment_end_string": "#%>",
}


@dataclass(frozen=True)
class Language:
    blocks: str  # the template with a macro for each kind of block
    table: Notation
    picture_suffixes: tuple[str, ...]  # best first
    text: Callable[[str], str]  # plain text as markup
    literal: Callable[[str], str]  # plain text as the argument that code and alt text take
    address: Callable[[str], str]
    mathematics: Callable[[str], str]


def template(settings: Settings, name: str) -> Template:
    return environment(settings.templates, **_SYNTAX).get_template(name)
