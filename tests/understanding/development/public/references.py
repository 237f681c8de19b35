"""Small reference tables and their questions."""

from kit import Dice, cant, fig, look, per, rank, save, share, then, top, top_within, yes


def apples():
    r = Dice(41, 27)
    places = ["Ashdown", "Barrow", "Cotley", "Darnel", "Exton", "Foxley", "Galt", "Hembury", "Ketton"]
    d = save(
        "orchard_varieties",
        name=("variety", [f"{place} {kind}" for place in places for kind in ("Pippin", "Russet", "Codlin")]),
        use=("use", r.pick("Dessert|Cooking|Cider")),
        pick=("picking_month", r.pick("August|September|October")),
        trees=("num_trees", r.whole(6, 240)),
        kg=("kg_per_tree", r.real(12, 65)),
        keep=("stores_for_weeks", r.gaps(r.whole(1, 24), 0.1)),
        scab=("scab_resistant", r.flag(0.5, "yes|no")),
        root=("rootstock", r.pick("M9|M26|MM106")),
    )
    v = d.set_index("name")
    look("which ones are cider apples", d[d.use == "Cider"].name)
    then("Which of those resist scab?", d[(d.use == "Cider") & (d.scab == "yes")].name)
    look("When do we pick Exton Russet?", v.pick["Exton Russet"])
    then("what rootstock is it on", v.root["Exton Russet"])
    look("varieties that keep for at least 16 weeks", d[d.keep >= 16].name)
    then("which of them lasts longest", top(v.keep))
    look("What's ready in August, and how many trees of each?", d[d.pick == "August"][["name", "trees"]])
    look("list everything that's not on M9", d[d.root != "M9"].name)
    fig("How many trees have we got altogether?", d.trees.sum())
    then("by use", d.groupby("use").trees.sum())
    fig("average crop per tree across the cooking varieties, simple mean", d[d.use == "Cooking"].kg.mean())
    fig("how many varieties get picked in each month", d.groupby("pick").size())
    rank("heaviest cropper per tree?", top(v.kg))
    then("and the lightest three", top(v.kg, 3, True))
    rank("For each use, which variety do we have most trees of?", top_within(d.set_index(["use", "name"]).trees))
    share("What share of our trees are scab resistant?", d[d.scab == "yes"].trees.sum() / d.trees.sum())
    yes("is Galt Pippin a dessert apple", v.use["Galt Pippin"] == "Dessert")
    cant("Which variety is the sweetest?")
    fig("Total kilos we should get from Barrow Codlin, trees times yield?", (v.trees * v.kg)["Barrow Codlin"])
    then("same for Cotley Pippin", (v.trees * v.kg)["Cotley Pippin"])
    look("Show me all the russets", d[d.name.str.contains("Russet")].name)
    then("how many trees is that in total", d[d.name.str.contains("Russet")].trees.sum())
    per("which varieties have more trees than the average variety", d[d.trees > d.trees.mean()].name)
    then("how many is that", (d.trees > d.trees.mean()).sum())


def ferries():
    r = Dice(42, 16)
    isles = ["Arnay", "Bressa", "Calvay", "Dunnet", "Eorsa", "Fara", "Gometra", "Hildasay"]
    isles += ["Inchmore", "Kerrey", "Linga", "Mousay", "Noss Holm", "Orsay", "Pabbet", "Ronsay"]
    d = save(
        "ferry_routes",
        code=("Route Code", r.ids("F", 11)),
        port=("Departs From", r.pick("Port Ellery|Kilbrack|Southquay")),
        name=("Destination", isles),
        mins=("Crossing (mins)", r.whole(12, 170)),
        fare=("Adult Fare", r.whole(30, 260) / 10),
        runs=("Sailings/Day", r.whole(1, 12)),
        car=("Takes Cars", r.flag(0.6)),
        season=("Season", r.pick("All year|Summer only", [2, 1])),
        ship=("Vessel", r.pick("MV Petrel|MV Fulmar|MV Skua|MV Tern")),
    )
    v = d.set_index("name")
    look("Where can I get to from Kilbrack?", d[d.port == "Kilbrack"].name)
    then("with a car", d[(d.port == "Kilbrack") & (d.car == "Yes")].name)
    look("how much is a ticket to Fara for an adult", v.fare["Fara"])
    then("How long does it take?", v.mins["Fara"])
    then("what time's the first boat")
    look("Which destinations are only served in summer?", d[d.season == "Summer only"].name)
    look("which boat does the Orsay run", v.ship["Orsay"])
    then("and Pabbet", v.ship["Pabbet"])
    look("destinations less than an hour away, quickest first", top(v[v.mins < 60].mins, 16, True), True)
    look("Where does F19 go?", d[d.code == "F19"].name)
    fig("total daily sailings out of each port", d.groupby("port").runs.sum())
    fig("What is the average adult fare?", d.fare.mean())
    then("car ferries only", d[d.car == "Yes"].fare.mean())
    fig("how many routes does the Skua cover", (d.ship == "MV Skua").sum())
    rank("Which island is the most expensive to get to?", top(v.fare))
    then("cheapest?", top(v.fare, low=True))
    rank("the two destinations with the longest crossings", top(v.mins, 2))
    then("and their fares?", v.fare[top(v.mins, 2)])
    share("what proportion of routes run all year", (d.season == "All year").mean())
    yes("Can I take my car to Linga?", v.car["Linga"] == "Yes")
    cant("How many passengers went to Arnay?")
    per("Which vessels work out of more than one port?", d.groupby("ship").port.nunique().loc[lambda s: s > 1].index)
    fig("number of routes costing under 15", (d.fare < 15).sum())
    then("where do they go", d[d.fare < 15].name)


ALL = (apples, ferries)
