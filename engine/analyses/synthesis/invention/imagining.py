"""Asks the language model for rows, a batch at a time, until there are enough."""

import json
import time

from pydantic import BaseModel

from engine.analyses.synthesis.invention.replies import Row, harvest
from engine.core import llm
from engine.core.settings import Settings

BATCH = 25
TOKENS = 3000
TEMPERATURE = 0.8
RETRIES = 3
FRUITLESS_REPLIES = 3
ROWS_RECALLED = 5
SHARE_OF_JOB = 0.6
"""No batch starts later than this into the job's time, so that the rows so far are not lost to its deadline."""

INSTRUCTIONS = """\
You invent rows for a table. Reply with JSON Lines and nothing else: one flat JSON object on each line, one for each \
row, all with the same keys. The keys are the column names. Write numbers as plain JSON numbers, and dates as \
YYYY-MM-DD. Make the rows varied, plausible and consistent. Never describe a real private person."""


class Transcript(BaseModel, frozen=True):
    """All that the table is made from, so that it can be made again without the service."""

    model: str
    wishes: tuple[str, ...]
    """The description, then its refinements."""
    replies: tuple[str, ...]
    trouble: str = ""
    """Why the asking ended early."""


def interview(settings: Settings, wishes: tuple[str, ...], wanted: int) -> Transcript:
    deadline = time.monotonic() + SHARE_OF_JOB * settings.job_seconds
    replies: list[str] = []
    rows: list[Row] = []
    batch, fruitless, most, trouble = BATCH, 0, 0, ""
    while len(rows) < wanted and fruitless < FRUITLESS_REPLIES:
        if time.monotonic() > deadline:
            trouble = "The language model is too slow to write more in the time that I am allowed."
            break
        request = _request(wishes, rows, min(batch, wanted - len(rows)), again=fruitless > 0)
        try:
            reply = llm.complete(
                settings,
                INSTRUCTIONS,
                request,
                tokens=TOKENS,
                temperature=TEMPERATURE,
                seconds=settings.llm_seconds,
                retries=RETRIES,
            )
        except llm.Unavailable as error:
            trouble = str(error)
            break
        replies.append(reply.text)
        rows = harvest(replies, wanted).rows
        fruitless, most = (0, len(rows)) if len(rows) > most else (fruitless + 1, most)
        batch = max(1, batch // 2) if reply.cut_short else batch
    return Transcript(model=str(settings.llm_model), wishes=wishes, replies=tuple(replies), trouble=trouble)


def _request(wishes: tuple[str, ...], so_far: list[Row], count: int, *, again: bool) -> str:
    lines = [f"The table: {wishes[0]}", *(f"A change, which overrides what is above: {each}" for each in wishes[1:])]
    if so_far:
        lines.append(
            f"The table has {len(so_far)} rows so far. Keep exactly these keys, and repeat no row. The last are:"
        )
        lines += [json.dumps(row, ensure_ascii=False) for row in so_far[-ROWS_RECALLED:]]
    if again:
        lines.append("Your last reply held no new row that could be read. Start with { and write only JSON objects.")
    return "\n".join([*lines, f"Write {count} new rows as JSON objects, one on each line."])
