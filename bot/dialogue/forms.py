"""Opens a button's form. It waits for no turn, since a platform allows three seconds for it."""

from dataclasses import asdict

from sqlalchemy import select

from actions.editing.editor import Editor
from actions.editing.form import Form
from actions.memory import Memory
from bot.dialogue.understanding import of_payload
from bot.messages import Place
from engine.runtime.store.database import Store
from engine.runtime.store.datasets import StoredFiles
from engine.runtime.store.models import Conversation, StoredButton


def form_of(store: Store, place: Place, button: str) -> Form | None:
    here = select(StoredButton.payload, Conversation.slots).where(StoredButton.id == button)
    here = here.join(Conversation, Conversation.id == StoredButton.conversation_id).filter_by(**asdict(place))
    with store.reading() as session:
        found = session.execute(here).first()
    if found is None:
        return None
    meaning, files = of_payload(found.payload), Memory.model_validate(found.slots).files
    if meaning.intent != "edit" or meaning.entities["file"] not in files:
        return None
    return Editor(StoredFiles(store, files), meaning.entities["file"], meaning.entities["daw"]).form
