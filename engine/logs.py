"""The log, where tracebacks go instead of the chat."""

import logging
from pathlib import Path


def log_to(home: Path, *also: logging.Handler) -> None:
    """Sends warnings and errors, Python's own warnings included, to `dawbot.log` in the home folder."""
    path = home / "dawbot.log"
    path.touch(mode=0o600)
    logging.basicConfig(
        handlers=[logging.FileHandler(path, encoding="utf-8"), *also],
        format="%(asctime)s %(levelname)s %(name)s %(message)s",
        force=True,
    )
    logging.captureWarnings(True)
