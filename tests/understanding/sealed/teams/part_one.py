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
    ranked,
    ratio,
    shares,
    top,
    top_within,
    week,
    where,
)


def pipeline():
    r = Draw(101, 900)
    account, made = r.ids("ACC-", 300, 170), r.dates("2025-01-01", "2026-03-31")
    stage = r.pick("Closed Won|Closed Lost|Discovery|Proposal|Negotiation", [32, 34, 12, 12, 10])
    s = Sheet(
        "opportunities",
        {
            "Opportunity ID:id": r.serial("OPP-", 7001),
            "Account:account": account,
            "Owner:owner": r.ids("REP-", 11, 9),
            "Industry:industry": r.fixed(account, "Healthcare|Retail|Manufacturing|Education|Logistics|Banking"),
            "Territory:area": r.fixed(account, "EMEA|APAC|LATAM|North America"),
            "Lead Source:source": r.gaps(r.pick("Referral|Webinar|Outbound|Partner|Trade Show"), 0.06),
            "Stage:stage": stage,
            "Amount (USD):usd": r.money(18000, 0.8).round().astype(int),
            "Created Date:made": made,
            "Close Date:closed": (made + days(r.ints(7, 90))).where(stage.str.startswith("Closed")),
            "Demo Given?:demo": r.flag(0.6),
            "Loss Reason:why": r.pick("Price|No Budget|Competitor|Timing", [4, 3, 3, 2]).where(stage == "Closed Lost"),
        },
    )
    d = s.table
    won, lost, live = d[d.stage == "Closed Won"], d[d.stage == "Closed Lost"], d[d.closed.isna()]
    done = d[d.closed.notna()].assign(win=d.stage == "Closed Won")
    s.ask(FIG, "How much business have we won in total?", won.usd.sum())
    s.then(FIG, "split that by territory", won.groupby("area").usd.sum())
    s.then(FIG, "now the same for what we lost", lost.groupby("area").usd.sum())
    s.ask(FIG, "whats the dollar value of everything still open, i.e. not won or lost yet", live.usd.sum())
    s.then(FIG, "how much of that is REP-14's, in dollars", live[live.owner == "REP-14"].usd.sum())
    s.ask(FIG, "avg deal size by industry, all stages", d.groupby("industry").usd.mean())
    s.then(FIG, "Median might be fairer, can you use that", d.groupby("industry").usd.median())
    s.ask(FIG, "How many deals did we lose on price?", (lost.why == "Price").sum())
    s.then(FIG, "and what were those worth altogether", lost[lost.why == "Price"].usd.sum())
    s.ask(FIG, "# of opps with no lead source filled in", d.source.isna().sum())
    s.ask(
        FIG,
        "On average, how many days does a won deal take from creation to close?",
        (won.closed - won.made).dt.days.mean(),
    )
    s.then(FIG, "And a lost one?", (lost.closed - lost.made).dt.days.mean())
    s.ask(FIG, "count of APAC opportunities at each stage pls", d[d.area == "APAC"].groupby("stage").size())
    big = d[(d.stage == "Negotiation") & (d.usd > 50000)]
    s.ask(LIST, "Which opportunities in negotiation are over 50k?", big.id)
    s.then(LIST, "just the ones that have had a demo", big[big.demo == "Yes"].id)
    s.ask(LIST, "who owns OPP-7412", d[d.id == "OPP-7412"].owner)
    s.then(LIST, "what stage is it at", d[d.id == "OPP-7412"].stage)
    s.ask(LIST, "What reasons do we have on file for losing deals? Just the list.", set(lost.why))
    s.ask(
        RANK, "Rep leaderboard by won amount, best first, with the totals", ranked(won.groupby("owner").usd.sum()), True
    )
    s.ask(RANK, "Which account have we won the most money from?", top(won.groupby("account").usd.sum()))
    s.then(RANK, "in EMEA?", top(won[won.area == "EMEA"].groupby("account").usd.sum()))
    s.ask(
        RANK,
        "For every territory, name the rep with the highest closed won value",
        top_within(won.groupby(["area", "owner"]).usd.sum()),
    )
    s.ask(SHARE, "What's our win rate? (won out of won + lost, by count)", done.win.mean())
    s.then(SHARE, "by lead source", done.groupby("source").win.mean())
    s.ask(SHARE, "what percent of healthcare opps got a demo", (d[d.industry == "Healthcare"].demo == "Yes").mean())
    s.then(SHARE, "sorry, I meant banking", (d[d.industry == "Banking"].demo == "Yes").mean())
    s.ask(TIME, "New opportunities created per quarter", d.groupby(quarter(d.made)).size())
    s.then(TIME, "referrals only", d[d.source == "Referral"].groupby(quarter(d.made)).size())
    year = won[won.closed.between("2025-04-01", "2025-12-31")]
    s.ask(
        TIME,
        "I need won revenue for each month from April to December 2025, going by the close date.",
        year.groupby(month(year.closed)).usd.sum(),
    )
    s.then(TIME, "make it cumulative", year.groupby(month(year.closed)).usd.sum().cumsum())
    s.ask(
        TIME,
        "By what % did the value of deals created change from Q1 2025 to Q1 2026?",
        growth(d.groupby(quarter(d.made)).usd.sum(), "2025Q1", "2026Q1"),
    )
    s.ask(
        EACH,
        "How many accounts have lost a deal with us but never had a win?",
        len(set(lost.account) - set(won.account)),
    )
    s.ask(EACH, "how many opps does an account have on average", d.groupby("account").size().mean())
    s.ask(
        EACH,
        "Accounts where we've won at least 6 separate deals - which are they?",
        where(won.groupby("account").size() >= 6),
    )
    s.ask(YESNO, "Did we ever win a deal above $200,000?", (won.usd > 200000).any())
    s.ask(CANNOT, "Which reps are hitting quota?")
    s.ask(CANNOT, "which competitor do we lose to most often")
    return s


