"""Strict readers of Moodle XML and of Canvas's QTI, which also grade a response as each would."""

import re
from base64 import b64decode
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from html import unescape
from io import BytesIO
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile

from PIL import Image

MOODLE_FRACTIONS = {"100", "90", "83.33333", "80", "75", "70", "66.66667", "60", "50", "40"}
MOODLE_FRACTIONS |= {"33.33333", "30", "25", "20", "16.66667", "14.28571", "12.5", "11.11111"}
MOODLE_FRACTIONS |= {"10", "5", "0"}
GAP = re.compile(r"\{(\d*):([A-Z_]+):(.*?)(?<!\\)\}")
QTI = "http://www.imsglobal.org/xsd/ims_qtiasiv1p2"


@dataclass
class Item:
    kind: str
    text: str
    feedback: str
    points: Decimal
    # A number's text, a set of option positions, or a list of those for gaps -> share of points.
    grade: Callable | None
    marking: str = ""
    box_sizes: list | None = None
    identifier: str = ""


def decimal(text):
    assert re.fullmatch(r"-?\d+(\.\d+)?", text), text
    return Decimal(text)


def as_read(html):
    return unescape(re.sub(r"<[^>]*>", "", html))


def checked_html(html, prefix, images):
    """Well-formed, with only the mathematics that both platforms detect, and its images present."""
    root = fromstring("<div>" + re.sub(r"<(img|br|hr)\b([^>]*)>", r"<\1\2/>", html) + "</div>")
    assert not {"script", "style", "math", "svg"} & {element.tag for element in root.iter()}
    for text in root.itertext():
        assert not re.search(r"\\[()\[\]]|\$\$", re.sub(r"\\\(.*?\\\)", "", text, flags=re.S)), text
    for image in root.iter("img"):
        assert image.get("alt")
        assert image.get("src").startswith(prefix)
        Image.open(BytesIO(images[image.get("src").removeprefix(prefix)])).verify()
    return html


def read_moodle(content, bank=None):
    """Each category's path with its questions, added to those of an earlier import."""
    root = fromstring(content)
    assert root.tag == "quiz"
    categories, paths = {} if bank is None else bank, set()
    for question in root:
        if question.get("type") == "category":
            path = question.findtext("category/text")
            # Moodle 5 would send a path that starts with `$course$` to a bank of its own choice.
            assert path.startswith("top/")
            assert len(path.split("/")) == 3
            assert all(len(name) <= 255 for name in path.split("/"))
            assert path not in paths
            paths.add(path)
            items = categories.setdefault(path, [])
        else:
            assert 0 < len(question.findtext("name/text")) <= 255
            items.append(_moodle_item(question))
    return categories


def _moodle_field(field):
    assert field.get("format") == "html"
    assert len(field.find("text")) == 0
    files = field.findall("file")
    assert all((file.get("path"), file.get("encoding")) == ("/", "base64") for file in files)
    images = {file.get("name"): b64decode(file.text, validate=True) for file in files}
    html = checked_html(field.findtext("text"), "@@PLUGINFILE@@/", images)
    if re.search(r"\\[(\[]|\$\$", html):  # the MathJax filter is at work
        for braced in re.findall(r"\{[^}]+\}", GAP.sub("<input>", html)):
            assert not {"<", ">"} & set(braced), f"its tags would show as text: {braced}"
        assert not re.search(r"<[^>]*(\\[(\[]|\$\$)", html), "it would put a tag inside a tag"
    return html


def _moodle_share(answers, entry):
    """That of the first (share, value, tolerance) to match. Old versions allow a little more."""
    for share, value, tolerance in answers:
        if abs(Decimal(entry) - value) <= tolerance + max(1, abs(value)) * Decimal("1e-14"):
            return share
    return 0


def _moodle_item(question):
    kind = question.get("type")
    text, feedback = (_moodle_field(question.find(f)) for f in ("questiontext", "generalfeedback"))
    if kind == "cloze":
        points, grade, box_sizes = _cloze(text)
        return Item(kind, text, feedback, points, grade, box_sizes=box_sizes)
    item = Item(kind, text, feedback, decimal(question.findtext("defaultgrade")), None)
    answers = question.findall("answer")
    assert {answer.get("fraction").lstrip("-") for answer in answers} <= MOODLE_FRACTIONS
    shares = [decimal(answer.get("fraction")) / 100 for answer in answers]
    if kind == "numerical":
        numbers = [
            (share, decimal(answer.findtext("text")), decimal(answer.findtext("tolerance")))
            for share, answer in zip(shares, answers, strict=True)
        ]
        item.grade = lambda entry: _moodle_share(numbers, entry)
    elif kind == "multichoice":
        assert all(map(_moodle_field, answers))
        assert question.findtext("shuffleanswers") in ("false", "0")
        is_single = question.findtext("single") not in ("false", "0", "")
        assert round(max(shares) if is_single else sum(s for s in shares if s > 0), 4) == 1
        item.grade = lambda ticked: max(0, round(sum(shares[index] for index in ticked), 4))
    else:
        assert kind == "essay"
        item.marking = _moodle_field(question.find("graderinfo"))
    return item


