"""Seeded tables with model-written questions."""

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
    days,
    growth,
    month,
    quarter,
    ratio,
    shares,
    top,
    top_within,
    where,
)


def staff():
    r = Draw(107, 640)
    hired, level = r.dates("2017-01-01", "2025-12-15"), r.pick("Junior|Mid|Senior|Lead|Director", [28, 34, 24, 10, 4])
    left = hired + days(r.ints(90, 2200))
    left = left.where(r.chance(0.35) & (left <= "2026-06-30"))
    dept = r.pick("Engineering|Sales|Customer Success|Finance|Marketing|Legal", [30, 22, 18, 10, 12, 4])
    base = level.map({"Junior": 52000, "Mid": 72000, "Senior": 98000, "Lead": 122000, "Director": 165000})
    s = Sheet(
        "people_roster",
        {
            "EMP_ID:id": r.serial("E", 2001),
            "DEPT:dept": dept,
            "JOB_LEVEL:level": level,
            "OFFICE:office": r.pick("Austin|Denver|Chicago|Boston", [4, 2, 3, 2]),
            "MGR_ID:boss": "M" + (dept.astype("category").cat.codes * 10 + r.ints(10, 13)).astype(str),
            "GENDER:gender": r.gaps(r.pick("F|M"), 0.03),
            "HIRE_DT:hired": hired,
            "TERM_DT:left": left,
            "STATUS:status": left.isna().map({True: "Active", False: "Terminated"}),
            "BASE_SAL:pay": (base * r.real(0.85, 1.2)).round(-1).astype(int),
            "BONUS_AMT:bonus": (base * r.real(0, 0.15)).round(-1).astype(int),
            "PERF_RATING:perf": r.gaps(r.pick([1, 2, 3, 4, 5], [1, 3, 10, 7, 3]), 0.08),
            "REMOTE_FLG:remote": r.flag(0.3, "Y", "N"),
            "PTO_DAYS_LEFT:pto": r.ints(0, 28),
        },
    )
    d = s.table
    now, gone = d[d.status == "Active"], d[d.status != "Active"]
    eng = now[now.dept == "Engineering"]
    s.ask(FIG, "current headcount by department", now.groupby("dept").size())
    s.then(FIG, "Denver only", now[now.office == "Denver"].groupby("dept").size())
    s.ask(FIG, "What do our active engineers make on average in base pay?", eng.pay.mean())
    s.then(FIG, "men vs women", eng.groupby("gender").pay.mean())
    s.ask(FIG, "Please total base salary plus bonus for everyone still employed.", (now.pay + now.bonus).sum())
    s.ask(FIG, "how many people left in 2025", (d.left.dt.year == 2025).sum())
    s.then(FIG, "how many of them were rated 4 or better", ((d.left.dt.year == 2025) & (d.perf >= 4)).sum())
    s.ask(FIG, "How many current staff have a salary between 80k and 100k?", now.pay.between(80000, 100000).sum())
    s.then(FIG, "by office", now[now.pay.between(80000, 100000)].groupby("office").size())
    s.ask(
        FIG,
        "lowest and highest base salary at each level, leavers included",
        d.groupby("level").pay.agg(["min", "max"]).reset_index(),
    )
    s.ask(FIG, "active employees missing a performance rating, how many", now.perf.isna().sum())
    s.ask(
        FIG,
        "How many vacation days are left in total across the active Sales team?",
        now[now.dept == "Sales"].pto.sum(),
    )
    s.ask(LIST, "Who does E2317 report to?", d[d.id == "E2317"].boss)
    s.then(LIST, "and when did E2317 start?", d[d.id == "E2317"].hired)
    boss = now[now.level == "Director"]
    s.ask(LIST, "list the active directors", boss.id)
    s.then(LIST, "which of them work remotely?", boss[boss.remote == "Y"].id)
    s.ask(
        LIST,
        "I need IDs and hire dates for anyone in Legal who has left the company",
        gone[gone.dept == "Legal"][["id", "hired"]],
    )
    s.ask(RANK, "highest base-paid current employee in each office", top_within(now.set_index(["office", "id"]).pay))
    s.ask(RANK, "Which manager has lost the most people?", top(gone.groupby("boss").size()))
    s.ask(
        RANK,
        "Who's been with us the longest, of those still here?",
        top((now.hired.max() - now.set_index("id").hired).dt.days),
    )
    s.then(
        RANK, "how about in Finance", top((now.hired.max() - now[now.dept == "Finance"].set_index("id").hired).dt.days)
    )
    s.ask(RANK, "three biggest bonuses on file - who got them", top(d.set_index("id").bonus, 3))
    s.ask(SHARE, "What % of active staff are remote?", (now.remote == "Y").mean())
    s.then(SHARE, "for each office", (now.remote == "Y").groupby(now.office).mean())
    s.ask(
        SHARE,
        "Of everyone we've ever hired into each department, what share has left?",
        (d.status != "Active").groupby(d.dept).mean(),
    )
    hires = d.groupby(d.hired.dt.year).size()
    s.ask(TIME, "hires per year", hires)
    s.then(TIME, "what was the % change from 2023 to 2024", growth(hires, 2023, 2024))
    out = d[d.left.dt.year == 2024]
    s.ask(TIME, "Departures in each quarter of 2024", out.groupby(quarter(out.left)).size())
    s.then(TIME, "2025 now", d[d.left.dt.year == 2025].groupby(quarter(d.left)).size())
    s.ask(EACH, "On average how many active direct reports does a manager have?", now.groupby("boss").size().mean())
    s.then(EACH, "which managers have more than 30", where(now.groupby("boss").size() > 30))
    s.ask(
        EACH,
        "Among active staff, how many have a base above the active-staff average of their own department?",
        (now.pay > now.groupby("dept").pay.transform("mean")).sum(),
    )
    s.ask(YESNO, "Is E2150 still with the company?", (now.id == "E2150").any())
    s.ask(CANNOT, "average age of our workforce")
    s.ask(CANNOT, "How many of the leavers resigned as opposed to being fired?")
    return s


