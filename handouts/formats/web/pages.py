"""Web pages that work offline, from a folder."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from ...document import Document
from ...settings import Settings
from .markup import PageMarkup, render

_FONT = Path(__file__).with_name("stix-two-math.woff")  # most phones and many computers have none


def files(document: Document) -> dict[str, bytes]:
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
