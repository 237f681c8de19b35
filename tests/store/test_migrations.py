"""`released/0001.tar.xz` is a home folder as release 0.1.0 left it: a thread with a model, a changed table, a job
that never started and a plan that was never sent."""

import stat
import tarfile
from pathlib import Path

import pytest
from alembic import command
from alembic.script import ScriptDirectory
from sqlalchemy import MetaData, create_engine, inspect, select

from bot.dialogue.desk import Desk
from bot.messages import Place
from engine.core.errors import UserError
from engine.core.settings import Settings
from engine.runtime.store.database import Store, alembic_config
from engine.runtime.store.engines import Postgres
from engine.runtime.store.models import Conversation
from tests.samples import customers_frame
from tests.threads import Recorder, Thread

RELEASED = Path(__file__).with_name("released") / "0001.tar.xz"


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
def released(tmp_path, url):
    """The rows of the released home, which is unpacked, with its database on the server if there is one."""
    with tarfile.open(RELEASED) as archive:
        archive.extractall(tmp_path, filter="data")
    rows = contents(create_engine(f"sqlite:///{tmp_path}/dawbot.sqlite"))
    if url:
        with Postgres(url).engine.begin() as connection:
            command.upgrade(alembic_config(connection), "0001")
            (metadata := MetaData()).reflect(connection)
            for name, its in rows.items():
                connection.execute(metadata.tables[name].insert(), its)
                if isinstance(its[0]["id"], int):
                    connection.exec_driver_sql(f"SELECT setval('{name}_id_seq', {its[-1]['id']})")
    return rows


def undated(rows):
    return {
        name: sorted(({k: v for k, v in row.items() if k != "created_at"} for row in its), key=lambda row: row["id"])
        for name, its in rows.items()
    }


def test_migrations_have_one_head_match_the_models_and_can_be_undone(tmp_path, url):
    with Store(tmp_path, url).engine.begin() as connection:
        config = alembic_config(connection)
        assert len(ScriptDirectory.from_config(config).get_heads()) == 1
        command.check(config)
        command.downgrade(config, "base")
        assert inspect(connection).get_table_names() == ["alembic_version"]


def test_a_populated_database_keeps_every_row_on_the_way_up_and_down(tmp_path, url, released):
    assert all(released.values())
    store = Store(tmp_path, url)
    assert undated(contents(store.engine, released)) == undated(released)
    with store.engine.begin() as connection:
        command.downgrade(alembic_config(connection), "0001")
    assert undated(contents(store.engine)) == undated(released)


def test_a_released_thread_goes_on_where_it_was(tmp_path, url, released):
    frame = customers_frame(120)
    with Desk(Settings(home=tmp_path, database_url=url), channel := Recorder(), in_process=True) as desk:
        thread = Thread(desk, channel)
        thread.place = Place("test", "W", "C", "T")
        desk.resume("test", "W")
        desk.settle()
        assert frame.age.max() in [reply.outcome.value for reply in channel.posts if reply.outcome]
        assert "age" in thread.press("Run").text
        for _ in range(2):
            thread.say("undo")
        assert thread.say("mean(income)").outcome.value == pytest.approx(frame.income.mean())
        assert "86.5%" in thread.say("recap(points: 9)").text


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
