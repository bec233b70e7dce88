import struct
import zlib
from decimal import Decimal
from fractions import Fraction

import pytest

from derivations.engine.syntax.decimals import decimal_text
from handouts.document import Option
from handouts.formats import engines
from handouts.pipeline import exam_files
from tests.handouts.formats.paper.pages import each_engine, texts
from tests.handouts.sheet.sheets import (
    all_of,
    block,
    faults_of,
    lines_of,
    solution,
    statuses,
    variant_of,
    words,
)


@pytest.mark.parametrize(
    ("value", "decimals", "text"),
    [
        ("4/7000", 3, "0.00057"),
        ("-8e-8", 3, "-8.0e-8"),
        ("0.0014", 3, "0.0014"),
        ("0.0124", 3, "0.012"),
        ("0.00997", 3, "0.010"),
        ("0.00997", 2, "0.01"),
        ("0.000997", 3, "0.0010"),
        ("0.00125", 3, "0.0013"),
        ("0.047", 2, "0.05"),
        ("0.04", 1, "0.040"),
        ("-0.3", 0, "0"),
        ("8e-8", 10, "0.0000000800"),
        ("0", 3, "0.000"),
        ("123456789012345.6", 1, "123456789012345.6"),
        ("9.9996e40", 3, "1.000e41"),
    ],
)
def test_small_and_huge_values_keep_their_leading_digits(value, decimals, text):
    assert decimal_text(Fraction(value), decimals) == text


@pytest.mark.parametrize(
    ("start", "step", "line", "value", "tolerance"),
    [
        ("4/7000", "@rounded", "~= 0.00057", "0.00057", "0.000005"),
        ("4/7000", "@exact", "= 1/1750", "0.00057", "0.000005"),
        ("2*4e-8", "@rounded", "= 8.0e-8", "8e-8", "5e-10"),
        ("-1/10^30 + 0", "@exact", f"= -1/{10**30}", "-1e-30", "5e-32"),
        ("1 - sigma(200)", "@rounded", "~= 1.4e-87", "1.4e-87", "5e-89"),
        ("log(6) - log(2) - log(3)", "@rounded", "= 0.000", "0", "0.0005"),
        ("2^69 + 2^69", "= 2^70", "= 2^70", 2**70, "0"),
    ],
)
def test_the_key_and_its_answer_agree(start, step, line, value, tolerance):
    variant = variant_of("## A\n" + solution(start, step))
    answer = variant.solutions.problems[0].answer
    assert (lines_of(variant.solutions)[-1], statuses(variant)) == (line, {"proved"})
    assert (answer.value, answer.tolerance) == (Decimal(value), Decimal(tolerance))
    assert Decimal(exam_files.row(variant.solutions)[-1][1]) == Decimal(value)
    assert answer.decimals == 3  # whatever its size


@pytest.mark.parametrize(
    ("start", "step", "value", "tolerance"),
    [("exp(100)", "@rounded", "2.688e43", "5e39"), ("exp(10)", "~= 2.2e4", "22000", "500")],
)
def test_an_answer_with_no_decimals_left_is_still_a_number(start, step, value, tolerance):
    variant = variant_of("## A\n" + solution(start, step))
    answer = variant.solutions.problems[0].answer
    assert (answer.value, answer.tolerance) == (Decimal(value), Decimal(tolerance))
    assert exam_files.row(variant.solutions)[-1] == ("1", value)


def test_small_options_are_told_apart():
    options = "- [x] {rounded}`8e-8`\n- [ ] {rounded}`2e-8`\n- [ ] {value}`1e-30`\n- [ ] 0\n"
    variant = variant_of(f"## A\n\n{options}" + solution("2*4e-8", "@rounded"))
    assert list(map(words, all_of(Option, variant.student)))[:2] == ["8.0e-8", "2.0e-8"]
    assert statuses(variant) == {"proved"}
    same = "## A\n\n- [x] {rounded}`8e-8`\n- [ ] $8 \\times 10^{-8}$\n"
    assert "has the value of" in faults_of(same)[0][1]
    same = "## A\n\n- [x] -0.75 bits\n- [ ] $-\\tfrac{3}{4}$ bits\n"
    assert "has the value of" in faults_of(same)[0][1]
    assert variant_of("## A\n\n- [x] {value}`2^100`\n- [ ] {value}`2^100 + 1`\n")


def test_options_that_differ_within_the_decimals_are_drawn_first():
    def drawn(values):
        options = "- [x] {rounded}`1/n`\n- [ ] {rounded}`2/n`\n"
        text = "## A\n" + block("draw", f"n in {values}") + "{value}`n`\n\n" + options
        return {words(variant_of(text, n).student.problems[0].blocks[0]) for n in range(1, 7)}

    assert drawn("{10, 100000}") == {"10"}
    assert drawn("{100000}") == {"100000"}


def test_a_number_of_thousands_of_digits_is_printed():
    text = "## A\n\nFind {value}`2^20000`, {rounded}`2^20000` and {rounded}`2^-20000`.\n"
    variant = variant_of(text + solution("2^20000", "@exact"))
    exact, *rounded = words(variant.student.problems[0].blocks).split(",")
    assert Decimal("".join(filter(str.isdigit, exact))) == 2**20000
    assert rounded == [" 3.980e6020 and 2.5e-6021."]
    assert statuses(variant) == {"proved"}


@each_engine
def test_a_number_of_thousands_of_digits_is_broken_into_lines(engine):
    variant = variant_of("## A\n\nFind {value}`2^20000`.\n" + solution("-1/3^999", "@exact"))
    pages = texts(engines.pdf(variant.solutions, engine))
    digits = "".join(filter(str.isdigit, "".join(pages)))
    assert str(Decimal(2**20000)) in digits
    assert str(3**999) in digits


@pytest.mark.parametrize(
    "text",
    [
        "{rounded}`10^9000 * 10^9000`",
        "{rounded}`10^-9000 * 10^-9000`",
        block("figure softmax_bars", "logits: 1, 2^20000"),
        block("data", "labels: 0, 1", "scores: 0, 1e400"),
    ],
)
def test_a_number_past_a_limit_is_refused_with_the_limit(text):
    [(_, message)] = faults_of(f"## A\n\n{text}\n")
    assert "limit" in message


@pytest.mark.parametrize("side", [11_000, 20_000])
def test_an_image_of_too_many_pixels_is_refused_by_its_header(tmp_path, side):
    def chunk(content):
        return (
            struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))
        )

    header = b"IHDR" + struct.pack(">IIBBBBB", side, side, 1, 0, 0, 0, 0)
    pixels = b"IDAT" + zlib.compress(bytes(side * (side // 8 + 1)), 1)
    content = b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, (header, pixels, b"IEND")))
    (tmp_path / "big.png").write_bytes(content)
    [(line, message)] = faults_of("## A\n\n![A plot](big.png)\n", folder=tmp_path)
    assert (line, "too large: the limit is 120 million pixels" in message) == (3, True)
