"""`released/` has a home folder for each released revision of the database, as that release left it.

Each is a thread on `customers_frame(120)` with a model and a changed table. Revision 1's has a job that never started
and a plan that was never sent. Revision 3's, made by commit b5e727b, has a plan whose buttons are waiting.
"""

import stat
import tarfile
from datetime import datetime
from pathlib import Path

import pytest
from alembic import command
from alembic.script import ScriptDirectory
from sqlalchemy import MetaData, create_engine, inspect, select, text

from actions.runs import answer_of, repetition
from bot.dialogue.desk import Desk
from bot.messages import Place, Reply
from engine.core.errors import UserError
from engine.core.settings import Settings
from engine.runtime.provenance.export import prov_json
from engine.runtime.provenance.record import record_of
from engine.runtime.store.database import Store, alembic_config
from engine.runtime.store.datasets import load
from engine.runtime.store.engines import Postgres
from engine.runtime.store.models import Conversation
from tests.samples import answer, customers_frame
from tests.threads import Recorder, Thread

RELEASED = Path(__file__).with_name("released")


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.cluster)])
def url(request):
    return request.getfixturevalue("servers").new_database() if request.param == "postgres" else None


def contents(engine, like=None):
    """Each table's rows, in the columns that `like` has."""
    (metadata := MetaData()).reflect(engine)
    with engine.connect() as connection:
        return {
            table.name: [
                {name: row[name] for name in (like[table.name][0] if like else row) if name != "created_at" or not like}
                for row in connection.execute(select(table).order_by(*table.primary_key)).mappings()
            ]
            for table in metadata.sorted_tables
            if table.name != "alembic_version" and (not like or table.name in like)
        }


