"""The thread's model: the latest one fitted, which later questions are about."""

from dataclasses import replace

from actions.memory import Request, ThreadModel
from actions.turn import Turn
from engine.daw.enrichment import supplied
from engine.daw.models import model_steps, needs_model
from engine.daw.parser import parse
from engine.daw.syntax import Sentence, Step, step
from engine.daw.work import Scene
from engine.runtime.store.models import Job, Run


def with_threads_model(turn: Turn, request: Request) -> Request:
    """The request on the thread's model, if it asks for that very model, or about a model without saying which."""
    model, sentence = turn.memory.model, parse(request.asked)
    if model is None:
        return request
    asked, named = parse(model.asked), model_steps(sentence)
    rest = sentence.steps[len(named.steps) :]
    if named.steps:
        if (named, request.file) != (asked, model.file):
            return request
    else:
        rest = tuple(each for each in rest if each.name != "label" or each not in asked.steps)
        if not rest or not needs_model(rest[0]):
            return request
        if request.file == model.file and _has_moved_on(turn, asked.steps + rest):
            return request
        if request.file != model.file and all(each.name != "forFile" for each in rest):
            rest = (step("forFile", request.file), *rest)
    # Once the table has changed, what was decided for the old one no longer holds.
    steps = parse(model.daw).steps if turn.memory.files[model.file] == model.dataset else asked.steps
    whole = str(Sentence(steps + rest))
    return Request(question=request.question, file=model.file, asked=whole, heard=request, parser=request.parser)


def _has_moved_on(turn: Turn, steps: tuple[Step, ...]) -> bool:
    """Whether rows are to be ranked, and the model is of only some of them and no longer the subject."""
    if not {"filter", "rankRows"} <= {each.name for each in steps}:
        return False
    return turn.memory.last is None or not model_steps(parse(turn.memory.last.daw)).steps


def remember_model(turn: Turn, job: Job, run: Run, file: str) -> None:
    daw, known = str(model_steps(parse(run.daw))), turn.memory.model
    if daw and not (known and (known.dataset, known.daw) == (job.dataset_id, daw)):
        asked = str(model_steps(supplied(parse(job.asked))))
        turn.memory.model = ThreadModel(file=file, dataset=job.dataset_id, asked=asked, daw=daw)


def scene_for_questions(turn: Turn, file: str) -> Scene:
    """The file's scene with the thread's target; a file of new rows for the model gets the outcome that it lacks."""
    scene, target, model = turn.scene(file), turn.memory.target, turn.memory.model
    if target is None:
        return scene
    if model and target not in scene.schema:
        learned = turn.scene(model.file).schema
        if target in learned and sum(name in scene.schema for name in learned.names()) >= len(learned.columns) / 2:
            scene = replace(scene, schema=scene.schema.plus(learned[target]))
    return replace(scene, label=target) if target in scene.schema else scene