def shop():
    r = Draw(102, 1800)
    order = pd.Series(np.sort(r.rng.integers(0, 1000, r.n)))
    o = Draw(1020, 1000)
    buyer = order.map(o.ids("C", 5001, 340))
    goods = {
        "Linen Throw": ("Bedding", 64.0),
        "Duvet Cover": ("Bedding", 89.0),
        "Pillow Set": ("Bedding", 42.5),
        "Chef Knife": ("Kitchen", 74.0),
        "Cast Iron Pan": ("Kitchen", 55.0),
        "Tea Kettle": ("Kitchen", 38.0),
        "Desk Lamp": ("Lighting", 47.0),
        "Floor Lamp": ("Lighting", 129.0),
        "Bath Mat": ("Bath", 19.5),
        "Towel Bundle": ("Bath", 34.0),
        "Soy Candle": ("Decor", 14.0),
        "Wall Mirror": ("Decor", 98.0),
    }
    item, qty = r.pick(goods), r.pick([1, 2, 3, 4, 6], [55, 25, 12, 6, 2])
    price = item.map(lambda key: goods[key][1])
    s = Sheet(
        "webshop_order_lines",
        {
            "order_no:order": "W" + (order + 20001).astype(str),
            "order_date:date": order.map(o.dates("2025-07-01", "2026-06-30")),
            "customer_id:buyer": buyer,
            "ship_country:country": r.fixed(buyer, "Germany|France|Spain|Ireland|Netherlands|Germany"),
            "item_name:item": item,
            "category": item.map(lambda key: goods[key][0]),
            "qty": qty,
            "unit_price:price": price,
            "line_total:total": qty * price,
            "pay_method:pay": order.map(o.pick("card|paypal|klarna|gift_card", [55, 25, 15, 5])),
            "device": order.map(o.pick("mobile|desktop|tablet", [6, 4, 1])),
            "gift_wrap:wrap": r.flag(0.12, "TRUE", "FALSE"),
            "review_stars:stars": r.gaps(r.pick([1, 2, 3, 4, 5], [1, 1, 3, 6, 8]), 0.55),
        },
    )
    d = s.table
    by_month, baskets = d.groupby(month(d.date)).total.sum(), d.groupby("order").total.sum()
    s.ask(FIG, "how many orders came in from france", d[d.country == "France"].order.nunique())
    s.then(FIG, "from how many customers?", d[d.country == "France"].buyer.nunique())
    s.ask(FIG, "Sales by catagory", d.groupby("category").total.sum())
    dec = d[month(d.date) == "2025-12"]
    s.then(FIG, "December 2025 only", dec.groupby("category").total.sum())
    s.then(FIG, "and in units rather than money", dec.groupby("category").qty.sum())
    s.ask(FIG, "Hi! Could you tell me how many candles we've shifted?", d[d.item == "Soy Candle"].qty.sum())
    s.then(FIG, "thanks, and bath mats?", d[d.item == "Bath Mat"].qty.sum())
    s.ask(FIG, "average rating for each kitchen product", d[d.category == "Kitchen"].groupby("item").stars.mean())
    s.ask(FIG, "Revenue paid through PayPal or Klarna, combined", d[d.pay.isin(["paypal", "klarna"])].total.sum())
    s.ask(
        FIG,
        "What did we take between 24 Nov and 1 Dec 2025?",
        d[d.date.between("2025-11-24", "2025-12-01")].total.sum(),
    )
    s.ask(FIG, "Break revenue down by country and device.", d.groupby(["country", "device"]).total.sum())
    s.ask(FIG, "how many one-star reviews are there", (d.stars == 1).sum())
    sizes = d.groupby("order").item.agg(["size", "nunique"])
    one = where((sizes["size"] == 4) & (sizes["nunique"] == 4))[9]
    s.ask(LIST, f"What products were in order {one}?", d[d.order == one].item)
    s.then(LIST, "where did it ship to", set(d[d.order == one].country))
    s.ask(LIST, "which products do we sell for under 40 apiece", set(d[d.price < 40].item))
    s.then(LIST, "and over 80?", set(d[d.price > 80].item))
    s.ask(
        LIST,
        "I want to reach out to the customers who gave the floor lamp 1 or 2 stars. Who are they?",
        set(d[(d.item == "Floor Lamp") & (d.stars <= 2)].buyer),
    )
    s.ask(RANK, "3 best sellers by units", top(d.groupby("item").qty.sum(), 3))
    s.then(RANK, "what about by revenue", top(d.groupby("item").total.sum(), 3))
    s.ask(RANK, "Who are our five biggest spenders?", top(d.groupby("buyer").total.sum(), 5))
    s.then(RANK, "narrow it to Ireland", top(d[d.country == "Ireland"].groupby("buyer").total.sum(), 5))
    s.ask(RANK, "worst reviewed product on average?", bottom(d.groupby("item").stars.mean()))
    s.ask(
        SHARE,
        "How much of our revenue comes from phones, as a percentage?",
        shares(d.groupby("device").total.sum())["mobile"],
    )
    s.then(SHARE, "just for Spain", shares(d[d.country == "Spain"].groupby("device").total.sum())["mobile"])
    s.ask(SHARE, "What fraction of customers ordered more than once?", (d.groupby("buyer").order.nunique() > 1).mean())
    s.ask(TIME, "monthly sales", by_month)
    s.then(RANK, "which was the weakest?", bottom(by_month))
    s.ask(
        TIME,
        "How much did revenue grow or shrink in June 2026 vs May 2026, in percent?",
        growth(by_month, "2026-05", "2026-06"),
    )
    s.then(TIME, "what about May against April", growth(by_month, "2026-04", "2026-05"))
    first = d.groupby("buyer").date.min()
    s.ask(
        TIME,
        "Number of new customers each month, counting them in the month of their first order here",
        first.groupby(month(first)).size(),
    )
    s.ask(EACH, "what's our AOV", baskets.mean())
    s.then(EACH, "per payment method please", d.groupby(["pay", "order"]).total.sum().groupby("pay").mean())
    s.ask(
        EACH,
        "How many people bought a duvet cover but have never bought the pillow set?",
        len(set(d[d.item == "Duvet Cover"].buyer) - set(d[d.item == "Pillow Set"].buyer)),
    )
    s.then(
        EACH,
        "and the other way round?",
        len(set(d[d.item == "Pillow Set"].buyer) - set(d[d.item == "Duvet Cover"].buyer)),
    )
    s.ask(
        YESNO,
        "Does bedding bring in more money than lighting?",
        d[d.category == "Bedding"].total.sum() > d[d.category == "Lighting"].total.sum(),
    )
    s.ask(CANNOT, "What's the profit margin on the chef knife?")
    s.ask(CANNOT, "cart abandonment rate on mobile")
    return s


