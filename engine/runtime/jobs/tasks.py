"""Work as it travels to a worker and back: a function's name and plain values, never code."""

import importlib
import logging
from collections.abc import Callable, Sequence
from typing import Any

from engine.core.errors import DISK_FULL, DiskFull, Fault, UnreadableFile, UserError, for_the_person
from engine.runtime.store.database import Store
from engine.runtime.store.models import new_id

Result = dict[str, Any]
_TASKS = {
    "run_job": "engine.runtime.jobs.job",
    "ingest": "engine.runtime.jobs.ingest",
    "open_sheet": "engine.runtime.jobs.ingest",
    "correct": "engine.runtime.jobs.ingest",
    "draw_graph": "engine.runtime.provenance.drawing",
    "write_up": "engine.runtime.jobs.writing_up",
    "annotate": "engine.runtime.jobs.annotating",
    "some_rows": "engine.runtime.jobs.previewing",
    "count_selected": "engine.runtime.jobs.selection",
    "impersonal_columns": "engine.runtime.jobs.disclosure",
}
"""All that a worker can be asked to run, each with its module. Every one takes the store first."""

log = logging.getLogger(__name__)


def perform(store: Store, task: str, arguments: Sequence[Any]) -> Result:
    try:
        function: Callable[..., Any] = getattr(importlib.import_module(_TASKS[task]), task)
        return {"value": function(store, *arguments)}
    except Exception as error:
        return failure(error)


def failure(error: Exception) -> Result:
    if told := for_the_person(error):
        return {"refusal": str(told), "unreadable": isinstance(told, UnreadableFile)}
    reference = new_id()
    log.error("A worker's task failed", exc_info=error, extra={"reference": reference})
    return {"reference": reference}


def value_of(result: Result) -> Any:
    if result.get("refusal") == DISK_FULL:
        raise DiskFull
    if "refusal" in result:
        raise (UnreadableFile if result["unreadable"] else UserError)(result["refusal"])
    if "reference" in result:
        raise Fault(f"A worker's task failed, under the reference {result['reference']}")
    return result["value"]
