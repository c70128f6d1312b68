"""A table gives one result, whether it is text in any encoding with a mark, a workbook, Parquet, or alone in a zip."""

import codecs
import io
import shutil
import zipfile

import polars as pl
import pytest
import xlsxwriter

import met
from met import limits
from met.diagnostics import collecting
from met.errors import MetError
from met.io.source import Source

ROWS = [["word", "analysis"], ["घरों", "घर ों"], ['"', "NA"], ["walked", "walk +PAST, walked"]]
TEXT = 'word\tanalysis\nघरों\tघर ों\n""""\tNA\nwalked\twalk +PAST, walked\n'


def workbook(top=0, hidden=(), **sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(top + at, 0, row)
            if name in hidden:
                sheet.hide()
    return content.getvalue()


def zipped(**files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def parquet(frame):
    content = io.BytesIO()
    frame.write_parquet(content)
    return content.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(name, content, part="systems", encoding=None):
        (tmp_path / name).write_bytes(content)
        return Source.of(tmp_path / name, part, encoding).text()

    return read


FORMS = {
    "le.txt": lambda: codecs.BOM_UTF16_LE + TEXT.replace("\n", "\r\n").encode("utf-16-le"),
    "be.txt": lambda: codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be"),
    "marked.txt": lambda: TEXT.encode("utf-8-sig"),
    "a.xlsx": lambda: workbook(Sheet1=ROWS, Sheet2=[], old=[["x"]], hidden=["old"]),
    "misnamed.csv": lambda: workbook(Sheet1=ROWS),
    "a.parquet": lambda: parquet(pl.DataFrame(ROWS[1:], schema=ROWS[0], orient="row")),
    "a.zip": lambda: zipped(**{"x/a.tsv": TEXT.encode("utf-16"), "__MACOSX/x/._a.tsv": "", "x/README.md": "hello"}),
    "book.ZIP": lambda: zipped(**{"a.xlsx": workbook(Sheet1=ROWS)}),
}


@pytest.mark.parametrize("encoding", [None, "cp1252"])
@pytest.mark.parametrize("name", FORMS)
def test_each_form_gives_the_same_text_whatever_encoding_is_named(read, name, encoding):
    assert read(name, FORMS[name](), encoding=encoding) == TEXT


def test_utf_32_is_read_if_it_is_named(read):
    assert read("a.txt", TEXT.encode("utf-32"), encoding="utf-32") == TEXT


def test_a_workbooks_rows_are_its_lines_and_its_numbers_are_as_typed(read):
    rows = [[1, 2.5, "two\nlines"], [20240101, 3.0, "a\tb"]]
    assert read("a.xlsx", workbook(top=2, S=rows)) == "\t\t\n\t\t\n1\t2.5\ttwo lines\n20240101\t3\ta b\n"


def test_of_several_sheets_the_one_named_after_the_part_is_read(read):
    book = workbook(Topics=[[1, "boat"]], qrels=[[1, "d1", 1]])
    assert [read("a.xlsx", book, part) for part in ("topics", "qrels")] == ["1\tboat\n", "1\td1\t1\n"]
    with pytest.raises(MetError, match="several sheets: 'Topics', 'qrels'. Call the one that is meant 'gold'"):
        read("a.xlsx", book, "gold")


def test_a_tag_that_became_a_formula_is_refused_with_its_row(read):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        sheet = book.add_worksheet()
        sheet.write_row(2, 0, ["walked", "walk"])
        sheet.write_formula(2, 2, "=+PAST", None, "#NAME?")
    with pytest.raises(MetError, match=r"line 3: a cell holds an error"):
        read("a.xlsx", content.getvalue())


def test_a_stray_cell_far_away_is_refused_and_a_formatted_one_is_harmless(read):
    def book(value):
        content = io.BytesIO()
        with xlsxwriter.Workbook(content) as book:
            sheet = book.add_worksheet()
            sheet.write(0, 0, "a")
            sheet.write(1_048_575, 16_383, value, book.add_format({"bold": True}))
        return content.getvalue()

    assert read("a.xlsx", book(None)) == "a\n"
    with pytest.raises(MetError, match="spans 1,048,576 rows and 16,384 columns"):
        read("a.xlsx", book("b"))


def test_parquets_nested_columns_and_floats(read):
    frame = pl.DataFrame({"id": [1.0], "^.*$": [["a", "b"]], "meta": [{"in": {"title": "t"}}], "more": [[{"k": 1}]]})
    header, row = read("a.parquet", parquet(frame)).splitlines()
    assert header == "id\t^.*$\tmeta.in.title\tmore" and row.startswith("1\ta b\tt\t")


def test_a_text_that_fills_many_cells_counts_against_the_limit(read, monkeypatch):
    monkeypatch.setattr(limits, "WHOLE_FILE_BYTES", limits.MEGABYTE)
    with pytest.raises(MetError, match="over the limit of 1 MB"):
        read("a.parquet", parquet(pl.DataFrame({"text": ["word " * 200] * 2000})))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.zip", zipped(a="1", b="2"), "several files, such as 'a', 'b'"),
        ("a.zip", zipped(README="1"), "no file of data"),
        ("a.zip", b"text", "damaged"),
        ("a.tsv", zipped(a="1"), "a zip archive, and no workbook"),
        ("a.docx", zipped(**{"word/document.xml": ""}), "Word document"),
        ("a.xlsx", workbook(S=ROWS)[:900], "damaged"),
        ("a.xlsx", workbook(S=[]), "is empty"),
        ("a.xls", b"\xd0\xcf\x11\xe0" + bytes(600), "has a password, or is no workbook"),
        ("a.parquet", parquet(pl.DataFrame({"a": [1]}))[:-9], "damaged"),
        ("a.txt", TEXT.encode("utf-16")[:-1], "is not utf-16le"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(read, name, content, message):
    with pytest.raises(MetError, match=message):
        read(name, content)


def test_bad_bytes_are_refused_with_an_option_that_goes_on_and_counts_them(read):
    content = "a\t\ufffd\nb\tनदी".encode() + b"\xe0\xa4 x\0y\n"
    with pytest.raises(MetError, match=r"line 2: byte 12 of the line, 0xE0.* --encoding gold=utf-8:replace goes on"):
        read("a.tsv", content, "gold")
    with collecting() as diagnostics:
        assert read("a.tsv", content, "gold", "gold=UTF8:replace") == "a\t\ufffd\nb\tनदी\ufffd\ufffd x\ufffdy\n"
    assert [(each.code, each.facts["count"]) for each in diagnostics] == [("bad-bytes", 3)]


def test_a_submission_scores_alike_in_every_form_beside_a_utf_8_one(data, tmp_path):
    plain = shutil.copy(data.parent / "runs/submissions/example/hi.tsv", tmp_path / "plain.tsv")
    text = plain.read_text(encoding="utf-8")
    forms = {
        "excel.txt": text.encode("utf-16"),
        "book.xlsx": workbook(S=[line.split("\t") for line in text.splitlines()]),
        "packed.tsv.zip": zipped(hi=text),
    }
    for name, content in forms.items():
        (tmp_path / name).write_bytes(content)
    scores = met.score(data / "hi", [str(tmp_path / name) for name in ("plain.tsv", *forms)])
    assert list(scores["system"]) == ["plain", "excel", "book", "packed"]
    assert scores["score"].nunique() == 1 and scores["difference"][0] > 0.1
