"""Looking at the pages of a PDF."""

import re

import numpy as np
import pypdfium2
import pytest

from handouts.formats import engines
from handouts.formats.paper import languages
from handouts.formats.paper import slides as slide_format

_PIXELS_PER_MILLIMETRE = 2
# What must stay white, in millimetres, allowing for punctuation that hangs into the margin.
_PAGE_MARGINS = {"left": 23.5, "right": 23.5, "top": 12, "bottom": 12}
_SLIDE_MARGINS = {"left": 7, "right": 7, "top": 2, "bottom": 1}

each_engine = pytest.mark.parametrize("engine", ["typst", "latex"], indirect=True)


def texts(pdf, margin=0):
    """The text of each page, with single spaces. A margin in points leaves out head and foot."""
    pages = [(page.get_textpage(), page.get_height()) for page in pypdfium2.PdfDocument(pdf)]
    bodies = (text.get_text_bounded(bottom=margin, top=height - margin) for text, height in pages)
    return [" ".join(body.split()) for body in bodies]


def ink_in_margins(pdf, slides=False):
    found = []
    for number, page in enumerate(pypdfium2.PdfDocument(pdf), 1):
        bitmap = page.render(scale=_PIXELS_PER_MILLIMETRE * 25.4 / 72, grayscale=True)
        ink = np.squeeze(bitmap.to_numpy()) < 200
        sides = {"left": ink.T, "right": ink.T[::-1], "top": ink, "bottom": ink[::-1]}
        for side, millimetres in (_SLIDE_MARGINS if slides else _PAGE_MARGINS).items():
            if sides[side][: int(millimetres * _PIXELS_PER_MILLIMETRE)].any():
                found.append(f"ink in the {side} margin of page {number}")
    return found


def overflows(document, engine, slides=False):
    """Every overfull box and every margin with ink in it. Empty when all is well."""
    if engine == "typst":
        make = engines.slides_pdf if slides else engines.pdf
        return ink_in_margins(make(document, engine), slides)
    files = (slide_format if slides else languages).files(document)
    output = engines.run_pdflatex(files, document)
    return re.findall("Overfull.*", output.log) + ink_in_margins(output.pdf, slides)
