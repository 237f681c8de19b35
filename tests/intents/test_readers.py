"""What the built-in head and a real Rasa server must both get right."""

from pathlib import Path

import pytest

from actions.memory import Guide, Pending, Request
from bot.dialogue.understanding import of_text
from nlu.intents.classifier import COSTLY, classify
from nlu.intents.head import shipped
from nlu.intents.server import Interpreter
from nlu.intents.slots import Filled, fill
from nlu.intents.train import examples
from tests.samples import customers

REQUEST = Request(question="", file="customers.csv", asked="label(churned) prediction")
FOR_THE_TRANSLATOR = [
    *["2 means died", "yep call that bill", "pay is income", "loyal = months of 24 or more. how many are loyal"],
    *["now only for women", "same by state", "no, I meant minutes", "drop that column and redo it", "why?", "as Excel"],
    *["the earlier chart", "three bullets for the board", "how did you get that", "show me", "wait what? show me"],
    *["make a fake version of it", "I want 100 example customers, made up", "yes but without age", "try harder"],
    *["how much should I trust that", "can you help me work out who will churn", "back to everyone"],
]


@pytest.fixture
def parse(either_reader):
    return Interpreter(either_reader).parse


def replies(name):
    return examples(Path(__file__).with_name(f"{name}.yml"))


@pytest.mark.parametrize("name", ["held_out", "held_out_later", "development"])
def test_unseen_replies(parse, name):
    labelled = replies(name)
    missed = {text: found for text, intent in labelled if (found := classify(text, None, parse(text))) != intent}
    print(f"{len(labelled) - len(missed)} of {len(labelled)}; missed: {missed}")
    assert len(missed) <= 0.05 * len(labelled)
    assert not COSTLY & set(missed.values())


@pytest.mark.parametrize(
    "pending",
    [
        None,
        Pending(state="confirming", request=REQUEST),
        Pending(state="changing", request=REQUEST),
        Pending(state="asking", request=REQUEST, options={"Fill the gaps": "", "Leave those rows out": ""}),
        Pending(state="guiding", request=REQUEST, guide=Guide(fork="outcome", label="churned", editing=True)),
    ],
    ids=lambda pending: pending.state if pending else "ready",
)
def test_requests_reach_the_translator_in_every_state(parse, pending):
    read = {
        text: of_text(text, pending, customers().schema, addressed=False, parse=parse) for text in FOR_THE_TRANSLATOR
    }
    assert {text: found for text, found in read.items() if not found or found.intent != "ask"} == {}


@pytest.mark.parametrize(
    ("text", "slots"),
    [
        ("the influencing factors please", Filled(["factors"])),
        ("seven clusters", Filled(["groups"], number=7)),
        ("keep the best 4", Filled(["automatic"], number=4)),
        ("not all", Filled(["some"])),
        ("don't drop any", Filled(["all"])),
        ("support calls and incme", Filled(columns=["support_calls", "income"])),
        ("leave region out", Filled(["drop"], ["region"])),
        ("only age to spend", Filled(["keep"], ["age", "income", "spend"])),
        ("do not remove plan", Filled(["unclear"], ["plan"])),
        ("age and altitude", Filled(columns=["age"], unknown=["altitude"])),
        ("average spend for Basic", None),
    ],
)
def test_entities_fill_slots(parse, text, slots):
    assert fill(text, parse(text).entities, customers().schema) == slots


@pytest.mark.rasa
def test_rasa_reads_replies_as_the_head_does(rasa_server):
    rasa = Interpreter(rasa_server)
    pairs = [(rasa.parse(text), shipped().parse(text)) for text, _ in replies("held_out")]
    assert not rasa.down
    assert [theirs.entities for theirs, _ in pairs] == [ours.entities for _, ours in pairs]
    alike = sum(theirs.intent == ours.intent for theirs, ours in pairs)
    print(f"{alike} of {len(pairs)} alike")
    assert alike >= 0.98 * len(pairs)
