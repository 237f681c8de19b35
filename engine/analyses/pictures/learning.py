"""A classifier learned from a person's own pictures, and what mixing them does to it."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import numpy as np
import pandas as pd

from engine.analyses.models.site.page import zipped
from engine.analyses.pictures import evaluation, labels, seeing
from engine.analyses.pictures.heatmaps import USUAL, Saliency, evenly_spaced
from engine.analyses.pictures.vision import consistency, mixing
from engine.analyses.pictures.vision.head import Head, learned
from engine.analyses.pictures.vision.maps import METHODS
from engine.analyses.pictures.vision.mixing import MIXES
from engine.analyses.pictures.vision.networks import SIDE
from engine.core.answer import Attachment, Listing
from engine.core.chart import Axis, Chart
from engine.core.errors import UserError, unknown
from engine.core.pixels import CLASS, NAME, OTHER_CLASS, OTHER_SHARE, PART, decoded, encoded
from engine.core.schema import Kind
from engine.core.table import PIXELS, Table
from engine.core.wording import counted, listing, percent
from engine.daw.registry import Goal, operation
from engine.daw.services import Remote
from engine.daw.syntax import step
from engine.daw.work import ChartPlan, Lengthy, NewFile, Scene, Work
from engine.files import export
from engine.services.contract import Method
from engine.services.outside import digest

Mix = Literal["cutMix", "puzzleMix"]
TESTED, FEWEST_IN_CLASS = 0.3, 4


def _check_learning(scene: Scene, on: str | None = None, **_: object) -> Scene:
    if on is not None and on not in scene.files:
        raise unknown("a file", on, scene.files)
    if on is not None and not scene.files[on].pictures:
        raise UserError(f"{on} has no pictures to learn from.")
    labels.require_classes(scene if on is None else replace(scene, schema=scene.files[on]))
    return scene if on else scene.put(Lengthy(0))


def parted(work: Work, frame: pd.DataFrame) -> tuple[Work, pd.DataFrame, pd.DataFrame]:
    """The pictures to learn from, and those to test on. The part follows from the pixels, so it is always the same."""
    if PART in frame:
        return work, frame[frame[PART] == "train"], frame[frame[PART] == "test"]
    distinct = frame.dropna(subset=CLASS).drop_duplicates(PIXELS)
    if dropped := len(frame) - len(distinct):
        work = work.remark(f"Left out {counted(dropped, 'picture')} with no class, or the same as another.")
    sizes = distinct[CLASS].value_counts()
    if few := [name for name, size in sizes.items() if 0 < size < FEWEST_IN_CLASS]:
        work = work.remark(f"Left out {listing(few)}, with fewer than {FEWEST_IN_CLASS} pictures.")
    if (sizes >= FEWEST_IN_CLASS).sum() < 2:
        raise UserError(f"To learn from, I need two classes with at least {FEWEST_IN_CLASS} different pictures each.")
    kept = distinct[~distinct[CLASS].isin(few)]
    tested = kept[PIXELS].map(digest).groupby(kept[CLASS], observed=True).rank(pct=True) > 1 - TESTED
    return work, kept[~tested], kept[tested]


def mixed(work: Work, train: pd.DataFrame, mix: Mix) -> pd.DataFrame:
    """The pictures, and for each a new one mixed with another of them."""
    if OTHER_CLASS in train:
        raise UserError("These pictures have been mixed already. Start from the file as you sent it.")
    random = np.random.default_rng(work.seed)
    maps = seeing.local_maps(work, train[PIXELS])["layerCam"] if mix == "puzzleMix" else None
    made = []
    for first, second in enumerate((np.arange(len(train)) + random.integers(1, len(train), len(train))) % len(train)):
        one, other = (decoded(train[PIXELS].iloc[at], SIDE) for at in (first, second))
        pixels, share = (
            mixing.cut_mix(one, other, random)
            if maps is None
            else mixing.puzzle_mix(one, other, (maps[first], maps[second]), random)
        )
        made.append(
            (f"{mix}-{first + 1}.jpg", train[CLASS].iloc[first], train[CLASS].iloc[second], share, encoded(pixels))
        )
    new = pd.DataFrame(made, columns=[NAME, CLASS, OTHER_CLASS, OTHER_SHARE, PIXELS])
    return pd.concat([train.assign(**{NAME: seeing.names(train)})[[NAME, CLASS, PIXELS]], new], ignore_index=True)


def _learned(work: Work, train: pd.DataFrame) -> Head:
    classes = pd.Index(sorted(set(train[CLASS].astype(str))))
    if len(classes) < 2:
        raise UserError(f"The pictures{work.scope} are not of two classes or more, so there is nothing to learn.")

    def marks(column: str) -> np.ndarray:
        return train[column].astype(str).to_numpy()[:, None] == classes.to_numpy()

    shares = marks(CLASS).astype(float)
    if OTHER_CLASS in train:
        other = train[OTHER_SHARE].fillna(0).to_numpy(float)[:, None]
        shares = shares * (1 - other) + marks(OTHER_CLASS) * other
    return learned(seeing.features(work, train[PIXELS].tolist()), shares, tuple(classes))


@operation(
    parent="pictureStep",
    goal=Goal.PREDICT,
    description="train a classifier on the folders[ of {on}][, with {mix}]",
    explanation="Keeps the network as it is, and learns a new last layer for your classes from 70% of the pictures. "
    "Later steps get the other 30%, which it has not seen. With `on`, it learns from that file, and they get this one.",
    illustration="From a folder of healthy leaves and one of sick ones, learn to tell them apart.",
    example="trainHead pictureQuality",
    check=_check_learning,
)
def train_head(work: Work, mix: Mix | None = None, on: str | None = None) -> Work:
    work, train, test = parted(work, (work.files.table(on) if on else work.table).frame)
    train = mixed(work, train, mix) if mix else train
    head = _learned(work, train)
    real = int(train[OTHER_CLASS].isna().sum()) if OTHER_CLASS in train else len(train)
    pictures = counted(real, "picture") + (f" and {len(train) - real:,} mixed ones" if real < len(train) else "")
    work = work.put(head).remark(
        f"Your classifier learned from {pictures}{f' of {on}' if on else ''}, on top of {seeing.backbone(work).title}."
    )
    work = work.used(
        f"A linear classifier was trained on {seeing.backbone(work).title}'s frozen features of {pictures}."
    )
    if on:
        if known := int(work.table.frame[PIXELS].isin(set(train[PIXELS])).sum()):
            seen = "this picture" if len(work.table) == 1 else f"{known:,} of these pictures"
            work = work.remark(f"It learned from {seen}, so is surer than it would be of a new one.")
        return work.put(seeing.LearnedFrom(frozenset(train[PIXELS])))
    work = work.having(replace(work.table, frame=test)).lead(
        f"I trained a classifier, and kept {counted(len(test), 'picture')} to test it on."
    )
    return (
        work
        if mix or real < len(train)
        else work.suggest("Does mixing help?", step("network", seeing.backbone(work).name), step("mixingEffect"))
    )


@operation(
    parent="pictureStep",
    goal=Goal.SYNTHESIZE,
    description="make a new set of pictures with {mix}",
    explanation="Adds, for each training picture, one that is partly another, labelled with both classes by their "
    "shares. CutMix pastes in a random rectangle; PuzzleMix keeps the parts of both that matter. The "
    "pictures for testing stay as they are.",
    example='mixPictures("cutMix")',
    yields=[NewFile],
    check=_check_learning,
)
def mix_pictures(work: Work, mix: Mix = "cutMix") -> Work:
    work, train, test = parted(work, work.table.frame)
    both = mixed(work, train, mix)
    untouched = test.assign(**{NAME: seeing.names(test), PART: "test"})[[NAME, CLASS, PART, PIXELS]]
    kinds = {
        NAME: Kind.IDENTIFIER,
        CLASS: Kind.CATEGORY,
        OTHER_CLASS: Kind.CATEGORY,
        OTHER_SHARE: Kind.NUMBER,
        PART: Kind.CATEGORY,
    }
    frame = pd.concat([both.assign(**{PART: "train"}), untouched], ignore_index=True)[[*kinds, PIXELS]]
    frame = frame.astype(dict.fromkeys((CLASS, OTHER_CLASS, PART), "category"))
    new = both.iloc[len(train) :]
    shown = [
        (
            f"{row[CLASS]} {percent(round(1 - row[OTHER_SHARE], 2))}, {row[OTHER_CLASS]} "
            f"{percent(round(row[OTHER_SHARE], 2))}",
            row[PIXELS],
        )
        for _, row in new.iloc[evenly_spaced(len(new), 6)].iterrows()
    ]
    work = work.put(NewFile(f"{MIXES[mix].lower()}.zip", Table(frame, kinds))).show(
        seeing.gallery(f"Some of the {MIXES[mix]} pictures", "", shown, 3)
    )
    work = work.show(Attachment(f"{MIXES[mix]} pictures", "zip", _archive(frame))).tell(
        metrics={"mixed": len(new), "mean_share": float(new[OTHER_SHARE].mean())}
    )
    return work.lead(
        f"I made {counted(len(new), 'picture')} with {MIXES[mix]}, beside the {len(train):,} that they came "
        f"from and {len(test):,} kept for testing."
    )


def _archive(frame: pd.DataFrame) -> bytes:
    """Files are named by number, since a class's name could be anything. `labels.csv` has the classes."""
    files = {
        f"{part}/{at + 1}.jpg": pixels for at, part, pixels in zip(frame.index, frame[PART], frame[PIXELS], strict=True)
    }
    with TemporaryDirectory() as folder:
        export.write(frame.drop(columns=PIXELS).assign(file=list(files)), listed := Path(folder, "labels.csv"))
        return zipped(files | {"labels.csv": listed.read_bytes()})


