"""Each format and packing, and the files that are refused."""

import gzip
import io
import json
import zipfile
from datetime import date, datetime, time
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pytest
import xlsxwriter
import xlwt
from pyarrow import parquet

from engine.core.errors import UnreadableFile, UserError
from engine.core.schema import Kind
from engine.files import limits

CSV = "day,town,units,price\n2024-01-31,Zürich,3,1.125\n2024-02-01,São Paulo,40,2.5\n2024-02-02,Málaga,500,\n"
FRAME = pd.read_csv(io.StringIO(CSV), parse_dates=["day"])
RECORDS = json.loads(pd.read_csv(io.StringIO(CSV)).to_json(orient="records"))
ROWS = [list(record.values()) for record in RECORDS]


def saved(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


def zipped(members):
    def write(buffer):
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(name, content)

    return saved(write)


def workbook(sheets, finish=lambda book: None):
    def write(buffer):
        with xlsxwriter.Workbook(buffer, {"default_date_format": "yyyy-mm-dd"}) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for place, row in enumerate(rows):
                    sheet.write_row(place, 0, row)
            finish(book)

    return saved(write)


def xls(buffer):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Sales")
    for row, cells in enumerate([list(FRAME), *FRAME.astype(object).to_numpy()]):
        for column, cell in enumerate(cells):
            if pd.notna(cell):
                sheet.write(row, column, cell, xlwt.easyxf(num_format_str="D-MMM-YY" if column == 0 else "General"))
    book.save(buffer)


XLSX = saved(lambda buffer: FRAME.to_excel(buffer, index=False, engine="openpyxl"))
PARQUET = saved(FRAME.to_parquet)
SAME_TABLE = {
    **{name: CSV.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")},
    "old Mac": CSV.replace("\n", "\r").encode("mac-roman"),
    "xlsx": XLSX,
    "xls": saved(xls),
    "ods": saved(lambda buffer: FRAME.to_excel(buffer, index=False, engine="odf")),
    "parquet": PARQUET,
    "gzip": gzip.compress(CSV.encode()),
    "gzipped parquet": gzip.compress(PARQUET),
    "zip from a Mac": zipped({"sales/data.csv": CSV, "__MACOSX/sales/._data.csv": b"\0\5", "logo.png": b"\x89PNG"}),
    "zip with a readme": zipped({"README.txt": "About\nThese are sales, by town.\n", "data.csv": CSV}),
    "zipped xlsx": zipped({"data.xlsx": XLSX}),
    "records": json.dumps(RECORDS, indent=1),
    "JSON in UTF-16": json.dumps(RECORDS, ensure_ascii=False).encode("utf-16"),
    "JSON lines": "\n".join(map(json.dumps, RECORDS)),
    "JSON with a comment and a last comma": "// sales\n" + json.dumps(RECORDS)[:-1] + ",]",
    "wrapped records": json.dumps({"ok": True, "errors": [], "result": {"items": RECORDS}}),
    "a page, then records": json.dumps([{"page": 1}, RECORDS]),
    "rows": json.dumps([list(FRAME), *ROWS]),
    "names and rows": json.dumps({"columns": list(FRAME), "index": [0, 1, 2], "data": ROWS}),
    "lists by column": json.dumps(dict(zip(FRAME, zip(*ROWS, strict=True), strict=True))),
    **{
        f"pandas {o}": pd.DataFrame(RECORDS).to_json(orient=o, index=o != "table")
        for o in ("columns", "index", "table")
    },
}


@pytest.mark.parametrize("form", SAME_TABLE)
def test_every_format_gives_the_same_table(as_csv, form):
    assert as_csv(SAME_TABLE[form]) == CSV


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1252", ["£12 off", "O’Brien"]),
        ("cp1250", ["Łódź", "Gdańsk"]),
        ("cp1251", ["Москва", "Самара"]),
        ("cp932", ["東京都", "さいたま市"]),
        ("gbk", ["北京市", "上海市"]),
    ],
)
def test_older_encodings_far_down_a_file(read, encoding, words):
    content = "name,n\n" + "plain,1\n" * 200_000 + "".join(f"{word},2\n" for word in words)
    reading = read(content.encode(encoding))
    assert reading.table.frame["name"].tail(2).tolist() == words
    assert reading.notes[0].startswith("read the text as")


def test_nested_json(as_csv):
    records = [{"id": 1, "who": {"name": "Ash", "age": 30}, "tags": ["a", "b"]}, {"id": 2, "who": None, "new": True}]
    assert as_csv(json.dumps(records)) == "id,who.name,who.age,tags,new\n1,Ash,30,a; b,\n2,,,,True\n"


def test_json_records_by_key(as_csv):
    assert as_csv('{"ash": {"age": 30, "town": "York"}, "elm": {"age": 4, "town": "Hull"}}') == (
        "column 1,age,town\nash,30,York\nelm,4,Hull\n"
    )


