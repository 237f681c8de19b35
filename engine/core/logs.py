"""The log: one JSON object a line, with no cell of a table and no secret.

An exception's message, a warning and another library's log line may quote either, so for those the log has only the
kind and the place in the code.
"""

import json
import logging
import traceback
import warnings
from datetime import UTC, datetime
from logging.handlers import WatchedFileHandler
from pathlib import Path
from typing import Any

from engine.core.errors import Fault

OWN = ("actions", "bot", "engine", "nlu")
FIELDS = ("reference", "conversation", "job", "status", "seconds", "attempt")
"""What a record's `extra` may add."""

log = logging.getLogger(__name__)


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        own = record.name.partition(".")[0] in OWN
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "pid": record.process,
            "message": record.getMessage() if own else f"Logged at {record.filename}:{record.lineno}",
            **{name: getattr(record, name) for name in FIELDS if own and hasattr(record, name)},
        }
        if record.exc_info and record.exc_info[1]:
            entry["error"] = _described(record.exc_info[1])
        return json.dumps(entry)


def _described(error: BaseException, depth: int = 5) -> dict[str, Any]:
    frames = traceback.extract_tb(error.__traceback__)
    found: dict[str, Any] = {
        "type": type(error).__name__,
        "stack": [f"{'/'.join(Path(each.filename).parts[-3:])}:{each.lineno} {each.name}" for each in frames],
    }
    if isinstance(error, Fault):
        found["message"] = str(error)
    elif isinstance(error, OSError) and error.errno:
        found["errno"] = error.errno
    if depth and (cause := error.__cause__ or error.__context__):
        found["cause"] = _described(cause, depth - 1)
    return found


def _log_warning(
    message: object, category: type[Warning], filename: str, lineno: int, *_: object, **__: object
) -> None:
    log.warning("%s at %s:%d", category.__name__, Path(filename).name, lineno)


def log_to(home: Path, *, console: bool = False) -> None:
    """Writes to `dawbot.log` in the home folder and, for a process that runs on, to standard error too."""
    path = home / "dawbot.log"
    path.touch(mode=0o600)
    handlers: list[logging.Handler] = [WatchedFileHandler(path, encoding="utf-8")]
    handlers += [logging.StreamHandler()] if console else []
    for handler in handlers:
        handler.setFormatter(JsonLines())
    logging.basicConfig(handlers=handlers, force=True)
    # A full disk would otherwise print each record, unfiltered, to standard error.
    logging.raiseExceptions = False
    for name in OWN:
        logging.getLogger(name).setLevel(logging.INFO if console else logging.WARNING)
    warnings.showwarning = _log_warning