def billing():
    r = Draw(103, 1400)
    org, issued = r.ids("org_", 410, 150), r.dates("2025-01-01", "2026-06-30")
    plan, seats = r.fixed(org, "Starter|Starter|Growth|Growth|Scale"), r.ints(2, 60)
    status = r.pick("paid|overdue|void|refunded", [82, 10, 3, 5])
    s = Sheet(
        "saas_invoices",
        {
            "Inv No:id": r.serial("INV-", 30001),
            "Customer:org": org,
            "Plan:plan": plan,
            "Seats:seats": seats,
            "Issued On:issued": issued,
            "Due On:due": issued + days(30),
            "Paid On:paid": (issued + days(r.ints(0, 44))).where(status.isin(["paid", "refunded"])),
            "Status:status": status,
            "Inv Amt:amt": (seats * plan.map({"Starter": 9, "Growth": 19, "Scale": 34}) + r.money(25)).round(2),
            "Collection Method:way": r.fixed(org, "Card|Card|ACH|Wire"),
            "Autopay:auto": r.flag(0.55, "Y", "N"),
            "Promo Code:promo": r.gaps(r.pick("LAUNCH10|PARTNER15|WINBACK"), 0.8),
            "Reminders Sent:nudges": r.pick([0, 1, 2, 3, 4], [60, 20, 11, 6, 3]),
        },
    )
    d = s.table
    late, paid = d[d.status == "overdue"], d[d.status == "paid"]
    s.ask(FIG, "How much money is sitting in overdue invoices?", late.amt.sum())
    s.then(FIG, "across how many customers", late.org.nunique())
    s.then(RANK, "which 5 of them owe the most?", top(late.groupby("org").amt.sum(), 5))
    s.ask(FIG, "invoice count by status", d.groupby("status").size())
    s.ask(
        FIG,
        "Kindly provide the total billed per plan, leaving out voided invoices.",
        d[d.status != "void"].groupby("plan").amt.sum(),
    )
    s.then(FIG, "take out the refunded ones too", d[~d.status.isin(["void", "refunded"])].groupby("plan").amt.sum())
    s.ask(FIG, "how many invoices got paid after their due date", (d.paid > d.due).sum())
    s.then(FIG, "what do they add up to?", d[d.paid > d.due].amt.sum())
    s.ask(FIG, "mean number of seats on a Scale invoice", d[d.plan == "Scale"].seats.mean())
    s.then(FIG, "Starter?", d[d.plan == "Starter"].seats.mean())
    s.ask(FIG, "How many times was each promo used?", d.groupby("promo").size())
    s.ask(FIG, "What's the std dev of invoice amounts on the Growth plan", d[d.plan == "Growth"].amt.std())
    s.ask(
        FIG,
        "For invoices with status paid, average days from issue to payment for each collection method",
        (paid.paid - paid.issued).dt.days.groupby(paid.way).mean(),
    )
    s.ask(LIST, "When is INV-30977 due?", d[d.id == "INV-30977"].due)
    s.then(LIST, "and how much is it for", d[d.id == "INV-30977"].amt)
    s.ask(LIST, "list overdue invoices we've already chased 3 or more times", late[late.nudges >= 3].id)
    s.ask(
        LIST,
        "Show me invoice numbers and amounts for anything refunded over $1,000",
        d[(d.status == "refunded") & (d.amt > 1000)][["id", "amt"]],
    )
    s.ask(RANK, "Which invoice is the largest we ever issued?", top(d.set_index("id").amt))
    s.then(LIST, "who was it for", d[d.id == top(d.set_index("id").amt)[0]].org)
    s.ask(
        RANK,
        "biggest customer on each plan by total invoiced, any status",
        top_within(d.groupby(["plan", "org"]).amt.sum()),
    )
    s.ask(SHARE, "What proportion of invoices are on autopay?", (d.auto == "Y").mean())
    s.then(SHARE, "among the ones issued in 2026?", (d[d.issued.dt.year == 2026].auto == "Y").mean())
    s.ask(
        SHARE,
        "% of invoices that are overdue, for each collection method",
        (d.status == "overdue").groupby(d.way).mean(),
    )
    s.then(SHARE, "do it by plan instead", (d.status == "overdue").groupby(d.plan).mean())
    by_quarter = d.groupby(quarter(d.issued)).amt.sum()
    s.ask(TIME, "Total invoiced by quarter of issue, all statuses", by_quarter)
    s.then(TIME, "what's the quarter on quarter % change", by_quarter.pct_change())
    now = d[d.issued.dt.year == 2026]
    s.ask(
        TIME,
        "How many different customers did we issue an invoice to in each month of 2026?",
        now.groupby(month(now.issued)).org.nunique(),
    )
    s.then(TIME, "Just the Growth plan, please.", now[now.plan == "Growth"].groupby(month(now.issued)).org.nunique())
    s.ask(
        TIME,
        "how many more invoices went out in March 2026 than in February 2026",
        int((month(d.issued) == "2026-03").sum() - (month(d.issued) == "2026-02").sum()),
    )
    s.ask(EACH, "Which customers were invoiced in 2025 but not at all in 2026?", set(d.org) - set(now.org))
    s.ask(EACH, "how many customers have more than one overdue invoice", (late.groupby("org").size() > 1).sum())
    s.then(EACH, "name them", where(late.groupby("org").size() > 1))
    s.ask(YESNO, "does org_455 have anything overdue?", (late.org == "org_455").any())
    s.then(YESNO, "org_470?", (late.org == "org_470").any())
    s.ask(CANNOT, "Why are customers asking for refunds?")
    s.ask(CANNOT, "What does it cost us to acquire a Growth customer?")
    return s


