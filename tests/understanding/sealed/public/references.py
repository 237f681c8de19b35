"""Small reference tables and their questions."""

from kit import Dice, cant, fig, look, per, rank, save, share, then, top, top_within, yes


def names(firsts, seconds):
    return [f"{first} {second}" for first in firsts.split() for second in seconds.split("|")]


def halls():
    r = Dice(21, 24)
    d = save(
        "community_venues",
        name=("Venue", names("Alder Beacon Copley Dunmow Ferry Glebe Hatch Ivel", "Hall|Pavilion|Rooms")),
        area=("District", r.pick("North|South|Central|Harbour")),
        cap=("Max Capacity", r.whole(25, 320)),
        fee=("Hire per Hour (£)", r.real(9, 48, 2)),
        kit=("Kitchen", r.flag(0.6)),
        step=("Wheelchair Access", r.flag(0.7)),
        park=("Parking Spaces", r.whole(0, 6) * 5),
        built=("Year Built", r.whole(1890, 2019)),
    )
    v = d.set_index("name")
    look("Which venues can take 200 people or more?", d[d.cap >= 200].name)
    then("with a kitchen", d[(d.cap >= 200) & (d.kit == "Yes")].name)
    then("cheapest of those?", top(v[(v.cap >= 200) & (v.kit == "Yes")].fee, low=True))
    look("how much is Glebe Hall an hour", v.fee["Glebe Hall"])
    then("How many does it hold?", v.cap["Glebe Hall"])
    look("I'd like to know which places are not wheelchair accessible.", d[d.step == "No"].name)
    look("Harbour venues and their hourly rates", d[d.area == "Harbour"][["name", "fee"]])
    then("now North", d[d.area == "North"][["name", "fee"]])
    look("anything built before 1930? list them", d[d.built < 1930].name)
    fig("how many venues in each district", d.groupby("area").size())
    fig("What would 3 hours at Ferry Rooms come to?", v.fee["Ferry Rooms"] * 3)
    fig("average hire charge", d.fee.mean())
    then("for the ones with no kitchen", d[d.kit == "No"].fee.mean())
    rank("biggest venue in each district", top_within(d.set_index(["area", "name"]).cap))
    rank("Which is the oldest building?", top(v.built, low=True))
    then("when was it built", d.built.min())
    yes("does copley pavilion have a kitchen", v.kit["Copley Pavilion"] == "Yes")
    cant("Is Alder Hall free on Saturday afternoon?")
    fig("total parking spaces across the Central sites", d[d.area == "Central"].park.sum())
    then("South?", d[d.area == "South"].park.sum())
    share("What share of the venues have disabled access?", (d.step == "Yes").mean())
    look("Where's Ivel Rooms, which district?", v.area["Ivel Rooms"])


def league():
    r = Dice(22, 14)
    won, drawn = r.whole(3, 17), r.whole(2, 7)
    d = save(
        "league_table",
        name=("Team", names("Ashby Burnet Colne Denholm Eskdale Frome Garside", "Rovers|Athletic")),
        area=("Conference", ["East", "West", "West", "East"] * 3 + ["East", "West"]),
        p=("Played", [26] * 14),
        w=("Won", won),
        dr=("Drawn", drawn),
        lost=("Lost", 26 - won - drawn),
        gf=("Goals For", won * 2 + r.whole(10, 24)),
        ga=("Goals Against", (26 - won - drawn) * 2 + r.whole(8, 22)),
        pts=("Pts", won * 3 + drawn),
        crowd=("Avg Attendance", r.whole(120, 1400)),
        turf=("Pitch", r.pick("Grass|Artificial", [2, 1])),
    )
    v = d.set_index("name")
    rank("who's top of the league", top(v.pts))
    then("how many games did they lose", v.lost[top(v.pts)[0]])
    look("How many points have Colne Rovers got?", v.pts["Colne Rovers"])
    then("and Frome Athletic", v.pts["Frome Athletic"])
    look("which clubs play on artificial", d[d.turf == "Artificial"].name)
    then("how many wins have they got between them", d[d.turf == "Artificial"].w.sum())
    look("Teams that scored more than they conceded", d[d.gf > d.ga].name)
    then("just the West ones", d[(d.gf > d.ga) & (d.area == "West")].name)
    look("show the East teams with their points", d[d.area == "East"][["name", "pts"]])
    rank("Which side has let in the fewest goals?", top(v.ga, low=True))
    then("and the most?", top(v.ga))
    rank("top 4 for crowds, biggest first", top(v.crowd, 4), True)
    fig("total goals scored in each conference", d.groupby("area").gf.sum())
    fig("What's Eskdale Rovers' goal difference?", (v.gf - v.ga)["Eskdale Rovers"])
    fig("how many teams won at least 10", (d.w >= 10).sum())
    then("name them", d[d.w >= 10].name)
    share("What percentage of their matches did Ashby Athletic win?", (v.w / v.p)["Ashby Athletic"])
    cant("Who is the leading goalscorer at Burnet Rovers?")
    per("Which teams have more points than the league average?", d[d.pts > d.pts.mean()].name)
    fig("avg points, grass vs artificial", d.groupby("turf").pts.mean())
    look("what surface do Garside Rovers play on", v.turf["Garside Rovers"])


