"""Make docs/images/{en,ko}/<page>.png from the example county: `python -m docs.screenshots [PAGE...]`."""

import gc
import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QWidget

from wcdesk.analysis.return_flow.quality.doubts import Review
from wcdesk.controllers.catalogue import ANALYSES
from wcdesk.controllers.window import WindowController
from wcdesk.model.language import LANGUAGES, set_language
from wcdesk.storage.example.county import example_project
from wcdesk.views.document import DocumentView
from wcdesk.views.import_dialog import ImportDialog
from wcdesk.views.theme import application
from wcdesk.workers.pool import Pool

IMAGES = Path(__file__).parent / "images"
SIZE = 1366, 697  # What a 1366x768 screen leaves beside the title bar and the taskbar.


def settle(window: WindowController) -> None:
    quiet = 0
    while quiet < 20:
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        time.sleep(0.01)
        built = all(document.complete for document in window.view.findChildren(DocumentView))
        quiet = quiet + 1 if built and window.page.settled and not window.session.busy else 0


def photograph(window: WindowController, path: Path, dialog: QWidget | None = None) -> None:
    settle(window)
    window.view.statusBar().clearMessage()
    image = (dialog or window.view).grab().toImage()
    # 256 colours make the file a third of the size.
    image.convertToFormat(
        QImage.Format.Format_Indexed8, palette(image), Qt.ImageConversionFlag.ThresholdDither
    ).save(str(path), quality=0)
    print(path, flush=True)


def palette(image: QImage) -> list[int]:
    """The commonest shade of each of the commonest hues."""
    colours, counts = np.unique(np.frombuffer(image.constBits(), np.uint32), return_counts=True)
    ranked = colours[np.argsort(-counts)] | 0xFF000000
    firsts = np.sort(np.unique(ranked & 0xF0F0F0, return_index=True)[1])
    return list(dict.fromkeys([*ranked[:40].tolist(), *ranked[firsts].tolist()]))[:256]


def tour(window: WindowController, pages: list[str], images: Path, scratch: Path) -> None:
    images.mkdir(parents=True, exist_ok=True)
    if "start" in pages:
        photograph(window, images / "start.png")
    if "importing" in pages:
        example_project(scratch)
        window.import_paths(sorted(scratch.glob("simulated-*.xlsx")))
        settle(window)
        dialog = window.view.findChild(ImportDialog)
        photograph(window, images / "importing.png", dialog)
        dialog.reject()
    window.files.open_example()
    settle(window)
    project, results = window.session.project, window.session.results.nodes
    doubtful = max(project.nodes, key=lambda node: len(Review.of(node, results).to_check))
    for name in (name for name in pages if name not in ("start", "importing")):
        window.session.pick((doubtful if name == "quality" else project.included("discharge")[0]).id)
        window.show_page(name)
        if name == "quality":
            settle(window)
            window.page.page.queue.selectRow(0)
        photograph(window, images / f"{name}.png")


def main() -> None:
    pool = Pool()
    gc.disable()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {f"XDG_{kind}_HOME": scratch for kind in ("CONFIG", "DATA", "STATE")}
        for code in LANGUAGES:
            set_language(code)
            application(screen=False)
            window = WindowController(pool)
            window.view.showNormal()
            window.view.resize(*SIZE)
            tour(window, sys.argv[1:] or [*ANALYSES, "importing"], IMAGES / code, Path(scratch))
            window.shut_down()
    pool.stop()


if __name__ == "__main__":
    main()
