"""The rows that the steps after a model ask about, and the model's honest outputs for them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from engine.analyses.models.bag import Model, decide, outputs
from engine.analyses.models.codebook import Feature, encode
from engine.analyses.models.prediction import verdict
from engine.analyses.models.prediction.training import Trained, method_of
from engine.analyses.preparation.matrix import as_numbers
from engine.analyses.preparation.recipe import every_row, recipe_of
from engine.core.schema import Kind
from engine.core.table import Table
from engine.core.wording import counted, label
from engine.daw.models import model_steps
from engine.daw.registry import symbol
from engine.daw.syntax import Sentence
from engine.daw.work import Work

UNTESTED = -1


@dataclass(frozen=True, eq=False)
class Subject:
    """At least one row. Every array has an entry for each row of `frame`, in its order."""

    model: Model
    table: Table
    """The rows with all their columns; the model's are named and typed as in training."""
    tests: np.ndarray
    """Each row's place in `model.rows` and `model.predicted`, or UNTESTED, for which the whole bag speaks."""
    source: Literal["table", "file", "typed"] = "table"
    file: str = ""
    clause: str = ""
    """What narrowed the rows, such as " where age is over 40"."""
    picked: bool = False
    """Whether the rows were singled out by number, id or rank."""
    aim: int | None = None
    """The class that was asked about, if one was."""
    as_sent: pd.DataFrame | None = None
    """All of a second file, before its columns were matched to the model's."""

    def __len__(self) -> int:
        return len(self.table)

    @property
    def frame(self) -> pd.DataFrame:
        return self.table.frame

    @property
    def numbers(self) -> np.ndarray:
        """The rows' numbers as people count them."""
        return self.frame.index.to_numpy() + 1

    @property
    def id_column(self) -> str | None:
        return next(iter(self.table.names(Kind.IDENTIFIER)), None)

    @property
    def words(self) -> str:
        """A noun phrase: "row 7 (customer_id C7)", "the 31 rows where age is over 40", "a row where age is 30"."""
        if self.source == "typed":
            return f"a row{self.clause}"
        of_file = f" of {self.file}" if self.file else ""
        if len(self) > 1:
            return f"the {counted(len(self), 'row')}{of_file}{self.clause}"
        name = self.id_column
        known = f" ({name} {label(self.frame[name].iloc[0])})" if name and self.frame[name].count() else ""
        return f"row {self.numbers[0]}{of_file}{known}"

    @property
    def scope(self) -> str:
        """A clause to append to a headline after `work.scope`, such as ", for row 7"; empty for the whole table."""
        return f", for {self.words}" if self.clause or self.picked or self.source != "table" else ""

    @cached_property
    def x(self) -> np.ndarray:
        """The rows as the predictors take them: a column for each of `model.problem.features`."""
        return encode(self.model.problem.features, self.frame)

    @cached_property
    def folds(self) -> np.ndarray:
        """For each row, the place in `model.folds` of the fold that tested it, or UNTESTED."""
        ends = np.cumsum([len(fold.test) for fold in self.model.folds])
        return np.where(self.tests == UNTESTED, UNTESTED, np.searchsorted(ends, self.tests, side="right"))

    @cached_property
    def outputs(self) -> np.ndarray:
        """A column for each class's probability, or one column of amounts."""
        found, untested = self.model.predicted[self.tests], self.tests == UNTESTED
        if untested.any():
            found[untested] = outputs(self.model.bag.estimator, self.x[untested])
        return found

    @cached_property
    def decided(self) -> np.ndarray:
        """The place in `problem.classes` of each row's predicted class, or its predicted amount."""
        return np.where(self.tests == UNTESTED, self.decide(self.outputs), self.model.decided[self.tests])

    @cached_property
    def truth(self) -> np.ndarray:
        """The real outcome in the form of `decided`, as floats; NaN where it is not known."""
        problem = self.model.problem
        if problem.label not in self.frame:
            return np.full(len(self), np.nan)
        cells = self.frame[problem.label]
        return (
            Feature(problem.label, "category", problem.classes).encode(cells) if problem.classes else as_numbers(cells)
        )

    @cached_property
    def focus(self) -> int:
        """The column of `outputs` to speak of: the amount, the yes of two classes, or else the most often predicted."""
        if self.aim is not None:
            return self.aim
        classes = len(self.model.problem.classes)
        return int(np.bincount(self.decided).argmax()) if classes > 2 else classes // 2

    def predict(self, rows: pd.DataFrame | np.ndarray, of_rows: np.ndarray | int = 0) -> np.ndarray:
        """The `outputs` for changed copies of these rows, given as a frame or encoded like `x`.

        `of_rows` is, for each copy or for all, the place in this subject of the row that it was made from. A copy goes
        to the predictor that did not see that row, in one call a predictor.
        """
        x = encode(self.model.problem.features, rows) if isinstance(rows, pd.DataFrame) else rows
        folds = np.broadcast_to(self.folds[of_rows], len(x))
        found = np.empty((len(x), self.model.predicted.shape[1]))
        for fold in np.unique(folds):
            found[folds == fold] = outputs(self.predictor(fold), x[folds == fold])
        return found

    def predictor(self, fold: int) -> object:
        """The estimator for an entry of `folds`; `engine.analyses.models.bag.outputs` runs it on encoded rows."""
        return self.model.bag.estimator if fold == UNTESTED else self.model.folds[fold].predictor

    def decide(self, found: np.ndarray) -> np.ndarray:
        """Outputs in the form of `decided`, at the whole bag's cut-off, from which a fold's own may differ a little."""
        return decide(found, self.model.bag.cutoff) if self.model.problem.classes else found[:, 0]

    def take(self, places: np.ndarray, **changes: object) -> "Subject":
        """Some of these rows, by their places or by a mask."""
        table = replace(self.table, frame=self.frame.iloc[places])
        return replace(self, table=table, tests=self.tests[places], **changes)  # type: ignore[arg-type]

    def sample(self, most: int, seed: int) -> "Subject":
        if len(self) <= most:
            return self
        return self.take(np.sort(np.random.default_rng(seed).choice(len(self), most, replace=False)))


