import openpyxl
import pytest

from handouts import InputError, check
from handouts.pipeline.request import class_papers

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Essay (7),Current Score
,,,,,Manual Posting,
    Points Possible,,,,,20.00,(read only)
"One, Ada",41,007,ada,Mondays,18.00,90
"Two, Bo",42,008,bo,Mondays,,
"Student, Test",43,,0f3a9c,Mondays,,
"""
BLACKBOARD = """\
"Last Name"\t"First Name"\t"Username"\t"Student ID"\t"Availability"
"One"\t"Ada"\t"ada"\t"007"\t"Yes"
"Teacher_PreviewUser"\t"Cy"\t"cy_previewuser"\t""\t"Yes"
"Two"\t"Bo"\t"bo"\t"008"\t"No"
"""


@pytest.fixture
def read(tmp_path):
    """The names and IDs in a list whose rows have `/` between them, and what the user is told."""

    def read(text, encoding="utf-8", name="class.csv"):
        path, said = tmp_path / name, []
        path.write_bytes(text.replace(" / ", "\r\n").encode(encoding))
        papers = class_papers(path, said.append)
        return [(p.recipient.name, p.recipient.student_id) for p in papers], "\n".join(said)

    return read


@pytest.mark.parametrize("separator", ",;")
def test_canvas(read, separator):
    students, said = read(CANVAS.replace(",", separator).replace(f"{separator} ", ", "))
    assert students == [("One, Ada", "007"), ("Two, Bo", "008")]
    assert "Row 6, `Student, Test`, is a test student" in said
    assert "Version" not in said


def test_canvas_with_names_in_two_columns(read):
    students, _ = read(
        "LastName,FirstName,ID,SIS Login ID,Essay (7) / ,,,,Manual Posting / "
        "    Points Possible,,,,20.00 / One,Ada,41,ada,3 / Student,Test,43,0f3a9c,"
    )
    assert students == [("Ada One", "41")]


def test_blackboard(read):
    students, said = read(BLACKBOARD, "utf-16", "class.xls")
    assert students == [("Ada One", "007"), ("Bo Two", "008")]
    assert "Row 3, `Cy Teacher_PreviewUser`, is a test student" in said


@pytest.mark.parametrize("text", ["name,id / Test Student,9", CANVAS.replace("43,,", "43,9,")])
def test_a_student_who_is_only_called_test_gets_a_paper(read, text):
    assert read(text)[0][-1][1] == "9"


@pytest.mark.parametrize(
    "text",
    [
        "Name;Vorname;Matrikelnummer / One;Ada;007",
        "Matr.-Nr.;Nachname;Vorname / 007;One;Ada",
        "Vorname,Nachname,ID-Nummer,E-Mail-Adresse / Ada,One,007,ada@example.org",
        "NOM;PRENOM;Numéro d’étudiant / One;Ada;007",
        'Nombre,Apellido(s),"Número de ID",Institución / Ada,One,007,',
        "Фамилия;Имя;ID / One;Ada;007",
        "Identifier,Full name,ID number,Status / Participant 5,Ada One,007,Submitted",
        "name,id / Ada One,007 / name,id",
    ],
)
def test_headings(read, text):
    assert read(text)[0] == [("Ada One", "007")]


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("Student,ID,SIS User ID / Ada,41, / Ada,42,", ["41", "42"]),
        ("Student,ID,SIS User ID / Ada,41,007 / Ada,42,", ["007", "42"]),
        ("Name,ID number,Email address / Ada,,a@x.org / Ada,,b@x.org", ["a@x.org", "b@x.org"]),
        ("OrgDefinedId,Username,First Name / #,#ada,Ada / #,#bo,Bo", ["#ada", "#bo"]),
    ],
)
def test_an_empty_id_gives_way_to_the_next(read, text, ids):
    students, said = read(text)
    assert [student_id for _, student_id in students] == ids
    assert ("Version" in said) == ("007" in ids)  # version 0.1 refused the others


@pytest.mark.parametrize(
    ("text", "student_id"),
    [
        ("OrgDefinedId,Username,End-of-Line Indicator / #007,#ada,#", "#007"),
        ("Name;Vorname;Matrikelnummer;E-Mail / One;Ada;007;a@x.org", "a@x.org"),
        ("Student,SIS Login ID,ID / Ada,ada,41", "41"),
    ],
)
def test_an_id_that_has_decided_draws_still_does(read, text, student_id):
    students, said = read(text)
    assert students[0][1] == student_id
    assert "Version" not in said


@pytest.mark.parametrize(
    ("text", "rows", "columns"),
    [
        ("Name;Vorname;Matrikelnummer / One;Ada;007", "row 2", "`Name`"),
        ("Name;Vorname / One;Ada / Two;Bo", "rows 2 and 3", "`Name`"),
        ("Name,ID,Login / Ada,1,ada / Bo,,bo", "row 3", "`Name` and `ID`"),
    ],
)
def test_the_user_is_told_whose_draws_change(read, text, rows, columns):
    said = read(text)[1].splitlines()[-1]
    assert f"other values for {rows}." in said
    assert said.endswith(f"every column but {columns}.")


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("name,id,email / Ada,1, / Bo,2, / Cy,,c@x.org / Di,,", "`email` in row 4, no ID in row 5"),
        ("name,Kennung / Ada,a1", "no ID. To use `Kennung`, head one `id`"),
        ("Ada / Bo,2 / Cy,3", "Row 1, `Ada`, is taken for a title"),
    ],
)
def test_what_is_not_used_is_named(read, text, note):
    assert note in read(text)[1]


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1251", ["Первый Студент", "Вторая Студентка"]),
        ("cp1252", ["Señor Muñoz", "Zoë Élève"]),
        ("cp1252", ["Ada Müller", "Bo Two"]),
        ("koi8-r", ["Первый Студент", "Вторая Студентка"]),
        ("cp1250", ["Uczeń Główny", "Uczennica Następna"]),
        ("cp1253", ["Πρώτος Φοιτητής", "Δεύτερη Φοιτήτρια"]),
        ("cp1254", ["Birinci Öğrenci", "İkinci Işık"]),
        ("cp932", ["山田 太郎", "山田 花子"]),
        ("utf-8", ["Ada Oné", "Bo Two"]),
    ],
)
def test_encodings(read, encoding, names):
    students, said = read(f"name;id / {names[0]};007 / {names[1]};008", encoding)
    assert [name for name, _ in students] == names
    assert ("Check the spelling" in said) == (encoding != "utf-8")


def test_an_encoding_that_is_misread_is_not_misread_silently(read):
    assert "save the list as UTF-8" in read("name;id / Zoë Élève;007", "mac-roman")[1]


def test_commas_in_one_column_are_not_guessed_at(read):
    with pytest.raises(InputError, match="quotes round a name that holds a comma"):
        read("name / One, Ada / Two, Bo")


@pytest.mark.parametrize(
    "text", [CANVAS, BLACKBOARD, "Mondays\nName;Vorname;Matrikelnummer\nOne;Ada;007"]
)
def test_a_class_list_is_not_taken_for_a_sheet(tmp_path, text):
    (tmp_path / "class.md").write_text(text)
    with pytest.raises(InputError, match="looks like a class list"):
        check(tmp_path / "class.md")


def test_one_column_keeps_its_spaces_and_its_first_row(read):
    assert read("Ada One / Bo Two")[0] == [("Ada One", ""), ("Bo Two", "")]
    assert read('"name" / "One, Ada" / "Two, Bo"')[0] == [("One, Ada", ""), ("Two, Bo", "")]


def test_other_worksheets_are_not_left_out_silently(tmp_path):
    book, said = openpyxl.Workbook(), []
    for sheet in (book.active, book.create_sheet("Tuesdays")):
        sheet.append(["name"])
        sheet.append([f"Student of {sheet.title}"])
    book.save(tmp_path / "class.xlsx")
    assert len(class_papers(tmp_path / "class.xlsx", said.append)) == 1
    assert said[-1].endswith("Only the worksheet `Sheet` is read.")


def test_a_list_that_is_too_long_is_refused_before_its_end_is_read(read):
    rows = "name,id\n" + "".join(f"Student,{k}\n" for k in range(10_000))
    assert len(read(rows)[0]) == 10_000
    for more in ("One,more", "One,more\n" * 200 + '"unclosed'):
        with pytest.raises(InputError, match="over 10,000 students"):
            read(rows + more)


def test_a_nameless_row_with_marks_is_still_an_error(read):
    with pytest.raises(InputError, match="csv:7: This row has neither"):
        read(CANVAS + ",,,,Mondays,12.00,60\n")
