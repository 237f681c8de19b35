"""Questions to an outside model of tables. They are read as questions to a model of our own, and then recast."""

import re
from dataclasses import replace

from engine.core.errors import UserError
from engine.core.schema import ColumnFacts, Kind
from engine.daw.checker import check
from engine.daw.syntax import Call, Name, Sentence, Step, step
from engine.daw.work import Scene
from engine.services.description import Service
from nlu.translator import translate as own
from nlu.translator.building.steps import asks_model, has, is_a, latest
from nlu.translator.naming import service_in
from nlu.translator.translate import Translation

RECAST = {
    "explainRow": "remoteReasons",
    "featureImportance": "remoteImportance",
    "contributions": "remoteImportance",
    "predictions": "remotePredictions",
    "quality": "remotePredictions",
    "performance": "remotePredictions",
}
UNSAID = ("label", "prediction", "featureImportancePlot")
OVERALL = re.compile(
    r"(?:please |can you |now )*(?:explain|use|try|analy[sz]e|audit) the model(?: (?:on|for|with) (?:this|the|"
    r"my|our) \w+)?\W*",
    re.I,
)
SAME = re.compile(
    r"(?:(?:do |ok |now |and )?(?:the )?same(?: but)?|now|and|what about|how about|again) (?:with |using |"
    r"for |on )?the model(?: instead)?\W*",
    re.I,
)
FETCHING = re.compile(
    r"\b(?:fetch|get|load|pull|import|open|grab)(?: me)?(?: the)?(?: (?:file|dataset|"
    r"table))? [\"']?([^\"']+?)[\"']? from $",
    re.I,
)
OUTCOME = "its prediction"
WHAT_I_CAN = (
    "Of {}, I can get the predictions and how often they are right, what drives them, and why one row or group "
    "gets its own."
)


def translate(question: str, scene: Scene, last: Sentence | None) -> Translation | None:
    """None if the question is not for an outside service."""
    services = [each for each in scene.services().values() if each.columns or each.kind == "data"]
    try:
        named = service_in(question, scene, services)
        if named and named[0].kind == "data":
            wanted = FETCHING.search(question[: named[1].start()])
            return wanted and Translation((Sentence((step("fetchData", named[0].name, wanted[1]),)),), sure=True)
        before = latest([last], "remoteModel") if last else None
        service = (
            named[0] if named else next((each for each in services if before == step("remoteModel", each.name)), None)
        )
        if service is None:
            return None
        if named:
            question = f"{question[: named[1].start()]}the model{question[named[1].end() :]}"
        return _read(question, scene, service, last if before else None, named=named is not None)
    except UserError as error:
        return Translation(problem=str(error))


def _read(question: str, scene: Scene, service: Service, last: Sentence | None, *, named: bool) -> Translation | None:
    model = step("remoteModel", service.name)
    if last and SAME.fullmatch(question):
        readings, sure = [Sentence(tuple(model if each.name == model.name else each for each in last.steps))], True
    elif OVERALL.fullmatch(question):
        readings, sure = [Sentence((model, step("remoteImportance")))], True
    else:
        label = service.outcome or OUTCOME
        schema = (
            scene.schema
            if label in scene.schema
            else scene.schema.plus(ColumnFacts(name=label, kind=Kind.NUMBER, numeric=True, distinct=scene.schema.rows))
        )
        found = own.translate(question, replace(scene, schema=schema, label=label), last and _as_our_own(last, label))
        if not (named or (found.readings and _is_about_that_model(found.readings[0], label))):
            return None
        recast = [_recast(each, model, scene) for each in found.readings]
        if not recast or recast[0] is None:
            raise UserError(found.problem or WHAT_I_CAN.format(service.name))
        readings, sure = list(filter(None, recast)), found.sure or len(set(recast)) == 1 < len(recast)
    for each in readings:
        check(each, scene)
    return Translation(tuple(dict.fromkeys(readings)), sure)


def _is_about_that_model(reading: Sentence, label: str) -> bool:
    """Unnamed, the outside model is meant by a question to "the model", but not by a request for a new one."""
    return asks_model(reading.steps) and step("label", Name(label)) in reading.steps


def _as_our_own(last: Sentence, label: str) -> Sentence:
    back = {theirs: ours for ours, theirs in reversed(RECAST.items())} | {"filter": "among", "row": "forRow"}
    steps = (replace(each, name=back.get(each.name, each.name)) for each in last.steps if each.name != "remoteModel")
    return Sentence((step("label", Name(label)), *steps))


def _recast(reading: Sentence, model: Step, scene: Scene) -> Sentence | None:
    """None if any of its steps has no counterpart, since that would answer another question."""
    rows, asked, finish = [], [], []
    for each in reading.steps:
        if each.name in ("among", "filter", "forRow") and all(name in scene.schema for name in each.columns):
            rows.append(replace(each, name="row" if each.name == "forRow" else "filter"))
        elif each.name == "forId" and len(ids := scene.schema.names(Kind.IDENTIFIER)) == 1:
            rows.append(step("filter", Call("=", (Name(ids[0]), each.arguments[0]))))
        elif name := next((theirs for ours, theirs in RECAST.items() if is_a(each, ours)), None):
            if each.arguments or each.options:
                return None
            asked.append(step(name))
        elif has([each], "finish"):
            finish.append(each)
        elif each.name not in UNSAID:
            return None
    return Sentence((*rows, model, *(asked[:1] or [step("remotePredictions")]), *finish))
