"""The main job, from an installation outside the checkout."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.samples import customers_frame

ROOT = Path(__file__).parents[2]
UV = [sys.executable, "-m", "uv"]


@pytest.mark.packaging
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installation_answers_a_drivers_question(source, tmp_path):
    def run(*command):
        environment = os.environ | {"DAWBOT_HOME": str(tmp_path / "home")}
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    requirement = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        run(*UV, "build", "--quiet", "--out-dir", tmp_path, ROOT)
        (requirement,) = tmp_path.glob("*.whl")
    run(*UV, "venv", "--quiet", "--python", sys.executable, "app")
    run(*UV, "pip", "install", "--quiet", "--python", "app", "--constraint", ROOT / "constraints.txt", requirement)
    customers_frame().to_csv(tmp_path / "table.csv", index=False)

    reply = json.loads(run("app/bin/dawbot", "ask", "table.csv", "what drives churned?", "--json"))
    assert max(reply["importances"], key=reply["importances"].get) == "support_calls"
    assert Path(reply["files"][0]).stat().st_size
