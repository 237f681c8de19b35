"""Seeded tables with model-written questions."""

import numpy as np
import pandas as pd
from kit import (
    CANNOT,
    EACH,
    FIG,
    LIST,
    RANK,
    SHARE,
    TIME,
    YESNO,
    Draw,
    Sheet,
    bottom,
    day,
    days,
    growth,
    month,
    quarter,
    ratio,
    shares,
    top,
    top_within,
    week,
    where,
)


def restaurant():
    r = Draw(201, 1500)
    kind, opened = r.pick("Dine In|Takeout|Delivery", [7, 2, 2]), r.dates("2026-01-05", "2026-04-30", True)
    covers = r.pick([1, 2, 3, 4, 6, 8], [3, 9, 3, 5, 1.5, 0.5])
    net = (covers * r.money(24, 0.35)).round(2)
    s = Sheet(
        "pos_checks",
        {
            "Check #:id": np.arange(61001, 61001 + r.n),
            "Opened:opened": opened,
            "Location:place": r.pick("Downtown|Riverside|Uptown", [5, 3, 2]),
            "Server:server": r.ids("SRV", 10, 14),
            "Dining Option:kind": kind,
            "# of Guests:covers": covers,
            "Net Sales:net": net,
            "Tip:tip": (net * r.real(0.1, 0.25)).round(2).where(r.chance(0.85), 0),
            "Tender:tender": r.pick("Credit|Cash|Gift Card", [16, 4, 1]),
            "Loyalty ID:member": r.gaps(r.ids("L-", 500, 160), 0.6),
            "Alcohol Served:drink": r.flag(0.45).where(kind == "Dine In", "No"),
        },
    )
    d = s.table
    dine, sales = d[d.kind == "Dine In"], d.groupby(month(d.opened)).net.sum()
    s.ask(FIG, "What did each restaurant ring up?", d.groupby("place").net.sum())
    s.then(FIG, "just March", d[d.opened.dt.month == 3].groupby("place").net.sum())
    s.then(FIG, "and tips for that month?", d[d.opened.dt.month == 3].groupby("place").tip.sum())
    s.ask(
        FIG, "how many dine-in covers did we do on valentines day", dine[day(dine.opened) == "2026-02-14"].covers.sum()
    )
    s.ask(FIG, "avg check when there's booze on the table vs when there isn't", d.groupby("drink").net.mean())
    s.ask(FIG, "How many checks left no tip?", (d.tip == 0).sum())
    s.then(FIG, "by how they paid", d[d.tip == 0].groupby("tender").size())
    s.ask(FIG, "Net sales on checks opened at 6pm or later", d[d.opened.dt.hour >= 18].net.sum())
    s.ask(
        FIG,
        "Could you count the parties of six or more at Riverside for me",
        ((d.covers >= 6) & (d.place == "Riverside")).sum(),
    )
    s.ask(FIG, "takeout and delivery sales together", d[d.kind != "Dine In"].net.sum())
    s.then(FIG, "separately?", d[d.kind != "Dine In"].groupby("kind").net.sum())
    s.ask(LIST, "show me the checks over $280", d[d.net > 280].id)
    s.then(LIST, "only Downtown's", d[(d.net > 280) & (d.place == "Downtown")].id)
    s.ask(LIST, "Who waited on check 61420?", d[d.id == 61420].server)
    s.then(LIST, "what did they tip", d[d.id == 61420].tip)
    s.ask(RANK, "Which server pulled in the most tips?", top(d.groupby("server").tip.sum()))
    s.then(RANK, "at each location", top_within(d.groupby(["place", "server"]).tip.sum()))
    s.ask(RANK, "our 3 best days ever for sales, best first", top(d.groupby(day(d.opened)).net.sum(), 3), True)
    s.ask(RANK, "slowest day of the week by number of checks", bottom(d.groupby(d.opened.dt.day_name()).size()))
    s.ask(SHARE, "total tips as a percentage of sales", ratio(d, "tip", "net"))
    s.then(SHARE, "for each dining option", ratio(d, "tip", "net", "kind"))
    s.ask(SHARE, "What fraction of checks have a loyalty number attached?", d.member.notna().mean())
    s.then(SHARE, "at Uptown", d[d.place == "Uptown"].member.notna().mean())
    s.ask(TIME, "sales month by month", sales)
    s.then(TIME, "as % change on the month before", sales.pct_change())
    up = d[d.place == "Uptown"]
    s.ask(TIME, "I'd like Uptown's guest count for each week.", up.groupby(week(up.opened)).covers.sum())
    s.then(TIME, "as a running total", up.groupby(week(up.opened)).covers.sum().cumsum())
    s.ask(EACH, "How many times does a loyalty member visit, on average?", d.groupby("member").size().mean())
    s.ask(
        EACH,
        "how many members have ordered delivery but never dined in",
        len(set(d[d.kind == "Delivery"].member.dropna()) - set(dine.member.dropna())),
    )
    s.ask(
        EACH,
        "Which loyalty members have spent over $700 with us, not counting tips?",
        where(d.groupby("member").net.sum() > 700),
    )
    s.ask(YESNO, "Was April a better month for sales than March?", sales["2026-04"] > sales["2026-03"])
    s.ask(CANNOT, "What's our most popular dish?")
    s.ask(CANNOT, "how long does a table usually stay")
    return s


