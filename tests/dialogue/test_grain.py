"""What the rows belong to is said when a file arrives, and can be corrected for good."""

from sqlalchemy import select

from engine.runtime.store import datasets
from engine.runtime.store.models import Dataset
from tests.reading.test_grain import visits
from tests.threads import file

COMPARE = "compare(reading, by: arm)"


def test_the_keys_are_said_and_a_button_corrects_them_until_it_is_undone(thread):
    assert "360 rows from 60 patients" in thread.say("", file("visits.csv", visits("patient_id"))).text
    clustered = thread.say(daw=COMPARE).outcome.metrics
    assert "stands alone" in thread.press("Don't group rows by patient_id").text
    plain = thread.say(daw=COMPARE).outcome.metrics
    assert plain["high"] - plain["low"] < (clustered["high"] - clustered["low"]) / 2
    thread.say("undo")
    assert thread.say(daw=COMPARE).outcome.metrics == clustered


def test_a_stated_key_outlasts_changes_and_a_new_reading(thread):
    thread.say("", file("visits.csv", visits("region")[["region", "arm", "reading"]]))
    assert "from 60 regions" in thread.say(daw="rowsBelongTo(region)").text
    thread.say(daw='renameColumn(region, "zone")')
    thread.say("yes")
    thread.say(daw='decimalMark(".")')
    assert "360 rows from 60 regions, going by zone" in thread.say(daw="describe").text


def test_a_profile_stored_without_a_grain_gets_the_right_one(thread):
    thread.say("", file("old.csv", visits("patient_id")))
    store = thread.desk.store
    with store.transaction() as session:
        dataset = session.scalars(select(Dataset).filter_by(name="old.csv")).one()
        layout = {name: value for name, value in dataset.profile["layout"].items() if name != "grain"}
        dataset.profile = dataset.profile | {"layout": layout}
    datasets.load.cache_clear()
    datasets._schema.cache_clear()
    files = datasets.StoredFiles(store, {"old.csv": dataset.id})
    assert files.scene("old.csv").schema.grain.person.count == files.table("old.csv").grain.person.count == 60
