"""Any table in any dialect reads back equal, and no bytes crash the reader."""

import csv
import gzip
import io
from datetime import date

import pandas as pd
import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from engine.core.errors import UnreadableFile
from engine.files.formats import delimited

# Shrinking a failure takes minutes; allow the phase when there is one to study.
SEEDED = settings(derandomize=True, deadline=None, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
WORDS = ["Tea", "Green tea", "Ash, Ann", 'the "best"', "O'Brien", "a;b", "Zürich", "two\nlines", "x|y", "Total Wine"]
CELLS = {
    "whole": st.integers(-(10**7), 10**7),
    "amount": st.integers(-(10**8), 10**8).map(lambda cents: cents / 100),
    "day": st.dates(date(1960, 1, 1), date(2040, 1, 1)),
    "word": st.sampled_from(WORDS),
}
DIALECTS = st.fixed_dictionaries(
    {
        "delimiter": st.sampled_from(",;\t|"),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        "line_end": st.sampled_from(["\n", "\r\n", "\r"]),
        "encoding": st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
        "marks": st.sampled_from([("", "."), (",", "."), ("", ","), (".", ","), (" ", ",")]),
        "brackets": st.booleans(),
        "dates": st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y"]),
        "missing": st.sampled_from(["", "NA", "n/a", "NULL"]),
        "above": st.sampled_from([[], [["Sales report"], []], [["# exported on Monday"]]]),
        "below": st.sampled_from([[], [[], ["Source: the tills"]]]),
        "trailing": st.booleans(),
        "gzipped": st.booleans(),
    }
)


@st.composite
def tables(draw):
    """Rows of cells. The first settles the order of dates and the decimal mark, which could else be ambiguous."""
    kinds = draw(st.permutations(["amount", *draw(st.lists(st.sampled_from(list(CELLS)), min_size=1, max_size=5))]))
    first = [{"whole": 7, "amount": 0.25, "day": date(2020, 1, 31), "word": "Tea"}[kind] for kind in kinds]
    rows = st.tuples(*(CELLS[kind] if kind == "amount" else st.none() | CELLS[kind] for kind in kinds))
    names = [f"{kind} {letter}" for kind, letter in zip(kinds, "abcdef", strict=False)]
    return names, [first, *map(list, draw(st.lists(rows, min_size=1, max_size=12)))]


def spelt(cell, dialect):
    if cell is None:
        return dialect["missing"]
    if isinstance(cell, date):
        return cell.strftime(dialect["dates"])
    if isinstance(cell, str):
        return cell
    digits = f"{abs(cell):,.{0 if isinstance(cell, int) else 2}f}"
    digits = digits.translate(dict(zip(b",.", dialect["marks"], strict=True)))
    return digits if cell >= 0 else f"({digits})" if dialect["brackets"] else f"-{digits}"


def written(names, rows, dialect):
    text = io.StringIO()
    lines = [[*row, *[""] * dialect["trailing"]] for row in [names, *([spelt(c, dialect) for c in r] for r in rows)]]
    writer = csv.writer(text, delimiter=dialect["delimiter"], quoting=dialect["quoting"], lineterminator="\n")
    writer.writerows(dialect["above"] + lines + dialect["below"])
    content = text.getvalue().replace("\n", dialect["line_end"]).encode(dialect["encoding"])
    return gzip.compress(content) if dialect["gzipped"] else content


def cells_of(frame):
    return [
        [None if pd.isna(cell) else cell.date() if isinstance(cell, pd.Timestamp) else cell for cell in row]
        for row in frame.astype(object).to_numpy()
    ]


@SEEDED
@given(table=tables(), dialect=DIALECTS)
def test_a_table_in_any_dialect_reads_back_equal(read, table, dialect):
    names, rows = table
    frame = read(written(names, rows, dialect)).table.frame
    assert (list(frame), cells_of(frame)) == (names, rows)


PIECES = [
    *b",;\t|\"'\n\r #-=.{}[]:0\x00\xff".replace(b"", b"~").split(b"~"),
    b"12",
    b"1,5",
    b"Total",
    b"a",
    b"2024-01-02",
]
STARTS = [b"", b"", b"", b"PK\x03\x04", b"\x1f\x8b", b"PAR1\x15", b"\xd0\xcf\x11\xe0", b"\xff\xfe", b'[{"a":', b"sep="]
BYTES = st.binary(max_size=300) | st.lists(st.sampled_from(PIECES), max_size=80).map(b"".join)


@settings(SEEDED, max_examples=400)
@given(start=st.sampled_from(STARTS), rest=BYTES)
def test_any_bytes_give_a_table_or_a_refusal(read, start, rest):
    try:
        table = read(start + rest).table
    except UnreadableFile as refusal:
        assert "sales.csv" in str(refusal)
    else:
        assert table.schema.rows > 0
        assert table.frame.columns.is_unique


@pytest.mark.parametrize(
    "odd_row",
    [
        "",
        "7,short\n",
        "7,a,closed\n",
        "7,a,NA\n",
        '7,a,"1,200"\n',
        "7,a,b,1.5\n",
        '7,"open,1.5\n',
        '7,"two\nlines",1.5\n',
        '7, "a, b",1.5\n',
        "\n",
    ],
)
def test_a_long_file_reads_the_same_in_blocks(read, monkeypatch, odd_row):
    rows = [f'{number},"shop {number % 7}, York",{number * 0.37:.2f}\n' for number in range(3000)]
    content = "id,shop,amount\n" + "".join(rows[:2000]) + odd_row + "".join(rows[2000:])
    monkeypatch.setattr(delimited, "FIRST_BLOCK", len(content))
    whole = read(content).table.frame
    monkeypatch.setattr(delimited, "FIRST_BLOCK", 7000)
    monkeypatch.setattr(delimited, "BLOCK", 100)
    assert len(whole) == 3000 + bool(odd_row.strip())
    pd.testing.assert_frame_equal(read(content).table.frame, whole)


def test_a_long_file_with_a_title_a_total_and_a_correction(read):
    amounts = [number * 0.25 for number in range(20_000)]
    rows = "".join(f"shop {number},{amount}\n" for number, amount in enumerate(amounts))
    content = f"Takings\nshop,amount\n{rows}All shops,{sum(amounts)}\n"
    assert read(content).table.frame["amount"].tolist() == amounts
    assert read(content, kinds={"amount": "identifier"}).table.frame["amount"].astype(float).tolist() == amounts
