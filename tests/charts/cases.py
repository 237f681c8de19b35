"""Charts of every kind, plain and awkward, on invented data."""

from dataclasses import replace

import numpy as np
import pandas as pd

from engine.core.chart import Axis, Chart
from tests.samples import customers_frame

random = np.random.default_rng(0)
people = customers_frame().astype({"region": "category", "plan": "category"})
LONG = "Regional office for customer care, returns and complaints of the northern district"
TITLE = "Average spend is highest on the Premium plan, at $91.20 against $30.10 on Basic"


def crossed(**keys):
    frame = pd.MultiIndex.from_product(keys.values(), names=keys).to_frame(index=False)
    return frame.assign(amount=np.random.default_rng(len(frame)).gamma(4, 12_000, len(frame)))


def names(count, stem="Shop"):
    return [f"{stem} {number}" for number in range(count)]


def bars(frame, **fields):
    return Chart("bar", TITLE, frame, frame.columns[0], "amount", **fields)


def spider(frame, **fields):
    return replace(bars(frame.assign(amount=frame.amount.rank(pct=True)), colour="model", **fields), kind="spider")


def lines(frame, **fields):
    return replace(bars(frame, **fields), kind="line")


def heat(frame, **fields):
    return Chart("heatmap", TITLE, frame, frame.columns[0], frame.columns[1], "amount", **fields)


def diverging(questions):
    frame = crossed(question=questions, answer=["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"])
    shares = frame.amount / frame.groupby("question").amount.transform("sum")
    frame = frame.assign(share=shares, start=shares.groupby(frame.question).cumsum() - shares - 0.5)
    return Chart(
        "diverging", TITLE, frame, "question", "share", colour="answer", low="start", y_axis=Axis(fractions=True)
    )


def spread(kind, **fields):
    return Chart(kind, TITLE, fields.pop("data", people), **fields)


signed = pd.DataFrame({"input": names(7, "support_calls"), "amount": [0.31, -0.22, 0.12, 0.08, -0.03, 0.01, 0.0]})
signed = signed.assign(
    low=signed.amount - 0.04, high=signed.amount + 0.04, way=np.where(signed.amount < 0, "lowers", "raises")
)
months = crossed(month=pd.period_range("2021-01", periods=48, freq="M"))
odd = pd.DataFrame({"$a$": ["$5 or $\\x", "_hidden", "東京", "a\x00b\nc", "😀", ""], "amount": [1, 2, 3, 4, 5, 6]})
wordy = people.rename(columns={"age": LONG, "income": LONG + " too", "spend": "x" * 90})
correlations = crossed(a=names(12, "measurement"), b=names(12, "measurement")).assign(amount=random.uniform(-1, 1, 144))