def payroll():
    grid = pd.MultiIndex.from_product([pd.date_range("2025-01-31", periods=15, freq="ME"), range(301, 391)]).to_frame(
        index=False
    )
    grid = grid.sample(frac=0.92, random_state=202).sort_index().reset_index(drop=True)
    r, who = Draw(202, len(grid)), "W" + grid[1].astype(str)
    terms, rate = r.fixed(who, "Full-time|Full-time|Part-time|Agency"), r.fixed(who, r.real(13, 32).round(2))
    hours = terms.map({"Full-time": 160, "Part-time": 84, "Agency": 120}) + r.ints(-10, 8)
    extra = r.ints(1, 30).where(r.chance(0.35), 0)
    gross = (rate * (hours + 1.5 * extra)).round(2)
    tax = (gross * r.real(0.14, 0.24)).round(2)
    s = Sheet(
        "pay_runs",
        {
            "pay_date:date": grid[0],
            "worker_id:who": who,
            "team": r.fixed(who, "Assembly|Packing|Maintenance|Quality|Dispatch"),
            "contract:terms": terms,
            "union_member:union": r.fixed(who, "yes|no"),
            "hrly_rate:rate": rate,
            "reg_hrs:hours": hours,
            "ot_hrs:extra": extra,
            "sick_days:sick": r.gaps(r.pick([0, 1, 2, 3, 5], [70, 15, 8, 5, 2]), 0.03),
            "gross_pay:gross": gross,
            "tax_withheld:tax": tax,
            "net_pay:net": (gross - tax).round(2),
        },
    )
    d = s.table
    y25, last = d[d.date.dt.year == 2025], d[month(d.date) == "2026-03"]
    s.ask(FIG, "What was the gross wage bill for 2025?", y25.gross.sum())
    s.then(FIG, "team by team", y25.groupby("team").gross.sum())
    s.then(FIG, "leave out the agency people", y25[y25.terms != "Agency"].groupby("team").gross.sum())
    s.ask(FIG, "how many people were paid in march 2026", last.who.nunique())
    s.then(FIG, "how many of them are in the union", last[last.union == "yes"].who.nunique())
    s.ask(FIG, "Average take-home on a part-timer's payslip", d[d.terms == "Part-time"].net.mean())
    s.then(FIG, "and for full timers", d[d.terms == "Full-time"].net.mean())
    s.ask(FIG, "Please confirm the total tax we withheld in Q1 2026.", d[quarter(d.date) == "2026Q1"].tax.sum())
    s.ask(FIG, "total hours worked in Packing incl overtime", (d.hours + d.extra)[d.team == "Packing"].sum())
    s.ask(FIG, "sick days by contract type", d.groupby("terms").sick.sum())
    s.ask(LIST, "Who did more than 20 hours of overtime in the March 2026 run?", last[last.extra > 20].who)
    s.then(LIST, "raise that to 25", last[last.extra > 25].who)
    s.ask(LIST, "whats W344 on per hour", set(d[d.who == "W344"].rate))
    s.then(LIST, "which team is that person in", set(d[d.who == "W344"].team))
    s.ask(LIST, "List everyone in Quality.", set(d[d.team == "Quality"].who))
    s.ask(RANK, "top five earners of 2025 by gross", top(y25.groupby("who").gross.sum(), 5))
    s.then(RANK, "and the bottom three", bottom(y25.groupby("who").gross.sum(), 3))
    s.ask(RANK, "Who has done the most overtime in each team?", top_within(d.groupby(["team", "who"]).extra.sum()))
    s.ask(RANK, "which month had the highest gross payroll", top(d.groupby(month(d.date)).gross.sum()))
    s.ask(SHARE, "What percent of gross pay goes to agency staff?", shares(d.groupby("terms").gross.sum())["Agency"])
    s.then(SHARE, "in 2026?", shares(d[d.date.dt.year == 2026].groupby("terms").gross.sum())["Agency"])
    s.ask(SHARE, "share of payslips with any overtime on them, by team", (d.extra > 0).groupby(d.team).mean())
    s.ask(TIME, "OT hours per quarter", d.groupby(quarter(d.date)).extra.sum())
    s.then(TIME, "Maintenance only", d[d.team == "Maintenance"].groupby(quarter(d.date)).extra.sum())
    s.ask(
        TIME,
        "How much higher or lower was gross pay in January 2026 than January 2025, as a percent?",
        growth(d.groupby(month(d.date)).gross.sum(), "2025-01", "2026-01"),
    )
    s.ask(TIME, "cumulative tax withheld through 2025, by month", y25.groupby(month(y25.date)).tax.sum().cumsum())
    s.ask(
        EACH,
        "On average, how many sick days did a worker take over the whole of 2025?",
        y25.groupby("who").sick.sum().mean(),
    )
    s.then(EACH, "who took more than 12?", where(y25.groupby("who").sick.sum() > 12))
    s.ask(
        EACH,
        "Who got paid in February 2026 but is missing from March 2026?",
        set(d[month(d.date) == "2026-02"].who) - set(last.who),
    )
    s.ask(YESNO, "is anyone on less than 13 an hour", (d.rate < 13).any())
    s.ask(CANNOT, "What's our gender pay gap?")
    s.ask(CANNOT, "total employer pension contributions for 2025")
    return s


