import random

import pytest

from nlu.intents.choices import pick

GAPS = ["Fill the gaps", "Drop those rows"]
GAPS_OUT = ["Fill the gaps", "Leave those rows out"]
KEEP = ["Keep them", "Leave them out"]
DATES = ["Day first (3 April)", "Month first (4 March)"]
EARLY_DATES = ["Day first (2 January)", "Month first (1 February)"]
OPTIONS = ["Option 1", "Option 2", "Option 3"]
CODES = ["1 (63 rows)", "2 (165 rows)"]
FLAGS = ["0 (1,204 rows)", "1 (88 rows)"]
ANSWERS = ["yes (10 rows)", "no (30 rows)"]
NUMBERS = ["1234 (thousands)", "1.234 (decimals)"]
COMBINE = ["Total", "Average"]
MATCHES = ["Use the first match", "Keep every match"]
KEYS = ["order_id", "StoreCode", "All of these together"]
COLUMNS = ["age", "MonthlyIncome", "plan", "support_calls", "MonthlyRate", "height"]

SINGLE = [
    (GAPS, 0, "fill|Fill the gaps.|fill them in please|impute|1|first|the first one|option one|fil the gaps"),
    (
        GAPS,
        0,
        "don't drop them|dont drop those rows|keep the rows|fill, don't drop|fill rather than drop|yes fill them",
    ),
    (GAPS, 0, "replace the missing values|no, fill them|could you fill them?|no need to remove them|never delete rows"),
    (GAPS, 1, "drop|DROP THEM|remove those|2|two|the second|last one|get rid of them|dorp them|delete the rows"),
    (GAPS, 1, "drop the rows with gaps|throw them away|don't fill, drop them|leave them out|I'd rather drop them"),
    (GAPS, None, "don't fill them|drop age|drop that column|should I drop them?|drop them?|fill with zero|3|0|yes|no"),
    (GAPS, None, "fill or drop|dropping is not ok|no drop them|don't not drop them|the gaps|those rows|that one|ok"),
    (GAPS, None, "how many rows have gaps|cancel|explain|why drop them|drop none of them|keep rows without gaps|"),
    (GAPS, None, "drop row 2|drop the last one|remove one|fill the first"),
    (GAPS, 0, "I can't drop them|we won't lose any rows|option 1, fill them"),
    (DATES, None, "last month|2 days"),
    (OPTIONS, None, "first row|2 rows"),
    (NUMBERS, 0, "thousands|1234|it's in the thousands|1"),
    (NUMBERS, 1, "decimal|1.234|2"),
    (GAPS_OUT, 0, "don't leave those rows out|leave them in|do not take them out"),
    (GAPS_OUT, 1, "leave out|drop them|take those rows out|exclude them all"),
    (KEEP, 0, "keep|keep them all|leave them in|leave them|don't leave them out|don’t drop them|include them|use them"),
    (KEEP, 1, "don't keep them|leave them out|out|remove the outliers|keep them out|ignore them|do not include them"),
    (KEEP, None, "keep only women|leave out 2020|keep them, drop them|not sure|never mind|ignore that"),
    (DATES, 0, "day first|day|the day comes first|3 April|april|dd/mm|UK format|it's european|first|not month first"),
    (DATES, 1, "month first|mnth first|march|american|mm/dd/yyyy|2|the second one|month, not day|first is the month"),
    (DATES, None, "sales by month|which day is busiest|day or month|first 10 rows"),
    (EARLY_DATES, 1, "2|february|1 February"),
    (EARLY_DATES, 0, "1|2 January"),
    (OPTIONS, 1, "2|option 2|#2|the second|2nd|number two|let's go with 2 please|opton 2|I meant the second one"),
    (OPTIONS, 2, "three|the last one|not 1, 3"),
    (OPTIONS, None, "4|option 9|not 2|1 and 2|neither|none of them|top 2|first 2|make it 3|option|2 groups|all"),
    (CODES, 1, "2|2 is dead|2 means died|2 = death|dead is 2|1 is alive|1 is censored, 2 is dead|2 means they left"),
    (CODES, 0, "1|1 means the patient died|2 means survived|the first one"),
    (CODES, None, "63|2 is too many|how many are 2|dead|2 is not dead|plot deaths for 2|1 is dead and 2 is dead"),
    (FLAGS, 1, "1|one|the second|1 means churned|0 is still active"),
    (FLAGS, None, "2|option 1"),
    (ANSWERS, 0, "yes|Yes.|yes means they left"),
    (ANSWERS, 1, "no|no means cancelled"),
    (COMBINE, 0, "total|the sum|add them up|totals please|not the average"),
    (COMBINE, 1, "average|the mean|mean|avg|avrage"),
    (COMBINE, None, "median|total sales by region|both"),
    (MATCHES, 0, "first match|just the first|keep the first one"),
    (MATCHES, 1, "every match|all|keep them all"),
    (KEYS, 0, "order id|the order_id column|orderid"),
    (KEYS, 1, "store code|store|match on storecode"),
    (KEYS, 2, "all of them|both|together"),
    (KEYS, None, "drop store code|count by store"),
]

