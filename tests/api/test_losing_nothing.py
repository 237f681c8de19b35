"""Forgetting, follow-ups and a full disk, as a program or the web page meets them."""

from engine.core.errors import DISK_FULL
from tests.faults.disks import no_room
from tests.samples import customers_frame
from tests.servers import wait_for

FRAME = customers_frame()
SECRET = "Zanzibarian"


def ask(client, dataset, question):
    return client.sent("questions", dataset=dataset, question=question)


def transcript(client):
    return client.get("/v1/groups/default/messages").json()["messages"]


def test_forgetting_one_file_keeps_all_that_is_about_the_others(operator, client):
    kept = client.upload()
    ask(client, kept, 'define("senior", age > 60)')
    ask(client, kept, "groupBy(plan) mean(spend)")
    before = transcript(client)
    secret = client.upload("secret.csv", f"plan,boss,pay\n{SECRET},Ann,1\nPlus,Bo,2\nPlus,Cy,3\n".encode())
    for question in (f'filter(plan = "{SECRET}") count', f'define("odd", plan = "{SECRET}")', "groupBy(plan) count"):
        ask(client, secret, question)
    assert SECRET in ask(client, kept, "recap(points: 9)")["text"]
    ask(client, kept, "max(age)")
    before += transcript(client)[-2:]

    assert client.delete(f"/v1/datasets/{secret}").status_code == 204
    *after, told = transcript(client)
    assert [each for each in before if each not in after] == []
    assert "messages about it" in told["text"]
    assert '"odd"' in told["notes"][-1]
    assert not [path for path in operator.home.rglob("*") if path.is_file() and SECRET.encode() in path.read_bytes()]
    assert ask(client, kept, "how many senior rows are there?")["value"] == (FRAME.age > 60).sum()
    [button, *_] = before[1]["buttons"]
    pressed = client.post("/v1/groups/default/messages", data={"button": button["id"]}).json()["messages"]
    assert [each["text"] for each in pressed if each["by_person"]][-1] == button["label"]


def test_a_follow_up_on_the_same_id_goes_on_from_the_last_change(client):
    first, other = client.upload(), client.upload("other.csv", customers_frame(30))
    ask(client, first, "keepRows(age > 40)")
    assert ask(client, other, "count()")["value"] == 30
    assert ask(client, first, "count()")["value"] == (FRAME.age > 40).sum()
    changed = client.get("/v1/datasets").json()[0]["id"]
    ask(client, changed, "keepRows(age > 60)")
    assert ask(client, changed, "count()")["value"] == (FRAME.age > 60).sum()
    for _ in range(2):
        ask(client, changed, "undo")
    assert ask(client, changed, "count()")["value"] == len(FRAME)
    ask(client, changed, "keepRows(age > 70)")
    assert ask(client, first, "count()")["value"] == len(FRAME), "another id means that very version"


def test_with_no_room_every_route_that_writes_says_so(operator):
    dataset = operator.upload(group="full")
    run = operator.sent("runs", dataset=dataset, daw="count()")["id"]
    sheet = operator.sent("task-sheets", name="a", daw="count")["id"]
    requests = [
        ("DELETE", f"datasets/{dataset}", {}),
        ("DELETE", f"task-sheets/{sheet}", {}),
        ("POST", "datasets", {"files": {"files": ("a.csv", "a,b\n1,2\n")}}),
        ("POST", "questions", {"json": {"dataset": dataset, "question": "count()"}}),
        ("POST", "groups/full/messages", {"data": {"text": "count()"}}),
        ("POST", "runs", {"json": {"dataset": dataset, "daw": "count()"}}),
        ("POST", f"runs/{run}/rerun", {"json": {}}),
        ("POST", f"datasets/{dataset}/augment", {"json": {"method": "synthesize"}}),
        ("POST", "pipelines", {"json": {"name": "a", "daw": "count"}}),
        ("POST", "tokens", {"json": {"name": "a"}}),
    ]
    with no_room(operator.store):
        for method, path, body in requests:
            response = operator.request(method, f"/v1/{path}", **body)
            assert (path, response.status_code, response.json()) == (path, 507, {"detail": DISK_FULL})
    assert ask(operator, dataset, "count()")["value"] == len(FRAME)


def test_a_request_does_not_hang_when_the_disk_fills_during_its_turn(operator, client):
    dataset = client.upload()
    # Marking a reply as sent is a write too, and must not be the one that is left.
    wait_for(lambda: not client.get("/health").json()["replies_waiting"])
    with no_room(operator.store, writes_left=1):
        assert client.delete(f"/v1/datasets/{dataset}").status_code == 507
    wait_for(lambda: client.get(f"/v1/datasets/{dataset}").status_code == 404)


def test_a_damaged_chart_is_not_served(operator, client):
    run = client.sent("runs", dataset=client.upload(), daw="histogram(age)")
    [chart] = operator.home.glob(f"conversations/*/runs/{run['id']}/*.png")
    chart.write_bytes(chart.read_bytes()[:-1])
    response = client.get(run["result"]["files"][0]["url"])
    assert (response.status_code, "damaged" in response.json()["detail"]) == (422, True)