def ledger():
    r = Draw(108, 1500)
    chart = {
        "Product Sales": ("Revenue", 5200),
        "Consulting Income": ("Revenue", 3400),
        "Travel": ("Expense", 600),
        "Software": ("Expense", 900),
        "Contractors": ("Expense", 2600),
        "Advertising": ("Expense", 1500),
        "Office Supplies": ("Expense", 140),
        "Utilities": ("Expense", 420),
    }
    account = r.pick(chart, [5, 3, 4, 3, 3, 2, 3, 1])
    kind = account.map(lambda key: chart[key][0])
    amount = (account.map(lambda key: chart[key][1]) * r.money(100, 0.7) / 100).round(2)
    s = Sheet(
        "pnl_journal",
        {
            "Entry No.:id": r.serial("JE-", 10001),
            "Posting Date:date": r.dates("2024-01-01", "2025-12-31"),
            "GL Account:account": account,
            "Acct Type:kind": kind,
            "Cost Centre:centre": r.pick("Operations|Commercial|Research|Head Office"),
            "Entity:entity": r.pick("UK Ltd|US Inc|DE GmbH", [5, 4, 2]),
            "Vendor:vendor": r.ids("VND-", 100, 45).where(kind == "Expense"),
            "Debit (GBP):debit": amount.where(kind == "Expense"),
            "Credit (GBP):credit": amount.where(kind == "Revenue"),
            "Posted By:by": r.pick("clerk01|clerk02|clerk03|system", [3, 3, 2, 5]),
            "Reconciled:rec": r.flag(0.88),
        },
    )
    d = s.table
    cost, income = d[d.kind == "Expense"], d[d.kind == "Revenue"]
    c25, i25 = cost[cost.date.dt.year == 2025], income[income.date.dt.year == 2025]
    s.ask(FIG, "What did we spend on travel in 2025?", c25[c25.account == "Travel"].debit.sum())
    s.then(FIG, "and the year before", cost[(cost.account == "Travel") & (cost.date.dt.year == 2024)].debit.sum())
    s.ask(FIG, "expenses by cost center", cost.groupby("centre").debit.sum())
    s.then(FIG, "excluding contractors", cost[cost.account != "Contractors"].groupby("centre").debit.sum())
    s.ask(FIG, "Net result for 2025, revenue less expenses?", i25.credit.sum() - c25.debit.sum())
    s.then(FIG, "per entity", i25.groupby("entity").credit.sum() - c25.groupby("entity").debit.sum())
    s.ask(FIG, "how many entries still need reconciling", (d.rec == "No").sum())
    s.then(FIG, "split by who posted them", d[d.rec == "No"].groupby("by").size())
    s.ask(FIG, "Total turnover booked by the German entity", income[income.entity == "DE GmbH"].credit.sum())
    s.ask(
        FIG,
        "How many different suppliers have we paid for software?",
        cost[cost.account == "Software"].vendor.nunique(),
    )
    s.ask(
        FIG,
        "The auditors are asking how many journals were posted by someone other than the system in December 2025.",
        ((d.by != "system") & (month(d.date) == "2025-12")).sum(),
    )
    s.ask(FIG, "average size of an advertising debit", cost[cost.account == "Advertising"].debit.mean())
    risky = cost[(cost.rec == "No") & (cost.debit > 3000)]
    s.ask(LIST, "Pull up the unreconciled entries with a debit over £3,000", risky.id)
    s.then(LIST, "which vendors are those with", set(risky.vendor))
    s.ask(LIST, "what account was JE-10888 coded to", d[d.id == "JE-10888"].account)
    s.ask(LIST, "Which GL accounts count as revenue?", set(income.account))
    s.ask(RANK, "top 10 vendors by spend, largest first", top(cost.groupby("vendor").debit.sum(), 10), True)
    s.then(RANK, "top 3 is enough, but 2025 only", top(c25.groupby("vendor").debit.sum(), 3), True)
    s.ask(
        RANK, "Where does most of our money go? Which expense account, I mean", top(cost.groupby("account").debit.sum())
    )
    s.then(RANK, "what's second", top(cost.groupby("account").debit.sum(), 2)[1:])
    s.ask(SHARE, "Each entity's share of total revenue", shares(income.groupby("entity").credit.sum()))
    s.ask(
        SHARE, "advertising as a % of revenue, 2025", c25[c25.account == "Advertising"].debit.sum() / i25.credit.sum()
    )
    s.then(SHARE, "software?", c25[c25.account == "Software"].debit.sum() / i25.credit.sum())
    s.ask(SHARE, "What portion of clerk02's entries are reconciled?", (d[d.by == "clerk02"].rec == "Yes").mean())
    s.ask(
        TIME, "YoY revenue growth, 2025 over 2024", growth(income.groupby(income.date.dt.year).credit.sum(), 2024, 2025)
    )
    yearly = income.groupby([income.date.dt.year, "account"]).credit.sum()
    s.then(TIME, "for each revenue account?", growth(yearly, 2024, 2025))
    s.ask(
        TIME,
        "Show year-to-date expenses at the end of each month of 2025",
        c25.groupby(month(c25.date)).debit.sum().cumsum(),
    )
    s.ask(TIME, "quarterly revenue", income.groupby(quarter(income.date)).credit.sum())
    s.then(RANK, "best quarter?", top(income.groupby(quarter(income.date)).credit.sum()))
    s.ask(EACH, "What was our average monthly expense total in 2025?", c25.groupby(month(c25.date)).debit.sum().mean())
    s.then(EACH, "Do the same for revenue.", i25.groupby(month(i25.date)).credit.sum().mean())
    s.ask(EACH, "vendors we've paid more than 50,000 in total", where(cost.groupby("vendor").debit.sum() > 50000))
    s.ask(
        EACH,
        "How many vendors have been used by all three entities?",
        (cost.groupby("vendor").entity.nunique() == 3).sum(),
    )
    s.ask(
        YESNO,
        "Were expenses higher in 2025 than in 2024?",
        c25.debit.sum() > cost[cost.date.dt.year == 2024].debit.sum(),
    )
    s.ask(CANNOT, "how far over budget is Research")
    s.ask(CANNOT, "What's our bank balance at the end of 2025?")
    return s