def objects():
    r = Dice(23, 48)
    d = save(
        "museum_objects",
        ref=("accession_no", r.ids("MU-", 301)),
        name=(
            "object_name",
            names("Marsh Abbey Mariner Thorn Heath Weir Priory Tollgate", "Bowl|Brooch|Lamp|Mask|Jug|Seal"),
        ),
        mat=("material", r.pick("Bronze|Silver|Ceramic|Glass|Wood")),
        era=("period", r.pick("Roman|Saxon|Medieval|Tudor|Victorian")),
        loc=("location", r.pick("Main Gallery|Upper Gallery|Store|On loan", [4, 3, 4, 1])),
        got=("year_acquired", r.whole(1921, 2024)),
        val=("insured_value", r.gaps(r.whole(10, 900) * 25, 0.1)),
        cond=("condition", r.pick("Good|Fair|Poor", [5, 3, 2])),
        cm=("height_cm", r.real(2, 46)),
    )
    v = d.set_index("name")
    look("where is the Thorn Mask kept", v["loc"]["Thorn Mask"])
    then("what's it made of?", v.mat["Thorn Mask"])
    look("What Roman things do we have? names please", d[d.era == "Roman"].name)
    then("Saxon ones?", d[d.era == "Saxon"].name)
    look("Please name the objects in poor condition.", d[d.cond == "Poor"].name)
    then("which of them are in the store", d[(d.cond == "Poor") & (d["loc"] == "Store")].name)
    look("accession numbers for items with no insurance valuation", d[d.val.isna()].ref)
    look("What is MU-322 called?", d[d.ref == "MU-322"].name)
    then("what year did we get it", d[d.ref == "MU-322"].got)
    look("names of everything we acquired in the 1980s", d[d.got.between(1980, 1989)].name)
    fig("What's the whole collection insured for?", d.val.sum())
    then("by location", d.groupby("loc").val.sum())
    fig("how many pieces are silver or bronze", d.mat.isin(["Silver", "Bronze"]).sum())
    fig("object count per period", d.groupby("era").size())
    rank("Name our most valuable object", top(v.val))
    then("next one down?", top(v.val, 2)[1:])
    rank("names of the three tallest ceramics", top(v[v.mat == "Ceramic"].cm, 3))
    share("how much of the collection is in storage, as a % of objects", (d["loc"] == "Store").mean())
    cant("Who donated the Abbey Jug?")
    yes("Is anything made of glass out on loan?", ((d.mat == "Glass") & (d["loc"] == "On loan")).any())
    fig("mean height of the medieval items", d[d.era == "Medieval"].cm.mean())
    then("tudor?", d[d.era == "Tudor"].cm.mean())


