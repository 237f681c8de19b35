"""The versions of everything that a result depends on."""

import platform
from functools import cache
from importlib import metadata

LIBRARIES = ("dawbot", "pandas", "numpy", "scipy", "scikit-learn", "lightgbm", "statsmodels", "matplotlib")


@cache
def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: metadata.version(name) for name in LIBRARIES}