@pytest.fixture
def released(tmp_path, url, revision):
    """The rows of the released home, which is unpacked, with its database on the server if there is one."""
    with tarfile.open(RELEASED / f"{revision}.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    rows = {name: its for name, its in contents(create_engine(f"sqlite:///{tmp_path}/dawbot.sqlite")).items() if its}
    if url:
        with Postgres(url).engine.begin() as connection:
            command.upgrade(alembic_config(connection), revision)
            (metadata := MetaData()).reflect(connection)
            for name, its in rows.items():
                # A version of a table refers to the one before it.
                for row in sorted(its, key=lambda row: row["created_at"]):
                    # Given outright, None would be stored in a JSON column as JSON's null.
                    connection.execute(metadata.tables[name].insert(), {k: v for k, v in row.items() if v is not None})
                if isinstance(its[0]["id"], int):
                    connection.exec_driver_sql(f"SELECT setval('{name}_id_seq', {its[-1]['id']})")
    return rows


def undated(rows):
    def comparable(row):
        # SQLite gives a time back without its zone.
        return {
            k: v.replace(tzinfo=None) if isinstance(v, datetime) else v for k, v in row.items() if k != "created_at"
        }

    return {name: sorted(map(comparable, its), key=lambda row: row["id"]) for name, its in rows.items()}


def test_migrations_have_one_head_match_the_models_and_can_be_undone(tmp_path, url):
    with Store(tmp_path, url).engine.begin() as connection:
        config = alembic_config(connection)
        assert len(ScriptDirectory.from_config(config).get_heads()) == 1
        command.check(config)
        command.downgrade(config, "base")
        assert inspect(connection).get_table_names() == ["alembic_version"]


@pytest.mark.parametrize("revision", ["0001", "0003"])
def test_a_populated_database_keeps_every_row_on_the_way_up_and_down(tmp_path, url, revision, released):
    assert released.keys() >= {"conversations", "events", "messages", "buttons", "datasets", "models", "jobs", "runs"}
    store = Store(tmp_path, url)
    assert undated(contents(store.engine, released)) == undated(released)
    with store.engine.begin() as connection:
        command.downgrade(alembic_config(connection), revision)
    assert undated(contents(store.engine, released)) == undated(released)


@pytest.mark.parametrize("revision", ["0001"])
def test_a_released_thread_goes_on_where_it_was(tmp_path, url, released):
    frame = customers_frame(120)
    with Desk(Settings(home=tmp_path, database_url=url), channel := Recorder(), in_process=True) as desk:
        thread = Thread(desk, channel)
        thread.place = Place("test", "W", "C", "T")
        # The waiting job is about one person, and would otherwise ask before it is posted in the channel.
        conversation = desk.store.get(Conversation, released["conversations"][0]["id"])
        conversation.slots = conversation.slots | {"cleared": ["customers.csv"]}
        desk.store.add(conversation)
        desk.resume("test", "W")
        desk.settle()
        assert frame.age.max() in [reply.outcome.value for reply in channel.posts if reply.outcome]
        assert "age" in thread.press("Run").text
        for _ in range(2):
            thread.say("undo")
        assert thread.say("mean(income)").outcome.value == pytest.approx(frame.income.mean())
        assert "86.5%" in thread.say("recap(points: 9)").text


@pytest.mark.parametrize("revision", ["0003"])
def test_a_home_of_revision_3_opens_whole(tmp_path, url, released):
    frame = customers_frame(120)
    with Desk(Settings(home=tmp_path, database_url=url), channel := Recorder(), in_process=True) as desk:
        thread = Thread(desk, channel)
        thread.place = Place("test", "W", "C", "")
        desk.resume("test", "W")
        desk.settle()
        assert not channel.posts

        for dataset in released["datasets"]:
            assert len(load(desk.store, dataset["id"])) == len(frame)
        for run in released["runs"]:
            record = record_of(desk.store, run["id"])
            assert answer_of(record, record.plan)["text"] == run["report"]["headline"]
            assert prov_json(record)["activity"]
            assert all(desk.store.files.read(each.path.as_posix()) for each in record.report.files)
        replies = [Reply.model_validate(each["reply"]) for each in released["messages"]]

        waiting = [button for reply in replies for button in reply.buttons if button.label == "Run"][-1]
        assert "Dropped 1 column: income" in thread.send(button=waiting.id).text
        thread.say("undo")

        grouped = next(run["id"] for run in released["runs"] if "groupBy" in run["daw"])
        again = desk.store.add(repetition(desk.jobs, "A", record_of(desk.store, grouped)))
        desk.jobs.start(again)
        desk.settle()
        assert f"figures are the same as in run {grouped}" in thread.heard.text
        assert "86.5%" in thread.say("recap(points: 9)").text
        explained = thread.say("forRow(3) explainRow")
        while confirming := [each for each in explained[-1].buttons if each.primary]:
            explained = thread.send(button=confirming[0].id)
        assert (explained.outcome.status, explained.outcome.target) == ("answered", "churned")
        thread.say("undo")
        assert thread.say("groupBy(region) count").outcome.value == frame.region.value_counts().to_dict()


@pytest.mark.parametrize("revision", ["0003"])
def test_a_stored_sentence_that_went_back_to_the_rows_still_does(tmp_path, url, released):
    stored = "groupBy(plan) mean(age) figurePlot compare(age, by: plan)"
    run = next(run["id"] for run in released["runs"] if "groupBy" in run["daw"])
    engine = Postgres(url).engine if url else create_engine(f"sqlite:///{tmp_path}/dawbot.sqlite")
    with engine.begin() as connection:
        for table in ("jobs", "runs"):
            connection.execute(text(f"UPDATE {table} SET daw = :daw WHERE id = :id"), {"daw": stored, "id": run})
    migrated = record_of(Store(tmp_path, url), run).run.daw
    frame = customers_frame(120)
    assert answer(migrated, frame).metrics["p"] == answer("compare(age, by: plan)", frame).metrics["p"]


def test_a_store_reopens_with_what_it_held(tmp_path, url):
    slots = {"b": "é\0", "a": 1}
    row = Store(tmp_path, url).add(Conversation(platform="p", workspace="w", channel="c", thread="t", slots=slots))
    assert list(Store(tmp_path, url).get(Conversation, row.id).slots.items()) == list(slots.items())


def test_a_newer_database_is_left_alone(tmp_path, url):
    with Store(tmp_path, url).engine.begin() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(UserError, match="newer dawbot"):
        Store(tmp_path, url)


def test_nobody_else_can_read_the_store_even_in_an_open_folder(tmp_path):
    tmp_path.chmod(0o755)
    Store(tmp_path)
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in tmp_path.iterdir()} == {0}
