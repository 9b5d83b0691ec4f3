"""Logs are JSON lines on standard error. They never hold stored text or keys."""

import json
import logging
import traceback
from datetime import UTC, datetime
from typing import Any

from recalld.errors import RecalldError


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "message": record.getMessage(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and (error := record.exc_info[1]):
            line |= _describe(error)
        return json.dumps(line)


def configuration(level: str) -> dict[str, Any]:
    """Return the `dictConfig` for JSON logs at this level."""
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"json": {"()": JsonFormatter}},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
        "root": {"handlers": ["stderr"], "level": "WARNING"},
        # APScheduler warns whenever a task outlasts its interval, which ours do by design.
        "loggers": {"recalld": {"level": level.upper()}, "apscheduler": {"level": "ERROR"}},
    }


def _describe(error: BaseException) -> dict[str, Any]:
    # Another library's message may quote the text that it failed on.
    cause = f"{type(error).__name__}: {error}" if isinstance(error, RecalldError) else type(error).__name__
    frames = traceback.extract_tb(error.__traceback__)
    return {"error": cause, "stack": [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames]}