CASES = {
    "forest": Chart(
        "forest",
        TITLE,
        signed.assign(**np.exp(signed[["amount", "low", "high"]] * 6), said="1.25 (0.98 to 12.3)"),
        "input",
        "amount",
        text="said",
        low="low",
        high="high",
        y_axis=Axis("Odds ratio", log=True),
        reference=(1, "No difference"),
    ),
    "bar": bars(crossed(plan=["Basic", "Plus", "Premium"]), y_axis=Axis("Average spend", "$"), subtitle="400 rows"),
    "bar one": bars(crossed(plan=["Basic"])),
    "bar zeros": bars(crossed(plan=["a", "b"]).assign(amount=0)),
    "bar long": bars(crossed(office=names(9, LONG)), y_axis=Axis(LONG, "kg")),
    "bar many": bars(crossed(shop=names(300))),
    "bar grouped": bars(crossed(shop=names(4), plan=names(3, "Plan")), colour="plan", reference=(50_000, "Target")),
    "bar crowded": bars(crossed(shop=names(40), plan=names(20, LONG)), colour="plan"),
    "bar stacked": bars(crossed(shop=names(5), plan=names(12, "Plan")), colour="plan", stacked=True),
    "bar grey": bars(crossed(shop=names(4), plan=names(4, "Plan")), colour="plan", greyscale=True),
    "bar signed": bars(signed, colour="way", low="low", high="high", y_axis=Axis(fractions=True)),
    "bar worded": bars(signed, text="way"),
    "bar wordy": bars(crossed(input=names(9)).assign(said="31%: higher means more support_calls"), text="said"),
    "bar months": bars(months),
    "bar facets": bars(crossed(shop=names(4), area=names(14, "Area")), facet="area"),
    "bar long facets": bars(crossed(shop=names(30, LONG), area=names(3, LONG)), facet="area"),
    "bar log": bars(crossed(shop=names(4)).assign(amount=[0, 5, 300, 2e6]), y_axis=Axis(log=True)),
    "bar odd text": replace(bars(odd, colour="$a$"), title="$1 or $2 \\frac{ " + "W" * 400),
    "line": lines(months.assign(low=months.amount * 0.8, high=months.amount * 1.2), low="low", high="high"),
    "line years": lines(crossed(year=range(2015, 2024), plan=names(4, "_Plan")), colour="plan", greyscale=True),
    "line quarters": lines(crossed(quarter=pd.period_range("2021Q1", periods=9, freq="Q"))),
    "line days": lines(crossed(day=pd.date_range("2021-12-20", periods=30), area=names(5)), facet="area"),
    "line hours": lines(crossed(at=pd.date_range("2021-12-20", periods=20_000, freq="7s"))),
    "line one": lines(crossed(day=[pd.Timestamp("2024-03-05")])),
    "line names": lines(crossed(shop=names(12, "September"), plan=names(12)), colour="plan"),
    "line steps": lines(
        pd.DataFrame({"x": [0, 0.1, 0.4, 1], "amount": [0, 0.6, 0.9, 1]}),
        steps=True,
        diagonal=True,
        x_axis=Axis(fractions=True, low=0, high=1),
        y_axis=Axis(fractions=True, low=0, high=1),
    ),
    "scatter": spread("scatter", x="age", y="income", trend=True, y_axis=Axis(unit="$")),
    "scatter shapes": spread("scatter", x="income", y="spend", colour="plan", shape="churned"),
    "scatter facets": spread("scatter", x="signed_up", y="income", colour="customer_id", facet="region"),
    "scatter named": spread("scatter", data=people.head(60), x="age", y="spend", text="customer_id"),
    "scatter log": spread(
        "scatter", x="support_calls", y="months", x_axis=Axis(log=True), y_axis=Axis(log=True, high=50)
    ),
    "scatter extremes": spread(
        "scatter", data=pd.DataFrame({"x": [1e15, 1e15 + 9e3], "y": [1e-9, 3e-9]}), x="x", y="y"
    ),
    "scatter long": spread("scatter", data=wordy, x=LONG, y="x" * 90),
    "histogram": spread("histogram", x="income", x_axis=Axis(unit="$")),
    "histogram whole": spread("histogram", x="support_calls", colour="churned"),
    "histogram facets": spread("histogram", x="months", facet="plan", bins=12, y_axis=Axis(log=True)),
    "histogram constant": spread("histogram", data=people.assign(age=7), x="age"),
    "box": spread("box", x="region", y="months", colour="plan"),
    "box alone": spread("box", y="income"),
    "box many": spread("box", data=people.assign(shop=random.choice(names(40), 400)), x="shop", y="spend"),
    "diverging": diverging(names(2)),
    "diverging many": diverging(names(24, LONG)),
    "pie": replace(bars(crossed(plan=names(3))), kind="pie"),
    "pie many": replace(bars(crossed(office=names(30, LONG)), greyscale=True), kind="pie"),
    "heatmap": heat(crossed(plan=names(3), region=names(4)).iloc[1:]),
    "heatmap diverging": heat(correlations, value_axis=Axis("Correlation", low=-1, high=1)),
    "heatmap many": heat(crossed(a=names(40, LONG), b=names(40, LONG))),
    "heatmap ordered": heat(crossed(hour=range(24), day=pd.date_range("2024-01-01", periods=90))),
    "pairs": spread("pairs", data=people[["age", "income", "spend", "plan"]], colour="plan"),
    "pairs many": spread("pairs", data=wordy.select_dtypes("number").assign(more=1)),
    "spider": spider(crossed(measure=names(5), model=names(3))),
    "spider long": spider(crossed(measure=names(4, LONG), model=names(5, LONG)), greyscale=True),
    "nothing": bars(crossed(plan=["a"]).assign(amount=np.nan)),
}