def stock():
    pairs = pd.MultiIndex.from_product(
        [[f"SKU-{n}" for n in range(4001, 4221)], ["Reno", "Dallas", "Newark", "Atlanta"]]
    )
    grid = pairs.to_frame(index=False).sample(620, random_state=109).sort_index().reset_index(drop=True)
    r, sku = Draw(109, 620), grid[0]
    s = Sheet(
        "stock_on_hand",
        {
            "SKU:sku": sku,
            "Whse:site": grid[1],
            "Product Family:family": r.fixed(sku, "Fasteners|Power Tools|Plumbing|Electrical|Paint|Safety Gear"),
            "Supplier:supplier": r.fixed(sku, "Norvik|Brightco|Altamar|Kestrel|Oakline|Zenfast|Ferrox"),
            "On Hand:qty": r.ints(1, 600).where(r.chance(0.95), 0),
            "Reorder Pt:point": r.ints(2, 12) * 10,
            "On Order:coming": (r.ints(1, 8) * 50).where(r.chance(0.3), 0),
            "Unit Cost:cost": r.fixed(sku, r.money(14, 0.9)),
            "Lead Time (days):lead": r.fixed(sku, [5, 7, 10, 14, 21, 30, 45]),
            "Units Sold 90d:sold": r.money(120, 0.9).astype(int),
            "Last Counted:counted": r.gaps(pd.Timestamp("2026-01-01") + days(r.ints(0, 180)), 0.05),
            "Hazmat:hazmat": r.fixed(sku, "N|N|N|N|N|Y"),
        },
    )
    d = s.table.assign(worth=s.table.qty * s.table.cost)
    low, empty = d[d.qty < d.point], d[d.qty == 0]
    s.ask(FIG, "What's all our stock on hand worth at cost?", d.worth.sum())
    s.then(FIG, "by warehouse", d.groupby("site").worth.sum())
    s.then(FIG, "hazardous items only", d[d.hazmat == "Y"].groupby("site").worth.sum())
    s.ask(FIG, "how many diffrent skus do we carry", d.sku.nunique())
    s.then(FIG, "per supplier", d.groupby("supplier").sku.nunique())
    s.ask(FIG, "How many items in Dallas are below their reorder point?", (low.site == "Dallas").sum())
    s.then(LIST, "list them", low[low.site == "Dallas"].sku)
    s.then(
        LIST, "drop the ones that already have something on order", low[(low.site == "Dallas") & (low.coming == 0)].sku
    )
    s.ask(FIG, "units on order from each supplier", d.groupby("supplier").coming.sum())
    s.ask(
        FIG,
        "How many units of paint have we got sitting in Reno?",
        d[(d.family == "Paint") & (d.site == "Reno")].qty.sum(),
    )
    s.ask(FIG, "Newark: average lead time by product family", d[d.site == "Newark"].groupby("family").lead.mean())
    s.ask(FIG, "How many lines have no count date?", d.counted.isna().sum())
    s.ask(
        FIG,
        "Could you tell me how many Kestrel SKUs cost more than $20 each?",
        d[(d.supplier == "Kestrel") & (d.cost > 20)].sku.nunique(),
    )
    s.ask(LIST, "what's out of stock in Atlanta", empty[empty.site == "Atlanta"].sku)
    s.then(LIST, "Reno?", empty[empty.site == "Reno"].sku)
    s.ask(LIST, "Who supplies SKU-4077?", set(d[d.sku == "SKU-4077"].supplier))
    s.then(FIG, "how many do we have of it, all sites together", d[d.sku == "SKU-4077"].qty.sum())
    s.ask(
        RANK,
        "5 fastest moving SKUs over the last 90 days, all warehouses combined",
        top(d.groupby("sku").sold.sum(), 5),
    )
    s.then(RANK, "and within just Electrical?", top(d[d.family == "Electrical"].groupby("sku").sold.sum(), 5))
    s.ask(RANK, "Which supplier has the most of our cash tied up in stock?", top(d.groupby("supplier").worth.sum()))
    s.then(FIG, "how much is it?", d.groupby("supplier").worth.sum().max())
    s.ask(RANK, "priciest SKU in each family", top_within(d.groupby(["family", "sku"]).cost.max()))
    s.ask(SHARE, "What percentage of lines are at zero stock in each warehouse?", (d.qty == 0).groupby(d.site).mean())
    s.ask(
        SHARE,
        "Power tools make up how much of the units on hand, percentage wise?",
        shares(d.groupby("family").qty.sum())["Power Tools"],
    )
    s.then(SHARE, "and of the units sold?", shares(d.groupby("family").sold.sum())["Power Tools"])
    s.ask(TIME, "number of lines by the month they were last counted", d.groupby(month(d.counted)).size())
    s.ask(EACH, "How many SKUs are listed in only one warehouse?", (d.groupby("sku").size() == 1).sum())
    s.then(EACH, "and in all four?", (d.groupby("sku").size() == 4).sum())
    s.ask(
        EACH,
        "how many skus are listed at Reno but not at Newark",
        len(set(d[d.site == "Reno"].sku) - set(d[d.site == "Newark"].sku)),
    )
    s.ask(
        EACH,
        "Which SKUs have more than 1,500 units once you add up all the warehouses?",
        where(d.groupby("sku").qty.sum() > 1500),
    )
    s.ask(YESNO, "any hazmat stock in Newark?", ((d.site == "Newark") & (d.hazmat == "Y") & (d.qty > 0)).any())
    s.ask(FIG, "Units sold in the last 90 days per warehouse", d.groupby("site").sold.sum())
    s.then(CANNOT, "how does that compare with the same period a year ago")
    s.ask(CANNOT, "Which items are going to expire soonest?")
    return s


