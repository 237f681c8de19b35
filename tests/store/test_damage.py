"""A stored file with one flipped bit is never used. What can be made again is."""

import hashlib

import pytest

from engine.runtime.store import datasets
from engine.runtime.store.files import Bucket, Damaged, Folder
from tests.samples import customers_frame
from tests.threads import file

FRAME = customers_frame()
OFFICES = {"North": 1, "South": 2, "East": 3, "West": 4}


def flip(path, at=0.3):
    content = bytearray(path.read_bytes())
    content[int(len(content) * at)] ^= 4
    path.write_bytes(content)


def spoil(home, kind, how=flip):
    found = list(home.glob(f"conversations/*/{kind}/*"))
    assert found
    for path in found:
        how(path)
    datasets.load.cache_clear()


def change(thread, daw):
    heard = thread.say(daw)
    return thread.press("Run") if "Run" in heard.labels else heard


@pytest.mark.parametrize("how", [flip, lambda path: path.write_bytes(b""), lambda path: path.unlink()])
def test_a_table_is_rebuilt_from_its_source(with_table, settings, how):
    [table] = settings.home.glob("conversations/*/tables/*")
    sound = table.read_bytes()
    spoil(settings.home, "tables", how)
    assert with_table.say("sum(spend)").outcome.value == pytest.approx(FRAME.spend.sum())
    assert table.read_bytes() == sound


@pytest.mark.parametrize("corrected", [False, True])
def test_a_changed_table_is_rebuilt_by_replaying_its_changes_on_the_files_as_they_were(with_table, settings, corrected):
    regions = "region,offices\n" + "".join(f"{name},{count}\n" for name, count in OFFICES.items())
    with_table.say("", file("regions.csv", regions))
    for daw in ('useFile("customers.csv") keepRows(age > 40)', 'joinFile("regions.csv")', "dropColumns(months)"):
        assert change(with_table, daw).outcome.status == "answered"
    change(with_table, 'useFile("regions.csv") keepRows(offices > 2)')
    with_table.say('useFile("customers.csv") headerRow(1)' if corrected else 'useFile("customers.csv")')
    spoil(settings.home, "tables")
    total = with_table.say("sum(offices)").outcome.value
    assert total == FRAME[FRAME.age > 40].region.map(OFFICES).sum()


def test_a_sort_that_a_change_depends_on_is_replayed_with_it(with_table, settings):
    change(with_table, "sortBy(spend) dropDuplicates(plan)")
    with_table.say("headerRow(1)")
    spoil(settings.home, "tables")
    assert with_table.say("sum(spend)").outcome.value == pytest.approx(FRAME.groupby("plan").spend.min().sum())


def test_a_table_that_another_library_writes_in_other_bytes_is_rebuilt_too(with_table, settings, monkeypatch):
    write = type(FRAME).to_parquet
    monkeypatch.setattr(type(FRAME), "to_parquet", lambda *given, **named: write(*given, **named, compression="gzip"))
    spoil(settings.home, "tables")
    assert with_table.say("sum(spend)").outcome.value == pytest.approx(FRAME.spend.sum())


def test_with_the_source_damaged_too_nothing_is_answered_until_it_is_sent_again(with_table, settings):
    spoil(settings.home, "sources")
    assert "is damaged" in with_table.say("headerRow(1)").text
    spoil(settings.home, "tables")
    refused = with_table.say("sum(spend)")
    assert (refused.outcome.status, "attach the file again" in refused.text) == ("declined", True)
    assert with_table.say("sum(spend)", file("customers.csv", FRAME)).outcome.value == pytest.approx(FRAME.spend.sum())


def test_a_damaged_model_is_fitted_again(with_table, settings):
    first = change(with_table, "label(churned) logisticRegression")
    spoil(settings.home, "models")
    again = change(with_table, "label(churned) logisticRegression")
    assert "fitted it again" in again.text
    assert again.outcome.metrics == pytest.approx(first.outcome.metrics)


@pytest.mark.parametrize("bucket", [False, True])
@pytest.mark.parametrize("name", ["runs/1/chart.png", "replies/{digest}"])
def test_every_file_is_checked_when_it_is_read_back(tmp_path, bucket, name):
    files = Bucket(tmp_path, f"file://{tmp_path}") if bucket else Folder(tmp_path)
    key = "conversations/c/" + name.format(digest=hashlib.sha256(b"some bytes").hexdigest())
    (tmp_path / key).parent.mkdir(parents=True)
    files.write(b"some bytes", key)
    assert (files.read(key), files.under("conversations")) == (b"some bytes", [key])
    flip(tmp_path / key)
    with pytest.raises(Damaged):
        files.read(key)
    files.remove([key])
    assert not list((tmp_path / key).parent.iterdir())
