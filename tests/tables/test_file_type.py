import zipfile

import pytest

from tests.support.tables import SHEET_PART, refusal, rewrite_part, workbook_file

COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600)
ROWS = [("x", "y"), (1, 10), (2, 30)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xls", COMPOUND_FILE, "a.xls is cut off or damaged"),
        ("a.xls", b"<html><table></table></html>", "Open it in Excel and save it as .xlsx"),
        ("a.xlsx", COMPOUND_FILE + "EncryptedPackage".encode("utf-16-le"), "a.xlsx is encrypted"),
        ("a.xlsx", b"x,y\n1,2\n", "not a workbook"),
        ("a.xlsx", b"", "a.xlsx is empty"),
        ("a.csv", b"", "a.csv is empty"),
        ("a.csv", b"\x89PNG\r\n\x1a\n\0\0\x81\x8d", "neither a workbook nor a table"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_says_what_a_file_is(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    assert message in refusal(tmp_path / name)


def test_a_folder_and_a_missing_file(tmp_path):
    assert "is a folder" in refusal(tmp_path)
    assert "There is no file" in refusal(tmp_path / "none.csv")


@pytest.mark.parametrize(
    ("part", "message"),
    [("xl/workbook.bin", ".xlsb"), ("content.xml", "OpenDocument"), ("a.csv", "zip archive")],
)
def test_other_zip_files(tmp_path, part, message):
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w") as archive:
        archive.writestr(part, "x")
    assert message in refusal(tmp_path / "a.xlsx")


def test_a_cut_off_workbook(tmp_path):
    path = workbook_file(tmp_path, A=ROWS)
    path.write_bytes(path.read_bytes()[:2000])
    assert "data.xlsx is cut off or damaged" in refusal(path)


def test_a_cut_off_sheet_is_not_read_in_part(tmp_path):
    path = workbook_file(tmp_path, A=ROWS)
    rewrite_part(path, SHEET_PART, lambda xml: xml[: xml.index("</sheetData>")])
    assert "cut off or damaged" in refusal(path)


def test_rows_out_of_order(tmp_path):
    path = workbook_file(tmp_path, A=ROWS)
    rewrite_part(path, SHEET_PART, lambda xml: xml.replace('<row r="3"', '<row r="2"'))
    assert "cut off or damaged" in refusal(path)


@pytest.mark.parametrize("part", [SHEET_PART, "xl/workbook.xml", "xl/styles.xml", "[Content_Types].xml"])
def test_entities(tmp_path, part):
    path = workbook_file(tmp_path, A=ROWS)
    rewrite_part(path, part, lambda xml: '<!DOCTYPE a [<!ENTITY b "c">]>' + xml.split("?>")[-1])
    assert "declares XML entities" in refusal(path)
