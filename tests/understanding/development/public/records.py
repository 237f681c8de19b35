"""Tables of 200 to 3,000 rows and their questions."""

from kit import Dice, cant, fig, look, per, rank, save, share, then, top, top_within, trend, yes


def loans():
    r = Dice(31, 2000)
    who = r.whole(0, 449)
    late = (r.skewed(9, 0) - 10).clip(lower=0).astype(int)
    d = save(
        "library_loans",
        loan=("Loan ID", r.ids("L", 20001)),
        who=("Card No", "C" + (who + 5000).astype(str)),
        kind=("Member Type", who.map(r.pick("Adult|Child|Student|Senior", [5, 3, 2, 2]))),
        day=("Checked Out", r.days("2025-01-01", "2026-09-30")),
        br=("Branch", r.pick("Central|Hillcrest|Saltmarsh|Mobile Van", [5, 3, 3, 1])),
        fmt=("Format", r.pick("Book|Audiobook|DVD|Large print", [10, 3, 2, 1])),
        genre=("Genre", r.gaps(r.pick("Crime|Romance|History|Fantasy|Cookery|Travel", [6, 4, 3, 4, 2, 1]), 0.04)),
        ren=("Times Renewed", r.pick([0, 1, 2, 3], [6, 3, 2, 1])),
        late=("Days Overdue", late),
        fine=("Fine", (late * 0.2).round(2)),
        hold=("Reserved?", r.flag(0.22)),
    )
    y = d.day.dt.year
    fig("issues per branch", d.groupby("br").size())
    then("2026 only", d[y == 2026].groupby("br").size())
    then("and just audiobooks", d[(y == 2026) & (d.fmt == "Audiobook")].groupby("br").size())
    fig("How many different borrowers used the mobile van?", d[d.br == "Mobile Van"].who.nunique())
    fig("What do the fines on children's cards add up to?", d[d.kind == "Child"].fine.sum())
    then("students?", d[d.kind == "Student"].fine.sum())
    fig("when something's overdue, how many days late is it on average", d[d.late > 0].late.mean())
    fig("how many crime loans got renewed at least twice", len(d.query("genre == 'Crime' and ren >= 2")))
    fig("loans with the genre left blank, how many", d.genre.isna().sum())
    share("What percentage of loans went overdue?", (d.late > 0).mean())
    then("by type of member", (d.late > 0).groupby(d.kind).mean())
    share("share of Hillcrest's loans that were reservations", (d[d.br == "Hillcrest"].hold == "Yes").mean())
    rank("Three most borrowed genres, in order please", top(d.genre.value_counts(), 3), True)
    then("and the least borrowed one?", top(d.genre.value_counts(), low=True))
    rank("which card has racked up the most in fines", top(d.groupby("who").fine.sum().round(2)))
    then("how much?", d.groupby("who").fine.sum().max())
    a = d[y == 2026]
    trend("Monthly checkouts in 2026", a.groupby(a.day.dt.to_period("M")).size())
    then("for Saltmarsh", a[a.br == "Saltmarsh"].groupby(a.day.dt.to_period("M")).size())
    trend("how have fines gone quarter by quarter", d.groupby(d.day.dt.to_period("Q")).fine.sum())
    per("How many members have borrowed more than 8 times?", (d.groupby("who").size() > 8).sum())
    then("which cards", d.groupby("who").size().loc[lambda s: s > 8].index)
    per("how many people have used all four branches", (d.groupby("who").br.nunique() == 4).sum())
    then("and only ever one?", (d.groupby("who").br.nunique() == 1).sum())
    look("Which loans were over 25 days overdue?", d[d.late > 25].loan)
    look("who took out L20440", d[d.loan == "L20440"].who)
    then("from which branch", d[d.loan == "L20440"].br)
    cant("Who's our most borrowed author?")
    yes("Has the van ever lent a DVD?", ((d.br == "Mobile Van") & (d.fmt == "DVD")).any())
    fig("Number of large print loans to seniors", len(d.query("fmt == 'Large print' and kind == 'Senior'")))
    cant("how many people walked through the door at Central in 2025")


