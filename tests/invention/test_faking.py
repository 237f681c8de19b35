"""Tables made up from the names of their columns."""

import json
from collections import Counter
from datetime import date

import numpy as np
import pandas as pd
import pytest
from faker.providers.person import en_US
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.analyses.synthesis.invention import catalogue
from engine.analyses.synthesis.invention.columns import columns_for
from engine.analyses.synthesis.invention.faking import fake
from engine.core.errors import UserError
from engine.core.schema import Kind
from engine.daw.work import NewFile
from tests.samples import attempt, said

TODAY = date(2025, 6, 30)


def faked(columns, about="", rows=300, seed=0):
    return fake(rows, columns_for(columns.split("; ") if columns else (), about), about, TODAY, seed)


def made(*arguments, **options):
    return faked(*arguments, **options).table.frame


def test_the_sentence_gives_a_file_that_replays_on_another_day():
    first = attempt('invent(rows: 200, columns: ["name", "city", "signup date", "spend"], about: "customers")')
    file = first.work.get(NewFile)
    assert file.name == "invented-customers.csv"
    assert file.table.frame.shape == (200, 4)
    assert list(file.table.kinds.values())[1:] == [Kind.CATEGORY, Kind.DATE, Kind.NUMBER]
    assert "Nothing here is real" in said(first.work.answer)
    assert f'today: "{date.today()}"' in str(first.sentence)
    old = attempt('invent(columns: ["signup date"], today: "2001-02-03")').work.table.frame
    assert old["signup date"].between("1998-02-01", "2001-02-03").all()


def test_a_seed_fixes_the_rows():
    pd.testing.assert_frame_equal(made("", "orders"), made("", "orders"))
    assert not made("", "orders").equals(made("", "orders", seed=1))


