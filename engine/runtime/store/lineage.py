"""How a version of a table came from the file that was sent."""

from sqlalchemy import select

from engine.daw.registry import symbol
from engine.daw.syntax import Constant, Sentence
from engine.daw.work import NewVersion
from engine.runtime.store.database import Store
from engine.runtime.store.models import Dataset, Job, Run


def changing_steps(sentence: Sentence) -> Sentence:
    """Those that make its new version: the changes, and what they depend on, such as a sort before them."""
    steps = [each for each in sentence.steps if each.name != "label"]
    while steps and NewVersion not in (symbol(steps[-1].name).inherited("yields") or ()):
        steps.pop()
    return Sentence(tuple(steps))


def versions_of(store: Store, dataset: Dataset) -> list[Dataset]:
    """From the table as it was first read, to this one."""
    found = [dataset]
    while found[-1].parent_id:
        found.append(store.get(Dataset, found[-1].parent_id))
    return found[::-1]


def run_that_made(store: Store, dataset: Dataset) -> tuple[Job, Run] | None:
    """None for a file that was sent, a correction to its reading, or a note on a column."""
    making = select(Job, Run).join(Run, Run.id == Job.id).where(Run.made_dataset_id == dataset.id)
    with store.reading() as session:
        row = session.execute(making.where(Run.conversation_id == dataset.conversation_id)).first()
    return (row[0], row[1]) if row else None


def files_taken_in(store: Store, dataset: Dataset) -> dict[str, str]:
    """The other files that its changes drew on, each at the version that it had then."""
    found: dict[str, str] = {}
    for version in versions_of(store, dataset)[1:]:
        if made := run_that_made(store, version):
            job, run = made
            found |= {name: each for name, each in job.files.items() if name and str(Constant(name)) in run.daw}
    found.pop(dataset.name, None)
    return found
