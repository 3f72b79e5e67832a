"""F1: the help of the page in view."""

from PySide6.QtWidgets import QWidget

from wcdesk.controllers.catalogue import ANALYSES
from wcdesk.model.language import language
from wcdesk.model.resources import RESOURCES
from wcdesk.views.help import HelpWindow


def show_help(window: QWidget, page: str) -> None:
    if (viewer := window.findChild(HelpWindow)) is None:
        files = {path.stem: path for path in sorted((RESOURCES / "help" / language()).glob("*.md"))}
        names = [name for name in dict.fromkeys(["start", "importing", *ANALYSES, *files]) if name in files]
        viewer = HelpWindow(window, {name: files[name].read_text(encoding="utf-8") for name in names})
    viewer.show_topic(page)
    viewer.show()
    viewer.raise_()
    viewer.activateWindow()
