"""Web pages that work offline, from a folder, and the HTML that learning platforms build on."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, assert_never
from urllib.parse import quote

from markupsafe import Markup, escape

from derivations.engine import Node, relation_latex, to_latex
from derivations.engine.tex import to_mathml

from ... import document as model
from ...jinja import environment, macros_of, placing_errors
from ...settings import Settings
from .._notation import MARKS, Dialect, dialect_of, looks, refusing
from . import slider, widths

_FONT = Path(__file__).with_name("stix-two-math.woff")  # most phones and many computers have none
# Web and mail addresses, and paths beside the page.
_SAFE_ADDRESS = re.compile(r"(https?://|mailto:).*|(?!//)[\w./#%?=&~+-]+", re.IGNORECASE)
_BEFORE_PUNCTUATION = re.compile(
    r'(?:<span class="long[^>]*>)?<math>(?:(?!</math>).)*</math>(?:</span>)?[.,;:?!)’”]+'
)
_SIZE_IN_POINTS = re.compile(rb'<svg [^>]*?width="([\d.]+)pt" height="([\d.]+)pt"')
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def files(document: model.Document) -> dict[str, bytes]:
    """The page and its pictures. It needs `assets` in the same folder."""
    write = PageMarkup(document.settings, "figures")
    page = render("html/sheet.html", document.settings, document=document, write=write)
    pictures = {f"figures/{name}": content for name, content in write.pictures.items()}
    return {_page_name(document.name): page, **pictures}


def index(
    entries: Sequence[tuple[str, str]], settings: Settings, has_solutions: bool
) -> dict[str, bytes]:
    """The page that lists the others, given each one's name and title."""
    links = [(quote(_page_name(name)), title) for name, title in entries]
    page = render("html/index.html", settings, links=links, has_solutions=has_solutions)
    return {"index.html": page}


def assets(settings: Settings) -> dict[str, bytes]:
    """What the pages of one folder share."""
    return {
        "assets/page.css": render("html/page.css", settings),
        "assets/page.js": render("html/page.js", settings),
        "assets/stix-two-math.woff": _FONT.read_bytes(),
    }


def _page_name(name: str) -> str:
    return f"{name}-sheet.html" if name.lower() == "index" else f"{name}.html"


def render(template: str, settings: Settings, /, **values: Any) -> bytes:
    """Fill a template, escaping every value that is not `Markup`."""
    templates = environment(settings.templates, autoescape=True)
    with placing_errors(settings.templates):
        text = templates.get_template(template).render(settings=settings, **values)
    return _NOT_IN_XML.sub(" ", text).encode()


class PageMarkup:
    """Each kind of block is laid out by the macro of its name in `html/blocks.html`."""

    marks = MARKS
    slider, widths = slider, widths
    macro_files: tuple[str, ...] = ("html/blocks.html",)
    picture_suffixes: tuple[str, ...] = ("svg", "png", "jpg")

    def __init__(self, settings: Settings, picture_folder: str) -> None:
        self.settings = settings
        self.picture_folder = picture_folder
        self.pictures: dict[str, bytes] = {}  # those shown so far, by file name
        self.dialect = dialect_of(settings)

    @cached_property
    def _macros(self) -> dict[str, Any]:
        return macros_of(self.macro_files, self.settings.templates, autoescape=True)

    def blocks(self, blocks: Iterable[model.Block]) -> Markup:
        return Markup().join(
            self._macros[type(block).__name__.lower()](block, self) for block in blocks
        )

    def question(self, blocks: model.Blocks, as_asked: Mapping[int, model.Block]) -> Markup:
        """A block that holds answers comes with the students' form of it."""
        return Markup().join(
            self._macros["answered"](block, as_asked[position], self)
            if position in as_asked
            else self.blocks([block])
            for position, block in enumerate(blocks)
        )

    def prose(self, prose: model.Prose) -> Markup:
        html = "".join(map(self._inline, prose))
        return Markup(_BEFORE_PUNCTUATION.sub(r'<span class="unbroken">\g<0></span>', html))

    def text(self, text: str) -> Markup:
        return escape(text)

    def mathematics(self, content: model.Formula | model.Tex, display: bool = False) -> Markup:
        if isinstance(content, model.Formula):
            return self.formula(content.tree, display)
        return self.latex(content, display)

    def formula(
        self, tree: Node, display: bool = False, boxed: bool = False, partial: bool = False
    ) -> Markup:
        latex = _latex(tree, looks(tree), self.dialect, not display, partial)
        return self.latex(model.Tex(rf"\boxed{{{latex}}}" if boxed else latex), display)

    def under_step(self, line: model.Line) -> Markup:
        """A preview says here what is wrong with it."""
        return Markup()

    def relation(self, relation: str) -> Markup:
        return self.latex(model.Tex(relation_latex(relation)))

    def latex(self, tex: model.Tex, display: bool = False) -> Markup:
        shown = tex.source if len(tex.source) <= 60 else f"{tex.source[:60]}..."
        with refusing(f"`${shown}$`", tex.location):
            return self._set(self.dialect.standard(tex.source), display)

    def _set(self, latex: str, display: bool) -> Markup:
        classes = "long" if display else "long scrolls"  # a display scrolls as a whole
        pieces = to_mathml(latex, display=display).replace("</math><math", "</math><wbr><math")
        return Markup(widths.with_long_pieces_marked(pieces, classes))

    def address(self, picture: model.Picture) -> str:
        """Where the picture will be found. Its file is noted in `pictures`."""
        suffix = next(suffix for suffix in self.picture_suffixes if suffix in set(picture.files))
        name = f"{picture.name}.{suffix}"
        self.pictures[name] = picture.files[suffix]
        return f"{self.picture_folder}/{name}"

    def natural_size(self, picture: model.Picture) -> tuple[float, float] | None:
        """In CSS pixels, for a figure of ours."""
        size = _SIZE_IN_POINTS.search(picture.files["svg"]) if picture.is_drawn else None
        return (float(size[1]) / 0.75, float(size[2]) / 0.75) if size else None

    def slider_positions(self, picture: model.Picture) -> list[dict[str, str]]:
        return slider.positions(picture, self.settings.decimals)

    def _inline(self, inline: model.Inline) -> Markup:
        match inline:
            case model.Text(text):
                return self.text(text)
            case model.Code(text):
                return Markup("<code>{}</code>").format(self.text(text))
            case model.Styled(style, content):
                tag = "em" if style == "emphasis" else "strong"
                return Markup("<{0}>{1}</{0}>").format(tag, self.prose(content))
            case model.Link(address, content) if _SAFE_ADDRESS.fullmatch(address):
                return Markup('<a href="{}">{}</a>').format(address, self.prose(content))
            case model.Link(_, content):
                return self.prose(content)
            case model.LineBreak():
                return Markup("<br>")
            case model.Formula() | model.Tex():
                return self.mathematics(inline)
        assert_never(inline)


@lru_cache(maxsize=4096)
def _latex(tree: Node, _looks: Hashable, dialect: Dialect, in_text: bool, partial: bool) -> str:
    """Most formulas are the same on every paper of an exam."""
    return to_latex(tree, dialect.notation, in_text=in_text, partial=partial)
