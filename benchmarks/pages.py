"""Opening every page, each of its tabs and another plant on each, at 4, 35 and 350 plants."""

from functools import partial

from PySide6.QtWidgets import QTabBar

from benchmarks.desk import LARGE, TENFOLD, USUAL, Desk, county, started
from wcdesk.controllers.catalogue import ANALYSES


def tour(desk: Desk, name: str) -> None:
    desk.time(name, partial(desk.window.show_page, name))
    page, plants = desk.window.page.page, desk.session.project.included("discharge")
    picks = [partial(desk.session.pick, key) for key in (plants[1].id, "")]
    if tabs := page.findChild(QTabBar):
        for tab in (*range(1, tabs.count()), 0):
            desk.time(f"{name}, {tabs.tabText(tab)}", partial(tabs.setCurrentIndex, tab), *picks)


def main() -> None:
    with started() as desk:
        example = desk.example()
        for plants in (USUAL, LARGE, TENFOLD):
            desk.load(county(plants, example))
            for name in ANALYSES:
                tour(desk, name)


if __name__ == "__main__":
    main()
