"""Functions of words. What is searched for is always plain text, never a pattern."""

from collections.abc import Callable

import polars as pl

from engine.daw.functions.declaring import D, Function, N, T, W, finite


def text(cells: pl.Expr) -> pl.Expr:
    return cells.cast(pl.String)


def lower(cells: pl.Expr) -> pl.Expr:
    return text(cells).str.to_lowercase()


def _search(words: str, finds: Callable[[pl.Expr, str], pl.Expr], meaning: str = "") -> Function:
    return Function(words, {(W, W): T}, lambda x, part: finds(lower(x), part.lower()), meaning, written_out={1: ()})


def _part(cells: pl.Expr, separator: str, place: float) -> pl.Expr:
    index = int(place) - 1 if place > 0 else int(place)
    return text(cells).str.split(separator).list.get(index, null_on_oob=True).str.strip_chars()


def _first_number(cells: pl.Expr) -> pl.Expr:
    digits = text(cells).str.extract(r"(-?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?)")
    return finite(digits.str.replace_all(",", "", literal=True).cast(pl.Float64, strict=False))


FUNCTIONS: dict[str, Function] = {
    "contains": _search("{} contains {}", lambda x, part: x.str.contains(part, literal=True)),
    "startsWith": _search(
        "{} starts with {}", lambda x, part: x.str.starts_with(part), '`startsWith(x, "A")`: in either letter case'
    ),
    "endsWith": _search(
        "{} ends with {}", lambda x, part: x.str.ends_with(part), '`endsWith(x, ".org")`: in either letter case'
    ),
    "lower": Function("{} in small letters", {(W,): W}, lower, "`lower(x)`: in small letters"),
    "upper": Function("{} in capitals", {(W,): W}, lambda x: text(x).str.to_uppercase(), "`upper(x)`: in capitals"),
    "trim": Function(
        "{} trimmed", {(W,): W}, lambda x: text(x).str.strip_chars(), "`trim(x)`: without spaces at either end"
    ),
    "length": Function(
        "length of {}", {(W,): N}, lambda x: text(x).str.len_chars().cast(pl.Int64), "`length(x)`: how many characters"
    ),
    "left": Function(
        "the first {1} characters of {0}",
        {(W, N): W},
        lambda x, n: text(x).str.head(int(n)),
        "`left(x, 3)`: the first three characters",
        written_out={1: ()},
    ),
    "right": Function(
        "the last {1} characters of {0}",
        {(W, N): W},
        lambda x, n: text(x).str.tail(int(n)),
        "`right(x, 3)`: the last three characters",
        written_out={1: ()},
    ),
    "part": Function(
        'part {2} of {0}, split at "{1}"',
        {(W, W, N): W},
        _part,
        '`part(email, "@", 2)`: the second piece when split at @; -1 is the last',
        written_out={1: (), 2: ()},
    ),
    "replace": Function(
        '{} with "{}" as "{}"',
        {(W, W, W): W},
        lambda x, old, new: text(x).str.replace_all(old, new, literal=True),
        '`replace(x, "old", "new")`: with each "old" replaced',
        written_out={1: (), 2: ()},
    ),
    "concat": Function(
        {2: "{} followed by {}", 3: '{0} and {2}, joined by "{1}"'},
        {(W, W): W, (W, W, W): W},
        lambda *parts: pl.concat_str(map(text, parts)),
        '`concat(first, " ", last)`: two or three texts joined',
    ),
    "text": Function(
        "{}",
        {(N,): W, (D,): W, (W,): W},
        lambda x: text(x).str.replace(r"(\.0| 00:00:00\.0+|\.000000)$", ""),
        "`text(x)`: a number or a date as words",
    ),
    "number": Function("the number in {}", {(W,): N}, _first_number, "`number(x)`: the first number written in x"),
}