def members():
    r = Draw(203, 1100)
    joined, box = r.dates("2024-01-01", "2026-03-31"), r.pick("Solo|Couple|Family", [3, 5, 3])
    ended = joined + days(r.ints(20, 420))
    ended = ended.where(r.chance(0.45) & (ended <= "2026-03-31"))
    s = Sheet(
        "meal_kit_subscribers",
        {
            "Subscriber:id": r.serial("S-", 40001),
            "Signup Date:joined": joined,
            "Box:box": box,
            "Diet:diet": r.pick("Classic|Vegetarian|Vegan|Low Carb", [9, 4, 2, 3]),
            "State:state": r.pick("CA|TX|NY|FL|WA|IL|CO", [8, 6, 5, 4, 3, 3, 2]),
            "Acq. Channel:channel": r.gaps(
                r.pick("Instagram|Podcast|Search|Friend Referral|Flyer", [5, 3, 5, 3, 1]), 0.05
            ),
            "Referrer Code:code": r.gaps(r.ids("RF", 10, 40), 0.7),
            "Monthly Fee:fee": box.map({"Solo": 119, "Couple": 199, "Family": 319}) - r.pick([0, 10, 25], [7, 2, 1]),
            "Started On Trial:trial": r.flag(0.5),
            "Active:active": ended.isna().map({True: "Yes", False: "No"}),
            "Cancelled On:ended": ended,
            "Cancel Reason:why": r.gaps(
                r.pick("Too expensive|Moving|Delivery problems|Bored of menu", [6, 1, 3, 3]), 0.15
            ).where(ended.notna()),
            "Weeks Skipped:skips": r.pick([0, 1, 2, 3, 5, 9], [40, 25, 15, 10, 7, 3]),
        },
    )
    d = s.table
    live, gone = d[d.active == "Yes"], d[d.active == "No"]
    s.ask(FIG, "What's our MRR from active subscribers?", live.fee.sum())
    s.then(FIG, "by box size", live.groupby("box").fee.sum())
    s.ask(FIG, "how many vegans in Texas are still subscribed", ((live.diet == "Vegan") & (live.state == "TX")).sum())
    s.then(FIG, "California?", ((live.diet == "Vegan") & (live.state == "CA")).sum())
    s.ask(
        FIG, "For people who quit, how many days did they last on average?", (gone.ended - gone.joined).dt.days.mean()
    )
    s.then(FIG, "trial vs no trial", (gone.ended - gone.joined).dt.days.groupby(gone.trial).mean())
    s.ask(FIG, "how many cancelled without giving a reason", gone.why.isna().sum())
    s.ask(FIG, "Signups per acquisition channel in 2025, thanks", d[d.joined.dt.year == 2025].groupby("channel").size())
    s.ask(FIG, "median weeks skipped for each diet", d.groupby("diet").skips.median())
    s.ask(
        LIST,
        "Which active Family subscribers have skipped more than 5 weeks?",
        live[(live.box == "Family") & (live.skips > 5)].id,
    )
    s.ask(LIST, "when did S-40512 join", d[d.id == "S-40512"].joined)
    s.then(YESNO, "are they still with us?", (live.id == "S-40512").any())
    s.ask(
        LIST,
        "I'd like to see who cancelled in March 2026 because of delivery problems.",
        gone[(month(gone.ended) == "2026-03") & (gone.why == "Delivery problems")].id,
    )
    s.ask(RANK, "number one reason people leave?", top(gone.groupby("why").size()))
    s.then(RANK, "and the rarest?", bottom(gone.groupby("why").size()))
    s.ask(
        RANK,
        "States ranked by total monthly fees from active subs, high to low",
        top(live.groupby("state").fee.sum(), 7),
        True,
    )
    s.ask(RANK, "Which referrer code brought in the most people?", top(d.groupby("code").size()))
    s.ask(SHARE, "What percentage of all our signups have churned?", len(gone) / len(d))
    s.then(SHARE, "per channel", (d.active == "No").groupby(d.channel).mean())
    s.then(RANK, "which one's lowest", bottom((d.active == "No").groupby(d.channel).mean()))
    s.ask(SHARE, "diet mix of the active base, in percent", shares(live.groupby("diet").size()))
    s.ask(TIME, "new subscribers each quarter", d.groupby(quarter(d.joined)).size())
    s.then(TIME, "and cancellations?", gone.groupby(quarter(gone.ended)).size())
    s.ask(
        TIME,
        "By what percent did signups change in 2025 compared with 2024?",
        growth(d.groupby(d.joined.dt.year).size(), 2024, 2025),
    )
    s.then(
        TIME,
        "for podcast signups alone",
        growth(d[d.channel == "Podcast"].groupby(d.joined.dt.year).size(), 2024, 2025),
    )
    s.ask(
        EACH,
        "In an average month of 2025, how many people signed up?",
        d[d.joined.dt.year == 2025].groupby(month(d.joined)).size().mean(),
    )
    s.ask(EACH, "how many referrer codes were used at least 10 times", (d.groupby("code").size() >= 10).sum())
    s.then(EACH, "which ones", where(d.groupby("code").size() >= 10))
    s.ask(CANNOT, "How much did we spend on podcast ads?")
    s.ask(CANNOT, "what's our NPS")
    s.ask(FIG, "Average monthly fee for those who came in through a flyer", d[d.channel == "Flyer"].fee.mean())
    s.then(FIG, "how many of those are there", (d.channel == "Flyer").sum())
    return s