def helpdesk():
    r = Draw(104, 1300)
    status, agent = r.pick("Solved|Open|Pending", [82, 10, 8]), r.ids("agent_", 21, 11)
    solved = status == "Solved"
    s = Sheet(
        "helpdesk_export",
        {
            "Ticket #:id": r.ints(0, 0) + np.arange(48001, 48001 + r.n),
            "Created At:at_": r.dates("2026-01-05", "2026-06-28", True),
            "Requester ID:user": r.ids("U", 9000, 420),
            "Assignee:agent": r.gaps(agent, 0.03).where(~solved, agent),
            "Channel:channel": r.pick("Email|Chat|Phone|Web Form", [5, 4, 2, 2]),
            "Priority:priority": r.pick("Low|Normal|High|Urgent", [3, 6, 3, 1]),
            "Topic:topic": r.pick("Billing|Login|Bug Report|Shipping|Feature Request|Cancellation", [6, 5, 4, 3, 2, 2]),
            "Status:status": status,
            "First Reply (min):reply": r.money(40, 1).round().astype(int) + 1,
            "Resolution Time (hrs):hours": r.money(14, 0.9).round(1).where(solved),
            "SLA Breached:breach": r.flag(0.16),
            "Escalated:up": r.flag(0.11),
            "CSAT:csat": r.gaps(r.pick([1, 2, 3, 4, 5], [1, 1, 2, 5, 7]), 0.4).where(solved),
        },
    )
    d = s.table
    urgent, chat, weekly = d[d.priority == "Urgent"], d[d.channel == "Chat"], d.groupby(week(d.at_)).size()
    s.ask(FIG, "how many tickets haven't been solved yet", (d.status != "Solved").sum())
    s.then(FIG, "by priority", d[d.status != "Solved"].groupby("priority").size())
    s.ask(
        FIG,
        "How long do people wait for a first response on average, in minutes, per channel?",
        d.groupby("channel").reply.mean(),
    )
    s.then(FIG, "urgent ones only", urgent.groupby("channel").reply.mean())
    s.ask(FIG, "median hours to resolve a billing issue", d[d.topic == "Billing"].hours.median())
    s.then(FIG, "can I get that for every topic", d.groupby("topic").hours.median())
    s.ask(FIG, "Tickets that nobody's assigned to - how many?", d.agent.isna().sum())
    s.ask(FIG, "avg satisfaction score, escalated vs not", d.groupby("up").csat.mean())
    s.ask(FIG, "How many tickets came in on a Saturday or Sunday?", (d.at_.dt.weekday >= 5).sum())
    s.ask(FIG, "number of chats where the first reply took over 2 hours", (chat.reply > 120).sum())
    s.then(FIG, "how many of those were about login", ((chat.reply > 120) & (chat.topic == "Login")).sum())
    s.ask(
        FIG,
        "Our director wants to know how many different users contacted us in April.",
        d[d.at_.dt.month == 4].user.nunique(),
    )
    s.ask(LIST, "give me the urgent tickets with status Open", urgent[urgent.status == "Open"].id)
    s.then(LIST, "pending ones instead", urgent[urgent.status == "Pending"].id)
    s.ask(LIST, "what was ticket 48555 about", d[d.id == 48555].topic)
    s.then(LIST, "who raised it?", d[d.id == 48555].user)
    s.ask(LIST, "Which escalated tickets ended up with a CSAT of 1?", d[(d.up == "Yes") & (d.csat == 1)].id)
    s.then(CANNOT, "what did they write in their comments?")
    s.ask(RANK, "What do people contact us about the most?", top(d.groupby("topic").size()))
    s.then(RANK, "and least?", bottom(d.groupby("topic").size()))
    s.ask(RANK, "Which agent is quickest at resolving tickets on average?", bottom(d.groupby("agent").hours.mean()))
    s.then(RANK, "and the slowest", top(d.groupby("agent").hours.mean()))
    s.ask(RANK, "5 tickets that took longest to resolve, longest first", top(d.set_index("id").hours, 5), True)
    s.ask(SHARE, "SLA breach rate by priority", (d.breach == "Yes").groupby(d.priority).mean())
    s.ask(SHARE, "Out of the tickets that got a rating, what share scored 4 or 5?", (d.csat.dropna() >= 4).mean())
    s.then(SHARE, "for phone?", (d[d.channel == "Phone"].csat.dropna() >= 4).mean())
    s.ask(TIME, "weekly ticket volume", weekly)
    s.then(RANK, "which week was the peak", top(weekly))
    s.ask(TIME, "Show how average CSAT has moved month by month", d.groupby(month(d.at_)).csat.mean())
    s.then(TIME, "same thing for first reply time", d.groupby(month(d.at_)).reply.mean())
    bugs = d[d.topic == "Bug Report"]
    s.ask(
        TIME,
        "percent change in number of bug reports from Q1 to Q2",
        growth(bugs.groupby(quarter(bugs.at_)).size(), "2026Q1", "2026Q2"),
    )
    s.ask(EACH, "How many requesters have written in 5+ times?", (d.groupby("user").size() >= 5).sum())
    s.then(EACH, "who are the ones with 10 or more", where(d.groupby("user").size() >= 10))
    s.ask(EACH, "Average number of solved tickets per agent", d[d.status == "Solved"].groupby("agent").size().mean())
    s.ask(
        EACH,
        "how many users have raised both a billing ticket and a cancellation one",
        len(set(d[d.topic == "Billing"].user) & set(d[d.topic == "Cancellation"].user)),
    )
    s.ask(YESNO, "Do we get more tickets by phone than by chat?", (d.channel == "Phone").sum() > len(chat))
    s.ask(CANNOT, "how many tickets were reopened after being solved")
    s.ask(CANNOT, "Which country do most of the complaints come from?")
    return s


