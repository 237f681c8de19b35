"""Runs steps after a model that is fitted only once for all these tests."""

from engine.analyses.models.prediction.training import Trained
from engine.core.characteristics import characteristics
from engine.daw.executor import execute
from engine.daw.parser import parse
from engine.daw.planning import make_plan
from engine.daw.work import Scene, Work
from engine.files.options import ReadOptions
from engine.files.reader import read_file
from tests.samples import Shelf, customers, other_files

CHURN = "label(churned) prediction"
_models = {}


def after(steps, model=CHURN, table=None, files=None):
    table = customers() if table is None else table
    shelf = Shelf(other_files() if files is None else files)
    shelf.model = lambda *_: _models.get((model, table))
    scene = Scene(table.schema, files={name: other.schema for name, other in shelf.items()})
    plan = make_plan(parse(f"{model} {steps}"), scene, characteristics(table))
    work = execute(plan.checked, Work(table, shelf)).work
    _models[model, table] = work.get(Trained).model
    return work


def model_of(model=CHURN, table=None):
    return after("quality", model, table).get(Trained).model


def through_csv(frame, folder):
    """The frame as dawbot reads it from a file."""
    frame.to_csv(path := folder / "rows.csv", index=False)
    return read_file(path, path.name, ReadOptions()).table