def test_typed_numbers_have_one_reading(read):
    content = workbook({"a": [["stored", "typed"], [1.125, "1.250"], [7, "2,5"]]})
    assert read(content, decimal=",").table.frame.to_dict("list") == {"stored": [1.125, 7], "typed": [1250, 2.5]}


def test_parquet_types(read):
    columns = {
        "price": pa.array([Decimal("1.10"), None]),
        "ratio": pa.array([0.1, 0.2], pa.float32()),
        "day": [date(2024, 1, 31), None],
        "who": [{"name": "Ash"}, {"name": "Elm"}],
        "zip": pa.array(["02134", "10001"]).dictionary_encode(),
        "paid": [True, False],
        "units": [3, 4],
    }
    table = read(
        saved(lambda buffer: parquet.write_table(pa.table(columns), buffer)), kinds={"units": "category"}
    ).table
    assert table.frame.iloc[0].tolist() == [1.1, 0.1, datetime(2024, 1, 31), "Ash", "02134", 1, "3"]
    assert table.names(Kind.CATEGORY) == ["who.name", "units"]


SHEETS = {"Notes": [["Made in May"]], "Empty": [], "2024": [["a", "b"], [1, 2]], "Costs": [["c", "d"], [3, 4]]}


def test_the_first_sheet_with_a_table_is_read_and_the_others_offered(read):
    reading = read(workbook(SHEETS))
    assert (reading.sheet, reading.sheets) == ("2024", tuple(SHEETS))


@pytest.mark.parametrize(("sheet", "names"), [(4, ["c", "d"]), ("costs", ["c", "d"]), (2024, ["a", "b"])])
def test_the_person_picks_a_sheet(read, sheet, names):
    assert read(workbook(SHEETS), sheet=sheet).table.names() == names


@pytest.mark.parametrize(
    ("sheet", "message"), [("Cost", 'Did you mean "Costs"'), (9, "has only 4"), (2, "Empty in sales.csv has no rows")]
)
def test_a_sheet_that_cannot_be_used(read, sheet, message):
    with pytest.raises(UserError, match=message):
        read(workbook(SHEETS), sheet=sheet)


def test_a_sheet_is_not_passed_over_for_a_word_in_its_name(read):
    assert read(workbook({"Price index": SHEETS["2024"], "Costs": SHEETS["Costs"]})).sheet == "Price index"


def test_a_correction_is_of_the_sheet_that_was_read(read):
    content = workbook({"Welcome": [["Made in May"], ["by the shop"]], "Costs": SHEETS["Costs"]})
    assert read(content, kinds={"c": "category"}).table.names(Kind.CATEGORY) == ["c"]


def test_a_stray_value_far_down_and_across_is_refused(read):
    rows = [[number, number] for number in range(15_000)]
    content = workbook({"a": rows}, lambda book: book.worksheets()[0].write(15_000, 4500, 1))
    with pytest.raises(UnreadableFile, match="spans more than"):
        read(content)


def test_hidden_sheets_are_passed_over(read):
    def hide(book):
        book.worksheets()[1].activate()
        book.worksheets()[0].hide()

    reading = read(workbook({"Lookup": [["x", "y"], [1, 2]], "Data": [["a", "b"], [1, 2]]}, hide))
    assert (reading.table.names(), reading.sheets) == (["a", "b"], ())


def test_a_second_table_on_a_sheet(read):
    stacked = [["a", "b"], [1, 2], [3, 4], [], ["Staff"], ["name", "age"], ["Ash", 30], ["Elm", 40]]
    content = workbook({"One": stacked, "Two": [["c", "d"], [3, 4]]})
    assert read(content).sheets == ("One", "Two", "One, table 1", "One, table 2")
    assert read(content, sheet="One, table 2").table.names() == read(content, sheet=4).table.names() == ["name", "age"]


def test_members_of_an_archive(read):
    content = zipped({"2023/a.csv": "a,b\n1,2\n", "b.json": '[{"c": 3, "d": 4}]'})
    assert read(content).sheets == ("2023/a.csv", "b.json")
    assert read(content, sheet="b").table.names() == ["c", "d"]


