"""Questions about pictures. The network chooses what is asked; methods, networks and services are found by name."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache

from engine.analyses.pictures.vision.maps import METHODS
from engine.core.errors import UserError
from engine.core.pixels import CLASS, NAME
from engine.daw.checker import check
from engine.daw.parser import parse
from engine.daw.syntax import Call, Constant, Name, Sentence, Step, step
from engine.daw.work import Scene
from nlu.translator.building.steps import has, latest
from nlu.translator.linking.targets import targets_of
from nlu.translator.naming import service_in
from nlu.translator.network import hear, labels
from nlu.translator.translate import MOST_READINGS, MOST_WORDS, Translation, is_for_pictures
from nlu.translator.words import split

UNDERSTOOD, SURE = 0.3, 0.55
AGAIN = "again"
COUNTERPARTS = {
    "explainRow": "saliency",
    "featureImportance": "saliency",
    "trustCheck": "predictionChange",
    "quality": "pictureQuality",
    "mistakes": "pictureQuality",
    "performance": "pictureQuality",
    "predictions": "recognize",
    "augment": "mixingEffect",
    "prediction": "trainHead",
}
"""What the same words ask of a table, and of pictures."""
SPELLINGS = {
    "xGradCam": r"x.?grad.?cam",
    "gradCamPlusPlus": r"grad.?cam ?(?:\+\+|plus.?plus|pp)",
    "gradCam": r"(?<!x)(?<!x-)grad.?cam(?! ?(?:\+|plus|pp))",
    "eigenCam": r"eigen.?cam",
    "layerCam": r"layer.?cam",
}
NETWORKS = {"resnet": r"res.?net", "densenet": r"dense.?net"}
MIXES = {"cutMix": r"cut.?mix", "puzzleMix": r"puzzle.?mix"}
EVERY_METHOD = (
    r"\b(?:all (?:five|5|(?:the |of the )?(?:\w+ )?(?:methods|cams|maps))|(?:every|each) (?:method|cam|map)|"
    r"five (?:methods|cams|maps))"
)
UNKNOWN = (
    r"\b(vgg\w*|inception\w*|vit|efficientnet\w*|mobilenet\w*|alexnet|resnet.?(?:18|34|101|152)|yolo\w*|"
    r"score.?cam|lime|shap|integrated gradients|mixup)\b"
)
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
OF_MAPS = ("saliency", "predictionChange", "stability")


@dataclass(frozen=True)
class _Said:
    """What a sentence about pictures is made of, besides its aim."""

    rows: Step | None = None
    network: str | None = None
    model: str | None = None
    head: Step | None = None
    methods: tuple[str, ...] = ()
    mix: str | None = None
    explainer: str | None = None
    evaluator: str | None = None


def translate(question: str, scene: Scene, file: str, last: Sentence | None, last_file: str) -> Translation | None:
    """None if it is no question for a network. `last` is the thread's latest that was, and `last_file` its file."""
    aims = _aims(question, scene, following=last is not None)
    if (total := sum(aims.values())) < UNDERSTOOD:
        return None
    try:
        if unknown := re.search(UNKNOWN, question, re.I):
            raise UserError(
                f"I don't have {unknown[0]} for pictures. I have ResNet-50 and DenseNet-121, "
                f"{', '.join(METHODS.values())}, CutMix and PuzzleMix."
            )
        said, before = _named(question, scene), _earlier(last, scene, last_file if last_file != file else None)
        likely = [aim for aim in sorted(aims, key=lambda aim: -aims[aim])[:MOST_READINGS] if aims[aim] > total / 10]
        readings = [_built(aim, said, before, _aim_of(last), file) for aim in likely]
        check(readings[0], scene)
    except UserError as error:
        return Translation(problem=str(error))
    chances: defaultdict[Sentence, float] = defaultdict(float)
    for aim, reading in zip(likely, readings, strict=True):
        # What cannot run on these pictures is no rival.
        if _runs(reading, scene):
            chances[reading] += aims[aim]
        else:
            total -= aims[aim]
    return Translation(tuple(sorted(chances, key=lambda each: -chances[each])), max(chances.values()) >= SURE * total)


def _runs(sentence: Sentence, scene: Scene) -> bool:
    try:
        check(sentence, scene)
    except UserError:
        return False
    return True


@cache
def _aim(sketch: str) -> str | None:
    if sketch in (AGAIN, "again network"):
        return AGAIN
    steps = parse(sketch.partition(" | ")[0]).steps
    return (
        sketch
        if is_for_pictures(sketch)
        else next((aim for name, aim in COUNTERPARTS.items() if has(steps, name)), None)
    )


def _aims(question: str, scene: Scene, *, following: bool) -> dict[str, float]:
    found: defaultdict[str, float] = defaultdict(float)
    if 0 < len(split(question)) <= MOST_WORDS:
        for sketch, chance in zip(labels()["sketch"], hear(question, targets_of(scene.schema)).sketch, strict=True):
            if aim := _aim(sketch):
                found["saliency" if aim == AGAIN and not following else aim] += float(chance)
    return found


