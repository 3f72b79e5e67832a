"""The file that every process writes the program's own faults to."""

import logging
import platform
from contextlib import suppress
from pathlib import Path

from platformdirs import user_log_path

from wcdesk import __version__

MAX_BYTES = 2**20


def log_path() -> Path:
    return user_log_path("wcdesk", appauthor=False) / "errors.log"


class _Appending(logging.Handler):
    """Opens the file for each entry, since Windows cannot rotate one that other processes hold open."""

    def emit(self, record: logging.LogRecord) -> None:
        path = log_path()
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.exists() and path.stat().st_size > MAX_BYTES:
                path.replace(path.with_suffix(".old"))
            with path.open("a", encoding="utf-8", errors="replace") as log:
                log.write(f"wcdesk {__version__} {platform.platform()} {self.format(record)}\n\n")


_HANDLER = _Appending()
_HANDLER.setFormatter(logging.Formatter("%(asctime)s %(message)s"))


def start_log() -> None:
    logging.getLogger("wcdesk").addHandler(_HANDLER)
