"""Asks the operator's language model for a reading, and gives it one chance to mend what the verifier finds."""

import hashlib
import json
import re
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date

from engine.core import llm
from engine.core.errors import UserError
from engine.core.settings import Settings
from engine.daw.registry import symbol
from engine.daw.syntax import Sentence
from nlu.parsers.hosted.linking import linked
from nlu.parsers.hosted.prompt import instructions
from nlu.parsers.hosted.replies import has_plain_names, read_reply
from nlu.parsers.hosted.request import Request, Showable, request_for
from nlu.parsers.interface import Context, Parsed, Parser
from nlu.verify.verifier import doubts_about, require_runnable

REPLY_TOKENS = 4_000
"""Nearly all of them are room to think."""
LONGEST_QUESTION = 4_000
REST_SECONDS = 60
"""After a timeout the service is left alone for so long, or every question would wait for it."""
GUARDED = ("reading", "define", "forget")
"""These change the thread, most of them with no confirmation."""
MEND = "Reply again in full, with that put right. If the tables cannot answer, DECLINE."
ARGUE = " If a quoted word is not meant as a condition, keep the sentence and add a line for each: ORDINARY: the word"

_timeouts: dict[str, tuple[float, str]] = {}


class Unusable(UserError):
    """The model replied, but not with anything that can run. The message is the checker's."""


def is_on(settings: Settings) -> bool:
    return settings.llm_translate and llm.is_set_up(settings)


@dataclass(frozen=True)
class Planner:
    settings: Settings
    witness: Parser
    """One that no text in a file can steer. A guarded step is acted on only if it reads the question so too.
    The same goes for a value that had to be guessed."""
    showable: Showable = field(default_factory=dict)
    recall: Callable[[str], str | None] = lambda key: None
    keep: Callable[[Mapping[str, str]], object] = lambda replies: None
    """These two hold its earlier replies, each under a hash of all that it depends on."""

    @property
    def name(self) -> str:
        return f"language model {self.settings.llm_model}"

    def read(self, question: str, context: Context) -> Parsed:
        """Raises `llm.Unavailable` or `Unusable`."""
        if len(question) > LONGEST_QUESTION:
            return Parsed(problem="That message is too long for me to read as a question. Ask it in a few sentences.")
        request = request_for(question, context, self.showable)
        key = self._key(request)
        recalled = self.recall(key) or self._as_first_asked(question, context, request)
        reply = recalled or self._negotiated(question, context, request)
        found = self._reading(reply, question, context, request)
        if not recalled:
            self.keep({key: reply})
        return self._guarded(found, question, context)

    def _key(self, request: Request) -> str:
        everything = [str(self.settings.llm_url), self.settings.llm_model, instructions(), request.text()]
        return hashlib.sha256(json.dumps(everything).encode()).hexdigest()

    def _as_first_asked(self, question: str, context: Context, request: Request) -> str | None:
        """The question that opened the thread leans on nothing, so it means the same when it is asked again."""
        if not context.earlier or context.earlier[0].question != question or not context.earlier[0].sentence:
            return None
        alone = request_for(question, replace(context, earlier=()), self.showable)
        same_tokens = alone.content["question"] == request.content["question"]
        return self.recall(self._key(alone)) if same_tokens else None

    def _negotiated(self, question: str, context: Context, request: Request) -> str:
        # With labels, the dates' ranges say when the data end, which is what "last month" counts back from.
        text = request.text(None if self.showable else date.today())
        first = self._ask(text)
        objection = self._objection(first, question, context, request)
        if objection is None:
            return first
        return self._ask(text, first, request.mask.error(objection, f"{text} {first} {MEND} {ARGUE}"))

    def _ask(self, request: str, *then: str) -> str:
        service = str(self.settings.llm_url)
        when, problem = _timeouts.get(service, (None, ""))
        if when is not None and time.monotonic() - when < REST_SECONDS:
            raise llm.TooSlow(problem)
        seconds = self.settings.llm_translate_seconds
        try:
            reply = llm.complete(
                self.settings,
                instructions(),
                request,
                then=then,
                tokens=REPLY_TOKENS,
                temperature=0,
                seconds=seconds,
                retries=0,
            )
        except llm.TooSlow as error:
            _timeouts[service] = time.monotonic(), str(error)
            raise
        if reply.cut_short:
            # Half of a sentence can parse, and would lack its later conditions.
            raise llm.Unavailable("The language model ran out of room before it finished its reply.")
        return reply.text

    def _objection(self, reply: str, question: str, context: Context, request: Request) -> str | None:
        try:
            found = _runnable(reply, question, context, request)
        except UserError as error:
            # The checker's hints on a value are cells.
            hintless = re.sub(r'(a value of .*?"\.) (Did you mean|I have) .*', r"\1", str(error), flags=re.DOTALL)
            return f"The checker says: {hintless}\n{MEND}"
        doubts = doubts_about((*found.readings, *found.further), question, context) if found.sure else []
        if not doubts:
            return None
        ending = MEND + ARGUE * any(each.arguable for each in doubts)
        return "\n".join([*(each.reason for each in doubts), ending])

    def _reading(self, reply: str, question: str, context: Context, request: Request) -> Parsed:
        try:
            return _runnable(reply, question, context, request)
        except UserError as error:
            try:
                guessed = _runnable(reply, question, context, request, guessing=True)
            except UserError:
                raise Unusable(str(error)) from None
        seen = self.witness.read(question, context)
        return replace(guessed, sure=guessed.sure and seen.sure and seen.readings[0] == guessed.readings[0])

    def _guarded(self, found: Parsed, question: str, context: Context) -> Parsed:
        guarded = [each for each in (*found.readings[:1], *found.further) if _is_guarded(each)]
        if found.sure and guarded:
            seen = self.witness.read(question, context)
            return replace(found, sure=seen.sure and guarded == list(seen.readings[:1]))
        return found


def _is_guarded(sentence: Sentence) -> bool:
    return any(symbol(each.name).is_a(*GUARDED) or symbol(each.name).inherited("outward") for each in sentence.steps)


def _runnable(reply: str, question: str, context: Context, request: Request, *, guessing: bool = False) -> Parsed:
    """The reply with its values linked. Raises `UserError` unless all of its sentences can run."""
    scene = context.scene
    schemas = [scene.schema, *scene.files.values()]
    names = " ".join([question, *scene.files, *(name for schema in schemas for name in schema.names())])
    found = read_reply(reply, request.mask, names)
    readings = tuple(linked(each, scene, guessing=guessing) for each in found.readings)
    further = tuple(linked(each, scene, guessing=guessing) for each in found.further)
    values = " ".join(str(value) for schema in schemas for facts in schema.columns for value in facts.values)
    earlier = " ".join(str(each.sentence) for each in context.earlier)
    for reading in readings:
        require_runnable((reading, *further), scene)
    if not all(has_plain_names(each, f"{names} {values} {earlier}") for each in (*readings, *further)):
        raise UserError("Names and titles must be short and plain, with no link.")
    return replace(found, readings=readings, further=further)
