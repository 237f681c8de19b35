import io
import re

import httpx
import pandas as pd
import pytest

from bot.http.tokens import link_token_for
from engine.runtime.jobs.runners import Lanes
from tests.api.client import LINK_TOKEN, OPERATOR_TOKEN, Client
from tests.pictures.samples import cuttings, photo
from tests.samples import customers_frame
from tests.services.clouds import SECRET

FRAME = customers_frame()


def registration(service):
    return service.model_dump(mode="json") | {"secret": SECRET}


def test_task_sheets_make_a_pipeline_whose_run_has_results_files_and_provenance(client):
    sheets = [client.sent("task-sheets", name=daw, daw=daw)["id"] for daw in ("groupBy(plan)", "mean(spend)")]
    pipeline = client.sent("pipelines", name="spend by plan", task_sheets=sheets)
    run = client.sent("runs", dataset=(dataset := client.upload()), pipeline=pipeline["id"])
    assert run["result"]["value"] == pytest.approx(FRAME.groupby("plan").spend.mean().to_dict())
    assert client.get(run["result"]["files"][0]["url"]).content.startswith(b"\x89PNG")
    assert client.get(f"/v1/runs/{run['id']}/graph.png").content.startswith(b"\x89PNG")
    assert f"daw:dataset-{dataset}" in client.get(f"/v1/runs/{run['id']}/provenance").json()["entity"]
    assert "figures are the same" in client.sent(f"runs/{run['id']}/rerun")["result"]["notes"][0]

    changed = client.sent(f"runs/{run['id']}/rerun", change="groupBy(region)")
    graph = client.get(f"/v1/runs/{changed['id']}/graph", params={"since": run["id"]}).json()
    assert [each["label"] for each in graph["nodes"] if each["state"] == "changed"] == ["groupBy(region)"]
    assert client.get("/v1/runs").json()[0]["id"] == changed["id"]
    assert client.delete(f"/v1/datasets/{dataset}").status_code == 204
    assert client.get("/v1/runs").json() == client.get("/v1/datasets").json() == []


def test_questions_in_english_follow_one_another_and_deleting_takes_a_yes(client):
    dataset = client.upload()
    assert client.sent("questions", dataset=dataset, question="What drives churn?")["importances"]
    client.sent("questions", dataset=dataset, question="average spend by plan")
    found = client.sent("questions", dataset=dataset, question="same but by region")
    assert found["value"] == pytest.approx(FRAME.groupby("region").spend.mean().to_dict())
    assert client.sent("questions", dataset=dataset, question="forget this file")["status"] == "asks"
    assert client.sent("questions", dataset=dataset, question="forget this file", yes=True)["status"] == "answered"
    assert client.get(f"/v1/datasets/{dataset}").status_code == 404


def test_a_fitted_model_predicts_explains_and_is_evaluated_within_its_group(client):
    dataset, new = client.upload(), client.upload("new.csv", customers_frame(30, seed=2))
    model = client.sent("runs", dataset=dataset, daw="label(churned) logisticRegression")["id"]
    assert model in [each["name"] for each in client.get("/v1/models").json()]
    scored = client.sent("predictions", dataset=new, model=model)["result"]
    assert len(pd.read_csv(io.BytesIO(client.get(scored["files"][0]["url"]).content)).prediction) == 30
    assert client.sent("explanations", dataset=dataset, model=model, row=3)["result"]["goal"] == "explain"
    assert "30 rows" in client.sent("evaluations", dataset=new, model=model)["result"]["text"]
    assert (
        client.post("/v1/predictions", json={"dataset": client.upload(group="other"), "model": model}).status_code
        == 422
    )


def test_a_change_makes_a_dataset_and_loose_pictures_are_grouped_into_one(client):
    made = client.sent("runs", dataset=(first := client.upload()), daw="dropColumns(age)")["result"]["made_dataset"]
    assert (
        client.get(f"/v1/datasets/{made}").json()["parent"],
        client.sent("runs", dataset=first, daw="max(age)")["result"]["value"],
    ) == (first, 79)
    assert client.sent(f"datasets/{first}/augment", method="synthesize")["result"]["files"]
    files = [("files", (name, photo(name))) for name in ("coffee.png", "rocket.jpg")]
    [grouped] = client.post("/v1/datasets", files=files, data={"group": "photos"}).json()
    assert (grouped["rows"], grouped["pictures"]) == (2, True)
    mixed = client.sent(f"datasets/{client.upload('set.zip', cuttings(), 'photos')}/augment", method="cutMix")[
        "result"
    ]["made_dataset"]
    assert [each["id"] for each in client.get("/v1/datasets", params={"group": "photos"}).json()][::2] == [
        mixed,
        grouped["id"],
    ]


def test_only_the_operator_registers_and_calls_wait_for_a_yes(operator, client, clouds):
    service, dataset = registration(clouds.churn_api()), client.upload()
    assert client.post("/v1/models", json=service).status_code == 403
    assert (
        SECRET
        not in str(operator.sent("models", **service)) + operator.post("/v1/models", json=service | {"name": 1}).text
    )
    assert [each["url"] for each in client.get("/v1/services").json()] == [None]
    refused = client.post("/v1/predictions", json={"dataset": dataset, "model": "churn-api"})
    assert (refused.status_code, "up to 1 call to churn-api" in refused.text, clouds.calls) == (409, True, 0)
    assert (
        client.sent("predictions", dataset=dataset, model="churn-api", yes=True)["result"]["steps"][1]["calls"]
        == clouds.calls
        == 1
    )
    assert [each.delete("/v1/services/churn-api").status_code for each in (client, operator, operator)] == [
        403,
        204,
        404,
    ]


