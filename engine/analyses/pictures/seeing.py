"""What the steps for pictures share: which network looks, who gives the labels, and stored results of both."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.analyses.pictures.vision import networks
from engine.analyses.pictures.vision.head import Head
from engine.analyses.pictures.vision.maps import METHODS, head_maps
from engine.analyses.pictures.vision.mixing import MIXES
from engine.core.chart import Chart
from engine.core.errors import UserError
from engine.core.pixels import CLASS, NAME, OTHER_CLASS
from engine.core.table import PIXELS
from engine.core.wording import counted
from engine.daw.registry import family, operation
from engine.daw.services import Remote
from engine.daw.work import Calls, Lengthy, Scene, Work
from engine.services import classifiers
from engine.services.contract import Network
from engine.services.outside import digest

QUICK_PICTURES, MOST_EXPLAINED = 8, 200
GRID = 7


@dataclass(frozen=True)
class Backbone:
    name: str = "resnet"

    @property
    def title(self) -> str:
        return networks.NETWORKS[self.name].title


@dataclass(frozen=True)
class LearnedFrom:
    pictures: frozenset[bytes]


def _check_pictures(scene: Scene, **_: object) -> Scene:
    if not scene.schema.pictures:
        raise UserError("That is for pictures, and this file is a table. Attach a picture, or a zip of them.")
    return scene.put(scene.find(Lengthy) or Lengthy(QUICK_PICTURES))


family(
    "pictureStep",
    titles=METHODS | MIXES,
    check=_check_pictures,
    illustration="Check that a model of plant diseases looks at the leaf, and not at the pot.",
)


@operation(
    parent="setting",
    description="look with {name}",
    titles={name: each.title for name, each in networks.NETWORKS.items()},
    explanation="Chooses the network that looks at the pictures: ResNet-50, unless DenseNet-121 is asked for. For an "
    "outside model, whose insides I can't see, it is the stand-in that the heat maps come from.",
    illustration="See whether a second network looks at the same part of the picture.",
    example='network("densenet") saliency',
    check=_check_pictures,
)
def network(work: Work, name: Network = "resnet") -> Work:
    return work.put(Backbone(name))


def backbone(work: Work) -> Backbone:
    return work.find(Backbone) or Backbone()


def head_of(work: Work) -> Head:
    return work.find(Head) or networks.imagenet_head(backbone(work).name)


def labeller(work: Work) -> str:
    """Who gives the labels, as the subject of a sentence."""
    remote = work.find(Remote)
    return remote.service.name if remote else "your classifier" if work.find(Head) else backbone(work).title


def labelling(scene: Scene, pictures: Callable[[int], int], times: int = 1) -> Scene:
    """The scene with the calls that it takes to have so many of the selected pictures labelled, so many times over."""
    if (remote := scene.find(Remote)) is None:
        return scene
    return Calls.adding(
        scene, remote.service, lambda rows: times * -(-pictures(rows) // remote.service.pictures_a_call)
    )


def explained(rows: int) -> int:
    return min(rows, MOST_EXPLAINED)


def real_pictures(work: Work, most: int | None = None) -> tuple[Work, pd.DataFrame]:
    """The work's pictures without the mixed ones, or a sample that keeps the classes in proportion."""
    frame = work.table.frame
    frame = frame[frame[OTHER_CLASS].isna()] if OTHER_CLASS in frame else frame
    if frame.empty:
        raise UserError(f"There are no pictures{work.scope}.")
    if most and len(frame) > most:
        work = work.remark(f"Used a random {most:,} of the {counted(len(frame), 'picture')}.")
        mixed = frame.sample(frac=1, random_state=work.seed)
        ordered = mixed.sort_values(CLASS, kind="stable") if CLASS in frame else mixed
        frame = ordered.iloc[np.linspace(0, len(frame) - 1, most).round().astype(int)].sort_index()
    return work, frame


def names(frame: pd.DataFrame) -> pd.Series:
    return frame[NAME] if NAME in frame else pd.Series([f"picture {at + 1}" for at in frame.index], frame.index)


def features(work: Work, pictures: Sequence[bytes]) -> np.ndarray:
    name = backbone(work).name
    found = work.outside.worked_out(
        networks.NETWORKS[name].revision,
        pictures,
        lambda each: networks.activations(name, each).mean(axis=(1, 2)).tobytes(),
    )
    return np.array([np.frombuffer(each, np.float32) for each in found])


def local_chances(work: Work, pictures: pd.Series) -> pd.DataFrame:
    head = head_of(work)
    return pd.DataFrame(head.chances(features(work, pictures.tolist())), pictures.index, list(head.labels))


def chances(work: Work, pictures: pd.Series) -> pd.DataFrame:
    """By picture and label. A label that a service leaves out has none."""
    if (remote := work.find(Remote)) is None:
        return local_chances(work, pictures)
    found = pd.DataFrame(classifiers.classify(work.outside, remote.service, pictures.tolist()), pictures.index)
    return found.fillna(0.0).sort_index(axis=1) if len(found.columns) else found.assign(nothing=0.0)


def local_maps(work: Work, pictures: pd.Series) -> dict[str, np.ndarray]:
    """For each method, each picture's map of the class that the network itself finds likeliest."""
    name, head = backbone(work).name, head_of(work)

    def maps(picture: bytes) -> bytes:
        return head_maps(head, networks.activations(name, picture)).tobytes()

    own = digest(head.weights.tobytes(), head.biases.tobytes()) if work.find(Head) else "ImageNet"
    found = work.outside.worked_out(f"maps {networks.NETWORKS[name].revision} {own}", pictures.tolist(), maps)
    stacked = np.array([np.frombuffer(each, np.float32).reshape(len(METHODS), GRID, GRID) for each in found])
    return {method: stacked[:, place] for place, method in enumerate(METHODS)}


def true_labels(frame: pd.DataFrame, labels: pd.Index) -> pd.Series:
    """Each picture's class as the model spells it; missing where it has none, or the model does not know it."""

    def plain(name: object) -> str:
        return "".join(filter(str.isalnum, str(name).casefold()))

    if CLASS not in frame:
        return pd.Series(None, frame.index, object)
    known = {plain(each): each for each in labels} | {each: each for each in labels}
    return pd.Series(
        [None if pd.isna(each) else known.get(each, known.get(plain(each))) for each in frame[CLASS]],
        frame.index,
        object,
    )


def gallery(title: str, subtitle: str, shown: Sequence[tuple[str, bytes]], across: int) -> Chart:
    return Chart(
        "pictures",
        title,
        pd.DataFrame(shown, columns=["Caption", PIXELS]),
        "Caption",
        value=PIXELS,
        subtitle=subtitle,
        bins=across,
    )
