"""Reads a message as DAW, with all that the thread knows and with the parsers that the operator has chosen."""

import re
from dataclasses import replace

from actions.history import answers
from actions.memory import Request
from actions.models import scene_for_questions
from actions.planner import context_of, planned
from actions.sheets import mentions_of, sheet_names, table_for_sheet, takes_a_table
from actions.turn import Turn
from engine.core import llm
from engine.core.schema import Kind, Schema
from engine.daw.models import model_steps
from engine.daw.parser import parse
from engine.daw.registry import symbol
from engine.daw.syntax import Name, Sentence, Step, step
from engine.daw.work import Scene
from engine.files.periods_across import PeriodsAcross, periods_across
from nlu.parsers.built_in import BuiltIn, as_parsed
from nlu.parsers.hosted.planner import Unusable, is_on
from nlu.parsers.interface import Context, Parsed
from nlu.translate import local_parser, translate
from nlu.translator import pictures
from nlu.translator.building.steps import has

SAME = re.compile(r"\b(same|again|repeat|re-?run|redo)\b", re.IGNORECASE)
MEANWHILE = "Until it is back I read questions myself, and understand fewer of them."
THAT = re.compile(r"\b(that|it|those|same)\b", re.IGNORECASE)


def translated(turn: Turn) -> Parsed:
    """The planner's reading where there is one to be had, and otherwise the local parser's."""
    if not is_on(turn.services.settings) or turn.scene(turn.file).schema.pictures:
        return _read_here(turn)
    if turn.overheard and not _is_for_the_bot(turn):
        # What colleagues say to each other is not sent anywhere.
        return _read_here(turn)
    try:
        found = planned(turn)
    except llm.Unavailable as error:
        if turn.memory.planner_trouble != str(error):
            turn.say(text=f"{error} {MEANWHILE}")
        turn.memory.planner_trouble = str(error)
        return _read_here(turn)
    except Unusable:
        # A question that a large model cannot put into DAW is no question for the small parser to be sure of.
        return replace(_read_here(turn), sure=False)
    turn.memory.planner_trouble = None
    return found


def _is_for_the_bot(turn: Turn) -> bool:
    """Whether it would get a reply without a planner."""
    found = _after(turn, turn.text, _sentence(turn, turn.memory.last))
    return found.sure or (bool(found.readings) and turn.text.endswith("?"))


def _read_here(turn: Turn) -> Parsed:
    """A question that names another sheet of the file turns the thread to it."""
    found, here = _of_current(turn, turn.text), turn.memory.current_file
    named = mentions_of(sheet_names(turn, turn.file), turn.text)
    steps = found.readings[0].steps if found.sure else ()
    if len(named) != 1 or any(each.name == "useSheet" or takes_a_table(each) for each in steps):
        return found
    ((sheet, mention),) = named.items()
    schema = turn.scene(turn.file).schema
    own_words = {str(word).casefold() for facts in schema.columns for word in (facts.name, *facts.values)}
    called_a_sheet = bool(re.search("sheet|tab", mention["before"] + (mention["after"] or ""), re.I))
    if sheet.casefold() in own_words and not called_a_sheet:
        return found
    pointed_at = called_a_sheet or bool(re.match("in|from|on", mention["before"], re.I))
    turn.memory.current_file = table = table_for_sheet(turn, turn.file, sheet)
    there = _of_current(turn, turn.text.replace(mention[0], "").strip() if pointed_at else turn.text)
    if (pointed_at and not turn.overheard) or (there.sure and (not found.sure or there.readings == found.readings)):
        return replace(there, file=table)
    turn.memory.current_file = here
    return found


def _of_current(turn: Turn, text: str) -> Parsed:
    memory = turn.memory
    before = memory.pending.request if memory.pending else memory.last
    if turn.scene(turn.file).schema.pictures:
        return _about_pictures(turn, before)
    found = _after(turn, text, _sentence(turn, before and (before.heard or before)))
    if before and before.file != turn.file and SAME.search(turn.text) and not found.sure:
        found = _after(turn, text, parse((before.heard or before).asked))
    if before and before.heard and found.readings and model_steps(found.readings[0]).steps:
        # A new model is an edit of the thread's, whose steps the last question left unsaid.
        found = _after(turn, text, _sentence(turn, before))
    if found.sure and before:
        found = _on_firm_ground(turn, found)
    return _finished_off(turn, found) if found.sure else found


def _on_firm_ground(turn: Turn, found: Parsed) -> Parsed:
    """A follow-up is only offered if it edits a reading that nobody chose, or may be about a declined question."""
    pending = turn.memory.pending
    guesses = [parse(daw) for daw in pending.options.values()] if pending and pending.readings else []
    if not (guesses or (turn.memory.stumped and THAT.search(turn.text))):
        return found
    if _after(turn, turn.text, None).readings[:1] == found.readings[:1]:
        return found
    edits = dict.fromkeys(each for guess in guesses for each in _after(turn, turn.text, guess).readings[:1])
    # An edit that makes them all alike has settled what was in doubt.
    settled = len(guesses) > 1 and list(edits) == list(found.readings[:1])
    return replace(found, readings=tuple(edits) or found.readings, sure=settled)


