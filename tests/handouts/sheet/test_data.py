import io
import pickle
from fractions import Fraction

import pytest
from PIL import ExifTags, Image
from sklearn.metrics import confusion_matrix, roc_auc_score

import figures
from handouts import pictures
from handouts.document import Picture, Table
from tests.handouts.sheet.sheets import (
    all_of,
    block,
    faults_of,
    lines_of,
    sheet_of,
    solution,
    statuses,
    variant_of,
    words,
)

DATA = block("data", "labels: (1, 0, 1, 0)", "scores: (0.9, 0.5, 0.5, 0.25)")


def cells(document):
    table = all_of(Table, document)[0]
    return [[words(cell) for cell in row] for row in (table.header, *table.rows)]


@pytest.mark.parametrize("paper", range(1, 9))
def test_the_key_is_right_for_the_scores_on_the_paper(paper):
    data = block("data", "positives: 4", "negatives: 6", "threshold: 0.45")
    key = "### Solution\n\n{value}`(AUC, TN, FP, FN, TP)`"
    variant = variant_of(f"## A\n{data}{block('table scores')}{key}", paper)
    _, labels, scores = ([float(cell) for cell in row[1:]] for row in cells(variant.student))
    key = words(variant.solutions.problems[0].blocks[-1])
    auc, *counts = map(Fraction, key.strip("()").split(", "))
    assert (sum(labels), len(set(scores))) == (4, 10)
    assert 0.5 < float(auc) == pytest.approx(roc_auc_score(labels, scores))
    assert counts == list(confusion_matrix(labels, [s >= 0.45 for s in scores]).ravel())


def test_tied_scores_move_together_in_the_roc_table():
    assert cells(variant_of(f"## A\n{DATA}{block('table roc')}").student)[1:] == [
        ["oo", "0", "0", "0", "0"],
        ["0.90", "1", "0", "1/2", "0"],
        ["0.50", "2", "1", "1", "1/2"],
        ["0.25", "2", "2", "1", "1"],
    ]


@pytest.mark.parametrize(
    ("orientation", "first", "rows"),
    [
        ("positive-first", "positive", [["TP", "FN"], ["FP", "TN"]]),
        ("negative-first", "negative", [["TN", "FP"], ["FN", "TP"]]),
    ],
)
def test_the_confusion_matrix_follows_the_setting(orientation, first, rows):
    text = f"---\nconfusion_matrix: {orientation}\n---\n## A\n{block('table confusion')}"
    header, *body = cells(variant_of(text).student)
    assert (header[1], body[0][0]) == (f"Predicted {first}", f"Actually {first}")
    assert [row[1:] for row in body] == rows


def test_a_blank_table_is_full_in_the_key():
    variant = variant_of(f"## A\n{DATA}{block('table confusion blank')}")
    assert [row[1:] for row in cells(variant.student)[1:]] == [["", ""], ["", ""]]
    assert [row[1:] for row in cells(variant.solutions)[1:]] == [["2", "0"], ["1", "1"]]


@pytest.mark.parametrize(
    "text",
    [
        DATA + block("draw", "threshold in {0.8}"),
        block("given", "threshold := 0.8") + "### Part\n" + DATA,
        DATA + "### Part\n" + block("given", "threshold := 0.8"),
    ],
)
def test_the_counts_follow_the_authors_own_threshold(text):
    variant = variant_of(f"## A\n{text}{{value}}`(threshold, TP, FP)`")
    assert words(variant.student.problems) == "A(0.8, 1, 0)"


@pytest.mark.parametrize("line", ["TP in 5..9", "threshold in {0.8}"])
def test_the_text_and_the_data_may_not_disagree(line):
    data = DATA.replace("labels", "threshold: 0.3\nlabels")
    assert "has a value already" in faults_of(f"## A\n{data}{block('draw', line)}")[0][1]


def test_the_log_loss_of_a_few_cases_is_exact():
    worked = solution("log_loss", "= -(log(0.9) + 2*log(0.5) + log(0.75))/4", "~= @rounded")
    variant = variant_of(f"## A\n{DATA}{worked}")
    assert (statuses(variant), lines_of(variant.solutions)[-1]) == ({"proved"}, "~= 0.445")


def test_a_blank_figure_is_full_in_the_key():
    variant = variant_of(f"## A\n{DATA}{block('figure roc blank')}")
    assert "0.875" not in all_of(Picture, variant.student)[0].alt
    assert "0.875" in all_of(Picture, variant.solutions)[0].alt