def _check_effect(scene: Scene, **_: object) -> Scene:
    if scene.find(Remote):
        raise UserError(
            "I can't retrain an outside model. Ask without it, or ask for the mixed pictures and train it on those."
        )
    return _check_learning(scene).put(ChartPlan(kind="bar", columns=()))


@operation(
    parent="pictureStep",
    goal=Goal.COMPARE,
    description="train a classifier without mixing, with CutMix and with PuzzleMix, and compare them and "
    "their heat maps",
    explanation="All three are tested on the same untouched pictures: for precision, recall and F1, and for "
    "how far and how steadily masking by the heat map moves their predictions.",
    example="mixingEffect",
    check=_check_effect,
)
def mixing_effect(work: Work, method: Method = USUAL) -> Work:
    work, train, test = parted(work, work.table.frame)
    tested = seeing.real_pictures(work.having(replace(work.table, frame=test)), seeing.MOST_EXPLAINED)[1]
    truth, rows, right, changes = tested[CLASS].astype(str), {}, {}, {}
    ways: dict[str, Mix | None] = {"No mixing": None, "CutMix": "cutMix", "PuzzleMix": "puzzleMix"}
    for name, mix in ways.items():
        trained = work.put(_learned(work, mixed(work, train, mix) if mix else train))
        said = seeing.chances(trained, tested[PIXELS]).idxmax(axis=1)
        maps = Saliency(tested, {method: list(seeing.local_maps(trained, tested[PIXELS])[method])})
        right[name], changes[name] = said == truth, evaluation.masking(trained, maps).changes[method].to_numpy()
        scores = labels.scores(truth, said).drop(columns="pictures").mean().to_dict()
        rows[name] = scores | {
            "mean change": changes[name].mean(),
            "stability": float(consistency.stability(changes[name])),
        }
    table, plain, mixes = pd.DataFrame(rows).T, "No mixing", list(MIXES.values())
    f1 = ", ".join(f"{table.f1[name]:.2f} with {name}" for name in mixes)
    clear = [name for name in mixes if _differs(right[name], right[plain])]
    verdict = (
        f"Only the difference with {listing(clear)} is"
        if len(clear) == 1
        else "Both differences are"
        if clear
        else "Neither difference is"
    )
    steadier = [name for name in mixes if consistency.is_clearly_steadier(changes[name], changes[plain], work.seed)]
    work = work.lead(
        f"On {counted(len(tested), 'unseen picture')}, F1 is {table.f1[plain]:.2f} without mixing, {f1}."
    ).note(
        f"{verdict} more than chance would give.",
        f"{METHODS[method]}'s maps are clearly steadier with {listing(steadier)}."
        if steadier
        else f"Neither makes {METHODS[method]}'s maps clearly steadier.",
    )
    drawn = table[["f1", "stability"]].set_axis(["F1 (higher is better)", "Stability (lower is steadier)"], axis=1)
    long = drawn.reset_index(names="Training").melt("Training", var_name="Measure", value_name="Score")
    work = work.show(
        Chart(
            "bar",
            "What mixing does to the classifier and its maps",
            long,
            "Training",
            "Score",
            facet="Measure",
            x_axis=Axis(""),
            y_axis=Axis(""),
        )
    )
    work = work.show(
        Listing("By training", table.reset_index(names="training"), ("precision", "recall", "mean change"))
    )
    return work.tell(
        metrics={
            f"{measure}_{mix or 'plain'}": float(table[measure][name])
            for name, mix in ways.items()
            for measure in ("f1", "stability")
        }
    )


def _differs(one: pd.Series, other: pd.Series) -> bool:
    """McNemar's exact test, on whether each picture is right."""
    from scipy.stats import binomtest

    split = int((one != other).sum())
    return bool(split) and binomtest(int((one & ~other).sum()), split).pvalue < 0.05
