"""A table that was pasted into a chat message."""

import csv
import re
from collections.abc import Callable
from itertools import groupby

FENCE = re.compile(r"```(?:[a-z]{1,10}(?=\n))?(.*?)```", re.S)
RULE = re.compile(r"[-=+|:─┼├┤┌┐└┘┬┴ ]*[-=─]{2}[-=+|:─┼├┤┌┐└┘┬┴ ]*")
FIGURE = re.compile(r"[-+($€£]*\d[\d.,:/ -]*[%)]?")
LONGEST_NAME = 6
"""In words."""

Splitter = Callable[[str], list[str]]


def _by(delimiter: str) -> Splitter:
    return lambda line: next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))


# From the surest sign of a table to the weakest. Prose has none of the first three.
SPLITTERS: dict[str, Splitter] = {
    "tabs": lambda line: line.split("\t") if "\t" in line.strip() or line.startswith("\t") else [line],
    "bars": lambda line: re.split("[|│]", line.strip().strip("|│")),
    "aligned": lambda line: re.split(r"\s{2,}", line.strip()),
    "semicolons": _by(";"),
    "commas": _by(","),
    "spaces": str.split,
}


def pasted_table(message: str) -> tuple[str, str] | None:
    """The rest of the message and the table's text, or None when the message holds no table."""
    message = re.sub(r"\r\n?", "\n", message)
    for fence in FENCE.finditer(message):
        if _longest_table(fence[1].split("\n"), fenced=True):
            return _joined(message[: fence.start()], message[fence.end() :]), fence[1].strip("\n") + "\n"
    lines = message.split("\n")
    if span := _longest_table(lines, fenced=False):
        return _joined(*lines[: span.start], *lines[span.stop :]), "\n".join(lines[span.start : span.stop]) + "\n"
    return None


def _joined(*pieces: str) -> str:
    return "\n".join(piece.strip() for piece in pieces if piece.strip())


def _longest_table(lines: list[str], fenced: bool) -> range | None:
    found = []
    for style, split in SPLITTERS.items():
        rows = [[cell.strip() for cell in split(line)] for line in lines]
        for tabular, run in groupby(range(len(lines)), lambda place: len(rows[place]) > 1 or _is_rule(lines[place])):  # noqa: B023
            places = list(run)
            content = _trimmed([place for place in places if not _is_rule(lines[place])], rows) if tabular else []
            if content and _is_table([rows[place] for place in content], style, fenced):
                start, end = content[0], content[-1] + 1
                start -= start > places[0] and _is_rule(lines[start - 1])
                end += end <= places[-1] and _is_rule(lines[end])
                found.append((len(content), range(start, end)))
    return max(found, key=lambda entry: entry[0])[1] if found else None


def _is_rule(line: str) -> bool:
    return bool(RULE.fullmatch(line.strip()))


def _trimmed(places: list[int], rows: list[list[str]]) -> list[int]:
    """Without the sentences before and after the table that happen to hold its delimiter."""
    widths = [len(rows[place]) for place in places]
    usual = max(widths, key=widths.count, default=0)

    def is_sentence(place: int) -> bool:
        row = rows[place]
        words = len(" ".join(row).split())
        spoken = row[-1].endswith(("?", ":")) or (len(row) != usual and words > len(row) + 2)
        return spoken and words > len(row) and not any(map(FIGURE.fullmatch, row))

    start = next((number for number, place in enumerate(places) if not is_sentence(place)), len(places))
    end = next((number for number in range(len(places), start, -1) if not is_sentence(places[number - 1])), start)
    return places[start:end]


def _is_table(rows: list[list[str]], style: str, fenced: bool) -> bool:
    width = max(map(len, rows))
    even = sum(len(row) == len(rows[-1]) for row in rows[1:]) >= 0.75 * (len(rows) - 1)
    if style in ("tabs", "bars"):
        return len(rows) >= 2 and (len(rows) > 2 or len(rows[0]) == len(rows[1])) and any(row[0] for row in rows)
    figures = any(
        sum(bool(FIGURE.fullmatch(row[place])) for row in rows[1:] if -len(row) <= place < len(row))
        >= 0.75 * (len(rows) - 1)
        for place in range(-width, width)
    )
    cells = [cell for row in rows for cell in row]
    named = all(len(cell.split()) <= LONGEST_NAME for cell in rows[0])
    if len(rows) < (2 if fenced else 3) or not named or not (even or (style == "aligned" and figures)):
        return False
    if style == "spaces":
        numeric = sum(bool(FIGURE.fullmatch(cell)) for cell in cells) >= len(cells) / 3
        listed = all(re.fullmatch(r"\d+[.)]|[-*•]", row[0]) for row in rows[1:])
        return numeric and not listed and all(len(row) == width for row in rows) and (fenced or len(rows) > 3)
    if style != "aligned" and len(rows[0]) != len(rows[-1]) and len(rows[0]) != len(rows[1]):
        return False
    if any(cell.count("(") != cell.count(")") for cell in rows[0] + rows[1]) or not all(rows[0][1:]):
        return False
    terse = len(" ".join(cells).split()) <= 1.5 * len(cells) and not any(cell.endswith(("?", "!")) for cell in cells)
    return figures or (terse and all(len(row) == width for row in rows) and (fenced or width > 2 or len(rows) > 3))
