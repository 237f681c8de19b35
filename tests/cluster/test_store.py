"""The store on servers that are not Amazon's, and that restart."""

import threading

import pytest
from s3fs import S3FileSystem
from sqlalchemy import create_engine

from bot.dialogue.desk import Desk
from engine.core.errors import UserError
from engine.core.settings import Settings
from engine.runtime.store.files import Bucket
from tests.servers import wait_for
from tests.slack.web_api import http_server
from tests.threads import Recorder

OTHER_SESSIONS = "FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"


def test_another_makers_bucket_is_sent_no_checksum_that_it_need_not_know(tmp_path, monkeypatch, no_proxy_or_tokens):
    calls = []
    with http_server(lambda call: calls.append(call) or (200, {"ETag": '"1"'}, b"")) as url:
        for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
            monkeypatch.setenv(name, "made-up")
        monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        monkeypatch.setenv("AWS_ENDPOINT_URL_S3", url)
        S3FileSystem.clear_instance_cache()
        Bucket(tmp_path, "s3://bucket").write(b"a,b", "conversations/c/file")
        S3FileSystem.clear_instance_cache()
    assert b"a,b" in [call.body for call in calls]
    assert not [name for call in calls for name in call.headers if "checksum" in name.lower()]


@pytest.mark.cluster
def test_the_lock_is_taken_again_after_the_database_drops_it_or_else_the_process_stops(servers, tmp_path):
    url, stop = servers.new_database(), threading.Event()
    outside = create_engine(url.replace("postgresql", "postgresql+psycopg"), isolation_level="AUTOCOMMIT")
    with (
        outside.connect() as admin,
        pytest.raises(UserError, match="taken this workspace over"),
        Desk(Settings(home=tmp_path, database_url=url), Recorder(), in_process=True) as desk,
    ):
        assert desk.resume("test", "W", stop)
        locks = "SELECT pid, objid FROM pg_locks WHERE locktype = 'advisory' AND granted AND pid IN (SELECT pid {})"
        [(holder, key)] = admin.exec_driver_sql(locks.format(OTHER_SESSIONS))
        admin.exec_driver_sql(f"SELECT pg_terminate_backend(pid, 5000) {OTHER_SESSIONS}")
        [(again, _)] = wait_for(lambda: admin.exec_driver_sql(locks.format(OTHER_SESSIONS)).all())
        assert again != holder and not stop.is_set()
        admin.exec_driver_sql(f"SELECT pg_terminate_backend({again}), pg_advisory_lock({key})")
        wait_for(stop.is_set)
