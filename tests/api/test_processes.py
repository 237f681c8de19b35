"""`dawbot serve` as its own process, whole and as single services."""

import io
import re
import sys
from contextlib import ExitStack

import httpx
import pandas as pd
import pytest

from tests.api.client import OPERATOR_TOKEN, Client
from tests.pictures.samples import cuttings
from tests.samples import customers_frame
from tests.servers import Process, dawbot, free_port, succeeds, wait_for
from tests.slack.whole_bot import customers


def address(process):
    return re.findall(r"listening at (\S+)/\.", process.until_it_says("listening").log.read_text())[-1]


def test_the_first_start_shows_a_token_once_and_a_run_outlives_a_kill(tmp_path):
    with dawbot("serve", "--port", 0, home=tmp_path / "home", settings={}) as server:
        url = address(server)
        [token] = re.findall(r"daw_\S+", server.log.read_text())
        assert (url.startswith("http://127.0.0.1:"), httpx.get(f"{url}/health", trust_env=False).json()["healthy"]) == (
            True,
            True,
        )
        [link_token] = re.findall(rf"{url}/#token=(\S+)", server.log.read_text())
        assert Client(url, link_token).get("/v1/tokens").status_code == 200
        client = Client(url, token)
        run = client.post(
            "/v1/runs", json={"dataset": client.upload(), "daw": "label(churned) prediction(seconds: 2)"}
        ).json()
    with dawbot("serve", "--port", 0, home=tmp_path / "home", settings={}) as server:
        assert (
            Client(address(server), token).get(f"/v1/runs/{run['id']}", params={"wait": 120}).json()["status"]
            == "answered"
        )
        assert Client(address(server), link_token).get("/v1/tokens").status_code == 401
    assert server.log.read_text().count("daw_") == 1
    assert not any(token.encode() in path.read_bytes() for path in (tmp_path / "home").glob("dawbot.*"))


def alone(stack, operator, home, *served):
    """Starts each of (kind, source, more of its registration) by itself, and registers it as `far-KIND`."""
    settings = {"DAWBOT_API_TOKEN": OPERATOR_TOKEN}
    for kind, source, more in served:
        options = ["--port", 0, "--only", kind, *(["--source", source] if source else [])]
        url = address(stack.enter_context(dawbot("serve", *options, home=home, settings=settings)))
        operator.sent(
            "services", name=f"far-{kind}", kind=kind, url=url, secret=OPERATOR_TOKEN, calls_a_second=1000, **more
        )
        assert httpx.post(f"{url}/v1/predict", trust_env=False).status_code == 401


def test_a_table_and_a_model_of_ours_served_alone_give_what_they_give_at_home(operator, tmp_path):
    (tmp_path / "data").mkdir()
    customers_frame(60, seed=4).to_csv(tmp_path / "data/new.csv", index=False)
    dataset, columns = operator.upload(), ["age", "plan", "support_calls"]
    model = operator.sent(
        "runs",
        dataset=dataset,
        daw=f"label(churned) userFeatureSelection(columns: [{', '.join(columns)}]) logisticRegression",
    )["id"]
    with ExitStack() as stack:
        alone(stack, operator, operator.home, ("data", tmp_path / "data", {}), ("model", model, {"columns": columns}))
        assert (
            "no such thing"
            in operator.sent("runs", dataset=dataset, daw='fetchData("far-data", "../data/new.csv")', yes=True)[
                "reason"
            ]
        )
        assert (
            "60 rows"
            in operator.sent("questions", dataset=dataset, question="fetch new.csv from far-data", yes=True)["text"]
        )
        new = operator.get("/v1/datasets").json()[0]["id"]
        there, here = (
            operator.sent("predictions", dataset=new, model=each, yes=True)["result"] for each in ("far-model", model)
        )
    there, here = (
        pd.read_csv(io.BytesIO(operator.get(each["files"][0]["url"]).content)).probability_yes for each in (there, here)
    )
    assert there.tolist() == pytest.approx(here.tolist())


@pytest.mark.deep
def test_one_pipeline_across_four_other_processes_gives_the_figures_of_one(operator, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/photos.zip").write_bytes(cuttings(2))
    with ExitStack() as stack:
        alone(
            stack,
            operator,
            tmp_path / "home",
            ("data", tmp_path / "data", {}),
            ("model", "resnet", {}),
            ("xai", None, {}),
            ("evaluation", None, {}),
        )
        fetched = operator.sent("runs", dataset=operator.upload(), daw='fetchData("far-data", "photos.zip")', yes=True)
        steps = [
            'remoteModel("far-model")',
            'saliency("layerCam", service: "far-xai")',
            "predictionChange",
            'stability(service: "far-evaluation")',
        ]
        pipeline = operator.sent(
            "pipelines",
            name="far",
            task_sheets=[operator.sent("task-sheets", name="", daw=each)["id"] for each in steps],
        )
        dataset = fetched["result"]["made_dataset"]
        far = operator.sent("runs", dataset=dataset, pipeline=pipeline["id"], yes=True)["result"]
    assert {name for step in far["steps"] for name in step["services"]} == {"far-model", "far-xai", "far-evaluation"}
    # A service saves each picture once more as it reads it, which moves the figures a little.
    assert far["metrics"] == pytest.approx(
        operator.sent("evaluations", dataset=dataset, methods=["layerCam"])["result"]["metrics"], abs=0.1
    )


def test_the_example_of_a_wrapped_model_can_be_explained(operator, tmp_path):
    url = f"http://127.0.0.1:{(port := free_port())}"
    with Process(
        sys.executable,
        "-m",
        "uvicorn",
        "examples.wrap_your_model:app",
        "--port",
        port,
        log=tmp_path / "log",
        env={"SECRET": "s"},
    ):
        wait_for(lambda: succeeds(lambda: httpx.get(url)))
        operator.sent(
            "models", name="mine", url=url, secret="s", columns=["tenure", "monthly_charges"], outcome="churn"
        )
        found = operator.sent(
            "questions", dataset=operator.upload("churn.csv", customers(), "example"), question="explain mine", yes=True
        )
    assert all(
        words in found["text"] for words in ("A higher tenure lowers it", "A higher monthly_charges raises it")
    ), found["text"]
