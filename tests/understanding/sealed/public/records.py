"""Tables of 200 to 3,000 rows and their questions."""

import pandas as pd
from kit import Dice, cant, fig, look, per, rank, save, share, then, top, top_within, trend, yes


def trial():
    r = Dice(11, 640)
    who = pd.Series(range(640)) // 4
    visit = pd.Series(range(640)) % 4

    def fixed(values):
        return who.map(values)

    d = save(
        "bp_trial_visits",
        who=("SUBJID", "S-" + (who + 101).astype(str)),
        site=("Site", fixed(r.pick("Ashgrove|Brindle Cross|Carnmoor|Dunwell"))),
        arm=("Treatment Arm", fixed(r.pick("Placebo|Low dose|High dose"))),
        sex=("Sex", fixed(r.pick("F|M"))),
        age=("Age at Enrolment", fixed(r.whole(34, 81))),
        visit=("Visit", visit.map(dict(enumerate(["Baseline", "Week 4", "Week 8", "Week 12"])))),
        day=("Visit Date", who.map(r.days("2025-01-06", "2027-01-06")) + pd.to_timedelta(visit * 28, "D")),
        sbp=("SBP (mmHg)", r.gaps((r.normal(148, 13, 0) - visit * 3).astype(int), 0.03)),
        kg=("Weight kg", r.gaps((fixed(r.normal(82, 12)) + r.normal(0, 1)).round(1), 0.05)),
        ae=("AE Reported", r.flag(0.13, "Y|N")),
    )
    fig("How many participants do we have in the study?", d.who.nunique())
    then("split by arm pls", d.groupby("arm").who.nunique())
    then("and women only", d[d.sex == "F"].groupby("arm").who.nunique())
    w = d[d.visit == "Week 12"]
    fig("mean systolic at week 12 for each treatment group", w.groupby("arm").sbp.mean())
    then("What was it at baseline?", d[d.visit == "Baseline"].groupby("arm").sbp.mean())
    fig("Please report the standard deviation of baseline weight.", d[d.visit == "Baseline"].kg.std())
    fig("how many visits have no blood pressure recorded", d.sbp.isna().sum())
    then("and no weight?", d.kg.isna().sum())
    fig("Number of subjects over 70 at Carnmoor", d.query("age > 70 and site == 'Carnmoor'").who.nunique())
    then("list them", d.query("age > 70 and site == 'Carnmoor'").who.unique())
    share("At what proportion of visits was an adverse event reported?", (d.ae == "Y").mean())
    then("by site?", (d.ae == "Y").groupby(d.site).mean())
    then("which is worst", top((d.ae == "Y").groupby(d.site).mean()))
    look("which arm is S-117 in", d[d.who == "S-117"].arm.unique())
    then("when was their week 8 visit?", d.query("who == 'S-117' and visit == 'Week 8'").day)
    look("I need the IDs of anyone whose systolic ever went above 172", d[d.sbp > 172].who.unique())
    per("How many patients had an AE at more than one visit?", ((d.ae == "Y").groupby(d.who).sum() > 1).sum())
    then("who are they", (d.ae == "Y").groupby(d.who).sum().loc[lambda s: s > 1].index)
    per("Take each subject's highest SBP. What's the average of those?", d.groupby("who").sbp.max().mean())
    trend("visits per month", d.groupby(d.day.dt.to_period("M")).size())
    then("Only the ones where an AE was reported", d[d.ae == "Y"].groupby(d.day.dt.to_period("M")).size())
    rank("Which centre recruited the most people?", top(d.groupby("site").who.nunique()))
    then("how many?", d.groupby("site").who.nunique().max())
    yes("Did anybody under 30 get enrolled?", (d.age < 30).any())
    cant("what's the mean diastolic in the placebo group")
    cant("How many of the subjects smoke?")
    fig("lowest systolic reading on high dose", d[d.arm == "High dose"].sbp.min())
    then("and the highest", d[d.arm == "High dose"].sbp.max())
    fig("median age of the men", d[d.sex == "M"].age.median())


