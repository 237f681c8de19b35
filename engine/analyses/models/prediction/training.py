"""What every prediction step does around the fitting: choosing rows and inputs, and telling the result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from engine.analyses.models.bag import Model
from engine.analyses.models.prediction import verdict
from engine.analyses.models.prediction.hindsight import Hindsight, hindsight_in, reliance_note, them
from engine.analyses.models.problem import Problem, pose
from engine.analyses.models.quality import Quality, quality_of
from engine.analyses.models.reliance import reliance_of, score_name
from engine.analyses.models.splits import entity_of
from engine.analyses.preparation.columns import names, unusable_remark
from engine.analyses.preparation.outcome import labelled
from engine.analyses.preparation.prose import with_prose
from engine.analyses.preparation.recipe import Recipe, every_row, recipe_of
from engine.analyses.preparation.scores import sample
from engine.analyses.preparation.selection import best
from engine.core.errors import UserError
from engine.core.grain import Entity
from engine.core.report import Fit
from engine.core.table import Table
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
    hindsight: Hindsight

    @property
    def cautions(self) -> list[str]:
        """What a reader must know of the inputs before believing the score."""
        problem = self.model.problem
        return list(filter(None, [*self.hindsight.notes(problem.label), self.question, verdict.entity_note(problem)]))

    @property
    def question(self) -> str:
        return reliance_note(self.model, self.quality)


def train(work: Work, fit: Callable[[Problem, Recipe], Model], *, classify: bool, most_rows: int = MOST_ROWS) -> Work:
    """The work with a `Trained` model, and its quality as the headline."""
    recipe = recipe_of(work)
    work, table = _rows_to_learn(work, most_rows)
    table, texts = with_prose(table, str(work.label), recipe)
    problem = _posed_with(work, table, texts, (), classify=classify)
    hindsight = hindsight_in(problem, recipe.trusted)
    if hindsight.left_out:
        problem = _posed_with(work, table, texts, hindsight.left_out, classify=classify)
    work = _on_texts(work, problem, [name for name in texts if name not in hindsight.left_out], texts)
    if len(problem.columns) > MOST_COLUMNS and not recipe.selectors:
        recipe = replace(recipe, selectors=(best(problem.label, MOST_COLUMNS, work.seed),))
        work = work.remark(f"Of {len(problem.columns):,} columns, the model uses the {MOST_COLUMNS} most promising.")
    try:
        stored = work.files.model(Sentence(work.so_far), problem)
    except OutdatedModel:
        work, stored = work.remark(REFITTED), None
    work.outside.reused += stored is not None
    model = stored or fit(problem, recipe)
    quality = quality_of(model)
    if stored is None:
        model = replace(model, reliance=reliance_of(model, quality, hindsight.possible_clocks, recipe.trusted))
    settings = {camel_case(name): value for name, value in model.settings.items()}
    trained = Trained(model, quality, with_decisions(work.so_far[-1], settings), hindsight)
    work = work.lead(verdict.headline(model, quality, work.scope)).tell(metrics=_metrics(trained))
    work = work.note(*trained.cautions, *verdict.details(model, quality)).remark(*method_of(model, recipe)).put(trained)
    work = _recorded(work, trained).decide(**settings)
    if quality.signal:
        work = again(work, f"What drives {verdict.outcome_name(problem)}?", step("featureImportance"))
    return offer_other_inputs(work)


def _metrics(trained: Trained) -> dict[str, float]:
    model = trained.model
    without = {f"{score_name(model.problem)}_without": model.reliance.without} if model.reliance else {}
    return trained.quality.metrics | without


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
    by_entity = f" Intervals were clustered by {problem.entity.key}." if problem.entity else ""
    return work.tell(fit=fit).used(
        f"A model ({trained.step.name}, seed {work.seed}) was trained to predict {problem.label} from "
        f"{counted(len(problem.columns), 'column')} of {counted(len(problem.table), 'row')}. It was scored on "
        f"{counted(len(model.rows), 'row')}, in {counted(len(model.folds), 'fold')}, each held out from the training "
        f"of the model that predicted it.{by_entity}"
    )


def again(work: Work, question: str, *after: Step, before: tuple[Step, ...] = ()) -> Work:
    """Offers the same model again, with other steps around it."""
    trained = work.get(Trained)
    label = step("label", Name(trained.model.problem.label))
    return work.suggest(question, label, *recipe_of(work).steps, *before, trained.step, *after)


def offer_other_inputs(work: Work, *after: Step) -> Work:
    """Buttons that say whether the columns in doubt were known beforehand."""
    trained = work.get(Trained)
    if reliance := trained.model.reliance:
        columns, it = names(reliance.columns), them(reliance.columns)
        work = again(work, f"Not known beforehand: leave {it} out", *after, before=(step("ignore", *columns),))
        work = again(work, f"Known beforehand: keep {it}", *after, before=(step("trust", *columns),))
    if left_out := trained.hindsight.left_out:
        work = again(work, f"Put {listing(left_out, most=2)} back", *after, before=(step("trust", *names(left_out)),))
    problem = trained.model.problem
    entity = problem.entity
    if entity and verdict.entity_note(problem):
        work = again(work, f"Predict for known {entity.plural}", *after, before=(step("trust", Name(entity.key)),))
    return work


def posed(work: Work, classify: bool, most_rows: int) -> tuple[Work, Problem]:
    """The problem without its free text, and the work with remarks on the rows left out."""
    work, table = _rows_to_learn(work, most_rows)
    return work, _posed_with(work, table, (), (), classify=classify)


def _rows_to_learn(work: Work, most_rows: int) -> tuple[Work, Table]:
    whole = every_row(work)
    label, table = labelled(work, whole)
    if len(table) < len(whole):
        work = work.remark(f"Left out {counted(len(whole) - len(table), 'row')} with no {label}.")
    columns = recipe_of(work).candidates(table, label)
    most_rows = min(most_rows, max(FEWEST_SAMPLED, MOST_CELLS // max(len(columns), 1)))
    if len(table) > most_rows:
        work = work.remark(f"The model rests on a random {most_rows:,} of the {len(table):,} rows.")
        table = labelled(work, sample(table, most_rows, work.seed))[1]
    return work, table


def _posed_with(work: Work, table: Table, texts: Sequence[str], without: Sequence[str], *, classify: bool) -> Problem:
    label, recipe = str(work.label), recipe_of(work)
    passed = {*without, *_keys_of_strangers(table, label, recipe)}
    known = [each.key for each in table.grain.entities if each.key in recipe.trusted - recipe.excluded - {label}]
    columns = [name for name in dict.fromkeys([*recipe.candidates(table, label), *known]) if name not in passed]
    varied = [name for name in columns if table.frame[name].nunique(dropna=False) > 1]
    problem = pose(table, label, varied, classify=classify, seed=work.seed, known=recipe.trusted)
    if texts := [name for name in texts if name not in passed]:
        from engine.analyses.models.phrases import with_phrases

        problem = with_phrases(problem, texts, recipe)
    if not problem.features:
        unshared = f", and too few rows share any words of {listing(texts, 'or')}" if texts else ""
        raise UserError(f"No other column varies{work.scope}{unshared}, so I have nothing to predict {label} from.")
    return problem


def _on_texts(work: Work, problem: Problem, read: Sequence[str], texts: Sequence[str]) -> Work:
    """The work saying what became of each text, in the place of an earlier step's remark that it was left out."""
    earlier = unusable_remark(work)
    work = work.tell(remarks=tuple(each for each in work.answer.remarks if each != earlier))
    idle = [name for name in read if name not in problem.texts]
    return work.remark(
        unusable_remark(work, texts),
        f"I found no phrase in {listing(idle, 'or')} that goes with {problem.label} beyond luck." if idle else "",
    )