def test_a_run_can_be_stopped(client, monkeypatch):
    dataset = client.upload()
    monkeypatch.setattr(Lanes, "wake", lambda *_: None)
    run = client.post("/v1/runs", json={"dataset": dataset, "daw": "clustering"}).json()
    assert (run["status"], client.delete(f"/v1/datasets/{dataset}").status_code) == ("queued", 409)
    assert client.sent(f"runs/{run['id']}/stop")["status"] == "cancelled"


def routes(client):
    paths = client.get("/openapi.json").json()["paths"]
    assert all(path.startswith("/v1/") for path in paths)
    return [(method, path) for path, methods in paths.items() for method in methods]


def test_every_route_needs_a_token_that_has_not_been_revoked(operator):
    made = operator.sent("tokens", name="brief")
    assert Client(operator.url, made["token"]).get("/v1/tokens").status_code == 403
    operator.delete(f"/v1/tokens/{made['id']}")
    for method, path in routes(operator):
        for headers in ({}, {"Authorization": f"Bearer {made['token']}"}, {"Authorization": "Bearer"}):
            assert (
                httpx.request(method, operator.url + re.sub("{.*?}", "0" * 16, path), headers=headers).status_code
                == 401
            )


def test_a_token_sees_nothing_of_anothers_not_even_the_operators(operator, client):
    dataset = client.upload()
    run = client.sent("runs", dataset=dataset, daw="histogram(age)")
    sheet, pipeline = (client.sent(each, name="a", daw="describe")["id"] for each in ("task-sheets", "pipelines"))
    ids = {"datasets": dataset, "runs": run["id"], "task-sheets": sheet, "pipelines": pipeline}
    for other in (operator, operator.another()):
        for method, path in routes(client):
            if "{id}" in path and (kind := path.split("/")[2]) in ids:
                url = path.format(id=ids[kind], name=run["result"]["files"][0]["name"])
                assert (
                    other.request(method, url, json={"method": "synthesize"} if "augment" in path else {}).status_code
                    == 404
                ), url
        own = other.upload(group="mine")
        bodies = {
            "runs": [{"dataset": dataset, "daw": "describe"}, {"dataset": own, "pipeline": pipeline}],
            "questions": [{"dataset": dataset, "question": "hi"}],
            "predictions": [{"dataset": own, "model": run["id"]}],
        }
        assert {other.post(f"/v1/{path}", json=body).status_code for path, each in bodies.items() for body in each} == {
            404
        }
        mine = other.sent("runs", dataset=own, daw="count")["id"]
        assert other.get(f"/v1/runs/{mine}/graph", params={"since": run["id"]}).status_code == 404
        assert not any(key in other.get(f"/v1/{kind}").text for kind, key in ids.items())
        assert other.get("/v1/groups/default/messages").json()["messages"] == []


def test_bodies_have_limits_and_bad_input_gets_a_reason(client, monkeypatch):
    assert client.post("/v1/task-sheets", json={"name": "a", "daw": " " * 2_000_000}).status_code == 413
    with monkeypatch.context() as patch:
        patch.setattr("bot.http.base.MAX_BYTES", 1000)
        assert client.post("/v1/datasets", files={"files": ("a.csv", b"1\n" * 1000)}).status_code == 413
    assert "empty" in client.post("/v1/datasets", files={"files": ("a.csv", b"")}).json()["detail"]
    assert (
        'Did you mean "age"'
        in client.post("/v1/runs", json={"dataset": client.upload(), "daw": "mean(agee)"}).json()["detail"]
    )
    dates = client.upload("dates.csv", b"day,n\n01/02/2024,1\n03/04/2024,2\n05/03/2024,4\n")
    assert client.post("/v1/runs", json={"dataset": dates, "daw": "min(day)"}).status_code == 409


def test_the_token_in_the_link_is_the_operators_but_not_through_a_proxy(operator):
    linked = Client(operator.url, LINK_TOKEN)
    assert linked.get("/v1/tokens").status_code == 200
    for headers in ({"X-Forwarded-For": "192.0.2.1"}, {"Host": "dawbot.example"}):
        assert linked.get("/v1/tokens", headers=headers).status_code == 401
    assert [link_token_for(host) is None for host in ("127.0.0.1", "::1", "0.0.0.0")] == [False, False, True]


def test_a_conversation_is_named_read_in_parts_and_kept_from_other_owners(client):
    dataset, path = client.upload(), "/v1/groups/default/messages"
    for _ in range(2):
        client.post(path, data={"text": "hello", "key": "0123456789abcdef"})
    run = client.sent("questions", dataset=dataset, question="mean(age)")["run"]
    [listed] = client.get("/v1/conversations").json()
    assert (listed["files"], listed["question"]) == (["customers.csv"], "mean(age)")
    whole = client.get(path).json()["messages"]
    assert [each["text"] for each in whole if each["by_person"]] == ["", "hello", "mean(age)"]
    for asked, left_out in (({"latest": 2}, len(whole) - 2), ({"latest": 2, "start": 1}, 1)):
        part = client.get(path, params=asked).json()
        assert (part["earlier"], part["messages"]) == (left_out, whole[left_out:])
    rows = client.get(f"/v1/datasets/{dataset}/rows", params={"offset": 398}).json()
    assert [row[rows["columns"].index("spend")] for row in rows["rows"]] == FRAME.spend[398:].tolist()

    other = Client(client.url, OPERATOR_TOKEN).another()
    assert other.get("/v1/conversations").json() == []
    for each in ("conversations/default", f"datasets/{dataset}/rows", f"runs/{run}/counterpart"):
        assert other.get(f"/v1/{each}").status_code == 404
