"""Tests of heat maps: what is left of a prediction once the rest of the picture is masked, and how steadily."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.analyses.pictures import labels, seeing
from engine.analyses.pictures.heatmaps import MethodsPlanned, Saliency
from engine.analyses.pictures.vision import consistency
from engine.analyses.pictures.vision.maps import METHODS
from engine.core.answer import Listing
from engine.core.chart import Axis, Chart
from engine.core.errors import UserError
from engine.core.pixels import masked
from engine.core.table import PIXELS
from engine.core.wording import counted, listing, percent
from engine.daw.registry import Goal, family, operation
from engine.daw.services import service_named, with_calls_told
from engine.daw.syntax import step
from engine.daw.work import Calls, ChartPlan, Scene, Work
from engine.services import calling, contract

HOLDS, FEWEST, FEW = 0.5, 3, 30
MOST_PAIRS_DRAWN = 3_000

family("evaluation", parent="pictureStep", goal=Goal.EXPLAIN)


@dataclass(frozen=True, eq=False)
class Changes:
    by_method: pd.DataFrame
    """By picture and method, for the pictures where it is defined."""


@dataclass(frozen=True, eq=False)
class Masking:
    label: pd.Series
    """The class whose chance is followed in each picture."""
    guessed: int
    """For how many that is the model's own label, since the true one is not known."""
    before: pd.Series
    after: pd.DataFrame
    pictures: dict[str, pd.Series]

    @property
    def changes(self) -> pd.DataFrame:
        return self.after.apply(lambda after: consistency.prediction_change(self.before.to_numpy(), after.to_numpy()))


def masking(work: Work, found: Saliency) -> Masking:
    originals = found.frame[PIXELS]
    before = seeing.chances(work, originals)
    truth = seeing.true_labels(found.frame, before.columns)
    label = truth.where(truth.notna(), before.idxmax(axis=1))

    def followed(chances: pd.DataFrame) -> pd.Series:
        return pd.Series(
            [chances.at[row, name] if name in chances else 0.0 for row, name in label.items()], label.index
        )

    pictures = {
        method: pd.Series(list(map(masked, originals, grids)), originals.index) for method, grids in found.maps.items()
    }
    after = pd.DataFrame({method: followed(seeing.chances(work, each)) for method, each in pictures.items()})
    return Masking(label, int(truth.isna().sum()), followed(before), after, pictures)


def _check_change(scene: Scene) -> Scene:
    scene = seeing.labelling(scene, seeing.explained, scene.get(MethodsPlanned).count)
    return scene.put(ChartPlan(kind="histogram" if scene.schema.rows > 1 else "pictures", columns=()))


@operation(
    parent="evaluation",
    description="mask all but the marked parts, and see how far the prediction moves",
    explanation="Darkens each pixel by how little it counted, and has the picture labelled again. The change in the "
    "chance of its class is given as a share of that chance. A small change means that the map holds what "
    "the model needs.",
    example="saliency predictionChange",
    needs=[Saliency],
    yields=[Changes],
    check=_check_change,
)
def prediction_change(work: Work) -> Work:
    found = work.get(Saliency)
    tried = masking(work, found)
    changes, who = tried.changes.dropna(), seeing.labeller(work)
    if changes.empty:
        raise UserError(
            f"{labels.opening(work)} gives the pictures' own classes no chance at all, so there is no change "
            "to measure."
        )
    work = work.tell(headline="", notes=(), listings=(), suggestions=(), value=None, metrics={})
    work = _of_one(work, tried, who) if len(found.frame) == 1 else _of_many(work, found.frame, tried, who)
    if undefined := len(found.frame) - len(changes):
        work = work.remark(
            f"Left out {counted(undefined, 'picture')} whose class had no chance to start with, so no change "
            "can be measured."
        )
    metrics = {f"prediction_change_{method}": float(each.mean()) for method, each in changes.items()}
    work = work.used(
        f"Each picture was multiplied by its map and labelled again by {who}; prediction change is |after - "
        "before| / before."
    )
    return with_calls_told(work.tell(metrics=metrics | {"undefined": undefined}).put(Changes(changes)))


