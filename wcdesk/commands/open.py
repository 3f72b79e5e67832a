"""`wcdesk [PROJECT]`: the window."""

import gc
import os
import signal
import sys
from pathlib import Path

import click

from wcdesk.model.language import LANGUAGES, N_, _, set_language
from wcdesk.model.problem import refusal

ERROR_ICON = 0x10


def has_screen() -> bool:
    names = "DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"
    return sys.platform != "linux" or any(os.environ.get(name) for name in names)


def open_window(path: Path | None = None) -> None:
    """Returns when the user closes it. The language is `--lang`, else the remembered one, else as it is."""
    if not has_screen():
        raise refusal("no-screen", N_("There is no screen to open the window on. See wcdesk --help."))
    try:
        _run_window(path)
    except Exception as error:
        from wcdesk.storage.error_log import log_path

        text = _(
            "wcdesk could not start. Send this file to whoever looks after the program:\n{log}",
            log=log_path(),
        )
        _alert(f"{text}\n\n{error}")
        raise


def _alert(text: str) -> None:
    """Started from its icon the program has no console, and it may be Qt itself that failed."""
    if sys.platform == "win32":
        import ctypes

        ctypes.windll.user32.MessageBoxW(None, text, "wcdesk", ERROR_ICON)
    else:
        click.echo(text, err=True)


def _run_window(path: Path | None) -> None:
    # A collection that starts in a worker thread can destroy Qt objects, so a GUI timer does it instead.
    gc.disable()
    from PySide6.QtCore import QTimer
    from PySide6.QtGui import QIcon

    from wcdesk.controllers.preferences import preferences
    from wcdesk.controllers.window import WindowController
    from wcdesk.model.resources import RESOURCES
    from wcdesk.views.theme import application
    from wcdesk.workers.pool import Pool

    context = click.get_current_context(silent=True)
    if not (context and context.obj) and (remembered := preferences().value("language")) in LANGUAGES:
        set_language(remembered)
    app, pool, hook = application(), Pool(background=True), sys.excepthook
    app.setWindowIcon(QIcon(str(RESOURCES / "icon.svg")))
    app.setQuitOnLastWindowClosed(False)
    window = WindowController(pool)
    sys.excepthook = lambda kind, error, trace: window.report_error(error)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl+C in a terminal is no error to show.
    window.quit.connect(app.exit)
    window.view.show()
    QTimer.singleShot(30, window, lambda: window.start(path))
    try:
        app.exec()
    finally:
        pool.stop()
        sys.excepthook = hook
        gc.enable()


@click.command()
@click.argument("project", type=click.Path(path_type=Path, readable=False), required=False)
def command(project: Path | None) -> None:
    open_window(project)