def _keys_of_strangers(table: Table, label: str, recipe: Recipe) -> list[str]:
    """The keys whose tested values the model will never have met, and so can learn nothing from."""
    entity = entity_of(table, label, recipe.trusted)
    if entity is None or (recipe.time and label not in entity.constant):
        return []
    return [entity.key, *(each.key for each in table.grain.entities if entity.key in each.constant)]


def method_of(model: Model, recipe: Recipe) -> list[str]:
    problem, said = model.problem, []
    if recipe.time:
        said.append(f"Each tested row was predicted from rows with an earlier {recipe.time} only.")
    if problem.entity:
        said.append(_on_entities(problem, problem.entity, recipe))
    elif repeats := len(problem.groups) - 1 - int(problem.groups.max()):
        said.append(
            f"{counted(repeats, 'row has', 'rows have')} the same inputs as another, so I tested them together."
        )
    if recipe.narrowed:
        said.append("The rows left out were left out of learning only: the model is tested on them too.")
    if problem.texts:
        said.append(
            f"The model reads {listing(problem.texts)} by common phrases, chosen afresh for each test without the "
            "tested rows. Names and rare words are not used."
        )
    gappy = [name for name in problem.columns if name not in problem.texts and problem.table.frame[name].hasnans]
    if gappy and recipe.gaps != "drop":
        said.append(f"The model keeps the rows with gaps in {listing(gappy, most=4)}, and allows for them.")
    if model.settings and "found" not in model.settings:
        said.append("Some rows were kept for choosing the model's settings, and don't count in its score.")
    if model.cut_to:
        said.append(f"To stay quick, this kind of model learns from {model.cut_to:,} rows at a time.")
    if recipe.selectors:
        said.append("Columns were chosen afresh for each test, without the tested rows.")
    return said


def _on_entities(problem: Problem, entity: Entity, recipe: Recipe) -> str:
    if recipe.time and not problem.outcome_is_fixed:
        return f"The score is for later rows of known {entity.plural}, and its range allows for their being alike."
    return f"I kept the rows of each {entity.noun} ({entity.key}) together, so the score is for new {entity.plural}."
