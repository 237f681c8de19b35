"""Which of an answer's notes are seen with it, and which wait behind its Details button."""

import re
from collections.abc import Sequence

from engine.core.report import Report

MOST_POINTS = 3
NEGLIGIBLE = 0.01
"""The share of the rows that may be left out without a word beside the answer."""
ROWS_LEFT_OUT = re.compile(r"Left out ([\d,]+) (?:\w+ )?(?:rows?|lines?) with no ")
CAUTION = re.compile(
    r"""
    # Rows or columns that were not used, or not as they are.
      \b(left|leaves?)\ (\w+\ )?out\b | \b(skipped|dropped|filled|capped|bridged)\b | \b(used|took)\ the\ first\b
    | \ba\ (random|sample)\b | \brandom\ rows\b | \bnot\ (drawn|compared)\b | \bas\ missing\b | \bcounted\ a\ blank\b
    | \b(could\ not|couldn't|can't|cannot)\b | \bno\ match | \bunmatched\b | \bis\ empty\b | \bdoesn't\ use\b
    | \btaken\ whole\b | \bhas\ nothing\ for\b
    # Figures that may mislead.
    | \bincomplete\b | \bonly\ (part|in\ part|covers?|\d) | \bso\ far\b | \btoo\ (few|small|close|good)\b
    | \bleak | \bgives?\ (\w+\ ){0,3}away\b | \bafter\ the\ (fact|outcome)\b | \bknown\ (only\ )?after | \breverses\b
    | \bnever\ (seen|met|saw)\b | \b(outside|beyond)\ (the|what|any) | \bno\ better\ than\b | \blearned\ from\ th
    | \b(caution|careful|beware|unreliable|mislead\w*|rough|flatter\w*|once\ for\ each|not\ of\ all)\b
    | \b(may|might)\ (be|not|look|have)\b | \bnothing\ here\ is\ real\b | \bare\ invented\b
    | \b(take|with)\ care\b | \bdon't\ act\b | \buneven\b | \buncertain\b | \brely\ on\b | \bguessing\ there\b
    | \btoo\ short\b | \bnothing\ (at\ all\ was\ )?recorded\b | \bnot\ recorded\b | \bexpected\ counts\b | \btied\b
    | \bbeforehand\b | \baway\ almost\b | \brecorded\ twice\b | \boutweighs\b | \bover\ 100% | \bno\ finite\b
    | \bnot\ (a\ )?(cause|rate)s?\b | \b(does\ not|doesn't)\ show\b | \bneed\ not\ change\b | \breal\ effect\b
    | \bevery\ row\ with\ a\ value\b | \banother\ base\b | \bfewer\ than\ the\b | \bcounted\ in\ too\b
    # What became of rows on the way, and who may be given a file.
    | \b(blank\ there|became\ gaps|repeat\ an\ earlier|each\ matching\ row|was\ narrowed|read\ it\ as\ words)\b
    | \bshare\ it\ only\b | \bthe\ same\ as\ a\ row\b | \bcopies\b
    # What was assumed.
    | ^took\ .*\ as\ the\ event | \bI\ (took|set|aimed|assumed)\b | \bassumes\b
    """,
    re.IGNORECASE | re.VERBOSE,
)
"""The engine's own phrases for what bears on how far an answer can be trusted."""


def sorted_out(report: Report, rows: int, caveats: Sequence[str], room: int) -> tuple[list[str], list[str]]:
    """The points to show and the details. Cautions are always shown, together as the last point."""
    cautions = [note for note in report.notes if _is_a_caution(note, rows)]
    findings = [note for note in report.notes if note not in cautions and note not in report.remarks]
    if len(findings) + len(cautions) + len(caveats) <= room:
        points = [*(note for note in report.notes if note in findings or note in cautions), *caveats]
    else:
        warning = [" ".join([*cautions, *caveats])] if cautions or caveats else []
        points = [*findings[: max(room - len(warning), 0)], *warning]
    return points, [note for note in report.notes if note not in points and note not in cautions]


def _is_a_caution(note: str, rows: int) -> bool:
    if few := ROWS_LEFT_OUT.match(note):
        return int(few[1].replace(",", "")) > NEGLIGIBLE * rows
    return bool(CAUTION.search(note))
