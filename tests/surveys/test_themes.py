from itertools import product

import numpy as np
import pandas as pd
import pytest

from engine.analyses.surveys.topics import themes_in
from tests.samples import answer, said

SAID = {
    "parking": ["Parking is impossible after nine", "There is never any parking", "More parking spaces please"],
    "price": ["Far too expensive", "The prices keep rising", "It costs more than the gym next door"],
    "showers": ["The showers are cold", "One shower was dirty", "Showers need cleaning more often"],
}
WORDS = ["".join(each) for each in product("bdfgklmnprt", "aiou", "bfklmz", "aiou")]


def comments(rows=600, seed=0):
    """Evening members complain of parking."""
    random = np.random.default_rng(seed)
    visits = random.choice(["morning", "evening"], rows)
    topic = [random.choice(list(SAID), p=[0.7, 0.2, 0.1] if each == "evening" else [0.3, 0.4, 0.3]) for each in visits]
    openings, endings = ["", "Well, ", "To be blunt: "], ["", ".", "!", " sadly", " these days"]
    text = [random.choice(openings) + random.choice(SAID[each]) + random.choice(endings) for each in topic]
    return pd.DataFrame({"respondent_id": range(rows), "visits": visits, "feedback": text}), pd.Series(topic)


def test_planted_themes_are_counted_and_quoted():
    frame, topic = comments()
    found = answer("themes", pd.concat([frame, frame.head(30).assign(feedback="N/A", respondent_id=range(900, 930))]))
    assert found.value == topic.value_counts().to_dict()
    assert "of 600 comments" in found.headline
    for theme in found.listings[0].frame.itertuples():
        assert set(topic[frame.feedback == theme.example]) == {theme.theme}


def test_a_theme_that_one_group_raises_more_is_named():
    assert "“parking” differs by visits" in said(answer("themes(by: visits)", comments()[0]))


@pytest.mark.parametrize("seed", range(3))
def test_a_subject_with_many_words_is_one_theme(seed):
    random = np.random.default_rng(seed)
    topic = random.choice(4, 800, p=[0.4, 0.3, 0.2, 0.1])
    own = (random.choice(WORDS[8 * each : 8 * each + 8], 3, replace=False) for each in topic)
    found = themes_in(pd.Series([" ".join([*each, *random.choice(WORDS[100:300], 5)]) for each in own]))
    assert [theme.mentioned.sum() for theme in found] == pytest.approx(np.bincount(topic), rel=0.06)


@pytest.mark.parametrize("seed", range(6))
def test_random_words_have_no_themes(seed):
    random = np.random.default_rng(seed)
    chances = 1 / np.arange(1, 301) ** (seed % 2)
    texts = [
        " ".join(random.choice(WORDS[:300], random.integers(2, 20), p=chances / chances.sum())) for _ in range(500)
    ]
    assert answer("themes(text)", pd.DataFrame({"text": texts})).headline.startswith("I found no theme")


def test_comments_of_one_word_are_themes():
    found = answer("themes(why)", pd.DataFrame({"why": ["Price", "moved", "Too expensive", "Moving", "noise"] * 9}))
    assert sorted(found.value.values()) == [9, 18, 18]