def ads():
    names = {
        "Spring Launch": "Google",
        "Brand Terms": "Google",
        "Cart Retarget": "Meta",
        "Lookalike US": "Meta",
        "Creator Clips": "TikTok",
        "Student Deal": "TikTok",
        "CFO Guide": "LinkedIn",
        "Demo Push": "LinkedIn",
    }
    grid = pd.MultiIndex.from_product([pd.date_range("2026-02-02", "2026-06-28"), names]).to_frame(index=False)
    r = Draw(105, len(grid))
    seen = (r.money(9000, 0.5) * grid[1].map(dict(zip(names, r.rng.uniform(0.5, 1.8, 8), strict=True)))).astype(int)
    clicks = (seen * r.real(0.004, 0.03)).astype(int)
    conv = pd.Series(r.rng.binomial(clicks, 0.035))
    s = Sheet(
        "paid_media_daily",
        {
            "Day:date": grid[0],
            "Campaign name:name": grid[1],
            "Platform:site": grid[1].map(names),
            "Ad format:form": r.pick("Video|Image|Carousel"),
            "Impr.:seen": seen,
            "Clicks:clicks": clicks,
            "Cost:cost": (clicks * r.real(0.6, 2.2)).round(2),
            "Conv.:conv": conv,
            "Conv. value:value": (conv * r.money(70, 0.3)).round(2),
            "Budget capped:capped": r.flag(0.14, "yes", "no"),
            "Frequency:freq": r.gaps(r.real(1, 4).round(2), 0.1),
        },
    )
    d = s.table
    may, meta, spend = d[d.date.dt.month == 5], d[d.site == "Meta"], d.groupby(month(d.date)).cost.sum()
    s.ask(FIG, "total spend per platform", d.groupby("site").cost.sum())
    s.then(FIG, "for May", may.groupby("site").cost.sum())
    s.then(FIG, "ok and conversions?", may.groupby("site").conv.sum())
    s.ask(
        FIG,
        "How many impressions did our TikTok videos rack up?",
        d[(d.site == "TikTok") & (d.form == "Video")].seen.sum(),
    )
    s.then(FIG, "what did they cost us", d[(d.site == "TikTok") & (d.form == "Video")].cost.sum())
    s.ask(
        FIG,
        "On how many days did Brand Terms hit its budget cap?",
        ((d.name == "Brand Terms") & (d.capped == "yes")).sum(),
    )
    s.ask(FIG, "conversion value minus cost, totalled for each campaign", (d.value - d.cost).groupby(d.name).sum())
    s.ask(FIG, "how much did we burn on rows with zero conversions", d[d.conv == 0].cost.sum())
    s.ask(
        FIG,
        "Total clicks from everywhere except Google, from 15 April onward",
        d[(d.site != "Google") & (d.date >= "2026-04-15")].clicks.sum(),
    )
    s.ask(FIG, "What is the most that Demo Push has cost in a single day?", d[d.name == "Demo Push"].cost.max())
    s.then(LIST, "when was that", top(d[d.name == "Demo Push"].set_index("date").cost))
    s.ask(LIST, "what campaigns are we running on linkedin", set(d[d.site == "LinkedIn"].name))
    s.then(FIG, "total clicks for each of them", d[d.site == "LinkedIn"].groupby("name").clicks.sum())
    s.ask(
        LIST,
        "Clicks and cost for CFO Guide on March 10th",
        d[(d.name == "CFO Guide") & (d.date == "2026-03-10")][["clicks", "cost"]],
    )
    s.then(LIST, "and the day after", d[(d.name == "CFO Guide") & (d.date == "2026-03-11")][["clicks", "cost"]])
    s.ask(
        LIST,
        "Which dates did Student Deal get no conversions at all?",
        d[(d.name == "Student Deal") & (d.conv == 0)].date,
    )
    s.ask(RANK, "Which campaign has the best ROAS overall?", top(ratio(d, "value", "cost", "name")))
    s.then(RANK, "worst two?", bottom(ratio(d, "value", "cost", "name"), 2))
    s.ask(RANK, "Order the ad formats from most to fewest total clicks", top(d.groupby("form").clicks.sum(), 3), True)
    s.ask(RANK, "top campaign by conversions in each month", top_within(d.groupby([month(d.date), "name"]).conv.sum()))
    s.ask(SHARE, "overall CTR?", ratio(d, "clicks", "seen"))
    s.then(SHARE, "per platform", ratio(d, "clicks", "seen", "site"))
    s.ask(SHARE, "What slice of total ad spend went to Meta?", meta.cost.sum() / d.cost.sum())
    s.then(SHARE, "And its slice of the conversions?", meta.conv.sum() / d.conv.sum())
    s.ask(
        SHARE,
        "Cost per acquisition for each campaign, total cost over total conversions",
        ratio(d, "cost", "conv", "name"),
    )
    s.ask(TIME, "running total of spend by month", spend.cumsum())
    s.then(TIME, "without LinkedIn", d[d.site != "LinkedIn"].groupby(month(d.date)).cost.sum().cumsum())
    s.ask(TIME, "I'd like to see conversions week by week for Meta", meta.groupby(week(meta.date)).conv.sum())
    s.then(TIME, "monthly is fine actually", meta.groupby(month(meta.date)).conv.sum())
    change = d.groupby([d.date.dt.month, "name"]).cost.sum()
    s.ask(TIME, "Which campaigns spent more in April than they did in March?", where(change[4] > change[3]))
    s.ask(
        EACH, "Adding all campaigns together, what do we spend on an average day?", d.groupby("date").cost.sum().mean()
    )
    s.then(EACH, "how many days did that total go over 2,000", (d.groupby("date").cost.sum() > 2000).sum())
    s.ask(
        EACH,
        "campaigns that have brought in more than 700 conversions in all",
        where(d.groupby("name").conv.sum() > 700),
    )
    s.ask(
        YESNO,
        "Has Creator Clips paid for itself, meaning its conversion value exceeds its cost?",
        ratio(d, "value", "cost", "name")["Creator Clips"] > 1,
    )
    s.ask(CANNOT, "Which age group clicks the most?")
    return s


