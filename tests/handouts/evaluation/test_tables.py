from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
import pytest

from handouts.errors import InputError
from handouts.inputs.tables import read_table


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", name="table.csv"):
        path = tmp_path / name
        path.write_bytes(text.encode(encoding) if isinstance(text, str) else text)
        table = read_table(path)
        return table.header, list(table.rows())

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_cells_stay_text_however_the_file_was_saved(read, encoding, separator, end):
    text = "name|id\nÉlève Un|007\nÉtudiante Deux|0.10\n".replace("|", separator).replace("\n", end)
    rows = [(2, ["Élève Un", "007"]), (3, ["Étudiante Deux", "0.10"])]
    assert read(text, encoding) == (("name", "id"), rows)


@pytest.mark.parametrize(
    "title", ["Results\n", "Results,\n,\n", "Results, week 3\n\n", "# a\n# b\n\n", "sep=,\n"]
)
def test_a_title_is_skipped_and_rows_keep_their_numbers(read, title):
    header, rows = read(title + "y,p\n1,0.9\n\n0,0.2\n1,0.6\n")
    above = title.count("\n")
    assert header == ("y", "p")
    assert [number - above for number, _ in rows] == [2, 4, 5]


@pytest.mark.parametrize(
    ("text", "header", "first"),
    [
        ("1,0.9\n0,0.2\n", (), ["1", "0.9"]),
        ("yes,NA\nno,0.2\nyes,0.3\n", (), ["yes", "NA"]),
        ("1,\n0,0.2\n1,0.3\n", (), ["1", ""]),
        ("y,p\n1,oops\n0,0.2\n1,0.3\n", ("y", "p"), ["1", "oops"]),
        ("y,p\n\n1,oops\n0,0.2\n1,0.3\n", ("y", "p"), ["1", "oops"]),
        (",y,p\n0,1,0.9\n1,0,0.2\n", ("", "y", "p"), ["0", "1", "0.9"]),
        (",0,1\n0,1,0.9\n1,0,0.2\n", ("", "0", "1"), ["0", "1", "0.9"]),
        ("y,0,1\n1,0.1,0.9\n0,0.8,0.2\n", ("y", "0", "1"), ["1", "0.1", "0.9"]),
        ("0,1,y\n0.1,0.9,a\n0.8,0.2,b\n0.7,0.3,b\n", ("0", "1", "y"), ["0.1", "0.9", "a"]),
        ("0,1,b\n0.1,0.9,a\n0.8,0.2,b\n", (), ["0", "1", "b"]),
        ("k7,0,1\nk8,1,0.5\nk9,0,0.2\n", (), ["k7", "0", "1"]),
        ("n,p,\n1,0.1,0.9\n2,0.8,0.2\n", ("n", "p", ""), ["1", "0.1", "0.9"]),
        ("y,p,,\n1,0.9,,\n0,0.2,,\n", ("y", "p"), ["1", "0.9"]),
        ('"y"\t"p"\n"1"\t1\t0.9\n"2"\t0\t0.2\n', ("", "y", "p"), ["1", "1", "0.9"]),
        ("name\nStudent One\nStudent Two\n", ("name",), ["Student One"]),
        ("id\n001\n002\n", ("id",), ["001"]),
        ('name,id\n"One, Student",A1\nTwo,2\nThree,3\n', ("name", "id"), ["One, Student", "A1"]),
        (
            "Class list\nname,email\nOne,one@example.org\n",
            ("name", "email"),
            ["One", "one@example.org"],
        ),
        ("Student One,001\nStudent Two,002\n", (), ["Student One", "001"]),
    ],
)
def test_finding_the_header(read, text, header, first):
    found, rows = read(text)
    assert (found, rows[0][1]) == (header, first)


def test_a_workbook_is_read_as_it_is_shown(tmp_path):
    book = openpyxl.Workbook()
    book.create_sheet("later").append(["other"])
    rows = [["id", "y", "p"], ["007", True, 0.25], [8, False, 1.0]]
    book.active["B2"] = "Results"
    for row, cells in enumerate(rows, start=4):
        for column, cell in enumerate(cells, start=2):
            book.active.cell(row, column, cell)
    book.save(tmp_path / "book.xlsx")
    table = read_table(tmp_path / "book.xlsx")
    assert (table.header[-3:], table.source.worksheet) == (("id", "y", "p"), "Sheet")
    found = [(number, cells[-3:]) for number, cells in table.rows()]
    assert found == [(5, ["007", "True", "0.25"]), (6, ["8", "False", "1"])]


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "a.csv", "is empty"),
        ("\n,\n", "a.csv", "is empty"),
        ("y,p\n1,0.9\n0,0.1\n1,0.7\n0,0,2\n", "a.csv", "a.csv:5: Row 5 has 3 cells"),
        ('y,p\n1,0.9\n0,"0.2\n1,0.3\n', "a.csv", "a.csv:3: .* quotes come in pairs"),
        (b"PK\x03\x04 cut short", "a.xlsx", "workbook cannot be read"),
        ("<html><table><tr><td>y</td></tr></table>", "a.xls", "web page"),
        (b"\xff\xfey\0p", "a.csv", "not a text file"),
        pytest.param("1," * 20_000, "a.csv", "limit of 16,384 columns", id="wide"),
        pytest.param("1," * 60_000, "a.csv", "limit of 100,000 characters", id="long"),
        (bytes(range(256)) * 4, "a.csv", "not a text file"),
        ("y,p\n" + "1,0.9\n" * 99 + "0\0,0.2\n", "a.csv", "not a text file"),
    ],
)
def test_bad_files_are_explained(read, content, name, message):
    with pytest.raises(InputError, match=message):
        read(content, name=name)


@pytest.mark.parametrize("name", ["a.xls", "a.xlsx", "a"])
def test_text_is_known_by_its_content(read, name):
    assert read("y\tp\n1\t0.9\n", "utf-16", name) == (("y", "p"), [(2, ["1", "0.9"])])


def test_missing_and_oversized_files_are_refused(tmp_path):
    path = tmp_path / "a.csv"
    with pytest.raises(InputError, match="Check the path"):
        read_table(path)
    for text, limit in [("y,p\n" * 300_000, "1 MB"), ("y\r" * 50_001, "50,000 lines")]:
        path.write_text(text)
        with pytest.raises(InputError, match=f"limit of {limit}"):
            read_table(path, most_megabytes=1)


def test_a_small_workbook_that_holds_too_much_is_refused(tmp_path):
    path, book = tmp_path / "a.xlsx", openpyxl.Workbook()
    book.active["A1"] = book.active["Z10000"] = "stray"
    book.save(path)
    with pytest.raises(InputError, match="10,000 rows and 26 columns"):
        read_table(path, most_megabytes=1)
    with ZipFile(path, "a", ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet2.xml", " " * 3_000_000)
    with pytest.raises(InputError, match=r"Unpacked, .* limit of 3 MB"):
        read_table(path, most_megabytes=1)
