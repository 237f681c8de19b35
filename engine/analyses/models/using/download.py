"""Hands the model over as a file for programmers."""

import io
import pickle
import sys
from typing import Any, Literal
from zipfile import ZIP_DEFLATED

from engine.analyses.models.bag import Model
from engine.analyses.models.problem import FEWEST_PEOPLE
from engine.analyses.models.using import views
from engine.analyses.models.using.subject import brief, model_of
from engine.analyses.preparation.recipe import recipe_of
from engine.core.answer import Attachment
from engine.core.schema import Kind
from engine.core.versions import versions
from engine.core.wording import counted, listing
from engine.daw.registry import operation
from engine.daw.syntax import Name, step
from engine.daw.work import Work

LIBRARIES = {"sklearn": "scikit-learn", "lightgbm": "lightgbm", "pandas": "pandas", "numpy": "numpy"}
ROW_KEEPERS = ("support_vectors_", "_fit_X")
LOADING = {
    "skops": "skops.io.load(path, trusted=skops.io.get_untrusted_types(file=path))",
    "pickle": 'pickle.load(open(path, "rb"))',
}


class _Inspector(pickle.Pickler):
    """Notes, while it pickles, the packages that the parts come from and whether any part keeps training rows."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.packages: set[str] = set()
        self.keeps_rows = False

    def reducer_override(self, part: object) -> Any:
        if not isinstance(part, type):
            self.packages.add(type(part).__module__.partition(".")[0])
            self.keeps_rows |= any(name in getattr(part, "__dict__", ()) for name in ROW_KEEPERS)
        return NotImplemented


@operation(
    parent="modelUse",
    description="send the model as a file ({format})",
    explanation="Gives a programmer the model as one scikit-learn estimator, which takes a table with your own columns "
    "and runs without dawbot. skops lists what a file would run before loading it; pickle needs nothing extra. "
    "A model that keeps training rows, as nearest neighbours does, is sent only with `withRows: true`.",
    illustration="Pass the model to the team that runs your website, to score each new sign-up.",
    example='label(churned) prediction downloadModel("pickle")',
)
def download_model(work: Work, format_: Literal["skops", "pickle"] = "skops", with_rows: bool = False) -> Work:
    from engine.analyses.models.using.portable import portable

    model, pickled = model_of(work), io.BytesIO()
    estimator, inspector, inputs = portable(model), _Inspector(pickled), model.inputs
    inspector.dump(estimator)
    if inspector.keeps_rows and not with_rows:
        return _withheld(brief(work), format_)
    if format_ == "skops":
        file = Attachment(f"Model of {work.label}", "skops", _as_skops(estimator))
    else:
        file = Attachment(f"Model of {work.label}", "pkl", pickled.getvalue())
    needs = [
        f"{name} {versions()[name]}"
        for package, name in LIBRARIES.items()
        if package in {"pandas", *inspector.packages}
    ]
    needs += sorted(inspector.packages - {*LIBRARIES, *sys.stdlib_module_names, "scipy"})
    dated = any(model.problem.table.kinds[name] is Kind.DATE for name in inputs)
    work = brief(work).lead(
        f"Here is the model of {work.label}{work.scope} as a {format_} file, which runs without me."
    )
    return work.show(file).note(
        "It holds rescaled copies of some of your rows, which this kind of model needs in order to predict. Share it "
        "only with people who may see the table."
        if inspector.keeps_rows
        else f"It holds your categories' names{', some common phrases' * bool(model.problem.texts)} and what it "
        "learned from the rows, but not the rows themselves.",
        _rare_note(model),
        f"In Python, with {listing(needs)}: model = {LOADING[format_]}, then model.predict(frame).",
        f"The frame needs {counted(len(inputs), 'column')}: {listing(inputs, most=12)}. "
        f"Write numbers plainly{', and dates like 2025-03-31' * dated}.",
    )


def _withheld(work: Work, format_: str) -> Work:
    work = work.lead(
        f"This kind of model predicts by keeping copies of your rows, so I have not sent the model of {work.label}. "
        "My usual model keeps none."
    )
    outcome, recipe = step("label", Name(str(work.label))), recipe_of(work).steps
    work = work.suggest("Send the usual model", outcome, *recipe, step("prediction"), step("downloadModel", format_))
    return views.offer(work, "Send this one, with the rows", step("downloadModel", format_, withRows=True))


def _rare_note(model: Model) -> str:
    problem = model.problem
    categories = [each for each in problem.features if each.part == "category" and each.column in model.inputs]
    columns = [each.column for each in categories if len(problem.common_levels(each)) < len(each.levels)]
    if not columns:
        return ""
    return (
        f"I left out the values of {listing(columns, most=4)} that fewer than {FEWEST_PEOPLE} people or rows share. "
        "The file takes those as gaps, so for such rows its predictions can differ from mine."
    )


def _as_skops(estimator: object) -> bytes:
    import skops.io

    return skops.io.dumps(estimator, compression=ZIP_DEFLATED, compresslevel=1)