SEVERAL = [
    ("1, 2 and 3|1-3|the first three", [0, 1, 2]),
    (
        "age, income and plan|plan age income|use age + monthly income + plan|age, salary, plan",
        [0, 1, 2],
    ),
    ("all|all of them|everything|use all the columns please", [0, 1, 2, 3, 4, 5]),
    ("all but age|everything except age|not age|drop age|leave age out|don't use age|without age", [1, 2, 3, 4, 5]),
    ("all apart from plan and height|all but plan, height", [0, 1, 3, 4]),
    ("support calls|suport calls|just the calls|not age, just support_calls|not age but calls", [3]),
    ("age but not plan|only age|keep age, drop plan|the first one", [0]),
    ("age by plan|average income|is age related to plan|monthly|weight|age and shoe size|don't drop age|none", None),
    ("not all|what about age?|age, not age|7|yes|cancel|plot age and income", None),
]


@pytest.mark.parametrize(
    ("labels", "place", "reply"),
    [(labels, place, reply) for labels, place, replies in SINGLE for reply in replies.split("|")],
)
def test_one_choice(labels, place, reply):
    assert pick(reply, labels, several=False) == (None if place is None else [labels[place]])


@pytest.mark.parametrize(
    ("reply", "places"), [(reply, places) for replies, places in SEVERAL for reply in replies.split("|")]
)
def test_several_choices(reply, places):
    assert pick(reply, COLUMNS, several=True) == (places and [COLUMNS[place] for place in places])


def test_any_list_of_names_picks_just_those_names():
    names = ["no shows", "Sales, net", "terms and conditions", "drop_off", "Q1", "Größe", "is_member", "price (EUR)"]
    rng = random.Random(0)
    for _ in range(60):
        chosen = rng.sample(names, rng.randint(1, 4))
        listed = rng.choice([", ", " and ", "\n"]).join(chosen).lower()
        assert pick(listed, names, several=True) == [name for name in names if name in chosen], listed
        assert pick(f"all but {listed}", names, several=True) == [name for name in names if name not in chosen], listed


@pytest.mark.parametrize("labels", [GAPS, GAPS_OUT, KEEP])
def test_no_negated_wish_to_drop_ever_drops(labels):
    openings = ["don't", "Dont", "do NOT", "never", "please don't", "no, don't", "I don't want to", "let's not", "no"]
    openings += [
        "you shouldn't",
        "I'd rather not",
        "we can't",
        "I don't think we should",
        "don't, ever,",
        "dnot",
        "stop",
    ]
    for opening in openings:
        for wish in ["drop them", "remove those rows", "leave them out", "get rid of them", labels[1]]:
            assert pick(f"{opening} {wish}", labels, several=False) != [labels[1]], (opening, wish)