def repairs():
    r = Dice(12, 1500)
    home = r.whole(0, 379)
    status = r.pick("Completed|Open|Cancelled", [85, 10, 5])
    d = save(
        "housing_repairs",
        job=("job_ref", r.ids("J", 50001)),
        home=("property_id", "P" + (home + 2000).astype(str)),
        estate=("estate", home.map(r.pick("Larch Court|Millbank|Orchard Rise|Tanners Yard|Quarry Fields"))),
        day=("date_raised", r.days("2025-01-01", "2026-06-30")),
        trade=("trade", r.pick("Plumbing|Electrical|Roofing|Joinery|Heating|Damp and mould", [6, 4, 2, 3, 5, 2])),
        pri=("priority", r.pick("Emergency|Urgent|Routine", [1, 3, 6])),
        firm=("contractor", r.gaps(r.pick("Fixwell|Keystone|Northgate Works|Brightline"), 0.03)),
        status=("status", status),
        took=("days_to_complete", r.skewed(11, 0).astype("Int64").where(status == "Completed")),
        cost=("cost_gbp", r.skewed(260, 2).where(status == "Completed")),
        first=("first_time_fix", r.flag(0.76).where(status == "Completed")),
    )
    o = d[d.status == "Open"]
    fig("how many jobs are still open", len(o))
    then("How many of those are emergencies?", (o.pri == "Emergency").sum())
    then("give me the refs", o[o.pri == "Emergency"].job)
    fig("What did we spend on damp and mould?", d[d.trade == "Damp and mould"].cost.sum())
    then("estate by estate", d[d.trade == "Damp and mould"].groupby("estate").cost.sum())
    fig("avg turnaround in days by priority", d.groupby("pri").took.mean())
    then("What about for Fixwell's jobs alone?", d[d.firm == "Fixwell"].groupby("pri").took.mean())
    fig(
        "Heating jobs raised at Millbank in 2026, how many?",
        len(d.query("trade == 'Heating' and estate == 'Millbank' and day >= '2026-01-01'")),
    )
    fig("count the repairs that took longer than 28 days", (d.took > 28).sum())
    then("break it down by trade", d[d.took > 28].groupby("trade").size())
    fig("How many different homes have had a roofing job raised?", d[d.trade == "Roofing"].home.nunique())
    c = d[d.status == "Completed"]
    share(
        "Of completed jobs, what's each contractor's first time fix rate?", (c["first"] == "Yes").groupby(c.firm).mean()
    )
    share("what % of total spend went to Keystone", d[d.firm == "Keystone"].cost.sum() / d.cost.sum())
    then("Brightline?", d[d.firm == "Brightline"].cost.sum() / d.cost.sum())
    rank("five dearest jobs, most expensive first", top(d.set_index("job").cost, 5), True)
    then("what did those five cost altogether", d.cost.nlargest(5).sum())
    rank(
        "For each estate, which trade has cost us the most in total?",
        top_within(d.groupby(["estate", "trade"]).cost.sum()),
    )
    rank("Which contractor is slowest on average?", top(d.groupby("firm").took.mean()))
    then("and the quickest?", top(d.groupby("firm").took.mean(), low=True))
    trend("repair spend by quarter", d.groupby(d.day.dt.to_period("Q")).cost.sum())
    p = d[d.trade == "Plumbing"]
    then("just plumbing", p.groupby(p.day.dt.to_period("Q")).cost.sum())
    per("Which properties have had 9 or more repairs raised?", d.groupby("home").size().loc[lambda s: s >= 9].index)
    per("average number of jobs per property", d.groupby("home").size().mean())
    look("what's the status of J50877", d[d.job == "J50877"].status)
    then("which estate is that on", d[d.job == "J50877"].estate)
    look("List the contractors we use.", d.firm.dropna().unique())
    cant("Which estate has the highest rent arrears?")
    fig("jobs with no contractor assigned - count", d.firm.isna().sum())
    yes("has any single job cost over £2,000?", (d.cost > 2000).any())


