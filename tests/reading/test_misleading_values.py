"""What would make a figure wrong if it were taken as written: stand-ins, totals, time zones, bounds and percentages."""

import io
import struct
import zipfile

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
import xlwt
from odf import opendocument
from odf import table as odf_table
from odf import text as odf_text

from tests.threads import file

random = np.random.default_rng(0)


def csv_of(**columns):
    return pd.DataFrame(columns).to_csv(index=False)


def with_code(values, code, every=12):
    return np.where(np.arange(len(values)) % every == 0, code, values)


@pytest.mark.parametrize(
    ("name", "values", "code"),
    [
        ("warmth", random.normal(18, 4, 300).round(1), -999),
        ("warmth", random.normal(0, 15, 300).round(1), -99.9),
        ("height", random.integers(-400, 8000, 300), -9999),
        ("income", random.integers(20_000, 90_000, 300), -99),
        ("density", random.normal(2, 0.2, 300).round(2), -999.25),
        ("age", random.integers(18, 90, 300), 999),
        ("rating", random.integers(1, 6, 300), 99),
        ("smokes", random.integers(0, 2, 300), -99),
    ],
)
def test_a_stand_in_is_missing(read, name, values, code):
    content = csv_of(site="A", **{name: with_code(values, code)})
    reading = read(content)
    assert reading.table.frame[name].mean() == pytest.approx(np.nanmean(with_code(values, np.nan)))
    assert not reading.doubts
    assert read(content, stand_ins={name: "real"}).table.frame[name].count() == 300


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("price", [49, 120, 999, 15] * 10),
        ("plan", [9, 29, 99, 999] * 10),
        ("visits", [*range(0, 990, 7), 999, 999]),
        ("age", [*range(18, 95), 99]),
        ("sentiment", [-1, 0, 1] * 20),
        ("goals ahead", [-1, 0, 0, 1, 2, 3, 5] * 9),
        ("quantity", [-1, -1, *[1, 2, 3, 4] * 20]),
        ("amount", [999, 499, 250, -999] * 5),
        ("balance", [*range(-900, 2000, 37), -999]),
        ("score", [10, 20, 99]),
    ],
)
def test_a_real_999_or_minus_one_stays_unasked(read, name, values):
    reading = read(csv_of(site="A", **{name: values}))
    assert (reading.table.frame[name].tolist(), reading.doubts, reading.caveats) == (values, (), ())


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("age", with_code(random.integers(18, 90, 60), -1)),
        ("amount", with_code(-random.integers(5, 60, 60), -999)),
        ("stock", with_code(random.integers(1, 20, 60), 999)),
        ("ends", ["2024-01-31", "2025-06-30", "9999-12-31"]),
        ("seen", ["2024-01-31", "2025-06-30", "1900-01-01"]),
    ],
)
def test_what_could_be_either_is_asked(read, name, values):
    content = csv_of(site="A", **{name: values})
    assert [(doubt.option, doubt.columns) for doubt in read(content).doubts] == [("stand_ins", (name,))]
    missing, real = (read(content, stand_ins={name: told}).table.frame[name] for told in ("missing", "real"))
    assert (missing.hasnans, real.hasnans) == (True, False)


def jobs(seed):
    index = pd.MultiIndex.from_product([range(2015, 2021), ["Men", "Women"], ["Farms", "Mills", "Shops"]])
    parts = index.to_frame(index=False, name=["year", "sex", "sector"])
    return parts.assign(jobs=np.random.default_rng(seed).integers(100, 900, len(parts)))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("word", ["Total", "All", "Total, all kinds", "T"])
def test_totals_among_the_rows_are_skipped(read, seed, word):
    table = parts = jobs(seed)
    for name, other in (("sector", "sex"), ("sex", "sector"))[: 1 + seed % 2]:
        table = pd.concat([table, table.groupby(["year", other], as_index=False).jobs.sum().assign(**{name: word})])
    table = table.sample(frac=1, random_state=seed).assign(code=lambda rows: rows.sector.str[:2] + "1")
    content = table.to_csv(index=False)
    assert (read(content).table.frame["jobs"].sum(), read(content).doubts) == (parts.jobs.sum(), ())
    assert len(read(content, total_rows="keep").table) == len(table)


def test_a_total_without_its_parts_stays(read):
    content = "year,sex,n\n2019,Total,40\n2020,M,10\n2020,F,12\n2020,Total,22\n2021,M,11\n2021,F,15\n2021,Total,26\n"
    assert read(content).table.frame["n"].tolist() == [40, 10, 12, 11, 15]


def test_a_shop_called_total_stays_unasked(read):
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 60, 200), "D")
    shops = random.choice(["Total", "Shell", "Esso"], 200)
    reading = read(csv_of(day=days, shop=shops, paid=random.integers(20, 90, 200)))
    assert (len(reading.table), reading.doubts) == (200, ())


def test_totals_that_do_not_add_up_are_asked_about_where_they_would_be_mixed_in(thread):
    rates = "year,sex,rate\n" + "".join(f"{y},Men,4\n{y},Women,8\n{y},Total,5.5\n" for y in (2020, 2021, 2022))
    assert thread.say("groupBy(sex) mean(rate)", file("rates.csv", rates)).outcome.value["Total"] == 5.5
    assert thread.say("mean(rate)").outcome.status == "asks"
    assert thread.press("Leave them out").outcome.value == 6


