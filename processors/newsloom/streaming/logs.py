"""The worker's log on standard error: text or JSON, with no password and no control character."""

import json
import logging
import sys
import threading
from datetime import UTC, datetime

from newsloom.settings.service import Service
from newsloom.terminal import printable

# Its one record is why the worker ended, worded as by any other command.
last_words = logging.getLogger("newsloom.exit")

_REPEAT_SECONDS = 60
_MAX_REMEMBERED = 1000
_MAX_MESSAGE_CHARACTERS = 4000


def start_logging(service: Service) -> None:
    """Takes over the process's logging, warnings and reports of uncaught exceptions."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(service))
    handler.addFilter(_Repeats().admit)
    level = logging.getLevelNamesMapping()[service.log_level.upper()]
    # Below warnings the libraries chatter, and at their lowest levels they quote records.
    logging.basicConfig(level=max(level, logging.WARNING), handlers=[handler], force=True)
    logging.getLogger("newsloom.streaming").setLevel(level)
    logging.captureWarnings(True)
    threading.excepthook = sys.unraisablehook = _log_uncaught


def _log_uncaught(report: "threading.ExceptHookArgs | sys.UnraisableHookArgs") -> None:
    logging.getLogger("newsloom").error("uncaught exception", exc_info=report.exc_value)


class _Repeats:
    """Lets a line through once a minute: a client that has lost its broker says so many times a second."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._seen: dict[int, tuple[float, int]] = {}

    def admit(self, record: logging.LogRecord) -> bool:
        if record.levelno < logging.WARNING:
            return True
        key = hash(
            (record.name, str(record.msg), repr(record.args), repr(record.exc_info and record.exc_info[1]))
        )
        with self._lock:
            shown_at, left_out = self._seen.pop(key, (0.0, 0))
            is_due = not 0 <= record.created - shown_at < _REPEAT_SECONDS
            self._seen[key] = (record.created, 0) if is_due else (shown_at, left_out + 1)
            if len(self._seen) > _MAX_REMEMBERED:
                del self._seen[next(iter(self._seen))]
        record.repeats = left_out
        return is_due


class _Formatter(logging.Formatter):
    def __init__(self, service: Service) -> None:
        super().__init__()
        self._as_json = service.log_format == "json"
        passwords = filter(None, (service.sasl_password, service.ssl_key_password))
        spellings = {
            each for word in passwords for each in (word, repr(word)[1:-1], repr(word.encode())[2:-1])
        }
        self._secrets = sorted(spellings, key=len, reverse=True)

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        try:
            message = self._without_secrets(record.getMessage())
        except (TypeError, ValueError):
            # logging's own report of a call that does not fit its format would print the arguments raw.
            message = self._without_secrets(str(record.msg))
        if len(message) > _MAX_MESSAGE_CHARACTERS:
            message = f"{message[:_MAX_MESSAGE_CHARACTERS]}..."
        trace = self._without_secrets(self.formatException(record.exc_info)) if record.exc_info else ""
        repeats = getattr(record, "repeats", 0)
        if self._as_json:
            fields = {
                "time": time,
                "level": record.levelname.lower(),
                "logger": record.name,
                "message": message,
            }
            extras = {"exception": trace, "repeats": repeats}
            return json.dumps(fields | {name: value for name, value in extras.items() if value})
        opening = "newsloom" if record.name == last_words.name else f"{time} {record.levelname} {record.name}"
        first = f"{opening}: {message}" + (f" (and {repeats:,} times since last shown)" if repeats else "")
        # Indented, no line of an exception's text can pass for a record.
        return "\n    ".join(map(printable, [first, *(trace.split("\n") if trace else ())]))

    def _without_secrets(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "***")
        return text
