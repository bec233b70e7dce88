"""Which columns hold labels and scores, and which class is positive. In doubt, it asks."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import combinations
from typing import Literal

import numpy as np

from derivations.engine import did_you_mean
from derivations.scores import are_probabilities, sum_to_one

from ..errors import Complaint
from ..inputs.tables import MISSING
from ..phrases import listed
from .columns import NO_CLASS, Classes, Column, class_key, printable, sort_order

# Each positive label, with the negative ones that go with it.
_OPPOSITES = {
    "1": ("0", "-1"),
    "true": ("false",),
    "t": ("f",),
    "yes": ("no",),
    "y": ("n",),
    "positive": ("negative",),
    "pos": ("neg",),
    "+": ("-",),
    # Excel saves true and false in its own language.
    "wahr": ("falsch",),
    "vrai": ("faux",),
    "verdadero": ("falso",),
}
_SCORE_NAME = re.compile(r"score|prob|logit|rating|rank|vote|confidence|margin", re.I)
_PREDICTION_NAME = re.compile(r"pred|assigned|guess|hat$", re.I)
_CLASS_NAME = re.compile(r"class(?!ifier)|label|category", re.I)
_FEW_CLASSES = 10
_LABEL_NAME = re.compile(
    r"(y|label|class|target|outcome|actual|true|truth|groundtruth|gold|observed|obs){1,2}(s|es)?"
    r"|y(test|val)"
)
_PROBABILITY_OF = re.compile(
    r"\W*(?:prob[a-z]*|pred[a-z]*|pr|p)[\W_]*(?:class[\W_]*)?(.+?)\)?", re.I
)


def named(columns: Sequence[Column], name: str, flag: str) -> Column:
    """The column with this heading, in any case, or else with this number."""
    wanted = printable(name)
    for matches in (
        [c for c in columns if wanted in (c.name, c.heading)],
        [c for c in columns if wanted.casefold() == (c.heading or c.name).casefold()],
        [c for c in columns if wanted in (str(c.position), f"column {c.position}")],
    ):
        if len(matches) == 1:
            return matches[0]
        if matches:
            numbers = " or ".join(str(column.position) for column in matches)
            raise Complaint(f'Several columns are called "{name}". Pass {flag} {numbers}.')
    hint = did_you_mean(name, (column.name for column in columns))
    raise Complaint(
        f'{flag}: there is no column "{name}".{hint} The columns are {_names(columns)}.'
    )


def label_column(columns: Sequence[Column]) -> Column:
    """The only column with a label's name, or else the only one that could hold classes."""
    letters = {c: re.sub(r"[\W_]", "", (c.heading or "").casefold()) for c in columns}
    found = [c for c in columns if _LABEL_NAME.fullmatch(letters[c])]
    found = found or [c for c in columns if _could_be_labels(c)]
    if len(found) == 1:
        return found[0]
    where = f"could be in {_names(found)}" if found else f"were not found among {_names(columns)}"
    raise Complaint(f"The true classes {where}. Pass --label COL with a column's name or number.")


def model_columns(columns: Sequence[Column], labels: Classes, positive: str) -> list[Column]:
    """The only column of numbers, or all of them if they look like rival models' probabilities."""
    decisions = [c for c in columns if holds_predictions(c, labels)]
    found = [c for c in columns if c.is_numeric and not c.is_index and c not in decisions]
    if not found and not decisions:
        raise Complaint(
            f"No scores were found: there are only blanks, text or IDs in {_names(columns)}. "
            "Add a column of scores, or pass --score COL."
        )
    if all(c.is_whole or _could_be_a_feature(c, decisions) for c in found):
        found += decisions
    if len(found) == 1:
        _refuse_another_class(found[0], labels, positive)
        _refuse_confidence(found[0], decisions, len(labels.joined(decisions).keys))
        _refuse_unclear_numbers(found[0], labels)
        return found
    if _are_rivals(found):
        return found
    # Of a pair such as "neg" and "pos", the last is usually wanted.
    likeliest = max(found, key=lambda c: (_is_probability(c), _is_named_an_output(c), c.position))
    raise Complaint(
        f"The scores could be in {_names(found)}. "
        f'Pass --score COL for each model, as in --score "{likeliest.name}".'
    )


def are_class_scores(columns: Sequence[Column], labels: Classes) -> bool:
    """Whether they are a score for each class, and not as many models' predicted classes."""
    predicted = any(holds_predictions(c, labels) and not _is_named_a_score(c) for c in columns)
    return len(columns) == len(labels.names) and (not predicted or _are_a_distribution(columns))


