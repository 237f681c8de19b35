"""A wrong measure and a wrong filter are put right through Edit, in Slack and in Discord."""

import pandas as pd
import pytest

SHOP = pd.DataFrame(
    {
        "date": ["2025-05-20", "2026-01-15", "2026-02-17", "2026-03-19"] * 3,
        "region": ["East", "West", "East", "East"] * 3,
        "cost": [4, 9, 2, 9, 7, 4, 1, 8, 3, 3, 6, 5],
    }
)


@pytest.mark.parametrize("others", [0, 130], ids=["narrow", "wider than a menu"])
def test_a_wrong_measure_and_a_wrong_filter_are_corrected(chat, tmp_path, others):
    columns = {f"reading {place}": SHOP.cost * 1.5 + place for place in range(others)}
    table = pd.concat([SHOP, pd.DataFrame(columns | {"revenue": SHOP.cost * 7 + 3})], axis=1)
    table.to_csv(path := tmp_path / "shop.csv", index=False)
    thread = chat.thread()
    thread.attach(path, '@dawbot filter(region = "West") sum(cost)')
    assert "Read as: Total cost, where region is West" in thread.wait(button="Edit").text

    picks, typed = {"Only where region is": "East"}, {"Period, by date": "2026"}
    (typed if others else picks)["Of"] = "revenue"
    thread.correct(picks, typed)
    right = table.revenue[(table.region == "East") & (table.date > "2026")].sum()
    answer = thread.wait(button="Details")
    assert (str(right) in answer.text, "Total revenue, in 2026 where region is East" in answer.text) == (True, True)

    thread.press("Details")
    thread.wait("add up revenue")
