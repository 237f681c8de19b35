"""docker-compose.yml as Compose reads it. No engine runs it here."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from engine.core.settings import Settings

pytestmark = pytest.mark.cluster
ROOT = Path(__file__).parents[2]
SECRETS = dict.fromkeys(
    ["POSTGRES_PASSWORD", "REDIS_PASSWORD", "STORAGE_PASSWORD", "RASA_TOKEN", "DAWBOT_API_TOKEN"], "x" * 32
)


def config(secrets, env_file=os.devnull, profile="*"):
    command = ["docker-compose", "--env-file", env_file, "--profile", profile, "config", "--format", "json"]
    return subprocess.run(
        command, cwd=ROOT, env={"PATH": os.environ["PATH"], **secrets}, capture_output=True, text=True
    )


@pytest.mark.parametrize("missing", SECRETS)
def test_no_password_has_a_default(missing):
    refused = config(SECRETS | {missing: ""})
    assert refused.returncode and missing in refused.stderr


def test_every_service_is_checked_and_only_the_api_is_published_on_loopback():
    services = json.loads(config(SECRETS).stdout)["services"]
    assert services.keys() == {"slack", "discord", "api", "worker", "rasa", "postgres", "redis", "storage"}
    assert all(each["healthcheck"]["test"] for each in services.values())
    assert [(name, port["host_ip"]) for name, each in services.items() for port in each.get("ports", ())] == [
        ("api", "127.0.0.1")
    ]
    given = {
        name[7:].lower(): value for name, value in services["api"]["environment"].items() if name.startswith("DAWBOT_")
    }
    assert Settings(**{name: value for name, value in given.items() if value}).broker_url
    assert given.keys() <= Settings.model_fields.keys()


def test_settings_and_the_proxy_come_from_the_env_file_and_rasa_only_when_asked_for(tmp_path):
    given = {f"DAWBOT_{name.upper()}": "given" for name in Settings.model_fields if name.startswith(("llm_", "pages_"))}
    given["HTTPS_PROXY"] = "http://proxy.example:3128"
    (tmp_path / ".env").write_text("".join(f"{name}={value}\n" for name, value in given.items()))
    services = json.loads(config(SECRETS, tmp_path / ".env", "slack").stdout)["services"]
    assert "rasa" not in services
    for each in (services[name] for name in ("slack", "api", "worker")):
        assert given.items() <= each["environment"].items()
        assert not each["environment"].get("DAWBOT_RASA_URL")
        assert {"storage", "127.0.0.1"} <= set(each["environment"]["no_proxy"].split(","))
        assert each["build"]["args"]["https_proxy"] == given["HTTPS_PROXY"]


def test_each_image_runs_as_an_ordinary_user():
    stages = re.split("^FROM ", (ROOT / "Dockerfile").read_text(), flags=re.MULTILINE)[1:]
    assert [re.findall("^USER (.*)", each, re.MULTILINE) for each in stages] == [["10001"]] * 2
