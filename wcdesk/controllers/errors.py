"""An error of the program's own is logged and shown, and the window carries on."""

import platform
import traceback
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from platformdirs import user_log_path
from PySide6.QtWidgets import QApplication, QMessageBox, QWidget

from wcdesk import __version__
from wcdesk.model.language import _
from wcdesk.views.widgets import ask

MAX_LOG_BYTES = 2**20


def log_path() -> Path:
    return user_log_path("wcdesk", appauthor=False) / "errors.log"


def report_error(error: BaseException, window: QWidget) -> None:
    trace, path = "".join(traceback.format_exception(error)), log_path()
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        full = path.exists() and path.stat().st_size > MAX_LOG_BYTES
        with path.open("w" if full else "a", encoding="utf-8", errors="replace") as log:
            log.write(
                f"{datetime.now():%Y-%m-%d %H:%M:%S} wcdesk {__version__} {platform.platform()}\n{trace}\n"
            )
    # An error in painting or on a timer comes again while its dialog is open.
    if not isinstance(QApplication.activeModalWidget(), QMessageBox):
        text = _(
            "Something went wrong inside wcdesk. Your project is still open, so save it and go on.\n\n"
            "If it happens again, send this file to whoever looks after the program:\n{log}",
            log=path,
        )
        ask(window, text, _("Close"), details=trace)