def purchasing():
    r = Draw(204, 950)
    raised, vendor = r.dates("2025-01-01", "2026-02-28"), r.ids("SUP", 101, 24)
    state, qty, price = r.pick("Received|Awaiting Delivery|Cancelled", [82, 12, 6]), r.ints(1, 40) * 5, r.money(22, 0.8)
    got = state == "Received"
    s = Sheet(
        "purchase_orders",
        {
            "PO NUMBER:id": r.serial("PO-", 9001),
            "PO DATE:raised": raised,
            "SUPPLIER:vendor": vendor,
            "SUPP COUNTRY:country": r.fixed(vendor, "China|Mexico|Poland|USA|Vietnam"),
            "BUYER:buyer": r.pick("B01|B02|B03|B04|B05"),
            "COMMODITY:goods": r.pick("Packaging|Resin|Steel|Electronics|Labels|Spare Parts"),
            "QTY ORD:qty": qty,
            "QTY RCVD:came": (qty - r.ints(1, 4).where(r.chance(0.15), 0)).astype("Int64").where(got),
            "UNIT PRICE:price": price,
            "PO VALUE:value": (qty * price).round(2),
            "RCVD DATE:landed": (raised + days(r.ints(4, 55))).where(got),
            "PO STATUS:state": state,
            "RUSH:rush": r.flag(0.13, "Y", "N"),
        },
    )
    d = s.table
    waiting, got = d[d.state == "Awaiting Delivery"], d[d.state == "Received"]
    wait = (got.landed - got.raised).dt.days
    s.ask(FIG, "value of the POs we're still waiting on", waiting.value.sum())
    s.then(FIG, "who's it with? split by supplier country", waiting.groupby("country").value.sum())
    s.ask(FIG, "How many orders arrived short?", (got.came < got.qty).sum())
    s.then(FIG, "how many units were missing in total", (got.qty - got.came).sum())
    s.ask(FIG, "Average days from raising a PO to receiving it, for each commodity", wait.groupby(got.goods).mean())
    s.ask(FIG, "rush orders per buyer", d[d.rush == "Y"].groupby("buyer").size())
    s.ask(
        FIG,
        "Ignoring cancelled orders, how much steel did we order in 2025, by value?",
        d[(d.state != "Cancelled") & (d.goods == "Steel") & (d.raised.dt.year == 2025)].value.sum(),
    )
    s.then(FIG, "resin?", d[(d.state != "Cancelled") & (d.goods == "Resin") & (d.raised.dt.year == 2025)].value.sum())
    s.ask(FIG, "how many suppliers do we have in each country", d.groupby("country").vendor.nunique())
    s.ask(FIG, "highest unit price on any labels order", d[d.goods == "Labels"].price.max())
    hot = waiting[waiting.rush == "Y"]
    s.ask(LIST, "Which rush POs are still awaiting delivery?", hot.id)
    s.then(LIST, "add the supplier next to each", hot[["id", "vendor"]])
    s.ask(LIST, "PO-9333, what was it for?", d[d.id == "PO-9333"].goods)
    s.then(LIST, "who raised it", d[d.id == "PO-9333"].buyer)
    s.ask(LIST, "cancelled POs worth over 5k", d[(d.state == "Cancelled") & (d.value > 5000)].id)
    s.then(FIG, "total those up for me", d[(d.state == "Cancelled") & (d.value > 5000)].value.sum())
    s.ask(RANK, "Which three suppliers take longest to deliver, on average?", top(wait.groupby(got.vendor).mean(), 3))
    s.then(RANK, "who's the fastest", bottom(wait.groupby(got.vendor).mean()))
    s.ask(RANK, "each buyer's biggest PO by value", top_within(d.set_index(["buyer", "id"]).value))
    s.ask(
        SHARE,
        "How dependent are we on China, as a share of total PO value?",
        shares(d.groupby("country").value.sum())["China"],
    )
    s.then(SHARE, "and by number of orders", (d.country == "China").mean())
    s.ask(SHARE, "what % of each buyer's POs end up cancelled", (d.state == "Cancelled").groupby(d.buyer).mean())
    s.ask(TIME, "POs raised per month", d.groupby(month(d.raised)).size())
    s.then(TIME, "value instead of count", d.groupby(month(d.raised)).value.sum())
    by_q = d.groupby([quarter(d.raised), "goods"]).value.sum()
    s.ask(
        TIME,
        "For which commodities did we raise more PO value in Q4 2025 than in Q3 2025?",
        where(by_q["2025Q4"] > by_q["2025Q3"]),
    )
    s.ask(TIME, "Units received per quarter, by date of receipt", got.groupby(quarter(got.landed)).came.sum())
    s.ask(
        EACH,
        "Which suppliers have never had an order cancelled?",
        set(d.vendor) - set(d[d.state == "Cancelled"].vendor),
    )
    s.then(EACH, "what about never had a rush order", set(d.vendor) - set(d[d.rush == "Y"].vendor))
    s.ask(EACH, "average number of POs per supplier", d.groupby("vendor").size().mean())
    s.then(EACH, "how many have had over 50?", (d.groupby("vendor").size() > 50).sum())
    s.ask(
        YESNO,
        "Has B03 ever bought electronics from Poland?",
        ((d.buyer == "B03") & (d.goods == "Electronics") & (d.country == "Poland")).any(),
    )
    s.ask(CANNOT, "Which of these orders haven't we paid for yet?")
    s.ask(CANNOT, "how much import duty did we pay on the vietnam orders")
    return s


TABLES = [restaurant, payroll, members, purchasing]