def _of_one(work: Work, tried: Masking, who: str) -> Work:
    after, changes = tried.after.iloc[0], tried.changes.iloc[0]
    best = str(changes.idxmin())
    headline = (
        f'With all but the marked part masked, {who}\'s chance of "{tried.label.iloc[0]}" goes from '
        f"{percent(tried.before.iloc[0])} to {percent(after[best])}, a change of {percent(changes[best])}"
    )
    verdict = (
        "So the marked part holds"
        if after[best] > HOLDS * tried.before.iloc[0]
        else "So the marked part alone does not hold"
    )
    shown = [(f"{METHODS[method]}: {percent(after[method])}", each.iloc[0]) for method, each in tried.pictures.items()]
    shown.insert(0, (f"As sent: {percent(tried.before.iloc[0])}", work.get(Saliency).frame[PIXELS].iloc[0]))
    work = work.show(
        seeing.gallery(
            f'The chance of "{tried.label.iloc[0]}" after masking', "", shown, 2 if len(shown) in (2, 4) else 3
        )
    )
    return work.lead(f"{headline}{f' ({METHODS[best]}, the least of {len(after)} methods)' * (len(after) > 1)}.").note(
        f"{verdict} most of what it goes by."
    )


def _of_many(work: Work, frame: pd.DataFrame, tried: Masking, who: str) -> Work:
    changes = tried.changes.dropna()
    medians = changes.median().sort_values(kind="stable")
    title = (
        f"Masking moves {who}'s prediction by {percent(medians.iloc[0])} for a typical picture with "
        f"{METHODS[medians.index[0]]}"
    )
    long = changes.clip(upper=1).rename(columns=METHODS).melt(var_name="Method", value_name="Change")
    chart = Chart(
        "histogram",
        title,
        long,
        "Change",
        facet="Method" if len(medians) > 1 else None,
        subtitle="Pictures, by how far the chance of their class moves. Moves of over 100% are in the last bar.",
        x_axis=Axis("Prediction change", fractions=True, low=0, high=1),
        y_axis=Axis("Pictures"),
        bins=50 if len(changes) >= 500 else 10,
    )
    others = [f"{percent(median)} with {METHODS[str(method)]}" for method, median in medians.iloc[1:].items()]
    far = int((changes[medians.index[0]] > HOLDS).sum())
    work = work.lead(f"{title}.").note(
        f"It is {listing(others)}." if others else "",
        f"It moves by over half for {far:,} of the {counted(len(changes), 'picture')}.",
    )
    guessed = (
        f"For {counted(tried.guessed, 'picture')} I followed the model's own label, as it has none that "
        "matches a folder."
    )
    rows = pd.DataFrame({"picture": seeing.names(frame), "class followed": tried.label, "chance before": tried.before})
    rows = rows.join(tried.after.rename(columns=METHODS).add_prefix("chance after ")).join(
        tried.changes.rename(columns=METHODS).add_prefix("change ")
    )
    work = (
        work.remark(guessed if tried.guessed else "")
        .show(chart)
        .show(Listing("Prediction changes", rows, in_chat=False))
    )
    return labels.offer(
        work, "Which method is most reliable?", step("saliency", *METHODS), step("predictionChange"), step("stability")
    )


def _check_stability(scene: Scene, service: str | None) -> Scene:
    if scene.schema.rows < FEWEST:
        raise UserError(
            f"Stability compares pictures with one another, so it takes at least {FEWEST}. Send a zip of them."
        )
    scene = Calls.adding(scene, service_named(scene, service, "evaluation"), lambda _: 1) if service else scene
    return scene.put(ChartPlan(kind="violin", columns=()))