def _about_pictures(turn: Turn, before: Request | None) -> Parsed:
    """The network and the classifier carry over from one file of pictures to the next."""
    asked = [(each.dataset.name, each.job.asked) for each in answers(turn)] + (
        [(before.file, before.asked)] if before else []
    )
    file, last = next(
        ((name, parse(daw)) for name, daw in asked[::-1] if has(parse(daw).steps, "pictureStep")), ("", None)
    )
    if of_pictures := pictures.translate(turn.text, turn.scene(turn.file), turn.file, last, file):
        return replace(as_parsed(of_pictures), parser=BuiltIn.name)
    found = _after(turn, turn.text, _sentence(turn, before))
    tables = [name for name, schema in turn.scene(turn.file).files.items() if not schema.pictures]
    if tables and not found.sure:
        # A screenshot may have been posted in the middle of a talk about a table.
        there = translate(BuiltIn(), turn.text, Context(scene_for_questions(turn, tables[-1])))
        found = replace(there, file=tables[-1]) if there.sure else found
    return found


def _sentence(turn: Turn, request: Request | None) -> Sentence | None:
    return parse(request.asked) if request and request.file == turn.file else None


def _after(turn: Turn, text: str, last: Sentence | None) -> Parsed:
    scene = scene_for_questions(turn, turn.file)
    text, across = _with_columns_named(text, scene.schema), periods_across(scene.schema, "date")
    if across is None:
        return _in_scene(turn, text, last, scene)
    # The columns are periods, so the question may be about the table with a row for each period.
    if across.kind is not Kind.DATE:
        across = periods_across(scene.schema) or across
    follows_long = last is not None and last.steps[0].name == "unpivot"
    wide = _in_scene(turn, text, None if follows_long else last, scene)
    long_scene = replace(scene, schema=across.schema(scene.schema), label=None)
    long = _in_scene(turn, text, Sentence(last.steps[1:]) if last and follows_long else None, long_scene)
    steps = long.readings[0].steps if long.readings else ()
    gone = [name for name in scene.schema.names() if name not in across.kept]
    if not steps or has(steps, "reading", "talk", "tableChange") or (wide.sure and any(name in text for name in gone)):
        return wide
    over_time = follows_long or has(steps, "forecast") or any(across.name in each.columns for each in steps)
    if wide.readings and not (over_time and (long.sure or not wide.sure)):
        return wide
    return replace(long, readings=tuple(dict.fromkeys(_unpivoted(each, across) for each in long.readings)))


def _unpivoted(sentence: Sentence, across: PeriodsAcross) -> Sentence:
    """Every period has the same rows, so where nothing else is measured, it is their figures that are meant."""
    total = step("sum", Name(next(iter(across.measures))))
    by_period = across.name in sentence.columns and len(across.measures) == 1
    steps = (total if by_period and each == Step("count") else each for each in sentence.steps)
    return Sentence((step("unpivot", names=across.name), *steps))


def _with_columns_named(text: str, schema: Schema) -> str:
    """The text with a column's name in place of its description, and without the unit that the column is in anyway."""
    described = [facts for facts in schema.columns if len(facts.description.split()) > 2]
    for facts in sorted(described, key=lambda facts: -len(facts.description)):
        words = r"\W+".join(re.findall(r"\w+", facts.description))
        text = re.sub(rf"[\"'“]?\b{words}\b[?.]?[\"'”]?", facts.name.replace("\\", r"\\"), text, flags=re.I)
    for facts in schema.columns:
        if facts.unit.isalpha() and facts.name.casefold() in text.casefold():
            text = re.sub(rf",? in {facts.unit}\b", "", text, flags=re.I)
    return text


def _in_scene(turn: Turn, text: str, last: Sentence | None, scene: Scene) -> Parsed:
    return translate(local_parser(turn.services.settings), text, replace(context_of(turn), scene=scene, last=last))


def _finished_off(turn: Turn, found: Parsed) -> Parsed:
    """Takes in the message's further requests that only say how this answer is to look or be sent."""

    def substance(sentence: Sentence) -> list[object]:
        return [each for each in sentence.steps if not symbol(each.name).is_a("finish", "figurePlot")]

    while turn.memory.queued and not found.file:
        then = _after(turn, turn.memory.queued[0], found.readings[0])
        if not then.sure or substance(then.readings[0]) != substance(found.readings[0]):
            break
        found, turn.memory.queued = replace(found, readings=then.readings), turn.memory.queued[1:]
    return found