@dataclass(frozen=True, eq=False)
class Recut:
    """The model at a cut-off that was asked for. It lasts for the sentence, and leaves the stored model alone."""

    model: Model


def model_of(work: Work) -> Model:
    model, recut = work.get(Trained).model, work.find(Recut)
    return recut.model if recut and recut.model.problem is model.problem else model


def table_rows(work: Work) -> Subject:
    """Every row of the table, even those that the model learned from and was never tested on."""
    model, table = model_of(work), every_row(work)
    return Subject(model, table, model.problem.table.frame.index[model.rows].get_indexer(table.frame.index))


def learned_only(subject: Subject) -> np.ndarray:
    """Which rows have no predictor that did not see them, such as the earliest when testing by time."""
    learned = subject.frame.index.isin(subject.model.problem.table.frame.index)
    return learned & (subject.tests == UNTESTED) & (subject.source == "table")


def subject_of(work: Work, *, untested: bool = False) -> Subject:
    """The rows asked about, in their file's order (by rank after `forTop` or `forBottom`).

    Of the table's rows it gives the tested ones, whose outcome is known. With `untested`, when rows were singled out,
    or when none was tested, it also gives those that the model never met, such as rows with no outcome yet.
    """
    subject = work.find(Subject)
    if subject is None or subject.model is not model_of(work):
        subject = table_rows(work)
        subject = subject.take(~learned_only(subject))
    tested = subject.tests != UNTESTED
    return subject if untested or subject.picked or tested.all() or not tested.any() else subject.take(tested)


def brief(work: Work, *, score: bool = True) -> Work:
    """The work with the model's own report cut down to remarks, for a step that has its own headline. Call it first."""
    trained = work.get(Trained)
    model, quality = trained.model, trained.quality
    if work.answer.headline != verdict.headline(model, quality, work.scope):
        return work
    warnings = [
        ""
        if quality.signal
        else f"I found no signal for {verdict.outcome_name(model.problem)}, so don't act on this model.",
        *trained.hindsight.notes(model.problem.label),
    ]
    remarks = tuple(each for each in work.answer.remarks if each not in method_of(model, recipe_of(work)))
    work = work.tell(headline="", notes=(), remarks=remarks, suggestions=()).note(*warnings)
    if all(
        symbol(each.name).is_a("subject") for each in work.so_far[len(model_steps(Sentence(work.so_far)).steps) : -1]
    ):
        work = work.tell(charts=(), listings=())
    return work.remark(verdict.performance(model, quality) if score else "", trained.question)