def events():
    r = Draw(106, 2400)
    user = r.ids("u", 1000, 260)
    event = r.pick(
        "login|view_dashboard|create_report|export_csv|invite_teammate|upgrade_click|error", [30, 26, 15, 10, 6, 4, 7]
    )
    s = Sheet(
        "app_events",
        {
            "ts": r.dates("2026-03-02", "2026-05-31", True),
            "uid": user,
            "event_name:event": event,
            "platform": r.pick("web|ios|android", [6, 3, 2]),
            "app_ver:ver": r.pick("v4.1.0|v4.2.0|v4.2.1|v5.0.0", [2, 3, 4, 2]),
            "acct_tier:tier": r.fixed(user, "free|free|pro|team"),
            "geo": r.fixed(user, "US|US|GB|IN|BR|CA"),
            "latency_ms:ms": r.gaps(r.money(320, 0.7).astype(int), 0.04),
            "is_beta_user:beta": r.fixed(user, [0, 0, 0, 1]),
            "err_code:code": r.pick("E_TIMEOUT|E_AUTH|E_QUOTA|E_PARSE", [5, 3, 2, 1]).where(event == "error"),
        },
    )
    d = s.table
    errors, exports = d[d.event == "error"], d[d.event == "export_csv"]
    did = d.groupby("event").uid.agg(set)
    s.ask(FIG, "How many people used the CSV export?", exports.uid.nunique())
    s.then(FIG, "how many times in total", len(exports))
    s.ask(FIG, "events by platform", d.groupby("platform").size())
    s.ask(FIG, "Unique users in each tier, please", d.groupby("tier").uid.nunique())
    s.then(FIG, "only beta testers", d[d.beta == 1].groupby("tier").uid.nunique())
    s.ask(FIG, "median latency per app version", d.groupby("ver").ms.median())
    s.then(FIG, "on android", d[d.platform == "android"].groupby("ver").ms.median())
    s.ask(FIG, "how many timeouts did we log in May", ((d.code == "E_TIMEOUT") & (d.ts.dt.month == 5)).sum())
    s.ask(
        FIG,
        "How many dashboard views took longer than one second?",
        ((d.event == "view_dashboard") & (d.ms > 1000)).sum(),
    )
    s.then(FIG, "make it half a second", ((d.event == "view_dashboard") & (d.ms > 500)).sum())
    s.ask(FIG, "logins from Brazil or India, one total", ((d.event == "login") & d.geo.isin(["BR", "IN"])).sum())
    s.ask(FIG, "How many events happened before 9am?", (d.ts.dt.hour < 9).sum())
    s.ask(LIST, "What kinds of events are tracked here?", set(d.event))
    s.ask(LIST, "which users hit a quota error on ios", set(d[(d.code == "E_QUOTA") & (d.platform == "ios")].uid))
    s.ask(LIST, "What was the last thing u1042 did?", d[d.uid == "u1042"].sort_values("ts").event.iloc[-1])
    s.then(LIST, "what tier are they on", set(d[d.uid == "u1042"].tier))
    s.ask(RANK, "who's our most active user", top(d.groupby("uid").size()))
    s.then(LIST, "what country are they in?", set(d[d.uid == top(d.groupby("uid").size())[0]].geo))
    s.ask(
        RANK,
        "Rank the error codes by how often they occur, most frequent first, with counts",
        ranked(d.groupby("code").size()),
        True,
    )
    s.ask(RANK, "Which day of the week is busiest?", top(d.groupby(d.ts.dt.day_name()).size()))
    s.ask(SHARE, "what share of all events are errors", len(errors) / len(d))
    s.then(SHARE, "break it out by version", (d.event == "error").groupby(d.ver).mean())
    s.then(RANK, "so which version is worst", top((d.event == "error").groupby(d.ver).mean()))
    s.ask(SHARE, "What percentage of users have invited a teammate?", len(did["invite_teammate"]) / d.uid.nunique())
    s.ask(TIME, "MAU for each month", d.groupby(month(d.ts)).uid.nunique())
    s.then(TIME, "and weekly?", d.groupby(week(d.ts)).uid.nunique())
    part = d[(d.event == "login") & day(d.ts).between("2026-04-01", "2026-04-10")]
    s.ask(TIME, "daily login count, April 1 through April 10", part.groupby(day(part.ts)).size())
    s.then(
        TIME,
        "same dates but for all events",
        d[day(d.ts).between("2026-04-01", "2026-04-10")].groupby(day(d.ts)).size(),
    )
    made = d[d.event == "create_report"]
    s.ask(TIME, "Reports created: month-over-month growth rate", made.groupby(month(made.ts)).size().pct_change())
    s.ask(EACH, "How many users created a report but never exported?", len(did["create_report"] - did["export_csv"]))
    s.then(EACH, "how many did both", len(did["create_report"] & did["export_csv"]))
    s.ask(EACH, "average events per user for each tier", d.groupby(["tier", "uid"]).size().groupby("tier").mean())
    s.ask(
        EACH, "How many users have shown up on all three platforms?", (d.groupby("uid").platform.nunique() == 3).sum()
    )
    s.ask(YESNO, "has any free user clicked upgrade", ((d.tier == "free") & (d.event == "upgrade_click")).any())
    s.ask(CANNOT, "chrome vs safari, how many users on each")
    s.ask(CANNOT, "How much revenue did the upgrades bring in?")
    return s


TABLES = [pipeline, shop, billing, helpdesk, ads, events]