def class_columns(columns: Sequence[Column], labels: Classes) -> dict[str, Column]:
    """A column for each class, if their headings are alike but for the class: p_cat, p_dog.

    The result is by class name. Where the columns sum to 1 they settle what the classes are, so
    it may hold a class that has no case, and lack a mistyped label.
    """
    numeric = [c for c in columns if c.is_numeric and c.heading]
    commonest = labels.keys[labels.sizes.argmax()]
    affixes = {affix for column in numeric for affix in _affixes(column, commonest)}
    families = [family for affix in affixes if (family := _family(numeric, labels, *affix))]
    if len(families) > 1:
        options = " or ".join(sorted(_names(list(family.values())) for family in families))
        raise Complaint(f"The classes' scores could be in {options}. Pass one set with --score.")
    family = families[0] if families else {}
    return dict(sorted(family.items(), key=lambda item: sort_order(class_key(item[0]))))


def usual_pair(keys: Sequence[str]) -> tuple[str, str] | None:
    """A positive and a negative among the keys: 1 and 0, yes and no, spam and not spam."""
    for positive in keys:
        for negative in keys:
            negated = re.fullmatch(rf"(non|not|no)[-_ ]?{re.escape(positive)}", negative)
            if negative in _OPPOSITES.get(positive, ()) or (negated and len(positive) > 2):
                return positive, negative
    return None


def positive_class(classes: Classes, wanted: str | None) -> tuple[str, int]:
    """The positive class's name, and its position: NO_CLASS if every case is negative."""
    keys = classes.keys
    if wanted is not None:
        key = class_key(wanted)
        if key in keys:
            return classes.names[keys.index(key)], keys.index(key)
        # A file of one class may have no positive case, but a near miss is a misspelling.
        if len(keys) == 1 and key and (usual_pair([key, *keys]) or not did_you_mean(key, keys)):
            return printable(wanted), NO_CLASS
        raise Complaint(
            f'No label is "{wanted}". Pass --positive with one of {listed(classes.names)}.'
        )
    pair = usual_pair(keys)
    if pair and len(keys) == 2:
        return positive_class(classes, pair[0])
    if len(keys) == 1:
        for positive, negatives in _OPPOSITES.items():
            if keys[0] in (positive, *negatives):
                return positive_class(classes, positive)
    opening = "The labels are" if len(keys) > 1 else "Every label is"
    raise Complaint(
        f"{opening} {listed(classes.names)}, and it is not clear which class is positive. "
        "Pass --positive VALUE with the class that high scores stand for."
    )


def holds_predictions(column: Column, labels: Classes) -> bool:
    return _meaning(column, labels) == "classes"


def _is_named_a_score(column: Column) -> bool:
    return bool(_SCORE_NAME.search(column.heading or ""))


def _is_named_an_output(column: Column) -> bool:
    return _is_named_a_score(column) or bool(_PREDICTION_NAME.search(column.heading or ""))


def _refuse_unclear_numbers(column: Column, labels: Classes) -> None:
    if _meaning(column, labels) == "either" and (own := column.classes):
        raise Complaint(
            f'"{column.name}" holds {listed(own.names)}, which could be scores or predicted '
            f'classes. For scores, pass --score "{column.name}". For classes, head the column '
            '"predicted_class".'
        )


def _is_unrelated(column: Column, decisions: Column) -> bool:
    """Whether neither its heading nor thresholds on its values tie it to the predicted classes."""
    own = decisions.classes
    if own is None or _is_named_an_output(column) or not _is_named_an_output(decisions):
        return False
    known = ~np.isnan(column.values) & (own.of_rows != NO_CLASS)
    predicted = own.of_rows[known][np.argsort(column.values[known])]
    return bool(np.count_nonzero(np.diff(predicted)) >= len(own.keys))


def _meaning(column: Column, labels: Classes) -> Literal["classes", "either", "other"]:
    """Cells that are all labels settle it. Beside a number that is no label, the heading must."""
    own, heading = column.classes, column.heading or ""
    is_predicted = bool(_PREDICTION_NAME.search(heading))
    if own is None or not column.is_whole or (column.is_index and not is_predicted):
        return "other"
    keys, true = set(own.keys), set(labels.keys)
    if keys <= true or (len(keys | true) == 2 and usual_pair([*keys, *true])):
        return "classes"
    share = own.sizes[np.isin(own.keys, labels.keys)].sum() / own.sizes.sum()
    is_named_a_class = bool(_CLASS_NAME.search(heading))
    # Every prediction may be wrong, but "yes" beside labels 0 and 1 is another way to write them.
    is_written_alike = column.is_numeric == any(key.isdigit() for key in true)
    if share == 0 and not (is_predicted and is_named_a_class and is_written_alike):
        return "other"
    if not column.is_numeric:
        return "classes"
    if _is_named_a_score(column) or _are_coded_alike(keys - MISSING, true):
        return "other"
    if is_named_a_class or (share >= 0.5 and (is_predicted or len(true) > 2)):
        return "classes"
    return "either" if share >= 0.5 or len(keys) <= _FEW_CLASSES else "other"