def test_a_data_file_gives_names_their_values(tmp_path):
    (tmp_path / "my scores.csv").write_text("y,a,b\n1,0.4,1\n0,0.3,1\n1,0.2,0\n0,0.1,0\n")
    data = block("data", "file: my scores.csv", "label: y", "score: a")
    text = f"## A\n{data}\nSo {{value}}`AUC`, {{value}}`FN`, {{rounded}}`precision`." + solution(
        "precision", "= TP/(TP + FP)", "= @numbers", "~= @rounded"
    )
    variant = variant_of(text, folder=tmp_path)
    assert "So 3/4, 2, undefined." in words(variant.student)
    assert lines_of(variant.solutions)[1:] == ["= TP/(TP + FP)", "= 0/(0 + 0)", "= undefined"]
    assert statuses(variant) == {"proved"}
    assert tmp_path / "my scores.csv" in sheet_of(text, tmp_path).inputs


@pytest.mark.parametrize(
    ("step", "status"), [("TP/(TP + FN)", "refuted"), ("TP/(TP + FP)", "proved"), ("1/2", "proved")]
)
def test_a_formula_may_not_be_right_by_a_coincidence_of_the_data(step, status):
    data = block("data", "labels: 1, 0, 1, 0", "scores: 0.9, 0.8, 0.2, 0.1")
    variant = variant_of(f"## A\n{data}" + solution("precision", f"= {step}", "~= @rounded"))
    assert variant.checks[0].status == status


def test_a_wrong_formula_is_refuted_even_where_the_data_gives_no_value():
    data = block("data", "labels: 1, 0", "scores: 0.2, 0.1")
    text = f"## A\n{data}" + solution("precision", "= FP/(TP + FP)", "= @numbers")
    assert statuses(variant_of(text)) == {"refuted"}


def test_a_figure_takes_drawn_parameters_and_is_drawn_once(tmp_path, monkeypatch):
    figure = block("figure softmax_bars", "logits: z", "names: [cat, 'a, b']", "width: 50%")
    text = f"## A\n{block('draw', 'a in {3}', 'z := (a, 1/2)')}{figure}"
    parameters = {"logits": [3, 0.5], "names": ["cat", "a, b"], "answers": False}
    [picture] = all_of(Picture, variant_of(text).student)
    assert (picture.alt, picture.width) == (figures.alt_text("softmax_bars", parameters), 0.5)

    calls = []
    monkeypatch.setattr(pictures, "cache_folder", tmp_path)

    def render(figure, suffix):
        calls.append((figure.name, figure.parameters, [suffix]))
        return b"drawn"

    monkeypatch.setattr(pictures._Listed, "render", render)

    def fetched():
        return pickle.loads(pickle.dumps(picture)).files["svg"]

    assert fetched() == fetched() == b"drawn"
    assert calls == [("softmax_bars", parameters, ["svg"])]
    [kept] = tmp_path.iterdir()
    kept.write_bytes(kept.read_bytes()[:-1])
    assert fetched() == b"drawn"


@pytest.mark.parametrize("suffix", ["png", "jpg"])
def test_a_photo_is_set_upright_and_loses_its_metadata(tmp_path, suffix):
    tags = Image.Exif()
    tags[ExifTags.Base.Orientation], tags[ExifTags.Base.ImageDescription] = 6, "SECRET"
    path = tmp_path / f"photo.{suffix}"
    Image.new("RGB", (8, 4)).save(path, exif=tags, comment="SECRET", dpi=(300, 300))
    content = pictures.image(path, "A photo").files[suffix]
    cleaned = Image.open(io.BytesIO(content))
    assert (cleaned.size, round(cleaned.info["dpi"][0])) == ((4, 8), 300)
    assert b"SECRET" in path.read_bytes()
    assert b"SECRET" not in content


def test_an_image_does_not_carry_its_file_name(tmp_path):
    Image.new("RGB", (4, 4)).save(tmp_path / "answer is B.png")
    text = '## A\n\n![A *net*](<answer is B.png> "Two $x$"){width=40%}\n'
    [picture] = all_of(Picture, variant_of(text, folder=tmp_path).student)
    assert (picture.alt, picture.width, words(picture.caption)) == ("A net", 0.4, "Two ")
    assert Image.open(io.BytesIO(picture.files["png"])).size == (4, 4)
    assert "answer" not in picture.name
    (tmp_path / "answer is B.png").write_text("not an image")
    assert "PNG or JPEG" in faults_of(text, folder=tmp_path)[0][1]