def survey():
    r = Dice(13, 820)
    d = save(
        "residents_survey",
        who=("Response ID", r.ids("R")),
        day=("Submitted", r.days("2026-03-02", "2026-04-26")),
        ward=("Which ward do you live in?", r.pick("Abbey|Castle|Fenside|Riverside|St Olave|Westfield")),
        age=("What is your age group?", r.gaps(r.pick("18-29|30-44|45-64|65+"), 0.04)),
        ten=("Do you own or rent your home?", r.pick("Own|Rent privately|Rent from council", [5, 3, 2])),
        sat=("Overall, how satisfied are you with your local area? (1-10)", r.gaps(r.whole(2, 10), 0.05)),
        safe=("Do you feel safe walking alone after dark?", r.flag(0.62)),
        fix=("What one thing most needs improving?", r.pick("Potholes|Litter|Buses|Parks|Parking", [7, 5, 4, 2, 3])),
        bins=("The bin collection is reliable", r.pick("Strongly agree|Agree|Neutral|Disagree|Strongly disagree")),
        years=("How many years have you lived here?", r.skewed(14, 0).astype(int)),
    )
    fig("how many responses did we get from each ward", d.groupby("ward").size())
    then("as percentages", d.groupby("ward").size() / len(d))
    fig("What's the average satisfaction score?", d.sat.mean())
    then("Does it differ by age? show me each group", d.groupby("age").sat.mean())
    then("same but Fenside only", d[d.ward == "Fenside"].groupby("age").sat.mean())
    share("What percentage feel safe at night?", (d.safe == "Yes").mean())
    then("among the 65+?", (d[d.age == "65+"].safe == "Yes").mean())
    share(
        "share who agree or strongly agree that the bins are reliable", d.bins.isin(["Agree", "Strongly agree"]).mean()
    )
    then("ward by ward", d.bins.isin(["Agree", "Strongly agree"]).groupby(d.ward).mean())
    rank("What do people most want improved?", top(d.fix.value_counts()))
    then("top three, in order", top(d.fix.value_counts(), 3), True)
    rank("Rank the wards from most to least satisfied on average.", top(d.groupby("ward").sat.mean(), 6), True)
    fig("How many renters answered, private and council together?", (d.ten != "Own").sum())
    then("how many of them don't feel safe after dark", ((d.ten != "Own") & (d.safe == "No")).sum())
    fig("how many skipped the age question", d.age.isna().sum())
    fig("Median length of residence for homeowners, please", d[d.ten == "Own"].years.median())
    fig("people in Castle who gave the area 4 or less - how many", len(d.query("ward == 'Castle' and sat <= 4")))
    trend("Responses per week (weeks starting Monday)", d.groupby(d.day.dt.to_period("W").dt.start_time).size())
    then("just Abbey ward", d[d.ward == "Abbey"].groupby(d.day.dt.to_period("W").dt.start_time).size())
    look("What did R1044 say needs improving?", d[d.who == "R1044"].fix)
    then("and where do they live", d[d.who == "R1044"].ward)
    look("response ids for those who've lived here more than 45 years", d[d.years > 45].who)
    then("only the owners", d[(d.years > 45) & (d.ten == "Own")].who)
    per("In how many wards is average satisfaction above 6?", (d.groupby("ward").sat.mean() > 6).sum())
    cant("are women less satisfied than men?")
    cant("What was the response rate out of all households we mailed?")
    fig("Count respondents by tenure and whether they feel safe", d.groupby(["ten", "safe"]).size())
    yes("Did more people pick litter than buses?", (d.fix == "Litter").sum() > (d.fix == "Buses").sum())