def rivers():
    r = Dice(32, 900)
    st = r.whole(0, 14)
    d = save(
        "river_samples",
        ref=("sample_id", r.ids("W")),
        day=("sampled_on", r.days("2024-01-01", "2026-10-31")),
        st=("stn", "ST" + (st + 11).astype(str)),
        river=("river", (st % 4).map(dict(enumerate(["Arle", "Blyne", "Corve Brook", "Dever"])))),
        temp=("water_temp_c", r.normal(11, 3.5)),
        ph=("pH", r.normal(7.4, 0.45, 2)),
        oxy=("diss_oxygen_mgl", r.gaps(r.normal(9, 1.7, 2), 0.05)),
        no3=("nitrate_mgl", (r.skewed(9, 2) + st % 4).round(2)),
        coli=("ecoli_cfu", r.gaps(r.skewed(520, 0).astype(int), 0.08)),
        rain=("rain_prev_24h", r.flag(0.35, "Y|N")),
    )
    fig("mean nitrate for each river", d.groupby("river").no3.mean())
    then("median instead", d.groupby("river").no3.median())
    fig("Compare average E. coli with and without rain the day before", d.groupby("rain").coli.mean())
    then("on the Dever", d[d.river == "Dever"].groupby("rain").coli.mean())
    fig("How many samples had a pH between 6.5 and 7?", d.ph.between(6.5, 7).sum())
    fig("warmest water we measured in 2025?", d[d.day.dt.year == 2025].temp.max())
    then("and in 2024", d[d.day.dt.year == 2024].temp.max())
    fig("how many monitoring stations on the Arle", d[d.river == "Arle"].st.nunique())
    then("which ones", d[d.river == "Arle"].st.unique())
    fig("Please give the standard deviation of dissolved oxygen at ST14.", d[d.st == "ST14"].oxy.std())
    share("What fraction of samples exceed 20 mg/l nitrate?", (d.no3 > 20).mean())
    then("river by river", (d.no3 > 20).groupby(d.river).mean())
    rank("worst 3 stations for average e coli", top(d.groupby("st").coli.mean(), 3))
    rank(
        "On each river, which station has the highest mean nitrate?", top_within(d.groupby(["river", "st"]).no3.mean())
    )
    rank("which sample was the most acidic", top(d.set_index("ref").ph, low=True))
    then("when was it taken?", d.set_index("ref").day[top(d.set_index("ref").ph, low=True)[0]])
    trend("yearly average nitrate", d.groupby(d.day.dt.year).no3.mean())
    then("Arle only", d[d.river == "Arle"].groupby(d.day.dt.year).no3.mean())
    b = d[(d.river == "Blyne") & (d.day.dt.year == 2025)]
    trend(
        "How many samples did we take from the Blyne each quarter of 2025?", b.groupby(b.day.dt.to_period("Q")).size()
    )
    per("Which stations have been sampled fewer than 55 times?", d.groupby("st").size().loc[lambda s: s < 55].index)
    look("list sample ids where oxygen dropped below 5", d[d.oxy < 5].ref)
    then("what's the average temperature of those", d[d.oxy < 5].temp.mean())
    look("What river is ST20 on?", d[d.st == "ST20"].river.unique())
    look("date of the latest sample at ST17", d[d.st == "ST17"].day.max())
    then("first one?", d[d.st == "ST17"].day.min())
    cant("What are phosphate levels like in Corve Brook?")
    yes("did pH ever go over 9", (d.ph > 9).any())
    fig("count of samples missing an ecoli result", d.coli.isna().sum())


def planning():
    r = Dice(33, 700)
    result = r.pick("Approved|Refused|Withdrawn|Pending", [65, 17, 6, 12])
    kind = r.pick("Extension|New dwellings|Change of use|Tree works|Listed building", [8, 3, 2, 4, 1])
    d = save(
        "planning_applications",
        ref=("App Ref", r.ids("PA/")),
        day=("Date Validated", r.days("2024-01-01", "2026-08-31")),
        par=("Parish", r.pick("Aldwick|Bramfold|Chilcote|Eastleach|Norhaven|Yarnley")),
        kind=("Application Type", kind),
        result=("Decision", result),
        wk=("Wks to Decide", r.whole(4, 26).astype("Int64").where(result.isin(["Approved", "Refused"]))),
        homes=("Homes Proposed", (r.skewed(12, 0) + 1).astype(int).where(kind == "New dwellings", 0)),
        obj=("No. of Objections", (r.skewed(2, 1) ** 2).astype(int)),
        fee=("Fee Paid", r.skewed(480, 2)),
        con=("In Conservation Area", r.flag(0.25)),
    )
    ok = d[d.result == "Approved"]
    fig("How many applications are still waiting on a decision?", (d.result == "Pending").sum())
    then("by parish", d[d.result == "Pending"].groupby("par").size())
    fig("how many new homes have been given permission", ok.homes.sum())
    then("in Yarnley?", ok[ok.par == "Yarnley"].homes.sum())
    fig("Average weeks to a decision for each type of application", d.groupby("kind").wk.mean())
    fig("fee income from tree works", d[d.kind == "Tree works"].fee.sum())
    then("year by year please", d[d.kind == "Tree works"].groupby(d.day.dt.year).fee.sum())
    fig(
        "How many extensions in conservation areas were turned down?",
        len(d.query("kind == 'Extension' and con == 'Yes' and result == 'Refused'")),
    )
    then("give me their references", d.query("kind == 'Extension' and con == 'Yes' and result == 'Refused'").ref)
    share(
        "Out of those approved or refused, what share were approved?",
        len(ok) / d.result.isin(["Approved", "Refused"]).sum(),
    )
    share("% of applications with no objections", (d.obj == 0).mean())
    then("Among the refused ones?", (d[d.result == "Refused"].obj == 0).mean())
    rank("Which application drew the most objections?", top(d.set_index("ref").obj))
    then("what was the outcome", d.set_index("ref").result[top(d.set_index("ref").obj)[0]])
    rank("parish that paid the least in fees overall", top(d.groupby("par").fee.sum(), low=True))
    trend("applications per year", d.groupby(d.day.dt.year).size())
    n = d[d.result == "Refused"]
    then("only refusals", n.groupby(n.day.dt.year).size())
    f = d.groupby(d.day.dt.year).fee.sum()
    trend("What was the percentage change in fees between 2024 and 2025?", f[2025] / f[2024] - 1)
    per(
        "Which parishes have more than 200 homes proposed in total?",
        d.groupby("par").homes.sum().loc[lambda s: s > 200].index,
    )
    per("average number of applications per parish", d.groupby("par").size().mean())
    look("refs for schemes of 25 homes or more", d[d.homes >= 25].ref)
    then("just the approved ones", ok[ok.homes >= 25].ref)
    look("what happened with PA/1234", d[d.ref == "PA/1234"].result)
    then("which parish is it in", d[d.ref == "PA/1234"].par)
    cant("Which case officer refuses the most?")
    cant("how many refusals were overturned on appeal")
    yes(
        "Are any listed building applications pending in Aldwick?",
        len(d.query("kind == 'Listed building' and result == 'Pending' and par == 'Aldwick'")) > 0,
    )
    fig("how many took over 13 weeks to decide", (d.wk > 13).sum())
    then("what's their average number of objections", d[d.wk > 13].obj.mean())


ALL = (loans, rivers, planning)