def freight():
    r = Draw(110, 1200)
    sent, service = r.dates("2025-10-01", "2026-05-31"), r.pick("Economy|Standard|Express", [3, 5, 2])
    status, kg = r.pick("Delivered|In Transit|Lost|Returned", [90, 5, 1.5, 3.5]), r.money(45, 1).round(1)
    promise = service.map({"Economy": 8, "Standard": 5, "Express": 3})
    s = Sheet(
        "outbound_shipments",
        {
            "trackingRef:id": r.serial("TRK", 550001),
            "shipDate:sent": sent,
            "promisedDate:promised": sent + days(promise),
            "deliveredDate:came": (sent + days(promise + r.pick([-2, -1, 0, 1, 2, 5], [15, 30, 35, 11, 6, 3]))).where(
                status == "Delivered"
            ),
            "carrier": r.pick("SwiftHaul|BlueArrow|Parcelo|Northway|RoadRunner", [5, 4, 3, 2, 2]),
            "serviceLevel:service": service,
            "originDepot:depot": r.pick("Leeds|Bristol|Glasgow"),
            "destCity:city": r.pick(
                "London|Manchester|Cardiff|Belfast|Dublin|Paris|Lyon|Antwerp", [8, 5, 3, 2, 3, 3, 1, 2]
            ),
            "clientCode:client": r.ids("CL", 100, 70),
            "weightKg:kg": kg,
            "freightCharge:fee": (12 + kg * r.real(0.5, 1.1) * 5 / promise).round(2),
            "status": status,
            "damaged": r.flag(0.04, "true", "false"),
        },
    )
    d = s.table
    got = d[d.status == "Delivered"].assign(late=d.came > d.promised, took=(d.came - d.sent).dt.days)
    s.ask(FIG, "What have we paid each carrier?", d.groupby("carrier").fee.sum())
    s.then(FIG, "in Q1 2026, by ship date", d[quarter(d.sent) == "2026Q1"].groupby("carrier").fee.sum())
    s.ask(FIG, "how many consignments went from Leeds to Dublin", ((d.depot == "Leeds") & (d.city == "Dublin")).sum())
    s.then(FIG, "total weight of those?", d[(d.depot == "Leeds") & (d.city == "Dublin")].kg.sum())
    s.ask(FIG, "Average transit time in days for each service level", got.groupby("service").took.mean())
    s.then(FIG, "only for stuff going to Paris", got[got.city == "Paris"].groupby("service").took.mean())
    s.ask(FIG, "How many deliveries turned up later than promised?", got.late.sum())
    s.ask(FIG, "damaged shipments per depot", d[d.damaged].groupby("depot").size())
    s.ask(
        FIG,
        "What does an express shipment under 20 kilos cost us on average?",
        d[(d.service == "Express") & (d.kg < 20)].fee.mean(),
    )
    s.ask(FIG, "How many clients shipped something in January 2026?", d[month(d.sent) == "2026-01"].client.nunique())
    s.ask(LIST, "Tracking numbers for everything that's gone missing, please", d[d.status == "Lost"].id)
    s.then(LIST, "which clients were affected", set(d[d.status == "Lost"].client))
    s.ask(LIST, "status of TRK550731?", d[d.id == "TRK550731"].status)
    s.then(LIST, "where was it headed", d[d.id == "TRK550731"].city)
    s.ask(LIST, "show shipments heavier than 500kg along with their carrier", d[d.kg > 500][["id", "carrier"]])
    s.ask(RANK, "Which origin-destination lane has the most shipments?", top(d.groupby(["depot", "city"]).size()))
    s.ask(RANK, "cheapest carrier per kg, on total charges over total weight", bottom(ratio(d, "fee", "kg", "carrier")))
    s.ask(RANK, "Our top 4 clients by tonnage", top(d.groupby("client").kg.sum(), 4))
    s.then(RANK, "by freight charges instead", top(d.groupby("client").fee.sum(), 4))
    s.ask(SHARE, "Of delivered shipments, what percent arrived on or before the promised date?", (~got.late).mean())
    s.then(SHARE, "carrier by carrier", (~got.late).groupby(got.carrier).mean())
    s.then(RANK, "who's the least reliable then", bottom((~got.late).groupby(got.carrier).mean()))
    s.ask(
        SHARE, "what share of Parcelo's shipments got returned", (d[d.carrier == "Parcelo"].status == "Returned").mean()
    )
    s.ask(TIME, "shipments sent per month", d.groupby(month(d.sent)).size())
    s.then(TIME, "how many up or down on the previous month each time?", d.groupby(month(d.sent)).size().diff())
    fees = d.groupby(quarter(d.sent)).fee.sum()
    s.ask(
        TIME,
        "Compare total freight cost for goods shipped in Q4 2025 and Q1 2026, give me both totals",
        fees[["2025Q4", "2026Q1"]],
    )
    north = d[d.depot == "Glasgow"]
    s.ask(
        TIME,
        "cumulative kilos shipped out of Glasgow, month by month",
        north.groupby(month(north.sent)).kg.sum().cumsum(),
    )
    s.then(TIME, "now Bristol", d[d.depot == "Bristol"].groupby(month(d.sent)).kg.sum().cumsum())
    s.ask(EACH, "Which clients have never used Express?", set(d.client) - set(d[d.service == "Express"].client))
    s.ask(EACH, "average total freight spend per client", d.groupby("client").fee.sum().mean())
    s.then(
        EACH,
        "how many clients are above that?",
        (d.groupby("client").fee.sum() > d.groupby("client").fee.sum().mean()).sum(),
    )
    s.ask(
        YESNO,
        "Has Northway ever lost a shipment bound for Lyon?",
        ((d.carrier == "Northway") & (d.status == "Lost") & (d.city == "Lyon")).any(),
    )
    s.ask(CANNOT, "which driver has the most late deliveries")
    s.ask(CANNOT, "What was the value of the goods that got damaged?")
    return s


