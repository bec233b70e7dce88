import re
import subprocess
import sys
from io import BytesIO
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image
from scipy import special
from sklearn import metrics as reference

import figures
from figures.catalogue import ENTRIES, entry, seam
from figures.curves import visible
from figures.thresholds import sweep

LABELS, SCORES = [1, 1, 0, 1, 0, 0, 0], [0.9, 0.7, 0.6, 0.45, 0.3, 0.2, 0.1]
DATA = {"labels": LABELS, "scores": SCORES}


def drawn(name, **parameters):
    """The figure at its printed size."""
    ax = entry(name).axes_on(Figure(), entry(name).choose(parameters))
    assert getattr(figures, name)(**parameters, ax=ax) is ax
    return ax


def words(ax):
    return " ".join(text.get_text() for text in ax.findobj(Text) if text.get_visible())


def assert_fits(ax):
    page, box = ax.figure.bbox_inches.padded(0.01), ax.figure.get_tightbbox()
    assert page.contains(box.x0, box.y0) and page.contains(box.x1, box.y1)
    assert page.width < 6.3


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ENTRIES)
def test_every_figure_fits_its_page_and_can_hide_its_answers(name):
    settings = dict(dict.items(matplotlib.rcParams))
    full, hidden = drawn(name), drawn(name, answers=False)
    assert_fits(full)
    assert figures.alt_text(name) != figures.alt_text(name, {"answers": False})
    assert (words(full), len(full.findobj())) != (words(hidden), len(hidden.findobj())) or (
        name == "score_distributions"  # only its shading differs
    )
    assert dict(dict.items(matplotlib.rcParams)) == settings


@pytest.mark.parametrize(
    ("name", "parameters", "answer"),
    [
        ("roc", DATA, "0.917"),
        ("roc_staircase", DATA, "0.917"),
        ("precision_recall", DATA, "0.917"),
        ("roc_dominance", {}, "10/11"),
        ("roc_crossing", {}, "2/3"),
        ("confusion_matrix", {"tp": 417}, "417"),
        ("class_matrix", {"matrix": [[417, 1], [2, 3]]}, "417"),
        ("softmax_bars", {"logits": (1, -2, 0)}, "0.705"),
        ("bernoulli_entropy", {}, "1 bit"),
        ("roc_reference", {}, "perfect"),
    ],
)
def test_a_hidden_answer_is_in_neither_the_figure_nor_its_alt_text(name, parameters, answer):
    for answers in (True, False):
        chosen = parameters | {"answers": answers}
        assert (answer in words(drawn(name, **chosen))) == answers
        assert (answer in figures.alt_text(name, chosen)) == answers


def test_a_staircase_along_the_bottom_and_right_keeps_its_labels_clear():
    ax = drawn("roc_staircase", labels=[0, 0, 1, 1], scores=[0.95, 0.85, 0.75, 0.65])
    assert_fits(ax)
    assert min(text.get_window_extent().y0 for text in ax.texts) >= ax.bbox.y0


def test_the_lines_are_the_right_numbers():
    p, bits = drawn("bernoulli_entropy").lines[0].get_data()
    np.testing.assert_allclose(
        bits, (special.entr(p) + special.entr(1 - p)) / np.log(2), atol=1e-12
    )
    assert bits[0] == bits[-1] == 0
    z, size = drawn("loss_gradients").lines[1].get_data()
    np.testing.assert_allclose(size, special.expit(z) * special.expit(-z) ** 2)
    fpr, tpr, _ = reference.roc_curve(LABELS, SCORES, drop_intermediate=False)
    np.testing.assert_allclose(drawn("roc", **DATA).lines[1].get_data(), [fpr, tpr])
    assert f"{(3 - 5**0.5) / 2:.2f}" in words(drawn("roc_crossing"))


@pytest.mark.parametrize("scores", [[0, 0.3, 0.5, 1], [-40, 0.5, 7, 1e4], [2, 2, 2, 2]])
@pytest.mark.parametrize("threshold", [0.5, 0.3, 0, 2, -100])
def test_histograms_hold_every_case_on_its_side_of_the_threshold(scores, threshold):
    ax = drawn("score_distributions", labels=[1] * 4, scores=scores, threshold=threshold)
    heights, edges, _ = ax.patches[0].get_data()
    assert heights.sum() == 4
    assert heights[edges[:-1] >= threshold].sum() == sum(score >= threshold for score in scores)


@pytest.mark.parametrize(
    ("orientation", "corner"), [("positive-first", "1"), ("negative-first", "4")]
)
def test_the_matrix_turns(orientation, corner):
    ax = drawn("confusion_matrix", tp=1, fp=2, fn=3, tn=4, orientation=orientation)
    cells = {text.xy: text.get_text() for text in ax.texts if text.get_text().isdecimal()}
    assert cells[0, 0] == corner
    assert cells[1, 0] == ("3" if corner == "1" else "2")
    assert ax.get_yticklabels()[0].get_text() == orientation.removesuffix("-first")


@pytest.mark.filterwarnings("error")
def test_names_stay_text_and_fit():
    names = [r"$\broken{$", "_hidden <a_b>", "Nguyễn Иван", "a very long name " * 5]
    curves = drawn("roc", labels=LABELS, scores=dict.fromkeys(names, SCORES), threshold=0.5)
    matrix = drawn("class_matrix", matrix=np.eye(4), classes=names)
    for ax in (curves, matrix, drawn("softmax_bars", logits=(1, 2, 3, 4), names=names)):
        assert_fits(ax)
        shown = [text for text in ax.findobj(Text) if text.get_text().startswith(tuple(names[:2]))]
        assert len(shown) >= 2
        assert not any(text.get_parse_math() or "cmr10" in text.get_fontfamily() for text in shown)


