"""`from=`: problems that a sheet takes from the lecture, or from the author's other sheets."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from urllib.parse import unquote

from ..built_in import home_of
from ..errors import Complaint, Faults, unknown
from .markup import not_listed
from .variant import Section, Sheet

Offer = tuple[Section, Sheet]  # a problem, and the sheet that it stands in


def offered_by(sheet: Sheet) -> Iterator[Offer]:
    sections = (each for section in sheet.problems for each in section.bank or [section])
    return ((section, sheet) for section in sections if not section.unnumbered)


def with_borrowed_problems(
    sheet: Sheet,
    read_bank: Callable[[str], Sheet],
    lecture: Callable[[], Mapping[str, Offer]],
    faults: Faults,
) -> Sheet:
    """With the notation, the macros and the files of their own sheets too."""
    problems: list[Section] = []
    homes: list[Sheet] = []
    for heading in sheet.problems:
        with faults.catching(heading.question.location):
            if not heading.borrowed:
                if heading.choose:
                    raise Complaint("Say what to choose from, as in `{from=bank.md choose=2}`.")
                problems.append(heading)
                continue
            if home_of(sheet.path.resolve()):
                raise Complaint("The built-in sheets cannot use `from=`.")
            offers = _named(heading.borrowed, read_bank, lecture)
            homes += [home for _, home in offers]
            problems += _taken(heading, offers)
    settings, inputs = sheet.settings, sheet.inputs
    for home in homes:
        theirs = home.settings.preamble.splitlines()
        lacking = [line for line in theirs if line not in settings.preamble.splitlines()]
        settings = replace(
            settings,
            notation={**home.settings.notation, **settings.notation},
            preamble="\n".join([*lacking, settings.preamble]),
        )
        inputs += home.inputs
    return replace(sheet, problems=(*problems,), settings=settings, inputs=inputs)


def _named(
    text: str, read_bank: Callable[[str], Sheet], lecture: Callable[[], Mapping[str, Offer]]
) -> list[Offer]:
    """For `id`, `id,id`, `bank.md#id,id` or `bank.md`."""
    file, _, ids = text.partition("#") if "#" in text or "." in text else ("", "", text)
    names = list(dict.fromkeys(filter(None, ids.split(","))))
    if not file:
        if missing := [name for name in names or [text] if name not in lecture()]:
            raise Complaint(not_listed("lecture problem", missing[0], lecture()))
        return [lecture()[name] for name in names]
    offers = list(offered_by(read_bank(unquote(file))))
    if not offers:
        raise Complaint(f"`{file}` has no problems. Start one: `## Title`.")
    known = [section.id for section, _ in offers]
    for name in names or known:
        if name not in known:
            raise Complaint(unknown(f"problem of {file}", name, [*filter(None, known)]))
        if known.count(name) > 1:
            raise Complaint(
                f"Two problems of `{file}` have the id `{name}`. Give one `{{id=NAME}}`."
            )
    return [offers[known.index(name)] for name in names or known]


def _taken(heading: Section, offers: list[Offer]) -> list[Section]:
    own = heading.question
    if own.pieces or own.given or own.draws or own.data or heading.asides or heading.parts:
        whose = "lecture" if home_of(offers[0][1].path) else "bank's"
        raise Complaint(f"A {whose} problem comes whole. Move what is under it to its own `##`.")
    # Problems that shared the heading's id would share their draws.
    each = replace(heading, choose=0, id="" if offers[1:] else heading.id)
    taken = [_borrowed(each, *offer) for offer in offers]
    if not heading.choose:
        return taken
    if len({section.points for section in taken}) > 1:
        raise Complaint(
            "These problems differ in their points, so papers would too. Add `points=`."
        )
    return [Section(own, choose=heading.choose, bank=taken)]


def _borrowed(heading: Section, original: Section, home: Sheet) -> Section:
    """The problem, with whatever the borrower's heading sets."""
    unset = vars(Section(heading.question))
    changes = {key: value for key, value in vars(heading).items() if value != unset[key]}
    del changes["reading"]
    if changes.get("points", original.points) != original.points:
        changes["parts"] = [replace(part, points=None) for part in original.parts]
    decimals = home.settings.decimals if original.decimals is None else original.decimals
    changes = {"new_page": False, "decimals": decimals} | changes
    return replace(original, home=original.home or home.introduction, **changes)