def gifts():
    r = Dice(14, 1900)
    who = r.whole(0, 519)
    d = save(
        "hospice_gifts",
        gift=("Gift No", r.ids("G", 70001)),
        who=("Supporter Ref", "SUP" + (who + 100).astype(str)),
        day=("Date Received", r.days("2024-01-01", "2026-11-30")),
        amt=("Amount", (r.skewed(7, 2) ** 2 + 3).round(2)),
        app=("Appeal", r.gaps(r.pick("Winter Lights|Moonlight Walk|Garden Fund|In Memory|Nurses Appeal"), 0.06)),
        pay=("Payment Method", r.pick("Direct Debit|Card|Cheque|Cash", [4, 5, 1, 1])),
        aid=("Gift Aid?", r.flag(0.58)),
        town=("Town", who.map(r.pick("Elmstow|Harbury|Kelmouth|Wexcombe|Oakhithe"))),
    )
    y = d.day.dt.year
    fig("How much did we raise in 2025?", d[y == 2025].amt.sum())
    then("vs the year before - what was that total?", d[y == 2024].amt.sum())
    fig("total brought in by each appeal", d.groupby("app").amt.sum())
    then("leave out cash", d[d.pay != "Cash"].groupby("app").amt.sum())
    fig("How many donors gave to Moonlight Walk?", d[d.app == "Moonlight Walk"].who.nunique())
    then("And how much did it bring in each year?", d[d.app == "Moonlight Walk"].groupby(y).amt.sum())
    fig("whats the median donation", d.amt.median())
    then("for cheques?", d[d.pay == "Cheque"].amt.median())
    fig("number of gifts between £50 and £100", d.amt.between(50, 100).sum())
    fig(
        "Could you total the donations from Harbury that weren't gift aided?",
        d.query("town == 'Harbury' and aid == 'No'").amt.sum(),
    )
    t = d.groupby("who").amt.sum()
    rank("Who are our ten biggest supporters by total given?", top(t, 10))
    then("and if you only look at 2026", top(d[y == 2026].groupby("who").amt.sum(), 10))
    per("how many supporters have only ever given once", (d.groupby("who").size() == 1).sum())
    per("How many donors gave in 2024 but not in 2025?", len(set(d[y == 2024].who) - set(d[y == 2025].who)))
    per("average lifetime giving per supporter", t.mean())
    then("how many are over 1000 in total", (t > 1000).sum())
    share("What fraction of the money comes by direct debit?", d[d.pay == "Direct Debit"].amt.sum() / d.amt.sum())
    then("how has that moved year by year", d[d.pay == "Direct Debit"].groupby(y).amt.sum() / d.groupby(y).amt.sum())
    a = d[y == 2025]
    trend("monthly income for 2025", a.groupby(a.day.dt.to_period("M")).amt.sum())
    then("Which month was best?", top(a.groupby(a.day.dt.to_period("M")).amt.sum()))
    trend("By what percent did income change from 2024 to 2025?", a.amt.sum() / d[y == 2024].amt.sum() - 1)
    look("When did SUP212 last give?", d[d.who == "SUP212"].day.max())
    then("how much have they given altogether", t["SUP212"])
    look("show gift numbers and amounts for anything over 700", d[d.amt > 700][["gift", "amt"]])
    cant("What did the Winter Lights appeal cost us to run?")
    rank("town with the highest average gift", top(d.groupby("town").amt.mean()))
    then("lowest?", top(d.groupby("town").amt.mean(), low=True))
    look("who made gift G70500", d[d.gift == "G70500"].who)
    then("how old are they?")


def buses():
    r = Dice(15, 2400)
    off = r.flag(0.04, "TRUE|FALSE")
    ran = off == "FALSE"
    d = save(
        "bus_trips",
        trip=("TripID", r.ids("T", 10001)),
        day=("SvcDate", r.days("2026-01-01", "2026-06-30")),
        route=("Route", r.pick("X1|X4|C2|C7|N9|R12|R15")),
        way=("Direction", r.pick("Inbound|Outbound")),
        bus=("VehicleNo", "BV" + r.whole(301, 324).astype(str)),
        band=("TimeBand", r.pick("AM peak|Midday|PM peak|Evening")),
        pax=("Pax", r.skewed(27, 0).astype("Int64").where(ran)),
        late=("MinsLate", r.skewed(4.5).where(ran)),
        km=("DistKm", r.real(6, 29).where(ran)),
        off=("Cancelled", off),
    )
    fig("total passengers carried on the X4", d[d.route == "X4"].pax.sum())
    then("in March", d[(d.route == "X4") & (d.day.dt.month == 3)].pax.sum())
    then("and the C2?", d[(d.route == "C2") & (d.day.dt.month == 3)].pax.sum())
    fig("How late do buses run on average, by time of day?", d.groupby("band").late.mean())
    fig("how many trips got canceled", d.off.sum())
    then("per route", d.groupby("route").off.sum())
    fig("Average ridership per trip at weekends", d[d.day.dt.dayofweek >= 5].pax.mean())
    fig("kms driven by BV310", d[d.bus == "BV310"].km.sum())
    then("monthly", d[d.bus == "BV310"].groupby(d.day.dt.to_period("M")).km.sum())
    fig(
        "How many inbound AM peak journeys were more than 10 minutes late?",
        len(d.query("way == 'Inbound' and band == 'AM peak' and late > 10")),
    )
    share("cancellation rate by route", d.groupby("route").off.mean())
    share("Of the trips that ran, what share were no more than 5 mins late?", (d.late.dropna() <= 5).mean())
    then("make it 10 mins", (d.late.dropna() <= 10).mean())
    rank("busiest route by total passengers?", top(d.groupby("route").pax.sum()))
    then("what about in the evening", top(d[d.band == "Evening"].groupby("route").pax.sum()))
    rank("Which 3 vehicles have covered the least distance?", top(d.groupby("bus").km.sum(), 3, True))
    rank("which day of the week carries the most passengers in total", top(d.groupby(d.day.dt.day_name()).pax.sum()))
    trend("Show patronage month by month.", d.groupby(d.day.dt.to_period("M")).pax.sum())
    then("now average delay instead", d.groupby(d.day.dt.to_period("M")).late.mean())
    per("On an average day, how many passengers do we carry across the network?", d.groupby("day").pax.sum().mean())
    then("what date was the highest?", top(d.groupby("day").pax.sum()))
    look("Which trips were over 20 minutes late?", d[d.late > 20].trip)
    then("which different routes does that cover", d[d.late > 20].route.unique())
    look("which bus operated T11203", d[d.trip == "T11203"].bus)
    then("what date was that", d[d.trip == "T11203"].day)
    cant("Which driver is late most often?")
    yes("Was the N9 ever cancelled in February?", d[(d.route == "N9") & (d.day.dt.month == 2)].off.any())
    fig("how many buses are in the fleet going by this data", d.bus.nunique())
    then("how much fuel did they use?")


