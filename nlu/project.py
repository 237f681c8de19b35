"""Rasa's project files, which stand at the root of a checkout and inside this package in a wheel."""

from functools import cache
from pathlib import Path
from typing import Any, Literal

import yaml


@cache
def project_file(name: Literal["config.yml", "domain.yml"]) -> dict[str, Any]:
    packaged = Path(__file__).with_name(name)
    return yaml.safe_load((packaged if packaged.exists() else packaged.parent.with_name(name)).read_bytes())
