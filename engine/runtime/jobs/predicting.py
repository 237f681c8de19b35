"""Scores a file with the model of an earlier run."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from engine.analyses.models.bag import Model
from engine.analyses.models.prediction.training import REFITTED, Trained
from engine.analyses.models.using.scoring import file_subject, read_for, with_predictions
from engine.core.errors import UnreadableFile, UserError
from engine.core.wording import counted, sentence
from engine.daw.checker import check
from engine.daw.executor import Finished, execute
from engine.daw.models import model_steps
from engine.daw.parser import parse
from engine.daw.work import Work
from engine.files import export
from engine.files.options import ReadOptions
from engine.runtime.jobs.job import keep_model
from engine.runtime.provenance.record import record_of
from engine.runtime.store.database import Store
from engine.runtime.store.datasets import StoredFiles, profile_of

OF_ANY_FILE = ("day_first", "decimal", "stand_ins", "bounds", "times")
"""What was said of reading the model's own file that holds for new rows too."""


def model_of(store: Store, run_id: str) -> tuple[Model, list[str]]:
    """The run's model, and a remark if it had to be fitted again."""
    record = record_of(store, run_id)
    steps, dataset = model_steps(parse(record.run.daw)), record.dataset
    if not steps.steps:
        raise UserError(f"Run {run_id} made no model. Ask me to predict a column first, and use that run.")
    files = StoredFiles(store, record.job.files, dataset)
    ran = execute(check(steps, files.scene(dataset.name)), Work(files.table(dataset.name), files, seed=record.run.seed))
    assert isinstance(ran, Finished), "a finished run's sentence holds every decision"
    keep_model(files, dataset, steps, ran)
    return ran.work.get(Trained).model, [REFITTED] if REFITTED in ran.work.answer.remarks else []


def _write_whole(rows: pd.DataFrame, out: Path) -> None:
    """A full disk must not leave half of the rows, nor spoil a file that was there."""
    if out.is_symlink() or (out.exists() and not out.is_file()):
        export.write(rows, out)
        return
    with TemporaryDirectory(dir=out.parent) as folder:
        export.write(rows, Path(folder, out.name))
        Path(folder, out.name).replace(out)


def predict(store: Store, run_id: str, file: Path, options: ReadOptions, out: Path) -> list[str]:
    """Writes the file's rows with their predictions, and returns what the person should know."""
    model, refitted = model_of(store, run_id)
    dataset = record_of(store, run_id).dataset
    told = profile_of(dataset).origin.options
    as_before = {name: getattr(told, name) for name in OF_ANY_FILE if getattr(options, name) in (None, {})}
    reading = read_for(model, file, options.model_copy(update=as_before))
    for doubt in reading.doubts:
        if doubt.option in ("day_first", "decimal") and set(doubt.columns) & set(model.problem.columns):
            raise UnreadableFile(f"{doubt.question} Say which with --day-first, --month-first or --decimal.")
    subject, remarks = file_subject(model, reading.table, file.name)
    try:
        _write_whole(with_predictions(subject), out)
    except OSError as error:
        raise UserError(f"I can't write {out}: {error.strerror or error}.") from None
    return [
        f"Scored {counted(len(reading.table), 'row')} into {out}.",
        *map(sentence, reading.notes),
        *remarks,
        *refitted,
    ]
