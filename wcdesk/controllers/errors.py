"""An error of the program's own is logged and shown, and the window carries on."""

import logging
import traceback

from PySide6.QtWidgets import QApplication, QMessageBox, QWidget

from wcdesk.model.language import _
from wcdesk.storage.error_log import log_path
from wcdesk.views.widgets import ask


def report_error(error: BaseException, window: QWidget) -> None:
    logging.getLogger(__name__).error("The window carried on", exc_info=error)
    # An error in painting or on a timer comes again while its dialog is open.
    if not isinstance(QApplication.activeModalWidget(), QMessageBox):
        text = _(
            "Something went wrong inside wcdesk. Your project is still open, so save it and go on.\n\n"
            "If it happens again, send this file to whoever looks after the program:\n{log}",
            log=log_path(),
        )
        ask(window, text, _("Close"), details="".join(traceback.format_exception(error)))
