import pytest

from daw_corpus.tables import invented
from engine.core.errors import UserError
from engine.core.schema import ColumnFacts, Kind
from engine.daw.work import Scene
from nlu.translator.linking.amounts import amount, in_unit_of
from nlu.translator.linking.dates import span
from nlu.translator.linking.links import Linker
from nlu.translator.linking.targets import targets_of
from nlu.translator.translate import translate
from nlu.translator.words import spelt

CREW = invented(
    "sailor",
    [
        "num BaseWage",
        "num Age",
        "num sea_miles_logged",
        "num qty",
        "num kit.weight.g",
        "num TIMEASHORE",
        "cat Division | val Deck, Engine Room, Galley",
        "cat Gender | val F, M",
        "flag Resigned",
    ],
).schema


@pytest.mark.parametrize(
    ("said", "column", "value", "opposite"),
    [
        ("base wage", "BaseWage", None, False),
        ("pay", "BaseWage", None, False),
        ("divison", "Division", None, False),
        ("dept", "Division", None, False),
        ("quantity", "qty", None, False),
        ("SeaMilesLogged", "sea_miles_logged", None, False),
        ("time ashore", "TIMEASHORE", None, False),
        ("women", "Gender", "F", False),
        ("engine room", "Division", "Engine Room", False),
        ("leaves", "Resigned", None, False),
        ("stayed", "Resigned", None, True),
    ],
)
def test_words_find_their_column_or_value(said, column, value, opposite):
    words = list(spelt(said))
    best = Linker(words, targets_of(CREW)).links(range(len(words)), lambda target: True)[0]
    assert (best.target.facts.name, best.target.value, best.opposite) == (column, value, opposite)


def test_an_unrelated_word_finds_nothing():
    assert Linker(["volcano"], targets_of(CREW)).links([0], lambda target: True) == []


@pytest.mark.parametrize(
    ("said", "number"),
    [
        ("50k", 50_000),
        ("1,250.5", 1250.5),
        ("1.5 million", 1_500_000),
        ("two hundred and five", 205),
        ("90th", 90),
        ("-3", -3),
        ("a dozen", 12),
        ("3 cats", None),
        ("10 20", None),
    ],
)
def test_numbers_as_people_write_them(said, number):
    assert amount(spelt(said)) == number


def test_a_limit_is_put_into_the_unit_of_its_column():
    assert in_unit_of(CREW["kit.weight.g"], 4, "kg") == 4000
    assert in_unit_of(CREW["BaseWage"], 4, "kg") == 4
    assert in_unit_of(ColumnFacts(name="discount", kind=Kind.NUMBER, low=0.0, high=0.8), 20, "%") == 0.2


@pytest.mark.parametrize(
    ("said", "first", "last"),
    [
        ("March 2024", "2024-03", "2024-03"),
        ("5 jan 2023", "2023-01-05", "2023-01-05"),
        ("25/12/2023", "2023-12-25", "2023-12-25"),
        ("Q3 2022", "2022Q3", "2022Q3"),
        ("the 1990s", "1990", "1999"),
        ("first half of 2020", "2020-01", "2020-06"),
        ("last year", "2023", "2023"),
        ("last 3 months", "2024-03-16", "2024-06-15"),
    ],
)
def test_dates_and_stretches_of_time(said, first, last):
    assert span(spelt(said), "2024-06-15") == (first, last)


def test_a_day_that_does_not_exist_is_refused():
    with pytest.raises(UserError, match="no such date"):
        span(spelt("30 february 2024"), None)


@pytest.mark.parametrize(
    ("question", "daw"),
    [
        ("average forecast by cluster", "groupBy(cluster) mean(forecast)"),
        ("median max depth", "median(max_depth)"),
        ("histogram of count", "histogram(count)"),
    ],
)
def test_a_column_s_name_is_not_taken_for_a_command(question, daw):
    table = invented("probe", ["num forecast", "num max_depth", "num count", "cat cluster | val inner, outer"])
    assert str(translate(question, Scene(table.schema)).readings[0]) == daw


def test_values_stand_for_filters():
    found = translate("how many women over 50 have stayed", Scene(CREW))
    assert str(found.readings[0]) == 'filter(Gender = "F" and Age > 50 and Resigned = "No") count'
