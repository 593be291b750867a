import csv
import io
import zipfile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from openpyxl import Workbook
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

from adestream import AdestreamError
from adestream.files.inputs import Inputs
from adestream.files.readers.base import ReadOptions

CASES = [("007", 'Rash, 39 °C; she said "ow".'), ("012", "Pain.\nNarrative:\nNo fever.")]


def table(rows=CASES, header=("id", "text"), **dialect):
    file = io.StringIO()
    csv.writer(file, lineterminator="\n", **dialect).writerows([header, *rows])
    return file.getvalue()


def workbook(**sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


def saved(book):
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


SAVED_AS = {
    "clean": table(),
    "byte-order mark": "\ufeff" + table(),
    "Windows line ends": table().replace("\n", "\r\n"),
    "old Mac line ends": table().replace("\n", "\r"),
    "semicolons": table(delimiter=";"),
    "tabs": table(delimiter="\t"),
    "bars": table(delimiter="|"),
    "all quoted": table(quoting=csv.QUOTE_ALL),
    "separator hint": "sep=;\n" + table(delimiter=";"),
    "title": "Cases, first quarter\nExported,today\n\n" + table(),
    "title that is a heading": "Narrative\n" + table(),
    "blank rows": table([(), CASES[0], ("", " "), CASES[1], ()]),
    "other headings": table(header=(" Case ID", "Symptom_Text ")),
    "delimiter ends each row": table([(*case, "") for case in CASES]),
    "empty first column": table([("", *case) for case in CASES], ("", "id", "text")),
    "two files joined": table(CASES[:1]) + "\ufeff" + table(CASES[1:]),
    "ids as formulas": table([(f'="{case_id}"', text) for case_id, text in CASES]),
}


@pytest.mark.parametrize("content", SAVED_AS.values(), ids=SAVED_AS)
def test_a_table_as_people_save_it_reads_like_the_clean_one(read, content):
    assert read("a.csv", content) == (CASES, [])


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
@given(st.lists(st.text('ab ,;|\t"\né😀\u2028'), max_size=5), st.sampled_from(",;\t|"))
def test_any_text_survives_any_delimiter(read, texts, delimiter):
    cases = [(str(number), text) for number, text in enumerate(texts)]
    assert read("a.csv", table(cases, delimiter=delimiter)) == (cases, [])


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_read_when_named_and_never_guessed(read, encoding):
    assert read("a.csv", table().encode(encoding), encoding=encoding) == (CASES, [])
    if encoding == "utf-16":
        with pytest.raises(AdestreamError, match="--encoding"):
            read("a.csv")
    else:
        narratives, (complaint,) = read("a.csv")
        assert narratives == CASES[1:]
        assert complaint.startswith("a.csv, line 2: ") and "--encoding" in complaint


def test_one_column_keeps_its_commas_and_numbers_its_rows(read):
    assert read("a.csv", "text\nrash, fever; pain\n\nnausea\n") == (
        [("a.csv:1", "rash, fever; pain"), ("a.csv:2", "nausea")],
        [],
    )


@pytest.mark.parametrize("row", ["2,rash, then fever,", "2,rash", '2,"rash,', '2,"rash" she said,', "1.2E+11,rash,"])
def test_a_damaged_row_is_named_and_its_neighbours_go_on(read, row):
    narratives, (complaint,) = read("a.csv", f'id,text,note\n1,"a\nb",\n{row}\n3,c,\n4,"d",\n')
    assert narratives == [("1", "a\nb"), ("3", "c"), ("4", "d")]
    assert complaint.startswith("a.csv, line 4: ") and "rash" not in complaint


def test_a_cell_may_hold_the_longest_text_and_no_more(read):
    narratives, complaints = read("a.csv", table([("1", "a" * 1_000_000), ("2", "a" * 1_000_001)]))
    assert [len(text) for _, text in narratives] == [1_000_000]
    assert complaints == ["a.csv, line 3: the text has 1,000,001 characters; the limit is 1,000,000"]


@pytest.mark.parametrize(
    "content",
    [
        table(header=("id", "story")),
        "id,text,narrative\n1,a,b\n",
        "id,kind,story\n1,form,a\n2,text,b\n3,form,c\n",
    ],
    ids=["unknown heading", "two candidates", "a cell that looks like a heading"],
)
def test_a_doubtful_column_is_refused(read, content):
    with pytest.raises(AdestreamError, match="--text-field"):
        read("a.csv", content)


def test_columns_can_be_named(read):
    content = table(header=("Ref", "Story"))
    assert read("a.csv", content, text_field="story", id_field="ref") == (CASES, [])
    with pytest.raises(AdestreamError, match="no column is named 'key'"):
        read("a.csv", text_field="story", id_field="key")


def test_a_source_column_counts_only_where_it_names_a_source(tmp_path):
    (tmp_path / "a.csv").write_text("text,Source\na,Label\nb,physician\n")
    narratives = Inputs([str(tmp_path / "a.csv")], ReadOptions(source="review"))
    assert [narrative.source for narrative in narratives] == ["label", "review"]


def test_a_workbook_reads_every_sheet_of_narratives_as_it_is_shown(read):
    book = workbook(
        Cover=[["Made today"]],
        March=[["Cases"], [], ["ID", "Narrative"], [7, CASES[0][1]], [], [3, "#NAME?"]],
        April=[["Text", "Case number"], [CASES[1][1].replace("\n", "_x000D_\n"), "012"]],
    )
    book["March"]["A4"].number_format = "000"
    narratives, (cover, error) = read("a.xlsx", saved(book))
    assert narratives == CASES
    assert cover.startswith("a.xlsx, sheet 'Cover': passed over")
    assert error.startswith("a.xlsx, sheet 'March', row 6: ")
    assert read("a.xlsx", sheet="April") == (CASES[1:], [])


def test_a_workbook_with_shared_strings_as_excel_writes_them(read):
    with zipfile.ZipFile(io.BytesIO(saved(workbook(Sheet=[[0, 1], [2, 3], [4, 3]])))) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    parts["xl/worksheets/sheet1.xml"] = parts["xl/worksheets/sheet1.xml"].replace('t="n"', 't="s"')
    if SHARED_STRINGS not in parts["[Content_Types].xml"]:
        listing = f'<Override PartName="/xl/sharedStrings.xml" ContentType="{SHARED_STRINGS}"/></Types>'
        parts["[Content_Types].xml"] = parts["[Content_Types].xml"].replace("</Types>", listing)
    mixed = "<r><rPr><b/></rPr><t>39 °C</t></r><r><t> rash</t></r><rPh><t>phonetic guide</t></rPh>"
    items = "".join(f"<si>{item}</si>" for item in ("<t>id</t>", "<t>text</t>", "<t>007</t>", mixed, "<t>é</t>"))
    parts["xl/sharedStrings.xml"] = f'<sst xmlns="{SHEET_MAIN_NS}">{items}</sst>'
    assert read("a.xlsx", zipped(parts)) == ([("007", "39 °C rash"), ("é", "39 °C rash")], [])


def test_a_vaers_zip_is_windows_1252(read):
    data = table(header=("VAERS_ID", "SYMPTOM_TEXT")).encode("cp1252") + b"9,odd \x81 byte\n"
    content = zipped({"2000VAERSVAX.csv": "VAERS_ID\n1\n", "2000VAERSDATA.csv": data})
    assert read("2000VAERSData.zip", content) == ([*CASES, ("9", "odd \ufffd byte")], [])


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xlsx", b"id,text\n", "not an xlsx"),
        ("a.xlsx", saved(workbook(Sheet=[["story"]])), "--text-field"),
        ("a.zip", zipped({"2000VAERSDATA.csv": table()})[:-30], "damaged"),
        ("a.zip", zipped({"other.csv": table()}), "no VAERSDATA"),
    ],
    ids=["not a workbook", "no narrative column", "cut zip", "other zip"],
)
def test_an_unreadable_container_names_its_fault(read, name, content, cause):
    with pytest.raises(AdestreamError, match=cause):
        read(name, content)