def test_long_names_that_look_alike_stay_apart():
    names = [f"gradient boosting {depth} with early stopping" for depth in (3, 5)]
    legend = drawn("roc", labels=LABELS, scores=dict.fromkeys(names, SCORES)).get_legend()
    assert [text.get_text()[:2] for text in legend.get_texts()[:2]] == ["1:", "2:"]


def test_files_are_reproducible_whatever_the_settings_and_have_no_type_3_font():
    first = figures.render("binary_loss")
    with matplotlib.rc_context({"lines.solid_capstyle": "round", "savefig.bbox": "tight"}):
        assert figures.render("binary_loss") == first
    assert b"/Type3" not in first["pdf"] and b"/FontFile2" in first["pdf"]
    assert not re.search(rb"CreationDate|<dc:date>", b"".join(first.values()))


def test_thinning_keeps_ends_and_spikes():
    x, y = np.linspace(0, 1, 100_000), np.full(100_000, 0.5)
    y[[12_345, 54_321]] = 0, 1
    kept = visible(x, y).tolist()
    assert {0, 12_345, 54_321, 99_999} <= set(kept) and len(kept) < 1300


def test_a_sweep_runs_from_no_flags_to_all():
    points = sweep("roc", DATA)
    assert points[:2] == [(np.inf, 0, 0, 3, 4), (0.9, 1, 0, 2, 4)]
    many = sweep("roc", {"labels": [0, 1] * 500, "scores": range(1000)})
    assert (len(many), many[-1]) == (200, (0, 500, 500, 0, 0))
    assert sweep("sigmoid") == []
    assert sweep("roc", {"labels": LABELS, "scores": {"a": SCORES, "b": SCORES}}) == []


def test_two_panels_can_be_given():
    left, right = Figure().subplots(1, 2)
    figures.threshold_roc(LABELS, SCORES, ax=(left, right))
    assert (left.get_xlabel(), right.get_xlabel()) == ("score", "false positive rate")


@pytest.mark.parametrize(
    ("name", "parameters", "message"),
    [
        ("sigmiod", {}, "Did you mean `sigmoid`"),
        ("roc", {"treshold": 1}, "Did you mean `threshold`"),
        ("roc", {"labels": LABELS}, "both `labels` and `scores`"),
        ("roc", {"labels": [1, 1], "scores": [1, 2]}, "both positive and negative"),
        ("roc_staircase", {"labels": [0, 1] * 30, "scores": range(60)}, "at most 40"),
        ("bernoulli_entropy", {"unit": "bytes"}, "bits or nats"),
        ("cross_entropy_split", {"p": 1.2}, "from 0 to 1"),
        ("class_matrix", {"classes": ["猫", "b", "c"]}, 'No font of the figures has "猫"'),
        ("confusion_matrix", {"tp": 1.5}, "whole number"),
        ("softmax_bars", {"logits": 3}, "list of 2 to 10"),
        ("class_matrix", {"matrix": [[1, 2], [3]]}, "list of 2 entries"),
    ],
)
def test_bad_parameters_are_refused_before_drawing(name, parameters, message):
    with pytest.raises(ValueError, match=message):
        figures.alt_text(name, parameters)


def test_describing_a_figure_loads_no_matplotlib():
    code = "import figures, sys; figures.alt_text('roc'); sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_no_figure_takes_the_name_of_another():
    sources = [path.read_text("utf-8") for path in Path(figures.__file__).parent.glob("*.py")]
    assert sum(source.count("\n@figure(") for source in sources) == len(ENTRIES)


@pytest.mark.parametrize("kind", [np.float64, np.float32])
@pytest.mark.parametrize("scale", [1, -1e-9, 1e12])
def test_each_stop_of_a_sweep_flags_the_cases_that_it_counts(kind, scale):
    chance = np.random.default_rng(0)
    close = 0.5 + 1e-6 * chance.random(20)
    scores = (scale * np.concatenate([chance.random(300), close])).astype(kind)
    labels = chance.random(len(scores)) < 0.4
    printed = np.array([float(str(score)) for score in scores])
    threshold = float(printed[-1])
    stops = sweep("roc", {"labels": labels, "scores": scores, "threshold": threshold})
    assert threshold in [at for at, *_ in stops]
    for at, tp, fp, _, _ in stops:
        assert (tp, fp) == (sum(labels & (printed >= at)), sum(~labels & (printed >= at)))


def test_a_staircase_rounds_no_threshold_past_its_score():
    ax = figures.roc_staircase([1, 0, 1], [0.87659, 0.55555, 0.55551], ax=Figure().add_subplot())
    assert [text.get_text() for text in ax.texts][:3] == ["0.8765", "0.55555", "0.5555"]


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("normal_information", {"mean": 1000, "sd": 0.01}),
        ("softmax_bars", {"logits": [-200, 1, 1000]}),
        ("threshold_roc", {"threshold": 0.125}),
    ],
)
def test_two_panels_can_be_cut_apart_without_cutting_any_ink(name, parameters):
    png = Image.open(BytesIO(figures.render(name, parameters, ["png"])["png"])).convert("L")
    assert np.array(png)[:, round(seam(name, parameters) * png.width)].min() == 255
