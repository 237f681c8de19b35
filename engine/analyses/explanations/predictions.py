"""What the model says of the subject's rows: all of them in order, or ranked."""

from dataclasses import replace

import numpy as np

from engine.analyses.explanations.reasons import reasons
from engine.analyses.explanations.whatif.asking import uneven_cutoff
from engine.analyses.models.prediction.training import Trained
from engine.analyses.models.prediction.verdict import amount, class_name, roughly
from engine.analyses.models.using import views
from engine.analyses.models.using.choosing import Count
from engine.analyses.models.using.scoring import MOST_CLASSES_NAMED, rows_listing, unused_name, with_predictions
from engine.analyses.models.using.subject import UNTESTED, Subject, brief, learned_only, subject_of, table_rows
from engine.core.answer import Listing
from engine.core.schema import Value
from engine.core.spelling import plain
from engine.core.wording import counted, label, listing, percent, sentence
from engine.daw.registry import Goal, family, operation
from engine.daw.syntax import Call, Constant, Name, step
from engine.daw.work import Work

MOST_WITH_REASONS = 100

family("modelUse", goal=Goal.PREDICT, needs=[Trained])


def _of_one(work: Work, subject: Subject) -> Work:
    problem, decided, truth = subject.model.problem, subject.decided[0], subject.truth[0]
    opening = f"For {subject.words}, the model"
    if problem.classes:
        place = subject.focus
        chance = roughly(subject.outputs[0, place])
        odds = f", with a chance of {chance}"
        if place != decided:
            odds = f". The chance of {class_name(problem, place)} is {chance}"
        work = work.lead(f"{opening} predicts {class_name(problem, decided)}{odds}.")
        work = work.note(uneven_cutoff(subject))
        real = "" if np.isnan(truth) else class_name(problem, int(truth))
    else:
        misses = np.abs(subject.model.decided - problem.y[subject.model.rows])
        work = work.lead(f"{opening} estimates {problem.label} at {amount(problem, decided)}.")
        work = work.note(f"In testing, 9 in 10 estimates were within {amount(problem, np.quantile(misses, 0.9))}.")
        real = "" if np.isnan(truth) else amount(problem, truth)
    work = work.note(f"The table records {real}." if real else "")
    work = work.tell(value=plain(views.predicted(subject).tolist()[0]))
    return views.offer(work, "Why does the model say that?", step("explainRow"))


def _of_many(work: Work, subject: Subject) -> Work:
    problem, rows = subject.model.problem, views.rows_of(work, subject)
    if not problem.classes:
        low, mean, high = (amount(problem, f(subject.decided)) for f in (np.min, np.mean, np.max))
        headline = f"For {rows}, the estimated {problem.label} averages {mean}, from {low} to {high}."
        return work.lead(headline).tell(value=float(subject.decided.mean()))
    counts = np.bincount(subject.decided, minlength=len(problem.classes))
    named = [subject.focus] if len(counts) == 2 else [at for at in np.argsort(-counts, kind="stable") if counts[at]]
    parts = (f"{class_name(problem, at)} for {counts[at]:,} ({percent(counts[at] / len(subject))})" for at in named)
    work = work.lead(f"Of {rows}, the model predicts {listing(parts, most=MOST_CLASSES_NAMED)}.")
    if len(counts) == 2 and not np.isnan(subject.truth).any():
        work = work.note(
            f"The table records {class_name(problem, subject.focus)} for {(subject.truth == subject.focus).sum():,}."
        )
    elif len(counts) == 2:
        chance = subject.outputs[:, subject.focus].mean()
        work = work.note(
            f"Their average {views.score_name(subject)} is {percent(chance)}, so expect about "
            f"{counted(round(chance * len(subject)), 'such row')} in all."
        )
    return work.tell(value={label(value): int(count) for value, count in zip(problem.classes, counts, strict=True)})