def test_merged_cells_in_an_offset_table(as_csv):
    def fill(book):
        sheet = book.worksheets()[0]
        sheet.merge_range("B2:G2", "Sales by region")
        sheet.merge_range("B4:B5", "Region")
        sheet.merge_range("C4:C5", "Shop")
        sheet.merge_range("D4:E4", "Units")
        sheet.merge_range("F4:G4", "Value")
        sheet.write_row("D5", ["Q1", "Q2", "Q1", "Q2"])
        sheet.merge_range("B6:B7", "North")
        sheet.write_row("C6", ["York", 1, 2, 10, 20])
        sheet.write_row("C7", ["Hull", 3, 4, 30, 40])
        sheet.write_row("B8", ["South", "Bath", 5, 6, 50, 60])
        sheet.merge_range("B9:C9", "Total")
        sheet.write_row("D9", [9, 12, 90, 120])

    content = workbook({"a": []}, fill)
    assert as_csv(content) == (
        "Region,Shop,Units Q1,Units Q2,Value Q1,Value Q2\n"
        "North,York,1,2,10,20\nNorth,Hull,3,4,30,40\nSouth,Bath,5,6,50,60\n"
    )
    assert as_csv(content, header_row=5).startswith("Region,Shop,Q1,Q2,Q1 2,Q2 2\nNorth,York")


def test_cells_are_read_as_the_sheet_shows_them(read):
    def fill(book):
        sheet = book.worksheets()[0]
        shown = {"0.0%": [0.063, 0.07], "[$€-407]#,##0": [5, 6], "00000": [2134, 10001], "hh:mm": [time(9), time(10)]}
        for column, (code, cells) in enumerate(shown.items(), 1):
            sheet.write_column(1, column, cells, book.add_format({"num_format": code}))

    table = read(workbook({"a": [[None, "growth", "price", "zip", "opens"]]}, fill)).table
    assert table.frame.to_numpy().tolist() == [[6.3, 5, "02134", "09:00:00"], [7, 6, "10001", "10:00:00"]]
    assert table.units == {"growth": "%", "price": "€"}


def test_formatting_far_from_the_table_does_not_count(as_csv):
    def paint(book):
        book.worksheets()[0].write_blank("XFD1048576", None, book.add_format({"bold": True}))

    assert as_csv(workbook({"a": [["a", "b"], [1, 2]]}, paint)) == "a,b\n1,2\n"


def locked_zip():
    content = bytearray(zipped({"a.csv": CSV}))
    content[content.rindex(b"PK\x01\x02") + 8] |= 1
    return bytes(content)


REFUSED = {
    "is empty": [b"", gzip.compress(b"")],
    "has no rows of data": [b"\n \n", b"a,b,c\n", b"[]", workbook({"a": []})],
    "not a kind of file": [b"\x7fELF\x02\x01" + bytes(range(256)), bytes(range(256)) * 9],
    "web page, XML or a document": [b"<!DOCTYPE html><html><body>Sign in</body></html>", b"%PDF-1.7\n1 0 obj\n"],
    "damaged": [XLSX[:-200], PARQUET[:-20], gzip.compress(CSV.encode())[:-12], saved(xls)[:700]],
    "password. Send a copy": [locked_zip(), b"\xd0\xcf\x11\xe0" + bytes(508) + "EncryptedPackage".encode("utf-16-le")],
    "holds no table": [zipped({"a.mp3": b"1", "b.mp3": b"2"})],
    "not valid JSON at line 2": [b'[{"a": 1},\n{"a": oops}]'],
    "archive within archives": [gzip.compress(gzip.compress(gzip.compress(CSV.encode())))],
    "more than 5,000 columns": [b"a," * 5001 + b"\n" + b"1," * 5001, workbook({"a": [range(5001), range(5001)]})],
    "more than 5,000,000 rows": [
        gzip.compress(b"n\n" + b"1\n" * 5_000_001, 1),
        gzip.compress(b"[" + b"{}," * 5_000_001, 1),
        saved(lambda buffer: parquet.write_table(pa.table({"n": pa.nulls(5_000_001)}), buffer)),
    ],
    "spans more than": [workbook({"a": [["a"]]}, lambda book: book.worksheets()[0].write(1_000_000, 4000, 1))],
}


@pytest.mark.parametrize(
    ("reason", "content"),
    [pytest.param(reason, content, id=reason) for reason, contents in REFUSED.items() for content in contents],
)
def test_refusals_name_the_file_and_the_reason(read, reason, content):
    with pytest.raises(UnreadableFile, match=f"sales.csv .*{reason}"):
        read(content)


def test_a_file_past_the_size_limit(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", len(CSV) - 1)
    with pytest.raises(UnreadableFile, match="is larger than"):
        read(CSV)


@pytest.mark.parametrize(
    "content",
    [XLSX, zipped({"a.csv": CSV * 9}), gzip.compress(CSV.encode() * 9) + gzip.compress(b"\n"), PARQUET],
    ids=["xlsx", "zip", "gzip that understates its size", "parquet"],
)
def test_a_file_that_unpacks_past_the_limit(read, monkeypatch, content):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 200)
    with pytest.raises(UnreadableFile, match="unpacks to more than"):
        read(content)


def test_line_breaks_in_cells_do_not_count_as_rows(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 2)
    assert len(read('n,remark\n1,"a\nb\nc"\n2,"d\ne"\n').table) == 2
