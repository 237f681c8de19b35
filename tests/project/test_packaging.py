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
@pytest.mark.parametrize("python", ["3.11", "3.13"])
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installation_answers_a_drivers_question(source, python, tmp_path):
    def run(*command):
        # PYENV_VERSION lets pyenv offer its own Python, where it has one; otherwise uv finds or fetches one.
        environment = os.environ | {"DAWBOT_HOME": str(tmp_path / "home"), "PYENV_VERSION": python}
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    requirement = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        run(*UV, "build", "--quiet", "--out-dir", tmp_path, ROOT)
        (requirement,) = tmp_path.glob("*.whl")
    run(*UV, "venv", "--quiet", "--python", python, "app")
    run(*UV, "pip", "install", "--quiet", "--python", "app", "--constraint", ROOT / "constraints.txt", requirement)
    customers_frame().to_csv(tmp_path / "table.csv", index=False)

    reply = json.loads(run("app/bin/dawbot", "ask", "table.csv", "what drives churned?", "--json"))
    assert max(reply["importances"], key=reply["importances"].get) == "support_calls"
    assert Path(reply["files"][0]).stat().st_size
    assert "torch" not in run(*UV, "pip", "list", "--quiet", "--python", "app")
    whole = (
        "import sys, bot.channels.discord.app, bot.http.api.app as api; print(sys.version[:4], "
        "*api.PAGE.glob('index.html'))"
    )
    assert run("app/bin/python", "-c", whole).split() == [
        python,
        f"{tmp_path}/app/lib/python{python}/site-packages/bot/http/page/index.html",
    ]
