"""What a picture shows, and how often a classifier is right."""

import numpy as np
import pandas as pd

from engine.analyses.models.prediction.verdict import roughly
from engine.analyses.models.quality import share_of
from engine.analyses.pictures import seeing
from engine.analyses.pictures.vision.head import Head
from engine.core.answer import Listing
from engine.core.chart import Axis, Chart
from engine.core.errors import UserError
from engine.core.pixels import CLASS
from engine.core.table import PIXELS
from engine.core.wording import counted, listing, percent, sentence
from engine.daw.registry import Goal, operation
from engine.daw.services import Remote, with_calls_told
from engine.daw.syntax import Step, step
from engine.daw.work import ChartPlan, Scene, Work

SURE, WORTH_NAMING, FEW = 0.5, 0.03, 30
SETTINGS = ("network", "remoteModel", "trainHead", "row")


def offer(work: Work, question: str, *steps: Step) -> Work:
    """Suggests these steps for the same pictures, network and classifier."""
    return work.suggest(question, *(each for each in work.so_far if each.name in SETTINGS), *steps)


def opening(work: Work) -> str:
    return seeing.labeller(work).replace("your", "Your", 1) if not work.find(Remote) else seeing.labeller(work)


def told(work: Work, frame: pd.DataFrame, chances: pd.DataFrame) -> Work:
    """The work led by the pictures' labels."""
    best, surest, who = (
        chances.idxmax(axis=1).where(chances.max(axis=1) > 0, "nothing"),
        chances.max(axis=1),
        opening(work),
    )
    if len(frame) == 1:
        ranked = chances.iloc[0].sort_values(ascending=False, kind="stable")
        guess = f'"{best.iloc[0]}" ({roughly(surest.iloc[0])})'
        work = work.lead(
            f"{who} says this is {guess}."
            if surest.iloc[0] >= SURE
            else f"{who} is not sure what this is. Its best guess is {guess}."
        )
        others = [f'"{name}" ({roughly(chance)})' for name, chance in ranked[1:4].items() if chance >= WORTH_NAMING]
        work = work.note(f"Next likeliest: {listing(others)}." if others else "")
        work = work.tell(value=best.iloc[0], metrics=work.answer.metrics | {"confidence": float(surest.iloc[0])})
    else:
        counts = best.value_counts()
        parts = (f'{count:,} as "{name}"' for name, count in counts.items())
        work = work.lead(
            f"Of {counted(len(frame), 'picture')}{work.scope}, {seeing.labeller(work)} labels {listing(parts, most=4)}."
        )
        unsure = int((surest < SURE).sum())
        work = work.note(f"It is under {percent(SURE)} sure of {unsure:,} of them." if unsure else "").tell(
            value=counts.to_dict()
        )
        rows = {
            "picture": seeing.names(frame),
            **({CLASS: frame[CLASS]} if CLASS in frame else {}),
            "label": best,
            "confidence": surest,
        }
        work = work.show(Listing("Labels", pd.DataFrame(rows), fractions=("confidence",)))
    if work.find(Remote):
        return with_calls_told(work.used(f"Labels came from the outside model {who}."))
    known = (
        f"the {len(chances.columns):,} classes that it was trained on"
        if work.find(Head)
        else "ImageNet's 1,000 kinds of animal and object"
    )
    return work.remark(f"{who} knows only {known}, and picks the nearest of those whatever the picture shows.")


@operation(
    parent="pictureStep",
    goal=Goal.PREDICT,
    description="say what each picture shows",
    explanation="Gives each picture's likeliest label, and how sure the model is.",
    example="recognize",
    check=lambda scene: seeing.labelling(scene, int),
)
def recognize(work: Work) -> Work:
    work, frame = seeing.real_pictures(work)
    return offer(told(work, frame, seeing.chances(work, frame[PIXELS])), "Why?", step("saliency"))


def require_classes(scene: Scene) -> None:
    if CLASS not in scene.schema or (scene.schema[CLASS].distinct or 0) < 2:
        raise UserError("For that I need pictures of two classes or more. Send a zip with a folder for each class.")


def _check_quality(scene: Scene) -> Scene:
    require_classes(scene)
    return seeing.labelling(scene, int).put(ChartPlan(kind="heatmap", columns=(CLASS,)))


def scores(truth: pd.Series, said: pd.Series) -> pd.DataFrame:
    """By class. A class that is never given has a precision of 0."""
    from sklearn.metrics import precision_recall_fscore_support

    classes = sorted(set(truth))
    found = precision_recall_fscore_support(truth.tolist(), said.tolist(), labels=classes, zero_division=0)
    return pd.DataFrame(
        dict(zip(("precision", "recall", "f1", "pictures"), found, strict=True)), pd.Index(classes, name=CLASS)
    )


@operation(
    parent="pictureStep",
    goal=Goal.PREDICT,
    description="measure precision, recall and F1 against the folders' names",
    explanation="Precision is how often a label is right when it is given, and recall how many pictures of a class get "
    "it. F1 balances the two. The overall figures give each class equal weight.",
    example="trainHead pictureQuality",
    check=_check_quality,
)
def picture_quality(work: Work) -> Work:
    if known := work.find(seeing.LearnedFrom):
        work = work.having(work.table.rows(~work.table.frame[PIXELS].isin(known.pictures)))
    work, frame = seeing.real_pictures(work)
    chances = seeing.chances(work, frame[PIXELS])
    truth = seeing.true_labels(frame, chances.columns)
    if truth.isna().all():
        raise UserError(
            f"None of the labels of {seeing.labeller(work)} is the name of one of your folders, so I can't "
            "say how often it is right. Rename the folders, or ask me to train a classifier on them."
        )
    strange = frame[CLASS][truth.isna()].dropna().unique()
    work = work.note(f"Left out {listing(strange)}, which it never gives as a label." if len(strange) else "")
    said, truth = chances.idxmax(axis=1)[truth.notna()], truth.dropna()
    by_class, right = scores(truth, said), share_of((truth == said).to_numpy(), np.arange(len(truth)))
    metrics = by_class.drop(columns="pictures").mean().to_dict() | {"accuracy": right.value}
    pictures = counted(len(truth), "picture") + (
        " that it had not seen" if work.find(Head) and not work.find(Remote) else ""
    )
    overall = (
        f"precision is {percent(metrics['precision'])}, recall {percent(metrics['recall'])} and F1 {metrics['f1']:.2f}"
    )
    work = work.note(sentence(overall), "With so few pictures all this is rough." if len(truth) < FEW else "").lead(
        f"On {pictures}, {seeing.labeller(work)} is right {percent(right.value)} of the time (likely "
        f"{percent(right.low)} to "
        f"{percent(right.high)}), against {percent(truth.value_counts(normalize=True).max())} for always guessing."
    )
    counts = (
        pd.crosstab(truth.rename("Folder"), said.where(said.isin(truth), "(another)").rename("Label"))
        .stack()
        .reset_index(name="Pictures")
    )
    title = f"{opening(work)} gets {int((truth == said).sum()):,} of {counted(len(truth), 'picture')} right"
    work = work.show(Chart("heatmap", title, counts, "Label", "Folder", "Pictures", value_axis=Axis(low=0)))
    work = work.show(Listing("By class", by_class.reset_index(), fractions=("precision", "recall"))).tell(
        metrics=metrics
    )
    wrong = pd.DataFrame({"picture": seeing.names(frame), CLASS: truth, "label": said}).loc[truth.index[truth != said]]
    work = work.show(Listing("Wrongly labelled", wrong, in_chat=False)) if len(wrong) else work
    return with_calls_told(offer(work, "Where is it looking?", step("saliency")))
