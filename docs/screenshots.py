"""Make docs/images/{en,ko}/<page>.png from simulated data: `python -m docs.screenshots [PAGE...]`."""

import gc
import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from benchmarks.bod import plant
from benchmarks.maps import network
from benchmarks.meters import write_meters
from benchmarks.monthly import write_sites
from wcdesk.controllers.window import WindowController
from wcdesk.model.language import LANGUAGES, set_language
from wcdesk.views.document import DocumentView
from wcdesk.views.theme import application
from wcdesk.views.window import PAGES
from wcdesk.workers.pool import Pool

IMAGES = Path(__file__).parent / "images"
SIZE = 1366, 697  # What a 1366x768 screen leaves beside the title bar and the taskbar.
INPUTS: dict[str, Callable[[Path], object]] = {
    "meters": lambda folder: write_meters(folder, 12)[0],
    "monthly": lambda folder: write_sites(folder / "monthly.csv", 120, 5),
    "bod": lambda folder: write_table(plant(900).reset_index(), folder / "bod.csv"),
    "maps": lambda folder: write_table(network(60, 1).drop(columns="rain"), folder / "stations.csv"),
}


def write_table(table: pd.DataFrame, path: Path) -> Path:
    table.to_csv(path, index=False)
    return path


def settle(window: WindowController) -> None:
    quiet = 0
    while quiet < 20:
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        time.sleep(0.01)
        built = all(document.complete for document in window.view.findChildren(DocumentView))
        quiet = quiet + 1 if built and window.page.settled and not window.session.busy else 0


def photograph(window: WindowController, path: Path) -> None:
    settle(window)
    window.view.statusBar().clearMessage()
    image = window.view.grab().toImage()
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
    window.files.open_example()
    settle(window)
    plants = window.session.project.included("discharge")
    for name in (name for name in pages if name != "start"):
        window.session.pick(plants[1 if name == "quality" else 0].id)
        window.show_page(name)
        if name in INPUTS:
            window.page.drop([Path(str(INPUTS[name](scratch)))])
        elif name == "quality":
            settle(window)
            window.page.page.queue.selectRow(0)
        photograph(window, images / f"{name}.png")


def main() -> None:
    pool = Pool()
    gc.disable()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {f"XDG_{kind}_HOME": scratch for kind in ("CONFIG", "DATA", "STATE")}
        for language in LANGUAGES:
            set_language(language)
            application(screen=False)
            window = WindowController(pool)
            window.view.showNormal()
            window.view.resize(*SIZE)
            tour(window, sys.argv[1:] or list(PAGES), IMAGES / language, Path(scratch))
            window.shut_down()
    pool.stop()


if __name__ == "__main__":
    main()
