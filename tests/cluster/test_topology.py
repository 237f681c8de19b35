"""The services of docker-compose.yml as plain processes, each with a home of its own."""

import subprocess

import pytest
from s3fs import S3FileSystem

from engine.core.wording import number
from tests.api.client import OPERATOR_TOKEN, Client
from tests.samples import customers_frame
from tests.servers import DAWBOT, dawbot, free_port, wait_for
from tests.slack.loopback import LoopbackSlack

pytestmark = pytest.mark.cluster


def test_a_whole_conversation_crosses_the_machines_and_is_forgotten_on_all(servers, rasa_server, tmp_path):
    frame, table = customers_frame(), tmp_path / "customers.csv"
    frame.to_csv(table, index=False)
    s3 = S3FileSystem(
        key="dawbot", secret=servers.password, endpoint_url=servers.aws["AWS_ENDPOINT_URL_S3"], use_listings_cache=False
    )
    with LoopbackSlack() as slack:
        settings = servers.new_cluster() | slack.environment | {"DAWBOT_RASA_URL": rasa_server}
        with (
            dawbot("worker", "--lane", "quick", home=tmp_path / "quick", settings=settings),
            dawbot("worker", "--lane", "slow", home=tmp_path / "slow", settings=settings),
            dawbot(
                "serve",
                "--port",
                (port := free_port()),
                home=tmp_path / "api",
                settings=settings | {"DAWBOT_API_TOKEN": OPERATOR_TOKEN},
            ).until_it_says("listening"),
            dawbot("slack", home=tmp_path / "bot", settings=settings).until_it_says("listening"),
        ):
            thread = slack.thread()
            thread.attach(table, "@dawbot What drives churn?")
            thread.press("Run")
            assert next(iter(thread.wait(file=".png").files.values())).startswith(b"\x89PNG")
            thread.wait(button="Details")
            # The other machine has only the bucket and the database to find the model in.
            thread.say("how accurate is the model?")
            assert thread.wait("with the model of churned")
            thread.say("average spend for the Basic plan")
            thread.wait(number(frame.spend[frame.plan == "Basic"].mean()))
            assert not any("Rasa" in message.text for message in thread.messages)

            client = Client(f"http://127.0.0.1:{port}", OPERATOR_TOKEN)
            assert client.get("/v1/datasets").json() == []
            run = client.sent("runs", dataset=client.upload(), daw="histogram(age)")
            for url in (run["result"]["files"][0]["url"], f"/v1/runs/{run['id']}/graph.png"):
                assert client.get(url).content.startswith(b"\x89PNG")
            assert client.delete(f"/v1/datasets/{run['dataset']}").status_code == 204

            settings |= {"DAWBOT_HOME": str(tmp_path / "doctor")}
            doctor = subprocess.run([DAWBOT, "doctor"], env=settings, capture_output=True, text=True)
            assert (doctor.returncode, "1 quick and 1 slow" in doctor.stdout) == (0, True), doctor.stdout

            assert s3.find(settings["DAWBOT_STORAGE_URL"])
            thread.say("please delete our upload")
            thread.press("Delete")
            thread.wait("I deleted")
            wait_for(lambda: not s3.find(settings["DAWBOT_STORAGE_URL"]))
    assert {path.name for path in tmp_path.glob("*/**/*") if path.is_file()} == {"dawbot.log"}
    assert not any(servers.password in path.read_text() for path in tmp_path.glob("*/dawbot.log"))