@pytest.mark.parametrize(
    ("names", "pattern"),
    [
        ("name; Names; full_name; account manager; assigned to; patient name", r"[A-Z]\w+ [A-Z]\w+"),
        ("email; E-mail; emial; workEmail; email address; manager email", r"[a-z]+\.[a-z]+\d*@example\.com"),
        ("phone number; mobile no; Tel; home phone", r"\(\d{3}\) 555-01\d\d"),
        ("order id; CustomerID; invoice no; flight number; SKU", r"[A-Z]{3}-\d{4}"),
        ("postcode; zip code; billing zip", r"\d{5}"),
        ("start date; date of birth; last login; date joined; hired on; next appointment; DOB", r"\d{4}-\d\d-\d\d"),
        ("created_at; timestamp", r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d"),
        ("is active; has pets; churned?; email verified; over 18; is over 18; gluten free; smoker", "yes|no"),
        ("number of children; num_orders; order count; visits; goats; days since last visit", r"\d{1,3}"),
        ("rating; stars; customer satisfaction", "[1-5]"),
        ("salary; salery; salary (USD); annual income", r"\d{3,4}00"),
        ("amount paid; price; monthly charges; total spend; price per night", r"\d{1,4}\.\d\d?"),
        ("year; year of birth; year built", r"(19|20)\d\d"),
        ("payment type; payment method", "Card|Cash|Bank transfer|Digital wallet"),
    ],
)
def test_a_name_in_any_usual_form_gets_values_of_its_kind(names, pattern):
    for name in names.split("; "):
        assert made(name, rows=40)[name].astype(str).str.fullmatch(pattern).all(), name


def test_every_name_in_the_catalogue_has_one_meaning_and_can_be_made():
    names = Counter(name for name, _ in catalogue.entries())
    assert [name for name, count in names.items() if count > 1] == ["rating"]
    keys = list(dict.fromkeys(meaning.key for _, meaning in catalogue.entries()))
    for start in range(0, len(keys), 50):
        result = faked("; ".join(keys[start : start + 50]), rows=5)
        assert result.table.frame.notna().all(axis=None)
        assert "placeholders" not in " ".join(result.notes)


@pytest.mark.parametrize("subject", sorted(set(catalogue.first_names("subjects").values())))
def test_a_subject_has_its_usual_columns(subject):
    result = faked("", f"new {subject}s".replace("ys", "ies"), rows=20)
    assert result.table.frame.shape[1] >= 5
    assert "placeholders" not in " ".join(result.notes)


def test_the_subject_settles_what_a_plain_word_means():
    assert made("age", "pets").age.max() <= 16 < made("age", "customers").age.min()
    assert "Delivered" in set(made("status", "orders").status) - set(made("status", "invoices").status)
    assert "Kettle" in set(made("name", "products").name)
    assert made("name", "spaceships").name[0] == "Spaceship 1"
    assert made("name", "beekeepers").name[0].split()[0] in en_US.Provider.first_names


def test_a_person_agrees_with_themselves():
    frame = made("first name; last name; name; gender; email; age; date of birth; manager; manager email", rows=2000)
    assert (frame["first name"].astype(str) + " " + frame["last name"].astype(str) == frame.name.astype(str)).all()
    for name, email in (("name", "email"), ("manager", "manager email")):
        logins = frame[email].astype(str).str.replace(r"\d*@.*", "", regex=True)
        assert (logins == frame[name].astype(str).str.lower().str.replace(" ", ".")).all()
    assert frame.email.is_unique
    assert frame.manager.nunique() <= 40
    assert set(frame["first name"][frame.gender == "Female"]) <= set(en_US.Provider.first_names_female)
    born = frame["date of birth"]
    assert list(frame.age) == [TODAY.year - day.year - ((day.month, day.day) > (6, 30)) for day in born]


def test_places_agree():
    frame = made("city; country; currency; postcode")
    assert set(frame.country[frame.city == "Lyon"]) == {"France"}
    assert set(frame.currency[frame.country == "United Kingdom"]) == {"GBP"}
    assert frame.postcode[frame.country == "Canada"].astype(str).str.match(r"[A-Z]\d[A-Z]").all()
    listed = made("city; country (UK, Spain)")
    assert set(listed.city[listed.country == "Spain"]) == {"Madrid", "Barcelona"}
    assert "London" in set(listed.city[listed.country == "UK"])
    trips = made("origin; destination")
    assert (trips.origin.astype(str) != trips.destination.astype(str)).all()
    assert "I don't know what goes with Peru" in " ".join(faked("city; country (Peru, Spain)").notes)


def test_dates_keep_their_order_and_sums_add_up():
    orders = made("delivery date; order date; ship date; product; unit price; quantity; total")
    assert (orders["order date"] <= orders["ship date"]).all()
    assert (orders["ship date"] < orders["delivery date"]).all()
    assert orders["delivery date"].max().date() <= TODAY
    assert np.allclose(orders.total, orders["unit price"] * orders.quantity)
    assert (orders.groupby("product", observed=True)["unit price"].nunique() == 1).all()
    stays = made("check in; check out; nights 2 to 5; start time; end time")
    assert ((stays["check out"] - stays["check in"]).dt.days == stays.nights).all()
    assert set(stays.nights) == {2, 3, 4, 5}
    assert (stays["start time"].astype(str) <= stays["end time"].astype(str)).all()
    flights = made("departure date; arrival date")
    assert (flights["departure date"] <= flights["arrival date"]).all()
    jobs = made("start date; end date in 2019")
    assert (jobs["start date"] <= jobs["end date"]).all()
    assert set(jobs["end date"].dt.year) == {2019}


@pytest.mark.parametrize(
    ("text", "name", "low", "high"),
    [
        ("age 20 to 60", "age", 20, 60),
        ("age over 80", "age", 81, 85),
        ("salary between 30k and 45k", "salary", 30_000, 45_000),
        ("price under $5", "price", 0, 4.99),
        ("wingspan (0.5-2.5 m)", "wingspan m", 0.5, 2.5),
        ("temperature -20 to -5", "temperature", -20, -5),
        ("year since 2020", "year", 2020, 2025),
        ("discount 10%", "discount", 5, 15),
        ("id from 500", "id", 500, 799),
        ("sales in 2024", "sales in 2024", 2_000, 400_000),
        ("speed (km/h)", "speed (km/h)", 1, 300),
    ],
)
def test_a_range_is_kept_and_used(text, name, low, high):
    cells = made(text)[name]
    assert cells.between(low, high).all()
    assert cells.max() - cells.min() > (high - low) / 4


@given(st.integers(-(10**9), 10**9), st.integers(0, 10**6), st.sampled_from(["age", "income", "price", "zork"]))
@settings(max_examples=40, derandomize=True, deadline=None)
def test_any_range_is_kept(low, width, name):
    assert made(f"{name} {low} to {low + width}", rows=30)[name].between(low, low + width).all()


def test_listed_values_and_shares_are_kept():
    frame = made("plan (basic 70%, pro, team 10%); churned 15%; size (1, 2, 5); gender (m/f); name", rows=4000)
    shares = frame.plan.value_counts(normalize=True).to_dict()
    assert shares == pytest.approx({"basic": 0.7, "pro": 0.2, "team": 0.1}, abs=0.03)
    assert (frame.churned == "yes").mean() == 0.15
    assert set(frame["size"]) == {1, 2, 5}
    assert {name.split()[0] for name in frame.name[frame.gender == "m"]} <= set(en_US.Provider.first_names_male)


def test_an_unknown_column_is_owned_up_to():
    result = faked("favourite dinosaur; age")
    assert "I don't know what belongs in favourite dinosaur" in result.notes[0]
    assert f"age from {result.table.frame.age.min()} to {result.table.frame.age.max()}" in result.notes[1]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ('columns: ["age 60 to 20"]', "runs backwards"),
        ('columns: ["age", "Age 1 to 9"]', "Two columns are called"),
        ('columns: ["plan (a 80%, b 80%)"]', "add up to 160%"),
        ('columns: ["start date 5 to 9"]', "as a date"),
        ('columns: ["?!"]', "short name"),
        ('about: "spaceships"', "Name them"),
        (f"columns: {json.dumps([f'c{n}' for n in range(51)])}", "at most 50"),
        ("rows: 100001", "100000"),
    ],
)
def test_what_cannot_be_made_is_refused_with_the_reason(arguments, words):
    with pytest.raises(UserError, match=words):
        attempt(f"invent({arguments})")


WORDS = "age date birth year of name id city end total nights price last to over in ( ) , / % - 0 1 2.5 2024 2031 _ é"


@given(st.lists(st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=5).map(" ".join), min_size=1, max_size=3))
@settings(max_examples=150, derandomize=True, deadline=None)
def test_any_names_give_a_full_table_or_a_readable_refusal(names):
    try:
        frame = made("; ".join(names), rows=3)
    except UserError as error:
        assert str(error).endswith(".")
    else:
        assert frame.shape == (3, len(set(names)))
        assert frame.notna().all(axis=None)