def _whence(work: Work, subject: Subject) -> Work:
    if (subject.tests == UNTESTED).all():
        return work
    if left_out := int(learned_only(table_rows(work)).sum()) * (not subject.picked):
        work = work.note(
            f"This leaves out the table's {counted(left_out, 'row')} that the model only learned from, and so can't "
            "predict fairly. To score those too, send them as a second file."
        )
    return work.remark("Each row of the table is predicted by a part of the model that did not learn from it.")


@operation(
    parent="modelUse",
    description="give the model's predictions",
    explanation="Gives each row's predicted class with its chances, or its estimated amount, as a file in the rows' "
    "own order. A row of the training table is predicted without having been learned from.",
    illustration="Send this month's customers, and get the file back with each one's chance of leaving.",
    example='label(churned) prediction forFile("more.csv") predictions',
)
def predictions(work: Work, limit: Count | None = None) -> Work:
    subject = subject_of(work, untested=True)
    work = _whence(brief(work), subject)
    if len(subject) == 1:
        work = _of_one(work, subject)
        if subject.source != "file" or subject.picked:
            return work
    else:
        work = views.offer(_of_many(work, subject), "Which rows rank highest?", step("rankRows"))
    if limit and limit < len(subject):
        work, subject = work.note(f"The list has the first {limit:,}."), subject.take(np.arange(limit))
    whole_file = subject.as_sent is not None and subject.frame.index.equals(subject.as_sent.index)
    title = f"Predictions of {work.label}"
    if whole_file:
        return work.show(Listing(title, with_predictions(subject), in_chat=False))
    return work.show(replace(rows_listing(title, subject), file="csv"))


@operation(
    parent="modelUse",
    description="list {n} rows in order of the model's prediction[ of {of}]",
    explanation="Lists the rows with the highest predicted chance or amount, or the lowest, each with its number and "
    "id. `of` names the class to rank by.",
    illustration="Get the 50 customers most likely to leave, to call them first.",
    example="label(churned) prediction rankRows(10)",
    check=views.check_class,
)
def rank_rows(work: Work, n: Count = 20, lowest: bool = False, of: Value | None = None) -> Work:
    everyone = views.aimed(subject_of(work, untested=True), of)
    top, problem = everyone.take(views.ranked(everyone, lowest=lowest)[:n]), everyone.model.problem
    work = _whence(brief(work), top)
    first, last = (roughly(at) if problem.classes else amount(problem, at) for at in views.scores(top)[[0, -1]])
    what = f"the {'lowest' if lowest else 'highest'} {views.score_name(top)}"
    rows = views.rows_of(work, everyone)
    if len(top) == 1:
        work = work.lead(f"Of {rows}, {top.words} has {what}: {first}.")
    else:
        work = work.lead(f"Of {rows}, these {len(top):,} have {what}, from {first} to {last}.")
    names = top.frame[top.id_column].tolist() if top.id_column else top.numbers.tolist()
    fit = work.answer.fit and work.answer.fit.model_copy(update={"ranking": tuple(top.numbers.tolist())})
    listed = rows_listing(sentence(f"rows with {what}")[:-1], top)
    if work.get(Trained).quality.signal and len(top) <= MOST_WITH_REASONS:
        place = listed.frame.columns.get_loc(views.PREDICTION) + 1 + bool(problem.classes)
        listed.frame.insert(place, unused_name("reasons", list(listed.frame)), reasons(top, work.seed, lowest=lowest))
        work = work.remark("The reasons are the values that move each prediction most: associations, not causes.")
    work = work.tell(value=[plain(name) for name in names], fit=fit).show(listed)
    if len(problem.classes) != 2 or lowest or not (already := int((top.truth == top.focus).sum())):
        return work
    name = class_name(problem, top.focus)
    others = Call("=", (Name(problem.label), Constant(problem.classes[1 - top.focus])))
    work = work.note(f"The table already records {name} for {already:,} of them.")
    this = step("rankRows", n) if of is None else step("rankRows", n, of=of)
    return views.offer(work, f"Leave out the known cases of {name}", step("among", others), this)
