"""Heat maps of what a network went by."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.analyses.models.prediction.verdict import roughly
from engine.analyses.pictures import labels, seeing
from engine.analyses.pictures.vision.maps import METHODS
from engine.core.pixels import overlaid
from engine.core.table import PIXELS
from engine.core.wording import counted, listing
from engine.daw.registry import Goal, operation
from engine.daw.services import Remote, service_named
from engine.daw.syntax import step
from engine.daw.work import Calls, ChartPlan, Scene, Work
from engine.services import calling, contract
from engine.services.contract import Method

USUAL: Method = "gradCam"
MOST_SHOWN, MOST_COMPARED = 9, 3


@dataclass(frozen=True, eq=False)
class Saliency:
    frame: pd.DataFrame
    maps: Mapping[str, Sequence[np.ndarray]]
    """For each method, a grid for each picture."""


@dataclass(frozen=True)
class MethodsPlanned:
    count: int


def _check(scene: Scene, methods: tuple[str, ...], service: str | None) -> Scene:
    count = len(set(methods)) or 1
    if service:
        explainer = service_named(scene, service, "xai")
        scene = Calls.adding(
            scene, explainer, lambda rows: count * -(-seeing.explained(rows) // explainer.pictures_a_call)
        )
    return (
        seeing.labelling(scene, seeing.explained).put(MethodsPlanned(count)).put(ChartPlan(kind="pictures", columns=()))
    )


def _remote_maps(work: Work, name: str, method: Method, pictures: pd.Series) -> list[np.ndarray]:
    service, network = work.outside.services[name], seeing.backbone(work).name

    def send(some: list[bytes]) -> list[contract.Grid]:
        body = contract.ToExplain.model_validate(
            {"pictures": some, "method": method, "network": network}
        ).model_dump_json()
        grids = contract.Maps.model_validate_json(calling.post_json(service, contract.EXPLAIN, body)).maps
        return [np.array(each, float).tolist() for each in grids]

    found = calling.replies(
        work.outside, service, f"{method} {network}", pictures.tolist(), send, service.pictures_a_call
    )
    return [np.array(each, np.float32) for each in found]


def evenly_spaced(count: int, most: int) -> list[int]:
    return np.unique(np.linspace(0, count - 1, min(count, most)).round().astype(int)).tolist()


@operation(
    parent="pictureStep",
    goal=Goal.EXPLAIN,
    description="say what each picture shows, and mark the parts that counted[, by {methods}][, from {service}]",
    explanation="A network ends with a coarse grid of what it found where. A heat map weighs each finding by "
    "how much it "
    "speaks for the label (Grad-CAM, unless other methods are named). `service` has an outside service make the maps.",
    example='saliency("gradCam", "layerCam")',
    yields=[Saliency],
    check=_check,
)
def saliency(work: Work, *methods: Method, service: str | None = None) -> Work:
    work, frame = seeing.real_pictures(work, seeing.MOST_EXPLAINED)
    pictures, wanted = frame[PIXELS], list(dict.fromkeys(methods)) or [USUAL]
    maps: Mapping[str, Sequence[np.ndarray]]
    if service:
        maps = {each: _remote_maps(work, service, each, pictures) for each in wanted}
    else:
        five = seeing.local_maps(work, pictures)
        maps = {each: list(five[each]) for each in wanted}
    chances = seeing.chances(work, pictures)
    work, source = labels.told(work, frame, chances), service or seeing.backbone(work).title
    captions = [
        f"{name} ({roughly(chance)})" for name, chance in zip(chances.idxmax(axis=1), chances.max(axis=1), strict=True)
    ]
    if len(frame) == 1 or len(wanted) > 1:
        places, across = evenly_spaced(len(frame), MOST_COMPARED), 2 if len(wanted) in (1, 3) else 3
        shown = [
            each
            for at in places
            for each in [
                (captions[at], pictures.iloc[at]),
                *((METHODS[m], overlaid(pictures.iloc[at], maps[m][at])) for m in wanted),
            ]
        ]
    else:
        places, across = evenly_spaced(len(frame), MOST_SHOWN), 2 if len(frame) in (2, 4) else 3
        shown = [
            (f"{seeing.names(frame).iloc[at]}: {captions[at]}", overlaid(pictures.iloc[at], maps[wanted[0]][at]))
            for at in places
        ]
    some = f"; {len(places)} of the {len(frame):,} pictures" if len(places) < len(frame) else ""
    used = listing(METHODS[each] for each in wanted)
    work = work.show(
        seeing.gallery(f"Where {source} looked", f"Yellow counted most and dark least ({used}{some})", shown, across)
    )
    work = work.note(*_cautions(work, maps, source)).put(Saliency(frame, maps))
    work = work.used(
        f"Saliency maps of {counted(len(frame), 'picture')} were made with {used} by {source}, each for its "
        "own likeliest class."
    )
    this = step("saliency", *wanted, **({"service": service} if service else {}))
    return labels.offer(work, "Test the map by masking", this, step("predictionChange"))


def _cautions(work: Work, maps: Mapping[str, Sequence[np.ndarray]], source: str) -> list[str]:
    said = []
    if work.find(Remote):
        said.append(
            f"I can't see inside {seeing.labeller(work)}, so the map is that of {source}, as a stand-in. "
            "Masking tests whether it holds."
        )
    if "eigenCam" in maps:
        said.append("EigenCAM ignores the label, and may mark the background in place of the subject.")
    if {"gradCam", "xGradCam"} <= maps.keys() and all(map(np.allclose, maps["gradCam"], maps["xGradCam"])):
        said.append("On this kind of network, XGrad-CAM is the same as Grad-CAM.")
    if blank := sum(not np.ptp(grid) for grids in maps.values() for grid in grids):
        said.append(f"{counted(blank, 'map is', 'maps are')} blank: no part of the picture spoke for the label.")
    return said