def _named(question: str, scene: Scene) -> _Said:
    def spelt(patterns: dict[str, str]) -> tuple[str, ...]:
        """Without those that are to be replaced."""
        wanted = re.sub(r"\b(?:instead of|rather than|not|without) [\w+-]+", "", question, flags=re.I)
        return tuple(name for name, pattern in patterns.items() if re.search(pattern, wanted, re.I))

    def service(kind: str) -> str | None:
        found = service_in(
            question, scene, [each for each in scene.services().values() if each.kind == kind and not each.columns]
        )
        return found[0].name if found else None

    if len(spelt(NETWORKS)) > 1:
        raise UserError('I use one network at a time. Ask with one, then say "same with DenseNet" and "what changed?".')
    if (cloud := re.search(r"\b(azure|vertex|rekognition)\b", question, re.I)) and not service("model"):
        raise UserError(f"No {cloud[0]} model is registered. Only whoever runs me can register one.")
    methods = (
        tuple(METHODS)
        if re.search(EVERY_METHOD, question, re.I)
        else tuple(each for each in METHODS if each in spelt(SPELLINGS))
    )
    network, mix = (next(iter(spelt(each)), None) for each in (NETWORKS, MIXES))
    return _Said(
        _rows(question, scene), network, service("model"), None, methods, mix, service("xai"), service("evaluation")
    )


def _rows(question: str, scene: Scene) -> Step | None:
    def among(column: str, before: str, after: str) -> list[str]:
        values = map(str, scene.schema[column].values) if column in scene.schema else ()
        return [
            each for each in values if re.search(before + re.escape(each).replace("_", "[ _]") + after, question, re.I)
        ]

    if scene.schema.rows == 1:
        return None
    if found := re.search(r"\b(?:picture|photo|image|pic|row|number|no\.?) ?#?(\d+)\b(?!\.\w)", question, re.I):
        return step("row", int(found[1]))
    if found := re.search(rf"\b({'|'.join(ORDINALS)}|last) (?:picture|photo|image|pic|one)\b", question, re.I):
        return step("row", scene.schema.rows if found[1].lower() == "last" else ORDINALS.index(found[1].lower()) + 1)
    picked = {
        NAME: among(NAME, r"(?<![\w./-])", r"(?!\w)"),
        CLASS: among(CLASS, r"\b(?:only|just|for|on|in|among|of|explain|about) (?:the )?", r"s?\b"),
    }
    for column, values in picked.items():
        if len(values) == 1:
            return step("filter", Call("=", (Name(column), Constant(values[0]))))
    if file := re.search(r"[\w-]+\.(?:jpe?g|png|webp|heic)\b", question, re.I):
        raise UserError(f"Name one picture of this file at a time, as it is spelt there. I can't single out {file[0]}.")
    return None


def _earlier(last: Sentence | None, scene: Scene, other_file: str | None) -> _Said:
    def found(name: str) -> Step | None:
        return latest([last], name) if last else None

    def values(name: str) -> tuple[str, ...]:
        return tuple(str(each.value) for each in getattr(found(name), "arguments", ()) if isinstance(each, Constant))

    def option(name: str, key: str) -> str | None:
        return getattr(dict(getattr(found(name), "options", ())).get(key), "value", None)

    head = found("trainHead")
    # New pictures without folders are for the classifier to label. With folders, they are to learn from afresh.
    if head and other_file and not option("trainHead", "on") and CLASS not in scene.schema:
        head = head.having(on=other_file)
    return _Said(
        None if other_file else found("row") or found("filter"),
        next(iter(values("network")), None),
        next(iter(values("remoteModel")), None),
        head,
        values("saliency") or values("mixingEffect"),
        next(iter(values("mixPictures")), None),
        option("saliency", "service"),
        option("stability", "service"),
    )


def _aim_of(last: Sentence | None) -> str:
    return (
        next((each.name for each in last.steps[::-1] if has([each], "pictureStep")), "saliency") if last else "saliency"
    )


def _built(aim: str, said: _Said, before: _Said, last_aim: str, file: str) -> Sentence:
    follows = aim == AGAIN
    aim = last_aim if follows else aim
    if said.methods and aim not in (*OF_MAPS, "mixingEffect"):
        aim = "saliency"
    model = said.model or (None if aim == "recognize" and said.network and not follows else before.model)
    head = None if said.model else before.head
    if aim == "trainHead" or (said.mix and aim not in ("mixPictures", "mixingEffect")):
        head, model = step("trainHead", **({"mix": said.mix} if said.mix else {})), None
        aim = "pictureQuality" if aim == "trainHead" else aim
    rows = said.rows or (before.rows if follows or aim in ("saliency", "predictionChange") else None)
    if head and rows and "on" not in dict(head.options):
        head = head.having(on=file)
    network = said.network or before.network
    steps = [rows, step("network", network) if network else None]
    if aim == "mixPictures":
        steps.append(step(aim, said.mix or before.mix or "cutMix"))
    elif aim == "mixingEffect":
        steps += [step("remoteModel", said.model) if said.model else None, step(aim, *said.methods[:1])]
    else:
        if aim == "stability" and not said.methods and not follows:
            said = replace(said, methods=tuple(METHODS))
        steps += [head, step("remoteModel", model) if model else None, *_asking(aim, said, before, follows)]
    return Sentence(tuple(filter(None, steps)))


def _asking(aim: str, said: _Said, before: _Said, follows: bool) -> list[Step]:
    if aim not in OF_MAPS:
        return [step(aim)]
    methods = said.methods or (before.methods if follows or len(before.methods) == 1 else ())
    services = {"saliency": said.explainer or before.explainer, "stability": said.evaluator or before.evaluator}
    return [
        step(
            name,
            *(methods if name == "saliency" else ()),
            **({"service": services[name]} if services.get(name) else {}),
        )
        for name in OF_MAPS[: OF_MAPS.index(aim) + 1]
    ]
