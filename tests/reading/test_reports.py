"""A table written as a pivot, a sectioned report or with continuation rows gives the plain table's totals."""

import io

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

REGIONS = ["North", "South", "East", "West", "Centre", "Islands"]
SHOPS = ["Leeds", "York", "Hull", "Bath", "Derby", "Perth", "Truro", "Ely"]
DRINKS = ["Tea", "Coffee", "Cocoa", "Juice", "Water", "Cider"]
SEEDS = range(8)


def plain(random, levels):
    """Two or more members in each group, and a figure or two for each of the innermost."""
    rows = [()]
    for names in (REGIONS, SHOPS, DRINKS)[-levels:]:
        rows = [(*row, name) for row in rows for name in sorted(random.choice(names, random.integers(3, 5), False))]
    table = pd.DataFrame(rows, columns=["region", "shop", "drink"][-levels:])
    table["cups"] = random.integers(5, 900, len(table))
    return table.assign(paid=random.integers(100, 90_000, len(table)) / 100) if random.random() < 0.5 else table


def lines_of(table, path=()):
    """What a report may print: ("open" or "close", path, sums) around each group, and ("row", path, figures)."""
    labels = [name for name in table if name not in ("cups", "paid")]
    for name, group in table.groupby(labels[len(path)], sort=False):
        sums = group.drop(columns=labels).sum().round(2).tolist()
        if len(path) == len(labels) - 1:
            yield "row", (*path, name), sums
        else:
            yield "open", (*path, name), sums
            yield from lines_of(group, (*path, name))
            yield "close", (*path, name), sums


def compact(table, levels):
    yield ["Row Labels", *table.columns[levels:]]
    yield from (["  " * (len(path) - 1) + path[-1], *sums] for kind, path, sums in lines_of(table) if kind != "close")
    yield ["Grand Total", *table.iloc[:, levels:].sum().round(2)]


def compact_without_indents(table, levels):
    return ([row[0].strip(), *row[1:]] for row in compact(table, levels))


def outline(table, levels):
    yield list(table)
    for kind, path, sums in lines_of(table):
        if kind != "close":
            yield [*[""] * (len(path) - 1), path[-1], *[""] * (levels - len(path)), *sums]


def tabular(table, levels, subtotals=True):
    yield list(table)
    before = ()
    for kind, path, sums in lines_of(table):
        if kind == "row":
            yield [*("" if path[:end] == before[:end] else path[end - 1] for end in range(1, levels + 1)), *sums]
            before = path
        elif kind == "close" and subtotals:
            yield [*[""] * (len(path) - 1), f"{path[-1]} Total", *[""] * (levels - len(path)), *sums]


def tabular_without_subtotals(table, levels):
    return tabular(table, levels, subtotals=False)


def unnamed_subtotals(table, levels):
    yield list(table)
    yield from ([*path, *[""] * (levels - len(path)), *sums] for kind, path, sums in lines_of(table) if kind != "open")


def sectioned(table, levels, indent="  ", totals=True):
    yield from (["Sales report"], [], ["", *table.columns[levels:]])
    for kind, path, sums in lines_of(table):
        margin = indent * (len(path) - 1)
        if kind != "close":
            yield [margin + path[-1], *(sums if kind == "row" else ())]
        elif totals:
            yield [f"{margin}Total {path[-1]}", *sums]


def sectioned_without_indents(table, levels):
    return sectioned(table, levels, indent="")


def sectioned_without_totals(table, levels):
    return sectioned(table, levels, totals=False)


def stepped(table, levels):
    for label, *figures in filter(None, sectioned(table, levels)):
        depth = (len(label) - len(label.lstrip())) // 2
        yield [*[""] * depth, label.strip(), *[""] * (levels - depth - 1), *figures]


def ledger(table, levels):
    yield ["", "date", "drink", *table.columns[levels:]]
    for kind, path, sums in lines_of(table):
        yield {
            "open": [path[-1]],
            "row": ["", "2025-01-31", path[-1], *sums],
            "close": [f"Total for {path[-1]}", "", "", *sums],
        }[kind]


def as_csv(rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def as_xlsx(rows):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for place, row in enumerate(rows):
            sheet.write_row(place, 0, row)
            if row and row[0].startswith(" "):
                indent = (len(row[0]) - len(row[0].lstrip())) // 2
                sheet.write(place, 0, row[0].strip(), book.add_format({"indent": indent}))
    return content.getvalue()


def totals_by_label(frame):
    labels = frame.select_dtypes(exclude=["number", "datetime"]).astype(object).fillna("")
    return frame["cups"].groupby(labels.apply(lambda row: " ".join(sorted(row)), axis=1)).sum().to_dict()


@pytest.mark.parametrize(
    "form",
    [
        *(compact, compact_without_indents, outline, tabular, tabular_without_subtotals, unnamed_subtotals),
        *(sectioned, sectioned_without_indents, sectioned_without_totals, stepped, ledger),
    ],
)
def test_a_report_gives_the_totals_of_its_plain_table(read, form):
    for seed in SEEDS:
        levels = 2 + seed % 2
        table = plain(np.random.default_rng(seed), levels)
        reading = read((as_xlsx if seed % 4 > 1 else as_csv)(form(table, levels)))
        assert (seed, totals_by_label(reading.table.frame), reading.doubts) == (seed, totals_by_label(table), ())


@pytest.mark.parametrize("key_repeated", [True, False])
def test_continuation_rows_get_their_labels_and_never_the_total(read, key_repeated):
    for seed in SEEDS:
        random = np.random.default_rng(seed)
        orders = pd.DataFrame({"order": [f"A{n}" for n in range(8)], "status": random.choice(["paid", "open"], 8)})
        orders = orders.assign(zip=random.choice([10115, 20095], 8), coupon=["SPRING", None] * 4)
        lines = orders.loc[orders.index.repeat([3, 2, *random.integers(1, 4, 6)])].reset_index(drop=True)
        lines = lines.assign(drink=random.choice(DRINKS, len(lines)), cups=random.integers(1, 9, len(lines)))
        lines.insert(4, "total", lines.groupby("order").cups.transform("sum") * 3)
        written = lines.astype(object)
        written.iloc[lines.order.duplicated(), int(key_repeated) : 5] = None
        found = read(written.to_csv(index=False)).table.frame
        assert found["total"].sum() == lines.cups.sum() * 3
        for name in ("order", "status", "zip"):
            assert found.groupby(name).cups.sum().to_dict() == lines.groupby(name).cups.sum().to_dict()


@pytest.mark.parametrize("share", [0.1, 0.3, 0.6])
def test_an_ordinary_table_with_real_gaps_is_never_filled_in(read, share):
    for seed in range(30):
        random = np.random.default_rng(seed)
        rows = int(random.integers(12, 60))
        table = pd.DataFrame(
            {
                "region": np.sort(random.choice(REGIONS, rows)),
                "name": [f"Person {number}" for number in random.permutation(rows)],
                "drink": random.choice(DRINKS, rows),
                "day": pd.date_range("2025-01-01", periods=rows),
            }
        ).sample(frac=1, axis=1, random_state=seed)
        table = table.assign(cups=random.integers(1, 9, rows), paid=random.integers(100, 900, rows) / 10)
        for name in table.columns[: random.integers(1, 4)] if seed % 2 else table:
            table[name] = table[name].mask(random.random(rows) < share)
        table = table.dropna(thresh=2)
        found = read(table.to_csv(index=False)).table.frame
        assert (seed, found.count().to_dict()) == (seed, table.count().to_dict())