def _are_coded_alike(*columns: set[str]) -> bool:
    """0 and 1 in one, -1 and 1 in the other: two ways to write the same two classes."""
    return all(keys <= {"0", "1"} or keys <= {"-1", "1"} for keys in columns)


def _refuse_another_class(column: Column, labels: Classes, positive: str) -> None:
    """Beside labels 0 and 1, "p_0" would turn every result upside down."""
    heading = _PROBABILITY_OF.fullmatch(column.heading or "")
    if heading and (key := class_key(heading[1])) in labels.keys and key != class_key(positive):
        raise Complaint(
            f'"{column.name}" looks like the probability of "{heading[1]}", but "{positive}" is '
            f'positive. Pass --positive "{heading[1]}". To use it as it is, pass '
            f'--score "{column.name}".'
        )


def _refuse_confidence(column: Column, decisions: Sequence[Column], classes: int) -> None:
    """Weka and others save the probability of whichever class was predicted: never below 1/K."""
    varied = [c for c in decisions if c.classes and len(c.classes.keys) > 1]
    if varied and _is_probability(column) and column.numbers.min() >= round(1 / classes, 2) - 0.005:
        raise Complaint(
            f'"{column.name}" is high whichever class "{varied[0].name}" holds, so it looks like '
            "confidence in that class. Save the positive class's probability instead (in Weka, set "
            f'outputDistribution), or pass --score "{varied[0].name}". To use it as it is, pass '
            f'--score "{column.name}".'
        )


def _are_rivals(columns: list[Column]) -> bool:
    """Not the parts of one distribution, nor a "prob" among features that lie from 0 to 1."""
    return (
        all(map(_is_probability, columns))
        and len(set(map(_is_named_an_output, columns))) == 1
        and not any(map(_are_a_distribution, [*combinations(columns[:10], 2), columns]))
    )


def _could_be_a_feature(column: Column, decisions: Sequence[Column]) -> bool:
    """An age beside predicted classes, say, and not the score that they were made from."""
    others = decisions and all(_is_unrelated(column, each) for each in decisions)
    return bool(others) and not _is_probability(column)


def _is_probability(column: Column) -> bool:
    return not column.is_whole and are_probabilities(column.numbers)


def _could_be_labels(column: Column) -> bool:
    classes = column.classes
    if classes is None or column.is_index or _is_named_an_output(column):
        return False
    repeats = len(classes.names) <= max(2, int(classes.sizes.sum()) - 1)
    return repeats and column.is_whole


def _affixes(column: Column, key: str) -> list[tuple[str, str]]:
    heading = (column.heading or "").casefold()
    return [
        (heading[: m.start()], heading[m.end() :]) for m in re.finditer(re.escape(key), heading)
    ]


def _family(columns: list[Column], labels: Classes, before: str, after: str) -> dict[str, Column]:
    """The classes' columns whose headings begin and end so; empty if they are not a full set."""
    pattern = re.compile(f"{re.escape(before)}(.+){re.escape(after)}", re.I)
    parts = {m[1]: c for c in columns if (m := pattern.fullmatch(c.heading or ""))}
    by_key = {class_key(part): column for part, column in parts.items()}
    seen = {name: by_key[key] for name in labels.names if (key := class_key(name)) in by_key}
    unseen = {part: c for part, c in parts.items() if c not in seen.values() and not c.is_index}
    is_full = len(seen) == len(labels.names)
    if not is_full and len(seen) < 2:
        return {}
    for family in (seen | unseen, seen):
        if _are_a_distribution(list(family.values())):
            return family
    return seen if is_full and len(seen) > 2 else {}


def _are_a_distribution(columns: Sequence[Column]) -> bool:
    """Whether nearly all of the first rows sum to 1."""
    rows = np.column_stack([column.values[:1000] for column in columns])
    rows = rows[~np.isnan(rows).any(axis=1)]
    return len(columns) > 1 and len(rows) > 0 and bool(sum_to_one(rows).mean() >= 0.75)


def _names(columns: Sequence[Column]) -> str:
    return listed(column.name for column in columns)
