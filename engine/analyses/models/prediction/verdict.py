"""A model's quality in plain words."""

import numpy as np

from engine.analyses.models.bag import Model
from engine.analyses.models.prediction.events import event_noun, is_vague
from engine.analyses.models.problem import Problem
from engine.analyses.models.quality import Quality, share_of
from engine.analyses.models.splits import outcome_differs_by
from engine.core.table import yes_value
from engine.core.wording import counted, label, listing, number, percent

FEW_ROWS = 100
FEW_OF_A_CLASS = 10
SLIGHT_GAIN = 0.01


def _is_yes_or_no(problem: Problem) -> bool:
    return yes_value(problem.classes) is not None


def class_name(problem: Problem, place: int) -> str:
    """A class as a noun phrase, to follow "the chance of" or "predicts": churn, no churn, "Basic" or grade 3."""
    value, column = problem.classes[place], problem.label
    is_word = isinstance(value, str) and len(value) > 1
    if not _is_yes_or_no(problem):
        return f'"{value}"' if is_word else f"{column} {label(value)}"
    yes = value == yes_value(problem.classes)
    if noun := event_noun(column):
        return noun if yes else f"no {noun}"
    if is_vague(column):
        return f'{column} "{value}"' if is_word else f"{column} {label(value)}"
    return f'"{column}"' if yes else f'not "{column}"'


def outcome_name(problem: Problem) -> str:
    """What is predicted, as a noun: death for a column called died, and otherwise the column's name."""
    noun = event_noun(problem.label) if _is_yes_or_no(problem) else None
    return noun if noun and noun != problem.label.lower() else problem.label


def observed_name(problem: Problem, place: int) -> str:
    """What is counted or averaged in the rows themselves, to follow "the": churn rate, or average price."""
    if not problem.classes:
        return f"average {problem.label}"
    name = class_name(problem, place)
    return f"{name} rate" if name == event_noun(problem.label) else f"share of {name}"


def amount(problem: Problem, value: float) -> str:
    return number(value, problem.table.units.get(problem.label, ""))


def roughly(chance: float) -> str:
    """To the whole percent, unless that would say never or always."""
    return percent(round(chance, 2) if 0.01 < chance < 0.99 else min(max(chance, 1e-4), 1 - 1e-4))


def headline(model: Model, quality: Quality, scope: str) -> str:
    name = outcome_name(model.problem)
    if quality.signal:
        return f"I built a model that predicts {name}{scope}. {performance(model, quality)}"
    return f"I found no signal for {name}{scope} that I can tell from luck. {performance(model, quality)}"


def _tested(model: Model) -> str:
    """Such as "400 rows", or "1,945 rows from 312 patients" where no fold learned from those that it was tested on."""
    problem, rows = model.problem, counted(len(model.rows), "row")
    by_fold = [np.unique(problem.groups[fold.test]) for fold in model.folds]
    count = len(np.unique(np.concatenate(by_fold)))
    return (
        f"{rows} from {problem.entity.counted(count)}" if problem.entity and count == sum(map(len, by_fold)) else rows
    )


def performance(model: Model, quality: Quality) -> str:
    """One sentence: how the model does on unseen rows, against always guessing."""
    problem, score = model.problem, quality.score
    opening = f"On {_tested(model)} it had not seen, the model"
    if not problem.classes:
        return (
            f"{opening} is off by {amount(problem, score.value)} on average "
            f"(likely {amount(problem, score.low)} to {amount(problem, score.high)}), against "
            f"{amount(problem, quality.guess_score)} for always guessing {amount(problem, quality.guess)}."
        )
    guessing = f"always guessing {class_name(problem, int(quality.guess))}"
    rare = problem.rare
    if rare is None or not (quality.signal or quality.confusion[:, rare].any()):
        return (
            f"{opening} is right {percent(score.value)} of the time (likely {percent(score.low)} to "
            f"{percent(score.high)}), against {percent(quality.guess_score)} for {guessing}."
        )
    cases = problem.y[model.rows] == rare
    caught = share_of(model.decided[cases] == rare, problem.groups[model.rows][cases])
    return (
        f"{opening} catches {quality.confusion[rare, rare]:,} of the {cases.sum():,} cases of "
        f"{class_name(problem, rare)} "
        f"({percent(caught.value)}, likely {percent(caught.low)} to {percent(caught.high)}), with "
        f"{counted(int(quality.confusion[1 - rare, rare]), 'false alarm')}; {guessing} catches none."
    )


def details(model: Model, quality: Quality) -> list[str]:
    """What else a reader needs in order not to be misled by that sentence."""
    problem, said = model.problem, []
    if len(np.unique(problem.groups)) < FEW_ROWS:
        few = problem.entity.plural if problem.entity else "rows"
        said.append(f"With so few {few} all this is rough, and a real pattern could be missed.")
    if not quality.signal:
        return said
    if problem.rare is not None and model.bag.cutoff is not None:
        chance = model.bag.cutoff if problem.rare else 1 - model.bag.cutoff
        said.append(
            f"As {class_name(problem, problem.rare)} is rare, a row is flagged once its chance reaches about "
            f"{roughly(chance)}. Overall the model is right "
            f"{percent(quality.score.value)} of the time, and always guessing {percent(quality.guess_score)}."
        )
    elif problem.classes and quality.score.low <= quality.guess_score:
        said.append("It tells likelier rows from less likely ones, but is not clearly right more often than guessing.")
    elif not problem.classes and quality.score.high >= quality.guess_score:
        said.append("Its predictions lean the right way, but are not clearly closer than guessing.")
    sizes = quality.confusion.sum(axis=1)
    if rare := [class_name(problem, at) for at, size in enumerate(sizes) if size < FEW_OF_A_CLASS]:
        said.append(f"Too few rows to learn or judge well: {listing(rare, most=4)}.")
    missed = np.flatnonzero((quality.confusion.diagonal() < sizes / 2) & (sizes >= FEW_OF_A_CLASS))
    if missed.size and len(problem.classes) > 2:
        said.append(f"It misses most cases of {listing((class_name(problem, at) for at in missed.tolist()), most=4)}.")
    return said


def entity_note(problem: Problem) -> str:
    entity = problem.entity
    if entity is None or entity.key in problem.columns or problem.outcome_is_fixed:
        return ""
    if not outcome_differs_by(problem.table, problem.label, entity):
        return ""
    return (
        f"{outcome_name(problem)} differs a good deal from one {entity.noun} to another. This model is for new "
        f"{entity.plural}, so it does not use {entity.key}."
    )


def after_trying_harder(model: Model) -> str:
    gain = model.study.get("gain")
    if gain is None:
        return "Trying harder found nothing better in the time, so this is the quick model."
    if gain < SLIGHT_GAIN:
        return f"Trying harder gained under {percent(SLIGHT_GAIN)}. New columns may help more than more time would."
    errors = "The errors in its chances" if model.problem.classes else "Its errors"
    return f"{errors} are about {roughly(gain)} smaller than the quick model's, on the same rows."
