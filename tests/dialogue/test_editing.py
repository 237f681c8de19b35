"""A reading is corrected through its form, which keeps what it does not show and takes nothing on trust."""

import numpy as np
import pandas as pd
import pytest

from actions.editing.form import token
from actions.guidance.refusals import without_blame
from bot.dialogue.desk import Desk
from engine.core.errors import unknown
from engine.core.settings import Settings
from engine.files.kinds import table_of
from tests.threads import Recorder, Thread, file

_random = np.random.default_rng(0)
SHOP = pd.DataFrame(
    {
        "date": pd.date_range("2025-01-01", periods=120, freq="5D"),
        "region": _random.choice(["West", "East", "North"], 120),
        "product": _random.choice(["Desk", "Lamp", 'a") count'], 120),
        "revenue": _random.integers(100, 900, 120),
        "cost": _random.integers(10, 90, 120),
    }
)
WEST = 'filter(region = "West") sum(cost)'


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    channel = Recorder()
    with Desk(Settings(home=tmp_path_factory.mktemp("home")), channel, in_process=True) as desk:
        thread = Thread(desk, channel)
        thread.say("", file("shop.csv", SHOP))
        yield thread


def fields(thread, button="Edit"):
    return {each.label: each for each in thread.desk.form(thread.place, thread.button(button)).fields}


def edited(thread, daw, changes):
    thread.send(daw=daw)
    shown = fields(thread)
    return thread.press("Edit", values={shown[label].key: given for label, given in changes.items()})


@pytest.mark.parametrize(
    ("daw", "changes", "expected"),
    [
        (WEST, {"Of": [token("revenue")], "Only where region is": ["East"]}, SHOP.revenue[SHOP.region == "East"].sum()),
        (WEST, {"Figure": ["Number of rows"], "Only where region is": []}, len(SHOP)),
        ("count", {"Figure": ["Average"], "Of": ["cost"]}, SHOP.cost.mean()),
        ("sum(cost)", {"Period, by date": ["2026"]}, SHOP.cost[SHOP.date.dt.year == 2026].sum()),
        ("filter(revenue > 5) count", {"Only where revenue is": ["200 to 400"]}, SHOP.revenue.between(200, 400).sum()),
        ("count", {"Add a filter on": ["product"], "Its value": ['a") count']}, (SHOP["product"] == 'a") count').sum()),
        ("count", {"Add a filter on": ["region"], "Its value": ["not west or east"]}, (SHOP.region == "North").sum()),
        (
            "groupBy(region) count filter(count > 1) count",
            {"Only groups where count is": ["over 40"]},
            (SHOP.region.value_counts() > 40).sum(),
        ),
        ('share(region = "West")', {"Rows where region is": ["East"]}, (SHOP.region == "East").mean()),
        (
            "groupBy(region) sum(cost) overall max(cost)",
            {"Of": ["revenue"], "For each": ["product"]},
            SHOP.groupby("product").revenue.sum().max(),
        ),
        (
            'filter(region = "West" and (cost > 50 or revenue > 800)) sum(cost, where: product = "Desk")',
            {"Only where region is": ["East"], "Figure": ["Highest"]},
            SHOP.query("region == 'East' and (cost > 50 or revenue > 800) and product == 'Desk'").cost.max(),
        ),
    ],
)
def test_an_edit_gives_the_right_figure(shop, daw, changes, expected):
    assert edited(shop, daw, changes).outcome.value == pytest.approx(expected)


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"Of": ["revenu"]}, 'Did you mean "revenue"'),
        ({"Of": ["region"]}, "I can't work that out: it needs"),
        ({"Period, by date": ['2026") dropColumns(cost']}, "as a period"),
        ({"Add a filter on": ["product"], "Its value": ["Sofa"]}, "Sofa"),
        ({"Add a filter on": ["product"]}, "Say what product"),
        ({"Its value": ["Desk"]}, "Choose the column"),
    ],
)
def test_a_bad_value_is_refused_and_can_be_edited_again(shop, changes, said):
    heard = edited(shop, WEST, changes)
    assert (heard.outcome.status, said in heard.text, heard.labels) == ("declined", True, ["Edit"])


def test_a_models_form_has_its_outcome_and_inputs(shop):
    shop.send(daw="label(cost) prediction")
    shop.press("Run")
    shown = fields(shop)
    plan = shop.press("Edit", values={shown["Outcome"].key: ["revenue"], shown["Leave out"].key: ["cost", "date"]})
    assert (plan.outcome.target, "ignore(cost, date)" in plan.outcome.daw) == ("revenue", True)
    shop.press("Cancel")


def test_a_form_works_only_where_it_was_posted(shop):
    shop.send(daw=WEST)
    other, button = Thread(shop.desk, shop.channel), shop.button("Edit")
    other.say("", file("shop.csv", SHOP))
    assert shop.desk.form(other.place, button) is None
    assert "out of date" in other.send(button=button, values={}).text


def test_another_sheet_is_a_choice(shop):
    other = Thread(shop.desk, shop.channel)
    other.say("", file("old.csv", SHOP.head(10)), file("new.csv", SHOP))
    assert edited(other, "sum(cost)", {"Sheet or file": ["old.csv"]}).outcome.value == SHOP.cost.head(10).sum()


def test_what_was_not_understood_comes_with_a_form_that_has_what_was_recognised(shop):
    heard = shop.say("revenue by product in West in 2026, split by flurble and zorp")
    shown = fields(shop, "Fill in a form")
    assert "column called" not in heard.text
    assert [shown[label].chosen for label in ("Of", "For each", "Only where region is", "Period, by date")] == [
        ("revenue",),
        ("product",),
        ("West",),
        ("2026",),
    ]
    meant = SHOP[(SHOP.region == "West") & (SHOP.date.dt.year == 2026)]
    assert shop.press("Fill in a form", values={}).outcome.value == meant.groupby("product").revenue.sum().to_dict()


@pytest.mark.parametrize(("word", "blamed"), [("give", False), ("re", False), ("revenu", True)])
def test_a_refusal_singles_out_only_a_near_miss(word, blamed):
    schema = table_of(SHOP).schema
    problem = str(unknown("a column", word, schema.names()))
    assert (f'"{word}"' in without_blame(problem, f"{word} by region", schema)) == blamed
