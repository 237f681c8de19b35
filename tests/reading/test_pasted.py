"""Tables pasted into a message, and messages that only look a little like one."""

import pytest

from engine.files.pasted import pasted_table

TABLES = {
    "tabs": "town\tunits\tprice\nNew York\t3\t1.5\nHull\t40\t2.5\n",
    "commas": "town,units,price\nNew York,3,1.5\nHull,40,2.5\n",
    "commas and spaces": "town, units, price\nNew York, 3, 1.5\nHull, 40, 2.5\n",
    "semicolons": "town;units;price\nNew York;3;1,5\nHull;40;2,5\n",
    "Markdown": "| town | units | price |\n|---|--:|--:|\n| New York | 3 | 1.5 |\n| Hull | 40 | 2.5 |\n",
    "aligned": "town       units   price\nNew York       3     1.5\nHull          40     2.5\n",
}
MESSAGES = {
    "{}": "",
    "Hi, what is the mean price?\n{}": "Hi, what is the mean price?",
    "Here, from last week, is the data:\n\n{}\nWhich town, in short, sells most?": (
        "Here, from last week, is the data:\nWhich town, in short, sells most?"
    ),
    "plot this ```{}``` please": "plot this\nplease",
    "```csv\n{}```\nmean price": "mean price",
}


@pytest.mark.parametrize("message", MESSAGES)
@pytest.mark.parametrize("style", TABLES)
def test_a_pasted_table_is_found_and_read(as_csv, style, message):
    rest, text = pasted_table(message.format(TABLES[style]))
    assert rest == MESSAGES[message]
    assert as_csv(text) == "town,units,price\nNew York,3,1.5\nHull,40,2.5\n"


def test_a_table_of_words():
    text = "name,team,town\nAsh,Sales,York\nElm,Legal,Hull\n"
    assert pasted_table(f"count by team\n{text}") == ("count by team", text)


@pytest.mark.parametrize(
    "message",
    [
        "",
        "what is the mean price, by town?",
        "Hi all,\nfirst, drop the gaps\nthen, predict churn\nthanks, Ann",
        "Hello, team\nI looked at the file, and it seems fine\nCould you, when you can, plot it?",
        "mean of age, income and spend\nmax of age, income and spend\nplot of age, income and spend",
        "please do\n1. mean price\n2. top 5\n3. plot 2024",
        "- age over 40, women only\n- income over 50,000\n- top 10, by spend",
        "Sales fell.  Why?\nCosts rose.  Why?\nTell me.  Thanks.",
        "```filter(age > 40)\ngroupBy(town, plan)\nmean(pay, bonus)```",
        "a | b",
    ],
)
def test_prose_is_not_a_table(message):
    assert pasted_table(message) is None
