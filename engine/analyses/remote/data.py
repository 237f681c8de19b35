"""A dataset from the operator's data service."""

from dataclasses import replace
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Annotated

from pydantic import Field

from engine.core import overview
from engine.core.wording import sentence
from engine.daw.registry import Goal, operation
from engine.daw.services import service_named
from engine.daw.work import Calls, NewFile, Scene, Work
from engine.files.limits import MAX_BYTES
from engine.files.reader import read_file
from engine.services import calling, contract


def _check(scene: Scene, service: str, **_: object) -> Scene:
    return Calls.adding(scene, service_named(scene, service, "data"), lambda _: 1)


@operation(
    parent="invention",
    goal=Goal.TRANSFORM,
    description="fetch {name} from {service}",
    explanation="Asks a data service, which whoever runs me has registered, for a file by its name. The file "
    "then joins the thread like an attachment.",
    illustration="Get this month's labelled photos from the team's store.",
    example='fetchData("warehouse", "orders.csv")',
    check=_check,
)
def fetch_data(
    work: Work, service: str, name: Annotated[str, Field(min_length=1, max_length=200)], replies: str | None = None
) -> Work:
    source, outside = work.outside.services[service], work.outside
    calling.book(outside, source, 0 if replies else 1)
    if replies:
        content = work.files.recall(replies)
    else:
        wanted = contract.Wanted(name=name).model_dump_json()
        content = calling.persistently(
            outside, source, lambda: calling.post_json(source, contract.FETCH, wanted, MAX_BYTES)
        )
    with NamedTemporaryFile() as file:
        Path(file.name).write_bytes(content)
        reading = read_file(Path(file.name), name)
    work = replace(work, table=reading.table, label=None).put(NewFile(Path(name).name, reading.table))
    work = work.lead(f"I fetched {name} from {service}: {overview.size(reading.table.schema)}.")
    taken = (f"{each.question} I took: {next(iter(each.choices))}." for each in reading.doubts)
    return work.note(*map(sentence, reading.notes), *taken).decide(replies=replies or work.files.keep(content))