def _cloze(text):
    assert not re.search(r"\{#\d+\}", text)
    gaps = GAP.findall(text)
    points = sum(int(weight) for weight, _, _ in gaps)

    def numbers(body):
        answers = (re.sub("#.*", "", each).removeprefix("%0%") for each in body.split("~"))
        return [(a[0] == "=", *map(decimal, a.removeprefix("=").split(":"))) for a in answers]

    def is_right(kind, body, entry):
        if kind == "NUMERICAL":
            return _moodle_share(numbers(body), entry)
        assert kind == "MULTICHOICE_V"
        [index] = entry
        return body.split("~")[index].startswith("=")

    def grade(entries):
        pairs = zip(gaps, entries, strict=True)
        return sum(int(gap[0]) * is_right(*gap[1:], entry) for gap, entry in pairs) / points

    box_sizes = [
        max(len(str(value)) for _, value, _ in numbers(body))
        for _, kind, body in gaps
        if kind == "NUMERICAL"
    ]
    return points, grade, box_sizes


def read_canvas(content):
    """Each question group's title with its questions."""
    with ZipFile(BytesIO(content)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    resources = fromstring(files.pop("imsmanifest.xml")).findall(".//{*}resource")
    paths = {each.get("identifier"): each.find("{*}file").get("href") for each in resources}
    assert sorted(paths.values()) == sorted(files)
    [quiz] = (each for each in resources if each.get("type") == "imsqti_xmlv1p2")
    name = quiz.get("identifier")
    assert paths[name] == f"{name}/{name}.xml"
    assert paths[quiz.find("{*}dependency").get("identifierref")] == f"{name}/assessment_meta.xml"
    root = fromstring(files[paths[name]])
    assert root.tag == f"{{{QTI}}}questestinterop"
    named = [each for tag in ("section", "item") for each in root.iterfind(f".//{{*}}{tag}")]
    identifiers = [each.get("ident") for each in named]
    assert len(set(identifiers)) == len(identifiers)
    assert all(re.fullmatch(r"\w+", identifier) for identifier in identifiers)
    groups = {}
    for group in root.find("{*}assessment/{*}section[@ident='root_section']"):
        selection = group.find("{*}selection_ordering/{*}selection")
        assert selection.findtext("{*}selection_number") == "1"
        points = decimal(selection.findtext("{*}selection_extension/{*}points_per_item"))
        groups[group.get("title")] = items = [
            _canvas_item(item, files) for item in group.findall("{*}item")
        ]
        assert {item.points for item in items} == {points}
    total = fromstring(files[f"{name}/assessment_meta.xml"]).findtext("{*}points_possible")
    assert decimal(total) == sum(items[0].points for items in groups.values())
    return groups


def overwrite_in_canvas(course, content):
    """Import with "overwrite" ticked: an item replaces that of its identifier, and none goes."""
    with ZipFile(BytesIO(content)) as archive:
        [quiz] = {name.split("/")[0] for name in archive.namelist() if name.startswith("quiz_")}
    items = {item.identifier: item for group in read_canvas(content).values() for item in group}
    course.setdefault(quiz, {}).update(items)
    return list(course[quiz].values())


def _canvas_item(element, files):
    for text in element.iterfind(".//{*}mattext"):
        assert (text.get("texttype"), len(text)) == ("text/html", 0)
        checked_html(text.text, "%24IMS-CC-FILEBASE%24/", files)
    fields = {field[0].text: field[1].text for field in element.iterfind(".//{*}qtimetadatafield")}
    kind = fields["question_type"].removesuffix("_question")
    feedback = element.findtext("{*}itemfeedback[@ident='general_fb']//{*}mattext", "")
    *shown, scored = element.findall("{*}resprocessing/{*}respcondition")
    assert [
        (each.get("continue"), each.find("{*}displayfeedback").get("linkrefid")) for each in shown
    ] == [("Yes", "general_fb")] * bool(feedback)
    text = element.findtext("{*}presentation/{*}material/{*}mattext")
    assert len(text) <= 16_384, "Canvas would put a notice in its place"
    points = decimal(fields["points_possible"])
    item = Item(kind, text, feedback, points, None, identifier=element.get("ident"))
    if kind == "essay":
        return item
    assert scored.findtext("{*}setvar[@varname='SCORE']") == "100"
    [condition] = scored.find("{*}conditionvar")
    if kind == "numerical":
        assert element.find(".//{*}response_str/{*}render_fib").get("fibtype") == "Decimal"
        exact, low, high = (decimal(each.text) for each in (condition[0], *condition[1]))
        assert exact - low == high - exact
        item.grade = lambda entry: _holds(condition, _as_canvas_reads(entry))
    else:
        assert kind in ("multiple_choice", "multiple_answers")
        labels = [each.get("ident") for each in element.iterfind(".//{*}response_label")]
        item.grade = lambda ticked: _holds(condition, {labels[index] for index in ticked})
    return item


def _as_canvas_reads(entry):
    whole, _, decimals = f"{Decimal(entry):f}".partition(".")
    return Decimal(f"{whole}.{decimals[:4]}")


def _holds(condition, response):
    inner = [_holds(each, response) for each in condition]
    match condition.tag.removeprefix(f"{{{QTI}}}"):
        case "or":
            return any(inner)
        case "and":
            return all(inner)
        case "not":
            return not inner[0]
        case "varequal" if isinstance(response, set):
            return condition.text in response
        case "varequal":
            return response == decimal(condition.text)
        case "vargte":
            return response >= decimal(condition.text)
        case "varlte":
            return response <= decimal(condition.text)
    raise AssertionError(condition.tag)
