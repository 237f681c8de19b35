import stat

import pytest
from alembic import command
from alembic.script import ScriptDirectory
from sqlalchemy import inspect

from engine.errors import UserError
from engine.store.database import Store, alembic_config
from engine.store.models import Conversation


def test_migrations_have_one_head_match_the_models_and_can_be_undone(tmp_path):
    with Store(tmp_path).engine.begin() as connection:
        config = alembic_config(connection)
        assert len(ScriptDirectory.from_config(config).get_heads()) == 1
        command.check(config)
        command.downgrade(config, "base")
        assert inspect(connection).get_table_names() == ["alembic_version"]


def test_a_store_reopens_with_what_it_held(tmp_path):
    row = Store(tmp_path).add(Conversation(platform="p", workspace="w", channel="c", thread="t", slots={"a": 1}))
    assert Store(tmp_path).get(Conversation, row.id).slots == {"a": 1}


def test_a_newer_database_is_left_alone(tmp_path):
    with Store(tmp_path).engine.begin() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(UserError, match="newer dawbot"):
        Store(tmp_path)


def test_nobody_else_can_read_the_store_even_in_an_open_folder(tmp_path):
    tmp_path.chmod(0o755)
    Store(tmp_path).folder("some")
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in tmp_path.iterdir()} == {0}
