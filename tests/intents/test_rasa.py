"""Real Rasa, in the environment that docs/dialogue.md builds."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from nlu.intents.head import shipped
from nlu.intents.train import DATA, examples

pytestmark = pytest.mark.rasa

ROOT = DATA.parent.parent
PARSE = """
import asyncio, json, sys
from rasa.core.agent import Agent
agent = Agent.load("models")
print(json.dumps([asyncio.run(agent.parse_message(text))["intent"]["name"] for text in json.load(sys.stdin)]))
"""


@pytest.fixture
def project(tmp_path):
    """A copy, since Rasa writes its cache and its models beside the files, and may rewrite config.yml."""
    shutil.copytree(DATA, tmp_path / "data")
    for name in ("config.yml", "domain.yml"):
        shutil.copy(ROOT / name, tmp_path)
    return tmp_path


def run(project, program, *arguments, given=None):
    settings = {"RASA_TELEMETRY_ENABLED": "false", "PYTHONPATH": str(ROOT), "OMP_NUM_THREADS": "1"}
    command = [ROOT / ".tools/rasa/bin" / program, *arguments]
    return subprocess.run(command, cwd=project, env=os.environ | settings, input=given, capture_output=True, text=True)


def validate(project):
    return run(project, "rasa", "data", "validate", "--data", "data", "--fail-on-warnings")


def test_the_project_is_valid(project):
    done = validate(project)
    assert done.returncode == 0, done.stderr
    assert "No story structure conflicts found" in done.stderr


def test_rasa_reads_replies_as_we_do(project):
    trained = run(project, "rasa", "train", "nlu", "--nlu", "data")
    assert trained.returncode == 0, trained.stderr
    texts = [text for text, _ in examples(Path(__file__).with_name("held_out.yml"))]
    parsed = run(project, "python", "-c", PARSE, given=json.dumps(texts))
    assert parsed.returncode == 0, parsed.stderr
    theirs = json.loads(parsed.stdout.splitlines()[-1])
    differing = [(text, its) for text, its in zip(texts, theirs, strict=True) if shipped().read(text)[0] != its]
    print(f"{len(texts) - len(differing)} of {len(texts)} alike; differing: {differing}")
    assert len(differing) <= 0.02 * len(texts)
