"""What every prediction step does around the fitting: choosing rows and inputs, and telling the result."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from engine.analyses.models.bag import Model
from engine.analyses.models.leakage import leaking_columns
from engine.analyses.models.prediction import verdict
from engine.analyses.models.problem import Problem, pose
from engine.analyses.models.quality import Quality, quality_of
from engine.analyses.preparation.columns import mention_unusable, names
from engine.analyses.preparation.outcome import labelled
from engine.analyses.preparation.recipe import Recipe, every_row, recipe_of
from engine.analyses.preparation.scores import sample
from engine.analyses.preparation.selection import best
from engine.core.errors import UserError
from engine.core.report import Fit
from engine.core.wording import counted, listing
from engine.daw.registry import camel_case, with_decisions
from engine.daw.syntax import Name, Sentence, Step, step
from engine.daw.work import OutdatedModel, Work

MOST_ROWS = 300_000
MOST_CELLS = 12_000_000
FEWEST_SAMPLED = 2_000
MOST_COLUMNS = 300
REFITTED = "The stored model no longer loads, as after an upgrade, so I fitted it again by the same steps."


@dataclass(frozen=True, eq=False)
class Trained:
    model: Model
    quality: Quality
    step: Step
    """The step that made it, for follow-ups."""
    leaked: tuple[str, ...]
    """The columns left out for giving the outcome away."""


def train(work: Work, fit: Callable[[Problem, Recipe], Model], *, classify: bool, most_rows: int = MOST_ROWS) -> Work:
    """The work with a `Trained` model, and its quality as the headline."""
    work, problem = posed(mention_unusable(work), classify, most_rows)
    recipe = recipe_of(work)
    telling = [name for name in leaking_columns(problem) if name not in recipe.trusted]
    rest = [name for name in problem.columns if name not in telling]
    if telling and rest:
        problem = pose(problem.table, problem.label, rest, classify=classify, seed=work.seed)
    if len(problem.columns) > MOST_COLUMNS and not recipe.selectors:
        recipe = replace(recipe, selectors=(best(problem.label, MOST_COLUMNS, work.seed),))
        work = work.remark(f"Of {len(problem.columns):,} columns, the model uses the {MOST_COLUMNS} most promising.")
    try:
        stored = work.files.model(Sentence(work.so_far), problem)
    except OutdatedModel:
        work, stored = work.remark(REFITTED), None
    work.outside.reused += stored is not None
    model = stored or fit(problem, recipe)
    settings = {camel_case(name): value for name, value in model.settings.items()}
    trained = Trained(
        model, quality_of(model), with_decisions(work.so_far[-1], settings), tuple(telling if rest else ())
    )
    work = work.lead(verdict.headline(model, trained.quality, work.scope)).tell(metrics=trained.quality.metrics)
    work = work.note(_leakage_note(telling, problem.label, left_out=bool(rest)))
    work = work.note(*verdict.details(model, trained.quality)).remark(*method_of(model, recipe)).put(trained)
    work = offer_leaked(_recorded(work, trained)).decide(**settings)
    return again(work, f"What drives {problem.label}?", step("featureImportance")) if trained.quality.signal else work


def _recorded(work: Work, trained: Trained) -> Work:
    model, problem = trained.model, trained.model.problem
    fit = Fit(
        kind="model",
        subject=problem.label,
        rows=len(problem.table),
        inputs=tuple(problem.columns),
        figures=trained.quality.metrics,
        unit=problem.table.units.get(problem.label, ""),
    )
    return work.tell(fit=fit).used(
        f"A model ({trained.step.name}, seed {work.seed}) was trained to predict {problem.label} from "
        f"{counted(len(problem.columns), 'column')} of {counted(len(problem.table), 'row')}. It was scored on "
        f"{counted(len(model.rows), 'row')}, in {counted(len(model.folds), 'fold')}, each held out from the training "
        "of the model that predicted it."
    )


def again(work: Work, question: str, *after: Step, before: tuple[Step, ...] = ()) -> Work:
    """Offers the same model again, with other steps around it."""
    trained = work.get(Trained)
    label = step("label", Name(trained.model.problem.label))
    return work.suggest(question, label, *recipe_of(work).steps, *before, trained.step, *after)


def offer_leaked(work: Work, *after: Step) -> Work:
    columns = work.get(Trained).leaked
    if not columns:
        return work
    return again(work, f"Put {listing(columns, most=2)} back", *after, before=(step("trust", *names(columns)),))


def posed(work: Work, classify: bool, most_rows: int) -> tuple[Work, Problem]:
    whole = every_row(work)
    label, table = labelled(work, whole)
    if len(table) < len(whole):
        work = work.remark(f"Left out {counted(len(whole) - len(table), 'row')} with no {label}.")
    columns = recipe_of(work).candidates(table, label)
    most_rows = min(most_rows, max(FEWEST_SAMPLED, MOST_CELLS // max(len(columns), 1)))
    if len(table) > most_rows:
        work = work.remark(f"The model rests on a random {most_rows:,} of the {len(table):,} rows.")
        table = labelled(work, sample(table, most_rows, work.seed))[1]
    varied = [name for name in columns if table.frame[name].nunique(dropna=False) > 1]
    if not varied:
        raise UserError(f"No other column varies{work.scope}, so I have nothing to predict {label} from.")
    return work, pose(table, label, varied, classify=classify, seed=work.seed)


def _leakage_note(columns: list[str], label: str, *, left_out: bool) -> str:
    if not columns:
        return ""
    one = len(columns) == 1
    found = (
        f"{listing(columns)} {'gives' if one else 'each give'} {label} away almost perfectly, "
        f"so {'it' if one else 'they'} may restate it or be recorded after it."
    )
    return f"{found} I left {'it' if one else 'them'} out." if left_out else f"{found} I had no other column to use."


def method_of(model: Model, recipe: Recipe) -> list[str]:
    problem, said = model.problem, []
    if recipe.time:
        said.append(f"Each tested row was predicted from rows with an earlier {recipe.time} only.")
    if repeats := len(problem.groups) - 1 - int(problem.groups.max()):
        said.append(
            f"{counted(repeats, 'row has', 'rows have')} the same inputs as another, so I tested them together."
        )
    if recipe.narrowed:
        said.append("The rows left out were left out of learning only: the model is tested on them too.")
    gappy = [name for name in problem.columns if problem.table.frame[name].hasnans]
    if gappy and recipe.gaps != "drop":
        said.append(f"The model keeps the rows with gaps in {listing(gappy, most=4)}, and allows for them.")
    if model.settings and "found" not in model.settings:
        said.append("Some rows were kept for choosing the model's settings, and don't count in its score.")
    if model.cut_to:
        said.append(f"To stay quick, this kind of model learns from {model.cut_to:,} rows at a time.")
    if recipe.selectors:
        said.append("Columns were chosen afresh for each test, without the tested rows.")
    return said
