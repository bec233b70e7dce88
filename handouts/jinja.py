"""Where templates are found: the user's folder first, then ours."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import (
    Environment,
    FileSystemLoader,
    StrictUndefined,
    TemplateError,
    TemplateSyntaxError,
)

from .errors import Fault, InputError, Location

_PACKAGE = Path(__file__).parent
# A wheel carries the templates inside the package; a checkout has them beside it.
TEMPLATES = next(
    folder for folder in (_PACKAGE / "templates", _PACKAGE.parent / "templates") if folder.is_dir()
)


@cache
def environment(own_templates: Path | None, **syntax: Any) -> Environment:
    """A Jinja2 environment in which templates are named `FORMAT/FILE`."""
    return new_environment([own_templates, TEMPLATES] if own_templates else [TEMPLATES], **syntax)


def macros_of(names: Sequence[str], own_templates: Path | None, **syntax: Any) -> dict[str, Any]:
    """Later files come first. A user's copy of one may lack a macro, and then ours is taken."""
    folders = dict.fromkeys([None, own_templates])
    modules = [
        environment(f, **syntax).get_template(name).module for name in names for f in folders
    ]
    return {name: macro for module in modules for name, macro in vars(module).items()}


def new_environment(folders: Sequence[Path], **syntax: Any) -> Environment:
    return Environment(
        loader=FileSystemLoader(folders),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        **syntax,
    )


@contextmanager
def placing_errors(own_templates: Path | None) -> Iterator[None]:
    """Report a fault in one of the user's templates as bad input."""
    try:
        yield
    except TemplateError as error:
        if not own_templates:
            raise
        location = Location(own_templates)
        if isinstance(error, TemplateSyntaxError) and error.filename:
            location = Location(Path(error.filename), error.lineno)
        advice = "Compare it with the built-in template of the same name."
        message = f"A template cannot be used: {error.message}. {advice}"
        raise InputError(Fault(location, message)) from None