@pytest.mark.parametrize(
    ("sent", "received", "hours"),
    [
        ("2024-01-05T10:00:00-05:00", "2024-01-05T15:30:00Z", 0.5),
        ("2024-01-05 10:00 +0100", "2024-01-05 10:00 UTC", 1),
        ("2024-01-05 10:00 PST", "2024-01-05 14:00 EST", 1),
        ("2024-03-09T23:30-05:00", "2024-03-10T23:30-04:00", 23),
    ],
)
def test_time_zones_count_and_the_first_column_keeps_its_clock(read, sent, received, hours):
    frame = read(csv_of(sent=[sent] * 2, received=received)).table.frame
    assert (frame.received - frame.sent).tolist() == [pd.Timedelta(hours=hours)] * 2
    assert frame.sent[0] == pd.Timestamp(sent[:16])


@pytest.mark.parametrize("zone", ["America/New_York", "Australia/Sydney", "Europe/London"])
def test_a_file_in_one_zone_keeps_its_local_days(read, zone):
    times = pd.date_range("2024-01-01 23:30", periods=400, freq="D", tz=zone)
    assert read(csv_of(at=times, n=7)).table.frame["at"].tolist() == times.tz_localize(None).tolist()


def test_neighbouring_zones_are_not_summer_time(read):
    frame = read(csv_of(at=["2024-01-05T10:00Z", "2024-01-06T10:00+01:00", "2024-01-07T10:00Z"], n=7)).table.frame
    assert frame["at"].dt.hour.tolist() == [10, 9, 10]


def test_zones_in_parquet_count(read):
    sent = pd.date_range("2024-01-05 10:00", periods=3, tz="America/New_York")
    frame = read(pd.DataFrame({"sent": sent, "received": sent.tz_convert("UTC")}).to_parquet()).table.frame
    assert frame.sent.equals(frame.received)


def test_a_bound_is_asked_about_and_then_said(thread):
    cases = csv_of(town=list("ABCDEF"), cases=["10", "<5", "25", "<5", "47", "< 5"], beds=[3, 9, 4, 8, 2, 7])
    assert thread.say("sum(beds)", file("cases.csv", cases)).outcome.value == 33
    assert thread.say("sum(cases)").outcome.status == "asks"
    assert thread.press("As 2.5").outcome.value == 89.5
    assert '3 values like "<5", which I counted as 2.5' in thread.say("mean(cases)").text
    assert "<5" not in thread.say("sum(beds)").text


def xlsx(rows):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        sheet, percent = book.add_worksheet(), book.add_format({"num_format": "0.0%"})
        for row, cells in enumerate(rows):
            for column, cell in enumerate(cells):
                sheet.write(row + 1, column + 1, cell, percent if isinstance(cell, float) else None)
    return content.getvalue()


def xls(rows):
    content, book = io.BytesIO(), xlwt.Workbook()
    sheet, percent = book.add_sheet("a"), xlwt.easyxf(num_format_str="0.0%")
    for row, cells in enumerate(rows):
        for column, cell in enumerate(cells):
            sheet.write(row + 1, column + 1, cell, percent if isinstance(cell, float) else xlwt.Style.default_style)
    book.save(content)
    return content.getvalue()


def ods(rows):
    content, book, sheet = io.BytesIO(), opendocument.OpenDocumentSpreadsheet(), odf_table.Table(name="a")
    sheet.addElement(odf_table.TableRow(numberrowsrepeated=2))
    for cells in rows:
        sheet.addElement(row := odf_table.TableRow())
        row.addElement(odf_table.TableCell(numbercolumnsrepeated=2))
        for cell in cells:
            number = {"valuetype": "percentage" if isinstance(cell, float) else "float", "value": cell}
            row.addElement(made := odf_table.TableCell(**{"valuetype": "string"} if isinstance(cell, str) else number))
            made.addElement(odf_text.P(text=str(cell)))
    book.spreadsheet.addElement(sheet)
    book.write(content)
    return content.getvalue()


def xlsb(rows):
    """No library writes this format, so here are the few records that a sheet needs."""

    def record(kind, body=b""):
        return bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7]) + bytes([len(body)]) + body

    def text(words):
        return struct.pack("<I", len(words)) + words.encode("utf-16-le")

    sheet = record(148, struct.pack("<4I", 0, len(rows) - 1, 0, len(rows[0]) - 1)) + record(145)
    for row, cells in enumerate(rows):
        sheet += record(0, struct.pack("<I", row) + bytes(13))
        for column, cell in enumerate(cells):
            start = struct.pack("<II", column, isinstance(cell, float))
            sheet += (
                record(6, start + text(cell)) if isinstance(cell, str) else record(5, start + struct.pack("d", cell))
            )
    styles = b"".join(record(47, struct.pack("<HH", 0, code) + bytes(12)) for code in (0, 10))
    link = '<Relationship Id="rId1" Target="worksheets/1.bin"/>'
    members = {
        "xl/workbook.bin": record(156, bytes(8) + text("rId1") + text("a")) + record(144) + record(132) + record(157),
        "xl/_rels/workbook.bin.rels": f"<Relationships>{link}</Relationships>",
        "xl/styles.bin": record(617, struct.pack("<I", 2)) + styles,
        "xl/worksheets/1.bin": record(129) + sheet + record(146) + record(130),
    }
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


@pytest.mark.parametrize("written", [xlsx, xls, ods, xlsb])
def test_a_percentage_is_the_same_in_every_format(read, written):
    rows = [["shop", "growth", "mixed"], ["North", 0.063, 40], ["South", 0.07, 0.125], ["East", 1.2, 7]]
    table, plain = (
        read(written(rows)).table,
        read("shop,growth,mixed\nNorth,6.3%,40\nSouth,7%,12.5%\nEast,120%,7\n").table,
    )
    pd.testing.assert_frame_equal(table.frame, plain.frame)
    assert table.units == plain.units