def _remote_scores(work: Work, name: str, changes: pd.DataFrame) -> pd.Series:
    service = work.outside.services[name]

    def send(body: list[bytes]) -> list[dict[str, float]]:
        found = contract.Scores.model_validate_json(calling.post_json(service, contract.EVALUATE, body[0])).scores
        return [{method: found[method] for method in changes}]

    body = contract.Changes(changes=changes.to_dict("list")).model_dump_json().encode()
    return pd.Series(calling.replies(work.outside, service, "scores", [body], send)[0])


@operation(
    parent="evaluation",
    description="measure how steady that is from picture to picture[, by {service}]",
    explanation="Stability is the average gap between two pictures' prediction changes, over all pairs: the lower, the "
    "more alike a method does on every picture. `service` has an outside service give the score.",
    example='saliency("gradCam", "eigenCam") predictionChange stability',
    needs=[Changes],
    check=_check_stability,
)
def stability(work: Work, service: str | None = None) -> Work:
    changes = work.get(Changes).by_method
    if len(changes) < FEWEST:
        raise UserError(
            f"Stability takes at least {FEWEST} pictures with a prediction change, and these have {len(changes)}."
        )
    scores = (
        _remote_scores(work, service, changes)
        if service
        else changes.apply(lambda each: consistency.stability(each.to_numpy()))
    )
    scores = scores.sort_values(kind="stable")
    best, about = str(scores.index[0]), f"for {seeing.labeller(work)} on {counted(len(changes), 'picture')}"
    figure = f"{f'the score from {service}' if service else 'stability'} {scores[best]:.3f}; lower is steadier"
    rivals = [
        str(each)
        for each in scores.index[1:]
        if not consistency.is_clearly_steadier(changes[best].to_numpy(), changes[each].to_numpy(), work.seed)
    ]
    title = f"{METHODS[best]} {'is the steadiest method' if len(scores) > 1 else 'was measured'} {about}"
    notes = [
        f"Its lead over {listing(METHODS[each] for each in rivals)} could be chance." if rivals and not service else ""
    ]
    if changes[best].median() > HOLDS:
        notes.append(
            "Steady is not the same as right: its masks typically move the prediction by "
            f"{percent(changes[best].median())}."
        )
    if (closest := str(changes.mean().idxmin())) != best:
        notes.append(
            f"{METHODS[closest]} keeps the prediction best, moving it by {percent(changes[closest].mean())} on average."
        )
    notes.append("With so few pictures all this is rough." if len(changes) < FEW else "")
    summary = pd.DataFrame({"stability": scores, "mean change": changes.mean(), "median change": changes.median()}).loc[
        scores.index
    ]
    work = work.tell(headline=f"{title} ({figure}).", notes=(), suggestions=(), value=METHODS[best]).note(*notes)
    work = work.tell(charts=(_violins(title, changes[scores.index], work.seed), *work.answer.charts))
    work = work.show(
        Listing("By method", summary.rename(METHODS).reset_index(names="method"), ("mean change", "median change"))
    )
    work = work.tell(
        metrics=work.answer.metrics | {f"stability_{method}": float(score) for method, score in scores.items()}
    )
    how = (
        f"Methods were scored by the outside service {service}."
        if service
        else "Stability is the mean of |δi − δj| over all pairs of pictures."
    )
    return with_calls_told(work.used(how))


def _violins(title: str, changes: pd.DataFrame, seed: int) -> Chart:
    one, other = np.triu_indices(len(changes), 1)
    drawn = np.random.default_rng(seed).permutation(len(one))[:MOST_PAIRS_DRAWN]
    gaps = pd.DataFrame(
        np.abs(changes.to_numpy()[one[drawn]] - changes.to_numpy()[other[drawn]]), columns=changes.columns
    )
    long = gaps.clip(upper=1).rename(columns=METHODS).melt(var_name="Method", value_name="Gap")
    subtitle = "The gap between two pictures' prediction changes. Gaps of over 100% are drawn at 100%."
    return Chart(
        "violin",
        title,
        long,
        "Method",
        "Gap",
        subtitle=subtitle,
        x_axis=Axis(""),
        y_axis=Axis("Gap; less is steadier", fractions=True, low=0),
    )