def pupils():
    r = Dice(16, 560)
    base = r.normal(60, 11, 0)
    d = save(
        "pupil_results",
        who=("Pupil No.", r.ids("PN", 4001)),
        yr=("Year Group", r.whole(7, 11)),
        house=("House", r.pick("Falcon|Heron|Kestrel|Osprey")),
        sex=("Gender", r.pick("Female|Male")),
        fsm=("Free School Meals", r.flag(0.24, "Y|N")),
        sen=("SEN", r.flag(0.14, "Y|N")),
        att=("Attendance %", (100 - r.skewed(6)).round(1)),
        maths=("Maths", r.gaps((base + r.normal(0, 8, 0)).clip(0, 100).astype(int), 0.03)),
        eng=("English", r.gaps((base + r.normal(3, 8, 0)).clip(0, 100).astype(int), 0.03)),
        sci=("Science", (base + r.normal(-2, 9, 0)).clip(0, 100).astype(int)),
        det=("Detentions", r.skewed(1.6, 0).astype(int)),
    )
    fig("How many kids in each year?", d.groupby("yr").size())
    fig("average maths mark, FSM vs non-FSM", d.groupby("fsm").maths.mean())
    then("and english", d.groupby("fsm").eng.mean())
    then("Year 11 only please", d[d.yr == 11].groupby("fsm").eng.mean())
    fig("how many students have attendence below 90%", (d.att < 90).sum())
    then("what's that as a share of the school", (d.att < 90).mean())
    fig("Total detentions for Year 9 boys", d.query("yr == 9 and sex == 'Male'").det.sum())
    then("girls?", d.query("yr == 9 and sex == 'Female'").det.sum())
    fig("How many pupils did better in science than in maths?", (d.sci > d.maths).sum())
    fig("What is the correlation between maths and science marks?", d.maths.corr(d.sci))
    fig("how many scored at least 70 in all three subjects", (d[["maths", "eng", "sci"]] >= 70).all(axis=1).sum())
    look("Which pupils are missing an English mark?", d[d.eng.isna()].who)
    then("same for maths", d[d.maths.isna()].who)
    look("List Year 8 girls with special educational needs", d.query("yr == 8 and sex == 'Female' and sen == 'Y'").who)
    then("with their attendance", d.query("yr == 8 and sex == 'Female' and sen == 'Y'")[["who", "att"]])
    look("PN4321 science mark", d[d.who == "PN4321"].sci)
    then("what house are they in?", d[d.who == "PN4321"].house)
    rank("Which house has the best average attendance?", top(d.groupby("house").att.mean()))
    rank("the 3 pupils with the poorest attendance, lowest first", top(d.set_index("who").att, 3, True), True)
    then("sorry, I meant within year 11", top(d[d.yr == 11].set_index("who").att, 3, True), True)
    share("What proportion of each year group gets free meals?", (d.fsm == "Y").groupby(d.yr).mean())
    share("percent of Heron pupils with no detentions at all", (d[d.house == "Heron"].det == 0).mean())
    per(
        "For each year group, which house has the highest average science mark?",
        top_within(d.groupby(["yr", "house"]).sci.mean()),
    )
    yes(
        "Do girls outscore boys in English on average?", d[d.sex == "Female"].eng.mean() > d[d.sex == "Male"].eng.mean()
    )
    cant("how much have maths results improved since last year")
    cant("Average history mark for Year 10?")
    fig("top mark in maths in Osprey", d[d.house == "Osprey"].maths.max())
    then("and what about the other houses, leaving Osprey out", d[d.house != "Osprey"].groupby("house").maths.max())