def hotel():
    r = Draw(111, 1500)
    arrive, nights = r.dates("2025-01-01", "2026-06-30"), r.pick([1, 2, 3, 4, 5, 7, 10], [25, 28, 20, 11, 8, 6, 2])
    room, guest = r.pick("Standard|Deluxe|Family|Suite", [10, 6, 3, 1.5]), r.ids("G-", 7000, 750)
    rate = (room.map({"Standard": 105, "Deluxe": 150, "Family": 175, "Suite": 310}) * r.real(0.8, 1.35)).round(2)
    status = r.pick("Checked Out|Cancelled|No Show", [80, 17, 3])
    s = Sheet(
        "reservations",
        {
            "Res ID:id": r.serial("R", 88001),
            "Guest No:guest": guest,
            "Property:place": r.pick("Harbour View|Old Town|Airport|Lakeside", [4, 3, 3, 2]),
            "Booked On:booked": arrive - days(r.ints(0, 120)),
            "Arrival:arrive": arrive,
            "Nts:nights": nights,
            "Rm Type:room": room,
            "Adults:adults": r.pick([1, 2, 3], [3, 7, 1]),
            "Children:kids": r.pick([0, 1, 2], [8, 1.3, 1]),
            "Source:source": r.pick("Direct|Booking.com|Expedia|Corporate|Travel Agent", [6, 6, 3, 2, 1]),
            "Nightly Rate:rate": rate,
            "Room Revenue:rev": (rate * nights).round(2).where(status == "Checked Out", 0),
            "Res Status:status": status,
            "Bkfst Incl:food": r.flag(0.45),
            "Review Score:score": r.gaps(r.pick([4, 5, 6, 7, 8, 9, 10], [1, 1, 2, 4, 7, 7, 4]), 0.45).where(
                status == "Checked Out"
            ),
        },
    )
    d = s.table
    stay, off = d[d.status == "Checked Out"], d.status == "Cancelled"
    s.ask(FIG, "room revenue for each hotel", d.groupby("place").rev.sum())
    s.then(FIG, "suites only", d[d.room == "Suite"].groupby("place").rev.sum())
    s.ask(FIG, "How many no-shows did the Airport have?", ((d.place == "Airport") & (d.status == "No Show")).sum())
    s.then(FIG, "What about cancellations?", ((d.place == "Airport") & off).sum())
    s.ask(FIG, "avg length of stay by source, checked out only", stay.groupby("source").nights.mean())
    s.ask(FIG, "How many days ahead of arrival do people book, on average?", (d.arrive - d.booked).dt.days.mean())
    s.then(FIG, "is it different by source? show me each", (d.arrive - d.booked).dt.days.groupby(d.source).mean())
    s.ask(FIG, "how many bookings had kids on them", (d.kids > 0).sum())
    s.then(SHARE, "what's that as a percentage of all bookings", (d.kids > 0).mean())
    s.ask(
        FIG,
        "Total room nights for completed stays that arrived in August 2025",
        stay[month(stay.arrive) == "2025-08"].nights.sum(),
    )
    s.ask(
        FIG,
        "I'm curious about the average review with breakfast included versus without",
        d.groupby("food").score.mean(),
    )
    s.ask(FIG, "What would the cancelled bookings have been worth, rate times nights?", (d.rate * d.nights)[off].sum())
    s.ask(LIST, "Which reservations had an arrival date of 14 February 2026?", d[d.arrive == "2026-02-14"].id)
    s.ask(LIST, "room type and nightly rate on R88640", d[d.id == "R88640"][["room", "rate"]])
    s.then(CANNOT, "what floor was the room on")
    s.ask(LIST, "guests who scored Lakeside 5 or lower", set(d[(d.place == "Lakeside") & (d.score <= 5)].guest))
    s.then(LIST, "and Old Town", set(d[(d.place == "Old Town") & (d.score <= 5)].guest))
    s.ask(
        RANK,
        "Sort the properties by average review score, best to worst",
        top(d.groupby("place").score.mean(), 4),
        True,
    )
    s.ask(
        RANK,
        "which booking channel earns the most at each property",
        top_within(d.groupby(["place", "source"]).rev.sum()),
    )
    s.ask(RANK, "Who's our most valuable guest by revenue?", top(d.groupby("guest").rev.sum()))
    s.then(FIG, "how many reservations have they made", (d.guest == top(d.groupby("guest").rev.sum())[0]).sum())
    s.ask(SHARE, "cancellation rate", off.mean())
    s.then(SHARE, "How does it differ by room type?", off.groupby(d.room).mean())
    s.ask(
        SHARE,
        "What share of revenue comes via Booking.com and Expedia together?",
        d[d.source.isin(["Booking.com", "Expedia"])].rev.sum() / d.rev.sum(),
    )
    new = d[d.arrive.dt.year == 2026]
    s.ask(TIME, "Revenue by arrival month for 2026", new.groupby(month(new.arrive)).rev.sum())
    s.then(
        TIME,
        "show me % growth over the prior month, starting with February",
        new.groupby(month(new.arrive)).rev.sum().pct_change(),
    )
    by_q = d.groupby([quarter(d.arrive), "place"]).rev.sum()
    s.ask(
        TIME,
        "Which hotel's revenue rose the most in percentage terms from Q2 2025 to Q2 2026 arrivals?",
        top(growth(by_q, "2025Q2", "2026Q2")),
    )
    lux = d[d.room == "Deluxe"]
    s.ask(
        TIME,
        "trend of the average nightly rate on deluxe bookings, by quarter of arrival",
        lux.groupby(quarter(lux.arrive)).rate.mean(),
    )
    s.then(TIME, "swap deluxe for standard", d[d.room == "Standard"].groupby(quarter(d.arrive)).rate.mean())
    s.ask(
        EACH,
        "How many guests have actually stayed at more than one of our properties?",
        (stay.groupby("guest").place.nunique() > 1).sum(),
    )
    s.then(EACH, "at least three?", (stay.groupby("guest").place.nunique() >= 3).sum())
    s.ask(
        EACH,
        "guests who cancelled at least once and never completed a stay: how many?",
        len(set(d[off].guest) - set(stay.guest)),
    )
    s.ask(YESNO, "Has anybody booked a suite for more than a week?", ((d.room == "Suite") & (d.nights > 7)).any())
    s.ask(CANNOT, "What was Harbour View's occupancy rate in July 2025?")
    s.ask(CANNOT, "how much commission did we pay expedia")
    return s


TABLES = [staff, ledger, stock, freight, hotel]