def trails():
    r = Dice(24, 18)
    d = save(
        "park_trails",
        name=("Trail Name", names("Otter Curlew Bracken Granite Juniper Raven", "Loop|Ridge|Way")),
        start=("Trailhead", r.pick("Visitor Centre|Lake Car Park|Old Mine")),
        km=("Length (km)", r.real(1.5, 19, 2)),
        up=("Ascent (m)", r.whole(20, 880)),
        grade=("Difficulty", r.pick("Easy|Moderate|Hard")),
        dog=("Dogs Allowed", r.flag(0.6)),
        bike=("Bikes Allowed", r.flag(0.4)),
        seen=("Last Inspected", r.days("2025-08-01", "2026-11-30").sample(frac=1, random_state=1).to_numpy()),
    )
    v = d.set_index("name")
    look("where can I take the dog", d[d.dog == "Yes"].name)
    then("under 10k only", d[(d.dog == "Yes") & (d.km < 10)].name)
    look("How long is Raven Ridge?", v.km["Raven Ridge"])
    then("how much climbing", v.up["Raven Ridge"])
    then("can I cycle it?", v.bike["Raven Ridge"] == "Yes")
    look("Which walks set off from the Old Mine?", d[d.start == "Old Mine"].name)
    then("name the shortest of them", top(v[v.start == "Old Mine"].km, low=True))
    look("trails whose last inspection was before 1 March 2026", d[d.seen < "2026-03-01"].name)
    look("List the easy trails from shortest to longest", top(v[v.grade == "Easy"].km, 18, True), True)
    look("when was otter way last checked", v.seen["Otter Way"])
    then("who did the inspection?")
    fig("How many km of trail do we look after in total?", d.km.sum())
    then("break that down by grade", d.groupby("grade").km.sum())
    fig("number of routes that allow both bikes and dogs", ((d.dog == "Yes") & (d.bike == "Yes")).sum())
    fig("average ascent on the hard ones", d[d.grade == "Hard"].up.mean())
    rank("Which trail has the most ascent per km?", top(v.up / v.km))
    rank("longest trail from each starting point", top_within(d.set_index(["start", "name"]).km))
    cant("which trail gets the most walkers")
    share("What fraction of trails are open to bikes?", (d.bike == "Yes").mean())
    per("which trailhead has the greatest total length of trail", top(d.groupby("start").km.sum()))
    then("how many trails is that?", (d.start == top(d.groupby("start").km.sum())[0]).sum())


def surgeries():
    r = Dice(25, 30)
    d = save(
        "gp_practices",
        name=(
            "PRACTICE_NAME",
            names("Amber Birch Cedar Dove Elder Fern Grange Holly Isis Juno", "Surgery|Clinic|Practice"),
        ),
        area=("LOCALITY", r.pick("Coastal|Moorland|City East|City West")),
        size=("REGISTERED_PATIENTS", r.whole(2100, 17500)),
        gp=("GP_FTE", r.real(1.5, 10)),
        nurse=("NURSES", r.whole(1, 8)),
        rate=("INSPECTION_RATING", r.pick("Outstanding|Good|Requires improvement", [2, 6, 2])),
        new=("ACCEPTING_NEW", r.flag(0.7, "Y|N")),
        sat=("OPEN_SAT", r.flag(0.35, "Y|N")),
        wait=("AVG_WAIT_DAYS", r.gaps(r.real(1, 19), 0.1)),
    )
    v = d.set_index("name")
    look("Which practices are open on Saturdays?", d[d.sat == "Y"].name)
    then("and taking new patients", d[(d.sat == "Y") & (d.new == "Y")].name)
    look("what rating did Dove Clinic get", v.rate["Dove Clinic"])
    then("Elder Practice?", v.rate["Elder Practice"])
    look("Kindly list those rated outstanding, with their locality.", d[d.rate == "Outstanding"][["name", "area"]])
    look("who has a wait of more than two weeks", d[d.wait > 14].name)
    then("drop the Moorland ones", d[(d.wait > 14) & (d.area != "Moorland")].name)
    look("How many patients are on the books at Fern Surgery?", v["size"]["Fern Surgery"])
    then("and nurses there?", v.nurse["Fern Surgery"])
    fig("registered patients by locality", d.groupby("area")["size"].sum())
    fig(
        "How many full time equivalent GPs are there in the two City localities combined?",
        d[d.area.str.startswith("City")].gp.sum(),
    )
    fig("how many practices require improvement", (d.rate == "Requires improvement").sum())
    then("which?", d[d.rate == "Requires improvement"].name)
    rank("Which practice has the most patients per GP?", top(v["size"] / v.gp))
    rank("5 smallest practices by list size", top(v["size"], 5, True))
    then("what do they add up to in patients", v["size"].nsmallest(5).sum())
    share(
        "What share of all patients are registered in Coastal?", d[d.area == "Coastal"]["size"].sum() / d["size"].sum()
    )
    cant("phone number for Birch Practice")
    yes("is Holly Clinic taking on new patients", v.new["Holly Clinic"] == "Y")
    fig("median wait across the practices", d.wait.median())
    per(
        "Which localities have more than 30 nurses in total?", d.groupby("area").nurse.sum().loc[lambda s: s > 30].index
    )


ALL = (halls, league, objects, trails, surgeries)