def harvest():
    r = Dice(17, 360)
    field = pd.Series(range(360)) % 60
    crop = r.pick("Winter wheat|Spring barley|Oats|Oilseed rape|Field beans", [5, 4, 2, 2, 2])
    ha = field.map(r.real(3, 28))
    usual = {"Winter wheat": 8.6, "Spring barley": 6, "Oats": 5.6, "Oilseed rape": 3.4, "Field beans": 4}
    rate = (crop.map(usual) * r.normal(1, 0.13, 3)).round(2)
    d = save(
        "harvest_records",
        yr=("harvest_year", pd.Series(range(360)) // 60 + 2021),
        field=("field_code", "FD" + (field + 10).astype(str)),
        farm=("farm", field.map(r.pick("Coldharbour|High Barn|Mere End|Rushy Lea"))),
        soil=("soil_type", field.map(r.pick("Clay|Loam|Chalk|Sand"))),
        crop=("crop", crop),
        ha=("area_ha", ha),
        rate=("yield_t_ha", rate),
        t=("tonnes_harvested", (ha * rate).round(1)),
        n=("n_applied_kg_ha", r.gaps(r.whole(0, 220), 0.05)),
        wet=("moisture_pct", r.normal(15, 1.8)),
        irr=("irrigated", r.flag(0.2, "yes|no")),
    )
    w = d[d.crop == "Winter wheat"]
    fig("How many tonnes of wheat came off in 2025?", w[w.yr == 2025].t.sum())
    then("barley?", d.query("crop == 'Spring barley' and yr == 2025").t.sum())
    fig("hectares under each crop in 2026", d[d.yr == 2026].groupby("crop").ha.sum())
    then("only at High Barn", d.query("yr == 2026 and farm == 'High Barn'").groupby("crop").ha.sum())
    fig("Simple average of wheat yield per hectare on each soil", w.groupby("soil").rate.mean())
    fig("average nitrogen rate on the oilseed rape", d[d.crop == "Oilseed rape"].n.mean())
    fig("how many fields does Mere End have", d[d.farm == "Mere End"].field.nunique())
    then("what are their codes", d[d.farm == "Mere End"].field.unique())
    trend("total tonnage year on year, all crops", d.groupby("yr").t.sum())
    then("which year was the poorest?", top(d.groupby("yr").t.sum(), low=True))
    trend("How has average grain moisture for oats gone over the years?", d[d.crop == "Oats"].groupby("yr").wet.mean())
    then("do the same for wheat", w.groupby("yr").wet.mean())
    look("What was in FD23 in 2024?", d.query("field == 'FD23' and yr == 2024").crop)
    then("and the year after", d.query("field == 'FD23' and yr == 2025").crop)
    look("Which fields grew beans in 2026?", d.query("crop == 'Field beans' and yr == 2026").field)
    then("how many hectares is that in all", d.query("crop == 'Field beans' and yr == 2026").ha.sum())
    look("list the clay fields at Coldharbour", d.query("soil == 'Clay' and farm == 'Coldharbour'").field.unique())
    rank("Which field had the best wheat yield per hectare in 2023?", top(w[w.yr == 2023].set_index("field").rate))
    rank("order the farms by total tonnes, biggest first", top(d.groupby("farm").t.sum(), 4), True)
    a = d[d.yr == 2026]
    share("What share of our 2026 area was irrigated?", a[a.irr == "yes"].ha.sum() / a.ha.sum())
    then("and in 2021", d.query("yr == 2021 and irr == 'yes'").ha.sum() / d[d.yr == 2021].ha.sum())
    per("Which fields have never had wheat?", sorted(set(d.field) - set(w.field)))
    per("how many fields have grown at least 4 different crops", (d.groupby("field").crop.nunique() >= 4).sum())
    cant("what price did we get per tonne for the oats")
    yes("Has wheat ever topped 11 t/ha?", (w.rate > 11).any())
    fig("How many of the 2022 harvests came in wetter than 16%?", len(d.query("yr == 2022 and wet > 16")))
    then("how much rain did we have that year")


def solar():
    r = Dice(18, 2190)
    day = pd.Series(pd.date_range("2025-01-01", "2025-12-31").repeat(6))
    site = pd.Series(["Town Hall", "Leisure Centre", "Depot", "Central Library", "Crematorium", "Market Hall"] * 365)
    size = pd.Series([1.2, 3.1, 1.9, 0.8, 0.6, 1.0] * 365)
    made = (size * (95 - (day.dt.dayofyear - 172).abs() * 0.42) * r.real(0.3, 1.2, 3)).round(1)
    d = save(
        "council_buildings_energy",
        day=("Reading Date", day),
        site=("Building", site),
        use=("Electricity Used (kWh)", (size * r.normal(210, 35)).round(1)),
        pv=("Solar Generated (kWh)", r.gaps(made, 0.008)),
        gas=("Gas Used (kWh)", (size * ((day.dt.dayofyear - 195).abs() * 2 + r.real(20, 120))).round(1)),
        kind=("Read Type", r.pick("Actual|Estimated", [9, 1])),
    )
    m = d.day.dt.to_period("M")
    fig("electricity consumption per building for the year", d.groupby("site").use.sum())
    then("and for gas?", d.groupby("site").gas.sum())
    fig("How much did the depot's panels produce in June?", d[(d.site == "Depot") & (m == "2025-06")].pv.sum())
    then("And December?", d[(d.site == "Depot") & (m == "2025-12")].pv.sum())
    h = d[d.site == "Town Hall"]
    fig("average daily gas use at the town hall", h.gas.mean())
    then("weekdays only", h[h.day.dt.dayofweek < 5].gas.mean())
    fig(
        "Total electricity used from 10 March to 20 March 2025 inclusive",
        d[d.day.between("2025-03-10", "2025-03-20")].use.sum(),
    )
    fig(
        "On how many days did the Leisure Centre use over 750 kWh of electricity?",
        len(d.query("site == 'Leisure Centre' and use > 750")),
    )
    trend("solar output by month", d.groupby(m).pv.sum())
    then("quarterly would be easier", d.groupby(d.day.dt.to_period("Q")).pv.sum())
    trend("In which month did we burn the most gas?", top(d.groupby(m).gas.sum()))
    then("and the least", top(d.groupby(m).gas.sum(), low=True))
    trend(
        "daily electricity at the Town Hall for 1-7 September",
        h[h.day.between("2025-09-01", "2025-09-07")].set_index("day").use,
    )
    share("how many of the reads are estimates, in percent", (d.kind == "Estimated").mean())
    then("for each building", (d.kind == "Estimated").groupby(d.site).mean())
    share("Each building's share of total solar generation", d.groupby("site").pv.sum() / d.pv.sum())
    rank("Which building generates the second most solar?", top(d.groupby("site").pv.sum(), 2)[1:])
    rank("What were the Town Hall's three heaviest days for electricity?", top(h.set_index("day").use, 3))
    per("for each building, the date it generated the most solar", top_within(d.set_index(["site", "day"]).pv))
    per("What's the most gas we used in a single day, all buildings added together?", d.groupby("day").gas.sum().max())
    look("Crematorium gas reading on 14 Feb 2025", d[(d.site == "Crematorium") & (d.day == "2025-02-14")].gas)
    then("was that actual or estimated?", d[(d.site == "Crematorium") & (d.day == "2025-02-14")].kind)
    look("what buildings are covered", d.site.unique())
    look("On which dates is the Market Hall's solar figure blank?", d[d.pv.isna() & (d.site == "Market Hall")].day)
    cant("How much water did the leisure centre get through?")
    yes("did the Depot use more electricity than the Town Hall overall", d[d.site == "Depot"].use.sum() > h.use.sum())
    then("by how many kWh?", d[d.site == "Depot"].use.sum() - h.use.sum())


def ringing():
    r = Dice(19, 1100)
    bird = r.whole(0, 699)
    kinds = "Reed Warbler|Sedge Warbler|Blue Tit|Robin|Blackcap|Wren|Reed Bunting|Kingfisher"
    sp = bird.map(r.pick(kinds, [22, 14, 20, 11, 12, 8, 9, 2]))
    grams = dict(zip(kinds.split("|"), [12, 11.5, 11, 18, 19, 9.5, 20, 39], strict=True))
    wings = dict(zip(kinds.split("|"), [65, 65, 63, 73, 75, 48, 77, 78], strict=True))
    d = save(
        "ringing_log",
        ring=("ring_no", "AX" + (bird + 3000).astype(str)),
        day=("capture_date", r.days("2024-03-01", "2026-10-31")),
        sp=("species", sp),
        site=("net_site", r.pick("North Reedbed|Willow Carr|Sluice|Old Orchard")),
        age=("age_class", r.pick("Adult|Juvenile")),
        wing=("wing_mm", (sp.map(wings) + r.normal(0, 2, 0)).astype(int)),
        g=("mass_g", r.gaps((sp.map(grams) * r.normal(1, 0.08, 3)).round(1), 0.06)),
        fat=("fat_score", r.gaps(r.whole(0, 5), 0.1)),
        re=("retrap", bird.duplicated().map({True: "Y", False: "N"})),
    )
    y = d.day.dt.year
    fig("How many individual birds have we handled?", d.ring.nunique())
    then("by species", d.groupby("sp").ring.nunique())
    fig("mean wing length of blackcaps", d[d.sp == "Blackcap"].wing.mean())
    then("adults vs juveniles", d[d.sp == "Blackcap"].groupby("age").wing.mean())
    fig("SD of body mass for each species", d.groupby("sp").g.std())
    fig("number of captures at the sluice in 2025", ((d.site == "Sluice") & (y == 2025)).sum())
    fig("How many warbler captures, reed and sedge combined?", d.sp.str.contains("Warbler").sum())
    fig("what did the heaviest robin weigh", d[d.sp == "Robin"].g.max())
    then("lightest?", d[d.sp == "Robin"].g.min())
    share("What proportion of captures are retraps?", (d.re == "Y").mean())
    then("per year?", (d.re == "Y").groupby(y).mean())
    rank("Which species do we catch least often?", top(d.sp.value_counts(), low=True))
    then("When did we last catch one?", d[d.sp == top(d.sp.value_counts(), low=True)[0]].day.max())
    rank("two most productive net sites by number of captures", top(d.site.value_counts(), 2))
    trend("captures each year", d.groupby(y).size())
    then("robins only", d[d.sp == "Robin"].groupby(y).size())
    a = d[y == 2025]
    trend("Number of different species caught per quarter in 2025", a.groupby(a.day.dt.to_period("Q")).sp.nunique())
    per("Which rings have turned up 5 or more times?", d.groupby("ring").size().loc[lambda s: s >= 5].index)
    per("how many birds were caught at more than one site", (d.groupby("ring").site.nunique() > 1).sum())
    then("at three or more?", (d.groupby("ring").site.nunique() >= 3).sum())
    one = d[d.ring == d.ring.iloc[40]]
    look(f"What species is {one.ring.iloc[0]}?", one.sp.unique())
    then("dates it was caught", one.day.unique())
    look("ring numbers of all our kingfishers", d[d.sp == "Kingfisher"].ring.unique())
    look(
        "Which species were recorded at Old Orchard in May 2026?",
        d[(d.site == "Old Orchard") & (y == 2026) & (d.day.dt.month == 5)].sp.unique(),
    )
    cant("how many of the wrens were female")
    yes("Any kingfishers at Willow Carr?", ((d.sp == "Kingfisher") & (d.site == "Willow Carr")).any())
    fig("avg fat score for juvenile sedge warblers", d.query("sp == 'Sedge Warbler' and age == 'Juvenile'").fat.mean())
    then("and for the adults?", d.query("sp == 'Sedge Warbler' and age == 'Adult'").fat.mean())


ALL = (trial, repairs, survey, gifts, buses, pupils, harvest, solar, ringing)
